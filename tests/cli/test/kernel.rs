//! Tests of plain `clprobe test`, of `test --kernel`, which builds a user's own source, and of
//! `--image-formats`. Unlike the inventory, these all create an OpenCL context on the device.

use serde_json::json;

use crate::support::Machine;
use crate::support::scripts::*;

#[test]
fn a_working_device_passes_every_stage() {
    let results = Machine::with(&[H100]).run(&["test", "--json"]).exits(0).json();
    let stages: Vec<_> = results["devices"][0]["stages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|done| &done["stage"])
        .collect();
    assert_eq!(stages, ["context", "queue", "program", "build", "kernel", "run", "read", "check"]);
    assert_eq!(
        json!([
            results["schema_version"],
            results["devices"][0]["id"],
            results["devices"][0]["passed"]
        ]),
        json!([1, "0:0", true])
    );
}

#[test]
fn a_failure_names_its_stage_and_spares_the_other_devices() {
    for (fault, stage, error) in [
        ("context error -2", "context", "CL_DEVICE_NOT_AVAILABLE"),
        ("build error -11", "build", "CL_BUILD_PROGRAM_FAILURE"),
        ("build abort", "build", "crashed"),
        ("run error -5", "run", "CL_OUT_OF_RESOURCES"),
        ("run hang", "run", "timed_out"),
        ("run nothing", "check", "wrong_result"),
    ] {
        let machine = Machine::with(&[&with(POCL, &format!("fault {fault}")), H100]);
        let results = machine.run(&["test", "--json", "--timeout", "4"]).exits(1).json();
        let [failed, other] = [0, 1].map(|index| &results["devices"][index]);
        assert_eq!(
            json!([
                failed["passed"],
                failed["failed_stage"],
                failed["failure"]["error"],
                other["passed"]
            ]),
            json!([false, stage, error, true])
        );
    }
}

#[test]
fn an_unreachable_device_fails_and_so_does_none() {
    Machine::bare()
        .add_drivers(&[POCL])
        .run(&["test"])
        .exits(1)
        .prints("applications cannot use it");
    Machine::new().run(&["test"]).exits(1).prints("no device to test");
}

#[test]
fn the_users_kernel_is_built_with_its_options_however_it_was_saved() {
    let machine = Machine::with(&[H100]);
    let utf16: Vec<u8> = "\u{FEFF}// é".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["// é".into(), "\u{FEFF}// é".into(), utf16] {
        let file = machine.write("k.cl", bytes);
        machine
            .run(&["test", "--kernel", &file, "--options", "-DTYPE=double"])
            .exits(0)
            .prints("| built 5 bytes with -DTYPE=double");
    }
    machine
        .run(&["test", "--kernel", &machine.write("bad.cl", "#error")])
        .exits(1)
        .prints("| cannot open");
    machine.run(&["test", "--kernel", "absent.cl"]).exits(2).warns("absent.cl");
}

#[test]
fn image_formats_show_what_kernels_can_do() {
    let machine = Machine::with(&[H100, &with(POCL, "fault context segfault")]);
    let report = machine.report(&["--image-formats"]);
    let format = |order, ty, write, both| json!({ "channel_order": order, "data_type": ty, "read": true, "write": write, "read_write": both });
    let expected = [
        format("r", "float", false, false),
        format("rgba", "unorm_int8", true, false),
        format("rgba", "float", true, true),
    ];
    assert_eq!(report["platforms"][0]["devices"][0]["image_formats"], json!(expected));
    assert_eq!(report["platforms"][1]["devices"][0]["errors"]["image_formats"]["error"], "crashed");
    machine
        .run(&["--image-formats"])
        .prints("              r  rgba\n  float       r  rw+\n  unorm_int8  -  rw\n");
}

#[test]
fn a_build_log_of_absurd_size_costs_only_the_log() {
    let results =
        Machine::with(&[&with(H100, "fault log absurd")]).run(&["test", "--json"]).exits(0).json();
    assert!(results["devices"][0]["build_log"].as_str().unwrap().contains("past the limit"));
}

#[test]
fn experiments_work_without_the_loader_on_request() {
    for interface in ["", "icd2", "whole"] {
        let machine = Machine::bare().add_drivers(&[POCL, H100]);
        let library = machine.library("named", &with(H100, interface));
        machine.run(&["test", "--driver", &library]).exits(0).prints("1 of 1 device passed");
        machine.run(&["--image-formats", "--driver", &library]).exits(0).prints("unorm_int8");
    }
    Machine::bare()
        .add_drivers(&[POCL, H100])
        .run(&["test", "--isolate"])
        .exits(0)
        .prints("2 of 2 devices passed");
}

#[test]
fn a_device_that_is_not_available_fails_its_test() {
    let machine = Machine::with(&[&with(POCL, "0x1027 00000000")]);
    machine.run(&["test"]).exits(1).prints("FAIL").prints("not available");
}

#[test]
fn a_driver_that_crashes_a_later_start_is_named_and_no_other_device_is_blamed() {
    let culprit = with(POCL, "fault devices sleep 0 wedges\nfault platforms segfault wedged");
    let machine = Machine::with(&[&culprit, H100]);
    let results =
        machine.run(&["test", "--json"]).exits(1).warns("crashed in clGetPlatformIDs").json();
    let failures = [0, 1].map(|index| &results["devices"][index]["failure"]);
    assert_eq!(failures.map(|failure| &failure["error"]), ["crashed", "skipped"]);
    assert!(failures[1]["detail"].as_str().unwrap().starts_with("another driver, a."));
}

#[test]
fn a_source_that_only_seems_to_build_is_refused() {
    let machine = Machine::with(&[H100]);
    for (source, why) in [
        ("", "is empty"),
        (" \n", "is empty"),
        ("\nkernel void k() {}\0nonsense", "line 2 has a NUL"),
    ] {
        machine.run(&["test", "--kernel", &machine.write("k.cl", source)]).exits(2).warns(why);
    }
}
