//! The rules, with one module for each subject.
//!
//! A rule is a function that inspects a [`Case`], and returns a [`Draft`] if it sees its symptom.
//! Each module has a `drafts` function that runs the module's rules. Rules need not avoid
//! overlapping. Their drafts are ranked afterwards, and the redundant ones are dropped, so the
//! order of the rules matters only between drafts of equal rank.
//!
//! | Module | What it detects |
//! |---|---|
//! | `loader` | The loader is missing or old, or no driver is registered |
//! | `variables` | An environment variable hides drivers, or is ignored |
//! | `registration` | A driver is registered badly, twice, or not at all |
//! | `libraries` | A registered driver's library cannot be loaded |
//! | `faults` | A driver or the loader crashes or hangs, or drivers conflict |
//! | `nodes` | This user cannot open a GPU's file in `/dev` |
//! | `gpus` | A GPU has no OpenCL device |
//! | `idle` | A driver loads and has no device, or there is no device at all |
//! | `devices` | A device is listed, but cannot run a kernel or lacks features |
//! | `application` | One program gets other devices than clprobe does, or fails |
//! | `calls` | A program's own OpenCL calls fail, crash or hang, or use no GPU |
//! | `notes` | Something looks odd, but is harmless |

mod application;
mod calls;
mod devices;
mod faults;
mod gpus;
mod idle;
mod libraries;
mod loader;
mod nodes;
mod notes;
mod registration;
mod variables;

use prelude::*;

/// Runs every rule that applies to the report.
pub fn drafts(case: &Case) -> Vec<Draft> {
    let of_any_report = [
        devices::drafts,
        faults::of_import,
        notes::drafts,
        loader::lacks_functions,
        idle::no_devices,
    ];
    // These rules need facts about the machine. A report that was imported from clinfo's output has
    // only what platforms and devices say about themselves.
    let of_machine = [
        application::drafts,
        calls::drafts,
        faults::drafts,
        gpus::drafts,
        idle::drafts,
        libraries::drafts,
        loader::drafts,
        nodes::drafts,
        registration::drafts,
        variables::drafts,
    ];
    let of_machine = of_machine.into_iter().filter(|_| case.report.imported.is_none());
    of_machine.chain(of_any_report).flat_map(|rule| rule(case)).collect()
}

/// The imports that every rule module shares.
mod prelude {
    pub(crate) use clprobe_model::known;
    pub(crate) use clprobe_model::known::{Code, causes, hardware, ids};
    pub use clprobe_model::report::Severity::{Error, Note, Warning};
    pub use clprobe_model::report::*;
    pub use clprobe_model::text::{count, file_name, join};

    pub use super::super::case::{Case, Gap};
    pub use super::super::draft::Draft;
    pub use super::super::evidence::Evidence;
    pub use super::super::hypothesis::{Hypothesis, Support};
    pub(in super::super) use super::super::install::{self, Need};
    pub use super::super::quote::{first_error, quote};
    pub use super::super::remedy::Remedy;
    pub(in super::super) use super::super::rusticl;
}
