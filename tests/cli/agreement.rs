//! Tests that different commands give the same answer to the same question.
//!
//! `diff` of two reports, `diff` of many (a *fleet*) and `compare` must agree on what is equal.
//! `--fields`, the conditions of `require` and the JSON report must agree on every value.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, seeded_config};

/// The keys of a device that `--fields` does not take.
const STRUCTURED: [&str; 1] = ["errors"];
/// Parts of the keys whose values differ between two cards of one model. The commands disagree
/// about those on purpose. `compare` and fleets leave them out. `diff` of two reports is about one
/// machine, where a change of card matters.
const PER_CARD: [&str; 7] = ["uuid", "luid", "pci_", "topology", "node_mask", "free", "offset"];

fn first_device(report: &mut Value) -> &mut Value {
    &mut report["platforms"][0]["devices"][0]
}

/// A value of the same type that means something else, or `None` if none can be made.
fn changed(value: &Value) -> Option<Value> {
    Some(match value {
        Value::Bool(yes) => json!(!yes),
        Value::Number(number) => json!(number.as_u64()? / 2 + 3),
        Value::String(text) if text.split('.').all(|part| part.parse::<u8>().is_ok()) => {
            json!("9.9.9")
        }
        Value::String(text) => json!(format!("{text} user-mode")),
        Value::Array(items) => {
            let mut items = items.clone();
            let last = items.last_mut()?;
            *last = changed(last)?;
            json!(items)
        }
        Value::Object(fields) => json!({ "name": fields.get("name")?, "version": "9.9.9" }),
        Value::Null => return None,
    })
}

/// The same answer with trailing spaces or in another order, or `None` if neither applies.
fn respelt(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) if text.contains(' ') => Some(json!(format!("{text}  "))),
        Value::Array(items) if !items.first()?.is_number() => {
            Some(items.iter().rev().cloned().collect())
        }
        _ => None,
    }
}

/// Whether `diff`, `compare` and `diff` of a fleet, in that order, find the two report files equal.
fn equality_verdicts(machine: &Machine, old: &str, new: &str) -> [bool; 3] {
    let rows = machine.run(&["compare", "--json", old, new]).exits(0).json()["rows"].clone();
    [
        machine.run(&["diff", old, new]).code == 0,
        rows.as_array().unwrap().iter().all(|row| row["differs"] == false),
        machine.run(&["diff", old, new, old]).code == 0,
    ]
}

#[test]
fn diff_compare_and_fleets_agree_on_what_is_equal() {
    let machine = Machine::bare();
    let reports = [H100, ARC, ROCM, POCL].map(|script| Machine::with(&[script]).report(&[]));
    let parameters = machine.run(&["explain", "--json"]).stdout;
    let cases = (any::<Index>(), any::<Index>(), any::<bool>(), any::<bool>());
    proptest!(seeded_config(48), |((report, key, is_change, is_redacted) in cases)| {
        let mut old = report.get(&reports).clone();
        old["redacted"] = json!(is_redacted);
        let mut new = old.clone();
        let edit = if is_change { changed } else { respelt };
        let edits: Vec<_> = (first_device(&mut old).as_object().unwrap().iter())
            .filter(|(key, _)| parameters.contains(&format!("CL_DEVICE_{}\"", key.to_uppercase())))
            .filter(|(key, _)| *key != "platform" && !PER_CARD.iter().any(|part| key.contains(part)))
            .filter_map(|(key, value)| Some((key.clone(), edit(value).filter(|edited| edited != value)?)))
            .collect();
        let (key, value) = key.get(&edits);
        first_device(&mut new)[key] = value.clone();
        let old = machine.write("old.json", old.to_string());
        let new = machine.write("new.json", new.to_string());
        prop_assert_eq!(equality_verdicts(&machine, &old, &new), [!is_change; 3], "{}", key);
    });
}

#[test]
fn a_drivers_own_text_is_never_taken_for_a_placeholder() {
    let save = |version: &str, arguments: &[&str]| {
        Machine::with(&[&with(H100, &text(0x102D, version))])
            .set("USER", "ada")
            .run(arguments)
            .stdout
    };
    let machine = Machine::bare();
    let old = machine.write("old", save("1.0 user-mode /home/ada/x", &["--json", "--redact"]));
    let same = machine.write("same", save("1.0 user-mode /home/ada/x", &["--json"]));
    let new = machine.write("new", save("2.0 user-mode /home/ada/x", &["--json"]));
    machine.run(&["diff", &old, &same]).exits(0);
    machine.run(&["diff", &old, &new]).exits(1).prints("2.0 user-mode");
}

#[test]
fn a_report_with_all_queries_is_the_same_as_one_without() {
    // Each device answers a query of another vendor, which clprobe asks only with `-a`.
    let machine = Machine::with(&[&with(H100, "0x4043 40000000"), &with(POCL, "0x4003 20000000")]);
    let (plain, wide) =
        (machine.save("plain", &["--json"]), machine.save("wide", &["--json", "-a"]));
    let other = Machine::with(&[ARC]).run(&["--json"]).stdout;
    let other = machine.write("other", other);
    machine.run(&["diff", &plain, &wide]).exits(0);
    // The equal reports are not the fleet's largest group, which is the one that is compared first.
    let fleet = machine.run(&["diff", "--json", &other, &other, &other, &plain, &wide]).json();
    assert_eq!(fleet["groups"].as_array().unwrap().len(), 2);
}

#[test]
fn fields_and_the_json_agree_on_every_key() {
    for (name, script) in CAPTURES {
        let machine = Machine::with(&[script]);
        let mut report = machine.report(&[]);
        let file = machine.write("report.json", report.to_string());
        let expected = first_device(&mut report).as_object_mut().unwrap();
        expected.retain(|key, _| !STRUCTURED.contains(&key.as_str()));
        let keys = expected.keys().cloned().collect::<Vec<_>>().join(",");
        let found = machine.run(&["--json", "--fields", &keys, "--from", &file]).exits(0).json();
        assert_eq!(found[0].as_object(), Some(&*expected), "{name}");
    }
}

#[test]
fn a_condition_and_the_json_agree_on_every_key() {
    for (name, script) in CAPTURES {
        let machine = Machine::with(&[script]);
        let mut report = machine.report(&[]);
        let file = machine.write("report.json", report.to_string());
        let mut arguments = vec!["require".to_owned(), "--from".into(), file];
        for (key, value) in first_device(&mut report).as_object().unwrap() {
            match value {
                Value::Bool(true) => arguments.push(key.clone()),
                Value::Bool(false) => arguments.push(format!("not:{key}")),
                Value::Number(number) => {
                    arguments.extend([format!("{key}={number}"), format!("not:{key}>{number}")]);
                }
                Value::String(text) if !text.trim().is_empty() && !text.contains(',') => {
                    arguments.push(format!("{key}={text}"));
                }
                Value::Array(items) => {
                    let names = items.iter().filter_map(Value::as_str);
                    arguments.extend(names.map(|item| format!("{key}={item}")));
                }
                _ => {}
            }
        }
        assert!(arguments.len() > 100, "{name}");
        machine.run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).exits(0);
    }
}

#[test]
fn an_ability_without_a_query_is_the_same_everywhere() {
    let machine = Machine::with(&[ROCM]);
    machine.run(&["require", "sub_groups", "pipes", "device_enqueue"]).exits(0);
    assert_eq!(machine.run(&["--fields", "sub_groups,pipes"]).stdout, "true\ttrue\n");
    assert_eq!(first_device(&mut machine.report(&[]))["sub_groups"], true);
}

#[test]
fn a_comparison_without_a_meaning_is_refused_with_a_hint() {
    for (condition, hint) in [
        ("pci_address>0000:00:00.0", "has no order"),
        ("name>5", "has no order"),
        ("extensions>=1", "has no order"),
        ("not:maker=nvidai", "did you mean `nvidia`?"),
        ("kind~gpus", "one of gpu"),
        ("platform.via=lodaer", "did you mean `loader`?"),
        ("id=7", "P:D"),
        ("uuid=1234", "32 hexadecimal digits"),
        ("units>=-1", "a whole number"),
        ("opencl_version=new", "a version"),
        ("spirv_capabilities=float63", "a capability of SPIR-V"),
    ] {
        Machine::bare().run(&["require", condition]).exits(2).warns(hint);
    }
}

#[test]
fn the_default_version_of_opencl_c_points_to_the_list() {
    let machine = Machine::with(&[H100]);
    machine.run(&["require", "opencl_c_version>=3.0"]).exits(1).warns("opencl_c_all_versions>=3.0");
    machine.run(&["require", "opencl_c_all_versions>=3.0"]).exits(0);
}
