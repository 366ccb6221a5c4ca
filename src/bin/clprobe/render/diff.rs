//! Draws the result of `diff`: the changes between two reports, or the groups among many.
//!
//! The functions that return strings are shared with the Markdown output.

use clprobe_model::report::{DeviceId, Value, json_name};
use clprobe_model::text::{count, join};
use indexmap::IndexMap;
use serde::Serialize;

use super::page::{BAD, BOLD, GOOD, PLAIN, Page, WARN};
use super::value;
use crate::diff::{Change, ChangeKind, Place, Subject};

/// Formats device numbers, with runs of three or more as ranges, as in `0:0 to 0:7, 1:0`.
pub fn id_ranges(ids: &[DeviceId]) -> String {
    let runs =
        ids.chunk_by(|a, b| a.platform == b.platform && b.device.checked_sub(a.device) == Some(1));
    let ranges = runs.map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => join(run, ", "),
    });
    join(ranges, ", ")
}

/// The changes that are shown under one title. The title names the thing that changed, or several
/// devices that changed in the same way.
pub struct Section<'a> {
    pub kind: ChangeKind,
    pub title: String,
    /// Each distinct change once. The change for something that was added or removed has no key.
    pub changes: Vec<&'a Change>,
}

/// Groups the changes by the thing that changed. A change that several devices of the same name
/// share is shown once.
pub fn sections(changes: &[Change]) -> Vec<Section<'_>> {
    let mut by_content: IndexMap<String, (&Change, Vec<&Place>)> = IndexMap::new();
    for (index, change) in changes.iter().enumerate() {
        let Place { subject, name, .. } = &change.place;
        // Changes with equal strings are merged. Only devices are merged, so anything else gets a
        // unique string.
        let content = match subject {
            Subject::Device => format!(
                "{:?}",
                (change.change, name, &change.key, exact_sides(change), items(change))
            ),
            _ => index.to_string(),
        };
        by_content.entry(content).or_insert((change, Vec::new())).1.push(&change.place);
    }
    let mut sections: IndexMap<(u8, String), Section> = IndexMap::new();
    for (change, places) in by_content.into_values() {
        let (kind, title) = (change.change, title(&places));
        let section = Section { kind, title: title.clone(), changes: Vec::new() };
        sections.entry((kind as u8, title)).or_insert(section).changes.push(change);
    }
    sections.into_values().collect()
}

/// The title for these places, which must all have the same subject and the same name.
fn title(places: &[&Place]) -> String {
    let Place { subject, name, old_id, new_id } = places[0];
    if places.len() > 1 {
        let ids = places.iter().filter_map(|place| place.new_id.as_ref().or(place.old_id.as_ref()));
        let mut ids: Vec<DeviceId> = ids.flat_map(|id| id.parse()).collect();
        ids.sort_unstable();
        return format!("devices {}: {name}", id_ranges(&ids));
    }
    let id = match (old_id, new_id) {
        (Some(old), Some(new)) if old != new => format!(" {old} -> {new}"),
        (Some(id), _) | (_, Some(id)) => format!(" {id}"),
        (None, None) => String::new(),
    };
    match subject {
        Subject::Host | Subject::Loader => json_name(subject),
        _ => format!("{}{id}: {name}", json_name(subject)),
    }
}

/// Formats the old value and the new value.
pub fn sides(change: &Change) -> [String; 2] {
    let [old, new] = format_sides(change, |value| match change.param {
        Some(param) => value::line(param, value),
        None => value.to_string(),
    });
    // Rounding or trimming may hide the difference, and then the exact values are shown.
    if old == new { exact_sides(change) } else { [old, new] }
}

fn exact_sides(change: &Change) -> [String; 2] {
    format_sides(change, |value| match value {
        Value::Text(text) => format!("\"{text}\""),
        _ => value.to_string(),
    })
}

fn format_sides(change: &Change, format_value: impl Fn(&Value) -> String) -> [String; 2] {
    [(&change.old, &change.old_error), (&change.new, &change.new_error)].map(|side| match side {
        (Some(value), _) => format_value(value),
        (None, Some(error)) => format!("error ({error})"),
        (None, None) => "absent".into(),
    })
}

/// Formats the removed items and the added items of a set, in that order.
pub fn items(change: &Change) -> [Vec<String>; 2] {
    [&change.removed, &change.added].map(|items| {
        items.iter().flatten().filter_map(|item| Some(value::item(change.param?, item))).collect()
    })
}

pub fn total(sections: &[Section]) -> String {
    match sections.iter().map(|section| section.changes.len()).sum() {
        0 => "No differences.".into(),
        changes => format!("{}.", count(changes, "difference")),
    }
}

pub fn draw_changes(page: &mut Page, changes: &[Change]) {
    let sections = sections(changes);
    for section in &sections {
        page.gap();
        draw_section(page, 0, section);
    }
    page.gap();
    page.paragraph(0, BOLD, &total(&sections));
}

fn draw_section(page: &mut Page, indent: usize, section: &Section) {
    const WIDEST_KEY_COLUMN: usize = 40;
    let sign = match section.kind {
        ChangeKind::Added => (GOOD, "+"),
        ChangeKind::Removed => (BAD, "-"),
        ChangeKind::Changed => (WARN, "~"),
    };
    page.labelled(indent, sign, 2, (BOLD, &section.title));
    let keyed = section.changes.iter().filter_map(|change| Some((change, change.key.as_deref()?)));
    let widths = keyed.clone().map(|(_, key)| key.len() + 2);
    let width = widths.filter(|&width| width <= WIDEST_KEY_COLUMN).max().unwrap_or(0);
    for (change, key) in keyed {
        if change.added.is_none() {
            let values = sides(change).join(" -> ");
            page.labelled(indent + 4, (PLAIN, key), width.max(key.len() + 2), (PLAIN, &values));
            continue;
        }
        page.paragraph(indent + 4, PLAIN, key);
        for (items, sign) in items(change).iter().zip([(BAD, "-"), (GOOD, "+")]) {
            for item in items {
                page.labelled(indent + 6, sign, 2, (PLAIN, item));
            }
        }
    }
}

/// A group of reports that are alike, as `diff --json` prints it. The first group is the
/// *baseline*, and `changes` says how a group differs from it.
#[derive(Serialize)]
pub struct NamedGroup {
    pub reports: Vec<String>,
    pub changes: Vec<Change>,
}

impl NamedGroup {
    /// Returns a lead such as "27 reports alike (the baseline):", and the reports' names. For the
    /// baseline, only the first few reports are named.
    pub fn heading(&self) -> (String, String) {
        const MAX_BASELINE_NAMES: usize = 5;
        let size = self.reports.len();
        if !self.changes.is_empty() {
            let verb = if size == 1 { "differs" } else { "differ" };
            return (format!("{} {verb}:", count(size, "report")), self.reports.join(", "));
        }
        let mut names = join(self.reports.iter().take(MAX_BASELINE_NAMES), ", ");
        if size > MAX_BASELINE_NAMES {
            names += &format!(" and {} more", size - MAX_BASELINE_NAMES);
        }
        let lead = if size == 1 { "1 report".into() } else { format!("{size} reports alike") };
        (format!("{lead} (the baseline):"), names)
    }
}

pub fn total_of_groups(groups: &[NamedGroup]) -> String {
    let reports = count(groups.iter().map(|group| group.reports.len()).sum(), "report");
    match groups.len() {
        1 => format!("No differences among {reports}."),
        number => format!("{reports} in {}.", count(number, "group")),
    }
}

pub fn draw_groups(page: &mut Page, groups: &[NamedGroup]) {
    for group in groups {
        let (lead, names) = group.heading();
        page.gap();
        page.paragraph(0, BOLD, &format!("{lead} {names}"));
        for section in &sections(&group.changes) {
            draw_section(page, 2, section);
        }
    }
    page.gap();
    page.paragraph(0, BOLD, &total_of_groups(groups));
}
