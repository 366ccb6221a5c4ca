//! Finds which of a program's differences from clprobe cost it a device, and tries a fix.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use clprobe_model::known;
use clprobe_model::report::{
    Change, Difference, ICD_VENDORS, NOT_SHOWN, Outcome, OwnLibrary, Purpose, Report, Step, Trial,
    View,
};
use clprobe_probe::discover::{System, folders, library_file, paths};

use super::imitation::{Imitator, is_known_input};
use crate::experiment::Experiment;
use crate::experiment::minimize::{FEW_RUNS, MANY_RUNS};
use crate::trials::run::Choice;
use crate::trials::setup::Setup;

/// Fills in the causes and the fix of a view that falls short. `theirs` is its setup.
pub fn explain(imitator: Imitator, theirs: &Setup, view: &mut View) -> Trial {
    let mut ours = imitator.runner.setup();
    // By its bare name, the program's library path would lead to the program's own again.
    if let Some(path) = &ours.loader.path {
        ours.loader.exact_library = path.into();
    }
    if theirs.account.is_some() || imitator.is_unconfined {
        // Another user can read a worker's variables, and an unconfined worker can write.
        let is_shared = |name: &OsStr, value: &_| theirs.environment.get(name) == Some(value);
        ours.environment.retain(|name, value| is_known_input(name) || is_shared(name, value));
    }
    let all = differences_between(&imitator.runner.prober.system, theirs, &ours);
    let computes = !view.fails.is_empty();
    let start = &|setup: &Setup, choice: Choice| imitator.runner.run(setup, choice);
    let experiment = |devices, runs| {
        let (control, goal) = (theirs.clone(), imitator.goal(computes));
        Experiment { start, control, devices, goal, runs }
    };

    // To learn the cause, a worker may give up the devices that only the program has. A fix may not.
    let candidates = Vec::from_iter(Some(all.clone()).filter(|all| !all.is_empty()));
    let found = experiment(&[], MANY_RUNS)
        .find_cure(&candidates, &|setup, some| Some(without(setup, some, &ours)));
    let outcome = found.trial.outcome;
    (view.outcome, view.causes) = (outcome, found.parts);
    if outcome == Some(Outcome::NoEffect) && theirs.account.is_some() {
        // The user is the only difference left. It cannot be tried: a worker with our rights
        // would run that user's libraries.
        view.causes.push(Difference::User);
    }
    let fixes = fixes(imitator.runner.report, view, &ours).into_iter().map(|fix| vec![fix]);
    let cure = experiment(&view.devices, FEW_RUNS)
        .find_cure(&Vec::from_iter(fixes), &|setup, fixes| {
            fixes.iter().try_fold(setup, |setup, fix| setup.with(fix, &ours))
        });
    view.fix = cure.parts.into_iter().next().filter(|_| cure.trial.verifies());
    let change = Change::search_among(all.len());
    Trial { purpose: Purpose::Application, change, outcome, ..Trial::default() }
}

/// What a user can do about the causes from outside the program, best first.
fn fixes(report: &Report, view: &View, ours: &Setup) -> Vec<Change> {
    let (mut steps, mut preloads) = (Vec::new(), Vec::new());
    for cause in &view.causes {
        match cause {
            Difference::Library(OwnLibrary { system_copy: Some(copy), .. }) => {
                preloads.push(&**copy)
            }
            Difference::Variable { name } => {
                let value = ours.environment.get(OsStr::new(name)).map(|it| it.to_string_lossy());
                let shown =
                    value.as_deref().map(|it| if known::is_listed(name) { it } else { NOT_SHOWN });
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
    let with = |more: Vec<Step>| Change::from_iter(steps.iter().cloned().chain(more));
    if !view.causes.contains(&Difference::Loader) {
        return Vec::from_iter((!view.causes.is_empty()).then(|| with(Vec::new())));
    }
    let by_link = with(vec![Step::ReplaceLoader(view.loader.clone())]);
    let Some(folder) = report.loader.vendors_folder.as_ref().filter(|_| cfg!(unix)) else {
        return vec![by_link];
    };
    // NVIDIA's loader needs the slash.
    let by_variable = Step::set(ICD_VENDORS, &format!("{}/", folder.trim_end_matches('/')));
    // The variable would cost it the drivers in its own folder, if there are any.
    let drivers = view.lacks.iter().filter_map(|it| report.drivers.get(it.driver?));
    let by_registering = drivers.map(|driver| Step::RegisterThere(driver.library.clone()));
    vec![with(vec![by_variable]), with(by_registering.collect()), by_link]
}

/// The earliest difference that is enough is found, so the most exact come first: a library or a
/// folder before the variable that leads to it.
fn differences_between(system: &System, theirs: &Setup, ours: &Setup) -> Vec<Difference> {
    let libraries = theirs.preloads.iter().map(|file| {
        let alone = || OwnLibrary { path: paths::shown(file), system_copy: None };
        Difference::Library(library_file::shadowing(system, file).unwrap_or_else(alone))
    });
    let file_of = |setup: &Setup| setup.loader.path.as_ref().map(|it| paths::resolved(it.as_ref()));
    let loader =
        (file_of(ours).is_some() && file_of(theirs) != file_of(ours)).then_some(Difference::Loader);
    let unwritable = folders::needed(&theirs.environment)
        .filter(|(variable, _)| theirs.is_confined && !theirs.new_folders.contains_key(*variable))
        .map(|(variable, _)| Difference::Folder { variable: variable.into() });
    let limits =
        theirs.limits.iter().map(|(&resource, &limit)| Difference::Limit { resource, limit });
    let names = BTreeSet::from_iter(theirs.environment.keys().chain(ours.environment.keys()));
    let variables = names
        .into_iter()
        .filter(|&name| theirs.environment.get(name) != ours.environment.get(name))
        .filter_map(|name| Some(Difference::Variable { name: name.to_str()?.into() }));
    libraries.chain(loader).chain(unwritable).chain(limits).chain(variables).collect()
}

fn without(mut setup: Setup, differences: &[Difference], ours: &Setup) -> Setup {
    for difference in differences {
        match difference {
            Difference::Library(OwnLibrary { path, system_copy }) => {
                let place = setup.preloads.iter().position(|it| paths::shown(it) == *path);
                if let Some(place) = place {
                    setup.preloads.splice(place..=place, system_copy.iter().map(Into::into));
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
