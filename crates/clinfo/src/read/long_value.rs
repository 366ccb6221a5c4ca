//! Reads the values that take several lines, or are wider than a screen: lists and checklists.
//!
//! ```text
//!   Device Extensions                 cl_khr_icd cl_khr_fp16 cl_khr_global_in
//! t32_base_atomics cl_khr_fp64
//!   Device OpenCL C all versions      OpenCL C      0x400000 (1.0.0)
//!                                     OpenCL C      0x401000 (1.1.0)
//!   Execution capabilities
//!     Run OpenCL kernels              Yes
//!     Run native kernels              No
//! ```
//!
//! A paste may have wrapped such a value, or cut it short. A wrapped value is joined again. A value
//! that was cut is left out of the report, because a shortened list would wrongly say that the
//! device lacks whatever was cut.
//!
//! `RowReader` starts a [`LongValue`] at the row's label, offers it the following lines, and closes
//! it at the next row.

use clprobe_model::catalog::params::{DOUBLE_FP_CONFIG, HALF_FP_CONFIG, SINGLE_FP_CONFIG};
use clprobe_model::catalog::{Type, glossary};
use clprobe_model::report::{Answers, Value};

use super::line::{Label, Line, strip_label};
use super::values;
use crate::Mode;
use crate::row::Form;
use crate::words::{FP, Words};

/// A value that may continue on the following lines.
pub struct LongValue {
    pub label: Label,
    mode: Mode,
    partial: PartialValue,
    /// Whether a line such as `...` has suggested that items are missing. The value is then
    /// dropped.
    may_be_incomplete: bool,
}

/// The part of a value that has been read.
enum PartialValue {
    /// Names that clinfo prints on one line: extensions, or in raw output any names with their
    /// versions. `is_ended` says whether the last line that was added had a line ending.
    Names { text: String, is_ended: bool },
    /// Names with their versions, which human output prints one on each line. The lines are joined
    /// by spaces here.
    Versions(String),
    /// Intel's queue families. Each has a line with its name, followed by a line for its properties
    /// and a line for its capabilities.
    Families(Vec<Value>),
    /// A bitfield that has one `Yes` or `No` line for each flag. `seen` counts the lines so far.
    Checklist { words: Words, bits: u64, seen: usize },
}

impl LongValue {
    /// Starts a value from the text after its label. Returns `None` if the row's value cannot
    /// continue on another line, or is an error.
    ///
    /// An empty value is started too, because a mailer may have moved even the first item to the
    /// next line.
    pub fn start(label: Label, value: Line, mode: Mode) -> Option<Self> {
        let text = value.text.trim();
        if text.starts_with('<') {
            return None;
        }
        let is_extensions = label.row.param == Some(label.scope.extensions());
        let names = || PartialValue::Names { text: text.into(), is_ended: value.is_ended };
        let partial = if let Form::Checklist(words) | Form::Precision(words, _) = label.row.form
            && mode == Mode::Human
        {
            PartialValue::Checklist { words, bits: 0, seen: 0 }
        } else if text == "(n/a)" {
            return None;
        } else if is_extensions {
            names()
        } else {
            match (label.row.form, mode) {
                (Form::NameVersions, Mode::Raw) => names(),
                (Form::NameVersions, Mode::Human) => PartialValue::Versions(text.into()),
                (Form::QueueFamilies, Mode::Human) => {
                    PartialValue::Families(vec![values::queue_family_line(text)?])
                }
                _ => return None,
            }
        };
        Some(Self { label, mode, partial, may_be_incomplete: false })
    }

    /// Takes a labelled line that belongs to this value: a flag of a checklist, or a detail of a
    /// queue family. Returns `None` if the line is not one of those.
    ///
    /// This must be tried before the line is looked up as a row, because a line such as "Profiling"
    /// or "Queue properties" could be mistaken for a row.
    pub fn take_detail(&mut self, line: &str) -> Option<()> {
        match &mut self.partial {
            PartialValue::Checklist { words, bits, seen } => {
                // Older releases of clinfo print single precision's extra flag for half and double
                // precision too.
                let precisions = [HALF_FP_CONFIG, SINGLE_FP_CONFIG, DOUBLE_FP_CONFIG];
                let is_precision = matches!(self.label.row.form, Form::Precision(..))
                    && precisions.into_iter().any(|query| self.label.row.shows(query));
                let all = if is_precision { FP } else { *words };
                let (bit, is_set) = all.spellings(Mode::Human).find_map(|(bit, word)| {
                    Some((bit, values::boolean(strip_label(line, word)?)?))
                })?;
                *bits |= if is_set { bit } else { 0 };
                *seen += 1;
                Some(())
            }
            PartialValue::Families(families) => {
                let Some(properties) = strip_label(line, "Queue properties") else {
                    // clinfo prints the wrong value for the capabilities, so that line is skipped.
                    return strip_label(line, "Capabilities").map(drop);
                };
                let last = families.last_mut()?;
                *last = values::queue_family(
                    last.name()?,
                    &last.field("count")?.to_string(),
                    properties,
                )?;
                Some(())
            }
            PartialValue::Names { .. } | PartialValue::Versions(_) => None,
        }
    }

    /// Takes a line that has no label, if the line continues the list. Returns `None` if it does
    /// not, and then notes whether the line suggests that items are missing.
    pub fn take_items(&mut self, line: Line) -> Option<()> {
        let more = line.text.trim();
        let taken = match &mut self.partial {
            PartialValue::Names { text, is_ended } => {
                separator_before(text, more).map(|separator| {
                    // Mail in quoted-printable encoding ends a broken line with `=`.
                    text.truncate(text.trim_end_matches('=').len());
                    text.extend([separator, more]);
                    *is_ended = line.is_ended;
                })
            }
            PartialValue::Versions(text) => {
                is_part_of_versions(more).then(|| text.extend([" ", more]))
            }
            PartialValue::Families(families) => {
                values::queue_family_line(more).map(|family| families.push(family))
            }
            PartialValue::Checklist { .. } => return None,
        };
        self.may_be_incomplete |= taken.is_none() && self.suggests_missing_items(more);
        taken
    }

    /// Whether a line that was not taken suggests that the list is incomplete. The line may mark a
    /// cut, as `...` and `[snip]` do. Or the list may end in an unknown name, and the line may be
    /// the rest of that name.
    fn suggests_missing_items(&self, line: &str) -> bool {
        let ends_in_unknown_name = matches!(&self.partial, PartialValue::Names { text, .. }
            if !text.rsplit(' ').next().is_some_and(is_known_extension));
        line.contains("..")
            || line.contains('…')
            || (line.starts_with('[') && line.ends_with(']'))
            || (ends_in_unknown_name
                && line.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit()))
    }

    /// Stores the value in `answers`, unless the value seems to be incomplete. `is_last` says that
    /// no row follows the value in the output, so the paste may have ended in the middle of it.
    pub fn close(self, answers: &mut Answers, is_last: bool) {
        if self.may_be_incomplete {
            return;
        }
        let row = self.label.row;
        let Some(param) = row.param else { return };
        match self.partial {
            PartialValue::Names { text, is_ended } => {
                let last = text.rsplit(' ').next().unwrap_or_default();
                let is_complete = match param.ty {
                    Type::Words(_) => is_whole_extension(last, is_ended),
                    _ => last.contains(":0"),
                };
                if is_complete || last.is_empty() {
                    values::record(row, &text, self.mode, answers);
                }
            }
            PartialValue::Versions(text) => {
                let items = text.split_inclusive(')').map(values::name_version_line);
                let Some(items) = items.collect::<Option<Vec<_>>>() else { return };
                let extensions = answers.extensions().map(|extensions| extensions.names().count());
                let lists_extensions = param.key.ends_with("extensions_with_version");
                // The plain list of extensions, if it was read, says how many items to expect.
                let has_all = lists_extensions && extensions == Some(items.len());
                // grep keeps only the first item, because that item is on the label's line.
                let is_only_first = lists_extensions && items.len() == 1;
                if has_all || !(is_last || is_only_first) {
                    answers.record(param, Ok(Value::List(items)));
                }
            }
            PartialValue::Families(families) if !is_last => {
                answers.record(param, Ok(Value::List(families)))
            }
            PartialValue::Families(_) => {}
            PartialValue::Checklist { words, bits, seen } => {
                // Older releases of clinfo print fewer flags, so a short checklist may be complete.
                // But grep leaves fewer still, so more than half of the flags must be there.
                let flags = words.members.len();
                if seen >= flags || (!is_last && seen * 2 > flags) {
                    values::record(row, &bits.to_string(), Mode::Raw, answers);
                }
            }
        }
    }
}

/// Whether the character can be part of an extension's name.
fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether the line is a name with its version, such as `cl_khr_fp64  0x400000 (1.0.0)`, or either
/// half of such a line that was wrapped.
fn is_part_of_versions(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let starts_like_item =
        first_word.contains('_') || line.starts_with("OpenCL C") || line.starts_with(['0', '(']);
    (starts_like_item || values::name_version_line(line).is_some())
        && line.chars().all(|c| is_name_char(c) || " \t().-".contains(c))
}

/// Decides whether the line `more` continues a wrapped list of names, and how to join the two.
///
/// Returns a space if the line starts with a new name, and an empty string if the line starts with
/// the rest of a broken name. Returns `None` if the line is no part of the list. A single word
/// without an underscore could be any text, so it is accepted only if it completes the name of a
/// known extension.
fn separator_before(list: &str, more: &str) -> Option<&'static str> {
    let words: Vec<_> = more.trim_end_matches(['=', '.', '…']).split_whitespace().collect();
    let (first, others) = words.split_first()?;
    let has_only_list_chars = |word: &&str| word.chars().all(|c| is_name_char(c) || c == ':');
    // The line may itself be broken just after the `c` or `cl` that starts a name.
    let is_a_name = |word: &&str| word.contains('_') || "cl_".starts_with(word);
    if !words.iter().all(has_only_list_chars)
        || !others.iter().all(is_a_name)
        || first.ends_with(':')
    {
        return None;
    }
    let last = list.rsplit(' ').next().unwrap_or_default();
    if first.starts_with("cl_")
        || first.starts_with("__opencl_c_")
        || (last.contains(":0x") && first.contains(":0x"))
    {
        return Some(" ");
    }
    let is_broken =
        !others.is_empty() || first.contains('_') || is_known_extension(&format!("{last}{first}"));
    (is_broken && !first.starts_with(|c: char| c.is_ascii_uppercase())).then_some("")
}

/// Whether the last word of a list of extensions is a whole name, and not one that was cut short.
///
/// A known name is always accepted. An unknown name is accepted only if its line had a line ending,
/// since otherwise the file may have been cut anywhere. It also must not look like the start of a
/// known name.
fn is_whole_extension(word: &str, is_ended: bool) -> bool {
    if is_known_extension(word) {
        return true;
    }
    // One extension's name can be another's plus more words. So a word that stops just before an
    // underscore of a known name counts as cut only if it is as short as `cl_khr`.
    let is_start_of_known = known_extensions().any(|known| {
        known
            .strip_prefix(word)
            .is_some_and(|rest| !rest.starts_with('_') || word.matches('_').count() < 2)
    });
    is_ended && word.chars().all(is_name_char) && !word.ends_with('_') && !is_start_of_known
}

fn is_known_extension(name: &str) -> bool {
    known_extensions().any(|known| known == name)
}

fn known_extensions() -> impl Iterator<Item = &'static str> {
    glossary::extensions().map(|(name, _)| name)
}
