//! Tests that `--from` makes sense of clinfo's output after it was filtered with `grep`, wrapped or
//! cut short, or when it ends in an error. clprobe must keep what the text still shows, and invent
//! nothing.

use serde_json::{Value, json};

use super::pastes::*;
use crate::support::scripts::*;
use crate::support::{Machine, finding, problems};

fn grep(text: &str, part: &str) -> String {
    text.split_inclusive('\n').filter(|line| line.contains(part)).collect()
}

#[test]
fn output_that_went_through_grep_keeps_its_devices_and_gains_none() {
    let fields = |text: &str, keys| open(text, &["--fields", keys]).exits(0).stdout;
    let names = include_str!("../../fixtures/pastes/grep-names.txt");
    assert_eq!(fields(names, "id,platform.name,name"), "0:0\tAcme CL\tAcme GPU\n");
    assert_eq!(read(names)["platforms"].as_array().unwrap().len(), 1);
    let prop = include_str!("../../fixtures/pastes/raw-prop.txt");
    assert_eq!(fields(prop, "id,max_compute_units"), "0:0\t8\n");

    let empty = platform_only(CLOVER, "");
    let machine = Machine::with(&[&(with(H100, "") + &device_of(H100)), &empty, POCL]);
    let [human, raw, list] = [2, 3, 5].map(|format| machine.run(FORMATS[format]).stdout);
    let collapsed =
        map_lines(&human, |_, line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    for (text, part, keys) in [
        (&human, " Name ", "id,platform.name,name"),
        (&collapsed, " Name ", "id,platform.name,name"),
        (&human, "Device Name", "name"),
        (&human, "Max compute units", "max_compute_units"),
        (&human, "Version", "driver_version,version"),
        (&raw, "_NAME", "id,platform.name,name"),
        (&raw, "CL_DEVICE_GLOBAL_MEM_SIZE", "global_mem_size"),
        (&list, "Device", "name"),
    ] {
        assert_eq!(
            fields(&grep(text, part), keys),
            machine.run(&["--fields", keys]).stdout,
            "{part}"
        );
    }
    assert_eq!(
        read_allowing_warnings(&grep(&human, "Platform Name"))["platforms"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    let flags = read_allowing_warnings(&grep(&human, "upport"));
    assert_eq!(flags["platforms"][0]["devices"][0]["double_fp_config"], Value::Null);
}

/// Like [`read`], but allows warnings on standard error.
fn read_allowing_warnings(text: &str) -> Value {
    open(text, &["--json"]).exits(0).json()
}

#[test]
fn output_that_ends_in_an_error_or_lost_its_start_still_shows_that_there_is_no_device() {
    let amd = include_str!("../../fixtures/pastes/amd-no-device.txt");
    for paste in [
        amd,
        &amd.replace("(-1)", "(-6)"),
        &amd.replace("ERROR: clGetDeviceIDs(-1)", "Segmentation fault (core dumped)"),
        "$ clinfo\nERROR: clGetPlatformIDs(-1001)\n",
        "<main:2666: number of platforms : error -6>\n",
        include_str!("../../fixtures/pastes/first-line-lost.txt"),
        "$ clinfoNumber of platforms 0\n",
    ] {
        let report = open(paste, &["doctor", "--json"]).exits(1).report();
        assert_eq!(problems(&report), ["no-devices"], "{paste}");
    }
}

#[test]
fn wrapped_lines_are_joined_again() {
    let machine = Machine::with(&[ARC, H100]);
    let at_edge = |text: &str, width| {
        map_lines(text, |_, line| {
            let chars: Vec<char> = line.chars().collect();
            chars.chunks(width).map(String::from_iter).collect::<Vec<_>>().join("\n")
        })
    };
    for format in [&["clinfo"][..], &["clinfo", "--raw"], &["--markdown"]] {
        let clean = machine.run(format).stdout;
        for width in [80, 120] {
            assert!(read(&at_edge(&clean, width)) == read(&clean), "{format:?} at {width}");
        }
    }
    let clean = machine.run(&["clinfo"]).stdout;
    let wrapped = read_allowing_warnings(&map_lines(&clean, |_, line| textwrap::fill(line, 76)));
    for key in ["extensions", "extensions_with_version", "opencl_c_features"] {
        let of = |report: &Value| report["platforms"][0]["devices"][0][key].clone();
        assert_eq!(of(&wrapped), of(&read(&clean)), "{key}");
    }
    assert_eq!(read(&CLEAN.replace("cl_khr_fp64", "cl_khr_f\np64")), read(CLEAN));
}

#[test]
fn a_list_that_was_cut_is_unknown() {
    let up_to = |end: &str| CLEAN[..CLEAN.find(end).unwrap()].to_owned();
    for paste in [
        CLEAN.replace("cl_khr_fp64", "..."),
        CLEAN.replace("cl_khr_fp64", "cl_khr_fp>"),
        CLEAN.replace("cl_khr_fp64", "cl_khr_f"),
        CLEAN.replace("cl_khr_fp64", "cl_"),
        up_to("p64"),
    ] {
        let report = read_allowing_warnings(&paste);
        let device = &report["platforms"][0]["devices"][0];
        assert_eq!(
            json!([device["max_compute_units"], device["extensions"]]),
            json!([8, null]),
            "{paste}"
        );
    }
}

#[test]
fn a_build_log_is_kept_and_names_the_cause() {
    let failure = "=== CL_PROGRAM_BUILD_LOG ===\nfatal error: cannot open file '/usr/lib/clc/a.bc'\n  \
        Preferred work group size multiple (kernel)     <getWGsizes:1504: create kernel : error -46>\n";
    let report =
        read(&CLEAN.replace("  Device Extensions", &format!("{failure}  Device Extensions")));
    assert_eq!(
        report["platforms"][0]["devices"][0]["kernel"]["build_log"],
        "fatal error: cannot open file '/usr/lib/clc/a.bc'"
    );
    assert_eq!(finding(&report, "kernel-build-failed")["cause"], "libclc-missing");
}

#[test]
fn any_line_with_which_clinfo_gives_up_is_evidence() {
    let amd = "Number of platforms: 1\n  Platform Name: A\n  Platform Name: A\n\
        Number of devices: 1\n  Device Type: CL_DEVICE_TYPE_GPU\n";
    let within_device = &CLEAN[..CLEAN.find("  Device Extensions").unwrap()];
    let abort =
        "Abort was called at 38 line in file:\n./built_ins/built_ins.cpp\nAborted (core dumped)\n";
    for (paste, id, cause) in [
        (format!("{amd}ERROR: clBuildProgram(-11)\n"), "kernel-build-failed", "unknown"),
        (format!("{amd}ERROR: clCreateContext(-6)\n"), "kernel-run-failed", "unknown"),
        (format!("{amd}ERROR: clGetDeviceInfo(-30)\n"), "device-unusable", "unknown"),
        (format!("{within_device}Segmentation fault\n"), "device-unusable", "unknown"),
        (format!("{CLEAN}Bus error\n"), "driver-crashed", "unknown"),
        (format!("$ clinfo\n{abort}"), "driver-crashed", "library-mismatch"),
    ] {
        let report = open(&paste, &["doctor", "--json"]).exits(1).report();
        assert_eq!(
            (problems(&report), &finding(&report, id)["cause"]),
            (vec![id], &json!(cause)),
            "{paste}"
        );
    }
}

#[test]
fn a_list_of_versions_with_a_gap_is_absent() {
    let row =
        "  Device OpenCL C features                        __opencl_c_int64   0xc00000 (3.0.0)\n";
    for (gap, length) in [("", Some(1)), ("....\n", None), ("[snip]\n", None)] {
        let report = read_allowing_warnings(
            &CLEAN.replace("  Device Type", &format!("{row}{gap}  Device Type")),
        );
        let features = &report["platforms"][0]["devices"][0]["opencl_c_features"];
        assert_eq!(features.as_array().map(Vec::len), length, "{gap}");
    }
}

#[test]
fn a_short_list_is_complete_unless_a_line_is_seen_to_be_missing() {
    for (list, is_complete) in [
        ("Platform #0: A\n `-- Device #0: B\n", true),
        ("Platform #0: A\n +-- Device #0: B\n", false),
        ("Platform #1: A\n `-- Device #0: B\n", false),
        (" `-- Device #0: B\n", false),
        ("Platform #0: A\n", false),
    ] {
        assert_eq!(read(list)["imported"]["complete"], is_complete, "{list}");
    }
}
