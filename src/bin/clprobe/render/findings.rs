//! Findings, each with its fix.

use anstyle::Style;
use clprobe_model::report::{Finding, Severity, json_name};

use super::page::{ACCENT, BAD, BOLD, GOOD, PLAIN, Page, WARN};

pub(super) fn style(severity: Severity) -> Style {
    match severity {
        Severity::Error => BAD,
        Severity::Warning => WARN,
        Severity::Note => ACCENT,
    }
}

/// Such as "error: gpu-without-device (gpu-too-new)".
pub fn heading(finding: &Finding) -> String {
    let has_own_cause = finding.basis.is_some() && finding.cause != finding.id;
    let cause = if has_own_cause { format!(" ({})", finding.cause) } else { String::new() };
    format!("{}: {}{cause}", json_name(finding.severity), finding.id)
}

pub fn list<'a>(page: &mut Page, findings: impl IntoIterator<Item = &'a Finding>) {
    for finding in findings.into_iter().filter(|finding| !finding.is_quiet) {
        page.gap();
        page.paragraph(0, style(finding.severity), &heading(finding));
        page.paragraph(2, PLAIN, &finding.message);
        match finding.is_problem() {
            true => page.labelled(2, (BOLD, "Fix:"), 5, (PLAIN, &finding.shown_fix())),
            false => page.paragraph(2, PLAIN, &finding.shown_fix()),
        }
        if let Some(command) = finding.shown_command() {
            page.verbatim(4, GOOD, command);
        }
    }
}
