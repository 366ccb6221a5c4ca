//! Searches the usual places for a file, so that nobody is told to install what they have.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::OnceLock;

use clprobe_model::limits::SEARCHED_FILES;
use clprobe_model::text::{file_name, is_shared_object};
use clprobe_probe::discover::{System, header, paths};

const PLACES: [&str; 8] = [
    "/usr/bin",
    "/etc/OpenCL",
    "/run/opengl-driver",
    "/opt",
    "/usr/local",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share",
];
/// oneAPI keeps libraries seven folders below `/opt`.
const DEEPEST: usize = 8;
/// The starts of the names of large folders that hold no driver. CUDA's stubs are only for linking.
const SKIPPED: [&str; 12] = [
    "debug",
    "doc",
    "firmware",
    "fonts",
    "icons",
    "locale",
    "man",
    "modules",
    "node_modules",
    "perl",
    "python",
    "stubs",
];

/// The files in those places, the least deep first. They are listed when first asked for.
pub struct FileIndex<'a> {
    system: &'a System,
    files: OnceLock<Vec<PathBuf>>,
}

impl<'a> FileIndex<'a> {
    pub fn new(system: &'a System) -> Self {
        Self { system, files: OnceLock::new() }
    }

    /// The files for this processor whose names `are_sought`.
    pub fn find(&self, are_sought: impl Fn(&str) -> bool) -> impl Iterator<Item = &PathBuf> {
        self.files.get_or_init(|| list(self.system)).iter().filter(move |file| {
            are_sought(file_name(&file.to_string_lossy()))
                && file.exists()
                && header::is_native(file)
        })
    }

    /// A file of this name, or else another version of this library.
    pub fn closest_to(&self, name: &str) -> Option<String> {
        let stem = |name: &str| name.split_once(".so").map(|(stem, _)| stem.to_owned());
        let is_another_version = |other: &str| is_shared_object(name) && stem(other) == stem(name);
        let exact = self.find(|other| other == name);
        exact.chain(self.find(is_another_version)).next().map(|file| paths::shown(file))
    }
}

fn list(system: &System) -> Vec<PathBuf> {
    let conda = std::env::var_os("CONDA_PREFIX").map(PathBuf::from);
    let places = PLACES.map(|it| system.path(it)).into_iter().chain(conda).filter(|_| cfg!(unix));
    let (mut folders, mut files) = (VecDeque::from_iter(places.map(|it| (it, 0))), Vec::new());
    let mut names_left = SEARCHED_FILES;
    while let Some((folder, depth)) = folders.pop_front().filter(|_| names_left > 0) {
        let mut entries =
            Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().take(names_left));
        names_left -= entries.len();
        entries.sort_by_cached_key(|entry| entry.file_name());
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.push(entry.path());
            } else if depth < DEEPEST && !SKIPPED.iter().any(|start| name.starts_with(start)) {
                folders.push_back((entry.path(), depth + 1));
            }
        }
    }
    files
}
