//! Starts the user's own program on Windows, for `clprobe run` and `clprobe doctor`.

use std::ffi::{OsStr, OsString};
use std::io;
use std::process::Command;

use super::signals::SignalRelay;

/// Builds a command whose program is found as `cmd.exe` would find it: in the current folder and
/// then on `PATH`, with any extension in `PATHEXT`. The standard library adds only `.exe`, and
/// skips the current folder.
pub fn command(program: &OsStr, arguments: &[OsString]) -> Command {
    let here = std::env::current_dir().unwrap_or_default();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::iter::once(here.clone()).chain(std::env::split_paths(&path));
    let file = which::which_in(program, std::env::join_paths(folders).ok(), &here);
    let mut command = Command::new(file.unwrap_or_else(|_| program.into()));
    command.args(arguments);
    command
}

/// Waits for the command and exits with its exit code, since Windows cannot replace a process as
/// `exec` does. This returns only if the command does not start.
pub fn become_command(command: &mut Command) -> io::Error {
    // Ctrl-C reaches both processes, and what it does is for the command to decide.
    let _relay = SignalRelay::start();
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
