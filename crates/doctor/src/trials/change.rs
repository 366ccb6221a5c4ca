//! Tries changes to the system's setup, and says what the smallest that works brings.

use clprobe_model::known::DRIVERS;
use clprobe_model::report::{Aim, Change, DeviceSummary, FaultKind, Outcome, Trial, differences};

use super::minimize::{Answer, minimize};
use super::run::{NO_KERNEL, Run, Runner, one_of_each};

/// Minimises the candidates. If a change works, the devices that it gives get the test kernel.
pub fn try_candidates(runner: Runner, candidates: &[Vec<Change>], aim: Aim, runs: u32) -> Trial {
    let (system, before) = (runner.setup(), runner.report.device_summaries());
    // Each run without the change would wait for the same hang, which has been seen twice.
    let has_hung = runner.report.loader.fault.iter().any(|it| it.kind == FaultKind::TimedOut);
    let found = minimize(candidates, if has_hung { 0 } else { runs }, |changes| {
        let mut setup = system.clone().with(&merged(changes), &system)?;
        let Some(id) = aim.device else {
            return gives_device(&before, &runner.run(&setup, NO_KERNEL), &aim);
        };
        if !changes.is_empty() {
            // A cache may still hold the kernel from better days, and pass for a cure.
            let no_caches = DRIVERS.iter().flat_map(|driver| driver.no_cache);
            no_caches.for_each(|(name, value)| setup.set(name, Some(value)));
        }
        let device = before.iter().find(|device| device.id == Some(id))?;
        let choice = |all: &[_]| Vec::from_iter(device.counterpart(all).and_then(|it| it.id));
        runner.passes_kernel(&runner.run(&setup, &choice), id)
    });
    let mut trial = Trial { aim: Some(aim.clone()), ..Trial::default() };
    match found {
        Err(outcome) => trial.outcome = Some(outcome),
        Ok(changes) => {
            trial.change = merged(&changes);
            trial.began_to_work.extend(aim.device);
            let choice = |all: &[DeviceSummary]| one_of_each(&differences(all, &before).0);
            let run =
                system.clone().with(&trial.change, &system).map(|it| runner.run(&it, &choice));
            (trial.appeared, trial.lost) = differences(&run.unwrap_or_default().devices, &before);
            let has_held = aim.device.is_some() || !trial.appeared.is_empty();
            trial.outcome = Some(if has_held { Outcome::Worked } else { Outcome::NoAnswer });
        }
    }
    trial
}

fn gives_device(before: &[DeviceSummary], run: &Run, aim: &Aim) -> Answer {
    let (appeared, _) = differences(&run.devices, before);
    let is_sought =
        |device: &DeviceSummary| device.driver.zip(aim.driver).is_none_or(|(a, b)| a == b);
    run.is_answer().then(|| appeared.iter().any(is_sought))
}

/// Several removals as one change. Any other change is tried by itself.
pub fn merged(changes: &[Change]) -> Change {
    let mut all = changes.first().cloned().unwrap_or_default();
    for change in changes.iter().skip(1) {
        all.unset.extend_from_slice(&change.unset);
        all.without_folders.extend_from_slice(&change.without_folders);
    }
    all
}
