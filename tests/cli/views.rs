//! Snapshot tests of the text that users see. `INSTA_UPDATE=always cargo test` rewrites the
//! snapshots in `tests/cli/snapshots`.
//!
//! A number at the end of a snapshot's name is the terminal's width, and `pipe` means no terminal.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, on_terminal};

/// Saves `doctor`'s report of a machine, and returns the file's path. Everything that differs
/// between runs or computers gets a fixed value.
fn save_stable_report(machine: &Machine) -> String {
    let text = machine.doctor().to_string().replace(&machine.path(""), "/");
    let mut report: Value = serde_json::from_str(&text).unwrap();
    report["tool"]["version"] = "0.0.0".into();
    report["host"] = json!({
        "name": "tower", "os": "linux", "arch": "x86_64", "os_name": "Debian GNU/Linux 12",
        "distribution": ["debian"],
    });
    for platform in report["platforms"].as_array_mut().unwrap() {
        for device in platform["devices"].as_array_mut().unwrap() {
            device["kernel"]["stages"] = json!([]);
        }
    }
    let trials = report.get_mut("trials").and_then(Value::as_array_mut).into_iter().flatten();
    for search in trials.filter(|trial| trial["purpose"] == "search") {
        search["change"]["left_out"] = 9.into();
    }
    machine.write("saved.json", report.to_string())
}

/// What clprobe prints on a terminal of this width, without colour.
fn at_width(machine: &Machine, arguments: &[&str], columns: u16) -> String {
    on_terminal(machine.command(&[arguments, &["--color", "never"]].concat()), columns)
}

/// One driver that works, one with a broken compiler, one that crashes, and one that is gone.
fn troubled() -> Machine {
    let machine = Machine::with(&[
        ARC,
        &with(NAVI, "fault build error -11"),
        &with(POCL_6, "fault 0x1002 abort"),
    ]);
    machine.register("gone", &machine.path("opt/gone.so"));
    machine
}

#[test]
fn tables() {
    for (name, script) in [("arc", ARC), ("mali", MALI), ("rocm", ROCM)] {
        let machine = Machine::with(&[script]);
        let from = ["--from", &save_stable_report(&machine)];
        assert_snapshot!(format!("tables-{name}-80"), at_width(&machine, &from, 80));
        assert_snapshot!(format!("tables-{name}-160"), at_width(&machine, &from, 160));
        assert_snapshot!(format!("tables-{name}-pipe"), machine.run(&from).exits(0).stdout);
    }
}

#[test]
fn summary() {
    let machine = Machine::with(&CAPTURES.map(|(_, script)| script));
    let arguments = ["-s", "--from", &save_stable_report(&machine)];
    assert_snapshot!("summary-80", at_width(&machine, &arguments, 80));
    assert_snapshot!("summary-pipe", machine.run(&arguments).exits(0).stdout);
}

#[test]
fn brief() {
    // Move the Arc, whose script has the same PCI address as the AMD GPU's.
    let arc = with(ARC, "0x410F 00000000040000000000000000000000");
    let machine = Machine::with(&[H100, &arc, ROCM, MALI, POCL_6]);
    assert_snapshot!(
        "brief-80",
        at_width(&machine, &["--brief", "--from", &save_stable_report(&machine)], 80)
    );
}

#[test]
fn compare() {
    let machine = Machine::with(&[H100, ROCM, MALI]);
    machine.save("theirs.txt", &["clinfo", "-d", "2:0"]);
    let two = ["compare", "0", "theirs.txt"];
    assert_snapshot!("compare-80", at_width(&machine, &two, 80));
    assert_snapshot!("compare-160", at_width(&machine, &["compare"], 160));
    assert_snapshot!("compare-continued", at_width(&machine, &["compare", "--prop", "mem"], 70));
    let in_colour = machine.command(&["compare", "--prop", "fp"]);
    assert_snapshot!("compare-colour", on_terminal(in_colour, 100).replace('\x1b', "^"));
    let markdown = machine.run(&[&two[..], &["--markdown", "--prop", "mem"]].concat());
    assert_snapshot!("compare-markdown", markdown.exits(0).stdout);
}

/// Three cards of one model, each with an address and a UUID of its own.
#[test]
fn identical_devices() {
    let machine = Machine::with(&[&with(H100, &device_of(H100).repeat(2))]);
    let mut report: Value =
        serde_json::from_slice(&std::fs::read(save_stable_report(&machine)).unwrap()).unwrap();
    for (bus, device) in
        report["platforms"][0]["devices"].as_array_mut().unwrap().iter_mut().enumerate()
    {
        device["pci_address"] = format!("0000:0{bus}:06.0").into();
        device["pci_bus_info_khr"]["bus"] = bus.into();
        device["uuid"] = format!("00000000-0000-0000-0000-00000000000{}", bus + 1).into();
    }
    let from = ["--from", &machine.write("three.json", report.to_string())];
    let screen = at_width(&machine, &from, 80);
    assert_snapshot!("identical-80", screen[screen.find("What tells").unwrap()..]);
    assert_snapshot!("identical-160", at_width(&machine, &[&from[..], &["-s"]].concat(), 160));
    let every_line = at_width(&machine, &[&from[..], &["-a"]].concat(), 80);
    let times = [screen, every_line, machine.run(&from).stdout]
        .map(|view| view.matches("Max clock").count());
    assert_eq!(times, [1, 3, 3]);
}

#[test]
fn doctor() {
    for (name, machine) in [("healthy", Machine::with(&[ROCM, POCL_6])), ("troubled", troubled())] {
        let screen = at_width(&machine, &["doctor", "--from", &save_stable_report(&machine)], 80);
        assert_snapshot!(format!("doctor-{name}"), screen);
    }
}

#[test]
fn a_search_with_nothing_to_leave_out_has_no_line() {
    let machine = troubled();
    let report = std::fs::read_to_string(save_stable_report(&machine)).unwrap();
    let tried = |left_out: &str| {
        let file = machine.write("search.json", report.replace(r#""left_out":9"#, left_out));
        machine.run(&["doctor", "--from", &file]).stdout.matches(": no effect").count()
    };
    assert_eq!(tried(r#""left_out":0"#) + 1, tried(r#""left_out":9"#));
}

#[test]
fn markdown() {
    let machine = troubled();
    let text =
        machine.run(&["--markdown", "--from", &save_stable_report(&machine)]).exits(0).stdout;
    let (for_people, _folded_json) = text.rsplit_once("<details>").unwrap();
    assert_snapshot!(for_people);
}

#[test]
fn diff() {
    let (old, new) = (Machine::with(&[POCL, MALI]), Machine::with(&[POCL_6]));
    let arguments = ["diff", &save_stable_report(&old), &save_stable_report(&new)];
    assert_snapshot!("diff-80", at_width(&old, &arguments, 80));
    let markdown = old.run(&[&arguments[..], &["--markdown"]].concat()).exits(1).stdout;
    assert_snapshot!("diff-markdown", markdown);
}

#[test]
fn explain() {
    assert_snapshot!(at_width(&Machine::bare(), &["explain", "local_mem"], 80));
    let terms = ["vram", "fp64", "usable", "cl_khr_device_uuid", "-30"];
    let screens = terms.map(|term| at_width(&Machine::bare(), &["explain", term], 80));
    assert_snapshot!("explain-terms", screens.join("\n"));
}

#[test]
fn help() {
    for words in ["-h", "--help", "doctor --help", "require --help", "clinfo -h"] {
        let outcome = Machine::bare().run(&words.split(' ').collect::<Vec<_>>()).exits(0);
        assert_snapshot!(format!("help{}", words.replace(' ', "")), outcome.stdout);
    }
}

#[test]
fn the_drop_ins_formats() {
    for (name, script) in [("arc", ARC), ("h100", H100), ("mali", MALI), ("rocm", ROCM)] {
        let text = Machine::with(&[script]).run(&["clinfo"]).exits(0).stdout;
        assert_snapshot!(format!("clinfo-{name}"), text);
    }
    let machine = Machine::with(&[EVERYTHING, ROCM]);
    let printed = |flags: &[&str]| machine.run(&[&["clinfo"], flags].concat()).exits(0).stdout;
    assert_snapshot!("clinfo-human", printed(&[]));
    assert_snapshot!("clinfo-raw", printed(&["--raw"]));
    // One key a line, so that a change can be reviewed.
    assert_snapshot!("clinfo-json", printed(&["--json"]).replace(",\"CL_", ",\n\"CL_"));
    let short: [&[&str]; 3] = [&["-l"], &["-l", "--raw"], &["--prop", "mem_size", "-d", "1:0"]];
    assert_snapshot!("clinfo-short", short.map(printed).join("\n"));
}
