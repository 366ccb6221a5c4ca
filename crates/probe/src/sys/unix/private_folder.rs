//! Creates folders that no other user can write to, for files whose code a program will load.

use std::fs::{DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::unistd::geteuid;
use tempfile::TempDir;

const WRITABLE_BY_OTHERS: u32 = 0o022;
/// In a folder with this bit, such as `/tmp`, only an entry's owner can remove or rename it.
const STICKY: u32 = 0o1000;

/// The folders in which to keep files that outlive clprobe, best first.
pub fn candidates() -> Vec<PathBuf> {
    let named = |variable| std::env::var_os(variable).map(PathBuf::from);
    let cache = named("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let own = [cache, named("XDG_RUNTIME_DIR")].into_iter().flatten();
    let shared = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev/shm".into()];
    let shared = shared.map(|folder| folder.join(format!("clprobe-{}", geteuid())));
    own.map(|folder| folder.join("clprobe")).chain(shared).collect()
}

/// Creates a folder and its parents. Fails if another user could replace any part of the path. So
/// under `sudo`, root also creates nothing in the home of the user who called it.
pub fn create(folder: &Path) -> io::Result<()> {
    let parts: Vec<&Path> = folder.ancestors().collect();
    for part in parts.into_iter().rev() {
        if !part.exists() {
            // The error is ignored, since another clprobe may have just created the folder. The
            // check below shows any other failure.
            let _ = DirBuilder::new().mode(0o755).create(part);
        }
        let (entry, target) = (part.symlink_metadata()?, part.metadata()?);
        let is_trusted = |owner| owner == 0 || owner == geteuid().as_raw();
        let others_can_write = target.mode() & WRITABLE_BY_OTHERS != 0;
        // A sticky parent such as `/tmp` is safe. The folder itself must not be writable by others
        // at all.
        let is_guarded = !others_can_write || (target.mode() & STICKY != 0 && part != folder);
        if !(is_trusted(entry.uid()) && is_trusted(target.uid()) && is_guarded) {
            return Err(io::Error::other(format!("others can write to {}", part.display())));
        }
    }
    Ok(())
}

/// Makes the file readable by everyone. A program may switch to another user, and must still be
/// able to open the file.
pub(crate) fn let_others_read(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o644))
}

/// Creates a temporary folder in `place` that only our user can enter.
pub fn temporary_in(place: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("clprobe-").permissions(Permissions::from_mode(0o700)).tempdir_in(place)
}
