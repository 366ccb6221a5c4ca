//! Makes the extra OpenCL calls that only `clprobe clinfo` needs, in order to print what the
//! `clinfo` tool prints.
//!
//! Besides querying parameters, clinfo builds a small kernel, lists AMD's offline devices, and
//! tests the *null platform*. That is what the loader does when a program passes a null handle
//! instead of naming a platform. All these calls run in the worker process that has loaded the
//! loader, because clinfo makes all of its calls in one process.

use clprobe_clinfo::View;
use clprobe_model::report::{
    DeviceId, Failure, KernelRun, NullPlatform, Platform, Report, Stage, Via,
};
use clprobe_probe as probe;
use clprobe_probe::compute::kernel;
use clprobe_probe::walk::Walk;
use clprobe_probe::worker::protocol::{
    AddNullPlatform, Job, NullContext, NullContextOfType, NullDevices, NullName, Request,
};
use clprobe_probe::{Depth, Needs, Prober};
use opencl_sys::{
    CL_DEVICE_NOT_FOUND, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU,
    CL_DEVICE_TYPE_CUSTOM, CL_DEVICE_TYPE_DEFAULT, CL_DEVICE_TYPE_GPU,
};

/// The device types for which clinfo tries to create a context without naming a platform.
const DEVICE_TYPES: [u64; 6] = [
    CL_DEVICE_TYPE_DEFAULT,
    CL_DEVICE_TYPE_CPU,
    CL_DEVICE_TYPE_GPU,
    CL_DEVICE_TYPE_ACCELERATOR,
    CL_DEVICE_TYPE_CUSTOM,
    CL_DEVICE_TYPE_ALL,
];

/// Probes the machine for what `view` will print, and makes the extra calls that `view` needs.
pub fn probe(prober: &Prober, view: &View) -> Report {
    let needs = Needs { plan: view, depth: Depth::Listing, only: &view.devices };
    let (mut report, loader) = probe::with_loader(prober, needs);
    let Some(mut loader) = loader else { return report };
    // The index after the last platform stands for a null handle.
    let null_index = loader.platform_count;
    let walk = &mut loader.walk;
    if view.null_platform && null_index > 0 && needs.wants_platform(null_index) {
        report.platforms.extend(null_platform(walk, null_index, needs));
    }
    for platform in &mut report.platforms {
        if view.offline && platform.answers.has_extension("cl_amd_offline_devices") {
            walk.add_offline_devices(platform, |id| needs.wants_device(id));
        }
    }
    for id in view.kernel_devices(&report) {
        let is_listed = report.find(id).is_some_and(|(platform, _)| platform.via == Via::Loader);
        if is_listed && let Some(device) = report.device_mut(id) {
            device.kernel = Some(inspect_kernel(walk, id));
        }
    }
    if view.shows_null_behaviour() {
        report.null_platform = Some(null_behaviour(walk, null_index, &report));
    }
    loader.shut_down(&mut report);
    report
}

/// Builds a small kernel, and asks which work-group size it prefers. A work-group is a batch of a
/// kernel's threads that run together.
fn inspect_kernel(walk: &mut Walk, id: DeviceId) -> KernelRun {
    let mut run = KernelRun::new(Job::Inspect.goal());
    let attempt = walk
        .attempt(Some(id.platform), |session| kernel::build(session, id, &Job::Inspect, &mut run));
    // If the attempt was refused or interrupted before a failure was recorded, `run` still says
    // that it passed.
    if run.passed
        && let Err(skipped) = attempt
    {
        run.fail(Stage::Context, skipped);
    }
    run
}

/// Queries the null handle as if it were one more platform, and gives that platform `index`.
/// Returns `None` if the worker could not add the handle to its list.
fn null_platform(walk: &mut Walk, index: usize, needs: Needs) -> Option<Platform> {
    walk.session.set_up(AddNullPlatform {}).ok()?;
    let mut platform = Platform { is_null: true, ..walk.platform(index, Via::Loader) };
    walk.add_devices(std::slice::from_mut(&mut platform), |id| needs.wants_device(id));
    Some(platform)
}

/// Records what the loader does for a program that names no platform.
fn null_behaviour(walk: &mut Walk, null_index: usize, report: &Report) -> NullPlatform {
    let real_platforms = || report.platforms.iter().filter(|platform| !platform.is_null);
    let name = call(walk, null_index, NullName {});
    let devices_from: Result<Option<usize>, Failure> = call(walk, null_index, NullDevices {});
    let default = match &devices_from {
        Ok(platform) => *platform,
        // No device means an empty platform, so the first such is the best guess.
        Err(failure) if failure.code == Some(CL_DEVICE_NOT_FOUND) => {
            // The default platform has no device, so the first empty platform is the best guess.
            real_platforms()
                .find(|platform| platform.devices.is_empty())
                .map(|platform| platform.index)
        }
        Err(_) => None,
    };
    let mut context = |platform: &Platform| match platform.devices[..] {
        [] => (platform.index, Err(Failure::code(CL_DEVICE_NOT_FOUND))),
        _ => (platform.index, call(walk, platform.index, NullContext { platform: platform.index })),
    };
    let default_context =
        real_platforms().find(|platform| Some(platform.index) == default).map(&mut context);
    let other_context = real_platforms()
        .find(|platform| Some(platform.index) != default && !platform.devices.is_empty())
        .map(context);
    let typed_contexts = DEVICE_TYPES
        .map(|device_type| (device_type, call(walk, null_index, NullContextOfType { device_type })))
        .into();
    NullPlatform { name, devices_from, default_context, other_context, typed_contexts }
}

/// Sends one request to the worker. A crash or a hang is returned as a `Failure`, like an OpenCL
/// error.
fn call<T>(
    walk: &mut Walk,
    platform: usize,
    request: impl Request<Reply = Result<T, Failure>>,
) -> Result<T, Failure> {
    walk.attempt(Some(platform), |session| session.call(request))?
}
