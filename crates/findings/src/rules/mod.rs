//! The rules, by subject. Their order decides nothing.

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

pub fn drafts(case: &Case) -> Vec<Draft> {
    let of_any_report = [
        devices::drafts,
        faults::of_import,
        notes::drafts,
        loader::lacks_functions,
        idle::no_devices,
    ];
    // Another program's output shows what platforms and devices say, and nothing of the machine.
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

/// What every rule is written with.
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
