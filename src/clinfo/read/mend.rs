//! Makes valid JSON of what clinfo prints: it may hold bare addresses, raw control characters
//! and a comma too many, and a crash may cut it short.

use anyhow::{Result, ensure};

/// clinfo's own JSON is nine levels deep.
const DEEPEST: usize = 32;

pub struct Mended {
    pub json: String,
    pub was_cut: bool,
}

pub fn mend(text: &str) -> Result<Mended> {
    let mut json = String::new();
    let mut closers = Vec::new();
    // The last place where the text could stop without leaving a parameter half told.
    let mut safe = (0, Vec::new());
    let mut parameter_depth = 3;
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        // Parameters lie in the objects of `platforms`, and in those of `devices[].online`.
        if closers.len() == 1 && c == '[' {
            parameter_depth = if json.ends_with("\"devices\":") { 5 } else { 3 };
        }
        match c {
            '"' => copy_string(&mut chars, &mut json),
            '{' | '[' => {
                closers.push(if c == '{' { '}' } else { ']' });
                ensure!(closers.len() <= DEEPEST, "it is nested more than {DEEPEST} levels deep");
                json.push(c);
                if closers.len() <= 3 {
                    safe = (json.len(), closers.clone());
                }
            }
            '}' | ']' => {
                json.push(c);
                closers.pop();
                if closers.is_empty() {
                    return Ok(Mended { json, was_cut: false });
                }
            }
            ',' if json.ends_with('[') => {}
            ',' => {
                if closers.len() <= parameter_depth {
                    safe = (json.len(), closers.clone());
                }
                json.push(c);
            }
            '0' if chars.next_if_eq(&'x').is_some() => {
                while chars.next_if(char::is_ascii_hexdigit).is_some() {}
                json.push_str("null");
            }
            _ if c.is_whitespace() => {}
            _ => json.push(c),
        }
    }
    json.truncate(safe.0);
    json.extend(safe.1.iter().rev());
    Ok(Mended { json, was_cut: true })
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
    fn clinfos_mistakes_are_mended() {
        for (broken, mended) in [
            ("{ \"a\" : [, { \"b\" : [ 0x55aa, 1 ] } ] } $ ", r#"{"a":[{"b":[null,1]}]}"#),
            ("{ \"a\" : \"x\ty\" }", r#"{"a":"x\u0009y"}"#),
            ("{ \"a\" : [ { \"b\" : 1, \"c\" : [ 1, 2", r#"{"a":[{"b":1}]}"#),
        ] {
            assert_eq!(mend(broken).unwrap().json, mended);
        }
    }
}
