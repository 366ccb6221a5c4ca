//! Sets up the experiments that try to cure the machine itself.

use clprobe_model::report::{Aim, Change, DeviceSummary, FaultKind, Step, Trial};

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
    let (report, devices) = (runner.report, runner.report.device_summaries());
    let failing = devices.iter().find(|device| aim.device.is_some() && device.id == aim.device);
    let failing = failing.map(|device| runner.with_kernel(device));
    // Each run of the control would wait for the same hang, which has been seen twice.
    let has_hung = report.loader.fault.iter().any(|fault| fault.kind == FaultKind::TimedOut)
        || failing.iter().flat_map(|it| &it.kernel).any(|kernel| kernel.has_hung());
    let has_killed_loader =
        |driver: usize| report.loader.fault.is_some() && !report.drivers[driver].faults.is_empty();
    let goal = match (aim.device, aim.driver) {
        // No worker lists a device that only its driver alone gives, so there is then no answer.
        (Some(_), _) => Goal::Kernel { device: failing.unwrap_or(DeviceSummary::default()).into() },
        (None, Some(driver)) if has_killed_loader(driver) => Goal::Survives { driver },
        (None, driver) => Goal::NewDevice { driver },
    };
    make(Experiment {
        start: &|setup: &Setup, choice: Choice| runner.run(setup, choice),
        control: runner.setup(),
        devices: &devices,
        goal,
        runs: if has_hung { 0 } else { runs },
    })
}
