//! The conditions of `require` and `--where`.

use std::cmp::Ordering;
use std::str::FromStr;

use super::comparison::{self, Operand, Operator, scale};
use super::domain::Domain;
use super::key::{self, Key};
use crate::ability::Ability;
use crate::catalog::Scope;
use crate::catalog::params::*;
use crate::report::{Entry, Lookup, Maker, Value, json_name};
use crate::text::size;

#[derive(Clone, Debug)]
pub struct Condition {
    /// As it was typed.
    pub text: String,
    negated: bool,
    test: Test,
}

#[derive(Clone, Debug)]
enum Test {
    /// `same_as` alone, so that `not:same_as` leaves one device for each piece of hardware.
    SecondView,
    /// Any of the operands will do.
    Compare(Key, Operator, Vec<Operand>),
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let (not, rest) =
            lower.strip_prefix("not:").map_or(("", &*lower), |it| ("not:", it.trim()));
        let (name, rest) =
            rest.split_at(rest.find(['=', '!', '<', '>', '~']).unwrap_or(rest.len()));
        let name = name.trim();
        let condition = |test| Self { text: text.into(), negated: !not.is_empty(), test };
        let key = match key_for(name, rest) {
            // The key is the platform's index, and on the screen the same word heads its name.
            Some(key)
                if key.param() == Some(PLATFORM.param) && rest.contains(char::is_alphabetic) =>
            {
                Key::Param(Scope::Platform, PLATFORM_NAME.param)
            }
            Some(key) => key,
            None => return Err(unknown(not, name, rest)),
        };
        let test = test(key, rest).map_err(|why| match example(key) {
            example if rest.is_empty() && test(key, &example).is_ok() => format!(
                "{why}, as in `{}`. Without quotes, the shell takes a < or a > for itself",
                quoted(format!("{not}{}{example}", key.name()))
            ),
            _ => why,
        })?;
        let is_memory = ["memory", "global_mem_size"].contains(&name);
        if let Some(unit) = forgotten_unit(rest).filter(|_| is_memory) {
            let meant = quoted(format!("{not}{name}{rest}{unit}"));
            return Err(format!("a size without a unit is in bytes; did you mean `{meant}`?"));
        }
        Ok(condition(test))
    }
}

/// The key that a condition is about. An ability's word stands for the ability if it is alone or is
/// compared with yes or no. Otherwise it stands for the ability's amount, as in `sub_groups>=8`.
fn key_for(name: &str, rest: &str) -> Option<Key> {
    let Some(ability) = Ability::named(name) else { return Key::named(name) };
    let value = rest.trim_start_matches(['=', '!', ' ']);
    let is_yes_or_no = rest.is_empty() || ["yes", "true", "no", "false"].contains(&value);
    match ability.row().amount {
        Some(param) if !is_yes_or_no => Some(Key::Param(Scope::Device, param)),
        _ => Some(Key::Ability(ability)),
    }
}

/// The unit that a bare amount of memory was surely meant in. No device has less than 1 MiB, so in
/// bytes `memory>=8` would let every device through.
fn forgotten_unit(rest: &str) -> Option<&'static str> {
    match rest.trim_start_matches(['=', '!', '<', '>', ' ']).parse::<u32>().ok()? {
        1..256 => Some("GB"),
        256..1_000_000 => Some("MB"),
        _ => None,
    }
}

/// A suggestion is a whole condition, and is made only if it keeps the user's own operator and value.
fn unknown(not: &str, name: &str, rest: &str) -> String {
    if name.is_empty() {
        return "a condition starts with a key. To negate one, put `not:` before it".into();
    }
    let maker = Maker::named_in(name).filter(|&maker| rest.is_empty() && json_name(maker) == name);
    let is_accepted =
        |key: &Key| key_for(&key.name(), rest).is_some_and(|it| test(it, rest).is_ok());
    let fitting = key::suggestions(name).find(is_accepted);
    let meant = maker.map(|_| format!("maker={name}")).or(fitting.map(|key| key.name() + rest));
    let message = key::unknown(name, meant.as_ref().map(|meant| quoted(format!("{not}{meant}"))));
    match key::suggestions(name).next().filter(|_| meant.is_none()) {
        Some(key) => format!("{message}; see `clprobe explain {}`", key.name()),
        None => message,
    }
}

/// As it must be typed. Double quotes suit every shell.
fn quoted(condition: String) -> String {
    if condition.contains(['<', '>', ' ']) { format!("\"{condition}\"") } else { condition }
}

/// An operator and a value that suit the key.
fn example(key: Key) -> String {
    let domain = Domain::of(key);
    match (&domain, domain.choices().first()) {
        (Domain::YesOrNo, _) => String::new(),
        (_, Some(choice)) => format!("={choice}"),
        (Domain::Number(param), _) if scale(*param).is_some() => ">=1GB".into(),
        (Domain::Number(_), _) => ">=1".into(),
        (Domain::Version | Domain::TextWithVersion, _) if key.name().ends_with("version") => {
            ">=1.2".into()
        }
        _ => "~text".into(),
    }
}

/// `rest` is the operator and the value, if there are any.
fn test(key: Key, rest: &str) -> Result<Test, String> {
    match key {
        _ if !rest.is_empty() => comparison::parse(key, rest)
            .map(|(operator, values)| Test::Compare(key, operator, values)),
        Key::Derived("same_as") => Ok(Test::SecondView),
        _ if key.is_boolean() => {
            Ok(Test::Compare(key, Operator::Equals, vec![Operand::Bool(true)]))
        }
        _ => Err(format!("`{}` needs a value to compare with", key.name())),
    }
}

/// Lets `vendor~amd` hold for "Advanced Micro Devices, Inc.", which does not contain those letters.
fn names_its_maker(key: Key, vendor: &Value, operands: &[Operand], entry: Entry) -> bool {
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
    /// What the report does not know satisfies neither a condition nor its negation.
    pub fn holds(&self, entry: Entry) -> bool {
        let holds = match &self.test {
            Test::SecondView => entry.device.same_as.is_some(),
            Test::Compare(key, operator, operands) => match key.lookup(entry) {
                Lookup::Value(value) => {
                    operator.holds(*key, &value, operands)
                        || (matches!(operator, Operator::Contains)
                            && names_its_maker(*key, &value, operands, entry))
                }
                Lookup::NotApplicable => false,
                Lookup::Failed(_) | Lookup::NotRecorded => return false,
            },
        };
        holds != self.negated
    }

    /// The extensions and OpenCL C features that it names in full.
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

    /// Why the device does not meet it, with the exact value. It reads on from the device's name.
    pub fn miss(&self, entry: Entry) -> String {
        let key = match (&self.test, entry.device.same_as) {
            (Test::SecondView, Some(other)) => return format!("is the same hardware as {other}"),
            (Test::SecondView, None) => return "is not a second view of another device".into(),
            // If the ability is not known, the query that would have told says why.
            (Test::Compare(Key::Ability(ability), ..), _)
                if entry.device.has_ability(*ability).is_none() =>
            {
                Key::Param(Scope::Device, ability.row().claim.param)
            }
            (Test::Compare(Key::Is(_), ..), _) => Key::Derived("kind"),
            (Test::Compare(key, ..), _) => *key,
        };
        let name = key.name();
        let instead = match key.lookup(entry) {
            Lookup::Value(Value::Bool(yes)) if matches!(key, Key::Derived(_)) => {
                return format!("is {}{name}", if yes { "" } else { "not " });
            }
            Lookup::Value(Value::Bool(true)) => return format!("has {name}"),
            Lookup::Value(Value::Bool(false)) => return format!("lacks {name}"),
            Lookup::Value(value) if value.items().is_empty() => format!("its {name} is empty"),
            Lookup::Value(value) => match value.as_number().zip(scale(key.param())) {
                Some((number, scale)) => {
                    let bytes = u128::from(number) * scale.unsigned_abs();
                    format!("its {name} is {value} ({}{})", self.rounding(bytes), size(bytes))
                }
                None => format!("its {name} is {value}"),
            },
            Lookup::Failed(failure) => format!("the query for {name} failed: {failure}"),
            Lookup::NotApplicable => format!("it has no {name}"),
            Lookup::NotRecorded => "the report does not say".into(),
        };
        format!("does not meet {}: {instead}{}", self.text, self.language_hint(key, entry))
    }

    /// An OpenCL 3.0 device gives 1.2 as its `opencl_c_version` unless it has all of OpenCL C 2.0,
    /// even though it builds OpenCL C 3.0.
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
        let condition = quoted(format!("{}{comparison}", all_versions.name()));
        format!(". That is only its default, and it does meet {condition}")
    }

    /// A size that is copied from the screen is rounded, and would seem to fail against itself.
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

    /// What a message suggests, as the shell would pass it on.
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
    fn a_row_that_says_no_is_a_condition_as_it_stands() {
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
