//! A command that `doctor` observes runs as it would alone.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::inventory::lifetime::eventually;
use crate::support::scripts::*;
use crate::support::{Machine, Outcome, on_terminal, problems, refusing};

const CLPROBE: &str = env!("CARGO_BIN_EXE_clprobe");

/// Prints what a process inherits. Signals 32 and 33 are the C library's own, and are left out.
const STATE: &str = r#"env | grep -v '^_=' | sort | cksum; ls /proc/self/fd; umask; nice; pwd
    grep -E '^(SigBlk|[UG]id|Groups|Cap|NoNewPrivs|Seccomp)' /proc/self/status
    grep SigIgn /proc/self/status | tail -c 8; cat /proc/self/limits"#;

fn read(machine: &Machine, file: &str) -> Option<String> {
    std::fs::read_to_string(machine.path(file)).ok()
}

/// What a command leaves in the file `result`, which must be the same alone and observed.
/// `parent` is a script that starts `"$@"`.
#[track_caller]
pub fn result_both_ways(machine: &Machine, parent: &str, command: &[&str]) -> String {
    let [alone, observed] = [&[][..], &[CLPROBE, "doctor", "--"]].map(|prefix| {
        Outcome::of(machine.program("bash").args(["-c", parent, "-"]).args(prefix).args(command));
        let result = eventually(|| read(machine, "result"));
        std::fs::remove_file(machine.path("result")).unwrap();
        result
    });
    assert_eq!(observed, alone);
    alone
}

#[test]
fn a_script_inherits_what_it_would_alone() {
    let parent =
        r#"trap '' HUP PIPE; ulimit -n 77; umask 027; exec 7</dev/null; exec nice -5 "$@""#;
    let script = format!("({STATE}) >result");
    let state = result_both_ways(&Machine::with(&[POCL]), parent, &["sh", "-c", &script]);
    assert!(state.contains("\n7\n0027\n"), "{state}");
}

#[test]
fn a_program_that_reuses_every_descriptor_keeps_its_files() {
    let script = r#"for n in $(seq 3 250); do eval "exec $n>>result"; done; $0 -l; echo one >&3"#;
    let command = ["bash", "-c", script, CLPROBE];
    assert_eq!(result_both_ways(&Machine::with(&[POCL]), r#""$@""#, &command), "one\n");
}

#[test]
fn signals_and_job_control_pass_through() {
    let script = r#"trap 'echo real-time >>log' RTMIN; kill -RTMIN $$
        sleep 600 & kill -STOP $!
        until grep -q '^State:.[tT]' /proc/$!/status; do sleep 0.01; done
        kill -TERM $!; kill -CONT $!; wait -f $!; echo $? >>log; mv log result"#;
    let result = result_both_ways(&Machine::with(&[POCL]), r#""$@""#, &["bash", "-c", script]);
    assert_eq!(result, "real-time\n143\n");
}

#[test]
fn a_daemon_outlives_the_command_and_is_let_go() {
    let daemon = "read -r _ <go; grep TracerPid /proc/self/status >part; mv part result";
    let script = format!("$0 -l; setsid -f sh -c '{daemon}' >/dev/null 2>&1");
    let parent = r#"mkfifo go; "$@"; echo >go; rm go"#;
    let command = ["sh", "-c", &script, CLPROBE];
    assert_eq!(result_both_ways(&Machine::with(&[POCL]), parent, &command), "TracerPid:\t0\n");
}

#[test]
fn a_program_on_a_terminal_keeps_it() {
    let machine = Machine::with(&[POCL]);
    let script = "test -t 1 && test -t 2 && stty size <&2 >result";
    on_terminal(machine.command(&["doctor", "--", "sh", "-c", script]), 97);
    assert_eq!(read(&machine, "result").unwrap(), "24 97\n");
}

/// Starts `doctor` on a script as a job of its own, and waits until the script says "ready".
fn start_job(machine: &Machine, script: &str) -> Child {
    let mut command = machine.command(&["doctor", "--json", "--", "bash", "-c", script, CLPROBE]);
    command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "ready"));
    child
}

fn kill(signal: &str, target: &str) {
    Outcome::of(Command::new("bash").args(["-c", &format!("kill -{signal} -- {target}")])).exits(0);
}

#[test]
fn a_job_saves_its_work_after_ctrl_c_and_is_still_reported() {
    let machine = Machine::with(&[POCL]);
    let script = "$0 -l; trap 'sleep 2; echo saved >result; exit' INT; echo ready
        while true; do sleep 0.1; done";
    let job = start_job(&machine, script);
    kill("INT", &format!("-{}", job.id()));
    let report: Value = serde_json::from_slice(&job.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(read(&machine, "result").unwrap(), "saved\n");
    assert_eq!(report["application"]["loader"], json!(machine.loader()));
}

#[test]
fn a_program_that_dies_of_ctrl_c_has_not_failed() {
    let machine = Machine::with(&[POCL]);
    let job = start_job(&machine, "$0 -l; echo ready; exec sleep 60");
    kill("INT", &format!("-{}", job.id()));
    let report: Value = serde_json::from_slice(&job.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!((&report["application"]["signal"], problems(&report)), (&json!("SIGINT"), vec![]));
}

#[test]
fn a_command_survives_the_death_of_clprobe() {
    let machine = Machine::with(&[POCL]);
    let mut job = start_job(&machine, "mkfifo go; echo ready; read -r _ <go; echo lives >result");
    kill("KILL", &job.id().to_string());
    job.wait().unwrap();
    machine.write("go", "\n");
    eventually(|| read(&machine, "result").filter(|text| text == "lives\n"));
}

#[test]
fn a_command_runs_where_tracing_is_refused_and_the_report_says_so() {
    let machine = Machine::with(&[POCL]);
    let mut command = machine.command(&["doctor", "--json", "--", "sh", "-c", "echo ran >result"]);
    let report = Outcome::of(refusing(libc::SYS_ptrace, &mut command)).report();
    assert_eq!(read(&machine, "result").unwrap(), "ran\n");
    assert_eq!(problems(&report), ["application-not-observed"]);
}

#[test]
fn a_debugger_can_attach() {
    // A process can have one tracer. The debugger here is a second `doctor`.
    let machine = Machine::with(&[POCL]);
    machine.run(&["doctor", "--", "sh", "-c", "$0 doctor --json -- $0 -l >result", CLPROBE]);
    let inner: Value = serde_json::from_str(&read(&machine, "result").unwrap()).unwrap();
    assert_eq!(inner["application"]["drivers"][0]["loaded"], true);
}

#[test]
fn a_job_is_let_go_before_it_serves_files_through_fuse() {
    for mount in ["true </dev/fuse", "./fusermount3"] {
        let script = format!("{mount}; grep TracerPid /proc/self/status >result");
        let result = result_both_ways(&Machine::with(&[POCL]), r#""$@""#, &["sh", "-c", &script]);
        assert_eq!(result, "TracerPid:\t0\n");
    }
}
