//! Turns what `clinfo --json` prints into valid JSON.
//!
//! clinfo's JSON may have memory addresses without quotes, unescaped control characters in strings,
//! and a comma at the start of a list. A driver's messages may stand between its lines, and a crash
//! may cut it short. The first line here has three of those faults, and is repaired to the second:
//!
//! ```text
//! { "platforms" : [, { "A" : [ 0x55aa ], "B" : [ 1, 2
//! {"platforms":[{"A":[null]}]}
//! ```
//!
//! A parameter that was cut short is dropped whole, like `B` here, because a shortened list would
//! look like a true answer.

use anyhow::{Result, anyhow};

/// The limit on nesting. clinfo's own JSON is nine levels deep.
const MAX_DEPTH: usize = 32;

pub struct Repaired {
    /// The repaired text, or an error if it is nested too deeply. Faults of other kinds than
    /// clinfo's are not repaired, so the text may still be invalid.
    pub json: Result<String>,
    /// How many bytes of the input were used.
    pub length: usize,
    /// Whether the JSON stopped before its last closing brace.
    pub was_cut: bool,
}

/// Repairs the JSON object that `text` starts with. Any text after the object is ignored.
pub fn repair(text: &str) -> Repaired {
    let mut json = String::new();
    // The closing bracket for each object and list that is open, outermost first.
    let mut closers = Vec::new();
    // The last place at which the JSON could end without leaving a parameter half written: the
    // length of `json` there, and the brackets that were open.
    let mut safe_length = 0;
    let mut safe_closers = Vec::new();
    // How many brackets are open between one parameter and the next.
    let mut parameter_depth = 3;
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let length = text.len() - chars.as_str().len();
        // A platform's parameters are at `{"platforms": [{`, which is depth 3. A device's are at
        // `{"devices": [{"online": [{`, which is depth 5.
        if closers.len() == 1 && c == '[' {
            parameter_depth = if json.ends_with("\"devices\":") { 5 } else { 3 };
        }
        match c {
            '"' => copy_string(&mut chars, &mut json),
            '{' | '[' => {
                closers.push(if c == '{' { '}' } else { ']' });
                if closers.len() > MAX_DEPTH {
                    let json = Err(anyhow!("it is nested more than {MAX_DEPTH} levels deep"));
                    return Repaired { json, length, was_cut: false };
                }
                json.push(c);
                if closers.len() <= 3 {
                    safe_length = json.len();
                    safe_closers = closers.clone();
                }
            }
            '}' | ']' => {
                json.push(c);
                closers.pop();
                if closers.is_empty() {
                    return Repaired { json: Ok(json), length, was_cut: false };
                }
            }
            // Drop a comma at the start of a list.
            ',' if json.ends_with('[') => {}
            ',' => {
                if closers.len() <= parameter_depth {
                    safe_length = json.len();
                    safe_closers = closers.clone();
                }
                json.push(c);
            }
            // Replace a memory address, such as `0x55aa`, with `null`.
            '0' if chars.as_str().starts_with('x') => {
                chars =
                    chars.as_str()[1..].trim_start_matches(|c: char| c.is_ascii_hexdigit()).chars();
                json.push_str("null");
            }
            '\n' => match classify_next_line(chars.as_str()) {
                NextLine::Json => {}
                NextLine::Foreign(rest) => chars = rest.chars(),
                NextLine::AnotherOutput => break,
            },
            _ => {
                if !c.is_whitespace() {
                    json.push(c);
                }
            }
        }
    }
    // The JSON was cut short. Go back to the last safe place, and close what was open there.
    json.truncate(safe_length);
    json.extend(safe_closers.iter().rev());
    Repaired { json: Ok(json), length: text.len() - chars.as_str().len(), was_cut: true }
}

/// What follows a line break in the middle of the JSON.
enum NextLine<'a> {
    /// More of the same JSON.
    Json,
    /// A line to skip, such as a driver's message or a prompt. The field is the text from the end
    /// of that line on.
    Foreign(&'a str),
    /// The start of another run's JSON, or of a clprobe report. This JSON was therefore cut short.
    AnotherOutput,
}

/// Classifies the line that `text` starts with.
fn classify_next_line(text: &str) -> NextLine<'_> {
    let (line, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    let line = line.trim_start();
    if line.starts_with("{ \"platforms\"")
        || (line.starts_with('{')
            && text[..text.floor_char_boundary(40)].contains("\"schema_version\""))
    {
        return NextLine::AnotherOutput;
    }
    let is_json_keyword = ["true", "false", "null"].iter().any(|word| line.starts_with(word));
    if line.starts_with(|c: char| c.is_alphabetic() || "$#`".contains(c)) && !is_json_keyword {
        return NextLine::Foreign(rest);
    }
    NextLine::Json
}

/// Copies a string to `json`, and escapes its control characters. `chars` starts just after the
/// opening quote, and is left just after the closing quote.
fn copy_string(chars: &mut impl Iterator<Item = char>, json: &mut String) {
    json.push('"');
    while let Some(c) = chars.next() {
        match c {
            '"' => break,
            '\\' => json.extend([c].into_iter().chain(chars.next())),
            '\0'..='\x1F' => json.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => json.push(c),
        }
    }
    json.push('"');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invalid_and_truncated_json_is_repaired() {
        for (broken, repaired) in [
            ("{ \"a\" : [, { \"b\" : [ 0x55aa, 1 ] } ] } $ ", r#"{"a":[{"b":[null,1]}]}"#),
            ("{ \"a\" : \"x\ty\" }", r#"{"a":"x\u0009y"}"#),
            ("{ \"a\" : [ { \"b\" : 1, \"c\" : [ 1, 2", r#"{"a":[{"b":1}]}"#),
        ] {
            assert_eq!(repair(broken).json.unwrap(), repaired);
        }
    }
}
