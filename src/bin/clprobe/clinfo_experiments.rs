//! The experiments that only clinfo's output needs. They run in the loader's worker, as clinfo
//! makes all of its calls in one process.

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

const DEVICE_TYPES: [u64; 6] = [
    CL_DEVICE_TYPE_DEFAULT,
    CL_DEVICE_TYPE_CPU,
    CL_DEVICE_TYPE_GPU,
    CL_DEVICE_TYPE_ACCELERATOR,
    CL_DEVICE_TYPE_CUSTOM,
    CL_DEVICE_TYPE_ALL,
];

/// The inventory that `view` needs, with those experiments.
pub fn probe(prober: &Prober, view: &View) -> Report {
    let needs = Needs { plan: view, depth: Depth::Listing, only: &view.devices };
    let (mut report, loader) = probe::with_loader(prober, needs);
    let Some(mut loader) = loader else { return report };
    // The index after the last platform stands for a null handle.
    let (walk, null) = (&mut loader.walk, loader.platform_count);
    if view.null_platform && null > 0 && needs.wants_platform(null) {
        report.platforms.extend(null_platform(walk, null, needs));
    }
    for platform in &mut report.platforms {
        if view.offline && platform.answers.has_extension("cl_amd_offline_devices") {
            walk.add_offline_devices(platform, |id| needs.wants_device(id));
        }
    }
    for id in view.kernel_devices(&report) {
        let is_listed = report.find(id).is_some_and(|(platform, _)| platform.via == Via::Loader);
        if let (true, Some(device)) = (is_listed, report.device_mut(id)) {
            device.kernel = Some(inspect_kernel(walk, id));
        }
    }
    if view.shows_null_behaviour() {
        report.null_platform = Some(null_behaviour(walk, null, &report));
    }
    loader.dismiss(&mut report);
    report
}

/// Asks which work-group size a small kernel prefers.
fn inspect_kernel(walk: &mut Walk, id: DeviceId) -> KernelRun {
    let mut run = KernelRun::new(Job::Inspect.goal());
    let attempt = walk
        .attempt(Some(id.platform), |session| kernel::build(session, id, &Job::Inspect, &mut run));
    if let (true, Err(skipped)) = (run.passed, attempt) {
        run.fail(Stage::Context, skipped);
    }
    run
}

/// What the loader makes of a null handle, as a platform with this index.
fn null_platform(walk: &mut Walk, index: usize, needs: Needs) -> Option<Platform> {
    walk.session.set_up(AddNullPlatform {}).ok()?;
    let mut platform = Platform { is_null: true, ..walk.platform(index, Via::Loader) };
    walk.add_devices(std::slice::from_mut(&mut platform), |id| needs.wants_device(id));
    Some(platform)
}

fn null_behaviour(walk: &mut Walk, null: usize, report: &Report) -> NullPlatform {
    let real = || report.platforms.iter().filter(|platform| !platform.is_null);
    let name = call(walk, null, NullName {});
    let devices_from: Result<Option<usize>, Failure> = call(walk, null, NullDevices {});
    let default = match &devices_from {
        Ok(platform) => *platform,
        // No device means an empty platform, so the first such is the best guess.
        Err(failure) if failure.code == Some(CL_DEVICE_NOT_FOUND) => {
            real().find(|p| p.devices.is_empty()).map(|p| p.index)
        }
        Err(_) => None,
    };
    let mut context = |platform: &Platform| match platform.devices[..] {
        [] => (platform.index, Err(Failure::code(CL_DEVICE_NOT_FOUND))),
        _ => (platform.index, call(walk, platform.index, NullContext { platform: platform.index })),
    };
    let default_context = real().find(|p| Some(p.index) == default).map(&mut context);
    let other_context =
        real().find(|p| Some(p.index) != default && !p.devices.is_empty()).map(context);
    let typed_contexts = DEVICE_TYPES
        .map(|device_type| (device_type, call(walk, null, NullContextOfType { device_type })))
        .into();
    NullPlatform { name, devices_from, default_context, other_context, typed_contexts }
}

fn call<T>(
    walk: &mut Walk,
    platform: usize,
    request: impl Request<Reply = Result<T, Failure>>,
) -> Result<T, Failure> {
    walk.attempt(Some(platform), |session| session.call(request))?
}
