//! The top level of the report, which every command shows a part of and which `--json` saves.
//!
//! A [`Report`] describes one machine from both ends. `loader` and `drivers` say what is installed:
//! the *loader* is the library that programs link to, and it loads the drivers. `platforms` says
//! what those drivers offer: each *platform* is one implementation of OpenCL, with its devices.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::shortcuts::Shortcuts;
use super::{
    Application, Calls, Device, DeviceId, DeviceSummary, Driver, DriverStatus, Finding, Host,
    Import, Layer, Loader, LoaderStatus, NullPlatform, Os, Platform, Selection, Tool, Trial,
    UnknownKeys, Via, View, is_default,
};
use crate::catalog::params::PLATFORM_NAME;
use crate::limits::{DEVICES_PER_OUTPUT, SAVED_ITEMS};

/// The version of the JSON format that this release writes.
pub const SCHEMA_VERSION: u32 = 1;

/// The OpenCL platforms and devices of one machine, and what is wrong with them.
// Probing a machine and reading a file both produce this type, so a stranger's saved report is
// assessed exactly as a live run is.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The version of this format. Keys may be added within a version.
    #[schemars(with = "u32")]
    pub schema_version: SchemaVersion,
    pub tool: Tool,
    /// Whether names and identifiers were replaced by placeholders.
    #[serde(default, skip_serializing_if = "is_default")]
    pub redacted: bool,
    /// The environment variables whose values were replaced by `$NAME` somewhere in the report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden_variables: Vec<String>,
    pub selection: Option<Selection>,
    pub imported: Option<Import>,
    #[serde(default)]
    pub host: Host,
    pub loader: Loader,
    /// Every registration of a driver, whether or not the driver works.
    pub drivers: Vec<Driver>,
    /// Drivers that are installed where the loader does not look.
    #[serde(default)]
    pub unregistered_drivers: Vec<Driver>,
    /// Libraries that the loader puts between programs and drivers.
    #[serde(default)]
    pub layers: Vec<Layer>,
    /// The loader's platforms in its order, followed by those that were reached only by loading a
    /// driver directly.
    pub platforms: Vec<Platform>,
    pub application: Option<Application>,
    /// The devices that each loader in the active conda or Python environment gives.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub environment_loaders: Vec<View>,
    /// The experiments that `doctor` made in worker processes, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trials: Vec<Trial>,
    /// What is wrong or worth knowing, with the most serious first.
    pub findings: Vec<Finding>,
    /// Only the output in clinfo's format shows this, so it is never saved.
    #[serde(skip)]
    pub null_platform: Option<NullPlatform>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A wrapper that makes a default [`Report`] have the current [`SCHEMA_VERSION`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SchemaVersion(u32);

impl Default for SchemaVersion {
    fn default() -> Self {
        Self(SCHEMA_VERSION)
    }
}

/// One device, with the report and the platform that it belongs to.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub report: &'a Report,
    pub platform: &'a Platform,
    pub device: &'a Device,
}

impl Report {
    /// Updates the device keys that repeat other keys, such as `platform_name` and `memory`. Call
    /// it after any change to the answers.
    pub fn refresh_shortcuts(&mut self) {
        for platform in &mut self.platforms {
            let name = platform.get(PLATFORM_NAME).map(|name| name.trim().to_owned());
            for device in &mut platform.devices {
                device.platform_name = name.clone().or(device.platform_name.take());
                device.shortcuts = Shortcuts::of(device);
            }
        }
    }

    /// Gives the status `not_tried` to each disabled or unregistered driver that has not been
    /// loaded, and that is not already known to be broken.
    ///
    /// Only `doctor` loads a driver that the loader ignores. Without this step, such a driver would
    /// keep the default status, `no_platforms`.
    pub fn mark_untried_drivers(&mut self) {
        let disabled = self.drivers.iter_mut().filter(|driver| driver.disabled.is_some());
        for driver in disabled.chain(&mut self.unregistered_drivers) {
            if driver.status == DriverStatus::NoPlatforms && driver.devices_alone.is_none() {
                driver.status = DriverStatus::NotTried;
            }
        }
    }

    /// Every device, together with its platform and this report.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let devices = self.devices_with_platform();
        devices.map(|(platform, device)| Entry { report: self, platform, device })
    }

    pub fn devices_mut(&mut self) -> impl Iterator<Item = &mut Device> {
        self.platforms.iter_mut().flat_map(|platform| &mut platform.devices)
    }

    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.platforms.iter().flat_map(|platform| &platform.devices)
    }

    pub fn devices_with_platform(&self) -> impl Iterator<Item = (&Platform, &Device)> {
        self.platforms
            .iter()
            .flat_map(|platform| platform.devices.iter().map(move |device| (platform, device)))
    }

    pub fn find(&self, id: DeviceId) -> Option<(&Platform, &Device)> {
        let platform = self.platforms.iter().find(|platform| platform.index == id.platform)?;
        Some((platform, platform.devices.iter().find(|device| device.id == id)?))
    }

    pub fn device_mut(&mut self, id: DeviceId) -> Option<&mut Device> {
        let platform = self.platforms.iter_mut().find(|platform| platform.index == id.platform)?;
        platform.devices.iter_mut().find(|device| device.id == id)
    }

    /// The index in `drivers` of the first registration that gives the platform with this index.
    pub fn driver_of(&self, platform: usize) -> Option<usize> {
        self.drivers.iter().position(|driver| driver.platforms.contains(&platform))
    }

    /// The indexes of the drivers that a loader tries, and that have not failed so far.
    pub fn loadable_drivers(&self) -> Vec<usize> {
        let can_load = |driver: &Driver| driver.is_loadable() && !driver.is_broken();
        (0..self.drivers.len()).filter(|&index| can_load(&self.drivers[index])).collect()
    }

    /// Summarises the devices that applications get on the unchanged machine.
    pub fn device_summaries(&self) -> Vec<DeviceSummary> {
        let listed = self
            .devices_with_platform()
            .filter(|(platform, _)| self.is_visible_to_applications(platform));
        let summaries = listed.map(|(platform, device)| {
            let driver = self.driver_of(platform.index);
            let library = driver.and_then(|index| self.drivers[index].path.clone());
            DeviceSummary { library, ..DeviceSummary::of(platform, device, driver) }
        });
        summaries.collect()
    }

    pub fn platforms_of<'a>(&'a self, driver: &'a Driver) -> impl Iterator<Item = &'a Platform> {
        self.platforms.iter().filter(|platform| driver.platforms.contains(&platform.index))
    }

    /// Whether this environment variable has an effect on the loader. Windows's loader ignores its
    /// variables in an elevated process.
    pub fn loader_uses_variable(&self, variable: &str) -> bool {
        let is_elevated = self.host.os == Some(Os::Windows) && self.host.privileged == Some(true);
        self.loader.reads(variable) && !is_elevated
    }

    /// Returns `false` if the report was imported from another program's output, and that output
    /// was filtered or cut short.
    pub fn is_complete(&self) -> bool {
        self.imported.as_ref().is_none_or(|import| import.complete)
    }

    /// Whether applications get this platform. If the user asked to skip the loader, every platform
    /// counts.
    pub fn is_visible_to_applications(&self, platform: &Platform) -> bool {
        platform.via == Via::Loader || self.loader.status == LoaderStatus::Skipped
    }

    /// Returns `false` if devices may be missing because of a filter, or because of an incomplete
    /// import.
    pub fn has_every_device(&self) -> bool {
        self.is_complete() && !self.selection.as_ref().is_some_and(Selection::chooses_devices)
    }

    /// The findings that are errors or warnings.
    pub fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_problem())
    }

    /// Rejects a saved report in which a list is too long. The rules that produce findings compare
    /// these lists' entries with each other, so a long list would take minutes.
    pub(super) fn check_limits(&self) -> Result<(), String> {
        let devices = self.platforms.iter().map(|platform| platform.devices.len()).sum();
        let calls = self.application.as_ref().and_then(|program| program.calls.as_ref());
        let lists = [
            ("entries in a list of calls", calls.map_or(0, Calls::longest_list), SAVED_ITEMS),
            ("drivers", self.drivers.len(), SAVED_ITEMS),
            ("unregistered drivers", self.unregistered_drivers.len(), SAVED_ITEMS),
            ("platforms", self.platforms.len(), SAVED_ITEMS),
            ("GPUs", self.host.gpus.len(), SAVED_ITEMS),
            ("device nodes", self.host.device_nodes.len(), SAVED_ITEMS),
            ("trials", self.trials.len(), SAVED_ITEMS),
            ("devices", devices, DEVICES_PER_OUTPUT),
        ];
        match lists.into_iter().find(|(_, length, limit)| length > limit) {
            Some((what, length, limit)) => {
                Err(format!("it has {length} {what}, and the limit is {limit}"))
            }
            None => Ok(()),
        }
    }
}
