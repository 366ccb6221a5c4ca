//! Starting a worker, being one, and ending one.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigHandler, Signal, killpg, signal};
use nix::unistd::{Pid, close, dup2_stdin};

use crate::sys::{Channel, READ_WAIT};

/// The variable with the folders that libraries are looked for in.
pub const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

const PARENT_CHECK: Duration = Duration::from_millis(20);

unsafe extern "C" {
    #[cfg_attr(any(target_os = "macos", target_os = "freebsd"), link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
}

/// A worker and whatever its drivers start.
pub struct Group(Pid);

impl Group {
    pub fn kill(&self) {
        let _ = killpg(self.0, Signal::SIGKILL);
    }
}

/// The command that starts this program again.
pub(crate) fn own_command(changes_user: bool) -> io::Result<Command> {
    // The other user may have no access to the folder that we were started from.
    if changes_user { Ok(Command::new("/proc/self/exe")) } else { own_program() }
}

/// The channel reaches the worker as its standard input.
pub fn spawn(mut command: Command) -> io::Result<(Child, Group, Channel)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_read_timeout(Some(READ_WAIT))?;
    let child = command.stdin(OwnedFd::from(theirs)).process_group(0).spawn()?;
    let group = Group(Pid::from_raw(child.id().cast_signed()));
    Ok((child, group, channel(ours)?))
}

fn channel(socket: UnixStream) -> io::Result<Channel> {
    Ok(Channel { reader: Box::new(socket.try_clone()?), writer: Box::new(socket) })
}

/// Takes the channel out of drivers' way, and ties this process's life to `parent`'s.
pub(crate) fn become_worker(parent: u32) -> io::Result<Channel> {
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    dup2_stdin(File::open("/dev/null")?)?;
    // One byte is too little for a core file, and on Linux also keeps crash reporters away.
    let _ = setrlimit(Resource::RLIMIT_CORE, 1, 1);
    // Rust's handler would swallow a driver's raise(SIGSEGV). And where SIGCHLD is ignored, PoCL
    // cannot tell whether its linker succeeded.
    for which in [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGCHLD] {
        // SAFETY: no handler is installed.
        unsafe { signal(which, SigHandler::SigDfl) }?;
    }
    // SAFETY: this is C's own `stdout`, and it gets no buffer.
    unsafe { libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IONBF, 0) };
    // Linux's parent-death signal would spare the children that a driver forks.
    std::thread::Builder::new().spawn(move || {
        while parent_id() == parent {
            std::thread::sleep(PARENT_CHECK);
        }
        leave()
    })?;
    channel(socket.into())
}

/// Ends the worker and its group at once, without unloading drivers.
pub(crate) fn leave() -> ! {
    // Closed first, so that the parent need not wait for a GPU driver's teardown.
    let _ = [libc::STDOUT_FILENO, libc::STDERR_FILENO].map(close);
    Group(Pid::this()).kill();
    // SAFETY: it takes a plain number.
    unsafe { libc::_exit(0) }
}

/// The name of the signal that ended a process.
pub fn signal_name(status: ExitStatus) -> Option<String> {
    let number = status.signal()?;
    Some(Signal::try_from(number).map_or(format!("signal {number}"), |it| it.to_string()))
}

/// The status as a shell gives it: the exit code, or 128 and the signal's number.
#[cfg(target_os = "linux")]
pub fn status_as_number(status: ExitStatus) -> i64 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)).into()
}

/// Starts this program again.
///
/// Termux starts programs as `linker64 PROGRAM`, and some bundles do the same with `ld.so`. The
/// running file is then the linker, and the kernel's copy of the command line still has the words
/// that the linker took for itself. The last of those is the program.
pub fn own_program() -> io::Result<Command> {
    let line = std::fs::read("/proc/self/cmdline").unwrap_or_default();
    let words = Vec::from_iter(line.split(|&byte| byte == 0).skip(1).map(OsStr::from_bytes));
    let taken = words.len().saturating_sub(std::env::args_os().len());
    let mut command = Command::new(running_file()?);
    if let [options @ .., program] = &words[..taken] {
        command.args(options).arg(std::path::absolute(program)?);
    }
    Ok(command)
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn running_file() -> io::Result<PathBuf> {
    match std::env::current_exe() {
        Ok(path) if path.exists() => Ok(path),
        // An update has replaced the file. This link still leads to the one that is running.
        Ok(_) => Ok("/proc/self/exe".into()),
        // There is no /proc, but the kernel also leaves the path on the stack.
        // SAFETY: the entry is null, or a C string that lasts as long as the process.
        Err(error) => unsafe {
            let path = libc::getauxval(libc::AT_EXECFN) as *const libc::c_char;
            if path.is_null() {
                return Err(error);
            }
            std::path::absolute(OsStr::from_bytes(std::ffi::CStr::from_ptr(path).to_bytes()))
        },
    }
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
fn running_file() -> io::Result<PathBuf> {
    std::env::current_exe()
}
