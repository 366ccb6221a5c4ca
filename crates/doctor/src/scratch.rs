//! Temporary folders that are removed even if Ctrl-C ends clprobe.
//!
//! A signal ends a process without running destructors. So each folder is also entered in a global
//! list, and the signal handling of `sys::signals` removes the listed folders before clprobe ends.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use clprobe_probe::discover::folders;
use clprobe_probe::sys::private_folder;
use tempfile::TempDir;

/// The folders that exist at the moment.
static LIVE_FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE_FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A new folder that only this user can enter. It is removed when this is dropped.
pub struct Scratch(TempDir);

impl Scratch {
    /// Creates the folder in the usual temporary folder, or in a fallback if the usual one is
    /// unusable.
    pub fn new() -> io::Result<Self> {
        Self::new_in(&folders::fallback_temp_folder().unwrap_or_else(std::env::temp_dir))
    }

    pub fn new_in(place: &Path) -> io::Result<Self> {
        #[cfg(any(target_os = "linux", windows))]
        crate::sys::signals::set_cleanup_hook(remove_all);
        let mut live = live();
        let folder = private_folder::temporary_in(place)?;
        live.push(folder.path().into());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut live = live();
        let _ = std::fs::remove_dir_all(self.path());
        live.retain(|folder| folder != self.path());
    }
}

/// Removes every scratch folder. Call this only when the process is about to end.
#[cfg(any(target_os = "linux", windows))]
fn remove_all() {
    /// Removal is retried, because it fails if a worker adds a file to the folder meanwhile.
    const ATTEMPTS: usize = 20;
    // The lock is never released, so that no new folder appears before the process has ended.
    let live = std::mem::ManuallyDrop::new(live());
    for folder in live.iter() {
        let _ = (0..ATTEMPTS).find(|_| std::fs::remove_dir_all(folder).is_ok());
    }
}
