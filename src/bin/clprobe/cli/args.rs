//! The commands, and which options each takes.

use clap::{ArgAction, Parser, Subcommand};

use super::compare::Compare;
use super::debugging::Debugging;
use super::diff::Diff;
use super::doctor::{BugReport, Doctor};
use super::inventory::Inventory;
use super::lint::Lint;
use super::options::Options;
use super::reference::{Artifact, Explain};
use super::require::Require;
use super::run::Run;
use super::test::Test;

/// The commands by what people come for, in the order of the help.
pub const GROUPS: [(&str, &[&str]); 5] = [
    ("Diagnose:", &["doctor", "report"]),
    ("Compare:", &["compare", "diff"]),
    ("Choose:", &["require", "run"]),
    ("Check:", &["test", "lint"]),
    ("Other:", &["explain", "clinfo", "generate"]),
];

/// With the list of commands, it fits 24 lines.
const OPTIONS_IN_BRIEF: &str = "\
Output:    -s  --brief  --json  --markdown  --fields KEY,...  -l  --redact
Selection: -d SEL  -t TYPE  --where COND  --prop PATTERN  -a  --image-formats
Source:    --from FILE  --part N  --loader PATH  --timeout SECONDS";

const EXAMPLES: &str = "\
Examples:
  clprobe --brief                      Which device should I use?
  clprobe compare report.md 0:0        How does their GPU differ from mine?
  clprobe doctor                       Why is my GPU missing?
  clprobe doctor -- ./app              Why does this program not see it?
  clprobe run -d 4090 -- ./app         Make this GPU the program's first
  clprobe report > report.md           Write something to attach to a bug report
  clprobe -t gpu --prop mem            Show the memory parameters of each GPU
  clprobe --fields id,memory,fp64      Print bare values for a script
  clprobe require gpu fp64             Fail a CI job that has no such device
  clprobe diff before.json             What did the driver update change?

P:D is a device's number: its platform, then its place there, each from 0.

Exit status: 0 for an answer, 1 when a check or a selection fails, 2 for bad
usage or input, and 3 from `require` when a broken driver may be the reason.";

/// Lists OpenCL platforms and devices, and says why one is missing
#[derive(Parser)]
#[command(
    name = "clprobe",
    version,
    after_help = OPTIONS_IN_BRIEF,
    after_long_help = EXAMPLES,
    mut_args = |arg: clap::Arg| arg.hide_short_help(true),
    disable_help_subcommand = true,
    disable_version_flag = true,
    propagate_version = true,
    args_conflicts_with_subcommands = true,
    max_term_width = 100
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub inventory: Inventory,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub debugging: Debugging,
    /// Print version
    #[arg(short = 'V', short_alias = 'v', long, global = true, action = ArgAction::Version, help_heading = None)]
    version: (),
}

#[derive(Subcommand)]
pub enum Command {
    /// Say why a device is missing or broken, and how to fix it
    Doctor(Doctor),
    /// Build and run a kernel on each device
    Test(Test),
    /// Check each device's answers against the specification
    Lint(Lint),
    /// Write a redacted diagnosis to attach to a bug report
    Report(BugReport),
    /// Find the devices that meet some conditions, or fail
    Require(Require),
    /// Start a program with the chosen device as its first
    Run(Run),
    /// Show devices side by side, from here or from reports
    Compare(Compare),
    /// Show what changed between reports of a machine
    Diff(Diff),
    /// Say what a parameter, extension, error or word means
    Explain(Explain),
    /// Act as clinfo, with the same flags and output
    #[command(disable_help_flag = true, disable_version_flag = true)]
    Clinfo,
    /// Print the JSON schema, the manual page or completions
    Generate {
        /// What to print
        what: Artifact,
    },
}

/// Shared options that some commands have no use for.
pub struct Refusal {
    pub commands: &'static [&'static str],
    /// By their long names.
    pub options: &'static [&'static str],
    pub reason: &'static str,
}

pub const REFUSALS: &[Refusal] = &[
    Refusal {
        commands: &["explain", "generate"],
        options: &[
            "redact",
            "device",
            "type",
            "where",
            "prop",
            "all-props",
            "always-all-props",
            "from",
            "part",
            "loader",
            "driver",
            "isolate",
            "timeout",
            "driver-output",
            "in-process",
        ],
        reason: "it does not read a machine or a report",
    },
    Refusal {
        commands: &["doctor", "report", "run"],
        options: &["driver", "isolate"],
        reason: "it uses the loader, as other programs do",
    },
    Refusal {
        commands: &["doctor", "report", "test", "lint", "run"],
        options: &["prop", "all-props", "always-all-props"],
        reason: "it does not print parameters",
    },
    Refusal {
        commands: &["doctor", "report"],
        options: &["in-process"],
        reason: "it compares what separate processes get; `test --in-process` makes the same calls",
    },
    Refusal {
        commands: &["test"],
        options: &["from", "part"],
        reason: "a saved report cannot run a kernel",
    },
    Refusal {
        commands: &["run"],
        options: &["from", "part", "redact", "in-process"],
        reason: "it starts a program on this machine",
    },
    Refusal {
        commands: &["diff"],
        options: &["from", "part"],
        reason: "it takes its files as arguments",
    },
];
