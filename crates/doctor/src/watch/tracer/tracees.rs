//! Follows every traced thread, or *tracee*, from one system call to the next.
//!
//! This is the tracer's state. It passes each completed call to the [`ProcessLog`] of the tracee's
//! process, and to [`FailedFiles`]. At the end it picks the process that says most about OpenCL.

use std::collections::HashMap;
use std::sync::Arc;

use clprobe_probe::discover;
use clprobe_probe::discover::System;

use super::failed_files::FailedFiles;
use super::process_log::{ProcessLog, ThreadLog};
use super::syscalls::{self, Call};
use crate::sys::ptrace::{Event, Syscall, Tracee};
use crate::watch::procfs::Process;
use crate::watch::trace::Trace;

/// What is known so far. Only one of the processes that have ended is kept, so memory does not grow
/// with their number.
#[derive(Default)]
pub struct Tracees {
    system: Arc<System>,
    threads: HashMap<Tracee, Thread>,
    processes: HashMap<Process, ProcessLog>,
    /// Of the processes that have ended, the one that says most about OpenCL.
    best_ended: Option<ProcessLog>,
    /// Whether any process that has ended was forked after its parent had loaded drivers.
    has_forked_late: bool,
    failed_files: FailedFiles,
    /// Why tracing stopped early, if it did.
    blind_spot: Option<String>,
    /// Whether the tracer must detach from every tracee, which it does by exiting.
    pub must_detach: bool,
}

struct Thread {
    process: Process,
    /// The system call that the thread is in, if it is of a kind that we follow.
    call: Option<Call>,
    log: ThreadLog,
}

impl Tracees {
    pub fn new() -> Self {
        Self { system: discover::system().into(), ..Self::default() }
    }

    /// Records an event, and lets the tracee continue.
    pub fn handle(&mut self, tracee: Tracee, event: Event) {
        match event {
            Event::Exited(status) => {
                self.threads.remove(&tracee);
                if let Some(log) = self.processes.get_mut(&Process(tracee.0)) {
                    self.has_forked_late |= log.is_late_fork;
                    log.status = Some(status);
                }
                self.retire(Process(tracee.0));
            }
            Event::Exec => {
                // A thread that calls `exec` takes over its process's id, and the others vanish.
                let process = Process(tracee.0);
                self.threads.retain(|_, thread| thread.process != process);
                let mut log = ProcessLog::new(self.system.clone(), process);
                log.is_helper =
                    self.processes.get(&process).is_some_and(ProcessLog::starts_helpers);
                self.retire(process);
                self.processes.insert(process, log);
                tracee.resume(0);
            }
            Event::Syscall => self.handle_syscall(tracee),
            Event::Signal(signal) => tracee.resume(signal),
            Event::GroupStop => tracee.listen(),
            Event::Other => {
                self.thread(tracee);
                tracee.resume(0);
            }
        }
    }

    fn handle_syscall(&mut self, tracee: Tracee) {
        match tracee.syscall() {
            Ok(Syscall::Entry(entry)) => match syscalls::decode(Process(tracee.0), entry) {
                // The tracer reads files that tracees name. If another tracee served those files
                // through FUSE, as in an AppImage, we would wait for that tracee while it waits for
                // us.
                Ok(Some(call)) if call.mounts_fuse() => {
                    return self.stop_tracing("it mounted a FUSE file system, as an AppImage does, and a tracer could hang that");
                }
                Ok(call) => self.thread(tracee).call = call,
                Err(error) => return self.stop_tracing(error),
            },
            Ok(Syscall::Exit(result)) => {
                if let Some(thread) = self.threads.get_mut(&tracee)
                    && let Some(call) = thread.call.take()
                    && let Some(log) = self.processes.get_mut(&thread.process)
                {
                    self.failed_files.record(&call, result);
                    if let Some(dropped) =
                        log.record(Process(tracee.0), &mut thread.log, call, result)
                    {
                        self.failed_files.record_dropped(dropped);
                    }
                }
            }
            Err(error) if error.raw_os_error() == Some(libc::ESRCH) => {}
            Err(_) => return self.stop_tracing("tracing needs Linux 5.3 or later"),
        }
        tracee.resume(0);
    }

    fn stop_tracing(&mut self, why: &str) {
        self.blind_spot = Some(why.into());
        self.must_detach = true;
    }

    /// The state of a thread, which is created if the thread is new. A new process starts with a
    /// copy of its parent's log.
    fn thread(&mut self, tracee: Tracee) -> &mut Thread {
        self.threads.entry(tracee).or_insert_with(|| {
            let (process, parent) = Process(tracee.0).process_and_parent();
            if !self.processes.contains_key(&process) {
                let inherited = parent
                    .and_then(|parent| self.processes.get(&parent))
                    .map(|log| log.of_child(process));
                self.processes.insert(
                    process,
                    inherited.unwrap_or_else(|| ProcessLog::new(self.system.clone(), process)),
                );
            }
            Thread { process, call: None, log: ThreadLog::default() }
        })
    }

    /// Removes the log of a process that has ended or called `exec`. The log is kept only if it is
    /// the best so far.
    fn retire(&mut self, process: Process) {
        let logs = self.best_ended.take().into_iter().chain(self.processes.remove(&process));
        self.best_ended = logs.max_by_key(ProcessLog::rank);
    }

    pub fn take_trace(&mut self) -> Trace {
        let has_forked_late =
            self.has_forked_late || self.processes.values().any(|log| log.is_late_fork);
        let logs =
            self.best_ended.take().into_iter().chain(self.processes.drain().map(|(_, log)| log));
        let mut observed = logs.max_by_key(ProcessLog::rank).and_then(ProcessLog::into_observed);
        if let Some(observed) = &mut observed {
            observed.record.forked_after_loading = has_forked_late;
        }
        Trace {
            observed,
            files: std::mem::take(&mut self.failed_files).finish(),
            blind_spot: self.blind_spot.take(),
        }
    }
}
