//! Prints a report as clinfo would print it. A row whose answer the report lacks is left out.
//!
//! `writer` selects the platforms, devices and rows that the view shows. Each row becomes a `cell`,
//! which holds the row's data for one platform or device. `text` or `json` then lays the cells out,
//! and `spelling` formats their values. `closing` writes the blocks that follow the last device.

mod cell;
mod closing;
mod json;
mod numbers;
mod phrases;
mod spelling;
mod text;
mod writer;

use anyhow::Result;
use clprobe_model::report::Report;
use writer::Writer;

use super::View;

/// Returns the whole output that clinfo would print for `report`, given the flags in `view`.
pub fn write(report: &Report, view: &View) -> Result<String> {
    let writer = Writer { report, view };
    if view.json { json::document(&writer) } else { Ok(text::document(&writer)) }
}
