//! Finds registrations and libraries by reading files. Nothing here loads one.

pub mod folders;
pub mod header;
pub mod icd_file;
pub mod library_file;
pub mod loader_file;
pub mod os;
pub mod paths;
mod registrations;
pub mod surroundings;
mod system;
pub mod variables;

use std::path::PathBuf;

use clprobe_model::limits;
use clprobe_model::report::{Driver, DriverStatus, Loader, SourceType};
pub use registrations::Registrations;
pub use system::System;
pub use variables::Environment;

/// The machine as this process finds it now.
pub fn system() -> System {
    let root = std::env::var_os("CLPROBE_ROOT").filter(|root| !root.is_empty());
    System::new(root.map(PathBuf::from), os::library_folders)
}

/// What `loader` would load. Without a loader, whatever any loader would.
pub fn registrations(system: &System, loader: &Loader) -> Registrations {
    let mut found = os::registrations(system, loader);
    found.drivers.truncate(limits::SAVED_ITEMS);
    for driver in found.drivers.iter_mut().skip(limits::DRIVERS) {
        driver.status = DriverStatus::LoadFailed;
        driver.error = Some(format!("it is past the limit of {} drivers", limits::DRIVERS));
    }
    found
}

/// The drivers of `--driver`.
pub(crate) fn named_drivers(system: &System, paths: &[PathBuf]) -> Vec<Driver> {
    let named = paths.iter().map(|path| {
        match path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("icd")) {
            true => icd_file::read(path.as_ref(), None),
            false => Driver::new(SourceType::Option, "--driver", system.as_given(path)),
        }
    });
    named.collect()
}
