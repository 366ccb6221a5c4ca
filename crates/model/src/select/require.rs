//! Which devices meet a job's conditions, and why the others do not.

use super::filter::Filter;
use crate::known;
use crate::known::{Link, ids};
use crate::report::{Entry, Finding, Report};
use crate::verdict;

/// The usable devices that pass `filter`, in order.
pub fn matching_devices<'a>(report: &'a Report, filter: &Filter) -> Vec<Entry<'a>> {
    report.entries().filter(|&entry| entry.device.is_usable() && filter.matches(entry)).collect()
}

/// Each reason why this device does not count.
pub fn misses(filter: &Filter, entry: Entry) -> Vec<String> {
    let unmet = filter.conditions.iter().filter(|condition| !condition.holds(entry));
    let mut misses: Vec<_> = unmet.map(|unmet| unmet.miss(entry)).collect();
    if !entry.device.is_usable() {
        let why = verdict::why_unusable(entry.report, entry.platform, entry.device);
        misses.push(why.unwrap_or("is not usable".into()));
    }
    if misses.is_empty() && !filter.matches(entry) {
        misses.push("is not among those selected".into());
    }
    if let (true, Some(preferred)) = (misses.is_empty(), entry.device.same_as) {
        misses.push(format!("is the same hardware as {preferred}"));
    }
    misses
}

/// Whether a problem may be why a device is missing, or misses a condition.
pub fn may_cost_a_device(finding: &Finding) -> bool {
    ids::named(&finding.id).is_none_or(|id| id.link != Link::Aside)
}

/// A script skips its job on a machine that is sound and lacks the device. A variable that is made
/// for hiding devices counts as that, since schedulers give a job no GPU in this way.
pub fn may_be_broken(report: &Report) -> bool {
    report.problems().any(|finding| {
        let is_on_purpose = !finding.variables.is_empty()
            && finding.variables.iter().all(|name| known::is_made_for_hiding(name));
        may_cost_a_device(finding) && !is_on_purpose
    })
}
