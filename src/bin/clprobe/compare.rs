//! Sets devices side by side, whatever machines they are from.

use std::collections::{BTreeSet, HashSet};

use clprobe_model::ability::Ability;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Param, Scope};
use clprobe_model::report::{Device, Entry, ImportFormat, Lookup, Set, Value, json_name};
use clprobe_model::select::key::{Key, list_for};
use indexmap::IndexMap;

use crate::diff::tells_twins_apart;
use crate::diff::values::{format_of, is_never_compared, is_set, records, without_lost_details};

/// These repeat another parameter, or have rows of their own in the last section.
const REPEATED: [&Param; 7] = [
    NAME.param,
    NUMERIC_VERSION.param,
    EXTENSIONS.param,
    EXTENSIONS_WITH_VERSION.param,
    OPENCL_C_FEATURES.param,
    ILS_WITH_VERSION.param,
    BUILT_IN_KERNELS_WITH_VERSION.param,
];

pub struct Row<'a> {
    /// The title that it stands under. The rows of `--brief` have none.
    pub section: Option<&'static str>,
    pub key: String,
    pub label: String,
    pub param: Option<&'static Param>,
    /// One for each device.
    pub cells: Vec<Lookup<'a, Value>>,
    /// What must be equal in each cell. A value that is not recorded differs from nothing.
    compared: Vec<Option<String>>,
}

impl<'a> Row<'a> {
    fn of(
        section: Option<&'static str>,
        key: Key,
        entries: &[Entry<'a>],
        formats: &[ImportFormat],
    ) -> Self {
        let param = key.param();
        let cells = entries.iter().map(|&entry| match (key.lookup(entry), param) {
            // Nothing says which drivers have an optional one, so its absence shows little.
            (Lookup::NotApplicable, Some(it)) if it.optional && !records(entry.report, it) => {
                Lookup::NotRecorded
            }
            (cell, _) => cell,
        });
        let mut row =
            Self::new(section, (key.name(), key.label()), param, cells.collect(), formats);
        // The first block says who lacks a capability. Its details differ only among the others.
        if let Some(ability) =
            Ability::MAIN.into_iter().find(|it| Some(it.row().claim.param) == param)
        {
            for (index, entry) in entries.iter().enumerate() {
                if entry.device.has_ability(ability) == Some(false) {
                    (row.cells[index], row.compared[index]) = (Lookup::NotApplicable, None);
                }
            }
        }
        row
    }

    fn new(
        section: Option<&'static str>,
        (key, label): (String, String),
        param: Option<&'static Param>,
        cells: Vec<Lookup<'a, Value>>,
        formats: &[ImportFormat],
    ) -> Self {
        let compared = cells.iter().map(|cell| match (cell, param) {
            (Lookup::Value(value), Some(param)) => {
                let value = without_lost_details(formats, param, value);
                let mut items =
                    Vec::from_iter(value.items().iter().map(|it| it.to_string().trim().to_owned()));
                if is_set(param) {
                    items.sort_unstable();
                }
                Some(items.join(","))
            }
            (Lookup::Value(value), None) => Some(value.to_string()),
            (Lookup::Failed(failure), _) => Some(json_name(&failure.error)),
            (Lookup::NotApplicable, _) => Some(String::new()),
            (Lookup::NotRecorded, _) => None,
        });
        Self { section, key, label, param, compared: compared.collect(), cells }
    }

    pub fn differs(&self) -> bool {
        self.distinct_values() > 1
    }

    pub fn distinct_values(&self) -> usize {
        HashSet::<_>::from_iter(self.compared.iter().flatten()).len()
    }

    /// Whether `--prop` with this pattern chooses it.
    pub fn matches(&self, pattern: &str) -> bool {
        let pattern = clprobe_model::text::fold(pattern);
        self.param.is_some_and(|param| param.matches(&pattern))
            || [&self.key, &self.label, self.section.unwrap_or_default()]
                .iter()
                .any(|it| clprobe_model::text::fold(it).contains(&pattern))
    }
}

/// What `--brief` shows, in order.
pub fn brief_keys() -> Vec<Key> {
    let params = [
        DRIVER_VERSION.param,
        MAX_COMPUTE_UNITS.param,
        MAX_CLOCK_FREQUENCY.param,
        GLOBAL_MEM_SIZE.param,
        MAX_MEM_ALLOC_SIZE.param,
        LOCAL_MEM_SIZE.param,
        MAX_WORK_GROUP_SIZE.param,
    ];
    let what_it_is = [
        Key::Derived("kind"),
        Key::Derived("opencl_version"),
        Key::Param(Scope::Platform, PLATFORM_NAME.param),
    ];
    let params = params.map(|param| Key::Param(Scope::Device, param));
    what_it_is.into_iter().chain(params).chain(Ability::MAIN.map(Key::Ability)).collect()
}

fn formats(entries: &[Entry]) -> Vec<ImportFormat> {
    let mut formats = Vec::from_iter(entries.iter().filter_map(|entry| format_of(entry.report)));
    formats.dedup();
    formats
}

pub fn brief_rows<'a>(entries: &[Entry<'a>]) -> Vec<Row<'a>> {
    let formats = formats(entries);
    brief_keys().into_iter().map(|key| Row::of(None, key, entries, &formats)).collect()
}

/// The rows of `--brief`, then the parameters by subject, and then the extensions and features.
pub fn all_rows<'a>(entries: &[Entry<'a>]) -> Vec<Row<'a>> {
    let (mut rows, brief, formats) = (brief_rows(entries), brief_keys(), formats(entries));
    for subject in Scope::Device.subjects() {
        for &param in subject.params {
            let key = Key::Param(Scope::Device, param);
            let is_shown =
                brief.contains(&key) || REPEATED.contains(&param) || param == IMAGE_SUPPORT.param;
            let is_answered = entries.iter().any(|entry| entry.device.answers.contains(param));
            if is_answered && !is_shown && !is_incidental(param) {
                rows.push(Row::of(Some(subject.title), key, entries, &formats));
            }
        }
    }
    rows.extend(feature_rows("Extensions", "cl_", entries));
    rows.extend(feature_rows("OpenCL C features", "__opencl_c_", entries));
    rows
}

/// A row for each name in the list that holds the names with this prefix.
fn feature_rows<'a>(title: &'static str, prefix: &str, entries: &[Entry<'a>]) -> Vec<Row<'a>> {
    let names_in = |list: Set<'a>| BTreeSet::from_iter(list.names().map(str::trim));
    let lists =
        Vec::from_iter(entries.iter().map(|entry| list_for(entry.device, prefix).map(names_in)));
    let rows = BTreeSet::from_iter(lists.iter().flatten().flatten()).into_iter().map(|&name| {
        let cells = lists.iter().zip(entries).map(|(list, entry)| match list {
            // An older device may well have what OpenCL 3.0 calls a feature.
            Some(_) if name.starts_with("__") && entry.device.get(OPENCL_C_FEATURES).is_none() => {
                Lookup::NotApplicable
            }
            Some(list) => Lookup::Value(Value::Bool(list.contains(name))),
            None => Lookup::NotRecorded,
        });
        Row::new(Some(title), (name.into(), name.into()), None, cells.collect(), &[])
    });
    rows.collect()
}

/// An identifier, an address or a reading, which differs even between two cards of one model.
pub fn is_incidental(param: &Param) -> bool {
    tells_twins_apart(param) || is_never_compared(param)
}

/// The indexes of `entries`, with those that are the same in every row together.
pub fn columns(entries: &[Entry], rows: &[Row]) -> Vec<Vec<usize>> {
    group_by(0..entries.len(), |&index| {
        let device = entries[index].device;
        let cells = Vec::from_iter(rows.iter().map(|row| &row.compared[index]));
        (device.name(), device.is_usable(), device.same_as.is_some(), cells)
    })
}

/// The devices, with those that differ only in what [`is_incidental`] together.
pub fn identical(devices: &[Device]) -> Vec<Vec<&Device>> {
    group_by(devices, |device| {
        let answers = device.answers.iter().filter(|answer| !is_incidental(answer.param));
        let answers = Vec::from_iter(answers.map(|answer| (answer.param.code, &answer.result)));
        format!("{:?}", (answers, &device.answers.other_errors, &device.image_formats))
    })
}

fn group_by<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    items.into_iter().for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups.into_values().collect()
}
