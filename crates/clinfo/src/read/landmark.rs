//! The lines that can be recognised wherever in a line they start. What stands before one of them
//! was put there by something else, such as a log.

use super::line::{is_aligned, split_tag};
use crate::input::packed;

/// A landmark is looked for only this far into a line.
pub const LONGEST_PREFIX: usize = 256;

pub struct Landmark {
    /// Where in the line it starts.
    pub start: usize,
    /// A number below 32 that is the same for landmarks with the same label.
    pub kind: usize,
    /// An output starts with it.
    pub is_first_line: bool,
    /// It is no part of a sentence or of another program's output, whatever stands before it.
    pub is_unmistakable: bool,
    /// It is rare enough that text before it, and before the next line too, must be a prefix.
    pub is_trusted_with_one_neighbour: bool,
}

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
    /// The first line of JSON, or of a compressed report.
    Opening,
}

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

/// The kind of a row with raw output's tag, such as `[NV/0]`.
const TAGGED: usize = LABELS.len();

pub fn find(line: &str) -> Option<Landmark> {
    let (mut is_in_quotes, mut is_escaped) = (false, false);
    for (start, byte) in line.bytes().enumerate().take(LONGEST_PREFIX) {
        let may_start =
            matches!(byte, b'N' | b'#' | b'P' | b'D' | b'M' | b'G' | b'C' | b'E' | b'[')
                || matches!(byte, b'`' | b'+' | b'-' | b'"' | b'{');
        if may_start
            && !is_in_quotes
            && let Some(landmark) = at(line, start)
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

fn at(line: &str, start: usize) -> Option<Landmark> {
    let text = &line[start..];
    if let (Some(_), row) = split_tag(text)
        && (row.starts_with("CL_") || row.starts_with("#DEVICES"))
    {
        return Some(Landmark {
            start,
            kind: TAGGED,
            is_first_line: false,
            is_unmistakable: true,
            is_trusted_with_one_neighbour: true,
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
        is_trusted_with_one_neighbour: is_unmistakable || role == Role::Opening,
    })
}

/// A platform's first device in `clinfo -l --raw`, such as `1.0: name`. Many logs have such a line,
/// so it counts only in a file with no other landmark.
pub fn find_in_raw_list(line: &str) -> Option<Landmark> {
    let before = &line[..line[..line.floor_char_boundary(LONGEST_PREFIX)].find(".0: ")?];
    let start = before.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let is_in_quotes = before.matches('"').count() % 2 == 1;
    (start < before.len() && !is_in_quotes).then_some(Landmark {
        start,
        kind: 0,
        is_first_line: false,
        is_unmistakable: false,
        is_trusted_with_one_neighbour: true,
    })
}
