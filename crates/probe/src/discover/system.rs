//! Finds the machine's own files: system paths such as `/etc`, and shared libraries by name.
//!
//! A *bare* name, such as `libOpenCL.so.1`, has no folder, so the dynamic linker searches for it.
//! [`System`] imitates that search without loading anything.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::header;
use super::paths::{absolute, resolved};

/// The root of the file system, and the folders in which libraries are looked for.
#[derive(Clone, Default)]
pub struct System {
    /// The folder that `CLPROBE_ROOT` puts in the place of `/`, for tests and for inspecting an
    /// image.
    pub root: Option<PathBuf>,
    /// Where a library's bare name is looked for.
    library_folders: Vec<PathBuf>,
}

fn is_bare(name: &OsStr) -> bool {
    !name.to_string_lossy().contains(std::path::is_separator)
}

impl System {
    /// The folders come from a function, because it needs a `System` to read the dynamic linker's
    /// settings, which are under the root too.
    pub(super) fn new(root: Option<PathBuf>, library_folders: fn(&Self) -> Vec<PathBuf>) -> Self {
        let system = Self { root, library_folders: Vec::new() };
        let mut library_folders = library_folders(&system);
        // Duplicates are found by their resolved paths, since `/lib` is often a link to `/usr/lib`.
        let mut seen = HashSet::new();
        library_folders.retain(|folder| {
            folder.is_absolute() && folder.is_dir() && seen.insert(resolved(folder))
        });
        Self { library_folders, ..system }
    }

    /// Moves an absolute path under `root`, if there is a root.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        match (&self.root, path.as_ref().strip_prefix("/")) {
            (Some(root), Ok(relative)) => root.join(relative),
            _ => path.as_ref().into(),
        }
    }

    /// Applies [`Self::path`] to each path, and keeps the paths that exist.
    #[cfg(unix)]
    pub(crate) fn existing<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> impl Iterator<Item = PathBuf> {
        paths.into_iter().map(|path| self.path(path)).filter(|path| path.exists())
    }

    /// Every file of this name in the folders that libraries are looked for in.
    pub fn libraries(&self, name: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
        self.library_folders
            .iter()
            .map(move |folder| folder.join(&name))
            .filter(|file| file.is_file())
    }

    /// The file that a bare name or a path stands for. Among several files of that name, one that
    /// is built for our processor is preferred.
    pub fn locate(&self, library: impl AsRef<OsStr>) -> Option<PathBuf> {
        let library = library.as_ref();
        if !is_bare(library) {
            return Path::new(library).exists().then(|| library.into());
        }
        let native = self.libraries(library).find(|file| header::is_native(file));
        native.or_else(|| self.libraries(library).next())
    }

    /// Interprets a library's name from the command line. A bare name means the file in the current
    /// directory if there is one, and is otherwise searched for.
    pub(crate) fn resolve_library_argument(&self, name: &Path) -> OsString {
        if is_bare(name.as_ref()) && !name.exists() {
            self.dlopen_name(name.as_ref())
        } else {
            absolute(name).into()
        }
    }

    /// The name to pass to `dlopen` or its equivalent. Windows and macOS would look for a bare name
    /// in the current directory, so there it is made an absolute path.
    pub fn dlopen_name(&self, library: &OsStr) -> OsString {
        if !is_bare(library) || cfg!(not(any(windows, target_os = "macos"))) {
            return library.into();
        }
        let file =
            self.locate(library).or_else(|| Some(self.library_folders.first()?.join(library)));
        file.map_or_else(|| library.into(), |file| absolute(&file).into())
    }
}
