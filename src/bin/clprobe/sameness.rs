//! The one definition of when two answers are the same.
//!
//! `diff`, `compare`, a fleet's groups and the grouping of identical devices all turn each answer
//! into a [`Canonical`] value, and then ask [`differ`]. The canonical value leaves out whatever means
//! nothing, such as the order of a list of extensions, and whatever one of the compared reports has
//! lost, such as the spacing of a paste.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use clprobe_clinfo::Loss;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Element, Param, Type};
use clprobe_model::report::{Answers, ImportFormat, Lookup, Report, Value, json_name};
use clprobe_model::text;

use crate::redact::Redactor;

/// Besides UUIDs and LUIDs: where a card is plugged in.
const ADDRESSES: [&Param; 6] = [
    PCI_BUS_INFO_KHR.param,
    PCI_BUS_ID_NV.param,
    PCI_SLOT_ID_NV.param,
    PCI_DOMAIN_ID_NV.param,
    TOPOLOGY_AMD.param,
    NODE_MASK.param,
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Canonical {
    /// The report does not say, or holds only a placeholder. This differs from nothing.
    Unknown,
    /// The object does not have the parameter.
    Absent,
    /// The answer to a query that the object never promised to answer. Only `-a` asks those, so
    /// another report may lack the answer without any difference between the machines.
    Unpromised(Outcome),
    Answered(Outcome),
}

/// A value's items, or the name of an error.
type Outcome = Result<Vec<String>, String>;

/// Whether any two of these values differ.
pub fn differ<'a>(values: impl IntoIterator<Item = &'a Canonical>) -> bool {
    let (mut first, mut has_absent, mut has_promised) = (None, false, false);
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
    /// For a value that is no parameter's, such as a device's kind.
    pub fn of_derived(found: &Lookup<Value>) -> Self {
        match found {
            Lookup::Value(value) => Self::Answered(Ok(vec![spelling(value)])),
            Lookup::Failed(failure) => Self::Answered(Err(json_name(&failure.error))),
            Lookup::NotApplicable => Self::Absent,
            Lookup::NotRecorded => Self::Unknown,
        }
    }
}

/// What all the compared reports are able to show.
#[derive(Default)]
pub struct Basis {
    formats: Vec<ImportFormat>,
    is_redacted: bool,
    /// A redactor for each report that has needed one, by the report's address.
    redactors: RefCell<HashMap<*const Report, Option<Redactor>>>,
}

impl Basis {
    pub fn of<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Self {
        let mut basis = Self::default();
        for report in reports {
            basis.is_redacted |= report.redacted;
            let format = format_of(report).filter(|format| !basis.formats.contains(format));
            basis.formats.extend(format);
        }
        basis
    }

    /// `answers` are those of one of `report`'s platforms or devices.
    pub fn canonical(&self, report: &Report, answers: &Answers, param: &Param) -> Canonical {
        if self.is_lost(param) {
            return Canonical::Unknown;
        }
        let Some(answer) = answers.answer(param) else {
            // Nothing says which drivers have an optional parameter, so its absence shows little.
            let cannot_have_it = !param.optional && answers.applies(param) == Some(false);
            let is_absent = cannot_have_it || records(report, param);
            return if is_absent { Canonical::Absent } else { Canonical::Unknown };
        };
        let outcome = match &answer.result {
            Ok(value) => {
                let value = self.comparable(report, param, value);
                let mut items: Vec<_> = value.items().iter().map(spelling).collect();
                if is_set(param) {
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

    /// Whether a format, or redaction, loses the whole value.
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
                // Text loses its spacing on the way through a forum.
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

    /// A placeholder cannot be told from a driver's own text, such as `1.0 user-mode`. So when one
    /// report is redacted, the other's text is redacted too, and then the two are compared exactly.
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
            Value::List(items) => items.iter_mut().for_each(|item| self.redact(report, item)),
            Value::Struct(fields) => {
                fields.iter_mut().for_each(|it| self.redact(report, &mut it.1))
            }
            _ => {}
        }
    }
}

/// One item of a canonical value. Some drivers pad their strings, and the padding means nothing.
pub fn spelling(item: &Value) -> String {
    item.to_string().trim().to_owned()
}

pub fn format_of(report: &Report) -> Option<ImportFormat> {
    Some(report.imported.as_ref()?.format)
}

/// Whether the report would hold this parameter if the device had it.
pub fn records(report: &Report, param: &Param) -> bool {
    let was_kept = report.selection.as_ref().is_none_or(|selection| {
        let is_chosen = selection.props.iter().any(|pattern| param.matches(pattern));
        !selection.chooses_params() || (is_chosen && selection.view.is_none())
    });
    report.imported.is_none() && was_kept
}

/// A list whose order means nothing.
pub fn is_set(param: &Param) -> bool {
    match param.ty {
        Type::Words(_) | Type::Strings | Type::Properties(_) | Type::One(Element::Flags(_)) => true,
        Type::List(element) => {
            matches!(element, Element::Enum(..) | Element::SpirvCapability | Element::Struct(_))
        }
        Type::Text | Type::One(_) => false,
    }
}

fn is_identifier(param: &Param) -> bool {
    matches!(param.ty.element(), Some(Element::Uuid | Element::Luid))
}

/// Whether the parameter differs even between two cards of one model.
pub fn is_per_card_identifier(param: &Param) -> bool {
    is_identifier(param) || ADDRESSES.contains(&param)
}

/// Readings change from moment to moment, and handles with the order of platforms and devices.
pub fn is_never_compared(param: &Param) -> bool {
    param.reading
        || matches!(param.ty.element(), Some(Element::PlatformHandle | Element::DeviceHandle))
}

/// An identifier, an address or a reading. None of those says what kind of device this is.
pub fn is_incidental(param: &Param) -> bool {
    is_per_card_identifier(param) || is_never_compared(param)
}
