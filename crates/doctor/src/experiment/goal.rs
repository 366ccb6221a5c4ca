//! The result that an experiment is meant to bring about, and the test of whether one run achieved
//! it.
//!
//! A *run* is one start of a worker process. The *control* is the run without any change. The *test
//! kernel* is a small program that clprobe builds and runs on a device, to see whether the device
//! works.

use clprobe_model::report::{DeviceId, DeviceSummary, KernelRun, differences};

use super::minimize::Answer;
use crate::trials::run::{Run, first_of_each_model};

/// What a run must show to count as a success. Each `driver` is an index into the report's
/// `drivers`.
pub enum Goal {
    /// A device appears that the control lacks. If a driver is given, the device must be that
    /// driver's. So a change does not meet this goal by merely keeping a crashing driver from
    /// loading, or from finding its GPU.
    NewDevice { driver: Option<usize> },
    /// On this device, the test kernel does better than it did in `device.kernel`. Either it
    /// passes, or it reaches the hardware where it did not before.
    Kernel { device: Box<DeviceSummary> },
    /// Each of these devices is listed. Where a device has a `kernel`, the test kernel must do at
    /// least as well as it did there.
    AllOf { devices: Vec<DeviceSummary> },
    /// The driver has a platform, and at least this many devices.
    Serves { driver: usize, devices: usize },
    /// The worker neither crashes nor hangs.
    NoFault,
}

impl Goal {
    /// The devices among `listed` that must run the test kernel to show whether the goal is met.
    pub fn kernels(&self, listed: &[DeviceSummary]) -> Vec<DeviceId> {
        let devices = match self {
            Self::Kernel { device } => std::slice::from_ref(&**device),
            Self::AllOf { devices } => devices,
            _ => &[],
        };
        let tested = devices.iter().filter(|device| device.kernel.is_some());
        let counterparts: Vec<_> =
            tested.filter_map(|device| device.counterpart(listed).cloned()).collect();
        first_of_each_model(&counterparts)
    }

    /// Whether `run` meets the goal, or `None` if the run shows neither. `before` are the control's
    /// devices.
    pub fn is_met(&self, before: &[DeviceSummary], run: &Run) -> Answer {
        let is_met = match self {
            // For this goal a timeout is an answer, since a hang is a fault.
            Self::NoFault => return (!run.was_refused).then_some(run.fault.is_none()),
            Self::Kernel { device } => return has_kernel_improved(device, run),
            Self::NewDevice { driver } => {
                let (appeared, _) = differences(&run.devices, before);
                appeared
                    .iter()
                    .any(|device| driver.is_none_or(|index| run.may_be_from(index, device)))
            }
            Self::AllOf { devices } => {
                let (missing, _) = differences(devices, &run.devices);
                missing.is_empty()
                    && devices.iter().all(|device| device.worse_run(&run.devices).is_none())
            }
            Self::Serves { driver, devices } => {
                let own_devices =
                    run.devices.iter().filter(|device| device.driver == Some(*driver));
                run.platforms.contains(&Some(*driver)) && own_devices.count() >= *devices
            }
        };
        run.is_conclusive().then_some(is_met)
    }
}

/// Decides [`Goal::Kernel`]. There is no answer if `device` has no earlier run to compare with.
fn has_kernel_improved(device: &DeviceSummary, run: &Run) -> Answer {
    let before = device.kernel.as_ref()?;
    let now = device.counterpart(&run.devices).and_then(|other| other.kernel.as_ref());
    // A kernel that hangs no later than the stage in which it failed before has made no progress.
    let is_stuck = |now: &KernelRun| now.has_hung() && now.failed_stage <= before.failed_stage;
    if now.is_some_and(|now| now.is_better_than(before) && !is_stuck(now)) {
        return Some(true);
    }
    // A timeout may come from a busy machine. It counts as a failure only if the original fault was
    // a hang too.
    let has_timed_out = now.is_some_and(KernelRun::has_hung) || !run.is_conclusive();
    (!has_timed_out || before.has_hung()).then_some(false)
}
