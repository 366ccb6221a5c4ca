//! Tests that the packages which clprobe suggests on Debian 12 and 13 are the right ones. The
//! system's own apt installs each package, and the missing device must then appear.

use serde_json::Value;

use super::{Lab, devices, only_problem};
use crate::support::{Outcome, finding, problems, says};

/// The name of each device's platform.
fn device_platforms(report: &Value) -> Vec<&str> {
    let platform =
        |device: &Value| &report["platforms"][device["platform"].as_u64().unwrap() as usize];
    devices(report).into_iter().map(|device| platform(device)["name"].as_str().unwrap()).collect()
}

/// Asserts that the finding `id` suggests `command`, and runs it. Afterwards `platform` must have
/// its first device, every platform that had a device must still have one, and no problem may be
/// left.
#[track_caller]
fn follow_advice(lab: &mut Lab, id: &str, command: &str, platform: &str) {
    let before = lab.report(&[]);
    assert_eq!(finding(&before, id)["command"], command);
    lab.apply(finding(&before, id));
    let after = lab.report(&[]);
    assert!(!device_platforms(&before).contains(&platform));
    for name in device_platforms(&before).into_iter().chain([platform]) {
        assert!(
            device_platforms(&after).contains(&name),
            "no {name} in {:?}",
            device_platforms(&after)
        );
    }
    assert_eq!(problems(&after), [""; 0], "{:#}", after["findings"]);
}

const POCL: &str = "Portable Computing Language";
const INTEL: &str = "Intel(R) OpenCL HD Graphics";
const ROCM: &str = "AMD Accelerated Parallel Processing";
const RUSTICL: &str = "rusticl";
const INSTALL_POCL: &str = "apt install pocl-opencl-icd";

/// A command that removes the loader, and clinfo with it.
const NO_LOADER: &str = "apt-get remove ocl-icd-libopencl1";

#[test]
#[ignore = "needs the lab"]
fn debian_12_gets_pocl_and_then_intels_runtime() {
    let mut lab = Lab::new("bare12", "none").after_running(NO_LOADER);
    follow_advice(
        &mut lab,
        "loader-missing",
        "apt install ocl-icd-libopencl1 pocl-opencl-icd",
        POCL,
    );
    lab.run(&["doctor"]).exits(0);
    let mut lab = lab.with_gpu("tgl");
    follow_advice(&mut lab, "gpu-without-device", "apt install intel-opencl-icd", INTEL);
}

#[test]
#[ignore = "needs the lab"]
fn debian_12_gets_intels_runtime_for_an_old_gpu_and_then_pocl() {
    let mut lab = Lab::new("bare12", "kbl");
    follow_advice(&mut lab, "no-drivers", "apt install intel-opencl-icd", INTEL);
    follow_advice(&mut lab, "no-cpu-device", INSTALL_POCL, POCL);
}

#[test]
#[ignore = "needs the lab"]
fn debian_13_gets_rusticl_for_intel_and_then_pocl() {
    let mut lab = Lab::new("bare13", "tgl");
    let command = "apt install mesa-opencl-icd && export RUSTICL_ENABLE=iris";
    follow_advice(&mut lab, "no-drivers", command, RUSTICL);
    follow_advice(&mut lab, "no-cpu-device", INSTALL_POCL, POCL);
}

#[test]
#[ignore = "needs the lab"]
fn debian_13_gets_rocm_and_nothing_that_would_remove_it() {
    let mut lab = Lab::new("bare13", "gfx1030").after_running(NO_LOADER);
    follow_advice(
        &mut lab,
        "loader-missing",
        "apt install ocl-icd-libopencl1 rocm-opencl-icd",
        ROCM,
    );
    assert_eq!(finding(&lab.report(&[]), "no-cpu-device").get("command"), None);
}

#[test]
#[ignore = "needs the lab"]
fn debian_13_with_pocl_gets_rusticl_for_amd_since_rocm_would_remove_pocl() {
    let mut lab = Lab::new("bare13", "none");
    follow_advice(&mut lab, "no-drivers", INSTALL_POCL, POCL);
    let mut lab = lab.with_gpu("gfx1030");
    let report = lab.report(&[]);
    let command = "apt install mesa-opencl-icd && export RUSTICL_ENABLE=radeonsi";
    lab.apply(only_problem(&report, "gpu-without-device", &[command]));
    // Mesa asks more about an AMD GPU than our emulator can answer, so switch to Mesa's own.
    let lab = lab.after_running("apt-get install mesa-drm-shim").with_gpu("radeonsi:navi10");
    let report = lab.report(&[]);
    let platforms = device_platforms(&report);
    assert!(platforms.contains(&POCL) && platforms.contains(&RUSTICL), "{platforms:?}");
}

/// There is no emulator for NVIDIA's kernel driver, so apt only simulates the installation. The
/// components are the sections of Debian's archive that the advice says to enable.
#[test]
#[ignore = "needs the lab"]
fn nvidias_package_is_in_the_components_that_are_named() {
    const COMPONENTS: [&str; 3] = ["contrib", "non-free", "non-free-firmware"];
    for system in ["neo", "rocm"] {
        let lab = Lab::new(system, "nvidia");
        let report = lab.report(&[]);
        let finding = finding(&report, "gpu-without-device");
        assert_eq!(finding["command"], "apt install nvidia-opencl-icd");
        assert!(COMPONENTS.iter().all(|name| says(finding, name)), "{finding:#}");
        let lab = lab.after_running(&format!(
            "sed -i 's/ main$/ main {}/' /etc/apt/sources.list; apt-get update",
            COMPONENTS.join(" ")
        ));
        let plan = Outcome::of(lab.program("apt-get").args(["-s", "install", "nvidia-opencl-icd"]));
        plan.exits(0).prints("Inst nvidia-opencl-icd ").prints(" 0 to remove");
    }
}
