//! Tests of the options for debugging a driver. `--driver-output` shows what drivers print.
//! `--in-process` calls them from clprobe's own process, and not from a worker.

use std::process::Stdio;

use crate::support::Machine;
use crate::support::scripts::{H100, POCL, with};

const LAST_WORDS: &str = "last words";

#[test]
fn what_a_driver_prints_is_shown_on_request_and_by_the_drop_in() {
    let machine = Machine::with(&[&with(H100, "fault devices print")]);
    assert_eq!(machine.run(&["-s"]).exits(0).stderr, "");
    for arguments in
        [&["-s", "--driver-output"][..], &["clinfo", "-l"], &["clinfo", "--driver-output"]]
    {
        let outcome = machine.run(arguments).exits(0).warns(r"last words \u{1b}[31m");
        assert!(!outcome.stdout.contains(LAST_WORDS) && !outcome.stderr.contains("unknown"));
    }
}

#[test]
fn in_process_gives_the_same_result_with_no_driver_text_in_it() {
    let machine = Machine::with(&[&with(H100, "fault devices print"), POCL]);
    let outcome = machine.run(&["--json", "--in-process"]).exits(0).warns(LAST_WORDS);
    assert_eq!(outcome.report()["platforms"], machine.report(&[])["platforms"]);
    machine.run(&["test", "--in-process"]).exits(0).prints("2 of 2 devices passed");
    machine.run(&["doctor", "--in-process"]).exits(2).warns("does not take --in-process");
}

#[test]
fn in_process_makes_every_call_in_the_process_that_was_started() {
    for route in ["loader", "driver", "drop-in"] {
        let machine = Machine::new();
        let library = machine.install("a", &with(H100, "log"));
        let mut command = match route {
            "loader" => machine.command(&["test"]),
            "driver" => machine.command(&["test", "--driver", &library]),
            _ => machine.command(&["clinfo"]),
        };
        let mut child = command.arg("--in-process").stdout(Stdio::null()).spawn().unwrap();
        assert!(child.wait().unwrap().success());
        let log = machine.logged_steps("a");
        assert!(log.iter().any(|(_, step)| step == "build"), "{route}");
        assert!(log.iter().all(|(process, _)| *process == child.id()), "{route}");
    }
}
