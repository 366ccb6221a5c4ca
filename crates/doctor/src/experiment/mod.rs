//! The one engine for experiments: it decides whether a change to a worker's setup is a cure.
//!
//! An experiment has two arms. The control is a worker with the setup that has the fault, and the
//! other arm is a worker with that setup and a change. Nothing else may differ between them. A change
//! has worked if the [`Goal`] is met with it and is not met without it, several times over.
//!
//! The fixes that the rules propose, the search of the environment, conflicts between drivers, and the
//! differences between a program and clprobe all go through here. No other code gives a trial the
//! outcome `worked`. The engine starts no process itself, so its tests can give it a simulated machine.

mod goal;
pub(crate) mod minimize;
#[cfg(test)]
mod tests;

use clprobe_model::known::DRIVERS;
use clprobe_model::report::{DeviceId, DeviceSummary, KernelRun, Outcome, Trial, differences};
pub use goal::Goal;
use minimize::{Answer, minimize};

use crate::trials::run::{Choice, Run, one_of_each};
use crate::trials::setup::Setup;

/// Starts a worker with a setup, and runs the test kernel on the chosen devices.
pub type Start<'a> = &'a (dyn Fn(&Setup, Choice) -> Run + Sync);

/// Applies some parts of a change to the control. `None` if no worker can be given them.
pub type Apply<'a, Part> = &'a (dyn Fn(Setup, &[Part]) -> Option<Setup> + Sync);

pub struct Experiment<'a> {
    pub start: Start<'a>,
    /// The setup without any change.
    pub control: Setup,
    /// The devices that the control is known to give. A change must not make a `kernel` of theirs worse.
    pub devices: &'a [DeviceSummary],
    pub goal: Goal,
    /// How many runs must confirm a result. Half of them are of the control. It is 0 for a fault that
    /// is a hang, and the run that showed the hang is then the only control.
    pub runs: u32,
}

/// What an experiment has shown.
pub struct Conclusion<Part> {
    /// The smallest change that worked. It is empty if none did.
    pub parts: Vec<Part>,
    /// The outcome, with the devices that were gained and lost.
    pub trial: Trial,
}

impl Experiment<'_> {
    /// Finds the smallest part of any candidate that meets the goal and costs no device.
    pub fn find_cure<Part: Clone + Sync>(
        self,
        candidates: &[Vec<Part>],
        apply: Apply<Part>,
    ) -> Conclusion<Part> {
        self.seek(candidates, apply, false)
    }

    /// Tries one change. If it meets the goal at the cost of a device, the trial names that device.
    /// It is then no cure, but the user may prefer it to the fault.
    pub fn try_change<Part: Clone + Sync>(self, change: Part, apply: Apply<Part>) -> Trial {
        self.seek(&[vec![change]], apply, true).trial
    }

    /// The opposite of a cure. The control meets the goal, and this finds the parts that spoil it.
    pub fn find_culprits<Part: Clone + Sync>(
        self,
        candidates: &[Vec<Part>],
        apply: Apply<Part>,
    ) -> Conclusion<Part> {
        let spoils = |parts: &[Part]| {
            let run = self.run(&apply(self.control.clone(), parts)?);
            self.goal.is_met(self.devices, &run).map(|is_met| !is_met)
        };
        Conclusion::of(minimize(candidates, self.runs, spoils))
    }

    fn seek<Part: Clone + Sync>(
        mut self,
        candidates: &[Vec<Part>],
        apply: Apply<Part>,
        may_cost_devices: bool,
    ) -> Conclusion<Part> {
        self.rule_out_caches();
        let works = |parts: &[Part]| {
            let setup = apply(self.control.clone(), parts)?;
            let run = self.run(&setup);
            let is_met = self.goal.is_met(self.devices, &run)?;
            // Kernels are slow, so the other devices get one only once the goal is met.
            let is_free = || match self.devices.iter().any(has_worked) {
                true => self.lost_in(&self.run_on_all(&setup)).is_empty(),
                false => self.lost_in(&run).is_empty(),
            };
            Some(is_met && (may_cost_devices || parts.is_empty() || is_free()))
        };
        let mut conclusion = Conclusion::of(minimize(candidates, self.runs, works));
        if conclusion.trial.has(Outcome::Worked) {
            let changed = apply(self.control.clone(), &conclusion.parts);
            if changed.and_then(|it| self.record_effects(&it, &mut conclusion.trial)) != Some(true)
            {
                return Conclusion::of(Err(Outcome::NoAnswer));
            }
        }
        conclusion
    }

    /// A driver caches the kernels that it has compiled. A cache may still hold the test kernel from
    /// better days, and a change that merely leads to that cache would pass for a cure. So both arms
    /// go without caches. But if that alone makes the kernel pass, the cache is what is at fault, and
    /// both arms keep it.
    fn rule_out_caches(&mut self) {
        // Without runs of the control, the changed arm must match the run that showed the fault.
        if self.runs == 0 || !matches!(self.goal, Goal::Kernel { .. }) {
            return;
        }
        let mut uncached = self.control.clone();
        for (name, value) in DRIVERS.iter().flat_map(|driver| driver.no_cache) {
            uncached.set(name, Some(value));
        }
        if self.goal.is_met(self.devices, &self.run(&uncached)) == Some(false) {
            self.control = uncached;
        }
    }

    fn run(&self, setup: &Setup) -> Run {
        (self.start)(setup, &|listed| self.goal.kernels(listed))
    }

    /// The test kernel also runs on the devices that have appeared, and on the hardware that worked.
    fn run_on_all(&self, setup: &Setup) -> Run {
        (self.start)(setup, &|listed| -> Vec<DeviceId> {
            let (mut others, _) = differences(listed, self.devices);
            for working in self.devices.iter().filter(|device| has_worked(device)) {
                others.extend(stand_ins(working, listed).cloned());
            }
            [self.goal.kernels(listed), one_of_each(&others)].concat()
        })
    }

    /// Makes one more run, and notes all that the change does. The answer is whether the goal was met.
    fn record_effects(&self, changed: &Setup, trial: &mut Trial) -> Answer {
        let run = self.run_on_all(changed);
        trial.appeared = differences(&run.devices, self.devices).0;
        trial.lost = self.lost_in(&run);
        if let Goal::Kernel { device } = &self.goal {
            trial.began_to_work.extend(device.id);
            let kernel = device.counterpart(&run.devices).and_then(|it| it.kernel.clone());
            trial.kernel = kernel.filter(|kernel| !kernel.passed);
        }
        self.goal.is_met(self.devices, &run)
    }

    /// The control's devices that are gone or have stopped working. A device is not lost while another
    /// driver serves the same hardware as well.
    fn lost_in(&self, run: &Run) -> Vec<DeviceSummary> {
        let (gone, _) = differences(self.devices, &run.devices);
        let is_lost = |device: &&DeviceSummary| {
            let is_gone = gone.iter().any(|it| it.id == device.id);
            let is_replaced = run
                .devices
                .iter()
                .any(|other| other.is_same_hardware(device) && !device.does_better_than(other));
            (is_gone || device.worse_run(&run.devices).is_some()) && !is_replaced
        };
        let lost = self.devices.iter().filter(is_lost);
        lost.map(|device| DeviceSummary { kernel: None, ..device.clone() }).collect()
    }
}

/// A kernel that hung would take the whole timeout again, so it does not count.
fn has_worked(device: &DeviceSummary) -> bool {
    let is_sound = |kernel: &KernelRun| kernel.reached_hardware() && !kernel.has_hung();
    device.kernel.as_ref().is_some_and(is_sound)
}

/// The listed devices that are this one, or are its hardware under another driver.
fn stand_ins<'a>(
    device: &'a DeviceSummary,
    listed: &'a [DeviceSummary],
) -> impl Iterator<Item = &'a DeviceSummary> {
    listed.iter().filter(|other| device.is_same_device(other) || device.is_same_hardware(other))
}

impl<Part> Conclusion<Part> {
    fn of(found: Result<Vec<Part>, Outcome>) -> Self {
        let outcome = Some(found.as_ref().err().copied().unwrap_or(Outcome::Worked));
        Self { parts: found.unwrap_or_default(), trial: Trial { outcome, ..Trial::default() } }
    }
}
