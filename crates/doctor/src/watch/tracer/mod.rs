//! Watches the system calls of a process and of all its descendants, as `strace -f` does. The calls
//! show which libraries a process loads, and which files it fails to open.
//!
//! Tracing has the side effects of `strace` too, and this module does not try to repair them.
//! System calls are slow, an ignored signal can interrupt a call, a set-user-ID program loses its
//! rights, and no debugger can attach. So a user's command is traced only on request.
//!
//! The tracer is a separate process in its own process group, for three reasons:
//!
//! - A traced process, or *tracee*, gets no signal until its tracer passes the signal on. So the
//!   tracer must keep running when Ctrl-Z stops the rest of the job.
//! - The tracee stays an ordinary child of clprobe.
//! - To detach from every tracee, the tracer simply exits, which sends them no signal.
//!
//! This file is clprobe's side. The tracer's process starts in `server`.

mod failed_files;
mod process_log;
pub(crate) mod server;
mod syscalls;
mod tracees;
mod variables;

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::thread::JoinHandle;

use clprobe_probe::sys::process::own_program;

use super::trace::Trace;
use crate::sys::ptrace::Rendezvous;

/// The argument that makes clprobe's executable run as a tracer.
pub const ARGUMENT: &str = "__tracer";

/// clprobe's connection to a tracer process.
pub struct Tracer {
    /// The tracer attaches to the first process that is started with this rendezvous.
    pub rendezvous: Rendezvous,
    child: Child,
    /// Shutting this socket down asks the tracer to finish. The result comes back through it as
    /// JSON.
    control: UnixStream,
    /// A thread that reads the result at once. The tracer cannot exit, and so cannot detach, until
    /// its result has been read.
    result: JoinHandle<Vec<u8>>,
}

impl Tracer {
    pub fn start() -> io::Result<Self> {
        let (socket, their_socket) = UnixStream::pair()?;
        let (control, their_control) = UnixStream::pair()?;
        let mut reader = control.try_clone()?;
        let result = std::thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            let _ = reader.read_to_end(&mut bytes);
            bytes
        })?;
        let child = own_program()?
            .arg(ARGUMENT)
            .stdin(OwnedFd::from(their_socket))
            .stdout(OwnedFd::from(their_control))
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let rendezvous = Rendezvous { tracer: child.id(), socket: socket.into() };
        Ok(Self { rendezvous, child, control, result })
    }

    /// Asks the tracer to finish, and waits for what it saw.
    pub fn finish(mut self) -> Trace {
        let _ = self.control.shutdown(Shutdown::Write);
        let result = self.result.join().unwrap_or_default();
        let _ = self.child.wait();
        serde_json::from_slice(&result).unwrap_or_else(|_| Trace::refused("the tracer died"))
    }
}
