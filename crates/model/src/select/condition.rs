//! Conditions on a device, which `require` and `--where` take.
//!
//! A condition is a [`Key`], followed by an operator and a value, as in `memory>=8GB`. A key that
//! is yes or no can stand alone, as in `fp64`. The prefix `not:` negates a condition.
//! `comparison.rs` handles the operator and the value. Much of this file produces messages: what
//! the user probably meant by an invalid condition, and why a device does not meet a valid one.

use std::cmp::Ordering;
use std::str::FromStr;

use super::comparison::{self, Operand, Operator, bytes_per_unit};
use super::domain::Domain;
use super::key::{self, Key};
use crate::ability::Ability;
use crate::catalog::Scope;
use crate::catalog::params::*;
use crate::report::{Entry, Lookup, Maker, Value, json_name};
use crate::text::size;

/// A parsed condition, which can be tested on any device.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The condition as the user typed it.
    pub text: String,
    negated: bool,
    test: Test,
}

#[derive(Clone, Debug)]
enum Test {
    /// The key `same_as` alone, which holds for a device that duplicates a preferred one. So
    /// `not:same_as` leaves one device for each piece of hardware.
    IsDuplicate,
    /// A comparison of the key's value with a list of alternatives.
    Compare(Key, Operator, Vec<Operand>),
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        // `not` is kept as text, so that a suggested correction can repeat it.
        let (not, body) = match lower.strip_prefix("not:") {
            Some(body) => ("not:", body.trim()),
            None => ("", lower.as_str()),
        };
        let operator_start = body.find(['=', '!', '<', '>', '~']).unwrap_or(body.len());
        let (name, rest) = body.split_at(operator_start);
        let name = name.trim();

        let Some(mut key) = key_for(name, rest) else {
            return Err(unknown_key_message(not, name, rest));
        };
        // The parameter `platform` holds the platform's index, but on the screen the same word
        // labels the platform's name. A value with letters in it must mean the name.
        if key.param() == Some(PLATFORM.param) && rest.contains(char::is_alphabetic) {
            key = Key::Param(Scope::Platform, PLATFORM_NAME.param);
        }

        let test = parse_test(key, rest).map_err(|why| {
            let example = example_comparison(key);
            if rest.is_empty() && parse_test(key, &example).is_ok() {
                format!(
                    "{why}, as in `{}`. Without quotes, the shell takes a < or a > for itself",
                    shell_quoted(format!("{not}{}{example}", key.name()))
                )
            } else {
                why
            }
        })?;
        if let Some(unit) = likely_missing_unit(key, rest) {
            let meant = shell_quoted(format!("{not}{name}{rest}{unit}"));
            return Err(format!("a size without a unit is in bytes; did you mean `{meant}`?"));
        }
        Ok(Self { text: text.into(), negated: !not.is_empty(), test })
    }
}

/// Finds the key that a condition is about. `rest` is the operator and the value, and may be empty.
///
/// An ability's name stands for the ability if it is alone, or is compared with yes or no.
/// Otherwise it stands for the parameter that measures the ability, as in `sub_groups>=8`.
fn key_for(name: &str, rest: &str) -> Option<Key> {
    let Some(ability) = Ability::named(name) else { return Key::named(name) };
    let value = rest.trim_start_matches(['=', '!', ' ']);
    let is_yes_or_no = rest.is_empty() || ["yes", "true", "no", "false"].contains(&value);
    match ability.row().amount {
        Some(param) if !is_yes_or_no => Some(Key::Param(Scope::Device, param)),
        _ => Some(Key::Ability(ability)),
    }
}

/// Guesses the unit that the user left off an amount of memory.
///
/// A bare number is in bytes, and no device has less than 1 MiB. So `memory>=8` would let every
/// device through, which cannot be what was meant.
fn likely_missing_unit(key: Key, rest: &str) -> Option<&'static str> {
    if key.param() != Some(GLOBAL_MEM_SIZE.param) {
        return None;
    }
    match rest.trim_start_matches(['=', '!', '<', '>', ' ']).trim_end().parse::<f64>().ok()?.ceil()
        as u64
    {
        1..256 => Some("GB"),
        256..1_000_000 => Some("MB"),
        _ => None,
    }
}

/// The error message for a condition whose key does not exist.
///
/// A suggestion is a whole condition. It is made only if the suggested key accepts the operator and
/// the value that the user typed.
fn unknown_key_message(not: &str, name: &str, rest: &str) -> String {
    if name.is_empty() {
        return "a condition starts with a key. To negate one, put `not:` before it".into();
    }
    let is_maker =
        rest.is_empty() && Maker::named_in(name).is_some_and(|maker| json_name(maker) == name);
    let accepts_rest =
        |key: &Key| key_for(&key.name(), rest).is_some_and(|key| parse_test(key, rest).is_ok());
    let meant = if is_maker {
        Some(format!("maker={name}"))
    } else {
        key::suggestions(name)
            .find(accepts_rest)
            .map(|key| key.name() + rest + likely_missing_unit(key, rest).unwrap_or_default())
    };
    if let Some(meant) = meant {
        return key::unknown_message(name, Some(shell_quoted(format!("{not}{meant}"))));
    }
    let message = key::unknown_message(name, None);
    match key::suggestions(name).next() {
        Some(key) => format!("{message}; see `clprobe explain {}`", key.name()),
        None => message,
    }
}

/// Quotes a condition if a shell would misread it. Double quotes work in every shell.
fn shell_quoted(condition: String) -> String {
    if condition.contains(['<', '>', ' ']) { format!("\"{condition}\"") } else { condition }
}

/// Returns an operator and a value that suit the key, for use in an error message.
fn example_comparison(key: Key) -> String {
    let domain = Domain::of(key);
    match (&domain, domain.choices().first()) {
        (_, Some(choice)) => format!("={choice}"),
        (Domain::Number(param), _) if bytes_per_unit(*param).is_some() => ">=1GB".into(),
        (Domain::Number(_), _) => ">=1".into(),
        (Domain::Version | Domain::TextWithVersion, _) if key.name().ends_with("version") => {
            ">=1.2".into()
        }
        _ => "~text".into(),
    }
}

/// Parses the test to apply to `key`. `rest` is the operator and the value, and may be empty.
fn parse_test(key: Key, rest: &str) -> Result<Test, String> {
    if !rest.is_empty() {
        let (operator, operands) = comparison::parse(key, rest)?;
        Ok(Test::Compare(key, operator, operands))
    } else if key == Key::Derived("same_as") {
        Ok(Test::IsDuplicate)
    } else if key.is_boolean() {
        Ok(Test::Compare(key, Operator::Equals, vec![Operand::Bool(true)]))
    } else {
        Err(format!("`{}` needs a value to compare with", key.name()))
    }
}

/// Whether `key` is a vendor, and one of the operands is the short name of that vendor's [`Maker`].
///
/// This lets `vendor~amd` hold for "Advanced Micro Devices, Inc.", which does not contain those
/// letters.
fn operand_is_vendors_maker(key: Key, vendor: &Value, operands: &[Operand], entry: Entry) -> bool {
    let named = vendor.as_str().and_then(Maker::named_in);
    let maker = match key.param() {
        Some(param) if param == VENDOR.param => named.or(entry.device.maker),
        Some(param) if param == PLATFORM_VENDOR.param => named,
        _ => None,
    };
    let Some(maker) = maker.map(json_name) else { return false };
    operands.iter().any(|operand| matches!(operand, Operand::Text(part) if *part == maker))
}

impl Condition {
    /// Whether the device meets the condition.
    ///
    /// If the key's query failed or was not recorded, the device meets neither the condition nor
    /// its negation. If the key does not apply to the device, only the negation holds.
    pub fn holds(&self, entry: Entry) -> bool {
        let holds = match &self.test {
            Test::IsDuplicate => entry.device.same_as.is_some(),
            Test::Compare(key, operator, operands) => match key.lookup(entry) {
                Lookup::Value(value) => {
                    operator.holds(*key, &value, operands)
                        || (matches!(operator, Operator::Contains)
                            && operand_is_vendors_maker(*key, &value, operands, entry))
                }
                Lookup::NotApplicable => false,
                Lookup::Failed(_) | Lookup::NotRecorded => return false,
            },
        };
        holds != self.negated
    }

    /// The extensions and OpenCL C features that the condition names in full. Callers check them
    /// for misspellings.
    pub fn features(&self) -> Vec<&str> {
        let lists = [EXTENSIONS.param, OPENCL_C_FEATURES.param];
        match &self.test {
            Test::Compare(Key::Feature(name), ..) => vec![name],
            Test::Compare(Key::Param(_, param), Operator::Equals | Operator::Differs, operands)
                if lists.contains(param) =>
            {
                let names = operands.iter().filter_map(|operand| match operand {
                    Operand::Text(name) => Some(name.as_str()),
                    _ => None,
                });
                names.collect()
            }
            _ => Vec::new(),
        }
    }

    /// Says why the device does not meet the condition, with the device's exact value. The text is
    /// worded to follow the device's name, as in "lacks fp64".
    pub fn why_unmet(&self, entry: Entry) -> String {
        let key = match (&self.test, entry.device.same_as) {
            (Test::IsDuplicate, Some(other)) => return format!("is the same hardware as {other}"),
            (Test::IsDuplicate, None) => return "is not a duplicate of another device".into(),
            // If the ability is unknown, report on the query that should have decided it.
            (Test::Compare(Key::Ability(ability), ..), _)
                if entry.device.has_ability(*ability).is_none() =>
            {
                Key::Param(Scope::Device, ability.row().claim.param)
            }
            (Test::Compare(Key::IsKind(_), ..), _) => Key::Derived("kind"),
            (Test::Compare(key, ..), _) => *key,
        };
        let name = key.name();
        let actual = match key.lookup(entry) {
            Lookup::Value(Value::Bool(yes)) if matches!(key, Key::Derived(_)) => {
                return format!("is {}{name}", if yes { "" } else { "not " });
            }
            Lookup::Value(Value::Bool(true)) => return format!("has {name}"),
            Lookup::Value(Value::Bool(false)) => return format!("lacks {name}"),
            Lookup::Value(value) if value.items().is_empty() => format!("its {name} is empty"),
            Lookup::Value(value) => match value.as_number().zip(bytes_per_unit(key.param())) {
                Some((number, factor)) => {
                    let bytes = u128::from(number) * factor.unsigned_abs();
                    format!("its {name} is {value} ({}{})", self.rounding(bytes), size(bytes))
                }
                None => format!("its {name} is {value}"),
            },
            Lookup::Failed(failure) => format!("the query for {name} failed: {failure}"),
            Lookup::NotApplicable => format!("it has no {name}"),
            Lookup::NotRecorded => "the report does not say".into(),
        };
        format!("does not meet {}: {actual}{}", self.text, self.language_hint(key, entry))
    }

    /// Returns a hint if a condition on `opencl_c_version` fails, but would hold for
    /// `opencl_c_all_versions`. Otherwise returns an empty string.
    ///
    /// OpenCL C is the language of kernels. An OpenCL 3.0 device gives 1.2 as its
    /// `opencl_c_version` unless it has all of OpenCL C 2.0, even though it compiles OpenCL C 3.0.
    fn language_hint(&self, key: Key, entry: Entry) -> String {
        let Test::Compare(_, operator, operands) = &self.test else { return String::new() };
        let all_versions = Key::Param(Scope::Device, OPENCL_C_ALL_VERSIONS.param);
        let listed = all_versions.lookup(entry).value();
        if key.param() != Some(OPENCL_C_VERSION.param)
            || self.negated
            || !listed.is_some_and(|listed| operator.holds(all_versions, &listed, operands))
        {
            return String::new();
        }
        let comparison = self.text.trim_start_matches(|c| !"=!<>~".contains(c));
        let condition = shell_quoted(format!("{}{comparison}", all_versions.name()));
        format!(". That is only its default, and it does meet {condition}")
    }

    /// Returns "just under " or "just over " if the device's size and the wanted size differ, but
    /// are printed alike. Otherwise returns an empty string.
    ///
    /// Sizes on the screen are rounded. Without this qualifier, a size that the user copied from
    /// the screen would seem to fail against itself.
    fn rounding(&self, bytes: u128) -> &'static str {
        let Test::Compare(_, _, operands) = &self.test else { return "" };
        let [Operand::Number(wanted)] = operands[..] else { return "" };
        match bytes.cmp(&wanted.unsigned_abs()) {
            Ordering::Less if size(bytes) == size(wanted.unsigned_abs()) => "just under ",
            Ordering::Greater if size(bytes) == size(wanted.unsigned_abs()) => "just over ",
            _ => "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::glossary::WORDS;

    /// Extracts the condition that an error message suggests, without its shell quotes.
    fn suggestion(message: &str) -> Option<&str> {
        let (_, rest) = message.split_once("did you mean `").or(message.split_once("as in `"))?;
        Some(rest.split('`').next()?.trim_matches('"'))
    }

    #[test]
    fn every_suggestion_is_accepted_when_typed_back() {
        let words = WORDS.iter().flat_map(|word| word.names).map(|&name| name.to_owned());
        let misspelt = Key::all().step_by(3).map(|key| key.name() + "x");
        let mut suggestions = 0;
        for word in words.chain(misspelt) {
            if let Some(meant) = Key::parse(&word).err().as_deref().and_then(suggestion) {
                Key::parse(meant).unwrap();
            }
            for typed in [word.clone(), format!("{word}>=8GB"), format!("not:{word}=x")] {
                if let Some(meant) =
                    typed.parse::<Condition>().err().as_deref().and_then(suggestion)
                {
                    meant.parse::<Condition>().unwrap_or_else(|why| panic!("{typed}: {why}"));
                    suggestions += 1;
                }
            }
        }
        assert!(suggestions > 90, "{suggestions}");
    }

    #[test]
    fn a_key_that_needs_a_value_gets_an_example_that_is_accepted() {
        let errors = Key::all().filter_map(|key| key.name().parse::<Condition>().err());
        let examples: Vec<_> =
            errors.filter_map(|error| Some(suggestion(&error)?.to_owned())).collect();
        for key in ["name", "global_mem_size", "opencl_version", "maker"] {
            assert!(examples.iter().any(|example| example.starts_with(key)), "{key}");
        }
        for example in examples {
            example.parse::<Condition>().unwrap();
        }
    }

    #[test]
    fn every_ability_label_is_a_valid_condition() {
        for ability in Ability::ALL.iter().map(|ability| ability.row()) {
            assert!(Key::named(ability.label).is_some(), "{}", ability.label);
            ability.label.parse::<Condition>().unwrap();
            format!("{}=no", ability.label).parse::<Condition>().unwrap();
        }
    }

    #[test]
    fn a_suggestion_keeps_the_meaning() {
        for (typed, meant) in [
            ("vram>=8GB", "global_mem_size>=8gb"),
            ("image", "images"),
            ("double", "fp64"),
            ("not:textures", "not:images"),
            ("nvidia", "maker=nvidia"),
            ("subgroups", "sub_groups"),
            ("khr_subgroups", "cl_khr_subgroups"),
            ("memory>=8", "memory>=8GB"),
            ("memory>4096", "memory>4096MB"),
            ("memory>=7.5", "memory>=7.5GB"),
            ("CL_DEVICE_GLOBAL_MEM_SIZE>=8", "cl_device_global_mem_size>=8GB"),
            ("vram>=8", "global_mem_size>=8GB"),
        ] {
            assert_eq!(suggestion(&typed.parse::<Condition>().unwrap_err()), Some(meant));
        }
    }

    #[test]
    fn nothing_is_suggested_that_would_ask_something_else() {
        for typed in ["int128", "fp32", "clock>1GHz", "!fp64", "atomics", "warp"] {
            assert_eq!(suggestion(&typed.parse::<Condition>().unwrap_err()), None, "{typed}");
        }
    }
}
