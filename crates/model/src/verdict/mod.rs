//! The one verdict on each device: whether it is usable, a second view, or the best.

pub mod hardware;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hardware::{DriverKind, View, group_views};

use crate::ability::Ability;
use crate::catalog::params::*;
use crate::report::{Device, Entry, Goal, Kind, Lookup, Platform, Report, Stage};

/// Fills in each device's `maker`, `usable`, `same_as` and `best`.
pub fn judge(report: &mut Report) {
    report
        .devices_mut()
        .for_each(|device| (device.maker, device.best) = (device.find_maker(), None));
    let mut verdicts = BTreeMap::new();
    for views in group_views(report) {
        let preferred = views.iter().max_by_key(|view| merit(report, view));
        let preferred = preferred.map(|view| view.device.id);
        for View { platform, device, .. } in views {
            let usable = why_unusable(report, platform, device).is_none();
            verdicts.insert(device.id, (Some(usable), preferred.filter(|&id| id != device.id)));
        }
    }
    for device in report.devices_mut() {
        (device.usable, device.same_as) = verdicts.get(&device.id).copied().unwrap_or_default();
    }
    // `clinfo -l` gives only names, and those do not say which device is the best.
    let is_unknown = |it: &Device| it.kind.is_none() && it.lookup(TYPE) == Lookup::NotRecorded;
    let can_be_ranked = report.devices().nth(1).is_none() || !report.devices().any(is_unknown);
    let entries: Vec<_> = report.entries().collect();
    let best = best(&entries).filter(|_| can_be_ranked).map(|entry| entry.device.id);
    report.devices_mut().for_each(|device| device.best = Some(best == Some(device.id)));
}

/// Two drivers for one GPU are two devices, and one piece of hardware.
pub fn count_hardware(entries: &[Entry]) -> usize {
    let hardware = entries.iter().map(|entry| entry.device.hardware());
    hardware.collect::<BTreeSet<_>>().len()
}

/// The device that a program should take, of those that are usable.
pub fn best<'a>(entries: &[Entry<'a>]) -> Option<Entry<'a>> {
    let offered: BTreeSet<_> = entries.iter().map(|entry| entry.device.id).collect();
    let candidates = entries.iter().copied().filter(|entry| {
        let has_better_view = entry.device.same_as.is_some_and(|it| offered.contains(&it));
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
        // A narrowed report may lack what decided the best device.
        (device.best != Some(true), lacks_compiler, rank, Reverse(device.get(GLOBAL_MEM_SIZE)))
    })
}

/// Why applications cannot use the device. It reads on from the device's name.
pub fn why_unusable(report: &Report, platform: &Platform, device: &Device) -> Option<String> {
    if !report.reaches(platform) {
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
        return driver
            .stopped_working
            .then(|| "can no longer be reached: its driver has stopped working".into());
    };
    // A user's own source may simply be wrong.
    if run.goal == Goal::Build && run.failed_stage > Some(Stage::Context) {
        return None;
    }
    Some(format!("failed while {}", run.what_failed()?))
}

/// The greatest is the view to prefer.
fn merit(report: &Report, &View { platform, device, .. }: &View) -> impl Ord + use<> {
    (
        why_unusable(report, platform, device).is_none(),
        Reverse(DriverKind::of(platform, device)),
        [Ability::Fp64, Ability::Images].map(|ability| device.has_ability(ability) == Some(true)),
        device.answers.opencl_version(),
        device.get(GLOBAL_MEM_SIZE),
        Reverse(device.id),
    )
}
