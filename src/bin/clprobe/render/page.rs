//! A text buffer that lays out paragraphs and tables, either for a terminal of some width or for a
//! pipe.
//!
//! Much of the text comes from drivers or from other people's reports, and could hold control
//! characters that a terminal would obey. So [`Page`] escapes all the text that it is given, before
//! it adds its own styles.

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

/// A narrower terminal is treated as if it had this many columns.
const MIN_WIDTH: usize = 40;

/// One cell of a table, with text that has not been escaped yet.
pub type Cell = (Style, String);

pub struct Page {
    /// The terminal's width in columns. `None` for a pipe, where paragraphs do not wrap and all
    /// decoration is ASCII.
    width: Option<usize>,
    colored: bool,
    text: String,
    /// The number of the platform or the device whose parameters are being shown. See
    /// [`Self::parameter`].
    line_prefix: String,
}

/// Appends spaces until the text covers `width` columns. Escape sequences do not count towards the
/// width.
fn pad(text: &str, width: usize) -> String {
    format!("{text}{:1$}", "", width.saturating_sub(display_width(text)))
}

impl Page {
    pub fn new(width: Option<usize>, colored: bool) -> Self {
        Self {
            width: width.map(|width| width.max(MIN_WIDTH)),
            colored,
            text: String::new(),
            line_prefix: String::new(),
        }
    }

    /// An empty page of the same kind, to become one column of this one.
    pub fn column(&self, width: Option<usize>) -> Self {
        Self::new(width, self.colored)
    }

    fn escape_and_style(&self, style: Style, text: &str) -> String {
        self.apply_style(style, &escape(text))
    }

    /// Adds a style's escape sequences to text that has been escaped already, if the page is
    /// coloured.
    fn apply_style(&self, style: Style, text: &str) -> String {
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

    /// Adds a blank line, unless the page is empty or already ends with one.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.push("");
        }
    }

    /// Adds a main heading, with a thick line to the edge of the page. A title that leaves no room
    /// for the line is wrapped instead.
    pub fn banner(&mut self, title: &str) {
        self.gap();
        let (rule, width) = self.width.map_or(("=", 80), |width| ("━", width));
        let Some(rest @ 1..) = width.checked_sub(display_width(&escape(title)) + 4) else {
            return self.labelled(0, (ACCENT, &rule.repeat(2)), 3, (BOLD, title));
        };
        let [before, after] =
            [2, rest].map(|length| self.escape_and_style(ACCENT, &rule.repeat(length)));
        self.push(&format!("{before} {} {after}", self.escape_and_style(BOLD, title)));
    }

    /// Adds the heading of a section.
    pub fn title(&mut self, title: &str) {
        self.gap();
        self.paragraph(0, ACCENT, title);
    }

    pub fn paragraph(&mut self, indent: usize, style: Style, text: &str) {
        self.labelled(indent, (PLAIN, ""), 0, (style, text));
    }

    /// Adds a line that is never wrapped, so that it can be copied.
    pub fn verbatim(&mut self, indent: usize, style: Style, text: &str) {
        self.push(&format!("{:indent$}{}", "", self.escape_and_style(style, text)));
    }

    /// Adds text of several lines, such as a build log, with a bar before each line.
    pub fn quote(&mut self, indent: usize, text: &str) {
        for line in text.lines() {
            self.verbatim(indent, PLAIN, format!("| {}", line.replace('\t', "    ")).trim_end());
        }
    }
    /// Adds a label in a column of `label_width`, and text that wraps beside it.
    pub fn labelled(
        &mut self,
        indent: usize,
        label: (Style, &str),
        label_width: usize,
        (style, text): (Style, &str),
    ) {
        let label = if label.1.is_empty() {
            String::new()
        } else {
            self.escape_and_style(label.0, label.1)
        };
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
            self.push((lead + &self.escape_and_style(style, line)).trim_end());
        }
    }

    /// Sets the number of the platform or the device that the following parameters belong to.
    pub fn set_line_prefix(&mut self, number: impl ToString) {
        self.line_prefix = number.to_string();
    }

    /// Adds one parameter's label and value. In a pipe the line starts with the number of its
    /// platform or device, so that a line that `grep` finds says what it belongs to.
    pub fn parameter(&mut self, label: &str, label_width: usize, value: (Style, &str)) {
        if self.width.is_some() {
            return self.labelled(2, (PLAIN, label), label_width, value);
        }
        let lead = format!("{:3}  ", self.line_prefix);
        self.labelled(0, (PLAIN, &format!("{lead}{label}")), lead.len() + label_width, value);
    }

    /// Adds a paragraph that starts with a styled name. All lines but the first are indented.
    pub fn hanging(&mut self, indent: usize, (style, name): (Style, &str), text: &str) {
        let name = escape(name);
        let margin = " ".repeat(indent);
        let text = format!("{name} {}", escape(text));
        let options = textwrap::Options::new(self.width.unwrap_or(usize::MAX))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .subsequent_indent(&margin);
        for line in textwrap::wrap(&text, options) {
            match line.strip_prefix(&*name) {
                Some(rest) => self.push(&(self.apply_style(style, &name) + rest)),
                None => self.push(&line),
            }
        }
    }

    /// The number of columns that are left after `used`, but at least half of [`MIN_WIDTH`]. `None`
    /// for a pipe.
    pub fn room(&self, used: usize) -> Option<usize> {
        self.width.map(|width| width.saturating_sub(used).max(MIN_WIDTH / 2))
    }

    /// Adds a list in columns of equal width, filling each line from left to right. The width suits
    /// seven items in eight, and a longer item spans several columns.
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

    /// Adds a thin horizontal line of `width` columns, with the title near its start if there is
    /// one.
    pub fn rule(&mut self, (style, title): (Style, &str), width: usize) {
        let line = |length| {
            self.escape_and_style(DIM, &if self.width.is_some() { "─" } else { "-" }.repeat(length))
        };
        self.push(&match title {
            "" => line(width),
            _ => format!(
                "{} {} {}",
                line(1),
                self.escape_and_style(style, title),
                line(width.saturating_sub(display_width(title) + 3))
            ),
        });
    }

    /// Wraps styled cells into the columns that are left after `used`, without adding them to the
    /// page. Returns each row's lines, for [`Self::beside`], and the width of the whole grid.
    pub fn grid(&self, used: usize, rows: &[Vec<Cell>]) -> (Vec<Vec<String>>, usize) {
        const WIDTH_IN_A_PIPE: usize = 48;
        let room = self.room(used).unwrap_or(rows.first().map_or(0, Vec::len) * WIDTH_IN_A_PIPE);
        let texts: Vec<_> =
            rows.iter().map(|row| escaped(row.iter().map(|cell| &cell.1))).collect();
        let grid = Grid::new(&texts, Some(room));
        let lines = |(index, row): (usize, &Vec<Cell>)| {
            grid.lines(index, &[], |column, text| self.apply_style(row[column].0, text))
        };
        (rows.iter().enumerate().map(lines).collect(), grid.width())
    }

    /// Adds one row's lines from [`Self::grid`], indented by `indent`, with a label in the margin.
    /// A label that does not fit the margin gets a line of its own above them.
    pub fn beside(&mut self, label: &[(Style, &str)], indent: usize, lines: &[String]) {
        let mut label =
            join(label.iter().map(|(style, text)| self.escape_and_style(*style, text)), "");
        if display_width(&label) + GAP > indent {
            self.push(&std::mem::take(&mut label));
        }
        for line in lines {
            self.push((pad(&std::mem::take(&mut label), indent) + line).trim_end());
        }
    }

    /// Adds a table with a heading. `right` has the indexes of the columns that are aligned to the
    /// right.
    pub fn table(
        &mut self,
        indent: usize,
        heading: &[String],
        rows: &[Vec<String>],
        right: &[usize],
    ) {
        let grid = self.fit(indent, heading, rows);
        for row in 0..=rows.len() {
            self.table_row(indent, &grid, row, right);
        }
    }

    /// Lays out a table without adding it, for a caller that puts other lines between its rows. The
    /// heading is row 0.
    pub fn fit(&self, indent: usize, heading: &[String], rows: &[Vec<String>]) -> Grid {
        let rows = [heading].into_iter().chain(rows.iter().map(Vec::as_slice));
        Grid::new(&rows.map(escaped).collect::<Vec<_>>(), self.room(indent))
    }

    /// Adds one row of a table that [`Self::fit`] has laid out.
    pub fn table_row(&mut self, indent: usize, grid: &Grid, row: usize, right: &[usize]) {
        for line in grid.lines(row, right, |_, text| text.into()) {
            self.verbatim(indent, if row == 0 { BOLD } else { PLAIN }, &line);
        }
    }

    /// Like [`Self::table_row`], with the style `mark` for the last column.
    pub fn marked_table_row(&mut self, grid: &Grid, row: usize, right: &[usize], mark: Style) {
        let style = |column| if column + 1 == grid.widths.len() { mark } else { PLAIN };
        for line in grid.lines(row, right, |column, text| self.apply_style(style(column), text)) {
            self.push(&line);
        }
    }
}

fn escaped<'a>(cells: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    cells.into_iter().map(|cell| escape(cell).into_owned()).collect()
}
