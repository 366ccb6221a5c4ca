//! Tests of how clprobe finds the loader and the drivers. It reaches a driver either through the
//! loader, as programs do, or by loading the driver's library directly. A platform's `via` in the
//! report says which.

use std::env::consts::DLL_SUFFIX;

use serde_json::json;

use crate::support::scripts::*;
use crate::support::{Machine, problems};

#[test]
fn each_registration_is_tied_to_its_platforms() {
    let machine = Machine::with(&[&(with(POCL, "") + CLOVER), "", H100]);
    let report = machine.report(&[]);
    let drivers = report["drivers"].as_array().unwrap().iter();
    let seen: Vec<_> =
        drivers.map(|driver| json!([driver["status"], driver["platforms"]])).collect();
    assert_eq!(json!(seen), json!([["ok", [0, 1]], ["no_platforms", []], ["ok", [2]]]));
    assert!(report["drivers"][2]["path"].as_str().unwrap().ends_with(&format!("c{DLL_SUFFIX}")));
    assert_eq!(
        (&report["loader"]["kind"], &report["platforms"][2]["devices"][0]["platform"]),
        (&json!("khronos"), &json!(2))
    );
}

#[test]
fn without_a_loader_drivers_are_still_found() {
    let report = Machine::bare().add_drivers(&[POCL, EVERYTHING]).report(&[]);
    assert_eq!(
        (&report["loader"]["status"], problems(&report)),
        (&json!("not_found"), vec!["loader-missing"])
    );
    let second = &report["platforms"][1];
    assert_eq!(
        json!([
            second["via"],
            second["devices"][0]["platform"],
            second["devices"][0]["p2p_devices_amd"]
        ]),
        json!(["direct", 1, ["1:0"]])
    );
}

#[test]
fn a_named_driver_is_loaded_directly_whatever_its_interface() {
    for interface in ["", "icd2", "whole"] {
        let machine = Machine::with(&[POCL]);
        let library = machine.library("named", &with(H100, interface));
        for path in [&library, &machine.write("named.icd", format!("{library}\n"))] {
            assert_eq!(
                machine
                    .run(&["--driver", path, "--fields", "id,max_compute_units,platform.via"])
                    .exits(0)
                    .stdout,
                "0:0\t132\tdirect\n",
                "{interface}"
            );
        }
    }
}

#[test]
fn a_chosen_loader_is_never_fallen_back_from() {
    let machine = Machine::with(&[POCL]);
    let whole = machine.library("whole", &with(H100, "whole"));
    assert_eq!(
        machine.run(&["--loader", &whole, "--fields", "kind,platform.via"]).stdout,
        "gpu\tloader\n"
    );
    for (path, status) in
        [(machine.path("absent"), "not_found"), (machine.write("text.dll", "text"), "load_failed")]
    {
        let report = machine.report(&["--loader", &path]);
        assert_eq!(
            json!([report["loader"]["status"], report["platforms"], problems(&report)]),
            json!([status, [], ["loader-missing"]])
        );
    }
}

#[test]
fn the_current_directory_is_searched_only_for_a_name_that_the_user_gives() {
    let machine = Machine::bare().set("LD_LIBRARY_PATH", ":/nowhere");
    let name = format!("planted{DLL_SUFFIX}");
    machine.library_at(&name, H100);
    for loader in ["OpenCL.dll", "libOpenCL.so.1"] {
        machine.library_at(loader, H100);
    }
    machine.register("planted", &name);
    assert_eq!(machine.report(&[])["platforms"], json!([]));
    assert_eq!(machine.run(&["--driver", &name, "--fields", "kind"]).stdout, "gpu\n");
}

#[test]
fn drivers_named_by_the_variable_come_first() {
    let machine = Machine::with(&[POCL]);
    let library = machine.library("first", H100);
    let report = machine.set("OCL_ICD_FILENAMES", &library).report(&[]);
    assert_eq!(
        json!([report["drivers"][0]["source"], report["drivers"][0]["platforms"]]),
        json!(["OCL_ICD_FILENAMES", [0]])
    );
}

#[test]
fn drivers_past_the_limit_are_refused_and_the_rest_reported() {
    let machine = Machine::with(&[POCL]);
    for number in 0..256 {
        machine.register(&format!("z{number:03}"), &machine.path(&format!("z{number}")));
    }
    let report = machine.report(&[]);
    assert_eq!(report["drivers"][256]["error"], "it is past the limit of 256 drivers");
    assert_eq!(report["platforms"][0]["name"], "Portable Computing Language");
}

#[cfg(unix)]
#[test]
fn an_icd_that_is_no_small_file_is_one_failed_entry() {
    let machine = Machine::with(&[POCL]);
    let file = |name| format!("{}/{name}.icd", machine.vendors());
    std::fs::create_dir(file("b")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(file("c")).status().unwrap().success());
    std::os::unix::fs::symlink("gone", file("d")).unwrap();
    std::fs::write(file("e"), "x".repeat(5000)).unwrap();
    let report = machine.report(&[]);
    let seen: Vec<_> = report["drivers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|driver| json!([driver["status"], driver["defect"]]))
        .collect();
    let failed = ["not_a_file", "not_a_file", "unreadable", "too_large"]
        .map(|defect| json!(["load_failed", defect]));
    assert_eq!((&seen[0], &seen[1..]), (&json!(["ok", null]), &failed[..]));
}
