//! A registered library that a loader cannot use.

use super::prelude::*;
use super::registration::{for_absent_hardware, has_working_sibling};

pub fn drafts(case: &Case) -> Vec<Draft> {
    case.drivers().filter_map(|(index, driver)| unloadable(case, index, driver)).collect()
}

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
    // We try a phone's own library in case nothing else works. Android often refuses it to us.
    let was_only_tried =
        driver.source_type == SourceType::Library && case.listed_devices().next().is_some();
    if was_only_tried {
        return None;
    }
    // For a missing file the system only repeats that.
    let error = driver
        .error
        .as_ref()
        .filter(|_| problem != LoadProblem::LibraryMissing)
        .map(|error| format!(": {}", error.trim_end_matches('.')));
    let words = first_error(driver.output.as_deref().unwrap_or_default());
    let message = format!("{} {what}{}.", driver.title(), error.unwrap_or_default());
    let set_aside = Remedy::switch_off(case, driver).tried_if(false);
    // ocl-icd takes a missing folder in this variable for a library.
    let is_misread = driver.source == ICD_VENDORS && problem == LoadProblem::LibraryMissing;
    let draft = Draft::seen(id, Error, &message)
        .showing([words])
        .blames(case, index)
        .yields_to(is_misread.then_some(Gap::Vendors));
    if problem == LoadProblem::IsLoader {
        return Some(
            draft.explains([Gap::Loader]).explains(case.unlisted_devices()).remedy(set_aside),
        );
    }
    let draft = draft.unless([Gap::Driver(index)]);
    let investigated = |draft| {
        Evidence::new(case, Some(index), None).investigate(draft, Aim::device_of(Some(index)), "")
    };
    Some(match (problem, driver.source_type) {
        _ if case.is_for_absent_hardware(driver) => for_absent_hardware(id, message, index),
        (LoadProblem::WrongArchitecture, _) if has_working_sibling(case, driver) => {
            let note = Draft::seen(id, Note, message).drivers([index]).quiet();
            note.fix("Nothing is lost: the matching build is installed too.")
        }
        (_, SourceType::Library) if case.host.os == Some(Os::Android) => {
            draft.remedy(install::remedy(case, &[Need::CpuDriver]))
        }
        (LoadProblem::DependencyMissing, _) => investigated(draft),
        (_, SourceType::Option) => draft.fix("Check the path given to --driver."),
        (LoadProblem::LibraryMissing, _) => library_missing(case, driver, draft),
        // A bad copy in a folder on the library path may be hiding the good one.
        _ if !driver.library.contains(['/', '\\']) => investigated(draft.workarounds([set_aside])),
        _ => draft.workarounds([set_aside]),
    })
}

fn library_missing(case: &Case, driver: &Driver, draft: Draft) -> Draft {
    let is_the_same = |found: &Driver| {
        driver.library_name() == found.library_name()
            || case.known(driver).is_some_and(|known| case.known(found) == Some(known))
    };
    let installed = &case.report.unregistered_drivers;
    let moved = Vec::from_iter((0..installed.len()).filter(|&it| is_the_same(&installed[it])));
    if let (SourceType::IcdFile, Some(&first)) = (driver.source_type, moved.first()) {
        let (file, library) = (driver.source.clone(), installed[first].library.clone());
        let remedy = Remedy::of(case, Step::Rewrite { file, library });
        return draft
            .remedy(remedy.then("That is where the driver is now."))
            .explains(moved.into_iter().map(Gap::Unregistered));
    }
    if case.known(driver) == Some(&known::NVIDIA) && case.host.sandbox == Some(Sandbox::Container) {
        return draft.fix(
            "The container runtime supplies that library. Start the container with --gpus all, and \
             with compute among NVIDIA_DRIVER_CAPABILITIES.",
        );
    }
    // Removing the registration would quieten us, and leave the GPU without a device.
    let is_needed = case.unserved_gpus().any(|(_, gpu)| case.could_serve(driver, gpu));
    if is_needed || driver.source_type == SourceType::DisplayAdapter {
        return draft;
    }
    let advice =
        "Reinstall the driver, or if it was removed on purpose, remove its registration too.";
    draft.remedy(match driver.source_type {
        SourceType::Registry => Remedy::edit_registry(advice, case.shell.delete_vendor(driver)),
        _ => Remedy::new(advice, case.shell.set_aside(&driver.source)),
    })
}
