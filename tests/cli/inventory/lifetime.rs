//! Tests that the inventory leaves nothing behind: no worker, no child of a driver and no temporary
//! file. One test checks that the time for which a job is suspended does not count towards the
//! timeout.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::scripts::*;
use crate::support::{Machine, problems, use_default_signals};

/// Calls `look` every 10 ms until it returns a value. Panics after about 30 seconds.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let mut looks = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    looks.find_map(|_| look()).expect("it never happened")
}

/// Starts an inventory, and waits until the driver `a` logs `step`. Returns clprobe's process and
/// the process id of its worker.
fn start(machine: &Machine, timeout: &str, step: &str) -> (Child, u32) {
    let mut command = machine.command(&["--json", "--timeout", timeout]);
    use_default_signals(&mut command);
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    (
        child,
        eventually(|| machine.logged_steps("a").into_iter().find(|(_, logged)| logged == step)).0,
    )
}

fn signal(name: &str, process: u32) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -s {name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

/// Whether any process of this process group is alive, not counting zombies. A worker leads its own
/// group, so the group's id is the worker's.
fn has_living_member(group: u32) -> bool {
    let states = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| std::fs::read_to_string(entry.path().join("stat")).ok());
    states.into_iter().any(|stat| {
        // After the program's name come its state, its parent and its process group.
        let fields: Vec<_> = stat.rsplit(") ").next().unwrap().split(' ').collect();
        fields[0] != "Z" && fields[2] == group.to_string()
    })
}

#[test]
fn a_hung_worker_dies_with_its_parent() {
    for name in ["TERM", "KILL"] {
        let machine = Machine::with(&[&with(POCL, "log\nfault load hang")]);
        let (mut child, worker) = start(&machine, "60", "load");
        assert!(has_living_member(worker));
        signal(name, child.id());
        child.wait().unwrap();
        eventually(|| (!has_living_member(worker)).then_some(()));
    }
}

#[test]
fn a_drivers_child_is_ended() {
    let machine = Machine::with(&[&with(POCL, "log\nfault 0x1002 orphan")]);
    machine.run(&[]).exits(0);
    let (worker, _) = machine.logged_steps("a")[0];
    eventually(|| (!has_living_member(worker)).then_some(()));
}

/// Trying the registration of a driver makes a folder of `.icd` files.
#[test]
fn nothing_is_left_in_the_temporary_folder() {
    let temporary = tempfile::tempdir().unwrap();
    let machine = Machine::with(&[&with(POCL, "fault platforms segfault"), H100]);
    let report = machine.set("TMPDIR", temporary.path().to_str().unwrap()).doctor();
    let mut trials = report["trials"].as_array().unwrap().iter();
    assert!(
        trials
            .any(|trial| trial["change"]["switch_off"].is_string() && trial["outcome"] == "worked")
    );
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
}

#[test]
fn time_spent_stopped_is_not_the_drivers() {
    let machine = Machine::with(&[&with(POCL, "log\nfault 0x1002 sleep 300")]);
    let (child, worker) = start(&machine, "2", "0x1002");
    signal("STOP", child.id());
    signal("STOP", worker);
    std::thread::sleep(Duration::from_millis(2500));
    signal("CONT", child.id());
    signal("CONT", worker);
    let report = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(problems(&report), [""; 0]);
}
