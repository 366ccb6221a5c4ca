//! What is on the machine apart from the drivers in use.

use std::collections::HashSet;

use clprobe_model::known;
use clprobe_model::known::POCL;
use clprobe_model::report::{Driver, Host, ICD_FILENAMES, LoadProblem, Report, SourceType};

use super::variables::{drivers_in_filenames, values_of};
use super::{System, folders, header, os, paths};

pub struct Surroundings {
    host: Host,
    installed: Vec<Driver>,
    loaders: Vec<String>,
}

impl Surroundings {
    /// It needs nothing from the drivers, so it runs while they start.
    pub fn look(system: &System) -> Self {
        let host = host(system);
        let named = drivers_in_filenames(std::env::var_os(ICD_FILENAMES));
        let installed =
            named.chain(os::installed_drivers(system)).filter_map(|it| located(system, it));
        let loaders =
            os::installed_loaders(system).into_iter().filter(|file| header::is_native(file));
        Self {
            host,
            installed: installed.collect(),
            loaders: loaders.map(|file| paths::resolved(&file)).collect(),
        }
    }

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
    Host {
        arch: Some(std::env::consts::ARCH.into()),
        home: std::env::home_dir().map(|home| home.display().to_string()),
        environment: values_of(&Vec::from_iter(known::listed_variables()), &environment),
        unwritable_pocl_cache: pocl_cache.map(|folder| folder.path.clone()),
        unusable_folders,
        spare_folder: folders::spare().map(|folder| folder.display().to_string()),
        root: system.root.as_ref().map(|root| root.display().to_string()),
        ..os::host(system)
    }
}

/// The driver with its file, if it has one that is for this processor.
pub fn located(system: &System, driver: Driver) -> Option<Driver> {
    let file = system.locate(&driver.exact_library).filter(|it| header::is_native(it))?;
    Some(Driver { path: Some(paths::resolved(&file)), ..driver })
}

/// Adds those that the report does not have yet.
pub fn add_unregistered(report: &mut Report, installed: Vec<Driver>) {
    if report.loader.chosen && !report.loader.loads_drivers() {
        return;
    }
    for driver in installed {
        let known = report.drivers.iter().chain(&report.unregistered_drivers).any(|other| {
            // A library found by its name alone may be another release of a registered one.
            let is_same_family = driver.source_type == SourceType::Library
                && other.problem != Some(LoadProblem::LibraryMissing)
                && family(other) == family(&driver);
            is_same_family || other.library == driver.library || other.path == driver.path
        });
        if !known {
            report.unregistered_drivers.push(driver);
        }
    }
}

fn family(driver: &Driver) -> Option<&str> {
    let name = driver.library_name();
    // A board's one driver goes by several names.
    if name.to_lowercase().starts_with("libmali") {
        Some("libmali")
    } else {
        name.split('.').next()
    }
}
