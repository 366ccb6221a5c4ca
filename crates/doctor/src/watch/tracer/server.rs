//! The entry point and the event loop of the tracer's process.
//!
//! Both standard streams are sockets that clprobe has set up. The process to be traced sends its id
//! on standard input. Standard output is the *control* socket: clprobe shuts it down to end the
//! tracing, and the tracer writes its result there as JSON.

use std::io::{self, BufWriter, Read};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};

use super::tracees::Tracees;
use crate::sys::ptrace;
use crate::sys::ptrace::Tracee;
use crate::watch::trace::Trace;

pub fn main() -> ! {
    let Ok(control) = socket(io::stdout()) else { std::process::exit(1) };
    let trace = attach().map_or_else(Trace::refused, |events| follow(&events, &control));
    let _ = serde_json::to_writer(BufWriter::new(&control), &trace);
    std::process::exit(0)
}

fn socket(stream: impl AsFd) -> io::Result<UnixStream> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// Waits for a process to send its id, attaches to it, and lets it continue. Returns a descriptor
/// that is readable on SIGCHLD, which announces each event of a traced thread.
fn attach() -> io::Result<SignalFd> {
    let sigchld = SigSet::from(Signal::SIGCHLD);
    sigchld.thread_block()?;
    let events = SignalFd::with_flags(&sigchld, SfdFlags::SFD_NONBLOCK)?;
    let mut rendezvous = socket(io::stdin())?;
    let mut id = [0; 4];
    rendezvous.read_exact(&mut id)?;
    Tracee(u32::from_ne_bytes(id)).seize()?;
    rendezvous.shutdown(Shutdown::Both)?;
    Ok(events)
}

/// Handles events until the tracer has to detach, or until clprobe shuts `control` down. That also
/// happens if clprobe dies.
fn follow(events: &SignalFd, control: &UnixStream) -> Trace {
    let mut tracees = Tracees::new();
    let mut is_asked_to_finish = false;
    while !is_asked_to_finish && !tracees.must_detach {
        let mut sources =
            [events.as_fd(), control.as_fd()].map(|source| PollFd::new(source, PollFlags::POLLIN));
        let _ = poll(&mut sources, PollTimeout::NONE);
        is_asked_to_finish = sources[1].any() == Some(true);
        let _ = events.read_signal();
        for (tracee, event) in ptrace::take_events() {
            tracees.handle(tracee, event);
        }
    }
    tracees.take_trace()
}
