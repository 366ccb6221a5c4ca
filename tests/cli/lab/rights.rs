//! Tests of `doctor` on set-user-ID programs. They use an ordinary made-up machine, and are in the
//! lab only because setting such a program up needs root.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::inventory::lifetime::eventually;
use crate::support::scripts::POCL;
use crate::support::{Machine, Outcome, problems};

const AS_NOBODY: [&str; 3] = ["--reuid=65534", "--regid=65534", "--clear-groups"];

/// Copies a program to where any user can reach it, with this octal mode, and returns the copy's
/// path.
fn copy_with_mode(machine: &Machine, program: &str, mode: &str) -> String {
    std::fs::set_permissions(machine.path(""), PermissionsExt::from_mode(0o755)).unwrap();
    let copy = machine.path(program.rsplit('/').next().unwrap());
    Outcome::of(machine.program("install").args(["-m", mode, program, &copy])).exits(0);
    copy
}

#[test]
#[ignore = "needs root"]
fn a_set_user_id_program_keeps_its_rights() {
    let machine = Machine::with(&[POCL]);
    let clprobe = copy_with_mode(&machine, env!("CARGO_BIN_EXE_clprobe"), "755");
    let id = copy_with_mode(&machine, "/usr/bin/id", "4755");
    let run =
        |command: &[&str]| Outcome::of(machine.program("setpriv").args(AS_NOBODY).args(command));
    let alone = run(&[&id]).prints("euid=0");
    for command in [&[&*id][..], &["sh", "-c", "\"$0\"; true", &id]] {
        let observed = run(&[&[&clprobe, "doctor", "--json", "--"], command].concat());
        assert_eq!(observed.stderr, alone.stdout);
        assert_eq!(problems(&observed.report()), ["application-loads-no-opencl"]);
    }
}

#[test]
#[ignore = "needs root"]
fn a_running_set_user_id_program_is_refused() {
    let machine = Machine::with(&[POCL]);
    let cat = copy_with_mode(&machine, "/usr/bin/cat", "4755");
    let mut command = machine.program("setpriv");
    let mut child = command.args(AS_NOBODY).arg(&cat).stdin(Stdio::piped()).spawn().unwrap();
    let id = child.id().to_string();
    eventually(|| std::fs::read_link(format!("/proc/{id}/exe")).ok().filter(|file| *file == cat));
    let outcome = machine.run(&["doctor", "--pid", &id]);
    child.wait().unwrap();
    outcome.exits(2).warns("runs with more rights");
}
