//! The results of `lint`, and the list of its rules.

use clprobe_lint::{Rule, Violation, unrecorded_answers};
use clprobe_model::report::{Report, Severity, json_name};
use clprobe_model::text::count;

use super::findings::style;
use super::page::{ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, Page};

pub fn results(page: &mut Page, report: &Report, violations: &[Violation], ignored: &[&str]) {
    for of_one in violations.chunk_by(|a, b| (a.platform, a.device) == (b.platform, b.device)) {
        page.title(&subject(report, &of_one[0]).unwrap_or_default());
        for violation in of_one {
            let heading = format!("{}: {}", json_name(violation.severity), violation.rule);
            page.paragraph(2, style(violation.severity), &heading);
            page.paragraph(4, PLAIN, &violation.message);
            page.paragraph(4, DIM, violation.reference);
        }
    }
    page.gap();
    summary(page, report, violations, ignored);
}

fn subject(report: &Report, violation: &Violation) -> Option<String> {
    if let Some(id) = violation.device {
        return Some(format!("Device {id}  {}", report.find(id)?.1.name()));
    }
    let platform = report.platforms.iter().find(|it| violation.platform == Some(it.index))?;
    Some(format!("Platform {}  {}", platform.index, platform.name()))
}

fn summary(page: &mut Page, report: &Report, violations: &[Violation], ignored: &[&str]) {
    let devices = report.devices().count();
    let scope =
        format!("{} and {}", count(report.platforms.len(), "platform"), count(devices, "device"));
    let counted: Vec<_> = violations.iter().filter(|it| !ignored.contains(&it.rule)).collect();
    let errors = counted.iter().filter(|it| it.severity == Severity::Error).count();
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

pub fn rule(page: &mut Page, rule: &Rule) {
    page.gap();
    page.paragraph(0, ACCENT, rule.name);
    page.paragraph(2, PLAIN, &rule.explanation);
    page.paragraph(2, DIM, rule.reference);
}
