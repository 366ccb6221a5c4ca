//! Which environment variables a report may show, and which no process can do without.

use super::{DRIVERS, Folder, Naming};
use crate::report::{Loader, RUN_PLATFORM};

pub const TEMPORARY_FOLDER: Folder = Folder { variable: "TMPDIR", otherwise: &[], default: "/tmp" };

/// No process works without these, so taking them away shows nothing.
const ESSENTIAL: [&str; 14] = [
    "APPDATA",
    "CLPROBE_ROOT",
    "HOME",
    "LOCALAPPDATA",
    "PATH",
    "PROCESSOR_ARCHITEW6432",
    "PROGRAMDATA",
    "QEMU_LD_PREFIX",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERPROFILE",
    "WINDIR",
];

/// The starts of the names that loaders, the dynamic linker and compilers read.
const SYSTEM_PREFIXES: [&str; 6] = ["CL_", "CPATH", "LD_", "OCL_", "OPENCL_", "TMPDIR"];

/// The fixed list of variables whose values a report may hold. Any other could be a secret.
pub fn listed_variables<'a>() -> impl Iterator<Item = &'a str> {
    let of_drivers = DRIVERS.iter().flat_map(|driver| driver.variables).copied();
    Loader::VARIABLES
        .into_iter()
        .chain([RUN_PLATFORM, "CONDA_PREFIX", "LD_LIBRARY_PATH"])
        .chain(of_drivers)
}

pub fn is_essential(variable: &str) -> bool {
    let name = variable.to_uppercase();
    // Windows keeps each drive's working folder in a variable such as `=C:`.
    ESSENTIAL.contains(&&*name) || name.starts_with('=') || name.starts_with("WINE")
}

/// Whether its name looks like one that a driver, a loader or the dynamic linker reads.
pub fn may_affect_drivers(variable: &str) -> bool {
    let mut prefixes = DRIVERS.iter().flat_map(|driver| driver.prefixes).chain(&SYSTEM_PREFIXES);
    prefixes.any(|prefix| variable.to_uppercase().starts_with(prefix))
}

/// Whether it exists to hide some of a driver's devices. Job schedulers set such variables.
pub fn is_made_for_hiding(variable: &str) -> bool {
    let mut selectors = DRIVERS.iter().flat_map(|driver| driver.selectors);
    selectors.any(|&(name, naming)| name == variable && naming != Naming::MesaDriver)
}

/// Whether a command that we suggest may set it. Any other could make a shell run a stranger's code.
pub fn is_drivers_setting(variable: &str) -> bool {
    DRIVERS.iter().any(|driver| {
        let workarounds = driver.workarounds.iter().flat_map(|workaround| workaround.settings);
        driver.variables.contains(&variable)
            || workarounds.chain(driver.no_cache).any(|(name, _)| *name == variable)
    })
}

pub fn is_listed(variable: &str) -> bool {
    listed_variables().any(|listed| listed == variable)
}
