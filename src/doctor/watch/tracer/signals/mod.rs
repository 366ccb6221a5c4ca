//! Makes signals act on a traced program as they would without a tracer.
//!
//! Linux differs in two ways: a signal that is ignored still interrupts a call (`restart`), and the
//! wrong thread may take a signal (`delivery`). A thread is changed only once one of those happens.

mod blocking;
mod calls;
mod delivery;
mod dispositions;
mod registers;
mod restart;
mod transfers;
mod waits;

use std::collections::HashMap;
use std::time::Instant;

use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{Entry, SignalInfo, Tracee};
use dispositions::Dispositions;
use restart::PendingCall;

#[derive(Default)]
pub struct Signals {
    calls: HashMap<Tracee, PendingCall>,
    /// For each thread, the last signal that its process has taken since its previous call.
    last_signals: HashMap<Tracee, i32>,
    /// The details of each signal that we have passed to a main thread, until it arrives.
    passed: HashMap<(Tracee, i32), SignalInfo>,
}

impl Signals {
    pub fn on_entry(&mut self, tracee: Tracee, entry: Entry) {
        self.update(tracee, |call| PendingCall::on_entry(call, tracee, entry));
    }

    pub fn on_exit(&mut self, tracee: Tracee, result: Result<u64, i32>) {
        let last_signal = self.last_signals.remove(&tracee);
        self.update(tracee, |call| call?.on_exit(result, last_signal));
    }

    /// Gives the signal to resume the thread with, or 0 if it has gone to another thread.
    pub fn on_signal(&mut self, tracee: Tracee, signal: i32) -> i32 {
        self.last_signals.extend(Process(tracee.0).threads().map(|it| (Tracee(it.0), signal)));
        if let Some(info) = self.passed.remove(&(tracee, signal))
            && tracee.signal_info().is_ok_and(|now| now.code() == libc::SI_TKILL)
        {
            let _ = tracee.set_signal_info(&info);
        } else if let Some((main, info)) = delivery::pass_to_main_thread(tracee) {
            self.passed.insert((main, signal), info);
            return 0;
        }
        if !Dispositions::of(Process(tracee.0)).ignores(signal) {
            self.on_interruption(tracee);
        }
        signal
    }

    /// For what would interrupt the thread without a tracer too, such as Ctrl-Z.
    pub fn on_interruption(&mut self, tracee: Tracee) {
        self.update(tracee, |call| call?.on_interruption());
    }

    /// The thread has ended, has become another program, or has been let go.
    pub fn forget(&mut self, tracee: Tracee) {
        self.calls.remove(&tracee);
        self.last_signals.remove(&tracee);
        self.passed.retain(|&(thread, _), _| thread != tracee);
    }

    /// Wakes the restarted calls whose time is up, and says when the next one's will be.
    pub fn check_deadlines(&mut self) -> Option<Instant> {
        self.calls.values_mut().filter_map(PendingCall::check_deadline).min()
    }

    /// Has every restarted call end as soon as it can do without us.
    pub fn abandon_restarts(&mut self) {
        self.calls.values_mut().for_each(PendingCall::abandon);
    }

    /// Whether a restarted call would end wrongly if we let go now.
    pub fn need_tracer(&self) -> bool {
        self.calls.values().any(PendingCall::needs_tracer)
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
}
