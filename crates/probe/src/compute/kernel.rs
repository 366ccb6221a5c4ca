//! The main process's side of building and running a kernel, which is a program for a device.
//!
//! A worker does the job (see `worker/kernel.rs`), and announces each [`Stage`] as it begins. This
//! file times the stages, and records the stage in which a failure, a crash or a hang happened.

use std::time::Instant;

use clprobe_model::report::{
    Cause, DeviceId, Failure, KernelRun, Report, Stage, StageTime, UnknownKeys,
};

use super::blame;
use super::reach::{DeviceRoute, UNREACHABLE, find_in_worker, on_each_device};
use crate::probe::Prober;
use crate::supervise::{Interruption, Session, Step};
use crate::worker::protocol::{BuildKernel, Job};

/// Does the job on each of these devices, and records the result in the device's `kernel` field.
pub fn test_kernel(prober: &Prober, report: &mut Report, devices: &[DeviceId], job: &Job) {
    let on_device = |id| attempt(prober, DeviceRoute::usual(&prober.system, report, id), job);
    let runs = on_each_device(prober, devices, on_device, may_be_contention);
    let mut culprits = None;
    for (&id, mut run) in devices.iter().zip(runs) {
        if run.failed_stage == Some(Stage::Reach)
            && run.failure.as_ref().is_some_and(Failure::is_fault)
        {
            let culprits = culprits.get_or_insert_with(|| blame::find_culprits(prober, report));
            if let Some(why) = blame::blocked_by_other_driver(report, culprits, id) {
                run = KernelRun::failed(job.goal(), Stage::Reach, why);
            }
        }
        if let Some(device) = report.device_mut(id) {
            device.kernel = Some(run);
        }
    }
}

/// Does the job on one device. If the loader does not list the device, the worker loads only the
/// device's driver, as a program would under the variables that [`steer`](crate::steer) finds.
pub fn test_by_any_path(prober: &Prober, report: &Report, id: DeviceId, job: &Job) -> KernelRun {
    let path = DeviceRoute::usual(&prober.system, report, id)
        .or_else(|| DeviceRoute::direct(&prober.system, report, id));
    attempt(prober, path, job)
}

/// Whether the run may have failed only because another worker was using the device, so that it is
/// worth repeating. A hang is not repeated, since a wait for another worker would have ended when
/// that worker did.
fn may_be_contention(run: &KernelRun) -> bool {
    match run.failure.as_ref().map(|failure| &failure.error) {
        None | Some(Cause::TimedOut) => false,
        Some(Cause::Crashed) => true,
        Some(_) => run.failed_stage <= Some(Stage::Queue),
    }
}

/// Starts a worker, finds the device in it, does the job, and ends the worker. `path` is `None` if
/// the device cannot be reached.
fn attempt(prober: &Prober, path: Option<DeviceRoute>, job: &Job) -> KernelRun {
    let Some(path) = path else {
        return KernelRun::failed(job.goal(), Stage::Reach, Failure::skipped(UNREACHABLE));
    };
    let mut session = prober.session(&format!("device {}", path.device.id));
    let mut run = KernelRun::new(job.goal());
    let finished = match find_in_worker(&mut session, &path) {
        Ok(Ok(device)) => build(&mut session, device, job, &mut run),
        Ok(Err(absent)) => {
            run.fail(Stage::Reach, absent);
            Ok(())
        }
        Err(interruption) => {
            run.fail(Stage::Reach, Failure::from(&interruption));
            Err(interruption)
        }
    };
    run.output = match finished {
        Ok(()) => session.finish(),
        Err(interruption) => interruption.into_fault().and_then(|fault| fault.output),
    };
    run
}

/// Does the job in a session that has already listed `device`. Fills in `run` stage by stage, so
/// that the stages before a crash are kept.
pub fn build(
    session: &mut Session,
    device: DeviceId,
    job: &Job,
    run: &mut KernelRun,
) -> Result<(), Interruption> {
    let (mut stage, mut began) = (Stage::Reach, Instant::now());
    let completed = |stage, began: Instant| StageTime {
        stage,
        microseconds: began.elapsed().as_micros() as u64,
        unknown_keys: UnknownKeys::new(),
    };
    let outcome = session.send(BuildKernel { device, job: job.clone() }).and_then(|pending| {
        loop {
            match session.next(&pending, &|| stage.activity().into())? {
                Step::Progress(next) => {
                    if stage != Stage::Reach {
                        run.stages.push(completed(stage, began));
                    }
                    (stage, began) = (next, Instant::now());
                }
                Step::Reply(outcome) => return Ok(outcome),
            }
        }
    });
    let outcome = outcome.inspect_err(|interruption| run.fail(stage, interruption.into()))?;
    run.build_log = outcome.build_log;
    run.work_group_multiple = outcome.work_group_multiple;
    match outcome.failure {
        Some(failure) => run.fail(stage, failure),
        None => run.stages.push(completed(stage, began)),
    }
    Ok(())
}
