//! The record of the experiments that `doctor` makes.
//!
//! In a *trial*, `doctor` applies a [`Change`] to a worker (a child process that loads the drivers)
//! and checks whether a device appears or starts to work. The machine itself is not changed. The
//! findings rely on these records to say that a cause is proven or a fix is verified.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Change, DeviceId, DeviceSummary, FailedFile, Host, KernelRun, UnknownKeys};

/// One experiment, with a change that affects only worker processes.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trial {
    pub purpose: Purpose,
    pub change: Change,
    pub aim: Option<Aim>,
    pub outcome: Option<Outcome>,
    /// The index in `drivers` of the one driver that was loaded. Absent if the loader loaded all of
    /// them.
    pub driver: Option<usize>,
    /// The devices that applications get with the change, and not without it.
    pub appeared: Vec<DeviceSummary>,
    /// The `P:D` of each device whose test kernel fails without the change, and with the change
    /// either passed or reached the hardware.
    #[schemars(with = "Vec<String>")]
    pub began_to_work: Vec<DeviceId>,
    /// The test kernel's run with the change on the device that was to be cured, if it did not
    /// pass.
    pub kernel: Option<KernelRun>,
    /// The devices that applications get without the change, and that are gone or fail with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<DeviceSummary>,
    /// The lines of the driver's log that suggest a problem.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
    /// The libraries that the driver asked for and did not get. Absent if that could not be seen.
    pub missing_libraries: Option<Vec<String>>,
    /// The files that the driver could not use. A healthy driver has some too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_files: Vec<FailedFile>,
    /// The libraries that the driver got in place of the distribution's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own_libraries: Vec<OwnLibrary>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// Why the trial was made. `fix` tests a fix. `search` looked for an environment variable at fault,
/// and found none. `log` reads a driver's log. `application` reproduces the circumstances of a
/// program, or of a conda or Python environment's loader. `conflict` looks for the other driver in
/// a conflict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    Fix,
    Search,
    Log,
    Application,
    Conflict,
}

/// What a change was meant to achieve.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Aim {
    /// The `P:D` of a device whose test kernel should pass. If this is absent, a new device should
    /// appear.
    #[schemars(with = "Option<String>")]
    pub device: Option<DeviceId>,
    /// The index in `drivers` of the driver that should give the new device. If this is absent, any
    /// driver will do.
    pub driver: Option<usize>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// The result of a trial. A change `worked` if the problem went away with it and came back without
/// it, several times over. The problem is `intermittent` if it also went away with nothing changed.
/// A timeout gives `no_answer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Worked,
    NoEffect,
    Intermittent,
    NoAnswer,
}

impl Trial {
    pub fn has(&self, outcome: Outcome) -> bool {
        self.outcome == Some(outcome)
    }

    /// Words what was tried as an instruction. Returns `None` for a search that had nothing to
    /// leave out.
    pub fn describe(&self, host: &Host) -> Option<String> {
        Some(match (self.purpose, self.change.left_out()) {
            (Purpose::Search, 0) => return None,
            (Purpose::Search, all) => {
                format!(
                    "do without the environment's variables and library folders ({all} were tried)"
                )
            }
            (Purpose::Application, _) => "undo the program's differences from clprobe".into(),
            (Purpose::Conflict, _) => "find a pair of drivers that has the fault".into(),
            (Purpose::Fix | Purpose::Log, _) => self.change.describe(host),
        })
    }

    /// A test kernel that failed despite the change, on a device that appeared or that was to be
    /// cured. A run that did not reach the hardware is preferred.
    pub fn failed_kernel(&self) -> Option<&KernelRun> {
        let runs = self.appeared.iter().filter_map(|device| device.kernel.as_ref());
        runs.chain(&self.kernel).filter(|run| !run.passed).min_by_key(|run| run.reached_hardware())
    }

    /// Whether the change worked without losing another device. A change that trades one device for
    /// another is a choice for the user, and not a cure.
    pub fn is_cure(&self) -> bool {
        self.has(Outcome::Worked) && self.lost.is_empty()
    }

    /// Whether the trial is enough to call its fix verified. The change must be a cure, and each
    /// test kernel must have passed or at least [reached the
    /// hardware](KernelRun::reached_hardware).
    pub fn verifies(&self) -> bool {
        self.is_cure() && self.failed_kernel().is_none_or(KernelRun::reached_hardware)
    }
}

impl Aim {
    /// The aim that a new device appears, from the driver with this index or from any driver.
    pub fn device_of(driver: Option<usize>) -> Self {
        Self { driver, ..Self::default() }
    }

    /// Whether the aim is that a device passes the test kernel, and not that a device appears.
    pub fn needs_kernel(&self) -> bool {
        self.device.is_some()
    }

    /// The aim that the test kernel passes on this device.
    pub fn kernel_on(device: DeviceId) -> Self {
        Self { device: Some(device), ..Self::default() }
    }
}

/// A library that does not come from the distribution, and that is loaded in the same process as a
/// driver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct OwnLibrary {
    /// The library's file.
    pub path: String,
    /// The distribution's library of that name, if there is one.
    pub system_copy: Option<String>,
}
