//! `tracedrop publish`, into a stand-in for the site.

use std::fs;
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::TempDir;

const GALLERY: &str = r#"{"version": 1, "traces": [{"file": "demos/a.tdrop", "title": "A demo"}]}"#;

fn folder_with_site() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("dist")).unwrap();
    for (name, text) in [("index.html", ""), ("boot.js", ""), ("service-worker.js", ""), ("gallery.json", GALLERY)] {
        fs::write(folder.path().join("dist").join(name), text).unwrap();
    }
    folder
}

/// `@` begins the name of a fixture. Gives the exit status and standard error.
fn publish(folder: &TempDir, arguments: &str) -> (i32, String) {
    let fixtures = format!("{}/../../tests/fixtures/", env!("CARGO_MANIFEST_DIR"));
    let arguments = arguments.split(' ').map(|word| word.replace('@', &fixtures));
    let mut command = cargo_bin_cmd!("tracedrop");
    let output = command.current_dir(folder).args(["publish", "--site", "dist"]).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn listed(site: &Path, key: &str) -> Vec<String> {
    let gallery: Value = fs::read_to_string(site.join("gallery.json")).unwrap().parse().unwrap();
    let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    gallery["traces"].as_array().unwrap().iter().map(|exhibit| text(&exhibit[key])).collect()
}

#[test]
fn traces_are_listed_before_the_demos_and_replaced_only_with_force() {
    let folder = folder_with_site();
    let site = folder.path().join("site");
    let traces = "@otf2-every-record/traces.otf2 @paraver-ring/ring.prv.gz @starpu-counts";
    assert_eq!(publish(&folder, &format!("{traces} --into site")).0, 0);
    assert_eq!(listed(&site, "title"), ["otf2-every-record", "ring", "starpu-counts", "A demo"]);
    assert!(listed(&site, "file")[..3].iter().all(|file| site.join(file).is_file()) && site.join("boot.js").exists());
    assert_eq!(Vec::from_iter(listed(&site, "thumbnails").iter().map(|own| own != "null")), [true, true, false, false]);

    let again = "@paje-syntax --into site --name ring --title <Ring>";
    assert!(matches!(publish(&folder, again), (2, message) if message.contains("--force")));
    assert_eq!(publish(&folder, &format!("{again} --force --no-demos")).0, 0);
    assert_eq!(listed(&site, "title"), ["otf2-every-record", "<Ring>", "starpu-counts"]);
}

#[test]
fn a_tour_is_checked_and_travels_in_the_file_whose_name_stays_in_the_site() {
    let folder = folder_with_site();
    let guide = r#"{"title": "Tour", "tour": [{"text": "", "view": "v=1&pin=nobody"}]}"#;
    fs::write(folder.path().join("guide.json"), guide).unwrap();
    let (status, notices) = publish(&folder, "@paje-syntax --into old --guide guide.json --name ../../a#b");
    assert!(status == 0 && notices.contains("In step 1 of the tour, `pin`"), "{notices}");
    assert_eq!(publish(&folder, "old/traces/a-b.tdrop --into new --no-demos").0, 0);
    assert_eq!(["title", "steps"].map(|key| listed(&folder.path().join("new"), key).concat()), ["Tour", "1"]);
}

#[test]
fn a_refusal_changes_nothing() {
    let folder = folder_with_site();
    fs::create_dir(folder.path().join("blog")).unwrap();
    fs::write(folder.path().join("blog/index.html"), "mine").unwrap();
    for (arguments, status, cause) in [
        ("@paje-syntax --into blog", 2, "another site"),
        ("@paje-syntax @paje-syntax --into site", 2, "Two traces"),
        ("@paje-syntax @paraver-ring --into site --title A", 2, "one trace at a time"),
        ("@README.md --into site", 1, "no format"),
        ("@paje-syntax --into site --guide blog/index.html", 1, "cannot be read"),
    ] {
        let (own, message) = publish(&folder, arguments);
        assert!(own == status && message.contains(cause), "{arguments}: {message}");
        assert!(!folder.path().join("site").exists() && folder.path().join("blog").read_dir().unwrap().count() == 1);
    }
}
