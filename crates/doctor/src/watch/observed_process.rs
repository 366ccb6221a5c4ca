//! [`ObservedProcess`], which is what was seen of a program before it is compared with the system.
//!
//! This file also recognises OpenCL's libraries by their file names. The *loader* is the library
//! that a program calls, and it loads each vendor's *driver*. An `.icd` file tells the loader of
//! one driver.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clprobe_model::report::{Application, Limits};
use clprobe_model::text::{file_name, without_bitness};
use clprobe_probe::discover::header;
use clprobe_probe::discover::{Environment, paths};
use clprobe_probe::sys::Account;
use serde::{Deserialize, Serialize};
use serde_with::{FromInto, Seq, serde_as};

/// Serde refuses a path that is not UTF-8, and takes any `OsString`.
type AnyPath = FromInto<std::ffi::OsString>;

/// The process that loaded OpenCL, or else the command itself.
///
/// Only `record` enters the report. The other fields serve to pick one process, and to imitate it.
/// The type is serialised only to reach clprobe from the helper process that traces a program.
#[serde_as]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ObservedProcess {
    pub record: Application,
    /// The process's id.
    pub id: u32,
    /// The ids of the process's parent, grandparent and so on, as far as polling saw them.
    pub ancestors: Vec<u32>,
    /// When the process was last seen to take a step towards loading its drivers. Of several
    /// processes, the latest is preferred.
    pub last_loading_step: Option<SystemTime>,
    /// Whether the process was seen with a driver loaded.
    pub has_drivers: bool,
    /// The sources of the kernels that did not build. They must never enter the report.
    #[serde(skip)]
    pub sources: Vec<KernelSource>,
    #[serde_as(as = "Option<AnyPath>")]
    pub loader: Option<PathBuf>,
    /// The files of the libraries that the process loaded, roughly in the order of loading.
    #[serde_as(as = "Vec<AnyPath>")]
    pub libraries: Vec<PathBuf>,
    /// How many of `libraries` came before the loader began to load drivers. This is 0 if that was
    /// not seen.
    pub early_library_count: usize,
    /// Whether `libraries` is the whole list. A process that is only polled may have loaded more
    /// between polls.
    pub libraries_are_complete: bool,
    /// Whether an `.icd` file that the loader read has since been deleted, as happens in a
    /// temporary folder.
    pub has_lost_icd_file: bool,
    /// The libraries that a failed `dlopen` mapped for a moment.
    #[serde_as(as = "Vec<AnyPath>")]
    pub dropped_libraries: Vec<PathBuf>,
    /// All of the process's environment variables, which may hold secrets.
    #[serde_as(as = "Option<Seq<(_, _)>>")]
    pub environment: Option<Environment>,
    /// The variables that the process started with. This is `None` unless `environment` was read
    /// later than the start.
    #[serde_as(as = "Option<Seq<(_, _)>>")]
    pub first_environment: Option<Environment>,
    /// The process's user, if that is not ours.
    pub account: Option<Account>,
    /// The working folder, against which any relative path in a variable is resolved.
    #[serde_as(as = "Option<AnyPath>")]
    pub folder: Option<PathBuf>,
    pub limits: Limits,
}

/// What a program gave the compiler in a build that failed or never ended.
#[derive(Clone, PartialEq)]
pub struct KernelSource {
    pub text: Vec<u8>,
    pub options: String,
    /// False if the build was still under way when the observation ended.
    pub has_failed: bool,
}

impl ObservedProcess {
    /// The program's variables, as it got them and as it changed them.
    pub fn environments(&self) -> impl Iterator<Item = Environment> {
        self.environment.iter().chain(&self.first_environment).cloned()
    }

    /// Takes a new list of the process's libraries, and keeps them in the order in which they were
    /// first seen. A list that is no longer than the last is ignored, because a process unloads its
    /// drivers as it ends. This also finds the loader, if none is known yet.
    #[cfg(any(target_os = "linux", windows))]
    pub(super) fn update_libraries(&mut self, now: Vec<PathBuf>) {
        let now: indexmap::IndexSet<_> = now.into_iter().collect();
        if now.len() > self.libraries.len() {
            let earlier = self.libraries.drain(..).filter(|file| now.contains(file));
            let ordered: indexmap::IndexSet<_> = earlier.chain(now.clone()).collect();
            self.libraries = ordered.into_iter().collect();
        }
        if self.loader.is_none() {
            self.loader = self.libraries.iter().find(|file| is_loader(file)).cloned();
        }
    }

    /// Records the command's name. Drops this process's own name if that only adds a version, as
    /// `python3.11` does to `python`.
    #[cfg(any(target_os = "linux", windows))]
    pub(super) fn name_program(&mut self, program: &str) {
        self.record.program = file_name(program).into();
        self.record.process.take_if(|process| only_adds_version(process, file_name(program)));
    }

    /// The names of the variables that the process itself has set or unset, or `None` if that was
    /// not seen.
    pub fn changed_variables(&self) -> Option<BTreeSet<String>> {
        let before = self.first_environment.as_ref()?;
        let now = self.environment.as_ref()?;
        let changed =
            before.keys().chain(now.keys()).filter(|name| before.get(*name) != now.get(*name));
        Some(changed.map(|name| name.to_string_lossy().into()).collect())
    }

    /// How many libraries the process had loaded before the first of these drivers. This is 0 if it
    /// loaded none of the drivers.
    pub fn libraries_before<'a>(&self, drivers: impl Iterator<Item = &'a String>) -> usize {
        let stems: BTreeSet<_> = drivers.map(|driver| stem(driver)).collect();
        let is_driver = |file: &PathBuf| stems.contains(&stem(&file.to_string_lossy()));
        self.libraries.iter().position(is_driver).unwrap_or(0)
    }

    /// The file that the program loaded for the driver whose resolved path is `driver`.
    ///
    /// A file of nearly the same name counts too, since the driver may have been updated after the
    /// program started. But such a file does not count if it is in `others`, which are known to be
    /// other drivers.
    pub fn file_for(&self, driver: &str, others: &[&String]) -> Option<String> {
        let files = self
            .libraries
            .iter()
            .filter(|file| stem(&file.to_string_lossy()) == stem(driver) || file.is_symlink());
        let mut files = files.map(|file| paths::resolved(file));
        files.find(|file| file == driver || (stem(file) == stem(driver) && !others.contains(&file)))
    }
}

/// Whether a library is an OpenCL loader.
///
/// The name alone misleads. Python wheels add a hash to it, as in `libOpenCL-a5a9c2e2.so.1.0.0`,
/// whereas `libopencl-clang.so` is Intel's compiler. So the name only selects the files that are
/// worth reading, and their exports decide. The name has to do by itself for a file that is gone,
/// or that a program looked for and did not find.
pub fn is_loader(library: impl AsRef<Path>) -> bool {
    let name = file_name(&library.as_ref().to_string_lossy()).to_lowercase();
    let after_dash = name.strip_prefix("libopencl-").and_then(|rest| rest.split('.').next());
    let has_hash =
        after_dash.is_some_and(|suffix| suffix.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let is_usual = name == "opencl.dll" || name.starts_with("libopencl.") || has_hash;
    (is_usual || after_dash.is_some())
        && header::exports(library.as_ref(), "clGetPlatformIDs").unwrap_or(is_usual)
}

/// Recognises the libraries of the registered drivers and of the well-known ones, by their names.
#[cfg(any(target_os = "linux", windows))]
pub struct DriverNames(BTreeSet<String>);

#[cfg(any(target_os = "linux", windows))]
impl DriverNames {
    pub fn of(system: &clprobe_probe::discover::System) -> Self {
        let registered =
            clprobe_probe::discover::registrations(system, &Default::default()).drivers;
        let known =
            clprobe_model::known::DRIVERS.iter().flat_map(|driver| driver.libraries).copied();
        Self(registered.iter().map(|driver| &*driver.library).chain(known).map(stem).collect())
    }

    pub fn includes(&self, library: &Path) -> bool {
        self.0.contains(&stem(&library.to_string_lossy())) && !is_loader(library)
    }
}

/// The part of a file name that all builds of one library share, such as `nvopencl` for
/// `nvopencl32.dll`.
fn stem(library: &str) -> String {
    without_bitness(file_name(library).split('.').next().unwrap_or_default())
}

/// Whether `name` is `base` with at most a version and the extension `.exe` added.
#[cfg(any(target_os = "linux", windows))]
fn only_adds_version(name: &str, base: &str) -> bool {
    let is_version = |text: &str| text.chars().all(|c| c.is_ascii_digit() || c == '.' || c == '-');
    name.strip_prefix(base).is_some_and(|rest| is_version(rest.trim_end_matches(".exe")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_without_opencls_functions_is_no_loader_whatever_its_name() {
        let folder = tempfile::tempdir().unwrap();
        for (name, is_loader_by_name) in [
            ("libopencl-clang.so.14", false),
            ("libOpenCL.so.1", true),
            ("libOpenCL-a5a9c2e2.so.1.0.0", true),
        ] {
            let file = folder.path().join(name);
            assert_eq!(is_loader(&file), is_loader_by_name, "{name}");
            std::fs::copy(std::env::current_exe().unwrap(), &file).unwrap();
            assert!(!is_loader(&file), "{name}");
        }
    }

    #[cfg(any(target_os = "linux", windows))]
    #[test]
    fn a_child_keeps_its_name_unless_that_only_adds_a_version() {
        for (name, base) in [("python3.11", "python"), ("app.exe", "app"), ("app", "app")] {
            assert!(only_adds_version(name, base), "{name}");
        }
        assert!(!only_adds_version("shader_demo", "sh") && !only_adds_version("app-worker", "app"));
    }
}
