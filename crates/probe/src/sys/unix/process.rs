//! Starts and kills worker processes on Unix, and sets up the worker's own side.
//!
//! Each worker leads a process group of its own, so that killing the group also kills whatever its
//! drivers have started.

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

/// The environment variable that lists the folders in which libraries are looked for.
pub const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

/// How often a worker checks that its parent is still alive.
const PARENT_CHECK: Duration = Duration::from_millis(20);

unsafe extern "C" {
    #[cfg_attr(any(target_os = "macos", target_os = "freebsd"), link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
}

/// A process group: a worker and whatever its drivers start.
pub struct Group(Pid);

impl Group {
    pub fn kill(&self) {
        let _ = killpg(self.0, Signal::SIGKILL);
    }
}

/// The command that starts this program again. `changes_user` says that it will run as another
/// user.
pub(crate) fn own_command(changes_user: bool) -> io::Result<Command> {
    // The other user may have no access to the folder that holds our executable.
    if changes_user { Ok(Command::new("/proc/self/exe")) } else { own_program() }
}

/// Starts a worker in a new process group. The channel is a socket, which the worker gets as its
/// standard input.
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

/// Prepares this process to load drivers, and returns its end of the channel.
///
/// The channel is moved off standard input, where a driver might read it. The worker exits when the
/// process `parent` does.
pub(crate) fn become_worker(parent: u32) -> io::Result<Channel> {
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    dup2_stdin(File::open("/dev/null")?)?;
    // A limit of one byte is too small for a core file, and on Linux it also keeps crash reporters
    // from running.
    let _ = setrlimit(Resource::RLIMIT_CORE, 1, 1);
    // Restore the default actions. Rust's handler would swallow a driver's raise(SIGSEGV). And if
    // SIGCHLD is ignored, the PoCL driver cannot tell whether its linker succeeded.
    for which in [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGCHLD] {
        // SAFETY: no handler is installed.
        unsafe { signal(which, SigHandler::SigDfl) }?;
    }
    // SAFETY: this is C's own `stdout`, and it gets no buffer.
    unsafe { libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IONBF, 0) };
    // A thread watches the parent. Linux's parent-death signal would not do, since it would spare
    // the children that a driver forks.
    std::thread::Builder::new().spawn(move || {
        while parent_id() == parent {
            std::thread::sleep(PARENT_CHECK);
        }
        exit_worker()
    })?;
    channel(socket.into())
}

/// Ends the worker and its group at once, without unloading drivers.
pub(crate) fn exit_worker() -> ! {
    // The output is closed first, so that the parent need not wait for a GPU driver's teardown.
    let _ = [libc::STDOUT_FILENO, libc::STDERR_FILENO].map(close);
    Group(Pid::this()).kill();
    // SAFETY: it takes a plain number.
    unsafe { libc::_exit(0) }
}

/// The name of the signal that ended a process.
pub fn signal_name(status: ExitStatus) -> Option<String> {
    let number = status.signal()?;
    Some(Signal::try_from(number).map_or(format!("signal {number}"), |known| known.to_string()))
}

/// The status as a shell gives it: the exit code, or 128 plus the signal's number.
#[cfg(target_os = "linux")]
pub fn status_as_number(status: ExitStatus) -> i64 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)).into()
}

/// The command that starts this program again.
///
/// Termux starts programs as `linker64 PROGRAM`, and some bundles do the same with `ld.so`. The
/// running executable is then the dynamic linker. The kernel's copy of the command line still has
/// the arguments that the linker consumed, and the last of those is the program. So the command
/// repeats those arguments.
pub fn own_program() -> io::Result<Command> {
    let line = std::fs::read("/proc/self/cmdline").unwrap_or_default();
    let words: Vec<_> = line.split(|&byte| byte == 0).skip(1).map(OsStr::from_bytes).collect();
    // `words` lacks the first argument, but ends with an empty word after the last NUL. So in the
    // usual case the two lengths are equal.
    let linker_word_count = words.len().saturating_sub(std::env::args_os().len());
    let mut command = Command::new(running_file()?);
    if let [options @ .., program] = &words[..linker_word_count] {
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
