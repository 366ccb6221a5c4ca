//! Finds which of a program's differences from clprobe cost it a device, and tries a fix.
//!
//! Both are experiments on a worker process that imitates the program. The first undoes
//! differences, such as a variable or a library, until the worker gets all of the system's devices.
//! The second tries changes that a user could make from outside the program.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use clprobe_model::known;
use clprobe_model::report::{
    Change, Difference, ICD_VENDORS, NOT_SHOWN, Outcome, OwnLibrary, Purpose, Report, Step, Trial,
    View,
};
use clprobe_probe::discover::{System, folders, library_file, paths};

use super::imitation::{Extent, Imitator, is_known_input};
use crate::experiment::Experiment;
use crate::experiment::minimize::{FEW_RUNS, MANY_RUNS};
use crate::trials::run::Choice;
use crate::trials::setup::Setup;

/// Fills in the causes and the fix of a view that lacks a device or cannot use one. `theirs` is the
/// setup that imitates the program. Returns the trial that records the search for the causes.
pub fn explain(imitator: Imitator, theirs: &Setup, view: &mut View) -> Trial {
    let mut ours = imitator.runner.setup();
    // Our loader is named by its full path. With a bare name, the program's library path would lead
    // to the program's own loader again.
    if let Some(path) = &ours.loader.path {
        ours.loader.exact_library = path.into();
    }
    if theirs.account.is_some() || imitator.is_unconfined {
        // Another user can read a worker's variables, and an unconfined worker can write to the
        // files that they name. So the worker gets a variable of ours only if that is known to be
        // safe, or if the program has it too.
        let is_shared = |name: &OsStr, value: &_| theirs.environment.get(name) == Some(value);
        ours.environment.retain(|name, value| is_known_input(name) || is_shared(name, value));
    }
    let all = differences_between(&imitator.runner.prober.system, theirs, &ours);
    let start = &|setup: &Setup, choice: Choice| imitator.runner.run(setup, choice);
    let extent = Extent::needed_for(view);
    let experiment = |devices, runs| Experiment {
        start,
        control: theirs.clone(),
        devices,
        goal: imitator.goal(extent),
        runs,
    };

    // The search for the cause may lose the devices that only the program has, so it is given no
    // devices to keep. The search for a fix, below, must keep them.
    let candidates = if all.is_empty() { Vec::new() } else { vec![all.clone()] };
    let found = experiment(&[], MANY_RUNS)
        .find_cure(&candidates, &|setup, some| Some(undo_differences(setup, some, &ours)));
    let outcome = found.trial.outcome;
    view.outcome = outcome;
    view.causes = found.parts;
    if outcome == Some(Outcome::NoEffect) && theirs.account.is_some() {
        // The user is the only difference left. It cannot be tried: a worker with our rights
        // would run that user's libraries.
        view.causes.push(Difference::User);
    }
    let fixes: Vec<_> = candidate_fixes(imitator.runner.report, view, &ours)
        .into_iter()
        .map(|fix| vec![fix])
        .collect();
    let cure = experiment(&view.devices, FEW_RUNS).find_cure(&fixes, &|setup, fixes| {
        fixes.iter().try_fold(setup, |setup, fix| setup.with(fix, &ours))
    });
    view.fix = cure.parts.into_iter().next().filter(|_| cure.trial.verifies());
    let change = Change::search_among(all.len());
    Trial { purpose: Purpose::Application, change, outcome, ..Trial::default() }
}

/// The changes with which a user could remove all the view's causes from outside the program, best
/// first. The list is empty if there is no cause, or if any cause has no such remedy.
fn candidate_fixes(report: &Report, view: &View, ours: &Setup) -> Vec<Change> {
    let mut steps = Vec::new();
    let mut preloads = Vec::new();
    for cause in &view.causes {
        match cause {
            Difference::Library(OwnLibrary { system_copy: Some(copy), .. }) => {
                preloads.push(&**copy)
            }
            Difference::Variable { name } => {
                let value =
                    ours.environment.get(OsStr::new(name)).map(|value| value.to_string_lossy());
                let shown = value
                    .as_deref()
                    .map(|value| if known::is_reported(name) { value } else { NOT_SHOWN });
                steps.push(Step::restore(name, shown));
            }
            Difference::Folder { variable } => steps.push(Step::new_folder(variable, &report.host)),
            Difference::Limit { resource, .. } => {
                steps.push(Step::Limit(*resource, resource.facts().usual))
            }
            Difference::Loader => {}
            Difference::Library(_) | Difference::User => return Vec::new(),
        }
    }
    // A report can record only one new folder, and half a fix must not be called verified.
    if steps.iter().filter(|step| matches!(step, Step::NewFolder { .. })).count() > 1 {
        return Vec::new();
    }
    if !preloads.is_empty() {
        steps.push(Step::set("LD_PRELOAD", &preloads.join(":")));
    }
    if view.causes.is_empty() {
        return Vec::new();
    }
    let with = |more: Vec<Step>| steps.iter().cloned().chain(more).collect::<Change>();
    if !view.causes.contains(&Difference::Loader) {
        return vec![with(Vec::new())];
    }

    // The program's own loader is a cause. It can be pointed at the system's `.icd` files, be given
    // the missing drivers in its own folder, or be replaced by the system's loader.
    let by_link = with(vec![Step::ReplaceLoader(view.loader.clone())]);
    let Some(folder) = report.loader.vendors_folder.as_ref().filter(|_| cfg!(unix)) else {
        return vec![by_link];
    };
    // NVIDIA's loader needs the trailing slash.
    let by_variable = Step::set(ICD_VENDORS, &format!("{}/", folder.trim_end_matches('/')));
    // With the variable, the loader would lose any drivers in its own folder. Registering the
    // missing drivers there keeps them.
    let drivers = view.lacks.iter().filter_map(|device| report.drivers.get(device.driver?));
    let by_registering = drivers.map(|driver| Step::RegisterThere(driver.library.clone()));
    vec![with(vec![by_variable]), with(by_registering.collect()), by_link]
}

/// Lists every difference between the program's setup and ours.
///
/// The search finds the earliest difference that is enough. So the most specific ones come first: a
/// library or a folder comes before the variable that leads to it.
fn differences_between(system: &System, theirs: &Setup, ours: &Setup) -> Vec<Difference> {
    let libraries = theirs.preloads.iter().map(|file| {
        let without_system_copy =
            || OwnLibrary { path: paths::absolute_string(file), system_copy: None };
        Difference::Library(
            library_file::shadowing(system, file).unwrap_or_else(without_system_copy),
        )
    });
    let file_of =
        |setup: &Setup| setup.loader.path.as_ref().map(|path| paths::resolved(path.as_ref()));
    let loader =
        (file_of(ours).is_some() && file_of(theirs) != file_of(ours)).then_some(Difference::Loader);
    let unwritable = folders::needed(&theirs.environment)
        .filter(|(variable, _)| theirs.is_confined && !theirs.new_folders.contains_key(*variable))
        .map(|(variable, _)| Difference::Folder { variable: variable.into() });
    let limits =
        theirs.limits.iter().map(|(&resource, &limit)| Difference::Limit { resource, limit });
    let names: BTreeSet<_> = theirs.environment.keys().chain(ours.environment.keys()).collect();
    let variables = names
        .into_iter()
        .filter(|&name| theirs.environment.get(name) != ours.environment.get(name))
        .filter_map(|name| Some(Difference::Variable { name: name.to_str()?.into() }));
    libraries.chain(loader).chain(unwritable).chain(limits).chain(variables).collect()
}

/// Returns `setup` with these differences undone, so that it matches `ours` in those respects.
fn undo_differences(mut setup: Setup, differences: &[Difference], ours: &Setup) -> Setup {
    for difference in differences {
        match difference {
            Difference::Library(OwnLibrary { path, system_copy }) => {
                let index =
                    setup.preloads.iter().position(|file| paths::absolute_string(file) == *path);
                if let Some(index) = index {
                    setup.preloads.splice(index..=index, system_copy.iter().map(Into::into));
                }
            }
            Difference::Loader => setup.loader = ours.loader.clone(),
            Difference::Variable { name } => {
                setup.set(name, ours.environment.get(OsStr::new(name)))
            }
            Difference::Folder { variable } => setup.new_folders.extend([(variable.clone(), None)]),
            Difference::Limit { resource, .. } => setup.limits.retain(|other, _| other != resource),
            Difference::User => {}
        }
    }
    setup
}
