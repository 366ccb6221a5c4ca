//! All that is peculiar to clinfo, the program that clprobe replaces, and the reading of pasted text.
//!
//! clprobe can print exactly what clinfo prints, and can open clinfo's output as a report. Both
//! directions use one table, so that they cannot disagree. The reference is clinfo 3.0.25.02.14, and
//! `docs/clinfo.md` lists where we differ on purpose. Nothing here does I/O.
//!
//! # The main types
//!
//! - A `Row` in `table.rs` is one line of clinfo's output: its label, its parameter and its format.
//! - A [`View`] is what clinfo's flags ask for. [`flags`] parses those.
//! - [`input::File`] is the report that was found in a user's file.
//!
//! # Where to start reading
//!
//! Start with `table.rs` and `row.rs`. [`mod@write`] prints the table's rows for a report, and [`read`]
//! recognises them in text. [`input`] comes before that: it undoes what a terminal, a mailer or a CI
//! log did to the text, and finds clprobe's own reports too.
//!
//! This crate is a part of clprobe, and its interface changes with every release. Other programs
//! should depend on the `clprobe` crate.

#![forbid(unsafe_code)]

pub mod flags;
pub mod input;
pub mod labels;
mod node;
mod plan;
pub mod read;
mod row;
mod table;
mod when;
mod words;
pub mod write;

use clprobe_model::plan::Breadth;
use clprobe_model::report::DeviceId;
pub use read::{Loss, loss};

/// What to print, as clinfo's flags say it. It is also the plan of what to ask.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub mode: Mode,
    pub json: bool,
    pub list: bool,
    pub breadth: Breadth,
    pub offline: bool,
    pub null_platform: bool,
    /// If any are named, only these.
    pub devices: Vec<DeviceId>,
    /// Parts of C names, in upper case.
    pub props: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Human,
    Raw,
}

impl View {
    /// Whether counts, headings and the closing blocks are printed.
    pub fn is_detailed(&self) -> bool {
        !self.list && self.devices.is_empty() && self.props.is_empty()
    }

    pub fn shows_null_behaviour(&self) -> bool {
        self.is_detailed() && self.mode == Mode::Human
    }

    fn shows_device(&self, id: DeviceId) -> bool {
        self.devices.is_empty() || self.devices.contains(&id)
    }

    fn matches(&self, c_name: &str) -> bool {
        self.props.is_empty() || self.props.iter().any(|part| c_name.contains(part))
    }
}
