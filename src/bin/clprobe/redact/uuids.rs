//! Finds the identifiers of single pieces of hardware: UUIDs, and Windows's LUIDs.

use anyhow::Result;
use clprobe_model::catalog::params::{LUID, UUID};
use clprobe_model::report::Report;
use indexmap::IndexSet;
use regex_lite::Regex;

use super::spans::{Spans, is_word_end, is_word_start};

/// An abbreviated UUID as drivers' variables name a GPU, or in a condition. Or else any long run of
/// hexadecimal digits, with or without dashes, which is then looked at more closely.
const PATTERN: &str = r"(?i)(?:GPU-|MIG-|[ul]uid *[=~!]+ *)([0-9a-f]{4}[0-9a-f-]*)|([0-9a-f]{8}(?:-[0-9a-f]{4}){2,3}[0-9a-f-]*|[0-9a-f]{16,})";
/// Windows's device classes have public GUIDs, which registry keys are named after.
const CLASS_GUIDS: [&str; 2] = ["4d36e968e32511ce", "5c4c3332344d483c"];
const UUID_DIGITS: usize = 32;
const LUID_DIGITS: usize = 16;

/// Each identifier is kept as its digits, so that every spelling of it gets the same placeholder.
pub struct Uuids {
    pattern: Regex,
    uuids: IndexSet<String>,
    luids: IndexSet<String>,
}

fn digits(identifier: &str) -> String {
    identifier.replace('-', "").to_ascii_lowercase()
}

impl Uuids {
    pub fn of(report: &Report) -> Result<Self> {
        let all = |query| {
            report.devices().filter_map(|device| device.identifier(query)).map(digits).collect()
        };
        Ok(Self { pattern: Regex::new(PATTERN)?, uuids: all(UUID), luids: all(LUID) })
    }

    pub fn find(&mut self, spans: &mut Spans) {
        let text = spans.text;
        if !text.as_bytes().windows(4).any(|four| four.iter().all(u8::is_ascii_hexdigit)) {
            return;
        }
        for captures in self.pattern.captures_iter(text) {
            let Some(found) = captures.get(1).or(captures.get(2)) else { continue };
            let digits = digits(found.as_str());
            let is_blank = digits.bytes().all(|digit| digit == b'0');
            if is_blank || CLASS_GUIDS.iter().any(|class| digits.starts_with(class)) {
                continue;
            }
            let stands_alone =
                is_word_start(&text[..found.start()]) && is_word_end(&text[found.end()..]);
            let is_uuid = match captures.get(1) {
                // A word such as "GPU-accelerated" starts with four hexadecimal digits too.
                Some(_) => is_word_end(&text[found.end()..]),
                None => {
                    found.as_str().contains('-') || (digits.len() == UUID_DIGITS && stands_alone)
                }
            };
            if let Some(index) = self.luids.get_index_of(&digits) {
                spans.replace(found.range(), format!("{:0LUID_DIGITS$}", index + 1));
            } else if is_uuid || self.uuids.contains(&digits) {
                let index = index_of(&mut self.uuids, digits);
                spans.replace(found.range(), format!("00000000-0000-0000-0000-{:012}", index + 1));
            }
        }
    }
}

/// An abbreviation gets the number of the UUID that it starts, so it still names the same device.
fn index_of(uuids: &mut IndexSet<String>, digits: String) -> usize {
    const MOST_COMPARED: usize = 1024;
    if digits.len() < UUID_DIGITS
        && let Some(index) =
            uuids.iter().take(MOST_COMPARED).position(|uuid| uuid.starts_with(&digits))
    {
        return index;
    }
    uuids.insert_full(digits).0
}
