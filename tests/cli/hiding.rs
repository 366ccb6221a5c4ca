//! No secret and no name leaves a command that redacts, and hiding changes no conclusion.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, finding, seeded};

const PASSWORD: &str = "swordfish";
const USER: &str = "zelda";
const HOST: &str = "hyrule";

/// Each command that can redact. `FILE` and `FOLDER` stand for a report and the folder that it is in.
const COMMANDS: [&str; 14] = [
    "report --from FILE",
    "report --json --from FILE",
    "doctor --redact --from FILE",
    "--redact --from FILE",
    "--redact --raw --from FILE",
    "--redact --from FILE -d nothing",
    "--redact --from FILE --json --fields name,version,platform_name,host.name,host.user",
    "lint --redact --from FILE",
    "require --redact --from FILE name=x driver_version=x extensions=x",
    "compare --redact --all FILE",
    "compare --redact --json FILE FOLDER/other.json",
    "diff --redact --host FILE FOLDER/other.json",
    "diff --redact FOLDER",
    "diff --redact --json FOLDER",
];

/// The JSON pointer of each string.
fn strings(json: &Value, pointer: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match json {
        Value::String(_) => return vec![pointer],
        // The items of a list are all alike, and would crowd out the other fields.
        Value::Array(items) => {
            items.iter().take(2).enumerate().map(|(at, it)| (at.to_string(), it)).collect()
        }
        Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(key, it)| strings(it, format!("{pointer}/{key}"))).collect()
}

#[test]
fn nothing_that_is_planted_in_any_field_gets_out() {
    let troubled = Machine::with(&[H100, &with(POCL, "fault build echo if=ACME_FLAGS")]);
    troubled.register("missing", "/opt/acme/libmissing.so");
    let mut report = troubled.set("ACME_FLAGS", "-DX").doctor();
    (report["host"]["user"], report["host"]["name"]) = (json!(USER), json!(HOST));
    let machine = Machine::with(&[ARC]).set("ACME_PASSWORD", PASSWORD);
    machine.save(&format!("{USER}/other.json"), &["--json"]);
    machine.write(&format!("{USER}/{HOST}.log"), "This is no report.");
    let mut pointers = strings(&report, String::new());
    pointers.retain(|pointer| !["/host/user", "/host/name"].contains(&pointer.as_str()));

    // A key with a few fixed values cannot hold anything else, so a file with one planted there is refused.
    let name = format!("{USER}/{HOST}.json");
    let planted = |report: &Value, pointer: &str| {
        let mut report = report.clone();
        let text = report.pointer_mut(pointer).unwrap();
        *text = json!(format!("{} {PASSWORD} {USER}@{HOST}", text.as_str().unwrap()));
        report
    };
    let mut everywhere = report.clone();
    pointers.retain(|pointer| {
        clprobe::Inventory::from_json(&planted(&report, pointer).to_string()).is_ok()
    });
    pointers.iter().for_each(|pointer| everywhere = planted(&everywhere, pointer));
    assert!(pointers.len() > 100, "{}", pointers.len());

    let check = |report: &Value, command: &str| {
        let file = machine.write(&name, report.to_string());
        let folder = machine.path(USER);
        let words =
            command.split(' ').map(|it| it.replace("FILE", &file).replace("FOLDER", &folder));
        let words: Vec<_> = words.collect();
        let outcome = machine.run(&words.iter().map(String::as_str).collect::<Vec<_>>());
        let printed = outcome.stdout + &outcome.stderr;
        assert!(!printed.contains("Usage:") && printed.len() > 40, "{command}: {printed}");
        for secret in [PASSWORD, USER, HOST] {
            let leak = printed.lines().find(|line| line.contains(secret));
            assert_eq!(leak, None, "{command}");
        }
    };
    COMMANDS.iter().for_each(|command| check(&everywhere, command));
    proptest!(seeded(32), |(pointer in any::<Index>(), command in any::<Index>())| {
        check(&planted(&report, &pointers[pointer.index(pointers.len())]), COMMANDS[command.index(COMMANDS.len())]);
    });
}

#[test]
fn a_password_that_a_driver_prints_is_hidden_in_every_view() {
    let machine = Machine::with(&[&with(POCL, "fault build echo if=ACME_PASSWORD")])
        .set("ACME_PASSWORD", PASSWORD);
    for command in [&["report"][..], &["doctor", "--json"], &["test"]] {
        let outcome = machine.run(command).prints("$ACME_PASSWORD");
        assert!(!(outcome.stdout + &outcome.stderr).contains(PASSWORD), "{command:?}");
    }
}

/// A machine whose driver says that it cannot open a library. A listed variable carries those words.
fn missing(library: &str) -> Machine {
    let said = format!("{library}: cannot open shared object file: No such file or directory");
    Machine::with(&[&with(POCL, "fault platforms echo if=RUSTICL_FEATURES")])
        .set("RUSTICL_FEATURES", &said)
}

#[test]
fn an_innocent_variable_changes_no_finding() {
    let report = missing("libcudart.so.11.2").set("CUDA_VERSION", "11.2").report(&[]);
    assert!(report["findings"].to_string().contains("needs libcudart.so.11.2,"), "{report:#}");
    assert_eq!(report.get("hidden_variables"), None);
}

#[test]
fn a_hidden_value_gives_no_other_conclusion_when_the_report_is_opened_again() {
    let machine = missing("libacme.so.b7x9").set("ACME_TOKEN", "acme.so");
    let report = machine.report(&[]);
    assert_eq!(report["hidden_variables"], json!(["ACME_TOKEN"]));
    assert_eq!(finding(&report, "driver-crashed")["cause"], "file-missing");
    let file = machine.write("saved.json", report.to_string());
    let again = Machine::bare().report(&["--from", &file]);
    assert_eq!(again["findings"], report["findings"]);
}
