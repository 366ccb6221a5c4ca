//! The commands, and which options each takes.

use std::path::PathBuf;

use clap::{ArgAction, Args, ColorChoice, Parser, Subcommand, ValueEnum};

use super::options::{Detail, Direct, Live, Saved, Select, finding_id, ignored_key};
use crate::analyze::condition::Condition;
use crate::analyze::key::Key;
use crate::report::{DeviceId, FindingId};

/// With the list of commands, it fits 24 lines.
const OPTIONS_IN_BRIEF: &str = "\
Output:    -s  --json  --markdown  --fields KEY,...  -l  --raw  --redact
Selection: -d SEL  -t TYPE  --where COND  --prop PATTERN  -a  --image-formats
Source:    --from FILE  --loader PATH  --driver PATH  --isolate  --timeout SECS";

const EXAMPLES: &str = "\
Examples:
  clprobe -s                               One row a device
  clprobe doctor                           Why is my GPU missing?
  clprobe report > report.md               Something to paste into a bug report
  clprobe -t gpu --prop mem                The memory parameters of each GPU
  clprobe --fields id,name,global_mem_size Bare values, for a script
  clprobe require kind=gpu cl_khr_fp64     Fail a CI job that has no such device
  clprobe diff before.json                 What did the driver update change?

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
    /// When to use colour. NO_COLOR is honoured
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Output"
    )]
    pub color: ColorChoice,
    /// Print version
    #[arg(short = 'V', short_alias = 'v', long, global = true, action = ArgAction::Version)]
    version: (),
}

#[derive(Subcommand)]
pub enum Command {
    /// Say why a device is missing or broken, and how to fix it
    Doctor(Doctor),
    /// Build and run a kernel on each device
    Test(Test),
    /// Print doctor's whole report, redacted, for a bug tracker
    Report(BugReport),
    /// Print the P:D of each device that meets every condition
    Require(Require),
    /// Show what changed between two reports
    Diff(Diff),
    /// Say what a parameter means
    Explain(Explain),
    /// Behave as clinfo, with its flags and its formats
    #[command(disable_help_flag = true, disable_version_flag = true)]
    Clinfo,
    /// Print the JSON schema, the manual page or completions
    Generate {
        /// What to print
        what: Artifact,
    },
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
#[command(mut_arg("prop", |prop| prop.conflicts_with_all(["summary", "fields", "list"])))]
pub struct Inventory {
    /// Only one row a device, and any findings
    #[arg(short, long, group = "view")]
    pub summary: bool,
    /// The report as JSON
    #[arg(long, group = "view")]
    pub json: bool,
    /// The report as Markdown, which --from opens again
    #[arg(long, group = "view")]
    pub markdown: bool,
    /// Bare values, one device a line, separated by tabs
    #[arg(long, value_name = "KEY,...", value_delimiter = ',', value_parser = Key::parse, group = "view")]
    pub fields: Vec<Key>,
    /// Only names, as clinfo lists them
    #[arg(short, long, group = "view")]
    pub list: bool,
    /// clinfo's raw lines
    #[arg(long, conflicts_with_all = ["summary", "json", "markdown", "fields"], overrides_with = "human")]
    pub raw: bool,
    /// Tables; the default
    #[arg(long, conflicts_with_all = ["json", "markdown", "fields"])]
    pub human: bool,
    /// Also list the image formats of each device
    #[arg(long, conflicts_with_all = ["summary", "fields", "list", "raw"])]
    pub image_formats: bool,
    #[command(flatten)]
    pub detail: Detail,
    #[command(flatten)]
    pub select: Select,
    #[command(flatten)]
    pub saved: Saved,
    #[command(flatten)]
    pub direct: Direct,
}

#[derive(Args)]
pub struct Doctor {
    /// The report as JSON
    #[arg(long)]
    pub json: bool,
    /// The report as Markdown
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// The least severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    pub fail_on: Threshold,
    /// Do not fail on findings with this id. Repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = finding_id)]
    pub ignore: Vec<FindingId>,
    #[command(flatten)]
    pub select: Select,
    #[command(flatten)]
    pub saved: Saved,
    #[command(flatten)]
    pub live: Live,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Threshold {
    Error,
    Warning,
}

#[derive(Args)]
pub struct Test {
    /// The results as JSON
    #[arg(long)]
    pub json: bool,
    /// Build this OpenCL C source instead, and show each build log
    #[arg(long, value_name = "FILE")]
    pub kernel: Option<PathBuf>,
    /// Build options for --kernel, such as "-DTYPE=double"
    #[arg(long, requires = "kernel", allow_hyphen_values = true)]
    pub options: Option<String>,
    #[command(flatten)]
    pub select: Select,
    #[command(flatten)]
    pub live: Live,
}

#[derive(Args)]
pub struct BugReport {
    /// JSON in place of Markdown
    #[arg(long)]
    pub json: bool,
    /// Markdown; the default
    #[arg(long, conflicts_with = "json", hide = true)]
    pub markdown: bool,
    #[command(flatten)]
    pub select: Select,
    #[command(flatten)]
    pub saved: Saved,
    #[command(flatten)]
    pub live: Live,
}

#[derive(Args)]
#[command(after_help = "Example:\n  clprobe require kind=gpu \"global_mem_size>=8GB\" \
    cl_khr_fp64 not:vendor~intel")]
pub struct Require {
    /// KEY OP VALUE with = != < <= > >= ~; a boolean KEY; or an extension. `not:` negates one
    #[arg(value_name = "COND")]
    pub needs: Vec<Condition>,
    /// Want at least this many devices
    #[arg(long, value_name = "N", default_value = "1")]
    pub count: std::num::NonZeroUsize,
    /// Print only one: a GPU with its own memory, one without, an accelerator, a CPU, software; then more memory
    #[arg(long)]
    pub best: bool,
    /// The report of the devices that match, as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub detail: Detail,
    #[command(flatten)]
    pub select: Select,
    #[command(flatten)]
    pub saved: Saved,
    #[command(flatten)]
    pub direct: Direct,
}

#[derive(Args)]
pub struct Diff {
    /// A saved report, or clinfo's output
    pub old: PathBuf,
    /// Another; by default this machine
    #[arg(conflicts_with_all = ["loader", "driver", "isolate"])]
    pub new: Option<PathBuf>,
    /// The changes as JSON
    #[arg(long)]
    pub json: bool,
    /// The changes as Markdown
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Do not compare this key. Repeatable
    #[arg(long, value_name = "KEY", value_delimiter = ',', value_parser = ignored_key)]
    pub ignore: Vec<String>,
    /// Compare only this device of OLD with --new-device
    #[arg(long, value_name = "P:D", requires = "new_device")]
    pub old_device: Option<DeviceId>,
    /// Compare only this device of NEW with --old-device
    #[arg(long, value_name = "P:D", requires = "old_device")]
    pub new_device: Option<DeviceId>,
    #[command(flatten)]
    pub detail: Detail,
    #[command(flatten)]
    pub select: Select,
    #[command(flatten)]
    pub direct: Direct,
}

#[derive(Args)]
pub struct Explain {
    /// Part of a key, a C name or a label; by default every parameter
    pub pattern: Option<String>,
    /// The explanations as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Artifact {
    Schema,
    Man,
    Bash,
    Zsh,
    Fish,
    Powershell,
}

/// The options of ours that the drop-in takes among clinfo's flags.
#[derive(Parser)]
#[command(name = "clinfo", disable_help_flag = true)]
pub struct DropIn {
    #[command(flatten)]
    pub saved: Saved,
    #[command(flatten)]
    pub direct: Direct,
    /// The drop-in never uses colour.
    #[arg(long)]
    color: Option<ColorChoice>,
}
