//! Tests with one machine for each cause that the other test files do not cover.

use super::*;

fn in_container(machine: Machine) -> Machine {
    machine.with("host.sandbox", json!("container"))
}

/// A machine whose CPU driver fails to build the test kernel, with this build log.
fn failing_to_build(log: &str) -> Machine {
    let mut kernel = failed("build", "CL_BUILD_PROGRAM_FAILURE");
    kernel["build_log"] = json!(log);
    Machine::new().driver("pocl").device("cpu", json!({ "kernel": kernel }))
}

/// The JSON of a trial in which this change gave the first driver a device.
fn cure(change: Value) -> Value {
    let appeared = json!([{ "name": "GPU", "kind": "gpu", "driver": 0 }]);
    json!({ "change": change, "aim": { "driver": 0 }, "outcome": "worked", "appeared": appeared })
}

#[test]
fn a_gpu_driver_on_a_machine_without_a_gpu_lacks_its_hardware() {
    let machine = Machine::new().driver("nvidia");
    machine.has_cause("hardware-absent", Basis::Likely);
    let fault = json!({ "kind": "crashed", "call": "clGetDeviceIDs" });
    let crashing =
        machine.with("drivers.0.status", json!("crashed")).with("drivers.0.faults", json!([fault]));
    assert_eq!(crashing.has_cause("hardware-absent", Basis::Likely).id, "driver-crashed");
}

#[test]
fn a_gpu_that_is_kept_for_a_virtual_machine_is_only_a_note() {
    let machine = Machine::new()
        .gpu(0x10DE, 0x2330, Some("vfio-pci"))
        .driver("pocl")
        .device("cpu", json!({}));
    let report = assess(machine.report());
    assert!(report.problems().next().is_none());
    assert!(report.findings.iter().any(|finding| finding.cause == "gpu-reserved"));
}

#[test]
fn intels_small_bar_warning_gives_the_cause() {
    Machine::intel(0x56A0)
        .traced(json!({ "log": ["WARNING: Small BAR detected for device 0000:03:00.0"] }))
        .has_cause("bar-too-small", Basis::Likely);
}

#[test]
fn a_gpu_that_the_compute_interface_lacks_is_explained_by_the_kernels_log() {
    let machine = Machine::radeon_under_rocm(0x73BF).with("host.gpus.0.in_kfd", json!(false));
    machine.has_cause("not-in-kfd", Basis::Observed);
    machine
        .with("host.kernel_log", json!(["kfd kfd: skipped device 1002:73bf, PCI rejects atomics"]))
        .has_cause("no-pcie-atomics", Basis::Observed);
}

#[test]
fn a_kernel_driver_that_the_opencl_driver_cannot_use_is_named() {
    for (vendor, kernel_driver, driver) in
        [(0x10DE, "nouveau", "nvidia"), (0x13B5, "panfrost", "libmali")]
    {
        let machine = Machine::new().gpu(vendor, 0x2330, Some(kernel_driver)).driver(driver);
        let problem = machine.has_cause("kernel-driver-wrong", Basis::Observed);
        assert!(problem.message.contains(kernel_driver));
    }
}

#[test]
fn a_missing_node_was_not_passed_if_this_is_a_container() {
    let machine = Machine::new().gpu(0x1002, 0x73BF, Some("amdgpu")).driver("amdocl64");
    machine.has_cause("node-missing", Basis::Observed);
    in_container(machine).has_cause("gpu-not-passed", Basis::Observed);
}

#[test]
fn a_container_with_malis_driver_is_told_to_pass_the_node() {
    let unseen = in_container(Machine::new().driver("libmali"));
    let seen =
        (unseen.clone().gpu(0x13B5, 0, Some("mali"))).with("host.gpus.0.node", json!("/dev/mali0"));
    for (machine, basis) in [(unseen, Basis::Likely), (seen, Basis::Observed)] {
        assert!(machine.has_cause("gpu-not-passed", basis).fix.contains("--device /dev/mali0"));
    }
}

#[test]
fn a_known_setting_that_works_proves_its_cause() {
    let settings = json!({ "NEOReadDebugKeys": "1", "OverrideGpuAddressSpace": "48" });
    Machine::intel(0x9A49)
        .with("trials", cure(json!({ "set": settings })))
        .has_cause("driver-older-than-kernel", Basis::Tried);
}

#[test]
fn a_stray_library_is_the_cause_only_once_the_systems_copy_has_helped() {
    let own = json!([{ "path": "/usr/local/lib/liba.so", "system_copy": "/usr/lib/liba.so" }]);
    let machine = Machine::intel(0x9A49).traced(json!({ "own_libraries": own }));
    machine.has_unknown_cause();
    machine
        .with("trials", cure(json!({ "set": { "LD_PRELOAD": "/usr/lib/liba.so" } })))
        .has_cause("library-shadowed", Basis::Tried);
}

#[test]
fn a_missing_linker_is_not_blamed_on_an_optional_library() {
    let optional = "/opt/conda/lib/pocl/libpocl-devices-remote.so";
    let trace = json!({
        "log": [format!("Loading {optional} failed")],
        "failed_files": [{ "path": optional, "error": "missing" }],
    });
    failing_to_build("error: unable to execute command: Executable \"ld\" doesn't exist!")
        .traced(trace)
        .has_cause("linker-incomplete", Basis::Likely);
}

#[test]
fn a_full_disk_is_named() {
    failing_to_build("IO failure on output stream: No space left on device")
        .has_cause("folder-unusable", Basis::Likely);
}

#[test]
fn a_library_that_is_no_loader_hides_the_registered_drivers() {
    Machine::new()
        .with("loader.kind", json!("standalone"))
        .with("loader.path", json!("/opt/libOpenCL.so"))
        .driver("pocl")
        .device("cpu", json!({}))
        .with("platforms.0.via", json!("direct"))
        .has_cause("loader-unsuitable", Basis::Observed);
}

#[test]
fn a_programs_user_or_architecture_can_explain_a_missing_device() {
    let lacking = |causes: Value, key: &str, value: &str| {
        let view = json!({ "lacks": [{ "name": "CPU", "id": "0:0" }], "causes": causes });
        let program = json!({ "program": "a", "environment": {}, "view": view, key: value });
        Machine::new().driver("pocl").device("cpu", json!({})).with("application", program)
    };
    lacking(json!([{ "kind": "user" }]), "user", "www").has_cause("other-user", Basis::Likely);
    lacking(json!([]), "arch", "x86").has_cause("other-architecture", Basis::Observed);
}

#[test]
fn a_change_that_costs_a_device_is_neither_a_cause_nor_verified() {
    let mut trial = cure(json!({ "unset": ["ROCR_VISIBLE_DEVICES"] }));
    trial["lost"] = json!([{ "name": "Other", "kind": "gpu" }]);
    let problem = Machine::radeon_under_rocm(0x73BF)
        .with("host.environment.ROCR_VISIBLE_DEVICES", json!("7"))
        .with("trials", trial)
        .has_cause("environment-variable", Basis::Likely);
    assert!(!problem.verified && problem.message.contains("cost Other"));
}

#[test]
fn enabling_rusticl_for_one_gpu_keeps_the_gpu_that_it_serves_already() {
    let machine = Machine::new()
        .gpu(0x1002, 0x73BF, Some("amdgpu"))
        .gpu(0x8086, 0x56A0, Some("i915"))
        .with("host.gpus.1.pci_address", json!("0000:04:00.0"))
        .driver("rusticl")
        .device("gpu", json!({ "vendor_id": 0x1002, "maker": "amd" }));
    let problem = machine.problem();
    assert_eq!(problem.command.as_deref(), Some("export RUSTICL_ENABLE=radeonsi,iris"));
    assert!(problem.message.contains("Intel's compute runtime, is not installed"));
}

#[test]
fn rusticls_gpu_drivers_are_tried_before_its_emulator() {
    let Some(NextExperiment::Try { change, .. }) =
        Machine::new().driver("rusticl").next_experiment()
    else {
        panic!()
    };
    assert_eq!(change.steps(), [Step::set("RUSTICL_ENABLE", "radeonsi")]);
}

#[test]
fn an_old_driver_of_the_same_maker_does_not_count_as_the_usual_driver() {
    let machine = Machine::new().gpu(0x8086, 0x9A49, Some("i915")).driver("beignet");
    assert!(machine.has_cause("driver-not-installed", Basis::Observed).message.contains("beignet"));
}

#[test]
fn a_card_that_needs_nvidias_release_580_gets_that_package() {
    let fix_on = |distribution: &str, model| {
        let problem = Machine::new()
            .gpu(0x10DE, model, Some("nvidia"))
            .with("host.distribution", json!([distribution]))
            .problem();
        problem.fix + &problem.command.unwrap_or_default()
    };
    assert!(fix_on("arch", 0x1C03).ends_with("opencl-nvidia-580xx from the AUR."));
    assert!(fix_on("fedora", 0x1C03).ends_with("xorg-x11-drv-nvidia-580xx-cuda"));
    assert!(fix_on("arch", 0x2684).ends_with("pacman -S opencl-nvidia"));
}

#[test]
fn an_intel_gpu_that_no_table_knows_is_a_card_unless_it_is_on_bus_0() {
    let problems = |model, address: &str| {
        Machine::new()
            .gpu(0x8086, model, Some("xe"))
            .with("host.gpus.0.pci_address", json!(address))
            .driver("nvidia")
            .device("gpu", json!({ "vendor_id": 0x10DE }))
            .problems()
            .len()
    };
    assert_eq!([problems(0xF123, "0000:00:02.0"), problems(0xF123, ADDRESS)], [0, 1]);
    assert_eq!(problems(0x674C, "0000:00:05.0"), 1);
}

#[test]
fn the_fix_for_an_empty_opencl_vendor_path_folder_is_to_unset_the_variable() {
    let problem = Machine::new()
        .with("loader.variables", json!(["OPENCL_VENDOR_PATH"]))
        .with("host.environment.OPENCL_VENDOR_PATH", json!("/empty"))
        .has_cause("environment-variable", Basis::Observed);
    assert_eq!(problem.command.as_deref(), Some("unset OPENCL_VENDOR_PATH"));
}

#[test]
fn a_gpu_that_fails_under_one_of_two_driver_releases_is_a_library_mismatch() {
    let radeon = |version: &str, kernel: Value| json!({ "name": "gfx1201", "display_name": "gfx1201", "pci_address": ADDRESS, "maker": "amd", "vendor_id": 0x1002, "driver_version": version, "kernel": kernel });
    let problem = Machine::new()
        .driver("amdocl64")
        .device("gpu", radeon("3679.0", json!({ "goal": "run", "passed": true })))
        .driver("amdocl64")
        .device("gpu", radeon("3652.0", failed("queue", "crashed")))
        .has_cause("library-mismatch", Basis::Likely);
    assert!(problem.message.contains("fails under 3652.0, and works under 3679.0"));
}
