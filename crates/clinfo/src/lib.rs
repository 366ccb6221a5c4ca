//! All that is peculiar to clinfo: its flags, its labels, and its formats, written and read.
//!
//! The reference is clinfo 3.0.25.02.14. docs/clinfo.md lists where we differ on purpose.

pub mod experiments;
pub mod flags;
mod node;
mod plan;
pub mod read;
mod row;
mod table;
mod when;
mod words;
pub mod write;

pub use read::{Loss, loss};

use crate::report::DeviceId;
use crate::report::plan::Breadth;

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
