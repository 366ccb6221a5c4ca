//! `diff`: two reports, one and this machine, or many.

mod args;
mod many;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
pub use args::Diff;
use clprobe_findings::shell::Shell;
use clprobe_model::report::{Host, Os, Report, json};
use clprobe_model::text::join;

use super::context::Context;
use super::exit::Exit;
use super::options::Format;
use super::{console, pipeline};
use crate::diff::{Comparer, Extent, Rules};
use crate::render::{diff, markdown};

pub fn run(args: &Diff, context: &Context) -> Result<Exit> {
    let options = &context.options;
    let from_input = args.files.iter().filter(|file| *file == "-");
    ensure!(from_input.count() <= 1, "only one of the reports can come from standard input");
    let has_folder = args.files.iter().any(|file| file.is_dir());
    ensure!(
        (args.files.len() == 1 && !has_folder) || options.is_default_route(),
        "--loader, --driver and --isolate are for comparing one file with this machine"
    );
    match &args.files[..] {
        [old] if !has_folder => compare_two(old, None, args, context),
        [old, new] if !has_folder => compare_two(old, Some(new), args, context),
        _ => many::run(args, options),
    }
}

fn compare_two(old: &Path, new: Option<&Path>, args: &Diff, context: &Context) -> Result<Exit> {
    let (options, filter) = (&context.options, context.options.filter());
    let (is_live, files) = (new.is_none(), &args.files);
    let (old, warnings) = pipeline::read_quietly(old, options)?;
    let new = match new {
        Some(path) => pipeline::read(path, options),
        None => context.inventory(),
    };
    // The first file's name may hold the second report's host, which is known only now.
    warnings.iter().for_each(|warning| console::say(warning));
    let new = new?;
    let mut old = pipeline::prepare(old, &filter, options.redaction.redact)?;
    let new = pipeline::prepare(new, &filter, options.redaction.redact)?;
    ensure!(old.matched || new.matched, "the selection matches nothing in either report");
    // A device that only one side has is a difference, and no mistake in the selection.
    old.unmatched_selectors.retain(|selector| new.unmatched_selectors.contains(selector));
    pipeline::warn_of_unmatched_selectors(&old.unmatched_selectors);
    if is_live {
        pipeline::warn_of_faults(&new.report);
    }

    let extent = if args.host { Extent::WithHost } else { Extent::OpenCl };
    let comparison =
        Comparer::new(&old.report, &new.report, Rules { ignored: &args.ignore, extent });
    let is_unpaired = args.old_device.is_none() && comparison.pairs_no_device();
    let changes = match args.old_device.zip(args.new_device) {
        Some((old, new)) => comparison.of_devices(old, new)?,
        None => comparison.of_machines(),
    };
    match args.output.format() {
        Format::Json => console::print(&json::versioned("changes", &changes)?),
        Format::Markdown => console::print(&markdown::changes(&changes)),
        Format::Text => console::show(|page| diff::changes(page, &changes)),
    }?;
    if is_unpaired {
        console::say("the two have no device in common. To see their devices side by side, run:");
        console::say_bare(&format!(
            "    {}",
            compare_command(files, is_live.then_some(&new.report))
        ));
    }
    Ok(Exit::success_if(changes.is_empty()))
}

fn compare_command(files: &[PathBuf], this_machine: Option<&Report>) -> String {
    let host = Host { os: cfg!(windows).then_some(Os::Windows), ..Host::default() };
    let files = files.iter().map(|file| match file.to_string_lossy() {
        input if input == "-" => input.into(),
        path => Shell(&host).path(&path),
    });
    let platforms = this_machine.iter().flat_map(|report| &report.platforms);
    let indexes = platforms.filter(|it| !it.devices.is_empty()).map(|it| it.index.to_string());
    format!("clprobe compare {}", join(files.chain(indexes), " "))
}
