//! Looks for the variable, or the folder on the library path, that is the cause of a fault.
//!
//! The plain way is to try without everything, and then to bisect. But an environment can hold both
//! the culprit and something that the driver needs, and then leaving out everything does not help
//! either. So folders, and variables that look like a driver's, are first tried one by one. The
//! others are tried all together, and then in overlapping groups.

use clprobe_model::known;
use clprobe_model::report::{Aim, Change, Outcome, Purpose, Step, Trial, differences};
use clprobe_probe::discover::paths::libraries_in;
use clprobe_probe::sys::process::LIBRARY_PATH;

use super::fix::find_steps;
use super::run::{NO_KERNEL, Runner};
use crate::experiment::minimize::MANY_RUNS;

const MOST_TRIED_ALONE: usize = 12;

pub fn search_environment(runner: Runner, aim: Aim) -> Trial {
    let (likely, others) = removals(runner);
    let groups = groups_to_try(runner, &others, &aim);
    let singles = likely.iter().map(|removal| vec![removal.clone()]);
    let everything = [&likely[..], &others].concat();
    let mut candidates = Vec::from_iter(singles.chain([others, everything.clone()]));
    candidates.extend(groups);
    candidates.retain(|candidate| !candidate.is_empty());
    candidates.dedup();

    let mut trial = find_steps(runner, &candidates, aim, MANY_RUNS);
    if !trial.has(Outcome::Worked) {
        trial.purpose = Purpose::Search;
        trial.change = Change::search_among(everything.len());
    }
    trial
}

/// Each thing that could be left out: the likely ones, and the others.
fn removals(runner: Runner) -> (Vec<Step>, Vec<Step>) {
    let environment = runner.setup().environment;
    let names = environment.keys().filter_map(|name| name.to_str());
    let (likely, others): (Vec<_>, Vec<_>) = names
        .filter(|name| !known::is_essential(name) && *name != LIBRARY_PATH)
        .partition(|name| known::may_affect_drivers(name));
    let [mut likely, mut others] = [likely, others]
        .map(|names| Vec::from_iter(names.into_iter().map(|it| Step::Unset(it.into()))));
    let folders = libraries_in(std::env::var_os(LIBRARY_PATH)).into_iter();
    // On Windows that is `PATH`, which is long.
    (if cfg!(unix) { &mut likely } else { &mut others })
        .extend(folders.map(|folder| Step::RemoveFolder(folder.display().to_string())));
    others.extend(likely.drain(likely.len().min(MOST_TRIED_ALONE)..));
    (likely, others)
}

/// A kernel is slow to try. So quick listings first show which groups its device can do without.
fn groups_to_try(runner: Runner, others: &[Step], aim: &Aim) -> Vec<Vec<Step>> {
    let groups = overlapping_groups(others);
    if aim.device.is_none() {
        return groups;
    }
    let (system, before) = (runner.setup(), runner.report.device_summaries());
    let keeps_devices = |removals: &[Step]| {
        let setup = system.clone().with(&removals.iter().cloned().collect(), &system);
        setup.is_some_and(|it| {
            differences(&before, &runner.run(&it, NO_KERNEL).devices).0.is_empty()
        })
    };
    if keeps_devices(others) {
        return Vec::new();
    }
    let spare = Vec::from_iter(groups.into_iter().filter(|it| keeps_devices(it)).flatten());
    vec![others.iter().filter(|removal| spare.contains(removal)).cloned().collect()]
}

/// Splits n removals into 2√n groups, the rows and the columns of a square. Each is then in two
/// groups, so one needed variable cannot hide it. Variables with the same first word stay together,
/// since they configure one thing, and half of a configuration misleads.
fn overlapping_groups(removals: &[Step]) -> Vec<Vec<Step>> {
    let first_word = |removal: &Step| match removal {
        Step::Unset(name) => name.split('_').next().map(str::to_owned),
        _ => None,
    };
    let families = Vec::from_iter(removals.chunk_by(|a, b| first_word(a) == first_word(b)));
    if families.len() < 2 {
        return Vec::new();
    }
    let side = (families.len() - 1).isqrt() + 1;
    let rows = families.chunks(side).map(<[_]>::concat);
    let column = |first| families.iter().skip(first).step_by(side).copied().flatten().cloned();
    rows.chain((0..side).map(|first| column(first).collect())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needed_variable_hides_no_culprit() {
        let all = Vec::from_iter((0..23).map(|number| Step::Unset(format!("V{number}_X"))));
        let groups = overlapping_groups(&all);
        for culprit in &all {
            for needed in all.iter().filter(|other| *other != culprit) {
                assert!(groups.iter().any(|it| it.contains(culprit) && !it.contains(needed)));
            }
        }
    }
}
