//! Devices that are listed and cannot compute.

use super::evidence::last_words;
use crate::report::{Finding, FindingId, Goal, Report, Sandbox, Severity, Stage, Symptom};

pub fn failed(report: &Report) -> Vec<Finding> {
    let findings = report.devices().filter_map(|device| {
        // The user's own source may simply be wrong, and an unreachable device has its own finding.
        let run = device.kernel.as_ref().filter(|run| run.goal != Goal::Build)?;
        let stage = run.failed_stage.filter(|&stage| stage != Stage::Reach)?;
        let said = run.build_log.as_deref().or(run.output.as_deref());
        let lacks_libclc = said.is_some_and(|text| text.contains("libclc") || text.contains("/clc/") || text.contains("clc.h"));
        let own_drivers = || super::evidence::drivers(report).filter(|(_, driver)| driver.platforms.contains(&device.id.platform));
        let (id, fix) = match stage {
            _ if run.goal == Goal::Run && !(Stage::Program..=Stage::Kernel).contains(&stage) => (
                FindingId::KernelRunFailed,
                "Check that no other program holds the device, look in the system's log, and update the driver.",
            ),
            _ if report.host.sandbox == Some(Sandbox::Snap) => {
                (FindingId::KernelBuildFailed, "A confined Snap cannot read the driver's compiler files. Use a build that is not a Snap.")
            }
            _ if lacks_libclc => (FindingId::KernelBuildFailed, "Install the libclc package that matches Mesa's version of LLVM."),
            _ => (
                FindingId::KernelBuildFailed,
                "Reinstall the driver with its compiler; for Mesa that includes libclc. `clprobe test` shows the whole build log.",
            ),
        };
        let message = format!("Device {} failed in {}.{}", device.title(), run.what_failed()?, last_words(said));
        let works_alone = own_drivers().any(|(_, driver)| driver.conflict.as_ref().is_some_and(|conflict| conflict.symptom == Symptom::KernelFails));
let fix = if works_alone { "It works when its driver is the only one; see the driver-conflict finding." } else { fix };
        Some(Finding::new(id, Severity::Error, message).fix(fix).devices([device.id]).drivers(own_drivers().map(|(index, _)| index)))
    });
    findings.collect()
}
