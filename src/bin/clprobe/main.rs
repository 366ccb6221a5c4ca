//! The `clprobe` program, which lists a machine's OpenCL devices and says why one is missing.
//!
//! The commands share one path. A command probes the machine or opens a file, which gives a
//! *report*: the record of the machine's drivers, platforms and devices. The report is assessed,
//! which adds *findings* about what is wrong. It is then narrowed to the user's selection, redacted
//! if need be, and rendered.
//!
//! | Module | Its job |
//! |---|---|
//! | `cli` | The arguments, and a file for each command. `cli/pipeline.rs` is the shared path |
//! | `render` | Tables and Markdown |
//! | `compare`, `diff` | Devices side by side, and what changed between reports |
//! | `sameness` | Decides whether two answers are the same |
//! | `redact` | Takes the names of people and machines out of a report |
//! | `explain` | Looks up keys, extensions, errors, findings and rules |
//! | `fields` | The bare values of `--fields` |
//! | `files` | Reads input files |
//! | `clinfo_experiments` | The extra OpenCL calls that clinfo's output needs |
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
    // Drivers are loaded in workers, which are further copies of this program. In a worker, this
    // call never returns.
    clprobe::run_worker_if_requested();
    cli::main()
}
