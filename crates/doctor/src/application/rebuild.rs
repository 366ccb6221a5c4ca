//! Builds a program's failed kernel again on every device.
//!
//! A *kernel* is code for a device, which the OpenCL driver compiles while the program runs. If
//! another driver builds the kernel, the user knows that the first driver is at fault or is less
//! capable. If no driver does, the kernel is at fault. And if a worker builds it on the very device
//! on which the program failed, the cause is in the program's own process, such as its variables or
//! libraries.

use clprobe_findings::culprits;
use clprobe_model::known::first_errors;
use clprobe_model::report::{Application, DeviceId, DeviceSummary};
use clprobe_probe::worker::protocol::Job;

use super::imitation::{Imitator, is_known_input};
use crate::scratch::Scratch;
use crate::sys::can_confine;
use crate::trials::run::{Runner, first_of_each_model};
use crate::watch::ObservedProcess;

/// Only this many builds are repeated, because each can take seconds on each device.
const MAX_REBUILDS: usize = 3;

/// A build to be repeated.
struct Rebuild {
    /// The index of the build's source in [`ObservedProcess::sources`].
    source: usize,
    /// The device on which the build hung. Another attempt there would only wait as long again.
    hung_on: Option<DeviceId>,
}

/// Repeats the builds that a finding is going to be about, and records the attempts in the
/// `rebuilds` of each.
pub fn rebuild(runner: Runner, program: &mut ObservedProcess) {
    for Rebuild { source, hung_on } in
        builds_to_repeat(&program.record).into_iter().take(MAX_REBUILDS)
    {
        let Some(kernel) = program.sources.get(source) else { continue };
        let job = Job::Build {
            source: String::from_utf8_lossy(&kernel.text).into_owned(),
            options: kernel.options.clone(),
        };
        let rebuilds = build_everywhere(runner, program, &job, hung_on);
        let builds = program.record.calls.iter_mut().flat_map(|calls| calls.builds_mut());
        for build in builds.filter(|build| build.source == Some(source)) {
            build.rebuilds = rebuilds.clone();
        }
    }
}

/// The build in which the program ended, if any, and then the builds that failed.
///
/// Only `clBuildProgram` counts. A unit that is compiled to be linked later is not a whole program.
fn builds_to_repeat(program: &Application) -> Vec<Rebuild> {
    let Some(calls) = &program.calls else { return Vec::new() };
    let failed = culprits::failed_calls(program)
        .into_iter()
        .map(|failure| (&failure.call, &failure.build, None));
    let unfinished = culprits::suspected_fatal_call(program).map(|call| {
        let device = calls.device(call.device).and_then(|device| device.id);
        (&call.call, &call.build, device.filter(|_| culprits::has_hung(program, call)))
    });
    let builds =
        unfinished.into_iter().chain(failed).filter(|(call, ..)| *call == "clBuildProgram");
    builds
        .filter_map(|(_, build, hung_on)| {
            Some(Rebuild { source: build.as_ref()?.source?, hung_on })
        })
        .collect()
}

/// Does `job` on one usable device of each model, apart from `except`. Returns those devices, each
/// with its attempt as `kernel`.
fn build_everywhere(
    runner: Runner,
    program: &ObservedProcess,
    job: &Job,
    except: Option<DeviceId>,
) -> Vec<DeviceSummary> {
    // The build options can name folders of headers relative to the program's working folder. But
    // they can also make the compiler write there. So only a confined worker starts in that folder.
    let is_unconfined = !can_confine();
    let Ok(scratch) = Scratch::new() else { return Vec::new() };
    let mut setup = runner.setup();
    // Another user can read a worker's variables, and ours may hold secrets.
    setup.environment.retain(|name, _| program.account.is_none() || is_known_input(name));
    setup.working_folder =
        if is_unconfined { Some(scratch.path().into()) } else { program.folder.clone() };
    setup.account = program.account.clone();
    let setup = Imitator { runner, is_unconfined }.confine(setup, &[]);

    let mut devices = runner.report.device_summaries();
    let works = |id| runner.report.find(id).is_some_and(|(_, device)| device.is_usable());
    devices.retain(|device| device.id.is_some_and(works));
    let models = first_of_each_model(&devices);
    devices.retain(|device| device.id.is_some_and(|id| models.contains(&id) && Some(id) != except));

    // Each device gets a worker of its own, since the compiler may crash.
    let attempts = runner.prober.parallel_map(&devices, |device| {
        let mut attempt = runner.build(&setup, device, job)?;
        attempt.build_log =
            attempt.build_log.filter(|_| !attempt.passed).and_then(|log| first_errors(&log));
        attempt.output =
            attempt.output.filter(|_| !attempt.passed).and_then(|output| first_errors(&output));
        Some(DeviceSummary { kernel: Some(attempt), ..device.clone() })
    });
    attempts.into_iter().flatten().collect()
}
