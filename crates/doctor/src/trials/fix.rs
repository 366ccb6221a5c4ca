//! Sets up the experiments that try to cure the machine itself, as opposed to one program.
//!
//! An [`Aim`] says what the cure should achieve: either the test kernel passes on a given device,
//! or a new device appears. In each function, `runs` is the number of runs that must confirm a
//! result.

use clprobe_model::report::{Aim, Change, FaultKind, Step, Trial};

use super::run::{Choice, Runner};
use super::setup::Setup;
use crate::experiment::{Experiment, Goal};

/// Tries a change that a rule has proposed.
pub fn try_change(runner: Runner, change: Change, aim: Aim, runs: u32) -> Trial {
    let system = runner.setup();
    let trial = with_experiment(runner, &aim, runs, |experiment| {
        experiment.try_change(&change, &|setup, changes| {
            changes.iter().try_fold(setup, |setup, change| setup.with(change, &system))
        })
    });
    Trial { change, aim: Some(aim), ..trial }
}

/// Finds the smallest set of steps, from any one candidate, that is a cure.
pub fn find_steps(runner: Runner, candidates: &[Vec<Step>], aim: Aim, runs: u32) -> Trial {
    let system = runner.setup();
    let found = with_experiment(runner, &aim, runs, |experiment| {
        experiment.find_cure(candidates, &|setup, steps| {
            setup.with(&steps.iter().cloned().collect(), &system)
        })
    });
    Trial { change: found.parts.into_iter().collect(), aim: Some(aim), ..found.trial }
}

/// Builds the experiment for `aim`, and passes it to `perform`. The experiment borrows local data,
/// so it cannot be returned.
fn with_experiment<T>(
    runner: Runner,
    aim: &Aim,
    runs: u32,
    perform: impl FnOnce(Experiment) -> T,
) -> T {
    let report = runner.report;
    let devices: Vec<_> =
        report.device_summaries().iter().map(|device| runner.with_kernel(device)).collect();
    let failing = devices.iter().find(|device| aim.needs_kernel() && device.id == aim.device);
    // A hang is not confirmed by further runs. It has been seen twice, and each run of the control
    // would wait for the whole timeout again.
    let has_hung = report.loader.fault.iter().any(|fault| fault.kind == FaultKind::TimedOut)
        || failing.iter().flat_map(|device| &device.kernel).any(|kernel| kernel.has_hung());
    let goal = match aim.device {
        // If the loader does not list the device, this goal has no kernel, and no run gives an
        // answer.
        Some(_) => Goal::Kernel { device: failing.cloned().unwrap_or_default().into() },
        None => Goal::NewDevice { driver: aim.driver },
    };
    perform(Experiment {
        start: &|setup: &Setup, choice: Choice| runner.run(setup, choice),
        control: runner.setup(),
        devices: &devices,
        goal,
        runs: if has_hung { 0 } else { runs },
    })
}
