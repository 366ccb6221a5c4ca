//! Says which OpenCL driver or loader to install on this machine.
//!
//! The advice is always given in words. It also has a command if clprobe's table of distributions
//! has a package that suits the hardware, and that would not remove another driver.
//!
//! These are the drivers that the advice names. ROCm is AMD's driver, and the "compute runtime" is
//! Intel's driver for its GPUs. Rusticl is Mesa's driver for GPUs of many makers. PoCL and Intel's
//! CPU runtime run OpenCL on the CPU.

use clprobe_model::known::hardware;
use clprobe_model::known::hardware::Generation;
use clprobe_model::known::packages::{Distribution, Package};
use clprobe_model::known::{POCL, ROCM};
use clprobe_model::report::{Gpu, Maker, Os};

use super::case::Case;
use super::remedy::Remedy;
use super::rusticl;

/// This URL is the one that many projects' instructions give. It has not been checked.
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

/// What a machine without drivers needs: a driver for each GPU that can have one, or else a CPU
/// driver.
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

/// Builds one remedy that installs everything in `needs`.
pub fn remedy(case: &Case, needs: &[Need]) -> Remedy {
    let distribution = Distribution::of(case.host);
    let mut words = Vec::new();
    let mut chosen = Vec::new();
    let mut rusticl_names = Vec::new();
    for &need in needs {
        let package =
            distribution.and_then(|distribution| choose_package(case, distribution, need, &chosen));
        let mut description = describe(case, need, package).to_owned();
        if let (None, Need::DriverFor(gpu)) = (package, need) {
            // Mesa's name for a GPU follows from the GPU's kernel driver. If no kernel driver holds
            // the GPU yet, use the name that is usual for its maker.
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
    if chosen.iter().any(|package| matches!(package, Package::Nvidia | Package::Nvidia580))
        && let Some(repository) = distribution.nvidia_repository
    {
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

/// Picks the best package that the distribution has, that is not installed yet, and that conflicts
/// with no installed driver. It must not conflict with the packages already `chosen` either.
fn choose_package(
    case: &Case,
    distribution: &Distribution,
    need: Need,
    chosen: &[Package],
) -> Option<Package> {
    let is_installed =
        |package: Package| package.driver().is_some_and(|driver| case.is_installed(driver));
    candidates(case, distribution, need).into_iter().find(|&package| {
        // Where one package serves both old and new Intel GPUs, look for the regular driver.
        let is_regular_one = package == Package::IntelLegacy && has_one_intel_package(case);
        distribution.name_of(package).is_some()
            && !is_installed(if is_regular_one { Package::Intel } else { package })
            && !distribution
                .excluded_by(package)
                .any(|other| is_installed(other) || chosen.contains(&other))
    })
}

/// The packages that would meet a need, best first. For a GPU, that is its maker's driver and then
/// Rusticl.
fn candidates(case: &Case, distribution: &Distribution, need: Need) -> Vec<Package> {
    let is_android = case.host.os == Some(Os::Android);
    let gpu = match need {
        Need::Loader => return vec![Package::Loader],
        Need::CpuDriver | Need::DriverFor(_) if is_android => return vec![Package::PhoneDriver],
        Need::CpuDriver => return vec![Package::Pocl],
        Need::DriverFor(gpu) => gpu,
    };
    let makers_package = match (gpu.maker(), hardware::generation(gpu)) {
        (_, Generation::IntelLegacy) => Some(Package::IntelLegacy),
        (_, Generation::IntelGen12) => Some(Package::Intel),
        (_, Generation::IntelFirstArc) if !distribution.predates_arc => Some(Package::Intel),
        (_, Generation::AmdUpToRdna3) => Some(Package::Rocm),
        (Some(Maker::Intel), Generation::Other) if !distribution.is_old => Some(Package::Intel),
        (Some(Maker::Nvidia), _) => {
            let needs_580 = nvidia_580(case, gpu).is_some();
            return vec![if needs_580 { Package::Nvidia580 } else { Package::Nvidia }];
        }
        _ => None,
    };
    let rusticl = hardware::rusticl_name(gpu).map(|_| Package::Rusticl);
    makers_package.into_iter().chain(rusticl).collect()
}

/// Says how to get release 580 of NVIDIA's driver, if the GPU needs that release and the
/// distribution's regular package is later.
///
/// Release 580 is the last for GPUs before Turing. The OpenCL library must be of the same release
/// as the kernel module. So if a module is loaded, its version decides instead of the GPU's age.
fn nvidia_580(case: &Case, gpu: &Gpu) -> Option<&'static str> {
    let is_needed = match &case.host.nvidia {
        Some(module) => gpu.maker() == Some(Maker::Nvidia) && module.version.starts_with("580."),
        None => hardware::needs_nvidia_580(gpu),
    };
    Distribution::of(case.host)?.nvidia_580.filter(|_| is_needed)
}

/// Names what to install, as a phrase that follows "Install". `package` is the distribution's
/// package, if one was chosen. The caller replaces `{enabled}` in the result with a value for
/// `RUSTICL_ENABLE`.
fn describe(case: &Case, need: Need, package: Option<Package>) -> &'static str {
    match package {
        Some(Package::PhoneDriver) => {
            "Termux's opencl-vendor-driver, which registers the phone's own driver"
        }
        Some(Package::Pocl) => "PoCL",
        Some(Package::Rusticl) => "Mesa's Rusticl",
        Some(Package::Rocm) => "ROCm's OpenCL runtime",
        Some(Package::Intel) => "Intel's compute runtime",
        Some(Package::IntelLegacy) => {
            "the release of Intel's compute runtime that serves Gen8 to Gen11"
        }
        _ => match need {
            Need::Loader | Need::CpuDriver if case.shell.is_windows() && !case.host.is_x86() => {
                "the graphics driver from the computer's maker, or the OpenCL Compatibility Pack from the Microsoft Store"
            }
            Need::Loader => describe_loader(case),
            Need::CpuDriver => describe_cpu_driver(case),
            Need::DriverFor(gpu) => describe_gpu_driver(case, gpu),
        },
    }
}

/// On Windows the loader, `OpenCL.dll`, comes with a driver, so the advice is to install a driver.
fn describe_loader(case: &Case) -> &'static str {
    if !case.shell.is_windows() {
        "an OpenCL loader, such as ocl-icd"
    } else if matches!(drivers_needed(case)[..], [Need::CpuDriver]) && !case.host.gpus.is_empty() {
        "Intel's CPU runtime, which brings OpenCL.dll. This GPU is too old to have an OpenCL driver"
    } else {
        "your GPU's driver from its maker, or Intel's CPU runtime; each brings OpenCL.dll"
    }
}

fn describe_cpu_driver(case: &Case) -> &'static str {
    if case.host.os == Some(Os::Macos) {
        "PoCL with a loader, both from Homebrew or conda-forge. Only programs that use that loader get it"
    } else if !case.host.is_x86() {
        "a current release of PoCL"
    } else if case.shell.is_windows() {
        INTEL_CPU_RUNTIME
    } else if case.is_installed(&ROCM) && is_distribution(case, "debian") {
        "PoCL from conda-forge or Intel's CPU runtime; Debian's package of PoCL would remove its ROCm"
    } else if case.is_installed(&POCL) {
        "another CPU driver, such as Intel's CPU runtime"
    } else {
        "PoCL or Intel's CPU runtime"
    }
}

fn describe_gpu_driver(case: &Case, gpu: &Gpu) -> &'static str {
    if let Some(package) = nvidia_580(case, gpu) {
        return package;
    }
    if case.shell.is_windows() {
        return match gpu.maker() {
            Some(Maker::Amd) => "AMD's Adrenalin driver",
            Some(Maker::Intel) => "Intel's graphics driver",
            Some(Maker::Nvidia) => "NVIDIA's driver",
            _ => "the graphics driver from the computer's maker",
        };
    }
    if is_distribution(case, "nixos") {
        return "the GPU's runtime through hardware.graphics.extraPackages";
    }
    match (gpu.maker(), hardware::generation(gpu)) {
        (Some(Maker::Nvidia), _) if is_distribution(case, "ubuntu") => {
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
        _ => {
            if gpu.is_bound_to(&["mali"]) {
                "the libmali that the board's maker provides for this kernel"
            } else if hardware::rusticl_name(gpu).is_some() {
                "a current Mesa with Rusticl, and name the GPU's driver in RUSTICL_ENABLE"
            } else {
                "the OpenCL library that the board's maker provides"
            }
        }
    }
}

/// Whether the machine runs this Linux distribution, or one that is derived from it.
fn is_distribution(case: &Case, id: &str) -> bool {
    case.host.distribution.iter().any(|listed| listed == id)
}

/// Whether one package serves both old and new Intel GPUs. That is so if the distribution's Intel
/// driver is from before support for the legacy GPUs was split off.
pub fn has_one_intel_package(case: &Case) -> bool {
    Distribution::of(case.host).is_some_and(|distribution| {
        let regular = distribution.name_of(Package::Intel);
        regular.is_some() && regular == distribution.name_of(Package::IntelLegacy)
    })
}

/// Whether the distribution's own GPU drivers are all from before the GPUs of 2024.
pub fn has_old_runtimes(case: &Case) -> bool {
    Distribution::of(case.host).is_some_and(|distribution| distribution.is_old)
}
