//! Tests that a word which clprobe shows, such as a label or a column's heading, can be typed back
//! into `--fields`, `--prop`, `require` and `explain`, and means the same there.

use serde_json::json;

use crate::support::Machine;
use crate::support::scripts::*;

/// The output of `--fields`: one string for each device, with spaces in place of tabs.
fn fields(machine: &Machine, keys: &str) -> Vec<String> {
    let text = machine.run(&["--fields", keys]).exits(0).stdout;
    text.lines().map(|line| line.replace('\t', " ")).collect()
}

#[test]
fn a_capability_is_known_for_every_opencl_version() {
    let machine = Machine::with(&[H100, ARC, MALI, CLOVER, &with(POCL, "0x1016 !-5")]);
    let expected = [
        "true false true true false",
        "false true true true true",
        "false true true false true",
        "true true true false true",
        "true false  true false",
    ];
    assert_eq!(fields(&machine, "fp64,fp16,images,svm,spirv"), expected);
}

#[test]
fn a_capability_that_is_not_known_is_absent_from_the_json() {
    let report = Machine::with(&[&with(POCL, "0x1016 !-5")]).report(&[]);
    let device = &report["platforms"][0]["devices"][0];
    assert_eq!((device.get("images"), &device["fp64"]), (None, &json!(true)));
}

#[test]
fn the_summarys_columns_are_keys() {
    let machine = Machine::with(&[POCL, H100]);
    assert_eq!(fields(&machine, "best,gpu,memory,units")[1], "true true 85017493504 132");
    assert_eq!(machine.run(&["require", "gpu", "fp64", "memory>=8GB"]).exits(0).stdout, "1:0\n");
}

#[test]
fn an_extension_is_a_field() {
    let machine = Machine::with(&[H100, ARC]);
    assert_eq!(fields(&machine, "cl_khr_fp16,__opencl_c_fp64"), ["false true", "true false"]);
}

#[test]
fn every_label_of_the_brief_view_is_a_key_and_a_prop() {
    let machine = Machine::with(&[ARC]);
    let saved = machine.save("saved.json", &["--json"]);
    let table = machine.run(&["compare", "--brief", "--json", &saved]).json();
    for row in table["rows"].as_array().unwrap() {
        for word in ["key", "label"].map(|key| row[key].as_str().unwrap()) {
            machine.run(&["--from", &saved, "--fields", word]).exits(0);
            machine.run(&["explain", word]).exits(0);
        }
        machine.run(&["--from", &saved, "--prop", row["label"].as_str().unwrap()]).exits(0);
    }
}

#[test]
fn a_device_is_selected_by_its_name_or_its_platforms() {
    let machine = Machine::with(&[&with(H100, &text(0x102B, "GeForce RTX 4090")), NAVI, POCL]);
    for (word, ids) in [("4090", "0:0\n"), ("RUSTICL", "1:0\n"), ("2", "2:0\n")] {
        assert_eq!(machine.run(&["-d", word, "--fields", "id"]).exits(0).stdout, ids);
    }
}

#[test]
fn a_short_view_as_json_holds_only_what_it_shows_and_opens_again() {
    let machine = Machine::with(&[H100, ARC]);
    for (view, has_clock) in [("--brief", true), ("--summary", false)] {
        let report = machine.report(&[view]);
        let device = &report["platforms"][0]["devices"][0];
        assert_eq!(report["selection"]["view"], view[2..]);
        assert_eq!(
            (device.get("extensions"), device.get("max_clock_frequency").is_some()),
            (None, has_clock)
        );
        let saved = machine.write("short.json", report.to_string());
        assert_eq!(machine.run(&[view, "--from", &saved]).stdout, machine.run(&[view]).stdout);
        machine.run(&["diff", &saved]).exits(0);
    }
}

#[test]
fn the_headings_device_and_platform_are_conditions() {
    let machine = Machine::with(&[POCL, H100]);
    for condition in ["Device~h100", "Platform~cuda", "platform=1"] {
        assert_eq!(machine.run(&["require", condition]).exits(0).stdout, "1:0\n", "{condition}");
    }
}

#[test]
fn an_opencl_2_device_has_what_only_opencl_3_can_be_asked_about() {
    let machine = Machine::with(&[ROCM, CLOVER, MALI]);
    assert_eq!(fields(&machine, "pipes"), ["true", "false", "false"]);
}

#[test]
fn an_ability_that_the_screen_calls_absent_is_a_condition_for_every_opencl_version() {
    let machine = Machine::with(&[H100, ROCM, ARC, POCL]);
    for (condition, devices) in [
        ("Sub-groups", "1:0 2:0"),
        ("Sub-groups=no", "0:0 3:0"),
        ("not:sub_groups", "0:0 3:0"),
        ("sub_groups>=64", "2:0"),
        ("Sub-devices", "3:0"),
        ("Device enqueue", "1:0"),
        ("Device enqueue=supported", "1:0"),
    ] {
        let found = machine.run(&["require", condition]).exits(0).stdout;
        assert_eq!(found.trim().replace('\n', " "), devices, "{condition}");
    }
}

#[test]
fn a_size_that_fails_only_by_its_rounding_says_so() {
    Machine::with(&[H100]).run(&["require", "memory>=79.18GiB"]).warns("(just under 79.18 GiB)");
}

#[test]
fn a_misspelt_extension_as_a_field_gets_a_warning() {
    Machine::with(&[H100]).run(&["--fields", "cl_khr_fp46"]).warns("`cl_khr_fp64`");
}

#[test]
fn a_short_view_of_no_device_is_no_selection() {
    let machine = Machine::new();
    let saved = machine.save("short.json", &["--json", "-s"]);
    machine.run(&["-s", "--from", &saved]).prints("No OpenCL device was found");
}
