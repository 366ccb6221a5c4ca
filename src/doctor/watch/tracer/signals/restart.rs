//! Restarts the calls that only tracing has interrupted.
//!
//! Linux discards a signal that a process ignores, such as SIGCHLD or SIGWINCH. For a traced process
//! it does not, since the tracer may want to see it, and so the signal wakes a thread that is blocked
//! in a system call. Most calls then restart unnoticed. But `epoll_wait` fails with EINTR, and a
//! `write` to a full pipe gives a short count, on which `python -u` drops the rest of its text.
//!
//! So when an ignored signal has ended such a call, we replace its result with the kernel's own request
//! for a restart. A *wait* is made again as it was. That starts its timeout anew, so we keep the first
//! deadline, and wake the thread ourselves at that time. A *transfer* is made for the bytes that are
//! left, and at its end the program gets its own registers back, with the sum of the counts.

use std::io;
use std::time::Instant;

use super::blocking::{BlockingCall, Remainder};
use super::transfers::Transfer;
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
    restart: Option<Restart>,
}

struct Restart {
    /// The registers with which the call would first have returned.
    original: Registers,
    remainder: Remainder,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The thread takes its signals, and then enters the call again.
    Requested,
    Running,
    /// We have woken the thread, to end the call.
    Ending,
}

impl PendingCall {
    /// The call that the thread is in after this entry. `before` is the one that it was in.
    pub fn on_entry(before: Option<Self>, tracee: Tracee, entry: Entry) -> Option<Self> {
        if let Some(Self { call, started, restart: Some(restart), .. }) = before
            && entry.number == restart.remainder.transfer().map_or(call.number, |it| it.number)
        {
            let restart = Some(Restart { stage: Stage::Running, ..restart });
            return Some(Self { tracee, call, started, restart });
        }
        let call = BlockingCall::of(Process(tracee.0), entry)?;
        Some(Self { tracee, call, started: Instant::now(), restart: None })
    }

    /// Gives it back if it goes on.
    pub fn on_exit(
        self,
        result: Result<u64, i32>,
        was_woken_by_ignored_signal: impl FnOnce() -> bool,
    ) -> Option<Self> {
        let moved = self.transfer().map_or(0, |it| it.moved_before) + result.unwrap_or(0);
        let is_cut_short = match result {
            Ok(1..) => self.call.next_bytes(moved).is_some(),
            Err(libc::EINTR) => true,
            Err(ERESTARTSYS) => moved > 0,
            _ => false,
        };
        let is_between_buffers = self.transfer().is_some_and(|it| result == Ok(it.length));
        let is_ending = self.restart.as_ref().is_some_and(|it| it.stage == Stage::Ending);
        if is_cut_short
            && !is_ending
            && (is_between_buffers || was_woken_by_ignored_signal())
            && let Some(remainder) = self.call.remainder(moved, self.started)
        {
            return self.request(remainder).ok();
        }
        match (&self.restart.as_ref()?.remainder, result) {
            (Remainder::Transfer(transfer), _) => self.return_with(transfer.total(result)),
            (Remainder::Wait(Some(expiry)), Err(libc::EINTR)) if is_ending => {
                self.return_with(expiry.result.into())
            }
            (Remainder::Wait(_), _) => {}
        }
        None
    }

    /// Calls off a restart that has not begun. Gives it back if there is none.
    pub fn on_interruption(self) -> Option<Self> {
        if !self.awaits_restart() {
            return Some(self);
        }
        self.return_with(
            self.transfer().map_or((-libc::EINTR).into(), |it| it.moved_before.cast_signed()),
        );
        None
    }

    /// Wakes the thread if its time is up, or else says when that will be.
    pub fn check_deadline(&mut self) -> Option<Instant> {
        let Restart { remainder: Remainder::Wait(Some(expiry)), stage: Stage::Running, .. } =
            *self.restart.as_ref()?
        else {
            return None;
        };
        if expiry.deadline > Instant::now() {
            return Some(expiry.deadline);
        }
        self.wake();
        None
    }

    /// A transfer then gives its count so far, and a wait is left with the kernel's timeout.
    pub fn abandon(&mut self) {
        match &mut self.restart {
            Some(Restart { remainder: Remainder::Transfer(_), stage: Stage::Running, .. }) => {
                self.wake()
            }
            Some(Restart { remainder: Remainder::Wait(expiry), stage: Stage::Running, .. }) => {
                *expiry = None
            }
            _ => {}
        }
    }

    pub fn awaits_restart(&self) -> bool {
        self.restart.as_ref().is_some_and(|it| it.stage == Stage::Requested)
    }

    pub fn needs_tracer(&self) -> bool {
        self.restart.as_ref().is_some_and(|it| !matches!(it.remainder, Remainder::Wait(None)))
    }

    fn transfer(&self) -> Option<&Transfer> {
        self.restart.as_ref()?.remainder.transfer()
    }

    fn request(self, remainder: Remainder) -> io::Result<Self> {
        let (processor, mut registers) = (self.call.processor(), self.tracee.registers()?);
        let original = self.restart.as_ref().map_or(registers, |it| it.original);
        if let Some(transfer) = remainder.transfer() {
            processor.set_call(&mut registers, transfer.number, transfer.arguments);
        }
        // The kernel looks for the request only on its way to deliver a signal, and there may be none.
        self.tracee.interrupt();
        processor.set_result(self.tracee, registers, (-ERESTARTNOHAND).into())?;
        Ok(Self { restart: Some(Restart { original, remainder, stage: Stage::Requested }), ..self })
    }

    fn wake(&mut self) {
        self.restart.iter_mut().for_each(|it| it.stage = Stage::Ending);
        self.tracee.interrupt();
    }

    fn return_with(&self, result: i64) {
        // Both requests fail only if the thread has been killed meanwhile.
        if let (Some(restart), Ok(mut registers)) = (&self.restart, self.tracee.registers()) {
            self.call.processor().restore(&mut registers, &restart.original);
            let _ = self.call.processor().set_result(self.tracee, registers, result);
        }
    }
}
