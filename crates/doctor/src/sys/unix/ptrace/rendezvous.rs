//! How a tracer gets hold of a process that is not its child.

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

/// The way for a new process to ask a tracer to attach, before it runs any code of its own.
#[derive(Clone)]
pub struct Rendezvous {
    pub tracer: u32,
    /// The process sends its id here, and waits until the tracer shuts the socket down.
    pub socket: Arc<UnixStream>,
}

impl Rendezvous {
    /// The command starts whether or not the tracer succeeds, or still exists.
    pub fn add_to(self, command: &mut Command) {
        let meet = move || {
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
        unsafe { command.pre_exec(meet) };
    }
}
