//! The tracer's own process, and its event loop.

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

/// Seizes the first process that asks for it. Returns the source of SIGCHLD, which announces each
/// event of a tracee.
fn attach() -> io::Result<SignalFd> {
    let announcement = SigSet::from(Signal::SIGCHLD);
    announcement.thread_block()?;
    let events = SignalFd::with_flags(&announcement, SfdFlags::SFD_NONBLOCK)?;
    let (mut rendezvous, mut id) = (socket(io::stdin())?, [0; 4]);
    rendezvous.read_exact(&mut id)?;
    Tracee(u32::from_ne_bytes(id)).seize()?;
    rendezvous.shutdown(Shutdown::Both).map(|()| events)
}

/// Follows the tracees until clprobe shuts `control` down, which its death does too.
fn follow(events: &SignalFd, control: &UnixStream) -> Trace {
    let mut tracees = Tracees::new();
    let mut is_asked_to_finish = false;
    while !is_asked_to_finish && !tracees.must_let_go {
        let mut sources =
            [events.as_fd(), control.as_fd()].map(|it| PollFd::new(it, PollFlags::POLLIN));
        let _ = poll(&mut sources, PollTimeout::NONE);
        is_asked_to_finish = sources[1].any() == Some(true);
        let _ = events.read_signal();
        for (tracee, event) in ptrace::take_events() {
            tracees.handle(tracee, event);
        }
    }
    tracees.take_trace()
}
