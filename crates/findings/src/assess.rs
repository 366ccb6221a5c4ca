//! From observations to a report.

use clprobe_model::known;
use clprobe_model::known::ids;
use clprobe_model::report::{NOT_SHOWN, Origin, Report};
use clprobe_model::verdict;

/// Adds the verdicts and the findings to what was observed.
pub fn assess(mut report: Report) -> Report {
    report.refresh_shortcuts();
    report.mark_untried_drivers();
    verdict::judge(&mut report);
    report.findings = crate::draw(&report).0;
    report
}

/// Assesses a saved report again, so that it gains from whatever this release does better.
pub fn assess_saved(mut report: Report) -> Report {
    // The first release saved no verdicts.
    if report.selection.is_none() || report.devices().any(|device| device.usable.is_none()) {
        verdict::judge(&mut report);
    }
    if !has_all_evidence(&report) {
        return report;
    }
    let (mut findings, _) = crate::draw(&report);
    findings.iter_mut().for_each(|finding| finding.origin = Origin::SavedObservations);
    // A later release may have saved findings, or keys of them, that this one cannot work out.
    for old in std::mem::take(&mut report.findings) {
        if ids::named(&old.id).is_none() {
            findings.push(old);
        } else if !old.unknown_keys.is_empty()
            && let Some(same) = findings.iter_mut().find(|new| {
                (&new.id, &new.drivers, &new.devices) == (&old.id, &old.drivers, &old.devices)
            })
        {
            same.unknown_keys.extend(old.unknown_keys);
        }
    }
    findings.sort_by_key(|finding| finding.severity);
    Report { findings, ..report }
}

/// Whether the report still holds all that its findings were drawn from. Rules that saw only some of
/// the devices, or a message with `$NAME` in place of a value, could come to a false conclusion.
fn has_all_evidence(report: &Report) -> bool {
    report.selection.is_none() && report.hidden_variables.is_empty()
}

/// Words a redacted report's findings as they will be when it is opened again.
///
/// Scrubbing a finding's text would also hit our own words, for a user called `driver`. So the
/// words are drawn from the redacted observations. Which findings there are does not change.
pub fn reword_findings(report: &mut Report) {
    if !has_all_evidence(report) {
        return;
    }
    let (drawn_again, _) = crate::draw(report);
    let findings = report.findings.iter_mut();
    for (old, new) in findings.filter(|finding| finding.origin != Origin::File).zip(drawn_again) {
        if (&old.id, &old.drivers, &old.devices) == (&new.id, &new.drivers, &new.devices) {
            (old.message, old.fix, old.command) = (new.message, new.fix, new.command);
            old.paragraphs = new.paragraphs;
        }
    }
}

/// An earlier release saved the value of any variable that was a cause.
pub fn hide_unlisted_values(report: &mut Report) {
    let mut lists = vec![&mut report.host.environment];
    if let Some(program) = &mut report.application {
        lists.extend(&mut program.environment);
    }
    for (_, value) in lists.into_iter().flatten().filter(|(name, _)| !known::is_listed(name)) {
        *value = NOT_SHOWN.into();
    }
}
