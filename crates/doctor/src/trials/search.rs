//! Looks for the environment variable, or the folder on the library path, that causes a fault.
//!
//! The obvious way is to try without everything, and then to bisect. But an environment can hold
//! both the culprit and something that the driver needs, and then leaving out everything does not
//! help. So variables that look like a driver's, and on Unix the folders, are first tried one by
//! one. The others are tried all together, and then in overlapping groups.

use clprobe_model::known;
use clprobe_model::report::{Aim, Change, Outcome, Purpose, Step, Trial, differences};
use clprobe_probe::discover::paths::split_path_list;
use clprobe_probe::sys::process::LIBRARY_PATH;

use super::fix::find_steps;
use super::run::{NO_KERNEL, Runner};
use crate::experiment::minimize::MANY_RUNS;

/// How many of the likely removals are tried one by one. Any more are treated as unlikely.
const MAX_TRIED_ALONE: usize = 12;

/// Searches for the smallest set of removals that achieves `aim`. If there is none, the trial
/// records only how many things were tried, since their names could be private.
pub fn search_environment(runner: Runner, aim: Aim) -> Trial {
    let (likely, others) = removals(runner);
    let groups = groups_to_try(runner, &others, &aim);
    let singles = likely.iter().map(|removal| vec![removal.clone()]);
    let everything = [&likely[..], &others].concat();
    let mut candidates: Vec<_> = singles.chain([others, everything.clone()]).collect();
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

/// A step for each variable or folder that could be left out, as two lists: the likely causes, and
/// the others.
fn removals(runner: Runner) -> (Vec<Step>, Vec<Step>) {
    let environment = runner.setup().environment;
    let names = environment.keys().filter_map(|name| name.to_str());
    let (likely, others): (Vec<_>, Vec<_>) = names
        .filter(|name| !known::is_essential(name) && *name != LIBRARY_PATH)
        .partition(|name| known::may_affect_drivers(name));
    let unset = |name: &str| Step::Unset(name.into());
    let mut likely: Vec<_> = likely.into_iter().map(unset).collect();
    let mut others: Vec<_> = others.into_iter().map(unset).collect();
    let folders = split_path_list(std::env::var_os(LIBRARY_PATH)).into_iter();
    let folders = folders.map(|folder| Step::RemoveFolder(folder.display().to_string()));
    if cfg!(unix) {
        likely.extend(folders);
    } else {
        // On Windows the library path is `PATH`, which is too long to try folder by folder.
        others.extend(folders);
    }
    if likely.len() > MAX_TRIED_ALONE {
        others.extend(likely.drain(MAX_TRIED_ALONE..));
    }
    (likely, others)
}

/// Groups of the unlikely removals, to try in case removing them all also removes something that
/// the driver needs.
///
/// If the aim is a passing kernel, each try is slow. So quick runs that only list the devices first
/// show which groups can be removed without losing a device, and those are merged into one group.
/// If no removal loses a device, no group is needed.
fn groups_to_try(runner: Runner, others: &[Step], aim: &Aim) -> Vec<Vec<Step>> {
    let groups = overlapping_groups(others);
    if !aim.needs_kernel() {
        return groups;
    }
    let system = runner.setup();
    let before = runner.report.device_summaries();
    let keeps_devices = |removals: &[Step]| {
        let setup = system.clone().with(&removals.iter().cloned().collect(), &system);
        let Some(setup) = setup else { return false };
        let (lost, _) = differences(&before, &runner.run(&setup, NO_KERNEL).devices);
        lost.is_empty()
    };
    if keeps_devices(others) {
        return Vec::new();
    }
    let spare: Vec<_> = groups.into_iter().filter(|group| keeps_devices(group)).flatten().collect();
    vec![others.iter().filter(|removal| spare.contains(removal)).cloned().collect()]
}

/// Splits n removals into about 2√n groups, which are the rows and the columns of a square.
///
/// Each removal is then in two groups that share nothing else. So a variable that the driver needs
/// can spoil at most one of the culprit's two groups. Variables with the same first word take one
/// cell together, because they configure one thing, and half of a configuration gives misleading
/// results.
fn overlapping_groups(removals: &[Step]) -> Vec<Vec<Step>> {
    let first_word = |removal: &Step| match removal {
        Step::Unset(name) => name.split('_').next().map(str::to_owned),
        _ => None,
    };
    let belong_together =
        |a: &Step, b: &Step| first_word(a).is_some() && first_word(a) == first_word(b);
    let families: Vec<_> = removals.chunk_by(belong_together).collect();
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
    fn some_group_has_the_culprit_without_the_needed_variable_or_folder() {
        let variables = (0..14).map(|number| Step::Unset(format!("V{number}_X")));
        let folders = (0..9).map(|number| Step::RemoveFolder(format!("folder{number}")));
        let all: Vec<_> = variables.chain(folders).collect();
        let groups = overlapping_groups(&all);
        for culprit in &all {
            for needed in all.iter().filter(|other| *other != culprit) {
                assert!(
                    groups.iter().any(|group| group.contains(culprit) && !group.contains(needed))
                );
            }
        }
    }
}
