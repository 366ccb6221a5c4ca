//! The lab: tests on Debian's unmodified GPU drivers, with emulated GPUs. `.ci/lab` runs them as
//! root.
//!
//! An OpenCL driver talks to a GPU by sending requests to the kernel through a device node in
//! `/dev`. In the lab a preloaded library (`tests/lab/*.c`) answers those requests in the kernel's
//! place. It says enough for a real driver to list a GPU and compile for it, but it runs no GPU
//! code.
//!
//! A test starts with [`Lab::new`], which `machine.rs` explains. `gpus.rs` lists the GPUs, and
//! `kernel_files.rs` fakes their files. The other modules hold the tests.

mod advice;
mod broken;
mod gpus;
mod healthy;
mod kernel_files;
mod machine;
mod programs;
mod rights;

use machine::Lab;
use serde_json::Value;

/// The finding that `doctor` gives for every GPU that it tests here, since the lab runs no GPU
/// code.
const KERNEL_CANNOT_RUN: &str = "kernel-run-failed";

/// The devices of all the report's platforms.
fn devices(report: &Value) -> Vec<&Value> {
    let platforms = report["platforms"].as_array().unwrap().iter();
    platforms.flat_map(|platform| platform["devices"].as_array().unwrap()).collect()
}

/// Asserts that `id` is the report's only error or warning, and that its text contains each of
/// `words`. Returns that finding.
#[track_caller]
fn only_problem<'a>(report: &'a Value, id: &str, words: &[&str]) -> &'a Value {
    assert_eq!(crate::support::problems(report), [id], "{:#}", report["findings"]);
    let finding = crate::support::finding(report, id);
    for part in words {
        assert!(crate::support::says(finding, part), "no {part:?} in {finding:#}");
    }
    finding
}
