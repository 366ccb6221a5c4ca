//! Gathers the parts of a report that need no driver: facts about the machine, and the drivers and
//! loaders that are installed but not in use.

use std::collections::HashSet;

use clprobe_model::known;
use clprobe_model::known::POCL;
use clprobe_model::report::{Driver, Host, ICD_FILENAMES, LoadProblem, Report, SourceType};

use super::variables::{drivers_in_filenames, values_of};
use super::{System, folders, header, os, paths};

pub struct HostScan {
    host: Host,
    /// Every driver that was found on the machine, whether or not it is registered.
    installed: Vec<Driver>,
    /// The resolved path of every loader that was found.
    loaders: Vec<String>,
}

impl HostScan {
    /// Looks at the machine. This needs nothing from the drivers, so it can run while they start.
    pub fn look(system: &System) -> Self {
        let host = host(system);
        let named = drivers_in_filenames(std::env::var_os(ICD_FILENAMES));
        let installed = named
            .chain(os::installed_drivers(system))
            .filter_map(|driver| with_resolved_library(system, driver));
        let loaders =
            os::installed_loaders(system).into_iter().filter(|file| header::is_native(file));
        Self {
            host,
            installed: installed.collect(),
            loaders: loaders.map(|file| paths::resolved(&file)).collect(),
        }
    }

    /// Adds the facts to the report, leaving out the loader and the drivers that it already has.
    /// `drivers_were_sought` is false if the user named the drivers, and no others are then added.
    pub fn add_to(self, report: &mut Report, drivers_were_sought: bool) {
        report.host = self.host;
        let in_use = report.loader.path.as_ref().map(|path| paths::resolved(path.as_ref()));
        let mut seen: HashSet<String> = in_use.into_iter().collect();
        report.host.other_loaders =
            self.loaders.into_iter().filter(|path| seen.insert(path.clone())).collect();

        if drivers_were_sought {
            add_unregistered(report, self.installed);
        }
    }
}

/// The facts of this machine, apart from its drivers and loaders.
pub fn host(system: &System) -> Host {
    let environment = std::env::vars_os().collect();
    let unusable_folders = folders::unusable(&environment, |path| path.into(), None);
    let pocl_cache = unusable_folders.iter().find(|folder| POCL.keeps_cache_in(folder));
    let reported_variables: Vec<_> = known::reported_variables().collect();
    Host {
        arch: Some(std::env::consts::ARCH.into()),
        home: std::env::home_dir().map(|home| home.display().to_string()),
        environment: values_of(&reported_variables, &environment),
        unwritable_pocl_cache: pocl_cache.map(|folder| folder.path.clone()),
        unusable_folders,
        spare_folder: folders::fallback_temp_folder().map(|folder| folder.display().to_string()),
        root: system.root.as_ref().map(|root| root.display().to_string()),
        ..os::host(system)
    }
}

/// Fills in the driver's path. Returns `None` if its library is missing, or is for another
/// processor.
pub fn with_resolved_library(system: &System, driver: Driver) -> Option<Driver> {
    let file = system.locate(&driver.exact_library).filter(|file| header::is_native(file))?;
    Some(Driver { path: Some(paths::resolved(&file)), ..driver })
}

/// Adds to `report.unregistered_drivers` each installed driver that the report does not have yet.
/// It adds none if the user chose a library that loads no drivers.
pub fn add_unregistered(report: &mut Report, installed: Vec<Driver>) {
    if report.loader.chosen && !report.loader.loads_drivers() {
        return;
    }
    for driver in installed {
        let is_already_listed =
            report.drivers.iter().chain(&report.unregistered_drivers).any(|other| {
                // A library that was found only by its file name may be another release of a registered
                // driver.
                let is_same_family = driver.source_type == SourceType::Library
                    && other.problem != Some(LoadProblem::LibraryMissing)
                    && family(other) == family(&driver);
                is_same_family || other.library == driver.library || other.path == driver.path
            });
        if !is_already_listed {
            report.unregistered_drivers.push(driver);
        }
    }
}

/// The part of a library's name that all its releases share, such as `libpocl`.
fn family(driver: &Driver) -> Option<&str> {
    let name = driver.library_name();
    // A board's single Mali driver goes by several names.
    if name.to_lowercase().starts_with("libmali") {
        Some("libmali")
    } else {
        name.split('.').next()
    }
}
