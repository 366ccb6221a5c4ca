//! Makes signals act on a traced program as they would without a tracer.
//!
//! Linux differs in two ways: a signal that is ignored still interrupts a call (`restart`), and the
//! wrong thread may take a signal (`delivery`). A thread is changed only once one of those happens.

mod blocking;
mod calls;
mod delivery;
mod registers;
mod restart;

use std::collections::HashMap;
use std::time::Instant;

use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{Entry, Tracee};
use restart::PendingCall;

#[derive(Default)]
pub struct Signals {
    calls: HashMap<Tracee, PendingCall>,
    /// The threads that have started a child, each with its own process.
    parents: HashMap<Tracee, Process>,
    /// The details of each signal that we have passed to a thread, until it arrives.
    passed: HashMap<(Tracee, i32), libc::siginfo_t>,
}

impl Signals {
    pub fn on_entry(&mut self, tracee: Tracee, entry: Entry) {
        self.update(tracee, |call| PendingCall::on_entry(call, tracee, entry));
    }

    pub fn on_exit(&mut self, tracee: Tracee, result: Result<u64, i32>) {
        self.update(tracee, |call| call?.on_exit(result));
    }

    /// Gives the signal to resume the thread with, or 0 if it has gone to another thread.
    pub fn on_signal(&mut self, tracee: Tracee, signal: i32) -> i32 {
        if let Some(info) = self.passed.remove(&(tracee, signal)) {
            let _ = tracee.set_signal_info(&info);
        } else if let (process, _) = Process(tracee.0).lineage()
            && let Some(owner) = self.other_owner(tracee, process, signal)
            && let Some(info) = delivery::pass_on(tracee, owner, process)
        {
            self.passed.insert((owner, signal), info);
            return 0;
        }
        if !delivery::is_ignored(Process(tracee.0), signal) {
            self.on_interruption(tracee);
        }
        signal
    }

    /// For what would interrupt the thread without a tracer too, such as Ctrl-Z.
    pub fn on_interruption(&mut self, tracee: Tracee) {
        self.update(tracee, |call| call?.on_interruption());
    }

    pub fn on_fork(&mut self, tracee: Tracee) {
        self.parents.entry(tracee).or_insert_with(|| Process(tracee.0).lineage().0);
    }

    /// The thread has ended, or has become another program.
    pub fn forget(&mut self, tracee: Tracee) {
        self.calls.remove(&tracee);
        self.parents.retain(|&thread, process| thread != tracee && process.0 != tracee.0);
        self.passed.retain(|&(thread, _), _| thread != tracee);
    }

    /// Ends the restarted calls whose time is up, and says when the next one's will be.
    pub fn check_deadlines(&mut self) -> Option<Instant> {
        self.calls.values_mut().filter_map(PendingCall::check_deadline).min()
    }

    /// Whether every thread can do without us. Those that cannot are told to hurry.
    pub fn prepare_to_let_go(&mut self) -> bool {
        self.calls.values_mut().for_each(PendingCall::hurry);
        !self.calls.values().any(PendingCall::has_changed_call)
    }

    fn update(
        &mut self,
        tracee: Tracee,
        step: impl FnOnce(Option<PendingCall>) -> Option<PendingCall>,
    ) {
        if let Some(call) = step(self.calls.remove(&tracee)) {
            self.calls.insert(tracee, call);
        }
    }

    /// The thread to which Linux offers this signal for the process, unless that is `taker`.
    fn other_owner(&self, taker: Tracee, process: Process, signal: i32) -> Option<Tracee> {
        match signal {
            libc::SIGCHLD if self.parents.contains_key(&taker) => None,
            libc::SIGCHLD => self.parents.iter().find(|(_, it)| **it == process).map(|(it, _)| *it),
            _ => Some(Tracee(process.0)).filter(|&main| main != taker),
        }
    }
}
