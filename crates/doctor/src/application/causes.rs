//! Finds which of a program's differences from clprobe cost it a device, and tries a fix.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use clprobe_model::known;
use clprobe_model::report::{
    Change, Difference, ICD_VENDORS, Kind, NOT_SHOWN, Outcome, OwnLibrary, Purpose, Report, Trial,
    View, differences,
};
use clprobe_probe::discover::{System, folders, library_file, paths};

use super::imitation::{Imitator, is_known_input};
use crate::trials::minimize::{FEW_RUNS, MANY_RUNS, minimize};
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
    let is_whole_without =
        |some: &[Difference]| imitator.is_whole(&without(theirs, some, &ours), computes);
    let found = match &all[..] {
        [] => Err(Outcome::NoEffect),
        _ => minimize(std::slice::from_ref(&all), MANY_RUNS, is_whole_without),
    };
    let outcome = Some(found.as_ref().err().copied().unwrap_or(Outcome::Worked));
    (view.outcome, view.causes) = (outcome, found.unwrap_or_default());
    if outcome == Some(Outcome::NoEffect) && theirs.account.is_some() {
        // The user is the only difference left. It cannot be tried: a worker with our rights
        // would run that user's libraries.
        view.causes.push(Difference::User);
    }
    let mut fixes = fixes(imitator.runner.report, view, &ours).into_iter();
    view.fix = fixes.find(|fix| cures(imitator, theirs, fix, view, &ours));
    let change = Change { left_out: all.len(), ..Change::default() };
    Trial { purpose: Purpose::Application, change, outcome, ..Trial::default() }
}

fn cures(imitator: Imitator, theirs: &Setup, fix: &Change, before: &View, ours: &Setup) -> bool {
    let Some(fixed) = theirs.clone().with(fix, ours) else { return false };
    let computes = !before.fails.is_empty();
    let test =
        |with: &[()]| imitator.is_whole(if with.is_empty() { theirs } else { &fixed }, computes);
    minimize(&[vec![()]], FEW_RUNS, test).is_ok() && {
        let after = imitator.view_of(imitator.run(&fixed, true).devices);
        let (mut lost, _) = differences(&before.devices, &after.devices);
        // The last resort is worth the CPU driver that came with the program's loader.
        lost.retain(|it| fix.replace_loader.is_none() || it.kind != Some(Kind::Cpu));
        lost.is_empty() && after.lacks.is_empty() && after.fails.is_empty()
    }
}

/// What a user can do about the causes from outside the program, best first.
fn fixes(report: &Report, view: &View, ours: &Setup) -> Vec<Change> {
    let (mut fix, mut preloads) = (Change::default(), Vec::new());
    for cause in &view.causes {
        match cause {
            Difference::Library(OwnLibrary { system_copy: Some(copy), .. }) => {
                preloads.push(&**copy)
            }
            Difference::Variable { name } => {
                let value = ours.environment.get(OsStr::new(name)).map(|it| it.to_string_lossy());
                let is_listed = known::is_listed(name);
                fix.restore(
                    name,
                    value.as_deref().map(|it| if is_listed { it } else { NOT_SHOWN }),
                );
            }
            Difference::Folder { variable } => fix.new_folder_in = Some(variable.clone()),
            Difference::Limit { resource, .. } => {
                fix.limits.extend([(*resource, resource.facts().usual)])
            }
            Difference::Loader => {}
            Difference::Library(_) | Difference::User => return Vec::new(),
        }
    }
    if !preloads.is_empty() {
        fix.set.insert("LD_PRELOAD".into(), preloads.join(":"));
    }
    if !view.causes.contains(&Difference::Loader) {
        return Vec::from_iter((!view.causes.is_empty()).then_some(fix));
    }
    let by_link = Change { replace_loader: Some(view.loader.clone()), ..fix.clone() };
    let Some(folder) = report.loader.vendors_folder.as_ref().filter(|_| cfg!(unix)) else {
        return vec![by_link];
    };
    let mut by_variable = fix.clone();
    // NVIDIA's loader needs the slash.
    by_variable.set.insert(ICD_VENDORS.into(), format!("{}/", folder.trim_end_matches('/')));
    // The variable would cost it the drivers in its own folder, if there are any.
    let drivers = view.lacks.iter().filter_map(|it| report.drivers.get(it.driver?));
    fix.register_there = drivers.map(|driver| driver.library.clone()).collect();
    fix.register_there.dedup();
    vec![by_variable, fix, by_link]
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

fn without(theirs: &Setup, differences: &[Difference], ours: &Setup) -> Setup {
    let mut setup = theirs.clone();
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
