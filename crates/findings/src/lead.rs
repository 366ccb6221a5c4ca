//! The experiments that the rules can ask `doctor` for.

use clprobe_model::report::{Aim, Change};

/// An experiment that the rules ask for. Each leaves a trial in the report, so that it is asked for once.
#[derive(Debug)]
pub enum Lead {
    /// A guess has nothing that points to it, so it takes more runs to confirm.
    Try {
        change: Change,
        aim: Aim,
        is_guess: bool,
    },
    /// Run this driver again, traced and with its debug log on.
    Trace(usize),
    SearchEnvironment(Aim),
}
