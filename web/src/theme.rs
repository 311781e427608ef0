use gloo::storage::{LocalStorage, Storage};
use gloo::utils::{document_element, window};
use tracedrop_render::Theme;

const KEY: &str = "tracedrop.theme";

/// A browser can be set to deny storage, and gloo would then throw.
fn has_storage() -> bool {
    matches!(window().local_storage(), Ok(Some(_)))
}

/// The user's earlier choice, or else the system's.
pub fn preferred() -> Theme {
    let is_dark =
        window().match_media("(prefers-color-scheme: dark)").ok().flatten().is_some_and(|query| query.matches());
    let chosen = has_storage().then(|| LocalStorage::get(KEY).ok()).flatten();
    applied(chosen.unwrap_or(if is_dark { Theme::Dark } else { Theme::Light }))
}

pub fn switch_from(theme: Theme) -> Theme {
    let other = if theme == Theme::Light { Theme::Dark } else { Theme::Light };
    has_storage().then(|| LocalStorage::set(KEY, other));
    applied(other)
}

fn applied(theme: Theme) -> Theme {
    document_element().set_class_name(if theme == Theme::Light { "light" } else { "dark" });
    theme
}
