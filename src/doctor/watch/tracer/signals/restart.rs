//! Restarts the calls that only tracing has interrupted.
//!
//! Linux discards a signal that a process ignores, such as SIGCHLD or SIGWINCH. For a traced process
//! it does not, since the tracer may want to see it, and so the signal wakes a thread that is blocked
//! in a system call. Most calls then restart unnoticed. But `epoll_wait` fails with EINTR, and a
//! `write` to a full pipe gives a short count, on which `python -u` drops the rest of its text.
//!
//! So when such a call returns early, we replace its result with the kernel's own request for a
//! restart. The signal comes next. If it is one that the program would have noticed anyway, we put
//! the result back. Otherwise the call goes on: a wait is made again, and a transfer is made for the
//! bytes that are left, with the counts added up at the end. A new call has a new timeout, so we
//! keep the first one's deadline, and end the call ourselves at that time.

use std::io;
use std::time::Instant;

use super::blocking::{BlockingCall, Remainder};
use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{Entry, Registers, Tracee};

/// The kernel's private errors, which no program sees. They ask it to make the call again, the
/// second one only if no signal handler runs first.
const ERESTARTSYS: i32 = 512;
const ERESTARTNOHAND: i32 = 514;

/// A blocking call that a thread is in, from its entry until the program has its result.
pub struct PendingCall {
    tracee: Tracee,
    call: BlockingCall,
    started: Instant,
    /// The bytes that it has transferred.
    moved: u64,
    /// The registers with which it would have returned, if it has been restarted.
    original: Option<Registers>,
    /// The number of the call that we have asked for, until the thread has entered it.
    requested: Option<u64>,
    deadline: Option<Instant>,
    is_hurried: bool,
}

impl PendingCall {
    /// The call that the thread is in after this entry. `before` is the one that it was in.
    pub fn on_entry(before: Option<Self>, tracee: Tracee, entry: Entry) -> Option<Self> {
        if let Some(before) = before.filter(|it| it.requested == Some(entry.number)) {
            return Some(Self { requested: None, ..before });
        }
        Some(Self {
            tracee,
            call: BlockingCall::of(Process(tracee.0), entry)?,
            started: Instant::now(),
            moved: 0,
            original: None,
            requested: None,
            deadline: None,
            is_hurried: false,
        })
    }

    /// Gives it back if it goes on.
    pub fn on_exit(mut self, result: Result<u64, i32>) -> Option<Self> {
        self.moved += result.unwrap_or(0);
        let may_go_on = match result {
            Ok(1..) | Err(libc::EINTR) => !self.is_hurried,
            Err(ERESTARTSYS) => self.moved > 0 && !self.is_hurried,
            _ => false,
        };
        let Some(Remainder { transfer, timeout }) =
            may_go_on.then(|| self.call.remainder(self.moved)).flatten()
        else {
            if self.has_changed_call() {
                self.end(0);
            }
            return None;
        };
        match timeout {
            Some((duration, result)) if self.started.elapsed() >= duration => self.end(result),
            _ => {
                self.deadline = timeout.and_then(|(it, _)| self.started.checked_add(it));
                return self.restart(transfer).is_ok().then_some(self);
            }
        }
        None
    }

    /// Calls off a restart that has not begun. Gives it back if there is none.
    pub fn on_interruption(self) -> Option<Self> {
        if self.requested.is_none() {
            return Some(self);
        }
        self.end(-libc::EINTR);
        None
    }

    /// Whether the thread is in another call than the program made, and so cannot do without us.
    pub fn has_changed_call(&self) -> bool {
        self.original.is_some() && self.moved > 0
    }

    /// Has a transfer return at once, with the count so far.
    pub fn hurry(&mut self) {
        if self.has_changed_call() && !self.is_hurried {
            (self.is_hurried, self.deadline) = (true, Some(Instant::now()));
        }
    }

    /// Wakes the thread if its time is up, or else says when that will be.
    pub fn check_deadline(&mut self) -> Option<Instant> {
        if self.requested.is_some() {
            return None;
        }
        self.deadline.take_if(|it| *it <= Instant::now()).inspect(|_| self.tracee.interrupt());
        self.deadline
    }

    fn restart(&mut self, transfer: Option<(u64, [u64; 5])>) -> io::Result<()> {
        let (processor, mut registers) = (self.call.processor(), self.tracee.registers()?);
        self.original.get_or_insert(registers);
        self.requested = Some(transfer.map_or(self.call.number, |(number, _)| number));
        if let Some((number, arguments)) = transfer {
            processor.set_call(&mut registers, number, arguments);
        }
        // The kernel looks for the request only on its way to deliver a signal, and there may be none.
        self.tracee.interrupt();
        processor.set_result(self.tracee, registers, (-ERESTARTNOHAND).into())
    }

    /// Returns to the program with the count of bytes, or with this result if none has moved.
    fn end(&self, result: i32) {
        let processor = self.call.processor();
        // Both requests fail only if it has been killed meanwhile.
        let Ok(mut registers) = self.tracee.registers() else { return };
        if let Some(original) = &self.original {
            processor.restore(&mut registers, original);
        }
        let result = if self.moved > 0 { self.moved.cast_signed() } else { result.into() };
        let _ = processor.set_result(self.tracee, registers, result);
    }
}
