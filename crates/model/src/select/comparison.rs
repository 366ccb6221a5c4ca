//! The operator and the value of a condition: how they are parsed, and when they hold.

use std::cmp::Ordering;

use super::domain::Domain;
use super::key::Key;
use crate::catalog::{Element, Param, Type};
use crate::decode;
use crate::report::{DeviceId, PciAddress, Value};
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
        Key::Derived(key) => key.ends_with("_name"),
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

/// Refuses a comparison that has no meaning for the key, and a value that the key can never have.
/// Either would be false for every device, or under `not:` true for every device.
fn operand(key: Key, operator: Operator, value: &str) -> Result<Operand, String> {
    let (name, domain) = (key.name(), Domain::of(key));
    let wrong = |wanted: &str| format!("`{name}` takes {wanted}, not `{value}`");
    let choices = domain.choices();
    let no_such_choice = || {
        let meant = text::did_you_mean(text::closest(value, &choices));
        wrong(&format!("= or != and one of {}", choices.join(", "))) + &meant
    };
    if value.is_empty() {
        return Err(wrong("a value between the commas"));
    }
    let is_ordered = matches!(operator, Operator::Order(_));
    if is_ordered && !domain.is_ordered() {
        return Err(match domain {
            Domain::YesOrNo => format!("`{name}` is yes or no, and has no order"),
            _ if !choices.is_empty() => no_such_choice(),
            _ => format!("`{name}` has no order; compare it with =, != or ~"),
        });
    }
    if matches!(operator, Operator::Contains) {
        if matches!(domain, Domain::Number(_)) {
            return Err(format!("`{name}` is a number; compare it with =, !=, < or >"));
        }
        // A bit that has no name is shown in hexadecimal.
        let may_be_in = |choice: &&str| choice.contains(value) || value.starts_with("0x");
        let is_possible = choices.is_empty() || choices.iter().any(may_be_in);
        return if is_possible { Ok(Operand::Text(value.into())) } else { Err(no_such_choice()) };
    }

    let is_plain_version = value.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
    let version = || {
        let numbers = value.starts_with(|c: char| c.is_ascii_digit()).then(|| numbers_in(value));
        numbers.map(Operand::Version).ok_or_else(|| wrong("a version, such as 1.2"))
    };
    match &domain {
        Domain::YesOrNo => match value {
            "true" | "yes" | "1" => Ok(Operand::Bool(true)),
            "false" | "no" | "0" => Ok(Operand::Bool(false)),
            _ => Err(wrong("true or false")),
        },
        Domain::Number(param) => {
            let wanted = match param.and_then(|param| param.unit) {
                Some(unit) if unit.bytes().is_some() => "a size, such as 4GB".into(),
                Some(unit) => format!("a whole number of {}", unit.symbol()),
                None => "a whole number".into(),
            };
            let is_signed =
                param.is_some_and(|it| matches!(it.ty.element(), Some(Element::Signed)));
            let found = param.map_or_else(|| whole_number(value), |param| number(param, value));
            let found = found.filter(|&number| is_signed || number >= 0);
            found.map(Operand::Number).ok_or_else(|| wrong(&wanted))
        }
        Domain::Version => version(),
        Domain::TextWithVersion if is_ordered => version(),
        Domain::TextWithVersion if is_plain_version && name.contains("version") => version(),
        Domain::Members(names) => {
            let by_c_name = names.0.iter().find(|member| member.2.eq_ignore_ascii_case(value));
            let known = by_c_name.map(|member| member.0).or(names.value(value));
            known.map(|known| Operand::Text(names.key(known))).ok_or_else(no_such_choice)
        }
        Domain::Choice(_) if !choices.contains(&value) => Err(no_such_choice()),
        Domain::SpirvCapability if !is_spirv_capability(value) => {
            Err(wrong("a capability of SPIR-V, such as Float64"))
        }
        Domain::PciAddress => {
            value.parse().map(|address: PciAddress| Operand::Text(address.to_string()))
        }
        Domain::DeviceId if value != "null" => match value.parse::<DeviceId>() {
            Ok(id) => Ok(Operand::Text(id.to_string())),
            Err(_) => Err(wrong("a device's P:D, such as 0:0")),
        },
        &Domain::Identifier(digits) => {
            // nvidia-smi writes "GPU-" before a UUID.
            let bytes = hex::decode(value.trim_start_matches("gpu-").replace('-', "")).ok();
            let bytes = bytes.filter(|bytes| 2 * bytes.len() == digits);
            let spelt =
                key.param().zip(bytes).and_then(|(it, bytes)| decode::decode(it.ty, &bytes, 0));
            spelt.map(|it| Operand::Text(it.to_string())).ok_or_else(|| {
                wrong(&format!("{digits} hexadecimal digits, or some of them after ~"))
            })
        }
        _ => Ok(Operand::Text(value.into())),
    }
}

fn is_spirv_capability(name: &str) -> bool {
    // The `spirv` crate has no list of them, and Khronos has given out no number near this one.
    const PAST_THE_LAST: u32 = 10_000;
    let mut known = (0..PAST_THE_LAST).filter_map(spirv::Capability::from_u32);
    name.starts_with("0x") || known.any(|it| format!("{it:?}").eq_ignore_ascii_case(name))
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
            (Value::Platform(index), Self::Number(other)) => Some((*index as i128).cmp(other)),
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
