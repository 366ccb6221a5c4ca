//! The command line: parses the arguments, runs the chosen command, and returns the exit code.
//!
//! Each command has a module with its own arguments and the function that runs it. The other
//! modules are shared:
//!
//! | Module | Its job |
//! |---|---|
//! | `args`, `options`, `argv` | Declare the commands and their shared options, and parse them |
//! | `context` | Gets a report from the machine or from a file |
//! | `pipeline` | Assesses, filters and redacts that report |
//! | `console`, `progress`, `message_redaction` | Write the result and the messages, and redact the messages |
//!
//! clap prints the doc comments on arguments and commands as the help. Notes for programmers on
//! those items must therefore be plain `//` comments.

mod args;
mod argv;
mod compare;
mod console;
mod context;
mod diff;
mod doctor;
mod drop_in;
mod exit;
mod inventory;
mod lint;
mod manual;
mod message_redaction;
mod options;
mod pipeline;
mod progress;
mod reference;
mod require;
mod run;
mod save_kernels;
mod test;
mod worker_options;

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

/// Runs the program, in any process that is not a worker.
pub fn main() -> ExitCode {
    let mut words = std::env::args_os();
    let program = PathBuf::from(words.next().unwrap_or_default());
    let mut words: Vec<_> = words.collect();
    clprobe_doctor::run_helper_if_requested(&words);
    inherited::keep_exit_statuses();
    // Under a name that contains `clinfo`, the program is a drop-in replacement for that tool.
    let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_drop_in = name.contains("clinfo");
    if !is_drop_in {
        argv::command_first(&mut words);
    }
    let has_no_arguments = words.is_empty();
    let is_run = !is_drop_in && words.first().is_some_and(|word| word == "run");
    let error_exit = if is_run { Exit::Refused } else { Exit::Trouble };
    let result = if is_drop_in { drop_in::run(&name, words) } else { run_command(&words) };
    let exit = result.unwrap_or_else(|error| print_error(error, error_exit));
    // A double-click on Windows passes no arguments, and opens a console that closes on exit.
    if has_no_arguments {
        inherited::keep_window_open();
    }
    ExitCode::from(exit as u8)
}

/// Prints an error, and returns `error_exit`.
///
/// clap also returns `--help` and `--version` as errors. Those are a success if their text could be
/// written, or if the reader closed the pipe.
fn print_error(error: anyhow::Error, error_exit: Exit) -> Exit {
    match error.downcast::<clap::Error>() {
        Ok(usage) => {
            let write_failed =
                usage.print().is_err_and(|error| error.kind() != std::io::ErrorKind::BrokenPipe);
            if write_failed || usage.use_stderr() || inherited::output_is_closed() {
                error_exit
            } else {
                Exit::Success
            }
        }
        Err(error) => {
            console::say(&format!("{error:#}"));
            error_exit
        }
    }
}

/// Parses `words`, the arguments after the program's name, and runs the command that they name.
fn run_command(words: &[OsString]) -> Result<Exit> {
    // clinfo's flags follow their own rules, so clap must not see them.
    if let Some((_, flags)) = words.split_first().filter(|(first, _)| *first == "clinfo") {
        return drop_in::run("clinfo", flags.into());
    }
    let cli = argv::parse(words)?;
    match cli.command {
        None => inventory::run(&cli.inventory, &Context::new(cli.options.into())?),
        Some(Command::Doctor(args)) => run_with_context(args, doctor::run),
        Some(Command::Report(With { own, shared, .. })) => {
            let mut options = Options::from(shared);
            options.redaction.redact = true;
            doctor::bug_report(&own, &Context::new(options)?)
        }
        Some(Command::Test(args)) => run_with_context(args, test::run),
        Some(Command::Lint(args)) => run_with_context(args, lint::run),
        Some(Command::Require(args)) => run_with_context(args, require::run),
        Some(Command::Run(args)) => run_with_context(args, run::run),
        Some(Command::Compare(args)) => run_with_context(args, compare::run),
        Some(Command::Diff(args)) => run_with_context(args, diff::run),
        Some(Command::Explain(args)) => run_with_context(args, |args, _| reference::explain(args)),
        Some(Command::Generate(args)) => reference::generate(args.own.what, argv::grammar()),
        Some(Command::Clinfo) => drop_in::run("clinfo", Vec::new()),
    }
}

/// Builds the context from the shared options, and calls `command` with its own arguments.
fn run_with_context<Own: Args>(
    args: With<Own, impl Args + Into<Options>>,
    command: impl FnOnce(&Own, &Context) -> Result<Exit>,
) -> Result<Exit> {
    command(&args.own, &Context::new(args.shared.into())?)
}
