//! Tests that clprobe keeps private text out of its output, and that doing so changes no finding.
//!
//! There are two mechanisms. Where the value of a secret environment variable turns up, clprobe
//! puts `$NAME` in its place. With `--redact`, and in `clprobe report`, it also replaces
//! identifiers such as the names of the user and the host.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, finding, seeded_config};

const PASSWORD: &str = "swordfish";
const USER: &str = "zelda";
const HOST: &str = "hyrule";

/// A command line for each way to get redacted output. `FILE` stands for a report, and `FOLDER` for
/// the folder that holds it.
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

/// The JSON pointers of the strings within `json`, whose own pointer is `pointer`.
fn string_pointers(json: &Value, pointer: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match json {
        Value::String(_) => return vec![pointer],
        // Take only two items of a list. They are all alike, and would crowd out the other fields.
        Value::Array(items) => items
            .iter()
            .take(2)
            .enumerate()
            .map(|(index, item)| (index.to_string(), item))
            .collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), field)).collect(),
        _ => Vec::new(),
    };
    children
        .into_iter()
        .flat_map(|(key, child)| string_pointers(child, format!("{pointer}/{key}")))
        .collect()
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
    let mut pointers = string_pointers(&report, String::new());
    pointers.retain(|pointer| !["/host/user", "/host/name"].contains(&pointer.as_str()));

    let name = format!("{USER}/{HOST}.json");
    let planted = |report: &Value, pointer: &str| {
        let mut report = report.clone();
        let text = report.pointer_mut(pointer).unwrap();
        *text = json!(format!("{} {PASSWORD} {USER}@{HOST}", text.as_str().unwrap()));
        report
    };
    let mut everywhere = report.clone();
    // Leave out the fields that allow only a few fixed values. A file with anything else there is
    // refused.
    pointers.retain(|pointer| {
        clprobe::Inventory::from_json(&planted(&report, pointer).to_string()).is_ok()
    });
    for pointer in &pointers {
        everywhere = planted(&everywhere, pointer);
    }
    assert!(pointers.len() > 100, "{}", pointers.len());

    let check = |report: &Value, command: &str| {
        let file = machine.write(&name, report.to_string());
        let folder = machine.path(USER);
        let words =
            command.split(' ').map(|word| word.replace("FILE", &file).replace("FOLDER", &folder));
        let words: Vec<_> = words.collect();
        let outcome = machine.run(&words.iter().map(String::as_str).collect::<Vec<_>>());
        let printed = outcome.stdout + &outcome.stderr;
        assert!(!printed.contains("Usage:") && printed.len() > 40, "{command}: {printed}");
        for secret in [PASSWORD, USER, HOST] {
            let leak = printed.lines().find(|line| line.contains(secret));
            assert_eq!(leak, None, "{command}");
        }
    };
    for command in COMMANDS {
        check(&everywhere, command);
    }
    proptest!(seeded_config(32), |(pointer in any::<Index>(), command in any::<Index>())| {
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

/// A machine whose driver says that it cannot open `library`, and aborts. The test driver can only
/// print the value of a variable. So the message is in a variable that clprobe knows, and does not
/// hide.
fn with_missing_library(library: &str) -> Machine {
    let said = format!("{library}: cannot open shared object file: No such file or directory");
    Machine::with(&[&with(POCL, "fault platforms echo if=RUSTICL_FEATURES")])
        .set("RUSTICL_FEATURES", &said)
}

#[test]
fn an_innocent_variable_changes_no_finding() {
    let report = with_missing_library("libcudart.so.11.2").set("CUDA_VERSION", "11.2").report(&[]);
    assert!(report["findings"].to_string().contains("needs libcudart.so.11.2,"), "{report:#}");
    assert_eq!(report.get("hidden_variables"), None);
}

#[test]
fn a_hidden_value_gives_no_other_conclusion_when_the_report_is_opened_again() {
    let machine = with_missing_library("libacme.so.b7x9").set("ACME_TOKEN", "acme.so");
    let report = machine.report(&[]);
    assert_eq!(report["hidden_variables"], json!(["ACME_TOKEN"]));
    assert_eq!(finding(&report, "driver-crashed")["cause"], "file-missing");
    let file = machine.write("saved.json", report.to_string());
    let again = Machine::bare().report(&["--from", &file]);
    assert_eq!(again["findings"], report["findings"]);
}
