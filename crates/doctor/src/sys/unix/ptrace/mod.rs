//! Linux's `ptrace`, as far as watching system calls needs it.
//!
//! The usual wrappers take a signal as an enum, which has no place for the real-time signals. A
//! tracer has to pass those on too, so these take numbers.

mod rendezvous;

use std::ffi::{c_int, c_long};
use std::io;

pub use rendezvous::Rendezvous;

const PTRACE_GET_SYSCALL_INFO: c_long = 0x420E;
const SYSCALL_STOP: c_int = libc::SIGTRAP | 0x80;
const STOP_SIGNALS: [c_int; 4] = [libc::SIGSTOP, libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];

/// One traced thread, by its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tracee(pub u32);

/// Why a tracee is waiting for us.
pub enum Event {
    /// With its status as a shell gives it: the exit code, or 128 and the signal's number.
    Exited(c_int),
    Syscall,
    /// It has become another program.
    Exec,
    /// This signal is on its way to it.
    Signal(c_int),
    /// Job control has stopped it, as after Ctrl-Z.
    GroupStop,
    /// It is new, has forked, or has been interrupted or continued.
    Other,
}

/// A system call as a tracee makes it.
#[derive(Clone, Copy)]
pub struct Entry {
    /// An `AUDIT_ARCH_` value, which says how calls are numbered.
    pub architecture: u32,
    pub number: u64,
    pub arguments: [u64; 6],
}

pub enum Syscall {
    Entry(Entry),
    /// The result, or the `errno`.
    Exit(Result<u64, i32>),
}

/// The kernel's `ptrace_syscall_info`, whose layout is the same on every processor.
#[repr(C)]
#[derive(Default)]
struct SyscallInfo {
    operation: u8,
    architecture: u32,
    pointers: [u64; 2],
    number_or_result: u64,
    arguments: [u64; 6],
}

impl Tracee {
    /// Where the request takes `data` for a pointer, it must point to what the request expects.
    unsafe fn request(self, request: c_long, address: usize, data: usize) -> io::Result<()> {
        // SAFETY: the caller vouches for any pointer.
        let result = unsafe { libc::syscall(libc::SYS_ptrace, request, self.0, address, data) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    fn tell(self, request: c_long, data: c_int) -> io::Result<()> {
        // SAFETY: no memory is involved in the requests that this is given.
        unsafe { self.request(request, 0, data as usize) }
    }

    /// Traces it and all that it starts. Unlike `PTRACE_ATTACH`, this sends it no SIGSTOP.
    pub fn seize(self) -> io::Result<()> {
        let options = libc::PTRACE_O_TRACESYSGOOD
            | libc::PTRACE_O_TRACECLONE
            | libc::PTRACE_O_TRACEFORK
            | libc::PTRACE_O_TRACEVFORK
            | libc::PTRACE_O_TRACEEXEC;
        self.tell(libc::PTRACE_SEIZE as _, options)?;
        self.interrupt();
        Ok(())
    }

    /// Wakes it as a signal would, and has it stop for us before it runs any more of its own code.
    fn interrupt(self) {
        // This and the next two fail only if it has been killed meanwhile, which is our next event.
        let _ = self.tell(libc::PTRACE_INTERRUPT as _, 0);
    }

    /// Runs it to its next system call, delivering this signal, or none for 0.
    pub fn resume(self, signal: c_int) {
        let _ = self.tell(libc::PTRACE_SYSCALL as _, signal);
    }

    /// Leaves it stopped until SIGCONT, as it would be without a tracer.
    pub fn listen(self) {
        let _ = self.tell(libc::PTRACE_LISTEN as _, 0);
    }

    /// The call that it has stopped in. Linux can tell since release 5.3.
    pub fn syscall(self) -> io::Result<Syscall> {
        let mut info = SyscallInfo::default();
        // SAFETY: the pointer is to a local struct of plain numbers, and goes with its size.
        unsafe { self.request(PTRACE_GET_SYSCALL_INFO, size_of_val(&info), &raw mut info as _) }?;
        let SyscallInfo { operation, architecture, number_or_result, arguments, .. } = info;
        let is_error = arguments[0].to_ne_bytes()[0] != 0;
        Ok(match operation {
            1 => Syscall::Entry(Entry { architecture, number: number_or_result, arguments }),
            _ if is_error => Syscall::Exit(Err((number_or_result as i32).wrapping_neg())),
            _ => Syscall::Exit(Ok(number_or_result)),
        })
    }
}

/// Takes every event that is waiting, since Linux offers the same thread first each time, and a busy
/// one would starve the others.
///
/// A signal is lost unless its tracee is then resumed with it.
pub fn take_events() -> Vec<(Tracee, Event)> {
    let mut events = Vec::new();
    loop {
        let mut status = 0;
        // SAFETY: the pointer is to a local number.
        match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG | libc::__WALL) } {
            ..=0 => return events,
            id => events.push((Tracee(id.cast_unsigned()), event_of(status))),
        }
    }
}

fn event_of(status: c_int) -> Event {
    match (status >> 16, libc::WSTOPSIG(status)) {
        _ if libc::WIFSIGNALED(status) => Event::Exited(128 + libc::WTERMSIG(status)),
        _ if !libc::WIFSTOPPED(status) => Event::Exited(libc::WEXITSTATUS(status)),
        (0, SYSCALL_STOP) => Event::Syscall,
        (0, signal) => Event::Signal(signal),
        (libc::PTRACE_EVENT_EXEC, _) => Event::Exec,
        (libc::PTRACE_EVENT_STOP, signal) if STOP_SIGNALS.contains(&signal) => Event::GroupStop,
        _ => Event::Other,
    }
}
