//! How much trouble one driver may cause before its remaining queries are skipped.

use std::collections::BTreeMap;

use clprobe_model::catalog::Param;
use clprobe_model::limits;
use clprobe_model::report::{Failure, Fault, FaultKind};

use crate::supervise::Interruption;

/// What one driver has cost so far, over all of its workers.
#[derive(Clone, Default)]
pub struct Allowance {
    /// One for each call that failed, however many devices it failed on.
    pub faults: Vec<Fault>,
    pub hangs: u32,
    /// By platform, since one process may hold several drivers.
    pub large_answer_bytes: BTreeMap<usize, usize>,
    /// Why a new worker could not get back to where its predecessor was.
    pub stopped_working: Option<Failure>,
    crashes: u32,
    hanging_queries: Vec<&'static Param>,
}

impl Allowance {
    /// The failure to record in place of making any further call.
    pub fn refusal(&self) -> Option<Failure> {
        let limits_reached = [
            (self.hangs >= limits::TIMEOUTS, "the driver hung too often"),
            (self.crashes >= limits::CRASHES, "the driver crashed too often"),
        ];
        let reached = limits_reached.iter().find(|(is_reached, _)| *is_reached);
        self.stopped_working.clone().or(reached.map(|(_, why)| Failure::skipped(why)))
    }

    pub(crate) fn size_refusal(&self, platform: usize) -> Option<Failure> {
        let is_past = *self.large_answer_bytes.get(&platform)? > limits::DRIVER_ANSWER_BYTES;
        is_past.then(|| Failure::skipped("the driver's answers are past the size limit"))
    }

    /// A query that hung on one device is not put to the next, which would cost another timeout.
    /// One that crashed is, since a new worker costs little and the next device may answer.
    pub fn has_hung(&self, param: &Param) -> bool {
        self.hanging_queries.contains(&param)
    }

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
