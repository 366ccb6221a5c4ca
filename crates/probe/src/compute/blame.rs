//! Finds the driver to blame when a new worker crashes or hangs before it reaches its device.
//!
//! The worker goes through the loader, which starts every driver. So the fault may be in any
//! driver, and not only in the device's own.

use clprobe_model::plan::NamesOnly;
use clprobe_model::report::{DeviceId, Failure, Report};

use crate::probe::Prober;
use crate::probe::alone::{Hints, IsolatedLoad};

/// Loads each driver alone, records the faults of those that crash or hang, and returns their
/// indexes in `report.drivers`.
pub(crate) fn find_culprits(prober: &Prober, report: &mut Report) -> Vec<usize> {
    let drivers = report.loadable_drivers();
    let results = prober.parallel_map(&drivers, |&index| {
        IsolatedLoad::run(prober, &report.drivers[index], &NamesOnly, Hints::default())
            .driver
            .faults
    });
    let mut culprits = Vec::new();
    for (index, faults) in drivers.into_iter().zip(results) {
        if faults.is_empty() {
            continue;
        }
        report.loader.fault = faults.first().cloned();
        report.drivers[index].add_faults(faults);
        culprits.push(index);
    }
    culprits
}

/// The failure to record for a device that another driver has made unreachable. Returns `None` if
/// there is no culprit, or if the device's own driver is among the culprits.
pub(crate) fn blocked_by_other_driver(
    report: &Report,
    culprits: &[usize],
    id: DeviceId,
) -> Option<Failure> {
    let is_own = |&index: &usize| report.drivers[index].platforms.contains(&id.platform);
    if culprits.iter().any(is_own) {
        return None;
    }
    let other = &report.drivers[*culprits.first()?];
    Some(Failure::skipped(&format!(
        "another driver, {}, crashes or hangs the loader",
        other.name()
    )))
}
