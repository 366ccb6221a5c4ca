//! The steps that every command's report goes through: probe or read, assess, hide secrets, select,
//! redact.
//!
//! To *assess* a report is to add its findings, which say what is wrong. *Secrets* are values of
//! environment variables, such as credentials, that must not be printed. *Redaction* is optional,
//! and replaces the names of people and machines.
//!
//! The order matters. Findings are drawn from the whole machine, so that a selection cannot hide a
//! problem. The rules read what drivers really said, and secrets are hidden only afterwards.
//! Conditions are tested on real values, and only what is printed is redacted.
//!
//! This module also prints the warnings that several commands share.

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
use super::{console, message_redaction};
use crate::files;
use crate::redact::Redactor;

pub const NO_MATCH: &str = "nothing matches the selection";

/// Reads and assesses the report in a file, and prints any warnings about the file.
pub fn read(path: &Path, options: &Options) -> Result<Report> {
    let (report, warnings) = read_quietly(path, options)?;
    console::say_each(&warnings);
    Ok(report)
}

/// Like [`read`], but returns the warnings for the caller to print.
pub fn read_quietly(path: &Path, options: &Options) -> Result<(Report, Vec<String>)> {
    // `--part` applies only to the file that `--from` names.
    let part = options.saved.part.filter(|_| options.saved.from.as_deref() == Some(path));
    let file = files::open(path, part)?;
    let name = files::name(path);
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
    // The file may have been made in this same shell by a program that hides nothing, so it may
    // hold the credentials that are in clprobe's own environment.
    if options.redaction.redact {
        Secrets::credentials().hide_in(&mut report)?;
    }
    message_redaction::learn(&report)?;
    Ok((report, warnings))
}

/// Assesses a report that has just been made of this machine, and hides its secrets.
/// `program_environments` holds the environment variables of an observed program, if there is one.
pub fn assess_live(observed: Report, program_environments: Vec<Environment>) -> Result<Report> {
    let mut report = assess(observed);
    Secrets::of(&report, program_environments).hide_in(&mut report)?;
    message_redaction::learn(&report)?;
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

/// Narrows the report to the user's selection, and then redacts it if `redact` is set.
pub fn prepare(mut report: Report, filter: &Filter, redact: bool) -> Result<Prepared> {
    let unmatched_selectors: Vec<String> =
        filter.unmatched_selectors(&report).map(ToString::to_string).collect();
    // The redactor is made first, so that it learns from the devices that the filter removes too.
    let mut redactor = if redact { Some(Redactor::new(&report)?) } else { None };
    let matched = filter.apply(&mut report);
    if let Some(redactor) = &mut redactor {
        hide_unlisted_values(&mut report);
        // The filter has just recorded the user's own words in the report, and those have not yet
        // been checked for credentials.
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

fn print_finding(report: &Report, finding: &Finding) {
    console::say_from(report, &format!("clprobe: {} [{}]", finding.message, finding.id));
}

/// Prints a finding and its fix on standard error. A crash or a hang is skipped, because
/// [`warn_of_faults`] has already printed it.
pub fn print_finding_with_fix(report: &Report, finding: &Finding) {
    if is_fault(report, finding) {
        return;
    }
    print_finding(report, finding);
    console::say_from(report, &format!("  {}", finding.shown_fix()));
    if let Some(command) = finding.shown_command() {
        console::say_from(report, &format!("    {command}"));
    }
}

/// Whether the finding is about a crash or a hang. That includes a conflict between drivers if the
/// loader crashed or hung.
fn is_fault(report: &Report, finding: &Finding) -> bool {
    [CRASHED.name, TIMED_OUT.name].contains(&&*finding.id)
        || (finding.id == CONFLICT.name && report.loader.fault.is_some())
}

/// One line on standard error for each crash or hang.
pub fn warn_of_faults(report: &Report) {
    let faults: Vec<_> =
        report.findings.iter().filter(|finding| is_fault(report, finding)).collect();
    for finding in &faults {
        print_finding(report, finding);
    }
    // A finding about a bad registration may be the only one that explains the loader's fault. A
    // script must still be told that the loader failed.
    if faults.is_empty()
        && let Some(fault) = &report.loader.fault
    {
        console::say(&format!("the loader {fault}; `clprobe doctor` says why"));
    }
}

/// Says on standard error why the machine has no device, for views that do not show findings. It
/// prints nothing if there is a device, or if the report was filtered or cut short. `depth` is how
/// thoroughly the machine was probed.
pub fn explain_no_devices(report: &Report, depth: Depth) {
    if report.devices().next().is_some() || !report.has_every_device() {
        return;
    }
    // A mere listing has not looked into why its drivers gave no device. Only a missing loader or a
    // lack of drivers is certain then.
    let is_reliable = |finding: &&Finding| {
        depth == Depth::Inventory || [LOADER_MISSING.name, NO_DRIVERS.name].contains(&&*finding.id)
    };
    for finding in report
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .filter(is_reliable)
    {
        print_finding_with_fix(report, finding);
    }
    console::say("no OpenCL device was found; `clprobe doctor` says more");
}
