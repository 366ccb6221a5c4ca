//! Arguments, wiring and exit codes.

mod args;
mod argv;
mod compare;
mod console;
mod context;
mod debugging;
mod diff;
mod doctor;
mod drop_in;
mod exit;
mod hiding;
mod inventory;
mod lint;
mod manual;
mod options;
mod pipeline;
mod progress;
mod reference;
mod require;
mod run;
mod save_kernels;
mod test;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use args::{Command, With};
use clap::Args;
use clprobe_doctor::sys::inherited;
use context::Context;
use exit::Exit;
use options::Options;

/// The whole program, apart from its workers.
pub fn main() -> ExitCode {
    let mut words = std::env::args_os();
    let program = PathBuf::from(words.next().unwrap_or_default());
    let mut words = Vec::from_iter(words);
    clprobe_doctor::run_helper_if_requested(&words);
    inherited::keep_exit_statuses();
    let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_drop_in = name.contains("clinfo");
    if !is_drop_in {
        argv::command_first(&mut words);
    }
    let has_no_arguments = words.is_empty();
    let is_run = !is_drop_in && words.first().is_some_and(|word| word == "run");
    let trouble = if is_run { Exit::Refused } else { Exit::Trouble };
    let result = if is_drop_in { drop_in::run(&name, words) } else { run_command(&words) };
    let exit = result.unwrap_or_else(|error| match error.downcast::<clap::Error>() {
        Ok(usage) => match usage.print() {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => trouble,
            _ if usage.use_stderr() || inherited::output_is_closed() => trouble,
            _ => Exit::Success,
        },
        Err(error) => {
            console::say(&format!("{error:#}"));
            trouble
        }
    });
    if has_no_arguments {
        inherited::keep_window_open();
    }
    ExitCode::from(exit as u8)
}

fn run_command(words: &[OsString]) -> Result<Exit> {
    if let Some((_, flags)) = words.split_first().filter(|(first, _)| *first == "clinfo") {
        return drop_in::run("clinfo", flags.into());
    }
    let cli = argv::parse(words)?;
    match cli.command {
        None => inventory::run(&cli.inventory, &Context::new(cli.options.into())?),
        Some(Command::Doctor(args)) => start(args, doctor::run),
        Some(Command::Report(With { own, shared, .. })) => {
            let mut options = Options::from(shared);
            options.redaction.redact = true;
            doctor::bug_report(&own, &Context::new(options)?)
        }
        Some(Command::Test(args)) => start(args, test::run),
        Some(Command::Lint(args)) => start(args, lint::run),
        Some(Command::Require(args)) => start(args, require::run),
        Some(Command::Run(args)) => start(args, run::run),
        Some(Command::Compare(args)) => start(args, compare::run),
        Some(Command::Diff(args)) => start(args, diff::run),
        Some(Command::Explain(args)) => start(args, |args, _| reference::explain(args)),
        Some(Command::Generate(args)) => reference::generate(args.own.what, argv::grammar()),
        Some(Command::Clinfo) => drop_in::run("clinfo", Vec::new()),
    }
}

fn start<Own: Args>(
    args: With<Own, impl Args + Into<Options>>,
    command: impl FnOnce(&Own, &Context) -> Result<Exit>,
) -> Result<Exit> {
    command(&args.own, &Context::new(args.shared.into())?)
}
