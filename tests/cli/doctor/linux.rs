//! Tests of the findings that depend on Linux's files and environment variables: the `.icd` files
//! that register drivers, `/sys` and `/dev`. Many run the suggested fix, and check that it cures
//! the machine.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use crate::support::scripts::*;
use crate::support::{Machine, Outcome, finding, ids, problems, says};

#[test]
fn a_healthy_gpu_machine_is_described_and_raises_nothing() {
    let machine = Machine::with(&[H100])
        .nvidia_gpu()
        .gpu("0000:02:00.0", 0x1A03, 0x2000, Some("ast"))
        .set("SECRET_TOKEN", "x")
        .set("CUDA_VISIBLE_DEVICES", "0");
    machine.write(
        "usr/share/misc/pci.ids",
        "#\n10dd  Other\n\t2330  Wrong\n10de  NVIDIA Corporation\n\t2330  GH100 [H100]\n",
    );
    let report = machine.doctor();
    assert_eq!(ids(&report), ["no-cpu-device"]);
    let gpu = serde_json::json!({ "pci_address": "0000:00:06.0", "vendor_id": 0x10DE, "device_id": 0x2330, "name": "GH100 [H100]", "kernel_driver": "nvidia" });
    assert_eq!(report["host"]["gpus"], serde_json::json!([gpu]));
    assert_eq!(report["host"]["environment"], serde_json::json!({ "CUDA_VISIBLE_DEVICES": "0" }));
}

#[test]
fn a_badly_saved_icd_file_still_has_its_driver_probed() {
    for (before, after) in [("", "\r\n"), ("", " \n"), ("\u{FEFF}", "\n"), ("", "\n\n")] {
        let mut machine = Machine::new();
        machine.write(
            "etc/OpenCL/vendors/it's $(a).icd",
            format!("{before}{}{after}", machine.library("a", POCL)),
        );
        assert_eq!(machine.run(&["--fields", "kind,platform.via"]).stdout, "cpu\tdirect\n");
        machine.assert_fix_cures("icd-file-malformed");
    }
    Machine::with(&[POCL])
        .files(&["etc/OpenCL/vendors/empty.icd"])
        .assert_fix_cures("icd-file-malformed");
}

#[test]
fn a_missing_dependency_is_quoted() {
    let machine = Machine::with(&[POCL]);
    let library = machine.install("z", H100);
    let mut bytes = std::fs::read(&library).unwrap();
    let at = memchr::memmem::find(&bytes, b"libgcc_s.so.1").unwrap();
    bytes[at..at + 13].copy_from_slice(b"libtinfo.so.0");
    std::fs::write(&library, bytes).unwrap();
    assert!(says(finding(&machine.doctor(), "driver-dependency-missing"), "libtinfo.so.0"));
}

#[test]
fn a_crashing_driver_can_be_switched_off() {
    Machine::with(&[&with(POCL, "fault load segfault"), H100]).assert_fix_cures("driver-crashed");
}

#[test]
fn a_library_registered_twice_matters_only_to_ocl_icd() {
    let twice = || {
        let machine = Machine::new();
        machine.register("again", &machine.install("a", POCL));
        machine
    };
    assert_eq!(finding(&twice().doctor(), "driver-duplicate")["severity"], "note");
    twice().under_ocl_icd().assert_fix_cures("driver-duplicate");
}

#[test]
fn of_a_file_and_a_link_to_it_the_link_is_switched_off() {
    for link in ["0.icd", "z.icd"] {
        let mut machine = Machine::with(&[POCL]).under_ocl_icd();
        std::os::unix::fs::symlink("a.icd", format!("{}/{link}", machine.vendors())).unwrap();
        machine.assert_fix_cures("driver-duplicate");
    }
}

#[test]
fn an_installed_driver_that_nothing_names_gets_registered() {
    let mut machine = Machine::with(&[POCL]).nvidia_gpu();
    machine.library_at("usr/lib/libnvidia-opencl.so.1", H100);
    assert_eq!(problems(&machine.report(&[])), ["driver-not-registered"]);
    assert!(says(
        finding(&machine.doctor(), "driver-not-registered"),
        "Loaded on its own, it provides NVIDIA H100"
    ));
    machine.assert_fix_cures("driver-not-registered");

    let machine = Machine::new();
    machine.write("conda/etc/OpenCL/vendors/pocl.icd", machine.library("a", POCL));
    let prefix = machine.path("conda");
    machine.set("CONDA_PREFIX", &prefix).assert_fix_cures("driver-not-registered");
}

#[test]
fn a_variable_that_this_loader_ignores_is_named() {
    let machine = Machine::with(&[POCL]).nvidia_gpu().under_ocl_icd();
    let library = machine.library_at("elsewhere/libnvidia-opencl.so.1", H100);
    let mut machine = machine.set("OCL_ICD_FILENAMES", &library);
    let report = machine.doctor();
    assert_eq!(problems(&report), ["driver-not-registered"]);
    assert_eq!(finding(&report, "variable-ignored")["severity"], "note");
    machine.assert_fix_cures("driver-not-registered");
    Machine::with(&[POCL]).set("OCL_ICD_VENDORS", "a.icd").assert_fix_cures("variable-ignored");
}

#[test]
fn nvidias_kernel_side_is_checked() {
    let machine = Machine::with(&[POCL]).nvidia_gpu();
    machine.register("nvidia", &machine.library_at("usr/lib/libnvidia-opencl.so.575.57.08", ""));
    assert_eq!(problems(&machine.doctor()), ["nvidia-version-mismatch"]);
    machine.write("sys/module/nvidia/version", "575.57.08\n");
    std::fs::remove_file(machine.path("dev/nvidia-uvm")).unwrap();
    assert_eq!(problems(&machine.doctor()), ["nvidia-uvm-missing"]);
    std::fs::remove_dir_all(machine.path("sys/module/nvidia_uvm")).unwrap();
    assert!(says(finding(&machine.doctor(), "nvidia-uvm-missing"), "is not loaded"));
}

#[test]
fn a_closed_node_is_reported_with_its_real_group() {
    const NOBODY: u32 = 65_534;
    let machine = Machine::with(&[POCL]).gpu("0000:03:00.0", 0x1002, 0x744C, Some("amdgpu"));
    let node = machine.write("dev/kfd", "");
    let is_root = std::fs::metadata(&node).unwrap().uid() == 0;
    if is_root {
        std::os::unix::fs::chown(&node, None, Some(993)).unwrap();
    }
    let gid = std::fs::metadata(&node).unwrap().gid();
    std::fs::set_permissions(&node, PermissionsExt::from_mode(0o060)).unwrap();
    std::fs::set_permissions(machine.path(""), PermissionsExt::from_mode(0o755)).unwrap();
    // Root may open anything, so it runs a copy that another user can reach.
    let copy = machine.path("clprobe");
    Outcome::of(machine.program("cp").args([env!("CARGO_BIN_EXE_clprobe"), &copy])).exits(0);
    for (groups, advice) in [
        (format!("render:x:{gid}:\n"), "usermod -aG render".into()),
        (String::new(), format!("--group-add {gid}")),
    ] {
        machine.write("etc/group", groups);
        let mut command = machine.program(&copy);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        let report = Outcome::of(command.arg("--json")).report();
        assert_eq!(problems(&report), ["device-node-denied"]);
        assert!(says(finding(&report, "device-node-denied"), &advice));
    }
}

#[test]
fn a_sandbox_is_named_where_there_is_no_gpu() {
    for (file, text, name) in [
        (".flatpak-info", "", "Flatpak"),
        (".dockerenv", "", "container"),
        ("proc/sys/kernel/osrelease", "5.15-microsoft-standard-WSL2", "WSL"),
    ] {
        let machine = Machine::with(&[POCL]);
        machine.write(file, text);
        assert!(says(finding(&machine.doctor(), "sandboxed"), name));
        machine.install("b", H100);
        assert!(!ids(&machine.doctor()).contains(&"sandboxed"));
    }
}

#[test]
fn a_spare_driver_is_not_blamed_for_anothers_crash() {
    let machine = Machine::with(&[&with(POCL, "fault load abort")]);
    machine.library_at("usr/lib/libpocl.so.2", POCL);
    assert_eq!(problems(&machine.doctor()), ["driver-crashed"]);
}

#[test]
fn a_bad_file_beside_a_good_one_for_the_same_library_is_the_one_to_go() {
    let mut machine = Machine::new().under_ocl_icd();
    let library = machine.install("b", POCL);
    machine.write("etc/OpenCL/vendors/a.icd", format!("{library}\r\n"));
    assert_eq!(ids(&machine.doctor()), ["icd-file-malformed"]);
    machine.assert_fix_cures("icd-file-malformed");
    machine.run(&["require"]).exits(0);
}

#[test]
fn a_driver_is_found_in_a_folder_that_the_linker_is_configured_with() {
    let machine = Machine::with(&[POCL]);
    machine.write("etc/ld.so.conf", "# folders\ninclude more/*.conf\n");
    machine.write("etc/more/a.conf", "/srv/mesa # ours\ninclude /etc/ld.so.conf\n");
    let library = machine.library_at("srv/mesa/libRusticlOpenCL.so.1", NAVI);
    assert_eq!(machine.report(&[])["unregistered_drivers"][0]["library"], library);
    assert_eq!(machine.report(&[])["unregistered_drivers"][0]["status"], "not_tried");
}
