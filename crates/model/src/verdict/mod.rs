//! Decides whether each device is usable, whether it duplicates another, and which is the best.
//!
//! [`judge`] stores these verdicts in the report, so that every command gives the same answer. A
//! device is a *duplicate* when another platform lists the same hardware and is
//! preferred. [`hardware`] works out which devices those are.

pub mod hardware;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hardware::{DeviceListing, DriverKind, group_listings};

use crate::ability::Ability;
use crate::catalog::params::*;
use crate::report::{Device, Entry, Goal, Kind, Lookup, Platform, Report, Stage};

/// Fills in each device's `maker`, `usable`, `same_as` and `best`.
pub fn judge(report: &mut Report) {
    for device in report.devices_mut() {
        device.maker = device.find_maker();
        device.best = None;
    }
    mark_usable_and_duplicates(report);
    mark_best(report);
}

/// Sets each device's `usable` and `same_as`.
fn mark_usable_and_duplicates(report: &mut Report) {
    let mut verdicts = BTreeMap::new();
    for listings in group_listings(report) {
        let preferred = listings.iter().max_by_key(|listing| preference(report, listing));
        let preferred = preferred.map(|listing| listing.device.id);
        for DeviceListing { platform, device, .. } in listings {
            let usable = why_unusable(report, platform, device).is_none();
            let same_as = preferred.filter(|&id| id != device.id);
            verdicts.insert(device.id, (Some(usable), same_as));
        }
    }
    for device in report.devices_mut() {
        (device.usable, device.same_as) = verdicts.get(&device.id).copied().unwrap_or_default();
    }
}

/// Sets each device's `best`.
fn mark_best(report: &mut Report) {
    // A report that was read from `clinfo -l` has only names, which are not enough to rank devices.
    let type_is_unknown =
        |device: &Device| device.kind.is_none() && device.lookup(TYPE) == Lookup::NotRecorded;
    let can_be_ranked = report.devices().nth(1).is_none() || !report.devices().any(type_is_unknown);
    let entries: Vec<_> = report.entries().collect();
    let best_id = if can_be_ranked { best(&entries).map(|entry| entry.device.id) } else { None };
    for device in report.devices_mut() {
        device.best = Some(best_id == Some(device.id));
    }
}

/// Counts the distinct pieces of hardware. A GPU that two drivers list counts once.
pub fn count_hardware(entries: &[Entry]) -> usize {
    let hardware = entries.iter().map(|entry| entry.device.hardware());
    hardware.collect::<BTreeSet<_>>().len()
}

/// Picks the usable device among `entries` that a program should normally take.
///
/// A device with a compiler beats a device without. Next comes the kind of device, in this order: a
/// GPU with its own memory, a GPU that shares the host's, a GPU whose driver translates to another
/// API, an accelerator, a CPU and an emulator. Among equals, the device with more memory wins.
pub fn best<'a>(entries: &[Entry<'a>]) -> Option<Entry<'a>> {
    let offered: BTreeSet<_> = entries.iter().map(|entry| entry.device.id).collect();
    let candidates = entries.iter().copied().filter(|entry| {
        let has_better_view = entry.device.same_as.is_some_and(|id| offered.contains(&id));
        entry.device.is_usable() && !has_better_view
    });
    candidates.min_by_key(|Entry { platform, device, .. }| {
        let shares_memory = [HOST_UNIFIED_MEMORY, INTEGRATED_MEMORY_NV]
            .into_iter()
            .any(|query| device.get(query) == Some(true));
        let rank = match device.kind {
            Some(Kind::Gpu) if !DriverKind::of(platform, device).is_native() => 2,
            Some(Kind::Gpu) if !shares_memory => 0,
            Some(Kind::Gpu) => 1,
            Some(Kind::Accelerator) => 3,
            Some(Kind::Cpu) => 4,
            None if device.lookup(TYPE) == Lookup::NotRecorded => 4,
            Some(Kind::Software) => 5,
            Some(Kind::Custom) | None => 6,
        };
        let lacks_compiler = device.get(COMPILER_AVAILABLE) == Some(false);
        // A device that is already marked as the best wins outright, because a filtered report may
        // have lost the answers that decided it.
        (device.best != Some(true), lacks_compiler, rank, Reverse(device.get(GLOBAL_MEM_SIZE)))
    })
}

/// Says why applications cannot use the device, or returns `None` if they can. The text is worded
/// to follow the device's name, as in "says that it is not available".
pub fn why_unusable(report: &Report, platform: &Platform, device: &Device) -> Option<String> {
    if !report.is_visible_to_applications(platform) {
        return Some("is not listed by the loader, so applications cannot reach it".into());
    }
    if device.get(AVAILABLE) == Some(false) {
        return Some("says that it is not available".into());
    }
    if let (Lookup::Failed(failure), Lookup::Failed(_)) = (device.lookup(NAME), device.lookup(TYPE))
    {
        return Some(format!("does not even give its name: {failure}"));
    }
    let Some(run) = &device.kernel else {
        let driver = &report.drivers[report.driver_of(platform.index)?];
        if driver.stopped_working {
            return Some("can no longer be reached: its driver has stopped working".into());
        }
        return None;
    };
    // A build-only run compiles the user's own source, which may simply be wrong. So a failure
    // after the context was created is not held against the device.
    if run.goal == Goal::Build && run.failed_stage > Some(Stage::Context) {
        return None;
    }
    Some(format!("failed while {}", run.describe_failure()?))
}

/// A sort key for the listings of one piece of hardware. The listing with the greatest key is preferred.
fn preference(
    report: &Report,
    &DeviceListing { platform, device, .. }: &DeviceListing,
) -> impl Ord + use<> {
    (
        why_unusable(report, platform, device).is_none(),
        Reverse(DriverKind::of(platform, device)),
        [Ability::Fp64, Ability::Images].map(|ability| device.has_ability(ability) == Some(true)),
        device.answers.opencl_version(),
        device.get(GLOBAL_MEM_SIZE),
        Reverse(device.id),
    )
}
