//! Works out from one process's system calls which OpenCL loader and drivers it loaded.
//!
//! The *loader* is `libOpenCL.so`. It reads the `.icd` files, each of which names a vendor's
//! *driver*, and opens those libraries with `dlopen`. A tracer cannot see what `dlopen` returns,
//! and has to infer that.
//!
//! The dynamic linker maps a library first, and only then finds out whether the library's
//! dependencies and symbols are there. If they are not, it unmaps the library at once, which this
//! file calls *dropping* it. But a loader also unmaps a driver that it has finished with. The two
//! differ in that the linker opens nothing but libraries and its own cache. So a library has loaded
//! if it is still mapped when its thread opens any other file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use clprobe_model::limits::TRACED_FILES;
use clprobe_model::report::DriverLoad;
use clprobe_model::text::is_shared_object;
use clprobe_probe::discover::{System, icd_file, paths};

use super::syscalls::Call;
use super::variables::{Search, Variables};
use crate::watch::ObservedProcess;
use crate::watch::observed_process::is_loader;
use crate::watch::procfs::Process;

/// What has been seen of one process since its last `exec`.
#[derive(Clone, Default)]
pub struct ProcessLog {
    system: Arc<System>,
    id: u32,
    variables: Variables,
    /// The process's state when it looked for or loaded a loader, with the time of that. Each step
    /// in the loader's search for drivers takes a new snapshot.
    snapshot: Option<(ObservedProcess, SystemTime)>,
    libraries: Vec<Library>,
    /// The libraries that are named in the `.icd` files that the loader has read.
    drivers: Vec<String>,
    icd_files: Vec<PathBuf>,
    /// The loader names that the process tried to open and did not find.
    looked_for: Vec<String>,
    /// Whether the process was forked from one that had loaded its drivers, and has not called
    /// `exec` since.
    pub is_late_fork: bool,
    /// Whether the process descends from one that had already loaded its drivers.
    pub is_helper: bool,
    /// Once the process has ended, its exit code, or 128 plus the number of the signal that ended
    /// it.
    pub status: Option<i32>,
}

#[derive(Clone)]
pub struct Library {
    /// The path that was opened, which is often a link.
    pub path: PathBuf,
    /// The file that was mapped, with links resolved.
    file: PathBuf,
    /// Whether the linker rejected the library and unmapped it.
    was_dropped: bool,
    /// The dependency that the linker had failed to find when it dropped the library.
    pub missing_dependency: Option<String>,
    /// Whether the library was loaded after the loader had begun to read `.icd` files.
    is_late: bool,
}

/// The linker's work in progress on one thread.
#[derive(Default)]
pub struct ThreadLog {
    last_opened: PathBuf,
    last_missing_library: Option<String>,
    /// The libraries that may yet be dropped, as (address, index in [`ProcessLog::libraries`]).
    loading: Vec<(u64, usize)>,
}

impl ProcessLog {
    pub fn new(system: Arc<System>, process: Process) -> Self {
        Self { system, id: process.0, variables: Variables::of(process), ..Self::default() }
    }

    /// A forked process starts with its parent's libraries.
    pub fn of_child(&self, child: Process) -> Self {
        Self { id: child.0, is_late_fork: !self.drivers.is_empty(), ..self.clone() }
    }

    /// The value of `is_helper` for a program that this process starts with `exec`.
    pub fn starts_helpers(&self) -> bool {
        self.is_helper || self.variables.has_opened_driver
    }

    /// Notes a completed system call. Returns the library that the linker dropped with this call,
    /// if any.
    pub fn record(
        &mut self,
        process: Process,
        thread: &mut ThreadLog,
        call: Call,
        result: Result<u64, i32>,
    ) -> Option<&Library> {
        if let Call::Open { path, writes: false } = &call
            && let Some(search) = self.variables.on_open(process, path, &self.drivers)
        {
            self.retake_snapshot(process, search);
        }
        match (call, result) {
            (Call::Open { path, .. }, Ok(_)) => self.on_opened(process, thread, path),
            (Call::Open { path, .. }, Err(_)) => self.on_open_failed(process, thread, &path),
            (Call::MapCode(file), Ok(address)) => self.on_mapped(process, thread, file, address),
            (Call::Unmap(range), Ok(_)) => {
                let position = thread.loading.iter().position(|(at, _)| range.contains(at))?;
                let library = self.libraries.get_mut(thread.loading.remove(position).1)?;
                library.was_dropped = true;
                library.missing_dependency = thread.last_missing_library.clone();
                return Some(library);
            }
            _ => {}
        }
        None
    }

    fn on_opened(&mut self, process: Process, thread: &mut ThreadLog, path: PathBuf) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !is_shared_object(&name) && name != "ld.so.cache" {
            thread.loading.clear();
        }
        if name.ends_with(".icd") && self.has_loader() && self.drivers.len() < TRACED_FILES {
            let library = icd_file::read(&process.resolve(&path), None).library;
            if !library.is_empty() && !self.drivers.contains(&library) {
                self.drivers.push(library);
                self.icd_files.push(path.clone());
            }
        }
        thread.last_opened = path;
    }

    fn on_open_failed(&mut self, process: Process, thread: &mut ThreadLog, path: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !is_shared_object(&name) {
            return;
        }
        if is_loader(&name) && !self.looked_for.contains(&name) && !self.has_loader() {
            self.looked_for.push(name.clone());
            self.take_snapshot(process);
        }
        thread.last_missing_library = Some(name);
    }

    fn on_mapped(&mut self, process: Process, thread: &mut ThreadLog, file: PathBuf, address: u64) {
        thread.last_missing_library = None;
        let is_known = |known: &Library| known.file == file && !known.was_dropped;
        if self.libraries.iter().any(is_known) || self.libraries.len() >= TRACED_FILES {
            return;
        }
        let path = std::mem::replace(&mut thread.last_opened, file.clone());
        if is_loader(&path) && !self.has_loader() {
            self.take_snapshot(process);
        }
        if is_loader(&path) || self.has_loader() {
            self.variables.on_library(process);
        }
        thread.loading.push((address, self.libraries.len()));
        let is_late = !self.drivers.is_empty();
        self.libraries.push(Library {
            path,
            file,
            was_dropped: false,
            missing_dependency: None,
            is_late,
        });
    }

    fn take_snapshot(&mut self, process: Process) {
        // A privileged process must not be imitated. The worker would run libraries that an
        // ordinary user chose, with the rights of the program.
        if process.is_privileged() {
            return;
        }
        self.snapshot = Some((
            process.snapshot(&self.system, self.variables.at_start.clone()),
            SystemTime::now(),
        ));
    }

    /// Renews an existing snapshot at a step in the loader's search. The time moves only if the
    /// step is certain.
    fn retake_snapshot(&mut self, process: Process, Search { variables, is_certain }: Search) {
        if let Some((observed, time)) = &mut self.snapshot {
            *observed = process.snapshot(&self.system, Some(variables));
            observed.first_environment = self.variables.at_start.clone();
            if is_certain {
                *time = SystemTime::now();
            }
        }
    }

    /// The program's loader. A driver may itself be linked to the system's loader, so a loader that
    /// came after the `.icd` files does not count.
    fn loader(&self) -> Option<&Library> {
        self.libraries
            .iter()
            .rfind(|library| is_loader(&library.path) && !library.was_dropped && !library.is_late)
    }

    fn has_loader(&self) -> bool {
        self.loader().is_some()
    }

    /// Orders the processes, so that the greatest is the one to judge.
    ///
    /// Of several processes that use OpenCL or look for it, the last counts, since a launcher may
    /// run `clinfo` first. A forked child ties with its parent, and then the one that loaded more
    /// libraries counts. A helper that succeeded and never looked for drivers does not count. For
    /// example, ffmpeg links to the loader even when it makes no use of OpenCL.
    pub fn rank(&self) -> impl Ord + use<> {
        let counts = |(observed, _): &&(ObservedProcess, _)| {
            let has_searched = observed.first_environment.is_some() || !self.drivers.is_empty();
            has_searched || !self.is_helper || self.status != Some(0)
        };
        let last_loading_step = self.snapshot.as_ref().filter(counts).map(|(_, time)| *time);
        (last_loading_step, self.has_loader(), self.libraries.len())
    }

    /// Returns `None` if the process neither loaded a loader nor looked for one, or if it is
    /// privileged.
    pub fn into_observed(mut self) -> Option<ObservedProcess> {
        let (mut observed, last_loading_step) = self.snapshot.take()?;
        observed.id = self.id;
        observed.last_loading_step = Some(last_loading_step);
        observed.loader = self.loader().map(|loader| paths::with_canonical_parent(&loader.path));
        observed.record.drivers = self.drivers.iter().map(|name| self.driver_load(name)).collect();
        observed.has_lost_icd_file = self.icd_files.iter().any(|file| !file.exists());
        observed.has_drivers = observed.record.drivers.iter().any(|driver| driver.loaded);
        observed.record.process_status = self.status.map(Into::into);
        if observed.loader.is_none() {
            observed.record.looked_for = self.looked_for;
        }
        observed.early_library_count = self
            .libraries
            .iter()
            .filter(|library| !library.is_late && !library.was_dropped)
            .count();
        for library in self.libraries {
            if library.was_dropped {
                observed.dropped_libraries.push(library.path);
            } else {
                observed.libraries.push(library.path);
            }
        }
        if let Some(environment) = &mut observed.environment {
            let is_loaded = |file: &Path| {
                file.file_name().is_some()
                    && observed.libraries.iter().any(|library| library.ends_with(file))
            };
            self.variables.rest_of_list.rejoin(environment, is_loaded);
        }
        Some(observed)
    }

    /// Whether the driver that an `.icd` file calls `name` was loaded, and why not if it was not.
    fn driver_load(&self, name: &str) -> DriverLoad {
        // The linker maps a file only once, so it may be known by another of its names.
        let file = self.system.locate(name).map(|file| paths::resolved(&file));
        let is_this_driver = |library: &&Library| {
            library.path.ends_with(name) || library.file.to_str() == file.as_deref()
        };
        let found =
            self.libraries.iter().filter(is_this_driver).min_by_key(|library| library.was_dropped);
        let error = match found {
            Some(Library { was_dropped: false, .. }) => None,
            Some(Library { missing_dependency: Some(name), .. }) => {
                Some(format!("it needs {name}, which was not found"))
            }
            Some(_) => Some("it was found, and did not start".into()),
            None => Some("no such library was found for this program".into()),
        };
        let library = found.map_or(name.into(), |library| library.path.display().to_string());
        DriverLoad { library, loaded: error.is_none(), error, ..DriverLoad::default() }
    }
}
