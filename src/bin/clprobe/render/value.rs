//! Formats a parameter's value for people, with units, and with names for flags.
//!
//! A value is one *item* or a list of items. The parameter's row in the catalogue gives its type
//! and its unit.

use clprobe_model::catalog::params::MAX_WORK_ITEM_SIZES;
use clprobe_model::catalog::{Element, Param, Type, Unit};
use clprobe_model::report::{PciAddress, Value};
use clprobe_model::text::{count, join, size, yes_or_no};

/// The whole value, on one line.
pub fn line(param: &Param, value: &Value) -> String {
    if let Some(versions) = versions_with_shared_name(value) {
        return versions;
    }
    let items = items(param, value);
    if items.is_empty() {
        "none".into()
    } else if param == MAX_WORK_ITEM_SIZES.param {
        items.join(" x ")
    } else if items.iter().any(|item| item.contains(", ")) {
        items.join("; ")
    } else {
        items.join(", ")
    }
}

/// Formats a list whose items are all versions of the same thing, as in `SPIR-V 1.0.0, 1.1.0`.
/// Returns `None` for any other value.
fn versions_with_shared_name(list: &Value) -> Option<String> {
    let name = list.items().first()?.name()?;
    let versions =
        list.items().iter().map(|item| item.field("version").filter(|_| item.name() == Some(name)));
    Some(format!("{name} {}", join(versions.collect::<Option<Vec<_>>>()?, ", ")))
}

/// Formats each item of a value. A single struct that is not a PCI address is a set of boolean
/// fields, and its items are the names of the fields that are true.
pub fn items(param: &Param, value: &Value) -> Vec<String> {
    match (param.ty, value) {
        (Type::One(Element::Struct(_)), Value::Struct(fields)) if value.field("bus").is_none() => {
            let set = fields.iter().filter(|(_, value)| *value == Value::Bool(true));
            set.map(|(key, _)| key.trim_end_matches("_accelerated").into()).collect()
        }
        _ => value.items().iter().map(|value| item(param, value)).collect(),
    }
}

/// Formats one item of a value.
pub fn item(param: &Param, value: &Value) -> String {
    match value {
        Value::Bool(yes) => yes_or_no(*yes).into(),
        Value::Null => "none".into(),
        Value::Number(number) if param.hexadecimal => format!("{number:#x}"),
        Value::Number(number) => match (param.unit, param.unit.and_then(Unit::bytes)) {
            (_, Some(scale)) => size(number.unsigned_abs() * u128::from(scale)),
            (Some(unit), None) => format!("{number} {}", unit.symbol()),
            (None, None) => number.to_string(),
        },
        Value::Text(text) if text.trim().is_empty() => "(empty)".into(),
        Value::Text(text) => text.trim_matches(' ').into(),
        Value::List(flags) if flags.is_empty() => "none".into(),
        Value::List(flags) => join(flags, ", "),
        Value::Struct(_) => structure(value),
        other => other.to_string(),
    }
}

/// Formats a struct, which is recognised by its fields. It is a name with a version, a family of
/// command queues, or a PCI address.
fn structure(value: &Value) -> String {
    let name = value.name().unwrap_or_default();
    if let Some(version) = value.field("version") {
        return format!("{name} {version}");
    }
    if let Some(queues) = value.field("count").and_then(Value::as_number) {
        let mut details = vec![count(queues as usize, "queue")];
        let flags = |key| value.field(key).map(Value::items);
        details.extend(flags("properties").unwrap_or_default().iter().map(Value::to_string));
        match flags("capabilities") {
            // No bit at all stands for everything that an ordinary queue can do.
            Some([]) => details.push("default capabilities".into()),
            listed => details.extend(listed.unwrap_or_default().iter().map(Value::to_string)),
        }
        return format!("{name} ({})", join(details, ", "));
    }
    PciAddress::in_struct(value).map_or("not on the PCI bus".into(), |address| address.to_string())
}
