//! `doctor`'s experiments, which change nothing on the machine.
//!
//! Each is recorded as an observation, so that a saved report reaches the same verdict.

mod change;
pub(crate) mod conflicts;
pub(crate) mod minimize;
pub mod run;
mod search;
pub(crate) mod setup;
pub mod trace;

use change::try_candidates;
use clprobe_findings::Lead;
use clprobe_model::report::Trial;
use minimize::{FEW_RUNS, MANY_RUNS};
use run::Runner;

use super::file_index::FileIndex;

/// Makes the experiment that the rules have asked for.
pub fn follow(runner: Runner, lead: Lead, files: &FileIndex) -> Trial {
    match lead {
        Lead::Try { change, aim, is_guess } => {
            let runs = if is_guess { MANY_RUNS } else { FEW_RUNS };
            let trial = try_candidates(runner, &[vec![*change.clone()]], aim, runs);
            Trial { change: *change, ..trial }
        }
        Lead::Trace(driver) => trace::trace_driver(runner, driver, files),
        Lead::SearchEnvironment(aim) => search::search_environment(runner, aim),
    }
}
