//! Gives the main thread the signals that it would have got without a tracer.
//!
//! Linux offers a signal for a whole process to its main thread first. Programs count on that: Python
//! acts on Ctrl-C only when its main thread wakes. But under a tracer, any thread that leaves a stop
//! takes whatever signal is waiting, and the main thread sleeps on. So we pass the signal to it.

use super::dispositions::Dispositions;
use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{SignalInfo, Tracee};

/// Those that `kill`, a terminal or `alarm` sends to a whole process. The kernel aims others, such as
/// SIGPIPE, at a thread.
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

/// Takes a signal that another thread has received, and sends it to the main thread if that one
/// would have got it without a tracer. True if it was sent.
pub fn pass_to_main_thread(main: Process, info: &SignalInfo) -> bool {
    let is_for_main = match info.signal() {
        // A negative code marks a signal that a program may have aimed at one thread.
        _ if info.code() < 0 => false,
        // Linux offers this one to the thread that started the child.
        libc::SIGCHLD => main.children().contains(&Process(info.sender())),
        // To send Ctrl-Z again would discard a SIGCONT that has followed it.
        libc::SIGTSTP => !Dispositions::of(main).deliverable().contains(&libc::SIGCONT),
        signal => FOR_A_PROCESS.contains(&signal),
    };
    is_for_main
        && Dispositions::of(main).would_run_handler(info.signal())
        && Tracee(main.0).send(main.0, info.signal()).is_ok()
}
