//! GPUs that are there and have no device. Each is followed along its chain, from the bus on.

use hardware::Generation;

use super::prelude::*;

/// Device Manager's codes, each with its meaning and its fix.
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
    // Identical GPUs that are all missing have one cause.
    let model =
        |gpu: &Gpu| (gpu.vendor_id, gpu.device_id, gpu.kernel_driver.clone(), gpu.problem_code);
    let gpus = Vec::from_iter(case.unserved_gpus());
    gpus.chunk_by(|(_, a), (_, b)| model(a) == model(b))
        .filter_map(|alike| without_device(case, alike))
        .collect()
}

fn without_device(case: &Case, alike: &[(Gap, &Gpu)]) -> Option<Draft> {
    let (gap, gpu) = alike[0];
    let (severity, driver) = (case.severity_of_losing(gpu), case.driver_for(gpu));
    let index = driver.map(|(index, _)| index);
    let subject = match alike.len() - 1 {
        0 => format!("{} has", gpu.title()),
        more => format!("{} and {more} more of its kind have", gpu.title()),
    };
    let lack = match case.translated(gpu) {
        Some((layer, device)) => format!(
            "no native OpenCL driver. It has only device {} of {}, a translation layer with fewer features",
            device.id,
            layer.name()
        ),
        None => "no OpenCL device".into(),
    };
    let release = gpu.driver_release().map(|it| format!("Its display driver is version {it}."));
    let draft = || {
        Draft::new(ids::GPU_WITHOUT_DEVICE, severity, format!("{subject} {lack}."))
            .showing(release.clone())
            .unless([gap])
            .explains(alike.iter().map(|(gap, _)| *gap))
            .drivers(index)
            .explains(index.map(Gap::Driver))
    };
    let rusticl = rusticl::enable_for(case, &[gpu]).map(|it| it.guess().tried_if(severity != Note));
    if let Some(obstacle) = obstacle(case, gpu) {
        // Mesa needs only the GPU's own node, and works with the kernel's own drivers.
        let is_open_to_mesa = gpu.node.as_ref().is_some_and(|node| case.host.has_node(node));
        return Some(draft().suspect([obstacle]).workarounds(rusticl.filter(|_| is_open_to_mesa)));
    }
    let Some((index, driver)) = driver else {
        let why =
            case.lack_of_makers_driver(gpu).unwrap_or("No driver for it is registered.".into());
        let cause = Hypothesis::observed(causes::DRIVER_NOT_INSTALLED).because(why);
        let cause = cause.remedy(install::remedy(case, &[Need::DriverFor(gpu)]));
        // An older driver of the same maker may be there, and not know this GPU.
        let others = case.idle_drivers().filter(|(_, other)| case.could_serve(other, gpu));
        let draft = others.fold(draft(), |draft, (other, _)| {
            let outcome = super::idle::outcome(&Evidence::new(case, Some(other), None));
            draft.showing([outcome]).drivers([other]).explains([Gap::Driver(other)])
        });
        return Some(draft.suspect([cause]).unless([Gap::Vendors]));
    };
    let evidence = Evidence::new(case, Some(index), None);
    let package = driver.package.as_ref().map(|it| format!("It is from the package {it}."));
    let draft = draft()
        .showing(case.lack_of_makers_driver(gpu))
        .showing([super::idle::outcome(&evidence)].into_iter().chain(package))
        .showing([kernel_log(case, gpu)])
        .yields_to(driver.is_broken().then_some(Gap::Driver(index)))
        .use_cause_as_id(severity)
        .suspect(unlisted(&evidence, gpu))
        .suspect(super::idle::hypotheses(&evidence, &[gpu], severity));
    let is_rusticl = evidence.known == Some(&known::RUSTICL);
    let hint = match is_rusticl {
        true => format!(
            "This Mesa may be too old for it. {}",
            install::remedy(case, &[Need::DriverFor(gpu)]).advice
        ),
        false => String::new(),
    };
    if severity == Note {
        return Some(
            draft.suspect([Hypothesis::unknown("That is common for a processor's built-in GPU.")]),
        );
    }
    let workarounds = evidence.known.iter().flat_map(|known| known.workarounds).map(|workaround| {
        let address = join(gpu.pci_address, "");
        let settings = workaround.settings.iter();
        let change: Change = settings
            .map(|(name, value)| Step::set(name, &value.replace("{address}", &address)))
            .collect();
        let remedy = Remedy::of(case, change).permanently(workaround.cause.fix).guess();
        Hypothesis::likely(workaround.cause).because(workaround.meaning).remedy(remedy)
    });
    let draft = draft.suspect(workarounds).workarounds(rusticl.filter(|_| !is_rusticl));
    Some(evidence.investigate(draft, Aim::device_of(Some(index)), &hint))
}

/// What keeps any OpenCL driver from reaching the GPU. It is a note if someone arranged it, or if
/// nothing can be done.
pub fn obstacle(case: &Case, gpu: &Gpu) -> Option<Hypothesis> {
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
        return Some(Hypothesis { severity: case.native_devices().next().map(|_| Note), ..cause });
    }
    let wrong_driver = |why: &str| Hypothesis::observed(causes::KERNEL_DRIVER_WRONG).because(why);
    match gpu.kernel_driver.as_deref() {
        Some("vfio-pci" | "pci-stub") => {
            Some(Hypothesis::observed(causes::GPU_RESERVED).severity(Note))
        }
        None if is_linux => Some(no_kernel_driver(case, gpu)),
        Some("nouveau") => Some(wrong_driver(
            "The nouveau kernel driver holds it, and NVIDIA's OpenCL cannot use that.",
        )),
        Some("Microsoft") => Some(
            wrong_driver("It runs on Windows's basic display driver.")
                .remedy(install::remedy(case, &[Need::DriverFor(gpu)])),
        ),
        _ if is_linux => missing_nodes(case, gpu),
        _ => None,
    }
}

fn no_kernel_driver(case: &Case, gpu: &Gpu) -> Hypothesis {
    let (host, lacks) = (case.host, "No kernel driver holds it");
    let mut modules = gpu.maker().into_iter().flat_map(hardware::modules_of);
    if let Some((module, setting)) =
        modules.find_map(|module| host.blocked_modules.get_key_value(module))
    {
        let cause = Hypothesis::observed(causes::KERNEL_DRIVER_BLOCKED);
        return cause.because(format!("{lacks}, since {setting} keeps {module} from loading."));
    }
    let log = kernel_log(case, gpu);
    if let Some(cause) = in_kernel_log(case, gpu, Support::Observed) {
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

/// The lines of the kernel's log that may be about this GPU. One about a module names no GPU.
fn complaints<'a>(case: &Case<'a>, gpu: &Gpu) -> Vec<&'a str> {
    let is_about = |line: &&str| match known::is_about_signing(line) {
        true => gpu.kernel_driver.is_none(),
        false => gpu.maker().is_some_and(|maker| hardware::is_about(maker, line)),
    };
    case.host.kernel_log.iter().flatten().map(String::as_str).filter(is_about).collect()
}

fn kernel_log(case: &Case, gpu: &Gpu) -> String {
    quote("The kernel's log says", &complaints(case, gpu))
}

/// A kernel driver that holds its GPU has all the firmware that it cannot do without.
pub fn in_kernel_log(case: &Case, gpu: &Gpu, support: Support) -> Option<Hypothesis> {
    let lines = complaints(case, gpu);
    let mut messages = known::KERNEL_MESSAGES
        .iter()
        .filter(|it| gpu.kernel_driver.is_none() || it.cause != causes::FIRMWARE_MISSING);
    messages
        .find(|message| lines.iter().any(|line| message.is_in(line)))
        .map(|it| Hypothesis::of_message(it, support))
}

fn missing_nodes(case: &Case, gpu: &Gpu) -> Option<Hypothesis> {
    let (host, maker) = (case.host, gpu.maker()?);
    let in_container = host.sandbox == Some(Sandbox::Container);
    let its_node = gpu.node.as_deref().unwrap_or("/dev/dri");
    let needed = match maker {
        Maker::Nvidia => vec!["/dev/nvidia"],
        // ROCm needs both. Mesa needs only the second.
        Maker::Amd if case.makers_driver(gpu).is_some() && !gpu.is_held_by(&["radeon"]) => {
            vec!["/dev/kfd", its_node]
        }
        _ => vec![its_node],
    };
    // On a host, NVIDIA's library makes its own nodes, and the GPU's own may not be known.
    let can_tell = |node: &&str| in_container || !["/dev/nvidia", "/dev/dri"].contains(node);
    let missing =
        Vec::from_iter(needed.into_iter().filter(can_tell).filter(|node| !host.has_node(node)));
    // A container may be given a node under any name. So the GPU is left out if others use them all.
    let render_nodes =
        host.device_nodes.iter().filter(|it| it.path.starts_with("/dev/dri/")).count();
    let served =
        case.gpu_devices().filter(|it| it.same_as.is_none() && it.maker != Some(Maker::Nvidia));
    let is_left_out =
        case.has_gpu_device_of(maker) && (maker == Maker::Nvidia || served.count() >= render_nodes);
    if in_container && (is_left_out || !missing.is_empty()) {
        let nodes = if missing.is_empty() { &[its_node][..] } else { &missing };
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
        return Some(Hypothesis { severity: case.gpu_devices().next().map(|_| Note), ..cause });
    }
    let cause = Hypothesis::observed(causes::NODE_MISSING);
    let cause = match *missing.first()? {
        "/dev/kfd" => cause.fix(
            "ROCm needs that node, which the amdgpu module makes if the kernel has CONFIG_HSA_AMD and \
             knows the GPU. In a sandbox or a service, let the node in.",
        ),
        _ => cause,
    };
    Some(cause.because(format!(
        "{} does not exist.{}",
        missing.join(" and "),
        kernel_log(case, gpu)
    )))
}

/// Why this driver may not serve a GPU that it can reach.
pub fn unlisted(evidence: &Evidence, gpu: &Gpu) -> Vec<Hypothesis> {
    let (case, Some(known), Some(index)) = (evidence.case, evidence.known, evidence.driver) else {
        return Vec::new();
    };
    let driver = &case.report.drivers[index];
    let is_makers = known.maker.is_some() && case.host.os == Some(Os::Linux);
    let model = format!("{:04x}", gpu.device_id);
    let is_unknown = known
        .unknown_gpu
        .iter()
        .any(|sign| evidence.said.contains(&sign.replace("{model}", &model)));
    let by_its_words = if is_unknown { Support::Observed } else { Support::Likely };
    let install = |cause, support, why: &str| {
        Hypothesis::new(cause, support)
            .because(why)
            .remedy(install::remedy(case, &[Need::DriverFor(gpu)]))
    };
    // An idle driver does not give its version. Without its log, the distribution is the best guide.
    let was_traced = case.report.trials.iter().any(|trial| trial.driver == Some(index));
    let may_be_split = !driver.library.contains("legacy")
        && (is_unknown || (!was_traced && !install::has_one_intel_package(case)));
    let age = match hardware::generation(gpu) {
        Generation::AmdBeforeVega if is_makers => Some(install(
            causes::GPU_TOO_OLD,
            by_its_words,
            "ROCm does not serve GPUs from before Vega.",
        )),
        Generation::IntelLegacy if is_makers && may_be_split => {
            let why = "Intel's regular runtime lacks this generation from release 24.35 on.";
            Some(install(causes::GPU_TOO_OLD, by_its_words, why))
        }
        _ if is_unknown => {
            Some(install(causes::GPU_TOO_NEW, Support::Observed, causes::GPU_TOO_NEW.help))
        }
        _ if is_makers && gpu.is_held_by(&["xe"]) && install::has_old_runtimes(case) => {
            let why = "The xe kernel driver holds it, and this distribution's own release of the runtime is older than that.";
            Some(install(causes::OLDER_THAN_KERNEL, Support::Likely, why))
        }
        _ => None,
    };
    let held_by = gpu
        .kernel_driver
        .as_deref()
        .filter(|it| is_makers && known.unusable_kernel_drivers.contains(it));
    let wrong_driver = held_by.map(|it| {
        install(
            causes::KERNEL_DRIVER_WRONG,
            Support::Observed,
            &format!("{} cannot use the kernel driver, and {it} holds the GPU.", known.name),
        )
    });
    let is_passed_over = is_makers && gpu.in_kfd == Some(false);
    let logged =
        in_kernel_log(case, gpu, if is_passed_over { Support::Observed } else { Support::Likely });
    [age, wrong_driver, logged, is_passed_over.then(|| Hypothesis::observed(causes::NOT_IN_KFD))]
        .into_iter()
        .flatten()
        .collect()
}
