//! Tests of `clprobe doctor`, which says what is wrong with a machine's OpenCL, or with one
//! program's use of it.
//!
//! Each *finding* in its report has an `id` for the symptom, a `cause`, and often a `command` that
//! fixes it. Its `basis` says how the cause is known, and `verified` says that doctor has tried the
//! fix and it worked.
//!
//! The rules that make findings also have unit tests that start no process, in
//! `crates/findings/src/tests/`.

#[cfg(any(target_os = "linux", windows))]
mod calls;
#[cfg(target_os = "linux")]
mod command;
#[cfg(windows)]
mod command_windows;
mod drivers;
#[cfg(target_os = "linux")]
mod gpus;
#[cfg(target_os = "linux")]
pub mod harmless;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(target_os = "linux")]
pub mod trials;
