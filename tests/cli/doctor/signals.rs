//! Tests of signals that arrive while `doctor` runs a command. As with the program `timeout`, each
//! signal must reach the command exactly once, whether it was sent to clprobe or to the whole
//! process group. The report must still follow.

use std::fs::File;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ExitStatus, Stdio};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use serde_json::{Value, json};

use super::harmless::read;
use crate::inventory::lifetime::eventually;
use crate::support::scripts::*;
use crate::support::{
    Machine, client, count_temporary_files, finding, problems, says, use_default_signals,
};

/// A running `doctor` on a bash script, in a process group of its own, like a shell's job. In the
/// script, `$0` is the test client.
struct Job(Child);

impl Job {
    /// Starts the job, and waits until its standard error contains `awaited`. The script's own
    /// output goes there too.
    fn start(machine: &Machine, options: &[&str], script: &str, awaited: &str) -> Self {
        let mut command = machine.command(&[&["doctor", "--json"], options].concat());
        command.args(["--", "bash", "-c", script, &client()]).process_group(0);
        use_default_signals(&mut command);
        let [report, messages] =
            ["report", "messages"].map(|name| File::create(machine.path(name)).unwrap());
        let job =
            Self(command.stdin(Stdio::null()).stdout(report).stderr(messages).spawn().unwrap());
        eventually(|| read(machine, "messages").filter(|text| text.contains(awaited)));
        job
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.0.id().cast_signed())
    }

    fn wait(&mut self) -> ExitStatus {
        eventually(|| self.0.try_wait().unwrap())
    }

    fn report(mut self, machine: &Machine) -> Value {
        self.wait();
        serde_json::from_str(&read(machine, "report").unwrap()).unwrap()
    }
}

/// A test that fails must not leave its job running.
impl Drop for Job {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = killpg(self.id(), Signal::SIGKILL);
        }
    }
}

#[test]
fn each_signal_reaches_the_command_once_however_it_was_addressed() {
    let machine = Machine::with(&[POCL]);
    let script = r#"for name in HUP INT QUIT TERM USR1 USR2; do trap "echo SIG$name >>log" $name; done
        $0 devices=0:all; mkfifo never; echo ready
        until [ -e done ]; do read -r -t 0.02 <>never; done; exit 0"#;
    let job = Job::start(&machine, &[], script, "ready");
    let mut expected = String::new();
    for signal in
        [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM, Signal::SIGUSR1]
    {
        killpg(job.id(), signal).unwrap();
        expected += &format!("{signal}\n");
        eventually(|| read(&machine, "log").filter(|log| log.len() >= expected.len()));
        // clprobe forwards signals in order. So once SIGUSR2 has arrived, any duplicate of the
        // signal that went to the group has arrived too.
        for signal in [Signal::SIGUSR2, signal] {
            kill(job.id(), signal).unwrap();
            expected += &format!("{signal}\n");
            eventually(|| read(&machine, "log").filter(|log| log.len() >= expected.len()));
        }
    }
    machine.write("done", "");
    assert_eq!(job.report(&machine)["application"]["exit_code"], 0);
    assert_eq!(read(&machine, "log").unwrap(), expected);
}

#[test]
fn a_job_saves_its_work_and_is_still_reported() {
    for (signal, send) in [(Signal::SIGINT, killpg as fn(_, _) -> _), (Signal::SIGTERM, kill)] {
        let machine = Machine::with(&[POCL]);
        let script =
            "$0 devices=0:all; trap 'sleep 2; echo saved >result; exit' INT TERM; echo ready
            while true; do sleep 0.1; done";
        let job = Job::start(&machine, &[], script, "ready");
        send(job.id(), signal).unwrap();
        let report = job.report(&machine);
        assert_eq!(read(&machine, "result").unwrap(), "saved\n");
        assert_eq!(
            (problems(&report), &report["application"]["loader"]),
            (vec![], &json!(machine.loader()))
        );
    }
}

#[test]
fn a_program_that_dies_of_ctrl_c_while_it_works_has_not_failed() {
    let machine = Machine::with(&[&with(POCL, "log\nfault finish sleep 60000 if=STEP")]);
    let script = "STEP=last exec $0 devices=0:all open=0 build launch=64 finish";
    let job = Job::start(&machine, &[], script, "launch: 0");
    eventually(|| machine.logged_steps("a").into_iter().find(|(_, step)| step == "finish"));
    killpg(job.id(), Signal::SIGINT).unwrap();
    let report = job.report(&machine);
    assert_eq!((&report["application"]["signal"], problems(&report)), (&json!("SIGINT"), vec![]));
}

#[test]
fn a_program_that_is_stopped_after_a_long_call_has_hung_in_it() {
    let machine = Machine::with(&[&with(H100, "fault build sleep 60000 source=tricky"), POCL]);
    let script = "exec $0 devices=0:all open=0 build=tricky";
    let job = Job::start(&machine, &["--timeout", "5.5"], script, "has been inside clBuildProgram");
    kill(job.id(), Signal::SIGTERM).unwrap();
    let report = job.report(&machine);
    let found = finding(&report, "application-hung-in-call");
    assert_eq!((problems(&report).len(), &found["cause"]), (1, &json!("compiler-fault")));
    assert!(says(found, "clBuildProgram on 0:0") && says(found, "builds on 1:0"), "{found:#}");
}

#[test]
fn a_command_survives_the_death_of_clprobe() {
    let machine = Machine::with(&[POCL]);
    let machine = machine.set("TMPDIR", ".");
    let script = "mkfifo go; echo ready; read -r _ <go; $0 devices=0:all >part; mv part result";
    let mut job = Job::start(&machine, &[], script, "ready");
    kill(job.id(), Signal::SIGKILL).unwrap();
    job.wait();
    machine.write("go", "\n");
    assert_eq!(eventually(|| read(&machine, "result")), "platforms: 0\ndevices of 0: 0\n");
}

#[test]
fn ctrl_c_during_the_experiments_leaves_no_temporary_folder() {
    let temporary = tempfile::tempdir().unwrap();
    let machine = Machine::with(&[&with(POCL, "log\nfault build hang")]);
    let machine = machine.set("TMPDIR", temporary.path().to_str().unwrap());
    let mut job = Job::start(&machine, &[], "$0 devices=0:all say=ready", "ready");
    eventually(|| machine.logged_steps("a").into_iter().find(|(_, step)| step == "build"));
    assert_ne!(count_temporary_files(temporary.path()), 0);
    killpg(job.id(), Signal::SIGINT).unwrap();
    assert_eq!(job.wait().signal(), Some(libc::SIGINT));
    assert_eq!(count_temporary_files(temporary.path()), 0);
}
