//! Finds a saved report, or clinfo's output, in the text of a file.
//!
//! The file is often a paste from a terminal, a mail or a CI log, so it holds other text too. It
//! may also hold several *outputs*. An output is what one run of clprobe or clinfo printed.
//! [`parse`] works in these steps:
//!
//! 1. `paste` undoes what a terminal or a mailer did to the text.
//! 2. `prefix` removes what a log put before each line, and separates the lines of different
//!    writers into *streams*.
//! 3. Each stream is searched for outputs. `json` finds those in JSON, and [`crate::read`] finds
//!    those in clinfo's text formats.
//! 4. The best output is chosen, unless the user has asked for one by its number.
//!
//! If that gives no readable output, the search is repeated on the text that `quoted` takes out
//! of the file's JSON strings. If the file has no output at all, `foreign` writes the error
//! message.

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

/// The output that was chosen from a file, and its position among the file's outputs.
pub struct File {
    pub opened: Opened,
    /// Which of the file's outputs this is, counting from 1.
    pub part: usize,
    /// The line of the file on which the output starts, counting from 1.
    pub line: usize,
    /// How many outputs the file holds, counting those that are too damaged to read.
    pub parts: usize,
}

impl File {
    fn with_only_report(report: Report) -> Self {
        Self { opened: Opened::Saved(report.into()), part: 1, line: 1, parts: 1 }
    }
}

/// Opens the best output in a file's text, or the output whose number is `part`.
///
/// An error's message calls the file "it", and is meant to follow the file's name.
pub fn parse(pasted: String, part: Option<NonZeroUsize>) -> Result<File> {
    // Most files are exactly what `--json` wrote, and a fleet of machines has thousands of them.
    // Such files skip the search.
    if part.is_none()
        && let Some(report) = json::parse_exact_report(&pasted)
    {
        return Ok(File::with_only_report(report));
    }
    let error = match search(&pasted, part) {
        Ok(file) => return Ok(file),
        Err(error) => error,
    };
    if let Some(report) = rejoin_wrapped_report(&pasted)
        && part.is_none()
    {
        return Ok(File::with_only_report(report));
    }
    // If this fails too, the first error is the one that describes the user's file.
    search(&quoted::text(&pasted), part).map_err(|_| error)
}

/// Reads a report that was printed as one line, which a terminal then broke at its right edge. The
/// report must run to the end of the text, or to a Markdown fence.
fn rejoin_wrapped_report(pasted: &str) -> Option<Report> {
    let start = pasted.find("{\"schema_")?;
    let joined = pasted[start..].replace(['\r', '\n'], "");
    json::parse_exact_report(joined.split("```").next()?)
}

/// Cleans the text, finds every output in it, and opens the best output or the one numbered `part`.
fn search(pasted: &str, part: Option<NonZeroUsize>) -> Result<File> {
    let text = paste::clean(pasted);
    ensure!(!text.trim().is_empty(), "it is empty");
    let streams: Vec<Stream> =
        prefix::streams(&text)?.into_iter().map(paste::join_wrapped_lines).collect();
    drop(text);

    // A log may hold thousands of outputs, so only the best one so far is kept in memory. For each
    // output, `places` has its line and the order in which it was found. The order is needed
    // because several outputs may start on one line.
    let mut places = Vec::new();
    let mut best: Option<(Output, _, usize)> = None;
    let json_error = find_outputs(&streams, &mut |output| {
        let rank = output.rank();
        let order = places.len();
        ensure!(order < OUTPUTS_PER_FILE, "it holds more than {OUTPUTS_PER_FILE} outputs");
        places.push((output.line, order));
        if best.as_ref().is_none_or(|(_, best_rank, _)| rank.is_some() && rank >= *best_rank) {
            best = Some((output, rank, order));
        }
        Ok(())
    })?;
    let Some((mut chosen, _, mut chosen_order)) = best else {
        return Err(foreign::explain_unreadable(&streams, json_error));
    };
    // Outputs are found stream by stream, but they are numbered in the order of the file.
    places.sort_unstable();

    if let Some(part) = part {
        let Some(&(_, wanted)) = places.get(part.get() - 1) else {
            bail!("it holds {}, so there is no part {part}", count(places.len(), "output"));
        };
        // The wanted output was probably not kept, so the same search runs again to get it.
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

/// Calls `found` with each output in the streams, always in the same order.
///
/// Returns the first syntax error in JSON that does not look like a report. That error is shown
/// only if the file turns out to have no output.
fn find_outputs(
    streams: &[Stream],
    found: &mut dyn FnMut(Output) -> Result<()>,
) -> Result<Option<Error>> {
    let mut search = json::Search::default();
    for stream in streams {
        search.search_stream(stream, found)?;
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

    /// Fragments of every format, and awkward values, from which the test builds random files.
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
        fn any_input_that_opens_can_be_saved_and_reopened_unchanged(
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
