//! Works out which devices are the same piece of hardware, and what kind of driver each one uses.
//!
//! One GPU is often listed by several platforms, for example by its maker's driver and by
//! Microsoft's OpenCLOn12. Each of those is a *listing* of the GPU. OpenCL has no identifier that
//! every driver provides, so two listings are matched by the most reliable evidence that both have.

use std::collections::HashMap;

use crate::catalog::params::*;
use crate::pairing::{Identity, pair};
use crate::report::{Device, Kind, Maker, PciAddress, Platform, Report};

/// Prefixes of the names of platforms, or of devices, that run OpenCL on top of another API.
const TRANSLATION_DRIVER_PREFIXES: [&str; 4] = ["OpenCLOn12", "clvk", "ANGLE", "zink"];

/// How a driver reaches its hardware. The variants are ordered from the best way to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DriverKind {
    /// The driver comes from the maker of the hardware.
    Vendor,
    /// The driver comes from someone else, such as the open-source projects Mesa and PoCL.
    ThirdParty,
    /// The driver translates to Direct3D or Vulkan, and lacks features such as double precision.
    Translation,
    /// The device is simulated in software.
    Emulator,
}

impl DriverKind {
    pub fn of(platform: &Platform, device: &Device) -> Self {
        let is_translation =
            |name: &str| TRANSLATION_DRIVER_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        let vendor = platform.get(PLATFORM_VENDOR).and_then(Maker::named_in);
        if device.kind == Some(Kind::Software) {
            Self::Emulator
        } else if is_translation(platform.name()) || is_translation(device.name()) {
            Self::Translation
        } else if vendor.is_some() && vendor == device.maker {
            Self::Vendor
        } else {
            Self::ThirdParty
        }
    }

    /// Whether the driver uses the hardware directly, without translation or emulation.
    pub fn is_native(self) -> bool {
        self < Self::Translation
    }
}

/// One platform's listing of a piece of hardware.
#[derive(Clone, Copy)]
pub struct DeviceListing<'a> {
    pub platform: &'a Platform,
    pub device: &'a Device,
    /// The index of the listing's group in [`group_listings`]. It is set only on the copy that
    /// represents the group.
    group: usize,
    /// Whether the maker alone is enough to match this listing, as a last resort. That is so if the
    /// machine has no GPU of this maker beyond those that already have a group.
    matches_by_maker: bool,
}

/// A value that two listings of the same hardware share.
#[derive(PartialEq, Eq, Hash)]
enum HardwareKey<'a> {
    Address(Kind, PciAddress),
    /// A UUID, a LUID (Windows's identifier for a graphics adapter) or a model's name.
    Text(Kind, &'a str),
    /// The maker, the clock in MHz and the number of compute units. A zero stands for a number that
    /// is left out of the comparison.
    Model(Maker, u64, u64),
}

impl<'a> DeviceListing<'a> {
    /// The ways to match two listings, with the most reliable first.
    const IDENTITIES: [Identity<Self, HardwareKey<'a>>; 8] = [
        |listing| Some(HardwareKey::Address(listing.card_kind()?, listing.address()?)),
        |listing| Some(HardwareKey::Text(listing.card_kind()?, listing.device.identifier(UUID)?)),
        |listing| Some(HardwareKey::Text(listing.card_kind()?, listing.device.identifier(LUID)?)),
        |listing| Some(HardwareKey::Text(listing.device.kind?, listing.model_name()?)),
        |listing| {
            Some(HardwareKey::Model(
                listing.gpu_maker()?,
                listing.clock()?,
                listing.device.get(MAX_COMPUTE_UNITS)?,
            ))
        },
        // Drivers count compute units in different ways, so try the maker and the clock alone.
        |listing| Some(HardwareKey::Model(listing.gpu_maker()?, listing.clock()?, 0)),
        // Drivers may disagree on the clock too. A GPU that shares the host's memory is built into
        // the processor, and a processor has only one GPU. So match such a GPU by its maker,
        // with the compute units as a safeguard.
        |listing| {
            if listing.device.get(HOST_UNIFIED_MEMORY) != Some(true) {
                return None;
            }
            Some(HardwareKey::Model(
                listing.gpu_maker()?,
                0,
                listing.device.get(MAX_COMPUTE_UNITS)?,
            ))
        },
        |listing| {
            Some(HardwareKey::Model(
                listing.gpu_maker().filter(|_| listing.matches_by_maker)?,
                0,
                0,
            ))
        },
    ];

    /// The device's kind, if it is a GPU or an accelerator.
    fn card_kind(self) -> Option<Kind> {
        self.device.kind.filter(|kind| matches!(kind, Kind::Gpu | Kind::Accelerator))
    }

    /// The device's maker, if the device is a GPU.
    fn gpu_maker(self) -> Option<Maker> {
        self.device.maker.filter(|_| self.device.kind == Some(Kind::Gpu))
    }

    /// The PCI address, unless it is all zeros, which is what drivers give when they do not know
    /// it.
    fn address(self) -> Option<PciAddress> {
        self.device.pci_address.filter(|address| *address != PciAddress::default())
    }

    fn clock(self) -> Option<u64> {
        self.device.get(MAX_CLOCK_FREQUENCY).filter(|&megahertz| megahertz > 0)
    }

    /// The name of a CPU or a GPU, in a form that can be compared between drivers.
    fn model_name(self) -> Option<&'a str> {
        let name = self.device.display_name.as_deref()?;
        let model = match self.device.kind? {
            // PoCL, a driver for CPUs, puts a lower-case prefix before the processor's name.
            Kind::Cpu => name.trim_start_matches(|c: char| !c.is_ascii_uppercase()),
            Kind::Gpu => name,
            _ => "",
        };
        Some(model).filter(|model| !model.is_empty())
    }
}

/// Sorts every device into groups, each of which stands for one piece of hardware.
///
/// Devices of the same platform are never grouped together. A platform does not list one piece of
/// hardware twice, and the slices of a partitioned GPU must stay apart although they share an
/// address. So the platforms are taken one at a time, with the best kind of driver first, and each
/// platform's devices are matched against the groups so far.
pub(crate) fn group_listings(report: &Report) -> Vec<Vec<DeviceListing<'_>>> {
    let mut platforms: Vec<&Platform> = report.platforms.iter().collect();
    platforms.sort_by_cached_key(|platform| {
        platform.devices.iter().map(|device| DriverKind::of(platform, device)).min()
    });
    // For each maker, how many of the operating system's GPUs have no group yet.
    let mut ungrouped_gpus = HashMap::<Maker, usize>::new();
    for maker in report.host.gpus.iter().filter_map(|gpu| gpu.maker()) {
        *ungrouped_gpus.entry(maker).or_default() += 1;
    }

    let mut groups: Vec<Vec<DeviceListing>> = Vec::new();
    // A copy of each group's first listing, against which later listings are matched.
    let mut representatives: Vec<DeviceListing> = Vec::new();
    for platform in platforms {
        let mut listings = Vec::new();
        for device in &platform.devices {
            let matches_by_maker = match device.maker.and_then(|maker| ungrouped_gpus.get(&maker)) {
                Some(&count) => count == 0,
                // The operating system lists no GPU of this maker, so there is no count to go by.
                None => DriverKind::of(platform, device) == DriverKind::Translation,
            };
            listings.push(DeviceListing { platform, device, group: 0, matches_by_maker });
        }
        let pairs = pair(&representatives, &listings, &DeviceListing::IDENTITIES);
        let mut new_hardware: Vec<DeviceListing> = pairs.added.into_iter().copied().collect();
        for (representative, &listing) in pairs.both {
            // Different PCI addresses overrule a match on weaker evidence.
            match representative.address().zip(listing.address()) {
                Some((one, other)) if one != other => new_hardware.push(listing),
                _ => groups[representative.group].push(listing),
            }
        }
        for listing in new_hardware {
            if let Some(count) =
                listing.gpu_maker().and_then(|maker| ungrouped_gpus.get_mut(&maker))
            {
                *count = count.saturating_sub(1);
            }
            representatives.push(DeviceListing {
                group: groups.len(),
                matches_by_maker: true,
                ..listing
            });
            groups.push(vec![listing]);
        }
    }
    groups
}
