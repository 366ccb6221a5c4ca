//! Tests of `clprobe lint`, which checks a driver's answers against the OpenCL specification. These
//! cover the command as a whole, and generate `docs/lint-rules.md`. `planted.rs` tests each rule.

mod planted;

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::scripts::{H100, INTEL_CPU, POCL, text, with};
use crate::support::{Machine, Outcome, assert_page_is};

/// The script of a driver that breaks no rule. It is Intel's CPU driver with two corrections. It
/// claims no kernel clocks (0x1076), since its compiler does not list them. It also has the two
/// SPIR-V lists, which the capture lacks because they are pointers to strings.
fn sound_driver() -> String {
    let extensions = "SPV_KHR_bit_instructions SPV_KHR_integer_dot_product SPV_KHR_shader_clock \
        SPV_KHR_linkonce_odr SPV_KHR_subgroup_rotate SPV_INTEL_subgroups \
        SPV_EXT_shader_atomic_float_add SPV_EXT_shader_atomic_float16_add \
        SPV_EXT_shader_atomic_float_min_max";
    let lists = text(0x12B9, "OpenCL.std") + &text(0x12BA, &extensions.replace(' ', "\0"));
    with(INTEL_CPU, &format!("0x1076 0000000000000000\n{lists}"))
}

fn sound_report() -> Value {
    Machine::with(&[&sound_driver()]).report(&[])
}

fn rules() -> Vec<Value> {
    let listed = Machine::bare().run(&["lint", "--rules", "--json"]).exits(0).json();
    listed["rules"].as_array().unwrap().clone()
}

/// Each violation as "SEVERITY RULE KEY", with the first of its keys.
fn summaries(outcome: &Outcome) -> Vec<String> {
    let result = outcome.json();
    let summaries = result["violations"].as_array().unwrap().iter().map(|violation| {
        let parts = [&violation["severity"], &violation["rule"], &violation["keys"][0]];
        parts.map(|part| part.as_str().unwrap()).join(" ")
    });
    summaries.collect()
}

#[test]
fn a_sound_driver_passes_and_no_device_does_not() {
    Machine::with(&[&sound_driver()])
        .run(&["lint", "--fail-on", "warning"])
        .exits(0)
        .prints("No violation found in 1 platform and 1 device.");
    Machine::new().run(&["lint"]).exits(1).prints("There is no device to check.");
}

#[test]
fn a_live_run_sees_sizes_and_crashes() {
    // A number that is too wide, a string without its NUL, a string with extra NULs, and a crash.
    let faults = "0x1002 0200000000000000\n0x102B 6162\n0x102C 61000000\nfault 0x1024 segfault";
    let outcome = Machine::with(&[&with(&sound_driver(), faults)]).run(&["lint", "--json"]);
    assert_eq!(
        summaries(&outcome.exits(1)),
        [
            "error query-fails error_correction_support",
            "error answer-size max_compute_units",
            "error string-size name",
            "warning string-size vendor",
        ]
    );
}

#[test]
fn the_options_choose_what_fails() {
    let machine = Machine::with(&[&with(&sound_driver(), "0x100F 08000000"), POCL]);
    machine.run(&["lint"]).exits(1).prints("error: feature-macro");
    machine.run(&["lint", "--ignore", "feature-macro,answer-size"]).exits(0).prints("2 ignored");
    machine.run(&["lint", "-d", "0", "--fail-on", "warning"]).exits(1);
    machine.run(&["lint", "--ignore", "feature"]).exits(2).warns("there is no rule `feature`");
    let expected = json!({"schema_version": 1, "violations": [{
        "rule": "minimum-write-images",
        "severity": "warning",
        "device": "0:0",
        "keys": ["max_write_image_args"],
        "message": "max_write_image_args is 8. The conformance suite accepts that, \
            but today's specification asks for at least 64.",
        "reference": "OpenCL API specification, section 4.2, Querying Devices",
    }]});
    assert_eq!(machine.run(&["lint", "-d", "0", "--json", "--redact"]).exits(0).json(), expected);
}

#[test]
fn a_real_gpu_breaks_these_rules() {
    assert_eq!(
        summaries(&Machine::with(&[H100]).run(&["lint", "--json"]).exits(1)),
        [
            "error query-fails semaphore_types_khr",
            "error query-fails semaphore_types_khr",
            "error answer-size device_enqueue_capabilities",
            "warning minimum-write-images max_write_image_args",
            "error extension-dependency extensions",
        ]
    );
}

#[test]
fn what_a_file_leaves_out_is_no_violation() {
    let machine = Machine::with(&[&sound_driver()]);
    let dump = machine.run(&["clinfo"]).exits(0).stdout;
    let lines: Vec<&str> = dump.split_inclusive('\n').collect();
    let head =
        |last: &str| lines[..=lines.iter().rposition(|line| line.contains(last)).unwrap()].concat();
    let grep = |words: [&str; 5]| -> String {
        lines.iter().copied().filter(|line| words.iter().any(|word| line.contains(word))).collect()
    };
    // Parsing and printing the JSON leaves one entry where clinfo repeats a key, as `jq` does.
    let rewritten = machine.run(&["clinfo", "--json"]).exits(0).json().to_string();
    for (name, contents) in [
        ("whole", dump.clone()),
        ("features", head("__opencl_c_device_enqueue")),
        ("extensions", head("  Device Extensions with Version")),
        ("grep", grep(["Name", "Type", "Version", "Profile", "precision"])),
        ("raw", machine.run(&["clinfo", "--raw"]).stdout),
        ("rewritten", rewritten),
        ("filtered", machine.run(&["--json", "--prop", "version", "--prop", "type"]).stdout),
        ("everything", machine.run(&["--json", "-A"]).stdout),
    ] {
        let file = machine.write(name, contents);
        machine.run(&["lint", "--fail-on", "warning", "--from", &file]).exits(0);
    }
    machine.run(&["lint", "--from", "filtered"]).prints("which no rule could check");
}

#[test]
fn the_page_of_rules_is_current() {
    let mut page = String::from(
        "# The rules of `lint`\n\n\
         This page is generated from the rules, which `clprobe lint --rules` also lists. A violation is an error unless\n\
         its rule says otherwise. Custom devices are exempt from the minimums and the required abilities.\n\
         [drivers.md](drivers.md) says how to use `lint`.\n",
    );
    let mut rules = rules();
    rules.sort_by_key(|rule| rule["reference"].to_string());
    for section in rules.chunk_by(|a, b| a["reference"] == b["reference"]) {
        let text = |rule: &Value, key: &str| rule[key].as_str().unwrap().to_owned();
        let heading = text(&section[0], "reference");
        write!(page, "\n## {heading}\n\n| Rule | Demands |\n|---|---|\n").unwrap();
        for rule in section {
            writeln!(page, "| `{}` | {} |", text(rule, "name"), text(rule, "explanation")).unwrap();
        }
    }
    assert_page_is("lint-rules.md", &page);
}
