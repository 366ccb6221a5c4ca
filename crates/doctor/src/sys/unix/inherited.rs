//! Deals with the unusual state that clprobe can inherit from a service manager or a container:
//! closed standard streams and ignored signals.
//!
//! clprobe and Rust's runtime both change that state. This module records the original state, so
//! that a command which clprobe starts for the user can be given it back.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};

/// The standard streams, each with whether it was closed when we started.
static WAS_CLOSED: [(c_int, AtomicBool); 3] = [
    (libc::STDIN_FILENO, AtomicBool::new(false)),
    (libc::STDOUT_FILENO, AtomicBool::new(false)),
    (libc::STDERR_FILENO, AtomicBool::new(false)),
];
/// The signals whose disposition we change, each with whether it was ignored when we started.
static WAS_IGNORED: [(c_int, AtomicBool); 2] =
    [(libc::SIGCHLD, AtomicBool::new(false)), (libc::SIGPIPE, AtomicBool::new(false))];

/// Makes [`record_initial_state`] run before Rust's start-up code. That code ignores SIGPIPE, and
/// opens `/dev/null` in place of a closed stream, so no later code could tell what was inherited.
#[used]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
static RECORD: extern "C" fn() = record_initial_state;

extern "C" fn record_initial_state() {
    for (stream, was_closed) in &WAS_CLOSED {
        // SAFETY: the call takes plain numbers.
        was_closed.store(unsafe { libc::fcntl(*stream, libc::F_GETFD) } < 0, Ordering::Relaxed);
    }
    for (signal, was_ignored) in &WAS_IGNORED {
        was_ignored.store(is_ignored(*signal), Ordering::Relaxed);
    }
}

pub(super) fn is_ignored(signal: c_int) -> bool {
    // SAFETY: the struct is plain data, and with no new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Whether clprobe was started with its standard output closed.
pub fn output_is_closed() -> bool {
    WAS_CLOSED[libc::STDOUT_FILENO as usize].1.load(Ordering::Relaxed)
}

/// Resets SIGCHLD to its default action.
///
/// If our parent ignores SIGCHLD, we inherit that. The system then discards each child's exit
/// status, so we could not tell how a worker died.
pub fn keep_exit_statuses() {
    // SAFETY: the call takes plain numbers.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

/// Restores the inherited state. This is called just before the `exec` of the user's program.
pub(super) fn restore() {
    for (stream, _) in WAS_CLOSED.iter().filter(|(_, was)| was.load(Ordering::Relaxed)) {
        // SAFETY: the call takes plain numbers, and the stream stays open until `exec` has
        // succeeded.
        unsafe { libc::fcntl(*stream, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    for (signal, _) in WAS_IGNORED.iter().filter(|(_, was)| was.load(Ordering::Relaxed)) {
        // SAFETY: the call takes plain numbers.
        unsafe { libc::signal(*signal, libc::SIG_IGN) };
    }
}

/// Does nothing, because a Unix terminal stays open after a program has ended.
pub fn keep_window_open() {}
