//! Takes text out of JSON strings, which is how Docker's log files, Ansible and GitHub's API hold
//! what a program printed.

use memchr::memchr2;

/// The text of every string that holds a line break or more JSON, in the file's order. Other
/// strings are keys, time stamps and the like.
pub fn text(file: &str) -> String {
    let may_be_output = |json: &&str| json.contains("\\n") || json.contains("\"{");
    let mut text = String::new();
    for literal in file.lines().filter(may_be_output).flat_map(literals).filter(may_be_output) {
        let Ok(quoted) = serde_json::from_str::<String>(literal) else { continue };
        if quoted.contains('\n') || quoted.starts_with('{') {
            text.push_str(&quoted);
            text.extend((!quoted.ends_with('\n')).then_some('\n'));
        }
    }
    text
}

/// The line's strings, with their quotes.
fn literals(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = line.find('"')?;
        let mut end = start + 1;
        loop {
            end += memchr2(b'"', b'\\', line.as_bytes().get(end..)?)?;
            if line.as_bytes()[end] == b'"' {
                break;
            }
            end += 2;
        }
        let literal = &line[start..=end];
        line = &line[end + 1..];
        Some(literal)
    })
}
