//! The `clprobe` program.
//!
//! Every command takes the same path. It probes the machine or opens a file, which gives a report. The
//! report is assessed, narrowed to the selection, redacted if need be, and rendered.
//!
//! | Module | Its job |
//! |---|---|
//! | `cli` | The arguments, and a file for each command. `cli/pipeline.rs` is that common path |
//! | `render` | Tables and Markdown |
//! | `compare`, `diff` | Devices side by side, and what changed between reports |
//! | `redact` | Takes the names of people and machines out of a report |
//! | `explain` | Looks up keys, extensions, errors, findings and rules |
//!
//! `docs/architecture.md` is the map of the crates that do the rest.

mod cli;
mod clinfo_experiments;
mod compare;
mod diff;
mod explain;
mod fields;
mod files;
mod redact;
mod render;
mod sameness;

fn main() -> std::process::ExitCode {
    clprobe::run_worker_if_requested();
    cli::main()
}
