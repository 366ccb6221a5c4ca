//! Narrows a report to the devices and parameters that the command line asks for.
//!
//! A [`Filter`] holds the values of `--device`, `--type`, `--where` and `--prop`. Filtering never
//! renumbers anything, so a device has the same `P:D` (platform index and device index) in a
//! filtered report as in the full one.

use std::fmt;
use std::str::FromStr;

use super::condition::Condition;
use super::key::Key;
use crate::catalog::params::{NAME, UUID};
use crate::decode;
use crate::limits::PLATFORMS;
use crate::report::{
    Answer, Answers, DeviceId, Entry, Finding, Host, Kind, PciAddress, Platform, Report, json_name,
};

/// The value of one `--device` option.
#[derive(Clone, Debug)]
pub enum Selector {
    /// Every device of the platform with this index.
    Platform(usize),
    Device(DeviceId),
    Uuid(String),
    Pci(PciAddress),
    /// A substring of a device's or a platform's name, in lower case.
    Name(String),
}

/// The filters from one command line.
///
/// A device must match one of `devices`, one of `kinds`, and all of `conditions`. An empty list
/// does not filter.
#[derive(Clone, Default)]
pub struct Filter {
    pub devices: Vec<Selector>,
    pub kinds: Vec<Kind>,
    pub conditions: Vec<Condition>,
    /// The `--prop` patterns. They choose parameters, and not devices.
    pub props: Vec<String>,
}

impl FromStr for Selector {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(uuid) = parse_uuid(text) {
            return Ok(Self::Uuid(uuid));
        }
        // A number that is too large for a platform's index is a part of a name, as in `-d 4090`.
        if let Ok(index) = text.parse::<usize>()
            && index < PLATFORMS
        {
            return Ok(Self::Platform(index));
        }
        if let Ok(id) = text.parse() {
            return Ok(Self::Device(id));
        }
        if let Ok(address) = text.parse() {
            return Ok(Self::Pci(address));
        }
        if text.trim().is_empty() {
            return Err("expected P, P:D, a UUID, a PCI address, or a part of a name");
        }
        Ok(Self::Name(text.to_lowercase()))
    }
}

/// Parses a UUID with or without hyphens, and returns it in the form that reports use.
fn parse_uuid(text: &str) -> Option<String> {
    // nvidia-smi writes "GPU-" before a UUID.
    let digits = text.to_lowercase().trim_start_matches("gpu-").replace('-', "");
    let bytes = hex::decode(digits).ok()?.try_into().ok()?;
    Some(decode::uuid(&bytes))
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Platform(index) => index.fmt(f),
            Self::Device(id) => id.fmt(f),
            Self::Uuid(text) | Self::Name(text) => text.fmt(f),
            Self::Pci(address) => address.fmt(f),
        }
    }
}

impl Selector {
    /// Whether the selector picks this platform as a whole, by its index or its name.
    fn matches_platform(&self, platform: &Platform) -> bool {
        match self {
            Self::Platform(index) => *index == platform.index,
            Self::Name(part) => platform.name().to_lowercase().contains(part),
            _ => false,
        }
    }

    pub fn matches(&self, Entry { platform, device, .. }: Entry) -> bool {
        match self {
            Self::Platform(_) => self.matches_platform(platform),
            Self::Name(part) => {
                let mut names = [device.name()].into_iter().chain(device.get(NAME));
                self.matches_platform(platform)
                    || names.any(|name| name.to_lowercase().contains(part))
            }
            Self::Device(id) => device.id == *id,
            Self::Uuid(uuid) => device.get(UUID) == Some(uuid),
            Self::Pci(address) => device.pci_address == Some(*address),
        }
    }
}

impl Filter {
    /// Whether the filter can exclude a device.
    pub fn chooses_devices(&self) -> bool {
        !self.devices.is_empty() || self.needs_answers()
    }

    /// Whether choosing devices needs their answers to queries, and not only their numbers.
    pub fn needs_answers(&self) -> bool {
        let by_identity = self.devices.iter().any(|selector| {
            matches!(selector, Selector::Uuid(_) | Selector::Pci(_) | Selector::Name(_))
        });
        by_identity || !self.kinds.is_empty() || !self.conditions.is_empty()
    }

    pub fn matches(&self, entry: Entry) -> bool {
        let device = entry.device;
        (self.devices.is_empty() || self.devices.iter().any(|selector| selector.matches(entry)))
            && (self.kinds.is_empty() || device.kind.is_some_and(|kind| self.kinds.contains(&kind)))
            && self.conditions.iter().all(|condition| condition.holds(entry))
    }

    /// The ids of the devices that pass the filter.
    pub fn chosen(&self, report: &Report) -> Vec<DeviceId> {
        report.entries().filter(|&entry| self.matches(entry)).map(|entry| entry.device.id).collect()
    }

    /// Each `--device` that matches no platform and no device in the report.
    pub fn unmatched_selectors(&self, report: &Report) -> impl Iterator<Item = &Selector> {
        self.devices.iter().filter(|selector| {
            !report.platforms.iter().any(|platform| selector.matches_platform(platform))
                && !report.entries().any(|entry| selector.matches(entry))
        })
    }

    /// Whether the `--prop` patterns match any answer in the report. Returns `true` if there are no
    /// patterns.
    pub fn props_match_any_answer(&self, report: &Report) -> bool {
        let of_platforms = report.platforms.iter().map(|platform| &platform.answers);
        let all = of_platforms.chain(report.devices().map(|device| &device.answers));
        self.props.is_empty()
            || all.flat_map(Answers::iter).any(|answer| self.selects_answer(answer))
    }

    fn selects_answer(&self, answer: &Answer) -> bool {
        self.props.iter().any(|pattern| answer.param.matches(pattern))
    }

    /// Removes everything from the report that the filter excludes, and records the filter in
    /// `report.selection`. Returns `false` if nothing matched.
    pub fn apply(&self, report: &mut Report) -> bool {
        let mut matched = true;
        if self.chooses_devices() {
            let chosen = self.chosen(report);
            self.retain_devices(report, &chosen);
            matched = !report.platforms.is_empty();
        }
        if !self.props.is_empty() {
            report.selection.get_or_insert_default().props.extend(self.props.clone());
            let narrow =
                |answers: &mut Answers| answers.retain(|answer| self.selects_answer(answer));
            for platform in &mut report.platforms {
                narrow(&mut platform.answers);
                for device in &mut platform.devices {
                    narrow(&mut device.answers);
                }
            }
            report.refresh_shortcuts();
        }
        matched && self.props_match_any_answer(report)
    }

    /// Removes all devices but the `chosen` ones, and records this filter as the reason.
    fn retain_devices(&self, report: &mut Report, chosen: &[DeviceId]) {
        let selection = report.selection.get_or_insert_default();
        selection.devices.extend(self.devices.iter().map(Selector::to_string));
        selection.types.extend(self.kinds.iter().map(json_name));
        selection.conditions.extend(self.conditions.iter().map(|condition| condition.text.clone()));
        report.platforms.retain_mut(|platform| {
            platform.devices.retain(|device| chosen.contains(&device.id));
            // A platform without devices is kept if the user asked for it by its index or its name.
            let named = self.devices.iter().any(|selector| selector.matches_platform(platform));
            !platform.devices.is_empty()
                || (named && self.kinds.is_empty() && self.conditions.is_empty())
        });
    }
}

/// Removes everything from the report that one of the short views does not show. `view` is `brief`
/// or `summary`, and `keys` are the values that it shows.
///
/// The drivers are kept, because findings refer to them by index.
pub fn narrow_to_view(report: &mut Report, view: &str, keys: &[Key]) {
    report.selection.get_or_insert_default().view = Some(view.into());
    let is_shown = |answer: &Answer| keys.iter().any(|key| key.param() == Some(answer.param));
    for platform in &mut report.platforms {
        platform.answers.retain(is_shown);
        for device in &mut platform.devices {
            device.answers.retain(is_shown);
        }
    }
    report.refresh_shortcuts();
    report.findings.retain(Finding::is_problem);
    let Host { name, os, arch, os_name, sandbox, root, .. } = std::mem::take(&mut report.host);
    report.host = Host { name, os, arch, os_name, sandbox, root, ..Host::default() };
    report.unregistered_drivers = Vec::new();
    report.trials = Vec::new();
}
