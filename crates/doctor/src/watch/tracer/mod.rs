//! Watches the system calls of a process and of all that it starts, as `strace -f` does.
//!
//! It has the side effects of `strace` too, and makes no attempt to repair them. System calls are
//! slow, an ignored signal can interrupt one, a set-user-ID program loses its rights, and no debugger
//! can attach. So it follows a user's command only on request.
//!
//! The tracer is a process of its own, in a process group of its own, for three reasons. A tracee
//! gets no signal until its tracer passes it on, so the tracer must keep running when Ctrl-Z stops
//! the rest of the job. The tracee stays an ordinary child of ours. And to let go of every tracee,
//! the tracer simply exits, which sends them nothing.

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

/// The only argument of a tracer.
pub const ARGUMENT: &str = "__tracer";

pub struct Tracer {
    /// The first process that is started with this is the one to be traced.
    pub rendezvous: Rendezvous,
    child: Child,
    control: UnixStream,
    /// The tracer cannot exit, and so cannot let go, until its result has been read.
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

    pub fn finish(mut self) -> Trace {
        let _ = self.control.shutdown(Shutdown::Write);
        let result = self.result.join().unwrap_or_default();
        let _ = self.child.wait();
        serde_json::from_slice(&result).unwrap_or_else(|_| Trace::refused("the tracer died"))
    }
}
