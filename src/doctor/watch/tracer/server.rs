//! The tracer's own process, and its event loop.

use std::io::{self, BufWriter, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Instant;

use nix::poll::{PollFd, PollFlags, ppoll};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::SignalFd;

use super::tracees::Tracees;
use crate::doctor::watch::trace::Trace;
use crate::sys::ptrace::{self, Tracee};

pub fn main() -> ! {
    let trace = follow().unwrap_or_else(Trace::refused);
    let mut output = BufWriter::new(io::stdout().lock());
    let _ = serde_json::to_writer(&mut output, &trace).map(|()| output.flush());
    std::process::exit(0)
}

fn follow() -> io::Result<Trace> {
    // SIGCHLD announces a tracee's event. SIGTERM must not end us while we hold a tracee's signal.
    let awaited = Signal::SIGCHLD | Signal::SIGTERM;
    SigSet::thread_block(&awaited)?;
    let (signals, mut control) = (SignalFd::new(&awaited)?, socket(io::stdout())?);
    let mut tracees = Tracees::new();
    attach()?;
    while let Some(events) = ptrace::take_events() {
        for (tracee, event) in events {
            tracees.handle(tracee, event);
        }
        if tracees.must_let_go && tracees.signals.prepare_to_let_go() {
            break;
        }
        let timeout = tracees.signals.check_deadlines().map(|it| (it - Instant::now()).into());
        let mut sources =
            [signals.as_fd(), control.as_fd()].map(|it| PollFd::new(it, PollFlags::POLLIN));
        let _ = ppoll(&mut sources, timeout, None);
        let [has_signal, has_request] = sources.map(|it| it.any() == Some(true));
        if has_signal && let Ok(Some(signal)) = signals.read_signal() {
            tracees.must_let_go |= signal.ssi_signo == Signal::SIGTERM as u32;
        }
        // A byte from clprobe asks us to finish if we have seen OpenCL. The end of the stream, which
        // its death brings too, asks us to finish now.
        if has_request {
            tracees.must_let_go |=
                control.read_exact(&mut [0]).is_err() || tracees.have_loaded_opencl();
        }
    }
    Ok(tracees.into_trace())
}

fn socket(stream: impl AsFd) -> io::Result<UnixStream> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

fn attach() -> io::Result<()> {
    let (mut rendezvous, mut id) = (socket(io::stdin())?, [0; 4]);
    rendezvous.read_exact(&mut id)?;
    Tracee(u32::from_ne_bytes(id)).seize()?;
    rendezvous.shutdown(Shutdown::Both)
}
