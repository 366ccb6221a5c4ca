//! Tests on lab machines with nothing wrong. The real driver must list the GPU, every query must
//! succeed, and `clprobe clinfo` must agree with the real clinfo.

use serde_json::{Value, json};

use super::{KERNEL_CANNOT_RUN, Lab, devices, only_problem};
use crate::real::clinfo::{assert_agree, assert_lines_kept, output_of_clinfo};
use crate::support::{on_terminal, says};

/// Defines a test for each row. A row has the test's name, the system, the GPU, and a part of the
/// name that the device must have.
macro_rules! healthy_gpus {
    ($($test:ident: $system:literal, $gpu:literal, $name:literal;)*) => {$(
        #[test]
        #[ignore = "needs the lab"]
        fn $test() {
            check_healthy_gpu($system, $gpu, $name);
        }
    )*};
}

healthy_gpus! {
    rocm_on_vega_20: "rocm", "gfx906", "Radeon VII";
    rocm_on_instinct: "rocm", "gfx90a", "MI210";
    rocm_on_rdna_2: "rocm", "gfx1030", "6900 XT";
    rocm_on_rdna_3: "rocm", "gfx1100", "7900 XTX";
    intel_on_broadwell: "neo", "bdw", "HD Graphics 5500";
    intel_on_kaby_lake: "neo", "kbl", "UHD Graphics 620";
    intel_on_ice_lake: "neo", "icl", "0x8a52";
    intel_on_tiger_lake: "neo", "tgl", "0x9a49";
    intel_on_xe_max: "neo", "dg1", "0x4905";
    intel_on_arc: "neo", "dg2", "0x56a0";
    rusticl_on_tiger_lake: "mesa", "tgl", "TGL GT2";
    rusticl_on_rdna_3: "mesa", "radeonsi:navi31", "navi31";
    rusticl_on_rdna_4: "mesa", "radeonsi:gfx1201", "gfx1201";
    rusticl_on_adreno: "mesa", "adreno:740", "FD740";
    rusticl_on_apple: "mesa", "asahi", "Apple M1";
}

fn check_healthy_gpu(system: &str, gpu: &str, name: &str) {
    let mut lab = Lab::new(system, gpu);
    if system == "mesa" {
        lab = lab.set("RUSTICL_ENABLE", "iris,radeonsi,freedreno,asahi");
    }
    let live = lab.report(&["-a"]);
    let [device] = devices(&live)[..] else { panic!("{live:#}") };
    assert!(device["display_name"].as_str().unwrap().contains(name), "{}", device["display_name"]);

    let report = lab.doctor();
    for object in [&report["platforms"][0], devices(&report)[0]] {
        assert_eq!(object["errors"], json!({}));
    }
    let finding = only_problem(&report, KERNEL_CANNOT_RUN, &[]);
    assert_eq!(finding.get("command"), None, "no fix can make a kernel run here");
    // A healthy driver's log lines and the frames of a backtrace explain nothing, so the finding
    // must not quote them.
    assert!(!["drirc", "INFO", "<unknown>"].iter().any(|noise| says(finding, noise)), "{finding}");

    let live = lab.write("/tmp/live", live.to_string());
    for flags in [&[][..], &["--raw"]] {
        let theirs = output_of_clinfo(lab.program("clinfo").args(flags));
        let ours = lab.run(&[&["clinfo"], flags].concat()).exits(0).stdout;
        // Debian 12 has an older clinfo than the release that `clprobe clinfo` imitates.
        if system == "neo" {
            assert_lines_kept(flags, &theirs, &ours);
        } else {
            assert_agree(flags, &theirs, &ours, false);
        }
        assert_reads_back(&lab, &theirs, &live);
    }
}

/// Asserts that clprobe understands every line of clinfo's `output`, and reads the same values from
/// it as are in the report file `live`.
fn assert_reads_back(lab: &Lab, output: &str, live: &str) {
    let dump = lab.write("/tmp/dump", output);
    let outcome = lab.run(&["diff", &dump, live, "--json"]);
    let mut changes: Vec<Value> = outcome.json()["changes"].as_array().unwrap().clone();
    // A query that fails for a device that does not advertise it is absent from our report.
    changes.retain(|change| change["old_error"].is_null());
    // A line that was not understood would give a warning on standard error.
    assert_eq!((changes, &*outcome.stderr), (vec![], ""));
}

#[test]
#[ignore = "needs the lab"]
fn two_identical_gpus_are_told_apart_by_their_addresses() {
    for lab in [
        Lab::new("rocm", "gfx1030"),
        Lab::new("neo", "dg2"),
        Lab::new("mesa", "dg2").set("RUSTICL_ENABLE", "iris"),
    ] {
        let report = lab.with_gpu_count(2).report(&[]);
        let devices = devices(&report);
        let mut addresses: Vec<_> =
            devices.iter().map(|device| device["pci_address"].as_str()).collect();
        addresses.sort();
        assert_eq!(addresses, [Some("0000:03:00.0"), Some("0000:04:00.0")], "{report:#}");
    }
}

#[test]
#[ignore = "needs the lab"]
fn a_gpu_without_peers_has_an_empty_list_of_them() {
    let report = Lab::new("rocm", "gfx1030").report(&[]);
    assert_eq!(devices(&report)[0]["p2p_devices_amd"], json!([]));
}

#[test]
#[ignore = "needs the lab"]
fn identical_gpus_are_shown_once() {
    let lab = Lab::new("rocm", "gfx90a").with_gpu_count(4);
    let on_screen = |arguments: &[&str]| {
        let mut command = lab.program("clprobe");
        command.args(arguments).arg("--color=never");
        on_terminal(command, 100)
    };
    let (tables, parallel_map) = (on_screen(&[]), on_screen(&["compare"]));
    assert_eq!(tables.matches("Max clock").count(), 1, "{tables}");
    assert!(parallel_map.contains("0:0 to 0:3"), "{parallel_map}");
}
