//! Observes what a program does with OpenCL, without changing how the program runs.
//!
//! An OpenCL program calls a library known as the *loader*, which passes each call on to a vendor's
//! *driver*. A *layer* is a library that the loader puts between the two. There are three sources
//! of evidence, and each fills in a [`ObservedProcess`]:
//!
//! - clprobe's own layer records the program's calls from inside (`records`, `calls`). A loader
//!   does not always load the layer. The ocl-icd loader does so only once it has found a platform,
//!   and NVIDIA's loader never does.
//! - So the command's processes are also polled for their libraries and environment variables
//!   (`process_tree`). Polling misses a process that ends within a few milliseconds. If that process is
//!   the command itself, its executable still shows which loader it would get (`infer_from_files`).
//! - On request, a `tracer` follows every system call. The tracer misses no process, but it has the
//!   side effects of `strace`. clprobe also uses it on its own workers.
//!
//! `command` runs the command and drives all three. `choice` then picks the one process to judge.
//! The module `system` is `linux.rs` or `windows.rs`, and both files offer the same names.

#[cfg(any(target_os = "linux", windows))]
mod calls;
#[cfg(any(target_os = "linux", windows))]
mod choice;
#[cfg_attr(not(any(target_os = "linux", windows)), path = "unsupported.rs")]
mod command;
#[cfg(target_os = "linux")]
mod environ;
#[cfg(any(target_os = "linux", windows))]
mod infer_from_files;
#[cfg(target_os = "linux")]
mod memory;
mod observed_process;
#[cfg(any(target_os = "linux", windows))]
mod process_tree;
#[cfg(target_os = "linux")]
mod procfs;
#[cfg(any(target_os = "linux", windows))]
mod records;
#[cfg(any(target_os = "linux", windows))]
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod trace;
#[cfg(target_os = "linux")]
pub(crate) mod tracer;
#[cfg(any(target_os = "linux", windows))]
mod variables;

use std::time::Duration;

pub use command::{observe_command, observe_process};
pub use observed_process::{KernelSource, ObservedProcess, is_loader};
pub use trace::FileTrace;

use crate::sys::Restrictions;

/// How to observe a command.
pub struct Options {
    /// Whether to follow the command with `ptrace` too.
    pub trace: bool,
    /// After this long in one OpenCL call, the user is told where the program is.
    pub patience: Duration,
    /// Shows the user a message.
    pub tell: fn(&str),
}

/// Traces which files a worker opens. `work` must start the worker with the restrictions that it is
/// given. Returns the result of `work` with the trace, which is `None` if the system refuses to
/// trace.
pub fn trace_files<T>(work: impl FnOnce(Restrictions) -> T) -> (T, Option<FileTrace>) {
    #[cfg(target_os = "linux")]
    if let Ok(tracer) = tracer::Tracer::start() {
        let result = work(Restrictions {
            tracer: Some(tracer.rendezvous.clone()),
            ..Restrictions::default()
        });
        let files = tracer.finish().files;
        // Every worker loads some library, so an empty list means a refusal.
        return (result, Some(files).filter(|files| !files.libraries.is_empty()));
    }
    (work(Restrictions::default()), None)
}
