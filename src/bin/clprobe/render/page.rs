//! Lays text out for a terminal of some width, or for a pipe. All text is escaped on its way in.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use clprobe_model::text::{escape, join};
use comfy_table::{ColumnConstraint, ContentArrangement, Table, TableComponent, Width};
use textwrap::core::display_width;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

const NARROWEST: usize = 40;
pub const GAP: usize = 2;

pub type Cell = (Style, String);

pub struct Page {
    /// `None` for a pipe, where nothing wraps and all decoration is ASCII.
    width: Option<usize>,
    colored: bool,
    text: String,
}

fn pad(text: &str, width: usize) -> String {
    format!("{text}{:1$}", "", width.saturating_sub(display_width(text)))
}

impl Page {
    pub fn new(width: Option<usize>, colored: bool) -> Self {
        Self { width: width.map(|width| width.max(NARROWEST)), colored, text: String::new() }
    }

    /// An empty page of the same kind, to become one column of this one.
    pub fn column(&self, width: Option<usize>) -> Self {
        Self::new(width, self.colored)
    }

    fn styled(&self, style: Style, text: &str) -> String {
        let text = escape(text);
        if self.colored && !text.trim().is_empty() {
            format!("{style}{text}{style:#}")
        } else {
            text.into()
        }
    }

    pub fn width(&self) -> Option<usize> {
        self.width
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn height(&self) -> usize {
        self.text.lines().count()
    }

    pub fn append(&mut self, other: &Self) {
        self.text.push_str(&other.text);
    }

    /// Adds two pages side by side.
    pub fn append_pair(&mut self, left: &Self, right: &Self) {
        let (mut lefts, mut rights) = (left.text.lines(), right.text.lines());
        for _ in 0..left.height().max(right.height()) {
            let line = pad(lefts.next().unwrap_or_default(), left.width.unwrap_or(0) + GAP)
                + rights.next().unwrap_or_default();
            self.push(line.trim_end());
        }
    }

    fn push(&mut self, line: &str) {
        let _ = writeln!(self.text, "{line}");
    }

    /// One blank line, unless there is one already.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.push("");
        }
    }

    /// A title with a rule to the edge.
    pub fn banner(&mut self, title: &str) {
        self.gap();
        let (rule, width) = self.width.map_or(("=", 80), |width| ("━", width));
        let Some(rest @ 1..) = width.checked_sub(display_width(&escape(title)) + 4) else {
            return self.labelled(0, (ACCENT, &rule.repeat(2)), 3, (BOLD, title));
        };
        let [before, after] = [2, rest].map(|length| self.styled(ACCENT, &rule.repeat(length)));
        self.push(&format!("{before} {} {after}", self.styled(BOLD, title)));
    }

    pub fn title(&mut self, title: &str) {
        self.gap();
        self.paragraph(0, ACCENT, title);
    }

    pub fn paragraph(&mut self, indent: usize, style: Style, text: &str) {
        self.labelled(indent, (PLAIN, ""), 0, (style, text));
    }

    /// Never wrapped, so that it can be copied.
    pub fn verbatim(&mut self, indent: usize, style: Style, text: &str) {
        self.push(&format!("{:indent$}{}", "", self.styled(style, text)));
    }

    /// One line in several styles, never wrapped.
    pub fn line(&mut self, parts: &[(Style, &str)]) {
        self.push(&join(parts.iter().map(|(style, text)| self.styled(*style, text)), ""));
    }

    /// Text of several lines, such as a build log.
    pub fn quote(&mut self, indent: usize, text: &str) {
        text.lines().for_each(|line| {
            self.verbatim(indent, PLAIN, format!("| {}", line.replace('\t', "    ")).trim_end())
        });
    }

    /// A label in a column of `label_width`, and text that wraps beside it.
    pub fn labelled(
        &mut self,
        indent: usize,
        label: (Style, &str),
        label_width: usize,
        (style, text): (Style, &str),
    ) {
        let label = if label.1.is_empty() { String::new() } else { self.styled(label.0, label.1) };
        let lead = pad(&format!("{:indent$}{label}", ""), indent + label_width);
        let text = escape(text);
        let lines = match self.room(indent + label_width) {
            // Breaking only at spaces keeps paths and names whole.
            Some(room) => textwrap::wrap(
                &text,
                textwrap::Options::new(room)
                    .word_splitter(textwrap::WordSplitter::NoHyphenation)
                    .break_words(false),
            ),
            None => vec![text.clone()],
        };
        for (index, line) in lines.iter().enumerate() {
            let lead = if index == 0 { lead.clone() } else { " ".repeat(indent + label_width) };
            self.push((lead + &self.styled(style, line)).trim_end());
        }
    }

    /// The width that is left after `used`.
    pub fn room(&self, used: usize) -> Option<usize> {
        self.width.map(|width| width.saturating_sub(used).max(NARROWEST / 2))
    }

    /// Items across as many columns as suit most of them. A longer one takes several.
    pub fn columns(&mut self, indent: usize, items: &[String]) {
        let items: Vec<_> = items.iter().map(|item| escape(item)).collect();
        let mut widths: Vec<usize> = items.iter().map(|item| display_width(item) + GAP).collect();
        widths.sort_unstable();
        let room = self.room(indent).unwrap_or(0) + GAP;
        let typical = widths.get(widths.len() * 7 / 8).copied().unwrap_or(room);
        let column = room / (room / typical).max(1);
        let mut line = String::new();
        for item in items {
            if !line.is_empty() && display_width(&line) + display_width(&item) + GAP > room {
                self.push(format!("{:indent$}{}", "", std::mem::take(&mut line)).trim_end());
            }
            line += &pad(&item, (display_width(&item) + GAP).next_multiple_of(column));
        }
        self.push(format!("{:indent$}{line}", "").trim_end());
    }

    /// A thin line of this width, which starts with the title if there is one.
    pub fn rule(&mut self, (style, title): (Style, &str), width: usize) {
        let line =
            |length| self.styled(DIM, &if self.width.is_some() { "─" } else { "-" }.repeat(length));
        self.push(&match title {
            "" => line(width),
            _ => format!(
                "{} {} {}",
                line(1),
                self.styled(style, title),
                line(width.saturating_sub(title.len() + 3))
            ),
        });
    }

    /// Wraps styled cells into the room that is left after `used`. It gives each row's lines, for
    /// [`Self::beside`], and their width.
    pub fn grid(&self, used: usize, rows: &[Vec<Cell>]) -> (Vec<Vec<String>>, usize) {
        // No escaped text holds these two borders. They show where each cell is, to be styled.
        const COLUMN_BORDER: char = '\x1F';
        const ROW_BORDER: char = '\x1E';
        const WIDTH_IN_A_PIPE: usize = 48;
        let columns = rows.first().map_or(0, Vec::len);
        let room = self.room(used).unwrap_or(columns * WIDTH_IN_A_PIPE);
        // Columns share the room evenly, unless another split keeps every word whole.
        let longest_words = Vec::from_iter((0..columns).map(|column| {
            let cells = rows.iter().map(|row| escape(&row[column].1));
            cells.map(|text| longest_word(&text)).max().unwrap_or(0)
        }));
        let words_fit = longest_words.iter().map(|width| width + GAP).sum::<usize>() <= room + GAP;
        let draw = |widths: &[usize]| {
            let mut table = plain_table(Some(room));
            table.set_style(TableComponent::VerticalLines, COLUMN_BORDER);
            table.set_style(TableComponent::HorizontalLines, ROW_BORDER);
            for row in rows {
                let cells = row.iter().zip(widths);
                table.add_row(
                    cells.map(|((_, text), &width)| break_long_words(&escape(text), width)),
                );
            }
            for (index, column) in table.column_iter_mut().enumerate() {
                let padding = u16::from(index + 1 < columns);
                column.set_padding((0, padding));
                if words_fit {
                    let least = Width::Fixed(longest_words[index] as u16 + padding);
                    column.set_constraint(ColumnConstraint::LowerBoundary(least));
                }
            }
            Vec::from_iter(table.lines())
        };
        let widths_in = |lines: &[String]| {
            let cells = lines.first().into_iter().flat_map(|line| line.split(COLUMN_BORDER));
            Vec::from_iter(
                cells.zip(1..).map(|(cell, nth)| display_width(cell) - usize::from(nth < columns)),
            )
        };
        // The first drawing gives the widths, by which the second breaks words at better places.
        let lines = draw(&widths_in(&draw(&vec![usize::MAX; columns])));
        let width = (widths_in(&lines).iter().sum::<usize>() + GAP * columns).saturating_sub(GAP);
        let styled = lines.split(|line| line.contains(ROW_BORDER)).zip(rows).map(|(lines, row)| {
            let style = |line: &String| {
                let cells = line.split(COLUMN_BORDER).zip(row).map(|(text, (style, _))| {
                    pad(&self.styled(*style, text.trim_end()), display_width(text))
                });
                join(cells, " ")
            };
            lines.iter().map(style).collect()
        });
        (styled.collect(), width)
    }

    /// Lines of a [`Self::grid`] beside a label, or under it if it is too long.
    pub fn beside(&mut self, label: &[(Style, &str)], indent: usize, lines: &[String]) {
        let mut label = join(label.iter().map(|(style, text)| self.styled(*style, text)), "");
        if display_width(&label) + GAP > indent {
            self.push(&std::mem::take(&mut label));
        }
        for line in lines {
            self.push((pad(&std::mem::take(&mut label), indent) + line).trim_end());
        }
    }

    /// A table with a heading. The columns in `right` are aligned to the right.
    pub fn table(
        &mut self,
        indent: usize,
        heading: &[String],
        rows: &[Vec<String>],
        right: &[usize],
    ) {
        for (index, line) in self.table_lines(indent, heading, rows, right).iter().enumerate() {
            self.verbatim(indent, if index == 0 { BOLD } else { PLAIN }, line);
        }
    }

    /// The lines of such a table, for a caller that puts more between them.
    pub fn table_lines(
        &self,
        indent: usize,
        heading: &[String],
        rows: &[Vec<String>],
        right: &[usize],
    ) -> Vec<String> {
        let escaped =
            |row: &[String]| row.iter().map(|cell| escape(cell).into_owned()).collect::<Vec<_>>();
        let mut table = plain_table(self.room(indent));
        table.add_row(escaped(heading)).add_rows(rows.iter().map(|row| escaped(row)));
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, if index + 1 < heading.len() { GAP as u16 } else { 0 }));
            if right.contains(&index) {
                column.set_cell_alignment(comfy_table::CellAlignment::Right);
            }
        }
        table.lines().map(|line| line.trim_end().into()).collect()
    }
}

/// One without borders, which wraps its cells to fit `width`.
fn plain_table(width: Option<usize>) -> Table {
    let mut table = Table::new();
    table.load_preset(comfy_table::presets::NOTHING);
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic);
        table.set_width(u16::try_from(width).unwrap_or(u16::MAX));
    }
    table
}

const BREAK_AFTER: [char; 6] = ['-', '_', '.', ',', '+', '/'];

/// The width of the longest part that cannot be broken.
pub fn longest_word(text: &str) -> usize {
    let parts = text.split(' ').flat_map(|word| word.split_inclusive(BREAK_AFTER));
    parts.map(display_width).max().unwrap_or(0)
}

/// Breaks a word that is wider than its column after a sign in it, as in `pthread-` `skylake`.
fn break_long_words(text: &str, width: usize) -> String {
    let words = text.split(' ').map(|word| {
        let mut lines = vec![String::new()];
        for part in word.split_inclusive(BREAK_AFTER) {
            match lines.last_mut() {
                Some(line)
                    if line.is_empty() || display_width(line) + display_width(part) <= width =>
                {
                    *line += part
                }
                _ => lines.push(part.into()),
            }
        }
        lines.join("\n")
    });
    join(words, " ")
}
