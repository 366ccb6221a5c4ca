//! What makes a driver, a platform or a device of one report the same as one of another.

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

/// Intel's CPU and GPU drivers have shared a name, so the kinds of device come first.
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
    // All that --prop leaves of it.
    |platform| platform.devices.first()?.display_name.clone(),
    |platform| platform.get(PLATFORM_NAME).is_none().then(|| platform.index.to_string()),
];

pub const DEVICES: [Identity<Device>; 4] =
    [|device| device.identifier(UUID).map(Into::into), address, name, place_if_unnamed];

/// Two machines share no UUID, and may have the same cards in other slots.
pub const DEVICES_OF_TWO_MACHINES: [Identity<Device>; 4] = [
    |device| Some(format!("{} {}", name(device)?, address(device)?)),
    name,
    address,
    place_if_unnamed,
];

fn address(device: &Device) -> Option<String> {
    device.pci_address.map(|address| address.to_string())
}

fn name(device: &Device) -> Option<String> {
    Some(text::join(device.display_name.as_ref()?.split_whitespace(), " "))
}

fn place_if_unnamed(device: &Device) -> Option<String> {
    device.display_name.is_none().then(|| device.id.device.to_string())
}
