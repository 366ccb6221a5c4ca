//! Recognises *landmarks*: the lines of an output that can be identified even when other text
//! stands before them.
//!
//! ```text
//! 2026-01-02T03:04:05Z   Platform Name                                   Acme CL
//!                        ^ the landmark starts here
//! ```
//!
//! The text before a landmark was put there by something else, such as a log. `input/prefix.rs`
//! uses landmarks to learn what a log's prefixes look like, and then removes the prefixes from all
//! lines.

use super::line::{is_aligned, split_tag};
use crate::input::packed;

/// How many bytes into a line a landmark may start.
pub const LONGEST_PREFIX: usize = 256;

/// A landmark that was found in a line.
pub struct Landmark {
    /// The byte offset in the line at which the landmark starts.
    pub start: usize,
    /// A number that is the same for landmarks with the same label. It is below 32, so that it can
    /// be the position of a bit in a `u32`.
    pub kind: usize,
    /// Whether an output may start with this line, so that the line above may be a shell's prompt.
    pub is_first_line: bool,
    /// Whether the landmark cannot be part of a sentence or of another program's output. Any text
    /// before it can then be removed, even if no other line starts with such text.
    pub is_unmistakable: bool,
    /// Whether the landmark is rare enough to prove a prefix without a second landmark. It is then
    /// enough that an adjacent line starts with the same kind of text.
    pub is_distinctive: bool,
}

/// What kind of line a label starts, which decides what must follow the label.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The first line of an output, which ends in a number.
    Count,
    /// A label and a value.
    Row,
    /// A line of `clinfo -l`.
    Listed,
    /// The error that ends an output.
    Error,
    /// A key of JSON.
    Key,
    /// The first line of clinfo's JSON, or of a compressed report.
    Opening,
}

/// The texts that landmarks start with. An entry's index is its [`Landmark::kind`], so there can be
/// at most 31 entries. The first byte of each must be in the `may_start` test in [`find`].
const LABELS: [(&str, Role); 25] = [
    ("Number of platforms", Role::Count),
    ("#PLATFORMS", Role::Count),
    ("Number of devices", Role::Row),
    ("Platform Name", Role::Row),
    ("Platform Version", Role::Row),
    ("Device Name", Role::Row),
    ("Device Version", Role::Row),
    ("Device Type", Role::Row),
    ("Driver Version", Role::Row),
    ("Max compute units", Role::Row),
    ("Global memory size", Role::Row),
    ("CL_PLATFORM_NAME", Role::Row),
    ("CL_PLATFORM_VERSION", Role::Row),
    ("CL_DEVICE_NAME", Role::Row),
    ("Platform #", Role::Listed),
    ("`-- Device #", Role::Listed),
    ("+-- Device #", Role::Listed),
    ("ERROR: clGet", Role::Error),
    ("\"schema_version\"", Role::Key),
    ("\"tool\"", Role::Key),
    ("\"drivers\"", Role::Key),
    ("\"platforms\"", Role::Key),
    ("\"devices\"", Role::Key),
    ("{ \"platforms\"", Role::Opening),
    (packed::BEGIN, Role::Opening),
];

/// The [`Landmark::kind`] of any row that has one of raw output's tags, such as `[NV/0]`.
const TAGGED: usize = LABELS.len();

/// The first landmark in the line. Text inside double quotes is skipped, since an output in a JSON
/// string is still escaped and cannot be read as it stands.
pub fn find(line: &str) -> Option<Landmark> {
    let mut is_in_quotes = false;
    let mut is_escaped = false;
    for (start, byte) in line.bytes().enumerate().take(LONGEST_PREFIX) {
        // This runs for most bytes of a file, so it first checks for a landmark's first byte.
        let may_start =
            matches!(byte, b'N' | b'#' | b'P' | b'D' | b'M' | b'G' | b'C' | b'E' | b'[')
                || matches!(byte, b'`' | b'+' | b'-' | b'"' | b'{');
        if may_start
            && !is_in_quotes
            && let Some(landmark) = landmark_at(line, start)
        {
            return Some(landmark);
        }
        match byte {
            b'"' if !is_escaped => is_in_quotes = !is_in_quotes,
            // The rest of the line is JSON, whose strings may hold anything.
            b'{' => return None,
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}

/// The landmark that starts exactly at the byte offset `start`, if there is one.
fn landmark_at(line: &str, start: usize) -> Option<Landmark> {
    let text = &line[start..];
    if let (Some(_), row) = split_tag(text)
        && (row.starts_with("CL_") || row.starts_with("#DEVICES"))
    {
        return Some(Landmark {
            start,
            kind: TAGGED,
            is_first_line: false,
            is_unmistakable: true,
            is_distinctive: true,
        });
    }
    let first = text.as_bytes()[0];
    let is_label =
        |(label, _): &(&str, Role)| label.as_bytes()[0] == first && text.starts_with(label);
    let kind = LABELS.iter().position(is_label)?;
    let (label, role) = LABELS[kind];
    let rest = &text[label.len()..];
    // AMD's program ends its labels with a colon.
    let value = rest.strip_prefix(':').unwrap_or(rest);
    // `fits` says whether the rest of the line is what this kind of landmark has after its label.
    let (fits, is_unmistakable) = match role {
        Role::Count => (value.trim().parse::<u32>().is_ok(), true),
        Role::Row => (value.starts_with(char::is_whitespace), is_aligned(label, rest)),
        Role::Listed => {
            let is_numbered =
                rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(": ");
            (is_numbered, label != "Platform #" || rest.starts_with("0:"))
        }
        Role::Error => (true, true),
        Role::Key => (rest.trim_start().starts_with(':'), false),
        Role::Opening => (true, false),
    };
    fits.then_some(Landmark {
        start,
        kind,
        is_first_line: matches!(role, Role::Count | Role::Listed | Role::Opening),
        is_unmistakable,
        is_distinctive: is_unmistakable || role == Role::Opening,
    })
}

/// Finds the line for a platform's first device in `clinfo -l --raw`, such as `1.0: name`. Many
/// logs have lines like that, so this is used only if [`find`] reveals no prefix anywhere in the
/// file.
pub fn find_in_raw_list(line: &str) -> Option<Landmark> {
    let searched = &line[..line.floor_char_boundary(LONGEST_PREFIX)];
    let before = &line[..searched.find(".0: ")?];
    let start = before.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let is_in_quotes = before.matches('"').count() % 2 == 1;
    let has_platform_number = start < before.len();
    if !has_platform_number || is_in_quotes {
        return None;
    }
    Some(Landmark {
        start,
        kind: 0,
        is_first_line: false,
        is_unmistakable: false,
        is_distinctive: true,
    })
}
