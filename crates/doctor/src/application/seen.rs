//! Compares the platforms and devices that a program's calls show with those of the inventory.
//!
//! A handle means nothing outside its process, so things are recognised by their names. Identical
//! cards are told apart by their PCI address or their UUID, and otherwise by their order.

use clprobe_model::catalog::params::{NAME, TYPE, UUID};
use clprobe_model::catalog::types::DeviceType;
use clprobe_model::report::device_types;
use clprobe_model::report::{
    Calls, Device, DeviceId, DeviceSearch, DeviceSummary, Platform, Report, SeenDevice,
};

/// Gives each of the program's platforms and devices its number in the report, if it has one.
pub fn identify(report: &Report, calls: &mut Calls) {
    let mut unmatched: Vec<&Platform> = listed_platforms(report).collect();
    for seen in &mut calls.platforms {
        let place = unmatched.iter().position(|it| it.name() == seen.platform_name);
        seen.index = place.map(|place| unmatched.remove(place).index);
    }

    let mut unmatched: Vec<&Device> = listed_platforms(report).flat_map(|it| &it.devices).collect();
    for seen in &mut calls.devices {
        let platform = seen.platform.and_then(|index| calls.platforms.get(index)?.index);
        let is_alike = |device: &Device| {
            Some(device.id.platform) == platform
                && device.get(NAME).map(str::trim) == Some(&seen.name)
        };
        let alike = unmatched.iter().enumerate().filter(|(_, device)| is_alike(device));
        seen.id = None;
        if let Some((place, _)) = alike.min_by_key(|(_, device)| distance(seen, device)) {
            let device = unmatched.remove(place);
            (seen.id, seen.kind) = (Some(device.id), device.kind);
        }
    }
}

/// Gives the program's devices the names that the report shows for them. AMD's driver calls a device
/// by its chip, where the report has the board.
pub fn use_display_names(report: &Report, calls: &mut Calls) {
    for seen in &mut calls.devices {
        if let Some((_, device)) = seen.id.and_then(|id| report.find(id)) {
            seen.name = device.name().into();
        }
    }
}

/// An address outranks a UUID, since Intel's driver makes that from the device's place in its list.
fn distance(seen: &SeenDevice, device: &Device) -> (bool, bool) {
    let uuid = device.get(UUID).map(|uuid| uuid.replace('-', ""));
    (seen.pci_address.is_some() && seen.pci_address != device.pci_address, seen.uuid != uuid)
}

fn listed_platforms(report: &Report) -> impl Iterator<Item = &Platform> {
    report.platforms.iter().filter(|platform| report.reaches(platform))
}

/// The devices that the same search would give clprobe.
fn expected<'a>(report: &'a Report, calls: &Calls, search: &DeviceSearch) -> Vec<&'a Device> {
    let index = calls.platforms.get(search.platform).and_then(|platform| platform.index);
    let platform = listed_platforms(report).find(|platform| Some(platform.index) == index);
    let devices = platform.into_iter().flat_map(|platform| &platform.devices);
    let sought = device_types(&search.types);
    let is_sought = |device: &&Device| {
        sought.is_all()
            || device.get(TYPE).is_some_and(|it| it.intersects(sought - DeviceType::DEFAULT))
    };
    devices.filter(is_sought).collect()
}

/// The inventory's devices that the program cannot get. Either its loader lacks their platform, or
/// that platform gave the program fewer devices than it gives clprobe.
///
/// Nothing is known of a platform that the program never asked, and it lost nothing there.
pub fn missing_devices(report: &Report, calls: &Calls) -> Vec<DeviceId> {
    let has_platform = |index| calls.platforms.iter().any(|seen| seen.index == Some(index));
    let absent = listed_platforms(report).filter(|platform| !has_platform(platform.index));
    let mut missing: Vec<_> = absent.flat_map(|it| &it.devices).map(|device| device.id).collect();
    for search in &calls.searches {
        let expected = expected(report, calls, search);
        let shortfall =
            search.found.map_or(0, |found| expected.len().saturating_sub(found as usize));
        let not_given = expected.iter().rev().map(|device| device.id);
        missing.extend(not_given.filter(|&id| !was_given(calls, id)).take(shortfall));
    }
    missing
}

pub fn was_given(calls: &Calls, id: DeviceId) -> bool {
    calls.devices.iter().any(|seen| seen.id == Some(id))
}

/// Whether the program has a platform or a device that the inventory lacks.
pub fn has_more(report: &Report, calls: &Calls) -> bool {
    let found_more = |search: &DeviceSearch| {
        let is_for_default = {
            let sought = device_types(&search.types);
            sought.contains(DeviceType::DEFAULT) && !sought.is_all()
        };
        !is_for_default && search.found > Some(expected(report, calls, search).len() as u64)
    };
    calls.platforms.iter().any(|platform| platform.index.is_none())
        || calls.devices.iter().any(|device| device.id.is_none())
        || calls.searches.iter().any(found_more)
}

/// The devices that the program can get, with the numbers that they have there.
pub fn devices(report: &Report, calls: &Calls) -> Vec<DeviceSummary> {
    let (ours, missing) = (report.device_summaries(), missing_devices(report, calls));
    let mut devices = Vec::new();
    for (place, platform) in calls.platforms.iter().enumerate() {
        let is_on_it = |id: DeviceId| Some(id.platform) == platform.index && !missing.contains(&id);
        let shared = ours.iter().filter(|device| device.id.is_some_and(is_on_it)).cloned();
        let own = calls.devices.iter().filter(|it| it.id.is_none() && it.platform == Some(place));
        let own = own.map(|seen| DeviceSummary {
            name: seen.name.clone(),
            platform_name: platform.platform_name.clone(),
            kind: seen.kind,
            ..DeviceSummary::default()
        });
        // A variable can rename a device, which then must not be counted twice.
        let mut shared: Vec<_> = shared.collect();
        for renamed in own {
            let is_unseen = |it: &DeviceSummary| it.id.is_some_and(|id| !was_given(calls, id));
            match shared.iter().position(|it| it.kind == renamed.kind && is_unseen(it)) {
                Some(place) => shared[place] = renamed,
                None => shared.push(renamed),
            }
        }
        devices.extend(shared.into_iter().enumerate().map(|(device, summary)| DeviceSummary {
            id: Some(DeviceId { platform: place, device }),
            ..summary
        }));
    }
    devices
}
