//! Variables that keep the loader from its drivers, or do not do what their setter hoped.

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    if case.is_under_run() {
        let message =
            "clprobe was started by `clprobe run`, whose variables hide the other devices.";
        return vec![Draft::seen(ids::CHOSEN_BY_RUN, Note, message)];
    }
    let unheeded = Loader::VARIABLES.into_iter().filter_map(|name| unheeded(case, name));
    vendors(case).into_iter().chain(no_compute_capability(case)).chain(unheeded).collect()
}

/// ocl-icd takes a missing folder in the variable for a library.
fn is_misread_folder(driver: &Driver) -> bool {
    driver.source == ICD_VENDORS && driver.problem == Some(LoadProblem::LibraryMissing)
}

/// While `OCL_ICD_VENDORS` or ocl-icd's `OPENCL_VENDOR_PATH` is in force, the loader does not read its
/// usual folder. The first outranks the second.
fn vendors(case: &Case) -> Option<Draft> {
    let (report, kind) = (case.report, case.report.loader.kind?);
    let (name, value) = [ICD_VENDORS, VENDOR_PATH].into_iter().find_map(|name| {
        let value = case.host.variable(name).filter(|_| report.loader_heeds(name))?;
        (kind != LoaderKind::OclIcd || !value.is_empty()).then_some((name, value))
    })?;
    let names_a_file = value.ends_with(".icd") || file_name(value).contains(".so");
    let leads_somewhere =
        report.drivers.iter().any(|it| it.source != ICD_FILENAMES && !is_misread_folder(it));
    // Activating a conda environment can set it to a folder that has a CPU driver only.
    let passed_over = || {
        report.unregistered_drivers.iter().filter(|it| it.source.contains("/etc/OpenCL/vendors/"))
    };
    let hidden = case.gaps_of_gpus(|gpu| {
        !leads_somewhere
            || (case.driver_for(gpu).is_none() && passed_over().any(|it| case.could_serve(it, gpu)))
    });
    let lacks_slash = kind == LoaderKind::OldKhronos && !value.is_empty() && !value.ends_with('/');
    let (id, why) = match kind {
        _ if leads_somewhere && hidden.is_empty() => return None,
        _ if leads_somewhere => {
            (ids::HIDES_DEVICES, "and the GPU's driver is not registered there")
        }
        _ if value.contains(':') => {
            (ids::HIDES_DEVICES, "but loaders take one folder there, not a list")
        }
        LoaderKind::Khronos | LoaderKind::OldKhronos if names_a_file => {
            (ids::VARIABLE_IGNORED, "but this loader takes only a folder there")
        }
        _ if lacks_slash => (ids::VARIABLE_IGNORED, "but this loader needs a slash at its end"),
        _ => (ids::HIDES_DEVICES, "which is missing or holds no .icd file"),
    };
    // It is also the way to hide all drivers but those that OCL_ICD_FILENAMES names.
    let is_deliberate = case.listed_devices().next().is_some() && hidden.is_empty();
    let severity = if is_deliberate { Note } else { case.severity_of_a_loss() };

    let set_to = |folder: &str| {
        let slash = if kind == LoaderKind::OldKhronos { "/" } else { "" };
        let folder = format!("{}{slash}", folder.trim_end_matches('/'));
        Remedy::of(case, Step::set(ICD_VENDORS, &folder))
    };
    let mut cause = Hypothesis::observed(causes::VARIABLE).because("").blames_variable(name);
    cause.remedies.extend(
        (lacks_slash && id == ids::VARIABLE_IGNORED && !names_a_file).then(|| set_to(value)),
    );
    cause.remedies.push(Remedy::of(case, Step::Unset(name.into())).tried_if(!is_deliberate));
    let files =
        report.unregistered_drivers.iter().filter(|it| it.source_type == SourceType::IcdFile);
    let elsewhere = files.filter_map(|driver| Some(driver.source.rsplit_once('/')?.0));
    let folders =
        value.split(':').filter(|it| *it != value).chain(elsewhere).filter(|_| !is_deliberate);
    cause.remedies.extend(folders.map(|folder| set_to(folder).guess()));

    let message =
        format!("{name} is \"{value}\", {why}. While it is set, the usual folder is not read.");
    let draft = Draft::new(id, severity, message).suspect([cause]);
    Some(draft.explains([Gap::Registrations, Gap::Vendors]).explains(hidden))
}

fn unheeded(case: &Case, name: &str) -> Option<Draft> {
    let report = case.report;
    let value = case.host.variable(name).filter(|value| !value.is_empty())?;
    if !report.loader.loads_drivers() || report.loader_heeds(name) {
        return None;
    }
    let passed_over = || {
        let named =
            report.unregistered_drivers.iter().filter(|it| it.source_type == SourceType::Variable);
        named.filter(|driver| !case.is_for_absent_hardware(driver))
    };
    let matters = match name {
        // That is an error of its own, `driver-not-registered`, and one cause gets one finding.
        ICD_FILENAMES
            if passed_over()
                .any(|it| !case.gaps_of_gpus(|gpu| case.could_serve(it, gpu)).is_empty()) =>
        {
            false
        }
        ICD_FILENAMES => passed_over().next().is_some() || report.platforms.is_empty(),
        _ => [ICD_VENDORS, VENDOR_PATH, "OPENCL_LAYERS", "OPENCL_LAYER_PATH"].contains(&name),
    };
    let mut cause = Hypothesis::observed(ids::VARIABLE_IGNORED).because("").blames_variable(name);
    let why = match report.loader.kind {
        _ if report.loader.reads(name) => {
            cause = cause.fix("Run the program without administrator's rights.");
            "the loader ignores it in an elevated process"
        }
        Some(LoaderKind::OclIcd) => "this loader, ocl-icd, does not read it",
        _ => "this loader, Khronos's, does not read it",
    };
    let message = format!("{name} is \"{value}\", but {why}.");
    Some(
        Draft::new(ids::VARIABLE_IGNORED, if matters { Warning } else { Note }, message)
            .suspect([cause]),
    )
}

/// NVIDIA's container runtime mounts the OpenCL library only when it is asked for `compute`.
fn no_compute_capability(case: &Case) -> Option<Draft> {
    const NAME: &str = "NVIDIA_DRIVER_CAPABILITIES";
    let value = case.host.variable(NAME).filter(|value| !value.is_empty())?;
    if value.split(',').any(|entry| ["compute", "all"].contains(&entry.trim()))
        || !case.may_have_hardware_of(Maker::Nvidia)
        || case.is_installed(&known::NVIDIA)
    {
        return None;
    }
    let cause = Hypothesis::observed(causes::GPU_NOT_PASSED).because("").blames_variable(NAME);
    let fix = format!(
        "Start the container with {NAME}=compute,{value}. Setting it inside has no effect."
    );
    let message =
        format!("{NAME} is \"{value}\", so this container was not given NVIDIA's OpenCL library.");
    let driver = case.registered(&known::NVIDIA).map(|(index, _)| index);
    let draft =
        Draft::new(ids::HIDES_DEVICES, Error, message).suspect([cause.fix(fix)]).drivers(driver);
    let draft = draft.explains([Gap::Registrations]).explains(driver.map(Gap::Driver));
    Some(draft.explains(case.gaps_of_gpus(|gpu| known::NVIDIA.could_serve(gpu))))
}
