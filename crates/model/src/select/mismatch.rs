//! Why a selection finds nothing, and what there is instead.

use super::condition::Condition;
use super::filter::Filter;
use super::key::{self, Key};
use crate::catalog::glossary;
use crate::report::{Entry, Report, json_name};
use crate::text::{closest, count, did_you_mean, join};

/// A large machine's list stops here, and `--summary` has the rest.
const MOST_DEVICES: usize = 16;

/// A warning for each extension in a condition that looks like a misspelling of a real one.
///
/// It is no error, since a driver may have an extension that is newer than we are. But a condition
/// such as `not:cl_khr_fp46` holds for every device, and nobody would notice.
pub fn misspelt_features(filter: &Filter, whole: &Report) -> Vec<String> {
    misspelt(filter.conditions.iter().flat_map(Condition::features), whole)
}

/// The same for `--fields`, where such a name is always false.
pub fn misspelt_fields(keys: &[Key], whole: &Report) -> Vec<String> {
    let feature = |key: &Key| if let Key::Feature(name) = *key { Some(name) } else { None };
    misspelt(keys.iter().filter_map(feature), whole)
}

fn misspelt<'a>(names: impl Iterator<Item = &'a str>, whole: &Report) -> Vec<String> {
    let mut warnings = Vec::new();
    for name in names {
        let is_real = glossary::extensions_and_features()
            .any(|known| known.eq_ignore_ascii_case(name))
            || whole.devices().any(|device| key::has_feature(device, name) == Some(true));
        if is_real {
            continue;
        }
        if let suggestion @ Some(_) = closest(name, glossary::extensions_and_features()) {
            let question = did_you_mean(suggestion);
            warnings
                .push(format!("warning: `{name}` is not a known extension or feature{question}"));
        }
    }
    warnings
}

/// The lines to print under "nothing matches". `whole` is the report before the selection.
pub fn what_there_is(filter: &Filter, whole: &Report) -> Vec<String> {
    let total = whole.entries().count();
    if total == 0 {
        return vec!["  There is no OpenCL device at all.".into()];
    }
    if !filter.chosen(whole).is_empty() {
        return filter.props.iter().map(|pattern| why_no_param(pattern)).collect();
    }
    let verb = if total == 1 { "is" } else { "are" };
    let mut lines = vec![format!("  There {verb} {}:", count(total, "device"))];
    lines.extend(whole.entries().take(MOST_DEVICES).map(|entry| describe(filter, entry)));
    if total > MOST_DEVICES {
        lines.push(format!("    and {} more, which --summary lists", total - MOST_DEVICES));
    }
    lines.push("  If one is missing, `clprobe doctor` says why.".into());
    lines
}

fn describe(filter: &Filter, entry: Entry) -> String {
    let device = entry.device;
    let mut facts = Vec::from_iter(device.kind.map(json_name));
    facts.extend(device.pci_address.map(|address| format!("at {address}")));
    let unmet = filter.conditions.iter().filter(|condition| !condition.holds(entry));
    facts.extend(unmet.map(|condition| condition.miss(entry)));
    let separator = if facts.is_empty() { "" } else { ": " };
    format!("    {}{separator}{}", device.title(), facts.join("; "))
}

fn why_no_param(pattern: &str) -> String {
    const MOST_KEYS: usize = 5;
    if let Some(Key::Feature(name)) = Key::named(pattern)
        && glossary::extensions_and_features().any(|known| known == name)
    {
        return format!(
            "  `{name}` is no parameter. `--fields id,{name}` says which devices have it."
        );
    }
    let is_match = |key: &Key| key.param().is_some_and(|param| param.matches(pattern));
    let matching: Vec<String> = Key::params().filter(is_match).map(Key::name).collect();
    if matching.is_empty() {
        let suggestion = key::suggestions(pattern).find_map(Key::param).map(|param| param.key);
        return format!(
            "  No parameter has `{pattern}` in its name or label{}",
            match suggestion {
                Some(_) => did_you_mean(suggestion),
                None => "; `clprobe explain` lists them.".into(),
            }
        );
    }
    let more = if matching.len() > MOST_KEYS { " and more" } else { "" };
    format!(
        "  `{pattern}` matches {}{more}, for which there is no answer here.",
        join(matching.iter().take(MOST_KEYS), ", ")
    )
}
