//! The rules that turn observations into findings. A new finding is one function and one row.

mod advice;
mod environment;
mod evidence;
mod faults;
mod gpus;
mod kernels;
mod libraries;
mod loader;
mod notes;
mod registration;

use crate::report::{Finding, FindingId, Report};

type Rule = fn(&Report) -> Vec<Finding>;

/// Rules on the loader, the drivers and the host, which another program's output does not show.
const MACHINE_RULES: [Rule; 19] = [
    loader::missing,
    environment::vendors_hide_drivers,
    environment::variables_hide_devices,
    registration::not_registered,
    environment::ignored,
    loader::no_drivers,
    registration::malformed,
    registration::disabled,
    libraries::unusable,
    faults::of_drivers,
    faults::of_loader,
    faults::conflicts,
    registration::duplicates,
    gpus::node_denied,
    gpus::nvidia_version_mismatch,
    gpus::nvidia_uvm_missing,
    environment::rusticl_not_enabled,
    environment::pocl_cache_unwritable,
    notes::sandboxed,
];

/// Rules on what platforms and devices say.
const DEVICE_RULES: [Rule; 4] =
    [kernels::failed, loader::outdated, notes::same_gpu_twice, notes::foreign_cpu_runtime];

/// Rules on what is absent, which need every device to be in the report.
const CENSUS_RULES: [Rule; 3] =
    [notes::no_cpu_device, notes::first_platform_lacks_device, notes::several_platforms];

/// Works out the report's findings. A filtered report keeps those drawn before it was filtered.
pub fn diagnose(report: &mut Report) {
    if report.selection.is_some() {
        return;
    }
    let is_whole = report.has_every_device();
    let machine_rules = MACHINE_RULES.iter().filter(|_| report.imported.is_none());
    let rules = machine_rules.chain(&DEVICE_RULES).chain(CENSUS_RULES.iter().filter(|_| is_whole));
    let mut findings: Vec<Finding> = rules.flat_map(|rule| rule(report)).collect();
    // These two speak only of what nothing else explains.
    findings.extend(gpus::without_device(report, &findings));
    findings.extend(loader::no_devices(report, &findings).filter(|_| is_whole));
    keep_later_additions(&mut findings, std::mem::take(&mut report.findings));
    findings.sort_by_key(|finding| finding.severity);
    report.findings = findings;
}

/// A later release may have saved findings, or keys of them, that this one cannot work out.
fn keep_later_additions(findings: &mut Vec<Finding>, saved: Vec<Finding>) {
    for old in saved {
        if matches!(old.id, FindingId::Later(_)) {
            findings.push(old);
        } else if let Some(same) = findings.iter_mut().find(|new| {
            (&new.id, &new.drivers, &new.devices) == (&old.id, &old.drivers, &old.devices)
        }) {
            same.later.extend(old.later);
        }
    }
}
