//! Finds OpenCL drivers that do worse beside other drivers than alone, and which other driver is to
//! blame.
//!
//! The OpenCL loader puts all drivers into one process, where they share libraries. Whichever
//! driver loads first decides the version of LLVM or libstdc++ that the rest get. The *victim* then
//! fails to load, loses its devices or crashes, although nothing is wrong with it *alone*, in a
//! worker process without the loader. Loading the drivers in ordered pairs finds the other party.
//! Only then is the user told that either driver could be switched off.
//!
//! In this file a driver is given by its index in the report's `drivers`.

use clprobe_model::known::KnownDriver;
use clprobe_model::limits::DRIVER_PAIRS;
use clprobe_model::plan::{Breadth, Inventory, NamesOnly};
use clprobe_model::report::{
    Conflict, DeviceSummary, Driver, DriverStatus, FaultKind, KernelRun, Outcome, Purpose, Report,
    Stage, Symptom, Trial,
};
use clprobe_probe::Prober;
use clprobe_probe::alone::{Hints, IsolatedLoad};
use clprobe_probe::supervise::parallel_map;

use super::run::{Choice, Run, Runner};
use super::setup::Setup;
use crate::experiment::minimize::{FEW_RUNS, MANY_RUNS};
use crate::experiment::{Conclusion, Experiment, Goal};
use crate::sys::Restrictions;

/// Loads drivers alone, and records the devices that they then have. This covers each unregistered
/// driver, and each driver that the others may be hindering. A driver that has more devices alone
/// is marked as having a conflict.
pub fn load_drivers_alone(prober: &Prober, report: &mut Report) {
    let mut working = report.loadable_drivers();
    working.retain(|&index| may_have_more_alone(report, &report.drivers[index]));
    let load = |driver: &Driver| IsolatedLoad::run(prober, driver, &NamesOnly, Hints::default());
    for alone in parallel_map(&std::mem::take(&mut report.unregistered_drivers), load) {
        let devices_alone = Some(alone.device_names());
        report.unregistered_drivers.push(Driver { devices_alone, ..alone.driver });
    }
    let results = parallel_map(&working, |&index| load(&report.drivers[index]));
    for (index, alone) in working.into_iter().zip(results) {
        let platforms = report.platforms_of(&report.drivers[index]);
        let under_loader: usize = platforms.map(|platform| platform.devices.len()).sum();
        let names = alone.device_names();
        let driver = &mut report.drivers[index];
        if names.is_empty() {
            driver.output = driver.output.take().or(alone.driver.output);
        }
        if names.len() > under_loader {
            driver.conflict.get_or_insert(Conflict::new(Symptom::DevicesMissing, None));
        }
        driver.devices_alone = (alone.driver.status == DriverStatus::Ok).then_some(names);
    }
}

/// Whether a driver could have more devices alone than it has under the loader. Starting drivers
/// takes most of `doctor`'s time, so this check saves a healthy machine from starting them again.
fn may_have_more_alone(report: &Report, driver: &Driver) -> bool {
    let devices: usize = report.platforms_of(driver).map(|platform| platform.devices.len()).sum();
    let expected = match KnownDriver::of_file(driver) {
        Some(known) if known.serves_cpu => 1,
        Some(known) => report.host.gpus.iter().filter(|gpu| known.could_serve(gpu)).count(),
        None => usize::MAX,
    };
    let has_fault_or_conflict = report.loader.fault.is_some() || driver.conflict.is_some();
    driver.status == DriverStatus::Ok && (devices < expected || has_fault_or_conflict)
}

/// Looks for a pair of drivers that crash or hang together, and for the other party to each
/// driver's conflict. Records the conflicts and the trials in the report.
pub fn find_conflicts(prober: &Prober, report: &mut Report) {
    if let Some(found) = find_faulting_pair(Runner { prober, report }) {
        if let [a, b] = found.parts[..] {
            let fault = report.loader.fault.as_ref().map(ToString::to_string);
            for (index, other) in [(a, b), (b, a)] {
                let conflict = Conflict::new(Symptom::ProcessDies, fault.clone());
                report.drivers[index].conflict = Some(Conflict { with: Some(other), ..conflict });
            }
        }
        report.trials.push(Trial { purpose: Purpose::Conflict, ..found.trial });
    }
    for victim in 0..report.drivers.len() {
        let runner = Runner { prober, report };
        let known = report.drivers[victim].conflict.clone();
        let Some(mut conflict) = known.or_else(|| kernel_conflict(runner, victim)) else {
            continue;
        };
        if let Some(found) = find_other_party(runner, victim, conflict.symptom) {
            conflict.with = found.parts.into_iter().find(|&other| other != victim);
            report.trials.push(Trial { purpose: Purpose::Conflict, ..found.trial });
        }
        report.drivers[victim].conflict = Some(conflict);
    }
}

/// Loads the victim beside each other driver, to find the pair that shows the symptom. The control
/// is the victim alone. Returns `None` if there is nothing to try.
fn find_other_party(runner: Runner, victim: usize, symptom: Symptom) -> Option<Conclusion<usize>> {
    let goal = match symptom {
        Symptom::ProcessDies => return None,
        Symptom::KernelFails => Goal::Kernel { device: failed_device(runner, victim)?.into() },
        Symptom::PlatformMissing | Symptom::DevicesMissing => {
            let alone = &runner.report.drivers[victim].devices_alone;
            Goal::Serves { driver: victim, devices: alone.as_ref().map_or(0, Vec::len) }
        }
    };
    let mut pairs = pairs(runner.report);
    pairs.retain(|pair| pair.contains(&victim));
    find_pair(runner, pairs, goal, FEW_RUNS, &|drivers| {
        if drivers.contains(&victim) { drivers.to_vec() } else { vec![victim] }
    })
}

/// Looks for two drivers that crash or hang only together. The control is the first driver alone.
/// Returns `None` if the loader had no fault, or if a single driver or a layer already explains the
/// fault.
fn find_faulting_pair(runner: Runner) -> Option<Conclusion<usize>> {
    let Report { loader, drivers, .. } = runner.report;
    let is_explained = loader.works_without_layers == Some(true)
        || drivers.iter().any(|driver| !driver.faults.is_empty());
    let fault = loader.fault.as_ref().filter(|_| !is_explained)?;
    let runs = if fault.kind == FaultKind::TimedOut { 0 } else { FEW_RUNS };
    let control = *runner.report.loadable_drivers().first()?;
    find_pair(runner, pairs(runner.report), Goal::NoFault, runs, &|drivers| match drivers {
        [] => vec![control],
        _ => drivers.to_vec(),
    })
}

/// Every pair of loadable drivers with different libraries, in both orders.
fn pairs(report: &Report) -> Vec<Vec<usize>> {
    let (drivers, loadable) = (&report.drivers, report.loadable_drivers());
    (loadable.iter())
        .flat_map(|&first| loadable.iter().map(move |&second| vec![first, second]))
        .filter(|pair| drivers[pair[0]].path != drivers[pair[1]].path)
        .collect()
}

/// Finds the first pair that misses the goal. Returns `None` if there are no pairs.
///
/// The engine also tries a single driver of a pair, and no driver at all for the control. `to_load`
/// turns each such set into the drivers that the worker really loads.
fn find_pair(
    runner: Runner,
    mut pairs: Vec<Vec<usize>>,
    goal: Goal,
    runs: u32,
    to_load: &(dyn Fn(&[usize]) -> Vec<usize> + Sync),
) -> Option<Conclusion<usize>> {
    pairs.truncate(DRIVER_PAIRS);
    let start = &|setup: &Setup, choice: Choice| run_inventory(runner, setup, choice);
    let experiment = Experiment { start, control: runner.setup(), devices: &[], goal, runs };
    let apply = &|setup, drivers: &[usize]| Some(with_drivers(runner, setup, &to_load(drivers)));
    (!pairs.is_empty()).then(|| experiment.find_culprits(&pairs, apply))
}

/// Makes the setup open these drivers directly. If `drivers` is empty, the worker opens the loader,
/// which loads them all.
fn with_drivers(runner: Runner, setup: Setup, drivers: &[usize]) -> Setup {
    Setup { drivers: drivers.iter().map(|&driver| runner.library_of(driver)).collect(), ..setup }
}

/// Makes one run with every query of the inventory, because the fault may have come in any of them.
fn run_inventory(runner: Runner, setup: &Setup, choice: Choice) -> Run {
    runner.run_with(Restrictions::default(), setup, &Inventory(Breadth::Advertised), choice)
}

/// The first of the driver's devices on which the test kernel failed under the loader. A failure to
/// reach the device at all does not count.
fn failed_device(runner: Runner, driver: usize) -> Option<DeviceSummary> {
    let devices = runner.report.device_summaries();
    let own_devices = devices.iter().filter(|device| device.driver == Some(driver));
    let has_failed = |kernel: &KernelRun| kernel.failed_stage > Some(Stage::Reach);
    own_devices
        .map(|device| runner.with_kernel(device))
        .find(|device| device.kernel.as_ref().is_some_and(has_failed))
}

/// Returns a conflict if the test kernel fails under the loader, and passes with the victim loaded
/// alone.
fn kernel_conflict(runner: Runner, victim: usize) -> Option<Conflict> {
    let device = failed_device(runner, victim)?;
    let kernel = device.kernel.clone()?;
    let drivers = &runner.report.drivers;
    let has_other_driver = drivers
        .iter()
        .any(|other| other.path != drivers[victim].path && !other.platforms.is_empty());
    if !has_other_driver {
        return None;
    }
    let experiment = Experiment {
        start: &|setup: &Setup, choice: Choice| run_inventory(runner, setup, choice),
        control: runner.setup(),
        devices: &runner.report.device_summaries(),
        goal: Goal::Kernel { device: device.into() },
        runs: if kernel.has_hung() { 0 } else { MANY_RUNS },
    };
    let trial =
        experiment.try_change(victim, &|setup, alone| Some(with_drivers(runner, setup, alone)));
    trial
        .has(Outcome::Worked)
        .then(|| Conflict::new(Symptom::KernelFails, kernel.describe_failure()))
}
