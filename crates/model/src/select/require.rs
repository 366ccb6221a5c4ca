//! Decides which devices meet a job's conditions, for the `require` and `run` commands.
//!
//! Unlike a plain [`Filter`], these commands count only usable devices. When too few devices match,
//! this file also says why each one was rejected, and whether the machine may be broken.

use super::filter::Filter;
use crate::known;
use crate::known::{Link, ids};
use crate::report::{Entry, Finding, Report};
use crate::verdict;

/// The usable devices that pass `filter`, in order.
pub fn matching_devices<'a>(report: &'a Report, filter: &Filter) -> Vec<Entry<'a>> {
    report.entries().filter(|&entry| entry.device.is_usable() && filter.matches(entry)).collect()
}

/// Returns each reason why this device does not count, in words that follow the device's name.
pub fn rejection_reasons(filter: &Filter, entry: Entry) -> Vec<String> {
    let unmet = filter.conditions.iter().filter(|condition| !condition.holds(entry));
    let mut misses: Vec<_> = unmet.map(|unmet| unmet.why_unmet(entry)).collect();
    if !entry.device.is_usable() {
        let why = verdict::why_unusable(entry.report, entry.platform, entry.device);
        misses.push(why.unwrap_or("is not usable".into()));
    }
    if misses.is_empty() && !filter.matches(entry) {
        misses.push("is not among those selected".into());
    }
    if misses.is_empty()
        && let Some(preferred) = entry.device.same_as
    {
        misses.push(format!("is the same hardware as {preferred}"));
    }
    misses
}

/// Whether the finding could be the reason why a device is missing, or does not meet a condition. A
/// finding with an unknown id is assumed to be such a reason.
pub fn may_explain_missing_device(finding: &Finding) -> bool {
    ids::named(&finding.id).is_none_or(|id| id.link != Link::Aside)
}

/// Whether a problem with the machine could explain why no device matched.
///
/// `require` has separate exit codes for a broken machine and for a healthy machine that lacks the
/// device, so that a script can skip its job on the healthy one. A device that is hidden by a
/// variable such as `CUDA_VISIBLE_DEVICES` does not make the machine broken, because that is how
/// job schedulers give a job no GPU.
pub fn may_be_broken(report: &Report) -> bool {
    report.problems().any(|finding| {
        let is_on_purpose = !finding.variables.is_empty()
            && finding.variables.iter().all(|name| known::is_device_filter(name));
        may_explain_missing_device(finding) && !is_on_purpose
    })
}
