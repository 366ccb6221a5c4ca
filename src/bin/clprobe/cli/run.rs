//! The `run` command, which starts a program so that the chosen device is the first one that it
//! sees.
//!
//! Many programs simply take device 0 of platform 0. The probe crate's `steer` module finds
//! environment variables that put the chosen device there, and tries them in a worker process
//! first.

use std::ffi::OsString;
use std::io::ErrorKind;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use clprobe_doctor::sys::launch;
use clprobe_model::report::Report;
use clprobe_model::select::filter::Filter;
use clprobe_model::select::{mismatch, require};
use clprobe_model::text::escape;
use clprobe_model::verdict;
use clprobe_probe::Prober;
use clprobe_probe::steer;
use clprobe_probe::steer::Settings;

use super::context::Context;
use super::exit::Exit;
use super::{console, pipeline};

#[derive(Args)]
#[command(after_help = "Example:\n  clprobe run -t gpu -- ./simulate --fast\n\n\
    Exit status: the command's own; 125 when clprobe refuses, 126 when the command\n\
    cannot be run, and 127 when it is not found.")]
pub struct Run {
    /// Print the variables as NAME=value lines, and start nothing
    #[arg(long)]
    dry_run: bool,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", trailing_var_arg = true, required_unless_present = "dry_run")]
    command: Vec<OsString>,
}

pub fn run(args: &Run, context: &Context) -> Result<Exit> {
    let report = context.inventory()?;
    let prober = context.prober();
    pipeline::warn_of_faults(&report);
    let filter = context.options.filter();
    let settings = settings_for_best_device(&prober, &report, &filter)?;
    let command = if args.dry_run { None } else { args.command.split_first() };
    let Some((program, arguments)) = command else {
        let line = |(name, value): (&&str, &OsString)| {
            format!("{name}={}\n", escape(&value.to_string_lossy()))
        };
        console::print(&settings.iter().map(line).collect::<String>())?;
        return Ok(Exit::Success);
    };
    // This returns only if the program could not be started.
    let error = launch::become_command(launch::command(program, arguments).envs(settings));
    console::say(&format!("cannot run {}: {error}", program.display()));
    Ok(if error.kind() == ErrorKind::NotFound {
        Exit::CommandNotFound
    } else {
        Exit::CommandNotRun
    })
}

/// Chooses the best usable device that passes `filter`, and returns environment variables under
/// which a worker has seen that device first.
fn settings_for_best_device(prober: &Prober, report: &Report, filter: &Filter) -> Result<Settings> {
    let Some(entry) = verdict::best(&require::matching_devices(report, filter)) else {
        explain_no_match(report, filter);
        bail!("no usable device matches, so nothing was started");
    };
    steer::proven_settings(prober, entry).map_err(|refusal| {
        let device = entry.device.title();
        anyhow!("cannot make device {device} the first, so nothing was started: {refusal}")
    })
}

fn explain_no_match(report: &Report, filter: &Filter) {
    console::say_each(&mismatch::misspelt_features(filter, report));
    for entry in report.entries() {
        for miss in require::rejection_reasons(filter, entry) {
            console::say(&format!("{} {miss}", entry.device.title()));
        }
    }
    for finding in report.problems().filter(|finding| require::may_explain_missing_device(finding))
    {
        pipeline::print_finding_with_fix(report, finding);
    }
}
