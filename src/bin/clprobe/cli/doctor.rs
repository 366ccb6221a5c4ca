//! The `doctor` and `report` commands.
//!
//! Both have the doctor crate examine the machine, and optionally one program's use of OpenCL.
//! `doctor` prints the diagnosis, and its exit code says whether anything is wrong. `report` prints
//! the same diagnosis in a redacted form that is safe to post, and succeeds whatever it finds.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use clprobe_doctor as doctor;
use clprobe_doctor::watch;
use clprobe_doctor::watch::ObservedProcess;
use clprobe_model::known::ids;
use clprobe_model::report::{Report, Severity, json};

use super::context::Context;
use super::exit::Exit;
use super::options::{Format, FormatFlags};
use super::pipeline::{self, Prepared};
use super::{console, save_kernels};
use crate::render;

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    output: FormatFlags,
    /// Exit 1 at this severity or above
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    fail_on: Threshold,
    /// Do not fail on findings with this id. Repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = parse_finding_id)]
    ignore: Vec<String>,
    #[command(flatten)]
    program: Program,
}

// A program whose view of OpenCL is to be compared with the system's.
#[derive(Args)]
struct Program {
    /// Also find out why this running process is missing a device
    #[arg(long, value_name = "PID", conflicts_with_all = ["from", "command"])]
    pid: Option<u32>,
    /// Write the source and the options of each build that fails in COMMAND to this folder
    #[arg(long, value_name = "DIR", requires = "command")]
    save_kernels: Option<PathBuf>,
    /// Also follow COMMAND with ptrace, on Linux. This has the side effects of strace
    #[arg(long, requires = "command")]
    trace: bool,
    /// Run this program, and find out what goes wrong with its OpenCL
    #[arg(value_name = "COMMAND", last = true, conflicts_with = "from")]
    command: Vec<OsString>,
}

impl Program {
    /// Runs the command after `--`, or inspects the process that `--pid` names, and returns what
    /// was seen. Returns `None` if neither was given.
    fn observe(&self, context: &Context) -> Result<Option<ObservedProcess>> {
        let [program, arguments @ ..] = &self.command[..] else {
            return self.pid.map(watch::observe_process).transpose();
        };
        if let Some(folder) = &self.save_kernels {
            save_kernels::prepare(folder)?;
        }
        let patience = context.options.probing.timeout;
        let options = watch::Options { trace: self.trace, patience, tell: console::say };
        let subject = watch::observe_command(program, arguments, &options)?;
        // The program's run cannot be repeated, so a failure to save, such as a full disk, must not
        // lose the report.
        if let Some(folder) = &self.save_kernels
            && let Err(error) = save_kernels::save(folder, &subject)
        {
            console::say(&format!("warning: {error:#}"));
        }
        Ok(Some(subject))
    }
}

// The value of `--fail-on`: the lowest severity that makes the command fail.
#[derive(Clone, Copy, ValueEnum)]
pub enum Threshold {
    Error,
    Warning,
}

#[derive(Args)]
pub struct BugReport {
    #[command(flatten)]
    output: FormatFlags,
    /// Also check each feature that a device claims, as `test --full` does
    #[arg(long, conflicts_with = "from")]
    full: bool,
    #[command(flatten)]
    program: Program,
}

impl Threshold {
    pub fn is_met_by(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity == Severity::Error,
            Self::Warning => severity != Severity::Note,
        }
    }
}

/// Checks an argument of `--ignore`, and returns the finding's id in its standard spelling.
pub fn parse_finding_id(text: &str) -> Result<String, String> {
    match ids::named(text) {
        Some(id) => Ok(id.name.into()),
        None => Err(format!("there is no finding `{text}`; `clprobe doctor` shows each one's id")),
    }
}

/// Does the work that `doctor` and `report` share. `full` also checks each feature that a device
/// claims.
fn examine(program: &Program, context: &Context, full: bool) -> Result<Prepared> {
    let subject = program.observe(context)?;
    let filter = context.options.filter();
    let choose = |report: &Report| filter.chosen(report);
    let environments = subject.iter().flat_map(ObservedProcess::environments).collect();
    let unfiltered = context.report_hiding_variables(environments, |prober| {
        doctor::examine(prober, subject, choose, full)
    })?;
    let prepared = pipeline::prepare(unfiltered, &filter, context.options.redaction.redact)?;
    prepared.warn();
    Ok(prepared)
}

pub fn run(args: &Doctor, context: &Context) -> Result<Exit> {
    let Prepared { report, matched, .. } = examine(&args.program, context, false)?;
    let counted: Vec<_> =
        report.findings.iter().filter(|finding| !args.ignore.contains(&finding.id)).collect();
    match args.output.format() {
        Format::Json => console::print(&json::pretty(&report)?),
        Format::Markdown => console::print_markdown(&report),
        Format::Text => {
            console::show(|page| render::doctor::draw_examination(page, &report, &counted))
        }
    }?;
    let fails = counted.iter().any(|finding| args.fail_on.is_met_by(finding.severity));
    Ok(Exit::success_if(matched && !fails))
}

/// Runs `report`. The caller has turned redaction on.
pub fn bug_report(args: &BugReport, context: &Context) -> Result<Exit> {
    let report = examine(&args.program, context, args.full)?.report;
    match args.output.format() {
        Format::Json => console::print(&json::pretty(&report)?),
        Format::Markdown | Format::Text => console::print_markdown(&report),
    }?;
    Ok(Exit::Success)
}
