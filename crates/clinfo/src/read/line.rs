//! Splits one line of clinfo's text output into its parts: a tag, a label and a value.
//!
//! ```text
//! [ACME/0]    CL_DEVICE_MAX_COMPUTE_UNITS                     8
//!   Max compute units                               8
//! ```
//!
//! Only raw output, as in the first line, has a tag. A paste may have lost the columns, and both
//! labels and values contain spaces. So a line cannot be split at a column or at a gap. Instead,
//! its start is compared with every label that the format has.

use std::sync::LazyLock;

use clprobe_model::catalog::Scope;
use clprobe_model::report::ImportFormat;

use super::dialect;
use crate::row::Row;
use crate::{Mode, table};

/// One line of a file, without its line ending.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// The line's number in the file, counting from 1.
    pub number: usize,
    pub text: &'a str,
    /// Whether the line had a line ending. A last line without one may have been cut short.
    pub is_ended: bool,
}

/// What raw output puts before a row: `[NV/0]` for a device, and `[NV/*]` for a platform.
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    /// The platform's ICD suffix, which is a short name such as `NV`. Two platforms may share it.
    pub suffix: String,
    /// The device's index within the platform, or `None` for `*`.
    pub device: Option<usize>,
}

/// A text that identifies a row. A row may have several: its label and each of its C names.
#[derive(Clone, Copy)]
pub struct Label {
    pub text: &'static str,
    /// Whether the row is about a platform or a device.
    pub scope: Scope,
    pub row: &'static Row,
}

/// Returns the line's tag, if it has one, and the rest of the line without its indent.
pub fn split_tag(line: &str) -> (Option<Tag>, &str) {
    const LONGEST_TAG: usize = 64;
    let line = line.trim_start();
    let tagged = || {
        let inner = line.strip_prefix('[')?;
        let end = inner.bytes().take(LONGEST_TAG).position(|byte| byte == b']')?;
        let (suffix, device) = inner[..end].rsplit_once('/')?;
        let device = if device == "*" { None } else { Some(device.parse().ok()?) };
        Some((Some(Tag { suffix: suffix.into(), device }), inner[end + 1..].trim_start()))
    };
    tagged().unwrap_or((None, line))
}

/// If `line` starts with `label`, returns the rest of the line without leading spaces.
///
/// The spacing between the label's words is ignored. The label must be followed by white space or
/// by the end of the line, unless it ends with a colon.
pub fn strip_label<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let mut rest = line;
    for word in label.split_ascii_whitespace() {
        rest = rest.trim_start().strip_prefix(word)?;
    }
    let is_whole_label =
        rest.is_empty() || rest.starts_with(char::is_whitespace) || label.ends_with(':');
    if is_whole_label { Some(rest.trim_start()) } else { None }
}

/// Whether a value stands where clinfo puts it, which is 50 characters into the line. `rest` is the
/// text after `label`. The label's indent is not known here, and may have been 0, 2 or 4.
pub fn is_aligned(label: &str, rest: &str) -> bool {
    let gap = rest.len() - rest.trim_start_matches(' ').len();
    gap > 1 && [46, 48, 50].contains(&(label.len() + gap))
}

/// Whether a format has labels and values in English, or C names and constants.
pub fn mode_of(format: ImportFormat) -> Mode {
    match format {
        ImportFormat::ClinfoHuman | ImportFormat::Amd => Mode::Human,
        ImportFormat::ClinfoRaw | ImportFormat::ClinfoJson => Mode::Raw,
    }
}

/// The longest label of `format` that the line starts with, and the value after that label. The
/// line must have no tag and no indent.
pub fn find_label(format: ImportFormat, line: &str) -> Option<(Label, &str)> {
    static LABELS: LazyLock<[Vec<Label>; 3]> = LazyLock::new(|| {
        [ImportFormat::ClinfoHuman, ImportFormat::ClinfoRaw, ImportFormat::Amd].map(labels)
    });
    let labels = match format {
        ImportFormat::ClinfoHuman => &LABELS[0],
        ImportFormat::ClinfoRaw | ImportFormat::ClinfoJson => &LABELS[1],
        ImportFormat::Amd => &LABELS[2],
    };
    // The labels are sorted by first word, so a binary search finds the few that could match.
    let word = first_word(line);
    let first = labels.partition_point(|label| first_word(label.text) < word);
    let mut candidates = labels[first..].iter().take_while(|label| first_word(label.text) == word);
    candidates.find_map(|&label| Some((label, strip_label(line, label.text)?)))
}

fn first_word(text: &str) -> &[u8] {
    let end = text.bytes().position(|byte| matches!(byte, b' ' | b'\t' | b':'));
    &text.as_bytes()[..end.unwrap_or(text.len())]
}

/// Every label of a format, sorted by first word. Among labels with the same first word, the
/// longest comes first, so that "Device Vendor ID" is tried before "Device Vendor".
fn labels(format: ImportFormat) -> Vec<Label> {
    let (platform, device, others) = match format {
        ImportFormat::Amd => (dialect::AMD_PLATFORM, dialect::AMD_DEVICE, &[][..]),
        _ => (table::PLATFORM, table::DEVICE, dialect::OTHER_RELEASES),
    };
    let rows = platform
        .iter()
        .map(|row| (Scope::Platform, row))
        .chain(device.iter().chain(others).map(|row| (Scope::Device, row)));
    let mut labels = Vec::new();
    for (scope, row) in rows.filter(|(_, row)| row.appears_in(mode_of(format))) {
        let names = match mode_of(format) {
            Mode::Human => vec![row.label.trim()],
            Mode::Raw => [row.c_name()]
                .into_iter()
                .chain(row.param.into_iter().flat_map(|param| param.names().skip(1)))
                .collect(),
        };
        labels.extend(names.into_iter().map(|text| Label { text, scope, row }));
    }
    labels.retain(|label| !label.text.is_empty());
    labels.sort_by_key(|label| (first_word(label.text), std::cmp::Reverse(label.text.len())));
    labels
}

/// The result of giving one line to a reader.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Understood,
    /// The reader does not recognise the line. The output may still continue after it.
    NotUnderstood,
    /// The line cannot be part of this output, so the output has ended and another may start here.
    StartsAnother,
}
