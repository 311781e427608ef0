use std::fmt::Display;
use std::str::FromStr;

const VERSION: u32 = 1;

/// The keys and values of a fragment, as in a web form. A key can come more than once.
pub(super) struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn new() -> Fields {
        Fields(vec![("v".into(), VERSION.to_string())])
    }

    pub fn parse(fragment: &str) -> Fields {
        Fields(form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()).into_owned().collect())
    }

    pub fn check_version(&self) -> Result<(), String> {
        match self.get("v").map(str::parse) {
            None | Some(Ok(1..=VERSION)) => Ok(()),
            _ => Err("This link was made by a newer tracedrop, so its view is left out. Update this site.".into()),
        }
    }

    pub fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(own, _)| own == key).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).map(str::to_owned)
    }

    pub fn parsed<T: FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.parse().ok()
    }

    pub fn put(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) {
        self.0.extend(values.into_iter().map(|value| (key.to_owned(), value.to_string())));
    }

    pub fn encode(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
    }
}
