//! Prints a report as clinfo would. What the report lacks is left out.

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

pub fn write(report: &Report, view: &View) -> Result<String> {
    let writer = Writer { report, view };
    if view.json { json::document(&writer) } else { Ok(text::document(&writer)) }
}
