//! `run`: starts a program so that the chosen device is its first.

use std::ffi::OsString;
use std::io::ErrorKind;

use anyhow::{Result, bail};
use clap::Args;

use super::context::Context;
use super::exit::Exit;
use super::{console, pipeline};
use crate::doctor::trials::run::{NO_KERNEL, Runner};
use crate::report::{Os, Report};
use crate::select::filter::Filter;
use crate::select::steer::{self, Settings};
use crate::select::{mismatch, require};
use crate::sys::launch;
use crate::text::escape;
use crate::verdict;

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
    let (report, prober) = (context.inventory()?, context.prober());
    pipeline::warn_of_faults(&report);
    let filter = context.options.selection.filter();
    let settings = proven_settings(Runner { prober: &prober, report: &report }, &filter)?;
    let (false, [program, arguments @ ..]) = (args.dry_run, &args.command[..]) else {
        let line = |(name, value): (&&str, &OsString)| {
            format!("{name}={}\n", escape(&value.to_string_lossy()))
        };
        console::print(&settings.iter().map(line).collect::<String>())?;
        return Ok(Exit::Success);
    };
    let error = launch::become_command(launch::command(program, arguments).envs(settings));
    console::say(&format!("cannot run {}: {error}", program.display()));
    Ok(if error.kind() == ErrorKind::NotFound {
        Exit::CommandNotFound
    } else {
        Exit::CommandNotRun
    })
}

/// Chooses the device, and finds variables under which a worker gets it first.
fn proven_settings(runner: Runner, filter: &Filter) -> Result<Settings> {
    let report = runner.report;
    runner.prober.wait_for_killed_workers();
    let Some(entry) = verdict::best(&require::meeting(report, filter)) else {
        explain_no_match(report, filter);
        bail!("no usable device matches, so nothing was started");
    };
    let mut first_instead = None;
    for settings in steer::candidates(entry) {
        let mut setup = runner.setup();
        settings.iter().for_each(|(name, value)| setup.set(name, Some(value)));
        let devices = runner.run(&setup, NO_KERNEL).devices;
        if steer::comes_first(entry, &devices) {
            return Ok(settings);
        }
        first_instead = first_instead.or(devices.into_iter().next());
    }
    let host = &report.host;
    let why = if entry.device.id.device > 0 {
        "clprobe knows no variable by which this driver chooses among its devices"
    } else if host.os == Some(Os::Windows) && host.privileged == Some(true) {
        "the loader ignores its variables in an elevated process"
    } else {
        "the loader's variables do not put its platform first"
    };
    let instead = first_instead.map_or("no device".into(), |first| first.name);
    bail!(
        "cannot make device {} the first, so nothing was started: {why}. A program would get {instead}",
        entry.device.title()
    )
}

fn explain_no_match(report: &Report, filter: &Filter) {
    mismatch::misspelt_features(filter, report).iter().for_each(|warning| console::say(warning));
    for entry in report.entries() {
        for miss in require::misses(filter, entry) {
            console::say(&format!("{} {miss}", entry.device.title()));
        }
    }
    for finding in report.problems().filter(|finding| require::may_cost_a_device(finding)) {
        pipeline::tell_with_fix(report, finding);
    }
}
