//! What was seen of a program, before it is compared with the system.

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

/// The process that loaded OpenCL, or else the command itself. Only `record` enters the report.
#[serde_as]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Subject {
    pub record: Application,
    /// The process's id, and those of its parent, that one's parent and so on.
    pub id: u32,
    pub ancestors: Vec<u32>,
    /// When it was last seen to take a step towards its drivers.
    pub began: Option<SystemTime>,
    /// It was seen with a driver loaded.
    pub has_drivers: bool,
    /// The kernels that did not build, which must never enter the report.
    #[serde(skip)]
    pub sources: Vec<KernelSource>,
    #[serde_as(as = "Option<AnyPath>")]
    pub loader: Option<PathBuf>,
    /// The files of the libraries that it loaded.
    #[serde_as(as = "Vec<AnyPath>")]
    pub libraries: Vec<PathBuf>,
    /// How many of those it had before its loader turned to the drivers, if that was seen.
    pub early_libraries: usize,
    /// Whether those are all. A process that is only looked at now and then may have loaded more.
    pub libraries_are_complete: bool,
    /// An `.icd` file that its loader read is gone, as one in a temporary folder is.
    pub has_lost_icd_file: bool,
    /// The files that a failed `dlopen` brought in for a moment.
    #[serde_as(as = "Vec<AnyPath>")]
    pub dropped_libraries: Vec<PathBuf>,
    /// All of its variables, which may hold secrets.
    #[serde_as(as = "Option<Seq<(_, _)>>")]
    pub environment: Option<Environment>,
    /// The variables that it started with. `None` unless `environment` was read later than that.
    #[serde_as(as = "Option<Seq<(_, _)>>")]
    pub first_environment: Option<Environment>,
    /// Its user, if that is not ours.
    pub account: Option<Account>,
    /// Its working folder, from which its variables may name files.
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

impl Subject {
    /// The program's variables, as it got them and as it changed them.
    pub fn environments(&self) -> impl Iterator<Item = Environment> {
        self.environment.iter().chain(&self.first_environment).cloned()
    }

    /// Takes a new list of the process's libraries, and keeps them in the order in which they were
    /// first seen. A shorter list is ignored, because a process unloads its drivers as it ends.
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

    /// Names the program, and drops the name of the judged process if that only adds a version,
    /// as `python3.11` does to `python`.
    #[cfg(any(target_os = "linux", windows))]
    pub(super) fn name_program(&mut self, program: &str) {
        self.record.program = file_name(program).into();
        self.record.process.take_if(|process| process.starts_with(file_name(program)));
    }

    /// The variables that it has set or unset itself, if that was seen.
    pub fn changed_variables(&self) -> Option<BTreeSet<String>> {
        let (before, now) = (self.first_environment.as_ref()?, self.environment.as_ref()?);
        let changed = before.keys().chain(now.keys()).filter(|it| before.get(*it) != now.get(*it));
        Some(changed.map(|it| it.to_string_lossy().into()).collect())
    }

    /// How many libraries it had loaded before the first of these drivers.
    pub fn libraries_before<'a>(&self, drivers: impl Iterator<Item = &'a String>) -> usize {
        let stems: BTreeSet<_> = drivers.map(|driver| stem(driver)).collect();
        let is_driver = |file: &PathBuf| stems.contains(&stem(&file.to_string_lossy()));
        self.libraries.iter().position(is_driver).unwrap_or(0)
    }

    /// The file that the program loaded for this driver. A file of nearly the same name counts too,
    /// since a driver may have been updated after the program started. One of `others` never does,
    /// as those are known to be other drivers.
    pub fn file_for(&self, driver: &str, others: &[&String]) -> Option<String> {
        let files = self
            .libraries
            .iter()
            .filter(|file| stem(&file.to_string_lossy()) == stem(driver) || file.is_symlink());
        let mut files = files.map(|file| paths::resolved(file));
        files.find(|file| file == driver || (stem(file) == stem(driver) && !others.contains(&file)))
    }
}

/// Wheels add a hash to the name, as in `libOpenCL-a5a9c2e2.so.1.0.0`.
///
/// The contents decide, since Intel's compiler is `libopencl-clang.so`. The name only spares us reading
/// every library. It must do alone for a file that is gone, or that a program looked for in vain.
pub fn is_loader(library: impl AsRef<Path>) -> bool {
    let name = file_name(&library.as_ref().to_string_lossy()).to_lowercase();
    let after_dash = name.strip_prefix("libopencl-").and_then(|rest| rest.split('.').next());
    let has_hash = after_dash.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()));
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

/// What the builds of one library have in common, such as `nvopencl` for `nvopencl32.dll`.
fn stem(library: &str) -> String {
    without_bitness(file_name(library).split('.').next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_without_opencls_functions_is_no_loader_whatever_its_name() {
        let folder = tempfile::tempdir().unwrap();
        for (name, is_one_if_gone) in [
            ("libopencl-clang.so.14", false),
            ("libOpenCL.so.1", true),
            ("libOpenCL-a5a9c2e2.so.1.0.0", true),
        ] {
            let file = folder.path().join(name);
            assert_eq!(is_loader(&file), is_one_if_gone, "{name}");
            std::fs::copy(std::env::current_exe().unwrap(), &file).unwrap();
            assert!(!is_loader(&file), "{name}");
        }
    }
}
