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
use args::Command;
use clprobe_doctor::sys::inherited;
use context::Context;
use exit::Exit;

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
    console::set_color(cli.options.color);
    let context = &Context::new(cli.options, &cli.debugging);
    match cli.command {
        None => inventory::run(&cli.inventory, context),
        Some(Command::Doctor(args)) => doctor::run(&args, context),
        Some(Command::Report(args)) => doctor::bug_report(&args, context),
        Some(Command::Test(args)) => test::run(&args, context),
        Some(Command::Lint(args)) => lint::run(&args, context),
        Some(Command::Require(args)) => require::run(&args, context),
        Some(Command::Run(args)) => run::run(&args, context),
        Some(Command::Compare(args)) => compare::run(&args, context),
        Some(Command::Diff(args)) => diff::run(&args, context),
        Some(Command::Explain(args)) => reference::explain(&args),
        Some(Command::Generate { what }) => reference::generate(what, argv::grammar()),
        Some(Command::Clinfo) => drop_in::run("clinfo", Vec::new()),
    }
}
