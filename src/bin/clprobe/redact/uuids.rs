//! Finds and replaces the identifiers of individual pieces of hardware: UUIDs, and the LUIDs by
//! which Windows identifies graphics adapters.
//!
//! A placeholder has the same form as the identifier, such as
//! `00000000-0000-0000-0000-000000000001`.

use anyhow::Result;
use clprobe_model::catalog::params::{LUID, UUID};
use clprobe_model::report::Report;
use indexmap::IndexSet;
use regex_lite::Regex;

use super::spans::{Spans, is_word_end, is_word_start};

/// Matches candidates for [`Uuids::find`] to look at more closely.
///
/// Group 1 is a UUID that may be abbreviated, after a prefix that marks it as one. The prefix is
/// `GPU-` or `MIG-`, as in drivers' environment variables, or the start of a condition such as
/// `uuid~`. Group 2 is any long run of hexadecimal digits, with or without dashes.
const PATTERN: &str = r"(?i)(?:GPU-|MIG-|[ul]uid *[=~!]+ *)([0-9a-f]{4}[0-9a-f-]*)|([0-9a-f]{8}(?:-[0-9a-f]{4}){2,3}[0-9a-f-]*|[0-9a-f]{16,})";
/// The first digits of the GUIDs of two Windows device classes. These are public, and registry keys
/// are named after them, so they are kept.
const CLASS_GUIDS: [&str; 2] = ["4d36e968e32511ce", "5c4c3332344d483c"];
const UUID_DIGITS: usize = 32;
const LUID_DIGITS: usize = 16;

/// The identifiers that have been seen so far. An identifier's index gives the number in its
/// placeholder. Each is stored as its bare digits, so that every spelling of it gets the same
/// placeholder.
pub struct Uuids {
    pattern: Regex,
    uuids: IndexSet<String>,
    luids: IndexSet<String>,
}

fn digits(identifier: &str) -> String {
    identifier.replace('-', "").to_ascii_lowercase()
}

impl Uuids {
    /// Starts with the identifiers of the report's devices, so that those are numbered in the
    /// devices' order.
    pub fn of(report: &Report) -> Result<Self> {
        let all = |query| {
            report.devices().filter_map(|device| device.identifier(query)).map(digits).collect()
        };
        Ok(Self { pattern: Regex::new(PATTERN)?, uuids: all(UUID), luids: all(LUID) })
    }

    pub fn replace_in(&mut self, spans: &mut Spans) {
        let text = spans.text;
        // Every match has four hexadecimal digits in a row, and this test is cheaper than the
        // regular expression.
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
                let index = find_or_insert(&mut self.uuids, digits);
                spans.replace(found.range(), format!("00000000-0000-0000-0000-{:012}", index + 1));
            }
        }
    }
}

/// Returns the index of a UUID, and adds the UUID if it is new. An abbreviation gets the index of
/// the UUID that starts with it, so that it still names the same device.
fn find_or_insert(uuids: &mut IndexSet<String>, digits: String) -> usize {
    const MAX_COMPARED: usize = 1024;
    if digits.len() < UUID_DIGITS
        && let Some(index) =
            uuids.iter().take(MAX_COMPARED).position(|uuid| uuid.starts_with(&digits))
    {
        return index;
    }
    uuids.insert_full(digits).0
}
