//! Tests that clprobe blames the right driver for a crash or a hang.
//!
//! The call that was under way need not be the culprit's, and a fault may not happen again. So a
//! driver is blamed only for what it does when it is loaded alone.

use serde_json::{Value, json};

use crate::inventory::faults::{
    FAULTY, HEALTHY, Route, TIMEOUT, device_without_faults, run_beside_healthy_driver,
    without_placement,
};
use crate::support::scripts::*;
use crate::support::{Machine, device, finding, problems};

const THROUGH_A_LOADER: Route = (Machine::new, &[]);

#[track_caller]
fn assert_only_the_first_driver_is_blamed(report: &Value, case: &str) {
    let findings = report["findings"].as_array().unwrap().iter();
    let blamed: Vec<_> = findings
        .filter(|finding| finding["severity"] != "note")
        .map(|finding| &finding["drivers"])
        .collect();
    assert!(
        !blamed.is_empty() && blamed.iter().all(|drivers| **drivers == json!([0])),
        "{case}: {:#}",
        report["findings"]
    );
}

/// Checks a GPU that *wedges*: one query crashes or hangs, and its driver then misbehaves in every
/// later process. Only that driver may be blamed, and its second device must still have a name.
pub fn every_wedged_gpu(route: Route) {
    let two_devices = with(POCL, &device_of(POCL));
    let afterwards = ["load hang", "platforms abort", "platforms error -1001", "devices one-less"];
    std::thread::scope(|scope| {
        for (first, then) in
            ["segfault", "hang"].into_iter().flat_map(|first| afterwards.map(|then| (first, then)))
        {
            let case = format!("fault 0x1002 {first} wedges\nfault {then} wedged");
            let script = with(&two_devices, &case);
            scope.spawn(move || {
                let (report, _) = run_beside_healthy_driver(route, &script);
                assert_only_the_first_driver_is_blamed(&report, &case);
                let wedged = report["platforms"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .find(|platform| platform["name"] == FAULTY)
                    .unwrap();
                assert!(wedged["devices"][1]["name"].is_string(), "{case}");
                assert_eq!(wedged["devices"][0]["usable"], false, "{case}");
            });
        }
    });
}

#[test]
fn a_wedged_gpu_costs_no_other_driver() {
    every_wedged_gpu(THROUGH_A_LOADER);
    every_wedged_gpu((Machine::bare, &["--isolate"]));
}

#[test]
fn a_crash_in_a_drivers_thread_is_charged_to_that_driver() {
    let slow = with(H100, "fault 0x1002 sleep 400");
    let report = Machine::with(&[&with(POCL, "fault platforms thread 200"), &slow]).report(&[]);
    assert_only_the_first_driver_is_blamed(&report, "thread");
    assert_eq!(without_placement(device(&report, HEALTHY), &[]), device_without_faults(H100));
}

#[test]
fn a_crash_that_does_not_happen_again_is_called_that() {
    // Windows turns a crash during loading into a failure to load. The next test covers a driver
    // that fails to start once.
    for step in ["devices", "0x1002"].into_iter().chain(cfg!(unix).then_some("load")) {
        let (report, stderr) = run_beside_healthy_driver(
            THROUGH_A_LOADER,
            &with(POCL, &format!("fault {step} segfault once")),
        );
        let crash = finding(&report, "driver-crashed");
        assert_eq!(
            (problems(&report).len(), &crash["severity"], &crash["drivers"]),
            (1, &json!("warning"), &json!([]))
        );
        assert!(
            stderr.contains("did not happen again") && crash.get("command").is_none(),
            "{step}: {stderr}"
        );
        assert_eq!(
            without_placement(device(&report, FAULTY), &[]),
            device_without_faults(POCL),
            "{step}"
        );
    }
}

#[test]
fn a_driver_that_fails_to_start_once_is_no_conflict() {
    let machine = Machine::with(&[&with(POCL, "fault platforms error -1001 once"), H100]);
    let report = machine.report(&[]);
    assert_eq!((problems(&report), &report["platforms"][1]["via"]), (vec![], &json!("loader")));
}

#[test]
fn a_bad_query_on_many_identical_gpus_costs_that_query_alone() {
    for route in [THROUGH_A_LOADER, (Machine::bare, &["--isolate"])] {
        for kind in ["segfault", "hang"] {
            let script = with(POCL, &format!("{}fault 0x1002 {kind}", device_of(POCL).repeat(9)));
            let (report, _) = run_beside_healthy_driver(route, &script);
            assert_eq!(report["drivers"][0]["faults"].as_array().unwrap().len(), 1, "{kind}");
            for device in report["platforms"][0]["devices"].as_array().unwrap() {
                let failed: Vec<_> = device["errors"].as_object().unwrap().keys().collect();
                assert_eq!(failed, ["max_compute_units"], "{kind}");
            }
        }
    }
}

#[test]
fn a_device_for_one_process_at_a_time_is_not_held_by_us() {
    for fault in ["platforms abort", "devices error -2"] {
        let machine = Machine::with(&[&with(H100, &format!("fault {fault} held")), POCL]);
        machine.run(&["test"]).exits(0).prints("2 of 2 devices passed.");
        assert_eq!(problems(&machine.doctor()), [""; 0], "{fault}");
    }
}

#[test]
fn a_crash_under_image_formats_is_the_drivers_fault() {
    let machine = Machine::with(&[&with(POCL, "fault context segfault"), H100]);
    let outcome =
        machine.run(&["--image-formats", "--json"]).exits(0).warns("clGetSupportedImageFormats");
    let report = outcome.report();
    assert_only_the_first_driver_is_blamed(&report, "image formats");
    assert!(report["drivers"][0]["faults"][0]["output"].as_str().unwrap().contains("last words"));
}

#[test]
fn the_timeout_is_for_one_call() {
    // A string takes two calls: one for its size, and one for its bytes. Each call here is shorter
    // than the timeout, and the two together are longer.
    let each = TIMEOUT.parse::<u64>().unwrap() * 1200;
    let machine = Machine::with(&[&with(POCL, &format!("fault 0x102C sleep {each}"))]);
    let timeout = (TIMEOUT.parse::<u64>().unwrap() * 2).to_string();
    assert_eq!(problems(&machine.report(&["--timeout", &timeout])), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_mistake_of_the_workers_is_no_drivers_crash() {
    for kind in ["bad-reply", "worker-panic"] {
        let machine = Machine::with(&[&with(POCL, &format!("fault platforms {kind}"))]);
        let outcome =
            machine.run(&["doctor"]).exits(2).warns("a bug in clprobe, and no driver's fault");
        assert_eq!(outcome.stdout, "");
    }
}
