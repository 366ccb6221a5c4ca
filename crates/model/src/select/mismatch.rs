//! Writes the messages for a filter that matches nothing, or that seems to contain a misspelling.
//!
//! The messages say what the machine has instead, so that the user can correct the command.
//! Throughout this file, `whole` is the report before any filter was applied.

use super::condition::Condition;
use super::filter::Filter;
use super::key::{self, Key};
use crate::catalog::glossary;
use crate::report::{Entry, Report, json_name};
use crate::text::{closest, count, did_you_mean, join};

/// The most devices that a message lists. `--summary` shows the rest.
const MAX_LISTED_DEVICES: usize = 16;

/// Returns a warning for each extension in a condition that looks like a misspelling of a real one.
///
/// An unknown name is not an error, since a driver may have an extension that is newer than
/// clprobe. But a condition such as `not:cl_khr_fp46` holds for every device, and nobody would
/// notice without a warning.
pub fn misspelt_features(filter: &Filter, whole: &Report) -> Vec<String> {
    misspelling_warnings(filter.conditions.iter().flat_map(Condition::features), whole)
}

/// Like [`misspelt_features`], but for `--fields`, where a misspelt name always shows as false.
pub fn misspelt_fields(keys: &[Key], whole: &Report) -> Vec<String> {
    let feature = |key: &Key| if let Key::Feature(name) = *key { Some(name) } else { None };
    misspelling_warnings(keys.iter().filter_map(feature), whole)
}

fn misspelling_warnings<'a>(names: impl Iterator<Item = &'a str>, whole: &Report) -> Vec<String> {
    let mut warnings = Vec::new();
    for name in names {
        let is_real = glossary::extensions_and_features()
            .any(|known| known.eq_ignore_ascii_case(name))
            || whole.devices().any(|device| key::has_feature(device, name) == Some(true));
        if is_real {
            continue;
        }
        let suggestion = closest(name, glossary::extensions_and_features());
        if suggestion.is_some() {
            let question = did_you_mean(suggestion);
            warnings
                .push(format!("warning: `{name}` is not a known extension or feature{question}"));
        }
    }
    warnings
}

/// Returns the lines to print under "nothing matches". They list the machine's devices, with the
/// conditions that each does not meet. If some devices did match, then `--prop` must be what
/// matched nothing, and the lines explain that instead.
pub fn describe_available_devices(filter: &Filter, whole: &Report) -> Vec<String> {
    let total = whole.entries().count();
    if total == 0 {
        return vec!["  There is no OpenCL device at all.".into()];
    }
    if !filter.chosen(whole).is_empty() {
        return filter.props.iter().map(|pattern| explain_unmatched_prop(pattern)).collect();
    }
    let verb = if total == 1 { "is" } else { "are" };
    let mut lines = vec![format!("  There {verb} {}:", count(total, "device"))];
    lines.extend(
        whole.entries().take(MAX_LISTED_DEVICES).map(|entry| describe_device(filter, entry)),
    );
    if total > MAX_LISTED_DEVICES {
        lines.push(format!("    and {} more, which --summary lists", total - MAX_LISTED_DEVICES));
    }
    lines.push("  If one is missing, `clprobe doctor` says why.".into());
    lines
}

/// One line about a device: its name, kind and address, and the conditions that it does not meet.
fn describe_device(filter: &Filter, entry: Entry) -> String {
    let device = entry.device;
    let mut facts = Vec::new();
    facts.extend(device.kind.map(json_name));
    facts.extend(device.pci_address.map(|address| format!("at {address}")));
    let unmet = filter.conditions.iter().filter(|condition| !condition.holds(entry));
    facts.extend(unmet.map(|condition| condition.why_unmet(entry)));
    let separator = if facts.is_empty() { "" } else { ": " };
    format!("    {}{separator}{}", device.title(), facts.join("; "))
}

/// Says why a `--prop` pattern selected no answer.
fn explain_unmatched_prop(pattern: &str) -> String {
    const MAX_LISTED_KEYS: usize = 5;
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
        let advice = match suggestion {
            Some(_) => did_you_mean(suggestion),
            None => "; `clprobe explain` lists them.".into(),
        };
        return format!("  No parameter has `{pattern}` in its name or label{advice}");
    }
    let more = if matching.len() > MAX_LISTED_KEYS { " and more" } else { "" };
    format!(
        "  `{pattern}` matches {}{more}, for which there is no answer here.",
        join(matching.iter().take(MAX_LISTED_KEYS), ", ")
    )
}
