//! Defines when two answers are the same. An *answer* is a driver's value or error for one
//! parameter of a platform or a device.
//!
//! `diff`, `compare`, the grouping of many reports and the grouping of identical devices all turn
//! each answer into a [`Canonical`] value, and then call [`differ`]. The canonical value leaves out
//! details that mean nothing, such as the order of a list of extensions. It also leaves out any
//! detail that one of the compared reports has lost, such as the spacing of text that was pasted
//! into a forum. A [`Normaliser`] knows which details those are.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use clprobe_clinfo::Loss;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Element, Param, Type};
use clprobe_model::report::{Answers, ImportFormat, Lookup, Report, Value, json_name};
use clprobe_model::text;

use crate::redact::Redactor;

/// The parameters that say where a card is plugged in. Like UUIDs and LUIDs, they differ between
/// two cards of the same model.
const ADDRESSES: [&Param; 6] = [
    PCI_BUS_INFO_KHR.param,
    PCI_BUS_ID_NV.param,
    PCI_SLOT_ID_NV.param,
    PCI_DOMAIN_ID_NV.param,
    TOPOLOGY_AMD.param,
    NODE_MASK.param,
];

/// An answer in the form in which it is compared. Use [`differ`] to look for a difference, because
/// `==` treats `Unknown` as an ordinary value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Canonical {
    /// The report does not say, or holds only a placeholder. This never counts as a difference.
    Unknown,
    /// The platform or the device does not have the parameter.
    Absent,
    /// The answer to a query that the object's OpenCL version and extensions do not promise. Only
    /// `-a` makes such queries, so another report may lack the answer without any difference
    /// between the machines.
    Unpromised(Outcome),
    /// An ordinary answer.
    Answered(Outcome),
}

/// The text of each item of a value, or the name of an error.
type Outcome = Result<Vec<String>, String>;

/// Whether any two of these values differ. Two outcomes differ if they are unequal. `Absent`
/// differs only from `Answered`.
pub fn differ<'a>(values: impl IntoIterator<Item = &'a Canonical>) -> bool {
    let mut first = None;
    let mut has_absent = false;
    let mut has_promised = false;
    for value in values {
        has_absent |= *value == Canonical::Absent;
        has_promised |= matches!(value, Canonical::Answered(_));
        if let Canonical::Answered(outcome) | Canonical::Unpromised(outcome) = value
            && *first.get_or_insert(outcome) != outcome
        {
            return true;
        }
    }
    has_absent && has_promised
}

impl Canonical {
    /// Converts a value that did not come straight from a query, such as a device's kind.
    pub fn of_derived(found: &Lookup<Value>) -> Self {
        match found {
            Lookup::Value(value) => Self::Answered(Ok(vec![item_text(value)])),
            Lookup::Failed(failure) => Self::Answered(Err(json_name(&failure.error))),
            Lookup::NotApplicable => Self::Absent,
            Lookup::NotRecorded => Self::Unknown,
        }
    }
}

/// Reduces answers to the level of detail that all the compared reports have.
///
/// A report that was imported from clinfo's output, or that was redacted, has lost details. The
/// same details must be dropped from the other reports, or the loss would show as a difference.
#[derive(Default)]
pub struct Normaliser {
    /// The distinct formats that the reports were imported from.
    formats: Vec<ImportFormat>,
    /// Whether any of the reports is redacted.
    is_redacted: bool,
    /// A cache of one redactor for each report that has needed one. The key is the report's
    /// address, which is never dereferenced. `None` means that the redactor could not be created.
    redactors: RefCell<HashMap<*const Report, Option<Redactor>>>,
}

impl Normaliser {
    pub fn of<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Self {
        let mut normaliser = Self::default();
        for report in reports {
            normaliser.is_redacted |= report.redacted;
            let format = format_of(report).filter(|format| !normaliser.formats.contains(format));
            normaliser.formats.extend(format);
        }
        normaliser
    }

    /// The canonical form of the answer for `param`. `answers` must belong to one of `report`'s
    /// platforms or devices.
    pub fn canonical(&self, report: &Report, answers: &Answers, param: &Param) -> Canonical {
        if self.is_lost(param) {
            return Canonical::Unknown;
        }
        let Some(answer) = answers.answer(param) else {
            // Nothing says which drivers have an optional parameter, so its absence counts only in
            // a report that would have recorded the answer.
            let cannot_have_it = !param.optional && answers.applies(param) == Some(false);
            let is_absent = cannot_have_it || would_record(report, param);
            return if is_absent { Canonical::Absent } else { Canonical::Unknown };
        };
        let outcome = match &answer.result {
            Ok(value) => {
                let value = self.comparable(report, param, value);
                let mut items: Vec<_> = value.items().iter().map(item_text).collect();
                if is_unordered_list(param) {
                    items.sort_unstable();
                    items.dedup();
                }
                Ok(items)
            }
            Err(failure) => Err(json_name(&failure.error)),
        };
        match answers.applies(param) {
            Some(false) => Canonical::Unpromised(outcome),
            _ => Canonical::Answered(outcome),
        }
    }

    /// Whether redaction, or the format of one of the reports, loses the parameter's whole value.
    fn is_lost(&self, param: &Param) -> bool {
        let loses = |&format: &ImportFormat| {
            matches!(clprobe_clinfo::loss(format, param), Some(Loss::Whole))
        };
        (self.is_redacted && is_identifier(param)) || self.formats.iter().any(loses)
    }

    /// The value without the details that any of the compared reports has lost.
    pub fn comparable(&self, report: &Report, param: &Param, value: &Value) -> Value {
        let mut value = value.clone();
        if self.is_redacted && !report.redacted {
            self.redact(report, &mut value);
        }
        for &format in &self.formats {
            match (&mut value, clprobe_clinfo::loss(format, param)) {
                // Imported text may have been pasted into a forum, which collapses its spacing.
                (Value::Text(text), _) => *text = text::join(text.split_whitespace(), " "),
                (Value::List(flags), Some(Loss::AllFlagsBut(shown))) => {
                    flags.retain(|flag| shown.iter().any(|key| flag.as_str() == Some(key)));
                }
                (Value::List(families), Some(Loss::Field(lost))) => {
                    for family in families {
                        if let Value::Struct(fields) = family {
                            fields.retain(|(key, _)| key != lost);
                        }
                    }
                }
                _ => {}
            }
        }
        value
    }

    /// Redacts every string in `value`, which comes from the unredacted `report`.
    ///
    /// A placeholder cannot be told from a driver's own text, such as `1.0 user-mode`, so it cannot
    /// be treated as a wildcard. Instead, when one report is redacted, the other report's text is
    /// redacted too, and the two are compared exactly.
    fn redact(&self, report: &Report, value: &mut Value) {
        match value {
            Value::Text(text) => {
                let mut redactors = self.redactors.borrow_mut();
                let redactor = match redactors.entry(report) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(Redactor::new(report).ok()),
                };
                if let Some(redactor) = redactor {
                    *text = redactor.value(text);
                }
            }
            Value::List(items) => {
                for item in items {
                    self.redact(report, item);
                }
            }
            Value::Struct(fields) => {
                for (_, field) in fields {
                    self.redact(report, field);
                }
            }
            _ => {}
        }
    }
}

/// The text by which one item of a value is compared. It is trimmed, because some drivers pad their
/// strings.
pub fn item_text(item: &Value) -> String {
    item.to_string().trim().to_owned()
}

/// The format that the report was imported from, or `None` if clprobe made the report.
pub fn format_of(report: &Report) -> Option<ImportFormat> {
    Some(report.imported.as_ref()?.format)
}

/// Whether the report would hold this parameter if the device had it. A report that was saved with
/// `--prop` holds only the chosen parameters. One that was saved with `--brief` or `--summary`
/// names that view in its selection, and is not taken to hold any.
pub fn would_record(report: &Report, param: &Param) -> bool {
    let was_kept = report.selection.as_ref().is_none_or(|selection| {
        let is_chosen = selection.props.iter().any(|pattern| param.matches(pattern));
        !selection.chooses_params() || (is_chosen && selection.view.is_none())
    });
    report.imported.is_none() && was_kept
}

/// Whether the parameter's value is a list whose order means nothing.
pub fn is_unordered_list(param: &Param) -> bool {
    match param.ty {
        Type::Words(_) | Type::Strings | Type::Properties(_) | Type::One(Element::Flags(_)) => true,
        Type::List(element) => {
            matches!(element, Element::Enum(..) | Element::SpirvCapability | Element::Struct(_))
        }
        Type::Text | Type::One(_) => false,
    }
}

/// Whether the parameter is a UUID, or a LUID (Windows's identifier for a graphics adapter).
fn is_identifier(param: &Param) -> bool {
    matches!(param.ty.element(), Some(Element::Uuid | Element::Luid))
}

/// Whether the parameter differs even between two cards of one model.
pub fn is_per_card_identifier(param: &Param) -> bool {
    is_identifier(param) || ADDRESSES.contains(&param)
}

/// Whether the parameter is a reading or a handle. A reading, such as free memory, changes from
/// moment to moment. A handle changes with the order of the platforms and devices.
pub fn is_never_compared(param: &Param) -> bool {
    param.reading
        || matches!(param.ty.element(), Some(Element::PlatformHandle | Element::DeviceHandle))
}

/// Whether the parameter is an identifier, an address, a reading or a handle. None of those says
/// what kind of device this is.
pub fn is_incidental(param: &Param) -> bool {
    is_per_card_identifier(param) || is_never_compared(param)
}
