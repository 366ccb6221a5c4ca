//! Tests that `doctor -- COMMAND` does not disturb the command.
//!
//! Most run the command twice, on its own and under `doctor`, and compare what it writes to the
//! file `result`. They also check that doctor's layer was loaded, since otherwise equal results
//! would prove nothing.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::inventory::lifetime::eventually;
use crate::support::scripts::*;
use crate::support::{
    Machine, Outcome, client, count_temporary_files, on_terminal, problems, without_system_call,
};

const CLPROBE: &str = env!("CARGO_BIN_EXE_clprobe");

/// A script that prints what a process inherits, apart from the two variables that give it the
/// layer. The `tail` leaves out signals 32 and 33, which the C library uses for itself.
const STATE: &str = r#"env | grep -Ev '^(_|OPENCL_LAYERS|CLPROBE_RECORDS)=' | sort | cksum
    ls /proc/self/fd; umask; nice; pwd
    grep -E '^(SigBlk|[UG]id|Groups|Cap|NoNewPrivs|Seccomp|TracerPid)' /proc/self/status
    grep SigIgn /proc/self/status | tail -c 8; cat /proc/self/limits"#;

/// The contents of one of the machine's files, or `None` if it cannot be read.
pub fn read(machine: &Machine, file: &str) -> Option<String> {
    std::fs::read_to_string(machine.path(file)).ok()
}

/// Runs a command on its own and then under `doctor`, and asserts that it writes the same text to
/// the file `result` both times. Returns that text and doctor's report.
///
/// `parent` is a bash script that sets up what the command inherits, and starts it as `"$@"`.
#[track_caller]
pub fn run_alone_and_observed(
    machine: &Machine,
    parent: &str,
    command: &[&str],
) -> (String, Value) {
    let [alone, observed] = [&[][..], &[CLPROBE, "doctor", "--json", "--"]].map(|prefix| {
        let outcome = Outcome::of(
            machine.program("bash").args(["-c", parent, "-"]).args(prefix).args(command),
        );
        let result = eventually(|| read(machine, "result"));
        std::fs::remove_file(machine.path("result")).unwrap();
        (result, outcome)
    });
    assert_eq!(observed.0, alone.0);
    (alone.0, observed.1.report())
}

/// Like [`run_alone_and_observed`], for a bash script in which `$0` is the test client. Asserts
/// that the layer was loaded, and returns only the report's record of the calls.
#[track_caller]
pub fn run_script_alone_and_observed(
    machine: &Machine,
    parent: &str,
    script: &str,
) -> (String, Value) {
    let (result, report) =
        run_alone_and_observed(machine, parent, &["bash", "-c", script, &client()]);
    let calls = report["application"]["calls"].clone();
    assert!(calls.is_object(), "no layer: {:#}", report["application"]);
    (result, calls)
}

#[test]
fn a_script_inherits_what_it_would_alone() {
    let parent =
        r#"trap '' HUP PIPE; ulimit -n 77; umask 027; exec 7</dev/null; exec nice -5 "$@""#;
    let script = format!("$0 devices=0:all; ({STATE}) >result");
    let (state, _) = run_script_alone_and_observed(&Machine::with(&[POCL]), parent, &script);
    assert!(state.contains("\n7\n0027\n") && state.contains("TracerPid:\t0\n"), "{state}");
}

#[test]
fn the_layer_leaves_no_descriptor_thread_or_handler() {
    let script = r#"mkfifo said; $0 devices=0:all open=0 build launch=64 say=ready sleep=60000 >said &
        grep -q ready said
        { ls /proc/$!/fd; grep -E '^(Threads|SigCgt|SigBlk)' /proc/$!/status; } >result
        kill $!; rm said"#;
    let (state, _) = run_script_alone_and_observed(&Machine::with(&[POCL]), r#""$@""#, script);
    assert!(state.starts_with("0\n1\n") && state.contains("Threads:\t1\n"), "{state}");
}

#[test]
fn a_program_that_reuses_every_descriptor_keeps_its_files() {
    let script =
        r#"for n in $(seq 3 250); do eval "exec $n>>result"; done; $0 devices=0:all; echo one >&3"#;
    assert_eq!(
        run_script_alone_and_observed(&Machine::with(&[POCL]), r#""$@""#, script).0,
        "one\n"
    );
}

#[test]
fn a_forked_child_shares_its_parents_record() {
    let script = "$0 devices=0:all open=0 build launch=64x5 fork launch=64x7 >result";
    let (result, calls) = run_script_alone_and_observed(&Machine::with(&[POCL]), r#""$@""#, script);
    assert_eq!(
        (result.matches("launch: 0").count(), &calls["devices"][0]["launches"]),
        (2, &json!(12))
    );
}

#[test]
fn the_record_survives_sigkill() {
    let script = r#"mkfifo said; $0 devices=0:all open=0 build launch=64x5 say=ready sleep=60000 >said &
        grep -q ready said; kill -KILL $!; wait $!; echo $? >result; rm said"#;
    let (result, calls) = run_script_alone_and_observed(&Machine::with(&[POCL]), r#""$@""#, script);
    assert_eq!((&*result, &calls["devices"][0]["launches"]), ("137\n", &json!(5)));
}

#[test]
fn a_limit_on_file_size_costs_the_record_and_not_the_program() {
    let script = "ulimit -f 100; $0 devices=0:all sleep=500 >result";
    let machine = Machine::with(&[POCL]);
    let (result, report) =
        run_alone_and_observed(&machine, r#""$@""#, &["bash", "-c", script, &client()]);
    assert_eq!(result, "platforms: 0\ndevices of 0: 0\n");
    assert!(report["application"]["calls_not_seen"].is_string());
}

#[test]
fn hundreds_of_processes_leave_the_last_one_to_be_judged_and_no_file() {
    let temporary = tempfile::tempdir().unwrap();
    let machine = Machine::with(&[POCL]).set("TMPDIR", temporary.path().to_str().unwrap());
    let script =
        "for n in $(seq 200); do $0 devices=0:all open=0 build launch=64x$n; done >/dev/null";
    let report = machine.doctor_and_reopen(&["--", "bash", "-c", script, &client()]);
    assert_eq!(report["application"]["calls"]["devices"][0]["launches"], 200);
    assert_eq!(count_temporary_files(temporary.path()), 0);
}

#[test]
fn the_layer_is_kept_only_where_nobody_else_can_change_it() {
    let machine = Machine::with(&[POCL]);
    let (open, spare) = (machine.path("open"), machine.path("spare"));
    for (folder, mode) in [(&open, 0o777), (&spare, 0o700)] {
        std::fs::create_dir(folder).unwrap();
        std::fs::set_permissions(folder, PermissionsExt::from_mode(mode)).unwrap();
    }
    let machine = machine.set("XDG_CACHE_HOME", &open).set("XDG_RUNTIME_DIR", &spare);
    let script = r#"$0 devices=0:all; printf %s "$OPENCL_LAYERS" >layer"#;
    let observe = || machine.doctor_and_reopen(&["--", "sh", "-c", script, &client()]);
    assert!(observe()["application"]["calls"].is_object());
    let layer = read(&machine, "layer").unwrap();
    assert!(layer.starts_with(&spare) && !Path::new(&open).join("clprobe").exists(), "{layer}");

    // A damaged copy is replaced.
    std::fs::write(&layer, "half a file").unwrap();
    assert!(observe()["application"]["calls"].is_object());
}

#[test]
fn a_daemon_outlives_the_command() {
    let daemon = r#"read -r _ <go; "$0" devices=0:all >part; mv part result"#;
    let script = format!("$0 devices=0:all; setsid -f sh -c '{daemon}' $0 >/dev/null 2>&1");
    let (result, _) = run_script_alone_and_observed(
        &Machine::with(&[POCL]),
        r#"mkfifo go; "$@"; echo >go; rm go"#,
        &script,
    );
    assert_eq!(result, "platforms: 0\ndevices of 0: 0\n");
}

#[test]
fn a_program_on_a_terminal_keeps_it() {
    let machine = Machine::with(&[POCL]);
    let script = "test -t 1 && test -t 2 && stty size <&2 >result";
    on_terminal(machine.command(&["doctor", "--", "sh", "-c", script]), 97);
    assert_eq!(read(&machine, "result").unwrap(), "24 97\n");
}

#[test]
fn on_a_terminal_the_wait_for_a_helper_ends_when_the_helper_does() {
    let machine = Machine::with(&[POCL]);
    for trace in [&[][..], &["--trace"]] {
        let arguments =
            [&["doctor"], trace, &["--", "sh", "-c", "(sleep 0.3; : >ended) &"]].concat();
        assert!(on_terminal(machine.command(&arguments), 80).contains("Loader"));
        std::fs::remove_file(machine.path("ended")).unwrap();
    }
}

#[test]
fn ptrace_is_needed_only_for_trace_and_its_refusal_is_reported() {
    let (machine, client) = (Machine::with(&[POCL]), client());
    let examine = |arguments: &[&str]| {
        let mut command = machine.command(&[&["doctor", "--json"], arguments].concat());
        Outcome::of(without_system_call(libc::SYS_ptrace, &mut command)).report()
    };
    let report = examine(&["--", &client, "devices=0:all"]);
    assert_eq!((problems(&report), report["application"]["calls"].is_object()), (vec![], true));

    let report = examine(&["--trace", "--", "sh", "-c", "echo ran >result"]);
    assert_eq!(read(&machine, "result").unwrap(), "ran\n");
    assert_eq!(problems(&report), ["application-not-observed"]);
}

#[test]
fn the_tracer_lets_go_before_a_job_serves_files_through_fuse() {
    let show = "grep TracerPid /proc/self/status";
    for mount in ["true </dev/fuse", "./fusermount3"] {
        let machine = Machine::with(&[POCL]);
        let script = format!("{show} >before; {mount}; {show} >result");
        machine.run(&["doctor", "--trace", "--", "sh", "-c", &script]);
        assert_ne!(read(&machine, "before").unwrap(), "TracerPid:\t0\n");
        assert_eq!(read(&machine, "result").unwrap(), "TracerPid:\t0\n");
    }
}
