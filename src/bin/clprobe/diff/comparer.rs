//! Compares two reports, and lists the changes from the old one to the new one.
//!
//! The comparer pairs up the reports' drivers, platforms and devices, and then compares each pair.
//! Anything without a partner was added or removed.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use clprobe_model::catalog::Param;
use clprobe_model::pairing::{Pairs, pair};
use clprobe_model::report::{Answers, Device, DeviceId, Platform, Report, Value};

use super::change::{Comparable, place};
use super::facts::{self, Fact};
use super::rules::is_nearly_same_memory;
use super::values;
use super::{Change, ChangeKind, Extent, Place, Rules, Subject, identities};
use crate::sameness::{Normaliser, format_of};

pub struct Comparer<'a> {
    old: &'a Report,
    new: &'a Report,
    rules: Rules<'a>,
    normaliser: Normaliser,
    changes: Vec<Change>,
}

impl<'a> Comparer<'a> {
    pub fn new(old: &'a Report, new: &'a Report, rules: Rules<'a>) -> Self {
        Self { old, new, rules, normaliser: Normaliser::of([old, new]), changes: Vec::new() }
    }

    /// Returns every change between the two reports.
    pub fn compare_machines(mut self) -> Vec<Change> {
        let (old, new) = (self.old, self.new);
        // A report that was imported from clinfo's output shows nothing of the host or of the
        // drivers' registrations.
        let both_from_clprobe = old.imported.is_none() && new.imported.is_none();
        let with_host = both_from_clprobe && self.rules.extent != Extent::OpenCl;
        if with_host {
            self.diff_facts(
                &Place::named(Subject::Host, "host"),
                facts::of_host(old),
                facts::of_host(new),
            );
        }
        self.diff_facts(
            &Place::named(Subject::Loader, "loader"),
            facts::of_loader(old),
            facts::of_loader(new),
        );
        if both_from_clprobe {
            self.diff_drivers();
        }

        let platforms = pair(&old.platforms, &new.platforms, &identities::PLATFORMS);
        self.record_unpaired(&platforms);
        let devices = |platforms: &[&'a Platform]| {
            platforms.iter().flat_map(|platform| &platform.devices).collect()
        };
        self.record_unpaired(&Pairs {
            both: Vec::new(),
            gone: devices(&platforms.gone),
            added: devices(&platforms.added),
        });
        for (old, new) in platforms.both {
            self.diff_platforms(old, new);
        }
        if with_host {
            self.diff_findings();
        }
        self.changes
    }

    /// Whether both reports have devices, and none of them is in both.
    pub fn has_no_common_device(&self) -> bool {
        let platforms = pair(&self.old.platforms, &self.new.platforms, &identities::PLATFORMS);
        [self.old, self.new].iter().all(|report| report.devices().next().is_some())
            && platforms.both.iter().all(|(old, new)| self.pair_devices(old, new).both.is_empty())
    }

    /// Returns the changes between one device of the old report and one of the new, which need not
    /// be the same hardware. It fails if either device does not exist.
    pub fn compare_devices(mut self, old: DeviceId, new: DeviceId) -> Result<Vec<Change>> {
        let find = |report: &'a Report, id, side| {
            let found = report.find(id).map(|(_, device)| device);
            found.with_context(|| format!("the {side} report has no device {id}"))
        };
        self.diff_devices(find(self.old, old, "old")?, find(self.new, new, "new")?);
        Ok(self.changes)
    }

    fn diff_drivers(&mut self) {
        let drivers = pair(&self.old.drivers, &self.new.drivers, &identities::DRIVERS);
        self.record(ChangeKind::Removed, drivers.gone.iter().map(|&old| place(Some(old), None)));
        self.record(ChangeKind::Added, drivers.added.iter().map(|&new| place(None, Some(new))));
        for (old, new) in drivers.both {
            self.diff_facts(
                &place(Some(old), Some(new)),
                facts::of_driver(old),
                facts::of_driver(new),
            );
        }
    }

    fn diff_platforms(&mut self, old: &'a Platform, new: &'a Platform) {
        let place = place(Some(old), Some(new));
        let old_facts = facts::of_platform(self.old, old);
        self.diff_facts(&place, old_facts, facts::of_platform(self.new, new));
        self.diff_answers(&place, [&old.answers, &new.answers], |_| true);

        let devices = self.pair_devices(old, new);
        self.record_unpaired(&devices);
        for (old, new) in devices.both {
            self.diff_devices(old, new);
        }
    }

    fn pair_devices(&self, old: &'a Platform, new: &'a Platform) -> Pairs<'a, Device> {
        let identities: &[_] = if self.rules.extent == Extent::Fleet {
            &identities::DEVICES_OF_TWO_MACHINES
        } else if self.old.redacted || self.new.redacted {
            // Skip the UUID. Its placeholders are numbered in each report's own order, so they do
            // not identify a device across reports.
            &identities::DEVICES[1..]
        } else {
            &identities::DEVICES
        };
        pair(&old.devices, &new.devices, identities).with_last_two_paired()
    }

    fn diff_devices(&mut self, old: &Device, new: &Device) {
        let place = place(Some(old), Some(new));
        let is_fleet = self.rules.extent == Extent::Fleet;
        self.diff_answers(&place, [&old.answers, &new.answers], |param| {
            !(is_fleet && is_nearly_same_memory(param, old, new))
        });
        self.diff_facts(&place, facts::of_tests(old, new), facts::of_tests(new, old));
    }

    /// Compares the parameters of two platforms or two devices. A change is dropped if `matters`
    /// returns false for its parameter.
    fn diff_answers(
        &mut self,
        place: &Place,
        [old, new]: [&Answers; 2],
        matters: impl Fn(&Param) -> bool,
    ) {
        let scope = old.scope();
        let sides = [(self.old, old), (self.new, new)];
        for param in scope.params().filter(|param| self.rules.compares(scope, param)) {
            if let Some(change) = values::change(&self.normaliser, place, param, sides)
                && matters(param)
            {
                self.changes.push(change);
            }
        }
    }

    fn diff_findings(&mut self) {
        let [old, new] = [self.old, self.new].map(|report| facts::finding_ids(report, self.rules));
        let only_in = |one: &BTreeSet<String>, other| -> Vec<Place> {
            one.difference(other).map(|id| Place::named(Subject::Finding, id)).collect()
        };
        self.record(ChangeKind::Removed, only_in(&old, &new));
        self.record(ChangeKind::Added, only_in(&new, &old));
    }

    /// Records the platforms or devices that only one report has.
    ///
    /// A report that was filtered or cut short may lack a device that its machine has. So an
    /// absence counts only if the report is known to be complete, or if both reports were narrowed
    /// in the same way.
    fn record_unpaired<T: Comparable>(&mut self, pairs: &Pairs<T>) {
        let same_filter = self.old.selection.is_some() && self.old.selection == self.new.selection;
        // Outputs such as `clinfo -l` are never known to be complete, but two outputs in the same
        // format leave out the same things.
        let same_format = self.rules.extent == Extent::Fleet
            && format_of(self.old).is_some()
            && format_of(self.old) == format_of(self.new);
        if same_filter || same_format || self.new.has_every_device() {
            self.record(ChangeKind::Removed, pairs.gone.iter().map(|&old| place(Some(old), None)));
        }
        if same_filter || same_format || self.old.has_every_device() {
            self.record(ChangeKind::Added, pairs.added.iter().map(|&new| place(None, Some(new))));
        }
    }

    fn record(&mut self, kind: ChangeKind, places: impl IntoIterator<Item = Place>) {
        self.changes.extend(places.into_iter().map(|place| Change::new(kind, place)));
    }

    /// Compares the facts of one place, which are the things other than parameters.
    fn diff_facts(&mut self, place: &Place, old: facts::Facts, new: facts::Facts) {
        let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)));
        for key in keys.filter(|key| !self.rules.ignores(key)) {
            let (old, new) = (old.get(key), new.get(key));
            if !Fact::differ(old, new) {
                continue;
            }
            let [old, new] = [old, new].map(|fact| Some(Value::Text(fact?.shown.clone())));
            let change = Change::new(ChangeKind::Changed, place.clone());
            self.changes.push(Change { key: Some(key.clone()), old, new, ..change });
        }
    }
}
