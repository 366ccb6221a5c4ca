//! Finds drivers that do worse beside the others than alone, and which other is to blame.
//!
//! Drivers that share a process share its libraries: whichever loads first decides the version of
//! LLVM or libstdc++ that the rest get. The victim then fails to load, loses its devices, or crashes,
//! while nothing is wrong with it alone. Loading the drivers in ordered pairs finds the other party,
//! and only then is either of them offered for switching off.

use clprobe_model::known::KnownDriver;
use clprobe_model::limits::DRIVER_PAIRS;
use clprobe_model::plan::{Breadth, Inventory, NamesOnly};
use clprobe_model::report::{
    Conflict, DeviceSummary, Driver, DriverStatus, FaultKind, Report, Stage, Symptom,
};
use clprobe_probe::Prober;
use clprobe_probe::alone::{Alone, Hints};
use clprobe_probe::supervise::side_by_side;

use super::minimize::{Answer, FEW_RUNS, MANY_RUNS, minimize};
use super::run::{Choice, NO_KERNEL, Run, Runner};
use super::setup::Setup;
use crate::sys::Restrictions;

/// Loads alone each driver that is not registered, and each that the others may be hindering.
pub fn load_drivers_alone(prober: &Prober, report: &mut Report) {
    let mut working = report.loadable_drivers();
    working.retain(|&index| may_have_more_alone(report, &report.drivers[index]));
    let load = |driver: &Driver| Alone::run(prober, driver, &NamesOnly, Hints::default());
    for alone in side_by_side(&std::mem::take(&mut report.unregistered_drivers), load) {
        let devices_alone = Some(alone.device_names());
        report.unregistered_drivers.push(Driver { devices_alone, ..alone.driver });
    }
    let results = side_by_side(&working, |&index| load(&report.drivers[index]));
    for (index, alone) in working.into_iter().zip(results) {
        let platforms = report.platforms_of(&report.drivers[index]);
        let under_loader: usize = platforms.map(|platform| platform.devices.len()).sum();
        let (names, driver) = (alone.device_names(), &mut report.drivers[index]);
        if names.is_empty() {
            driver.output = driver.output.take().or(alone.driver.output);
        }
        if names.len() > under_loader {
            driver.conflict.get_or_insert(Conflict::new(Symptom::DevicesMissing, None));
        }
        driver.devices_alone = (alone.driver.status == DriverStatus::Ok).then_some(names);
    }
}

/// Starting a driver is most of `doctor`'s time, and a healthy machine is spared it.
fn may_have_more_alone(report: &Report, driver: &Driver) -> bool {
    let devices: usize = report.platforms_of(driver).map(|it| it.devices.len()).sum();
    let expected = match KnownDriver::of_file(driver) {
        Some(known) if known.serves_cpu => 1,
        Some(known) => report.host.gpus.iter().filter(|gpu| known.could_serve(gpu)).count(),
        None => usize::MAX,
    };
    let is_unexplained = report.loader.fault.is_some() || driver.conflict.is_some();
    driver.status == DriverStatus::Ok && (devices < expected || is_unexplained)
}

pub fn find_conflicts(prober: &Prober, report: &mut Report) {
    if let [a, b] = deadly_pair(Runner { prober, report })[..] {
        let fault = report.loader.fault.as_ref().map(ToString::to_string);
        for (index, other) in [(a, b), (b, a)] {
            let conflict = Conflict::new(Symptom::ProcessDies, fault.clone());
            report.drivers[index].conflict = Some(Conflict { with: Some(other), ..conflict });
        }
    }
    for victim in 0..report.drivers.len() {
        report.drivers[victim].conflict = conflict_of(Runner { prober, report }, victim);
    }
}

fn conflict_of(runner: Runner, victim: usize) -> Option<Conflict> {
    let known = runner.report.drivers[victim].conflict.clone();
    let conflict = known.or_else(|| kernel_conflict(runner, victim))?;
    if conflict.symptom == Symptom::ProcessDies {
        return Some(conflict);
    }
    let pair = smallest_pair(runner.report, Some(victim), FEW_RUNS, |drivers| {
        // With no other driver, the victim must be well.
        let drivers = if drivers.is_empty() { &[victim] } else { drivers };
        Some(drivers.contains(&victim) && suffers(runner, victim, conflict.symptom, drivers)?)
    });
    Some(Conflict { with: pair.into_iter().find(|&other| other != victim), ..conflict })
}

/// The two drivers that crash or hang only together, if no single driver or layer is to blame.
fn deadly_pair(runner: Runner) -> Vec<usize> {
    let Report { loader, drivers, .. } = runner.report;
    let is_explained = loader.works_without_layers == Some(true)
        || drivers.iter().any(|driver| !driver.faults.is_empty());
    let (Some(fault), false) = (&loader.fault, is_explained) else { return Vec::new() };
    let runs = if fault.kind == FaultKind::TimedOut { 0 } else { FEW_RUNS };
    smallest_pair(runner.report, None, runs, |drivers| {
        Some(!drivers.is_empty() && run_together(runner, drivers, NO_KERNEL).fault.is_some())
    })
}

/// The first two drivers that show the symptom together, in either order, or else none.
fn smallest_pair(
    report: &Report,
    member: Option<usize>,
    runs: u32,
    shows_symptom: impl Fn(&[usize]) -> Answer + Sync,
) -> Vec<usize> {
    let (drivers, loadable) = (&report.drivers, report.loadable_drivers());
    let pairs = (loadable.iter())
        .flat_map(|&first| loadable.iter().map(move |&second| vec![first, second]))
        .filter(|pair| drivers[pair[0]].path != drivers[pair[1]].path)
        .filter(|pair| member.is_none_or(|member| pair.contains(&member)));
    minimize(&Vec::from_iter(pairs.take(DRIVER_PAIRS)), runs, shows_symptom).unwrap_or_default()
}

fn run_together(runner: Runner, drivers: &[usize], choice: Choice) -> Run {
    let libraries = drivers.iter().map(|&it| runner.library_of(it));
    let setup = Setup { drivers: libraries.collect(), ..runner.setup() };
    // The fault may have come in any query of the inventory.
    runner.run_with(Restrictions::default(), &setup, &Inventory(Breadth::Advertised), choice)
}

fn suffers(runner: Runner, victim: usize, symptom: Symptom, drivers: &[usize]) -> Answer {
    if symptom == Symptom::KernelFails {
        return passes_beside(runner, victim, drivers).map(|passes| !passes);
    }
    let run = run_together(runner, drivers, NO_KERNEL);
    let devices = run.devices.iter().filter(|device| device.driver == Some(victim)).count();
    let devices_alone = runner.report.drivers[victim].devices_alone.as_ref().map_or(0, Vec::len);
    run.is_answer().then(|| !run.platforms.contains(&Some(victim)) || devices < devices_alone)
}

/// The first of the driver's devices whose kernel failed under the loader.
fn failed_device(runner: Runner, driver: usize) -> Option<DeviceSummary> {
    runner.report.device_summaries().into_iter().filter(|it| it.driver == Some(driver)).find_map(
        |it| {
            let kernel = runner.report.find(it.id?)?.1.kernel.clone()?;
            (kernel.failed_stage > Some(Stage::Reach))
                .then_some(DeviceSummary { kernel: Some(kernel), ..it })
        },
    )
}

/// Whether that kernel passes with these drivers loaded. With none, the loader loads all.
fn passes_beside(runner: Runner, victim: usize, drivers: &[usize]) -> Answer {
    let device = failed_device(runner, victim)?;
    let choice = |all: &[_]| Vec::from_iter(device.counterpart(all).and_then(|it| it.id));
    let run = run_together(runner, drivers, &choice);
    let has_hung = device.kernel.as_ref()?.has_hung();
    runner.passes_kernel(&run, device.id?).or(has_hung.then_some(false))
}

fn kernel_conflict(runner: Runner, victim: usize) -> Option<Conflict> {
    let kernel = failed_device(runner, victim)?.kernel?;
    let drivers = &runner.report.drivers;
    drivers
        .iter()
        .find(|other| other.path != drivers[victim].path && !other.platforms.is_empty())?;
    let runs = if kernel.has_hung() { 0 } else { MANY_RUNS };
    minimize(&[vec![victim]], runs, |alone| passes_beside(runner, victim, alone)).ok()?;
    Some(Conflict::new(Symptom::KernelFails, kernel.what_failed()))
}
