//! Tests that a GPU's finding names the first broken link of the chain from the PCI bus, through
//! the kernel driver and the nodes in `/dev`, to the OpenCL driver.

use super::*;

/// A machine with an NVIDIA GPU and everything that it needs, whose driver still lists no device.
fn nvidia() -> Machine {
    let machine = Machine::new().gpu(0x10DE, 0x2330, Some("nvidia")).driver("nvidia");
    machine
        .node("/dev/nvidia0")
        .node("/dev/nvidia-uvm")
        .with("host.nvidia", json!({ "version": "580.1" }))
}

#[test]
fn a_blocked_kernel_driver_comes_before_a_driver_that_does_not_load() {
    Machine::new()
        .gpu(0x8086, 0x9A49, None)
        .driver("igdrcl")
        .with("drivers.0.status", json!("load_failed"))
        .with("drivers.0.problem", json!("library_missing"))
        .with("host.blocked_modules.i915", json!("nomodeset"))
        .has_cause("kernel-driver-blocked", Basis::Observed);
}

#[test]
fn another_makers_blocked_module_is_not_blamed() {
    let machine = Machine::new().gpu(0x10DE, 0x2330, None).driver("nvidia");
    machine
        .with("host.blocked_modules.i915", json!("nomodeset"))
        .has_cause("kernel-driver-missing", Basis::Observed);
}

#[test]
fn the_kernels_log_says_why_no_driver_holds_a_gpu() {
    for (vendor, line, cause) in [
        (0x1002, "amdgpu 0000:03:00.0: Direct firmware load for a.bin failed", "firmware-missing"),
        (
            0x1002,
            "i915 0000:00:02.0: Direct firmware load for a.bin failed",
            "kernel-driver-missing",
        ),
        (0x10DE, "Loading of unsigned module is rejected", "module-unsigned"),
        (0x10DE, "Lockdown: modprobe: unsigned module loading is restricted", "module-unsigned"),
        (0x10DE, "NVRM: GPU 0000:03:00.0: GPU has fallen off the bus.", "gpu-stopped"),
    ] {
        let machine =
            Machine::new().gpu(vendor, 0x744C, None).driver("pocl").device("cpu", json!({}));
        machine.with("host.kernel_log", json!([line])).has_cause(cause, Basis::Observed);
    }
}

#[test]
fn intels_runtime_lacks_a_gpu_only_if_its_log_names_that_gpu() {
    let logging = |model, named| {
        Machine::intel(model)
            .traced(json!({ "log": [format!("Unknown device: deviceId: {named}")] }))
    };
    logging(0x5917, "5917").has_cause("gpu-too-old", Basis::Observed);
    logging(0x7D55, "7d55").has_cause("gpu-too-new", Basis::Observed);
    logging(0x5917, "0412").has_unknown_cause();
}

#[test]
fn a_gpu_from_before_vega_is_likely_too_old_until_rocm_says_so() {
    let machine = Machine::radeon_under_rocm(0x67DF);
    machine.has_cause("gpu-too-old", Basis::Likely);
    machine
        .traced(json!({ "log": ["Unsupported HSA device gfx803"] }))
        .has_cause("gpu-too-old", Basis::Observed);
}

#[test]
fn nvidias_module_is_suspected_only_after_a_suspension() {
    nvidia().has_unknown_cause();
    let suspended = nvidia().with("host.nvidia.was_suspended", json!(true));
    assert!(suspended.has_cause("nvidia-uvm-stuck", Basis::Likely).command.is_some());
}

#[test]
fn a_limit_on_memory_that_cannot_be_raised_is_the_likely_cause() {
    let machine = nvidia().with("host.limits.address_space", json!(4_096_000_000_u64));
    let problem = machine.has_cause("resource-limit", Basis::Likely);
    assert_eq!(
        (problem.command.as_deref(), problem.verified),
        (Some("ulimit -v unlimited"), false)
    );
    nvidia().with("host.limits.locked_memory", json!(65_536)).has_unknown_cause();
}

#[test]
fn a_hang_on_arc_is_blamed_on_linux_only_for_known_bad_releases() {
    let device = json!({ "pci_address": ADDRESS, "vendor_id": 0x8086, "kernel": failed("run", "timed_out") });
    let under = |release| {
        Machine::intel(0x56A0).device("gpu", device.clone()).with("host.kernel", json!(release))
    };
    under("6.8.7-arch1-1").has_cause("kernel-bug", Basis::Likely);
    under("6.8.0-39-generic").has_cause("kernel-bug", Basis::Likely);
    under("6.8.0-41-generic").has_unknown_cause();
    assert!(under("6.6.33").next_experiment().is_none(), "each trial would hang too");
}

#[test]
fn a_container_whose_only_gpu_has_another_gpus_node_name_is_healthy() {
    let other = json!({ "pci_address": "0000:02:00.0", "vendor_id": 0x8086, "device_id": 0x56A0, "kernel_driver": "i915", "node": "/dev/dri/renderD128" });
    let machine = Machine::intel(0x56A0)
        .device("gpu", json!({ "pci_address": ADDRESS, "vendor_id": 0x8086 }))
        .with("host.gpus", other)
        .with("host.sandbox", json!("container"))
        .node("/dev/dri/renderD128");
    assert_eq!(machine.problems().len(), 0);
    machine.node("/dev/dri/renderD129").has_unknown_cause();
}

/// A machine with an Intel GPU whose node only this group may open. The user is not in the group.
fn closed_to_all_but(gid: u32) -> Machine {
    let node =
        json!({ "path": "/dev/dri/renderD128", "accessible": false, "mode": "0660", "gid": gid });
    Machine::intel(0x56A0).with("host.device_nodes", node)
}

#[test]
fn a_group_without_a_name_does_not_make_the_machine_a_container() {
    let on_host = closed_to_all_but(5012).has_cause("device-node-denied", Basis::Observed);
    assert!(on_host.fix.starts_with("Join the group 5012,") && on_host.command.is_none());
    let in_container = closed_to_all_but(5012).with("host.sandbox", json!("container")).problem();
    assert_eq!(in_container.fix, "Start this container with --group-add 5012.");
}

#[test]
fn nobody_is_told_to_join_the_group_that_stands_for_an_unmapped_one() {
    let machine = closed_to_all_but(65_534).with("host.device_nodes.0.group", json!("nogroup"));
    let problem = machine.has_cause("device-node-denied", Basis::Observed);
    assert!(problem.fix.ends_with("--group-add keep-groups.") && problem.command.is_none());
}

#[test]
fn a_radeon_under_clover_is_offered_rusticl_for_that_gpu() {
    let clover =
        json!({ "vendor_id": 0x1002, "version": "OpenCL 1.1 Mesa", "image_support": false });
    let machine = Machine::new()
        .gpu(0x1002, 0x73BF, Some("amdgpu"))
        .driver("MesaOpenCL")
        .device("gpu", clover)
        .driver("rusticl");
    let Some(NextExperiment::Try { change, .. }) = machine.next_experiment() else { panic!() };
    assert_eq!(change.steps(), [Step::set("RUSTICL_ENABLE", "radeonsi")]);
}

#[test]
fn an_unregistered_driver_without_devices_is_not_reported_as_uninstalled() {
    let idle = json!({ "source": "a", "source_type": "library", "library": "/opt/libamdocl64.so", "status": "ok", "platforms": [], "devices_alone": [] });
    let machine = Machine::new()
        .gpu(0x1002, 0x73BF, Some("amdgpu"))
        .with("unregistered_drivers", json!([idle]));
    machine.has_cause("driver-not-registered", Basis::Observed);
}

#[test]
fn a_second_copy_under_the_vendors_key_is_the_one_to_switch_off() {
    let gpu = json!({ "pci_address": ADDRESS });
    let problem = (Machine::new()
        .driver("amdocl64")
        .device("gpu", gpu.clone())
        .driver("amdocl64")
        .device("gpu", gpu))
    .with("host.os", json!("windows"))
    .with("drivers.0.source_type", json!("display_adapter"))
    .with("drivers.0.library", json!(r"C:\new\amdocl64.dll"))
    .with("drivers.1.source_type", json!("registry"))
    .with("drivers.1.source", json!(r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors"))
    .with("drivers.1.library", json!(r"C:\old\amdocl64.dll"))
    .has_cause("driver-duplicate", Basis::Observed);
    assert!(problem.command.unwrap().contains(r"/v 'C:\old\amdocl64.dll' /t REG_DWORD /d 1"));
}

#[test]
fn identical_gpus_share_a_finding_even_with_another_between_them() {
    let radeon = |machine: Machine| machine.gpu(0x1002, 0x73BF, Some("amdgpu"));
    let problems = radeon(radeon(Machine::new()).gpu(0x8086, 0x56A0, Some("i915"))).problems();
    let naming_a_radeon = problems.iter().filter(|problem| problem.message.contains("1002:73bf"));
    assert_eq!(naming_a_radeon.count(), 1, "{problems:#?}");
}
