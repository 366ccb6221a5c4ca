//! Tests of what a new user meets first: the summary, the tables, `--prop`, `help`, and the hints
//! that follow a misspelt word or a selection that matches nothing. One test covers the `host.`
//! keys.

use serde_json::json;

use crate::support::Machine;
use crate::support::scripts::*;

/// The rest of the first line that starts with `label`, with runs of spaces collapsed. A device's
/// number may come before the label.
#[track_caller]
fn text_after(label: &str, text: &str) -> String {
    let is_in_number = |c: char| c.is_ascii_digit() || c == ':' || c == ' ';
    let line = text.lines().find_map(|line| {
        line.strip_prefix(label).or(line.trim_start_matches(is_in_number).strip_prefix(label))
    });
    let line = line.unwrap_or_else(|| panic!("no {label} in:\n{text}"));
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_prop_goes_by_names_before_labels() {
    let machine = Machine::with(&[ARC]);
    let saved = machine.save("saved.json", &["--json"]);
    let keys = |pattern| {
        let report = machine.report(&["--from", &saved, "--prop", pattern]);
        let device = report["platforms"][0]["devices"][0].as_object().unwrap().clone();
        device.keys().filter(|key| key.contains("max_")).cloned().collect::<Vec<_>>()
    };
    assert_eq!(keys("Max allocation"), ["max_mem_alloc_size"]);
    // "Max work-items per dimension" has this in its label only, and scripts rely on the names.
    assert_eq!(keys("dimension"), ["max_work_item_dimensions"]);
    machine.run(&["--raw", "--prop", "max clock"]).prints("CL_DEVICE_MAX_CLOCK_FREQUENCY");
}

#[test]
fn a_capability_that_is_lacking_has_a_row_unless_other_rows_were_asked_for() {
    let machine = Machine::with(&[H100, MALI]);
    let tables = machine.run(&[]).stdout;
    for label in ["Half precision", "SPIR-V"] {
        assert_eq!(text_after(label, &tables), "no");
    }
    assert_eq!(text_after("Shared virtual memory", &machine.run(&["-d", "1"]).stdout), "no");
    assert!(!machine.run(&["--prop", "extensions"]).stdout.contains("Half precision"));
    let arc = Machine::with(&[ARC]).run(&[]).prints("profiling_enable, default capabilities)");
    assert_eq!(text_after("Double precision", &arc.stdout), "no");
}

#[test]
fn the_summary_names_platforms_and_gives_the_verdicts() {
    let unavailable = with(H100, "0x1027 00000000");
    let machine = Machine::with(&[POCL, POCL_6, &unavailable]);
    let text = machine.run(&["-s"]).prints("No GPU device is usable.").stdout;
    assert!(text_after("0:0", &text).ends_with("Portable Computing Language best"), "{text}");
    assert!(text_after("1:0", &text).ends_with("same as 0:0"), "{text}");
    assert!(text_after("2:0", &text).ends_with("NVIDIA CUDA unusable"), "{text}");
    assert!(!text.contains("Next:"));

    // A selection shows only part of the machine, so its summary must not say what the machine
    // lacks.
    let part = machine.run(&["-s", "-d", "0"]).stdout;
    assert!(!part.contains("GPU device"), "{part}");
    Machine::with(&[POCL]).run(&["-s"]).prints("There is no GPU device.");
    assert!(!Machine::with(&[H100]).run(&["-s"]).stdout.contains("CPU"));
}

#[test]
fn a_suggestion_is_made_only_when_it_is_close() {
    for (words, suggestion) in [
        ("--fields globl_mem_size", Some("global_mem_size")),
        ("--fields host.kernal", Some("host.kernel")),
        ("--fields wibble", None),
        ("require cl_khr_fp46", Some("cl_khr_fp64")),
        ("require not:cl_khr_gl_shareing", Some("cl_khr_gl_sharing")),
        ("--where extensions=cl_khr_fp46", Some("cl_khr_fp64")),
        ("require cl_khr_fp16", None),
        ("require cl_acme_teleport", None),
        ("--prop globl_mem_size", Some("global_mem_size")),
        ("explain CL_OUT_OF_RESORCES", Some("CL_OUT_OF_RESOURCES")),
        ("explain -77", None),
    ] {
        let said = Machine::with(&[POCL]).run(&words.split(' ').collect::<Vec<_>>()).stderr;
        let made = said.split_once("did you mean `").and_then(|(_, rest)| rest.split('`').next());
        assert_eq!(made, suggestion, "{words}");
    }
}

#[test]
fn nothing_matches_says_what_there_is() {
    let machine = Machine::with(&[POCL, H100]);
    machine.run(&["--where", "max_compute_units>200"]).exits(1).warns("There are 2 devices").warns(
        "1:0 (NVIDIA H100 80GB HBM3): gpu; at 0000:00:06.0; does not meet max_compute_units>200: its max_compute_units is 132",
    );
    machine.run(&["--prop", "Half precision"]).exits(1).warns("half_fp_config, for which there");
    let redacted = machine.run(&["--redact", "--where", "uuid~none"]).exits(1).stderr;
    let uuid = machine.run(&["-d", "1", "--fields", "uuid"]).stdout;
    assert!(redacted.contains("uuid is") && !redacted.contains(uuid.trim()), "{redacted}");
}

#[test]
fn host_keys_work_in_fields_and_conditions() {
    let machine = Machine::with(&[POCL]);
    let mut report = machine.report(&[]);
    report["host"] = json!({
        "name": "node7", "os": "linux", "kernel": "6.1.0-18-amd64", "privileged": false,
        "gpus": [{ "vendor_id": 0x10DE, "device_id": 1 }, { "vendor_id": 0x8086, "device_id": 2 }],
        "nvidia": { "version": "550.54.14" }, "environment": { "CUDA_VISIBLE_DEVICES": "0,1" },
    });
    let saved = machine.write("saved.json", report.to_string());
    let keys = "host.name,host.nvidia.version,host.gpus.device_id,host.cpu,host.environment";
    assert_eq!(
        machine.run(&["--from", &saved, "--fields", keys]).exits(0).stdout,
        "node7\t550.54.14\t1,2\t\tCUDA_VISIBLE_DEVICES=0,1\n"
    );
    for (condition, exit) in [
        ("host.name=NODE7", 0),
        ("host.kernel>=5.15", 0),
        ("host.kernel>=6.10", 1),
        ("host.nvidia.version<560", 0),
        ("host.gpus.vendor_id=0x8086", 0),
        ("host.privileged", 1),
        ("not:host.sandbox=container", 0),
        ("host.environment.CUDA_VISIBLE_DEVICES=0,1", 0),
        ("host.os=linuks", 2),
    ] {
        assert_eq!(
            machine.run(&["-l", "--from", &saved, "--where", condition]).code,
            exit,
            "{condition}"
        );
    }
    let dump = machine.save("clinfo.txt", &["clinfo"]);
    machine.run(&["require", "--from", &dump, "not:host.os=linux"]).exits(1).warns("does not say");
}

#[test]
fn help_is_also_a_command() {
    let machine = Machine::bare();
    assert_eq!(machine.run(&["help"]).exits(0).stdout, machine.run(&["--help"]).stdout);
    machine.run(&["help", "require"]).exits(0).prints("--best");
    machine.run(&["help", "clinfo"]).exits(0).prints("--null-platform");
}
