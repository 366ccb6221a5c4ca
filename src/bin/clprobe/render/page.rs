//! Lays text out for a terminal of some width, or for a pipe. All text is escaped on its way in.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use clprobe_model::text::{escape, join};
use textwrap::core::display_width;

pub use super::grid::GAP;
use super::grid::Grid;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

const NARROWEST: usize = 40;

pub type Cell = (Style, String);

pub struct Page {
    /// `None` for a pipe, where nothing wraps and all decoration is ASCII.
    width: Option<usize>,
    colored: bool,
    text: String,
    /// The number of the platform or the device whose parameters are being shown.
    owner: String,
}

fn pad(text: &str, width: usize) -> String {
    format!("{text}{:1$}", "", width.saturating_sub(display_width(text)))
}

impl Page {
    pub fn new(width: Option<usize>, colored: bool) -> Self {
        Self {
            width: width.map(|width| width.max(NARROWEST)),
            colored,
            text: String::new(),
            owner: String::new(),
        }
    }

    /// An empty page of the same kind, to become one column of this one.
    pub fn column(&self, width: Option<usize>) -> Self {
        Self::new(width, self.colored)
    }

    fn styled(&self, style: Style, text: &str) -> String {
        self.painted(style, &escape(text))
    }

    /// As [`Self::styled`], for text that has been escaped already.
    fn painted(&self, style: Style, text: &str) -> String {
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

    pub fn set_owner(&mut self, number: impl ToString) {
        self.owner = number.to_string();
    }

    /// One parameter. In a pipe the line starts with its owner's number, so that a line that grep
    /// finds says which device it belongs to.
    pub fn parameter(&mut self, label: &str, label_width: usize, value: (Style, &str)) {
        if self.width.is_some() {
            return self.labelled(2, (PLAIN, label), label_width, value);
        }
        let lead = format!("{:3}  ", self.owner);
        self.labelled(0, (PLAIN, &format!("{lead}{label}")), lead.len() + label_width, value);
    }

    /// A paragraph that starts with a styled name. Its further lines are indented.
    pub fn hanging(&mut self, indent: usize, (style, name): (Style, &str), text: &str) {
        let (name, margin) = (escape(name), " ".repeat(indent));
        let text = format!("{name} {}", escape(text));
        let options = textwrap::Options::new(self.width.unwrap_or(usize::MAX))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .subsequent_indent(&margin);
        for line in textwrap::wrap(&text, options) {
            match line.strip_prefix(&*name) {
                Some(rest) => self.push(&(self.painted(style, &name) + rest)),
                None => self.push(&line),
            }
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
        const WIDTH_IN_A_PIPE: usize = 48;
        let room = self.room(used).unwrap_or(rows.first().map_or(0, Vec::len) * WIDTH_IN_A_PIPE);
        let texts: Vec<_> =
            rows.iter().map(|row| escaped(row.iter().map(|cell| &cell.1))).collect();
        let grid = Grid::new(&texts, Some(room));
        let lines = |(index, row): (usize, &Vec<Cell>)| {
            grid.lines(index, &[], |column, text| self.painted(row[column].0, text))
        };
        (rows.iter().enumerate().map(lines).collect(), grid.width())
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
        let grid = self.fit(indent, heading, rows);
        (0..=rows.len()).for_each(|row| self.table_row(indent, &grid, row, right));
    }

    /// Lays such a table out, for a caller that puts more between its rows. The heading is row 0.
    pub fn fit(&self, indent: usize, heading: &[String], rows: &[Vec<String>]) -> Grid {
        let rows = [heading].into_iter().chain(rows.iter().map(Vec::as_slice));
        Grid::new(&rows.map(escaped).collect::<Vec<_>>(), self.room(indent))
    }

    pub fn table_row(&mut self, indent: usize, grid: &Grid, row: usize, right: &[usize]) {
        for line in grid.lines(row, right, |_, text| text.into()) {
            self.verbatim(indent, if row == 0 { BOLD } else { PLAIN }, &line);
        }
    }

    /// As [`Self::table_row`], with a style for the last column.
    pub fn marked_table_row(&mut self, grid: &Grid, row: usize, right: &[usize], mark: Style) {
        let style = |column| if column + 1 == grid.widths.len() { mark } else { PLAIN };
        for line in grid.lines(row, right, |column, text| self.painted(style(column), text)) {
            self.push(&line);
        }
    }
}

fn escaped<'a>(cells: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    cells.into_iter().map(|cell| escape(cell).into_owned()).collect()
}
