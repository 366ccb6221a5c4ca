//! The folders that drivers must write to, and whether a process can.
//!
//! Several drivers compile by way of temporary files, and PoCL then runs the result from its cache.
//! So a read-only or `noexec` mount can cost a device, as in a hardened container or service.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clprobe_model::known::{DRIVERS, Folder, TEMPORARY_FOLDER};
use clprobe_model::limits::MIB;
use clprobe_model::report::{FileError, UnusableFolder};

use super::Environment;
use crate::sys::{Account, facts};

/// Where to turn when the usual temporary folder is unusable.
const SPARE_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// Each folder that some driver needs, with the variable that moves it.
pub fn needed(environment: &Environment) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let under = |name: &str, rest: &str| {
        let value = environment.get(OsStr::new(name)).filter(|value| !value.is_empty())?;
        Some(Path::new(value).join(rest).components().collect())
    };
    let place = move |folder: &Folder| {
        let mut places =
            [(folder.variable, "")].into_iter().chain(folder.otherwise.iter().copied());
        places.find_map(|(name, rest)| under(name, rest)).unwrap_or(folder.default.into())
    };
    let caches = DRIVERS.iter().filter_map(|driver| driver.cache.as_ref());
    let folders = caches.chain([&TEMPORARY_FOLDER]).filter(|_| cfg!(unix));
    folders.map(move |folder| (folder.variable, place(folder)))
}

/// `resolve` gives our way to a path of that process's, which may have other mounts.
pub fn unusable(
    environment: &Environment,
    resolve: impl Fn(&Path) -> PathBuf,
    account: Option<&Account>,
) -> Vec<UnusableFolder> {
    let folders = needed(environment).filter_map(|(variable, path)| {
        // A driver makes its own cache, and expects the temporary folder to exist.
        let is_missing = variable == TEMPORARY_FOLDER.variable && !resolve(&path).is_dir();
        let is_kernels = path.starts_with("/proc") || path.starts_with("/sys");
        let error = match (is_missing, is_kernels) {
            (true, _) => FileError::Missing,
            (_, true) => FileError::ReadOnly,
            _ => obstacle(&resolve(&path), account)?,
        };
        Some(UnusableFolder::new(variable, &path, error))
    });
    folders.collect()
}

/// What keeps this user, or else us, from making a file or a program at `path`.
pub fn obstacle(path: &Path, account: Option<&Account>) -> Option<FileError> {
    let nearest = path.ancestors().find(|folder| folder.exists())?;
    if !nearest.is_dir() {
        return Some(FileError::Missing);
    }
    facts::folder_obstacle(nearest, account)
}

/// Whether the folder's disk has room for what a compiler writes, such as its precompiled headers.
pub fn has_room(folder: &Path) -> bool {
    const ENOUGH: u64 = 32 * MIB as u64;
    facts::free_bytes(folder).is_none_or(|free| free >= ENOUGH)
}

/// A place for new folders, if the usual one is unusable and another is not.
pub fn spare() -> Option<PathBuf> {
    let is_usable =
        |folder: &PathBuf| folder.is_dir() && obstacle(folder, None).is_none() && has_room(folder);
    let mut spares = SPARE_FOLDERS.into_iter().map(PathBuf::from).chain(std::env::home_dir());
    spares.find(is_usable).filter(|_| !is_usable(&std::env::temp_dir()))
}
