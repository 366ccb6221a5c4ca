//! A *stream* holds the lines of a file that came from one writer.
//!
//! A log may mix the lines of several programs, and `prefix.rs` sorts them into streams. A stream
//! remembers where each line was in the file, so that messages can give the true line number.

use crate::read::Line;

/// Some of a file's lines, joined into one text.
#[derive(Default)]
pub struct Stream {
    text: String,
    /// For each line of `text`, its number in the file.
    numbers: Vec<u32>,
}

impl Stream {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Appends a line. Blank lines at the start are dropped, and a run of blank lines is kept as
    /// one. Otherwise a file of blank lines would need several times its size for `numbers`.
    pub fn push(&mut self, line: Line) {
        let is_blank = line.text.trim().is_empty();
        if is_blank && (self.text.is_empty() || self.text.ends_with("\n\n")) {
            return;
        }
        self.numbers.push(u32::try_from(line.number).unwrap_or(u32::MAX));
        self.text.push_str(if is_blank { "" } else { line.text });
        if line.is_ended {
            self.text.push('\n');
        }
    }

    /// Appends `line` to the last line, with no line break between them.
    pub fn extend_last(&mut self, line: Line) {
        self.text.pop();
        self.text.push_str(line.text);
        if line.is_ended {
            self.text.push('\n');
        }
    }

    /// The stream's lines, each with the number that it has in the file.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        lines(&self.text).map(|line| Line { number: self.number_of(line.number - 1), ..line })
    }

    /// The number in the file of the stream's line at `index`, which counts from 0. An index past
    /// the end gives the last line's number.
    pub fn number_of(&self, index: usize) -> usize {
        self.numbers.get(index).or(self.numbers.last()).map_or(1, |&number| number as usize)
    }
}

/// Splits text into lines, and numbers them from 1.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    text.split_inclusive('\n').zip(1..).map(|(line, number)| Line {
        number,
        text: line.strip_suffix('\n').unwrap_or(line),
        is_ended: line.ends_with('\n'),
    })
}
