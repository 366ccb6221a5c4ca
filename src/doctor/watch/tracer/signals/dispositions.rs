//! What each signal would do to a thread, as `/proc` shows it.

use crate::doctor::watch::procfs::Process;

const IGNORED_BY_DEFAULT: [i32; 4] = [libc::SIGCHLD, libc::SIGCONT, libc::SIGURG, libc::SIGWINCH];

/// Each number is a mask, whose lowest bit is for signal 1.
pub struct Dispositions {
    ignored: u64,
    caught: u64,
    blocked: u64,
    pending: u64,
    has_ended: bool,
}

impl Dispositions {
    pub fn of(thread: Process) -> Self {
        let field = thread.fields("status");
        let mask = |label| u64::from_str_radix(&field(label), 16).unwrap_or(0);
        Self {
            ignored: mask("SigIgn:"),
            caught: mask("SigCgt:"),
            blocked: mask("SigBlk:"),
            pending: mask("SigPnd:") | mask("ShdPnd:"),
            has_ended: field("State:").starts_with('Z'),
        }
    }

    pub fn ignores(&self, signal: i32) -> bool {
        has(self.ignored, signal)
            || (IGNORED_BY_DEFAULT.contains(&signal) && !has(self.caught, signal))
    }

    pub fn blocks(&self, signal: i32) -> bool {
        has(self.blocked, signal)
    }

    pub fn would_run_handler(&self, signal: i32) -> bool {
        has(self.caught & !self.blocked, signal) && !self.has_ended
    }

    /// The signals that wait for the thread or its process, and that it does not block.
    pub fn deliverable(&self) -> Vec<i32> {
        (1..=64).filter(|&signal| has(self.pending & !self.blocked, signal)).collect()
    }
}

fn has(mask: u64, signal: i32) -> bool {
    (1..=64).contains(&signal) && mask >> (signal - 1) & 1 != 0
}
