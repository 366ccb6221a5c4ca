//! What `doctor` tried in workers, and what came of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Change, DeviceId, DeviceSummary, FailedFile, Host, KernelRun, UnknownKeys};

/// One experiment, with a change that affects worker processes only.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trial {
    pub purpose: Purpose,
    pub change: Change,
    pub aim: Option<Aim>,
    pub outcome: Option<Outcome>,
    /// The index in `drivers` of the one driver that was loaded. Otherwise the loader loaded all.
    pub driver: Option<usize>,
    /// The devices that applications get with the change, and not without it.
    pub appeared: Vec<DeviceSummary>,
    /// The `P:D` of each device whose kernel fails without the change, and with it passed or got as far
    /// as the hardware.
    #[schemars(with = "Vec<String>")]
    pub began_to_work: Vec<DeviceId>,
    /// The test kernel's run on that device with the change, if it did not pass.
    pub kernel: Option<KernelRun>,
    /// The devices that applications get without the change, and that are gone or fail with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<DeviceSummary>,
    /// The lines of the driver's log that speak of trouble.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
    /// The libraries that the driver asked for and did not get. Absent where that cannot be seen.
    pub missing_libraries: Option<Vec<String>>,
    /// The files that it could not use. A healthy driver has some too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_files: Vec<FailedFile>,
    /// The libraries that it got in place of the distribution's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own_libraries: Vec<OwnLibrary>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// Why it was tried: as a fix, as a search for a variable that found none, to read a driver's log,
/// in the surroundings of an application or of an environment's loader, or to find the other party
/// to a conflict between drivers.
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

/// What a change was meant to bring about.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Aim {
    /// The `P:D` of a device whose kernel should pass. Otherwise a new device should appear.
    #[schemars(with = "Option<String>")]
    pub device: Option<DeviceId>,
    /// The index in `drivers` of the driver that should give it. Otherwise any driver will do.
    pub driver: Option<usize>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A change `worked` if the fault went with it and came back without it, several times over. The
/// fault is `intermittent` if it also went with nothing changed. A timeout gives `no_answer`.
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

    /// What was tried, as an instruction. `None` for a search that had nothing to leave out.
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

    /// The first kernel that failed on a device that appeared, or that was to be cured.
    pub fn failed_kernel(&self) -> Option<&KernelRun> {
        let runs = self.appeared.iter().filter_map(|device| device.kernel.as_ref());
        runs.chain(&self.kernel).filter(|run| !run.passed).min_by_key(|run| run.reached_hardware())
    }

    /// A change that has worked at the cost of another device is a choice, and no cure.
    pub fn is_cure(&self) -> bool {
        self.has(Outcome::Worked) && self.lost.is_empty()
    }

    /// It is a cure, and the devices that it gave compute, as far as that is up to software.
    pub fn verifies(&self) -> bool {
        self.is_cure() && self.failed_kernel().is_none_or(KernelRun::reached_hardware)
    }
}

impl Aim {
    pub fn device_of(driver: Option<usize>) -> Self {
        Self { driver, ..Self::default() }
    }

    pub fn kernel_on(device: DeviceId) -> Self {
        Self { device: Some(device), ..Self::default() }
    }
}

/// A library that is not the distribution's, and that shares a process with a driver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct OwnLibrary {
    /// Its file.
    pub path: String,
    /// The distribution's library of that name, if there is one.
    pub system_copy: Option<String>,
}
