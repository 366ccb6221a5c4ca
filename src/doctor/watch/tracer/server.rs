//! The tracer's own process, and its event loop.

use std::io::{self, BufWriter, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Instant;

use nix::poll::{PollFd, PollFlags, ppoll};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::SignalFd;

use super::tracees::Tracees;
use crate::doctor::watch::trace::Trace;
use crate::sys::ptrace::{self, Tracee};

struct Server {
    tracees: Tracees,
    signals: SignalFd,
    has_tracees: bool,
}

pub fn main() -> ! {
    let Ok(control) = socket(io::stdout()) else { std::process::exit(1) };
    match Server::attach() {
        Ok(server) => server.run(&control),
        Err(error) => report(&control, &Trace::refused(error)),
    }
    std::process::exit(0)
}

fn socket(stream: impl AsFd) -> io::Result<UnixStream> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

fn report(control: &UnixStream, trace: &Trace) {
    let _ = serde_json::to_writer(BufWriter::new(control), trace);
    let _ = control.shutdown(Shutdown::Write);
}

impl Server {
    fn attach() -> io::Result<Self> {
        // SIGCHLD announces a tracee's event. SIGTERM must not end us while a tracee needs us.
        let awaited = Signal::SIGCHLD | Signal::SIGTERM;
        SigSet::thread_block(&awaited)?;
        let server =
            Self { tracees: Tracees::new(), signals: SignalFd::new(&awaited)?, has_tracees: true };
        let (mut rendezvous, mut id) = (socket(io::stdin())?, [0; 4]);
        rendezvous.read_exact(&mut id)?;
        Tracee(u32::from_ne_bytes(id)).seize()?;
        rendezvous.shutdown(Shutdown::Both).map(|()| server)
    }

    fn run(mut self, mut control: &UnixStream) {
        // A byte from clprobe asks us to finish if we have seen OpenCL. The end of the stream, which
        // its death brings too, asks us to finish now.
        while self.has_tracees && !self.tracees.must_let_go {
            if self.serve(Some(control.as_fd()))
                && (control.read_exact(&mut [0]).is_err() || self.tracees.have_loaded_opencl())
            {
                break;
            }
        }
        report(control, &self.tracees.take_trace());
        // A process in the background may be in a call that we have restarted.
        while self.has_tracees && self.tracees.signals.need_tracer() {
            if self.tracees.must_let_go {
                self.tracees.signals.abandon_restarts();
            }
            if self.tracees.signals.need_tracer() {
                self.serve(None);
            }
        }
    }

    /// Waits for events or a deadline, and deals with them. True if there is a request to be read.
    fn serve(&mut self, requests: Option<BorrowedFd>) -> bool {
        let timeout = self.tracees.signals.check_deadlines().map(|it| (it - Instant::now()).into());
        let sources = [self.signals.as_fd()].into_iter().chain(requests);
        let mut sources = Vec::from_iter(sources.map(|it| PollFd::new(it, PollFlags::POLLIN)));
        let _ = ppoll(&mut sources, timeout, None);
        let is_ready = |place| sources.get(place).and_then(PollFd::any) == Some(true);
        if is_ready(0)
            && let Ok(Some(signal)) = self.signals.read_signal()
        {
            self.tracees.must_let_go |= signal.ssi_signo == Signal::SIGTERM as u32;
        }
        let events = ptrace::take_events();
        self.has_tracees = events.is_some();
        for (tracee, event) in events.into_iter().flatten() {
            self.tracees.handle(tracee, event);
        }
        is_ready(1)
    }
}
