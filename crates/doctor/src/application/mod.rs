//! Compares the OpenCL devices that one program gets with those that clprobe gets from the system's
//! loader.
//!
//! A program can have its own loader, variables, libraries, limits or user, and any of those can
//! cost it a device. The result of the comparison is a [`View`], which lists the devices that the
//! program has, lacks or cannot use.
//!
//! If clprobe's OpenCL layer has recorded the program's calls, those show which devices the program
//! got (`seen`). Otherwise a worker process imitates the program, lists the devices, and runs the
//! test kernel on them (`imitation`). The devices of any driver that the program itself did not
//! load are then removed from that list. Such a worker also serves to find out why a program lacks
//! a device (`causes`).

mod active_environment;
mod causes;
pub(crate) mod imitation;
mod rebuild;
mod seen;

use std::collections::BTreeSet;

use clprobe_findings::culprits;
use clprobe_model::known;
use clprobe_model::report::{
    Application, Build, CallKind, Calls, DeviceSummary, Difference, DriverLoad, Kind, LAYERS,
    NOT_SHOWN, Os, Report, Trial, View, differences,
};
use clprobe_model::text::file_name;
use clprobe_probe::discover::variables::values_of;
use clprobe_probe::discover::{loader_file, paths};
use imitation::Imitator;

use self::imitation::Extent;
use super::trials::run::{NO_KERNEL, Runner};
use super::trials::setup::Setup;
use super::watch::ObservedProcess;

const NOT_CONFINED: &str = "this system cannot keep a worker from writing its files, so the worker \
    that imitates it has only the variables of the fixed list";

/// Examines each loader that programs of the active conda or Python environment would use. Each
/// view comes with the search for the cause, if one was made.
pub fn examine_environment(runner: Runner) -> Vec<(View, Option<Trial>)> {
    if runner.report.loader.is_broken() || runner.report.loader.chosen {
        return Vec::new();
    }
    let imitator = Imitator { runner, is_unconfined: false };
    let views = active_environment::setups(&runner.setup()).into_iter().filter_map(|setup| {
        let run = imitator.run(&setup, Extent::RunKernel);
        run.is_conclusive().then(|| judge(imitator, &setup, run.devices))
    });
    views.collect()
}

/// Relates the program's calls to the inventory, and builds its failed kernels again.
pub fn examine_calls(runner: Runner, program: &mut ObservedProcess) {
    let Some(calls) = &mut program.record.calls else { return };
    seen::match_to_inventory(runner.report, calls);
    seen::use_display_names(runner.report, calls);
    rebuild::rebuild(runner, program);
}

/// Whether the program's calls show exactly the devices of the inventory. A program that was
/// started by `clprobe run` may show fewer, since that command hides devices on purpose.
pub fn has_same_devices(report: &Report, program: &ObservedProcess) -> bool {
    let Some(mut calls) = program.record.calls.clone() else { return false };
    seen::match_to_inventory(report, &mut calls);
    let is_by_choice = program.record.has_chosen_device() && calls.listed_device_count() > 0;
    !seen::has_extra_platform_or_device(report, &calls)
        && (is_by_choice || seen::missing_devices(report, &calls).is_empty())
}

/// Whether a device that works for us has failed for the program, in a way that the program's own
/// variables, limits or libraries could explain. This is true if the calls were not recorded. Call
/// this after [`examine_calls`].
pub fn may_fail_from_own_setup(program: &Application) -> bool {
    let Some(calls) = &program.calls else { return true };
    // A build that fails in the same way for a worker has nothing to do with the program's process.
    let is_unexplained = |build: &Option<Build>, device: Option<usize>| {
        let name = calls.device(device).map(|device| &device.name);
        let mut rebuilds = build.iter().flat_map(|build| &build.rebuilds);
        let fails_in_worker_too = rebuilds.any(|rebuild| {
            Some(&rebuild.name) == name && rebuild.kernel.as_ref().is_some_and(|run| !run.passed)
        });
        !fails_in_worker_too
    };
    let has_failed_call =
        culprits::failed_calls(program).into_iter().any(|failure| match failure.kind {
            CallKind::Build => is_unexplained(&failure.build, failure.device),
            CallKind::Connect => true,
            _ => false,
        });
    let ending = culprits::fatal_call(program);
    let has_crashed = program.crash().is_some()
        && ending.is_none_or(|call| is_unexplained(&call.build, call.device));
    has_failed_call || has_crashed
}

/// Makes the report's record of the program from its calls alone, without starting a worker.
pub fn judge_by_calls(runner: Runner, mut program: ObservedProcess) -> Application {
    let report = runner.report;
    let imitator = Imitator { runner, is_unconfined: false };
    record_drivers(report, &mut program, &[]);
    let devices = program.record.calls.as_ref().map(|calls| seen::devices(report, calls));
    program.record.view = devices.map(|devices| imitator.view_of(devices));
    into_record(report, program, false)
}

/// Makes the report's record of the program, and imitates the program if its calls leave a doubt.
/// Also returns the trial that searched for the cause, if the program lacks a device or cannot use
/// one.
pub fn examine(imitator: Imitator, mut program: ObservedProcess) -> (Application, Option<Trial>) {
    let report = imitator.runner.report;
    if has_same_devices(report, &program) && !may_fail_from_own_setup(&program.record) {
        return (judge_by_calls(imitator.runner, program), None);
    }
    if program.record.calls.is_some() && program.early_library_count == 0 {
        program.early_library_count =
            program.libraries_before(report.drivers.iter().flat_map(|driver| &driver.path));
    }
    let imitated = imitate(imitator, &program);
    let imitated_devices = imitated.as_ref().map(|(_, devices)| devices.as_slice());
    let offered = imitated_devices.map_or_else(|| report.device_summaries(), <[_]>::to_vec);
    record_drivers(report, &mut program, &offered);
    let devices = match &program.record.calls {
        Some(calls) => Some(devices_by_calls(imitator, calls, imitated_devices)),
        None => devices_by_libraries(report, &program, &offered, imitated.is_some()),
    };

    let (view, trial) = match (devices, &imitated) {
        (None, _) => (None, None),
        (Some(devices), Some((setup, _))) => {
            add_load_errors(imitator.runner, setup, &devices, &mut program.record.drivers);
            let (view, trial) = judge(imitator, setup, devices);
            (Some(view), trial)
        }
        (Some(devices), None) => {
            let is_estimate = program.record.calls.is_none();
            (Some(View { is_estimate, ..imitator.view_of(devices) }), None)
        }
    };
    program.record.view = view;
    (into_record(report, program, imitator.is_unconfined), trial)
}

/// The devices of a program whose calls were recorded. `imitated` is the list of the worker that
/// imitated the program, if there was one.
///
/// The worker's list says more than the calls do, such as whether each device can run a kernel. So
/// that list is used if it lacks just the devices that the calls show to be missing. Otherwise the
/// calls are believed.
fn devices_by_calls(
    imitator: Imitator,
    calls: &Calls,
    imitated: Option<&[DeviceSummary]>,
) -> Vec<DeviceSummary> {
    let report = imitator.runner.report;
    let agrees = |devices: &&[DeviceSummary]| {
        let lacks: Vec<_> =
            imitator.view_of(devices.to_vec()).lacks.iter().flat_map(|device| device.id).collect();
        seen::missing_devices(report, calls).iter().all(|id| lacks.contains(id))
            && !lacks.iter().any(|&id| seen::was_given(calls, id))
    };
    imitated.filter(agrees).map_or_else(|| seen::devices(report, calls), <[_]>::to_vec)
}

/// The devices of a program whose calls were not recorded. They are those of the `offered` devices
/// whose drivers the program has loaded. `offered` is the imitating worker's list if
/// `was_imitated`, and otherwise the system's.
///
/// Returns `None` if the program seems never to have asked for platforms, since it then cannot be
/// said to lack anything.
fn devices_by_libraries(
    report: &Report,
    program: &ObservedProcess,
    offered: &[DeviceSummary],
    was_imitated: bool,
) -> Option<Vec<DeviceSummary>> {
    let record = &program.record;
    let libraries: Vec<_> = offered.iter().flat_map(|device| &device.library).collect();
    // A process that was only polled may have loaded its other drivers between two polls.
    let may_have_all = !program.libraries_are_complete && !record.drivers.is_empty();
    let is_loaded =
        |library: &String| may_have_all || program.file_for(library, &libraries).is_some();
    let mut devices = offered.to_vec();
    devices.retain(|device| {
        let is_cut_off = device.kind == Some(Kind::Gpu) && !record.missing_nodes.is_empty();
        device.library.iter().all(is_loaded) && !is_cut_off
    });

    if !record.drivers.is_empty() {
        return Some(devices);
    }

    // A program that loaded no driver either never asked for platforms, or could not have got one.
    // Only the second case is worth reporting.
    let could_get_none = if was_imitated {
        let worker_needed_no_driver = devices.len() == offered.len();
        let worker_lacks_devices_too = offered.len() < report.device_summaries().len();
        worker_needed_no_driver || worker_lacks_devices_too
    } else {
        record.arch.is_some() || record.sandbox.is_some()
    };
    if !could_get_none {
        return None;
    }
    if was_imitated && !program.libraries_are_complete {
        return Some(offered.to_vec());
    }
    program.loader.is_some().then_some(devices)
}

/// Runs a worker that imitates the program, and returns the worker's setup and devices. Returns
/// `None` if the program cannot be imitated, or if the result cannot be trusted.
fn imitate(imitator: Imitator, program: &ObservedProcess) -> Option<(Setup, Vec<DeviceSummary>)> {
    let mut setup = imitator.setup_of(program)?;
    let has_crashed = program.record.crash().is_some();
    setup.preloads = imitation::own_libraries(&imitator.runner.prober.system, program);
    let mut run = imitator.run(&setup, Extent::RunKernel);
    // If the program's libraries crash a worker and did not crash the program, the imitation is at
    // fault. So the worker runs again without them.
    if run.fault.is_some() && !has_crashed && !setup.preloads.is_empty() {
        setup.preloads.clear();
        run = imitator.run(&setup, Extent::RunKernel);
    }
    // Discard the result if our own confinement of the worker caused the loss of a device. That is
    // so if a confined worker with clprobe's setup falls short too.
    let view = imitator.view_of(run.devices.clone());
    let control = imitator.confine(imitator.runner.setup(), &[]);
    let is_sound = !view.has_missing_or_unusable_device()
        || imitator.gets_all_devices(&control, Extent::needed_for(&view)) == Some(true);
    (run.is_conclusive() && is_sound).then_some((setup, run.devices))
}

/// Compares `devices` with the system's. If they fall short, and a worker with `setup` has the same
/// trouble, this also searches for the cause and returns that trial.
fn judge(imitator: Imitator, setup: &Setup, devices: Vec<DeviceSummary>) -> (View, Option<Trial>) {
    let mut view = imitator.view_of(devices);
    view.loader = paths::absolute_string(setup.loader.exact_library.as_ref());
    view.vendors_folder = setup.loader.vendors_folder.clone();
    // Trials show a cause only if the worker has the same trouble as the program.
    let is_reproduced = !view.fails.is_empty()
        || (view.has_missing_or_unusable_device()
            && imitator.gets_all_devices(setup, Extent::ListDevices) == Some(false));
    let trial = is_reproduced.then(|| causes::explain(imitator, setup, &mut view));
    (view, trial)
}

/// Adds to the program's drivers each of its libraries that is a registered driver, or that serves
/// one of the `offered` devices. Not every driver comes from an `.icd` file that the program was
/// seen to read.
fn record_drivers(report: &Report, program: &mut ObservedProcess, offered: &[DeviceSummary]) {
    let registered = report.drivers.iter().flat_map(|driver| &driver.path);
    for driver in offered.iter().flat_map(|device| &device.library).chain(registered) {
        let Some(library) = program.file_for(driver, &[]) else { continue };
        let mut recorded = program.record.drivers.iter();
        if recorded.all(|load| paths::resolved(load.library.as_ref()) != library) {
            let load = DriverLoad { library, loaded: true, ..DriverLoad::default() };
            program.record.drivers.push(load);
        }
    }
}

/// Finds out why drivers did not load in the program, and records the reasons in `drivers`.
///
/// The dynamic linker gives that reason only to the process itself. So a worker with the program's
/// setup tries each driver that the program failed to load, or whose devices the program lacks.
fn add_load_errors(
    runner: Runner,
    setup: &Setup,
    devices: &[DeviceSummary],
    drivers: &mut Vec<DriverLoad>,
) {
    let load_error = |library: &str| {
        runner.run(&Setup { drivers: vec![library.into()], ..setup.clone() }, NO_KERNEL).load_error
    };
    for driver in drivers.iter_mut().filter(|driver| !driver.loaded) {
        driver.error = load_error(&driver.library).or(driver.error.take());
    }
    let (_, lacked) = differences(devices, &runner.report.device_summaries());
    let indexes: BTreeSet<_> = lacked.iter().filter_map(|device| device.driver).collect();
    for driver in indexes.into_iter().filter_map(|index| runner.report.drivers.get(index)) {
        let is_recorded =
            |load: &DriverLoad| !load.loaded && file_name(&load.library) == driver.library_name();
        if !drivers.iter().any(is_recorded)
            && let Some(error) = load_error(&driver.library)
        {
            // The driver may be listed as loaded, because polling can catch a library in the moment
            // before the linker rejects it.
            drivers.retain(|load| Some(paths::resolved(load.library.as_ref())) != driver.path);
            let library = driver.library.clone();
            drivers.push(DriverLoad { library, error: Some(error), ..DriverLoad::default() });
        }
    }
}

/// Explains why the layer recorded nothing, for when no reason was found while the program ran.
fn why_no_calls(report: &Report, program: &ObservedProcess) -> String {
    let record = &program.record;
    let loader = program.loader.as_deref().filter(|file| file.is_file()).map(loader_file::describe);
    let is_elevated = report.host.os == Some(Os::Windows) && report.host.privileged == Some(true);
    let why = if record.arch.is_some() {
        "it is built for another processor than clprobe's layer"
    } else if loader.is_some_and(|loader| !loader.reads(LAYERS)) {
        "its loader does not support layers"
    } else if is_elevated {
        "the loader ignores layers in an elevated process"
    } else if record.sandbox.is_some() {
        "its sandbox hides clprobe's layer"
    } else if record.user.is_some() {
        "it runs as another user, who cannot write clprobe's record"
    } else if program.has_drivers {
        "its loader found no platform, or did not load clprobe's layer"
    } else {
        "it made none, or its loader found no platform"
    };
    why.into()
}

/// Completes the part of `program` that enters the report, and discards the rest.
///
/// Environment variables can hold secrets. So only those on clprobe's fixed list are recorded with
/// their values. Any other variable is recorded only if it is a cause, and then only by name.
fn into_record(report: &Report, mut program: ObservedProcess, is_unconfined: bool) -> Application {
    let reason =
        program.record.calls_not_seen.take().unwrap_or_else(|| why_no_calls(report, &program));
    program.record.calls_not_seen = program.record.calls.is_none().then_some(reason);
    let changed_variables = program.changed_variables();
    let ObservedProcess { mut record, loader, environment, .. } = program;
    record.loader = loader.map(|file| paths::absolute_string(&file));
    let listed: Vec<_> = known::reported_variables().collect();
    record.environment = environment.as_ref().map(|all| values_of(&listed, all));
    if let Some(view) = &mut record.view {
        view.loader = record.loader.clone().unwrap_or_default();
        let is_limited =
            is_unconfined && record.calls.is_none() && environment.is_some() && !view.is_estimate;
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
        known::is_reported(name) || record.view.iter().any(|view| view.causes.contains(&cause))
    };
    record.changed_variables =
        changed_variables.map(|all| all.into_iter().filter(is_named).collect());
    record
}
