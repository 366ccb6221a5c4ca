//! What to install for this machine, in words and, where that is known to be safe, as a command.

use clprobe_model::known::hardware;
use clprobe_model::known::hardware::Generation;
use clprobe_model::known::packages::{Distribution, Package};
use clprobe_model::known::{POCL, ROCM};
use clprobe_model::report::{Gpu, Maker, Os};

use super::case::Case;
use super::remedy::Remedy;
use super::rusticl;

/// The address is the one that many projects' instructions give, and is unchecked.
const INTEL_CPU_RUNTIME: &str = "Intel's CPU Runtime for OpenCL, which runs on AMD processors too \
    (https://www.intel.com/content/www/us/en/developer/articles/technical/\
    intel-cpu-runtime-for-opencl-applications-with-sycl-support.html)";

/// Something to install.
#[derive(Clone, Copy)]
pub enum Need<'a> {
    Loader,
    CpuDriver,
    DriverFor(&'a Gpu),
}

/// A driver for each GPU that can have one, or else for the CPU.
pub fn drivers_needed<'a>(case: &Case<'a>) -> Vec<Need<'a>> {
    let can_be_served = |gpu: &&Gpu| {
        if case.shell.is_windows() {
            return !hardware::never_had_opencl(gpu);
        }
        hardware::generation(gpu) != Generation::IntelUnsupported
    };
    let for_gpus: Vec<_> =
        case.host.gpus.iter().filter(can_be_served).map(Need::DriverFor).collect();
    if for_gpus.is_empty() { vec![Need::CpuDriver] } else { for_gpus }
}

pub fn remedy(case: &Case, needs: &[Need]) -> Remedy {
    let distribution = Distribution::of(case.host);
    let (mut words, mut chosen, mut rusticl_names) = (Vec::new(), Vec::new(), Vec::new());
    for &need in needs {
        let package =
            distribution.and_then(|distribution| choose(case, distribution, need, &chosen));
        let mut description = describe(case, need, package).to_owned();
        if let (None, Need::DriverFor(gpu)) = (package, need) {
            // A GPU that no kernel driver holds yet has no name of Mesa's, but its maker's usually do.
            let usual = if gpu.maker() == Some(Maker::Amd) { "radeonsi" } else { "iris" };
            let value = rusticl::value_with(case, &[hardware::rusticl_name(gpu).unwrap_or(usual)]);
            description = description.replace("{enabled}", &value);
        }
        if !words.contains(&description) {
            words.push(description);
        }
        if let (Some(Package::Rusticl), Need::DriverFor(gpu)) = (package, need) {
            rusticl_names.extend(hardware::rusticl_name(gpu));
        }
        chosen.extend(package);
    }
    let mut advice = format!("Install {}.", words.join(", and "));
    let (Some(distribution), [_, ..]) = (distribution, &chosen[..]) else {
        return Remedy::new(advice, None);
    };

    let mut names: Vec<_> =
        chosen.iter().filter_map(|&package| distribution.name_of(package)).collect();
    names.dedup();
    let mut command =
        case.shell.as_root(&format!("{} {}", distribution.installer, names.join(" ")));
    if let (true, Some(repository)) = (
        chosen.iter().any(|it| matches!(it, Package::Nvidia | Package::Nvidia580)),
        distribution.nvidia_repository,
    ) {
        advice += &format!(" Enable {repository} first.");
    }
    if !rusticl_names.is_empty() {
        advice +=
            " Rusticl lists a GPU only while RUSTICL_ENABLE is set, so set it in your profile too.";
        command += &format!(
            " && {}",
            case.shell.set(rusticl::VARIABLE, &rusticl::value_with(case, &rusticl_names))
        );
    }
    Remedy::new(advice, command)
}

/// The best package that the distribution has, that is not installed, and that removes no driver.
fn choose(
    case: &Case,
    distribution: &Distribution,
    need: Need,
    chosen: &[Package],
) -> Option<Package> {
    let is_installed =
        |package: Package| package.driver().is_some_and(|driver| case.is_installed(driver));
    candidates(case, distribution, need).into_iter().find(|&package| {
        let is_regular_one = package == Package::IntelLegacy && has_one_intel_package(case);
        distribution.name_of(package).is_some()
            && !is_installed(if is_regular_one { Package::Intel } else { package })
            && !distribution
                .excluded_by(package)
                .any(|other| is_installed(other) || chosen.contains(&other))
    })
}

fn candidates(case: &Case, distribution: &Distribution, need: Need) -> Vec<Package> {
    let gpu = match need {
        Need::Loader => return vec![Package::Loader],
        _ if case.host.os == Some(Os::Android) => return vec![Package::PhoneDriver],
        Need::CpuDriver => return vec![Package::Pocl],
        Need::DriverFor(gpu) => gpu,
    };
    let makers_package = match (gpu.maker(), hardware::generation(gpu)) {
        (_, Generation::IntelLegacy) => Some(Package::IntelLegacy),
        (_, Generation::IntelGen12) => Some(Package::Intel),
        (_, Generation::IntelFirstArc) if !distribution.predates_arc => Some(Package::Intel),
        (_, Generation::AmdUpToRdna3) => Some(Package::Rocm),
        (Some(Maker::Intel), Generation::Other) if !distribution.is_old => Some(Package::Intel),
        _ if nvidia_580(case, gpu).is_some() => return vec![Package::Nvidia580],
        (Some(Maker::Nvidia), _) => return vec![Package::Nvidia],
        _ => None,
    };
    makers_package
        .into_iter()
        .chain(hardware::rusticl_name(gpu).map(|_| Package::Rusticl))
        .collect()
}

/// How to get release 580, if the GPU needs that and the regular package is later. The OpenCL library
/// must be of the kernel module's own release, so a loaded module decides.
fn nvidia_580(case: &Case, gpu: &Gpu) -> Option<&'static str> {
    let is_needed = match &case.host.nvidia {
        Some(module) => gpu.maker() == Some(Maker::Nvidia) && module.version.starts_with("580."),
        None => hardware::needs_nvidia_580(gpu),
    };
    Distribution::of(case.host)?.nvidia_580.filter(|_| is_needed)
}

/// `{enabled}` in the result stands for a value of `RUSTICL_ENABLE`.
fn describe(case: &Case, need: Need, package: Option<Package>) -> &'static str {
    let is_on = |id: &str| case.host.distribution.iter().any(|listed| listed == id);
    let (on_windows, is_macos) = (case.shell.is_windows(), case.host.os == Some(Os::Macos));
    let gpu = match (need, package) {
        (_, Some(Package::PhoneDriver)) => {
            return "Termux's opencl-vendor-driver, which registers the phone's own driver";
        }
        (_, Some(Package::Pocl)) => return "PoCL",
        (_, Some(Package::Rusticl)) => return "Mesa's Rusticl",
        (_, Some(Package::Rocm)) => return "ROCm's OpenCL runtime",
        (_, Some(Package::Intel)) => return "Intel's compute runtime",
        (_, Some(Package::IntelLegacy)) => {
            return "the release of Intel's compute runtime that serves Gen8 to Gen11";
        }
        (Need::Loader | Need::CpuDriver, _) if on_windows && !case.host.is_x86() => {
            return "the graphics driver from the computer's maker, or the OpenCL Compatibility Pack from the Microsoft Store";
        }
        (Need::CpuDriver, _) if is_macos => {
            return "PoCL with a loader, both from Homebrew or conda-forge. Only programs that use that loader get it";
        }
        (Need::CpuDriver, _) if !case.host.is_x86() => return "a current release of PoCL",
        (Need::Loader, _)
            if on_windows
                && matches!(drivers_needed(case)[..], [Need::CpuDriver])
                && !case.host.gpus.is_empty() =>
        {
            return "Intel's CPU runtime, which brings OpenCL.dll. This GPU is too old to have an OpenCL driver";
        }
        (Need::Loader, _) if on_windows => {
            return "your GPU's driver from its maker, or Intel's CPU runtime; each brings OpenCL.dll";
        }
        (Need::Loader, _) => return "an OpenCL loader, such as ocl-icd",
        (Need::CpuDriver, _) if on_windows => return INTEL_CPU_RUNTIME,
        (Need::CpuDriver, _) if case.is_installed(&ROCM) && is_on("debian") => {
            return "PoCL from conda-forge or Intel's CPU runtime; Debian's package of PoCL would remove its ROCm";
        }
        (Need::CpuDriver, _) if case.is_installed(&POCL) => {
            return "another CPU driver, such as Intel's CPU runtime";
        }
        (Need::CpuDriver, _) => return "PoCL or Intel's CPU runtime",
        (Need::DriverFor(gpu), _) => gpu,
    };
    if let Some(package) = nvidia_580(case, gpu) {
        return package;
    }
    match (gpu.maker(), hardware::generation(gpu)) {
        (Some(Maker::Amd), _) if on_windows => "AMD's Adrenalin driver",
        (Some(Maker::Intel), _) if on_windows => "Intel's graphics driver",
        (Some(Maker::Nvidia), _) if on_windows => "NVIDIA's driver",
        _ if on_windows => "the graphics driver from the computer's maker",
        _ if is_on("nixos") => "the GPU's runtime through hardware.graphics.extraPackages",
        (Some(Maker::Nvidia), _) if is_on("ubuntu") => {
            "NVIDIA's driver, whose libnvidia-compute package holds its OpenCL part"
        }
        (Some(Maker::Nvidia), _) => "NVIDIA's driver with its OpenCL part",
        (_, Generation::AmdBeforeVega) => {
            "Mesa 23.1 or later with Rusticl, and set RUSTICL_ENABLE={enabled}"
        }
        (Some(Maker::Amd), _) => {
            "a current ROCm from AMD, or a current Mesa with Rusticl and RUSTICL_ENABLE={enabled}"
        }
        (_, Generation::IntelLegacy) => {
            "Intel's legacy compute runtime, which is intel-opencl-icd-legacy1 among Intel's own packages"
        }
        (Some(Maker::Intel), _) => {
            "a current release of Intel's compute runtime, or a current Mesa with Rusticl and RUSTICL_ENABLE={enabled}"
        }
        _ if gpu.is_held_by(&["mali"]) => {
            "the libmali that the board's maker provides for this kernel"
        }
        _ if hardware::rusticl_name(gpu).is_some() => {
            "a current Mesa with Rusticl, and name the GPU's driver in RUSTICL_ENABLE"
        }
        _ => "the OpenCL library that the board's maker provides",
    }
}

/// Whether the distribution's Intel runtime is from before the legacy GPUs were split off.
pub fn has_one_intel_package(case: &Case) -> bool {
    Distribution::of(case.host).is_some_and(|distribution| {
        let regular = distribution.name_of(Package::Intel);
        regular.is_some() && regular == distribution.name_of(Package::IntelLegacy)
    })
}

pub fn has_old_runtimes(case: &Case) -> bool {
    Distribution::of(case.host).is_some_and(|distribution| distribution.is_old)
}
