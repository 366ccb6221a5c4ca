//! Narrows a report to some devices and parameters. It never changes their numbers.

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

/// One `--device`.
#[derive(Clone, Debug)]
pub enum Selector {
    Platform(usize),
    Device(DeviceId),
    Uuid(String),
    Pci(PciAddress),
    /// A part of a device's or a platform's name, in lower case.
    Name(String),
}

/// A device must match one of `devices`, one of `kinds`, and all of `conditions`.
#[derive(Clone, Default)]
pub struct Filter {
    pub devices: Vec<Selector>,
    pub kinds: Vec<Kind>,
    pub conditions: Vec<Condition>,
    pub props: Vec<String>,
}

impl FromStr for Selector {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let uuid = || {
            // nvidia-smi writes "GPU-" before it.
            let digits = text.to_lowercase().trim_start_matches("gpu-").replace('-', "");
            let bytes = hex::decode(digits).ok()?.try_into().ok()?;
            Some(Self::Uuid(decode::uuid(&bytes)))
        };
        // A larger number is a model, as in `-d 4090`.
        uuid()
            .or_else(|| text.parse().ok().filter(|&index| index < PLATFORMS).map(Self::Platform))
            .or_else(|| text.parse().ok().map(Self::Device))
            .or_else(|| text.parse().ok().map(Self::Pci))
            .or_else(|| (!text.trim().is_empty()).then(|| Self::Name(text.to_lowercase())))
            .ok_or("expected P, P:D, a UUID, a PCI address, or a part of a name")
    }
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
    fn names(&self, platform: &Platform) -> bool {
        match self {
            Self::Platform(index) => *index == platform.index,
            Self::Name(part) => platform.name().to_lowercase().contains(part),
            _ => false,
        }
    }

    pub fn matches(&self, Entry { platform, device, .. }: Entry) -> bool {
        match self {
            Self::Platform(_) => self.names(platform),
            Self::Name(part) => {
                let mut names = [device.name()].into_iter().chain(device.get(NAME));
                self.names(platform) || names.any(|name| name.to_lowercase().contains(part))
            }
            Self::Device(id) => device.id == *id,
            Self::Uuid(uuid) => device.get(UUID) == Some(uuid),
            Self::Pci(address) => device.pci_address == Some(*address),
        }
    }
}

impl Filter {
    pub fn chooses_devices(&self) -> bool {
        !self.devices.is_empty() || self.needs_answers()
    }

    /// Whether it looks at more than the devices' numbers.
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

    pub fn chosen(&self, report: &Report) -> Vec<DeviceId> {
        report.entries().filter(|&entry| self.matches(entry)).map(|entry| entry.device.id).collect()
    }

    /// Each `--device` that names nothing in the report.
    pub fn unmatched_selectors(&self, report: &Report) -> impl Iterator<Item = &Selector> {
        self.devices.iter().filter(|selector| {
            !report.platforms.iter().any(|platform| selector.names(platform))
                && !report.entries().any(|entry| selector.matches(entry))
        })
    }

    /// Whether `--prop` would leave anything of the report.
    pub fn finds_props(&self, report: &Report) -> bool {
        let of_platforms = report.platforms.iter().map(|platform| &platform.answers);
        let all = of_platforms.chain(report.devices().map(|device| &device.answers));
        self.props.is_empty() || all.flat_map(Answers::iter).any(|answer| self.wants(answer))
    }

    fn wants(&self, answer: &Answer) -> bool {
        self.props.iter().any(|pattern| answer.param.matches(pattern))
    }

    /// Says whether anything matched.
    pub fn apply(&self, report: &mut Report) -> bool {
        let mut matched = true;
        if self.chooses_devices() {
            let chosen = self.chosen(report);
            self.keep(report, &chosen);
            matched = !report.platforms.is_empty();
        }
        if !self.props.is_empty() {
            report.selection.get_or_insert_default().props.extend(self.props.clone());
            let narrow = |answers: &mut Answers| answers.retain(|answer| self.wants(answer));
            for platform in &mut report.platforms {
                narrow(&mut platform.answers);
                platform.devices.iter_mut().for_each(|device| narrow(&mut device.answers));
            }
            report.refresh_shortcuts();
        }
        matched && self.finds_props(report)
    }

    /// Keeps these devices, and records this filter as the reason.
    fn keep(&self, report: &mut Report, chosen: &[DeviceId]) {
        let selection = report.selection.get_or_insert_default();
        selection.devices.extend(self.devices.iter().map(Selector::to_string));
        selection.types.extend(self.kinds.iter().map(json_name));
        selection.conditions.extend(self.conditions.iter().map(|condition| condition.text.clone()));
        report.platforms.retain_mut(|platform| {
            platform.devices.retain(|device| chosen.contains(&device.id));
            // An empty platform can still be asked for by its number or its name.
            let named = self.devices.iter().any(|selector| selector.names(platform));
            !platform.devices.is_empty()
                || (named && self.kinds.is_empty() && self.conditions.is_empty())
        });
    }
}

/// Leaves only what one of the short views shows. The drivers stay, since findings refer to them.
pub fn narrow_to_view(report: &mut Report, view: &str, keys: &[Key]) {
    report.selection.get_or_insert_default().view = Some(view.into());
    let is_shown = |answer: &Answer| keys.iter().any(|key| key.param() == Some(answer.param));
    report.platforms.iter_mut().for_each(|platform| platform.answers.retain(is_shown));
    report.devices_mut().for_each(|device| device.answers.retain(is_shown));
    report.refresh_shortcuts();
    report.findings.retain(Finding::is_problem);
    let Host { name, os, arch, os_name, sandbox, root, .. } = std::mem::take(&mut report.host);
    report.host = Host { name, os, arch, os_name, sandbox, root, ..Host::default() };
    (report.unregistered_drivers, report.trials) = Default::default();
}
