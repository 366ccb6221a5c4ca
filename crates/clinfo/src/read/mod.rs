//! Reads the output of clinfo, and of AMD's program of the same name, back into a report.
//!
//! What the output does not say is absent, and so is what clinfo is known to misprint.

mod dialect;
mod ending;
mod imported;
pub mod json;
pub(crate) mod landmark;
mod line;
mod list;
mod long_value;
mod outputs;
mod repair;
mod sections;
mod text;
mod values;

use clprobe_model::catalog::Param;
use clprobe_model::catalog::params::PCI_SLOT_ID_NV;
use clprobe_model::report::ImportFormat;
pub use imported::{Imported, NotUnderstood};
pub use line::Line;
pub use outputs::read as text;

use super::row::Form;
use super::words::Words;
use super::{Mode, table};

/// What a format loses of a parameter that it shows.
pub enum Loss {
    Whole,
    Field(&'static str),
    AllFlagsBut(Vec<String>),
}

pub fn loss(format: ImportFormat, param: &Param) -> Option<Loss> {
    let (rows, mode) = match format {
        ImportFormat::Amd => (dialect::AMD_DEVICE, Mode::Human),
        ImportFormat::ClinfoHuman => (table::DEVICE, Mode::Human),
        ImportFormat::ClinfoRaw | ImportFormat::ClinfoJson => (table::DEVICE, Mode::Raw),
    };
    let mut rows = rows.iter().chain(dialect::OTHER_RELEASES).filter(|row| row.is_in(mode));
    let shown = |words: Words| {
        Some(Loss::AllFlagsBut(
            words.members.iter().map(|member| words.names.key(member.0)).collect(),
        ))
    };
    match rows.find(|row| row.params().contains(&param))?.form {
        Form::QueueFamilies => Some(Loss::Field("capabilities")),
        // The address does not say how the driver packed it.
        Form::NvidiaPciAddress if param == PCI_SLOT_ID_NV.param => Some(Loss::Whole),
        Form::Precision(words, _) if format != ImportFormat::ClinfoJson => shown(words),
        Form::Checklist(words) if mode == Mode::Human => shown(words),
        _ => None,
    }
}
