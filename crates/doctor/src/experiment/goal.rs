//! What an experiment is meant to bring about, and whether one run has.

use clprobe_model::report::{DeviceId, DeviceSummary, KernelRun, differences};

use super::minimize::Answer;
use crate::trials::run::{Run, one_of_each};

/// A driver is named by its index in the report's `drivers`.
pub enum Goal {
    /// A device appears that the control lacks. If a driver is named, it must be that driver's.
    /// So a change that only keeps a crashing driver from loading, or from finding its GPU, fails this.
    NewDevice { driver: Option<usize> },
    /// On this very device, the test kernel does better than in `device.kernel`: it passes, or it now
    /// gets as far as the hardware.
    Kernel { device: Box<DeviceSummary> },
    /// Each of these devices is listed. Where one has a `kernel`, the test kernel gets as far as that.
    AllOf { devices: Vec<DeviceSummary> },
    /// The driver has a platform, and at least this many devices.
    Serves { driver: usize, devices: usize },
    /// The worker neither crashes nor hangs.
    NoFault,
}

impl Goal {
    /// Those of the listed devices that must run the test kernel to show whether the goal is met.
    pub fn kernels(&self, listed: &[DeviceSummary]) -> Vec<DeviceId> {
        let devices = match self {
            Self::Kernel { device } => std::slice::from_ref(&**device),
            Self::AllOf { devices } => devices,
            _ => &[],
        };
        let tested = devices.iter().filter(|device| device.kernel.is_some());
        one_of_each(&Vec::from_iter(tested.filter_map(|it| it.counterpart(listed).cloned())))
    }

    /// `before` are the control's devices.
    pub fn is_met(&self, before: &[DeviceSummary], run: &Run) -> Answer {
        let is_met = match self {
            Self::NoFault => return (!run.was_refused).then_some(run.fault.is_none()),
            Self::Kernel { device } => return passes_kernel(device, run),
            Self::NewDevice { driver } => {
                let (appeared, _) = differences(&run.devices, before);
                appeared.iter().any(|device| driver.is_none_or(|it| run.may_be_from(it, device)))
            }
            Self::AllOf { devices } => {
                let (missing, _) = differences(devices, &run.devices);
                missing.is_empty() && devices.iter().all(|it| it.worse_run(&run.devices).is_none())
            }
            Self::Serves { driver, devices } => {
                let its_own = run.devices.iter().filter(|device| device.driver == Some(*driver));
                run.platforms.contains(&Some(*driver)) && its_own.count() >= *devices
            }
        };
        run.is_answer().then_some(is_met)
    }
}

fn passes_kernel(device: &DeviceSummary, run: &Run) -> Answer {
    let before = device.kernel.as_ref()?;
    let now = device.counterpart(&run.devices).and_then(|it| it.kernel.as_ref());
    // A kernel that now hangs in the very stage in which it failed before has got no further.
    let is_stuck = |now: &KernelRun| now.has_hung() && now.failed_stage <= before.failed_stage;
    if now.is_some_and(|now| now.is_better_than(before) && !is_stuck(now)) {
        return Some(true);
    }
    // A timeout may come from a busy machine. It counts only if a hang is the fault in question.
    let has_timed_out = now.is_some_and(KernelRun::has_hung) || !run.is_answer();
    (!has_timed_out || before.has_hung()).then_some(false)
}
