use tracedrop_engine::gallery::{Exhibit, Gallery};

/// Never to be changed.
const VERSION_1: &str = r#"{"version": 1, "traces": [{"file": "traces/a.tdrop", "bytes": 5000000000, "title": "A",
    "description": "B", "origin": "C", "steps": 2, "thumbnails": ["data:,light", "data:,dark"]}]}"#;

#[test]
fn the_frozen_gallery_of_version_1_opens() {
    let [file, title, description, origin] = ["traces/a.tdrop", "A", "B", "C"].map(String::from);
    let thumbnails = Some(["data:,light", "data:,dark"].map(String::from));
    let exhibit = Exhibit { file, bytes: 5_000_000_000, title, description, origin, steps: 2, thumbnails };
    assert_eq!(Gallery::parse(VERSION_1).unwrap().traces, [exhibit]);
}

#[test]
fn a_newer_or_damaged_gallery_is_named() {
    assert!(Gallery::parse(r#"{"version": 2, "traces": 7}"#).unwrap_err().contains("newer tracedrop"));
    assert!(Gallery::parse(&VERSION_1[..60]).unwrap_err().contains("is damaged"));
}
