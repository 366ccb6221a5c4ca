//! Searches the usual installation folders for a file, so that users are not told to install
//! something that they already have.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::OnceLock;

use clprobe_model::limits::SEARCHED_FILES;
use clprobe_model::text::{file_name, is_shared_object};
use clprobe_probe::discover::{System, header, paths};

/// The folders at which the search starts. The active conda environment is searched too.
const SEARCH_ROOTS: [&str; 8] = [
    "/usr/bin",
    "/etc/OpenCL",
    "/run/opengl-driver",
    "/opt",
    "/usr/local",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share",
];
/// How many levels of folders are searched. Intel's oneAPI keeps libraries seven folders below
/// `/opt`.
const MAX_DEPTH: usize = 8;
/// Folders whose names start with one of these are skipped, because they are large and hold no
/// driver. CUDA's `stubs` holds libraries that are only for linking.
const SKIPPED_PREFIXES: [&str; 12] = [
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

/// The files under [`SEARCH_ROOTS`], shallowest first. The folders are read at the first search.
pub struct FileIndex<'a> {
    system: &'a System,
    files: OnceLock<Vec<PathBuf>>,
}

impl<'a> FileIndex<'a> {
    pub fn new(system: &'a System) -> Self {
        Self { system, files: OnceLock::new() }
    }

    /// The files whose names pass `is_wanted`, apart from broken links and files that are built for
    /// another processor.
    pub fn find(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &PathBuf> {
        self.files.get_or_init(|| list_files(self.system)).iter().filter(move |file| {
            is_wanted(file_name(&file.to_string_lossy()))
                && file.exists()
                && header::is_native(file)
        })
    }

    /// The path of a file with this name, or else of another version of the same shared library.
    pub fn closest_to(&self, name: &str) -> Option<String> {
        let stem = |name: &str| name.split_once(".so").map(|(stem, _)| stem.to_owned());
        let is_another_version = |other: &str| is_shared_object(name) && stem(other) == stem(name);
        let exact = self.find(|other| other == name);
        exact.chain(self.find(is_another_version)).next().map(|file| paths::absolute_string(file))
    }
}

/// Walks the folders breadth first, and stops after [`SEARCHED_FILES`] entries. The list is empty
/// on Windows.
fn list_files(system: &System) -> Vec<PathBuf> {
    if !cfg!(unix) {
        return Vec::new();
    }
    let conda = std::env::var_os("CONDA_PREFIX").map(PathBuf::from);
    let roots = SEARCH_ROOTS.map(|root| system.path(root)).into_iter().chain(conda);
    let mut folders: VecDeque<_> = roots.map(|root| (root, 0)).collect();
    let mut files = Vec::new();
    let mut names_left = SEARCHED_FILES;
    while names_left > 0
        && let Some((folder, depth)) = folders.pop_front()
    {
        let mut entries: Vec<_> =
            folder.read_dir().into_iter().flatten().flatten().take(names_left).collect();
        names_left -= entries.len();
        entries.sort_by_cached_key(|entry| entry.file_name());
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.push(entry.path());
            } else if depth < MAX_DEPTH
                && !SKIPPED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            {
                folders.push_back((entry.path(), depth + 1));
            }
        }
    }
    files
}
