//! Checks that the generated pages of the manual are up to date, and rewrites them on request.

/// Asserts that `docs/<name>` holds exactly `text`. With `INSTA_UPDATE=always`, which also rewrites
/// the snapshots, this writes the page first.
#[track_caller]
pub fn assert_page_is(name: &str, text: &str) {
    let path = format!("{}/docs/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
        std::fs::write(&path, text).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).unwrap() == text;
    assert!(is_current, "docs/{name} is out of date: run `INSTA_UPDATE=always cargo test`");
}
