//! `diff` with three or more files, or with a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clprobe_model::report::{Report, json};

use super::Diff;
use crate::cli::exit::Exit;
use crate::cli::options::{Format, Options};
use crate::cli::{console, hiding, pipeline};
use crate::diff::fleet;
use crate::diff::fleet::Fingerprint;
use crate::render::diff;
use crate::render::diff::NamedGroup;
use crate::render::markdown;

/// Each thread holds one report at a time.
const MOST_THREADS: usize = 4;

/// What is kept of a file once it has been read.
struct Summary {
    fingerprint: Fingerprint,
    /// Whether the selection left anything of it.
    matched: bool,
    warnings: Vec<String>,
    /// The report, if it came from a pipe and so cannot be read again.
    kept: Option<Report>,
}

pub fn run(args: &Diff, options: &Options) -> Result<Exit> {
    ensure!(args.old_device.is_none(), "--old-device and --new-device are for two reports");
    // A file's name may hold the host of a later report, so nothing is said until all have been read.
    let mut errors = Vec::new();
    let mut complain = |error: anyhow::Error| errors.push(format!("{error:#}"));
    let mut files = Vec::new();
    for path in &args.files {
        add_files(path, &mut files, &mut complain);
    }

    let (mut fingerprints, mut sources, mut matched) = (Vec::new(), Vec::new(), false);
    for (path, summary) in files.iter().zip(summarise_all(&files, args, options)) {
        let Ok(summary) = summary.map_err(&mut complain) else { continue };
        summary.warnings.iter().for_each(|warning| console::say(warning));
        matched |= summary.matched;
        fingerprints.push(summary.fingerprint);
        sources.push((path, summary.kept));
    }
    errors.iter().for_each(|error| console::say(error));
    ensure!(!files.is_empty(), "there is no file to compare");
    ensure!(!sources.is_empty(), "none of the files could be read");
    ensure!(matched, "the selection matches nothing in any report");

    let read_again = |index: usize| match &sources[index] {
        (_, Some(report)) => Ok(report.clone()),
        (path, None) => Ok(read(path, options)?.0.report),
    };
    let names: Vec<_> = sources.iter().map(|(path, _)| path.display().to_string()).collect();
    let names = hiding::file_names(&names);
    let named = |group: fleet::Group| NamedGroup {
        reports: group.members.iter().map(|&index| names[index].clone()).collect(),
        changes: group.changes,
    };
    let groups = fleet::groups(&fingerprints, &args.ignore, &read_again)?;
    let groups: Vec<NamedGroup> = groups.into_iter().map(named).collect();
    match args.output.format() {
        Format::Json => console::print(&json::versioned("groups", &groups)?),
        Format::Markdown => console::print(&markdown::groups(&groups)),
        Format::Text => console::show(|page| diff::groups(page, &groups)),
    }?;
    Ok(if errors.is_empty() { Exit::success_if(groups.len() == 1) } else { Exit::Trouble })
}

/// Adds a file, or the files in and below a folder in the order of their names. Hidden ones are
/// left out, and links to folders are not followed.
fn add_files(path: &Path, files: &mut Vec<PathBuf>, complain: &mut dyn FnMut(anyhow::Error)) {
    if !path.is_dir() {
        return files.push(path.into());
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        match entries.with_context(|| format!("cannot read {}", path.display())) {
            Ok(entries) => entries,
            Err(error) => return complain(error),
        };
    entries.sort();
    for entry in entries {
        let is_hidden =
            entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        // Opening a named pipe would wait for ever. A broken link is a report that is missing.
        let is_wanted =
            entry.is_file() || !entry.exists() || (entry.is_dir() && !entry.is_symlink());
        if is_wanted && !is_hidden {
            add_files(&entry, files, complain);
        }
    }
}

fn read(path: &Path, options: &Options) -> Result<(pipeline::Prepared, Vec<String>)> {
    let (report, warnings) = pipeline::read_quietly(path, options)?;
    Ok((pipeline::prepare(report, &options.filter(), options.redaction.redact)?, warnings))
}

/// In the order of `files`.
fn summarise_all(files: &[PathBuf], args: &Diff, options: &Options) -> Vec<Result<Summary>> {
    let summarise = |path: &PathBuf| {
        let (pipeline::Prepared { report, matched, .. }, warnings) = read(path, options)?;
        let fingerprint = Fingerprint::of(&report, &args.ignore);
        let can_be_read_again = path != "-" && path.is_file();
        Ok(Summary {
            fingerprint,
            matched,
            warnings,
            kept: if can_be_read_again { None } else { Some(report) },
        })
    };
    let threads =
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    std::thread::scope(|scope| {
        let shares = files.chunks(files.len().div_ceil(threads).max(1));
        let running: Vec<_> = shares
            .map(|share| scope.spawn(move || share.iter().map(summarise).collect::<Vec<_>>()))
            .collect();
        let finished = running
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        finished.flatten().collect()
    })
}
