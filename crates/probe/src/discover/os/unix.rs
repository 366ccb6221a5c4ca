//! The discovery that all Unix systems share.
//!
//! On Unix, an OpenCL loader finds drivers through a "vendors" folder of `.icd` files, each of
//! which names one library. It finds layers through `.lay` files in the same way. Environment
//! variables can change both. The loaders (ocl-icd, Khronos's, and an older Khronos loader that
//! NVIDIA ships) read those variables differently, and this file imitates each.

use std::path::{Path, PathBuf};

use clprobe_model::limits::MIB;
use clprobe_model::report::{
    Driver, Host, ICD_FILENAMES, ICD_VENDORS, Layer, Loader, LoaderKind, Os, SourceType,
    VENDOR_PATH,
};
use nix::sys::utsname::uname;
use nix::unistd::{User, geteuid};

use crate::discover::paths;
use crate::discover::paths::{entries, split_path_list};
use crate::discover::variables::{drivers_in_filenames, layers_in_variable, variable};
use crate::discover::{Registrations, System, icd_file};
use crate::sys::process;

/// An `.icd` file above this size stalls a loader, which reads the whole file however long that
/// takes.
const ENORMOUS_FILE_BYTES: u64 = 256 * MIB as u64;

/// The drivers and layers that `loader` would load. `default_folder` is the vendors folder to use
/// if the loader has none built in, or if there is no loader.
pub fn registrations(system: &System, loader: &Loader, default_folder: &Path) -> Registrations {
    let built_in =
        loader.vendors_folder.as_ref().map_or(default_folder.into(), |folder| system.path(folder));
    let mut drivers: Vec<_> = drivers_in_filenames(variable(loader, ICD_FILENAMES)).collect();
    let folder = match vendors(loader, &built_in) {
        Vendors::Folder(folder) => Some(folder),
        Vendors::Only(driver) => {
            drivers.extend(driver.map(|driver| *driver));
            None
        }
    };
    drivers.extend(folder.iter().flat_map(|folder| icd_files(folder, loader.kind)));

    let layer_folder = variable(loader, "OPENCL_LAYER_PATH").filter(|folder| !folder.is_empty());
    let layer_folder = layer_folder.map_or(built_in.with_file_name("layers"), PathBuf::from);
    let layer_files =
        files_in(&layer_folder, "lay").into_iter().filter(|_| loader.reads("OPENCL_LAYER_PATH"));
    let layers = layer_files
        .map(|file| icd_file::read(&file, None))
        .map(|entry| Layer::new(entry.source, entry.library));

    let stalls = |driver: &Driver| {
        let Ok(file) = Path::new(&driver.source).metadata() else { return false };
        // Reading a pipe or a device can block. Khronos's current loader skips anything but a
        // regular file.
        let blocks = !file.is_file() && !file.is_dir() && loader.kind != Some(LoaderKind::Khronos);
        blocks || file.len() > ENORMOUS_FILE_BYTES
    };
    Registrations {
        stalls_loader: loader.loads_drivers()
            && drivers.iter().filter(|driver| driver.defect.is_some()).any(stalls),
        drivers,
        passed_over: Vec::new(),
        folder,
        layers: layers.chain(layers_in_variable(loader)).collect(),
    }
}

/// Where a loader looks for drivers, given `OCL_ICD_VENDORS`.
enum Vendors {
    /// It reads the `.icd` files in this folder.
    Folder(PathBuf),
    /// It reads no folder, and loads only this driver, if any.
    Only(Option<Box<Driver>>),
}

fn vendors(loader: &Loader, built_in: &Path) -> Vendors {
    let in_folder = |folder: &Path| Vendors::Folder(folder.into());
    let only = |driver| Vendors::Only(Some(Box::new(driver)));
    let default = variable(loader, VENDOR_PATH).filter(|folder| !folder.is_empty());
    let default = default.map_or(built_in.into(), PathBuf::from);
    let Some(value) = variable(loader, ICD_VENDORS) else { return in_folder(&default) };
    let (path, text) = (Path::new(&value), value.to_string_lossy());
    match loader.kind {
        // This loader appends each file's name to the value, so it finds nothing without the slash.
        Some(LoaderKind::OldKhronos) if !text.ends_with('/') => return Vendors::Only(None),
        Some(LoaderKind::Khronos | LoaderKind::OldKhronos) => return in_folder(path),
        _ => {}
    }
    // The rest are ocl-icd's rules. It accepts a folder, an `.icd` file or a library.
    if value.is_empty() {
        in_folder(&default)
    } else if path.is_dir() {
        in_folder(path)
    } else if text.ends_with(".icd") {
        let in_default = default.join(path);
        let file = if !text.contains('/') && in_default.exists() { &in_default } else { path };
        only(icd_file::read(file, loader.kind))
    } else {
        only(Driver::new(SourceType::Variable, ICD_VENDORS, &value))
    }
}

/// Reads each `.icd` file in the folder, in order of name.
pub fn icd_files(folder: &Path, loader: Option<LoaderKind>) -> Vec<Driver> {
    files_in(folder, "icd").iter().map(|file| icd_file::read(file, loader)).collect()
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    entries(folder)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|ending| ending == extension))
        .collect()
}

/// The loader's candidates for these library names. They are normally the names themselves, for the
/// dynamic linker to look for. Under `CLPROBE_ROOT` they are the files that it would find there.
#[cfg(not(target_os = "macos"))]
pub(crate) fn by_name(system: &System, names: &[&str]) -> Vec<std::ffi::OsString> {
    match system.root.as_ref() {
        Some(_) => names.iter().flat_map(|name| system.libraries(name)).map(Into::into).collect(),
        None => names.iter().map(|&name| name.into()).collect(),
    }
}

/// A driver that was found as a library file, and that no registration names.
pub(crate) fn driver_from_file(file: PathBuf) -> Driver {
    Driver::new(SourceType::Library, paths::absolute_string(&file), paths::absolute(&file))
}

/// The folders in `LD_LIBRARY_PATH`, followed by the system's `usual` folders.
pub fn library_folders<'a>(
    system: &System,
    usual: impl IntoIterator<Item = &'a str>,
) -> Vec<PathBuf> {
    let from_user = split_path_list(std::env::var_os(process::LIBRARY_PATH));
    from_user.into_iter().chain(usual.into_iter().map(|folder| system.path(folder))).collect()
}

pub fn host(os: Os) -> Host {
    let uname = uname().ok();
    // Services and containers often lack `USER`.
    let account = || Some(User::from_uid(geteuid()).ok()??.name);
    let first_set = |names: [&str; 2]| {
        names.into_iter().flat_map(std::env::var).find(|value| !value.is_empty())
    };
    Host {
        os: Some(os),
        name: uname.as_ref().map(|uname| uname.nodename().display().to_string()),
        os_name: uname.as_ref().map(|uname| {
            // Only the version number is kept, since the rest of the release can be a name that
            // someone chose.
            let release = uname.release().to_string_lossy();
            format!(
                "{} {}",
                uname.sysname().display(),
                release.split('-').next().unwrap_or_default()
            )
        }),
        kernel: uname.map(|uname| uname.release().display().to_string()),
        user: first_set(["USER", "LOGNAME"]).or_else(account),
        sudo_user: first_set(["SUDO_USER", "DOAS_USER"]),
        privileged: Some(geteuid().is_root()),
        ..Host::default()
    }
}
