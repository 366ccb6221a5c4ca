//! What a service manager or a container may have left us with.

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

/// Runs before Rust's start-up code, which ignores SIGPIPE, and opens `/dev/null` in place of a
/// closed stream. No later code can tell what they were, and a command that we start must get them.
#[used]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
static RECORD: extern "C" fn() = record;

extern "C" fn record() {
    for (stream, was_closed) in &WAS_CLOSED {
        // SAFETY: it takes plain numbers.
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

pub fn output_is_closed() -> bool {
    WAS_CLOSED[libc::STDOUT_FILENO as usize].1.load(Ordering::Relaxed)
}

/// A parent that ignores SIGCHLD passes that on. The system then discards each child's exit
/// status, so we could not tell how a worker died.
pub fn keep_exit_statuses() {
    // SAFETY: it takes plain numbers.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

/// Puts back what we started with, just before the user's program takes this process over.
pub(super) fn restore() {
    for (stream, _) in WAS_CLOSED.iter().filter(|(_, was)| was.load(Ordering::Relaxed)) {
        // SAFETY: it takes plain numbers, and the stream stays open until `exec` has succeeded.
        unsafe { libc::fcntl(*stream, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    for (signal, _) in WAS_IGNORED.iter().filter(|(_, was)| was.load(Ordering::Relaxed)) {
        // SAFETY: it takes plain numbers.
        unsafe { libc::signal(*signal, libc::SIG_IGN) };
    }
}

/// A terminal outlives the programs in it.
pub fn keep_window_open() {}
