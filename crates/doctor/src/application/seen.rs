//! Compares the platforms and devices that a program's recorded calls show with those of clprobe's
//! own inventory.
//!
//! A *platform* holds the devices of one OpenCL driver. In a *search*, a program asks one platform
//! for its devices of some types, such as GPUs.
//!
//! OpenCL identifies platforms and devices by handles, which mean nothing outside their process. So
//! they are matched by name. Identical cards are told apart by their PCI address or their UUID, and
//! otherwise by their order.

use clprobe_model::catalog::params::{NAME, TYPE, UUID};
use clprobe_model::catalog::types::DeviceType;
use clprobe_model::report::device_types;
use clprobe_model::report::{
    Calls, Device, DeviceId, DeviceSearch, DeviceSummary, Platform, Report, SeenDevice,
};

/// Gives each of the program's platforms and devices the number of its match in the report, or
/// `None`. Nothing in the report is matched twice.
pub fn match_to_inventory(report: &Report, calls: &mut Calls) {
    let mut unmatched: Vec<&Platform> = listed_platforms(report).collect();
    for seen in &mut calls.platforms {
        let position = unmatched.iter().position(|platform| platform.name() == seen.platform_name);
        seen.index = position.map(|position| unmatched.remove(position).index);
    }

    let mut unmatched: Vec<&Device> =
        listed_platforms(report).flat_map(|platform| &platform.devices).collect();
    for seen in &mut calls.devices {
        let platform = seen.platform.and_then(|index| calls.platforms.get(index)?.index);
        let is_alike = |device: &Device| {
            Some(device.id.platform) == platform
                && device.get(NAME).map(str::trim) == Some(&seen.name)
        };
        let alike = unmatched.iter().enumerate().filter(|(_, device)| is_alike(device));
        seen.id = None;
        if let Some((position, _)) = alike.min_by_key(|(_, device)| mismatch(seen, device)) {
            let device = unmatched.remove(position);
            seen.id = Some(device.id);
            seen.kind = device.kind;
        }
    }
}

/// Gives the program's devices the names that the report shows for them. For example, AMD's driver
/// names a device after its chip, whereas the report shows the name of the board.
pub fn use_display_names(report: &Report, calls: &mut Calls) {
    for seen in &mut calls.devices {
        if let Some((_, device)) = seen.id.and_then(|id| report.find(id)) {
            seen.name = device.name().into();
        }
    }
}

/// Ranks how badly two devices of the same name match, as (the PCI addresses differ, the UUIDs
/// differ). The address counts for more, because Intel's driver derives the UUID from the device's
/// position in its list.
fn mismatch(seen: &SeenDevice, device: &Device) -> (bool, bool) {
    let uuid = device.get(UUID).map(|uuid| uuid.replace('-', ""));
    (seen.pci_address.is_some() && seen.pci_address != device.pci_address, seen.uuid != uuid)
}

/// The report's platforms that applications can get.
fn listed_platforms(report: &Report) -> impl Iterator<Item = &Platform> {
    report.platforms.iter().filter(|platform| report.is_visible_to_applications(platform))
}

/// The devices that the same search would give clprobe.
fn expected_devices<'a>(
    report: &'a Report,
    calls: &Calls,
    search: &DeviceSearch,
) -> Vec<&'a Device> {
    let index = calls.platforms.get(search.platform).and_then(|platform| platform.index);
    let platform = listed_platforms(report).find(|platform| Some(platform.index) == index);
    let devices = platform.into_iter().flat_map(|platform| &platform.devices);
    let sought = device_types(&search.types);
    let is_sought = |device: &&Device| {
        sought.is_all()
            || device.get(TYPE).is_some_and(|types| types.intersects(sought - DeviceType::DEFAULT))
    };
    devices.filter(is_sought).collect()
}

/// The inventory's devices that the program cannot get. Either the program's loader lacks their
/// platform, or that platform gave the program fewer devices than it gives clprobe.
///
/// If the program never searched a platform, none of that platform's devices count as missing.
pub fn missing_devices(report: &Report, calls: &Calls) -> Vec<DeviceId> {
    let has_platform = |index| calls.platforms.iter().any(|seen| seen.index == Some(index));
    let absent = listed_platforms(report).filter(|platform| !has_platform(platform.index));
    let mut missing: Vec<_> =
        absent.flat_map(|platform| &platform.devices).map(|device| device.id).collect();
    for search in &calls.searches {
        let expected_devices = expected_devices(report, calls, search);
        let shortfall =
            search.found.map_or(0, |found| expected_devices.len().saturating_sub(found as usize));
        // The program may have asked only for the number of devices. It is then unknown which ones
        // are missing, and the last ones are assumed.
        let not_given = expected_devices.iter().rev().map(|device| device.id);
        missing.extend(not_given.filter(|&id| !was_given(calls, id)).take(shortfall));
    }
    missing
}

/// Whether the program received a handle for this device of the report.
pub fn was_given(calls: &Calls, id: DeviceId) -> bool {
    calls.devices.iter().any(|seen| seen.id == Some(id))
}

/// Whether the program has a platform or a device that the inventory lacks.
pub fn has_extra_platform_or_device(report: &Report, calls: &Calls) -> bool {
    let found_more = |search: &DeviceSearch| {
        let is_for_default = {
            let sought = device_types(&search.types);
            sought.contains(DeviceType::DEFAULT) && !sought.is_all()
        };
        !is_for_default && search.found > Some(expected_devices(report, calls, search).len() as u64)
    };
    calls.platforms.iter().any(|platform| platform.index.is_none())
        || calls.devices.iter().any(|device| device.id.is_none())
        || calls.searches.iter().any(found_more)
}

/// The devices that the program can get, numbered as they are in the program.
pub fn devices(report: &Report, calls: &Calls) -> Vec<DeviceSummary> {
    let ours = report.device_summaries();
    let missing = missing_devices(report, calls);
    let mut devices = Vec::new();
    for (position, platform) in calls.platforms.iter().enumerate() {
        let is_on_platform =
            |id: DeviceId| Some(id.platform) == platform.index && !missing.contains(&id);
        let shared = ours.iter().filter(|device| device.id.is_some_and(is_on_platform)).cloned();
        let own = calls
            .devices
            .iter()
            .filter(|seen| seen.id.is_none() && seen.platform == Some(position));
        let own = own.map(|seen| DeviceSummary {
            name: seen.name.clone(),
            platform_name: platform.platform_name.clone(),
            kind: seen.kind,
            ..DeviceSummary::default()
        });
        // A variable can rename a device, which then must not be counted twice. So a device that
        // only the program has replaces one of ours of the same kind that the program was not
        // given.
        let mut shared: Vec<_> = shared.collect();
        for renamed in own {
            let is_unseen =
                |device: &DeviceSummary| device.id.is_some_and(|id| !was_given(calls, id));
            match shared.iter().position(|device| device.kind == renamed.kind && is_unseen(device))
            {
                Some(position) => shared[position] = renamed,
                None => shared.push(renamed),
            }
        }
        devices.extend(shared.into_iter().enumerate().map(|(device, summary)| DeviceSummary {
            id: Some(DeviceId { platform: position, device }),
            ..summary
        }));
    }
    devices
}
