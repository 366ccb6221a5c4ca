//! Fits a table into a width, by deciding how wide each column is and where each cell wraps.
//!
//! Table crates draw a whole table at once. A [`Grid`] hands out one row at a time instead, so that
//! its caller can style cells and put other lines between the rows.

use textwrap::core::display_width;
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};

/// The space between two columns.
pub const GAP: usize = 2;

/// A word that is wider than its column breaks after one of these characters, as `pthread-skylake`
/// does after the dash.
const BREAK_AFTER: [char; 6] = ['-', '_', '.', ',', '+', '/'];

pub struct Grid {
    /// The width of each column, without the gap.
    pub widths: Vec<usize>,
    /// The wrapped text, indexed by row, then by column, then by line.
    rows: Vec<Vec<Vec<String>>>,
}

impl Grid {
    /// Wraps the cells so that the table fits in `room` terminal columns. If `room` is `None`,
    /// nothing wraps. Every row must have the same number of cells.
    pub fn new(rows: &[Vec<String>], room: Option<usize>) -> Self {
        let columns = rows.first().map_or(0, Vec::len);
        let widest = |measure: fn(&str) -> usize| -> Vec<usize> {
            let of_column = |column: usize| rows.iter().map(|row| measure(&row[column])).max();
            (0..columns).map(|column| of_column(column).unwrap_or(0)).collect()
        };
        let mut widths = widest(display_width);
        if let Some(room) = room {
            let room = room.saturating_sub(GAP * columns.saturating_sub(1));
            widths = distribute_width(room, &widest(longest_word), &widths);
        }
        let wrap_row = |row: &Vec<String>| -> Vec<Vec<String>> {
            row.iter().zip(&widths).map(|(cell, &width)| wrap(cell, width)).collect()
        };
        let rows: Vec<_> = rows.iter().map(wrap_row).collect();
        // Wrapping may have left a column narrower than it was allowed to be.
        for (column, width) in widths.iter_mut().enumerate() {
            let lines = rows.iter().flat_map(|row| &row[column]);
            *width = lines.map(|line| display_width(line)).max().unwrap_or(0);
        }
        Self { widths, rows }
    }

    pub fn width(&self) -> usize {
        (self.widths.iter().sum::<usize>() + GAP * self.widths.len()).saturating_sub(GAP)
    }

    pub fn is_wrapped(&self) -> bool {
        self.rows.iter().flatten().any(|lines| lines.len() > 1)
    }

    /// Returns the lines of one row. `right` has the indexes of the columns that are aligned to the
    /// right. `style` takes a column's index and its text, and may add escape sequences.
    pub fn lines(
        &self,
        row: usize,
        right: &[usize],
        style: impl Fn(usize, &str) -> String,
    ) -> Vec<String> {
        let cells = &self.rows[row];
        let line = |number: usize| {
            let mut line = String::new();
            for (column, (lines, width)) in cells.iter().zip(&self.widths).enumerate() {
                let text = lines.get(number).map_or("", String::as_str);
                let padding = " ".repeat(width - display_width(text));
                let text = style(column, text);
                let (first, second) =
                    if right.contains(&column) { (padding, text) } else { (text, padding) };
                line.extend([first, second, " ".repeat(GAP)]);
            }
            line.trim_end().to_owned()
        };
        (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
    }
}

/// Divides `room` among the columns as evenly as possible, by widening the narrowest column one
/// step at a time.
///
/// No column gets more than its `wanted` width. If the longest words of all the columns fit
/// together, no column gets less than its longest word.
fn distribute_width(room: usize, longest_words: &[usize], wanted: &[usize]) -> Vec<usize> {
    let words_fit = longest_words.iter().sum::<usize>() <= room;
    let mut widths: Vec<usize> =
        longest_words.iter().map(|&word| if words_fit { word } else { word.min(1) }).collect();
    for _ in widths.iter().sum()..room {
        let wanting = widths.iter_mut().zip(wanted).filter(|(width, wanted)| **width < **wanted);
        let Some((narrowest, _)) = wanting.min_by_key(|(width, _)| **width) else { break };
        *narrowest += 1;
    }
    widths
}

/// The width of the longest part of `text` that has no space or [`BREAK_AFTER`] character to break
/// at.
pub fn longest_word(text: &str) -> usize {
    let parts = text.split(' ').flat_map(|word| word.split_inclusive(BREAK_AFTER));
    parts.map(display_width).max().unwrap_or(0)
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    if display_width(text) <= width {
        return vec![text.into()];
    }
    // A word that fits stays whole. A longer word gets line breaks after the characters in
    // `BREAK_AFTER`. `textwrap` then breaks any part that is still too long.
    let break_word = |word: &str| {
        let mut parts = vec![String::new()];
        for part in word.split_inclusive(BREAK_AFTER) {
            match parts.last_mut() {
                Some(last)
                    if last.is_empty() || display_width(last) + display_width(part) <= width =>
                {
                    *last += part;
                }
                _ => parts.push(part.into()),
            }
        }
        parts.join("\n")
    };
    let text = text.split(' ').map(break_word).collect::<Vec<_>>().join(" ");
    let options = Options::new(width.max(1))
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation)
        .wrap_algorithm(WrapAlgorithm::FirstFit);
    textwrap::wrap(&text, options).into_iter().map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(cells: &[&str], room: usize) -> Vec<String> {
        let grid = Grid::new(&[cells.iter().map(|&cell| cell.into()).collect()], Some(room));
        grid.lines(0, &[], |_, text| text.into())
    }

    #[test]
    fn a_short_column_leaves_its_room_to_a_long_one() {
        assert_eq!(drawn(&["ab", "one two three"], 12), ["ab  one two", "    three"]);
    }

    #[test]
    fn a_long_word_breaks_after_punctuation() {
        assert_eq!(drawn(&["pthread-skylake", "x"], 12), ["pthread-  x", "skylake"]);
    }
}
