//! The signals that the program sends to itself.

use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

use nix::sys::signal::{SigHandler, Signal, kill, raise, signal};
use nix::unistd::getpid;

use crate::TIMEOUT;

/// It never stops, so a call whose timeout begins again with each signal never returns. Under a
/// tracer, a signal for the process wakes the main thread, and is often taken by its sender.
pub fn start_hail() {
    // SAFETY: it installs no handler.
    unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) }.unwrap();
    let started = Instant::now();
    spawn(move || {
        for ignored in [Signal::SIGCHLD, Signal::SIGHUP, Signal::SIGCONT].into_iter().cycle() {
            kill(getpid(), ignored).unwrap();
            sleep(TIMEOUT / 20);
            to_main_thread(Signal::SIGWINCH);
            sleep(TIMEOUT / 20);
            if started.elapsed() > Duration::from_secs(60) {
                print!("the call never returned");
                std::process::exit(1);
            }
        }
    });
}

fn handle(handled: Signal) {
    extern "C" fn do_nothing(_: i32) {}
    // SAFETY: the handler touches nothing.
    unsafe { signal(handled, SigHandler::Handler(do_nothing)) }.unwrap();
}

pub fn raise_on_another_thread(handled: Signal) {
    handle(handled);
    spawn(move || while raise(handled).is_ok() {});
}

/// Installs a handler, and has the signal sent again and again, since one may come before the call.
pub fn handle_soon(handled: Signal, send: fn(Signal)) {
    handle(handled);
    spawn(move || {
        loop {
            sleep(TIMEOUT);
            send(handled);
        }
    });
}

/// As a C program does. Rust's runtime ignores the signal.
pub fn die_of_broken_pipes() {
    // SAFETY: it installs no handler.
    unsafe { signal(Signal::SIGPIPE, SigHandler::SigDfl) }.unwrap();
}

pub fn to_main_thread(signal: Signal) {
    let id = getpid().as_raw();
    // SAFETY: it takes plain numbers.
    unsafe { libc::syscall(libc::SYS_tgkill, id, id, signal as i32) };
}

pub fn queue(signal: Signal) {
    let value = libc::sigval { sival_ptr: std::ptr::null_mut() };
    // SAFETY: the pointer is only passed on as a number.
    unsafe { libc::sigqueue(getpid().as_raw(), signal as i32, value) };
}
