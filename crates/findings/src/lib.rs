//! Diagnoses a machine's OpenCL installation from a report, and produces the report's findings.
//!
//! A *finding* names one problem or one fact worth knowing, with its cause and its fix. This crate
//! does no I/O, and reads only the report. So a stranger's saved report is judged exactly as a live
//! run is, and every rule can be tested with a small piece of JSON.
//!
//! # OpenCL in brief
//!
//! A program links to the *loader*, a library that finds the installed *drivers* by their
//! *registrations*: `.icd` files on Linux, and registry values on Windows. Each driver offers
//! *platforms*, and each platform lists *devices*, such as a GPU or the CPU. A program compiles a
//! *kernel* (a function that runs on a device) at run time, and then launches it. For a GPU to
//! work, every link of this chain must be sound:
//!
//! PCI bus → the operating system's kernel driver → a node in `/dev` → the driver's library → its
//! registration → the loader → a platform → a device → building a kernel → running it.
//!
//! # How a finding is made
//!
//! 1. Each rule in `rules/` inspects the report through a `Case`, and writes a `Draft` for each
//!    symptom that it sees. A draft has `Hypothesis` values about its cause, and a hypothesis may
//!    have `Remedy` values.
//! 2. Each draft is resolved to one cause and one fix. The *trials* in the report decide among the
//!    hypotheses. A trial is the record of an experiment that `clprobe doctor` made in *workers*,
//!    which are child processes that load drivers.
//! 3. The drafts are ranked by how well their causes are shown, and then by the earliest broken
//!    link of the chain. Each draft names the `Gap` values that it explains, such as a GPU without
//!    a device. A draft that only repeats what a better draft explains is dropped, so one cause
//!    gets one finding.
//!
//! # Where to start reading
//!
//! [`assess::assess`] is what most callers use. `doctor` calls [`advise`] in a loop, and each time
//! gets a [`NextExperiment`], which is the next experiment that could tell more. `rules/notes.rs`
//! has the simplest rules, and `draft.rs` shows how a draft becomes a finding.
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
mod next_experiment;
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
use draft::Resolved;
pub use next_experiment::NextExperiment;

/// Runs every rule. Returns the findings, most severe first, and the next experiment that could add
/// to them.
fn derive_findings(report: &Report) -> (Vec<Finding>, Option<NextExperiment>) {
    let case = Case::new(report);
    let mut drafts: Vec<Resolved> =
        rules::drafts(&case).into_iter().filter_map(|draft| draft.resolve(&case)).collect();
    drop_yielding_drafts(&mut drafts);
    drafts.sort_by_key(|draft| draft.rank);
    drop_drafts_explained_earlier(&mut drafts);

    let experiment = drafts.iter_mut().find_map(|draft| draft.next_experiment.take());
    let mut findings: Vec<Finding> = drafts.into_iter().map(|draft| draft.finding).collect();
    for finding in &mut findings {
        if finding.is_problem() && case.program_is_unaffected_by(finding) {
            downgrade_to_note(finding);
        }
    }
    findings.sort_by_key(|finding| finding.severity);
    (findings, experiment)
}

/// Applies [`draft::Draft::yields_to`]. Only a draft that yields to nothing can displace another
/// here, so two drafts cannot remove each other.
fn drop_yielding_drafts(drafts: &mut Vec<Resolved>) {
    let unyielding = drafts.iter().filter(|draft| draft.yields_to.is_empty());
    let explained: BTreeSet<_> = unyielding.flat_map(|draft| &draft.explains).copied().collect();
    drafts.retain(|draft| !draft.yields_to.iter().any(|gap| explained.contains(gap)));
}

/// Applies [`draft::Draft::unless_explained`] to drafts that are sorted best first. A dropped draft
/// explains nothing to the drafts after it.
fn drop_drafts_explained_earlier(drafts: &mut Vec<Resolved>) {
    let mut explained = BTreeSet::new();
    drafts.retain(|draft| {
        if draft.unless_explained.iter().any(|gap| explained.contains(gap)) {
            return false;
        }
        explained.extend(draft.explains.iter().copied());
        true
    });
}

/// Turns a problem of the machine into a note, because the user asked about a program that does not
/// suffer from that problem.
fn downgrade_to_note(finding: &mut Finding) {
    finding.severity = Severity::Note;
    let text = "That does not affect the observed program.";
    finding.message += &format!(" {text}");
    finding.paragraphs.push(Paragraph { label: Label::Note, text: text.into() });
}

/// Returns whether the report shows an error or a warning so far, and the next experiment to make.
///
/// This updates the report's verdicts, such as which devices are usable. It does not store findings
/// in the report.
pub fn advise(report: &mut Report) -> (bool, Option<NextExperiment>) {
    verdict::judge(report);
    let (findings, experiment) = derive_findings(report);
    (findings.iter().any(Finding::is_problem), experiment)
}
