//! The `diff` command, which shows what changed between reports.
//!
//! This module handles two files, or one file and this machine. `many.rs` handles more files than
//! that. The comparison itself is in `crate::diff`.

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

/// Compares the file `old` with the file `new`, or with this machine if `new` is `None`.
fn compare_two(old: &Path, new: Option<&Path>, args: &Diff, context: &Context) -> Result<Exit> {
    let options = &context.options;
    let filter = options.filter();
    let is_live = new.is_none();
    let (old, warnings) = pipeline::read_quietly(old, options)?;
    let new = match new {
        Some(path) => pipeline::read(path, options),
        None => context.inventory(),
    };
    // These warnings had to wait. They name the first file, and that name may hold the second
    // report's host name, which can be redacted only once the second report has been read.
    console::say_each(&warnings);
    let new = new?;
    let mut old = pipeline::prepare(old, &filter, options.redaction.redact)?;
    let new = pipeline::prepare(new, &filter, options.redaction.redact)?;
    ensure!(old.matched || new.matched, "the selection matches nothing in either report");
    // A selector is reported only if it matches in neither report. A device that only one report
    // has is a difference, and not a mistake in the selection.
    old.unmatched_selectors.retain(|selector| new.unmatched_selectors.contains(selector));
    pipeline::warn_of_unmatched_selectors(&old.unmatched_selectors);
    if is_live {
        pipeline::warn_of_faults(&new.report);
    }

    let extent = if args.host { Extent::WithHost } else { Extent::OpenCl };
    let comparer = Comparer::new(&old.report, &new.report, Rules { ignored: &args.ignore, extent });
    let is_unpaired = args.old_device.is_none() && comparer.has_no_common_device();
    let changes = match args.old_device.zip(args.new_device) {
        Some((old, new)) => comparer.compare_devices(old, new)?,
        None => comparer.compare_machines(),
    };
    match args.output.format() {
        Format::Json => console::print(&json::versioned("changes", &changes)?),
        Format::Markdown => console::print(&markdown::changes(&changes)),
        Format::Text => console::show(|page| diff::draw_changes(page, &changes)),
    }?;
    if is_unpaired {
        console::say("the two have no device in common. To see their devices side by side, run:");
        console::say_bare(&format!(
            "    {}",
            compare_command(&args.files, is_live.then_some(&new.report))
        ));
    }
    Ok(Exit::success_if(changes.is_empty()))
}

/// Builds the `clprobe compare` command line for the same inputs, quoted for this system's shell.
/// If `this_machine` is given, its devices are selected by the indexes of their platforms.
fn compare_command(files: &[PathBuf], this_machine: Option<&Report>) -> String {
    let host = Host { os: cfg!(windows).then_some(Os::Windows), ..Host::default() };
    let files = files.iter().map(|file| {
        let path = file.to_string_lossy();
        if path == "-" { path.into_owned() } else { Shell(&host).path(&path) }
    });
    let platforms = this_machine.iter().flat_map(|report| &report.platforms);
    let indexes = platforms
        .filter(|platform| !platform.devices.is_empty())
        .map(|platform| platform.index.to_string());
    format!("clprobe compare {}", join(files.chain(indexes), " "))
}
