//! Draws devices side by side, for `compare` and `--brief`.
//!
//! `crate::compare` builds the rows. A [`Comparison`] adds the table's heading and formats its
//! cells, and is shared by the text, Markdown and JSON output. Devices that are the same in every
//! row share a column, so a *column* here is a list of indexes into `entries`. `P:D` is a device's
//! number: its platform's index, and its own index on that platform.

use std::collections::{BTreeSet, HashMap, HashSet};

use anstyle::Style;
use clprobe_model::catalog::params::MAX_CLOCK_FREQUENCY;
use clprobe_model::report::{Entry, Lookup, SCHEMA_VERSION, Value};
use clprobe_model::text::{count, file_name, join, yes_or_no};
use serde_json::{Value as Json, json};

use super::diff::id_ranges;
use super::grid::longest_word;
use super::page::{ACCENT, BAD, BOLD, Cell, DIM, GAP, GOOD, PLAIN, Page, WARN};
use super::{overview, value};
use crate::compare;
use crate::compare::{Row, highlights};

/// The width that a column of long values needs. A longer word is broken.
const LONGEST_WORD: usize = 16;
/// The labels' column shrinks to make room for the values, down to this width in `--brief`.
const MIN_BRIEF_LABEL_WIDTH: usize = 16;
/// The same limit for the full table.
const MIN_LABEL_WIDTH: usize = 21;
/// The most columns in one table. This applies even in a pipe, since one tall cell pads all the
/// others in its row.
const MAX_COLUMNS: usize = 16;
/// The width of the mark before a row that differs, with the space after it.
const MARGIN: usize = 2;

pub struct Comparison<'a> {
    /// The devices, each with its platform and its report.
    pub entries: Vec<Entry<'a>>,
    /// The name of the file or the machine that each entry is from. `--brief` leaves this empty.
    pub sources: Vec<&'a str>,
    /// The indexes of the entries that share each column.
    pub columns: Vec<Vec<usize>>,
    pub rows: Vec<Row<'a>>,
    /// How many equal rows were left out.
    pub left_out: usize,
    /// Whether to print, above the table, the differences that could break a program.
    pub has_highlights: bool,
    /// Each of `sources` as it is shown. It is empty if all the devices have the same source.
    short_sources: Vec<&'a str>,
}

impl<'a> Comparison<'a> {
    pub fn new(entries: Vec<Entry<'a>>, sources: Vec<&'a str>, is_brief: bool) -> Self {
        let rows =
            if is_brief { compare::brief_rows(&entries) } else { compare::all_rows(&entries) };
        let columns = compare::columns(&entries, &rows);
        let short_sources = short_names(&sources);
        Self { entries, sources, columns, rows, left_out: 0, has_highlights: true, short_sources }
    }

    /// For each column whose device is behind another in some way, returns the device's name and
    /// what it lacks. A name that several columns share also gets the device's number.
    pub(super) fn highlights(&self) -> Vec<(String, String)> {
        let firsts = self.columns.iter().map(|column| column[0]).filter(|_| self.has_highlights);
        let devices: Vec<_> = firsts.clone().map(|index| self.entries[index].device).collect();
        let mut uses = HashMap::<&str, usize>::new();
        for device in &devices {
            *uses.entry(device.name()).or_default() += 1;
        }
        let name = |index: usize| {
            let device = self.entries[index].device;
            match (uses[device.name()], self.short_sources.get(index)) {
                (1, _) => device.name().into(),
                (_, None) => format!("{} ({})", device.name(), device.id),
                (_, Some(source)) => format!("{} ({} of {source})", device.name(), device.id),
            }
        };
        let shortfalls = firsts.zip(highlights::shortfalls(&devices));
        shortfalls.filter_map(|(index, shortfall)| Some((name(index), shortfall?))).collect()
    }

    /// Removes the rows in which all devices are equal. The rows of `--brief` always stay.
    pub fn leave_out_equal_rows(&mut self) {
        let all = self.rows.len();
        self.rows.retain(|row| row.section.is_none() || row.differs);
        self.left_out = all - self.rows.len();
    }

    /// The rows that say which device each column is.
    pub(super) fn heading(&self, columns: &[Vec<usize>]) -> Vec<(&'static str, Vec<Cell>)> {
        let each =
            |cell: &dyn Fn(&[usize]) -> Cell| columns.iter().map(|column| cell(column)).collect();
        let mut heading = vec![
            ("Device", each(&|column| (BOLD, self.entries[column[0]].device.name().into()))),
            ("P:D", each(&|column| self.ids_cell(column))),
        ];
        if self.has_several_sources() {
            let sources = |column: &[usize]| {
                let sources = self.by_source(column).map(|part| self.short_sources[part[0]]);
                (DIM, join(sources, "; "))
            };
            heading.push(("From", each(&sources)));
        }
        heading
    }

    fn has_several_sources(&self) -> bool {
        !self.short_sources.is_empty()
    }

    /// Splits a column into runs of entries that have the same source.
    fn by_source<'c>(&self, column: &'c [usize]) -> impl Iterator<Item = &'c [usize]> {
        column.chunk_by(|&a, &b| self.sources.get(a) == self.sources.get(b))
    }

    /// A column's cell in the `P:D` row: the devices' numbers, with notes such as "best" or
    /// "unusable".
    fn ids_cell(&self, column: &[usize]) -> Cell {
        let parts = self.by_source(column).map(|part| {
            let entries: Vec<_> = part.iter().map(|&index| self.entries[index]).collect();
            let ids: Vec<_> = entries.iter().map(|entry| entry.device.id).collect();
            // "best" is left out for several sources. Each machine has its own best device, which
            // says nothing of how the machines compare.
            let marks = overview::marks(&entries, !self.has_several_sources());
            if marks.is_empty() {
                id_ranges(&ids)
            } else {
                format!("{} ({marks})", id_ranges(&ids))
            }
        });
        (if self.entries[column[0]].device.is_usable() { PLAIN } else { BAD }, join(parts, "; "))
    }

    /// The heading's cells, and then those of `rows`.
    fn all_cells(&self, rows: &[&Row], columns: &[Vec<usize>]) -> Vec<Vec<Cell>> {
        let heading = self.heading(columns).into_iter().map(|(_, cells)| cells);
        heading.chain(rows.iter().map(|row| Self::cells(row, columns))).collect()
    }

    /// Formats one row, with a cell for each of `columns`.
    pub(super) fn cells(row: &Row, columns: &[Vec<usize>]) -> Vec<Cell> {
        let text = |value: &Value| match (row.param, value) {
            // This is how a driver says that it does not know the clock.
            (Some(param), Value::Number(0)) if param == MAX_CLOCK_FREQUENCY.param => {
                "unknown".into()
            }
            (Some(param), _) => value::line(param, value),
            (None, Value::Bool(yes)) => yes_or_no(*yes).into(),
            (None, _) => value.to_string(),
        };
        let numbers = columns.iter().filter_map(|column| match &row.cells[column[0]] {
            Lookup::Value(value) => value.as_number(),
            _ => None,
        });
        let numbers: BTreeSet<_> = numbers.collect();
        // Two different numbers may round to the same text. Such a cell also shows the exact
        // number.
        let is_ambiguous = |number: u64| {
            let neighbours = [numbers.range(..number).next_back(), numbers.range(number..).nth(1)];
            let rounded = |number: u64| text(&Value::Number(number.into()));
            neighbours.into_iter().flatten().any(|&other| rounded(other) == rounded(number))
        };
        let differs = row.differs;
        let cells = columns.iter().map(|column| match &row.cells[column[0]] {
            Lookup::Value(value) if value.as_number().is_some_and(is_ambiguous) => {
                (PLAIN, format!("{} ({value})", text(value)))
            }
            Lookup::Value(value @ Value::Bool(yes)) if differs => {
                (if *yes { GOOD } else { LACKING }, text(value))
            }
            Lookup::Value(value) => (PLAIN, text(value)),
            Lookup::Failed(failure) => (BAD, format!("error: {failure}")),
            Lookup::NotApplicable => (DIM, "-".into()),
            Lookup::NotRecorded => (DIM.italic(), "not recorded".into()),
        });
        cells.collect()
    }

    /// The sentences under the table, which count the rows that differ and explain the symbols.
    /// `mark` is the symbol before a row that differs.
    pub(super) fn conclusion(&self, mark: &str) -> String {
        let differing = self.rows.iter().filter(|row| row.differs).count();
        let mut text = if self.entries.len() == 1 {
            "There is only one device.".into()
        } else if differing == 0 {
            "No row differs.".into()
        } else if differing == 1 {
            format!("1 row differs ({mark}).")
        } else {
            format!("{differing} rows differ ({mark}).")
        };
        if self.rows.iter().any(|row| row.cells.contains(&Lookup::NotApplicable)) {
            text += " A dash means that the row does not apply to the device.";
        }
        if self.left_out > 0 {
            text += &format!(" --all shows {}.", count(self.left_out, "more row"));
        }
        text
    }

    /// The output of `compare --json`. It has a value for each device, even where devices share a
    /// column.
    pub fn json(&self) -> Json {
        let devices = self.entries.iter().zip(&self.sources).map(|(Entry { device, .. }, source)| {
            json!({ "source": source, "id": device.id, "display_name": device.display_name })
        });
        let rows = self.rows.iter().map(|row| {
            let values: Vec<_> = row.cells.iter().map(|cell| cell.clone().value()).collect();
            json!({ "key": row.key, "label": row.label, "differs": row.differs, "values": values })
        });
        let devices: Vec<_> = devices.collect();
        let rows: Vec<_> = rows.collect();
        json!({ "schema_version": SCHEMA_VERSION, "devices": devices, "rows": rows })
    }
}

/// Shortens each path to its file name, unless a different path has the same file name. Returns an
/// empty list if all the paths are the same.
fn short_names<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    let distinct: HashSet<&str> = paths.iter().copied().collect();
    if distinct.len() < 2 {
        return Vec::new();
    }
    let mut uses = HashMap::<&str, usize>::new();
    for path in &distinct {
        *uses.entry(file_name(path)).or_default() += 1;
    }
    paths
        .iter()
        .map(|&path| if uses[file_name(path)] > 1 { path } else { file_name(path) })
        .collect()
}

/// The style of a "no" in a row that differs.
const LACKING: Style = anstyle::AnsiColor::Red.on_default();

/// The symbol before a row that differs. A pipe gets ASCII.
fn mark(page: &Page) -> &'static str {
    if page.width().is_some() { "≠" } else { "*" }
}

/// Draws the whole result of `compare`: the highlights, the tables and the conclusion.
pub fn draw(page: &mut Page, comparison: &Comparison) {
    for (name, shortfall) in comparison.highlights() {
        page.hanging(MARGIN, (BOLD, &name), &shortfall);
    }
    tables(page, comparison);
    page.gap();
    page.paragraph(0, DIM, &comparison.conclusion(mark(page)));
}

/// Draws the table. A label that has no room gets a line of its own. If the columns still do not
/// fit the terminal, they are divided among several tables.
pub fn tables(page: &mut Page, comparison: &Comparison) {
    let Comparison { rows, columns, .. } = comparison;
    let is_brief = rows.iter().all(|row| row.section.is_none());
    // The least width that each column needs. The brief table has few cells, so they are measured.
    let mut min_widths = vec![GAP + LONGEST_WORD; columns.len()];
    if is_brief {
        let cells = comparison.all_cells(&rows.iter().collect::<Vec<_>>(), columns);
        for (index, min_width) in min_widths.iter_mut().enumerate() {
            let longest = cells.iter().map(|row| longest_word(&row[index].1)).max();
            *min_width = GAP + longest.unwrap_or(0).min(LONGEST_WORD);
        }
    }
    let width = page.width().unwrap_or(usize::MAX);
    let room_for_labels = |per_table: usize| {
        let widest = min_widths.chunks(per_table).map(|min_widths| min_widths.iter().sum()).max();
        width.saturating_sub(MARGIN + widest.unwrap_or(0))
    };
    let min_label_width = if is_brief { MIN_BRIEF_LABEL_WIDTH } else { MIN_LABEL_WIDTH };
    // Use as few tables as leave enough room for the labels, and divide the columns evenly among
    // them.
    let shares = (1..=columns.len()).map(|tables| columns.len().div_ceil(tables));
    let mut even_shares = shares.collect::<BTreeSet<_>>().into_iter().rev();
    let fits = |&per_table: &usize| {
        per_table <= MAX_COLUMNS && room_for_labels(per_table) >= min_label_width
    };
    let per_table = even_shares.find(fits).unwrap_or(1);

    // The labels get at most two fifths of the page, unless that is less than their minimum.
    let max_label_width = room_for_labels(per_table).min(width / 5 * 2).max(min_label_width);
    let labels = rows.iter().map(|row| row.label.len()).filter(|&length| length <= max_label_width);
    let indent = MARGIN + labels.fold("Device".len(), usize::max) + GAP;
    let parts = columns.len().div_ceil(per_table);
    for (index, columns) in columns.chunks(per_table).enumerate() {
        page.gap();
        if parts > 1 {
            let title =
                format!("Table {} of {parts}, since not all devices fit this width", index + 1);
            page.paragraph(MARGIN, DIM, &title);
        }
        table(page, comparison, columns, indent);
    }
}

/// Draws one table with these columns. `indent` is the width of the labels' column, including the
/// margin.
fn table(page: &mut Page, comparison: &Comparison, columns: &[Vec<usize>], indent: usize) {
    // One of several tables leaves out the parameters that none of its own devices has.
    let applies = |row: &&Row| {
        let may_be_left_out = columns.len() < comparison.columns.len() && row.section.is_some();
        !may_be_left_out
            || columns.iter().any(|column| row.cells[column[0]] != Lookup::NotApplicable)
    };
    let rows: Vec<_> = comparison.rows.iter().filter(applies).collect();
    let (lines, width) = page.grid(indent, &comparison.all_cells(&rows, columns));
    let mut lines = lines.into_iter();
    for ((title, _), lines) in comparison.heading(columns).into_iter().zip(&mut lines) {
        page.beside(&[(DIM, &format!("{:MARGIN$}{title}", ""))], indent, &lines);
    }
    let mut section = None;
    for (row, lines) in rows.into_iter().zip(lines) {
        if section.replace(row.section) != Some(row.section) {
            page.rule((ACCENT, row.section.unwrap_or_default()), indent + width);
        }
        let (sign, style) = if row.differs {
            (mark(page), if row.section.is_none() { BOLD } else { PLAIN })
        } else {
            (" ", if comparison.columns.len() > 1 { DIM } else { PLAIN })
        };
        page.beside(&[(WARN, sign), (PLAIN, " "), (style, &row.label)], indent, &lines);
    }
}
