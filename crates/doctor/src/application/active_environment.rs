//! The loaders that programs of the active conda or Python environment would use.

use std::path::PathBuf;

use clprobe_probe::discover::header;
use clprobe_probe::discover::paths;
use clprobe_probe::discover::paths::entries;

use super::imitation;
use crate::trials::setup::Setup;
use crate::watch::is_loader;

const PREFIXES: [&str; 2] = ["CONDA_PREFIX", "VIRTUAL_ENV"];
/// Where a prefix keeps its libraries, on Unix and on Windows.
const LIBRARIES: [&str; 2] = ["lib", "Library/bin"];
/// Where PyOpenCL's wheels keep theirs, in `site-packages`.
const WHEEL_LIBRARIES: [&str; 2] = ["pyopencl/.libs", "pyopencl.libs"];
/// Every C++ program of a conda environment has that environment's copy.
const CPP_LIBRARY: &str = "libstdc++.so.6";

pub fn setups(system: &Setup) -> Vec<Setup> {
    let system_loader = system.loader.path.as_deref().unwrap_or_default();
    let mut seen = vec![paths::resolved(system_loader.as_ref())];
    let mut setups = Vec::new();
    for prefix in PREFIXES
        .into_iter()
        .filter_map(std::env::var_os)
        .map(PathBuf::from)
        .filter(|prefix| prefix.is_absolute())
    {
        let pythons =
            entries(&prefix.join("lib")).into_iter().map(|python| python.join("site-packages"));
        let wheels = pythons
            .filter(|packages| packages.is_dir())
            .flat_map(|packages| WHEEL_LIBRARIES.map(|folder| packages.join(folder)));
        for folder in LIBRARIES.map(|folder| prefix.join(folder)).into_iter().chain(wheels) {
            let loaders = entries(&folder)
                .into_iter()
                .filter(|file| is_loader(file) && header::is_native(file));
            // One loader has several names here. Programs ask for `libOpenCL.so.1`, so that is preferred.
            let Some(loader) = loaders.rev().min_by_key(|file| !file.ends_with("libOpenCL.so.1"))
            else {
                continue;
            };
            if !seen.contains(&paths::resolved(&loader)) {
                seen.push(paths::resolved(&loader));
                let cpp_library =
                    Some(prefix.join("lib").join(CPP_LIBRARY)).filter(|file| file.exists());
                let preloads = Vec::from_iter(cpp_library);
                let mut setup = Setup { preloads, ..system.clone() };
                imitation::use_loader(&mut setup, &loader);
                setups.push(setup);
            }
        }
    }
    setups
}
