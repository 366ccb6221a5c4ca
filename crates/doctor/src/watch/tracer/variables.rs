//! Finds the moment at which a process's variables count: when its loader looks for drivers.
//!
//! Before that the program may still set some. After it the drivers have read them, and set their
//! own. No system call marks that moment, so we go by the files that the process opens: the loader
//! lists a folder called `vendors`, reads the `.icd` files in it, and opens the drivers that they name.

use std::ffi::OsStr;
use std::path::Path;

use clprobe_model::report::{ICD_FILENAMES, ICD_VENDORS, VENDOR_PATH};
use clprobe_model::text::is_shared_object;
use clprobe_probe::discover::Environment;

use crate::watch::environ::{Environ, RestOfList};
use crate::watch::procfs::Process;

/// The variables that tell a loader where its drivers are.
const DRIVER_PLACES: [&str; 3] = [ICD_FILENAMES, ICD_VENDORS, VENDOR_PATH];

#[derive(Clone, Default)]
pub struct Variables {
    /// As they were at `exec`. A server may later write over them, to change its name in `ps`.
    pub at_start: Option<Environment>,
    /// Known from when it has a loader until that opens a driver.
    environ: Option<Environ>,
    pub has_opened_driver: bool,
    pub rest_of_list: RestOfList,
}

/// What looks like a step in the loader's search.
pub struct Search {
    pub variables: Environment,
    /// False for a vendors folder or an `.icd` file, which the program itself may be opening.
    pub is_certain: bool,
}

impl Variables {
    pub fn of(process: Process) -> Self {
        Self { at_start: process.environment().ok().flatten(), ..Self::default() }
    }

    /// To be called as the loader is mapped, and for each library after it.
    pub fn on_library(&mut self, process: Process) {
        if self.environ.is_none() && !self.has_opened_driver {
            self.environ = Environ::locate(process);
        }
    }

    /// `drivers` are those of the `.icd` files that have been read.
    pub fn on_open(&mut self, process: Process, file: &Path, drivers: &[String]) -> Option<Search> {
        let (at_start, environ) = (self.at_start.as_ref()?, self.environ.as_mut()?);
        let (name, now) = (file.file_name()?.to_str()?, environ.read_cached(process)?);
        let values = DRIVER_PLACES.iter().filter_map(|it| now.get(OsStr::new(it)));
        let mut places =
            values.flat_map(std::env::split_paths).chain(drivers.iter().map(Into::into));
        let is_certain = places.any(|place| place.ends_with(name));
        if !is_certain && name != "vendors" && !name.ends_with(".icd") {
            return None;
        }
        let variables = environ.in_effect(process, at_start)?;
        if is_shared_object(name) {
            self.rest_of_list = environ.rest_of_driver_list(process);
            (self.environ, self.has_opened_driver) = (None, true);
        }
        Some(Search { variables, is_certain })
    }
}
