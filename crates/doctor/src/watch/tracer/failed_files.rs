//! Collects the files that the traced processes asked for and did not get, and the libraries that
//! they loaded.
//!
//! Most failed opens are part of a search along a path, which succeeds a few folders later. So a
//! missing file counts only if no file of that name is ever found.

use std::collections::HashSet;
use std::path::Path;

use clprobe_model::limits::TRACED_FILES;
use clprobe_model::report::{FailedFile, FileError};
use clprobe_model::text::is_shared_object;
use indexmap::{IndexMap, IndexSet};

use super::process_log::Library;
use super::syscalls::Call;
use crate::watch::FileTrace;

#[derive(Default)]
pub struct FailedFiles {
    /// The first failure for each [`search_key`] and kind of error.
    failures: IndexMap<(String, FileError), FailedFile>,
    /// The [`search_key`] of each file that was found.
    found: HashSet<String>,
    libraries: IndexSet<String>,
}

/// The name that a search is for, without its folder. Drivers try several versions of one library,
/// so a library's version is left out too.
fn search_key(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let library = name.split_once(".so").filter(|_| is_shared_object(&name));
    library.map_or(name.to_string(), |(stem, _)| format!("{stem}.so"))
}

impl FailedFiles {
    /// Notes a completed system call. `result` is its return value or its `errno`.
    pub fn record(&mut self, call: &Call, result: Result<u64, i32>) {
        let (path, writes) = match call {
            Call::Open { path, writes } | Call::Access { path, writes } => (path, *writes),
            Call::Exec(Some(path)) | Call::MapCode(path) => (path, false),
            _ => return,
        };
        let runs = matches!(call, Call::Exec(_) | Call::MapCode(_));
        if matches!((call, result), (Call::MapCode(_), Ok(_)))
            && self.libraries.len() < TRACED_FILES
        {
            self.libraries.insert(path.display().to_string());
        }
        let error = match result {
            Ok(_) | Err(libc::EEXIST) => return self.record_found(path),
            Err(libc::ENOENT | libc::ENOTDIR) => FileError::Missing,
            Err(libc::EACCES | libc::EPERM) if runs => FileError::NotExecutable,
            Err(libc::EACCES | libc::EPERM) => FileError::Denied,
            Err(libc::EROFS) => FileError::ReadOnly,
            Err(libc::ENOSPC | libc::EDQUOT) => FileError::NoSpace,
            Err(_) => return,
        };
        self.add(path, error, writes);
    }

    fn record_found(&mut self, path: &Path) {
        if self.found.len() < TRACED_FILES {
            self.found.insert(search_key(path));
        }
    }

    /// Notes a library that the dynamic linker mapped and then rejected. A library that lacks a
    /// dependency is not noted, since the failed search for that dependency already explains it.
    pub fn record_dropped(&mut self, library: &Library) {
        if library.missing_dependency.is_none() {
            self.add(&library.path, FileError::Unloadable, false);
        }
    }

    fn add(&mut self, path: &Path, error: FileError, writes: bool) {
        if self.failures.len() < TRACED_FILES {
            let failure = || FailedFile::new(path.display().to_string(), error, writes);
            self.failures.entry((search_key(path), error)).or_insert_with(failure);
        }
    }

    pub fn finish(mut self) -> FileTrace {
        self.failures
            .retain(|(key, error), _| *error != FileError::Missing || !self.found.contains(key));
        let libraries = self.libraries.into_iter().map(Into::into).collect();
        FileTrace { libraries, failed_files: self.failures.into_values().collect() }
    }
}
