//! Turns observations into findings.
//!
//! Each rule drafts what it sees, and knows nothing of the other rules. A draft is a symptom with
//! hypotheses about its cause, and the trials decide among those. The drafts are then ranked by how
//! well their causes are shown, and then by the chain from the bus to a running kernel. One that
//! only repeats what a better one accounts for is dropped, so one cause gets one finding.

mod case;
pub mod culprits;
mod draft;
mod evidence;
mod hypothesis;
mod install;
mod remedy;
mod rules;
pub mod shell;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::report::{Finding, Lead, Report, Severity};
use crate::verdict;
use case::Case;

/// The findings, gravest first, and the next experiment that could add to them.
pub fn draw(report: &Report) -> (Vec<Finding>, Option<Lead>) {
    let case = Case::new(report);
    let mut drafts =
        Vec::from_iter(rules::drafts(&case).into_iter().filter_map(|it| it.settle(&case)));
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
        finding.message += " That does not affect the observed program.";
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
