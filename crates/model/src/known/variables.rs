//! Classifies environment variables by their names.
//!
//! Drivers and loaders are configured through environment variables, so a report must record some
//! of them. But the environment also holds secrets. The functions here decide which values a report
//! may show, which variables `doctor` may unset in its experiments, and which variables a suggested
//! command may set.

use super::{DRIVERS, Folder, SelectorFormat};
use crate::report::{Loader, RUN_PLATFORM};

/// Where drivers put their temporary files on Unix.
pub const TEMPORARY_FOLDER: Folder = Folder { variable: "TMPDIR", otherwise: &[], default: "/tmp" };

/// The variables that ordinary processes need. Unsetting one in an experiment would break the
/// process, and prove nothing about OpenCL.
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

/// Prefixes of the variables that loaders, the dynamic linker and compilers read.
const SYSTEM_PREFIXES: [&str; 6] = ["CL_", "CPATH", "LD_", "OCL_", "OPENCL_", "TMPDIR"];

/// The fixed list of variables whose values a report may hold. Any other variable could be a
/// secret.
pub fn reported_variables<'a>() -> impl Iterator<Item = &'a str> {
    let of_drivers = DRIVERS.iter().flat_map(|driver| driver.variables).copied();
    Loader::VARIABLES
        .into_iter()
        .chain([RUN_PLATFORM, "CONDA_PREFIX", "LD_LIBRARY_PATH"])
        .chain(of_drivers)
}

/// Whether a process needs the variable in order to run at all.
pub fn is_essential(variable: &str) -> bool {
    let name = variable.to_uppercase();
    // Windows keeps each drive's working folder in a variable such as `=C:`.
    ESSENTIAL.contains(&&*name) || name.starts_with('=') || name.starts_with("WINE")
}

/// Whether the name looks like that of a variable that a driver, a loader or the dynamic linker
/// reads.
pub fn may_affect_drivers(variable: &str) -> bool {
    let mut prefixes = DRIVERS.iter().flat_map(|driver| driver.prefixes).chain(&SYSTEM_PREFIXES);
    prefixes.any(|prefix| variable.to_uppercase().starts_with(prefix))
}

/// Whether the variable's purpose is to hide some of a driver's devices, as with
/// `CUDA_VISIBLE_DEVICES`. Job schedulers set such variables.
pub fn is_device_filter(variable: &str) -> bool {
    let mut selectors = DRIVERS.iter().flat_map(|driver| driver.selectors);
    selectors.any(|&(name, naming)| name == variable && naming != SelectorFormat::MesaDriver)
}

/// Whether this is a known setting of a driver, which a suggested command may safely set. The name
/// may come from a stranger's saved report, and another variable could make a shell run that
/// stranger's code.
pub fn is_drivers_setting(variable: &str) -> bool {
    DRIVERS.iter().any(|driver| {
        let workarounds = driver.workarounds.iter().flat_map(|workaround| workaround.settings);
        driver.variables.contains(&variable)
            || workarounds.chain(driver.no_cache).any(|(name, _)| *name == variable)
    })
}

/// Whether the variable is one of [`reported_variables`].
pub fn is_reported(variable: &str) -> bool {
    reported_variables().any(|listed| listed == variable)
}
