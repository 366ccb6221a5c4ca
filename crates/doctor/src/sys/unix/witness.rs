//! Tells a signal that was sent to our whole process group from one that was sent to clprobe alone.
//!
//! The user's command is in our process group, as it must be to share the terminal. So the command
//! receives Ctrl-C directly, and would get it twice if we passed it on. But the command does not
//! receive the SIGTERM of `docker stop`, which goes to clprobe alone. A signal does not say how it
//! was addressed.
//!
//! The *witness* is a third process in the group, which blocks those signals and does nothing else.
//! If a signal is pending in the witness too, it was sent to the group. clprobe asks by writing the
//! signal's number to a socket as one byte, and the witness answers with 0 or 1.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use clprobe_probe::sys::process::own_program;
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};

/// The argument that makes clprobe's executable run as a witness.
pub const ARGUMENT: &str = "__witness";
/// The witness's process name. `pkill clprobe` must miss the witness, or that signal would seem to
/// have reached the command.
const NAME: &std::ffi::CStr = c"signal-witness";
/// The timeout for an answer. The witness answers at once unless someone has stopped it.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// clprobe's connection to the witness process, which is killed when this is dropped.
pub struct Witness {
    child: Child,
    socket: UnixStream,
}

impl Witness {
    pub fn start(signals: &[Signal]) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(ANSWER_TIMEOUT))?;
        let blocked: SigSet = signals.iter().copied().collect();
        let mut command = own_program()?;
        command.arg0(&*NAME.to_string_lossy()).arg(ARGUMENT);
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        // SAFETY: between fork and exec, the hook makes one system call and allocates nothing.
        unsafe { command.pre_exec(move || Ok(blocked.thread_block()?)) };
        Ok(Self { child: command.spawn()?, socket })
    }

    /// Whether the witness has been sent this signal since the last question about it. This is
    /// false if the witness does not answer.
    pub fn take(&mut self, signal: Signal) -> bool {
        let mut answer = [0];
        let asked = self.socket.write_all(&[signal as u8]);
        asked.and_then(|()| self.socket.read_exact(&mut answer)).is_ok() && answer == [1]
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The entry point of the witness process, which ends when clprobe's end of the socket closes.
pub fn main() -> ! {
    let _ = nix::sys::prctl::set_name(NAME);
    let _ = answer_questions();
    std::process::exit(0)
}

fn answer_questions() -> io::Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    loop {
        let mut number = [0];
        socket.read_exact(&mut number)?;
        let signal = SigSet::from(Signal::try_from(i32::from(number[0]))?);
        let pending = SignalFd::with_flags(&signal, SfdFlags::SFD_NONBLOCK)?.read_signal()?;
        socket.write_all(&[pending.is_some().into()])?;
    }
}
