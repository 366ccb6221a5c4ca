//! Extracts a program's output from JSON strings.
//!
//! Docker's log files, Ansible and GitHub's API all store what a program printed in this way:
//!
//! ```text
//! {"log":"Number of platforms    1\n","stream":"stdout","time":"2026-01-02T03:04:05Z"}
//! ```

use memchr::memchr2;

/// Decodes every JSON string that holds a line break or starts with `{`, and joins the results in
/// the file's order. Other strings are keys, time stamps and the like.
pub fn text(file: &str) -> String {
    // This is a quick test on text that is still escaped, so that most strings are never decoded.
    let may_be_output = |json: &&str| json.contains("\\n") || json.contains("\"{");
    let mut text = String::new();
    for literal in
        file.lines().filter(may_be_output).flat_map(string_literals).filter(may_be_output)
    {
        let Ok(quoted) = serde_json::from_str::<String>(literal) else { continue };
        if quoted.contains('\n') || quoted.starts_with('{') {
            text.push_str(&quoted);
            if !quoted.ends_with('\n') {
                text.push('\n');
            }
        }
    }
    text
}

/// The JSON strings in a line, with their quotes and escapes. An unclosed string is left out.
fn string_literals(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = line.find('"')?;
        let mut end = start + 1;
        loop {
            end += memchr2(b'"', b'\\', line.as_bytes().get(end..)?)?;
            if line.as_bytes()[end] == b'"' {
                break;
            }
            // Skip the backslash and the character that it escapes.
            end += 2;
        }
        let literal = &line[start..=end];
        line = &line[end + 1..];
        Some(literal)
    })
}
