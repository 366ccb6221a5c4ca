//! No loader, an old one, or one with nothing to load.

use clprobe_model::catalog::Version;

use super::prelude::*;

/// The newest version whose entry points are looked for.
const NEWEST_KNOWN: Version = Version::new(3, 1, 0);
/// What distributions' loaders have. Programs are built for those, so they call nothing newer.
const WIDELY_SHIPPED: Version = Version::new(3, 0, 0);

pub fn drafts(case: &Case) -> Vec<Draft> {
    [missing(case), no_drivers(case), misses_mapping_layer(case)].into_iter().flatten().collect()
}

fn missing(case: &Case) -> Option<Draft> {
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
    let mut draft = Draft::seen(ids::LOADER_MISSING, Error, message)
        .explains([Gap::Loader, Gap::Registrations])
        .explains(case.gaps_of_gpus(|_| true))
        .explains(case.unlisted_devices());
    if loader.chosen {
        return Some(
            draft.fix("Check the path given to --loader. Install a loader if there is none."),
        );
    }
    let mut needs = vec![Need::Loader];
    if report.drivers.is_empty()
        && report.unregistered_drivers.is_empty()
        && !case.shell.is_windows()
    {
        needs.extend(install::drivers_needed(case));
    }
    if let Some((folder, _)) = case.host.other_loaders.first().and_then(|it| it.rsplit_once('/')) {
        let change = Step::AddFolder(folder.into());
        draft = draft.remedy(Remedy::of(case, change).then("It holds a loader.").guess());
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

fn no_drivers(case: &Case) -> Option<Draft> {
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
    let only_lack_a_driver = case.gaps_of_gpus(|gpu| super::gpus::obstacle(case, gpu).is_none());
    let draft = Draft::seen(ids::NO_DRIVERS, Error, message).unless([Gap::Registrations]);
    Some(
        draft
            .explains(only_lack_a_driver)
            .remedy(install::remedy(case, &install::drivers_needed(case))),
    )
}

pub fn lacks_functions(case: &Case) -> Vec<Draft> {
    let report = case.report;
    let is_imported = report.imported.is_some();
    let exported = report.loader.entry_points.as_deref().and_then(Version::parse);
    let versions =
        report.platforms.iter().filter_map(|it| Some((it.answers.opencl_version()?, it)));
    let (Some(exported), Some((offered, platform))) = (exported, versions.max_by_key(|it| it.0))
    else {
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
    let draft = Draft::seen(ids::LOADER_OUTDATED, severity, message).quiet();
    vec![match case.host.other_loaders.first() {
        Some(other) => {
            draft.fix(format!("Update the loader, or have programs use another, such as {other}."))
        }
        None => draft,
    }]
}

fn misses_mapping_layer(case: &Case) -> Option<Draft> {
    let report = case.report;
    let registered = report.drivers.iter().filter(|driver| driver.conflict.is_some());
    let layer = report.unregistered_drivers.iter().chain(registered).find(|driver| {
        driver.source_type == SourceType::Package
            && !driver.is_broken()
            && !report.platforms_of(driver).any(|platform| report.reaches(platform))
            && !report.loader.is_broken()
    })?;
    let has_gpu = case.listed_devices().any(|device| device.kind == Some(Kind::Gpu));
    let severity = if has_gpu { Note } else { case.severity_of_a_loss() };
    let message = "OpenCLOn12 is installed, but this OpenCL.dll is too old to look for it: loaders do so since April 2020.";
    let draft = Draft::seen(ids::LOADER_OUTDATED, severity, message)
        .fix("Update the GPU's driver, which brings a newer OpenCL.dll.");
    let devices = case.devices_of(layer).map(|device| Gap::Device(device.id));
    Some(draft.explains(devices).explains([Gap::Registrations, Gap::MappingLayer]))
}
