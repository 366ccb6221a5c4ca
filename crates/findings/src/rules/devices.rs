//! Rules about devices that a driver lists, but that programs cannot use, or cannot use for
//! everything.
//!
//! Being listed does not mean that a device works. `clprobe doctor` runs a small *test kernel* on
//! each device, in stages: it reaches the device, creates a context and a queue, builds the kernel,
//! runs it, and checks the results. The stage that failed points to the cause. See [`Stage`].

use clprobe_model::ability;
use clprobe_model::catalog::params::DRIVER_VERSION;
use clprobe_model::verdict;

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let report = case.report;
    let failed: Vec<_> =
        report.devices().filter_map(|device| Some((device, failed_run(device)?))).collect();
    // The devices of a platform that fail at the same stage have one cause.
    let groups = failed.chunk_by(|(a, first), (b, second)| {
        a.id.platform == b.id.platform && first.failed_stage == second.failed_stage
    });
    let others = report.devices_with_platform().flat_map(|(platform, device)| {
        [unusable(case, platform, device), failed_checks(device), lacks_features(case, device)]
    });
    groups.map(|group| failed_kernel(case, group)).chain(others.flatten()).collect()
}

/// The device's run of the test kernel, if that failed after the device had been reached. A run
/// whose goal is only to build is left out, since it builds the user's own source, which may simply
/// be wrong.
fn failed_run(device: &Device) -> Option<&KernelRun> {
    device
        .kernel
        .as_ref()
        .filter(|run| run.goal != Goal::Build && run.failed_stage > Some(Stage::Reach))
}

/// Reports devices of one platform on which the test kernel failed at the same stage. The first
/// device stands for them all.
fn failed_kernel(case: &Case, group: &[(&Device, &KernelRun)]) -> Draft {
    let (device, run) = group[0];
    let in_build = (Some(Stage::Program)..=Some(Stage::Inspect)).contains(&run.failed_stage);
    let driver = case.report.driver_of(device.id.platform);
    let evidence = Evidence::new(case, driver, run.build_log.as_deref().or(run.output.as_deref()));
    let numbers = || group.iter().map(|(device, _)| device.id);
    let subject = match group {
        [_] => format!("Device {}", device.title()),
        _ => format!("Devices {} ({})", join(numbers(), ", "), device.name()),
    };
    let message = format!("{subject} failed while {}.", run.describe_failure().unwrap_or_default());
    let gpu = case.gpu_behind(device);
    let is_confined = in_build && case.host.sandbox == Some(Sandbox::Snap);
    let snap = Hypothesis::likely(causes::SANDBOX)
        .because("A confined Snap cannot read the driver's compiler files.");
    let draft =
        Draft::new(if in_build { ids::BUILD_FAILED } else { ids::RUN_FAILED }, Error, message)
            .with_evidence([evidence.quote()])
            .devices(numbers())
            .drivers(driver)
            .explains(numbers().map(Gap::Device))
            .unless_explained([Gap::Device(device.id)])
            .with_hypotheses(is_confined.then_some(snap))
            .with_hypotheses(one_of_two_releases(case, device))
            .with_hypotheses(
                gpu.and_then(|gpu| super::gpus::cause_in_kernel_log(case, gpu, Support::Likely)),
            );

    // Another driver may list the same GPU, and work.
    let other_view = device.same_as.and_then(|id| case.report.find(id));
    let other_view = other_view.filter(|(_, other)| other.is_usable()).map(|(platform, other)| {
        let advice = format!(
            "Use device {}, which is the same hardware under {}, and works.",
            other.id,
            platform.name()
        );
        Remedy::new(advice, None)
    });
    let rusticl = gpu.and_then(|gpu| rusticl::enable_for(case, &[gpu])).map(Remedy::guess);
    let draft = draft.workarounds(other_view).workarounds(rusticl);
    if run.has_hung() {
        // A hang gets no investigation, because each trial would take the whole timeout. Some
        // releases of Linux are known to stall some GPUs.
        let is_stalled = gpu
            .zip(case.host.kernel.as_ref())
            .is_some_and(|(gpu, kernel)| hardware::is_stalled_by(kernel, gpu));
        let advice = "If the device is only slow or busy, raise --timeout. Otherwise try another release of its driver.";
        let draft =
            draft.with_hypotheses(is_stalled.then(|| Hypothesis::likely(causes::KERNEL_BUG)));
        return draft
            .with_hypotheses(evidence.hypotheses_from_output())
            .with_hypotheses([Hypothesis::unknown(advice)]);
    }
    let hint = match run.failed_stage {
        Some(Stage::Context) if device.kind != Some(Kind::Cpu) => {
            "Check that no other program holds the device or all of its memory."
        }
        _ => "",
    };
    evidence.investigate(draft, Aim::kernel_on(device.id), hint)
}

/// Detects a GPU that fails under one release of a driver, and works under another.
///
/// Two GPUs of one maker can each bring a release of the same driver. Each release then lists both
/// GPUs, and the older release may not know the newer GPU.
fn one_of_two_releases(case: &Case, device: &Device) -> Option<Hypothesis> {
    let (platform, _) = case.report.find(device.id)?;
    let version = device.get(DRIVER_VERSION)?;
    let (_, twin) = case.report.devices_with_platform().find(|(other_platform, other)| {
        other_platform.name() == platform.name()
            && other.hardware() == device.hardware()
            && other.is_usable()
            && other.get(DRIVER_VERSION).is_some_and(|other| other != version)
    })?;
    let why = format!(
        "Two releases of this driver are installed. The GPU fails under {version}, and works under {}.",
        twin.get(DRIVER_VERSION)?
    );
    let fix = "Install one release for all of this maker's GPUs.";
    Some(Hypothesis::likely(causes::LIBRARY_MISMATCH).because(why).fix(fix))
}

/// Reports a device that is unusable for any reason other than a failed test kernel. For example,
/// the loader does not list it, or it says that it is not available.
fn unusable(case: &Case, platform: &Platform, device: &Device) -> Option<Draft> {
    let why = verdict::why_unusable(case.report, platform, device)?;
    if failed_run(device).is_some() {
        return None;
    }
    let driver = case.report.driver_of(platform.index).map(|index| &case.report.drivers[index]);
    // Nothing registers such a library. clprobe loaded it only in case nothing else works.
    let was_only_tried = driver.is_some_and(|driver| driver.source_type == SourceType::Library);
    let (severity, fix) = if case.report.is_visible_to_applications(platform) {
        (Error, ids::DEVICE_UNUSABLE.fix)
    } else if was_only_tried && case.listed_devices().next().is_some() {
        (Note, "Only a program that opens that library itself gets it.")
    } else {
        (Error, "Have programs use a loader that loads its driver.")
    };
    let output = device.kernel.as_ref().and_then(|run| run.output.as_deref()).unwrap_or_default();
    let message = format!("Device {} {why}.", device.title());
    let draft = Draft::new(ids::DEVICE_UNUSABLE, severity, message)
        .devices([device.id])
        .with_evidence([first_error(output)]);
    Some(
        draft
            .unless_explained([Gap::Device(device.id)])
            .with_hypotheses([Hypothesis::unknown(fix)]),
    )
}

/// Reports a device that runs the test kernel, but failed some of the further checks of its
/// features.
fn failed_checks(device: &Device) -> Option<Draft> {
    let failures = device.failed_checks();
    if failures.is_empty() {
        return None;
    }
    let message =
        format!("Device {} runs simple kernels, but: {}.", device.title(), failures.join("; "));
    Some(Draft::observed(ids::CHECK_FAILED, Warning, message).devices([device.id]))
}

/// Detects a working GPU whose driver lacks what many programs need: images, or OpenCL 1.2. Another
/// driver for the same GPU may have them.
///
/// Many GPUs have no double precision under any driver, so that is not reported here.
fn lacks_features(case: &Case, device: &Device) -> Option<Draft> {
    let is_preferred =
        device.is_usable() && device.same_as.is_none() && device.kind == Some(Kind::Gpu);
    if !is_preferred {
        return None;
    }
    let mut lacks = ability::missing_common_features(&device.answers);
    lacks.retain(|need| *need != ability::Ability::Fp64.row().noun);
    if lacks.is_empty() {
        return None;
    }
    let message = format!(
        "Device {} lacks {}, which many programs need.",
        device.title(),
        lacks.join(" and ")
    );
    // Someone who asks about a program has come because the program does not use the device.
    let severity = if case.report.application.is_some() { Warning } else { Note };
    let mut draft = Draft::observed(ids::LACKS_FEATURES, severity, message).devices([device.id]);
    if let Some(gpu) = case.gpu_behind(device) {
        if let Some(enable_rusticl) = rusticl::enable_for(case, &[gpu]) {
            draft = draft.remedy(enable_rusticl);
        }
        draft = draft.remedy(install::remedy(case, &[Need::DriverFor(gpu)]));
    }
    Some(draft)
}
