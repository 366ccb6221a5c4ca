//! The `compare` command, which shows devices side by side.
//!
//! Each argument is either a file, which contributes the devices of its report, or a selector such
//! as `0:1`, which picks devices from this machine. This module gathers those devices.
//! `crate::compare` builds the rows, and `render::compare` draws them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use clprobe_model::report::{DeviceId, Report, json};
use clprobe_model::select::filter::{Filter, Selector};
use clprobe_model::select::mismatch;

use super::context::Context;
use super::exit::Exit;
use super::options::{Format, FormatFlags};
use super::{console, message_redaction, pipeline};
use crate::files;
use crate::render::compare;
use crate::render::compare::Comparison;
use crate::render::markdown;

const THIS_MACHINE: &str = "this machine";

#[derive(Args)]
#[command(after_help = "Examples:\n  clprobe compare 0:0 1:0\n  clprobe compare report.md 4090")]
pub struct Compare {
    /// A saved report or clinfo's output, or a device here as for -d. The default is every device here
    #[arg(value_name = "FILE|SEL")]
    devices: Vec<PathBuf>,
    #[command(flatten)]
    output: FormatFlags,
    /// Show the rows that are equal too
    #[arg(long)]
    all: bool,
    /// Show only what each device is and what it can do
    #[arg(long, conflicts_with = "all")]
    brief: bool,
}

/// Some devices of one report, in the order in which they were asked for.
#[derive(Clone)]
struct Source {
    /// The file's name, or [`THIS_MACHINE`].
    name: String,
    report: Report,
    ids: Vec<DeviceId>,
}

/// Parses an argument as a device selector, or returns `None` if it names a file.
///
/// Almost any word is a valid selector, as part of a device's name. So a word that looks like a
/// path counts as a file even if the file is missing, and the error can then say so. A number, a
/// UUID or a PCI address is always a selector.
fn parse_selector(argument: &Path) -> Option<Selector> {
    let word = argument.to_str()?;
    let has_file_ending =
        [".json", ".md", ".txt", ".log"].iter().any(|ending| word.ends_with(ending));
    let is_file = word == "-"
        || word.contains(std::path::is_separator)
        || has_file_ending
        || argument.is_file();
    word.parse().ok().filter(|selector| !is_file || !matches!(selector, Selector::Name(_)))
}

pub fn run(args: &Compare, context: &Context) -> Result<Exit> {
    let from_input = args.devices.iter().filter(|file| *file == "-");
    ensure!(from_input.count() <= 1, "only one of the reports can come from standard input");
    let mut filter = context.options.filter();
    // `--prop` chooses rows of the finished table here, instead of narrowing the reports.
    let patterns = std::mem::take(&mut filter.props);
    let (mut sources, all_selectors_matched) = gather_sources(args, context, &filter)?;
    if context.options.redaction.redact {
        sources = redact_sources(sources)?;
    }
    for source in sources.iter().filter(|source| source.ids.is_empty()) {
        if source.report.devices().next().is_none() {
            console::say(&format!("warning: {} has no device", source.name));
        } else if filter.chosen(&source.report).is_empty() {
            console::say(&format!("warning: no device of {} matches the selection", source.name));
        }
    }

    let devices = sources.iter().flat_map(|source| {
        let entries: HashMap<_, _> =
            source.report.entries().map(|entry| (entry.device.id, entry)).collect();
        source.ids.iter().filter_map(move |id| Some((*entries.get(id)?, &*source.name)))
    });
    let (entries, names): (Vec<_>, Vec<_>) = devices.unzip();
    let mut comparison = Comparison::new(entries, names, args.brief);
    if !patterns.is_empty() {
        comparison.has_highlights = false;
        comparison.rows.retain(|row| patterns.iter().any(|pattern| row.matches(pattern)));
    }
    if comparison.entries.is_empty() {
        console::say("there is no device to compare");
        return Ok(Exit::No);
    }
    if comparison.rows.is_empty() {
        console::say("no row matches --prop. An extension has a row only if some device has it");
        return Ok(Exit::No);
    }
    // Equal rows are normally left out. If `--prop` chose only equal rows, they stay, since their
    // values are what the user asked for.
    if !args.all && (patterns.is_empty() || comparison.rows.iter().any(|row| row.differs)) {
        comparison.leave_out_equal_rows();
    }
    match args.output.format() {
        Format::Json => console::print(&json::pretty(&comparison.json())?),
        Format::Markdown => console::print(&markdown::comparison(&comparison)),
        Format::Text => console::show(|page| compare::draw(page, &comparison)),
    }?;
    Ok(Exit::success_if(all_selectors_matched))
}

/// Returns one source for each argument, and whether every selector matched a device.
///
/// "Here" means this machine, or the file that `--from` names. If no argument is a selector, all
/// the devices here come first, provided that there is no argument at all or that `--from` was
/// given.
fn gather_sources(
    args: &Compare,
    context: &Context,
    filter: &Filter,
) -> Result<(Vec<Source>, bool)> {
    let from = context.options.saved.from.as_deref();
    let source_of = |name: String, report: Report| {
        console::say_each(&mismatch::misspelt_features(filter, &report));
        Source { name, ids: filter.chosen(&report), report }
    };
    let has_selector = args.devices.iter().any(|argument| parse_selector(argument).is_some());
    let takes_all_here = !has_selector && (args.devices.is_empty() || from.is_some());
    // Drivers are loaded only if a device here is asked for, and then once.
    let report =
        if has_selector || takes_all_here { context.inventory()? } else { Report::default() };
    let here = source_of(from.map_or(THIS_MACHINE.into(), files::name), report);
    pipeline::warn_of_faults(&here.report);

    let mut sources = if takes_all_here { vec![here.clone()] } else { Vec::new() };
    let mut all_selectors_matched = true;
    // A device that several selectors match is shown once, for the first of them.
    let mut unclaimed = here.ids.clone();
    for argument in &args.devices {
        let Some(selector) = parse_selector(argument) else {
            sources.push(source_of(
                files::name(argument),
                pipeline::read(argument, &context.options)?,
            ));
            continue;
        };
        let matching = here.report.entries().filter(|&entry| selector.matches(entry));
        let matching: Vec<_> = matching.map(|entry| entry.device.id).collect();
        if matching.is_empty() {
            all_selectors_matched = false;
            let word = argument.display();
            console::say(&format!(
                "`{word}` is not a file, and selects no device of {}",
                here.name
            ));
        }
        let ids = unclaimed.extract_if(.., |id| matching.contains(id)).collect();
        sources.push(Source { ids, ..here.clone() });
    }
    Ok((sources, all_selectors_matched))
}

/// Redacts each source's report and name. This runs after every report has been read, because a
/// file's name may hold the host name or the user name of any of the reports.
fn redact_sources(sources: Vec<Source>) -> Result<Vec<Source>> {
    let names: Vec<_> = sources.iter().map(|source| source.name.clone()).collect();
    let redact = |(source, name): (Source, String)| {
        let report = pipeline::prepare(source.report, &Filter::default(), true)?.report;
        Ok(Source { name, report, ids: source.ids })
    };
    sources.into_iter().zip(message_redaction::file_names(&names)).map(redact).collect()
}
