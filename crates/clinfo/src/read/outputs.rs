//! Finds where each of clinfo's text outputs starts and ends, and gives its lines to the right
//! reader.
//!
//! An *output* is what one run of clinfo, or of AMD's program of the same name, printed. A paste
//! may hold several, along with prompts and the output of other programs. This one holds two:
//!
//! ```text
//! $ clinfo -l
//! Platform #0: Acme CL
//!  `-- Device #0: Acme GPU
//! $ clinfo
//! Number of platforms                               1
//!   Platform Name                                   Acme CL
//! ```
//!
//! An output starts at a line that [`detect_opening`] recognises. It ends at a shell command, at
//! the start of an output in another format, or at a line that its reader says cannot belong to it.
//! Any other unknown line, such as a driver's warning, does not end it.

use anyhow::Result;
use clprobe_model::report::ImportFormat;
use clprobe_model::report::ImportFormat::{Amd, ClinfoHuman, ClinfoRaw};

use super::ending::Ending;
use super::line::{Line, Step, find_label, is_aligned, split_tag, strip_label};
use super::list::{ListReader, Listed};
use super::sections::Sections;
use super::text::RowReader;
use super::{Imported, NotUnderstood};

/// Labels that start an output however they are spaced, each with the format that it shows. The
/// start of a paste is often lost, so these are not only the labels of an output's first line. The
/// first match is used.
const OPENINGS: [(&str, ImportFormat); 13] = [
    ("Number of platforms:", Amd),
    ("Platform Profile:", Amd),
    ("Platform Name:", Amd),
    ("Board name:", Amd),
    ("Number of platforms", ClinfoHuman),
    ("Number of devices", ClinfoHuman),
    ("Platform Name", ClinfoHuman),
    ("Device Name", ClinfoHuman),
    ("NULL platform behavior", ClinfoHuman),
    ("#PLATFORMS", ClinfoRaw),
    ("#DEVICES", ClinfoRaw),
    ("CL_PLATFORM_NAME", ClinfoRaw),
    ("CL_DEVICE_NAME", ClinfoRaw),
];

/// What kind of output a line starts.
#[derive(Clone, Copy, PartialEq)]
enum Opening {
    /// Labelled rows, in human output, raw output or the format of AMD's program.
    Rows(ImportFormat),
    /// `clinfo -l`.
    List,
    /// `clinfo -l --raw`.
    RawList,
}

enum Reader {
    Rows(Box<RowReader>),
    List(ListReader),
}

/// The output that is being read.
struct Run {
    opening: Opening,
    /// The line of the file on which the output starts.
    first_line: usize,
    /// The white space that the paste added to the end of each line. Only this much is removed from
    /// a line, because a driver's string may itself end in spaces.
    padding: String,
    reader: Reader,
    sections: Sections,
}

/// Finds the outputs among `lines`. For each, `found` is called with the number of the output's
/// first line, and with the result of reading the output. An error from `found` stops the search.
pub fn read<'a>(
    mut lines: impl Iterator<Item = Line<'a>> + Clone,
    found: &mut dyn FnMut(usize, Result<Imported>) -> Result<()>,
) -> Result<()> {
    let mut current: Option<Run> = None;
    // The error messages since the last command, while no output has begun. They may explain why
    // the next output fails. This is `None` after a command other than clinfo, whose messages are
    // not about clinfo.
    let mut printed = Some(NotUnderstood::default());
    // Whether the last command ran clinfo, and its output has not begun.
    let mut follows_clinfo_command = false;
    while let Some(line) = lines.next() {
        let text = line.text.trim();
        if text.is_empty() || text.starts_with("```") {
            continue;
        }
        // The reader gets the line even if it only marks a cut, so that the reader can drop any
        // list of values that the cut interrupts.
        let step = current.as_mut().map_or(Step::StartsAnother, |run| run.read(line));
        if is_cut_mark(text) {
            if let Some(Run { reader: Reader::List(list), .. }) = &mut current {
                list.has_gap = true;
            }
            continue;
        }
        if step == Step::Understood {
            continue;
        }
        // If clinfo crashed before it printed anything, the shell's message is the whole output.
        let is_crash =
            follows_clinfo_command && matches!(Ending::parse(text), Some(Ending::Crash(_)));
        let opening =
            detect_opening(text, lines.clone()).or(is_crash.then_some(Opening::Rows(ClinfoHuman)));
        // An unknown line that starts nothing new leaves the current output open.
        if let Some(run) = &mut current
            && step == Step::NotUnderstood
            && opening.is_none_or(|opening| opening == run.opening)
            && !is_command(text)
        {
            run.sections.trailing.add_line(line);
            continue;
        }
        if let Some(run) = current.take() {
            run.finish(found)?;
        }
        match opening {
            Some(opening) => {
                let before = printed.replace(NotUnderstood::default());
                current = Some(Run::start(opening, line, before));
                follows_clinfo_command = false;
            }
            None if is_command(text) => {
                follows_clinfo_command = runs_clinfo(text);
                printed = follows_clinfo_command.then(NotUnderstood::default);
            }
            None => {
                if let Some(printed) = &mut printed {
                    printed.keep_if_diagnostic(text);
                }
            }
        }
    }
    current.map_or(Ok(()), |run| run.finish(found))
}

/// The kind of output that can start with this line, if any. `following` gives the lines after it,
/// which are needed to recognise a raw list.
fn detect_opening<'a>(line: &str, following: impl Iterator<Item = Line<'a>>) -> Option<Opening> {
    let (tag, text) = split_tag(line);
    if tag.is_some() && find_label(ClinfoRaw, text).is_some() {
        return Some(Opening::Rows(ClinfoRaw));
    }
    if let Some((_, format)) = OPENINGS.iter().find(|(label, _)| strip_label(text, label).is_some())
    {
        return Some(Opening::Rows(*format));
    }
    // rocminfo has the same label as AMD's program, but with a value such as "GPU".
    if strip_label(text, "Device Type:").is_some_and(|value| value.starts_with("CL_")) {
        return Some(Opening::Rows(Amd));
    }
    if let Some(Ending::NoPlatforms { format, .. }) = Ending::parse(text) {
        return Some(Opening::Rows(format));
    }
    if Listed::starts_list(text) {
        return Some(Opening::List);
    }
    if Listed::starts_raw_list(text, following) {
        return Some(Opening::RawList);
    }
    // After grep, any row may come first. Other programs use the same words as some labels, so such
    // a row counts only if its value is in clinfo's column.
    if !text.contains("  ") {
        return None;
    }
    [ClinfoHuman, ClinfoRaw].into_iter().find_map(|format| {
        let (label, _) = find_label(format, text)?;
        is_aligned(label.text, text.strip_prefix(label.text)?).then_some(Opening::Rows(format))
    })
}

/// Whether the line is a mark such as `...` or `[…]`, which people put where they have shortened a
/// paste.
fn is_cut_mark(line: &str) -> bool {
    let inner = line.trim_matches(['[', ']', '(', ')', '<', '>']);
    (inner.contains("..") || inner.contains('…')) && inner.chars().all(|c| ".… ".contains(c))
}

/// Whether the line is a shell command, which ends the output above it. The line must start with a
/// prompt such as `$` or `root@host:~#`, or else mention clinfo.
fn is_command(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_prompt =
        first_word.ends_with('$') || (first_word.ends_with('#') && first_word.contains('@'));
    is_prompt || runs_clinfo(line)
}

fn runs_clinfo(line: &str) -> bool {
    line.split_whitespace().any(|word| word.ends_with("clinfo") || word.ends_with("clinfo.exe"))
}

impl Run {
    /// Starts an output, and reads its first line. `printed` has the error messages that came just
    /// before that line.
    fn start(opening: Opening, line: Line, printed: Option<NotUnderstood>) -> Self {
        // A count of platforms, or a name in a list, is taken to have no trailing spaces of its
        // own. So any that it has show what the paste added to every line.
        let ends_cleanly =
            !matches!(opening, Opening::Rows(_)) || line.text.to_lowercase().contains("platforms");
        let padding = if ends_cleanly { &line.text[line.text.trim_end().len()..] } else { "" };
        let reader = match opening {
            Opening::Rows(format) => Reader::Rows(RowReader::new(format).into()),
            Opening::List => Reader::List(ListReader::new(Listed::parse)),
            Opening::RawList => Reader::List(ListReader::new(Listed::parse_raw)),
        };
        let mut run = Self {
            opening,
            first_line: line.number,
            padding: padding.into(),
            reader,
            sections: Sections::default(),
        };
        // The earlier lines are no part of the output, so they are not counted as unknown lines.
        // They are kept only to explain a failure.
        run.sections.trailing.diagnostics = printed.unwrap_or_default().diagnostics;
        if run.read(line) != Step::Understood {
            run.sections.trailing.add_line(line);
        }
        run
    }

    /// Gives a line to the output's reader.
    fn read(&mut self, line: Line) -> Step {
        let text = line.text.strip_suffix(&self.padding).unwrap_or(line.text.trim_end());
        let step = match &mut self.reader {
            Reader::Rows(reader) => reader.read(Line { text, ..line }, &mut self.sections),
            Reader::List(reader) => reader.read(text.trim_start(), &mut self.sections),
        };
        if step == Step::Understood {
            // The output goes on, so the unknown lines just above this one were inside it.
            self.sections.not_understood.append(std::mem::take(&mut self.sections.trailing));
        }
        step
    }

    /// Ends the output, and passes it to `found` unless it turned out to hold nothing.
    fn finish(
        mut self,
        found: &mut dyn FnMut(usize, Result<Imported>) -> Result<()>,
    ) -> Result<()> {
        match self.reader {
            Reader::Rows(reader) => reader.finish(&mut self.sections),
            Reader::List(reader) => self.sections.is_complete_list = reader.is_complete(),
        }
        if self.sections.is_empty() {
            return Ok(());
        }
        let format = match self.opening {
            Opening::Rows(format) => format,
            Opening::List | Opening::RawList => ClinfoHuman,
        };
        let was_cut = self.sections.platform_count.is_some() && !self.sections.is_complete();
        if was_cut {
            // The output stopped early, and the first line after it may say why. That one line is
            // reported as not understood.
            let trailing = std::mem::take(&mut self.sections.trailing);
            self.sections
                .not_understood
                .append(NotUnderstood { count: trailing.count.min(1), ..trailing });
        }
        found(self.first_line, self.sections.finish(format))
    }
}
