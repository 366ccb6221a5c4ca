//! Gives a command the signals that it would have in a terminal.

#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::Command;

/// A shell starts a background job with SIGINT and SIGQUIT ignored, and `nohup` does so with SIGHUP.
/// Every process inherits that, so a test that sends such a signal would otherwise wait in vain.
pub fn use_default_signals(command: &mut Command) {
    let reset = || {
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
            // SAFETY: the default action is no code of ours.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: `signal` may be called between `fork` and `exec`.
    unsafe { command.pre_exec(reset) };
}
