//! Rules about the loader: it is missing, it is too old, or it has no driver to load.
//!
//! The loader is the library that programs link to (`libOpenCL.so.1` or `OpenCL.dll`). It does no
//! computing itself. It finds the registered drivers, and passes each call on to one of them.

use clprobe_model::catalog::Version;

use super::prelude::*;

/// The newest OpenCL version whose functions clprobe looks for in a loader.
const NEWEST_KNOWN: Version = Version::new(3, 1, 0);
/// The OpenCL version of distributions' loaders. Programs are built against those loaders, so they
/// call no newer function.
const WIDELY_SHIPPED: Version = Version::new(3, 0, 0);

pub fn drafts(case: &Case) -> Vec<Draft> {
    [loader_missing(case), no_driver_registered(case), loader_ignores_openclon12(case)]
        .into_iter()
        .flatten()
        .collect()
}

/// Detects that no loader is installed, or that the loader's file cannot be loaded. No program can
/// then reach any driver, so this finding explains every missing device.
fn loader_missing(case: &Case) -> Option<Draft> {
    let (report, loader) = (case.report, &case.report.loader);
    let error = loader.error.as_ref().map(|error| format!(" ({error})")).unwrap_or_default();
    let message = match (loader.status, &loader.path) {
        (LoaderStatus::LoadFailed, Some(path)) => {
            format!("The OpenCL library {path} cannot be loaded{error}.")
        }
        (LoaderStatus::NotFound | LoaderStatus::LoadFailed, _) => {
            format!("No OpenCL library was found{error}.")
        }
        _ => return None,
    };
    let mut draft = Draft::observed(ids::LOADER_MISSING, Error, message)
        .explains([Gap::Loader, Gap::Registrations])
        .explains(case.gaps_of_gpus(|_| true))
        .explains(case.gaps_of_unlisted_devices());
    if loader.chosen {
        return Some(
            draft.fix("Check the path given to --loader. Install a loader if there is none."),
        );
    }
    let mut needs = vec![Need::Loader];
    // A loader alone gives no device, so install drivers too. On Windows the loader comes with a
    // driver anyway.
    if report.drivers.is_empty()
        && report.unregistered_drivers.is_empty()
        && !case.shell.is_windows()
    {
        needs.extend(install::drivers_needed(case));
    }
    if let Some((folder, _)) =
        case.host.other_loaders.first().and_then(|path| path.rsplit_once('/'))
    {
        let change = Step::AddFolder(folder.into());
        draft = draft
            .remedy(Remedy::from_change(case, change).add_advice("It holds a loader.").guess());
    }
    let draft = draft.remedy(install::remedy(case, &needs));
    // A bad copy on the library path may be hiding a good one.
    let is_hidden = loader.status == LoaderStatus::LoadFailed;
    Some(if is_hidden {
        Evidence::new(case, None, None).investigate(draft, Aim::default(), "")
    } else {
        draft
    })
}

/// Detects a working loader that has no driver to load, as on a freshly installed system.
fn no_driver_registered(case: &Case) -> Option<Draft> {
    let report = case.report;
    if report.loader.is_broken()
        || !report.platforms.is_empty()
        || report.drivers.iter().any(|driver| driver.disabled.is_none())
    {
        return None;
    }
    let place = report.loader.vendors_folder.as_ref().map(|folder| format!(" in {folder}"));
    let mut message = format!("No OpenCL driver is registered{}.", place.unwrap_or_default());
    if !case.host.gpus.is_empty() {
        message +=
            &format!(" This machine has: {}.", join(case.host.gpus.iter().map(Gpu::title), "; "));
    }
    // A GPU that has another problem, such as no kernel driver, keeps its own finding.
    let only_lack_a_driver =
        case.gaps_of_gpus(|gpu| super::gpus::why_gpu_is_unreachable(case, gpu).is_none());
    let draft =
        Draft::observed(ids::NO_DRIVERS, Error, message).unless_explained([Gap::Registrations]);
    Some(
        draft
            .explains(only_lack_a_driver)
            .remedy(install::remedy(case, &install::drivers_needed(case))),
    )
}

/// Detects a loader that is older than one of its drivers. A program calls every OpenCL function
/// through the loader, so it cannot use a function that the loader does not export.
pub fn lacks_functions(case: &Case) -> Vec<Draft> {
    let report = case.report;
    let is_imported = report.imported.is_some();
    let exported = report.loader.entry_points.as_deref().and_then(Version::parse);
    let newest_platform = report
        .platforms
        .iter()
        .filter_map(|platform| Some((platform.answers.opencl_version()?, platform)))
        .max_by_key(|(version, _)| *version);
    let (Some(exported), Some((offered, platform))) = (exported, newest_platform) else {
        return Vec::new();
    };
    // clinfo looks for no function newer than those of OpenCL 3.0.
    let newest_known = if is_imported { Version::new(3, 0, 0) } else { NEWEST_KNOWN };
    if exported >= newest_known.min(offered) || !(report.loader.loads_drivers() || is_imported) {
        return Vec::new();
    }
    let message = format!(
        "The loader has only the functions of OpenCL {}, and {} offers {}. A program that calls a \
         newer one will not start; all others work.",
        exported.short(),
        platform.name(),
        offered.short()
    );
    let severity = if exported < WIDELY_SHIPPED { Warning } else { Note };
    let draft = Draft::observed(ids::LOADER_OUTDATED, severity, message).quiet();
    vec![match case.host.other_loaders.first() {
        Some(other) => {
            draft.fix(format!("Update the loader, or have programs use another, such as {other}."))
        }
        None => draft,
    }]
}

/// Detects a Windows loader that is too old to find OpenCLOn12.
///
/// OpenCLOn12 is Microsoft's driver that implements OpenCL on Direct3D 12. It is installed as a
/// Store package and not through the registry, so a loader must know to look for it.
fn loader_ignores_openclon12(case: &Case) -> Option<Draft> {
    let report = case.report;
    let registered = report.drivers.iter().filter(|driver| driver.conflict.is_some());
    let layer = report.unregistered_drivers.iter().chain(registered).find(|driver| {
        driver.source_type == SourceType::Package
            && !driver.is_broken()
            && !report
                .platforms_of(driver)
                .any(|platform| report.is_visible_to_applications(platform))
            && !report.loader.is_broken()
    })?;
    let has_gpu = case.listed_devices().any(|device| device.kind == Some(Kind::Gpu));
    let severity = if has_gpu { Note } else { case.severity_of_missing_device() };
    let message = "OpenCLOn12 is installed, but this OpenCL.dll is too old to look for it: loaders do so since April 2020.";
    let draft = Draft::observed(ids::LOADER_OUTDATED, severity, message)
        .fix("Update the GPU's driver, which brings a newer OpenCL.dll.");
    let devices = case.devices_of(layer).map(|device| Gap::Device(device.id));
    Some(draft.explains(devices).explains([Gap::Registrations, Gap::MappingLayer]))
}
