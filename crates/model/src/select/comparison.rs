//! Parses and evaluates the second half of a condition, such as the `>=8GB` of `memory>=8GB`.
//!
//! The [`Operator`] is followed by one or more [`Operand`]s, separated by commas. How an operand is
//! parsed depends on the key's [`Domain`], which is the set of values that the key can have. The
//! text arrives here in lower case, so comparisons ignore case.

use std::cmp::Ordering;

use super::domain::Domain;
use super::key::Key;
use crate::catalog::{Element, Param, Type};
use crate::decode;
use crate::report::{DeviceId, PciAddress, Value};
use crate::text;

/// The first match wins, so `<=` must come before `<`, and so on.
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
    /// `~`, which tests for a substring.
    Contains,
    /// `<`, `<=`, `>` or `>=`, as a test on how the device's value compares with the operand.
    Order(fn(Ordering) -> bool),
}

/// A value that the user typed, parsed to suit the key.
#[derive(Clone, Debug)]
pub enum Operand {
    Bool(bool),
    /// A number. A size is always in bytes, whatever the parameter's unit.
    Number(i128),
    /// The parts of a version, without trailing zeros.
    Version(Vec<u64>),
    /// Text in lower case.
    Text(String),
}

/// Parses `rest`, which is the part of a condition after the key. An error is a message for the
/// user.
pub fn parse(key: Key, rest: &str) -> Result<(Operator, Vec<Operand>), String> {
    let found = OPERATORS
        .iter()
        .find_map(|(sign, operator)| Some((*operator, rest.strip_prefix(sign)?.trim())));
    let (operator, value) = found.ok_or("the operators are =, !=, <, <=, >, >= and ~")?;
    if value.is_empty() {
        return Err(format!("there is no value to compare `{}` with", key.name()));
    }
    // Commas separate alternatives. But in text, a comma before a space is part of a name, as in
    // "Advanced Micro Devices, Inc.".
    let is_text = match key {
        Key::Derived(key) => key.ends_with("_name"),
        Key::Param(_, param) => matches!(param.ty, Type::Text),
        Key::Host(_) => true,
        Key::Ability(_) | Key::IsKind(_) | Key::Feature(_) => false,
    };
    // An environment variable's value is often itself a list, as in `CUDA_VISIBLE_DEVICES=0,1`, so
    // it is never split.
    let is_variable = key.name().starts_with("host.environment");
    let is_one_value = is_variable || (is_text && value.contains(", "));
    let values = if is_one_value { vec![value] } else { value.split(',').collect() };
    let operands = values
        .into_iter()
        .map(|value| parse_operand(key, operator, value.trim()))
        .collect::<Result<_, _>>()?;
    Ok((operator, operands))
}

/// Parses one of the comma-separated values.
///
/// It rejects an operator that has no meaning for the key, and a value that the key can never have.
/// Such a condition would silently be false for every device, or under `not:` true for every
/// device.
fn parse_operand(key: Key, operator: Operator, value: &str) -> Result<Operand, String> {
    let name = key.name();
    let domain = Domain::of(key);
    let expected_error = |wanted: &str| format!("`{name}` takes {wanted}, not `{value}`");
    let choices = domain.choices();
    let no_such_choice = || {
        let meant = text::did_you_mean(text::closest(value, &choices));
        expected_error(&format!("= or != and one of {}", choices.join(", "))) + &meant
    };
    if value.is_empty() {
        return Err(expected_error("a value between the commas"));
    }
    let is_ordered = matches!(operator, Operator::Order(_));
    if is_ordered && !domain.is_ordered() {
        return Err(if matches!(domain, Domain::YesOrNo) {
            format!("`{name}` is yes or no, and has no order")
        } else if !choices.is_empty() {
            no_such_choice()
        } else {
            format!("`{name}` has no order; compare it with =, != or ~")
        });
    }
    if matches!(operator, Operator::Contains) {
        if matches!(domain, Domain::Number(_)) {
            return Err(format!("`{name}` is a number; compare it with =, !=, < or >"));
        }
        // A bit that has no name is shown in hexadecimal, so `0x` may match although no choice has
        // it.
        let may_be_in = |choice: &&str| choice.contains(value) || value.starts_with("0x");
        let is_possible = choices.is_empty() || choices.iter().any(may_be_in);
        return if is_possible { Ok(Operand::Text(value.into())) } else { Err(no_such_choice()) };
    }

    let is_plain_version = value.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
    let version = || {
        if value.starts_with(|c: char| c.is_ascii_digit()) {
            Ok(Operand::Version(version_numbers(value)))
        } else {
            Err(expected_error("a version, such as 1.2"))
        }
    };
    match &domain {
        Domain::YesOrNo => match value {
            "true" | "yes" | "1" => Ok(Operand::Bool(true)),
            "false" | "no" | "0" => Ok(Operand::Bool(false)),
            _ => Err(expected_error("true or false")),
        },
        Domain::Number(param) => {
            let wanted = match param.and_then(|param| param.unit) {
                Some(unit) if unit.bytes().is_some() => "a size, such as 4GB".into(),
                Some(unit) => format!("a whole number of {}", unit.symbol()),
                None => "a whole number".into(),
            };
            let is_signed =
                param.is_some_and(|param| matches!(param.ty.element(), Some(Element::Signed)));
            let found = match param {
                Some(param) => parse_quantity(param, value),
                None => parse_integer(value),
            };
            let found = found.filter(|&number| is_signed || number >= 0);
            found.map(Operand::Number).ok_or_else(|| expected_error(&wanted))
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
            Err(expected_error("a capability of SPIR-V, such as Float64"))
        }
        Domain::PciAddress => {
            value.parse().map(|address: PciAddress| Operand::Text(address.to_string()))
        }
        Domain::DeviceId if value != "null" => match value.parse::<DeviceId>() {
            Ok(id) => Ok(Operand::Text(id.to_string())),
            Err(_) => Err(expected_error("a device's P:D, such as 0:0")),
        },
        &Domain::Identifier(digits) => {
            // nvidia-smi writes "GPU-" before a UUID.
            let bytes = hex::decode(value.trim_start_matches("gpu-").replace('-', "")).ok();
            let bytes = bytes.filter(|bytes| 2 * bytes.len() == digits);
            let decoded = key
                .param()
                .zip(bytes)
                .and_then(|(param, bytes)| decode::decode(param.ty, &bytes, 0));
            decoded.map(|identifier| Operand::Text(identifier.to_string())).ok_or_else(|| {
                expected_error(&format!("{digits} hexadecimal digits, or some of them after ~"))
            })
        }
        _ => Ok(Operand::Text(value.into())),
    }
}

/// Whether `name` is a capability of SPIR-V (a binary format for kernels), or starts as a
/// hexadecimal number does.
fn is_spirv_capability(name: &str) -> bool {
    // The `spirv` crate cannot list the capabilities, so try every number. The numbers that Khronos
    // has assigned are all well below this bound.
    const UPPER_BOUND: u32 = 10_000;
    let mut known = (0..UPPER_BOUND).filter_map(spirv::Capability::from_u32);
    name.starts_with("0x")
        || known.any(|capability| format!("{capability:?}").eq_ignore_ascii_case(name))
}

/// How many bytes one unit of the parameter is. Returns `None` if the parameter is not a size.
pub fn bytes_per_unit(param: Option<&Param>) -> Option<i128> {
    param?.unit?.bytes().map(Into::into)
}

/// Parses a decimal integer, or a hexadecimal integer that starts with `0x`.
fn parse_integer(text: &str) -> Option<i128> {
    match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Parses a number for `param`. It may end in the parameter's own unit, and a size may have any
/// unit, such as `GB`. A size is returned in bytes.
fn parse_quantity(param: &Param, value: &str) -> Option<i128> {
    let unitless = param
        .unit
        .and_then(|unit| value.strip_suffix(&unit.symbol().to_lowercase()))
        .unwrap_or(value)
        .trim();
    match (parse_integer(unitless), bytes_per_unit(Some(param))) {
        (Some(plain), factor) => plain.checked_mul(factor.unwrap_or(1)),
        (None, Some(_)) => parse_size::parse_size(value).ok().map(Into::into),
        (None, None) => None,
    }
}

/// Extracts the first dotted number in `text`, such as the 1.2 of `OpenCL 1.2 CUDA`. Trailing zeros
/// are dropped, so that 3 and 3.0 are equal.
fn version_numbers(text: &str) -> Vec<u64> {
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
    /// Compares the key's `value` with the operands.
    ///
    /// The comparison holds if any item of the value matches any operand. `!=` is the exception: it
    /// holds only if no item equals any operand.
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
                Operand::Text(part) => comparable_text(item).contains(part),
                _ => false,
            }),
        }
    }
}

impl Operand {
    /// How `item` compares with this operand. Returns `None` if they have no order, which includes
    /// two different texts.
    fn compare(&self, key: Key, item: &Value) -> Option<Ordering> {
        match (item, self) {
            (Value::Bool(actual), Self::Bool(other)) => Some(actual.cmp(other)),
            (Value::Number(actual), Self::Number(other)) => {
                Some((actual * bytes_per_unit(key.param()).unwrap_or(1)).cmp(other))
            }
            (Value::Platform(index), Self::Number(other)) => Some((*index as i128).cmp(other)),
            (_, Self::Version(other)) => {
                let actual = version_numbers(&item.field("version").unwrap_or(item).to_string());
                if actual.is_empty() { None } else { Some(actual.cmp(other)) }
            }
            (_, Self::Text(other)) => (comparable_text(item) == *other).then_some(Ordering::Equal),
            _ => None,
        }
    }
}

/// The text of an item, or of its `name` field, trimmed and in lower case.
fn comparable_text(item: &Value) -> String {
    item.field("name").unwrap_or(item).to_string().trim().to_lowercase()
}
