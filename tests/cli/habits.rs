//! Tests that clprobe's output suits people's existing habits: the keys that they would guess in
//! `jq`, the labels of clinfo that they `grep` for, and what they look for first in `compare`.

use serde_json::json;

use crate::support::scripts::*;
use crate::support::{Machine, device};

#[test]
fn the_words_of_require_are_keys_of_a_device() {
    let report = Machine::with(&[H100]).report(&[]);
    let gpu = device(&report, "NVIDIA CUDA");
    assert_eq!((&gpu["memory"], &gpu["units"]), (&gpu["global_mem_size"], &json!(132)));
    assert_eq!((&gpu["gpu"], &gpu["sub_groups"]), (&json!(true), &json!(false)));
    assert_eq!(gpu["platform_name"], "NVIDIA CUDA");
}

#[test]
fn fields_as_json_are_flat_and_have_their_keys_as_typed() {
    let arguments = ["--json", "--fields", "id,platform.name,FP64,wavefront_width_amd"];
    assert_eq!(
        Machine::with(&[H100]).run(&arguments).exits(0).json(),
        json!([{ "id": "0:0", "platform.name": "NVIDIA CUDA", "FP64": true, "wavefront_width_amd": null }])
    );
    assert_eq!(Machine::new().run(&arguments).json(), json!([]));
}

#[test]
fn grep_finds_clinfos_labels_with_the_number_of_their_device() {
    let text = Machine::with(&[POCL, H100]).run(&[]).stdout.to_lowercase();
    // The first word of each line that has this label, which is the number of a platform or a
    // device.
    let owners = |label: &str| -> Vec<_> {
        let lines = text.lines().filter(|line| line.contains(&format!("{label}  ")));
        lines.filter_map(|line| line.split(' ').next()).collect()
    };
    assert_eq!(owners("platform name"), ["0", "1"]);
    for label in [
        "device name",
        "device type",
        "device vendor",
        "device version",
        "driver version",
        "max compute units",
        "max clock frequency",
        "max work group size",
        "global memory size",
        "max memory allocation",
    ] {
        assert_eq!(owners(label), ["0:0", "1:0"], "{label}");
    }
}

#[test]
fn clinfos_labels_work_in_fields_and_prop() {
    let machine = Machine::with(&[H100]);
    let fields = machine.run(&["--fields", "Max 2D image size,Unified memory for Host and Device"]);
    assert_eq!(fields.exits(0).stdout, "32768,32768\tfalse\n");
    machine
        .run(&["--prop", "Max size of kernel argument"])
        .exits(0)
        .prints("Max size of arguments");
}

#[test]
fn compare_starts_with_what_could_break_a_program() {
    let text = Machine::with(&[ARC, H100]).run(&["compare"]).exits(0).stdout;
    let lines: Vec<_> = text.lines().take_while(|line| !line.is_empty()).collect();
    assert!(lines[0].contains(" lacks: double precision"), "{text}");
    assert!(lines[1].contains(" lacks: half precision, SPIR-V, sub-groups"), "{text}");
    assert!(lines[1].contains("local memory (48 KiB against 64 KiB)"), "{text}");
    assert!(lines.len() == 2 && !lines.concat().contains("clock"), "{text}");
}

#[test]
fn many_devices_with_extensions_of_their_own_get_one_row_for_those() {
    let devices = (0..300).map(|index| {
        let extensions = [0, 1].map(|nth| format!("cl_acme_{index}_{nth}"));
        json!({ "id": format!("0:{index}"), "kind": "gpu", "extensions": extensions })
    });
    let report = json!({
        "schema_version": 1, "tool": { "name": "clprobe", "version": "0.2.0" },
        "loader": { "status": "ok" }, "drivers": [], "findings": [],
        "platforms": [{ "index": 0, "via": "loader", "devices": devices.collect::<Vec<_>>() }],
    });
    let machine = Machine::bare();
    let file = machine.write("many.json", report.to_string());
    let rows = machine.run(&["compare", "--json", &file]).exits(0).json()["rows"].clone();
    let last = rows.as_array().unwrap().last().unwrap();
    assert_eq!(last["key"], "extensions");
    assert_eq!(last["values"][299], json!(["cl_acme_299_0", "cl_acme_299_1"]));
}
