//! Discovery on FreeBSD, whose ports install under `/usr/local`. `os/mod.rs` explains the public
//! functions.

use std::ffi::OsString;
use std::path::PathBuf;

use clprobe_model::report::{Driver, Host, Loader, Os};

use super::unix;
use crate::discover::{Registrations, System};
use crate::sys::facts;

const VENDORS: &str = "/usr/local/etc/OpenCL/vendors";
const LOADER: &str = "libOpenCL.so.1";

pub fn loader_candidates(system: &System) -> Vec<OsString> {
    unix::by_name(system, &[LOADER])
}

pub fn registrations(system: &System, loader: &Loader) -> Registrations {
    unix::registrations(system, loader, &system.path(VENDORS))
}

pub fn library_folders(system: &System) -> Vec<PathBuf> {
    unix::library_folders(system, ["/usr/local/lib", "/usr/lib", "/lib"])
}

pub fn installed_drivers(system: &System) -> Vec<Driver> {
    let registered = system
        .existing([VENDORS, "/etc/OpenCL/vendors"])
        .flat_map(|folder| unix::icd_files(&folder, None));
    let files = ["libRusticlOpenCL.so.1", "libpocl.so.2"]
        .into_iter()
        .flat_map(|name| system.libraries(name));
    registered.chain(files.map(unix::driver_from_file)).collect()
}

pub fn installed_loaders(system: &System) -> Vec<PathBuf> {
    system.libraries(LOADER).collect()
}

pub fn host(_system: &System) -> Host {
    Host { cpu: facts::sysctl(c"hw.model"), ..unix::host(Os::Freebsd) }
}
