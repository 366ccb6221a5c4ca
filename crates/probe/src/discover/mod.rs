//! Finds the OpenCL loader, the drivers and facts about the machine by reading files and the
//! registry. Nothing here loads a library.
//!
//! The loader is the library that applications link to. It learns of each driver from a
//! *registration*: an `.icd` file, a registry value or an environment variable. This module repeats
//! the loader's search, so that clprobe knows which drivers should have appeared.

pub mod folders;
pub mod header;
pub mod host_scan;
pub mod icd_file;
pub mod library_file;
pub mod loader_file;
pub mod os;
pub mod paths;
mod registrations;
mod system;
pub mod variables;

use std::path::PathBuf;

use clprobe_model::limits;
use clprobe_model::report::{Driver, DriverStatus, Loader, SourceType};
pub use registrations::Registrations;
pub use system::System;
pub use variables::Environment;

/// Reads `CLPROBE_ROOT` and the library search path as they are now.
pub fn system() -> System {
    let root = std::env::var_os("CLPROBE_ROOT").filter(|root| !root.is_empty());
    System::new(root.map(PathBuf::from), os::library_folders)
}

/// The drivers and layers that `loader` would load. If no loader was found, these are the ones that
/// any loader would load. Drivers past the limit are marked as failed.
pub fn registrations(system: &System, loader: &Loader) -> Registrations {
    let mut found = os::registrations(system, loader);
    found.drivers.truncate(limits::SAVED_ITEMS);
    for driver in found.drivers.iter_mut().skip(limits::DRIVERS) {
        driver.status = DriverStatus::LoadFailed;
        driver.error = Some(format!("it is past the limit of {} drivers", limits::DRIVERS));
    }
    found
}

/// The drivers that `--driver` names. Each path is an `.icd` file or a library.
pub(crate) fn named_drivers(system: &System, paths: &[PathBuf]) -> Vec<Driver> {
    let named = paths.iter().map(|path| {
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("icd")) {
            icd_file::read(path.as_ref(), None)
        } else {
            Driver::new(SourceType::Option, "--driver", system.resolve_library_argument(path))
        }
    });
    named.collect()
}
