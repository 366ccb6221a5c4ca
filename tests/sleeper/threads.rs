//! Signals for a process whose other threads make system calls all the time.

use std::process::{Command, Stdio};
use std::sync::Barrier;
use std::sync::atomic::{AtomicI32, Ordering};
use std::thread::{sleep, spawn};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use nix::unistd::{getpid, getppid, gettid};

use crate::TIMEOUT;

const ROUNDS: usize = 20;
/// A thread that is starting may take a signal even without a tracer.
static STARTED: Barrier = Barrier::new(3);

/// The sender of the last signal as its handler saw it, or -1 if that did not run on the main thread.
static SENDER: AtomicI32 = AtomicI32::new(0);

extern "C" fn note_sender(_: i32, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: the kernel gives the details, and each signal that we handle has a sender.
    let sender = unsafe { (*info).si_pid() };
    SENDER.store(if gettid() == getpid() { sender } else { -1 }, Ordering::SeqCst);
}

pub fn start_busy_threads() {
    for _ in 0..2 {
        spawn(|| {
            STARTED.wait();
            loop {
                let _ = getppid();
            }
        });
    }
    STARTED.wait();
}

/// Says how many of the signals reached the main thread with their true sender.
pub fn run(case: &str) -> Option<String> {
    let (signal, script) = match case {
        "ctrl-c" => (Signal::SIGINT, "read -r _; kill -INT $PPID"),
        "ctrl-z" => (Signal::SIGTSTP, "read -r _; kill -TSTP $PPID"),
        "child" => (Signal::SIGCHLD, "read -r _"),
        _ => return None,
    };
    let handler = SigHandler::SigAction(note_sender);
    // SAFETY: the handler only makes system calls and stores a number.
    unsafe { sigaction(signal, &SigAction::new(handler, SaFlags::empty(), SigSet::empty())) }
        .unwrap();
    start_busy_threads();
    let arrives = |_: &usize| {
        let mut child =
            Command::new("sh").args(["-c", script]).stdin(Stdio::piped()).spawn().unwrap();
        drop(child.stdin.take());
        while SENDER.load(Ordering::SeqCst) == 0 {
            sleep(TIMEOUT / 20);
        }
        child.wait().unwrap();
        SENDER.swap(0, Ordering::SeqCst).cast_unsigned() == child.id()
    };
    Some(format!("{} of {ROUNDS}", (0..ROUNDS).filter(arrives).count()))
}
