//! Gathers the evidence that only `clprobe doctor` has time for.
//!
//! The rules of `clprobe-findings` can judge any report. This crate adds evidence to the report, so
//! that the rules can say more. It runs a small test kernel (a program for a device) on each
//! device. Where something is missing or broken, it makes experiments and records each one as a
//! *trial*. It can also observe a user's program.
//!
//! An OpenCL program calls a library known as the *loader*, which passes each call on to a vendor's
//! *driver*. A driver offers a *platform*, which holds its devices. Drivers can crash or hang, so
//! clprobe loads them only in child processes, called *workers*.
//!
//! # The main types
//!
//! - A `Setup` is everything that a worker starts with: its loader, its environment variables, its
//!   resource limits and so on. An experiment compares a worker that has a changed setup with a
//!   worker that has the usual setup.
//! - A [`watch::ObservedProcess`] is what was seen of a user's program.
//!
//! # Where to start reading
//!
//! [`examine()`] gives the order of everything. From there, the parts are these:
//!
//! | Module | Its job |
//! |---|---|
//! | `experiment` | Runs a change against a control, and decides whether it is a cure |
//! | `trials` | Sets up the experiments that the rules ask for |
//! | `diagnostic_facts`, `file_index` | Read the kernel's log, and search the disk for drivers |
//! | [`watch`] | Observes a command or a running process |
//! | `application` | Compares that program with the machine, and finds out why they differ |
//! | [`sys`] | All `unsafe` code: signals, tracing, and confining a worker |
//!
//! This crate is a part of clprobe, and its interface changes with every release. Other programs
//! should depend on the `clprobe` crate.

mod application;
mod diagnostic_facts;
mod examine;
mod experiment;
mod file_index;
mod scratch;
pub mod sys;
mod trials;
pub mod watch;

pub use examine::examine;

/// Runs this process as one of this crate's helpers and exits, if it was started as a helper.
/// Otherwise this returns at once. `arguments` are those after the program's name.
///
/// clprobe starts its own executable again for two helpers: the system call tracer, and the process
/// that detects signals which were sent to the whole process group.
pub fn run_helper_if_requested(arguments: &[std::ffi::OsString]) {
    match arguments {
        #[cfg(target_os = "linux")]
        [only] if only == watch::tracer::ARGUMENT => watch::tracer::server::main(),
        #[cfg(target_os = "linux")]
        [only] if only == sys::witness::ARGUMENT => sys::witness::main(),
        _ => {}
    }
}
