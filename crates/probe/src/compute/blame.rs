//! Finds the driver to blame when a new worker dies on its way to a device.
//!
//! The loader starts every driver, so the fault may be any of theirs.

use clprobe_model::plan::NamesOnly;
use clprobe_model::report::{DeviceId, Failure, Report};

use crate::probe::Prober;
use crate::probe::alone::{Alone, Hints};

/// Starts each driver alone, records those that now crash or hang, and gives their indexes.
pub(crate) fn find_culprits(prober: &Prober, report: &mut Report) -> Vec<usize> {
    let drivers = report.loadable_drivers();
    let results = prober.each(&drivers, |&index| {
        Alone::run(prober, &report.drivers[index], &NamesOnly, Hints::default()).driver.faults
    });
    let mut culprits = Vec::new();
    for (index, faults) in drivers.into_iter().zip(results).filter(|(_, it)| !it.is_empty()) {
        report.loader.fault = faults.first().cloned();
        report.drivers[index].add_faults(faults);
        culprits.push(index);
    }
    culprits
}

/// Why the device is out of reach, if that is the doing of another driver than its own.
pub(crate) fn cut_off_by(report: &Report, culprits: &[usize], id: DeviceId) -> Option<Failure> {
    let is_own = |&index: &usize| report.drivers[index].platforms.contains(&id.platform);
    let other = &report.drivers[*culprits.first().filter(|_| !culprits.iter().any(is_own))?];
    Some(Failure::skipped(&format!(
        "another driver, {}, crashes or hangs the loader",
        other.name()
    )))
}
