//! Tests of `clprobe compare`, which shows devices side by side. Most check its JSON, which has a
//! list of `devices` (the columns) and a list of `rows`. `views.rs` has snapshots of its text.

use serde_json::{Value, json};

use crate::support::Machine;
use crate::support::scripts::*;

fn compare(machine: &Machine, arguments: &[&str]) -> Value {
    machine.run(&[&["compare", "--json"], arguments].concat()).exits(0).json()
}

fn row<'a>(table: &'a Value, key: &str) -> Option<&'a Value> {
    table["rows"].as_array().unwrap().iter().find(|row| row["key"] == key)
}

fn device_ids(table: &Value) -> Vec<&str> {
    table["devices"]
        .as_array()
        .unwrap()
        .iter()
        .map(|device| device["id"].as_str().unwrap())
        .collect()
}

#[test]
fn a_row_has_each_devices_value_in_order() {
    let table = compare(&Machine::with(&[H100, ARC]), &[]);
    let first =
        json!({ "source": "this machine", "id": "0:0", "display_name": "NVIDIA H100 80GB HBM3" });
    assert_eq!(table["devices"][0], first);
    let fp64 = json!({ "key": "fp64", "label": "Double precision", "differs": true, "values": [true, false] });
    assert_eq!(row(&table, "fp64"), Some(&fp64));
    assert_eq!(row(&table, "warp_size_nv").unwrap()["values"], json!([32, null]));
    assert_eq!(row(&table, "cl_khr_fp16").unwrap()["values"], json!([false, true]));
}

#[test]
fn equal_rows_are_shown_in_the_first_block_and_on_request() {
    let machine = Machine::with(&[H100, ARC]);
    let (usual, all) = (compare(&machine, &[]), compare(&machine, &["--all"]));
    assert_eq!(row(&usual, "images").unwrap()["differs"], false);
    assert_eq!(row(&usual, "endian_little"), None);
    assert_eq!(row(&all, "endian_little").unwrap()["differs"], false);
}

#[test]
fn identifiers_are_left_out() {
    let table = compare(&Machine::with(&[H100, ARC]), &["--all"]);
    assert_eq!([row(&table, "uuid"), row(&table, "pci_bus_info_khr")], [None; 2]);
}

#[test]
fn brief_stops_after_the_first_block() {
    let table = compare(&Machine::with(&[H100, ARC]), &["--brief"]);
    assert_eq!(table["rows"].as_array().unwrap().last().unwrap()["key"], "spirv");
}

#[test]
fn files_and_selectors_mix_in_the_order_given() {
    let theirs = Machine::with(&[MALI]);
    let report = theirs.save("report.md", &["--markdown"]);
    let table = compare(&Machine::with(&[H100, ARC]), &["56a0", &report, "0:0", "1"]);
    assert_eq!(device_ids(&table), ["1:0", "0:0", "0:0"]);
    assert_eq!(table["devices"][1]["source"], report);
}

#[test]
fn files_alone_load_no_driver() {
    let machine = Machine::with(&[&with(POCL, "log")]);
    let other = Machine::with(&[H100, ARC]);
    let table = compare(&machine, &[&other.save("a.json", &["--json"])]);
    assert_eq!((device_ids(&table).len(), machine.logged_steps("a").len()), (2, 0));
}

#[test]
fn a_device_does_not_differ_from_its_own_paste() {
    for (name, script) in CAPTURES {
        let machine = Machine::with(&[script]);
        let table = compare(&machine, &[&machine.save("clinfo.txt", &["clinfo"]), "0"]);
        let rows = table["rows"].as_array().unwrap().iter();
        assert_eq!(
            rows.filter(|row| row["differs"] == true).collect::<Vec<_>>(),
            [&Value::Null; 0],
            "{name}"
        );
    }
}

#[test]
fn what_a_report_does_not_record_is_not_a_no() {
    let machine = Machine::with(&[H100]);
    let listing = machine.save("list.txt", &["clinfo", "-l"]);
    let table = compare(&machine, &[&listing, "0"]);
    assert_eq!(row(&table, "fp64").unwrap()["values"], json!([null, true]));
    machine.run(&["compare", &listing, "0"]).exits(0).prints("not recorded");
}

#[test]
fn the_selection_narrows_devices_and_rows() {
    let table = compare(&Machine::with(&[H100, POCL, ARC]), &["-t", "gpu", "--prop", "fp16"]);
    assert_eq!(device_ids(&table), ["0:0", "2:0"]);
    assert!(row(&table, "fp16").is_some() && row(&table, "fp64").is_none());
}

#[test]
fn identical_devices_share_a_column() {
    let machine = Machine::with(&[&with(H100, &device_of(H100).repeat(3)), ARC]);
    let text = machine.run(&["compare"]).exits(0).prints("0:0 to 0:3 (0:0 is best)").stdout;
    let (_highlights, table) = text.split_once("\n\n").unwrap();
    assert_eq!(table.matches("H100 80GB").count(), 1);
}

#[test]
fn a_selector_that_matches_nothing_fails() {
    Machine::with(&[H100]).run(&["compare", "0", "radeon"]).exits(1).warns("`radeon`");
}

#[test]
fn a_missing_file_is_named() {
    Machine::with(&[H100]).run(&["compare", "gone.json"]).exits(2).warns("cannot read gone.json");
}

#[test]
fn a_drivers_text_stays_text() {
    let machine = Machine::with(&[&with(H100, &text(0x102B, "a|<b>\x1b[2J\x1f")), ARC]);
    assert!(!machine.run(&["compare"]).exits(0).stdout.contains(['\x1b', '\x1f']));
    machine.run(&["compare", "--markdown"]).prints(r"`a\|<b>\u{1b}[2J\u{1f}`");
}

#[test]
fn diff_names_a_compare_command_that_works_when_it_can_pair_no_device() {
    let machine = Machine::with(&[H100]);
    machine.write("old.json", Machine::with(&[MALI]).run(&["--json"]).stdout);
    let said = machine.run(&["diff", "old.json"]).exits(1).stderr;
    let command = said.lines().last().unwrap().trim().strip_prefix("clprobe compare ").unwrap();
    let words: Vec<_> = command.split(' ').map(|word| word.trim_matches('\'')).collect();
    assert_eq!(device_ids(&compare(&machine, &words)).len(), 2);
}

#[test]
fn redaction_covers_the_files_names_and_keeps_them_apart() {
    let machine = Machine::with(&[H100]);
    let mut report = machine.report(&[]);
    for host in ["zorbox", "quuxpc"] {
        report["host"]["name"] = host.into();
        machine.write(&format!("{host}.json"), report.to_string());
    }
    machine.save("zorbox.txt", &["clinfo"]);
    let table = compare(&machine, &["--redact", "zorbox.json", "quuxpc.json", "zorbox.txt"]);
    let sources = [0, 1, 2].map(|index| &table["devices"][index]["source"]);
    assert_eq!(sources, ["host-1.json", "host-1.json (2)", "host-1.txt"]);
}

#[test]
fn a_row_that_was_asked_for_is_shown_though_it_is_equal() {
    let table = compare(&Machine::with(&[H100, ARC]), &["--prop", "address_bits"]);
    assert_eq!(row(&table, "address_bits").unwrap()["values"], json!([64, 64]));
}

#[test]
fn an_older_device_shows_what_it_has_without_a_query() {
    let machine = Machine::with(&[H100, ROCM]);
    let table = compare(&machine, &["--prop", "enqueue"]);
    let enqueue = row(&table, "device_enqueue_capabilities").unwrap();
    assert_eq!(
        (&enqueue["values"], &enqueue["differs"]),
        (&json!([[], ["supported"]]), &json!(true))
    );

    let table =
        compare(&machine, &[&machine.save("clinfo.txt", &["clinfo"]), "--prop", "multiple"]);
    assert!(row(&table, "preferred_work_group_size_multiple").unwrap()["values"][1].is_u64());
}

#[test]
fn the_details_of_a_capability_differ_only_among_devices_that_have_it() {
    let table = compare(&Machine::with(&[H100, ARC]), &["--all"]);
    assert_eq!(row(&table, "half_fp_config").unwrap()["differs"], false);
}

#[test]
fn from_and_its_part_are_one_more_source() {
    let machine = Machine::with(&[H100, ARC]);
    let [first, second] = ["0:0", "1:0"].map(|id| machine.run(&["--json", "-d", id]).stdout);
    machine.write("one.json", &first);
    machine.write("two.json", first + &second);
    let table = compare(&machine, &["--from", "two.json", "--part", "2", "one.json"]);
    assert_eq!(device_ids(&table), ["1:0", "0:0"]);
}

#[test]
fn a_source_that_the_selection_empties_is_named() {
    let machine = Machine::with(&[H100]);
    machine.write("cpu.json", Machine::with(&[POCL]).run(&["--json"]).stdout);
    machine.run(&["compare", "cpu.json", "0", "-t", "gpu"]).exits(0).warns("no device of cpu.json");
}
