//! The Linux side of observing a program. Nearly everything is read from `/proc`.
//!
//! This file is compiled as the module `system`, and `windows.rs` offers the same names. The
//! *loader* is `libOpenCL.so`, which a program calls and which loads the OpenCL drivers.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clprobe_layer::RECORDS_VARIABLE;
use clprobe_probe::discover::{Environment, System, folders, header, os, paths};

use super::environ::Environ;
use super::observed_process::{DriverNames, ObservedProcess, is_loader};
use super::procfs::Process;
use super::trace::Trace;
use super::tracer::Tracer;
use crate::sys::ExitWatch;

pub fn os_string(bytes: &[u8]) -> OsString {
    OsStr::from_bytes(bytes).into()
}

/// Describes the first process with a loader among `id` and its descendants, or else `id` itself.
pub fn read_process(system: &System, id: u32) -> Result<ObservedProcess> {
    let hint = || {
        format!("cannot read process {id}, which must be running, and be yours unless you are root")
    };
    let program = Process(id).program().with_context(hint)?;
    let has_loader =
        |process: &Process| process.libraries().is_ok_and(|all| all.iter().any(is_loader));
    let process =
        Process(id).self_and_descendants().into_iter().find(has_loader).unwrap_or(Process(id));
    ensure!(
        !process.is_privileged(),
        "process {} runs with more rights than the user who started it, as a set-user-ID program \
         does. A worker would run that user's libraries with those rights, so clprobe does not examine it",
        process.0
    );
    let mut observed = process.snapshot(system, process.environment().with_context(hint)?);
    observed.update_libraries(process.libraries().with_context(hint)?);
    observed.libraries_are_complete = true;
    observed.name_program(&program);
    Ok(observed)
}

/// One of the command's processes.
pub struct ProcessHandle {
    process: Process,
    /// Where the process keeps its environment variables, once that is known.
    environ: Option<Environ>,
}

impl ProcessHandle {
    pub fn open(id: u32) -> Option<Self> {
        Some(Self { process: Process(id), environ: None })
    }

    pub fn has_ended(&self) -> bool {
        self.process.has_ended()
    }

    pub fn program(&self) -> Option<PathBuf> {
        self.process.path("exe").read_link().ok()
    }

    pub fn libraries(&self) -> Option<Vec<PathBuf>> {
        self.process.libraries().ok()
    }

    /// Whether the process has changed its variables since the last [`Self::snapshot`].
    pub fn have_variables_changed(&mut self) -> bool {
        self.environ.as_mut().is_some_and(|environ| environ.has_changed(self.process))
    }

    /// Describes the process, apart from its libraries. Returns `None` if the process has ended
    /// meanwhile, or if it is privileged and so must not be imitated.
    pub fn snapshot(&mut self, system: &System, drivers: &DriverNames) -> Option<ObservedProcess> {
        let process = self.process;
        let at_start = process.environment().ok()?;
        self.environ = Environ::locate(process);
        let now = at_start.as_ref().zip(self.environ.as_mut()).and_then(|(at_start, environ)| {
            let mut now = environ.in_effect(process, at_start)?;
            environ.rest_of_driver_list(process).rejoin(&mut now, |file| drivers.includes(file));
            Some(now)
        });
        let mut observed = process.snapshot(system, now.clone().or(at_start.clone()));
        observed.first_environment = now.and(at_start);
        // A process that is ending seems to have no variables, no limits and no files.
        let is_sound = !process.is_privileged() && self.program().is_some();
        is_sound.then_some(observed)
    }
}

/// Finds the children of a process. It needs no state on Linux, unlike on Windows.
pub struct ChildFinder;

impl ChildFinder {
    pub fn new() -> Self {
        Self
    }

    /// The living children of `parent` whose ids pass `is_new`, each with its id.
    pub fn of(
        &self,
        parent: &ProcessHandle,
        is_new: impl Fn(u32) -> bool,
    ) -> Vec<(u32, ProcessHandle)> {
        let children = parent.process.threads().flat_map(Process::children);
        let new = children.filter(|child| is_new(child.0) && !child.has_ended());
        new.filter_map(|child| Some((child.0, ProcessHandle::open(child.0)?))).collect()
    }
}

pub fn has_ended(id: u32, _exit: Option<&ExitWatch>) -> bool {
    Process(id).has_ended()
}

/// The ids of the command's descendants, including those that lost their parent before polling saw
/// them. They are recognised by the variable that names the `folder` for their records. An id may
/// be listed twice.
pub fn processes_with_marker(folder: &Path) -> Vec<u32> {
    /// A process seems to have no variables for a moment during `exec`, so the search is repeated
    /// after this delay.
    const RETRY_DELAY: Duration = Duration::from_millis(10);
    let search = || {
        let has_marker = |process: &Process| {
            let variables = process.environment().ok().flatten().unwrap_or_default();
            variables.get(OsStr::new(RECORDS_VARIABLE)).is_some_and(|value| value == folder)
        };
        Process::younger_than_us().filter(has_marker).map(|process| process.0).collect::<Vec<_>>()
    };
    let first = search();
    std::thread::sleep(RETRY_DELAY);
    [first, search()].concat()
}

/// What is known of the command as soon as it has started. On Linux nothing needs to be read then,
/// since [`infer_loader`] learns it all from the executable.
pub fn at_start(_command: u32) -> ObservedProcess {
    ObservedProcess::default()
}

/// Adds the limits and the unusable folders to a process that comes from the layer's record.
/// `limits` is the text of the process's `/proc/self/limits`.
///
/// A process that could write a record has our user and our temporary folder. So its folders are
/// judged as we see them.
pub fn complete_from_record(_system: &System, observed: &mut ObservedProcess, limits: &str) {
    observed.limits = os::parse_limits(limits);
    if let Some(environment) = &observed.environment {
        let folder = observed.folder.clone().unwrap_or_default();
        observed.record.unusable_folders =
            folders::unusable(environment, |path| folder.join(path), None);
    }
}

/// Fills in the loader that the dynamic linker would give this program, if the program is linked to
/// one.
pub fn infer_loader(
    system: &System,
    program: &Path,
    mut observed: ObservedProcess,
) -> ObservedProcess {
    let Some(needs) = header::elf_needs(program) else { return observed };
    let Some(name) = needs.libraries.into_iter().find(|name| is_loader(name)) else {
        return observed;
    };
    let real_program = PathBuf::from(paths::resolved(program));
    let origin = real_program.parent().unwrap_or(program).to_string_lossy();
    let folders_in = |list: &str| {
        let list = list.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin);
        paths::split_path_list(Some(list.into()))
    };
    // This is the dynamic linker's order. It ignores the older RPATH if there is a RUNPATH.
    let mut folders = if needs.runpath.is_empty() { folders_in(&needs.rpath) } else { Vec::new() };
    folders.extend(paths::split_path_list(std::env::var_os("LD_LIBRARY_PATH")));
    folders.extend(folders_in(&needs.runpath));
    let own = folders.iter().map(|folder| folder.join(&name)).find(|file| file.is_file());

    observed.record.arch = header::foreign_architecture(program);
    observed.loader =
        own.or_else(|| system.locate(&name)).map(|file| paths::with_canonical_parent(&file));
    observed.record.loader_is_inferred = observed.loader.is_some();
    if observed.loader.is_none() {
        observed.record.looked_for.push(name);
    }
    observed.environment = Some(std::env::vars_os().collect::<Environment>());
    observed
}

/// Does nothing, because Linux has one list of drivers for programs of every bitness.
pub fn add_drivers_of_other_bitness(_system: &System, _observed: &mut ObservedProcess) {}

/// The tracer of `--trace`, or the reason that it did not start. This holds `None` without
/// `--trace`.
pub struct Tracing(Option<std::io::Result<Tracer>>);

impl Tracing {
    pub fn prepare(command: &mut Command, is_wanted: bool) -> Result<Self> {
        let tracer = is_wanted.then(Tracer::start);
        if let Some(Ok(tracer)) = &tracer {
            tracer.rendezvous.clone().add_to(command);
        }
        Ok(Self(tracer))
    }

    /// Stops the tracer. Returns the process that the tracer picked, and the reason if the tracer
    /// has not seen everything.
    pub fn finish(self) -> (Option<ObservedProcess>, Option<String>) {
        let Some(tracer) = self.0 else { return (None, None) };
        let Trace { mut observed, blind_spot, .. } =
            tracer.map_or_else(Trace::refused, Tracer::finish);
        if let Some(observed) = &mut observed {
            // The tracer may have let go of the process before that had loaded its drivers.
            observed.libraries_are_complete = blind_spot.is_none() || observed.has_drivers;
        }
        (observed, blind_spot)
    }
}
