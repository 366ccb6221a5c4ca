//! The one path that every command takes: observe or read, assess, hide, select, redact.
//!
//! The order matters. Findings are drawn from the whole machine, so that a selection cannot hide a
//! problem. The rules read what drivers really said, and secrets are hidden only afterwards.
//! Conditions are tested on real values, and only what is printed is redacted.

use std::path::Path;

use anyhow::Result;
use clprobe_clinfo::input::Opened;
use clprobe_findings::assess::{assess, assess_saved, hide_unlisted_values, reword_findings};
use clprobe_model::known::ids::{CONFLICT, CRASHED, LOADER_MISSING, NO_DRIVERS, TIMED_OUT};
use clprobe_model::report::{Finding, Report, Severity};
use clprobe_model::select::filter::Filter;
use clprobe_model::text::{count, join};
use clprobe_probe::Depth;
use clprobe_probe::discover::Environment;
use clprobe_probe::secrets::Secrets;

use super::options::Options;
use super::{console, hiding};
use crate::files;
use crate::redact::Redactor;

pub const NO_MATCH: &str = "nothing matches the selection";

/// The assessed report in a file.
pub fn read(path: &Path, options: &Options) -> Result<Report> {
    let (report, warnings) = read_quietly(path, options)?;
    warnings.iter().for_each(|warning| console::say(warning));
    Ok(report)
}

/// As [`read`], for a caller that prints the warnings itself.
pub fn read_quietly(path: &Path, options: &Options) -> Result<(Report, Vec<String>)> {
    let part = options.saved.part.filter(|_| options.saved.from.as_deref() == Some(path));
    let (file, name) = (files::open(path, part)?, files::name(path));
    let mut warnings = Vec::new();
    if file.parts > 1 && part.is_none() {
        warnings.push(format!(
            "warning: {name} holds {} outputs, and this is part {}, from line {}; with --from, \
             --part N picks another",
            file.parts, file.part, file.line
        ));
    }
    let mut report = match file.opened {
        Opened::Saved(report) => assess_saved(*report),
        Opened::Imported(imported) => {
            if let Some(first) = imported.not_understood.first {
                let lines = count(imported.not_understood.count, "line");
                warnings.push(format!(
                    "warning: {lines} of {name} not understood; the first is {first}"
                ));
            }
            assess(imported.report)
        }
    };
    // The file may have been made in this very shell, by a program that hides nothing.
    if options.redaction.redact {
        Secrets::credentials().hide_in(&mut report)?;
    }
    hiding::learn(&report)?;
    Ok((report, warnings))
}

/// The assessed report of this machine. `theirs` are the variables of an observed program.
pub fn conclude(observed: Report, theirs: Vec<Environment>) -> Result<Report> {
    let mut report = assess(observed);
    Secrets::of(&report, theirs).hide_in(&mut report)?;
    hiding::learn(&report)?;
    Ok(report)
}

/// A report that is ready to be rendered.
pub struct Prepared {
    pub report: Report,
    /// Whether the selection left anything.
    pub matched: bool,
    /// Each `--device` that names nothing in the report.
    pub unmatched_selectors: Vec<String>,
}

/// Selects, and then redacts.
pub fn prepare(mut report: Report, filter: &Filter, redact: bool) -> Result<Prepared> {
    let unmatched_selectors: Vec<String> =
        filter.unmatched_selectors(&report).map(ToString::to_string).collect();
    let mut redactor = if redact { Some(Redactor::new(&report)?) } else { None };
    let matched = filter.apply(&mut report);
    if let Some(redactor) = &mut redactor {
        hide_unlisted_values(&mut report);
        // The selection is the user's own words, and has only just entered the report.
        if report.selection.is_some() {
            Secrets::credentials().hide_in(&mut report)?;
        }
        report = redactor.report(report)?;
        reword_findings(&mut report);
    }
    Ok(Prepared { report, matched, unmatched_selectors })
}

impl Prepared {
    /// Says on standard error what the selection missed, and which drivers crashed or hung.
    pub fn warn(&self) {
        if self.matched {
            warn_of_unmatched_selectors(&self.unmatched_selectors);
        } else {
            console::say(NO_MATCH);
        }
        warn_of_faults(&self.report);
    }
}

pub fn warn_of_unmatched_selectors(unmatched_selectors: &[String]) {
    if !unmatched_selectors.is_empty() {
        console::say(&format!(
            "warning: nothing matches --device {}",
            join(unmatched_selectors, ", ")
        ));
    }
}

fn tell(report: &Report, finding: &Finding) {
    console::say_from(report, &format!("clprobe: {} [{}]", finding.message, finding.id));
}

/// A crash or a hang has had its line from [`warn_of_faults`].
pub fn tell_with_fix(report: &Report, finding: &Finding) {
    if is_fault(report, finding) {
        return;
    }
    tell(report, finding);
    console::say_from(report, &format!("  {}", finding.shown_fix()));
    if let Some(command) = finding.shown_command() {
        console::say_from(report, &format!("    {command}"));
    }
}

fn is_fault(report: &Report, finding: &Finding) -> bool {
    [CRASHED.name, TIMED_OUT.name].contains(&&*finding.id)
        || (finding.id == CONFLICT.name && report.loader.fault.is_some())
}

/// One line on standard error for each crash or hang.
pub fn warn_of_faults(report: &Report) {
    let faults: Vec<_> =
        report.findings.iter().filter(|finding| is_fault(report, finding)).collect();
    faults.iter().for_each(|finding| tell(report, finding));
    // A bad registration can be the whole explanation, and a script must still learn of the loss.
    if let (Some(fault), []) = (&report.loader.fault, &faults[..]) {
        console::say(&format!("the loader {fault}; `clprobe doctor` says why"));
    }
}

/// For views that do not show findings: why there is nothing to show.
pub fn explain_emptiness(report: &Report, depth: Depth) {
    if report.devices().next().is_some() || !report.has_every_device() {
        return;
    }
    // A listing has not looked at why its drivers gave nothing.
    let is_sound = |finding: &&Finding| {
        depth == Depth::Inventory || [LOADER_MISSING.name, NO_DRIVERS.name].contains(&&*finding.id)
    };
    for finding in report
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .filter(is_sound)
    {
        tell_with_fix(report, finding);
    }
    console::say("no OpenCL device was found; `clprobe doctor` says more");
}
