//! Sets devices side by side, whatever machines they are from.

mod features;
pub mod highlights;

use clprobe_model::ability::Ability;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Param, Scope};
use clprobe_model::report::{Device, Entry, Lookup, Report, Value};
use clprobe_model::select::key::Key;
use indexmap::IndexMap;

use crate::sameness::{Basis, Canonical, differ, is_incidental};

/// The first parameter of each pair repeats the second. It gets a row only if it alone differs.
const REPEATED: [(&Param, &Param); 3] = [
    (NUMERIC_VERSION.param, VERSION.param),
    (ILS_WITH_VERSION.param, IL_VERSION.param),
    (BUILT_IN_KERNELS_WITH_VERSION.param, BUILT_IN_KERNELS.param),
];

/// The heading or other rows show these. They get a row only if no other row differs.
const SHOWN_ELSEWHERE: [&Param; 5] = [
    NAME.param,
    IMAGE_SUPPORT.param,
    EXTENSIONS.param,
    EXTENSIONS_WITH_VERSION.param,
    OPENCL_C_FEATURES.param,
];

pub struct Row<'a> {
    /// The title that it stands under. The rows of `--brief` have none.
    pub section: Option<&'static str>,
    pub key: String,
    pub label: String,
    pub param: Option<&'static Param>,
    /// One for each device.
    pub cells: Vec<Lookup<'a, Value>>,
    compared: Vec<Canonical>,
    pub differs: bool,
}

impl<'a> Row<'a> {
    fn of(section: Option<&'static str>, key: Key, entries: &[Entry<'a>], basis: &Basis) -> Self {
        let (mut cells, mut compared) = (Vec::new(), Vec::new());
        // The first rows say who lacks an ability. Its details differ only among the others.
        let ability =
            Ability::MAIN.into_iter().find(|it| Some(it.row().claim.param) == key.param());
        let has_ability = |entry: &Entry| ability.and_then(|it| entry.device.has_ability(it));
        let some_have_it = entries.iter().any(|entry| has_ability(entry) == Some(true));
        for entry in entries {
            let (cell, canonical) = if some_have_it && has_ability(entry) == Some(false) {
                (Lookup::NotApplicable, Canonical::Unknown)
            } else {
                cell(key, *entry, basis)
            };
            cells.push(cell);
            compared.push(canonical);
        }
        let (differs, param) = (differ(&compared), key.param());
        Self { section, key: key.name(), label: key.label(), param, cells, compared, differs }
    }

    /// A row that is no parameter's.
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

    /// Whether `--prop` with this pattern chooses it.
    pub fn matches(&self, pattern: &str) -> bool {
        let pattern = clprobe_model::text::fold(pattern);
        self.param.is_some_and(|param| param.matches(&pattern))
            || [&self.key, &self.label, self.section.unwrap_or_default()]
                .iter()
                .any(|it| clprobe_model::text::fold(it).contains(&pattern))
    }
}

fn cell<'a>(key: Key, entry: Entry<'a>, basis: &Basis) -> (Lookup<'a, Value>, Canonical) {
    let found = key.lookup(entry);
    let (answers, param) = match key {
        Key::Param(Scope::Device, param) => (&entry.device.answers, param),
        Key::Param(Scope::Platform, param) => (&entry.platform.answers, param),
        _ => return (found.clone(), Canonical::of_derived(&found)),
    };
    match (found, basis.canonical(entry.report, answers, param)) {
        // The value follows from the device's OpenCL version, which has no query for it.
        (found @ Lookup::Value(_), _) if !answers.contains(param) => {
            let canonical = Canonical::of_derived(&found);
            (found, canonical)
        }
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
    let basis = Basis::of(entries.iter().map(|entry| entry.report));
    brief_keys().into_iter().map(|key| Row::of(None, key, entries, &basis)).collect()
}

/// The rows of `--brief`, then the parameters by subject, and then the extensions and features.
pub fn all_rows<'a>(entries: &[Entry<'a>]) -> Vec<Row<'a>> {
    let basis = Basis::of(entries.iter().map(|entry| entry.report));
    let (mut rows, brief) = (brief_rows(entries), brief_keys());
    for subject in Scope::Device.subjects() {
        for &param in subject.params {
            let key = Key::Param(Scope::Device, param);
            let is_answered = entries.iter().any(|entry| entry.device.answers.contains(param));
            if is_answered && !brief.contains(&key) && !is_incidental(param) {
                rows.push(Row::of(Some(subject.title), key, entries, &basis));
            }
        }
    }
    let feature_rows = features::rows(entries);
    let has_feature_rows = feature_rows.is_some();
    rows.extend(feature_rows.unwrap_or_default());

    let is_shown_elsewhere = |param: &Param| {
        SHOWN_ELSEWHERE.contains(&param) && (has_feature_rows || !features::is_list(param))
    };
    let is_spare = |row: &Row| row.param.is_some_and(is_shown_elsewhere);
    let another_differs = rows.iter().any(|row| row.differs && !is_spare(row));
    let shown_by =
        |row: &Row| row.param.or(Ability::named(&row.key).map(|it| it.row().claim.param));
    let of_parameters = rows.iter().filter(|row| row.param.is_some() || row.section.is_none());
    let differing: Vec<_> = of_parameters.filter(|row| row.differs).filter_map(shown_by).collect();
    rows.retain(|row| match REPEATED.iter().find(|pair| Some(pair.0) == row.param) {
        Some((_, original)) => row.differs && !differing.contains(original),
        None => !is_spare(row) || (row.differs && !another_differs),
    });
    rows
}

/// The indexes of `entries`, with those that are the same in every row together.
pub fn columns(entries: &[Entry], rows: &[Row]) -> Vec<Vec<usize>> {
    group_by(0..entries.len(), |&index| {
        let device = entries[index].device;
        let cells: Vec<_> = rows.iter().map(|row| &row.compared[index]).collect();
        (device.name(), device.is_usable(), device.same_as.is_some(), cells)
    })
}

/// The devices of one report, with those that differ only in what [`is_incidental`] together.
pub fn identical<'a>(report: &Report, devices: &'a [Device]) -> Vec<Vec<&'a Device>> {
    let basis = Basis::of([report]);
    group_by(devices, |Device { answers, image_formats, .. }| {
        let params =
            answers.iter().map(|answer| answer.param).filter(|param| !is_incidental(param));
        let values: Vec<_> =
            params.map(|it| (it.code, basis.canonical(report, answers, it))).collect();
        (values, format!("{:?}", (&answers.other_errors, image_formats)))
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
