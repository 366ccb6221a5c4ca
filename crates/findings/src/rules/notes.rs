//! Rules about things that worry people, but are not problems.
//!
//! Each rule here gives a note, which a healthy machine may have. A *quiet* note asks nothing of
//! the reader, and appears only in the JSON. A *platform* is one driver's list of devices, and a
//! device's id, such as `1:0`, is its platform's index followed by its own.

use clprobe_model::catalog::params::{TYPE, VENDOR};
use clprobe_model::catalog::types::DeviceType;

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let of_devices = case
        .report
        .devices()
        .flat_map(|device| [same_gpu_twice(case, device), foreign_cpu_runtime(device)]);
    let [no_gpu, no_cpu] = [Kind::Gpu, Kind::Cpu].map(|kind| first_platform_lacks(case, kind));
    // These rules judge the whole list of devices, so they skip a report that was imported from
    // incomplete output.
    let of_all =
        [sandboxed(case), no_cpu_device(case), no_gpu, no_cpu, several_platforms(case)].into_iter();
    of_devices.chain(of_all.filter(|_| case.report.is_complete())).flatten().collect()
}

/// Notes that there is no GPU device inside a container, a Flatpak, a Snap or WSL, any of which may
/// be hiding the host's GPU.
fn sandboxed(case: &Case) -> Option<Draft> {
    let has_no_gpu =
        case.report.devices().all(|device| device.kind != Some(Kind::Gpu)) && case.covers_machine();
    if !has_no_gpu {
        return None;
    }
    let (place, fix) = match case.host.sandbox? {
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
            .with_hypotheses([cause]);
    // If a container shows a GPU or a GPU's nodes, this general advice adds nothing. A container
    // that has the nodes was given that GPU.
    let is_container = case.host.sandbox == Some(Sandbox::Container);
    let is_beside_the_point =
        is_container && !(case.host.gpus.is_empty() && case.host.device_nodes.is_empty());
    Some(if is_beside_the_point { draft.quiet() } else { draft })
}

/// Notes that two drivers list the same GPU, which looks like two GPUs. `second` is the device that
/// is not preferred.
fn same_gpu_twice(case: &Case, second: &Device) -> Option<Draft> {
    if second.kind != Some(Kind::Gpu) {
        return None;
    }
    let (platform, preferred) = case.report.find(second.same_as?)?;
    let mut pair = [preferred, second];
    pair.sort_by_key(|device| device.id);
    let message = format!("Devices {} and {} are one GPU.", pair[0].title(), pair[1].title());
    let draft =
        Draft::observed(ids::SAME_GPU_TWICE, Note, message).devices(pair.map(|device| device.id));
    Some(draft.fix(format!("Prefer {}, under {}.", preferred.id, platform.name())))
}

/// Notes that the machine has devices, but none for the CPU. The CPU needs a driver of its own,
/// such as PoCL.
fn no_cpu_device(case: &Case) -> Option<Draft> {
    let may_be_cpu =
        |device: &Device| device.get(TYPE).is_none() || device.has(TYPE, DeviceType::CPU);
    let has_devices = case.listed_devices().next().is_some();
    if !has_devices || case.listed_devices().any(may_be_cpu) || !case.covers_machine() {
        return None;
    }
    let draft = Draft::observed(ids::NO_CPU_DEVICE, Note, "There is no CPU device.").quiet();
    Some(if case.report.platforms.iter().any(|platform| platform.name() == "Apple") {
        draft.fix("Apple's framework loads no other driver, so none can be added to it.")
    } else if case.is_installed(&known::POCL) || case.host.os == Some(Os::Android) {
        draft.fix("That matters only to a program that needs one.")
    } else {
        draft.remedy(
            install::remedy(case, &[Need::CpuDriver])
                .add_advice("Only a program that asks for a CPU needs it."),
        )
    })
}

/// Notes that there is a device of this kind, but not on the first platform. A program that looks
/// only at the first platform would not find the device.
fn first_platform_lacks(case: &Case, kind: Kind) -> Option<Draft> {
    let device = case
        .listed_devices()
        .find(|device| device.kind == Some(kind))
        .filter(|device| device.id.platform > 0)?;
    let first = case.report.platforms.first()?;
    let name = json_name(kind);
    let message = format!(
        "A program that takes the first platform, {}, will find no {}.",
        first.name(),
        name.to_uppercase()
    );
    let draft = Draft::observed(ids::FIRST_PLATFORM_LACKS_DEVICE, Note, message)
        .devices([device.id])
        .fix(format!(
            "For {}, start it with `clprobe run -t {name} -- PROGRAM`, or have it use platform {}.",
            device.name(),
            device.id.platform
        ));
    let program = case.report.application.as_ref();
    let programs_first_kind =
        program.and_then(|program| program.view.as_ref()?.devices.first()?.kind);
    // If the program's calls were recorded, they show whether it takes only the first platform, and
    // The rules in `calls` report that.
    let is_open_question = program.is_none_or(|program| program.calls.is_none());
    let matters = is_open_question
        && (kind == Kind::Gpu || program.is_some_and(|program| program.failure().is_some()));
    Some(if matters && programs_first_kind != Some(kind) { draft } else { draft.quiet() })
}

/// Notes an AMD processor whose device names Intel as its vendor, because Intel's CPU driver serves
/// it.
fn foreign_cpu_runtime(device: &Device) -> Option<Draft> {
    let is_foreign = device.kind == Some(Kind::Cpu)
        && device.maker == Some(Maker::Amd)
        && device.get(VENDOR).and_then(Maker::named_in) == Some(Maker::Intel);
    let message = format!(
        "Device {} names Intel as its vendor, because the driver is Intel's.",
        device.title()
    );
    is_foreign.then(|| {
        Draft::observed(ids::FOREIGN_CPU_RUNTIME, Note, message).devices([device.id]).quiet()
    })
}

/// Notes that the devices are spread over several platforms. A context, which lets devices share
/// buffers, can hold the devices of only one platform.
fn several_platforms(case: &Case) -> Option<Draft> {
    let platforms = case.report.platforms.iter();
    let used = platforms
        .filter(|platform| {
            case.report.is_visible_to_applications(platform) && !platform.devices.is_empty()
        })
        .count();
    let message = format!(
        "The devices are on {used} platforms. Those of different platforms cannot share a context."
    );
    (used > 1).then(|| Draft::observed(ids::SEVERAL_PLATFORMS, Note, message).quiet())
}
