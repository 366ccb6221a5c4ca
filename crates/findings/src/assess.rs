//! The entry points that store findings in a report.
//!
//! A report holds *observations*, which are what probing recorded, and conclusions that are derived
//! from the observations. The conclusions are the *verdicts* (such as whether a device is usable,
//! and which device is best) and the *findings*. The functions here derive the conclusions for a
//! live run, and derive them again for a saved or redacted report.

use clprobe_model::known;
use clprobe_model::known::ids;
use clprobe_model::report::{Finding, NOT_SHOWN, Origin, Report};
use clprobe_model::verdict;

/// Adds the verdicts and the findings to a report that holds only observations.
pub fn assess(mut report: Report) -> Report {
    report.refresh_shortcuts();
    report.mark_untried_drivers();
    verdict::judge(&mut report);
    report.findings = crate::derive_findings(&report).0;
    report
}

/// Assesses a saved report again, so that the report benefits from this release's rules.
///
/// The saved findings are kept as they are if some of their evidence has been removed from the
/// report.
pub fn assess_saved(mut report: Report) -> Report {
    // The first release saved no verdicts.
    if report.selection.is_none() || report.devices().any(|device| device.usable.is_none()) {
        verdict::judge(&mut report);
    }
    if !has_all_evidence(&report) {
        return report;
    }
    let (mut findings, _) = crate::derive_findings(&report);
    for finding in &mut findings {
        finding.origin = Origin::SavedObservations;
    }
    // A later release may have saved findings whose ids this release does not know, or extra keys
    // in a known finding. Our rules cannot produce either, so both are carried over.
    for old in std::mem::take(&mut report.findings) {
        if ids::named(&old.id).is_none() {
            findings.push(old);
        } else if !old.unknown_keys.is_empty()
            && let Some(same) = findings.iter_mut().find(|new| is_same_finding(new, &old))
        {
            same.unknown_keys.extend(old.unknown_keys);
        }
    }
    findings.sort_by_key(|finding| finding.severity);
    Report { findings, ..report }
}

/// Whether two findings have the same id and subjects, whatever their wording.
fn is_same_finding(a: &Finding, b: &Finding) -> bool {
    a.id == b.id && a.drivers == b.drivers && a.devices == b.devices
}

/// Whether the report still holds everything that its findings were derived from. Rules that saw
/// only some of the devices, or a message with `$NAME` in place of a value, could come to a false
/// conclusion.
fn has_all_evidence(report: &Report) -> bool {
    report.selection.is_none() && report.hidden_variables.is_empty()
}

/// Rewrites the text of a redacted report's findings, to what it will be when the report is opened
/// again.
///
/// Replacing private names in a finding's text would also damage clprobe's own words, for example
/// if the user is called `driver`. So the text is derived again from the redacted observations. No
/// finding is added or removed.
pub fn reword_findings(report: &mut Report) {
    if !has_all_evidence(report) {
        return;
    }
    let (drawn_again, _) = crate::derive_findings(report);
    let findings = report.findings.iter_mut();
    for (old, new) in findings.filter(|finding| finding.origin != Origin::File).zip(drawn_again) {
        if is_same_finding(old, &new) {
            old.message = new.message;
            old.fix = new.fix;
            old.command = new.command;
            old.paragraphs = new.paragraphs;
        }
    }
}

/// Hides the value of each environment variable that is not on the fixed list of variables that are
/// safe to show. An earlier release saved the value of any variable that was a cause, so a saved
/// report may hold a secret.
pub fn hide_unlisted_values(report: &mut Report) {
    let mut lists = vec![&mut report.host.environment];
    if let Some(program) = &mut report.application {
        lists.extend(&mut program.environment);
    }
    for (_, value) in lists.into_iter().flatten().filter(|(name, _)| !known::is_reported(name)) {
        *value = NOT_SHOWN.into();
    }
}
