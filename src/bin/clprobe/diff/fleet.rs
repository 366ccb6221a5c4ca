//! Sorts the reports of many machines, a *fleet*, into groups that have no differences.
//!
//! A thousand reports do not fit in memory, and comparing every pair would take too long. So the
//! work has two stages:
//!
//! 1. Each report is reduced to a [`Fingerprint`]. Reports with matching fingerprints form a
//!    *class*.
//! 2. One report of each class is read again and compared in full. Classes that show no difference
//!    are merged into a [`Group`]. That happens when one report merely records more than another,
//!    as `doctor --json` records more than `--json`.
//!
//! The largest group is the *baseline*, and each other group is described by how it differs from
//! the baseline.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use clprobe_model::catalog::Param;
use clprobe_model::report::{Answers, Device, Report, json_name};
use indexmap::IndexMap;

use super::facts::{self, Facts};
use super::rules::{are_nearly_same, size_from_host_memory};
use super::{Change, Comparer, Extent, Rules};
use crate::sameness::{Canonical, Normaliser};

/// The most reports that are kept in memory for later classes to be compared with.
const MAX_REPRESENTATIVES: usize = 32;

/// Reports that have no differences among them.
pub struct Group {
    /// The indexes of the reports' fingerprints, in ascending order.
    pub members: Vec<usize>,
    /// How the group differs from the baseline. This is empty for the baseline itself.
    pub changes: Vec<Change>,
}

/// A small summary of a report. Two reports with the same fingerprint have no difference, but
/// reports with different fingerprints may have none either.
pub struct Fingerprint {
    /// A hash of all that is compared, whatever the order of drivers, platforms and devices.
    contents: u64,
    /// The memory sizes that only need to be nearly the same, and so cannot be hashed. They are
    /// sorted by their parameter's key, and then by size.
    memory: Vec<u64>,
    /// A hash of how much the report records: its format, its selection and its tests.
    coverage: u64,
    /// Whether the report was made without `-a`, and was neither imported nor filtered. Two such
    /// reports with the same coverage really differ if their fingerprints do.
    is_exact: bool,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn hash_in_any_order(values: impl Iterator<Item = impl Hash>) -> u64 {
    values.map(hash).fold(0, u64::wrapping_add)
}

impl Fingerprint {
    pub fn of(report: &Report, ignored: &[String]) -> Self {
        let rules = Rules { ignored, extent: Extent::Fleet };
        let hash_facts = |facts: Facts| {
            let compared = facts.into_iter().filter(|(key, _)| !rules.ignores(key));
            hash_in_any_order(compared.map(|(key, fact)| (key, fact.compared)))
        };
        let normaliser = Normaliser::of([report]);
        let is_exact = Cell::new(true);
        let canonical = |answers: &Answers, param: &Param| {
            let value = normaliser.canonical(report, answers, param);
            if matches!(value, Canonical::Unpromised(_)) {
                is_exact.set(false);
            }
            value
        };
        let mut memory = Vec::new();
        let mut hash_device = |device: &Device| {
            let answers = hash_answers(&device.answers, rules, canonical, |param| {
                let Some(size) = size_from_host_memory(device, param) else { return false };
                memory.push((param.key, size));
                true
            });
            // Pairing the device with itself keeps all of its tests.
            (answers, hash_facts(facts::of_tests(device, device)))
        };
        let platforms = hash_in_any_order(report.platforms.iter().map(|platform| {
            let devices = hash_in_any_order(platform.devices.iter().map(&mut hash_device));
            let answers = hash_answers(&platform.answers, rules, canonical, |_| false);
            (answers, devices, hash_facts(facts::of_platform(report, platform)))
        }));
        let drivers = report
            .drivers
            .iter()
            .map(|driver| (driver.name(), hash_facts(facts::of_driver(driver))));
        let machine = [facts::of_host(report), facts::of_loader(report)].map(hash_facts);
        memory.sort_unstable();

        let tests = report.devices().map(|device| {
            (device.kernel.as_ref().map(|run| run.goal as u8), device.checks.is_some())
        });
        let tests: std::collections::BTreeSet<_> = tests.collect();
        let source = format!("{:?} {:?}", report.imported, report.selection);
        let coverage = hash((source, tests, report.redacted, json_name(report.loader.status)));
        Self {
            contents: hash((
                platforms,
                hash_in_any_order(drivers),
                machine,
                facts::finding_ids(report, rules),
            )),
            memory: memory.into_iter().map(|(_, size)| size).collect(),
            coverage,
            is_exact: is_exact.get() && report.imported.is_none() && report.selection.is_none(),
        }
    }

    fn has_similar_memory(&self, other: &Self) -> bool {
        self.memory.iter().zip(&other.memory).all(|(&one, &other)| are_nearly_same(one, other))
    }
}

/// Hashes the answers that `rules` compares. If `skips_value` returns true for a parameter, only
/// the parameter's key is hashed.
fn hash_answers(
    answers: &Answers,
    rules: Rules,
    canonical: impl Fn(&Answers, &Param) -> Canonical,
    mut skips_value: impl FnMut(&'static Param) -> bool,
) -> u64 {
    let compared = answers.iter().filter(|answer| rules.compares(answers.scope(), answer.param));
    hash_in_any_order(compared.map(|answer| {
        let value =
            if skips_value(answer.param) { None } else { Some(canonical(answers, answer.param)) };
        (answer.param.key, value)
    }))
}

/// Groups the indexes of matching fingerprints into classes, with the largest class first.
fn classes(fingerprints: &[Fingerprint]) -> Vec<Vec<usize>> {
    let mut by_hash: IndexMap<_, Vec<Vec<usize>>> = IndexMap::new();
    for (index, fingerprint) in fingerprints.iter().enumerate() {
        let classes = by_hash.entry((fingerprint.contents, fingerprint.coverage)).or_default();
        match classes
            .iter_mut()
            .find(|class| fingerprints[class[0]].has_similar_memory(fingerprint))
        {
            Some(class) => class.push(index),
            None => classes.push(vec![index]),
        }
    }
    let mut classes: Vec<Vec<usize>> = by_hash.into_values().flatten().collect();
    classes.sort_by_key(|class| (std::cmp::Reverse(class.len()), class[0]));
    classes
}

/// Returns the groups, with the largest first. `read` takes an index into `fingerprints`, and reads
/// that report again.
pub fn groups(
    fingerprints: &[Fingerprint],
    ignored: &[String],
    read: &dyn Fn(usize) -> Result<Report>,
) -> Result<Vec<Group>> {
    let mut classes = classes(fingerprints);
    let merger =
        ClassMerger { fingerprints, rules: Rules { ignored, extent: Extent::Fleet }, read };
    let mut groups = merger.merge(&classes)?;

    // Merging may have made another group the largest. The changes must be relative to that group,
    // so its classes move to the front and the merge is repeated.
    let largest = groups.iter().rev().max_by_key(|group| group.members.len());
    if let Some(largest) = largest.filter(|largest| largest.members.len() > groups[0].members.len())
    {
        classes.sort_by_key(|class| !largest.members.contains(&class[0]));
        groups = merger.merge(&classes)?;
    }
    if let Some((_baseline, others)) = groups.split_first_mut() {
        others.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    }
    for group in &mut groups {
        group.members.sort_unstable();
    }
    Ok(groups)
}

struct ClassMerger<'a> {
    fingerprints: &'a [Fingerprint],
    rules: Rules<'a>,
    read: &'a dyn Fn(usize) -> Result<Report>,
}

/// The report that stands for one class, kept for comparing with later classes.
struct Representative {
    /// The index of the group that the class has joined.
    group: usize,
    /// The fingerprint's coverage, or `None` if the fingerprint is not exact.
    coverage: Option<u64>,
    report: Report,
}

impl ClassMerger<'_> {
    /// Merges classes into groups. The first class starts group 0, the baseline.
    ///
    /// A class joins a group only if it is like every class in that group. Otherwise a report that
    /// records little would bring two different reports into one group.
    fn merge(&self, classes: &[Vec<usize>]) -> Result<Vec<Group>> {
        let mut groups: Vec<Group> = Vec::new();
        let mut held: Vec<Representative> = Vec::new();
        for class in classes {
            let report = (self.read)(class[0])?;
            let fingerprint = &self.fingerprints[class[0]];
            let coverage = fingerprint.is_exact.then_some(fingerprint.coverage);
            let held_of = |group: usize| held.iter().filter(move |held| held.group == group);
            // The changes from the first of the group's representatives that differs, if any does.
            let changes_from = |group| {
                let compare = |held: &Representative| {
                    Comparer::new(&held.report, &report, self.rules).compare_machines()
                };
                held_of(group).map(compare).find(|changes| !changes.is_empty()).unwrap_or_default()
            };
            let changes = changes_from(0);
            // Two exact classes with the same coverage are known to differ, so the full comparison
            // can be skipped for them.
            let may_join = |&group: &usize| {
                held_of(group).all(|held| coverage.is_none() || held.coverage != coverage)
                    && changes_from(group).is_empty()
            };
            let group = if changes.is_empty() {
                0
            } else {
                let mut candidates = held.iter().map(|held| held.group).skip(1);
                candidates.find(may_join).unwrap_or(groups.len())
            };
            if group == groups.len() {
                groups.push(Group { members: Vec::new(), changes });
            }
            groups[group].members.extend(class);
            if held.len() < MAX_REPRESENTATIVES {
                held.push(Representative { group, coverage, report });
            }
        }
        Ok(groups)
    }
}
