//! Draws findings. A *finding* describes one thing that is wrong or worth noting on a machine.
//!
//! Each finding gets a heading, a statement of the problem, and labelled paragraphs about its cause
//! and its fix. The Markdown output shares [`heading`] and [`parts`].

use anstyle::Style;
use clprobe_model::report::{Finding, Label, Severity, json_name};

use super::page::{ACCENT, BAD, BOLD, GOOD, PLAIN, Page, WARN};

pub(super) fn style(severity: Severity) -> Style {
    match severity {
        Severity::Error => BAD,
        Severity::Warning => WARN,
        Severity::Note => ACCENT,
    }
}

/// The finding's severity and id, and its cause if that is known and has another name. An example
/// is "error: gpu-without-device (gpu-too-new)".
pub fn heading(finding: &Finding) -> String {
    let has_own_cause = finding.basis.is_some() && finding.cause != finding.id;
    let cause = if has_own_cause { format!(" ({})", finding.cause) } else { String::new() };
    format!("{}: {}{cause}", json_name(finding.severity), finding.id)
}

/// Draws each finding, apart from the quiet ones, which appear only in JSON.
pub fn draw<'a>(page: &mut Page, findings: impl IntoIterator<Item = &'a Finding>) {
    for finding in findings.into_iter().filter(|finding| !finding.is_quiet) {
        page.gap();
        page.paragraph(0, style(finding.severity), &heading(finding));
        let parts = parts(finding);
        let width = parts.iter().map(|part| part.label.len() + 1).max().unwrap_or(0);
        for Part { label, text, command } in parts {
            let indent = if label.is_empty() { 0 } else { width };
            page.labelled(2, (BOLD, &label), indent, (PLAIN, &text));
            if let Some(command) = command {
                page.verbatim(indent + 4, GOOD, command);
            }
        }
    }
}

/// A paragraph of a finding, with the command that goes under it.
pub struct Part<'a> {
    /// A label such as "Cause:". It is empty for the statement of the problem, and for the advice
    /// in a finding that is only a note.
    pub label: String,
    pub text: String,
    pub command: Option<&'a str>,
}

/// Splits a finding into paragraphs. The finding's command, if it has one, goes under the last
/// paragraph of advice.
pub fn parts(finding: &Finding) -> Vec<Part<'_>> {
    let paragraphs = finding.shown_paragraphs();
    let last_advice = paragraphs.iter().rposition(|paragraph| paragraph.label.is_advice());
    let parts = paragraphs.into_iter().enumerate().map(|(index, paragraph)| Part {
        label: match paragraph.label {
            Label::Problem => String::new(),
            Label::Fix | Label::NextStep if !finding.is_problem() => String::new(),
            label => label.title(),
        },
        text: paragraph.text,
        command: finding.shown_command().filter(|_| Some(index) == last_advice),
    });
    parts.collect()
}
