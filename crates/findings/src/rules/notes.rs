//! Things that worry people, and are fine.

use clprobe_model::catalog::params::{TYPE, VENDOR};
use clprobe_model::catalog::types::DeviceType;

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let of_devices =
        case.report.devices().flat_map(|it| [same_gpu_twice(case, it), foreign_cpu_runtime(it)]);
    let [no_gpu, no_cpu] = [Kind::Gpu, Kind::Cpu].map(|kind| first_platform_lacks(case, kind));
    // These are about what is absent.
    let of_all =
        [sandboxed(case), no_cpu_device(case), no_gpu, no_cpu, several_platforms(case)].into_iter();
    of_devices.chain(of_all.filter(|_| case.report.is_complete())).flatten().collect()
}

fn sandboxed(case: &Case) -> Option<Draft> {
    let has_no_gpu =
        case.report.devices().all(|it| it.kind != Some(Kind::Gpu)) && case.covers_machine();
    let (place, fix) = match case.host.sandbox.filter(|_| has_no_gpu)? {
        Sandbox::Container => (
            "a container",
            "It sees only the GPUs that it was started with (--gpus all, or --device /dev/dri), and needs the driver's .icd file inside.",
        ),
        Sandbox::Flatpak => (
            "a Flatpak",
            "The host's drivers are not visible. Install the runtime's extension for your GPU, and allow --device=all.",
        ),
        Sandbox::Snap => (
            "a Snap",
            "The host's drivers are not visible. Connect the opengl interface, or use a build that is not a Snap.",
        ),
        Sandbox::Wsl => (
            "WSL",
            "NVIDIA offers no OpenCL here. Intel's compute runtime and PoCL work; or run the Windows build of your program.",
        ),
    };
    let cause = Hypothesis::likely(ids::SANDBOXED).because("").fix(fix);
    let draft =
        Draft::new(ids::SANDBOXED, Note, format!("This is {place}, and there is no GPU device."))
            .suspect([cause]);
    // A container that shows a GPU's nodes was given that GPU.
    let is_container = case.host.sandbox == Some(Sandbox::Container);
    let is_beside_the_point =
        is_container && !(case.host.gpus.is_empty() && case.host.device_nodes.is_empty());
    Some(if is_beside_the_point { draft.quiet() } else { draft })
}

fn same_gpu_twice(case: &Case, second: &Device) -> Option<Draft> {
    let (platform, preferred) =
        case.report.find(second.same_as.filter(|_| second.kind == Some(Kind::Gpu))?)?;
    let mut pair = [preferred, second];
    pair.sort_by_key(|device| device.id);
    let message = format!("Devices {} and {} are one GPU.", pair[0].title(), pair[1].title());
    let draft =
        Draft::seen(ids::SAME_GPU_TWICE, Note, message).devices(pair.map(|device| device.id));
    Some(draft.fix(format!("Prefer {}, under {}.", preferred.id, platform.name())))
}

fn no_cpu_device(case: &Case) -> Option<Draft> {
    let may_be_cpu =
        |device: &Device| device.get(TYPE).is_none() || device.has(TYPE, DeviceType::CPU);
    case.listed_devices()
        .next()
        .filter(|_| !case.listed_devices().any(may_be_cpu) && case.covers_machine())?;
    let draft = Draft::seen(ids::NO_CPU_DEVICE, Note, "There is no CPU device.").quiet();
    Some(if case.report.platforms.iter().any(|platform| platform.name() == "Apple") {
        draft.fix("Apple's framework loads no other driver, so none can be added to it.")
    } else if case.is_installed(&known::POCL) || case.host.os == Some(Os::Android) {
        draft.fix("That matters only to a program that needs one.")
    } else {
        draft.remedy(
            install::remedy(case, &[Need::CpuDriver])
                .then("Only a program that asks for a CPU needs it."),
        )
    })
}

fn first_platform_lacks(case: &Case, kind: Kind) -> Option<Draft> {
    let device =
        case.listed_devices().find(|it| it.kind == Some(kind)).filter(|it| it.id.platform > 0)?;
    let (first, name) = (case.report.platforms.first()?, json_name(kind));
    let message = format!(
        "A program that takes the first platform, {}, will find no {}.",
        first.name(),
        name.to_uppercase()
    );
    let draft = Draft::seen(ids::FIRST_PLATFORM_LACKS_DEVICE, Note, message)
        .devices([device.id])
        .fix(format!(
            "For {}, start it with `clprobe run -t {name} -- PROGRAM`, or have it use platform {}.",
            device.name(),
            device.id.platform
        ));
    let program = case.report.application.as_ref();
    let its_first = program.and_then(|it| it.view.as_ref()?.devices.first()?.kind);
    // The program's calls show whether it does take the first platform.
    let is_open_question = program.is_none_or(|it| it.calls.is_none());
    let matters =
        is_open_question && (kind == Kind::Gpu || program.is_some_and(|it| it.failure().is_some()));
    Some(if matters && its_first != Some(kind) { draft } else { draft.quiet() })
}

fn foreign_cpu_runtime(device: &Device) -> Option<Draft> {
    let is_foreign = device.kind == Some(Kind::Cpu)
        && device.maker == Some(Maker::Amd)
        && device.get(VENDOR).and_then(Maker::named_in) == Some(Maker::Intel);
    let message = format!(
        "Device {} names Intel as its vendor, because the driver is Intel's.",
        device.title()
    );
    is_foreign
        .then(|| Draft::seen(ids::FOREIGN_CPU_RUNTIME, Note, message).devices([device.id]).quiet())
}

fn several_platforms(case: &Case) -> Option<Draft> {
    let platforms = case.report.platforms.iter();
    let used = platforms.filter(|it| case.report.reaches(it) && !it.devices.is_empty()).count();
    let message = format!(
        "The devices are on {used} platforms. Those of different platforms cannot share a context."
    );
    (used > 1).then(|| Draft::seen(ids::SEVERAL_PLATFORMS, Note, message).quiet())
}
