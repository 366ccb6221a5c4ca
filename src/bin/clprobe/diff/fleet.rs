//! Sorts many reports into groups that are alike.
//!
//! A thousand reports do not fit in memory, and comparing each with each would take too long. So
//! each report is first boiled down to a [`Fingerprint`], and those with equal ones form a *class*.
//! Only one report of each class is then read again and compared in full. Classes can still be
//! alike, when one records more than another, as `doctor --json` does beside `--json`.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use clprobe_model::catalog::Param;
use clprobe_model::report::{Answers, Device, Report, json_name};
use indexmap::IndexMap;

use super::facts::{self, Facts};
use super::rules::{are_nearly_same, share_of_host_memory};
use super::{Change, Comparer, Extent, Rules};
use crate::sameness::{Basis, Canonical};

/// How many reports are kept at hand, so that later classes can join their groups.
const MOST_HELD: usize = 32;

pub struct Group {
    /// Indexes of the reports, in order.
    pub members: Vec<usize>,
    /// How it differs from the baseline.
    pub changes: Vec<Change>,
}

/// Two reports with the same fingerprint have no difference.
pub struct Fingerprint {
    /// A hash of all that is compared, whatever the order of drivers, platforms and devices.
    contents: u64,
    /// The sizes that need only be nearly the same.
    memory: Vec<u64>,
    /// A hash of how much the report records: its format, its selection and its tests.
    coverage: u64,
    /// Whether the report has just the answers that its devices promise, and says all about its
    /// machine. Two such reports with the same coverage differ if their fingerprints do.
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
        let (report, rules) = (&report, Rules { ignored, extent: Extent::Fleet });
        let hash_facts = |facts: Facts| {
            let compared = facts.into_iter().filter(|(key, _)| !rules.ignores(key));
            hash_in_any_order(compared.map(|(key, fact)| (key, fact.compared)))
        };
        let (basis, is_exact) = (Basis::of([*report]), Cell::new(true));
        let canonical = |answers: &Answers, param: &Param| {
            let value = basis.canonical(report, answers, param);
            is_exact.set(is_exact.get() && !matches!(value, Canonical::Unpromised(_)));
            value
        };
        let mut memory = Vec::new();
        let mut hash_device = |device: &Device| {
            let answers = hash_answers(&device.answers, rules, canonical, |param| {
                share_of_host_memory(device, param)
                    .map(|size| memory.push((param.key, size)))
                    .is_some()
            });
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

    fn has_memory_of(&self, other: &Self) -> bool {
        self.memory.iter().zip(&other.memory).all(|(&one, &other)| are_nearly_same(one, other))
    }
}

/// A parameter that `is_set_apart` takes counts by its key alone.
fn hash_answers(
    answers: &Answers,
    rules: Rules,
    canonical: impl Fn(&Answers, &Param) -> Canonical,
    mut is_set_apart: impl FnMut(&'static Param) -> bool,
) -> u64 {
    let compared = answers.iter().filter(|answer| rules.compares(answers.scope(), answer.param));
    hash_in_any_order(compared.map(|answer| {
        let value = (!is_set_apart(answer.param)).then(|| canonical(answers, answer.param));
        (answer.param.key, value)
    }))
}

/// The groups, with the largest first. `read` gives the report with an index once more.
pub fn groups(
    fingerprints: &[Fingerprint],
    ignored: &[String],
    read: &dyn Fn(usize) -> Result<Report>,
) -> Result<Vec<Group>> {
    let mut by_hash: IndexMap<_, Vec<Vec<usize>>> = IndexMap::new();
    for (index, fingerprint) in fingerprints.iter().enumerate() {
        let classes = by_hash.entry((fingerprint.contents, fingerprint.coverage)).or_default();
        match classes.iter_mut().find(|class| fingerprints[class[0]].has_memory_of(fingerprint)) {
            Some(class) => class.push(index),
            None => classes.push(vec![index]),
        }
    }
    let mut classes: Vec<Vec<usize>> = by_hash.into_values().flatten().collect();
    classes.sort_by_key(|class| (std::cmp::Reverse(class.len()), class[0]));
    let sorter = Sorter { fingerprints, rules: Rules { ignored, extent: Extent::Fleet }, read };
    let mut groups = sorter.join_classes(&classes)?;

    // Joining may have made another group the largest, and the changes must be against that one.
    let largest = groups.iter().rev().max_by_key(|group| group.members.len());
    if let Some(largest) = largest.filter(|largest| largest.members.len() > groups[0].members.len())
    {
        classes.sort_by_key(|class| !largest.members.contains(&class[0]));
        groups = sorter.join_classes(&classes)?;
    }
    if let Some((_baseline, others)) = groups.split_first_mut() {
        others.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    }
    groups.iter_mut().for_each(|group| group.members.sort_unstable());
    Ok(groups)
}

struct Sorter<'a> {
    fingerprints: &'a [Fingerprint],
    rules: Rules<'a>,
    read: &'a dyn Fn(usize) -> Result<Report>,
}

/// One report of a class.
struct Held {
    group: usize,
    /// The coverage, if the fingerprint is exact.
    coverage: Option<u64>,
    report: Report,
}

impl Sorter<'_> {
    /// The first class starts the baseline. A class joins a group only if it is like every class in
    /// it, or else a report that says little would make two different ones look alike.
    fn join_classes(&self, classes: &[Vec<usize>]) -> Result<Vec<Group>> {
        let (mut groups, mut held): (Vec<Group>, Vec<Held>) = (Vec::new(), Vec::new());
        for class in classes {
            let (report, fingerprint) = ((self.read)(class[0])?, &self.fingerprints[class[0]]);
            let coverage = fingerprint.is_exact.then_some(fingerprint.coverage);
            let held_of = |group: usize| held.iter().filter(move |held| held.group == group);
            let changes_from = |group| {
                let compare =
                    |held: &Held| Comparer::new(&held.report, &report, self.rules).of_machines();
                held_of(group).map(compare).find(|changes| !changes.is_empty()).unwrap_or_default()
            };
            let changes = changes_from(0);
            // Exact classes with the same coverage are apart because they differ.
            let may_join = |&group: &usize| {
                held_of(group).all(|held| coverage.is_none() || held.coverage != coverage)
                    && changes_from(group).is_empty()
            };
            let group = match changes.is_empty() {
                true => 0,
                false => held
                    .iter()
                    .map(|held| held.group)
                    .skip(1)
                    .find(may_join)
                    .unwrap_or(groups.len()),
            };
            if group == groups.len() {
                groups.push(Group { members: Vec::new(), changes });
            }
            groups[group].members.extend(class);
            if held.len() < MOST_HELD {
                held.push(Held { group, coverage, report });
            }
        }
        Ok(groups)
    }
}
