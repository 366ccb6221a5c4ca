//! Puts paths in the forms that a report shows and compares, and lists the paths in a folder or in
//! an environment variable.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// The absolute path as text. Symbolic links are not followed.
pub fn absolute_string(path: &Path) -> String {
    absolute(path).display().to_string()
}

/// Removes `..` from a path by resolving its folder, and keeps the file's own name. Search paths
/// give names such as `site-packages/pyopencl/../../../libOpenCL.so.1`.
pub fn with_canonical_parent(file: &Path) -> PathBuf {
    let direct = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
    if file.iter().any(|part| part == "..") { direct().unwrap_or(file.into()) } else { file.into() }
}

/// The absolute path with symbolic links followed, so that two names of one file compare equal. On
/// Windows the `\\?\` prefix is dropped, except from a network path.
pub fn resolved(path: &Path) -> String {
    let real = absolute_string(path.canonicalize().as_deref().unwrap_or(path));
    real.strip_prefix(r"\\?\").filter(|rest| !rest.starts_with("UNC")).unwrap_or(&real).into()
}

/// The paths in a folder, sorted by name. The list is empty if the folder cannot be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort();
    names.iter().map(|name| folder.join(name)).collect()
}

/// The entries of a variable that lists paths, separated as in `PATH`. Empty entries are dropped.
pub fn split_path_list(value: Option<OsString>) -> Vec<PathBuf> {
    let value = value.unwrap_or_default();
    std::env::split_paths(&value).filter(|entry| !entry.as_os_str().is_empty()).collect()
}
