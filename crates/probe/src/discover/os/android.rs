//! Discovery on Android. `os/mod.rs` explains the public functions.
//!
//! The phone's vendor ships a standalone OpenCL library, which needs no loader. Termux, a Linux
//! environment for Android, may add a loader with drivers of its own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clprobe_model::report::{Driver, Host, Loader, Os};

use super::unix;
use crate::discover::{Registrations, System};

const VENDOR_FOLDERS: [&str; 2] = if cfg!(target_pointer_width = "64") {
    ["/vendor/lib64", "/system/vendor/lib64"]
} else {
    ["/vendor/lib", "/system/vendor/lib"]
};
const VENDOR_LIBRARIES: [&str; 3] = ["libOpenCL.so", "egl/libGLES_mali.so", "libPVROCL.so"];

/// The folder under which Termux installs its packages.
fn termux() -> PathBuf {
    std::env::var_os("PREFIX").map_or("/data/data/com.termux/files/usr".into(), PathBuf::from)
}

fn vendor_libraries(system: &System) -> impl Iterator<Item = PathBuf> {
    let files = system
        .existing(VENDOR_FOLDERS)
        .flat_map(|folder| VENDOR_LIBRARIES.map(|name| folder.join(name)));
    files.filter(|file| file.exists())
}

pub fn loader_candidates(system: &System) -> Vec<OsString> {
    let files = vendor_libraries(system).map(Into::into);
    unix::by_name(system, &["libOpenCL.so"]).into_iter().chain(files).collect()
}

pub fn registrations(system: &System, loader: &Loader) -> Registrations {
    let mut found = unix::registrations(system, loader, &termux().join("etc/OpenCL/vendors"));
    // Termux's loader does not know of the vendor's library, which applications use.
    if loader.loads_drivers()
        && !loader
            .path
            .as_ref()
            .is_some_and(|path| vendor_libraries(system).any(|file| file == Path::new(path)))
    {
        found.drivers.extend(vendor_libraries(system).next().map(unix::driver_from_file));
    }
    found
}

pub fn library_folders(system: &System) -> Vec<PathBuf> {
    [termux().join("lib")]
        .into_iter()
        .chain(unix::library_folders(system, VENDOR_FOLDERS))
        .collect()
}

pub fn installed_drivers(_system: &System) -> Vec<Driver> {
    Vec::new()
}

pub fn installed_loaders(system: &System) -> Vec<PathBuf> {
    system.libraries("libOpenCL.so").collect()
}

pub fn host(_system: &System) -> Host {
    unix::host(Os::Android)
}
