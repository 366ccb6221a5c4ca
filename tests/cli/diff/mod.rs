//! Tests of `clprobe diff` with two reports, or with one report and the live machine. It exits with
//! 0 if they are equal, with 1 if they differ, and with 2 on an error.

mod many;

use serde_json::{Value, json};

use crate::support::Machine;
use crate::support::scripts::*;

/// The changes that `diff` finds between a machine with the driver scripts `old` and one with
/// `new`. This also checks the exit code.
fn changes(old: &[&str], new: &[&str], options: &[&str]) -> Vec<Value> {
    let before = Machine::with(old);
    let saved = before.save("old.json", &["--json"]);
    let outcome = Machine::with(new).run(&[&["diff", &saved, "--json"], options].concat());
    let changes = outcome.json()["changes"].as_array().unwrap().clone();
    outcome.exits(i32::from(!changes.is_empty()));
    changes
}

#[test]
fn a_reordering_or_a_reading_is_no_change() {
    let [first, second] =
        [H100, &with(H100, &format!("0x106A {}", "11".repeat(16)))].map(device_of);
    let [forwards, backwards] =
        [[&first, &second], [&second, &first]].map(|[a, b]| platform_only(H100, "") + a + b);
    assert_eq!(changes(&[&forwards, POCL], &[POCL, &backwards], &[]), [Value::Null; 0]);
    // 0x40F3 is the device's temperature.
    assert_eq!(
        changes(&[EVERYTHING], &[&with(EVERYTHING, "0x40F3 50000000")], &[]),
        [Value::Null; 0]
    );
}

#[test]
fn an_upgrade_is_changed_values_and_no_removal() {
    let old = with(CLOVER, &text(0x1030, "cl_a cl_b"));
    let new = with(
        CLOVER,
        &[text(0x1030, "cl_c cl_b"), text(0x102B, "renamed"), "0x1002 !-5".into()].concat(),
    );
    let found = changes(&[&old], &[&new], &["--ignore", "name"]);
    let place = json!({ "change": "changed", "subject": "device", "name": "renamed", "old_id": "0:0", "new_id": "0:0" });
    let at_place = |details: Value| {
        Value::Object(
            [&place, &details]
                .into_iter()
                .flat_map(|part| part.as_object().unwrap().clone())
                .collect(),
        )
    };
    let expected = [
        json!({ "key": "max_compute_units", "old": 8, "new_error": "CL_OUT_OF_RESOURCES" }),
        json!({ "key": "extensions", "added": ["cl_c"], "removed": ["cl_a"] }),
    ];
    assert_eq!(found, expected.map(at_place));
}

#[test]
fn what_came_and_went_is_named() {
    let found = changes(&[POCL, H100], &[POCL], &[]);
    let seen: Vec<_> = found
        .iter()
        .map(|change| json!([change["change"], change["subject"], change["old_id"]]))
        .collect();
    assert_eq!(
        json!(seen),
        json!([
            ["removed", "driver", null],
            ["removed", "platform", "1"],
            ["removed", "device", "1:0"]
        ])
    );
}

#[test]
fn any_two_devices_can_be_compared() {
    let machine = Machine::with(&[POCL, H100]);
    let saved = machine.save("r.json", &["--json"]);
    let compare = |new, more: &[&str]| {
        machine.run(
            &[&["diff", &saved, &saved, "--old-device", "0:0", "--new-device", new], more].concat(),
        )
    };
    compare("1:0", &[])
        .exits(1)
        .prints("~ device 0:0 -> 1:0")
        .prints("-> 79.18 GiB")
        .prints("+ cl_khr_pci_bus_info");
    compare("1:0", &["--markdown"]).exits(1).prints("| type | - cpu | + gpu |");
    compare("0:0", &[]).exits(0).prints("No differences.");
    compare("5:0", &[]).exits(2).warns("no device 5:0");
}

#[test]
fn what_a_format_or_a_redaction_loses_is_no_change() {
    let machine = Machine::with(&[H100, INTEL_CPU, POCL, CLOVER, EVERYTHING]);
    let formats: [&[&str]; 11] = [
        &["report"],
        &["--json", "-d", "1", "--prop", "mem"],
        &["clinfo"],
        &["clinfo", "--raw"],
        &["clinfo", "--json"],
        &["clinfo", "-l"],
        &["--json", "-A"],
        &["clinfo", "-a"],
        &["clinfo", "-A", "--raw"],
        &["clinfo", "--null-platform"],
        &["clinfo", "--null-platform", "--raw"],
    ];
    for format in formats {
        let outcome = machine.run(&["diff", &machine.save("old", format)]);
        assert_eq!((&*outcome.stdout, &*outcome.stderr), ("No differences.\n", ""), "{format:?}");
    }
}

#[test]
fn a_kernel_or_a_check_that_changed_is_reported_when_both_ran_it() {
    let (sound, broken) =
        (Machine::with(&[POCL]), Machine::with(&[&with(POCL, "fault build error -11")]));
    let before = sound.save("before", &["doctor", "--json"]);
    let after = broken.save("after", &["report", "--full", "--json"]);
    let change = &sound.run(&["diff", &before, &after, "--json"]).exits(1).json()["changes"][0];
    assert_eq!(json!([change["key"], change["old"]]), json!(["kernel", "passed"]));
    assert!(change["new"].as_str().unwrap().starts_with("failed while building"));
    sound.run(&["diff", &before, &after, "--ignore", "kernel"]).exits(0);
    sound.run(&["diff", &after]).exits(0);

    let mut report = sound.report(&["--from", &after]);
    let first_check = "/platforms/0/devices/0/checks/0";
    assert_eq!(report.pointer(first_check).unwrap()["status"], "skipped");
    let mut save_with = |name, check| {
        *report.pointer_mut(first_check).unwrap() = check;
        sound.write(name, report.to_string())
    };
    let passed = save_with("passed", json!({ "name": "float", "status": "passed" }));
    let failed =
        save_with("failed", json!({ "name": "float", "status": "failed", "reason": "1 is not 2" }));
    sound
        .run(&["diff", &passed, &failed])
        .exits(1)
        .prints("checks.float  passed -> failed: 1 is not 2");
    sound
        .run(&["report", "--from", &failed])
        .prints("| Check | failed the float check: 1 is not 2 |");
}

#[test]
fn a_report_never_differs_from_itself_under_any_selection() {
    let unnamed = with(H100, "0x102B !-30");
    let machine = Machine::with(&[
        &platform_only(CLOVER, ""),
        &(unnamed.clone() + &device_of(&unnamed)),
        POCL,
    ]);
    let saved = machine.save("a.json", &["--json"]);
    for props in [&[][..], &["--prop", "extensions"], &["--prop", "mem"], &["--prop", "vendor"]] {
        for devices in
            [&[][..], &["-d", "0"], &["-d", "1:1"], &["-t", "gpu"], &["--where", "cl_khr_fp64"]]
        {
            let selection = [props, devices].concat();
            let narrowed = machine.save("b.json", &[&["--json"], &selection[..]].concat());
            for arguments in [
                [&["diff", &saved, &saved], &selection[..]].concat(),
                vec!["diff", "--host", &narrowed, &narrowed],
            ] {
                let outcome = machine.run(&[&arguments[..], &["--json"]].concat());
                // Platform 0 has no device, and a platform has no parameter about memory.
                if selection == ["--prop", "mem", "-d", "0"] && arguments[1] == saved {
                    outcome.exits(2).warns("matches nothing");
                    continue;
                }
                assert_eq!(outcome.json()["changes"], json!([]), "{arguments:?}");
            }
        }
    }
}
