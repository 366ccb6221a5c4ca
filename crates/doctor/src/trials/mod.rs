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

use clprobe_findings::NextExperiment;
use clprobe_model::report::Trial;
use run::Runner;

use super::experiment::minimize::{FEW_RUNS, MANY_RUNS};
use super::file_index::FileIndex;

/// Makes the experiment that the rules have asked for.
pub fn run_experiment(runner: Runner, experiment: NextExperiment, files: &FileIndex) -> Trial {
    match experiment {
        NextExperiment::Try { change, aim, is_guess } => {
            fix::try_change(runner, change, aim, if is_guess { MANY_RUNS } else { FEW_RUNS })
        }
        NextExperiment::Trace(driver) => trace::trace_driver(runner, driver, files),
        NextExperiment::SearchEnvironment(aim) => search::search_environment(runner, aim),
    }
}
