//! The library's result: a machine's platforms, devices and problems.
//!
//! An [`Inventory`] wraps the report that the `clprobe` program also works with. It comes from
//! [`Probe::run`], or from a report that was saved as JSON.

use clprobe_findings::assess;
use clprobe_model::error::Error;
use clprobe_model::report::{Report, json};

use crate::{Device, FailedDriver, Platform, Probe, Problem};

/// A machine's platforms and devices, and what is wrong with its OpenCL.
///
/// ```
/// # fn main() -> Result<(), clprobe::Error> {
/// # let json = include_str!("example.json");
/// let inventory = clprobe::Inventory::from_json(json)?;
/// let best = inventory.best().expect("both devices are usable");
/// assert_eq!((best.name(), best.platform().name()), ("A GPU", "Example"));
/// assert_eq!(best.get(clprobe::params::MAX_COMPUTE_UNITS), Some(40));
/// assert!(inventory.to_json()?.contains(r#""best": true"#));
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Inventory {
    pub(crate) report: Report,
    /// The settings that the machine was probed with, for starting further workers. `None` if the
    /// inventory was opened from JSON.
    pub(crate) probe: Option<Probe>,
}

impl Inventory {
    /// The platforms that the loader lists, in the loader's order. Any platforms that were found
    /// only by loading a driver alone, without the loader, come after them.
    pub fn platforms(&self) -> impl Iterator<Item = Platform<'_>> {
        self.report.platforms.iter().map(|platform| Platform { inventory: self, platform })
    }

    /// The devices of all platforms. Some may not be [usable](Device::is_usable).
    pub fn devices(&self) -> impl Iterator<Item = Device<'_>> {
        self.platforms().flat_map(Platform::devices)
    }

    /// The usable device that a program would usually want. The order of preference is a GPU with
    /// its own memory, a GPU that shares the host's memory, an accelerator, a CPU, and an emulator.
    /// Speed is not measured.
    pub fn best(&self) -> Option<Device<'_>> {
        self.devices().find(|device| device.is_best())
    }

    /// The registered drivers that did not load, crashed, hung, or conflict with another.
    pub fn failed_drivers(&self) -> impl Iterator<Item = FailedDriver<'_>> {
        self.report.drivers.iter().filter_map(FailedDriver::of)
    }

    /// The errors and warnings to show to a user, with the most severe first.
    pub fn problems(&self) -> impl Iterator<Item = Problem<'_>> {
        self.report.problems().map(|finding| Problem {
            id: &finding.id,
            message: &finding.message,
            fix: &finding.fix,
        })
    }

    /// The report that `clprobe --json` prints. It is not redacted.
    pub fn to_json(&self) -> Result<String, Error> {
        json::pretty(&self.report).map_err(|error| Error::Bug(error.to_string()))
    }

    /// Opens a report of this or any earlier version.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidReport`] or [`Error::LaterSchema`].
    pub fn from_json(json: &str) -> Result<Self, Error> {
        let report = json::read(json.trim_start_matches('\u{FEFF}'))?;
        Ok(Self { report: assess::assess_saved(report), probe: None })
    }
}
