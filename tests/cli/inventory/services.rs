//! Tests that clprobe works in the unusual conditions that service managers and containers can
//! start it in, such as with an ignored SIGCHLD, a closed or non-blocking output, or a binary that
//! is replaced while it runs.

use std::ffi::OsStr;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use crate::inventory::lifetime::eventually;
use crate::support::scripts::*;
use crate::support::{Machine, Outcome, problems};

const PROGRAM: &str = env!("CARGO_BIN_EXE_clprobe");

/// Runs a bash script in which `$0` is clprobe.
fn in_shell(machine: &Machine, script: &str) -> Outcome {
    Outcome::of(machine.program("bash").args(["-c", script, PROGRAM]))
}

#[test]
fn a_parent_that_ignores_sigchld_does_not_hide_how_a_driver_died() {
    let machine = Machine::with(&[&with(POCL, "fault load abort")]);
    let report = in_shell(&machine, r#"trap '' CHLD; exec "$0" --json"#).report();
    assert_eq!(report["drivers"][0]["faults"][0]["signal"], "SIGABRT");
}

#[test]
fn a_closed_standard_output_is_an_error() {
    for arguments in ["--json", "doctor", "--help"] {
        in_shell(&Machine::with(&[POCL]), &format!(r#"exec "$0" {arguments} >&-"#)).exits(2);
    }
}

#[test]
fn a_slow_reader_of_a_nonblocking_output_gets_all_of_it() {
    let machine = Machine::with(&[&with(POCL, &device_of(POCL).repeat(60))]);
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let mut child = machine.command(&["--json"]).stdout(OwnedFd::from(theirs)).spawn().unwrap();
    let mut output = vec![0];
    ours.read_exact(&mut output).unwrap();
    std::thread::sleep(Duration::from_millis(200));
    ours.read_to_end(&mut output).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(String::from_utf8(output).unwrap(), machine.run(&["--json"]).stdout);
}

#[test]
fn the_program_may_be_replaced_while_it_runs() {
    let machine = Machine::with(&[&with(POCL, "log\nfault platforms sleep 300")]);
    let copy = machine.path("clprobe");
    Outcome::of(machine.program("cp").args([PROGRAM, &copy])).exits(0);
    let mut child = machine.program(&copy).arg("test").stdout(Stdio::null()).spawn().unwrap();
    eventually(|| machine.logged_steps("a").pop());
    std::fs::rename(machine.write("newer", "no program"), &copy).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_path_need_not_be_utf_8() {
    let machine = Machine::new();
    let library = machine.library("a", POCL);
    let folder = Path::new(&machine.path("")).join(OsStr::from_bytes(b"caf\xE9"));
    std::fs::create_dir(&folder).unwrap();
    let link = folder.join("driver.so");
    std::fs::rename(&library, &link).unwrap();
    std::fs::rename(format!("{library}.capture"), folder.join("driver.so.capture")).unwrap();
    std::fs::write(folder.join("a.icd"), link.as_os_str().as_bytes()).unwrap();

    let mut by_variable = machine.command(&["doctor", "--json"]);
    by_variable.env("OCL_ICD_FILENAMES", &link).env("UNRELATED", &folder);
    let mut by_folder = machine.command(&["--isolate", "--json"]);
    by_folder.env("OCL_ICD_VENDORS", &folder);
    let mut by_option = machine.command(&["--json", "--driver"]);
    by_option.arg(&link);
    for mut command in [by_variable, by_folder, by_option] {
        let report = Outcome::of(&mut command).exits(0).report();
        assert_eq!((problems(&report), &report["drivers"][0]["platforms"][0]), (vec![], &0.into()));
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn it_works_when_the_dynamic_linker_starts_it() {
    let machine = Machine::with(&[POCL]);
    for options in ["", "--library-path /nowhere"] {
        let script = format!(r#"exec /lib64/ld-linux-x86-64.so.2 {options} "$0" --fields kind"#);
        assert_eq!(in_shell(&machine, &script).exits(0).stdout, "cpu\n");
    }
}
