//! Finds a saved report, or another program's output, in the text of a file.
//!
//! A report rarely comes alone. [`paste`] undoes what a terminal or a mailer did to the text, and
//! [`prefix`] takes off what a log put before each line. What is left is searched for outputs, in
//! [`json`] and in clinfo's text formats, and one of them is chosen. If none can be read, the
//! search is repeated in what [`quoted`] takes out of the file's JSON strings.

mod foreign;
mod json;
mod output;
pub mod packed;
mod paste;
mod prefix;
mod quoted;
mod stream;

use std::num::NonZeroUsize;

use anyhow::{Error, Result, bail, ensure};
use clprobe_model::limits::OUTPUTS_PER_FILE;
use clprobe_model::report::Report;
use clprobe_model::text::count;
pub use output::Opened;
use output::Output;
use stream::Stream;

use crate::read;

/// The output that was read from a file, and where it stands among the file's others.
pub struct File {
    pub opened: Opened,
    /// Its number, from 1.
    pub part: usize,
    /// The number of its first line.
    pub line: usize,
    /// How many outputs the file holds, counting those that are too damaged to read.
    pub parts: usize,
}

impl File {
    fn of_one(report: Report) -> Self {
        Self { opened: Opened::Saved(report.into()), part: 1, line: 1, parts: 1 }
    }
}

/// Finds the best output in a file's text, or the one that `part` names.
pub fn parse(pasted: String, part: Option<NonZeroUsize>) -> Result<File> {
    // Most files are just what `--json` wrote, and a fleet has thousands of them.
    if part.is_none()
        && let Some(report) = json::whole_file(&pasted)
    {
        return Ok(File::of_one(report));
    }
    // A report of one line is often broken at a terminal's edge.
    let as_one_line = || {
        json::whole_file(
            pasted[pasted.find("{\"schema_")?..].replace(['\r', '\n'], "").split("```").next()?,
        )
    };
    search(&pasted, part).or_else(|error| match as_one_line().filter(|_| part.is_none()) {
        Some(report) => Ok(File::of_one(report)),
        None => search(&quoted::text(&pasted), part).map_err(|_| error),
    })
}

fn search(pasted: &str, part: Option<NonZeroUsize>) -> Result<File> {
    let text = paste::clean(pasted);
    ensure!(!text.trim().is_empty(), "it is empty");
    let streams: Vec<Stream> = prefix::streams(&text)?.into_iter().map(paste::unwrap).collect();
    drop(text);

    // A log may hold thousands of outputs, so only the best so far is kept. Each is known by its
    // line and by the order in which it was found, since several may share a line.
    let mut places = Vec::new();
    let mut best: Option<(Output, _, usize)> = None;
    let json_error = find_outputs(&streams, &mut |output| {
        let (rank, order) = (output.rank(), places.len());
        ensure!(order < OUTPUTS_PER_FILE, "it holds more than {OUTPUTS_PER_FILE} outputs");
        places.push((output.line, order));
        if best.as_ref().is_none_or(|(_, best_rank, _)| rank.is_some() && rank >= *best_rank) {
            best = Some((output, rank, order));
        }
        Ok(())
    })?;
    let Some((mut chosen, _, mut chosen_order)) = best else {
        return Err(foreign::refusal(&streams, json_error));
    };
    places.sort_unstable();

    if let Some(part) = part {
        let Some(&(_, wanted)) = places.get(part.get() - 1) else {
            bail!("it holds {}, so there is no part {part}", count(places.len(), "output"));
        };
        let mut order = 0;
        find_outputs(&streams, &mut |output| {
            if order == wanted {
                (chosen, chosen_order) = (output, order);
            }
            order += 1;
            Ok(())
        })?;
    }
    let part = places.partition_point(|&place| place <= (chosen.line, chosen_order));
    Ok(File { opened: chosen.opened?, part, line: chosen.line, parts: places.len() })
}

/// Returns the first error in JSON that is not known to be a report, in case nothing else is found.
fn find_outputs(
    streams: &[Stream],
    found: &mut dyn FnMut(Output) -> Result<()>,
) -> Result<Option<Error>> {
    let mut search = json::Search::default();
    for stream in streams {
        search.through(stream, found)?;
        read::text(stream.lines(), &mut |line, imported| {
            found(Output { line, opened: imported.map(|read| Opened::Imported(read.into())) })
        })?;
    }
    Ok(search.first_error)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: [&str; 29] = [
        "Number of platforms 2\n",
        "Number of platforms: 1\n",
        "#PLATFORMS 1\n",
        "Platform Name ",
        "Number of devices 1\n",
        "Device Name é\n",
        "Device Type: ",
        "Device Extensions cl_é_",
        "Platform #0: ",
        "`-- Device #1: ",
        "[é/0] ",
        "12: ",
        "ERROR: clGetDeviceIDs(-1)\n",
        "NULL platform behavior\n",
        "CL_DEVICE_NAME ",
        "Available core IDs ",
        "Device queue families ",
        "Device Topology (NV) PCI-E, ",
        "Queue properties ",
        "{ \"platforms\" : [",
        "{\"schema_version\":1",
        "] }",
        "\"",
        "99999999999999999999",
        "63-64",
        "ffffffffffffffff:ffffffffffffffff.7",
        "(",
        ",",
        "\n",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(2),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn whatever_opens_is_saved_and_opens_again(
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..24),
        ) {
            let save = |opened| match opened {
                Opened::Saved(report) => clprobe_model::report::json::pretty(&report).unwrap(),
                Opened::Imported(imported) => clprobe_model::report::json::pretty(&clprobe_findings::assess::assess(imported.report)).unwrap(),
            };
            let open = |text: String| parse(text, None).map(|file| file.opened);
            if let Ok(saved) = open(pieces.concat()).map(save) {
                prop_assert_eq!(save(open(saved.clone()).unwrap()), saved);
            }
        }
    }
}
