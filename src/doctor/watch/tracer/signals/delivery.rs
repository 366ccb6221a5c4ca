//! What a signal means to a thread, and which thread would have got it without a tracer.
//!
//! Linux gives a signal for a whole process to its main thread, and SIGCHLD to the thread that started
//! the child. Programs count on that: Python acts on Ctrl-C only when its main thread wakes. But under
//! a tracer, any thread that leaves a stop takes whatever signal is waiting, and the main thread
//! sleeps on. So we pass such a signal to the thread that it was meant for.

use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::Tracee;

const IGNORED_BY_DEFAULT: [i32; 4] = [libc::SIGCHLD, libc::SIGCONT, libc::SIGURG, libc::SIGWINCH];

/// Those that `kill`, a terminal, a child or `alarm` sends to a whole process. The kernel aims the
/// others, such as SIGPIPE and SIGPROF, at a thread.
const FOR_A_PROCESS: [i32; 11] = [
    libc::SIGALRM,
    libc::SIGCHLD,
    libc::SIGCONT,
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGTSTP,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGWINCH,
];

pub fn is_ignored(thread: Process, signal: i32) -> bool {
    let field = thread.fields("status");
    is_in(&field("SigIgn:"), signal)
        || (IGNORED_BY_DEFAULT.contains(&signal) && !is_in(&field("SigCgt:"), signal))
}

/// Sends `owner` the signal that `taker` has stopped with, if it would have run its handler there.
/// Gives the signal's details, which must be put back when it arrives.
pub fn pass_on(taker: Tracee, owner: Tracee, process: Process) -> Option<libc::siginfo_t> {
    // A negative code marks a signal that a program may have aimed at one thread.
    let info = taker.signal_info().ok().filter(|info| info.si_code >= 0)?;
    let (signal, field) = (info.si_signo, Process(owner.0).fields("status"));
    let would_handle = FOR_A_PROCESS.contains(&signal)
        && is_in(&field("SigCgt:"), signal)
        && !is_in(&field("SigBlk:"), signal)
        && !field("State:").starts_with('Z');
    (would_handle && owner.send(process.0, signal).is_ok()).then_some(info)
}

/// `set` is a mask as `/proc` prints it.
fn is_in(set: &str, signal: i32) -> bool {
    u128::from_str_radix(set, 16).is_ok_and(|mask| mask >> (signal - 1) & 1 != 0)
}
