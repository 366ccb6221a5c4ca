//! What the Unix systems share: loaders that read folders of `.icd` files.

use std::path::{Path, PathBuf};

use clprobe_model::limits::MIB;
use clprobe_model::report::{
    Driver, Host, ICD_FILENAMES, ICD_VENDORS, Layer, Loader, LoaderKind, Os, SourceType,
    VENDOR_PATH,
};
use nix::sys::utsname::uname;
use nix::unistd::{User, geteuid};

use crate::discover::paths;
use crate::discover::paths::{entries, libraries_in};
use crate::discover::variables::{drivers_in_filenames, layers_in_variable, variable};
use crate::discover::{Registrations, System, icd_file};
use crate::sys::process;

/// A loader reads a whole `.icd` file, however long that takes.
const ENORMOUS: u64 = 256 * MIB as u64;

/// `default_folder` is for a loader that has none built in, and for no loader.
pub fn registrations(system: &System, loader: &Loader, default_folder: &Path) -> Registrations {
    let built_in =
        loader.vendors_folder.as_ref().map_or(default_folder.into(), |it| system.path(it));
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
        // Khronos's own loader passes over anything but a regular file.
        let blocks = !file.is_file() && !file.is_dir() && loader.kind != Some(LoaderKind::Khronos);
        blocks || file.len() > ENORMOUS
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

/// What a loader makes of `OCL_ICD_VENDORS`.
enum Vendors {
    Folder(PathBuf),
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
        Some(LoaderKind::OldKhronos) if !text.ends_with('/') => Vendors::Only(None),
        Some(LoaderKind::Khronos | LoaderKind::OldKhronos) => in_folder(path),
        _ if value.is_empty() => in_folder(&default),
        _ if path.is_dir() => in_folder(path),
        _ if text.ends_with(".icd") => {
            let in_default =
                Some(default.join(path)).filter(|file| !text.contains('/') && file.exists());
            only(icd_file::read(in_default.as_deref().unwrap_or(path), loader.kind))
        }
        _ => only(Driver::new(SourceType::Variable, ICD_VENDORS, &value)),
    }
}

pub fn icd_files(folder: &Path, loader: Option<LoaderKind>) -> Vec<Driver> {
    files_in(folder, "icd").iter().map(|file| icd_file::read(file, loader)).collect()
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    entries(folder)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|ending| ending == extension))
        .collect()
}

/// Names for the dynamic linker to look for. Under `CLPROBE_ROOT`, the files that it would find.
#[cfg(not(target_os = "macos"))]
pub(crate) fn by_name(system: &System, names: &[&str]) -> Vec<std::ffi::OsString> {
    match system.root.as_ref() {
        Some(_) => names.iter().flat_map(|name| system.libraries(name)).map(Into::into).collect(),
        None => names.iter().map(|&name| name.into()).collect(),
    }
}

/// A driver that is only a file.
pub(crate) fn unnamed_driver(file: PathBuf) -> Driver {
    Driver::new(SourceType::Library, paths::shown(&file), paths::absolute(&file))
}

pub fn library_folders<'a>(
    system: &System,
    usual: impl IntoIterator<Item = &'a str>,
) -> Vec<PathBuf> {
    let from_user = libraries_in(std::env::var_os(process::LIBRARY_PATH));
    from_user.into_iter().chain(usual.into_iter().map(|it| system.path(it))).collect()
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
            // The rest of the release can be a name that someone chose.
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
