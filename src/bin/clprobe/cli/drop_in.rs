//! Acts as a drop-in replacement for the `clinfo` tool, with the same flags and output.
//!
//! This mode is chosen by `clprobe clinfo`, or by a program name that contains `clinfo`. The clinfo
//! crate parses the flags and writes the output. Anything that clprobe has to add goes to standard
//! error.

use std::ffi::OsString;
use std::io::IsTerminal;

use anyhow::Result;
use clap::{ColorChoice, CommandFactory, Parser};
use clprobe_clinfo::flags;
use clprobe_clinfo::flags::Action;
use clprobe_clinfo::write;
use clprobe_model::report::{Report, Via};
use clprobe_probe::Depth;

use super::context::Context;
use super::exit::Exit;
use super::options::{ForDropIn, Options};
use super::{console, pipeline};
use crate::clinfo_experiments;

/// The options of ours that the drop-in takes among clinfo's flags.
#[derive(Parser)]
#[command(name = "clinfo", disable_help_flag = true)]
struct DropIn {
    #[command(flatten)]
    options: ForDropIn,
}

/// Parses clprobe's own options, and returns the remaining words as clinfo's flags. clap cannot
/// parse those flags, because clinfo's rules are more forgiving.
fn split_arguments(words: &[OsString]) -> Result<(DropIn, Vec<String>), clap::Error> {
    let command = DropIn::command();
    let mut own_args = vec![OsString::from("clinfo")];
    let mut clinfo_flags = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let name = text.strip_prefix("--").and_then(|option| option.split('=').next());
        let Some(option) = command.get_arguments().find(|arg| arg.get_long() == name) else {
            clinfo_flags.push(text.into_owned());
            continue;
        };
        own_args.push(word.clone());
        if option.get_action().takes_values() && !text.contains('=') {
            own_args.extend(words.next().cloned());
        }
    }
    Ok((DropIn::try_parse_from(own_args)?, clinfo_flags))
}

/// `program` is the name that the program was started under, and `words` are its arguments.
pub fn run(program: &str, words: Vec<OsString>) -> Result<Exit> {
    let (own_args, clinfo_flags) = split_arguments(&words)?;
    let warn = |unknown: &str| {
        console::say_bare(&format!("ignoring unknown command-line parameter {unknown}"))
    };
    let view = match flags::parse(program, &clinfo_flags, warn) {
        Ok(Action::Show(view)) => view,
        Ok(Action::Version) => return console::print(flags::VERSION).map(|()| Exit::Success),
        Ok(Action::Help) => {
            return console::print(&[flags::VERSION, flags::USAGE].concat())
                .map(|()| Exit::Success);
        }
        Err(complaint) => {
            console::say_bare(&complaint);
            return Ok(Exit::No);
        }
    };
    let mut options = Options::from(own_args.options);
    // clinfo never uses colour, and it shows what drivers print.
    options.colour.color = ColorChoice::Never;
    options.probing.driver_output = true;
    let context = Context::new(options)?;
    let report = context.report(|prober| clinfo_experiments::probe(prober, &view))?;
    warn_of_trouble(&report);
    // Scripts rely on clinfo being silent when there is no device, so only a person at a terminal
    // gets the explanation.
    if std::io::stderr().is_terminal() && view.devices.is_empty() {
        pipeline::explain_no_devices(&report, Depth::Listing);
    }
    console::print(&write::write(&report, &view)?)?;
    Ok(Exit::Success)
}

/// Prints warnings about crashes, hangs, failed device lists and failed kernel builds.
fn warn_of_trouble(report: &Report) {
    pipeline::warn_of_faults(report);
    if report.loader.is_broken()
        && report.platforms.iter().any(|platform| platform.via == Via::Direct)
    {
        console::say("the loader failed, so these platforms are from loading each driver alone");
    }
    for platform in &report.platforms {
        if let Some(failure) = platform.listing_failure().filter(|failure| !failure.is_fault()) {
            console::say(&format!(
                "platform {} could not list its devices: {failure}",
                platform.index
            ));
        }
    }
    for device in report.devices() {
        let Some(run) = device.kernel.as_ref().filter(|run| !run.passed) else { continue };
        if run.failure.as_ref().is_some_and(|failure| failure.is_fault())
            && let Some(what) = run.describe_failure()
        {
            console::say(&format!("device {} failed while {what}", device.title()));
        }
        if let Some(log) = &run.build_log {
            console::say_bare("=== CL_PROGRAM_BUILD_LOG ===");
            for line in log.lines() {
                console::say_bare(line);
            }
        }
    }
}
