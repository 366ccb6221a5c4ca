//! Tests of machines that have a GPU for which no OpenCL driver lists a device.
//!
//! That is often harmless, as with a laptop's unused integrated GPU, and must then raise no
//! problem. Otherwise the advice must fit the GPU, the distribution and any container. A *node* is
//! a file in `/dev` through which a driver reaches the GPU.

use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, finding, ids, problems, says};

const ADDRESS: &str = "0000:03:00.0";
const NONE: [&str; 0] = [];

/// The machine's report as it would be if the user could not open the nodes in `paths`. The tests
/// may run as root, who can open anything. So this edits a saved report, and has clprobe assess it
/// again.
fn with_closed_nodes(machine: &Machine, mode: &str, paths: &[&str]) -> Value {
    let mut report = machine.report(&[]);
    for node in report["host"]["device_nodes"].as_array_mut().unwrap() {
        if paths.iter().any(|path| node["path"] == *path) {
            *node = json!({ "path": node["path"], "accessible": false, "mode": mode, "gid": 105, "group": "render" });
        }
    }
    machine.report(&["--from", &machine.write("closed.json", report.to_string())])
}

#[test]
fn a_job_with_one_of_several_gpus_is_healthy() {
    let machine = Machine::with(&[H100])
        .nvidia_gpu()
        .gpu(ADDRESS, 0x10DE, 0x2330, Some("nvidia"))
        .files(&["dev/nvidia1"]);
    let report = with_closed_nodes(&machine, "0666", &["/dev/nvidia1"]);
    assert_eq!(
        (problems(&report), finding(&report, "device-node-denied").get("command")),
        (vec![], None)
    );
}

#[test]
fn a_closed_node_matters_only_if_a_driver_could_use_it() {
    let node = ["/dev/dri/renderD128"];
    let with_node = |scripts| Machine::with(scripts).files(&["dev/dri/renderD128"]);
    assert_eq!(problems(&with_closed_nodes(&with_node(&[POCL]), "0660", &node)), NONE);
    let workstation =
        with_node(&[H100]).nvidia_gpu().gpu("0000:00:02.0", 0x8086, 0x9A49, Some("i915"));
    assert_eq!(problems(&with_closed_nodes(&workstation, "0660", &node)), NONE);
    workstation.install("igdrcl", "");
    assert_eq!(problems(&with_closed_nodes(&workstation, "0660", &node)), ["device-node-denied"]);

    let board = Machine::with(&[POCL]).files(&["dev/mali0"]);
    board.install("libmali", "");
    assert_eq!(
        problems(&with_closed_nodes(&board, "0660", &["/dev/mali0"])),
        ["device-node-denied"]
    );
}

#[test]
fn a_laptop_a_spare_slice_and_a_jetson_are_healthy() {
    let laptop =
        Machine::with(&[H100]).nvidia_gpu().gpu("0000:00:02.0", 0x8086, 0x9A49, Some("i915"));
    let report = laptop.doctor();
    assert_eq!((problems(&report), ids(&report).contains(&"gpu-without-device")), (vec![], true));

    let server = Machine::with(&[H100]).nvidia_gpu().gpu(ADDRESS, 0x10DE, 0x2330, None);
    std::os::unix::fs::symlink("..", server.path(&format!("sys/bus/pci/devices/{ADDRESS}/physfn")))
        .unwrap();
    assert_eq!(ids(&server.doctor()), ["no-cpu-device"]);

    let jetson = Machine::with(&[POCL]).files(&["dev/nvidia0"]);
    jetson.write("sys/module/nvidia/version", "540.4.0\n");
    assert_eq!(ids(&jetson.doctor()), NONE);

    let intel = with(H100, &format!("0x1001 86800000\n{}", text(0x1030, "cl_khr_fp64")));
    let without_address =
        Machine::with(&[&intel]).gpu("0000:00:02.0", 0x8086, 0x3E92, Some("i915"));
    assert_eq!(problems(&without_address.doctor()), NONE);
}

#[test]
fn the_package_goes_by_the_release_and_the_gpu() {
    let (tiger_lake, kaby_lake, navi, polaris) = (
        (0x8086, 0x9A49, "i915"),
        (0x8086, 0x5917, "i915"),
        (0x1002, 0x73BF, "amdgpu"),
        (0x1002, 0x67DF, "amdgpu"),
    );
    let (arc, twin_lake) = ((0x8086, 0x56A0, "i915"), (0x8086, 0x46D4, "i915"));
    let rusticl = |name| format!("apt install mesa-opencl-icd && export RUSTICL_ENABLE={name}");
    for (release, (vendor, model, driver), command) in [
        ("ID=debian\nVERSION_ID=12", kaby_lake, "apt install intel-opencl-icd"),
        ("ID=debian\nVERSION_ID=12", navi, ""),
        ("ID=debian\nVERSION_ID=12", arc, "apt install intel-opencl-icd"),
        ("ID=debian\nVERSION_ID=12", twin_lake, ""),
        ("ID=ubuntu\nVERSION_ID=22.04", arc, ""),
        ("ID=linuxmint\nID_LIKE=\"ubuntu debian\"\nVERSION_ID=22", tiger_lake, ""),
        ("ID=debian\nVERSION_ID=13", tiger_lake, &rusticl("iris")),
        ("ID=debian\nVERSION_ID=13", navi, "apt install rocm-opencl-icd"),
        ("ID=debian\nVERSION_ID=13", polaris, &rusticl("radeonsi")),
        (
            "ID=ubuntu\nID_LIKE=debian\nVERSION_ID=26.04",
            kaby_lake,
            "apt install intel-opencl-icd-legacy",
        ),
        ("ID=manjaro\nID_LIKE=arch", navi, "pacman -S rocm-opencl-runtime"),
        ("ID=rocky\nID_LIKE=\"rhel fedora\"", navi, ""),
    ] {
        let machine = Machine::new().gpu(ADDRESS, vendor, model, Some(driver));
        machine.write("etc/os-release", release);
        let report = machine.report(&[]);
        let offered = finding(&report, "no-drivers")["command"].as_str().unwrap_or_default();
        assert_eq!(
            (problems(&report).len(), offered.trim_start_matches("sudo ")),
            (1, command),
            "{release}"
        );
    }
}

#[test]
fn no_package_is_offered_that_would_remove_a_driver() {
    let debian_13 = |machine: Machine| {
        machine.write("etc/os-release", "ID=debian\nVERSION_ID=13");
        machine.report(&[])
    };
    let with_rocm = debian_13(Machine::with(&[ROCM]));
    assert_eq!(finding(&with_rocm, "no-cpu-device").get("command"), None);
    let with_pocl = debian_13(Machine::with(&[POCL]).gpu(ADDRESS, 0x1002, 0x73BF, Some("amdgpu")));
    assert!(says(finding(&with_pocl, "gpu-without-device"), "apt install mesa-opencl-icd"));

    let apple = platform_only(H100, &text(0x902, "Apple")) + &device_of(H100);
    assert!(says(
        finding(&Machine::with(&[&apple]).report(&[]), "no-cpu-device"),
        "loads no other driver"
    ));
}

#[test]
fn a_gpu_without_a_device_gets_the_advice_for_its_case() {
    for (vendor, model, driver, files, advice) in [
        (0x8086, 0x56A5, Some("i915"), &["dev/dri/renderD128"][..], "apt install intel-opencl-icd"),
        (0x8086, 0x3E92, Some("i915"), &["dev/dri/renderD128"], "intel-opencl-icd-legacy"),
        (0x1002, 0x744C, Some("amdgpu"), &["dev/dri/renderD128"], "/dev/kfd does not exist"),
        (
            0x1002,
            0x744C,
            Some("amdgpu"),
            &[".dockerenv", "dev/dri/renderD128"],
            "with --device /dev/kfd.",
        ),
        (0x1002, 0x744C, Some("amdgpu"), &[".dockerenv", "dev/kfd"], "with --device /dev/dri."),
        (0x10DE, 0x2330, None, &[], "No kernel driver"),
        (0x10DE, 0x2330, Some("nouveau"), &[], "nouveau"),
        (0x10DE, 0x2330, Some("nvidia"), &[".dockerenv"], "--gpus all"),
    ] {
        let machine = Machine::with(&[POCL]).gpu(ADDRESS, vendor, model, driver).files(files);
        machine.install("amdocl64", "");
        let report = machine.report(&[]);
        assert_eq!(problems(&report), ["gpu-without-device"], "{advice}");
        assert!(
            says(finding(&report, "gpu-without-device"), advice),
            "{advice}: {:#}",
            report["findings"]
        );
    }
}

#[test]
fn a_boards_gpu_is_treated_like_any_other() {
    let wrong_kernel = Machine::new().soc_gpu("panthor");
    wrong_kernel.install("libmali", "");
    let not_passed = Machine::with(&[POCL]).files(&[".dockerenv", "sys/class/misc/mali0/dev"]);
    for (machine, id, advice) in [
        (wrong_kernel, "gpu-without-device", "has the kernel driver panthor"),
        (not_passed, "gpu-without-device", "--device /dev/mali0"),
        (Machine::new().soc_gpu("v3d"), "no-drivers", "RUSTICL_ENABLE=v3d"),
    ] {
        let report = machine.doctor();
        assert_eq!(problems(&report), [id]);
        assert!(
            says(finding(&report, id), advice) && !says(finding(&report, id), "PoCL"),
            "{advice}"
        );
    }
}

#[test]
fn a_container_without_the_compute_capability_is_told_to_ask_for_it() {
    let machine = Machine::new()
        .nvidia_gpu()
        .files(&[".dockerenv"])
        .set("NVIDIA_DRIVER_CAPABILITIES", "utility");
    machine.register("nvidia", "libnvidia-opencl.so.0");
    let report = machine.doctor();
    let finding = finding(&report, "environment-hides-devices");
    assert_eq!(
        (problems(&report).len(), finding.get("command"), says(finding, "=compute,utility")),
        (1, None, true)
    );
}

#[test]
fn a_phones_library_that_is_refused_to_us_matters_only_if_nothing_works() {
    for (scripts, expected) in
        [(&[MALI][..], None), (&[], Some("pkg install opencl-vendor-driver"))]
    {
        let machine = Machine::with(scripts);
        let mut report = machine.report(&[]);
        report["host"] = json!({ "os": "android" });
        let file = "/vendor/lib64/libOpenCL.so";
        let refused = json!({ "source": file, "source_type": "library", "library": file, "status": "load_failed", "problem": "dependency_missing", "platforms": [] });
        report["drivers"].as_array_mut().unwrap().push(refused);
        let report = machine.report(&["--from", &machine.write("r.json", report.to_string())]);
        assert_eq!(
            (problems(&report).len(), report["findings"][0]["command"].as_str()),
            (usize::from(expected.is_some()), expected)
        );
    }
}

#[test]
fn intels_driver_under_wsl_needs_its_node() {
    for (scripts, id) in [(&[][..], "no-devices"), (&[POCL], "driver-without-device")] {
        let machine = Machine::with(scripts);
        machine.write("proc/sys/kernel/osrelease", "6.6.87.2-microsoft-standard-WSL2");
        machine.install("igdrcl", "");
        assert!(says(finding(&machine.doctor(), id), "--device /dev/dxg"));
        assert!(!machine.files(&["dev/dxg"]).doctor()["findings"].to_string().contains("dxg"));
    }
}

/// Has `doctor` assess the report again as that of a Windows machine with the same GPUs.
fn as_if_on_windows(machine: &Machine, mut report: Value) -> Value {
    report["host"] = json!({ "os": "windows", "gpus": report["host"]["gpus"] });
    let saved = machine.write("windows.json", report.to_string());
    machine.run(&["doctor", "--json", "--from", &saved]).report()
}

#[test]
fn a_gpu_that_never_had_opencl_is_not_sent_to_its_makers_driver() {
    for (model, is_too_old) in [(0x0046, true), (0x0162, false)] {
        let machine = Machine::bare().gpu("0000:00:02.0", 0x8086, model, Some("i915"));
        let report = as_if_on_windows(&machine, machine.doctor());
        assert_eq!(says(finding(&report, "loader-missing"), "too old"), is_too_old);
    }
}

#[test]
fn an_adapters_driver_that_the_loader_passes_over_is_registered_under_vendors() {
    let machine = Machine::with(&[ROCM, POCL]).gpu(ADDRESS, 0x1002, 0x73BF, Some("amdgpu"));
    let mut report = machine.doctor();
    report["platforms"][0]["via"] = json!("direct");
    let driver = &mut report["drivers"][0];
    driver["source_type"] = json!("display_adapter");
    driver["library"] = json!(r"C:\amdocl64.dll");
    driver["conflict"] = json!({ "symptom": "platform_missing" });
    let report = as_if_on_windows(&machine, report);
    assert!(says(finding(&report, "driver-conflict"), r"Vendors' /v 'C:\amdocl64.dll'"));
}

#[test]
fn an_image_may_register_a_driver_for_a_gpu_that_it_was_not_given() {
    let machine = Machine::with(&[ARC])
        .gpu(ADDRESS, 0x8086, 0x56A0, Some("i915"))
        .gpu("0000:01:00.0", 0x10DE, 0x2204, Some("nvidia"))
        .files(&[".dockerenv", "dev/dri/renderD128"]);
    machine.register("nvidia", &machine.path("usr/lib/libnvidia-opencl.so.1"));
    assert_eq!(problems(&machine.doctor()), NONE);
    let given = machine.files(&["dev/nvidia0"]).doctor();
    assert_eq!(problems(&given), ["driver-library-missing"]);
    assert!(says(finding(&given, "driver-library-missing"), "NVIDIA_DRIVER_CAPABILITIES"));
}

#[test]
fn a_built_in_gpu_that_nobody_asked_for_is_no_alarm() {
    let desktop = Machine::with(&[ROCM])
        .gpu(ADDRESS, 0x1002, 0x73BF, Some("amdgpu"))
        .gpu("0000:13:00.0", 0x1002, 0x164E, Some("amdgpu"))
        .files(&["dev/kfd"]);
    let pi = Machine::with(&[POCL, &platform_only(NAVI, "")]).soc_gpu("v3d");
    for machine in [&desktop, &pi] {
        let report = machine.doctor();
        assert_eq!((problems(&report), report.get("trials")), (vec![], None), "{:?}", ids(&report));
    }
    assert_eq!(problems(&pi.set("RUSTICL_ENABLE", "v3d").doctor()), ["gpu-without-device"]);
}
