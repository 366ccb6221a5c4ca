//! The lines that one program wrote, taken out of a file in which others' may stand between them.

use crate::read::Line;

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

    /// A run of blank lines is kept as one, so that the numbers take little memory.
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

    /// Adds `line` to the end of the last one.
    pub fn extend_last(&mut self, line: Line) {
        self.text.pop();
        self.text.push_str(line.text);
        if line.is_ended {
            self.text.push('\n');
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        lines(&self.text).map(|line| Line { number: self.number_of(line.number - 1), ..line })
    }

    /// The number in the file of the line with this index in the stream.
    pub fn number_of(&self, index: usize) -> usize {
        self.numbers.get(index).or(self.numbers.last()).map_or(1, |&number| number as usize)
    }
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    text.split_inclusive('\n').zip(1..).map(|(line, number)| Line {
        number,
        text: line.strip_suffix('\n').unwrap_or(line),
        is_ended: line.ends_with('\n'),
    })
}
