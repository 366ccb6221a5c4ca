//! Starting the user's own program.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// A command that starts as it would from the shell that started us.
///
/// With a hook, the standard library starts it through `execvp`, which like a shell hands a script
/// without a `#!` line to `sh`.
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

/// Replaces this process, so that signals, the terminal and the exit status are the command's own.
/// It returns only if that fails.
pub fn become_command(command: &mut Command) -> io::Error {
    command.exec()
}
