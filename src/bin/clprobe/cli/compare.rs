//! `compare`: devices side by side, from this machine and from files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use clprobe_model::report::{DeviceId, Report, json};
use clprobe_model::select::filter::{Filter, Selector};
use clprobe_model::select::mismatch;

use super::context::Context;
use super::exit::Exit;
use super::options::{Format, FormatFlags};
use super::{console, hiding, pipeline};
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
    name: String,
    report: Report,
    ids: Vec<DeviceId>,
}

/// `None` for a file. A word that looks like a path is one even if it is missing, so that the error
/// says so.
fn selector(argument: &Path) -> Option<Selector> {
    let word = argument.to_str()?;
    let has_file_ending = [".json", ".md", ".txt", ".log"].iter().any(|it| word.ends_with(it));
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
    let patterns = std::mem::take(&mut filter.props);
    let (mut sources, is_complete) = gather(args, context, &filter)?;
    if context.options.redaction.redact {
        sources = redacted(sources)?;
    }
    for source in sources.iter().filter(|source| source.ids.is_empty()) {
        if source.report.devices().next().is_none() {
            console::say(&format!("warning: {} has no device", source.name));
        } else if filter.chosen(&source.report).is_empty() {
            console::say(&format!("warning: no device of {} matches the selection", source.name));
        }
    }

    let devices = sources.iter().flat_map(|source| {
        let entries = source.report.entries().map(|entry| (entry.device.id, entry));
        let entries = std::collections::HashMap::<_, _>::from_iter(entries);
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
    // If the rows that were asked for are all equal, their values are the answer.
    if !args.all && (patterns.is_empty() || comparison.rows.iter().any(|row| row.differs)) {
        comparison.leave_out_equal_rows();
    }
    match args.output.format() {
        Format::Json => console::print(&json::pretty(&comparison.json())?),
        Format::Markdown => console::print(&markdown::comparison(&comparison)),
        Format::Text => console::show(|page| compare::draw(page, &comparison)),
    }?;
    Ok(Exit::success_if(is_complete))
}

/// One source for each argument, and whether every selector matched.
fn gather(args: &Compare, context: &Context, filter: &Filter) -> Result<(Vec<Source>, bool)> {
    let from = context.options.saved.from.as_deref();
    let whole = |name: String, report: Report| {
        mismatch::misspelt_features(filter, &report).iter().for_each(|it| console::say(it));
        Source { name, ids: filter.chosen(&report), report }
    };
    let has_selector = args.devices.iter().any(|it| selector(it).is_some());
    let takes_all_here = !has_selector && (args.devices.is_empty() || from.is_some());
    // Drivers are loaded only if a device here is asked for, and then once.
    let report = (has_selector || takes_all_here).then(|| context.inventory()).transpose()?;
    let here = whole(from.map_or(THIS_MACHINE.into(), files::name), report.unwrap_or_default());
    pipeline::warn_of_faults(&here.report);

    let mut sources = Vec::from_iter(takes_all_here.then(|| here.clone()));
    let (mut is_complete, mut left) = (true, here.ids.clone());
    for argument in &args.devices {
        let Some(selector) = selector(argument) else {
            sources.push(whole(files::name(argument), pipeline::read(argument, &context.options)?));
            continue;
        };
        let matching = here.report.entries().filter(|&entry| selector.matches(entry));
        let matching = Vec::from_iter(matching.map(|entry| entry.device.id));
        if matching.is_empty() {
            is_complete = false;
            let word = argument.display();
            console::say(&format!(
                "`{word}` is not a file, and selects no device of {}",
                here.name
            ));
        }
        let ids = left.extract_if(.., |id| matching.contains(id)).collect();
        sources.push(Source { ids, ..here.clone() });
    }
    Ok((sources, is_complete))
}

/// A file's name may hold the host or the user of any of the reports.
fn redacted(sources: Vec<Source>) -> Result<Vec<Source>> {
    let names: Vec<_> = sources.iter().map(|source| source.name.clone()).collect();
    let redact = |(source, name): (Source, String)| {
        let report = pipeline::prepare(source.report, &Filter::default(), true)?.report;
        Ok(Source { name, report, ids: source.ids })
    };
    sources.into_iter().zip(hiding::file_names(&names)).map(redact).collect()
}
