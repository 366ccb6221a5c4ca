//! Tests of what `doctor -- COMMAND` concludes from the OpenCL calls that its layer records.
//!
//! The command is the test client. Strings such as `"devices=0:gpu check"` are its steps, which
//! `tests/client/main.rs` lists.
//!
//! `doctor` also runs a kernel of its own on each device. A fault that must hit only the client
//! therefore has a condition: either `source=tricky`, or `if=STEP` with a variable that the client
//! sets.

use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, client, finding, problems, says};

const CALL_FAILED: &str = "application-call-failed";
/// The client's steps that prepare to launch a kernel on the second platform's device.
const ON_SECOND: &str = "devices=1:all open=0 build buffer=4096";

/// A CPU as device 0:0, and a GPU with these faults as 1:0.
fn cpu_and_gpu(faults: &str) -> Machine {
    Machine::with(&[POCL, &with(H100, faults)])
}

/// Asserts that `id` is the report's only error or warning, that it has this cause, and that its
/// text contains each of `words`. Returns that finding.
#[track_caller]
fn only_problem<'a>(report: &'a Value, id: &str, cause: &str, words: &[&str]) -> &'a Value {
    assert_eq!(problems(report), [id], "{:#}", report["findings"]);
    let found = finding(report, id);
    assert_eq!(found["cause"], cause, "{found:#}");
    for part in words {
        assert!(says(found, part), "no {part:?} in {found:#}");
    }
    found
}

#[test]
fn a_healthy_programs_work_is_counted() {
    let (machine, steps) = (cpu_and_gpu(""), "devices=*:all open=1 build build launch=64x1200");
    let report = machine.observe_client(steps);
    assert_eq!(problems(&report), [""; 0]);
    let gpu = &report["application"]["calls"]["devices"][1];
    assert_eq!(
        (&gpu["id"], &gpu["builds"], &gpu["launches"]),
        (&json!("1:0"), &json!(2), &json!(1200))
    );
    assert_eq!(report["application"]["view"]["devices"].as_array().unwrap().len(), 2);

    machine
        .run(&["doctor", "--from", "saved.json"])
        .exits(0)
        .prints("listed 2 platforms and 2 devices")
        .prints("used 1:0 (NVIDIA H100 80GB HBM3): built 2 programs, launched 1,200 kernels")
        .prints("No problem found: the program used 1 device.");
}

#[test]
fn a_program_that_got_every_device_is_not_imitated() {
    let machine = Machine::with(&[&with(H100, "log")]);
    let processes = || {
        let ids: std::collections::BTreeSet<_> =
            machine.logged_steps("a").into_iter().map(|(id, _)| id).collect();
        ids.len()
    };
    machine.doctor();
    let for_plain_doctor = processes();
    machine.observe_client("devices=0:all open=0 build launch=64");
    // The log holds both runs of `doctor`, and the client. An imitation would add more workers.
    assert_eq!(processes(), 2 * for_plain_doctor + 1);
}

#[test]
fn identical_cards_are_told_apart() {
    let machine = Machine::with(&[&(H100.to_owned() + &device_of(&another_h100()))]);
    let report = machine.observe_client("devices=0:all open=1 build launch=64");
    let used = &report["application"]["calls"]["devices"][1];
    assert_eq!((&used["id"], &used["launches"]), (&json!("0:1"), &json!(1)));
}

#[test]
fn a_search_on_the_wrong_platform_is_told_where_the_device_is() {
    let report = cpu_and_gpu("").observe_client("devices=0:gpu check");
    let words = ["clGetDeviceIDs", "type GPU", "1:0 (NVIDIA H100", "clprobe run -d 1:0"];
    let found = only_problem(&report, CALL_FAILED, "device-on-other-platform", &words);
    assert_eq!(found["severity"], "error");
}

#[test]
fn a_search_for_a_type_that_nobody_has_says_so() {
    let report = Machine::with(&[POCL]).observe_client("devices=*:gpu check");
    only_problem(&report, CALL_FAILED, "no-device-of-that-type", &["type GPU"]);
}

#[test]
fn giving_up_at_an_empty_platform_is_a_finding_only_if_the_program_fails() {
    let machine = Machine::with(&[&platform_only(CLOVER, ""), H100]);
    let report = machine.observe_client("devices=0:all check");
    only_problem(
        &report,
        CALL_FAILED,
        "empty-platform",
        &["platform Clover", "clprobe run -d 1:0"],
    );

    assert_eq!(problems(&machine.observe_client("devices=0:all")), [""; 0]);
    machine.run(&["doctor", "--from", "saved.json"]).prints(
        "last failed call: clGetDeviceIDs returned CL_DEVICE_NOT_FOUND (-1) on the platform Clover",
    );
}

#[test]
fn a_work_group_that_is_too_large_stands_beside_the_limit() {
    let report = cpu_and_gpu("").observe_client(&format!("{ON_SECOND} launch=2048 check"));
    let words = ["`blur` was launched with 2048 work-items", "allows 1024", "to 1024 or less."];
    let found = only_problem(&report, CALL_FAILED, "work-group-too-large", &words);
    assert_eq!((&found["devices"], &found["basis"]), (&json!(["1:0"]), &json!("observed")));
    let excess = &report["application"]["calls"]["failures"][0]["excess"];
    assert_eq!(excess, &json!({ "limit": "work_group", "requested": 2048, "allowed": 1024 }));
}

#[cfg(target_pointer_width = "64")]
#[test]
fn a_buffer_that_is_too_large_stands_beside_the_limit() {
    let report =
        cpu_and_gpu("").observe_client(&format!("{ON_SECOND} buffer={} check", 40_u64 << 30));
    let words = ["CL_INVALID_BUFFER_SIZE", "a buffer of 40 GiB", "allows 19.79 GiB"];
    only_problem(&report, CALL_FAILED, "buffer-too-large", &words);
}

#[test]
fn any_other_failure_is_explained_by_its_error() {
    let report = cpu_and_gpu("fault finish error -5 if=STEP")
        .observe_client(&format!("{ON_SECOND} launch=64 set=STEP=last finish check"));
    let words = ["clFinish returned CL_OUT_OF_RESOURCES (-5)", "went outside a buffer"];
    only_problem(&report, CALL_FAILED, CALL_FAILED, &words);
}

#[test]
fn a_kernel_that_another_driver_builds_is_blamed_on_the_first() {
    let machine = cpu_and_gpu("fault build error -11 source=tricky");
    let report = machine.observe_client("devices=1:all open=0 build=tricky check");
    let words = ["made-up.bc", "builds on 0:0 (pthread", "clprobe run -d 0:0"];
    only_problem(&report, CALL_FAILED, "driver-rejects-kernel", &words);
}

#[test]
fn a_refused_option_is_named_even_if_another_driver_takes_it() {
    // -43 is CL_INVALID_BUILD_OPTIONS.
    let machine = cpu_and_gpu("fault build error -43 source=tricky");
    let report = machine.observe_client("devices=1:all open=0 build=tricky check");
    only_problem(&report, CALL_FAILED, "kernel-does-not-build", &["build options"]);
}

#[test]
fn a_kernel_that_no_driver_builds_is_blamed_itself_and_stays_out_of_the_report() {
    let steps = "devices=1:all open=0 options=-DKEY=swordfish build=#error~proprietary check";
    let report = cpu_and_gpu("").observe_client(steps);
    let found = only_problem(&report, CALL_FAILED, "kernel-source", &["0:0 (pthread", "either"]);
    assert_eq!(found["basis"], "likely");
    for private in ["proprietary", "swordfish"] {
        assert!(!report.to_string().contains(private), "{private}");
    }
}

#[test]
fn a_kernel_with_one_driver_to_try_is_blamed_on_neither() {
    let report = Machine::with(&[H100]).observe_client("devices=0:all open=0 build=#error check");
    only_problem(&report, CALL_FAILED, "kernel-does-not-build", &["made-up.bc", "--save-kernels"]);
}

#[test]
fn saved_kernels_are_what_test_takes_and_overwrite_nothing() {
    let machine = Machine::with(&[H100]);
    machine.write("out/kernel-1.cl", "mine");
    let steps = [
        "devices=0:all",
        "open=0",
        "build=#error one",
        "build",
        "options=-DN=2",
        "build=#error two",
    ];
    let client = client();
    let outcome =
        machine.run(&[&["doctor", "--save-kernels", "out", "--", &client], &steps[..]].concat());
    outcome.warns("clprobe test --kernel");
    let read =
        |name: &str| std::fs::read_to_string(machine.path(&format!("out/kernel-{name}"))).unwrap();
    let mut saved =
        [2, 3].map(|number| (read(&format!("{number}.cl")), read(&format!("{number}.options"))));
    saved.sort();
    assert_eq!(saved, [("#error one".into(), "".into()), ("#error two".into(), "-DN=2".into())]);
    assert_eq!(read("1.cl"), "mine");
    machine.run(&["test", "--kernel", "out/kernel-2.cl"]).exits(1).prints("made-up.bc");

    let refused =
        machine.run(&["doctor", "--save-kernels", "out/kernel-1.cl", "--", &client, "say=ran"]);
    assert!(!refused.exits(2).warns("cannot save kernels").stderr.contains("ran\n"));
}

#[test]
fn a_compiler_that_ends_the_program_is_named_with_the_call_and_the_driver() {
    for (fault, ending) in [("segfault", "crashed"), ("exit-1", "ended inside")] {
        let machine = cpu_and_gpu(&format!("fault build {fault} source=tricky"));
        let report = machine.observe_client("devices=1:all open=0 build build=tricky");
        let driver = format!("driver is b{}", std::env::consts::DLL_SUFFIX);
        let words = [ending, "clBuildProgram on 1:0", &driver, "builds on 0:0"];
        let found = only_problem(&report, "application-crashed-in-call", "compiler-fault", &words);
        assert_eq!(found["basis"], "observed");
    }
}

#[test]
fn a_crash_in_another_call_names_that_call() {
    let machine = cpu_and_gpu("fault finish segfault if=STEP");
    let report = machine.observe_client(&format!("{ON_SECOND} launch=64 set=STEP=last finish"));
    only_problem(&report, "application-crashed-in-call", "unknown", &["clFinish on 1:0"]);
}

#[test]
fn a_crash_between_calls_blames_no_call() {
    let report = cpu_and_gpu("").observe_client(&format!("{ON_SECOND} launch=64 finish abort"));
    only_problem(&report, "application-failed", "unknown", &["none of its OpenCL calls"]);
}

#[test]
fn work_on_the_cpu_beside_a_gpu_is_a_warning_unless_only_a_cpu_was_asked_for() {
    let (machine, id) = (cpu_and_gpu(""), "application-uses-no-gpu");
    let report = machine.observe_client("devices=*:all open=1 build open=0 build launch=64");
    let found =
        only_problem(&report, id, id, &["only 0:0 (pthread", "GPU 1:0", "clprobe run -d 1:0"]);
    assert_eq!(found["severity"], "warning");

    let report = machine.observe_client("devices=*:cpu open=0 build launch=64");
    assert_eq!((problems(&report), &finding(&report, id)["severity"]), (vec![], &json!("note")));
}

#[test]
fn a_program_that_falls_back_to_the_cpu_is_told_why() {
    let steps = "devices=*:all open=1 build launch=2048 open=0 build launch=2048";
    let report = cpu_and_gpu("").observe_client(steps);
    let found = only_problem(&report, CALL_FAILED, "work-group-too-large", &["gave up on 1:0"]);
    assert_eq!(found["severity"], "warning");
}

#[test]
fn calls_that_fail_in_a_healthy_program_raise_no_alarm() {
    let machine = cpu_and_gpu("");
    for steps in [
        "devices=*:gpu open=0 query=1 build launch=64 query=2",
        // These programs try a faster kernel first, a larger work-group first, or ever larger
        // work-groups.
        "devices=1:all open=0 build=#error build launch=64",
        "devices=1:all open=0 build launch=2048 launch=1024",
        "devices=1:all open=0 build launch=512 launch=1024 launch=2048",
    ] {
        let report = machine.observe_client(steps);
        assert_ne!(report["application"]["calls"]["failures"], json!([]), "{steps}");
        assert_eq!(problems(&report), [""; 0], "{steps}");
    }
}

#[test]
fn a_failure_that_the_program_got_past_does_not_explain_its_exit_code() {
    let machine = cpu_and_gpu("");
    for steps in [
        "devices=*:gpu open=0 build launch=2048 launch=64 exit=3",
        "devices=*:gpu open=0 query=1 build=#error build exit=3",
    ] {
        only_problem(
            &machine.observe_client(steps),
            "application-failed",
            "unknown",
            &["exit code 3"],
        );
    }
}

#[test]
fn a_device_that_is_broken_for_everyone_gets_one_finding() {
    let report =
        cpu_and_gpu("fault build error -11").observe_client("devices=1:all open=0 build check");
    assert_eq!(problems(&report), ["kernel-build-failed"]);
}

#[test]
fn a_variable_that_the_program_sets_itself_is_seen_by_the_layer() {
    let machine = cpu_and_gpu("fault devices error -1 if=CUDA_VISIBLE_DEVICES");
    let report = machine.observe_client("set=CUDA_VISIBLE_DEVICES=none devices=*:gpu check");
    let words = ["did not get 1:0", "CUDA_VISIBLE_DEVICES"];
    let found = only_problem(&report, "application-sees-less", "environment-variable", &words);
    assert_eq!(found["verified"], true);
    assert_eq!(report["application"]["environment"], json!({ "CUDA_VISIBLE_DEVICES": "none" }));
}

#[test]
fn the_layer_asks_a_driver_nothing_that_it_has_no_function_for() {
    // The slot is that of `clGetProgramInfo`, which gives a program's source.
    let report = Machine::with(&[&with(H100, "null-slot 32")])
        .observe_client("devices=0:all open=0 build launch=64");
    assert_eq!((problems(&report), &report["application"]["exit_code"]), (vec![], &json!(0)));
}

#[test]
fn a_loader_without_layers_is_polled_and_the_report_says_so() {
    let machine = Machine::with(&[H100]).without_layers();
    let report = machine.doctor_and_reopen(&["--", &client(), "devices=0:all", "sleep=1500"]);
    let application = &report["application"];
    assert_eq!(application["calls_not_seen"], "its loader does not support layers");
    assert_eq!((problems(&report), application.get("calls")), (vec![], None));
    machine.run(&["doctor", "--from", "saved.json"]).prints("the program would get 1 device");
}

#[test]
fn many_threads_and_a_million_failures_are_counted_in_a_fixed_space() {
    let machine = cpu_and_gpu("");
    let report = machine.observe_client(&format!("{ON_SECOND} threads=300 launch=64x100"));
    assert_eq!(report["application"]["calls"]["devices"][0]["launches"], 30_000);

    let machine = cpu_and_gpu("fault run error -59 if=STEP");
    let report = machine
        .observe_client(&format!("{ON_SECOND} launch=64 set=STEP=last threads=4 launch=64x250000"));
    let failures = report["application"]["calls"]["failures"].as_array().unwrap();
    assert_eq!((failures.len(), &failures[0]["count"]), (1, &json!(1_000_000)));
}

#[test]
fn each_call_goes_back_to_its_own_loader() {
    let machine = cpu_and_gpu("");
    let second = machine.write("bundle/libOpenCL.so.1", std::fs::read(machine.loader()).unwrap());
    let own = machine.library("own", ARC);
    let (set, open) = (format!("set=OCL_ICD_FILENAMES={own}"), format!("loader={second}"));
    let back = format!("loader={}", machine.loader());
    let steps = ["devices=*:all", &set, &open, "devices=*:all", &back, "devices=*:all"];
    let client = client();
    let outcome = machine.run(&[&["doctor", "--json", "--", &client], &steps[..]].concat());
    // Only the second loader has a third platform.
    let lists: Vec<_> = outcome
        .stderr
        .split("platforms: 0")
        .skip(1)
        .map(|listing| listing.matches("devices of").count())
        .collect();
    assert_eq!(lists, [2, 3, 2]);
    assert_eq!(outcome.report()["application"]["calls"]["platforms"].as_array().unwrap().len(), 3);
}

#[test]
fn a_report_with_indexes_that_lead_nowhere_still_opens() {
    let machine = cpu_and_gpu("");
    let mut report = machine.observe_client(&format!("{ON_SECOND} launch=2048 check"));
    let calls = &mut report["application"]["calls"];
    (calls["failures"][0]["device"], calls["devices"][0]["platform"]) = (json!(99), json!(99));
    calls["searches"][0] = json!({ "platform": 99, "found": u64::MAX });
    calls["unfinished"] =
        json!([{ "call": "clFinish\u{1b}[2J", "device": 99, "seconds": u64::MAX }]);
    let shown = machine.run(&["doctor", "--from", &machine.write("odd.json", report.to_string())]);
    assert!(!shown.exits(1).prints("work-group-too-large").stdout.contains('\x1b'));
}

#[test]
fn an_error_that_was_got_past_is_not_blamed_for_a_later_one() {
    let steps = format!("{ON_SECOND} buffer=2000000000 buffer=64 launch=2048 check");
    // The largest buffer is 1 GiB, so that a 32-bit program can ask for more.
    let report = cpu_and_gpu("0x1010 0000004000000000").observe_client(&steps);
    only_problem(&report, CALL_FAILED, "work-group-too-large", &["2048"]);
    assert_eq!(report["application"]["calls"]["failures"][0]["error"], "CL_INVALID_BUFFER_SIZE");
}

#[test]
fn a_failure_before_work_on_another_device_is_not_why_the_program_failed() {
    let steps = "devices=*:all open=1 build launch=2048 open=0 build launch=64 exit=1";
    let report = cpu_and_gpu("").observe_client(steps);
    let found = finding(&report, CALL_FAILED);
    assert!(says(found, "gave up on 1:0") && found["severity"] == "warning", "{found:#}");
}

#[cfg(unix)]
#[test]
fn a_process_that_gave_up_counts_even_if_it_is_not_the_last_or_runs_in_the_background() {
    let (machine, client) = (cpu_and_gpu(""), client());
    for script in [
        format!("{client} {ON_SECOND} launch=2048; {client} devices=0:all"),
        format!("{client} {ON_SECOND} sleep=700 launch=2048 & sleep 0.4"),
    ] {
        machine.run(&["doctor", "--", "sh", "-c", &script]).prints("work-group-too-large");
    }
}
