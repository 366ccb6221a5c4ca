//! Rules about drivers that load without trouble but give no device, and about a machine that has
//! no device at all.
//!
//! Such a driver is called *idle*. That is often harmless, because distributions and container
//! images install drivers for hardware that the machine may not have. If one of the system's GPUs
//! is waiting for the driver, `gpus.rs` reports the GPU instead, and uses [`hypotheses`] from here.
//!
//! Rusticl is Mesa's OpenCL driver, which lists only the GPUs that `RUSTICL_ENABLE` or its packager
//! has enabled. The variable names Mesa's *back ends* for each family of GPUs, such as `iris` or
//! `radeonsi`. WSL is the Windows Subsystem for Linux.

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    // A driver that should list one of the system's GPUs is covered by that GPU's finding.
    let is_awaited_by_gpu = |index| {
        case.unserved_gpus()
            .any(|(_, gpu)| case.driver_for(gpu).is_some_and(|(awaited, _)| awaited == index))
    };
    // A driver that has no registration, or a faulty one, is left to the rules for registrations.
    let idle = case.idle_drivers().filter(|(index, driver)| {
        !is_awaited_by_gpu(*index)
            && driver.source_type != SourceType::Library
            && driver.defect.is_none()
    });
    idle.filter_map(|(index, _)| without_device(&Evidence::new(case, Some(index), None), index))
        .collect()
}

/// Reports an idle driver that no visible GPU is waiting for, such as a CPU driver, or a driver
/// whose GPU the system does not list. The finding is mild until a cause is shown.
fn without_device(evidence: &Evidence, index: usize) -> Option<Draft> {
    let case = evidence.case;
    let maker = evidence.known.and_then(|known| known.maker);
    let is_wsl = case.host.sandbox == Some(Sandbox::Wsl);
    let severity_once_shown = case.severity_of_missing_device();
    let draft = |severity| {
        let draft = Draft::new(ids::DRIVER_WITHOUT_DEVICE, severity, describe_outcome(evidence));
        draft.drivers([index]).explains([Gap::Driver(index)]).unless_explained([Gap::Driver(index)])
    };
    if evidence.known == Some(&known::RUSTICL) {
        return Some(
            draft(Note)
                .use_cause_as_id(severity_once_shown)
                .with_hypotheses([idle_rusticl(case)?])
                .quiet(),
        );
    }
    if let Some(cause) = lacks_wsl_node(evidence) {
        // A container image often holds drivers for GPUs that its user does not have, so this is
        // only a note. If there is no device at all, `no_devices` reports this cause instead.
        let has_any_device = case.report.devices().next().is_some();
        return has_any_device.then(|| draft(Note).with_hypotheses([cause]));
    }
    if evidence.known.is_some_and(|known| known.is_often_idle)
        || maker.is_some_and(|maker| case.has_gpu_device_of(maker))
    {
        return None;
    }
    // A maker's driver gets here only if the machine may have that maker's GPU, as when the GPU's
    // node in `/dev` is there although the GPU is not among those that we can see.
    let draft =
        draft(if maker.is_some() { Warning } else { Note }).use_cause_as_id(severity_once_shown);
    let draft = draft.with_hypotheses(hypotheses(evidence, &[], severity_once_shown));
    if is_wsl && maker.is_some() {
        return Some(draft);
    }
    let hint =
        if evidence.known.is_none() { "That is normal if its hardware is absent." } else { "" };
    Some(evidence.investigate(draft, Aim::device_of(Some(index)), hint))
}

/// Says how far a driver got towards listing a device, and quotes its output. Empty if the evidence
/// is about no particular driver.
pub fn describe_outcome(evidence: &Evidence) -> String {
    let report = evidence.case.report;
    let Some(driver) = evidence.driver.map(|index| &report.drivers[index]) else {
        return String::new();
    };
    let what =
        if let Some(failure) = report.platforms_of(driver).find_map(Platform::listing_failure) {
            format!("fails to list its devices: {failure}")
        } else if let Some(error) = &driver.error {
            format!("has no platform: {error}")
        } else if driver.platforms.is_empty() {
            "has no platform".into()
        } else if evidence.case.devices_of(driver).next().is_some() {
            "lists only other devices".into()
        } else {
            "lists no device".into()
        };
    format!("{} {what}.{}", driver.name(), evidence.quote())
}

/// Reasons, particular to a known driver, why it may lack devices.
///
/// `gpus` are the GPUs that the driver should list, and is empty if none is known. `severity` is
/// the severity of the missing device.
pub fn hypotheses(evidence: &Evidence, gpus: &[&Gpu], severity: Severity) -> Vec<Hypothesis> {
    let case = evidence.case;
    let (Some(known), Some(index)) = (evidence.known, evidence.driver) else {
        return Vec::new();
    };
    let host = case.host;
    let driver = &case.report.drivers[index];
    let is_idle = case.devices_of(driver).next().is_none();

    let selectors: indexmap::IndexSet<_> = known.selectors.iter().map(|(name, _)| *name).collect();
    let mut hypotheses: Vec<Hypothesis> = selectors
        .into_iter()
        .filter(|name| known::is_device_filter(name))
        .filter_map(|name| hidden_by_variable(case, name, is_idle))
        .collect();
    // PoCL, a driver for the CPU, lists no device if it cannot create its cache.
    if is_idle
        && let Some(folder) =
            host.unusable_folders.iter().find(|folder| known.keeps_cache_in(folder))
    {
        hypotheses.push(
            Hypothesis::likely(ids::POCL_CACHE_UNWRITABLE)
                .because(format!("It cannot create its cache folder: {folder}."))
                .severity(Error)
                .remedy(Remedy::from_change(case, Step::new_folder(&folder.variable, host))),
        );
    }
    if *known == known::RUSTICL
        && let Some(remedy) = rusticl::enable_for(case, gpus)
    {
        hypotheses.push(rusticl_not_enabled(case).remedy(remedy.try_only_if(severity != Note)));
    }
    if is_idle
        && *known == known::NVIDIA
        && let Some(module) = &host.nvidia
    {
        hypotheses.extend(nvidia_module_problems(case, module, driver));
    }
    hypotheses
}

/// Suspects a variable that exists to hide GPUs, such as `CUDA_VISIBLE_DEVICES`, if it is set.
///
/// If the driver still has some device (`is_idle` is false), the variable is doing its job, and the
/// finding is only a note.
fn hidden_by_variable(case: &Case, name: &str, is_idle: bool) -> Option<Hypothesis> {
    let value = case.host.variable(name)?;
    let cause = Hypothesis::likely(causes::VARIABLE)
        .because(Case::describe_variable(name, Some(value)) + ".");
    let mut remedy = Remedy::from_change(case, Step::Unset(name.into())).try_only_if(is_idle);
    // A value that names the first device should not hide them all, so it is blamed only if a trial
    // says so.
    if is_idle && value.split(',').any(|entry| entry == "0") {
        remedy = remedy.guess();
    }
    Some(cause.blames_variable(name).severity(if is_idle { Error } else { Note }).remedy(remedy))
}

/// Problems with NVIDIA's kernel modules that leave its OpenCL driver without a device:
///
/// - The loaded module and the library are of different versions.
/// - The second module that OpenCL needs, `nvidia_uvm`, is not loaded or has no node in `/dev`.
/// - The machine has been suspended, which `nvidia_uvm` may not survive.
fn nvidia_module_problems(case: &Case, module: &NvidiaModule, driver: &Driver) -> Vec<Hypothesis> {
    let host = case.host;
    let in_container = host.sandbox == Some(Sandbox::Container);
    // Modules belong to the host, so a sandbox gets the advice without the command.
    let on_host = |cause: &Code, commands: &[&str]| {
        let command = join(commands.iter().map(|command| case.shell.as_root(command)), " && ");
        Remedy::new(cause.fix, host.sandbox.is_none().then_some(command))
    };
    let mut hypotheses = Vec::new();

    // The library's file name ends in its full version. A suffix without a dot is not a version.
    if let Some(path) = &driver.path
        && let Some(library) = file_name(path).strip_prefix("libnvidia-opencl.so.")
        && library.contains('.')
        && library != module.version
    {
        let why = format!(
            "NVIDIA's kernel module is version {}, and its OpenCL library is {library}.",
            module.version
        );
        let cause = Hypothesis::observed(ids::NVIDIA_VERSION_MISMATCH).severity(Error).because(why);
        let in_image = "Remove NVIDIA's driver packages from the image; the container runtime supplies the host's.";
        hypotheses.push(if in_container { cause.fix(in_image) } else { cause });
    }

    let uvm_problem = if in_container && !host.has_node("/dev/nvidia") {
        // A container that was given no GPU at all still sees the host's module.
        None
    } else if module.uvm_loaded == Some(false) {
        Some("The kernel module nvidia_uvm is not loaded")
    } else if !host.has_node("/dev/nvidia-uvm") {
        Some("/dev/nvidia-uvm does not exist")
    } else {
        None
    };
    if let Some(what) = uvm_problem {
        hypotheses.push(
            Hypothesis::observed(ids::NVIDIA_UVM_MISSING)
                .because(format!("{what}, and NVIDIA's OpenCL needs it."))
                .severity(Error)
                .remedy(on_host(ids::NVIDIA_UVM_MISSING, &["nvidia-modprobe -u -c 0"])),
        );
    }

    if module.was_suspended == Some(true) {
        // Only root can reload a module, so this cannot be tried.
        let reload = on_host(causes::UVM_STUCK, &["modprobe -r nvidia_uvm", "modprobe nvidia_uvm"]);
        hypotheses.push(Hypothesis::likely(causes::UVM_STUCK).remedy(reload));
    }
    hypotheses
}

/// Detects that the node through which this driver reaches the GPU under WSL does not exist.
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

/// Detects a container that was not given the node of a GPU that is not on the PCI bus, such as a
/// Mali or an Adreno.
///
/// A GPU on the PCI bus shows in any container. A GPU inside the processor's chip may leave no
/// trace there, so its driver is the only sign that the host has such a GPU.
fn lacks_chip_node(evidence: &Evidence) -> Option<Hypothesis> {
    let host = evidence.case.host;
    let known = evidence.known?;
    let node = known.chip_node.filter(|node| !host.has_node(node))?;
    let cause = Hypothesis::likely(causes::GPU_NOT_PASSED)
        .because(format!("{} needs {node}, which this container lacks.", known.name))
        .fix(format!("Start the container with --device {node}."));
    (host.sandbox == Some(Sandbox::Container)).then_some(cause)
}

fn rusticl_not_enabled(case: &Case) -> Hypothesis {
    let state = Case::describe_variable(rusticl::VARIABLE, case.host.variable(rusticl::VARIABLE));
    Hypothesis::likely(ids::RUSTICL_NOT_ENABLED)
        .because(format!("{state}, and Rusticl lists only what that names."))
}

/// Explains an idle Rusticl by `RUSTICL_ENABLE`. `None` if the variable already enables a back
/// end, or if some GPU has no device and so has a finding of its own.
///
/// Rusticl is installed along with other packages. So its being idle is a problem only if someone
/// has tried to enable it, or if nothing else could give the machine a device.
fn idle_rusticl(case: &Case) -> Option<Hypothesis> {
    if !rusticl::enabled(case).is_empty() || case.unserved_gpus().next().is_some() {
        return None;
    }
    let gpus: Vec<&Gpu> = case.host.gpus.iter().collect();
    let is_needed = case.report.devices().next().is_none()
        && case.idle_drivers().all(|(_, driver)| case.is_often_idle(driver));
    let is_wanted = case.host.variable(rusticl::VARIABLE).is_some() || is_needed;
    let mut cause = rusticl_not_enabled(case);
    if is_wanted {
        cause = cause.severity(case.severity_of_missing_device());
        // The system may have a GPU that it does not show to us, or whose kernel driver is new to
        // us. So if no GPU suggests a back end, try each in turn.
        if gpus.iter().all(|gpu| hardware::rusticl_name(gpu).is_none()) {
            for (_, name) in &hardware::RUSTICL_NAMES {
                cause.remedies.extend(rusticl::enable(case, &[name]).map(Remedy::guess));
            }
        }
    }
    let emulator = || Some(rusticl::enable(case, &[rusticl::EMULATOR])?.last_resort());
    let remedy = rusticl::enable_for(case, &gpus).or_else(emulator)?;
    Some(cause.remedy(remedy.try_only_if(is_wanted)))
}

/// Detects a machine that has no OpenCL device at all.
///
/// This is the finding of last resort. It is dropped if any other error is ranked before it.
pub fn no_devices(case: &Case) -> Vec<Draft> {
    let report = case.report;
    if report.devices().next().is_some() || !report.is_complete() {
        return Vec::new();
    }
    let without_driver =
        report.platforms.iter().filter(|platform| report.driver_of(platform.index).is_none());
    let of_platforms = without_driver.map(|platform| match platform.listing_failure() {
        Some(failure) => format!(" {} fails to list its devices: {failure}.", platform.name()),
        None => format!(" {} lists no device.", platform.name()),
    });
    let enabled = case.drivers().filter(|(_, driver)| driver.disabled.is_none());
    let evidence: Vec<_> =
        enabled.map(|(index, _)| Evidence::new(case, Some(index), None)).collect();
    let error = report.loader.error.iter().map(|error| format!(" {error}."));
    let printed = report.imported.as_ref().and(report.loader.output.as_deref()).map(first_error);
    let details = error
        .chain(of_platforms)
        .chain(evidence.iter().map(|evidence| format!(" {}", describe_outcome(evidence))))
        .chain(printed);
    let draft = Draft::new(ids::NO_DEVICES, Error, "There is no OpenCL device.")
        .with_evidence(details)
        .unless_explained([Gap::NoDevice]);
    if report.platforms.iter().any(is_virtual_mac_platform) {
        let draft = draft.explains(case.idle_drivers().map(|(index, _)| Gap::Driver(index)));
        return vec![draft.with_hypotheses([Hypothesis::likely(causes::VIRTUAL_MAC)])];
    }
    if report.imported.is_some() {
        let evidence = Evidence::new(case, None, report.loader.output.as_deref());
        return vec![
            draft
                .with_hypotheses(evidence.hypotheses_from_output())
                .with_hypotheses([Hypothesis::unknown(causes::UNKNOWN.fix)]),
        ];
    }
    vec![explain_no_devices(case, &evidence, draft)]
}

/// Adds the possible causes of having no device. `evidence` has an entry for each enabled driver.
fn explain_no_devices(case: &Case, evidence: &[Evidence], draft: Draft) -> Draft {
    let idle = || case.idle_drivers().map(|(index, _)| index);
    let draft = draft
        .drivers(idle())
        .explains(idle().map(Gap::Driver))
        .with_hypotheses(evidence.iter().find_map(lacks_wsl_node));
    let install = install::remedy(case, &install::drivers_needed(case));
    // The first driver that should have had a device is the one to investigate.
    let suspect_driver =
        case.idle_drivers().find(|(_, driver)| !case.is_often_idle(driver)).map(|(index, _)| index);
    if suspect_driver.is_none() {
        if let Some(not_passed) = evidence.iter().find_map(lacks_chip_node) {
            return draft.with_hypotheses([not_passed]);
        }
        if case.host.gpus.is_empty() && case.host.has_complete_gpu_list() {
            return draft
                .with_hypotheses([Hypothesis::likely(causes::HARDWARE_ABSENT).remedy(install)]);
        }
    }
    let aim = Aim::device_of(suspect_driver);
    Evidence::new(case, suspect_driver, None).investigate(
        draft.use_cause_as_id(Error),
        aim,
        &install.advice,
    )
}

/// Whether this is Apple's platform, refusing to list devices with `CL_INVALID_VALUE`. It does that
/// in a virtual machine on Apple silicon, as on GitHub's runners.
fn is_virtual_mac_platform(platform: &Platform) -> bool {
    platform.name() == "Apple"
        && platform
            .listing_failure()
            .is_some_and(|failure| failure.code == Some(opencl_sys::CL_INVALID_VALUE))
}
