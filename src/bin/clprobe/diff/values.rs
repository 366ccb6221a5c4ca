//! Whether one parameter differs, in a way that both reports are able to show.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use clprobe_clinfo as clinfo;
use clprobe_clinfo::Loss;
use clprobe_model::catalog::params::{EXTENSIONS_WITH_VERSION, PLATFORM_EXTENSIONS_WITH_VERSION};
use clprobe_model::catalog::{Element, Param, Type};
use clprobe_model::report::{Answers, ImportFormat, Report, Value, json_name};
use clprobe_model::text;

use super::{Change, ChangeKind, Place};

pub struct Comparison<'a> {
    reports: [&'a Report; 2],
    formats: Vec<ImportFormat>,
}

impl<'a> Comparison<'a> {
    pub fn between(old: &'a Report, new: &'a Report) -> Self {
        let formats = [old, new].into_iter().filter_map(format_of);
        Self { reports: [old, new], formats: formats.collect() }
    }

    pub fn change(
        &self,
        place: &Place,
        param: &'static Param,
        old: &Answers,
        new: &Answers,
    ) -> Option<Change> {
        let results = [old, new].map(|answers| answers.answer(param).map(|answer| &answer.result));
        let unrecorded = results
            .iter()
            .zip(self.reports)
            .any(|(result, report)| result.is_none() && !records(report, param));
        if results[0] == results[1] || unrecorded || self.is_lost(param) {
            return None;
        }
        // Only `--all-props` and clinfo's `-a` ask for what a device does not promise.
        let is_promised = |answers: &Answers| answers.applies(param) != Some(false);
        if results.contains(&None) && !is_promised(old) && !is_promised(new) {
            return None;
        }
        let [old_value, new_value] = results.map(|result| {
            result?.as_ref().ok().map(|value| without_lost_details(&self.formats, param, value))
        });
        let [old_error, new_error] =
            results.map(|result| result?.as_ref().err().map(|failure| json_name(&failure.error)));
        let change = Change {
            key: Some(param.key.into()),
            param: Some(param),
            ..Change::new(ChangeKind::Changed, place.clone())
        };

        match (old_value, new_value) {
            (Some(old_value), Some(new_value)) if is_set(param) => {
                let (added, removed) = (
                    only_in(param, &new_value, &old_value),
                    only_in(param, &old_value, &new_value),
                );
                (added.len() + removed.len() > 0).then_some(Change {
                    added: Some(added),
                    removed: Some(removed),
                    ..change
                })
            }
            (old, new) if old == new && old_error == new_error => None,
            (old, new)
                if [&old, &new]
                    .into_iter()
                    .flatten()
                    .any(|value| self.holds_placeholder(value)) =>
            {
                None
            }
            (old, new) => Some(Change { old, new, old_error, new_error, ..change }),
        }
    }

    fn any_redacted(&self) -> bool {
        self.reports.iter().any(|report| report.redacted)
    }

    fn holds_placeholder(&self, value: &Value) -> bool {
        self.any_redacted()
            && value.as_str().is_some_and(|text| text.contains("user-") || text.contains("host-1"))
    }

    /// Whether either side's format, or its redaction, loses the whole value.
    fn is_lost(&self, param: &Param) -> bool {
        let is_identifier = matches!(param.ty.element(), Some(Element::Uuid | Element::Luid));
        let loses =
            |&format: &ImportFormat| matches!(clinfo::loss(format, param), Some(Loss::Whole));
        (is_identifier && self.any_redacted()) || self.formats.iter().any(loses)
    }
}

/// The value without the details that any of these formats loses.
pub fn without_lost_details(formats: &[ImportFormat], param: &Param, value: &Value) -> Value {
    let mut value = value.clone();
    for &format in formats {
        match (&mut value, clinfo::loss(format, param)) {
            // Text loses its spacing on the way through a forum.
            (Value::Text(text), _) => *text = text::join(text.split_whitespace(), " "),
            (Value::List(flags), Some(Loss::AllFlagsBut(shown))) => {
                flags.retain(|flag| shown.iter().any(|key| flag.as_str() == Some(key.as_str())))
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

pub fn format_of(report: &Report) -> Option<ImportFormat> {
    Some(report.imported.as_ref()?.format)
}

/// Readings change from moment to moment, and handles with the order of platforms and devices.
pub fn is_never_compared(param: &Param) -> bool {
    param.reading
        || matches!(param.ty.element(), Some(Element::PlatformHandle | Element::DeviceHandle))
}

/// The items of `list` that `other` lacks.
fn only_in(param: &Param, list: &Value, other: &Value) -> Vec<Value> {
    let others: HashSet<Hashed> = other.items().iter().map(Hashed).collect();
    let mut items: Vec<&Value> =
        list.items().iter().filter(|item| !others.contains(&Hashed(item))).collect();
    // An extension that came or went is already shown under its plain list.
    if [EXTENSIONS_WITH_VERSION.param, PLATFORM_EXTENSIONS_WITH_VERSION.param].contains(&param) {
        let names: HashSet<_> = other.items().iter().map(Value::name).collect();
        items.retain(|item| names.contains(&item.name()));
    }
    items.into_iter().cloned().collect()
}

/// A value as the member of a hash set.
#[derive(PartialEq)]
pub struct Hashed<'a>(pub &'a Value);

impl Eq for Hashed<'_> {}

impl Hash for Hashed<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Value::Bool(value) => value.hash(state),
            Value::Number(number) => number.hash(state),
            Value::Text(text) | Value::Name(text) => text.hash(state),
            Value::List(items) => items.iter().for_each(|item| Hashed(item).hash(state)),
            Value::Struct(fields) => fields.iter().for_each(|(_, field)| Hashed(field).hash(state)),
            other => other.to_string().hash(state),
        }
    }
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
