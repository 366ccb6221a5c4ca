//! Draws the results of `clprobe lint`, and the list of its rules.
//!
//! A *violation* is an answer from a driver that breaks a rule of the OpenCL specification.

use clprobe_lint::{Rule, Violation, unrecorded_answers};
use clprobe_model::report::{Report, Severity, json_name};
use clprobe_model::text::count;

use super::findings::style;
use super::page::{ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, Page};

/// Draws the violations under the platform or the device that they are about, and then the totals.
/// Violations of the `ignored` rules are shown, but are counted separately.
pub fn draw_results(page: &mut Page, report: &Report, violations: &[Violation], ignored: &[&str]) {
    for same_subject in violations.chunk_by(|a, b| (a.platform, a.device) == (b.platform, b.device))
    {
        page.title(&subject(report, &same_subject[0]).unwrap_or_default());
        for violation in same_subject {
            let heading = format!("{}: {}", json_name(violation.severity), violation.rule);
            page.paragraph(2, style(violation.severity), &heading);
            page.paragraph(4, PLAIN, &violation.message);
            page.paragraph(4, DIM, violation.reference);
        }
    }
    page.gap();
    draw_summary(page, report, violations, ignored);
}

/// The title for the platform or the device that a violation is about.
fn subject(report: &Report, violation: &Violation) -> Option<String> {
    if let Some(id) = violation.device {
        return Some(format!("Device {id}  {}", report.find(id)?.1.name()));
    }
    let platform =
        report.platforms.iter().find(|platform| violation.platform == Some(platform.index))?;
    Some(format!("Platform {}  {}", platform.index, platform.name()))
}

fn draw_summary(page: &mut Page, report: &Report, violations: &[Violation], ignored: &[&str]) {
    let devices = report.devices().count();
    let scope =
        format!("{} and {}", count(report.platforms.len(), "platform"), count(devices, "device"));
    let counted: Vec<_> =
        violations.iter().filter(|violation| !ignored.contains(&violation.rule)).collect();
    let errors = counted.iter().filter(|violation| violation.severity == Severity::Error).count();
    if !violations.is_empty() {
        let (errors, warnings) = (count(errors, "error"), count(counted.len() - errors, "warning"));
        let others = match violations.len() - counted.len() {
            0 => String::new(),
            others => format!(", apart from {}", count(others, "ignored violation")),
        };
        page.paragraph(0, BOLD, &format!("{errors} and {warnings} in {scope}{others}."));
    } else if devices > 0 {
        page.paragraph(0, GOOD, &format!("No violation found in {scope}."));
    }
    if devices == 0 {
        page.paragraph(0, BAD, "There is no device to check.");
    }
    let unrecorded = unrecorded_answers(report);
    if unrecorded > 0 {
        let answers = count(unrecorded, "answer");
        page.paragraph(
            0,
            PLAIN,
            &format!("The report lacks {answers}, which no rule could check."),
        );
    }
}

pub fn draw_rule(page: &mut Page, rule: &Rule) {
    page.gap();
    page.paragraph(0, ACCENT, rule.name);
    page.paragraph(2, PLAIN, &rule.explanation);
    page.paragraph(2, DIM, rule.reference);
}
