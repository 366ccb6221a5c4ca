//! The values that take more than a line, or more than a screen's width: lists and checklists.
//!
//! A paste may wrap such a value or cut it. A wrapped one is put together again. A cut one is left
//! out, since a short list would say that the device lacks what was cut.

use clprobe_model::catalog::params::{DOUBLE_FP_CONFIG, HALF_FP_CONFIG, SINGLE_FP_CONFIG};
use clprobe_model::catalog::{Type, glossary};
use clprobe_model::report::{Answers, Value};

use super::line::{Label, Line, after};
use super::values;
use crate::Mode;
use crate::row::Form;
use crate::words::{FP, Words};

/// A value whose further lines may still follow.
pub struct LongValue {
    pub label: Label,
    mode: Mode,
    so_far: SoFar,
    /// A line came that may stand for more items, as "..." does.
    is_doubtful: bool,
}

enum SoFar {
    /// Names on one line: extensions, or in raw output any names with their versions.
    Names { text: String, is_ended: bool },
    /// One name and its version on each line, here joined by spaces.
    Versions(String),
    /// Each queue family's line is followed by two lines about it.
    Families(Vec<Value>),
    /// A bitfield, as one Yes or No line for each flag.
    Checklist { words: Words, bits: u64, seen: usize },
}

impl LongValue {
    /// `None` if the row's value is whole on its own line, or is an error.
    pub fn start(label: Label, value: Line, mode: Mode) -> Option<Self> {
        let text = value.text.trim();
        // A mailer may move even the first item to the next line, so an empty value stays open.
        if text.starts_with('<') {
            return None;
        }
        let is_extensions = label.row.param == Some(label.scope.extensions());
        let names = || SoFar::Names { text: text.into(), is_ended: value.is_ended };
        let so_far = match (label.row.form, mode) {
            (Form::Checklist(words) | Form::Precision(words, _), Mode::Human) => {
                SoFar::Checklist { words, bits: 0, seen: 0 }
            }
            _ if text == "(n/a)" => return None,
            _ if is_extensions => names(),
            (Form::NameVersions, Mode::Raw) => names(),
            (Form::NameVersions, Mode::Human) => SoFar::Versions(text.into()),
            (Form::QueueFamilies, Mode::Human) => SoFar::Families(vec![values::family_line(text)?]),
            _ => return None,
        };
        Some(Self { label, mode, so_far, is_doubtful: false })
    }

    /// Takes a line that would otherwise be mistaken for a row, such as a checklist's "Profiling".
    pub fn take_detail(&mut self, line: &str) -> Option<()> {
        match &mut self.so_far {
            SoFar::Checklist { words, bits, seen } => {
                // Older releases list one more flag for half and double precision.
                let precisions = [HALF_FP_CONFIG, SINGLE_FP_CONFIG, DOUBLE_FP_CONFIG];
                let is_precision = matches!(self.label.row.form, Form::Precision(..))
                    && precisions.into_iter().any(|query| self.label.row.shows(query));
                let all = if is_precision { FP } else { *words };
                let (bit, is_set) = all
                    .spelt(Mode::Human)
                    .find_map(|(bit, word)| Some((bit, values::boolean(after(line, word)?)?)))?;
                *bits |= if is_set { bit } else { 0 };
                *seen += 1;
                Some(())
            }
            SoFar::Families(families) => {
                let Some(properties) = after(line, "Queue properties") else {
                    return after(line, "Capabilities").map(drop);
                };
                let last = families.last_mut()?;
                *last =
                    values::family(last.name()?, &last.field("count")?.to_string(), properties)?;
                Some(())
            }
            SoFar::Names { .. } | SoFar::Versions(_) => None,
        }
    }

    /// Takes a line that has no label, if it goes on with the list.
    pub fn take_items(&mut self, line: Line) -> Option<()> {
        let more = line.text.trim();
        let taken = match &mut self.so_far {
            SoFar::Names { text, is_ended } => separator_before(text, more).map(|separator| {
                // Mail in quoted-printable form marks where it broke a word.
                text.truncate(text.trim_end_matches('=').len());
                text.extend([separator, more]);
                *is_ended = line.is_ended;
            }),
            SoFar::Versions(text) => is_part_of_versions(more).then(|| text.extend([" ", more])),
            SoFar::Families(families) => values::family_line(more).map(|it| families.push(it)),
            SoFar::Checklist { .. } => return None,
        };
        self.is_doubtful |= taken.is_none() && self.may_hide_items(more);
        taken
    }

    /// Whether a stray line marks a cut, as "..." and "[snip]" do, or may be the end of the last name.
    fn may_hide_items(&self, line: &str) -> bool {
        let ends_in_unknown_name = matches!(&self.so_far, SoFar::Names { text, .. }
            if !text.rsplit(' ').next().is_some_and(is_known_extension));
        line.contains("..")
            || line.contains('…')
            || (line.starts_with('[') && line.ends_with(']'))
            || (ends_in_unknown_name
                && line.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit()))
    }

    /// Records the value, unless it was cut. `is_last` says that no row follows it in the output.
    pub fn close(self, answers: &mut Answers, is_last: bool) {
        let (row, Some(param), false) = (self.label.row, self.label.row.param, self.is_doubtful)
        else {
            return;
        };
        match self.so_far {
            SoFar::Names { text, is_ended } => {
                let last = text.rsplit(' ').next().unwrap_or_default();
                let is_complete = match param.ty {
                    Type::Words(_) => is_whole_extension(last, is_ended),
                    _ => last.contains(":0"),
                };
                if is_complete || last.is_empty() {
                    values::record(row, &text, self.mode, answers);
                }
            }
            SoFar::Versions(text) => {
                let items = text.split_inclusive(')').map(values::name_version_line);
                let Some(items) = items.collect::<Option<Vec<_>>>() else { return };
                let extensions = answers.extensions().map(|extensions| extensions.names().count());
                let lists_extensions = param.key.ends_with("extensions_with_version");
                let has_all = lists_extensions && extensions == Some(items.len());
                // grep leaves only the first item, which shares the label's line.
                let is_only_first = lists_extensions && items.len() == 1;
                if has_all || !(is_last || is_only_first) {
                    answers.record(param, Ok(Value::List(items)));
                }
            }
            SoFar::Families(families) if !is_last => {
                answers.record(param, Ok(Value::List(families)))
            }
            SoFar::Families(_) => {}
            SoFar::Checklist { words, bits, seen } => {
                // Older releases know fewer flags, but grep leaves fewer still.
                let flags = words.members.len();
                if seen >= flags || (!is_last && seen * 2 > flags) {
                    values::record(row, &bits.to_string(), Mode::Raw, answers);
                }
            }
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Such as `cl_khr_fp64  0x400000 (1.0.0)`, or either half of that.
fn is_part_of_versions(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let starts_well =
        first_word.contains('_') || line.starts_with("OpenCL C") || line.starts_with(['0', '(']);
    (starts_well || values::name_version_line(line).is_some())
        && line.chars().all(|c| is_in_name(c) || " \t().-".contains(c))
}

/// What joins `more` to the list: a space, or nothing where a name was broken. `None` if the line
/// is no part of the list, or is a bare word that need not be.
fn separator_before(list: &str, more: &str) -> Option<&'static str> {
    let words = Vec::from_iter(more.trim_end_matches(['=', '.', '…']).split_whitespace());
    let (first, others) = words.split_first()?;
    let is_listed = |word: &&str| word.chars().all(|c| is_in_name(c) || c == ':');
    let is_a_name = |word: &&str| word.contains('_') || "cl_".starts_with(word);
    if !words.iter().all(is_listed) || !others.iter().all(is_a_name) || first.ends_with(':') {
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

/// Whether a list's last word is a whole name. If its line has no ending, the file may have been
/// cut anywhere, and only a name that we know will do.
fn is_whole_extension(word: &str, is_ended: bool) -> bool {
    if is_known_extension(word) {
        return true;
    }
    let is_start_of_known = known_extensions().any(|known| {
        known
            .strip_prefix(word)
            .is_some_and(|rest| !rest.starts_with('_') || word.matches('_').count() < 2)
    });
    is_ended && word.chars().all(is_in_name) && !word.ends_with('_') && !is_start_of_known
}

fn is_known_extension(name: &str) -> bool {
    known_extensions().any(|known| known == name)
}

fn known_extensions() -> impl Iterator<Item = &'static str> {
    glossary::extensions().map(|(name, _)| name)
}
