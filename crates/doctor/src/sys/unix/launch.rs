//! Starts the user's own program on Unix, for `clprobe run` and `clprobe doctor`.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Builds a command that starts as it would from the shell that started clprobe.
///
/// The `pre_exec` hook restores the inherited streams and signals. Having a hook also makes the
/// standard library use `execvp`, which hands a script without a `#!` line to `sh`, as a shell
/// does.
pub fn command(program: &OsStr, arguments: &[OsString]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    // SAFETY: between fork and exec, the hook only reads atomics and makes system calls.
    unsafe {
        command.pre_exec(|| {
            super::inherited::restore();
            Ok(())
        })
    };
    command
}

/// Replaces this process with the command, so that signals, the terminal and the exit status are
/// the command's own. This returns only if the `exec` fails.
pub fn become_command(command: &mut Command) -> io::Error {
    command.exec()
}
