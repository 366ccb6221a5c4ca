//! Creates folders that no other user can write to, for files whose code a program will load.
//!
//! There is little to do on Windows. A folder inherits the rights of its parent, and each user's
//! profile is private.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// The folders in which to keep files that outlive clprobe, best first. `%TEMP%` is not among them,
/// since a service may share that with other users.
pub fn candidates() -> Vec<PathBuf> {
    let named = std::env::var_os("LOCALAPPDATA").map(PathBuf::from);
    let usual = std::env::home_dir().map(|profile| profile.join(r"AppData\Local"));
    named.into_iter().chain(usual).map(|folder| folder.join("clprobe")).collect()
}

pub fn create(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)
}

pub(crate) fn let_others_read(_file: &File) -> io::Result<()> {
    Ok(())
}

pub fn temporary_in(place: &Path) -> io::Result<TempDir> {
    TempDir::with_prefix_in("clprobe-", place)
}
