//! The page's address: `?trace=URL`, `?embed`, `?budget=SIZE`, and a link's fragment.

use gloo::utils::{history, window};
use web_sys::Url;

fn current() -> Url {
    Url::new(&window().location().href().unwrap_or_default()).expect("a page has an address")
}

pub fn trace() -> Option<String> {
    current().search_params().get("trace").filter(|url| !url.is_empty())
}

/// The value of `?embed`, which may be empty.
pub fn embedding() -> Option<String> {
    current().search_params().get("embed")
}

pub fn budget() -> Option<String> {
    current().search_params().get("budget")
}

pub fn fragment() -> String {
    current().hash()
}

/// As a worker needs it, which has no folder of its own.
pub fn absolute(url: &str) -> String {
    Url::new_with_base(url, &current().href()).map_or_else(|_| url.to_owned(), |url| url.href())
}

fn with(url: Url, trace: Option<&str>, fragment: &str) -> String {
    match trace {
        Some(trace) => url.search_params().set("trace", trace),
        None => url.search_params().delete("trace"),
    }
    // A query may hold these as they are, and is then easier to read.
    url.set_search(&url.search().replace("%2F", "/").replace("%3A", ":"));
    url.set_hash(fragment);
    url.href()
}

/// Of the full page, even from an embedded one.
pub fn link(trace: Option<&str>, fragment: &str) -> String {
    let url = current();
    url.search_params().delete("embed");
    with(url, trace, fragment)
}

/// Changes the address without a step in the history. A browser may refuse, which costs only that.
pub fn show(trace: Option<&str>, fragment: &str) {
    let state = history().state().unwrap_or_default();
    history().replace_state_with_url(&state, "", Some(&with(current(), trace, fragment))).ok();
}
