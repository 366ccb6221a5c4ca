//! Writes and reads the formats of clinfo, and finds reports in text that people have pasted.
//!
//! clinfo is the program that clprobe replaces. It prints what OpenCL says about each *platform*
//! (one vendor's implementation of OpenCL) and each of the platform's *devices* (such as a GPU).
//! Each fact is the answer to a query for one *parameter*, which has a *C name* such as
//! `CL_DEVICE_NAME`.
//!
//! clprobe can print exactly what clinfo prints, and can open clinfo's output as a report. Both
//! directions use one table, so that they cannot disagree. The reference is clinfo 3.0.25.02.14,
//! and `docs/clinfo.md` lists where we differ on purpose. Nothing in this crate does I/O.
//!
//! # clinfo's formats
//!
//! Here is one device's name in *human* output (the default), in *raw* output (`--raw`), in a
//! *list* (`-l`) and in JSON (`--json`):
//!
//! ```text
//!   Device Name                                     Acme GPU
//! [ACME/0]    CL_DEVICE_NAME                                  Acme GPU
//!  `-- Device #0: Acme GPU
//! "CL_DEVICE_NAME" : "Acme GPU"
//! ```
//!
//! AMD ships an unrelated program that is also called `clinfo`. This crate calls it *AMD's
//! program*, and reads its output but does not write it.
//!
//! # The main types
//!
//! - A `Row` in `table.rs` is one line of clinfo's output: its label, its parameter and its format.
//! - A [`View`] is what clinfo's flags ask for. [`flags`] parses the command line into a view.
//! - [`input::File`] is the report that was found in a user's file.
//!
//! # Where to start reading
//!
//! Start with `table.rs` and `row.rs`. [`mod@write`] prints the table's rows for a report, and
//! [`read`] recognises the rows in text. [`input`] runs before `read`. It undoes what a terminal, a
//! mailer or a CI log did to the text, and it also finds clprobe's own reports.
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

/// What to print, as chosen by clinfo's flags.
///
/// A view also implements `Plan` (see `plan.rs`), so that drivers are asked only for what the view
/// needs.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub mode: Mode,
    /// `--json`: print JSON instead of text.
    pub json: bool,
    /// `-l`: print only the names of platforms and devices.
    pub list: bool,
    /// `-a` and `-A`: whether to try parameters that a platform or a device does not advertise.
    pub breadth: Breadth,
    /// `--offline`: also print the GPU models that AMD's driver can compile for, though the machine
    /// does not have them.
    pub offline: bool,
    /// `--null-platform`: also print what a null platform handle gives, as one more platform.
    pub null_platform: bool,
    /// `-d`: the devices to print. An empty list means all devices.
    pub devices: Vec<DeviceId>,
    /// `--prop`: print only the parameters whose C name contains one of these upper-case strings.
    /// An empty list means all parameters.
    pub props: Vec<String>,
}

/// How labels and values are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Labels and values in English, such as `Device Available` and `Yes`.
    #[default]
    Human,
    /// C names and C constants, such as `CL_DEVICE_AVAILABLE` and `CL_TRUE`.
    Raw,
}

impl View {
    /// Whether this is the full output, which `-l`, `-d` and `--prop` all cut down. Only the full
    /// output has the counts of platforms and devices, blank lines, and all the closing blocks.
    pub fn is_detailed(&self) -> bool {
        !self.list && self.devices.is_empty() && self.props.is_empty()
    }

    /// Whether the output has the block that says what happens when a program names no platform.
    pub fn shows_null_behaviour(&self) -> bool {
        self.is_detailed() && self.mode == Mode::Human
    }

    fn shows_device(&self, id: DeviceId) -> bool {
        self.devices.is_empty() || self.devices.contains(&id)
    }

    /// Whether `--prop` lets the parameter with this C name through.
    fn matches_props(&self, c_name: &str) -> bool {
        self.props.is_empty() || self.props.iter().any(|part| c_name.contains(part))
    }
}
