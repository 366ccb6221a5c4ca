//! A wrapper for the parts of Linux's `ptrace` that are needed to watch system calls.
//! `watch::tracer` is built on it.
//!
//! The usual wrappers take a signal as an enum, which cannot hold the real-time signals. A tracer
//! has to pass those on too, so these functions take signal numbers.

mod rendezvous;

use std::ffi::{c_int, c_long};
use std::io;

pub use rendezvous::Rendezvous;

const PTRACE_GET_SYSCALL_INFO: c_long = 0x420E;
/// The `operation` of a [`SyscallInfo`] for a call that is being entered.
const SYSCALL_INFO_ENTRY: u8 = 1;
/// The stop signal that marks a system call when `PTRACE_O_TRACESYSGOOD` is set.
const SYSCALL_STOP: c_int = libc::SIGTRAP | 0x80;
const STOP_SIGNALS: [c_int; 4] = [libc::SIGSTOP, libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];

/// One traced thread, by its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tracee(pub u32);

/// Why a tracee has stopped or ended.
pub enum Event {
    /// The tracee has ended. The status is as a shell gives it: the exit code, or 128 plus the
    /// signal's number.
    Exited(c_int),
    /// The tracee is entering or leaving a system call.
    Syscall,
    /// The tracee has started another program with `exec`.
    Exec,
    /// This signal is about to be delivered to the tracee.
    Signal(c_int),
    /// Job control has stopped the tracee, as after Ctrl-Z.
    GroupStop,
    /// The tracee is new, has forked, or has been interrupted or continued.
    Other,
}

/// A system call that a tracee is entering.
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
    /// Makes a `ptrace` request.
    ///
    /// # Safety
    /// If the request takes `data` as a pointer, that must point to what the request expects.
    unsafe fn request(self, request: c_long, address: usize, data: usize) -> io::Result<()> {
        // SAFETY: the caller vouches for any pointer.
        let result = unsafe { libc::syscall(libc::SYS_ptrace, request, self.0, address, data) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    /// Makes a request whose `data` is a plain number.
    fn request_with_number(self, request: c_long, data: c_int) -> io::Result<()> {
        // SAFETY: no memory is involved in the requests that this is given.
        unsafe { self.request(request, 0, data as usize) }
    }

    /// Starts to trace this thread, and all threads and processes that it creates. Unlike
    /// `PTRACE_ATTACH`, this sends no SIGSTOP.
    pub fn seize(self) -> io::Result<()> {
        let options = libc::PTRACE_O_TRACESYSGOOD
            | libc::PTRACE_O_TRACECLONE
            | libc::PTRACE_O_TRACEFORK
            | libc::PTRACE_O_TRACEVFORK
            | libc::PTRACE_O_TRACEEXEC;
        self.request_with_number(libc::PTRACE_SEIZE as _, options)?;
        self.interrupt();
        Ok(())
    }

    /// Wakes the tracee as a signal would, and makes it stop for us before it runs any more of its
    /// own code.
    fn interrupt(self) {
        // This request, like those in `resume` and `listen`, fails only if the tracee has been
        // killed meanwhile. The next event reports that.
        let _ = self.request_with_number(libc::PTRACE_INTERRUPT as _, 0);
    }

    /// Runs the tracee to its next system call. `signal` is delivered to it, unless that is 0.
    pub fn resume(self, signal: c_int) {
        let _ = self.request_with_number(libc::PTRACE_SYSCALL as _, signal);
    }

    /// Leaves the tracee stopped until SIGCONT, as it would be without a tracer.
    pub fn listen(self) {
        let _ = self.request_with_number(libc::PTRACE_LISTEN as _, 0);
    }

    /// The system call in which the tracee has stopped. This needs Linux 5.3 or later.
    pub fn syscall(self) -> io::Result<Syscall> {
        let mut info = SyscallInfo::default();
        // SAFETY: the pointer is to a local struct of plain numbers, and goes with its size.
        unsafe { self.request(PTRACE_GET_SYSCALL_INFO, size_of_val(&info), &raw mut info as _) }?;
        let SyscallInfo { operation, architecture, number_or_result, arguments, .. } = info;
        // The kernel's struct ends with a union. On entry, that holds the call's number and
        // arguments. On exit it holds the result, and then one byte that marks an error.
        let is_error = arguments[0].to_ne_bytes()[0] != 0;
        Ok(if operation == SYSCALL_INFO_ENTRY {
            Syscall::Entry(Entry { architecture, number: number_or_result, arguments })
        } else if is_error {
            Syscall::Exit(Err((number_or_result as i32).wrapping_neg()))
        } else {
            Syscall::Exit(Ok(number_or_result))
        })
    }
}

/// Takes every event that is waiting. Linux offers the same thread first each time, so taking only
/// one event would let a busy thread starve the others.
///
/// After an [`Event::Signal`], the signal is lost unless the tracee is resumed with it.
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

/// Decodes a status from `waitpid`.
fn event_of(status: c_int) -> Event {
    if libc::WIFSIGNALED(status) {
        return Event::Exited(128 + libc::WTERMSIG(status));
    }
    if !libc::WIFSTOPPED(status) {
        return Event::Exited(libc::WEXITSTATUS(status));
    }
    let ptrace_event = status >> 16;
    match (ptrace_event, libc::WSTOPSIG(status)) {
        (0, SYSCALL_STOP) => Event::Syscall,
        (0, signal) => Event::Signal(signal),
        (libc::PTRACE_EVENT_EXEC, _) => Event::Exec,
        (libc::PTRACE_EVENT_STOP, signal) if STOP_SIGNALS.contains(&signal) => Event::GroupStop,
        _ => Event::Other,
    }
}
