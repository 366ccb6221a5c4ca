//! Records which parts of one string the redactor will replace or keep, and finds word boundaries.
//!
//! Every search looks at the original string, and the first search to claim a range wins. The
//! replacements are made together at the end. So a placeholder is never taken for a name, as
//! `user-1` would be for a user called `user`.

use std::collections::BTreeMap;
use std::ops::Range;

pub struct Spans<'a> {
    pub text: &'a str,
    /// Maps the start of each claimed byte range to its end and its replacement. The ranges never
    /// overlap.
    claimed: BTreeMap<usize, (usize, String)>,
}

impl<'a> Spans<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, claimed: BTreeMap::new() }
    }

    /// Whether no part of `range` has been claimed.
    pub fn is_free(&self, range: &Range<usize>) -> bool {
        let last_before_end = self.claimed.range(..range.end).next_back();
        last_before_end.is_none_or(|(_, (end, _))| *end <= range.start)
    }

    /// Claims `range` for a placeholder. Does nothing if any part of the range has been claimed.
    pub fn replace(&mut self, range: Range<usize>, placeholder: impl Into<String>) {
        if self.is_free(&range) {
            self.claimed.insert(range.start, (range.end, placeholder.into()));
        }
    }

    /// Claims `range` without changing it, so that later searches leave it alone.
    pub fn keep(&mut self, range: Range<usize>) {
        self.replace(range.clone(), &self.text[range]);
    }

    /// Returns the text with all the replacements made.
    pub fn replaced(self) -> String {
        let mut result = String::new();
        let mut copied = 0;
        for (start, (end, placeholder)) in self.claimed {
            result.extend([&self.text[copied..start], &placeholder]);
            copied = end;
        }
        result + &self.text[copied..]
    }
}

/// Whether a word can start after `before`. That is usually so unless `before` ends in a letter or
/// a digit. But a colour code such as `ESC[1m`, an escape such as `\n` and a URL escape such as
/// `%20` also end that way, and none of them is part of the next word.
pub fn is_word_start(before: &str) -> bool {
    let Some(last) = before.chars().next_back().filter(|c| c.is_alphanumeric()) else {
        return true;
    };
    let earlier = &before[..before.len() - last.len_utf8()];
    let introducer = earlier.trim_end_matches(|c: char| c.is_ascii_digit() || c == ';');
    let is_colour = matches!(last, 'm' | 'K') && introducer.ends_with('[');
    let is_escape = matches!(last, 'n' | 'r' | 't') && earlier.ends_with('\\');
    is_colour
        || is_escape
        || ["\x1b(B", "%20", "%2F", "%40"].iter().any(|code| before.ends_with(code))
}

/// Whether a word can end just before `after`.
pub fn is_word_end(after: &str) -> bool {
    !after.starts_with(char::is_alphanumeric)
}
