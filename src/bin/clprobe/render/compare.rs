//! Devices side by side, for `compare` and `--brief`.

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
/// Labels give up their room to the values down to this width, in `--brief` and otherwise.
const NARROWEST_BRIEF_LABELS: usize = 16;
const NARROWEST_LABELS: usize = 21;
/// Even in a pipe a table has no more columns, since one tall cell pads all the others in its row.
const MOST_COLUMNS: usize = 16;
/// The mark of a row that differs, and the space after it.
const MARGIN: usize = 2;

pub struct Comparison<'a> {
    pub entries: Vec<Entry<'a>>,
    /// Where each entry is from. It is empty for the devices of one report.
    pub sources: Vec<&'a str>,
    /// The indexes of the entries that share each column.
    pub columns: Vec<Vec<usize>>,
    pub rows: Vec<Row<'a>>,
    /// How many equal rows were left out.
    pub left_out: usize,
    /// Whether the lines on what could break a program stand above the table.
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

    /// For each column that is behind another: its name, and what it lacks.
    pub(super) fn highlights(&self) -> Vec<(String, String)> {
        let firsts = self.columns.iter().map(|column| column[0]).filter(|_| self.has_highlights);
        let devices: Vec<_> = firsts.clone().map(|index| self.entries[index].device).collect();
        let mut uses = HashMap::<&str, usize>::new();
        devices.iter().for_each(|device| *uses.entry(device.name()).or_default() += 1);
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

    pub fn leave_out_equal_rows(&mut self) {
        let all = self.rows.len();
        self.rows.retain(|row| row.section.is_none() || row.differs);
        self.left_out = all - self.rows.len();
    }

    /// The rows that say which device each column is.
    pub(super) fn heading(&self, columns: &[Vec<usize>]) -> Vec<(&'static str, Vec<Cell>)> {
        let each = |cell: &dyn Fn(&[usize]) -> Cell| columns.iter().map(|it| cell(it)).collect();
        let mut heading = vec![
            ("Device", each(&|column| (BOLD, self.entries[column[0]].device.name().into()))),
            ("P:D", each(&|column| self.numbers(column))),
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

    fn by_source<'c>(&self, column: &'c [usize]) -> impl Iterator<Item = &'c [usize]> {
        column.chunk_by(|&a, &b| self.sources.get(a) == self.sources.get(b))
    }

    fn numbers(&self, column: &[usize]) -> Cell {
        let entries = |part: &[usize]| Vec::from_iter(part.iter().map(|&it| self.entries[it]));
        let parts = self.by_source(column).map(|part| {
            let ids = Vec::from_iter(entries(part).iter().map(|entry| entry.device.id));
            // Each machine has a best device, and that says nothing of how they compare.
            match overview::marks(&entries(part), !self.has_several_sources()) {
                marks if marks.is_empty() => id_ranges(&ids),
                marks => format!("{} ({marks})", id_ranges(&ids)),
            }
        });
        (if self.entries[column[0]].device.is_usable() { PLAIN } else { BAD }, join(parts, "; "))
    }

    /// The heading's cells, and then those of `rows`.
    fn all_cells(&self, rows: &[&Row], columns: &[Vec<usize>]) -> Vec<Vec<Cell>> {
        let heading = self.heading(columns).into_iter().map(|(_, cells)| cells);
        heading.chain(rows.iter().map(|row| Self::cells(row, columns))).collect()
    }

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
        let numbers = BTreeSet::from_iter(numbers);
        // Rounding may hide the very difference.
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

    /// What the table amounts to, and what its signs mean. `mark` is that of a row that differs.
    pub(super) fn conclusion(&self, mark: &str) -> String {
        let cells = self.rows.iter().flat_map(|row| &row.cells);
        let has_dash = cells.into_iter().any(|cell| *cell == Lookup::NotApplicable);
        let sentences = [
            Some(match self.rows.iter().filter(|row| row.differs).count() {
                _ if self.entries.len() == 1 => "There is only one device.".into(),
                0 => "No row differs.".into(),
                1 => format!("1 row differs ({mark})."),
                rows => format!("{rows} rows differ ({mark})."),
            }),
            has_dash.then(|| "A dash means that the row does not apply to the device.".into()),
            (self.left_out > 0)
                .then(|| format!("--all shows {}.", count(self.left_out, "more row"))),
        ];
        join(sentences.into_iter().flatten(), " ")
    }

    pub fn json(&self) -> Json {
        let devices = self.entries.iter().zip(&self.sources).map(|(Entry { device, .. }, source)| {
            json!({ "source": source, "id": device.id, "display_name": device.display_name })
        });
        let rows = self.rows.iter().map(|row| {
            let values = Vec::from_iter(row.cells.iter().map(|cell| cell.clone().value()));
            json!({ "key": row.key, "label": row.label, "differs": row.differs, "values": values })
        });
        json!({ "schema_version": SCHEMA_VERSION, "devices": Vec::from_iter(devices), "rows": Vec::from_iter(rows) })
    }
}

/// Each path without its folder, unless that is all that tells it from another.
fn short_names<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    let distinct: HashSet<&str> = paths.iter().copied().collect();
    if distinct.len() < 2 {
        return Vec::new();
    }
    let mut uses = HashMap::<&str, usize>::new();
    distinct.iter().for_each(|path| *uses.entry(file_name(path)).or_default() += 1);
    paths
        .iter()
        .map(|&path| if uses[file_name(path)] > 1 { path } else { file_name(path) })
        .collect()
}

const LACKING: Style = anstyle::AnsiColor::Red.on_default();

fn mark(page: &Page) -> &'static str {
    if page.width().is_some() { "≠" } else { "*" }
}

pub fn draw(page: &mut Page, comparison: &Comparison) {
    for (name, shortfall) in comparison.highlights() {
        page.hanging(MARGIN, (BOLD, &name), &shortfall);
    }
    tables(page, comparison);
    page.gap();
    page.paragraph(0, DIM, &comparison.conclusion(mark(page)));
}

/// A label that has no room gets a line of its own. Columns that still do not fit the terminal
/// continue in a further table.
pub fn tables(page: &mut Page, comparison: &Comparison) {
    let Comparison { rows, columns, .. } = comparison;
    let is_brief = rows.iter().all(|row| row.section.is_none());
    let mut needs = vec![GAP + LONGEST_WORD; columns.len()];
    if is_brief {
        let cells = comparison.all_cells(&Vec::from_iter(rows), columns);
        for (index, need) in needs.iter_mut().enumerate() {
            let longest = cells.iter().map(|row| longest_word(&row[index].1)).max();
            *need = GAP + longest.unwrap_or(0).min(LONGEST_WORD);
        }
    }
    let width = page.width().unwrap_or(usize::MAX);
    let room_for_labels = |per_table: usize| {
        let widest = needs.chunks(per_table).map(|needs| needs.iter().sum()).max();
        width.saturating_sub(MARGIN + widest.unwrap_or(0))
    };
    let narrowest = if is_brief { NARROWEST_BRIEF_LABELS } else { NARROWEST_LABELS };
    let shares = (1..=columns.len()).map(|tables| columns.len().div_ceil(tables));
    let mut even_shares = shares.collect::<BTreeSet<_>>().into_iter().rev();
    let fits =
        |&per_table: &usize| per_table <= MOST_COLUMNS && room_for_labels(per_table) >= narrowest;
    let per_table = even_shares.find(fits).unwrap_or(1);

    let most = room_for_labels(per_table).min(width / 5 * 2).max(narrowest);
    let labels = rows.iter().map(|row| row.label.len()).filter(|&length| length <= most);
    let lead = MARGIN + labels.fold("Device".len(), usize::max) + GAP;
    let parts = columns.len().div_ceil(per_table);
    for (index, columns) in columns.chunks(per_table).enumerate() {
        page.gap();
        if parts > 1 {
            let title =
                format!("Table {} of {parts}, since not all devices fit this width", index + 1);
            page.paragraph(MARGIN, DIM, &title);
        }
        table(page, comparison, columns, lead);
    }
}

fn table(page: &mut Page, comparison: &Comparison, columns: &[Vec<usize>], lead: usize) {
    // One of several tables leaves out the parameters that none of its own devices has.
    let applies = |row: &&Row| {
        let may_be_left_out = columns.len() < comparison.columns.len() && row.section.is_some();
        !may_be_left_out || columns.iter().any(|it| row.cells[it[0]] != Lookup::NotApplicable)
    };
    let rows = Vec::from_iter(comparison.rows.iter().filter(applies));
    let (lines, width) = page.grid(lead, &comparison.all_cells(&rows, columns));
    let mut lines = lines.into_iter();
    for ((title, _), lines) in comparison.heading(columns).into_iter().zip(&mut lines) {
        page.beside(&[(DIM, &format!("{:MARGIN$}{title}", ""))], lead, &lines);
    }
    let mut section = None;
    for (row, lines) in rows.into_iter().zip(lines) {
        if section.replace(row.section) != Some(row.section) {
            page.rule((ACCENT, row.section.unwrap_or_default()), lead + width);
        }
        let (sign, style) = match row.differs {
            true => (mark(page), if row.section.is_none() { BOLD } else { PLAIN }),
            false => (" ", if comparison.columns.len() > 1 { DIM } else { PLAIN }),
        };
        page.beside(&[(WARN, sign), (PLAIN, " "), (style, &row.label)], lead, &lines);
    }
}
