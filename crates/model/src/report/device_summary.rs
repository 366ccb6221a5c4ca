//! A short description of a device, for comparing the devices that two processes get.
//!
//! `doctor` often needs to know whether a change, or a different program, gains or loses a device.
//! Device numbers are no use for that, because they shift when a device appears or disappears. So
//! devices are matched by their names, PCI addresses and UUIDs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Device, DeviceId, KernelRun, Kind, Maker, PciAddress, Platform, UnknownKeys};
use crate::catalog::params::UUID;

/// A device as another process saw it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DeviceSummary {
    /// The device's `display_name`.
    pub name: String,
    /// The name of the device's platform.
    pub platform_name: String,
    pub kind: Option<Kind>,
    /// Who made the hardware.
    #[serde(deserialize_with = "Maker::read")]
    #[schemars(with = "Option<String>")]
    pub maker: Option<Maker>,
    /// The index in `drivers` of the device's driver, if that driver is registered.
    pub driver: Option<usize>,
    /// The device's `P:D` in that process.
    #[schemars(with = "Option<String>")]
    pub id: Option<DeviceId>,
    /// The result of the test kernel in that process, if it was tried.
    pub kernel: Option<KernelRun>,
    #[serde(skip)]
    pub pci_address: Option<PciAddress>,
    #[serde(skip)]
    pub uuid: Option<String>,
    /// The path of the driver's library.
    #[serde(skip)]
    pub library: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl DeviceSummary {
    /// Summarises a device. `driver` is the index of its driver in the report's `drivers`.
    pub fn of(platform: &Platform, device: &Device, driver: Option<usize>) -> Self {
        Self {
            name: device.name().into(),
            platform_name: platform.name().into(),
            kind: device.kind,
            maker: device.find_maker(),
            driver,
            id: Some(device.id),
            pci_address: device.pci_address,
            uuid: device.identifier(UUID).map(Into::into),
            ..Self::default()
        }
    }

    /// Whether the two have the same name, platform, PCI address and UUID.
    ///
    /// For Intel the UUID is ignored if there is an address, because Intel's driver derives the
    /// UUID from the device's position in its list.
    pub fn is_same_device(&self, other: &Self) -> bool {
        (&self.name, &self.platform_name, self.pci_address)
            == (&other.name, &other.platform_name, other.pci_address)
            && (self.uuid == other.uuid
                || (self.pci_address.is_some() && self.maker == Some(Maker::Intel)))
    }

    /// Whether the two are the same processor or the same card, whatever their names and drivers.
    pub fn is_same_hardware(&self, other: &Self) -> bool {
        if self.kind != other.kind {
            return false;
        }
        if self.kind == Some(Kind::Cpu) {
            return true;
        }
        match (self.pci_address, other.pci_address) {
            (Some(address), Some(other_address)) => address == other_address,
            _ => self.uuid.is_some() && self.uuid == other.uuid,
        }
    }

    /// Whether the two are the same hardware on the same platform, even if their names differ.
    ///
    /// An environment variable can change a device's name. Without proof that the hardware is the
    /// same, a device with a different name must be treated as a different card.
    fn is_renamed(&self, other: &Self) -> bool {
        self.platform_name == other.platform_name && self.is_same_hardware(other)
    }

    /// Finds this device in another process's list. An exact match is preferred to a renamed
    /// device, and among equals the device with the same `P:D` wins.
    pub fn counterpart<'a>(&self, others: &'a [Self]) -> Option<&'a Self> {
        let alike =
            others.iter().filter(|other| self.is_same_device(other) || self.is_renamed(other));
        alike.min_by_key(|other| (!self.is_same_device(other), self.id != other.id))
    }

    /// Whether the test kernel got further on this device than on `other`. A hang on `other` does
    /// not count, since a busy machine can cause one.
    pub fn does_better_than(&self, other: &Self) -> bool {
        let both = self.kernel.as_ref().zip(other.kernel.as_ref());
        both.is_some_and(|(ours, theirs)| ours.is_better_than(theirs) && !theirs.has_hung())
    }

    /// Finds this device in another process's list, and returns its test kernel's run there if that
    /// run was worse than this device's.
    pub fn worse_run<'a>(&self, others: &'a [Self]) -> Option<&'a KernelRun> {
        self.counterpart(others).filter(|other| self.does_better_than(other))?.kernel.as_ref()
    }
}

/// Returns the devices that only the first list has, and those that only the second has. A device
/// that was merely renamed is in neither.
pub fn differences(
    first: &[DeviceSummary],
    second: &[DeviceSummary],
) -> (Vec<DeviceSummary>, Vec<DeviceSummary>) {
    let (mut first, mut second) = (first.to_vec(), second.to_vec());
    // Remove the matching pairs from both lists, with the exact matches first.
    for are_alike in [DeviceSummary::is_same_device, DeviceSummary::is_renamed] {
        first.retain(|device| {
            let partner = second.iter().position(|other| are_alike(device, other));
            if let Some(index) = partner {
                second.remove(index);
            }
            partner.is_none()
        });
    }
    (first, second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_card_is_its_own_counterpart_and_another_card_is_not() {
        let card = |name: &str, bus| DeviceSummary {
            name: name.into(),
            pci_address: Some(PciAddress { bus, ..PciAddress::default() }),
            ..DeviceSummary::default()
        };
        assert!(card("gfx1031", 3).counterpart(&[card("gfx1030", 3)]).is_some());
        assert!(card("gfx1031", 3).counterpart(&[card("gfx1031", 4)]).is_none());
    }
}
