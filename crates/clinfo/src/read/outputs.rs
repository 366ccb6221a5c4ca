//! Finds each run of clinfo in a text that may hold several, and other programs' output too.

use anyhow::Result;
use clprobe_model::report::ImportFormat;
use clprobe_model::report::ImportFormat::{Amd, ClinfoHuman, ClinfoRaw};

use super::ending::Ending;
use super::line::{Line, Step, after, find_label, is_aligned, split_tag};
use super::list::{ListReader, Listed};
use super::sections::Sections;
use super::text::RowReader;
use super::{Imported, NotUnderstood};

/// Labels that start an output however they are spaced. The start of a paste is often lost, so
/// they are not only those of a first line.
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
    Rows(ImportFormat),
    List,
    RawList,
}

enum Reader {
    Rows(Box<RowReader>),
    List(ListReader),
}

/// The output that is being read.
struct Run {
    opening: Opening,
    first_line: usize,
    /// The spaces that the paste added to the end of each line. A value may end in more.
    padding: String,
    reader: Reader,
    sections: Sections,
}

/// Calls `found` with the number of each output's first line, and with what the output says.
pub fn read<'a>(
    mut lines: impl Iterator<Item = Line<'a>> + Clone,
    found: &mut dyn FnMut(usize, Result<Imported>) -> Result<()>,
) -> Result<()> {
    let mut current: Option<Run> = None;
    // What has been printed while no output has begun. `None` after another program's command.
    let mut printed = Some(NotUnderstood::default());
    let mut follows_command = false;
    while let Some(line) = lines.next() {
        let text = line.text.trim();
        if text.is_empty() || text.starts_with("```") {
            continue;
        }
        // The reader sees the mark of a cut too, so that it gives up any list that was open.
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
        let is_crash = follows_command && matches!(Ending::parse(text), Some(Ending::Crash(_)));
        let opening =
            opening(text, lines.clone()).or(is_crash.then_some(Opening::Rows(ClinfoHuman)));
        if let Some(run) = &mut current
            && step == Step::NotUnderstood
            && opening.is_none_or(|opening| opening == run.opening)
            && !is_command(text)
        {
            run.sections.trailing.add_line(line);
            continue;
        }
        current.take().map_or(Ok(()), |run| run.finish(found))?;
        match opening {
            Some(opening) => {
                let before = printed.replace(NotUnderstood::default());
                (current, follows_command) = (Some(Run::start(opening, line, before)), false);
            }
            None if is_command(text) => {
                follows_command = runs_clinfo(text);
                printed = follows_command.then(NotUnderstood::default);
            }
            None => printed.iter_mut().for_each(|printed| printed.keep_if_diagnostic(text)),
        }
    }
    current.map_or(Ok(()), |run| run.finish(found))
}

fn opening<'a>(line: &str, following: impl Iterator<Item = Line<'a>>) -> Option<Opening> {
    let (tag, text) = split_tag(line);
    if tag.is_some() && find_label(ClinfoRaw, text).is_some() {
        return Some(Opening::Rows(ClinfoRaw));
    }
    if let Some((_, format)) = OPENINGS.iter().find(|(label, _)| after(text, label).is_some()) {
        return Some(Opening::Rows(*format));
    }
    // rocminfo has the same label, with a value such as "GPU".
    if after(text, "Device Type:").is_some_and(|value| value.starts_with("CL_")) {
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
    // After grep any row may come first. Other programs use such words too, but not the column.
    if !text.contains("  ") {
        return None;
    }
    [ClinfoHuman, ClinfoRaw].into_iter().find_map(|format| {
        let (label, _) = find_label(format, text)?;
        is_aligned(label.text, text.strip_prefix(label.text)?).then_some(Opening::Rows(format))
    })
}

/// People mark the place where they have shortened a paste with a line such as `...` or `[…]`.
fn is_cut_mark(line: &str) -> bool {
    let inner = line.trim_matches(['[', ']', '(', ')', '<', '>']);
    (inner.contains("..") || inner.contains('…')) && inner.chars().all(|c| ".… ".contains(c))
}

/// Whether the line is a shell's prompt with a command, which ends the output above it.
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
    fn start(opening: Opening, line: Line, printed: Option<NotUnderstood>) -> Self {
        // A count or a name in a list never ends in a space of its own.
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
        // Those lines are no part of the output, so they count only as the account of a failure.
        run.sections.trailing.text = printed.unwrap_or_default().text;
        if run.read(line) != Step::Understood {
            run.sections.trailing.add_line(line);
        }
        run
    }

    fn read(&mut self, line: Line) -> Step {
        let text = line.text.strip_suffix(&self.padding).unwrap_or(line.text.trim_end());
        let step = match &mut self.reader {
            Reader::Rows(reader) => reader.read(Line { text, ..line }, &mut self.sections),
            Reader::List(reader) => reader.read(text.trim_start(), &mut self.sections),
        };
        if step == Step::Understood {
            self.sections.not_understood.append(std::mem::take(&mut self.sections.trailing));
        }
        step
    }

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
            // The line that ended it early may say why.
            let trailing = std::mem::take(&mut self.sections.trailing);
            self.sections
                .not_understood
                .append(NotUnderstood { count: trailing.count.min(1), ..trailing });
        }
        found(self.first_line, self.sections.finish(format))
    }
}
