//! No loader, no driver, no device.

use super::advice::{Package, Shell};
use super::evidence;
use crate::catalog::Version;
use crate::report::{Finding, FindingId, Gpu, LoaderStatus, Report, Severity};
use crate::text;

/// The newest version whose entry points are looked for.
const NEWEST_KNOWN: Version = Version::new(3, 0, 0);

/// A driver for each GPU present, or else for the CPU.
fn drivers_wanted(report: &Report) -> Vec<Package> {
    let for_gpus: Vec<_> =
        report.host.gpus.iter().filter_map(Gpu::vendor).map(Package::GpuDriver).collect();
    if for_gpus.is_empty() { vec![Package::CpuDriver] } else { for_gpus }
}

fn install(finding: Finding, report: &Report, packages: &[Package]) -> Finding {
    let mut words: Vec<_> = packages.iter().map(|package| package.describe(&report.host)).collect();
    words.dedup();
    finding
        .fix(format!("Install {}.", words.join(", and ")))
        .command(Shell(&report.host).install(packages))
}

pub fn missing(report: &Report) -> Vec<Finding> {
    let loader = &report.loader;
    let cause = loader.error.as_ref().map(|error| format!(" ({error})")).unwrap_or_default();
    let message = match (loader.status, &loader.path) {
        (LoaderStatus::LoadFailed, Some(path)) => {
            format!("The OpenCL library {path} cannot be loaded{cause}.")
        }
        (LoaderStatus::NotFound | LoaderStatus::LoadFailed, _) => {
            format!("No OpenCL library was found{cause}.")
        }
        _ => return Vec::new(),
    };
    let finding = Finding::new(FindingId::LoaderMissing, Severity::Error, message);
    let mut packages = vec![Package::Loader];
    if report.drivers.is_empty() && !loader.chosen && !Shell(&report.host).is_windows() {
        packages.extend(drivers_wanted(report));
    }
    let mut finding = install(finding, report, &packages);
    if loader.chosen {
        finding.fix = format!("Check the path given to --loader. Or: {}", finding.fix);
    }
    vec![finding]
}

pub fn no_drivers(report: &Report) -> Vec<Finding> {
    if report.loader.is_broken()
        || !report.platforms.is_empty()
        || report.drivers.iter().any(|driver| driver.disabled.is_none())
    {
        return Vec::new();
    }
    let place = report
        .loader
        .vendors_folder
        .as_ref()
        .map(|folder| format!(" in {folder}"))
        .unwrap_or_default();
    let finding = Finding::new(
        FindingId::NoDrivers,
        Severity::Error,
        format!("No OpenCL driver is registered{place}."),
    );
    let mut installed = report.unregistered_drivers.iter().chain(&report.drivers);
    let mut finding = install(finding, report, &drivers_wanted(report));
    if installed.any(|driver| !evidence::is_for_absent_hardware(report, driver)) {
        finding.fix = format!(
            "Use a driver that is already here, as the other findings say. Or: {}",
            finding.fix
        );
    }
    vec![finding]
}

pub fn no_devices(report: &Report, others: &[Finding]) -> Option<Finding> {
    if report.devices().next().is_some()
        || others.iter().any(|finding| finding.severity == Severity::Error)
    {
        return None;
    }
    let of_platforms = report.platforms.iter().map(|platform| match platform.listing_failure() {
        Some(failure) => format!("{} failed to list them: {failure}", platform.name()),
        None => format!("{} lists none", platform.name()),
    });
    let of_drivers =
        report.drivers.iter().filter(|driver| driver.platforms.is_empty()).map(|driver| {
            match &driver.error {
                Some(error) => format!("{}: {error}", driver.name()),
                None => format!("{} has no platform", driver.name()),
            }
        });
    let evidence: Vec<_> =
        report.loader.error.iter().cloned().chain(of_platforms).chain(of_drivers).collect();
    let message = match evidence.is_empty() {
        true => "There is no OpenCL platform, and so no device.".into(),
        false => format!("There is no OpenCL device: {}.", text::join(evidence, "; ")),
    };
    let finding = Finding::new(FindingId::NoDevices, Severity::Error, message)
        .drivers(0..report.drivers.len());
    Some(match report.imported {
        Some(_) => {
            finding.fix("This output cannot show why. Run `clprobe doctor` on that machine.")
        }
        None => install(finding, report, &drivers_wanted(report)),
    })
}

pub fn outdated(report: &Report) -> Vec<Finding> {
    let exported = report.loader.entry_points.as_deref().and_then(Version::parse);
    let Some(exported) =
        exported.filter(|_| report.loader.loads_drivers() || report.imported.is_some())
    else {
        return Vec::new();
    };
    let versions = report
        .platforms
        .iter()
        .filter_map(|platform| Some((platform.answers.opencl_version()?, platform)));
    let newest = versions
        .max_by_key(|(version, _)| *version)
        .filter(|(version, _)| exported < NEWEST_KNOWN.min(*version));
    let finding = newest.map(|(version, platform)| {
        let message = format!(
            "The loader has only the functions of OpenCL {}, and {} offers {}. A \
             program that calls a newer one will not start.",
            exported.short(),
            platform.name(),
            version.short()
        );
        let fix = match report.host.other_loaders.first() {
            Some(other) => {
                format!("Update the loader, or have programs use another, such as {other}.")
            }
            None => "Update the loader.".into(),
        };
        Finding::new(FindingId::LoaderOutdated, Severity::Warning, message)
            .fix(fix)
            .command(Shell(&report.host).install(&[Package::Loader]))
    });
    finding.into_iter().collect()
}
