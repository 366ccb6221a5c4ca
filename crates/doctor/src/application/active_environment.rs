//! Finds the OpenCL loaders that programs of the active conda or Python environment would use.
//!
//! Such an environment can bring its own loader (`libOpenCL.so`), which may find other drivers than
//! the system's loader does.

use std::path::{Path, PathBuf};

use clprobe_probe::discover::header;
use clprobe_probe::discover::paths;
use clprobe_probe::discover::paths::entries;

use super::imitation;
use crate::trials::setup::Setup;
use crate::watch::is_loader;

/// The variables that name the root folder, or *prefix*, of an active environment.
const PREFIX_VARIABLES: [&str; 2] = ["CONDA_PREFIX", "VIRTUAL_ENV"];
/// Where a prefix keeps its libraries, on Unix and on Windows.
const LIBRARIES: [&str; 2] = ["lib", "Library/bin"];
/// Where PyOpenCL's wheels keep their libraries, within `site-packages`.
const WHEEL_LIBRARIES: [&str; 2] = ["pyopencl/.libs", "pyopencl.libs"];
/// Every C++ program of a conda environment loads that environment's copy of this library, so the
/// worker preloads it too.
const CPP_LIBRARY: &str = "libstdc++.so.6";

/// A setup for each distinct loader in the active environments, apart from the system's loader.
/// `system` is clprobe's own setup.
pub fn setups(system: &Setup) -> Vec<Setup> {
    let system_loader = system.loader.path.as_deref().unwrap_or_default();
    let mut seen = vec![paths::resolved(system_loader.as_ref())];
    let mut setups = Vec::new();
    let prefixes = PREFIX_VARIABLES.into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    for prefix in prefixes.filter(|prefix| prefix.is_absolute()) {
        for folder in library_folders(&prefix) {
            let Some(loader) = loader_in(&folder) else { continue };
            let resolved = paths::resolved(&loader);
            if seen.contains(&resolved) {
                continue;
            }
            seen.push(resolved);
            let cpp_library = prefix.join("lib").join(CPP_LIBRARY);
            let preloads = if cpp_library.exists() { vec![cpp_library] } else { Vec::new() };
            let mut setup = Setup { preloads, ..system.clone() };
            imitation::use_loader(&mut setup, &loader);
            setups.push(setup);
        }
    }
    setups
}

/// The folders of an environment that may hold a loader.
fn library_folders(prefix: &Path) -> Vec<PathBuf> {
    let wheels = entries(&prefix.join("lib"))
        .into_iter()
        .map(|python| python.join("site-packages"))
        .filter(|packages| packages.is_dir())
        .flat_map(|packages| WHEEL_LIBRARIES.map(|folder| packages.join(folder)));
    LIBRARIES.map(|folder| prefix.join(folder)).into_iter().chain(wheels).collect()
}

/// One loader has several names in its folder. Programs ask for `libOpenCL.so.1`, so that name is
/// preferred.
fn loader_in(folder: &Path) -> Option<PathBuf> {
    let loaders =
        entries(folder).into_iter().filter(|file| is_loader(file) && header::is_native(file));
    loaders.rev().min_by_key(|file| !file.ends_with("libOpenCL.so.1"))
}
