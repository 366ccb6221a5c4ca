//! The operator and the value of a condition: how they are parsed, and when they hold.

use std::cmp::Ordering;
use std::str::FromStr;

use super::key::Key;
use crate::catalog::{Element, Param, Type};
use crate::report::{Kind, PciAddress, Value};
use crate::text;

/// Longer spellings first.
const OPERATORS: [(&str, Operator); 8] = [
    ("!=", Operator::Differs),
    ("<=", Operator::Order(Ordering::is_le)),
    (">=", Operator::Order(Ordering::is_ge)),
    ("==", Operator::Equals),
    ("=", Operator::Equals),
    ("<", Operator::Order(Ordering::is_lt)),
    (">", Operator::Order(Ordering::is_gt)),
    ("~", Operator::Contains),
];

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Equals,
    Differs,
    Contains,
    Order(fn(Ordering) -> bool),
}

#[derive(Clone, Debug)]
pub enum Operand {
    Bool(bool),
    /// In bytes, for a size.
    Number(i128),
    Version(Vec<u64>),
    /// In lower case.
    Text(String),
}

pub fn parse(key: Key, rest: &str) -> Result<(Operator, Vec<Operand>), String> {
    let found = OPERATORS
        .iter()
        .find_map(|(sign, operator)| Some((*operator, rest.strip_prefix(sign)?.trim())));
    let (operator, value) = found.ok_or("the operators are =, !=, <, <=, >, >= and ~")?;
    if value.is_empty() {
        return Err(format!("there is no value to compare `{}` with", key.name()));
    }
    // Before a space, a comma is part of a name, as in "Advanced Micro Devices, Inc.".
    let is_text = match key {
        Key::Derived(key) => key == "display_name",
        Key::Param(_, param) => matches!(param.ty, Type::Text),
        Key::Host(_) => true,
        Key::Ability(_) | Key::Is(_) | Key::Feature(_) => false,
    };
    // A variable's value is often itself a list, as in `CUDA_VISIBLE_DEVICES=0,1`.
    let is_variable = key.name().starts_with("host.environment");
    let is_one_value = is_variable || (is_text && value.contains(", "));
    let values = if is_one_value { vec![value] } else { value.split(',').collect() };
    let operands = values
        .into_iter()
        .map(|one| operand(key, operator, one.trim()))
        .collect::<Result<_, _>>()?;
    Ok((operator, operands))
}

fn operand(key: Key, operator: Operator, value: &str) -> Result<Operand, String> {
    let wrong = |wanted: &str| format!("`{}` takes {wanted}, not `{value}`", key.name());
    let ty = key.param().map(|param| param.ty);
    let element = ty.and_then(Type::element);
    let version = || value.starts_with(|c: char| c.is_ascii_digit()).then(|| numbers_in(value));
    let ordered = matches!(operator, Operator::Order(_));
    let is_version = key.name().ends_with("version")
        && value.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
    let host = if let Key::Host(host) = key { Some(host) } else { None };
    let choices = host.map_or(&[][..], |host| &host.choices);
    match (element, key.param()) {
        _ if value.is_empty() => Err(wrong("a value between the commas")),
        _ if matches!(operator, Operator::Contains) => Ok(Operand::Text(value.into())),
        _ if key.is_boolean() && ordered => {
            Err(format!("`{}` is yes or no, and has no order", key.name()))
        }
        _ if key.is_boolean() => match value {
            "true" | "yes" | "1" => Ok(Operand::Bool(true)),
            "false" | "no" | "0" => Ok(Operand::Bool(false)),
            _ => Err(wrong("true or false")),
        },
        _ if host.is_some_and(|host| host.json_type == "integer") => {
            whole_number(value).map(Operand::Number).ok_or_else(|| wrong("a whole number"))
        }
        _ if !choices.is_empty() => {
            if ordered || !choices.iter().any(|choice| choice == value) {
                return Err(wrong(&format!("= or != and one of {}", choices.join(", "))));
            }
            Ok(Operand::Text(value.into()))
        }
        (Some(Element::Unsigned(_) | Element::Signed), Some(param)) => {
            let wanted = match param.unit {
                Some(unit) if unit.bytes().is_some() => "a size, such as 4GB".into(),
                Some(unit) => format!("a whole number of {}", unit.symbol()),
                None => "a whole number".into(),
            };
            number(param, value).map(Operand::Number).ok_or_else(|| wrong(&wanted))
        }
        (Some(Element::Flags(names) | Element::Enum(names, _)), _) => {
            let by_c_name = names
                .0
                .iter()
                .find(|member| member.2.eq_ignore_ascii_case(value))
                .map(|member| member.0);
            let known = by_c_name
                .or(names.value(value))
                .filter(|_| !ordered)
                .map(|known| Operand::Text(names.key(known)));
            known.ok_or_else(|| {
                wrong(&format!(
                    "= or != and one of {}",
                    text::join(names.0.iter().map(|member| member.1), ", ")
                ))
            })
        }
        _ if key == Key::Derived("kind") => {
            Kind::from_str(value).map(|_| Operand::Text(value.into()))
        }
        _ if key == Key::Derived("pci_address") => {
            value.parse().map(|address: PciAddress| Operand::Text(address.to_string()))
        }
        _ if ordered || is_version || matches!(element, Some(Element::Version)) => {
            version().map(Operand::Version).ok_or_else(|| wrong("a version, such as 1.2"))
        }
        _ => Ok(Operand::Text(value.into())),
    }
}

pub fn scale(param: Option<&Param>) -> Option<i128> {
    param?.unit?.bytes().map(Into::into)
}

fn whole_number(text: &str) -> Option<i128> {
    match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn number(param: &Param, value: &str) -> Option<i128> {
    let unitless = param
        .unit
        .and_then(|unit| value.strip_suffix(&unit.symbol().to_lowercase()))
        .unwrap_or(value)
        .trim();
    match (whole_number(unitless), scale(Some(param))) {
        (Some(plain), scale) => plain.checked_mul(scale.unwrap_or(1)),
        (None, Some(_)) => parse_size::parse_size(value).ok().map(Into::into),
        (None, None) => None,
    }
}

/// The first run of dotted numbers, without trailing zeros, so that 3 and 3.0 are equal.
fn numbers_in(text: &str) -> Vec<u64> {
    let from_digit = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let run =
        from_digit.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    let mut numbers: Vec<u64> = run.split('.').map_while(|number| number.parse().ok()).collect();
    while numbers.len() > 1 && numbers.last() == Some(&0) {
        numbers.pop();
    }
    numbers
}

impl Operator {
    pub fn holds(self, key: Key, value: &Value, operands: &[Operand]) -> bool {
        let any_pair = |test: &dyn Fn(&Value, &Operand) -> bool| {
            let mut items = value.items().iter();
            items.any(|item| operands.iter().any(|operand| test(item, operand)))
        };
        let any_order = |accepts: fn(Ordering) -> bool| {
            any_pair(&|item, operand| operand.compare(key, item).is_some_and(accepts))
        };
        match self {
            Self::Equals => any_order(Ordering::is_eq),
            Self::Differs => !any_order(Ordering::is_eq),
            Self::Order(accepts) => any_order(accepts),
            Self::Contains => any_pair(&|item, operand| match operand {
                Operand::Text(part) => spelling(item).contains(part),
                _ => false,
            }),
        }
    }
}

impl Operand {
    fn compare(&self, key: Key, item: &Value) -> Option<Ordering> {
        match (item, self) {
            (Value::Bool(actual), Self::Bool(other)) => Some(actual.cmp(other)),
            (Value::Number(actual), Self::Number(other)) => {
                Some((actual * scale(key.param()).unwrap_or(1)).cmp(other))
            }
            (_, Self::Version(other)) => {
                let actual = numbers_in(&item.field("version").unwrap_or(item).to_string());
                (!actual.is_empty()).then(|| actual.cmp(other))
            }
            (_, Self::Text(other)) => (spelling(item) == *other).then_some(Ordering::Equal),
            _ => None,
        }
    }
}

fn spelling(item: &Value) -> String {
    item.field("name").unwrap_or(item).to_string().trim().to_lowercase()
}
