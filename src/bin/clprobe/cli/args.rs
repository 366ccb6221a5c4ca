//! Declares the commands for clap, and which shared options each command takes.
//!
//! A command's own arguments are in that command's module, and the shared options are in
//! `options.rs`. The doc comments on `Cli`, on `Command`'s variants and on arguments are the
//! printed help.

use clap::{ArgAction, Args, Parser, Subcommand};

use super::compare::Compare;
use super::diff::Diff;
use super::doctor::{BugReport, Doctor};
use super::inventory::Inventory;
use super::lint::Lint;
use super::options::{ForDiff, ForDoctor, ForInventory, ForLint, ForReference, ForRun, ForTest};
use super::reference::{Explain, Generate};
use super::require::Require;
use super::run::Run;
use super::test::Test;

/// The headings in the help's list of commands, each with the names of its commands. Every command
/// must be here, since `argv.rs` also uses this table to recognise a command's name.
pub const GROUPS: [(&str, &[&str]); 5] = [
    ("Diagnose:", &["doctor", "report"]),
    ("Compare:", &["compare", "diff"]),
    ("Choose:", &["require", "run"]),
    ("Check:", &["test", "lint"]),
    ("Other:", &["explain", "clinfo", "generate"]),
];

/// The summary of the options that `-h` prints. Together with the list of commands, it fits in 24
/// lines.
const OPTIONS_IN_BRIEF: &str = "\
Output:    -s  --brief  --json  --markdown  --fields KEY,...  -l  --redact
Selection: -d SEL  -t TYPE  --where COND  --prop PATTERN  -a  --image-formats
Source:    --from FILE  --part N  --loader PATH  --timeout SECONDS";

/// The end of `--help`. The manual page includes it too.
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
    pub options: ForInventory,
    /// Print version
    #[arg(short = 'V', short_alias = 'v', long, action = ArgAction::Version, help_heading = None)]
    version: (),
}

// A command's own arguments, and the shared options that it takes.
#[derive(Args)]
pub struct With<Own: Args, Shared: Args> {
    #[command(flatten)]
    pub own: Own,
    #[command(flatten)]
    pub shared: Shared,
    /// Print version
    #[arg(short = 'V', short_alias = 'v', long, action = ArgAction::Version, help_heading = None)]
    version: (),
}

// Building every command's arguments takes a noticeable time, so clap builds only those in use.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Say why a device is missing or broken, and how to fix it
    Doctor(With<Doctor, ForDoctor>),
    /// Build and run a kernel on each device
    Test(With<Test, ForTest>),
    /// Check each device's answers against the specification
    Lint(With<Lint, ForLint>),
    /// Write a redacted diagnosis to attach to a bug report
    Report(With<BugReport, ForDoctor>),
    /// Find the devices that meet some conditions, or fail
    Require(With<Require, ForInventory>),
    /// Start a program with the chosen device as its first
    Run(With<Run, ForRun>),
    /// Show devices side by side, from here or from reports
    Compare(With<Compare, ForInventory>),
    /// Show what changed between reports of a machine
    Diff(With<Diff, ForDiff>),
    /// Say what a parameter, extension, error or word means
    Explain(With<Explain, ForReference>),
    /// Act as clinfo, with the same flags and output
    #[command(disable_help_flag = true, disable_version_flag = true)]
    Clinfo,
    /// Print the JSON schema, the manual page or completions
    Generate(With<Generate, ForReference>),
}
