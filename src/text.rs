//! Keeps foreign text as text.

use std::borrow::Cow;

pub const NO_BREAK_SPACE: char = '\u{A0}';

/// Characters that a terminal would obey, or that reorder or break the line around them.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// One line, with each control character written as an escape.
pub fn escape(text: &str) -> Cow<'_, str> {
    replace_chars(text, is_control, |c| c.escape_default().to_string())
}

/// Rewrites as `\uXXXX` the characters of serialised JSON that a paste would not keep, and `also`.
pub fn escape_in_json<'a>(json: &'a str, also: &[char]) -> Cow<'a, str> {
    // Of ASCII's control characters, only this one is left raw by the serialiser.
    if json.is_ascii() && !also.iter().chain(&['\x7F']).any(|&c| json.contains(c)) {
        return Cow::Borrowed(json);
    }
    let chosen = |c| (is_control(c) && c != '\n') || c == NO_BREAK_SPACE || also.contains(&c);
    replace_chars(json, chosen, |c| format!("\\u{:04x}", u32::from(c)))
}

pub fn replace_chars(
    text: &str,
    chosen: impl Fn(char) -> bool,
    replacement: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&chosen) {
        return Cow::Borrowed(text);
    }
    let mut replaced = String::with_capacity(text.len());
    for c in text.chars() {
        if chosen(c) {
            replaced.push_str(&replacement(c));
        } else {
            replaced.push(c);
        }
    }
    Cow::Owned(replaced)
}

/// `1 device`, `2 devices`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

pub fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(separator)
}

/// The last part of a path of any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_keeps_only_its_line_breaks_raw() {
        assert_eq!(escape_in_json("[\n\"\x7F\"]", &[]), "[\n\"\\u007f\"]");
        assert_eq!(escape_in_json("\"é\u{A0}\u{9b}<\"", &['<']), r#""é\u00a0\u009b\u003c""#);
    }

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(escape("é\x1b[2J\n\u{9b}\u{202e}"), r"é\u{1b}[2J\n\u{9b}\u{202e}");
    }
}
