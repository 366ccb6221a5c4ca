//! A device as another process saw it, and how two such lists differ.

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
    /// Its `display_name`.
    pub name: String,
    /// The name of its platform.
    pub platform_name: String,
    pub kind: Option<Kind>,
    /// Who made the hardware.
    #[serde(deserialize_with = "Maker::read")]
    #[schemars(with = "Option<String>")]
    pub maker: Option<Maker>,
    /// The index in `drivers` of its driver, if that is registered.
    pub driver: Option<usize>,
    /// Its `P:D` in that process.
    #[schemars(with = "Option<String>")]
    pub id: Option<DeviceId>,
    /// What became of the test kernel there, if it was tried.
    pub kernel: Option<KernelRun>,
    #[serde(skip)]
    pub pci_address: Option<PciAddress>,
    #[serde(skip)]
    pub uuid: Option<String>,
    /// The file of its driver.
    #[serde(skip)]
    pub library: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl DeviceSummary {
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

    /// An address outranks a UUID, since Intel's driver makes that from the device's place in its list.
    pub fn is_same_device(&self, other: &Self) -> bool {
        (&self.name, &self.platform_name, self.pci_address)
            == (&other.name, &other.platform_name, other.pci_address)
            && (self.uuid == other.uuid
                || (self.pci_address.is_some() && self.maker == Some(Maker::Intel)))
    }

    /// Whether the two are one processor or one card, under whatever names and drivers.
    pub fn is_same_hardware(&self, other: &Self) -> bool {
        match (self.pci_address, other.pci_address) {
            _ if self.kind != other.kind => false,
            _ if self.kind == Some(Kind::Cpu) => true,
            (Some(one), Some(another)) => one == another,
            _ => self.uuid.is_some() && self.uuid == other.uuid,
        }
    }

    /// A variable may rename a device. Without proof that the hardware is the same, a device with
    /// another name must be taken for another card.
    fn is_renamed(&self, other: &Self) -> bool {
        self.platform_name == other.platform_name && self.is_same_hardware(other)
    }

    /// This device in another process's list.
    pub fn counterpart<'a>(&self, others: &'a [Self]) -> Option<&'a Self> {
        let alike = others.iter().filter(|it| self.is_same_device(it) || self.is_renamed(it));
        alike.min_by_key(|other| (!self.is_same_device(other), self.id != other.id))
    }

    /// Whether the test kernel did better here than there. A hang there does not count, since it may
    /// come from a busy machine.
    pub fn does_better_than(&self, other: &Self) -> bool {
        let both = self.kernel.as_ref().zip(other.kernel.as_ref());
        both.is_some_and(|(ours, theirs)| ours.is_better_than(theirs) && !theirs.has_hung())
    }

    /// The test kernel's run on this device in another process, if it did worse there.
    pub fn worse_run<'a>(&self, others: &'a [Self]) -> Option<&'a KernelRun> {
        self.counterpart(others).filter(|other| self.does_better_than(other))?.kernel.as_ref()
    }
}

/// The devices that only the first list has, and those that only the second has. A device that a
/// variable merely renames is in neither.
pub fn differences(
    first: &[DeviceSummary],
    second: &[DeviceSummary],
) -> (Vec<DeviceSummary>, Vec<DeviceSummary>) {
    let (mut first, mut second) = (first.to_vec(), second.to_vec());
    for are_alike in [DeviceSummary::is_same_device, DeviceSummary::is_renamed] {
        first.retain(|one| {
            let partner = second.iter().position(|other| are_alike(one, other));
            partner.map(|index| second.remove(index)).is_none()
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
