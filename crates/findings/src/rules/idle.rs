//! Drivers that load well and give no device, or not every device.

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    // A driver that should list one of the system's GPUs is in that GPU's finding.
    let has_no_gpu = |index| {
        case.unserved_gpus().all(|(_, gpu)| case.driver_for(gpu).is_none_or(|it| it.0 != index))
    };
    let idle = case.idle_drivers().filter(|(index, driver)| {
        has_no_gpu(*index) && driver.source_type != SourceType::Library && driver.defect.is_none()
    });
    idle.filter_map(|(index, _)| without_device(&Evidence::new(case, Some(index), None), index))
        .collect()
}

fn without_device(evidence: &Evidence, index: usize) -> Option<Draft> {
    let (case, maker) = (evidence.case, evidence.known.and_then(|known| known.maker));
    let is_wsl = case.host.sandbox == Some(Sandbox::Wsl);
    let loss = case.severity_of_a_loss();
    let draft = |severity| {
        let draft = Draft::new(ids::DRIVER_WITHOUT_DEVICE, severity, outcome(evidence));
        draft.drivers([index]).explains([Gap::Driver(index)]).unless([Gap::Driver(index)])
    };
    if evidence.known == Some(&known::RUSTICL) {
        return Some(draft(Note).use_cause_as_id(loss).suspect([idle_rusticl(case)?]).quiet());
    }
    if let Some(cause) = lacks_wsl_node(evidence) {
        // An image often holds drivers for GPUs that its user does not have.
        return case.report.devices().next().map(|_| draft(Note).suspect([cause]));
    }
    if evidence.known.is_some_and(|it| it.is_often_idle)
        || maker.is_some_and(|it| case.has_gpu_device_of(it))
    {
        return None;
    }
    // Its GPU is not among those that we can see, but the GPU's node is there.
    let draft = draft(if maker.is_some() { Warning } else { Note }).use_cause_as_id(loss);
    let draft = draft.suspect(hypotheses(evidence, &[], loss));
    if is_wsl && maker.is_some() {
        return Some(draft);
    }
    let hint =
        if evidence.known.is_none() { "That is normal if its hardware is absent." } else { "" };
    Some(evidence.investigate(draft, Aim::device_of(Some(index)), hint))
}

/// What became of a driver that lacks a device, in its own words as far as it has any.
pub fn outcome(evidence: &Evidence) -> String {
    let report = evidence.case.report;
    let Some(driver) = evidence.driver.map(|index| &report.drivers[index]) else {
        return String::new();
    };
    let what =
        match (report.platforms_of(driver).find_map(Platform::listing_failure), &driver.error) {
            (Some(failure), _) => format!("fails to list its devices: {failure}"),
            (None, Some(error)) => format!("has no platform: {error}"),
            (None, None) if driver.platforms.is_empty() => "has no platform".into(),
            _ if evidence.case.devices_of(driver).next().is_some() => {
                "lists only other devices".into()
            }
            _ => "lists no device".into(),
        };
    format!("{} {what}.{}", driver.name(), evidence.quote())
}

/// Why the driver may lack devices for these GPUs, or any. `severity` is that of the loss.
pub fn hypotheses(evidence: &Evidence, gpus: &[&Gpu], severity: Severity) -> Vec<Hypothesis> {
    let (case, Some(known), Some(index)) = (evidence.case, evidence.known, evidence.driver) else {
        return Vec::new();
    };
    let (host, driver) = (case.host, &case.report.drivers[index]);
    let is_idle = case.devices_of(driver).next().is_none();
    let selectors =
        indexmap::IndexSet::<_>::from_iter(known.selectors.iter().map(|(name, _)| *name));
    let hiding =
        selectors.into_iter().filter(|name| known::is_made_for_hiding(name)).filter_map(|name| {
            let value = host.variable(name)?;
            let cause = Hypothesis::likely(causes::VARIABLE)
                .because(Case::state_of(name, Some(value)) + ".");
            let remedy = Remedy::of(case, Step::Unset(name.into())).tried_if(is_idle);
            // A value that names the first device is innocent, unless a trial says otherwise.
            let is_innocent = is_idle && value.split(',').any(|entry| entry == "0");
            let remedy = if is_innocent { remedy.guess() } else { remedy };
            Some(
                cause
                    .blames_variable(name)
                    .severity(if is_idle { Error } else { Note })
                    .remedy(remedy),
            )
        });
    let cache =
        host.unusable_folders.iter().find(|folder| is_idle && known.keeps_cache_in(folder)).map(
            |folder| {
                Hypothesis::likely(ids::POCL_CACHE_UNWRITABLE)
                    .because(format!("It cannot create its cache folder: {folder}."))
                    .severity(Error)
                    .remedy(Remedy::of(case, Step::new_folder(&folder.variable, host)))
            },
        );
    let rusticl = rusticl::enable_for(case, gpus).filter(|_| *known == known::RUSTICL);
    let rusticl =
        rusticl.map(|remedy| rusticl_not_enabled(case).remedy(remedy.tried_if(severity != Note)));
    let nvidia = host.nvidia.as_ref().filter(|_| is_idle && *known == known::NVIDIA);
    hiding
        .chain(cache)
        .chain(rusticl)
        .chain(nvidia.into_iter().flat_map(|it| nvidia_module(case, it, driver)))
        .collect()
}

fn nvidia_module(case: &Case, module: &NvidiaModule, driver: &Driver) -> Vec<Hypothesis> {
    let (host, shell) = (case.host, case.shell);
    let in_container = host.sandbox == Some(Sandbox::Container);
    let on_host = |cause: &Code, commands: &[&str]| {
        let command = join(commands.iter().map(|command| shell.as_root(command)), " && ");
        Remedy::new(cause.fix, host.sandbox.is_none().then_some(command))
    };
    let library = driver
        .path
        .as_deref()
        .and_then(|path| file_name(path).strip_prefix("libnvidia-opencl.so."));
    let mismatch = library.filter(|version| version.contains('.') && *version != module.version).map(|library| {
        let cause = Hypothesis::observed(ids::NVIDIA_VERSION_MISMATCH).severity(Error).because(format!(
            "NVIDIA's kernel module is version {}, and its OpenCL library is {library}.",
            module.version
        ));
        let in_image = "Remove NVIDIA's driver packages from the image; the container runtime supplies the host's.";
        if in_container { cause.fix(in_image) } else { cause }
    });
    let no_uvm = match module.uvm_loaded {
        // A container that was given no GPU at all still sees the host's module.
        _ if in_container && !host.has_node("/dev/nvidia") => None,
        Some(false) => Some("The kernel module nvidia_uvm is not loaded"),
        _ => (!host.has_node("/dev/nvidia-uvm")).then_some("/dev/nvidia-uvm does not exist"),
    };
    let no_uvm = no_uvm.map(|what| {
        Hypothesis::observed(ids::NVIDIA_UVM_MISSING)
            .because(format!("{what}, and NVIDIA's OpenCL needs it."))
            .severity(Error)
            .remedy(on_host(ids::NVIDIA_UVM_MISSING, &["nvidia-modprobe -u -c 0"]))
    });
    // Only root can reload a module, so this cannot be tried.
    let reload = on_host(causes::UVM_STUCK, &["modprobe -r nvidia_uvm", "modprobe nvidia_uvm"]);
    let stuck = (module.was_suspended == Some(true))
        .then(|| Hypothesis::likely(causes::UVM_STUCK).remedy(reload));
    [mismatch, no_uvm, stuck].into_iter().flatten().collect()
}

fn lacks_wsl_node(evidence: &Evidence) -> Option<Hypothesis> {
    let host = evidence.case.host;
    let node = evidence.known?.wsl_node?;
    let lacks_it = host.sandbox == Some(Sandbox::Wsl) && !host.has_node(node);
    let cause = Hypothesis::observed(causes::NODE_MISSING)
        .because(format!("Under WSL it reaches the GPU through {node}, which does not exist here."))
        .fix(format!(
            "Start a container with --device {node} -v /usr/lib/wsl:/usr/lib/wsl. Outside one, \
             install the GPU's Windows driver, and run `wsl --update`."
        ));
    lacks_it.then_some(cause)
}

/// A GPU on the PCI bus shows in any container. One in a processor's chip may leave no trace there,
/// so its driver is the only sign that the host has one.
fn lacks_chip_node(evidence: &Evidence) -> Option<Hypothesis> {
    let (host, known) = (evidence.case.host, evidence.known?);
    let node = known.chip_node.filter(|node| !host.has_node(node))?;
    let cause = Hypothesis::likely(causes::GPU_NOT_PASSED)
        .because(format!("{} needs {node}, which this container lacks.", known.name))
        .fix(format!("Start the container with --device {node}."));
    (host.sandbox == Some(Sandbox::Container)).then_some(cause)
}

fn rusticl_not_enabled(case: &Case) -> Hypothesis {
    let state = Case::state_of(rusticl::VARIABLE, case.host.variable(rusticl::VARIABLE));
    Hypothesis::likely(ids::RUSTICL_NOT_ENABLED)
        .because(format!("{state}, and Rusticl lists only what that names."))
}

/// Rusticl comes with other packages, so it matters only if someone has tried to enable it, or if
/// there is no device and no GPU.
fn idle_rusticl(case: &Case) -> Option<Hypothesis> {
    let gpus = Vec::from_iter(&case.host.gpus);
    let is_needed = case.report.devices().next().is_none()
        && case.idle_drivers().all(|(_, it)| case.is_often_idle(it));
    let is_wanted = case.host.variable(rusticl::VARIABLE).is_some() || is_needed;
    if !rusticl::enabled(case).is_empty() || case.unserved_gpus().next().is_some() {
        return None;
    }
    let mut cause = rusticl_not_enabled(case);
    if is_wanted {
        cause = cause.severity(case.severity_of_a_loss());
        // The system may have a GPU that it does not show to us, or whose kernel driver is new to us.
        let is_named = gpus.iter().any(|gpu| hardware::rusticl_name(gpu).is_some());
        let guesses = hardware::RUSTICL_NAMES.iter().filter(|_| !is_named);
        cause
            .remedies
            .extend(guesses.filter_map(|(_, name)| Some(rusticl::enable(case, &[name])?.guess())));
    }
    let emulator = || Some(rusticl::enable(case, &[rusticl::EMULATOR])?.last_resort());
    let remedy = rusticl::enable_for(case, &gpus).or_else(emulator)?;
    Some(cause.remedy(remedy.tried_if(is_wanted)))
}

pub fn no_devices(case: &Case) -> Vec<Draft> {
    let report = case.report;
    if report.devices().next().is_some() || !report.is_complete() {
        return Vec::new();
    }
    let without_driver = report.platforms.iter().filter(|it| report.driver_of(it.index).is_none());
    let of_platforms = without_driver.map(|platform| match platform.listing_failure() {
        Some(failure) => format!(" {} fails to list its devices: {failure}.", platform.name()),
        None => format!(" {} lists no device.", platform.name()),
    });
    let enabled = case.drivers().filter(|(_, driver)| driver.disabled.is_none());
    let evidence = Vec::from_iter(enabled.map(|(index, _)| Evidence::new(case, Some(index), None)));
    let error = report.loader.error.iter().map(|error| format!(" {error}."));
    let printed = report.imported.as_ref().and(report.loader.output.as_deref()).map(first_error);
    let details = error
        .chain(of_platforms)
        .chain(evidence.iter().map(|it| format!(" {}", outcome(it))))
        .chain(printed);
    let draft = Draft::new(ids::NO_DEVICES, Error, "There is no OpenCL device.")
        .showing(details)
        .unless([Gap::NoDevice]);
    if report.platforms.iter().any(is_apples_without_gpu) {
        let draft = draft.explains(case.idle_drivers().map(|(index, _)| Gap::Driver(index)));
        return vec![draft.suspect([Hypothesis::likely(causes::VIRTUAL_MAC)])];
    }
    if report.imported.is_some() {
        let evidence = Evidence::new(case, None, report.loader.output.as_deref());
        return vec![
            draft
                .suspect(evidence.hypotheses_from_output())
                .suspect([Hypothesis::unknown(causes::UNKNOWN.fix)]),
        ];
    }
    let idle = || case.idle_drivers().map(|(index, _)| index);
    let draft = draft
        .drivers(idle())
        .explains(idle().map(Gap::Driver))
        .suspect(evidence.iter().find_map(lacks_wsl_node));
    let install = install::remedy(case, &install::drivers_needed(case));
    let not_passed = evidence.iter().find_map(lacks_chip_node);
    let unexpected = case.idle_drivers().find(|(_, it)| !case.is_often_idle(it));
    vec![match unexpected {
        None if not_passed.is_some() => draft.suspect(not_passed),
        None if case.host.gpus.is_empty() && case.host.lists_gpus() => {
            draft.suspect([Hypothesis::likely(causes::HARDWARE_ABSENT).remedy(install)])
        }
        _ => {
            let index = unexpected.map(|(index, _)| index);
            let evidence = Evidence::new(case, index, None);
            evidence.investigate(
                draft.use_cause_as_id(Error),
                Aim::device_of(index),
                &install.advice,
            )
        }
    }]
}

/// Apple's framework answers so in a virtual machine on Apple silicon, as on GitHub's runners.
fn is_apples_without_gpu(platform: &Platform) -> bool {
    platform.name() == "Apple"
        && platform
            .listing_failure()
            .is_some_and(|it| it.code == Some(opencl_sys::CL_INVALID_VALUE))
}
