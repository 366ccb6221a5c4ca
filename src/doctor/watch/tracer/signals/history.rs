//! Tells which signal has woken a thread.
//!
//! That signal usually still waits for the thread. But if it was for the whole process, another
//! thread may have taken it. That one has then either stopped with it, or has been resumed by us.

use std::collections::HashMap;
use std::time::Instant;

use super::dispositions::Dispositions;
use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{SignalInfo, Tracee};

/// Each goes to the thread that caused it. A Java runtime causes SIGSEGV all the time.
const FOR_ONE_THREAD: [i32; 8] = [
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGPIPE,
    libc::SIGPROF,
    libc::SIGSEGV,
    libc::SIGTRAP,
    libc::SIGVTALRM,
];

#[derive(Default)]
pub struct History {
    /// When each process last took each signal.
    taken: HashMap<Process, HashMap<i32, Instant>>,
    /// When each thread last returned from a system call.
    returns: HashMap<Tracee, Instant>,
}

impl History {
    pub fn record_signal(&mut self, process: Process, info: &SignalInfo) {
        if may_be_for_any_thread(info) {
            self.taken.entry(process).or_default().insert(info.signal(), Instant::now());
        }
    }

    pub fn record_return(&mut self, tracee: Tracee) {
        self.returns.insert(tracee, Instant::now());
    }

    pub fn forget(&mut self, tracee: Tracee) {
        self.taken.remove(&Process(tracee.0));
        self.returns.remove(&tracee);
    }

    pub fn was_woken_by_ignored_signal(&self, tracee: Tracee, process: Process) -> bool {
        let dispositions = Dispositions::of(Process(tracee.0));
        let mut signals = dispositions.deliverable();
        if signals.is_empty() {
            let stops = process.threads().flat_map(|other| Tracee(other.0).signal_info());
            let held = stops.filter(may_be_for_any_thread).map(|it| it.signal());
            signals.extend(held.filter(|&signal| !dispositions.blocks(signal)));
        }
        if signals.is_empty() {
            let recent =
                self.taken.get(&process).into_iter().flatten().filter(|&(&signal, time)| {
                    Some(time) > self.returns.get(&tracee) && !dispositions.blocks(signal)
                });
            signals.extend(recent.max_by_key(|&(_, time)| time).map(|(signal, _)| signal));
        }
        !signals.is_empty() && signals.into_iter().all(|signal| dispositions.ignores(signal))
    }
}

fn may_be_for_any_thread(info: &SignalInfo) -> bool {
    info.code() != libc::SI_TKILL && !FOR_ONE_THREAD.contains(&info.signal())
}
