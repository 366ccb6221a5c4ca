//! Tests on lab machines that have one thing wrong. `doctor` must give the one finding that
//! explains it, and where it suggests a command, that command must bring the GPU back.

use std::process::Command;

use serde_json::json;

use super::{KERNEL_CANNOT_RUN, Lab, devices, only_problem};
use crate::support::{Outcome, finding, problems};

const LIBRARIES: &str = "/usr/lib/x86_64-linux-gnu";

/// Asserts that `id` is the only problem, that its text contains `words`, that `doctor` has tried
/// its fix, and that the fix brings the GPU back.
///
/// The fix must be `verified` only for AMD's GPUs. The emulator of Intel's kernel driver fails
/// every OpenCL kernel, so no fix can be verified there.
#[track_caller]
fn assert_fix_cures(mut lab: Lab, id: &str, words: &[&str]) {
    let report = lab.doctor();
    let finding = only_problem(&report, id, words);
    let is_amds = report["host"]["gpus"][0]["vendor_id"] == 0x1002;
    assert_eq!((&finding["basis"], finding["verified"] == true), (&json!("tried"), is_amds));
    let saved = lab.write("/tmp/saved", report.to_string());
    let again = lab.run(&["doctor", "--json", "--from", &saved]).report();
    assert_eq!(again["findings"], report["findings"]);
    lab.apply(finding);
    assert_gpu_is_listed(&lab);
}

#[track_caller]
fn assert_gpu_is_listed(lab: &Lab) {
    let report = lab.report(&[]);
    assert_eq!((devices(&report).len(), problems(&report)), (1, vec![]));
}

#[test]
#[ignore = "needs the lab"]
fn a_bad_variable_is_found_by_trying_without_it() {
    let lab = Lab::new("rocm", "gfx1030").set("HSA_OVERRIDE_GFX_VERSION", "gfx1030");
    assert_fix_cures(lab, "environment-hides-devices", &["unset HSA_OVERRIDE_GFX_VERSION"]);
}

#[test]
#[ignore = "needs the lab"]
fn a_folder_that_hides_a_good_library_is_found() {
    let lab = Lab::new("neo", "tgl")
        .after_running(&format!(
            "mkdir /opt/old; cp {LIBRARIES}/libz.so.1 /opt/old/libigdgmm.so.12"
        ))
        .set("LD_LIBRARY_PATH", "/opt/old");
    assert_fix_cures(lab, "driver-dependency-missing", &["Take /opt/old off LD_LIBRARY_PATH"]);
}

#[test]
#[ignore = "needs the lab"]
fn rusticl_is_told_the_name_for_the_gpu() {
    let lab = || Lab::new("mesa", "tgl");
    assert_fix_cures(lab(), "rusticl-not-enabled", &["RUSTICL_ENABLE=iris"]);
    assert_fix_cures(
        lab().set("RUSTICL_ENABLE", "radeonsi"),
        "rusticl-not-enabled",
        &["=radeonsi,iris"],
    );
}

#[test]
#[ignore = "needs the lab"]
fn a_lost_or_spoiled_registration_is_made_again() {
    let after = |script| Lab::new("rocm", "gfx1030").after_running(script);
    assert_fix_cures(
        after("rm /etc/OpenCL/vendors/*"),
        "driver-not-registered",
        &["libamdocl64.so"],
    );
    assert_fix_cures(after(r"sed -i 's/$/\r/' /etc/OpenCL/vendors/*"), "icd-file-malformed", &[]);
}

#[test]
#[ignore = "needs the lab"]
fn a_gpu_that_is_too_new_gets_the_drivers_own_words() {
    for (system, gpu, words) in
        [("rocm", "gfx1201", "unrecognized id"), ("neo", "mtl", "Unknown device")]
    {
        only_problem(&Lab::new(system, gpu).doctor(), "gpu-without-device", &["too new", words]);
    }
}

#[test]
#[ignore = "needs the lab"]
fn a_preload_that_is_gone_is_not_taken_for_the_drivers_trouble() {
    let lab = Lab::new("rocm", "gfx1201").set("LD_PRELOAD", "libgone.so.0");
    only_problem(&lab.doctor(), "gpu-without-device", &["too new", "unrecognized id"]);
}

#[test]
#[ignore = "needs the lab"]
fn choosing_one_of_two_gpus_is_only_a_note() {
    let lab = Lab::new("rocm", "gfx1030").with_gpu_count(2).set("ROCR_VISIBLE_DEVICES", "0");
    let report = lab.doctor();
    assert_eq!(finding(&report, "environment-hides-devices")["severity"], "note");
}

#[test]
#[ignore = "needs the lab"]
fn a_compiler_that_is_missing_is_named() {
    // Intel's driver lists the GPU without its compiler, and AMD's does not.
    for (system, gpu, library, id) in [
        ("neo", "tgl", "libigc.so", "kernel-build-failed"),
        ("neo", "tgl", "libopencl-clang.so", "kernel-build-failed"),
        ("rocm", "gfx1030", "libamd_comgr.so", "driver-dependency-missing"),
    ] {
        let report =
            Lab::new(system, gpu).after_running(&format!("rm {LIBRARIES}/{library}*")).doctor();
        only_problem(&report, id, &[library, "Install"]);
    }
}

#[test]
#[ignore = "needs the lab"]
fn closed_nodes_are_opened_by_the_command() {
    let for_a_group = "groupadd render; chgrp render $nodes; chmod 660 $nodes";
    for (system, gpu, nodes, closing, words) in [
        ("rocm", "gfx1030", "/dev/kfd /dev/dri/renderD128", for_a_group, "usermod -aG render"),
        ("rocm", "gfx1030", "/dev/kfd", "chmod 600 $nodes", "chmod a+rw /dev/kfd"),
        ("neo", "tgl", "/dev/dri/renderD128", for_a_group, "usermod -aG render"),
        ("mesa", "tgl", "/dev/dri/renderD128", for_a_group, "usermod -aG render"),
    ] {
        let mut lab = Lab::new(system, gpu)
            .set("RUSTICL_ENABLE", "iris")
            .after_running(&format!("nodes='{nodes}'; {closing}"))
            .without_root();
        lab.apply(only_problem(&lab.doctor(), "device-node-denied", &[words]));
        assert_gpu_is_listed(&lab);
    }
}

#[test]
#[ignore = "needs the lab"]
fn a_node_that_is_absent_or_fails_to_open_is_named() {
    let after = |script| Lab::new("rocm", "gfx1030").after_running(script).doctor();
    only_problem(&after("rm /dev/kfd"), "gpu-without-device", &["/dev/kfd does not exist"]);
    let container = after("touch /.dockerenv; rm -r /dev/dri");
    only_problem(&container, "gpu-without-device", &["--device /dev/dri/renderD128"]);
    let refused = Lab::new("rocm", "gfx1030").with_open_error(libc::EINVAL).doctor();
    only_problem(&refused, "device-node-denied", &["/dev/kfd", "Invalid argument"]);
}

#[test]
#[ignore = "needs the lab"]
fn a_hung_gpu_is_listed_and_its_kernel_is_given_up() {
    let lab = Lab::new("rocm", "gfx1030").with_hung_gpu();
    assert_gpu_is_listed(&lab);
    let report = lab.run(&["doctor", "--json", "--timeout", "8"]).exits(1).report();
    only_problem(&report, KERNEL_CANNOT_RUN, &["timed out"]);
    assert_eq!((&devices(&report)[0]["usable"], report.get("trials")), (&json!(false), None));
}

#[test]
#[ignore = "needs the lab"]
fn a_runtime_that_is_older_than_the_kernel_is_told_so() {
    let lab = Lab::new("neo", "kbl").with_reserved_page();
    assert_fix_cures(lab, "gpu-without-device", &["Linux 6.8", "OverrideGpuAddressSpace=48"]);

    let under_xe = Lab::new("neo", "mtl").after_running(
        "printf xe >/lab/settings/kernel_driver; cd /sys/bus/pci/devices/*; ln -sfn ../xe driver",
    );
    only_problem(
        &under_xe.doctor(),
        "gpu-without-device",
        &["xe kernel driver", "current release"],
    );
}

#[test]
#[ignore = "needs the lab"]
fn a_gpu_that_the_kernels_compute_interface_has_passed_over_is_told_so() {
    let lab = Lab::new("rocm", "gfx803").after_running(
        "cd /sys/class/kfd/kfd/topology/nodes; rm -r 1 0/io_links; echo 0 >/lab/settings/count
        sed -i 's/io_links_count 1/io_links_count 0/' 0/properties",
    );
    only_problem(&lab.doctor(), "gpu-without-device", &["KFD", "PCIe atomics"]);
}

#[test]
#[ignore = "needs the lab"]
fn an_abort_over_a_library_of_another_release_names_the_library() {
    // This library imitates another release of Intel's libigdgmm, by refusing to initialise.
    let source = "int InitializeGmm() { return 1; } void GmmAdapterDestroy() {}";
    let lab = Lab::new("neo", "dg2");
    let (file, library) = (lab.host_path("/tmp/gmm.c"), format!("{LIBRARIES}/libigdgmm.so.12"));
    std::fs::write(&file, source).unwrap();
    Outcome::of(Command::new("gcc").args(["-shared", "-o"]).args([lab.host_path(&library), file]))
        .exits(0);
    only_problem(&lab.doctor(), "driver-crashed", &["gmm_client_context", "libigdgmm is not"]);
}

#[test]
#[ignore = "needs the lab"]
fn a_runtime_that_stops_at_an_old_gpu_is_shown_the_new_one_alone() {
    // Turn the first GPU into a Haswell, whose PCI id is 0x0a16, or 2582.
    let haswell = "printf 2582 >/lab/settings/first_model
        echo 0x0a16 >/sys/bus/pci/devices/0000:03:00.0/device";
    let mut lab = Lab::new("neo", "dg2").with_gpu_count(2).after_running(haswell);
    let report = lab.doctor();
    let mut findings = report["findings"].as_array().unwrap().iter();
    let finding = findings.find(|finding| finding["basis"] == "tried").unwrap();
    assert_eq!(finding["cause"], "driver-stops-at-other-gpu");
    lab.apply(finding);
    assert_gpu_is_listed(&lab);
}
