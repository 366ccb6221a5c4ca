//! Counts the trouble that one driver causes, and says when its remaining queries should be
//! skipped.
//!
//! Each crash costs a new worker process, and each hang costs a whole timeout. Without limits, a
//! driver that fails on every query would make an inventory take far too long.

use std::collections::BTreeMap;

use clprobe_model::catalog::Param;
use clprobe_model::limits;
use clprobe_model::report::{Failure, Fault, FaultKind};

use crate::supervise::Interruption;

/// The crashes, hangs and oversized answers of one driver so far, over all of its workers.
#[derive(Clone, Default)]
pub struct FaultBudget {
    /// One fault for each call that crashed or hung, however many devices it did so on.
    pub faults: Vec<Fault>,
    pub hangs: u32,
    /// The bytes that unusually long answers have taken, by the index of the platform. They are
    /// counted by platform because one process may hold several drivers.
    pub large_answer_bytes: BTreeMap<usize, usize>,
    /// Set if a new worker could not get back to the state that the previous worker had.
    pub stopped_working: Option<Failure>,
    /// The number of different calls that crashed.
    crashes: u32,
    hanging_queries: Vec<&'static Param>,
}

impl FaultBudget {
    /// If a limit has been reached, returns the failure to record in place of making another call.
    pub fn refusal(&self) -> Option<Failure> {
        if self.stopped_working.is_some() {
            self.stopped_working.clone()
        } else if self.hangs >= limits::TIMEOUTS {
            Some(Failure::skipped("the driver hung too often"))
        } else if self.crashes >= limits::CRASHES {
            Some(Failure::skipped("the driver crashed too often"))
        } else {
            None
        }
    }

    /// Like [`Self::refusal`], for the limit on the total size of this platform's answers.
    pub(crate) fn size_refusal(&self, platform: usize) -> Option<Failure> {
        let is_past = *self.large_answer_bytes.get(&platform)? > limits::DRIVER_ANSWER_BYTES;
        is_past.then(|| Failure::skipped("the driver's answers are past the size limit"))
    }

    /// Whether the query for `param` has hung on any platform or device.
    ///
    /// A query that hung on one device is not repeated on the next, which would cost another
    /// timeout. A query that crashed is repeated, since a new worker costs little and the next
    /// device may answer.
    pub fn has_hung(&self, param: &Param) -> bool {
        self.hanging_queries.contains(&param)
    }

    /// Counts an interrupted call against the limits. `query` is the parameter that was being asked
    /// for, if the call was a query.
    pub(crate) fn charge(&mut self, interruption: Interruption, query: Option<&'static Param>) {
        if !matches!(interruption, Interruption::Fault(_)) {
            self.stopped_working = Some(Failure::from(&interruption));
        }
        let Some(fault) = interruption.into_fault() else { return };
        let is_repeat =
            self.faults.iter().any(|old| (&old.call, old.kind) == (&fault.call, fault.kind));
        match fault.kind {
            FaultKind::Crashed if is_repeat => {}
            FaultKind::Crashed => self.crashes += 1,
            FaultKind::TimedOut => {
                self.hangs += 1;
                self.hanging_queries.extend(query);
            }
        }
        if !is_repeat {
            self.faults.push(fault);
        }
    }
}
