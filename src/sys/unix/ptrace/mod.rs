//! Linux's `ptrace`, as far as watching system calls needs it.
//!
//! The usual wrappers take a signal as an enum, which has no place for the real-time signals. A
//! tracer has to pass those on too, so these take numbers.

mod rendezvous;

use std::ffi::{CString, c_int, c_long};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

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

/// Room for the general registers of x86-64 or AArch64. The kernel uses as many as there are.
pub type Registers = [u64; 34];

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

/// A signal, and how it came about.
pub struct SignalInfo(libc::siginfo_t);

impl SignalInfo {
    pub fn signal(&self) -> c_int {
        self.0.si_signo
    }

    /// An `SI_` value, or a `CLD_` value for SIGCHLD.
    pub fn code(&self) -> c_int {
        self.0.si_code
    }

    /// For SIGCHLD, the child.
    pub fn sender(&self) -> u32 {
        // SAFETY: the whole struct is initialised, so at worst the number means nothing.
        unsafe { self.0.si_pid() }.cast_unsigned()
    }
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
    pub fn interrupt(self) {
        // This and the next three fail only if it has been killed meanwhile, which is our next event.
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

    pub fn detach(self) {
        let _ = self.tell(libc::PTRACE_DETACH as _, 0);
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

    /// The signal that it has stopped with, which is SIGTRAP at a stop for anything else.
    pub fn signal_info(self) -> io::Result<SignalInfo> {
        // SAFETY: the struct is plain data, and is what the request fills.
        unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            self.request(libc::PTRACE_GETSIGINFO as _, 0, &raw mut info as _)
                .map(|()| SignalInfo(info))
        }
    }

    pub fn set_signal_info(self, info: &SignalInfo) -> io::Result<()> {
        // SAFETY: the request reads one such struct.
        unsafe { self.request(libc::PTRACE_SETSIGINFO as _, 0, &raw const info.0 as _) }
    }

    /// Sends a signal to this thread alone, which belongs to that process.
    pub fn send(self, process: u32, signal: c_int) -> io::Result<()> {
        // SAFETY: it takes plain numbers.
        let result = unsafe { libc::syscall(libc::SYS_tgkill, process, self.0, signal) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    pub fn registers(self) -> io::Result<Registers> {
        self.exchange_registers(libc::PTRACE_GETREGSET as _, [0; _])
    }

    pub fn set_registers(self, registers: Registers) -> io::Result<()> {
        self.exchange_registers(libc::PTRACE_SETREGSET as _, registers).map(drop)
    }

    fn exchange_registers(
        self,
        request: c_long,
        mut registers: Registers,
    ) -> io::Result<Registers> {
        let mut buffer = libc::iovec {
            iov_base: registers.as_mut_ptr().cast(),
            iov_len: size_of::<Registers>(),
        };
        // SAFETY: both requests expect an `iovec`, and this one describes a local array.
        unsafe { self.request(request, libc::NT_PRSTATUS as usize, &raw mut buffer as _) }?;
        Ok(registers)
    }
}

/// Takes every event that is waiting, since Linux offers the same thread first each time, and a busy
/// one would starve the others. `None` if no tracee is left.
///
/// A signal is lost unless its tracee is then resumed with it.
pub fn take_events() -> Option<Vec<(Tracee, Event)>> {
    let mut events = Vec::new();
    loop {
        let mut status = 0;
        // SAFETY: the pointer is to a local number.
        match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG | libc::__WALL) } {
            ..0 if events.is_empty() => return None,
            ..=0 => return Some(events),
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

/// A descriptor of our own for what a traced process has open. Linux can give one since release 5.6.
pub fn duplicate_descriptor(process: u32, descriptor: c_int) -> Option<OwnedFd> {
    let owned = |result: c_long| {
        // SAFETY: both calls below give a new descriptor, or else -1.
        (result >= 0).then(|| unsafe { OwnedFd::from_raw_fd(result as c_int) })
    };
    // SAFETY: it takes plain numbers.
    let process = owned(unsafe { libc::syscall(libc::SYS_pidfd_open, process, 0) })?;
    // SAFETY: it takes plain numbers.
    owned(unsafe { libc::syscall(libc::SYS_pidfd_getfd, process.as_raw_fd(), descriptor, 0) })
}

/// Whether running this file grants capabilities, as `setcap` arranges.
pub fn has_file_capabilities(file: &Path) -> bool {
    let Ok(file) = CString::new(file.as_os_str().as_bytes()) else { return false };
    let name = c"security.capability";
    // SAFETY: both are C strings, and with no buffer the call only gives the value's size.
    unsafe { libc::getxattr(file.as_ptr(), name.as_ptr(), std::ptr::null_mut(), 0) > 0 }
}
