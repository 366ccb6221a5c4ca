//! The Windows side of observing a program. From outside, a process shows its DLLs but not its
//! environment variables.
//!
//! This file is compiled as the module `system`, and `linux.rs` offers the same names. The *loader*
//! is `OpenCL.dll`, which a program calls and which loads the OpenCL drivers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clprobe_model::text::file_name;
use clprobe_probe::discover::{System, header, os};

use super::observed_process::{DriverNames, ObservedProcess};
use crate::sys::{ExitWatch, other_processes};

const LOADER: &str = "OpenCL.dll";

/// Converts text from the layer's record, which the layer writes as UTF-8.
pub fn os_string(bytes: &[u8]) -> OsString {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// Describes the running process `id`, or a descendant of it that has a loader.
pub fn read_process(_system: &System, id: u32) -> Result<ObservedProcess> {
    let hint = || {
        format!(
            "cannot read process {id}, which must be running, and be yours unless you are an administrator"
        )
    };
    let program = other_processes::program(id).with_context(hint)?;
    ensure!(
        usize::BITS == 64 || other_processes::other_bitness(id).is_none(),
        "process {id} is a 64-bit program, which a 32-bit clprobe cannot read; use the 64-bit build"
    );
    other_processes::libraries(id).with_context(hint)?;

    let children = ChildFinder::new();
    let mut next = 0;
    let mut tree = vec![ProcessHandle::open(id).with_context(hint)?];
    while let Some(parent) = tree.get(next) {
        let found = children.of(parent, |id| tree.iter().all(|member| member.id != id));
        tree.extend(found.into_iter().map(|(_, member)| member));
        next += 1;
    }
    // The last descendant with a loader is judged, or else the process that was named.
    let found = tree.iter().rev().find_map(|member| {
        let libraries = member.libraries()?;
        let mut observed = member.describe()?;
        observed.update_libraries(libraries);
        Some(observed).filter(|observed| observed.loader.is_some() || member.id == id)
    });
    let mut observed = found.with_context(hint)?;
    observed.libraries_are_complete = true;
    observed.name_program(&program.to_string_lossy());
    Ok(observed)
}

/// One of the command's processes.
pub struct ProcessHandle {
    id: u32,
    handle: ExitWatch,
}

impl ProcessHandle {
    pub fn open(id: u32) -> Option<Self> {
        Some(Self { id, handle: ExitWatch::open(id)? })
    }

    pub fn has_ended(&self) -> bool {
        self.handle.status().is_some()
    }

    pub fn program(&self) -> Option<PathBuf> {
        other_processes::program(self.id).ok()
    }

    pub fn libraries(&self) -> Option<Vec<PathBuf>> {
        other_processes::libraries(self.id).ok()
    }

    /// Always false, because another process's variables are not read on Windows.
    pub fn have_variables_changed(&mut self) -> bool {
        false
    }

    /// Describes the process, apart from its libraries.
    pub fn snapshot(
        &mut self,
        _system: &System,
        _drivers: &DriverNames,
    ) -> Option<ObservedProcess> {
        self.describe()
    }

    fn describe(&self) -> Option<ObservedProcess> {
        let mut observed = at_start(self.id);
        observed.record.process = Some(file_name(&self.program()?.to_string_lossy()).into());
        Some(observed)
    }
}

/// Finds the children of a process. It holds a pair of (id, parent's id) for each process on the
/// system.
pub struct ChildFinder(Vec<(u32, u32)>);

impl ChildFinder {
    pub fn new() -> Self {
        Self(other_processes::parents())
    }

    /// The children of `parent` whose ids pass `is_new`, each with its id.
    ///
    /// Windows reuses ids, and a process keeps its parent's id after that parent has ended. So a
    /// process that is older than its supposed parent is unrelated, and is left out.
    pub fn of(
        &self,
        parent: &ProcessHandle,
        is_new: impl Fn(u32) -> bool,
    ) -> Vec<(u32, ProcessHandle)> {
        let ids = self.0.iter().filter(|&&(child, of)| of == parent.id && is_new(child));
        let members = ids.filter_map(|&(id, _)| ProcessHandle::open(id));
        let own =
            members.filter(|child| child.handle.creation_time() >= parent.handle.creation_time());
        own.map(|member| (member.id, member)).collect()
    }
}

pub fn has_ended(_id: u32, exit: Option<&ExitWatch>) -> bool {
    exit.is_none_or(|exit| exit.status().is_some())
}

/// Returns nothing. Orphans need no search on Windows, where a process still names its parent after
/// the parent has ended.
pub fn processes_with_marker(_folder: &Path) -> Vec<u32> {
    Vec::new()
}

/// What is known of a process as soon as it has started.
pub fn at_start(id: u32) -> ObservedProcess {
    let mut observed = ObservedProcess::default();
    observed.record.arch = other_processes::other_bitness(id).map(Into::into);
    observed
}

/// Does nothing. Windows has no resource limits, and its drivers need no folder that a variable
/// names.
pub fn complete_from_record(_system: &System, _observed: &mut ObservedProcess, _limits: &str) {}

/// Fills in the loader that Windows would give this program. Windows looks beside the program
/// first, and then in the system folder for the program's bitness.
pub fn infer_loader(
    system: &System,
    program: &Path,
    mut observed: ObservedProcess,
) -> ObservedProcess {
    if header::architecture(program).is_none()
        || file_name(&program.to_string_lossy()).eq_ignore_ascii_case("cmd.exe")
    {
        observed.record.not_observed =
            Some("none of its processes was seen to load OpenCL.dll".into());
        return observed;
    }
    let systems = match observed.record.arch {
        Some(_) => vec![os::system_folder_of_other_bitness(system).join(LOADER)],
        None => os::loader_candidates(system).into_iter().map(Into::into).collect(),
    };
    observed.loader =
        [program.with_file_name(LOADER)].into_iter().chain(systems).find(|file| file.is_file());
    observed.record.loader_is_inferred = observed.loader.is_some();
    observed.record.looked_for.extend(observed.loader.is_none().then(|| LOADER.into()));
    observed
}

/// If the program's bitness differs from ours, this adds the drivers that the registry lists for
/// that bitness to the program's libraries. No worker can have that bitness, so none could find
/// them.
pub fn add_drivers_of_other_bitness(system: &System, observed: &mut ObservedProcess) {
    if observed.record.arch.is_some() && observed.loader.is_some() {
        observed.libraries.extend(os::drivers_of_other_bitness(system));
        observed.libraries_are_complete = true;
    }
}

/// A placeholder, since only Linux has a tracer.
pub struct Tracing;

impl Tracing {
    pub fn prepare(_command: &mut Command, is_wanted: bool) -> Result<Self> {
        ensure!(!is_wanted, "--trace needs ptrace, which only Linux has");
        Ok(Self)
    }

    pub fn finish(self) -> (Option<ObservedProcess>, Option<String>) {
        (None, None)
    }
}
