//! Makes signals act on a traced program as they would without a tracer.
//!
//! Linux differs in two ways: a signal that is ignored still interrupts a call (`restart`), and the
//! wrong thread may take a signal (`delivery`). A thread is changed only once one of those happens.

mod blocking;
mod calls;
mod delivery;
mod dispositions;
mod history;
mod registers;
mod restart;
mod transfers;
mod waits;

use std::collections::HashMap;
use std::time::Instant;

use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{Entry, SignalInfo, Tracee};
use dispositions::Dispositions;
use history::History;
use restart::PendingCall;

#[derive(Default)]
pub struct Signals {
    calls: HashMap<Tracee, PendingCall>,
    history: History,
    /// The details of each signal that we have passed to a main thread, until it arrives.
    passed: HashMap<(Tracee, i32), SignalInfo>,
}

impl Signals {
    pub fn on_entry(&mut self, tracee: Tracee, entry: Entry) {
        update(&mut self.calls, tracee, |call| PendingCall::on_entry(call, tracee, entry));
    }

    pub fn on_exit(&mut self, tracee: Tracee, process: Process, result: Result<u64, i32>) {
        let was_woken = || self.history.was_woken_by_ignored_signal(tracee, process);
        update(&mut self.calls, tracee, |call| call?.on_exit(result, was_woken));
        self.history.record_return(tracee);
    }

    /// Gives the signal to resume the thread with, or 0 if it has gone to another thread.
    ///
    /// A profiler's timer comes here thousands of times a second, so `/proc` is read only if needed.
    pub fn on_signal(&mut self, tracee: Tracee, process: Process, signal: i32) -> i32 {
        let Ok(info) = tracee.signal_info() else { return signal };
        self.history.record_signal(process, &info);
        if let Some(original) = self.passed.remove(&(tracee, signal))
            && info.code() == libc::SI_TKILL
        {
            let _ = tracee.set_signal_info(&original);
        } else if tracee.0 != process.0 && delivery::pass_to_main_thread(process, &info) {
            self.passed.insert((Tracee(process.0), signal), info);
            return 0;
        }
        if self.calls.get(&tracee).is_some_and(PendingCall::awaits_restart)
            && !Dispositions::of(Process(tracee.0)).ignores(signal)
        {
            self.on_interruption(tracee);
        }
        signal
    }

    /// For what would interrupt the thread without a tracer too, such as Ctrl-Z.
    pub fn on_interruption(&mut self, tracee: Tracee) {
        update(&mut self.calls, tracee, |call| call?.on_interruption());
    }

    /// The thread has ended, has become another program, or has been let go.
    pub fn forget(&mut self, tracee: Tracee) {
        self.calls.remove(&tracee);
        self.history.forget(tracee);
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
}

/// Replaces the call that a thread is in, or removes it if `step` gives none.
fn update(
    calls: &mut HashMap<Tracee, PendingCall>,
    tracee: Tracee,
    step: impl FnOnce(Option<PendingCall>) -> Option<PendingCall>,
) {
    if let Some(call) = step(calls.remove(&tracee)) {
        calls.insert(tracee, call);
    }
}
