//! The parts of one string that are to be replaced or kept.
//!
//! Every search looks at the original string, and the first to claim a part keeps it. So a placeholder
//! is never taken for a name, as `user-1` would be for a user called `user`.

use std::collections::BTreeMap;
use std::ops::Range;

pub struct Spans<'a> {
    pub text: &'a str,
    /// By where each starts: where it ends, and what replaces it.
    claimed: BTreeMap<usize, (usize, String)>,
}

impl<'a> Spans<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, claimed: BTreeMap::new() }
    }

    pub fn is_free(&self, range: &Range<usize>) -> bool {
        let last_before_end = self.claimed.range(..range.end).next_back();
        last_before_end.is_none_or(|(_, (end, _))| *end <= range.start)
    }

    pub fn replace(&mut self, range: Range<usize>, placeholder: impl Into<String>) {
        if self.is_free(&range) {
            self.claimed.insert(range.start, (range.end, placeholder.into()));
        }
    }

    pub fn keep(&mut self, range: Range<usize>) {
        self.replace(range.clone(), &self.text[range]);
    }

    pub fn replaced(self) -> String {
        let (mut result, mut copied) = (String::new(), 0);
        for (start, (end, placeholder)) in self.claimed {
            result.extend([&self.text[copied..start], &placeholder]);
            copied = end;
        }
        result + &self.text[copied..]
    }
}

/// Whether a word can start after `before`. A colour code such as `ESC[1m` ends in a letter, and so
/// does an escape such as `\n`, yet neither is part of the word.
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

pub fn is_word_end(after: &str) -> bool {
    !after.starts_with(char::is_alphanumeric)
}
