//! Captures a traced process's environment variables at the moment when they matter, which is when
//! its OpenCL loader looks for drivers.
//!
//! Before that moment the program may still set some variables. After it the drivers have read
//! them, and have set their own. No system call marks the moment, so we go by the files that the
//! process opens. The loader lists a folder called `vendors`, reads the `.icd` files there, and
//! opens the driver library that each of them names.

use std::ffi::OsStr;
use std::path::Path;

use clprobe_model::report::{ICD_FILENAMES, ICD_VENDORS, VENDOR_PATH};
use clprobe_model::text::is_shared_object;
use clprobe_probe::discover::Environment;

use crate::watch::environ::{DriverListTail, Environ};
use crate::watch::procfs::Process;

/// The variables that tell a loader where its drivers are.
const DRIVER_PATH_VARIABLES: [&str; 3] = [ICD_FILENAMES, ICD_VENDORS, VENDOR_PATH];

/// Follows the variables of one process.
#[derive(Clone, Default)]
pub struct Variables {
    /// The variables as they were at `exec`. They are saved then because a server may later write
    /// over them, to change its name in `ps`.
    pub at_start: Option<Environment>,
    /// The current variables. They are followed from when the process has a loader until the loader
    /// opens a driver.
    environ: Option<Environ>,
    pub has_opened_driver: bool,
    pub rest_of_list: DriverListTail,
}

/// An `open` that looks like a step in the loader's search for drivers.
pub struct Search {
    /// The variables that were in effect at that moment.
    pub variables: Environment,
    /// True if the file is one that a variable or an `.icd` file names. False for any other vendors
    /// folder or `.icd` file, which the program itself may be opening.
    pub is_certain: bool,
}

impl Variables {
    pub fn of(process: Process) -> Self {
        Self { at_start: process.environment().ok().flatten(), ..Self::default() }
    }

    /// Call this when the loader is mapped, and for each library after that. It starts to follow
    /// the variables as soon as they can be located.
    pub fn on_library(&mut self, process: Process) {
        if self.environ.is_none() && !self.has_opened_driver {
            self.environ = Environ::locate(process);
        }
    }

    /// Call this when the process opens `file` for reading. Returns `None` unless that looks like
    /// part of the loader's search. `drivers` are the libraries that are named in the `.icd` files
    /// read so far.
    pub fn on_open(&mut self, process: Process, file: &Path, drivers: &[String]) -> Option<Search> {
        let at_start = self.at_start.as_ref()?;
        let environ = self.environ.as_mut()?;
        let name = file.file_name()?.to_str()?;
        let now = environ.read_cached(process)?;
        let values =
            DRIVER_PATH_VARIABLES.iter().filter_map(|variable| now.get(OsStr::new(variable)));
        let mut places =
            values.flat_map(std::env::split_paths).chain(drivers.iter().map(Into::into));
        let is_certain = places.any(|place| place.ends_with(name));
        if !is_certain && name != "vendors" && !name.ends_with(".icd") {
            return None;
        }
        let variables = environ.in_effect(process, at_start)?;
        if is_shared_object(name) {
            self.rest_of_list = environ.rest_of_driver_list(process);
            self.environ = None;
            self.has_opened_driver = true;
        }
        Some(Search { variables, is_certain })
    }
}
