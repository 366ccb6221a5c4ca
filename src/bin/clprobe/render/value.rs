//! Values as people read them: with units, and with names for bits.

use clprobe_model::catalog::params::MAX_WORK_ITEM_SIZES;
use clprobe_model::catalog::{Element, Param, Type, Unit};
use clprobe_model::report::{PciAddress, Value};
use clprobe_model::text::{count, join, size, yes_or_no};

/// The whole value, on one line.
pub fn line(param: &Param, value: &Value) -> String {
    if let Some(versions) = versions_of_one_thing(value) {
        return versions;
    }
    match items(param, value) {
        none if none.is_empty() => "none".into(),
        sizes if param == MAX_WORK_ITEM_SIZES.param => sizes.join(" x "),
        compound if compound.iter().any(|item| item.contains(", ")) => compound.join("; "),
        items => items.join(", "),
    }
}

/// Such as `SPIR-V 1.0.0, 1.1.0`.
fn versions_of_one_thing(list: &Value) -> Option<String> {
    let name = list.items().first()?.name()?;
    let versions =
        list.items().iter().map(|item| item.field("version").filter(|_| item.name() == Some(name)));
    Some(format!("{name} {}", join(versions.collect::<Option<Vec<_>>>()?, ", ")))
}

pub fn items(param: &Param, value: &Value) -> Vec<String> {
    match (param.ty, value) {
        (Type::One(Element::Struct(_)), Value::Struct(fields)) if value.field("bus").is_none() => {
            let set = fields.iter().filter(|(_, value)| *value == Value::Bool(true));
            set.map(|(key, _)| key.trim_end_matches("_accelerated").into()).collect()
        }
        _ => value.items().iter().map(|value| item(param, value)).collect(),
    }
}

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
