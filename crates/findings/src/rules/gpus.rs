//! The rule about a GPU that the operating system sees, but that has no OpenCL device.
//!
//! The rule follows the chain from the hardware upwards, and stops at the first broken link:
//!
//! 1. Something keeps every OpenCL driver from the GPU, such as a missing kernel driver. See
//!    [`why_gpu_is_unreachable`].
//! 2. No OpenCL driver for the GPU is registered.
//! 3. A driver is registered, but does not list the GPU.
//!
//! A *kernel driver* is the operating system's module for the GPU, such as `amdgpu`, `i915` or
//! `nvidia`. The OpenCL driver is a library that talks to the kernel driver through *nodes* in
//! `/dev`. Rusticl is Mesa's OpenCL driver, which can often stand in for a maker's own.

use hardware::Generation;

use super::prelude::*;

/// The problem codes of Windows's Device Manager, each with its meaning and its fix.
const WINDOWS_PROBLEMS: [(u32, &str, &str); 8] = [
    (10, "It cannot start", "Restart, and then install its driver again."),
    (14, "It awaits a restart", "Restart the computer."),
    (22, "It is disabled", "Enable it in Device Manager, under Display adapters."),
    (28, "It has no driver", "Install the driver from its maker."),
    (31, "Its driver could not be loaded", "Install its driver again."),
    (43, "Windows stopped it after it reported problems", causes::GPU_STOPPED.fix),
    (48, "Windows blocks its driver as incompatible", "Install a newer driver from its maker."),
    (52, "Its driver's signature cannot be verified", "Install a signed driver from its maker."),
];

pub fn drafts(case: &Case) -> Vec<Draft> {
    // Identical GPUs that all lack a device are taken to have one cause, and get one finding.
    let model =
        |gpu: &Gpu| (gpu.vendor_id, gpu.device_id, gpu.kernel_driver.clone(), gpu.problem_code);
    let mut gpus: Vec<_> = case.unserved_gpus().collect();
    // Bring identical GPUs together, and otherwise keep the machine's order.
    gpus.sort_by_cached_key(|(_, gpu)| {
        case.host.gpus.iter().position(|other| model(other) == model(gpu))
    });
    gpus.chunk_by(|(_, a), (_, b)| model(a) == model(b))
        .map(|alike| without_device(case, alike))
        .collect()
}

/// Reports a group of identical GPUs that have no device. The first GPU stands for them all.
fn without_device(case: &Case, alike: &[(Gap, &Gpu)]) -> Draft {
    let (_, gpu) = alike[0];
    let severity = case.severity_of_missing_gpu(gpu);
    let driver = case.driver_for(gpu).map(|(index, _)| index);
    let draft =
        describe_symptom(case, alike, severity).drivers(driver).explains(driver.map(Gap::Driver));
    let enable_rusticl = rusticl::enable_for(case, &[gpu])
        .map(|remedy| remedy.guess().try_only_if(severity != Note));

    if let Some(obstacle) = why_gpu_is_unreachable(case, gpu) {
        // Rusticl may still work. It needs only the GPU's own node, and it works with the kernel
        // drivers that come with Linux.
        let has_own_node = gpu.node.as_ref().is_some_and(|node| case.host.has_node(node));
        return draft
            .with_hypotheses([obstacle])
            .workarounds(enable_rusticl.filter(|_| has_own_node));
    }
    match driver {
        None => explain_missing_driver(case, gpu, draft),
        Some(index) => explain_unlisted_gpu(case, gpu, index, severity, enable_rusticl, draft),
    }
}

/// Starts the draft for a group of identical GPUs, with no hypothesis yet.
fn describe_symptom(case: &Case, alike: &[(Gap, &Gpu)], severity: Severity) -> Draft {
    let (gap, gpu) = alike[0];
    let subject = match alike.len() - 1 {
        0 => format!("{} has", gpu.title()),
        more => format!("{} and {more} more of its kind have", gpu.title()),
    };
    let lack = match case.translation_device_for(gpu) {
        Some((layer, device)) => format!(
            "no native OpenCL driver. It has only device {} of {}, a translation layer with fewer features",
            device.id,
            layer.name()
        ),
        None => "no OpenCL device".into(),
    };
    let release =
        gpu.driver_release().map(|version| format!("Its display driver is version {version}."));
    Draft::new(ids::GPU_WITHOUT_DEVICE, severity, format!("{subject} {lack}."))
        .with_evidence(release)
        .unless_explained([gap])
        .explains(alike.iter().map(|(gap, _)| *gap))
}

/// Completes the draft for a GPU that has neither its maker's driver nor Rusticl registered.
fn explain_missing_driver(case: &Case, gpu: &Gpu, mut draft: Draft) -> Draft {
    let why = case
        .describe_missing_makers_driver(gpu)
        .unwrap_or("No driver for it is registered.".into());
    let cause = Hypothesis::observed(causes::DRIVER_NOT_INSTALLED).because(why);
    let cause = cause.remedy(install::remedy(case, &[Need::DriverFor(gpu)]));
    // An older driver of the same maker may be there, and not know this GPU.
    for (other, _) in case.idle_drivers().filter(|(_, other)| case.could_serve(other, gpu)) {
        let outcome = super::idle::describe_outcome(&Evidence::new(case, Some(other), None));
        draft = draft.with_evidence([outcome]).drivers([other]).explains([Gap::Driver(other)]);
    }
    draft.with_hypotheses([cause]).unless_explained([Gap::Vendors])
}

/// Completes the draft for a GPU that the registered driver with this index should list, but does
/// not.
fn explain_unlisted_gpu(
    case: &Case,
    gpu: &Gpu,
    index: usize,
    severity: Severity,
    enable_rusticl: Option<Remedy>,
    draft: Draft,
) -> Draft {
    let driver = &case.report.drivers[index];
    let evidence = Evidence::new(case, Some(index), None);
    let package =
        driver.package.as_ref().map(|package| format!("It is from the package {package}."));
    let draft = draft
        .with_evidence(case.describe_missing_makers_driver(gpu))
        .with_evidence([super::idle::describe_outcome(&evidence)])
        .with_evidence(package)
        .with_evidence([quote_kernel_log(case, gpu)])
        // A driver that did not load, or that crashed, has a finding that says more.
        .yields_to(driver.is_broken().then_some(Gap::Driver(index)))
        .use_cause_as_id(severity)
        .with_hypotheses(why_driver_omits_gpu(&evidence, gpu))
        .with_hypotheses(super::idle::hypotheses(&evidence, &[gpu], severity));
    if severity == Note {
        return draft.with_hypotheses([Hypothesis::unknown(
            "That is common for a processor's built-in GPU.",
        )]);
    }
    // clprobe knows of environment variables that make some releases of a driver list the GPU.
    let known_settings =
        evidence.known.iter().flat_map(|known| known.workarounds).map(|workaround| {
            let address = join(gpu.pci_address, "");
            let settings = workaround.settings.iter();
            let change: Change = settings
                .map(|(name, value)| Step::set(name, &value.replace("{address}", &address)))
                .collect();
            let remedy =
                Remedy::from_change(case, change).with_permanent_fix(workaround.cause.fix).guess();
            Hypothesis::likely(workaround.cause).because(workaround.meaning).remedy(remedy)
        });
    let mut draft = draft.with_hypotheses(known_settings);
    let mut hint = String::new();
    if evidence.known == Some(&known::RUSTICL) {
        let install = install::remedy(case, &[Need::DriverFor(gpu)]);
        hint = format!("This Mesa may be too old for it. {}", install.advice);
    } else {
        draft = draft.workarounds(enable_rusticl);
    }
    evidence.investigate(draft, Aim::device_of(Some(index)), &hint)
}

/// Finds what keeps OpenCL drivers from reaching the GPU at all: Windows has stopped it, it is too
/// old, it has no kernel driver or the wrong one, or its nodes are missing.
///
/// The hypothesis lowers the finding to a note if someone arranged the obstacle on purpose, or if
/// nothing can be done and there is another device.
pub fn why_gpu_is_unreachable(case: &Case, gpu: &Gpu) -> Option<Hypothesis> {
    if let Some(code) = gpu.problem_code {
        let known = WINDOWS_PROBLEMS.into_iter().find(|(known, ..)| *known == code);
        let (_, why, fix) =
            known.unwrap_or((0, "It is not working", "See its status in Device Manager."));
        let cause = Hypothesis::observed(causes::GPU_STOPPED).fix(fix);
        return Some(cause.because(format!("{why} (code {code} in Device Manager).")));
    }
    let is_linux = case.host.os == Some(Os::Linux);
    if (is_linux && hardware::generation(gpu) == Generation::IntelUnsupported)
        || hardware::never_had_opencl(gpu)
    {
        let cause = Hypothesis::observed(causes::GPU_TOO_OLD)
            .because("It is too old for Intel's compute runtime, legacy or not, and for Rusticl.")
            .fix("Use another GPU, or a CPU driver such as PoCL.");
        let has_other_device = case.native_devices().next().is_some();
        return Some(if has_other_device { cause.severity(Note) } else { cause });
    }
    let wrong_driver = |why: &str| Hypothesis::observed(causes::KERNEL_DRIVER_WRONG).because(why);
    match gpu.kernel_driver.as_deref() {
        // These kernel drivers reserve the GPU for a virtual machine.
        Some("vfio-pci" | "pci-stub") => {
            Some(Hypothesis::observed(causes::GPU_RESERVED).severity(Note))
        }
        None if is_linux => Some(no_kernel_driver(case, gpu)),
        Some("nouveau") => Some(wrong_driver(
            "The nouveau kernel driver holds it, and NVIDIA's OpenCL cannot use that.",
        )),
        // On Windows, `kernel_driver` is the provider of the display driver.
        Some("Microsoft") => Some(
            wrong_driver("It runs on Windows's basic display driver.")
                .remedy(install::remedy(case, &[Need::DriverFor(gpu)])),
        ),
        Some(_) if is_linux => missing_nodes(case, gpu),
        _ => None,
    }
}

/// Explains why no Linux kernel driver holds the GPU. The module may be blocked by a setting, or
/// the kernel's log may say why it failed. Otherwise it is taken to be missing.
fn no_kernel_driver(case: &Case, gpu: &Gpu) -> Hypothesis {
    let host = case.host;
    let lacks = "No kernel driver holds it";
    let mut modules = gpu.maker().into_iter().flat_map(hardware::modules_of);
    if let Some((module, setting)) =
        modules.find_map(|module| host.blocked_modules.get_key_value(module))
    {
        let cause = Hypothesis::observed(causes::KERNEL_DRIVER_BLOCKED);
        return cause.because(format!("{lacks}, since {setting} keeps {module} from loading."));
    }
    let log = quote_kernel_log(case, gpu);
    if let Some(cause) = cause_in_kernel_log(case, gpu, Support::Observed) {
        let evidence = format!("{lacks}. {}{log}", cause.evidence);
        return cause.because(evidence);
    }
    let advice = match gpu.maker() {
        Some(Maker::Nvidia) if case.is_installed(&known::NVIDIA) => {
            "NVIDIA's libraries are installed, so build its module for this kernel, and restart."
        }
        Some(Maker::Nvidia) => "Install NVIDIA's driver, and restart.",
        _ => causes::KERNEL_DRIVER_MISSING.fix,
    };
    let unread = if host.kernel_log.is_none() {
        " As root, `clprobe doctor` reads the kernel's log for the reason."
    } else {
        ""
    };
    Hypothesis::observed(causes::KERNEL_DRIVER_MISSING)
        .because(format!("{lacks}.{log}"))
        .fix(format!("{advice}{unread}"))
}

/// The lines of the kernel's log that may be about this GPU. A line about a module's signature
/// names no GPU, so it counts for any GPU that has no kernel driver.
fn kernel_log_lines<'a>(case: &Case<'a>, gpu: &Gpu) -> Vec<&'a str> {
    let is_about_gpu = |line: &&str| {
        if known::is_module_signature_error(line) {
            gpu.kernel_driver.is_none()
        } else {
            gpu.maker().is_some_and(|maker| hardware::is_log_line_from(maker, line))
        }
    };
    case.host.kernel_log.iter().flatten().map(String::as_str).filter(is_about_gpu).collect()
}

fn quote_kernel_log(case: &Case, gpu: &Gpu) -> String {
    quote("The kernel's log says", &kernel_log_lines(case, gpu))
}

/// The cause that a known message in the kernel's log points to.
///
/// Missing firmware counts only for a GPU without a kernel driver. A kernel driver that holds its
/// GPU has all the firmware that it cannot do without.
pub fn cause_in_kernel_log(case: &Case, gpu: &Gpu, support: Support) -> Option<Hypothesis> {
    let lines = kernel_log_lines(case, gpu);
    let mut messages = known::KERNEL_MESSAGES
        .iter()
        .filter(|message| gpu.kernel_driver.is_none() || message.cause != causes::FIRMWARE_MISSING);
    messages
        .find(|message| lines.iter().any(|line| message.is_in(line)))
        .map(|message| Hypothesis::of_message(message, support))
}

/// Detects that the GPU has a kernel driver, but that its nodes do not exist for this process. In a
/// container, that means that the GPU was not passed in.
fn missing_nodes(case: &Case, gpu: &Gpu) -> Option<Hypothesis> {
    let host = case.host;
    let maker = gpu.maker()?;
    let in_container = host.sandbox == Some(Sandbox::Container);
    let own_node = gpu.node.as_deref().unwrap_or("/dev/dri");
    let needed = match maker {
        Maker::Nvidia => vec!["/dev/nvidia"],
        // AMD's ROCm needs both nodes. Mesa needs only the GPU's own.
        Maker::Amd if case.makers_driver(gpu).is_some() && !gpu.is_bound_to(&["radeon"]) => {
            vec!["/dev/kfd", own_node]
        }
        _ => vec![own_node],
    };
    // Outside a container, the absence of these two shows nothing. NVIDIA's library makes its own
    // nodes, and `/dev/dri` only stands in for a node whose name is not known.
    let can_tell = |node: &&str| in_container || !["/dev/nvidia", "/dev/dri"].contains(node);
    let missing: Vec<&str> =
        needed.into_iter().filter(can_tell).filter(|node| !host.has_node(node)).collect();

    if in_container && (container_has_only_other_gpus(case, maker) || !missing.is_empty()) {
        let nodes = if missing.is_empty() { &[own_node][..] } else { &missing };
        let options = match maker {
            Maker::Nvidia => "--gpus all".into(),
            _ => join(nodes.iter().map(|node| format!("--device {node}")), " "),
        };
        let lacking = (maker != Maker::Nvidia && !missing.is_empty())
            .then(|| format!(", which lacks {}", missing.join(" and ")));
        let cause = Hypothesis::observed(causes::GPU_NOT_PASSED)
            .because(format!("It was not passed to this container{}.", lacking.unwrap_or_default()))
            .fix(format!("Start the container with {options}."));
        // A container is often given only some of the host's GPUs, on purpose.
        let has_other_gpu = case.gpu_devices().next().is_some();
        return Some(if has_other_gpu { cause.severity(Note) } else { cause });
    }
    let mut cause = Hypothesis::observed(causes::NODE_MISSING);
    if *missing.first()? == "/dev/kfd" {
        cause = cause.fix(
            "ROCm needs that node, which the amdgpu module makes if the kernel has CONFIG_HSA_AMD and \
             knows the GPU. In a sandbox or a service, let the node in.",
        );
    }
    let why = format!("{} does not exist.{}", missing.join(" and "), quote_kernel_log(case, gpu));
    Some(cause.because(why))
}

/// Whether the container was given some of this maker's GPUs, and has no node to spare for another.
///
/// A container may be given a node under any name, so a node's name does not show which GPU it
/// belongs to. Instead, the render nodes in `/dev/dri` are counted against the devices that use
/// one. NVIDIA's devices use none.
fn container_has_only_other_gpus(case: &Case, maker: Maker) -> bool {
    let render_nodes =
        case.host.device_nodes.iter().filter(|node| node.path.starts_with("/dev/dri/")).count();
    let users = case
        .gpu_devices()
        .filter(|device| device.same_as.is_none() && device.maker != Some(Maker::Nvidia));
    case.has_gpu_device_of(maker) && (maker == Maker::Nvidia || users.count() >= render_nodes)
}

/// Reasons why a known driver may not list a GPU that it can reach. The GPU may be too old or too
/// new for the driver, or be held by a kernel driver that this driver cannot use. The kernel's log
/// may also give a reason.
pub fn why_driver_omits_gpu(evidence: &Evidence, gpu: &Gpu) -> Vec<Hypothesis> {
    let (case, Some(known), Some(index)) = (evidence.case, evidence.known, evidence.driver) else {
        return Vec::new();
    };
    let driver = &case.report.drivers[index];
    let is_makers_linux_driver = known.maker.is_some() && case.host.os == Some(Os::Linux);
    let model = format!("{:04x}", gpu.device_id);
    let says_gpu_is_unknown = known
        .unknown_gpu
        .iter()
        .any(|message| evidence.all_output.contains(&message.replace("{model}", &model)));
    let support_for_age = if says_gpu_is_unknown { Support::Observed } else { Support::Likely };
    let install = |cause, support, why: &str| {
        Hypothesis::new(cause, support)
            .because(why)
            .remedy(install::remedy(case, &[Need::DriverFor(gpu)]))
    };
    // Intel moved its older GPUs to a separate "legacy" driver in release 24.35. A driver without a
    // device does not give its version. So its log decides whether it is from after that split, and
    // until there is a log, the distribution is the best guide.
    let was_traced = case.report.trials.iter().any(|trial| trial.driver == Some(index));
    let may_lack_legacy_gpus = !driver.library.contains("legacy")
        && (says_gpu_is_unknown || (!was_traced && !install::has_one_intel_package(case)));

    let mut hypotheses = Vec::new();
    let generation = hardware::generation(gpu);
    if is_makers_linux_driver && generation == Generation::AmdBeforeVega {
        let why = "ROCm does not serve GPUs from before Vega.";
        hypotheses.push(install(causes::GPU_TOO_OLD, support_for_age, why));
    } else if is_makers_linux_driver
        && generation == Generation::IntelLegacy
        && may_lack_legacy_gpus
    {
        let why = "Intel's regular runtime lacks this generation from release 24.35 on.";
        hypotheses.push(install(causes::GPU_TOO_OLD, support_for_age, why));
    } else if says_gpu_is_unknown {
        hypotheses.push(install(causes::GPU_TOO_NEW, Support::Observed, causes::GPU_TOO_NEW.help));
    } else if is_makers_linux_driver && gpu.is_bound_to(&["xe"]) && install::has_old_runtimes(case)
    {
        let why = "The xe kernel driver holds it, and this distribution's own release of the runtime is older than that.";
        hypotheses.push(install(causes::OLDER_THAN_KERNEL, Support::Likely, why));
    }

    if is_makers_linux_driver
        && let Some(module) = gpu.kernel_driver.as_deref()
        && known.unusable_kernel_drivers.contains(&module)
    {
        let why =
            format!("The GPU has the kernel driver {module}, which {} cannot use.", known.name);
        hypotheses.push(install(causes::KERNEL_DRIVER_WRONG, Support::Observed, &why));
    }

    // KFD is the kernel's compute interface for AMD's GPUs, and ROCm sees only the GPUs that KFD
    // has accepted. If KFD skipped this GPU, the kernel's log may say why.
    let is_skipped_by_kfd = is_makers_linux_driver && gpu.in_kfd == Some(false);
    let support_for_log = if is_skipped_by_kfd { Support::Observed } else { Support::Likely };
    hypotheses.extend(cause_in_kernel_log(case, gpu, support_for_log));
    if is_skipped_by_kfd {
        hypotheses.push(Hypothesis::observed(causes::NOT_IN_KFD));
    }
    hypotheses
}
