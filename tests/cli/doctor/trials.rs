//! Tests of doctor's *trials*, the experiments in which it loads drivers again with something
//! changed. Trials confirm a fix before doctor offers it. They also find causes that no table
//! lists, such as an unknown environment variable.
//!
//! The drivers here follow scripts. `support/scripts.rs` lists the codes of the queries in them,
//! such as 0x1002, and `tests/driver/faults.rs` describes the `fault` lines. A driver that crashes
//! or has the fault `print` first prints "last words".

use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, Outcome, finding, problems, says};

/// Asserts that `id` is the machine's only problem, that doctor has verified its fix, and that
/// running the fix leaves no problem. The saved report must also give the same findings.
///
/// Returns the report from before the fix.
#[track_caller]
pub fn assert_verified_fix_cures(mut machine: Machine, id: &str) -> Value {
    let report = machine.doctor();
    assert_eq!(
        (problems(&report), &finding(&report, id)["verified"]),
        (vec![id], &json!(true)),
        "{:#}",
        report["findings"]
    );
    let again = machine
        .run(&["doctor", "--json", "--from", &machine.write("saved.json", report.to_string())])
        .report();
    assert_eq!(again["findings"], report["findings"]);
    machine.apply(finding(&report, id));
    assert_eq!(problems(&machine.doctor()), [""; 0]);
    report
}

#[test]
fn a_healthy_machine_pays_for_no_trial() {
    let rusticl = platform_only(CLOVER, &text(0x902, "rusticl"));
    let machine = Machine::with(&[POCL, &platform_only(CLOVER, ""), &rusticl]);
    machine.install("igdrcl", "");
    assert_eq!(machine.doctor().get("trials"), None);
}

#[test]
fn any_variable_is_found_and_no_other_enters_the_report() {
    for (fault, id) in [
        ("devices error -1", "environment-hides-devices"),
        ("platforms abort", "driver-crashed"),
        ("build error -11", "kernel-build-failed"),
        ("run nothing", "kernel-run-failed"),
    ] {
        // Removing all the variables does not help, because the driver needs `LICENCE_FILE`.
        let script = with(
            H100,
            &format!("fault {fault} if=ACME_MODE\nfault platforms error -1001 unless=LICENCE_FILE"),
        );
        let machine = Machine::with(&[&script, POCL])
            .set("ACME_MODE", "off")
            .set("LICENCE_FILE", "x")
            .set("NVIDIA_API_KEY", "hunter2");
        assert_eq!(machine.report(&[]).get("trials"), None);
        let report = assert_verified_fix_cures(machine, id);
        assert_eq!(finding(&report, id)["command"], "unset ACME_MODE");
        assert_eq!(report["host"]["environment"], json!({ "ACME_MODE": "(not shown)" }));
        assert!(
            !report.to_string().contains("hunter2")
                && !report.to_string().contains("NVIDIA_API_KEY")
        );
    }
}

#[test]
fn variables_that_hide_devices_are_unset() {
    for value in ["/nowhere", "/etc:/usr", ""] {
        assert_verified_fix_cures(
            Machine::with(&[POCL]).set("OCL_ICD_VENDORS", value),
            "environment-hides-devices",
        );
    }
    for (name, driver) in [
        ("CUDA_VISIBLE_DEVICES", "nvidia"),
        ("ROCR_VISIBLE_DEVICES", "amdocl64"),
        ("POCL_DEVICES", "pocl"),
    ] {
        let machine = Machine::with(&[INTEL_CPU]).files(&["dev/kfd", "dev/nvidia0"]).set(name, "");
        machine.install(driver, &with(CLOVER, &format!("fault devices error -1 if={name}")));
        assert_verified_fix_cures(machine, "environment-hides-devices");
    }
}

#[test]
fn a_fix_that_does_not_work_is_not_offered() {
    let machine = Machine::with(&[POCL])
        .gpu("0000:03:00.0", 0x1002, 0x744C, Some("amdgpu"))
        .files(&["dev/kfd"]);
    machine.install("amdocl64", &platform_only(ROCM, "fault devices print"));
    let machine = machine.set("ROCR_VISIBLE_DEVICES", "1");
    assert_eq!(problems(&machine.report(&[])), ["environment-hides-devices"]);
    let report = machine.doctor();
    let finding = finding(&report, "gpu-without-device");
    assert_eq!((problems(&report).len(), finding.get("command")), (1, None));
    let labels: Vec<_> = finding["paragraphs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|paragraph| &paragraph["label"])
        .collect();
    assert_eq!(labels, ["problem", "evidence", "cause", "ruled_out", "next_step"]);
    assert!(says(finding, "last words") && !says(finding, "ROCR_VISIBLE_DEVICES"));
}

#[test]
fn rusticl_is_told_the_name_for_the_gpu() {
    let rusticl = |capture| with(capture, "fault devices error -1 unless=RUSTICL_ENABLE");
    let pci = Machine::with(&[&rusticl(NAVI)]).gpu("0000:04:00.0", 0x1002, 0x744C, Some("amdgpu"));
    let board = Machine::with(&[&rusticl(MALI)]).soc_gpu("panthor");
    for (machine, name) in [(pci, "radeonsi"), (board, "panfrost")] {
        let report = assert_verified_fix_cures(machine, "rusticl-not-enabled");
        assert_eq!(
            finding(&report, "rusticl-not-enabled")["command"],
            format!("export RUSTICL_ENABLE={name}")
        );
    }
    assert_eq!(
        finding(&Machine::with(&[POCL, &rusticl(NAVI)]).doctor(), "rusticl-not-enabled")["severity"],
        "note"
    );
}

#[test]
fn pocl_needs_a_cache_folder() {
    let machine =
        Machine::with(&[&with(POCL, "fault devices error -1 unless=POCL_CACHE_DIR"), H100]);
    let (cache, temporary) = (machine.write("file", "") + "/cache", machine.path(""));
    let machine = machine.set("XDG_CACHE_HOME", &cache).set("TMPDIR", &temporary);
    machine.run(&["require", "kind=cpu"]).exits(3);
    assert_verified_fix_cures(machine, "pocl-cache-unwritable");
}

#[test]
fn a_registration_is_tried_before_it_is_offered() {
    for file in ["libmali.so", "libmali-g610-g6p0.so", "libmali-x11/libmali-g610-g6p0-x11.so"] {
        let machine = Machine::with(&[POCL]).soc_gpu("mali").files(&["dev/mali0"]);
        machine.library_at(&format!("usr/lib/{file}"), &with(MALI, &text(0x902, "ARM Platform")));
        assert_verified_fix_cures(machine, "driver-not-registered");
    }
    assert_verified_fix_cures(
        Machine::with(&[&with(POCL, "fault load segfault"), H100]),
        "driver-crashed",
    );
}

#[test]
fn a_variable_that_only_some_releases_have_is_offered_where_it_works() {
    for (condition, is_offered) in [("unless=ROC_ENABLE_PRE_VEGA", true), ("", false)] {
        let machine = Machine::with(&[POCL])
            .gpu("0000:03:00.0", 0x1002, 0x67DF, Some("amdgpu"))
            .files(&["dev/kfd"]);
        machine.install("amdocl64", &with(ROCM, &format!("fault devices error -1 {condition}")));
        let report = machine.doctor();
        let finding = finding(&report, "gpu-without-device");
        assert_eq!(
            (&finding["cause"], says(finding, "ROC_ENABLE_PRE_VEGA")),
            (&json!("gpu-too-old"), is_offered)
        );
    }
}

#[test]
fn a_node_that_fails_to_open_gives_its_error() {
    let machine = Machine::with(&[POCL])
        .gpu("0000:03:00.0", 0x1002, 0x744C, Some("amdgpu"))
        .files(&["dev/kfd/a folder"]);
    machine.install("amdocl64", &platform_only(ROCM, ""));
    let report = machine.doctor();
    assert_eq!(problems(&report), ["device-node-denied"]);
    assert!(says(finding(&report, "device-node-denied"), "Is a directory"));
}

#[test]
fn an_idle_rusticl_is_no_second_cause() {
    let machine = Machine::with(&[&platform_only(CLOVER, &text(0x902, "rusticl"))])
        .set("POCL_DEVICES", "none");
    machine.install("pocl", &with(POCL, "fault devices error -1 if=POCL_DEVICES"));
    machine.run(&["require"]).exits(1);
    assert_verified_fix_cures(machine, "environment-hides-devices");
}

#[test]
fn a_variable_is_found_behind_a_crash_in_listing_devices() {
    let machine = Machine::with(&[&with(POCL, "fault devices segfault if=SPOILER")]);
    let report = assert_verified_fix_cures(machine.set("SPOILER", "1"), "driver-crashed");
    assert_eq!(finding(&report, "driver-crashed")["basis"], "tried");
}

#[test]
fn a_crash_in_a_later_query_rules_nothing_out() {
    let report = Machine::with(&[&with(POCL, "fault 0x1002 segfault")]).doctor();
    assert_eq!(
        (&finding(&report, "driver-crashed")["cause"], report.get("trials")),
        (&json!("unknown"), None)
    );
}

#[test]
fn a_cache_that_still_holds_the_kernel_does_not_make_a_variable_guilty() {
    let script =
        with(POCL, "fault run nothing if=MOVED_CACHE\nfault run nothing if=POCL_KERNEL_CACHE");
    let report = Machine::with(&[&script]).set("MOVED_CACHE", "1").doctor();
    assert_eq!(finding(&report, "kernel-run-failed")["cause"], "unknown");
}

#[test]
fn a_damaged_cache_is_found_by_trying_without_it() {
    let machine = Machine::with(&[&with(POCL, "fault run nothing unless=POCL_KERNEL_CACHE")]);
    let report = assert_verified_fix_cures(machine, "kernel-run-failed");
    assert_eq!(finding(&report, "kernel-run-failed")["cause"], "cache-corrupt");
}

#[test]
fn a_driver_that_fails_at_every_other_start_blames_no_variable() {
    let machine =
        Machine::with(&[&with(POCL, "fault run nothing every=2")]).set("TOKEN", "hunter2");
    let report = machine.doctor();
    let found = finding(&report, "kernel-run-failed");
    assert_eq!((&found["cause"], found.get("variables")), (&json!("intermittent"), None));
    assert!(!report.to_string().contains("TOKEN"));
}

#[test]
fn a_fix_that_times_out_is_still_offered_and_not_ruled_out() {
    let script = with(NAVI, "fault devices error -1 unless=RUSTICL_ENABLE\nfault devices hang");
    let machine = Machine::with(&[&script]).gpu("0000:04:00.0", 0x1002, 0x744C, Some("amdgpu"));
    let report = machine.run(&["doctor", "--json", "--timeout", "2"]).report();
    let found = finding(&report, "rusticl-not-enabled");
    assert_eq!((&found["basis"], found.get("verified")), (&json!("likely"), None));
    assert_eq!(report["trials"][0]["outcome"], "no_answer");
}

#[test]
fn a_value_that_the_driver_repeats_is_kept_out_of_the_report() {
    let machine = Machine::with(&[&with(POCL, "fault build echo if=ACME_FLAGS")])
        .set("ACME_FLAGS", "-DKEY=hunter2");
    for command in [&["report", "--json"][..], &["doctor"], &["test", "--json"]] {
        let outcome = machine.run(command).prints("$ACME_FLAGS");
        assert!(!outcome.stdout.contains("hunter2"), "{command:?}");
    }
}

#[test]
fn a_resource_limit_is_raised_in_a_worker() {
    let machine = Machine::with(&[&with(POCL, "fault devices error -1 limited")]);
    std::fs::create_dir(machine.path("proc")).unwrap();
    std::os::unix::fs::symlink("/proc/self", machine.path("proc/self")).unwrap();
    let mut command = machine.program("bash");
    command.args([
        "-c",
        r#"ulimit -S -v 4000000; exec "$0" doctor --json"#,
        env!("CARGO_BIN_EXE_clprobe"),
    ]);
    let report = Outcome::of(&mut command).report();
    let found = finding(&report, "environment-hides-devices");
    assert_eq!((&found["cause"], &found["verified"]), (&json!("resource-limit"), &json!(true)));
}

#[test]
fn a_driver_that_has_moved_is_found_and_registered_again() {
    let machine = Machine::new();
    machine.register("acme", &machine.path("opt/acme-1/lib/libacme.so"));
    machine.library_at("opt/acme-2/lib/libacme.so", H100);
    assert_verified_fix_cures(machine, "driver-library-missing");
}

#[test]
fn the_kernels_settings_its_log_and_the_package_are_read() {
    let machine = Machine::new().gpu("0000:03:00.0", 0x1002, 0x744C, None);
    machine.install("amdocl64", "");
    machine.write("proc/cmdline", "root=/dev/private quiet\n");
    machine.write("etc/modprobe.d/a.conf", "# blacklist i915\r\nblacklist amdgpu\r\n");
    machine.write("dev/kmsg", "3,1,5,-;usb 1-1: private error\n3,2,9,-;amdgpu: probe failed\n");
    machine.write("var/lib/dpkg/info/rocm:amd64.list", "/drivers/amdocl64.so\n");
    machine.write("var/lib/dpkg/status", "Package: a\nVersion: 1\n\nPackage: rocm\nVersion: 5.7\n");
    let report = machine.doctor();
    assert_eq!(finding(&report, "gpu-without-device")["cause"], "kernel-driver-blocked");
    assert_eq!(report["host"]["kernel_log"], json!(["amdgpu: probe failed"]));
    assert_eq!(report["drivers"][0]["package"], "rocm 5.7");
    assert!(!report.to_string().contains("private"));
}
