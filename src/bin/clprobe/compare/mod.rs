//! Builds the table that sets devices side by side, for `compare` and `--brief`. The devices may
//! come from different reports.
//!
//! A [`Row`] has one cell for each device, and knows whether the cells differ. An `Entry` is a
//! device together with its platform and its report. An *ability* is an optional part of OpenCL,
//! such as double precision. `render::compare` draws the table.

mod features;
pub mod highlights;

use clprobe_model::ability::Ability;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Param, Scope};
use clprobe_model::report::{Device, Entry, Lookup, Report, Value};
use clprobe_model::select::key::Key;
use indexmap::IndexMap;

use crate::sameness::{Canonical, Normaliser, differ, is_incidental};

/// Pairs in which the first parameter repeats the second in another form. The first gets a row only
/// if it differs and the second does not.
const REPEATED: [(&Param, &Param); 3] = [
    (NUMERIC_VERSION.param, VERSION.param),
    (ILS_WITH_VERSION.param, IL_VERSION.param),
    (BUILT_IN_KERNELS_WITH_VERSION.param, BUILT_IN_KERNELS.param),
];

/// Parameters that the table's heading or other rows already show. They get a row only if they
/// differ and no other row does.
const SHOWN_ELSEWHERE: [&Param; 5] = [
    NAME.param,
    IMAGE_SUPPORT.param,
    EXTENSIONS.param,
    EXTENSIONS_WITH_VERSION.param,
    OPENCL_C_FEATURES.param,
];

/// One property, with its value for each device.
pub struct Row<'a> {
    /// The title of the section that the row is in. The rows of `--brief` have none.
    pub section: Option<&'static str>,
    /// The row's name in JSON.
    pub key: String,
    pub label: String,
    /// `None` for a row that does not show a parameter, such as the row of one extension.
    pub param: Option<&'static Param>,
    /// One cell for each device, in the order of the entries.
    pub cells: Vec<Lookup<'a, Value>>,
    /// The form in which each cell is compared.
    compared: Vec<Canonical>,
    pub differs: bool,
}

impl<'a> Row<'a> {
    fn of(
        section: Option<&'static str>,
        key: Key,
        entries: &[Entry<'a>],
        normaliser: &Normaliser,
    ) -> Self {
        let mut cells = Vec::new();
        let mut compared = Vec::new();
        // If this parameter describes a main ability, an earlier row already says which devices
        // lack that ability. So this row compares only the devices that have it.
        let ability = Ability::MAIN
            .into_iter()
            .find(|ability| Some(ability.row().claim.param) == key.param());
        let has_ability =
            |entry: &Entry| ability.and_then(|ability| entry.device.has_ability(ability));
        let some_have_it = entries.iter().any(|entry| has_ability(entry) == Some(true));
        for entry in entries {
            let (cell, canonical) = if some_have_it && has_ability(entry) == Some(false) {
                (Lookup::NotApplicable, Canonical::Unknown)
            } else {
                cell(key, *entry, normaliser)
            };
            cells.push(cell);
            compared.push(canonical);
        }
        let differs = differ(&compared);
        let param = key.param();
        Self { section, key: key.name(), label: key.label(), param, cells, compared, differs }
    }

    /// Creates a row that does not show a parameter.
    fn derived(
        section: &'static str,
        key: String,
        label: String,
        cells: Vec<Lookup<'a, Value>>,
    ) -> Self {
        let compared: Vec<_> = cells.iter().map(Canonical::of_derived).collect();
        let differs = differ(&compared);
        Self { section: Some(section), key, label, param: None, cells, compared, differs }
    }

    /// Whether `--prop` with this pattern chooses the row.
    pub fn matches(&self, pattern: &str) -> bool {
        let pattern = clprobe_model::text::normalise_name(pattern);
        self.param.is_some_and(|param| param.matches(&pattern))
            || [&self.key, &self.label, self.section.unwrap_or_default()]
                .iter()
                .any(|text| clprobe_model::text::normalise_name(text).contains(&pattern))
    }
}

/// Returns one device's value for `key`, as it is shown and as it is compared.
fn cell<'a>(key: Key, entry: Entry<'a>, normaliser: &Normaliser) -> (Lookup<'a, Value>, Canonical) {
    let found = key.lookup(entry);
    let (answers, param) = match key {
        Key::Param(Scope::Device, param) => (&entry.device.answers, param),
        Key::Param(Scope::Platform, param) => (&entry.platform.answers, param),
        _ => return (found.clone(), Canonical::of_derived(&found)),
    };
    match (found, normaliser.canonical(entry.report, answers, param)) {
        // The device was not asked. The value follows from its OpenCL version, which has no query
        // for this parameter.
        (found @ Lookup::Value(_), _) if !answers.contains(param) => {
            let canonical = Canonical::of_derived(&found);
            (found, canonical)
        }
        // The reports cannot show that the device lacks the parameter, so the cell must not say
        // that it does.
        (Lookup::NotApplicable, Canonical::Unknown) => (Lookup::NotRecorded, Canonical::Unknown),
        both => both,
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

pub fn brief_rows<'a>(entries: &[Entry<'a>]) -> Vec<Row<'a>> {
    let normaliser = Normaliser::of(entries.iter().map(|entry| entry.report));
    brief_keys().into_iter().map(|key| Row::of(None, key, entries, &normaliser)).collect()
}

/// Returns the rows of `--brief`, then the other parameters by subject, and then the extensions and
/// features.
pub fn all_rows<'a>(entries: &[Entry<'a>]) -> Vec<Row<'a>> {
    let normaliser = Normaliser::of(entries.iter().map(|entry| entry.report));
    let mut rows = brief_rows(entries);
    let brief = brief_keys();
    for subject in Scope::Device.subjects() {
        for &param in subject.params {
            let key = Key::Param(Scope::Device, param);
            let is_answered = entries.iter().any(|entry| entry.device.answers.contains(param));
            if is_answered && !brief.contains(&key) && !is_incidental(param) {
                rows.push(Row::of(Some(subject.title), key, entries, &normaliser));
            }
        }
    }
    let feature_rows = features::rows(entries);
    let has_feature_rows = feature_rows.is_some();
    rows.extend(feature_rows.unwrap_or_default());
    remove_redundant_rows(&mut rows, has_feature_rows);
    rows
}

/// Removes the rows of [`REPEATED`] and [`SHOWN_ELSEWHERE`] that add nothing. `has_feature_rows`
/// says whether each extension and feature has a row of its own.
fn remove_redundant_rows(rows: &mut Vec<Row>, has_feature_rows: bool) {
    let is_shown_elsewhere = |param: &Param| {
        SHOWN_ELSEWHERE.contains(&param) && (has_feature_rows || !features::is_list(param))
    };
    let is_secondary = |row: &Row| row.param.is_some_and(is_shown_elsewhere);
    let another_differs = rows.iter().any(|row| row.differs && !is_secondary(row));
    let shown_by =
        |row: &Row| row.param.or(Ability::named(&row.key).map(|ability| ability.row().claim.param));
    let of_parameters = rows.iter().filter(|row| row.param.is_some() || row.section.is_none());
    let differing: Vec<_> = of_parameters.filter(|row| row.differs).filter_map(shown_by).collect();
    rows.retain(|row| match REPEATED.iter().find(|pair| Some(pair.0) == row.param) {
        Some((_, original)) => row.differs && !differing.contains(original),
        None => !is_secondary(row) || (row.differs && !another_differs),
    });
}

/// Groups the indexes of `entries` into the table's columns. Devices share a column if they have
/// the same name and status, and are the same in every row.
pub fn columns(entries: &[Entry], rows: &[Row]) -> Vec<Vec<usize>> {
    group_by(0..entries.len(), |&index| {
        let device = entries[index].device;
        let cells: Vec<_> = rows.iter().map(|row| &row.compared[index]).collect();
        (device.name(), device.is_usable(), device.same_as.is_some(), cells)
    })
}

/// Groups devices of one report that differ only in the parameters for which [`is_incidental`] is
/// true.
pub fn group_identical_devices<'a>(report: &Report, devices: &'a [Device]) -> Vec<Vec<&'a Device>> {
    let normaliser = Normaliser::of([report]);
    group_by(devices, |Device { answers, image_formats, .. }| {
        let params =
            answers.iter().map(|answer| answer.param).filter(|param| !is_incidental(param));
        let values: Vec<_> = params
            .map(|param| (param.code, normaliser.canonical(report, answers, param)))
            .collect();
        (values, format!("{:?}", (&answers.other_errors, image_formats)))
    })
}

/// Groups the items that have equal keys, in the order in which each key first occurs.
fn group_by<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}
