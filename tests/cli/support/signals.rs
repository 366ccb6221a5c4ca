//! Starts a command with the default handling of signals, as it would have in a terminal.

#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::Command;

/// Resets the signals that tests send to their default actions, in the command.
///
/// A shell starts a background job with SIGINT and SIGQUIT ignored, and `nohup` does so with
/// SIGHUP. Every descendant inherits that. If the tests were started that way, a test that sends
/// such a signal would wait in vain.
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
