use tracedrop_render::Colour;
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

/// Calls `callback` for those events that `map` makes something of.
pub fn when_some<E, T: 'static>(callback: &Callback<T>, map: impl Fn(E) -> Option<T> + 'static) -> Callback<E> {
    let callback = callback.clone();
    Callback::from(move |event| map(event).into_iter().for_each(|value| callback.emit(value)))
}

pub fn typed(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// A labelled box for text that `parse` takes or says what is wrong with.
pub fn checked_input<T: 'static>(
    label: &'static str,
    class: &'static str,
    value: String,
    parse: impl Fn(&str) -> Result<T, String> + 'static,
    on_change: &Callback<T>,
) -> Html {
    let onchange = when_some(on_change, move |event: Event| {
        let (input, parsed) = (event.target_unchecked_into::<HtmlInputElement>(), parse(&typed(&event)));
        input.set_custom_validity(parsed.as_ref().err().map_or("", String::as_str));
        input.report_validity();
        parsed.ok()
    });
    html! { <label>{label}<input {class} spellcheck="false" {value} {onchange} /></label> }
}

pub fn swatch(colour: Colour) -> Html {
    html! { <span class="swatch" style={format!("background: {colour}")} /> }
}

/// A row of buttons, of which one is pressed.
pub fn segments<T: Copy + PartialEq + 'static>(
    label: &'static str,
    options: &[(T, &'static str)],
    current: T,
    on_choose: Callback<T>,
) -> Html {
    html! {
        <div class="segments" role="group" aria-label={label}>
            for &(option, text) in options {
                <button aria-pressed={(option == current).to_string()} onclick={on_choose.reform(move |_| option)}>{text}</button>
            }
        </div>
    }
}

pub fn menu<T: Clone + PartialEq + 'static>(
    label: &'static str,
    options: Vec<(T, String)>,
    current: &T,
    on_choose: Callback<T>,
) -> Html {
    let chosen = options.iter().position(|(option, _)| option == current).unwrap_or(0);
    let (values, texts): (Vec<T>, Vec<String>) = options.into_iter().unzip();
    let on_choose = when_some(&on_choose, move |index: usize| values.get(index).cloned());
    html! { <Menu {label} {texts} {chosen} {on_choose} /> }
}

#[derive(PartialEq, Properties)]
struct MenuProps {
    label: &'static str,
    texts: Vec<String>,
    chosen: usize,
    on_choose: Callback<usize>,
}

#[component]
fn Menu(MenuProps { label, texts, chosen, on_choose }: &MenuProps) -> Html {
    let select = use_node_ref();
    // Once the user has chosen, a menu ignores `selected`; undo must still move it.
    use_effect_with((select.clone(), *chosen, texts.len()), |(select, chosen, _)| {
        select.cast::<HtmlSelectElement>().iter().for_each(|select| select.set_selected_index(*chosen as i32));
    });
    let onchange =
        on_choose.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize);
    html! {
        <select ref={select} aria-label={*label} title={*label} {onchange}>
            for text in texts {
                <option>{text}</option>
            }
        </select>
    }
}
