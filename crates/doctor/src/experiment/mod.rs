//! The engine for all experiments. It decides whether a change to a worker's [`Setup`] is a cure.
//!
//! A *worker* is a child process that loads the OpenCL drivers. An experiment compares two workers,
//! which are its *arms*. The *control* has the setup that shows the fault. The other arm has the
//! same setup with a change, and nothing else may differ between the two. A change has worked if
//! the [`Goal`] is met with it and is not met without it, several times over.
//!
//! A change is a list of *parts*, such as variables to unset. A *candidate* is one such list, which
//! the engine shrinks until only the parts that matter are left.
//!
//! The fixes that the rules propose, the search of the environment, conflicts between drivers, and
//! the differences between a program and clprobe all go through here. No other code gives a trial
//! the outcome `worked`. The engine starts no process itself, so its tests can give it a simulated
//! machine.

mod goal;
pub(crate) mod minimize;
#[cfg(test)]
mod tests;

use clprobe_model::known::DRIVERS;
use clprobe_model::report::{DeviceId, DeviceSummary, KernelRun, Outcome, Trial, differences};
pub use goal::Goal;
use minimize::{Answer, minimize};

use crate::trials::run::{Choice, Run, first_of_each_model};
use crate::trials::setup::Setup;

/// Starts a worker with a setup, and runs the test kernel on the chosen devices.
pub type Start<'a> = &'a (dyn Fn(&Setup, Choice) -> Run + Sync);

/// Applies some parts of a change to the control's setup. Returns `None` if no worker can be given
/// those parts.
pub type Apply<'a, Part> = &'a (dyn Fn(Setup, &[Part]) -> Option<Setup> + Sync);

pub struct Experiment<'a> {
    pub start: Start<'a>,
    /// The setup without any change.
    pub control: Setup,
    /// The devices that the control is known to give. Where a device has a `kernel`, a change must
    /// not make the test kernel do worse than that.
    pub devices: &'a [DeviceSummary],
    pub goal: Goal,
    /// How many runs must confirm a result. Half of them are runs of the control. This is 0 if the
    /// fault is a hang, and the run that first showed the hang then serves as the only control.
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
    /// Finds the smallest set of parts, from any one candidate, that meets the goal and loses no
    /// device.
    pub fn find_cure<Part: Clone + Sync>(
        self,
        candidates: &[Vec<Part>],
        apply: Apply<Part>,
    ) -> Conclusion<Part> {
        self.find_smallest_change(candidates, apply, false)
    }

    /// Tries one change. If the change meets the goal but loses a device, the trial names that
    /// device. Such a change is no cure, but the user may prefer it to the fault.
    pub fn try_change<Part: Clone + Sync>(self, change: Part, apply: Apply<Part>) -> Trial {
        self.find_smallest_change(&[vec![change]], apply, true).trial
    }

    /// The opposite of [`Self::find_cure`]. The control meets the goal, and this finds the parts
    /// that make a run miss the goal.
    pub fn find_culprits<Part: Clone + Sync>(
        self,
        candidates: &[Vec<Part>],
        apply: Apply<Part>,
    ) -> Conclusion<Part> {
        let misses_goal = |parts: &[Part]| {
            let run = self.run(&apply(self.control.clone(), parts)?);
            self.goal.is_met(self.devices, &run).map(|is_met| !is_met)
        };
        Conclusion::of(minimize(candidates, self.runs, misses_goal))
    }

    /// Finds the smallest change that meets the goal, and records its effects. Unless
    /// `may_cost_devices` is set, a change that loses a device does not count.
    fn find_smallest_change<Part: Clone + Sync>(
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
            if !is_met || may_cost_devices || parts.is_empty() {
                return Some(is_met);
            }
            // Kernels are slow, so the other devices are tested only once the goal is met.
            let lost = if self.devices.iter().any(kernel_ran_without_hanging) {
                self.lost_in(&self.run_on_all(&setup))
            } else {
                self.lost_in(&run)
            };
            Some(lost.is_empty())
        };
        let mut conclusion = Conclusion::of(minimize(candidates, self.runs, works));
        if conclusion.trial.has(Outcome::Worked) {
            let is_still_met = apply(self.control.clone(), &conclusion.parts)
                .and_then(|changed| self.record_effects(&changed, &mut conclusion.trial));
            if is_still_met != Some(true) {
                return Conclusion::of(Err(Outcome::NoAnswer));
            }
        }
        conclusion
    }

    /// Switches off the drivers' kernel caches in both arms, unless a cache is itself the fault.
    ///
    /// A driver caches the kernels that it has compiled. A test kernel that was cached before the
    /// fault would hide the fault, so a change that merely leads the driver to that cache would
    /// pass for a cure. Both arms therefore go without caches. But if that alone makes the kernel
    /// pass, the cache is at fault, and both arms keep it.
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

    /// Starts a worker, and runs the test kernel only where the goal needs it.
    fn run(&self, setup: &Setup) -> Run {
        (self.start)(setup, &|listed| self.goal.kernels(listed))
    }

    /// As [`Self::run`], but the test kernel also runs on the devices that have appeared, and on
    /// the hardware that worked in the control.
    fn run_on_all(&self, setup: &Setup) -> Run {
        (self.start)(setup, &|listed| -> Vec<DeviceId> {
            let (mut others, _) = differences(listed, self.devices);
            for working in self.devices.iter().filter(|device| kernel_ran_without_hanging(device)) {
                others.extend(same_hardware(working, listed).cloned());
            }
            [self.goal.kernels(listed), first_of_each_model(&others)].concat()
        })
    }

    /// Makes one more run with the change, and records in `trial` which devices appeared, were lost
    /// or began to work. Returns whether that run met the goal.
    fn record_effects(&self, changed: &Setup, trial: &mut Trial) -> Answer {
        let run = self.run_on_all(changed);
        trial.appeared = differences(&run.devices, self.devices).0;
        trial.lost = self.lost_in(&run);
        if let Goal::Kernel { device } = &self.goal {
            trial.began_to_work.extend(device.id);
            let kernel = device.counterpart(&run.devices).and_then(|other| other.kernel.clone());
            // The goal is also met if the kernel now reaches the hardware and fails there. The
            // trial keeps that failure, so that the finding does not claim too much.
            trial.kernel = kernel.filter(|kernel| !kernel.passed);
        }
        self.goal.is_met(self.devices, &run)
    }

    /// The control's devices that are gone or have stopped working in `run`. A device is not lost
    /// if another driver serves the same hardware at least as well.
    fn lost_in(&self, run: &Run) -> Vec<DeviceSummary> {
        let (gone, _) = differences(self.devices, &run.devices);
        let is_lost = |device: &&DeviceSummary| {
            let is_gone = gone.iter().any(|other| other.id == device.id);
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

/// Whether the test kernel was run on this device, reached its hardware and did not hang.
fn kernel_ran_without_hanging(device: &DeviceSummary) -> bool {
    device.kernel.as_ref().is_some_and(KernelRun::ran_without_hanging)
}

/// The devices among `listed` that are `device` itself, or are its hardware under another driver.
fn same_hardware<'a>(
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
