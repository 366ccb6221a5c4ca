//! The experiments that the rules can ask `clprobe doctor` to make.
//!
//! This crate does no I/O, so it cannot run an experiment. It returns a [`NextExperiment`] instead.
//! `doctor` makes the experiment, adds the result to the report as a trial, and runs the rules
//! again.

use clprobe_model::report::{Aim, Change};

/// The next experiment to make. Each experiment leaves a trial in the report, which keeps the rules
/// from asking for the same experiment twice.
#[derive(Debug)]
pub enum NextExperiment {
    /// Apply a change to workers (child processes that load drivers), and see whether it helps.
    Try {
        change: Change,
        /// What must happen for the change to count as having worked.
        aim: Aim,
        /// No evidence points to this change, so confirming it takes more runs.
        is_guess: bool,
    },
    /// Load the driver with this index in `Report::drivers` again, traced and with its debug log
    /// on.
    Trace(usize),
    /// Search for environment variables or library folders whose removal meets this aim.
    SearchEnvironment(Aim),
}
