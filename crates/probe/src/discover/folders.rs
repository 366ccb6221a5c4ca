//! Finds the folders that drivers must write to, and checks whether a process can use them.
//!
//! Several drivers compile kernels by way of temporary files, and the PoCL driver then executes the
//! result from its cache. So a read-only or `noexec` mount can cost a device, as in a hardened
//! container or service.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clprobe_model::known::{DRIVERS, Folder, TEMPORARY_FOLDER};
use clprobe_model::limits::MIB;
use clprobe_model::report::{FileError, UnusableFolder};

use super::Environment;
use crate::sys::{Account, facts};

/// Where to turn when the usual temporary folder is unusable.
const SPARE_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// Each folder that some known driver would use under `environment`, with the name of the variable
/// that moves the folder. The list is empty on Windows.
pub fn needed(environment: &Environment) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let under_variable = |name: &str, rest: &str| {
        let value = environment.get(OsStr::new(name)).filter(|value| !value.is_empty())?;
        Some(Path::new(value).join(rest).components().collect())
    };
    // The first of the folder's variables that is set decides its path.
    let place = move |folder: &Folder| {
        let mut places =
            [(folder.variable, "")].into_iter().chain(folder.otherwise.iter().copied());
        places.find_map(|(name, rest)| under_variable(name, rest)).unwrap_or(folder.default.into())
    };
    let caches = DRIVERS.iter().filter_map(|driver| driver.cache.as_ref());
    let folders = caches.chain([&TEMPORARY_FOLDER]).filter(|_| cfg!(unix));
    folders.map(move |folder| (folder.variable, place(folder)))
}

/// The needed folders that a process with this environment cannot use.
///
/// The process may have other mounts than ours, so `resolve` turns one of its paths into a path
/// that we can open. `account` is its user, if that is not ours.
pub fn unusable(
    environment: &Environment,
    resolve: impl Fn(&Path) -> PathBuf,
    account: Option<&Account>,
) -> Vec<UnusableFolder> {
    let folders = needed(environment).filter_map(|(variable, path)| {
        // A driver makes its own cache, and expects the temporary folder to exist.
        let is_missing = variable == TEMPORARY_FOLDER.variable && !resolve(&path).is_dir();
        let is_kernel_file_system = path.starts_with("/proc") || path.starts_with("/sys");
        let error = if is_missing {
            FileError::Missing
        } else if is_kernel_file_system {
            FileError::ReadOnly
        } else {
            access_error(&resolve(&path), account)?
        };
        Some(UnusableFolder::new(variable, &path, error))
    });
    folders.collect()
}

/// What keeps a user from creating and executing files at `path`, if anything does. The user is
/// `account`, or else our own. A path that does not exist is judged by its nearest existing
/// ancestor.
pub fn access_error(path: &Path, account: Option<&Account>) -> Option<FileError> {
    let nearest = path.ancestors().find(|folder| folder.exists())?;
    if !nearest.is_dir() {
        return Some(FileError::Missing);
    }
    facts::folder_access_error(nearest, account)
}

/// Whether the folder's disk has room for what a compiler writes, such as its precompiled headers.
pub fn has_room(folder: &Path) -> bool {
    const ENOUGH: u64 = 32 * MIB as u64;
    facts::free_bytes(folder).is_none_or(|free| free >= ENOUGH)
}

/// A substitute for the temporary folder. Returns `None` if the usual temporary folder is usable,
/// or if no other folder is.
pub fn fallback_temp_folder() -> Option<PathBuf> {
    let is_usable = |folder: &PathBuf| {
        folder.is_dir() && access_error(folder, None).is_none() && has_room(folder)
    };
    let mut spares = SPARE_FOLDERS.into_iter().map(PathBuf::from).chain(std::env::home_dir());
    spares.find(is_usable).filter(|_| !is_usable(&std::env::temp_dir()))
}
