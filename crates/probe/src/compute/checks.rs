//! The main process's side of `test --full`, which checks each feature that a device claims.
//!
//! A check runs a small kernel (a program for the device) and compares the results with the host's.
//! The checks themselves are in `worker/checks`. This file decides which of them apply to a device,
//! and carries on in a new worker after one fails.

use clprobe_model::ability::Ability;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::types::{FpConfig, SvmCapabilities};
use clprobe_model::report::{
    Check, CheckStatus, Device, DeviceId, Failure, Feature, Goal, Report, Stage,
};

use super::blame;
use super::reach::{DeviceRoute, find_in_worker};
use crate::probe::Prober;
use crate::supervise::{Interruption, Session, Step};
use crate::worker::protocol::{CheckFailure, CheckFeatures, CheckProgress, Claims};

/// Why a worker did not pass all its checks.
enum Stopped {
    /// The worker did not find the device.
    Unreached(Failure),
    /// A check failed, and the worker survived.
    Failed(CheckFailure),
    /// The worker crashed or hung in this stage.
    Interrupted(Stage, Interruption),
}

/// Checks each device on which the basic test kernel has been tried, and records the results.
pub fn check_features(prober: &Prober, report: &mut Report) {
    let was_tested =
        |device: &&Device| device.kernel.as_ref().is_some_and(|run| run.goal == Goal::Run);
    let tested: Vec<DeviceId> =
        report.devices().filter(was_tested).map(|device| device.id).collect();
    // Devices are checked one at a time. Two devices may be the same GPU under different drivers,
    // and a check must not fail because it shares that GPU.
    for id in tested {
        let checks = checks_of(prober, report, id);
        if let Some(device) = report.device_mut(id) {
            device.checks = checks;
        }
    }
}

/// Returns one check for each of `Feature::ALL`, in that order, including those that are skipped.
fn checks_of(prober: &Prober, report: &mut Report, id: DeviceId) -> Option<Vec<Check>> {
    let device = &report.find(id)?.1.clone();
    let claimed: Vec<Feature> = Feature::ALL
        .into_iter()
        .filter(|&feature| reason_to_skip(feature, device).is_none())
        .collect();
    let mut results = Vec::new();
    // A failure may leave the driver in any state, so a new worker does the remaining checks.
    while results.len() < claimed.len() {
        let mut session = prober.session(&format!("device {id}"));
        let path = DeviceRoute::usual(&prober.system, report, id);
        let outcome = run_until_failure(&mut session, path, &claimed, &mut results);
        let printed = session.finish();
        if let Err(Stopped::Interrupted(Stage::Reach, _)) = outcome
            && let culprits = blame::find_culprits(prober, report)
            && let Some(why) = blame::blocked_by_other_driver(report, &culprits, id)
        {
            for &feature in &claimed[results.len()..] {
                results.push(Stopped::Unreached(why.clone()).into_check(feature, None));
            }
        } else if let (Err(failure), Some(&feature)) = (outcome, claimed.get(results.len())) {
            results.push(failure.into_check(feature, printed));
        }
        prober.wait_for_killed_workers();
    }
    let mut results = results.into_iter();
    let checks = Feature::ALL.map(|feature| match reason_to_skip(feature, device) {
        Some(reason) => Some(Check::new(feature, CheckStatus::Skipped, Some(reason.into()))),
        None => results.next(),
    });
    checks.into_iter().collect()
}

/// Runs the checks in `claimed` that have no entry in `results` yet, and adds an entry for each
/// that passes.
fn run_until_failure(
    session: &mut Session,
    path: Option<DeviceRoute>,
    claimed: &[Feature],
    results: &mut Vec<Check>,
) -> Result<(), Stopped> {
    let path = path.ok_or_else(|| Stopped::Unreached(Failure::skipped("it is gone")))?;
    let mut stage = Stage::Reach;
    let reached = find_in_worker(session, &path).map_err(|why| Stopped::Interrupted(stage, why))?;
    let request = CheckFeatures {
        device: reached.map_err(Stopped::Unreached)?,
        claims: claims_of(path.device),
        features: claimed[results.len()..].into(),
    };
    let pending = session.send(request).map_err(|why| Stopped::Interrupted(stage, why))?;
    while let Some(&feature) = claimed.get(results.len()) {
        let (number, all) = (results.len() + 1, claimed.len());
        let progress = || format!("check {number} of {all}, {}", feature.name());
        match session.next(&pending, &progress).map_err(|why| Stopped::Interrupted(stage, why))? {
            Step::Progress(CheckProgress::Begins(next)) => stage = next,
            Step::Progress(CheckProgress::Passed) => {
                results.push(Check::new(feature, CheckStatus::Passed, None));
            }
            Step::Reply(outcome) => return outcome.map_err(Stopped::Failed),
        }
    }
    Ok(())
}

impl Stopped {
    /// Makes the failed check. `printed` is what the worker printed, if it ended normally.
    fn into_check(self, feature: Feature, printed: Option<String>) -> Check {
        let (reason, build_log, output) = match self {
            Self::Unreached(failure) => (Stage::Reach.describe(&failure), None, printed),
            Self::Failed(failure) => (failure.reason, failure.build_log, printed),
            Self::Interrupted(stage, why) => {
                let reason = stage.describe(&Failure::from(&why));
                (reason, None, why.into_fault().and_then(|fault| fault.output))
            }
        };
        Check { build_log, output, ..Check::new(feature, CheckStatus::Failed, Some(reason)) }
    }
}

/// Whether the device has OpenCL's embedded profile, which allows less precise arithmetic.
fn is_embedded(device: &Device) -> bool {
    device.get(PROFILE) == Some("EMBEDDED_PROFILE")
}

fn claims_of(device: &Device) -> Claims {
    let along_one_dimension =
        device.get(MAX_WORK_ITEM_SIZES).and_then(|sizes| sizes.first().copied());
    let limits = [device.get(MAX_WORK_GROUP_SIZE), along_one_dimension];
    Claims {
        major_version: device.answers.opencl_version().map_or(1, |version| version.major),
        is_embedded: is_embedded(device),
        floats_round_to_nearest: device.has(SINGLE_FP_CONFIG, FpConfig::ROUND_TO_NEAREST),
        halves_round_to_nearest: device.has(HALF_FP_CONFIG, FpConfig::ROUND_TO_NEAREST),
        local_bytes: device.get(LOCAL_MEM_SIZE).unwrap_or(0),
        largest_work_group: limits.into_iter().flatten().min().unwrap_or(1),
        address_bits: device.get(ADDRESS_BITS).unwrap_or(64),
    }
}

/// Why this feature should not be checked on this device. `None` means that it should be.
fn reason_to_skip(feature: Feature, device: &Device) -> Option<&'static str> {
    // If the basic test kernel gave wrong results, the checks may show more. Any earlier failure
    // would only repeat, perhaps slowly.
    let failed_stage = device.kernel.as_ref().and_then(|run| run.failed_stage);
    if failed_stage.is_some_and(|stage| stage != Stage::Check) {
        return Some("the device could not run the first test kernel");
    }
    let claims = |ability| device.has_ability(ability) == Some(true);
    let has = |extension| device.has(EXTENSIONS, extension);
    let version = device.answers.opencl_version().map(|version| (version.major, version.minor));
    let (is_claimed, reason) = match feature {
        Feature::Float | Feature::Math | Feature::LongLoop => return None,
        Feature::Double => (has("cl_khr_fp64"), "the device does not claim cl_khr_fp64"),
        Feature::Half => (claims(Ability::Fp16), "the device does not claim cl_khr_fp16"),
        Feature::Int64 => (
            device.has_ability(Ability::Int64) != Some(false),
            "this embedded device does not claim cles_khr_int64",
        ),
        Feature::LocalMemory => {
            (device.get(LOCAL_MEM_SIZE) >= Some(8), "the device claims no local memory")
        }
        Feature::MaxWorkGroup => {
            (device.get(MAX_WORK_GROUP_SIZE) > Some(0), "the device claims no work-group size")
        }
        Feature::Atomics => {
            (version >= Some((1, 1)), "the device does not claim OpenCL 1.1, which brought atomics")
        }
        Feature::Images => (claims(Ability::Images), "the device does not claim images"),
        Feature::SubGroups => (
            has("cl_khr_subgroups")
                || has("cl_intel_subgroups")
                || device.has(OPENCL_C_FEATURES, "__opencl_c_subgroups"),
            "the device does not claim sub-groups in OpenCL C",
        ),
        Feature::Svm => (
            version >= Some((2, 0))
                && device.has(SVM_CAPABILITIES, SvmCapabilities::COARSE_GRAIN_BUFFER),
            "the device does not claim shared virtual memory",
        ),
    };
    if is_claimed { None } else { Some(reason) }
}
