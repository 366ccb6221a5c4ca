//! Where the machine's own files are.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::header;
use super::paths::{absolute, resolved};

#[derive(Clone, Default)]
pub struct System {
    /// The folder that `CLPROBE_ROOT` puts in the place of `/`, for tests and for inspecting an image.
    pub root: Option<PathBuf>,
    /// Where a library's bare name is looked for.
    library_folders: Vec<PathBuf>,
}

fn is_bare(name: &OsStr) -> bool {
    !name.to_string_lossy().contains(std::path::is_separator)
}

impl System {
    /// `library_folders` reads the dynamic linker's settings, which are under the root too.
    pub(super) fn new(root: Option<PathBuf>, library_folders: fn(&Self) -> Vec<PathBuf>) -> Self {
        let system = Self { root, library_folders: Vec::new() };
        let (mut library_folders, mut seen) = (library_folders(&system), HashSet::new());
        // `/lib` is often a link to `/usr/lib`.
        library_folders.retain(|it| it.is_absolute() && it.is_dir() && seen.insert(resolved(it)));
        Self { library_folders, ..system }
    }

    /// One of the system's own paths, under the root.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        match (&self.root, path.as_ref().strip_prefix("/")) {
            (Some(root), Ok(relative)) => root.join(relative),
            _ => path.as_ref().into(),
        }
    }

    /// Those of these system paths that exist.
    #[cfg(unix)]
    pub(crate) fn existing<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> impl Iterator<Item = PathBuf> {
        paths.into_iter().map(|path| self.path(path)).filter(|path| path.exists())
    }

    /// Every file of this name in the folders that libraries are looked for in.
    pub fn libraries(&self, name: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
        self.library_folders.iter().map(move |folder| folder.join(&name)).filter(|it| it.is_file())
    }

    /// The file that a name or path stands for. One for this processor is preferred.
    pub fn locate(&self, library: impl AsRef<OsStr>) -> Option<PathBuf> {
        let library = library.as_ref();
        if !is_bare(library) {
            return Path::new(library).exists().then(|| library.into());
        }
        let native = self.libraries(library).find(|file| header::is_native(file));
        native.or_else(|| self.libraries(library).next())
    }

    /// A name on the command line is a file in the current directory if there is one.
    pub(crate) fn as_given(&self, name: &Path) -> OsString {
        if is_bare(name.as_ref()) && !name.exists() {
            self.to_load(name.as_ref())
        } else {
            absolute(name).into()
        }
    }

    /// What to pass to `dlopen`. Windows and macOS would seek a bare name in the current directory.
    pub fn to_load(&self, library: &OsStr) -> OsString {
        if !is_bare(library) || cfg!(not(any(windows, target_os = "macos"))) {
            return library.into();
        }
        let file =
            self.locate(library).or_else(|| Some(self.library_folders.first()?.join(library)));
        file.map_or_else(|| library.into(), |file| absolute(&file).into())
    }
}
