//! Says how a driver, a platform or a device of one report is recognised in another.
//!
//! No single property is reliable, since an update may change a name and a new driver may change
//! the numbering. So each list has several functions that compute a key, with the most reliable
//! first. `pairing::pair` pairs the items whose first keys are equal, and tries the next function
//! on those that are left. A function returns `None` if it has no key for the item.

use clprobe_model::catalog::params::{
    PLATFORM_ICD_SUFFIX_KHR, PLATFORM_NAME, PLATFORM_VENDOR, UUID,
};
use clprobe_model::pairing::Identity;
use clprobe_model::report::{Device, Driver, Platform};
use clprobe_model::text;

pub const DRIVERS: [Identity<Driver>; 3] = [
    |driver| Some(driver.title()),
    |driver| Some(driver.library_name().into()),
    |driver| Some(driver.name().into()),
];

/// Intel's CPU and GPU drivers have used the same platform name, so the first key also has the kind
/// of the platform's first device.
pub const PLATFORMS: [Identity<Platform>; 6] = [
    |platform| {
        Some(format!(
            "{} {:?}",
            platform.get(PLATFORM_NAME)?.trim(),
            platform.devices.first().map(|device| device.kind)
        ))
    },
    |platform| Some(platform.get(PLATFORM_NAME)?.trim().into()),
    |platform| {
        Some(format!(
            "{} {:?}",
            platform.get(PLATFORM_VENDOR)?,
            platform.devices.first().map(|device| device.kind)
        ))
    },
    |platform| platform.get(PLATFORM_ICD_SUFFIX_KHR).map(Into::into),
    // In a report that `--prop` has narrowed, the devices' names may be all that is left to go by.
    |platform| platform.devices.first()?.display_name.clone(),
    |platform| platform.get(PLATFORM_NAME).is_none().then(|| platform.index.to_string()),
];

/// For two reports of one machine. The UUID must stay first, because `Comparer` skips the first
/// function for redacted reports.
pub const DEVICES: [Identity<Device>; 4] =
    [|device| device.identifier(UUID).map(Into::into), address, name, index_if_unnamed];

/// For reports of two machines, which share no UUID, and may have the same cards in different
/// slots.
pub const DEVICES_OF_TWO_MACHINES: [Identity<Device>; 4] = [
    |device| Some(format!("{} {}", name(device)?, address(device)?)),
    name,
    address,
    index_if_unnamed,
];

fn address(device: &Device) -> Option<String> {
    device.pci_address.map(|address| address.to_string())
}

fn name(device: &Device) -> Option<String> {
    Some(text::join(device.display_name.as_ref()?.split_whitespace(), " "))
}

fn index_if_unnamed(device: &Device) -> Option<String> {
    device.display_name.is_none().then(|| device.id.device.to_string())
}
