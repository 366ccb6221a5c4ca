//! Rules about environment variables that keep the loader from its drivers, or that have no effect.
//!
//! On Linux the loader finds drivers through the `.icd` files in `/etc/OpenCL/vendors`.
//! `OCL_ICD_VENDORS` and `OPENCL_VENDOR_PATH` replace that folder, and `OCL_ICD_FILENAMES` names
//! drivers' libraries directly. There are two common loaders, ocl-icd and Khronos's. They read
//! different variables, and accept different values in them.
//!
//! Variables that a *driver* reads, such as `CUDA_VISIBLE_DEVICES`, are handled in `idle.rs`.

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    // `clprobe run` sets these variables on purpose, so they are not a problem.
    if case.is_under_run() {
        let message =
            "clprobe was started by `clprobe run`, whose variables hide the other devices.";
        return vec![Draft::observed(ids::CHOSEN_BY_RUN, Note, message)];
    }
    let ignored = Loader::VARIABLES.into_iter().filter_map(|name| ignored_variable(case, name));
    wrong_vendors_folder(case)
        .into_iter()
        .chain(no_compute_capability(case))
        .chain(ignored)
        .collect()
}

/// Whether this "driver" is really a folder that does not exist. If `OCL_ICD_VENDORS` names a
/// missing folder, ocl-icd takes the value for the name of a library.
fn is_misread_folder(driver: &Driver) -> bool {
    driver.source == ICD_VENDORS && driver.problem == Some(LoadProblem::LibraryMissing)
}

/// Detects a variable that points the loader at a folder with no drivers, or without the GPU's
/// driver.
///
/// While `OCL_ICD_VENDORS` or ocl-icd's `OPENCL_VENDOR_PATH` is in force, the loader does not read
/// its usual folder. If both are set, `OCL_ICD_VENDORS` wins. ocl-icd treats an empty value as not
/// set.
fn wrong_vendors_folder(case: &Case) -> Option<Draft> {
    let report = case.report;
    let kind = report.loader.kind?;
    let (name, value) = [ICD_VENDORS, VENDOR_PATH].into_iter().find_map(|name| {
        let value = case.host.variable(name).filter(|_| report.loader_uses_variable(name))?;
        (kind != LoaderKind::OclIcd || !value.is_empty()).then_some((name, value))
    })?;
    let names_a_file = value.ends_with(".icd") || file_name(value).contains(".so");
    let finds_drivers = report
        .drivers
        .iter()
        .any(|driver| driver.source != ICD_FILENAMES && !is_misread_folder(driver));
    // Activating a conda environment can point the variable at a folder that has only a CPU driver.
    // The GPU's driver, in the usual folder, is then passed over.
    let passed_over = || {
        report
            .unregistered_drivers
            .iter()
            .filter(|driver| driver.source.contains("/etc/OpenCL/vendors/"))
    };
    let hidden = case.gaps_of_gpus(|gpu| {
        !finds_drivers
            || (case.driver_for(gpu).is_none()
                && passed_over().any(|driver| case.could_serve(driver, gpu)))
    });
    let lacks_slash = kind == LoaderKind::OldKhronos && !value.is_empty() && !value.ends_with('/');
    if finds_drivers && hidden.is_empty() {
        return None;
    }
    let (id, why) = if finds_drivers {
        (ids::HIDES_DEVICES, "and the GPU's driver is not registered there")
    } else if value.contains(':') {
        (ids::HIDES_DEVICES, "but loaders take one folder there, not a list")
    } else if matches!(kind, LoaderKind::Khronos | LoaderKind::OldKhronos) && names_a_file {
        (ids::VARIABLE_IGNORED, "but this loader takes only a folder there")
    } else if lacks_slash {
        (ids::VARIABLE_IGNORED, "but this loader needs a slash at its end")
    } else {
        (ids::HIDES_DEVICES, "which is missing or holds no .icd file")
    };
    // An empty folder is also the way to hide all drivers but those in `OCL_ICD_FILENAMES`.
    let is_deliberate = case.listed_devices().next().is_some() && hidden.is_empty();
    let severity = if is_deliberate { Note } else { case.severity_of_missing_device() };

    let set_to = |folder: &str| {
        let slash = if kind == LoaderKind::OldKhronos { "/" } else { "" };
        let folder = format!("{}{slash}", folder.trim_end_matches('/'));
        Remedy::from_change(case, Step::set(ICD_VENDORS, &folder))
    };
    let mut cause = Hypothesis::observed(causes::VARIABLE).because("").blames_variable(name);
    if lacks_slash && id == ids::VARIABLE_IGNORED && !names_a_file {
        cause.remedies.push(set_to(value));
    }
    cause
        .remedies
        .push(Remedy::from_change(case, Step::Unset(name.into())).try_only_if(!is_deliberate));
    if !is_deliberate {
        // Also guess at each entry of a list, and at each other folder that has an `.icd` file.
        let list_entries = value.split(':').filter(|entry| *entry != value);
        let other_folders = report
            .unregistered_drivers
            .iter()
            .filter(|driver| driver.source_type == SourceType::IcdFile)
            .filter_map(|driver| Some(driver.source.rsplit_once('/')?.0));
        let folders = list_entries.chain(other_folders);
        cause.remedies.extend(folders.map(|folder| set_to(folder).guess()));
    }

    let message =
        format!("{name} is \"{value}\", {why}. While it is set, the usual folder is not read.");
    let draft = Draft::new(id, severity, message).with_hypotheses([cause]);
    Some(draft.explains([Gap::Registrations, Gap::Vendors]).explains(hidden))
}

/// Detects a loader variable that is set, but that this loader ignores. Either the variable belongs
/// to the other loader, or the process is elevated on Windows.
///
/// It is a warning if the variable was meant to add a driver or a layer, and otherwise a note.
fn ignored_variable(case: &Case, name: &str) -> Option<Draft> {
    let report = case.report;
    let value = case.host.variable(name).filter(|value| !value.is_empty())?;
    if !report.loader.loads_drivers() || report.loader_uses_variable(name) {
        return None;
    }
    let passed_over = || {
        let named = report
            .unregistered_drivers
            .iter()
            .filter(|driver| driver.source_type == SourceType::Variable);
        named.filter(|driver| !case.is_for_absent_hardware(driver))
    };
    let matters = if name == ICD_FILENAMES {
        // If that leaves a GPU without a device, `driver-not-registered` reports it as an error,
        // and one cause should get only one problem.
        let is_reported_elsewhere = passed_over()
            .any(|driver| !case.gaps_of_gpus(|gpu| case.could_serve(driver, gpu)).is_empty());
        !is_reported_elsewhere && (passed_over().next().is_some() || report.platforms.is_empty())
    } else {
        [ICD_VENDORS, VENDOR_PATH, "OPENCL_LAYERS", "OPENCL_LAYER_PATH"].contains(&name)
    };
    let mut cause = Hypothesis::observed(ids::VARIABLE_IGNORED).because("").blames_variable(name);
    let why = if report.loader.reads(name) {
        cause = cause.fix("Run the program without administrator's rights.");
        "the loader ignores it in an elevated process"
    } else if report.loader.kind == Some(LoaderKind::OclIcd) {
        "this loader, ocl-icd, does not read it"
    } else {
        "this loader, Khronos's, does not read it"
    };
    let message = format!("{name} is \"{value}\", but {why}.");
    Some(
        Draft::new(ids::VARIABLE_IGNORED, if matters { Warning } else { Note }, message)
            .with_hypotheses([cause]),
    )
}

/// Detects a container that was started without NVIDIA's OpenCL library. NVIDIA's container runtime
/// mounts that library only if `NVIDIA_DRIVER_CAPABILITIES` has `compute` or `all`.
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
    let driver = case.registration_of(&known::NVIDIA).map(|(index, _)| index);
    let draft = Draft::new(ids::HIDES_DEVICES, Error, message)
        .with_hypotheses([cause.fix(fix)])
        .drivers(driver);
    let draft = draft.explains([Gap::Registrations]).explains(driver.map(Gap::Driver));
    Some(draft.explains(case.gaps_of_gpus(|gpu| known::NVIDIA.could_serve(gpu))))
}
