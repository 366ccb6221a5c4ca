//! Tests of `clprobe diff` with many reports (a *fleet*), which it sorts into groups of equal
//! machines. One test covers `--host`, which makes a `diff` of two reports include facts about the
//! host.

use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, Outcome};

/// The report of a cluster's node with three GPUs and a CPU.
fn node() -> Value {
    Machine::with(&[&(with(H100, "") + &device_of(H100).repeat(2)), INTEL_CPU]).report(&[])
}

fn gpus(report: &mut Value) -> &mut Vec<Value> {
    report["platforms"][0]["devices"].as_array_mut().unwrap()
}

/// A copy of the node's report, with its own values for all that normally differs between two
/// machines of one kind: UUIDs, PCI addresses, the host's name and so on.
fn twin(node: &Value, number: u64) -> Value {
    let mut twin = node.clone();
    for (index, gpu) in (0..).zip(gpus(&mut twin)) {
        let bus = number * 3 + index;
        gpu["uuid"] = format!("{number:08}-aaaa-bbbb-cccc-{index:012}").into();
        gpu["pci_address"] = format!("0000:{bus:02x}:00.0").into();
        gpu["pci_bus_id_nv"] = bus.into();
        gpu["pci_bus_info_khr"]["bus"] = bus.into();
    }
    twin["host"]["name"] = format!("node{number}").into();
    twin["host"]["environment"] = json!({
        "CUDA_VISIBLE_DEVICES": format!("GPU-{}", gpus(&mut twin)[0]["uuid"].as_str().unwrap()),
        "POCL_CACHE_DIR": format!("/scratch/node{number}"),
    });
    twin["platforms"][1]["devices"][0]["global_mem_size"] = ((64 << 30) - number * 4096).into();
    twin
}

fn save_fleet(machine: &Machine, reports: &[Value]) {
    for (index, report) in reports.iter().enumerate() {
        machine.write(&format!("fleet/{index}"), report.to_string());
    }
}

/// Summarises each group as a pair: the numbers of its report files, and the keys of its changes. A
/// change without a key is given by its kind, such as `removed`.
fn groups(outcome: &Outcome) -> Value {
    let number = |path: &Value| path.as_str().unwrap()["fleet/".len()..].parse::<u32>().unwrap();
    let key = |change: &Value| change.get("key").unwrap_or(&change["change"]).clone();
    let brief = |group: &Value| {
        let reports: Vec<_> = group["reports"].as_array().unwrap().iter().map(number).collect();
        json!([reports, group["changes"].as_array().unwrap().iter().map(key).collect::<Vec<_>>()])
    };
    outcome.json()["groups"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_fleet_is_sorted_into_groups_by_all_but_what_differs_by_nature() {
    let (machine, node) = (Machine::bare(), node());
    let mut reports: Vec<Value> = (1..=9).map(|number| twin(&node, number)).collect();
    save_fleet(&machine, &reports);
    machine.run(&["diff", "fleet"]).exits(0).prints("No differences among 9 reports.");

    for odd in [0, 7] {
        gpus(&mut reports[odd]).iter_mut().for_each(|gpu| gpu["driver_version"] = "1.2".into());
    }
    gpus(&mut reports[2]).pop();
    reports[3]["host"]["kernel"] = "2.6.32".into();
    reports[4]["host"]["environment"]["POCL_DEVICES"] = "cpu".into();
    reports[5]["platforms"][1]["devices"][0]["global_mem_size"] = (60_u64 << 30).into();
    save_fleet(&machine, &reports);
    let expected = json!([
        [[1, 6, 8], []],
        [[0, 7], ["driver_version", "driver_version", "driver_version"]],
        [[2], ["removed"]],
        [[3], ["host.kernel"]],
        [[4], ["host.environment.POCL_DEVICES"]],
        [[5], ["global_mem_size"]],
    ]);
    assert_eq!(groups(&machine.run(&["diff", "fleet", "--json"]).exits(1)), expected);

    let text = machine
        .run(&["diff", "fleet"])
        .prints("3 reports alike")
        .prints("~ devices 0:0 to 0:2: ")
        .stdout;
    assert_eq!(text.matches("-> 1.2").count(), 1, "{text}");
    machine.run(&["diff", "fleet", "--markdown"]).exits(1).prints("**9 reports in 6 groups.**");
    let ignoring = machine.run(&[
        "diff",
        "fleet",
        "--json",
        "--ignore",
        "host,driver_version,global_mem_size",
    ]);
    assert_eq!(groups(&ignoring)[0][0], json!([0, 1, 3, 4, 5, 6, 7, 8]));
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_rest_are_compared() {
    let (machine, node) = (Machine::bare(), node());
    save_fleet(&machine, &[twin(&node, 1), json!("no report"), twin(&node, 2)]);
    machine.write("fleet/.hidden", "");
    let outcome = machine.run(&["diff", "fleet", "--json"]).exits(2).warns("1: it is neither");
    assert_eq!((groups(&outcome), outcome.stderr.lines().count()), (json!([[[0, 2], []]]), 1));

    let piped = std::fs::File::open(machine.path("fleet/0")).unwrap();
    Outcome::of(machine.command(&["diff", "-", "fleet/2", "fleet/0"]).stdin(piped)).exits(0);
}

#[test]
fn reports_that_record_less_join_a_group_and_hide_no_difference() {
    let machine = Machine::with(&[POCL]);
    for (index, format) in
        [&["--json"][..], &["--json"], &["report"], &["clinfo"]].iter().enumerate()
    {
        machine.save(&format!("fleet/{index}"), format);
    }
    machine.run(&["diff", "fleet"]).exits(0);

    let mut broken = machine.doctor();
    broken["platforms"][0]["devices"][0]["kernel"] = json!({ "goal": "run", "passed": false, "failed_stage": "check", "failure": { "error": "malformed" } });
    machine.write("fleet/4", broken.to_string());
    let outcome = machine.run(&["diff", "fleet", "--json", "--ignore", "findings"]).exits(1);
    assert_eq!(groups(&outcome), json!([[[0, 1, 2, 3], []], [[4], ["kernel"]]]));
}

#[test]
fn two_reports_differ_in_their_hosts_on_request() {
    let machine = Machine::with(&[POCL]);
    let mut report = machine.report(&[]);
    report["host"]["os_name"] = "Other 1".into();
    report["findings"] = json!([{ "id": "novelty", "severity": "note", "message": "", "fix": "" }]);
    let saved = machine.write("old", report.to_string());
    machine.run(&["diff", &saved]).exits(0);
    machine
        .run(&["diff", &saved, "--host"])
        .exits(1)
        .prints("host.os_name  Other 1 -> ")
        .prints("- finding: novelty");
}
