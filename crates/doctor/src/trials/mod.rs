//! Sets up `doctor`'s experiments, which change nothing on the machine.
//!
//! An experiment changes only what a *worker* starts with. A worker is a child process that loads
//! the OpenCL drivers. `setup` describes such a start, and `run` performs it. `fix`, `search`,
//! `trace` and `conflicts` are the kinds of experiment.
//!
//! Each experiment is recorded in the report as a [`Trial`], which holds what was observed. So a
//! saved report leads to the same verdict as the machine did.

pub(crate) mod conflicts;
mod fix;
pub mod run;
mod search;
pub(crate) mod setup;
pub mod trace;

use clprobe_findings::Lead;
use clprobe_model::report::Trial;
use run::Runner;

use super::experiment::minimize::{FEW_RUNS, MANY_RUNS};
use super::file_index::FileIndex;

/// Makes the experiment that the rules have asked for.
pub fn follow(runner: Runner, lead: Lead, files: &FileIndex) -> Trial {
    match lead {
        Lead::Try { change, aim, is_guess } => {
            fix::try_change(runner, change, aim, if is_guess { MANY_RUNS } else { FEW_RUNS })
        }
        Lead::Trace(driver) => trace::trace_driver(runner, driver, files),
        Lead::SearchEnvironment(aim) => search::search_environment(runner, aim),
    }
}
