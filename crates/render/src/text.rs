//! Fitting text into pictures that are laid out far from the font that will draw them.

pub const FONT_SIZE: f32 = 11.0;

/// Generous, since the font is the reader's.
fn character_width(character: char) -> f32 {
    let ems = match character {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | '·' => 0.31,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '/' => 0.39,
        'm' | 'w' | 'M' | 'W' | '%' | '…' | '\u{2e80}'.. => 0.95,
        'A'..='Z' => 0.71,
        _ => 0.61,
    };
    ems * FONT_SIZE
}

pub fn text_width(text: &str) -> f32 {
    text.chars().map(character_width).sum()
}

pub fn fitted(text: &str, width: f32) -> String {
    if text_width(text) <= width + 0.01 {
        return text.to_owned();
    }
    let mut room = width - character_width('…');
    let fitting = text.chars().take_while(|&character| {
        room -= character_width(character);
        room >= 0.0
    });
    fitting.chain(['…']).collect()
}

/// `a::b::f(c::d)` is `a::b::` and `f(c::d)`.
pub fn split_namespace(name: &str) -> (&str, &str) {
    let path = name.split(['(', '<']).next().unwrap_or(name);
    name.split_at(path.rfind("::").map_or(0, |at| at + 2))
}

/// A name that does not fit first loses what it shares with its neighbours: its namespace, or `MPI_`.
pub fn shortened(name: &str, width: f32) -> String {
    let own = split_namespace(name).1.split(['(', '<']).next().unwrap_or(name).trim_start_matches("MPI_");
    fitted(if text_width(name) <= width || own.is_empty() { name } else { own }, width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_telling_part() {
        let names =
            ["io::put", "MODULE_DOMAIN::ALLOC", "mesh::refine(std::vector<int>)", "MPI_Allreduce", "<lambda at x.cpp>"];
        assert_eq!(names.map(|name| shortened(name, 60.0)), ["io::put", "ALLOC", "refine", "Allreduce", "<lambda…"]);
    }
}
