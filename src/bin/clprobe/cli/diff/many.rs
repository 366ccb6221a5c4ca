//! Runs `diff` on three or more files, or on a folder, which sorts the reports into groups of
//! identical machines.
//!
//! There may be too many reports to hold in memory. So each file is read once and reduced to a
//! fingerprint, and `diff::fleet` then reads again only the few reports that it compares in full.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clprobe_model::report::{Report, json};

use super::Diff;
use crate::cli::exit::Exit;
use crate::cli::options::{Format, Options};
use crate::cli::{console, message_redaction, pipeline};
use crate::diff::fleet;
use crate::diff::fleet::Fingerprint;
use crate::render::diff;
use crate::render::diff::NamedGroup;
use crate::render::markdown;

/// The most threads that read files at once. Each thread holds one report in memory at a time.
const MAX_THREADS: usize = 4;

/// What is kept of a file once it has been read.
struct Summary {
    fingerprint: Fingerprint,
    /// Whether the user's selection matched anything in the report.
    matched: bool,
    warnings: Vec<String>,
    /// The report, if it came from a pipe and so cannot be read again.
    kept: Option<Report>,
}

pub fn run(args: &Diff, options: &Options) -> Result<Exit> {
    ensure!(args.old_device.is_none(), "--old-device and --new-device are for two reports");
    // A file's name may hold the host name of a later report, which can be redacted only after that
    // report has been read. So no message is printed until every file has been read.
    let mut errors = Vec::new();
    let mut record_error = |error: anyhow::Error| errors.push(format!("{error:#}"));
    let mut files = Vec::new();
    for path in &args.files {
        add_files(path, &mut files, &mut record_error);
    }

    // `fingerprints` and `sources` have one item for each readable file, in the same order.
    let mut fingerprints = Vec::new();
    let mut sources = Vec::new();
    let mut matched = false;
    for (path, summary) in files.iter().zip(summarise_all(&files, args, options)) {
        let Ok(summary) = summary.map_err(&mut record_error) else { continue };
        console::say_each(&summary.warnings);
        matched |= summary.matched;
        fingerprints.push(summary.fingerprint);
        sources.push((path, summary.kept));
    }
    console::say_each(&errors);
    ensure!(!files.is_empty(), "there is no file to compare");
    ensure!(!sources.is_empty(), "none of the files could be read");
    ensure!(matched, "the selection matches nothing in any report");

    let read_again = |index: usize| match &sources[index] {
        (_, Some(report)) => Ok(report.clone()),
        (path, None) => Ok(read(path, options)?.0.report),
    };
    let names: Vec<_> = sources.iter().map(|(path, _)| path.display().to_string()).collect();
    let names = message_redaction::file_names(&names);
    let named = |group: fleet::Group| NamedGroup {
        reports: group.members.iter().map(|&index| names[index].clone()).collect(),
        changes: group.changes,
    };
    let groups = fleet::groups(&fingerprints, &args.ignore, &read_again)?;
    let groups: Vec<NamedGroup> = groups.into_iter().map(named).collect();
    match args.output.format() {
        Format::Json => console::print(&json::versioned("groups", &groups)?),
        Format::Markdown => console::print(&markdown::groups(&groups)),
        Format::Text => console::show(|page| diff::draw_groups(page, &groups)),
    }?;
    Ok(if errors.is_empty() { Exit::success_if(groups.len() == 1) } else { Exit::Trouble })
}

/// Adds `path` to `files`. For a folder, it adds the files in and below the folder, in the order of
/// their names. Hidden entries are left out, and links to folders are not followed.
fn add_files(path: &Path, files: &mut Vec<PathBuf>, record_error: &mut dyn FnMut(anyhow::Error)) {
    if !path.is_dir() {
        return files.push(path.into());
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        match entries.with_context(|| format!("cannot read {}", path.display())) {
            Ok(entries) => entries,
            Err(error) => return record_error(error),
        };
    entries.sort();
    for entry in entries {
        let is_hidden =
            entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        // Special files are skipped, since opening a named pipe would wait for ever. A broken link
        // is kept, so that it is reported as a missing report.
        let is_wanted =
            entry.is_file() || !entry.exists() || (entry.is_dir() && !entry.is_symlink());
        if is_wanted && !is_hidden {
            add_files(&entry, files, record_error);
        }
    }
}

/// Reads, filters and redacts one report. It returns the warnings instead of printing them.
fn read(path: &Path, options: &Options) -> Result<(pipeline::Prepared, Vec<String>)> {
    let (report, warnings) = pipeline::read_quietly(path, options)?;
    Ok((pipeline::prepare(report, &options.filter(), options.redaction.redact)?, warnings))
}

/// Reads the files on several threads, and returns their summaries in the order of `files`.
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
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    std::thread::scope(|scope| {
        let chunks = files.chunks(files.len().div_ceil(threads).max(1));
        let running: Vec<_> = chunks
            .map(|chunk| scope.spawn(move || chunk.iter().map(summarise).collect::<Vec<_>>()))
            .collect();
        let finished = running
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        finished.flatten().collect()
    })
}
