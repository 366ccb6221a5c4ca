//! Compares what one program would get of OpenCL with what the system's loader gives.
//!
//! From outside, a program shows which libraries it loads, but not which devices it gets. So a
//! worker imitates it, lists the devices, and runs the test kernel on them. Those of a driver that
//! the program itself did not load are struck off.

mod active_environment;
mod causes;
pub mod imitation;

use super::trials::run::{NO_KERNEL, Runner};
use super::trials::setup::Setup;
use super::watch::Subject;
use crate::discover::paths;
use crate::discover::variables::values_of;
use crate::known;
use crate::report::{
    Application, DeviceSummary, Difference, DriverLoad, Kind, NOT_SHOWN, Report, Trial, View,
};
use imitation::Imitator;

const NOT_CONFINED: &str = "this system cannot keep a worker from writing its files, so the worker \
    that imitates it has only the variables of the fixed list";

/// The loaders that programs of the active conda or Python environment would use.
pub fn examine_environment(runner: Runner) -> Vec<(View, Option<Trial>)> {
    if runner.report.loader.is_broken() || runner.report.loader.chosen {
        return Vec::new();
    }
    let imitator = Imitator { runner, is_unconfined: false };
    let views = active_environment::setups(&runner.setup()).into_iter().filter_map(|setup| {
        let run = imitator.run(&setup, true);
        run.is_answer().then(|| judge(imitator, &setup, run.devices))
    });
    views.collect()
}

/// Gives the program's record, and the search for the cause if it falls short.
pub fn examine(imitator: Imitator, mut program: Subject) -> (Application, Option<Trial>) {
    let report = imitator.runner.report;
    let imitated = imitate(imitator, &program);
    let offered = imitated.as_ref().map_or_else(|| report.device_summaries(), |it| it.1.clone());
    record_drivers(report, &mut program, &offered);
    let record = &program.record;
    let libraries = Vec::from_iter(offered.iter().flat_map(|device| &device.library));
    let is_loaded = |library: &String| {
        !program.libraries_are_complete || program.file_for(library, &libraries).is_some()
    };
    let mut devices = offered.clone();
    devices.retain(|device| {
        let is_cut_off = device.kind == Some(Kind::Gpu) && !record.missing_nodes.is_empty();
        device.library.iter().all(is_loaded) && !is_cut_off
    });

    // If it loaded no driver, it either never asked for platforms or could not have got one.
    let could_get_none = match &imitated {
        Some(_) => {
            devices.len() == offered.len() || offered.len() < report.device_summaries().len()
        }
        None => record.arch.is_some() || record.sandbox.is_some(),
    };
    let has_view = !record.drivers.is_empty() || (program.loader.is_some() && could_get_none);
    let (view, trial) = match &imitated {
        _ if !has_view => (None, None),
        Some((setup, _)) => {
            add_load_errors(imitator.runner, setup, &mut program.record.drivers);
            let (view, trial) = judge(imitator, setup, devices);
            (Some(view), trial)
        }
        None => (Some(View { is_estimate: true, ..imitator.view_of(devices) }), None),
    };
    program.record.view = view;
    (into_record(program, imitator.is_unconfined), trial)
}

/// The setup that imitates the program, and what it gets. `None` if there can be none.
fn imitate(imitator: Imitator, program: &Subject) -> Option<(Setup, Vec<DeviceSummary>)> {
    let (mut setup, has_crashed) = (imitator.setup_of(program)?, program.record.crash().is_some());
    setup.preloads = imitation::own_libraries(&imitator.runner.prober.system, program);
    let mut run = imitator.run(&setup, true);
    // Libraries that crash a worker, and did not crash their program, are badly imitated.
    if run.fault.is_some() && !has_crashed && !std::mem::take(&mut setup.preloads).is_empty() {
        run = imitator.run(&setup, true);
    }
    // If being harmless is what costs a device, the worker says nothing of the program.
    let view = imitator.view_of(run.devices.clone());
    let control = imitator.harmless(imitator.runner.setup(), &[]);
    let is_sound =
        !view.falls_short() || imitator.is_whole(&control, !view.fails.is_empty()) == Some(true);
    (run.is_answer() && is_sound).then_some((setup, run.devices))
}

fn judge(imitator: Imitator, setup: &Setup, devices: Vec<DeviceSummary>) -> (View, Option<Trial>) {
    let mut view = imitator.view_of(devices);
    view.loader = paths::shown(setup.loader.exact_library.as_ref());
    view.vendors_folder = setup.loader.vendors_folder.clone();
    // Trials show a cause only if the worker has the same trouble as the program.
    let is_reproduced = !view.fails.is_empty()
        || (view.falls_short() && imitator.is_whole(setup, false) == Some(false));
    let trial = is_reproduced.then(|| causes::explain(imitator, setup, &mut view));
    (view, trial)
}

/// Adds the known drivers among its libraries, since not every driver comes from an `.icd` file
/// that it was seen to read.
fn record_drivers(report: &Report, program: &mut Subject, offered: &[DeviceSummary]) {
    let registered = report.drivers.iter().flat_map(|driver| &driver.path);
    for driver in offered.iter().flat_map(|device| &device.library).chain(registered) {
        let Some(library) = program.file_for(driver, &[]) else { continue };
        let mut recorded = program.record.drivers.iter();
        if recorded.all(|it| paths::resolved(it.library.as_ref()) != library) {
            let load = DriverLoad { library, loaded: true, ..DriverLoad::default() };
            program.record.drivers.push(load);
        }
    }
}

/// The linker tells only the process itself why a library did not load.
fn add_load_errors(runner: Runner, setup: &Setup, drivers: &mut [DriverLoad]) {
    for driver in drivers.iter_mut().filter(|driver| !driver.loaded) {
        let alone = Setup { drivers: vec![driver.library.clone().into()], ..setup.clone() };
        driver.error = runner.run(&alone, NO_KERNEL).load_error.or(driver.error.take());
    }
}

/// A variable that is a cause is named. Only those of the fixed list have their values.
fn into_record(program: Subject, is_unconfined: bool) -> Application {
    let changed_variables = program.changed_variables();
    let Subject { mut record, loader, environment, .. } = program;
    record.loader = loader.map(|file| paths::shown(&file));
    let listed = Vec::from_iter(known::listed_variables());
    record.environment = environment.as_ref().map(|all| values_of(&listed, all));
    if let Some(view) = &mut record.view {
        view.loader = record.loader.clone().unwrap_or_default();
        let is_limited = is_unconfined && environment.is_some() && !view.is_estimate;
        record.partly_observed =
            record.not_observed.take().or(is_limited.then(|| NOT_CONFINED.into()));
    }
    for cause in record.view.iter().flat_map(|view| &view.causes) {
        let Difference::Variable { name } = cause else { continue };
        if let (Some(shown), Some(all)) = (&mut record.environment, &environment)
            && all.contains_key(std::ffi::OsStr::new(name))
        {
            shown.entry(name.clone()).or_insert(NOT_SHOWN.into());
        }
    }
    let is_named = |name: &String| {
        let cause = Difference::Variable { name: name.clone() };
        known::is_listed(name) || record.view.iter().any(|view| view.causes.contains(&cause))
    };
    record.changed_variables =
        changed_variables.map(|all| all.into_iter().filter(is_named).collect());
    record
}
