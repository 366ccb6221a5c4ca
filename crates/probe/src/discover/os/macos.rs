//! Discovery on macOS. `os/mod.rs` explains the public functions.
//!
//! Apple's OpenCL framework is a standalone library, which loads no drivers. Homebrew can install a
//! loader, which sees other drivers but not Apple's devices.

use std::ffi::OsString;
use std::path::PathBuf;

use clprobe_model::report::{Driver, Host, Loader, Os};

use super::unix;
use crate::discover::{Registrations, System, header};
use crate::sys::facts;

const FRAMEWORK: &str = "/System/Library/Frameworks/OpenCL.framework/OpenCL";

const HOMEBREW_LOADERS: [&str; 4] = [
    "/opt/homebrew/opt/opencl-icd-loader/lib/libOpenCL.dylib",
    "/opt/homebrew/opt/ocl-icd/lib/libOpenCL.dylib",
    "/usr/local/opt/opencl-icd-loader/lib/libOpenCL.dylib",
    "/usr/local/opt/ocl-icd/lib/libOpenCL.dylib",
];

pub fn loader_candidates(system: &System) -> Vec<OsString> {
    match system.root.as_ref() {
        Some(_) => system.libraries("libOpenCL.dylib").map(Into::into).collect(),
        // The framework lives in the system's shared cache, so there is no file to look for.
        None => vec![FRAMEWORK.into()],
    }
}

pub fn registrations(system: &System, loader: &Loader) -> Registrations {
    let mut found = unix::registrations(system, loader, &system.path("/etc/OpenCL/vendors"));
    if !loader.loads_drivers() {
        let homebrew = installed_loaders(system).into_iter().find(|file| header::is_native(file));
        found.drivers.extend(homebrew.map(unix::driver_from_file));
    }
    found
}

pub fn library_folders(system: &System) -> Vec<PathBuf> {
    unix::library_folders(system, ["/usr/lib", "/usr/local/lib", "/opt/homebrew/lib"])
}

pub fn installed_drivers(system: &System) -> Vec<Driver> {
    if !installed_loaders(system).is_empty() {
        return Vec::new();
    }
    let folders =
        system.existing(["/opt/homebrew/etc/OpenCL/vendors", "/usr/local/etc/OpenCL/vendors"]);
    folders.flat_map(|folder| unix::icd_files(&folder, None)).collect()
}

pub fn installed_loaders(system: &System) -> Vec<PathBuf> {
    system.existing(HOMEBREW_LOADERS).collect()
}

pub fn host(_system: &System) -> Host {
    Host {
        os_name: facts::sysctl(c"kern.osproductversion").map(|version| format!("macOS {version}")),
        cpu: facts::sysctl(c"machdep.cpu.brand_string"),
        ..unix::host(Os::Macos)
    }
}
