//! Tests that drivers' answers reach the report unchanged, that only the necessary queries are
//! made, and that every view shows the values safely.

use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, device, problems};

/// `everything.json` need not cover every parameter, because a unit test in `crates/model` decodes
/// each row of the catalogue.
#[test]
fn every_vendors_answers_come_through_a_worker() {
    let expected: Value =
        serde_json::from_str(include_str!("../../fixtures/everything.json")).unwrap();
    let report = Machine::with(&[EVERYTHING]).report(&["--all-props"]);
    let platform = &report["platforms"][0];
    for (object, expected) in
        [(platform, &expected["platform"]), (&platform["devices"][0], &expected["device"])]
    {
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(object.get(key), Some(value), "{key}");
        }
    }
}

#[test]
fn a_real_gpu_has_its_known_values() {
    let report = Machine::with(&[H100]).report(&[]);
    let expected = json!({
        "id": "0:0", "display_name": "NVIDIA H100 80GB HBM3", "kind": "gpu", "opencl_version": "3.0",
        "pci_address": "0000:00:06.0", "type": ["gpu"], "global_mem_size": 85_017_493_504_u64, "platform": 0,
        "max_work_item_sizes": [1024, 1024, 64], "local_mem_type": "local", "numeric_version": "3.0.0",
        "luid_valid": false, "luid": null, "node_mask": null, "board_name_amd": null,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&device(&report, "NVIDIA CUDA")[key], value, "{key}");
    }
}

#[test]
fn a_healthy_machine_has_no_problem_and_the_same_report_each_time() {
    let machine = Machine::with(&CAPTURES.map(|(_, script)| script));
    let first = machine.run(&["--json"]).exits(0);
    assert_eq!((problems(&first.report()), &*first.stderr), (vec![], ""));
    assert_eq!(machine.run(&["--json"]).stdout, first.stdout);
    assert_eq!(
        machine.run(&["--fields", "kind,opencl_version"]).stdout,
        "gpu\t3.0\ncpu\t3.1\ncpu\t3.0\nsoftware\t1.1\ncpu\t3.0\ngpu\t2.0\ngpu\t3.0\ngpu\t3.0\ngpu\t3.0\n"
    );
}

#[test]
fn the_inventory_creates_no_context_and_a_list_asks_only_names() {
    let machine = Machine::with(&[&with(POCL, "log")]);
    machine
        .run(&["--list"])
        .exits(0)
        .prints("Platform #0: Portable Computing Language\n `-- Device #0: ");
    assert_eq!(
        machine
            .logged_steps("a")
            .iter()
            .filter(|(_, step)| step.starts_with("0x1") && step != "0x102b")
            .count(),
        0
    );
    machine.run(&[]).exits(0);
    assert!(machine.logged_steps("a").iter().all(|(_, step)| step != "context"));
}

#[test]
fn what_is_not_advertised_is_asked_only_on_request() {
    // The device answers NVIDIA's query for the warp size, without listing NVIDIA's extension.
    let machine = Machine::with(&[&with(CLOVER, "0x4003 20000000")]);
    let seen = |flags: &[&str]| {
        let report = machine.report(flags);
        let device = device(&report, "Clover");
        (device["warp_size_nv"].as_u64(), device["errors"]["board_name_amd"]["code"].as_i64())
    };
    assert_eq!(
        [seen(&[]), seen(&["-a"]), seen(&["-A"])],
        [(None, None), (Some(32), None), (Some(32), Some(-30))]
    );
}

#[test]
fn a_failed_query_is_one_error_and_hides_nothing() {
    let whole = Machine::with(&[POCL]).report(&[]);
    let report = Machine::with(&[&with(POCL, "0x102F !-5\n0x1002 010203")]).report(&[]);
    let answers = &report["platforms"][0]["devices"][0];
    assert_eq!(answers["errors"]["version"], json!({ "error": "CL_OUT_OF_RESOURCES", "code": -5 }));
    assert_eq!(
        (
            &answers["errors"]["max_compute_units"]["error"],
            &answers["errors"]["max_compute_units"]["bytes"]
        ),
        (&json!("malformed"), &json!("010203"))
    );
    for (key, value) in whole["platforms"][0]["devices"][0].as_object().unwrap() {
        assert!(
            answers[key] == *value
                || ["version", "opencl_version", "max_compute_units", "units", "errors"]
                    .contains(&&**key),
            "{key}"
        );
    }
}

#[test]
fn selecting_never_changes_the_numbers() {
    let machine = Machine::with(&[POCL, &(with(H100, "") + &device_of(CLOVER))]);
    let uuid = machine.run(&["-d", "1:0", "--fields", "uuid"]).stdout.trim().to_uppercase();
    for (selection, ids) in [
        (&["-d", "1"][..], "1:0\n1:1\n"),
        (&["-d", "1:1", "-d", "0:0"], "0:0\n1:1\n"),
        (&["-d", &format!("GPU-{uuid}")], "1:0\n"),
        (&["-d", "00000000:00:06.0"], "1:0\n"),
        (&["-t", "software"], "1:1\n"),
        (&["-d", "1", "--where", "kind!=software"], "1:0\n"),
    ] {
        assert_eq!(
            machine.run(&[selection, &["--fields", "id"]].concat()).exits(0).stdout,
            ids,
            "{selection:?}"
        );
    }
    machine.run(&["-d", "7"]).exits(1).warns("nothing matches");
    machine.run(&["-d", "0", "-d", "7", "-d", "1:9"]).exits(0).warns("matches --device 7, 1:9\n");
    for view in ["--human", "--raw"] {
        machine.run(&[view, "--prop", "no-such-thing"]).exits(1).warns("nothing matches");
    }
    let narrow = machine.report(&["-d", "1:0", "--prop", "Global-Mem-Size"]);
    let device = &narrow["platforms"][0]["devices"][0];
    let has = |key| device.get(key).is_some();
    assert!(
        ["id", "display_name", "kind", "fp64", "global_mem_size", "memory"].into_iter().all(has)
    );
    assert!(!["name", "local_mem_size", "max_compute_units", "units"].into_iter().any(has));
}

#[test]
fn in_a_pipe_each_parameter_is_one_plain_line() {
    let text = Machine::with(&[H100]).run(&[]).exits(0).stdout;
    let line = |label| text.lines().find(|line| line.contains(label)).unwrap();
    assert!(text.replace('é', "").is_ascii() && !text.contains('\x1b'));
    assert!(
        line("Global memory size").ends_with(" 79.18 GiB")
            && line("Max clock").ends_with(" 1980 MHz")
    );
    assert!(text.lines().any(|line| line.starts_with("0:0  Device extensions")
        && line.contains("cl_khr_fp64")
        && line.contains("cl_khr_pci_bus_info")));
    let (_, summary) = text.rsplit_once("== Summary").unwrap();
    assert!(summary.contains("\n0:0  NVIDIA H100 80GB HBM3  gpu"));
}

#[test]
fn a_pipe_gets_colour_only_on_request() {
    let machine = Machine::with(&[POCL]);
    assert!(!machine.run(&["-s"]).exits(0).prints("pthread-").stdout.contains('\x1b'));
    machine.run(&["-s", "--color", "always"]).exits(0).prints("\x1b[1m");
}

#[test]
fn a_drivers_text_never_reaches_the_terminal_as_a_control() {
    let hostile = "a\x1b[2J\u{9b}\x07\r\n\t\u{202e}\"b\\";
    let lines = [0x102B, 0x102C, 0x102D, 0x1030].map(|code| text(code, hostile)).concat();
    let machine =
        Machine::with(&[&(platform_only(POCL, &text(0x902, hostile)) + &device_of(POCL) + &lines)]);
    let views: [&[&str]; 13] = [
        &[],
        &["-s"],
        &["--json"],
        &["--markdown"],
        &["-l"],
        &["--raw"],
        &["--fields", "name"],
        &["doctor"],
        &["test"],
        &["test", "--json"],
        &["require", "kind=gpu"],
        &["clinfo"],
        &["clinfo", "--json"],
    ];
    for view in views {
        let outcome = machine.run(view).exits(i32::from(view.first() == Some(&"require")));
        let printed = outcome.stdout + &outcome.stderr;
        assert!(printed.contains("[2J"), "{view:?} does not show the text");
        assert!(!printed.contains(['\x1b', '\u{9b}', '\x07', '\r', '\t', '\u{202e}']), "{view:?}");
    }
    assert_eq!(machine.report(&[])["platforms"][0]["devices"][0]["name"], hostile);
}

#[test]
fn very_long_text_fits_every_view() {
    let long = |codes: &[u32]| {
        codes.iter().map(|&code| text(code, &"x".repeat(70_000))).collect::<String>()
    };
    let machine = Machine::with(&[&(platform_only(POCL, &long(&[0x902, 0x920]))
        + &device_of(CLOVER)
        + &long(&[0x102B, 0x102D]))]);
    let views: [&[&str]; 5] = [&[], &["--markdown"], &["--raw"], &["doctor"], &["clinfo"]];
    for view in views {
        assert!(machine.run(view).exits(0).stdout.len() > 70_000, "{view:?}");
    }
}
