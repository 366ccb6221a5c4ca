//! The whole report: what every view shows, and what `--json` saves.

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

pub const SCHEMA_VERSION: u32 = 1;

/// The OpenCL platforms and devices of one machine, and what is wrong with them.
// Probing a machine and reading a file both end in this, so that a stranger's saved report is
// judged exactly as a live run is.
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
    /// The variables whose values were replaced by `$NAME` somewhere in the report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden_variables: Vec<String>,
    pub selection: Option<Selection>,
    pub imported: Option<Import>,
    #[serde(default)]
    pub host: Host,
    pub loader: Loader,
    /// Every registration of a driver, working or not.
    pub drivers: Vec<Driver>,
    /// Drivers that are installed where the loader does not look.
    #[serde(default)]
    pub unregistered_drivers: Vec<Driver>,
    /// Libraries that the loader puts between programs and drivers.
    #[serde(default)]
    pub layers: Vec<Layer>,
    /// The loader's platforms in its order, then those reached only directly.
    pub platforms: Vec<Platform>,
    pub application: Option<Application>,
    /// What the loaders of the active conda or Python environment give.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub environment_loaders: Vec<View>,
    /// What `doctor` tried in workers, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trials: Vec<Trial>,
    /// What is wrong or worth knowing, gravest first.
    pub findings: Vec<Finding>,
    /// Only clinfo's output shows it, so it is never saved.
    #[serde(skip)]
    pub null_platform: Option<NullPlatform>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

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
    /// Brings the keys that repeat other keys up to date, after any change to the answers.
    pub fn refresh_shortcuts(&mut self) {
        for platform in &mut self.platforms {
            let name = platform.get(PLATFORM_NAME).map(|name| name.trim().to_owned());
            for device in &mut platform.devices {
                device.platform_name = name.clone().or(device.platform_name.take());
                device.shortcuts = Shortcuts::of(device);
            }
        }
    }

    /// Gives the status `not_tried` to each driver that nothing has loaded, and whose file does not
    /// already show a fault. Only `doctor` loads a driver that the loader passes over.
    pub fn mark_untried_drivers(&mut self) {
        let disabled = self.drivers.iter_mut().filter(|driver| driver.disabled.is_some());
        for driver in disabled.chain(&mut self.unregistered_drivers) {
            if driver.status == DriverStatus::NoPlatforms && driver.devices_alone.is_none() {
                driver.status = DriverStatus::NotTried;
            }
        }
    }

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

    /// The index in `drivers` of the first registration that gives this platform.
    pub fn driver_of(&self, platform: usize) -> Option<usize> {
        self.drivers.iter().position(|driver| driver.platforms.contains(&platform))
    }

    /// The indexes of the drivers that a loader tries, and that have not failed so far.
    pub fn loadable_drivers(&self) -> Vec<usize> {
        let can_load = |driver: &Driver| driver.is_loadable() && !driver.is_broken();
        (0..self.drivers.len()).filter(|&index| can_load(&self.drivers[index])).collect()
    }

    /// The devices that applications get as things are.
    pub fn device_summaries(&self) -> Vec<DeviceSummary> {
        let listed = self.devices_with_platform().filter(|(it, _)| self.reaches(it));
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

    /// Windows's loader ignores its variables in an elevated process.
    pub fn loader_heeds(&self, variable: &str) -> bool {
        let is_elevated = self.host.os == Some(Os::Windows) && self.host.privileged == Some(true);
        self.loader.reads(variable) && !is_elevated
    }

    /// False if they were read from output that was filtered or cut short.
    pub fn is_complete(&self) -> bool {
        self.imported.as_ref().is_none_or(|import| import.complete)
    }

    /// Whether applications get this platform. Without the loader, on request, all count.
    pub fn reaches(&self, platform: &Platform) -> bool {
        platform.via == Via::Loader || self.loader.status == LoaderStatus::Skipped
    }

    /// False if it was filtered, or read from output that was.
    pub fn has_every_device(&self) -> bool {
        self.is_complete() && !self.selection.as_ref().is_some_and(Selection::chooses_devices)
    }

    /// The errors and warnings.
    pub fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_problem())
    }

    /// The rules compare these lists' entries with each other, so a long one would take minutes.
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
