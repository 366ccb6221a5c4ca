//! Folders that no other user can write to. Windows gives a folder the rights of its parent, and
//! keeps each user's profile private.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// The places for clprobe's lasting files, best first. A service's `%TEMP%` can be shared with
/// other users, so that is not among them.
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
