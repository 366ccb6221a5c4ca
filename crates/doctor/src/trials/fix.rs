//! Sets up the experiments that try to cure the machine itself.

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

/// Finds the fewest steps of any candidate that are a cure.
pub fn find_steps(runner: Runner, candidates: &[Vec<Step>], aim: Aim, runs: u32) -> Trial {
    let system = runner.setup();
    let found = with_experiment(runner, &aim, runs, |experiment| {
        experiment.find_cure(candidates, &|setup, steps| {
            setup.with(&steps.iter().cloned().collect(), &system)
        })
    });
    Trial { change: found.parts.into_iter().collect(), aim: Some(aim), ..found.trial }
}

fn with_experiment<T>(
    runner: Runner,
    aim: &Aim,
    runs: u32,
    make: impl FnOnce(Experiment) -> T,
) -> T {
    let report = runner.report;
    let devices: Vec<_> =
        report.device_summaries().iter().map(|it| runner.with_kernel(it)).collect();
    let failing = devices.iter().find(|device| aim.device.is_some() && device.id == aim.device);
    // Each run of the control would wait for the same hang, which has been seen twice.
    let has_hung = report.loader.fault.iter().any(|fault| fault.kind == FaultKind::TimedOut)
        || failing.iter().flat_map(|it| &it.kernel).any(|kernel| kernel.has_hung());
    let goal = match aim.device {
        // If the loader does not list the device, this goal has no kernel, and no run gives an answer.
        Some(_) => Goal::Kernel { device: failing.cloned().unwrap_or_default().into() },
        None => Goal::NewDevice { driver: aim.driver },
    };
    make(Experiment {
        start: &|setup: &Setup, choice: Choice| runner.run(setup, choice),
        control: runner.setup(),
        devices: &devices,
        goal,
        runs: if has_hung { 0 } else { runs },
    })
}
