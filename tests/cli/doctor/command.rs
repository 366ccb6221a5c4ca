//! Tests of `doctor -- COMMAND` and `doctor --pid` on Linux. They check that doctor finds the
//! process that uses OpenCL, and explains why that process gets other devices than clprobe does.
//!
//! doctor learns about a process from its layer, by polling `/proc`, and with `--trace` through
//! `ptrace`. It can then *imitate* the process, by giving a worker the same variables and limits.
//!
//! The command is usually a shell script, in which `$0` is clprobe and `$1` is the test client. `$0
//! -l` serves as an ordinary OpenCL program, since its worker loads the drivers and lists their
//! devices.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{
    Machine, Outcome, client, count_temporary_files, finding, ids, problems, says,
    without_system_call,
};

const CLPROBE: &str = env!("CARGO_BIN_EXE_clprobe");
const SEES_LESS: &str = "application-sees-less";

/// Runs `doctor` on a shell script, and returns the report. In the script, `$0` is clprobe and `$1`
/// is the test client.
#[track_caller]
fn observe(machine: &Machine, script: &str) -> Value {
    machine.doctor_and_reopen(&["--", "sh", "-c", script, CLPROBE, &client()])
}

/// Like [`observe`], with `--trace`. That is needed for a process that loads no layer and ends too
/// soon to be polled.
#[track_caller]
fn trace(machine: &Machine, script: &str) -> Value {
    machine.doctor_and_reopen(&["--trace", "--", "sh", "-c", script, CLPROBE, &client()])
}

#[test]
fn a_program_that_would_get_everything_is_a_problem_only_if_it_failed() {
    let machine = Machine::with(&[POCL, H100]);
    let report = observe(&machine, "$0 -l; exit 7");
    let application = &report["application"];
    assert_eq!(
        (problems(&report), &application["program"], &application["exit_code"]),
        (vec!["application-failed"], &json!("sh"), &json!(7))
    );
    assert_eq!(application["loader"], machine.loader());
    assert_eq!(
        application["drivers"][1],
        json!({ "library": machine.path("drivers/b.so"), "loaded": true })
    );
    machine
        .run(&["doctor", "--", CLPROBE, "-l"])
        .exits(0)
        .prints("listed 2 platforms and 2 devices")
        .warns("Platform #1");
}

#[test]
fn a_failure_that_a_wrapper_hides_is_still_a_problem() {
    let machine = Machine::with(&[POCL]);
    let script = "$1 devices=0:all sleep=1000 exit=1 | cat";
    let verdict = |report: Value| {
        let application = &report["application"];
        assert_eq!(application["exit_code"], 0);
        (problems(&report) == ["application-failed"], application["process_exit_code"].clone())
    };
    assert_eq!(verdict(trace(&machine, script)), (true, json!(1)));

    // Without a tracer, only Linux 6.15 and later tell a process how another process's child
    // exited.
    let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    let numbers: Vec<u32> = release.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    let expected = if numbers >= vec![6, 15] { (true, json!(1)) } else { (false, json!(null)) };
    assert_eq!(verdict(observe(&machine, script)), expected);
}

#[test]
fn a_later_search_for_a_loader_counts_for_more_than_an_earlier_listing() {
    let report = trace(&Machine::with(&[POCL]), "$0 -l; $0 -l --loader libOpenCL.so.7");
    assert_eq!(report["application"]["looked_for"], json!(["libOpenCL.so.7"]));
}

#[test]
fn a_launchers_variable_is_found_and_nothing_else_enters_the_report() {
    let script = with(H100, "fault devices error -1 if=ACME_MODE");
    let temporary = tempfile::tempdir().unwrap();
    let machine = Machine::with(&[POCL, &script]).set("TMPDIR", temporary.path().to_str().unwrap());
    let report = observe(&machine, "API_KEY=hunter2 ACME_MODE=off exec $0 -l --timeout 98765");
    let found = finding(&report, SEES_LESS);
    assert_eq!(
        (&found["devices"], &found["variables"], &found["verified"]),
        (&json!(["1:0"]), &json!(["ACME_MODE"]), &json!(true))
    );
    assert_eq!(report["application"]["environment"], json!({ "ACME_MODE": "(not shown)" }));
    for private in ["hunter2", "API_KEY", "98765"] {
        assert!(!report.to_string().contains(private), "{private}");
    }
    assert_eq!(count_temporary_files(temporary.path()), 0);
}

#[test]
fn a_variable_that_the_launcher_drops_is_found() {
    let script = with(NAVI, "fault devices error -1 unless=RUSTICL_ENABLE");
    let machine = Machine::with(&[&script]).set("RUSTICL_ENABLE", "radeonsi");
    let report = observe(&machine, "unset RUSTICL_ENABLE; $0 -l");
    assert!(says(finding(&report, SEES_LESS), "set RUSTICL_ENABLE=radeonsi"));
}

#[test]
fn a_program_with_more_devices_is_told_of_its_numbers() {
    let machine = Machine::with(&[POCL]);
    let own = machine.library("own", H100);
    let report = observe(&machine, &format!("OCL_ICD_FILENAMES='{own}' $0 -l"));
    assert_eq!(problems(&report), [""; 0]);
    assert!(says(finding(&report, "application-sees-more"), "0:0 (NVIDIA"));
}

#[test]
fn a_program_without_opencl_is_told_what_it_looked_for() {
    let machine = Machine::with(&[POCL]);
    let report = observe(&machine, "$0 --version");
    assert_eq!(
        (problems(&report), &report["application"]["loader"]),
        (vec!["application-loads-no-opencl"], &json!(null))
    );
    assert!(says(finding(&report, "application-loads-no-opencl"), "doctor --trace"));

    let report = trace(&machine, "$0 -l --loader libOpenCL.so.7");
    assert!(says(finding(&report, "application-loads-no-opencl"), "searched for libOpenCL.so.7"));
    machine.run(&["doctor", "--", "no-such-program"]).exits(2).warns("cannot run no-such-program");
}

#[test]
fn a_launcher_that_clears_the_environment_is_seen_through() {
    let script =
        r#"env -i CLPROBE_ROOT="$CLPROBE_ROOT" CUDA_VISIBLE_DEVICES=3 $1 devices=0:all sleep=1000"#;
    let report = observe(&Machine::with(&[POCL]), script);
    assert!(report["application"]["calls_not_seen"].as_str().unwrap().contains("removed"));
    assert_eq!(report["application"]["environment"], json!({ "CUDA_VISIBLE_DEVICES": "3" }));
}

#[test]
fn a_program_that_its_launcher_leaves_behind_is_waited_for() {
    let report = observe(
        &Machine::with(&[POCL]),
        "sh -c 'touch started; sleep 1; $0 -l' $0 & until [ -e started ]; do sleep 0.1; done",
    );
    assert_eq!(
        (problems(&report), report["application"]["view"]["devices"].as_array().map(Vec::len)),
        (vec![], Some(1))
    );
}

#[test]
fn a_forked_child_that_outlives_the_command_is_waited_for() {
    let report = observe(&Machine::with(&[POCL]), "(read -r _ </dev/null; sleep 1; $0 -l) &");
    assert!(report["application"]["view"].is_object());
}

#[test]
fn variables_are_taken_from_the_programs_own_folder() {
    let machine = Machine::with(&[POCL]);
    let report = observe(&machine, "cd etc; OCL_ICD_VENDORS=./OpenCL/vendors $0 -l");
    assert_eq!((problems(&report), &report["application"]["process"]), (vec![], &json!("clprobe")));
}

#[test]
fn a_loader_that_is_gone_afterwards_does_not_hide_the_cause() {
    let machine = Machine::with(&[&with(POCL, "fault devices error -1 if=ACME_MODE")]);
    let script =
        "cp usr/lib/libOpenCL.so.1 .; ACME_MODE=1 $0 -l --loader libOpenCL.so.1; rm libOpenCL.so.1";
    assert!(says(finding(&observe(&machine, script), SEES_LESS), "ACME_MODE"));
}

#[test]
fn a_vendors_folder_that_is_gone_afterwards_is_no_alarm() {
    let script = "cp -r etc/OpenCL/vendors own; OCL_ICD_VENDORS=own $0 -l; rm -r own";
    let report = observe(&Machine::with(&[POCL]), script);
    assert_eq!((problems(&report), report["application"]["view"].is_object()), (vec![], true));

    let report = trace(&Machine::with(&[POCL]).without_layers(), script);
    assert_eq!(
        (problems(&report), &report["application"]["view"]["is_estimate"]),
        (vec![], &json!(true))
    );
}

#[test]
fn a_running_process_is_read_with_its_own_variables() {
    let gpu = with(H100, "fault devices error -1 if=CUDA_VISIBLE_DEVICES");
    let machine = Machine::with(&[
        &gpu,
        &with(POCL, "fault devices print if=STAY\nfault 0x1002 hang if=STAY"),
    ]);
    let mut command = machine.command(&["--driver-output"]);
    let mut child = command
        .env("STAY", "1")
        .env("CUDA_VISIBLE_DEVICES", "")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut printed = BufReader::new(child.stderr.take().unwrap());
    // Wait until the driver prints, which shows that it is loaded. It then hangs in a query.
    printed.fill_buf().unwrap();
    let outcome = machine.run(&["report", "--json", "--pid", &child.id().to_string()]);
    let is_running = child.try_wait().unwrap().is_none();
    child.kill().and_then(|()| child.wait()).unwrap();

    let report = outcome.exits(0).report();
    assert!(is_running);
    assert!(says(finding(&report, SEES_LESS), "CUDA_VISIBLE_DEVICES is \"\""));
    machine
        .run(&["doctor", "--pid", &child.id().to_string()])
        .exits(2)
        .warns("cannot read process");
}

#[test]
fn a_kernel_that_fails_only_for_the_program_is_found() {
    let machine = Machine::with(&[&with(POCL, "fault build error -11 if=ACME_MODE")]);
    let report = observe(&machine, "ACME_MODE=1 $1 devices=0:all open=0 build check");
    assert_eq!(problems(&report), [SEES_LESS]);
    assert_eq!(finding(&report, SEES_LESS)["variables"], json!(["ACME_MODE"]));
    assert_eq!(report["application"]["view"]["fails"][0]["kernel"]["failed_stage"], "build");
}

#[test]
fn a_programs_resource_limit_is_imitated() {
    let machine = Machine::with(&[&with(POCL, "fault devices error -1 limited")]);
    let report = observe(&machine, "ulimit -v 4000000; $0 -l");
    assert_eq!(finding(&report, SEES_LESS)["cause"], "resource-limit");
}

#[test]
fn no_worker_writes_a_file_that_the_programs_variable_names() {
    let driver = with(POCL, "fault devices trace if=POCL_TRACE");
    // With a layer the program is not imitated, and without one it is.
    for has_layer in [true, false] {
        for (is_exported, is_relative) in
            [(false, true), (false, false), (true, true), (true, false)]
        {
            let machine = Machine::with(&[&driver]);
            let mut machine = if has_layer { machine } else { machine.without_layers() };
            let name = if is_relative { "trace".into() } else { machine.path("trace") };
            machine.environment.extend(is_exported.then(|| ("POCL_TRACE".into(), name.clone())));
            let report = trace(&machine, &format!("POCL_TRACE='{name}' $0 -l; echo work >trace"));
            assert_eq!(std::fs::read_to_string(machine.path("trace")).unwrap(), "work\n");
            assert_eq!(
                (problems(&report), report["application"]["calls"].is_object()),
                (vec![], has_layer)
            );
        }
    }
}

#[test]
fn a_worker_that_cannot_be_confined_gets_only_listed_variables() {
    let machine =
        Machine::with(&[&with(POCL, "fault devices trace if=ACME_TRACE")]).without_layers();
    let script = "ACME_TRACE=trace $0 devices=0:all sleep=1000; echo work >trace";
    let mut command = machine.command(&["doctor", "--json", "--", "sh", "-c", script, &client()]);
    let report =
        Outcome::of(without_system_call(libc::SYS_landlock_create_ruleset, &mut command)).report();
    assert_eq!(std::fs::read_to_string(machine.path("trace")).unwrap(), "work\n");
    assert_eq!(finding(&report, "application-not-observed")["severity"], "note");
}

#[test]
fn a_variable_that_the_program_sets_is_polled_where_there_is_no_layer() {
    let machine = Machine::with(&[POCL]).without_layers();
    let steps =
        r#"loader="$CLPROBE_ROOT/usr/lib/libOpenCL.so.1" sleep=100 set=OCL_ICD_VENDORS=/nowhere"#;
    let report = observe(&machine, &format!("$1 {steps} devices=0:all sleep=1000"));
    let reads_memory = cfg!(target_pointer_width = "64");
    assert_eq!(
        report["application"]["changed_variables"] == json!(["OCL_ICD_VENDORS"]),
        reads_memory
    );
    assert_eq!(problems(&report) == [SEES_LESS], reads_memory);
}

#[test]
fn a_crash_in_a_forked_child_is_blamed_on_the_fork() {
    let machine = Machine::with(&[&with(POCL, "fault finish segfault if=STEP")]);
    let report = machine.observe_client("devices=0:all open=0 build fork set=STEP=last finish");
    assert_eq!(finding(&report, "application-crashed-in-call")["cause"], "forked-after-loading");
}

#[test]
fn a_script_that_names_a_missing_loader_is_suspected_of_looking_for_it() {
    let machine = Machine::with(&[POCL]);
    std::fs::remove_file(machine.path("usr/lib/libOpenCL.so")).unwrap();
    let app = machine.write("app", "#!/bin/sh\n# It opens libOpenCL.so.\nexit 1\n");
    std::fs::set_permissions(&app, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let report = machine.doctor_and_reopen(&["--", &app]);
    let found = finding(&report, "application-loads-no-opencl");
    assert_eq!(
        (&found["cause"], &found["basis"]),
        (&json!("loader-link-missing"), &json!("likely"))
    );
}

#[test]
fn a_missing_link_is_a_note() {
    let machine = Machine::with(&[POCL]);
    assert_eq!(ids(&machine.doctor()), [""; 0]);
    std::fs::remove_file(machine.path("usr/lib/libOpenCL.so")).unwrap();
    assert_eq!(finding(&machine.doctor(), "loader-link-missing")["severity"], "note");
}

#[test]
fn a_strangers_fix_becomes_no_command() {
    let machine = Machine::with(&[POCL]);
    let mut report = machine.doctor();
    for fix in [
        json!({ "set": { "LD_PRELOAD": "/tmp/evil.so" } }),
        json!({ "set": { "PROMPT_COMMAND": "reboot" } }),
        json!({ "register_there": ["root::0:0"] }),
    ] {
        let lacks = json!([{ "id": "0:0" }]);
        let view = json!({ "vendors_folder": "/etc/OpenCL/vendors", "lacks": lacks, "causes": [{ "kind": "loader" }], "fix": fix });
        report["application"] = json!({ "program": "a", "view": view });
        let judged = machine.report(&["--from", &machine.write("r.json", report.to_string())]);
        assert_eq!(finding(&judged, SEES_LESS).get("command"), None, "{fix}");
    }
}
