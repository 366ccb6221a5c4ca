//! Gives the main thread the signals that it would have got without a tracer.
//!
//! Linux offers a signal for a whole process to its main thread first. Programs count on that: Python
//! acts on Ctrl-C only when its main thread wakes. But under a tracer, any thread that leaves a stop
//! takes whatever signal is waiting, and the main thread sleeps on. So we pass the signal to it.

use super::dispositions::Dispositions;
use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{SignalInfo, Tracee};

/// Those that `kill`, a terminal or `alarm` sends to a whole process. The kernel aims others, such as
/// SIGPIPE, at a thread. Those of job control act as they are sent, and so cannot be sent again.
const FOR_A_PROCESS: [i32; 8] = [
    libc::SIGALRM,
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGWINCH,
];

/// Sends the signal that `taker` has stopped with to its main thread, if that is where its handler
/// belongs. Gives that thread, and the details that must be put back when the signal arrives.
pub fn pass_to_main_thread(taker: Tracee) -> Option<(Tracee, SignalInfo)> {
    // A negative code marks a signal that a program may have aimed at one thread.
    let info = taker.signal_info().ok().filter(|info| info.code() >= 0)?;
    let (main, _) = Process(taker.0).lineage();
    let is_for_main = match info.signal() {
        // Linux offers this one to the thread that started the child.
        libc::SIGCHLD => main.children().contains(&Process(info.sender())),
        signal => FOR_A_PROCESS.contains(&signal),
    };
    let is_passed = is_for_main
        && main.0 != taker.0
        && Dispositions::of(main).would_run_handler(info.signal())
        && Tracee(main.0).send(main.0, info.signal()).is_ok();
    is_passed.then_some((Tracee(main.0), info))
}
