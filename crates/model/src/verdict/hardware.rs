//! What a device is: which piece of hardware, and by what sort of driver.
//!
//! One GPU is often listed several times, as by its maker's driver and by Microsoft's OpenCLOn12.
//! Each listing is a *view* of it. OpenCL has no identifier that every driver gives, so the views
//! are paired by the surest evidence that both have.

use std::collections::HashMap;

use crate::catalog::params::*;
use crate::pairing::{Identity, pair};
use crate::report::{Device, Kind, Maker, PciAddress, Platform, Report};

/// The starts of the names of platforms, or of devices, that run OpenCL on top of another API.
const TRANSLATION_LAYERS: [&str; 4] = ["OpenCLOn12", "clvk", "ANGLE", "zink"];

/// How a driver gets to its hardware, from the best way to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DriverKind {
    /// It is from the maker of the hardware.
    Vendor,
    /// It is someone else's, as Mesa's and PoCL's are.
    ThirdParty,
    /// It goes through Direct3D or Vulkan, and lacks features such as doubles.
    Translation,
    /// There is no hardware.
    Emulator,
}

impl DriverKind {
    pub fn of(platform: &Platform, device: &Device) -> Self {
        let is_layer = |name: &str| TRANSLATION_LAYERS.iter().any(|it| name.starts_with(it));
        let vendor = platform.get(PLATFORM_VENDOR).and_then(Maker::named_in);
        if device.kind == Some(Kind::Software) {
            Self::Emulator
        } else if is_layer(platform.name()) || is_layer(device.name()) {
            Self::Translation
        } else if vendor.is_some() && vendor == device.maker {
            Self::Vendor
        } else {
            Self::ThirdParty
        }
    }

    pub fn is_native(self) -> bool {
        self < Self::Translation
    }
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub platform: &'a Platform,
    pub device: &'a Device,
    group: usize,
    /// The machine has no GPU of this maker beyond those that have a view already.
    is_known_gpu: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Address(Kind, PciAddress),
    Text(Kind, &'a str),
    Model(Maker, u64, u64),
}

impl<'a> View<'a> {
    /// The surest come first.
    const IDENTITIES: [Identity<Self, Key<'a>>; 8] = [
        |view| Some(Key::Address(view.card()?, view.address()?)),
        |view| Some(Key::Text(view.card()?, view.device.identifier(UUID)?)),
        |view| Some(Key::Text(view.card()?, view.device.identifier(LUID)?)),
        |view| Some(Key::Text(view.device.kind?, view.model_name()?)),
        |view| {
            Some(Key::Model(view.gpu_maker()?, view.clock()?, view.device.get(MAX_COMPUTE_UNITS)?))
        },
        // Drivers count compute units in different ways.
        |view| Some(Key::Model(view.gpu_maker()?, view.clock()?, 0)),
        // Drivers may disagree on the clock too. A GPU that shares the host's memory is built into
        // the processor, which has only one.
        |view| {
            let maker =
                view.gpu_maker().filter(|_| view.device.get(HOST_UNIFIED_MEMORY) == Some(true));
            Some(Key::Model(maker?, 0, view.device.get(MAX_COMPUTE_UNITS)?))
        },
        |view| Some(Key::Model(view.gpu_maker().filter(|_| view.is_known_gpu)?, 0, 0)),
    ];

    fn card(self) -> Option<Kind> {
        self.device.kind.filter(|kind| matches!(kind, Kind::Gpu | Kind::Accelerator))
    }

    fn gpu_maker(self) -> Option<Maker> {
        self.device.maker.filter(|_| self.device.kind == Some(Kind::Gpu))
    }

    /// Drivers that do not know the address give zeros.
    fn address(self) -> Option<PciAddress> {
        self.device.pci_address.filter(|address| *address != PciAddress::default())
    }

    fn clock(self) -> Option<u64> {
        self.device.get(MAX_CLOCK_FREQUENCY).filter(|&megahertz| megahertz > 0)
    }

    fn model_name(self) -> Option<&'a str> {
        let name = self.device.display_name.as_deref()?;
        let model = match self.device.kind? {
            // PoCL puts words of its own, in lower case, before the processor's name.
            Kind::Cpu => name.trim_start_matches(|c: char| !c.is_ascii_uppercase()),
            Kind::Gpu => name,
            _ => "",
        };
        Some(model).filter(|model| !model.is_empty())
    }
}

/// Every device, in groups that each stand for one piece of hardware.
///
/// One platform never lists a piece of hardware twice, though the slices of a partitioned GPU share
/// an address. So each platform's devices are paired with the groups so far, the best drivers first.
pub(crate) fn group_views(report: &Report) -> Vec<Vec<View<'_>>> {
    let mut platforms = Vec::from_iter(&report.platforms);
    platforms
        .sort_by_cached_key(|it| it.devices.iter().map(|device| DriverKind::of(it, device)).min());
    let (mut groups, mut firsts) = (Vec::<Vec<View>>::new(), Vec::<View>::new());
    let mut unseen = HashMap::<Maker, usize>::new();
    for maker in report.host.gpus.iter().filter_map(|gpu| gpu.maker()) {
        *unseen.entry(maker).or_default() += 1;
    }
    for platform in platforms {
        let views = Vec::from_iter(platform.devices.iter().map(|device| {
            let is_known_gpu = match device.maker.and_then(|maker| unseen.get(&maker)) {
                Some(&count) => count == 0,
                None => DriverKind::of(platform, device) == DriverKind::Translation,
            };
            View { platform, device, group: 0, is_known_gpu }
        }));
        let pairs = pair(&firsts, &views, &View::IDENTITIES);
        let mut new = Vec::from_iter(pairs.added.into_iter().copied());
        for (first, &view) in pairs.both {
            match first.address().zip(view.address()) {
                Some((one, other)) if one != other => new.push(view),
                _ => groups[first.group].push(view),
            }
        }
        for view in new {
            if let Some(count) = view.gpu_maker().and_then(|maker| unseen.get_mut(&maker)) {
                *count = count.saturating_sub(1);
            }
            firsts.push(View { group: groups.len(), is_known_gpu: true, ..view });
            groups.push(vec![view]);
        }
    }
    groups
}
