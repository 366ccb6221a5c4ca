//! Reads the output of clinfo, and of AMD's unrelated program of the same name, into a report.
//!
//! The input is often a paste that was cut short, filtered with grep, or respaced. The readers
//! record only what the text shows. An answer that the text lacks is absent from the report, and so
//! is an answer that clinfo is known to misprint.
//!
//! For text, `outputs` finds where each run's output starts and ends. It passes each line to
//! `text`, or to `list` for `clinfo -l`. For JSON, `json` does the reading. All three build the
//! report through `sections`, which knows the current platform and device, and `values` parses each
//! value.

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

/// The part of a parameter's value that cannot be recovered from one of clinfo's formats. A
/// comparison of reports uses this to avoid showing differences that only the format caused.
pub enum Loss {
    /// The whole value is unreliable.
    Whole,
    /// Each struct in the list lacks the field with this key.
    Field(&'static str),
    /// The bitfield lacks every flag except those with these keys.
    AllFlagsBut(Vec<String>),
}

/// What `format` loses of a device's parameter. Returns `None` if the format shows the whole value,
/// and also if it has no row for the parameter.
pub fn loss(format: ImportFormat, param: &Param) -> Option<Loss> {
    let (rows, mode) = match format {
        ImportFormat::Amd => (dialect::AMD_DEVICE, Mode::Human),
        ImportFormat::ClinfoHuman => (table::DEVICE, Mode::Human),
        ImportFormat::ClinfoRaw | ImportFormat::ClinfoJson => (table::DEVICE, Mode::Raw),
    };
    let mut rows = rows.iter().chain(dialect::OTHER_RELEASES).filter(|row| row.appears_in(mode));
    let only_known_flags = |words: Words| {
        Some(Loss::AllFlagsBut(
            words.members.iter().map(|member| words.names.key(member.0)).collect(),
        ))
    };
    match rows.find(|row| row.params().contains(&param))?.form {
        // clinfo prints a queue family's properties again in place of its capabilities.
        Form::QueueFamilies => Some(Loss::Field("capabilities")),
        // Human output has only the PCI address, which does not show how the driver packed the
        // device and function numbers into its "slot" number.
        Form::NvidiaPciAddress if param == PCI_SLOT_ID_NV.param => Some(Loss::Whole),
        // These two forms print only the flags that clinfo has words for. JSON has the number too.
        Form::Precision(words, _) if format != ImportFormat::ClinfoJson => only_known_flags(words),
        Form::Checklist(words) if mode == Mode::Human => only_known_flags(words),
        _ => None,
    }
}
