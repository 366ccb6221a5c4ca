//! The columns of the summary, which has one row for each device.
//!
//! `clprobe --summary`, the end of plain `clprobe` and a Markdown report all show this table.

use std::collections::HashSet;

use clprobe_model::catalog::Scope;
use clprobe_model::catalog::params::{
    DRIVER_VERSION, GLOBAL_MEM_SIZE, MAX_COMPUTE_UNITS, PLATFORM_NAME,
};
use clprobe_model::report::{Entry, Report, json_name};
use clprobe_model::select::key::Key;
use clprobe_model::text::size;

use super::overview::marks;

#[derive(Clone, Copy)]
pub struct Column {
    heading: &'static str,
    /// A device's cell. `None` is shown as a dash.
    cell: fn(Entry) -> Option<String>,
    /// The parameter that the cell shows, which `--summary --json` must keep. Keys that clprobe
    /// derives, such as `kind`, are always kept.
    key: Option<Key>,
    /// Whether the column is aligned to the right.
    is_number: bool,
    /// Whether a narrow terminal leaves the column out, and says the same on a line under the row.
    pub moves_under_row: bool,
}

const fn column(heading: &'static str, cell: fn(Entry) -> Option<String>) -> Column {
    Column { heading, cell, key: None, is_number: false, moves_under_row: false }
}

impl Column {
    const fn showing(self, key: Key) -> Self {
        Self { key: Some(key), ..self }
    }

    const fn number(self) -> Self {
        Self { is_number: true, ..self }
    }

    const fn movable(self) -> Self {
        Self { moves_under_row: true, ..self }
    }
}

const PCI_ADDRESS: &str = "PCI address";

const COLUMNS: &[Column] = &[
    column("P:D", |entry| {
        let star = if entry.report.is_visible_to_applications(entry.platform) { "" } else { "*" };
        Some(format!("{}{star}", entry.device.id))
    }),
    column("Device", |entry| Some(entry.device.name().into())),
    column("Kind", |entry| entry.device.kind.map(json_name)),
    column("OpenCL", |entry| entry.device.opencl_version.clone()),
    column("Units", |entry| Some(entry.device.get(MAX_COMPUTE_UNITS)?.to_string()))
        .showing(Key::Param(Scope::Device, MAX_COMPUTE_UNITS.param))
        .number(),
    column("Memory", |entry| Some(size(entry.device.get(GLOBAL_MEM_SIZE)?.into())))
        .showing(Key::Param(Scope::Device, GLOBAL_MEM_SIZE.param))
        .number(),
    column("Driver", |entry| Some(entry.device.get(DRIVER_VERSION)?.trim().into()))
        .showing(Key::Param(Scope::Device, DRIVER_VERSION.param))
        .movable(),
    column("Platform", |entry| Some(entry.platform.name().into()))
        .showing(Key::Param(Scope::Platform, PLATFORM_NAME.param))
        .movable(),
    column(PCI_ADDRESS, |entry| Some(entry.device.pci_address?.to_string())).movable(),
    // This column must stay last, because the renderers colour the last cell of a row.
    column("Note", |entry| Some(marks(&[entry], true))).movable(),
];

/// The columns that this report needs.
pub fn of(report: &Report) -> Vec<Column> {
    let has_addresses = needs_addresses(report);
    COLUMNS
        .iter()
        .filter(|column| has_addresses || column.heading != PCI_ADDRESS)
        .copied()
        .collect()
}

/// The parameters that the summary shows.
pub fn keys() -> Vec<Key> {
    COLUMNS.iter().filter_map(|column| column.key).collect()
}

/// Whether some devices can be told apart only by their PCI addresses.
pub fn needs_addresses(report: &Report) -> bool {
    let mut names = HashSet::new();
    report.devices().any(|device| device.pci_address.is_some() && !names.insert(device.name()))
}

/// Returns the heading, and one row for each device.
pub fn table(report: &Report, columns: &[Column]) -> (Vec<String>, Vec<Vec<String>>) {
    let heading = columns.iter().map(|column| column.heading.into());
    let rows = report.entries().map(|entry| {
        columns.iter().map(|column| (column.cell)(entry).unwrap_or("-".into())).collect()
    });
    (heading.collect(), rows.collect())
}

/// The indexes of the columns that are aligned to the right.
pub fn right_aligned(columns: &[Column]) -> Vec<usize> {
    (0..columns.len()).filter(|&index| columns[index].is_number).collect()
}
