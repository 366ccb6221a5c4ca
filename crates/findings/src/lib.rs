//! Says what is wrong with a machine's OpenCL, going only by a report.
//!
//! Nothing here touches the machine. So a stranger's saved report is judged exactly as a live run
//! is, and every rule can be tested with a small piece of JSON.
//!
//! # How a finding comes about
//!
//! Each rule in `rules/` looks at the report through a `Case`, and writes a `Draft` for each symptom
//! that it sees. A draft has `Hypothesis` values about its cause, and a hypothesis may have a
//! `Remedy`. The experiments that the report records then decide among the hypotheses.
//!
//! The drafts are ranked by how well their causes are shown, and then along the chain from the PCI
//! bus to a running kernel. A draft that only repeats what a better one accounts for is dropped, so
//! one cause gets one finding.
//!
//! # Where to start reading
//!
//! [`assess::assess`] is what most callers use. `doctor` calls [`advise`] in a loop, and each time gets
//! a [`Lead`], which is the next experiment that could tell more. `rules/notes.rs` has the simplest
//! rules, and `draft.rs` shows how one becomes a finding.
//!
//! This crate is a part of clprobe, and its interface changes with every release. Other programs
//! should depend on the `clprobe` crate.

#![forbid(unsafe_code)]

pub mod assess;
mod case;
pub mod culprits;
mod draft;
mod evidence;
mod hypothesis;
mod install;
mod lead;
mod proof;
mod quote;
mod remedy;
mod rules;
mod rusticl;
pub mod shell;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::BTreeSet;

use case::Case;
use clprobe_model::report::{Finding, Label, Paragraph, Report, Severity};
use clprobe_model::verdict;
pub use lead::Lead;

/// The findings, gravest first, and the next experiment that could add to them.
fn draw(report: &Report) -> (Vec<Finding>, Option<Lead>) {
    let case = Case::new(report);
    let mut drafts =
        Vec::from_iter(rules::drafts(&case).into_iter().filter_map(|it| it.settle(&case)));
    let leading = drafts.iter().filter(|draft| draft.yields_to.is_empty());
    let taken = BTreeSet::from_iter(leading.flat_map(|draft| &draft.explains).copied());
    drafts.retain(|draft| !draft.yields_to.iter().any(|gap| taken.contains(gap)));
    drafts.sort_by_key(|draft| draft.rank);
    let mut explained = BTreeSet::new();
    drafts.retain(|draft| {
        let is_news = !draft.unless.iter().any(|gap| explained.contains(gap));
        explained.extend(draft.explains.iter().copied().filter(|_| is_news));
        is_news
    });
    let lead = drafts.iter_mut().find_map(|draft| draft.lead.take());
    let mut findings = Vec::from_iter(drafts.into_iter().map(|draft| draft.finding));
    for finding in findings.iter_mut().filter(|it| it.is_problem() && case.spares_program(it)) {
        finding.severity = Severity::Note;
        let text = "That does not affect the observed program.";
        finding.message += &format!(" {text}");
        finding.paragraphs.push(Paragraph { label: Label::Note, text: text.into() });
    }
    findings.sort_by_key(|finding| finding.severity);
    (findings, lead)
}

/// Whether there is a problem so far, and what is worth trying next.
pub fn advise(report: &mut Report) -> (bool, Option<Lead>) {
    verdict::judge(report);
    let (findings, lead) = draw(report);
    (findings.iter().any(Finding::is_problem), lead)
}
