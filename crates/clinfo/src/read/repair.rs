//! Makes valid JSON of what clinfo prints: it may hold bare addresses, raw control characters
//! and a comma too many, and a crash may cut it short.

use anyhow::{Result, anyhow};

/// clinfo's own JSON is nine levels deep.
const DEEPEST: usize = 32;

pub struct Repaired {
    pub json: Result<String>,
    /// How much of the text it was made from.
    pub length: usize,
    pub was_cut: bool,
}

pub fn repair(text: &str) -> Repaired {
    let mut json = String::new();
    let mut closers = Vec::new();
    // The last place where the text could stop without leaving a parameter half written.
    let mut safe = (0, Vec::new());
    let mut parameter_depth = 3;
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let length = text.len() - chars.as_str().len();
        // Parameters lie in the objects of `platforms`, and in those of `devices[].online`.
        if closers.len() == 1 && c == '[' {
            parameter_depth = if json.ends_with("\"devices\":") { 5 } else { 3 };
        }
        match c {
            '"' => copy_string(&mut chars, &mut json),
            '{' | '[' => {
                closers.push(if c == '{' { '}' } else { ']' });
                if closers.len() > DEEPEST {
                    let json = Err(anyhow!("it is nested more than {DEEPEST} levels deep"));
                    return Repaired { json, length, was_cut: false };
                }
                json.push(c);
                if closers.len() <= 3 {
                    safe = (json.len(), closers.clone());
                }
            }
            '}' | ']' => {
                json.push(c);
                closers.pop();
                if closers.is_empty() {
                    return Repaired { json: Ok(json), length, was_cut: false };
                }
            }
            ',' if json.ends_with('[') => {}
            ',' => {
                if closers.len() <= parameter_depth {
                    safe = (json.len(), closers.clone());
                }
                json.push(c);
            }
            '0' if chars.as_str().starts_with('x') => {
                chars =
                    chars.as_str()[1..].trim_start_matches(|c: char| c.is_ascii_hexdigit()).chars();
                json.push_str("null");
            }
            '\n' => match next_line(chars.as_str()) {
                NextLine::Json => {}
                NextLine::Foreign(rest) => chars = rest.chars(),
                NextLine::AnotherOutput => break,
            },
            _ if c.is_whitespace() => {}
            _ => json.push(c),
        }
    }
    json.truncate(safe.0);
    json.extend(safe.1.iter().rev());
    Repaired { json: Ok(json), length: text.len() - chars.as_str().len(), was_cut: true }
}

enum NextLine<'a> {
    Json,
    /// A driver's message, or a prompt. It holds the text from the end of that line.
    Foreign(&'a str),
    AnotherOutput,
}

fn next_line(text: &str) -> NextLine<'_> {
    let (line, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    let line = line.trim_start();
    if line.starts_with("{ \"platforms\"")
        || (line.starts_with('{')
            && text[..text.floor_char_boundary(40)].contains("\"schema_version\""))
    {
        return NextLine::AnotherOutput;
    }
    let is_word = ["true", "false", "null"].iter().any(|word| line.starts_with(word));
    if line.starts_with(|c: char| c.is_alphabetic() || "$#`".contains(c)) && !is_word {
        return NextLine::Foreign(rest);
    }
    NextLine::Json
}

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
    fn clinfos_mistakes_are_repaired() {
        for (broken, repaired) in [
            ("{ \"a\" : [, { \"b\" : [ 0x55aa, 1 ] } ] } $ ", r#"{"a":[{"b":[null,1]}]}"#),
            ("{ \"a\" : \"x\ty\" }", r#"{"a":"x\u0009y"}"#),
            ("{ \"a\" : [ { \"b\" : 1, \"c\" : [ 1, 2", r#"{"a":[{"b":1}]}"#),
        ] {
            assert_eq!(repair(broken).json.unwrap(), repaired);
        }
    }
}
