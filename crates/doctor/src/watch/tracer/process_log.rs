//! What one process's system calls say of its OpenCL.
//!
//! The dynamic linker maps a library first, and only then finds out whether its dependencies and
//! symbols are there. If they are not, it unmaps the library at once. A loader also unmaps a driver
//! that it has finished with. What tells the two apart is that the linker opens nothing but
//! libraries, so a library that is still mapped when its thread opens any other file has loaded.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use clprobe_model::limits::TRACED_FILES;
use clprobe_model::report::DriverLoad;
use clprobe_model::text::is_shared_object;
use clprobe_probe::discover::{System, icd_file, paths};

use super::syscalls::Call;
use super::variables::{Search, Variables};
use crate::watch::Subject;
use crate::watch::procfs::Process;
use crate::watch::subject::is_loader;

#[derive(Clone, Default)]
pub struct ProcessLog {
    system: Arc<System>,
    id: u32,
    variables: Variables,
    /// Its state, and the time, when it looked for a loader. Its loader's search for drivers renews it.
    snapshot: Option<(Subject, SystemTime)>,
    libraries: Vec<Library>,
    /// The libraries that are named in the `.icd` files that its loader has read.
    drivers: Vec<String>,
    icd_files: Vec<PathBuf>,
    looked_for: Vec<String>,
    /// It is a copy of a process that had loaded its drivers, and has run no other program since.
    pub is_late_fork: bool,
    /// It descends from a process that had already loaded its drivers.
    pub is_helper: bool,
    /// Once it has ended: its exit code, or 128 and the number of the signal that ended it.
    pub status: Option<i32>,
}

#[derive(Clone)]
pub struct Library {
    /// The path that was opened, which is often a link.
    pub path: PathBuf,
    file: PathBuf,
    /// The linker gave it up.
    was_dropped: bool,
    /// The dependency that the linker had failed to find by then.
    pub lacks: Option<String>,
    /// It came after the loader had begun to read registrations.
    is_late: bool,
}

/// The linker's work in progress on one thread.
#[derive(Default)]
pub struct ThreadLog {
    last_opened: PathBuf,
    last_missing_library: Option<String>,
    /// The address of each library that may yet be given up, and its place in the process's list.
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

    /// What `is_helper` is for a program that this process runs next.
    pub fn starts_helpers(&self) -> bool {
        self.is_helper || self.variables.has_opened_driver
    }

    /// Gives the library that the linker has given up with this call, if any.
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
            (Call::Open { path, .. }, Ok(_)) => self.opened(process, thread, path),
            (Call::Open { path, .. }, Err(_)) => self.not_found(process, thread, &path),
            (Call::MapCode(file), Ok(address)) => self.mapped(process, thread, file, address),
            (Call::Unmap(range), Ok(_)) => {
                let place = thread.loading.iter().position(|(at, _)| range.contains(at))?;
                let library = self.libraries.get_mut(thread.loading.remove(place).1)?;
                library.was_dropped = true;
                library.lacks = thread.last_missing_library.clone();
                return Some(library);
            }
            _ => {}
        }
        None
    }

    fn opened(&mut self, process: Process, thread: &mut ThreadLog, path: PathBuf) {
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

    fn not_found(&mut self, process: Process, thread: &mut ThreadLog, path: &Path) {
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

    fn mapped(&mut self, process: Process, thread: &mut ThreadLog, file: PathBuf, address: u64) {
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
        self.libraries.push(Library { path, file, was_dropped: false, lacks: None, is_late });
    }

    fn take_snapshot(&mut self, process: Process) {
        // A worker would run the libraries of the user who started it, with the program's rights.
        if process.is_privileged() {
            return;
        }
        self.snapshot = Some((
            process.snapshot(&self.system, self.variables.at_start.clone()),
            SystemTime::now(),
        ));
    }

    fn retake_snapshot(&mut self, process: Process, Search { variables, is_certain }: Search) {
        if let Some((subject, time)) = &mut self.snapshot {
            *subject = process.snapshot(&self.system, Some(variables));
            subject.first_environment = self.variables.at_start.clone();
            if is_certain {
                *time = SystemTime::now();
            }
        }
    }

    /// A driver may be linked to the system's loader, so one that came later is not the program's.
    fn loader(&self) -> Option<&Library> {
        self.libraries.iter().rfind(|it| is_loader(&it.path) && !it.was_dropped && !it.is_late)
    }

    fn has_loader(&self) -> bool {
        self.loader().is_some()
    }

    /// Of several processes that use OpenCL or look for it, the last counts: a launcher may run
    /// `clinfo` first. A forked child ties with its parent, and the one that loaded more counts.
    /// A helper that succeeded and never looked for drivers does not count: ffmpeg, for one, links to
    /// the loader even when it makes no use of OpenCL.
    pub fn rank(&self) -> impl Ord + use<> {
        let counts = |(subject, _): &&(Subject, _)| {
            let has_searched = subject.first_environment.is_some() || !self.drivers.is_empty();
            has_searched || !self.is_helper || self.status != Some(0)
        };
        let began = self.snapshot.as_ref().filter(counts).map(|(_, time)| *time);
        (began, self.has_loader(), self.libraries.len())
    }

    /// `None` if it neither loaded a loader nor looked for one.
    pub fn into_subject(mut self) -> Option<Subject> {
        let (mut subject, began) = self.snapshot.take()?;
        (subject.id, subject.began) = (self.id, Some(began));
        subject.loader = self.loader().map(|loader| paths::without_detours(&loader.path));
        subject.record.drivers = self.drivers.iter().map(|name| self.driver_load(name)).collect();
        subject.has_lost_icd_file = self.icd_files.iter().any(|file| !file.exists());
        subject.has_drivers = subject.record.drivers.iter().any(|driver| driver.loaded);
        subject.record.process_status = self.status.map(Into::into);
        if subject.loader.is_none() {
            subject.record.looked_for = self.looked_for;
        }
        subject.early_libraries =
            self.libraries.iter().filter(|it| !it.is_late && !it.was_dropped).count();
        for library in self.libraries {
            match library.was_dropped {
                true => subject.dropped_libraries.push(library.path),
                false => subject.libraries.push(library.path),
            }
        }
        if let Some(environment) = &mut subject.environment {
            let is_loaded = |file: &Path| {
                file.file_name().is_some() && subject.libraries.iter().any(|it| it.ends_with(file))
            };
            self.variables.rest_of_list.rejoin(environment, is_loaded);
        }
        Some(subject)
    }

    fn driver_load(&self, name: &str) -> DriverLoad {
        // The linker maps a file only once, so it may be known by another of its names.
        let file = self.system.locate(name).map(|file| paths::resolved(&file));
        let is_it = |library: &&Library| {
            library.path.ends_with(name) || library.file.to_str() == file.as_deref()
        };
        let found = self.libraries.iter().filter(is_it).min_by_key(|library| library.was_dropped);
        let error = match found {
            Some(Library { was_dropped: false, .. }) => None,
            Some(Library { lacks: Some(name), .. }) => {
                Some(format!("it needs {name}, which was not found"))
            }
            Some(_) => Some("it was found, and did not start".into()),
            None => Some("no such library was found for this program".into()),
        };
        let library = found.map_or(name.into(), |library| library.path.display().to_string());
        DriverLoad { library, loaded: error.is_none(), error, ..DriverLoad::default() }
    }
}
