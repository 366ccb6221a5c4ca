//! `doctor` on one program. The program is clprobe's own listing, whose worker is any OpenCL client.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, Outcome, finding, ids, problems, refusing, says};

const CLPROBE: &str = env!("CARGO_BIN_EXE_clprobe");
const SEES_LESS: &str = "application-sees-less";

/// The report on a shell script, in which `$0` is clprobe.
#[track_caller]
fn observe(machine: &Machine, script: &str) -> Value {
    let outcome = machine.run(&["doctor", "--json", "--", "sh", "-c", script, CLPROBE]);
    let report = outcome.report();
    let again =
        machine.run(&["doctor", "--json", "--from", &machine.write("saved.json", &outcome.stdout)]);
    assert_eq!((again.code, &again.report()), (outcome.code, &report));
    report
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
        .prints("would get 2 devices")
        .warns("Platform #1");
}

#[test]
fn a_failure_that_a_wrapper_hides_is_still_a_problem() {
    let machine = Machine::with(&[POCL]);
    let report = observe(&machine, "$0 --in-process require gpu | cat");
    let application = &report["application"];
    assert_eq!(
        (problems(&report), &application["exit_code"], &application["process_exit_code"]),
        (vec!["application-failed"], &json!(0), &json!(1))
    );
}

#[test]
fn a_later_search_for_a_loader_counts_for_more_than_an_earlier_listing() {
    let report = observe(&Machine::with(&[POCL]), "$0 -l; $0 -l --loader libOpenCL.so.7");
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
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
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

    let report = observe(&machine, "$0 -l --loader libOpenCL.so.7");
    assert!(says(finding(&report, "application-loads-no-opencl"), "searched for libOpenCL.so.7"));
    machine.run(&["doctor", "--", "no-such-program"]).exits(2).warns("cannot run no-such-program");
}

#[test]
fn a_launcher_that_clears_the_environment_is_seen_through() {
    let script = r#"env -i CLPROBE_ROOT="$CLPROBE_ROOT" CUDA_VISIBLE_DEVICES=3 $0 -l"#;
    let report = observe(&Machine::with(&[POCL]), script);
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
    let report = observe(&machine, "ACME_MODE=1 $0 -l");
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
    let script = with(POCL, "fault devices trace if=ACME_TRACE");
    for (is_exported, is_relative) in [(false, true), (false, false), (true, true)] {
        let mut machine = Machine::with(&[&script]);
        let name = if is_relative { "trace".into() } else { machine.path("trace") };
        machine.environment.extend(is_exported.then(|| ("ACME_TRACE".into(), name.clone())));
        let report = observe(&machine, &format!("ACME_TRACE='{name}' $0 -l; echo work >trace"));
        assert_eq!(std::fs::read_to_string(machine.path("trace")).unwrap(), "work\n");
        assert_eq!(problems(&report), [""; 0]);
    }
}

#[test]
fn a_worker_that_cannot_be_confined_gets_only_listed_variables() {
    let machine = Machine::with(&[&with(POCL, "fault devices trace if=ACME_TRACE")]);
    let script = "ACME_TRACE=trace $0 -l; echo work >trace";
    let mut command = machine.command(&["doctor", "--json", "--", "sh", "-c", script, CLPROBE]);
    let report = Outcome::of(refusing(libc::SYS_landlock_create_ruleset, &mut command)).report();
    assert_eq!(std::fs::read_to_string(machine.path("trace")).unwrap(), "work\n");
    assert_eq!(finding(&report, "application-not-observed")["severity"], "note");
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
