//! Stores the few files that must outlive clprobe, because a user's program will open them.
//!
//! These files are clprobe's OpenCL layer, and the `.icd` file with which `run` makes a loader load
//! one chosen driver. A program runs the code that these files hold or name, so no other user may
//! be able to change them. Each folder's name includes a hash of the contents. So a file never
//! changes, and different releases of clprobe do not disturb each other.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::discover::folders;
use crate::sys::private_folder;

/// Stores a file in a folder of its own, whose name starts with `purpose`, and returns the file's
/// path.
///
/// The user's cache folder is preferred. It may be read-only or `noexec`, so other places are tried
/// too.
pub fn save(purpose: &str, file_name: &str, contents: &[u8]) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (file_name, contents).hash(&mut hasher);
    let relative = Path::new(&format!("{purpose}-{:016x}", hasher.finish())).join(file_name);

    let mut error = io::Error::other("no folder is both writable and executable");
    for root in private_folder::candidates() {
        // The path will go into a variable that lists paths, so it must not contain the list's
        // separator.
        let can_be_listed = std::env::join_paths([&root]).is_ok_and(|list| root == list);
        if !root.is_absolute() || !can_be_listed || folders::access_error(&root, None).is_some() {
            continue;
        }
        let file = root.join(&relative);
        match write_if_different(&file, contents) {
            Ok(()) => return Ok(file),
            Err(latest) => error = latest,
        }
    }
    Err(error)
}

fn write_if_different(file: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    private_folder::create(folder)?;
    let is_in_place = || std::fs::read(file).is_ok_and(|present| present == contents);
    if is_in_place() {
        return Ok(());
    }
    // The file is written under a temporary name and then renamed. Another clprobe may be writing
    // the same file, and a program must never find half of it.
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(contents)?;
    private_folder::let_others_read(draft.as_file())?;
    match draft.persist(file) {
        Err(refusal) if !is_in_place() => Err(refusal.error),
        _ => Ok(()),
    }
}
