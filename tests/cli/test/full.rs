//! Tests of `clprobe test --full`, which also runs a *check* of each feature that a device claims,
//! such as double precision.
//!
//! The test driver has no compiler, so it cannot pass the checks. These tests cover failed and
//! skipped checks, and `real::drivers` covers those that pass.

use serde_json::Value;

use crate::support::Machine;
use crate::support::scripts::{H100, INTEL_CPU, with};

/// The names of a device's checks with this status.
pub fn checks_with_status<'a>(status: &str, device: &'a Value) -> Vec<&'a str> {
    let checks = device["checks"].as_array().unwrap().iter();
    let chosen = checks.filter(|check| check["status"] == status);
    chosen.map(|check| check["name"].as_str().unwrap()).collect()
}

/// Why the check `name` failed or was skipped on this device.
fn reason<'a>(name: &str, device: &'a Value) -> &'a str {
    let check = device["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    check.unwrap()["reason"].as_str().unwrap()
}

#[test]
fn no_check_passes_on_a_driver_that_computes_nothing() {
    let machine = Machine::with(&[&with(INTEL_CPU, "fault run nothing")]);
    let results = machine.run(&["test", "--full", "--json"]).exits(1).json();
    let device = &results["devices"][0];
    assert_eq!(
        checks_with_status("failed", device).join(" "),
        "float math double half int64 local_memory max_work_group atomics images sub_groups svm \
         long_loop"
    );
    assert_eq!(
        reason("float", device),
        "for a = 9.862716 and b = 2.8968477, a + b is -431602080.0, \
         not within 0.5 ulp of 12.759563; 1024 of 1024 results are wrong"
    );
}

#[test]
fn a_crash_costs_one_check_and_what_is_not_claimed_is_skipped() {
    let machine = Machine::with(&[&with(H100, "fault check_math segfault")]);
    let outcome =
        machine.run(&["test", "--full", "--json"]).exits(1).warns("failed the math check");
    let device = &outcome.json()["devices"][0];
    assert_eq!(device["passed"], false);
    assert!(reason("math", device).starts_with("creating the kernel: crashed"));
    assert!(reason("double", device).ends_with("results are wrong"));
    assert_eq!(checks_with_status("skipped", device), ["half", "sub_groups"]);
    assert_eq!(reason("half", device), "the device does not claim cl_khr_fp16");
}

#[test]
fn a_device_that_runs_no_kernel_is_not_tried_twelve_times_more() {
    let machine = Machine::with(&[&with(H100, "fault context error -2")]);
    let outcome = machine.run(&["test", "--full"]).exits(1).prints("0 of 1 device passed");
    assert_eq!(outcome.stdout.matches("could not run the first test kernel").count(), 12);
}

#[test]
fn doctor_shows_a_saved_reports_failed_check() {
    let machine = Machine::with(&[H100]);
    let saved = machine.save("r.md", &["report", "--full"]);
    let outcome = machine.run(&["doctor", "--from", &saved]).prints("failed the float check");
    assert!(!outcome.stdout.contains("No problem found"));
}
