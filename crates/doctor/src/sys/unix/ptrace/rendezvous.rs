//! Lets the tracer attach to a new process that is not the tracer's child.
//!
//! clprobe starts both the tracer and the process to be traced. Between `fork` and `exec`, the new
//! process sends its id to the tracer and waits. So the tracer misses none of the program's system
//! calls.

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

/// What a new process needs to ask a tracer to attach.
#[derive(Clone)]
pub struct Rendezvous {
    /// The tracer's process id.
    pub tracer: u32,
    /// The process sends its id here, and waits until the tracer shuts the socket down.
    pub socket: Arc<UnixStream>,
}

impl Rendezvous {
    /// Makes `command` wait for the tracer as it starts. The command starts even if the tracer
    /// fails to attach, or has already ended.
    pub fn add_to(self, command: &mut Command) {
        let wait_for_tracer = move || {
            let (socket, id) = (self.socket.as_raw_fd(), std::process::id().to_ne_bytes());
            // SAFETY: each pointer is to a local buffer, and goes with its length.
            unsafe {
                // Under Ubuntu's default policy, only an ancestor may trace without this consent.
                libc::prctl(libc::PR_SET_PTRACER, libc::c_ulong::from(self.tracer));
                libc::send(socket, id.as_ptr().cast(), id.len(), libc::MSG_NOSIGNAL);
                libc::recv(socket, [0_u8].as_mut_ptr().cast(), 1, 0);
            }
            Ok(())
        };
        // SAFETY: between fork and exec, the hook makes system calls and allocates nothing.
        unsafe { command.pre_exec(wait_for_tracer) };
    }
}
