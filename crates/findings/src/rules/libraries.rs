//! The rule about a registered driver whose library the loader cannot use.
//!
//! A *registration* (an `.icd` file or a registry value) names a driver's library. The library may
//! be missing, be built for another processor, lack a library that it depends on, or not be a
//! driver at all. Loaders skip such a library silently, so the user sees only that a device is
//! missing.

use super::prelude::*;
use super::registration::{for_absent_hardware, has_working_sibling};

pub fn drafts(case: &Case) -> Vec<Draft> {
    case.drivers().filter_map(|(index, driver)| unloadable(case, index, driver)).collect()
}

/// Detects a library that did not load as a driver, and picks the advice that suits the reason.
fn unloadable(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    let problem = driver.problem?;
    let (id, what) = match problem {
        LoadProblem::LibraryMissing => (ids::LIBRARY_MISSING, "does not exist"),
        LoadProblem::WrongArchitecture => (ids::WRONG_ARCHITECTURE, "is for another architecture"),
        LoadProblem::DependencyMissing => (ids::DEPENDENCY_MISSING, "cannot be loaded"),
        LoadProblem::NotALibrary => (ids::NOT_AN_ICD, "is not a usable library"),
        LoadProblem::IsLoader => (ids::NOT_AN_ICD, "can deadlock the loader"),
        LoadProblem::NotAnIcd => (
            ids::NOT_AN_ICD,
            "is not an installable client driver (cl_khr_icd), so loaders skip it",
        ),
    };
    // clprobe tries a phone's own OpenCL library in case nothing else works, and Android often
    // refuses to load it. That does not matter if there is another device.
    let was_only_tried =
        driver.source_type == SourceType::Library && case.listed_devices().next().is_some();
    if was_only_tried {
        return None;
    }
    // For a missing file, the system's error would only repeat that the file is missing.
    let error = driver
        .error
        .as_ref()
        .filter(|_| problem != LoadProblem::LibraryMissing)
        .map(|error| format!(": {}", error.trim_end_matches('.')));
    let words = first_error(driver.output.as_deref().unwrap_or_default());
    let message = format!("{} {what}{}.", driver.title(), error.unwrap_or_default());
    let set_aside = Remedy::switch_off(case, driver).try_only_if(false);
    // If `OCL_ICD_VENDORS` names a missing folder, ocl-icd takes the value for a library. The
    // finding about that variable says more.
    let is_misread = driver.source == ICD_VENDORS && problem == LoadProblem::LibraryMissing;
    let draft = Draft::observed(id, Error, &message)
        .with_evidence([words])
        .blames(case, index)
        .yields_to(is_misread.then_some(Gap::Vendors));
    // The registration names a loader instead of a driver, which can take every driver down.
    if problem == LoadProblem::IsLoader {
        return Some(
            draft
                .explains([Gap::Loader])
                .explains(case.gaps_of_unlisted_devices())
                .remedy(set_aside),
        );
    }
    let draft = draft.unless_explained([Gap::Driver(index)]);
    if case.is_for_absent_hardware(driver) {
        return Some(for_absent_hardware(id, message, index));
    }
    let investigate = |draft| {
        Evidence::new(case, Some(index), None).investigate(draft, Aim::device_of(Some(index)), "")
    };
    Some(match (problem, driver.source_type) {
        (LoadProblem::WrongArchitecture, _) if has_working_sibling(case, driver) => {
            let note = Draft::observed(id, Note, message).drivers([index]).quiet();
            note.fix("Nothing is lost: the matching build is installed too.")
        }
        (_, SourceType::Library) if case.host.os == Some(Os::Android) => {
            draft.remedy(install::remedy(case, &[Need::CpuDriver]))
        }
        (LoadProblem::DependencyMissing, _) => investigate(draft),
        (_, SourceType::Option) => draft.fix("Check the path given to --driver."),
        (LoadProblem::LibraryMissing, _) => advise_on_missing_library(case, driver, draft),
        _ => {
            let draft = draft.workarounds([set_aside]);
            // A name without a folder is looked up on the library path, where a bad copy may be
            // hiding the good one.
            let has_folder = driver.library.contains(['/', '\\']);
            if has_folder { draft } else { investigate(draft) }
        }
    })
}

/// Adds the remedy for a registration whose library does not exist. The driver may have moved, may
/// not have been mounted in this container, or may have been uninstalled.
fn advise_on_missing_library(case: &Case, driver: &Driver, draft: Draft) -> Draft {
    let is_the_same = |found: &Driver| {
        driver.library_name() == found.library_name()
            || case
                .known_driver(driver)
                .is_some_and(|known| case.known_driver(found) == Some(known))
    };
    let installed = &case.report.unregistered_drivers;
    let moved: Vec<usize> =
        (0..installed.len()).filter(|&index| is_the_same(&installed[index])).collect();
    if let (SourceType::IcdFile, Some(&first)) = (driver.source_type, moved.first()) {
        let file = driver.source.clone();
        let library = installed[first].library.clone();
        let remedy = Remedy::from_change(case, Step::Rewrite { file, library });
        return draft
            .remedy(remedy.add_advice("That is where the driver is now."))
            .explains(moved.into_iter().map(Gap::Unregistered));
    }
    if case.known_driver(driver) == Some(&known::NVIDIA)
        && case.host.sandbox == Some(Sandbox::Container)
    {
        return draft.fix(
            "The container runtime supplies that library. Start the container with --gpus all, and \
             with compute among NVIDIA_DRIVER_CAPABILITIES.",
        );
    }
    // If a GPU needs this driver, removing the registration would only silence this finding, and
    // leave the GPU without a device.
    let is_needed = case.unserved_gpus().any(|(_, gpu)| case.could_serve(driver, gpu));
    if is_needed || driver.source_type == SourceType::DisplayAdapter {
        return draft;
    }
    let advice =
        "Reinstall the driver, or if it was removed on purpose, remove its registration too.";
    draft.remedy(match driver.source_type {
        SourceType::Registry => Remedy::edit_registry(advice, case.shell.delete_vendor(driver)),
        _ => Remedy::new(advice, case.shell.disable_by_renaming(&driver.source)),
    })
}
