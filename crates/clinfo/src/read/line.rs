//! One line of text output, and its parts: a tag, a label and a value.

use std::sync::LazyLock;

use clprobe_model::catalog::Scope;
use clprobe_model::report::ImportFormat;

use super::dialect;
use crate::row::Row;
use crate::{Mode, table};

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Its number in the file, from 1.
    pub number: usize,
    pub text: &'a str,
    /// False for a last line with no line ending, which may have been cut.
    pub is_ended: bool,
}

/// What raw output puts before a row: `[NV/0]` for a device, and `[NV/*]` for a platform.
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    /// The platform's ICD suffix, which two platforms may share.
    pub suffix: String,
    pub device: Option<usize>,
}

/// A row under one of the names that it has gone by.
#[derive(Clone, Copy)]
pub struct Label {
    pub text: &'static str,
    pub scope: Scope,
    pub row: &'static Row,
}

/// The line's tag, and the rest without its indent.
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

/// What follows `label` at the start of `line`, whatever the spaces between its words.
pub fn after<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let mut rest = line;
    for word in label.split_ascii_whitespace() {
        rest = rest.trim_start().strip_prefix(word)?;
    }
    (rest.is_empty() || rest.starts_with(char::is_whitespace) || label.ends_with(':'))
        .then(|| rest.trim_start())
}

/// Whether the value in `rest` stands where clinfo puts it: in column 50, after an indent of 0 to 4.
pub fn is_aligned(label: &str, rest: &str) -> bool {
    let gap = rest.len() - rest.trim_start_matches(' ').len();
    gap > 1 && [46, 48, 50].contains(&(label.len() + gap))
}

pub fn mode_of(format: ImportFormat) -> Mode {
    match format {
        ImportFormat::ClinfoHuman | ImportFormat::Amd => Mode::Human,
        ImportFormat::ClinfoRaw | ImportFormat::ClinfoJson => Mode::Raw,
    }
}

/// The longest label that the line starts with, and the value after it.
pub fn find_label(format: ImportFormat, line: &str) -> Option<(Label, &str)> {
    static LABELS: LazyLock<[Vec<Label>; 3]> = LazyLock::new(|| {
        [ImportFormat::ClinfoHuman, ImportFormat::ClinfoRaw, ImportFormat::Amd].map(labels)
    });
    let labels = match format {
        ImportFormat::ClinfoHuman => &LABELS[0],
        ImportFormat::ClinfoRaw | ImportFormat::ClinfoJson => &LABELS[1],
        ImportFormat::Amd => &LABELS[2],
    };
    let word = first_word(line);
    let first = labels.partition_point(|label| first_word(label.text) < word);
    let mut candidates = labels[first..].iter().take_while(|label| first_word(label.text) == word);
    candidates.find_map(|&label| Some((label, after(line, label.text)?)))
}

fn first_word(text: &str) -> &[u8] {
    let end = text.bytes().position(|byte| matches!(byte, b' ' | b'\t' | b':'));
    &text.as_bytes()[..end.unwrap_or(text.len())]
}

/// Every label of a format, in the order of their first words, and then with the longest first.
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
    for (scope, row) in rows.filter(|(_, row)| row.is_in(mode_of(format))) {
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

/// What a reader made of a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Understood,
    NotUnderstood,
    /// It cannot be part of this output, so the output has ended.
    StartsAnother,
}
