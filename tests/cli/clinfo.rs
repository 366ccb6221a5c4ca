//! Tests of the *drop-in*: `clprobe clinfo`, which takes the flags of the program clinfo and prints
//! its formats.
//!
//! These tests need no clinfo. They cover what cannot be checked by comparing with it, such as the
//! places where clinfo is wrong. `real::clinfo` compares the rest.

use serde_json::json;

use crate::support::scripts::*;
use crate::support::{Machine, Outcome};

#[test]
fn the_programs_name_chooses_the_mode() {
    let machine = Machine::with(&[POCL]);
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for (name, start) in [("clinfo", "Number of platforms"), ("clinfo-raw", "#PLATFORMS")] {
        let link = folder.path().join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
        std::fs::hard_link(env!("CARGO_BIN_EXE_clprobe"), &link).unwrap();
        assert!(Outcome::of(&mut machine.program(&link)).exits(0).stdout.starts_with(start));
    }
}

#[test]
fn flags_and_exit_codes_are_clinfos() {
    let machine = Machine::with(&[POCL]);
    machine
        .run(&["clinfo", "--bogus", "-l"])
        .exits(0)
        .warns("ignoring unknown command-line parameter --bogus")
        .prints("Platform #0");
    for flag in ["-v", "--version", "-h", "-?", "--help"] {
        machine.run(&["clinfo", flag]).exits(0).prints("clinfo version 3.0.25.02.14 (clprobe");
    }
    for wrong in [&["-d", "0"][..], &["-d"], &["--prop"], &["--prop", "a b"]] {
        machine.run(&[&["clinfo"], wrong].concat()).exits(1);
    }
    assert_eq!(machine.run(&["clinfo", "-d9:9"]).exits(0).stdout, "");
    let nothing = Machine::new().run(&["clinfo", "-l"]).exits(0);
    assert_eq!(nothing.stdout + &nothing.stderr, "");
}

#[test]
fn each_mode_asks_only_for_what_it_prints() {
    // The device queries and builds that the first driver gets. Platform queries start with 0x09.
    let asked = |flags: &[&str]| {
        let machine = Machine::with(&[&with(H100, "log"), POCL]);
        machine.run(&[&["clinfo"], flags].concat()).exits(0);
        let mut steps: Vec<_> = machine
            .logged_steps("a")
            .into_iter()
            .map(|(_, step)| step)
            .filter(|step| (step.starts_with("0x") && !step.starts_with("0x09")) || step == "build")
            .collect();
        steps.dedup();
        steps
    };
    assert_eq!(asked(&["-l"]), ["0x102b"]);
    assert_eq!(asked(&["--prop", "warp-size"]), ["0x102f", "0x1030", "0x4003"]);
    assert_eq!(asked(&["-d", "1:0"]), [""; 0]);
    assert!(asked(&["--raw"]).contains(&"build".into()));
}

#[test]
fn json_is_valid_where_clinfos_is_not() {
    let machine = Machine::with(&[
        &with(POCL, "fault devices error -6"),
        &(with(EVERYTHING, "") + &device_of(CLOVER)),
    ]);
    let json =
        |flags: &[&str]| machine.run(&[&["clinfo", "--json"], flags].concat()).exits(0).json();
    assert_eq!(json(&[])["devices"][1]["online"][0]["CL_DEVICE_P2P_DEVICES_AMD"], json!(["1:0"]));
    assert_eq!(json(&["-d", "1:1"])["devices"][0]["online"][0]["CL_DEVICE_TYPE"]["raw"], 2);
    assert_eq!(
        json(&["-l", "-d", "1:0"]),
        json!({ "platforms": ["platform name"], "devices": [{ "online": ["device name"] }] })
    );
}

#[test]
fn what_clinfo_misprints_is_true_here() {
    let high_bus = format!("0x4037 01000000{}c40001", "00".repeat(17));
    let text = Machine::with(&[H100, &with(EVERYTHING, &high_bus)]).run(&["clinfo"]).stdout;
    for (label, value) in [
        ("Device Topology (NV)", "PCI-E, 0000:00:06.0"),
        ("Device Topology (AMD)", "PCI-E, 0000:c4:00.1"),
        ("Device LUID", "0000-000000000000"),
        ("Max planar YUV image size", "3150x3160 pixels"),
        ("P2P devices (AMD)", "[ 1:0 ]"),
    ] {
        let line = text.lines().find_map(|line| line.trim().strip_prefix(label));
        assert_eq!(line.map(str::trim), Some(value));
    }
}

#[test]
fn floating_point_atomics_have_their_local_flags_too() {
    let machine = Machine::with(&[&with(EVERYTHING, "0x4231 0200040000000000")]);
    let raw = machine.run(&["clinfo", "--prop", "single-fp-atomic"]);
    raw.prints("  CL_GLOBAL_FP_ATOMIC_ADD_EXT | CL_LOCAL_FP_ATOMIC_MIN_MAX_EXT\n");
}

#[test]
fn a_query_is_not_made_before_the_revision_that_added_it() {
    for script in [POCL, POCL_6] {
        let report = Machine::with(&[script]).report(&[]);
        assert_eq!(report["platforms"][0]["devices"][0]["errors"], json!({}));
    }
}

#[test]
fn a_broken_driver_costs_only_itself() {
    let outcome =
        Machine::with(&[&with(POCL, "fault platforms abort"), H100]).run(&["clinfo", "-l"]);
    let outcome = outcome.exits(0).warns("loading each driver alone");
    assert_eq!(outcome.stdout, "Platform #0: NVIDIA CUDA\n `-- Device #0: NVIDIA H100 80GB HBM3\n");
    Machine::with(&[&with(POCL, "fault build abort"), H100])
        .run(&["clinfo"])
        .exits(0)
        .prints("<build program : crashed")
        .prints("ICD loader properties");
}

#[test]
fn plain_raw_is_the_drop_ins_without_experiments() {
    let machine = Machine::with(&[POCL, CLOVER]);
    let without_kernel = |text: String| {
        text.lines()
            .filter(|line| !line.contains("CL_KERNEL_"))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let plain = machine.run(&["--raw"]).stdout;
    assert!(!plain.contains("CL_KERNEL_"));
    assert_eq!(without_kernel(plain), without_kernel(machine.run(&["clinfo", "--raw"]).stdout));
    let narrow = ["--raw", "-d", "1:0", "--prop", "global-mem-size"];
    assert_eq!(
        machine.run(&narrow).stdout.split_whitespace().collect::<Vec<_>>(),
        ["[MESA/0]", "CL_DEVICE_GLOBAL_MEM_SIZE", "2147483648"]
    );
}

#[test]
fn offline_devices_in_saved_output_are_not_read_as_real_ones() {
    let script = platform_only(POCL, &text(0x904, "cl_khr_icd cl_amd_offline_devices"))
        + &device_of(POCL)
        + &format!("offline-{}", device_of(H100));
    let machine = Machine::with(&[&script]);
    for format in ["--human", "--raw", "--json"] {
        let output = machine.run(&["clinfo", "--offline", format]).prints("H100").stdout;
        let saved = machine.write("saved", output);
        let kinds = machine.run(&["--from", &saved, "--fields", "kind"]).exits(0);
        assert_eq!((&*kinds.stdout, &*kinds.stderr), ("cpu\n", ""), "{format}");
    }
}
