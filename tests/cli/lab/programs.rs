//! Tests of `run` and `doctor -- COMMAND` on real GPU drivers. The program is steered to one GPU,
//! runs as another user, or has a `/dev` without the GPU's nodes.

use serde_json::Value;

use super::Lab;
use crate::support::{finding, says};

#[test]
#[ignore = "needs the lab"]
fn the_second_of_two_identical_gpus_comes_first() {
    for lab in [
        Lab::new("rocm", "gfx1100"),
        Lab::new("neo", "dg2"),
        Lab::new("mesa", "tgl").set("RUSTICL_ENABLE", "iris"),
    ] {
        let lab = lab.with_gpu_count(2);
        let second = lab.run(&["-d", "0:1", "--fields", "pci_address"]).exits(0).stdout;
        let seen = lab.run(&["run", "-d", "0:1", "--", "clprobe", "--fields", "pci_address"]);
        assert_eq!(seen.exits(0).stdout, second);
    }
}

/// Runs `doctor` on a shell script, and returns the finding that the script gets fewer devices than
/// clprobe.
#[track_caller]
fn why_it_sees_less(lab: &Lab, script: &str) -> Value {
    // No OpenCL kernel can run here, so the GPU counts as usable only if `-t cpu` leaves it
    // untested. `--trace` is needed because a clinfo that finds no platform loads no layer, and
    // ends too soon to be polled.
    let report =
        lab.run(&["doctor", "--json", "--trace", "-t", "cpu", "--", "sh", "-c", script]).report();
    finding(&report, "application-sees-less").clone()
}

#[test]
#[ignore = "needs the lab"]
fn a_program_of_another_user_is_told_the_group() {
    let lab = Lab::new("neo", "dg2")
        .after_running("chgrp video /dev/dri/* && chmod 660 /dev/dri/renderD128");
    let found =
        why_it_sees_less(&lab, "setpriv --reuid=nobody --regid=nogroup --clear-groups clinfo -l");
    assert!(says(&found, "Add nobody to the group video"), "{found:#}");
}

#[test]
#[ignore = "needs the lab"]
fn a_program_with_a_dev_of_its_own_is_told_the_node() {
    let script = "unshare --mount-proc=/dev/dri clinfo -l";
    let found = why_it_sees_less(&Lab::new("neo", "dg2"), script);
    assert!(says(&found, "lacks /dev/dri/renderD128"), "{found:#}");
}

#[test]
#[ignore = "needs the lab"]
fn debians_package_for_developers_has_the_link() {
    for (system, gpu) in [("neo", "tgl"), ("rocm", "gfx1030")] {
        let mut lab = Lab::new(system, gpu);
        let examine = |lab: &Lab| lab.run(&["doctor", "--json", "-t", "cpu"]).report();
        lab.apply(&finding(&examine(&lab), "loader-link-missing").clone());
        assert_eq!(examine(&lab)["loader"].get("lacks_link"), None);
        lab.run(&["require", "kind=gpu"]).exits(0);
    }
}

#[test]
#[ignore = "needs the lab"]
fn the_layer_is_loaded_though_the_home_folder_is_read_only_or_noexec() {
    for option in ["ro", "noexec"] {
        let lab = Lab::new("neo", "dg2").with_home(option);
        let report = lab.run(&["doctor", "--json", "-t", "cpu", "--", "clinfo", "-l"]).report();
        assert_eq!(report["application"]["calls"]["devices"][0]["id"], "0:0", "{option}");
    }
}
