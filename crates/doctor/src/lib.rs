//! Gathers the evidence that only `clprobe doctor` has time for.
//!
//! The rules of `clprobe-findings` can judge any report. This crate makes the report a better one. It
//! runs a kernel on each device. Where something is missing or broken, it experiments in worker
//! processes, and records each experiment as a trial. It can also observe a user's program.
//!
//! # The main types
//!
//! - A `Setup` is all that a worker starts with: its loader, its variables, its limits and so on. An
//!   experiment compares a worker that has a changed setup with one that has the usual setup.
//! - A [`watch::Subject`] is what was seen of a user's program.
//!
//! # Where to start reading
//!
//! [`examine`] gives the order of everything. From there, the parts are these:
//!
//! | Module | Its job |
//! |---|---|
//! | `experiment` | Runs a change against a control, and decides whether it is a cure |
//! | `trials` | Sets up the experiments that the rules ask for |
//! | `closer_look`, `file_index` | Read the kernel's log, and search the disk for drivers |
//! | [`watch`] | Observes a command or a running process |
//! | `application` | Compares that program with the machine, and finds out why they differ |
//! | [`sys`] | All `unsafe` code: signals, tracing, and confining a worker |
//!
//! This crate is a part of clprobe, and its interface changes with every release. Other programs
//! should depend on the `clprobe` crate.

mod application;
mod closer_look;
mod examine;
mod experiment;
mod file_index;
mod scratch;
pub mod sys;
mod trials;
pub mod watch;

pub use examine::examine;

/// Serves as one of this crate's helper processes and exits, if this process was started as one.
/// `arguments` are those after the program's name.
pub fn run_helper_if_requested(arguments: &[std::ffi::OsString]) {
    match arguments {
        #[cfg(target_os = "linux")]
        [only] if only == watch::tracer::ARGUMENT => watch::tracer::server::main(),
        #[cfg(target_os = "linux")]
        [only] if only == sys::witness::ARGUMENT => sys::witness::main(),
        _ => {}
    }
}
