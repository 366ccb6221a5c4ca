//! Tests of how clprobe finds drivers on Windows, where the registry lists them.
//!
//! A driver is registered either in the key of a display adapter or software component, or as a
//! value under Khronos's `Vendors` key. Most tests use a machine's made-up registry. The ignored
//! ones use the real `HKLM`, and `.ci/cross windows` runs them under Wine.

use serde_json::json;

use crate::support::scripts::*;
use crate::support::{Machine, Outcome, REAL_REGISTRY, finding, problems};

const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
const ADAPTERS: &str =
    r"SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}";
const COMPONENTS: &str =
    r"SYSTEM\CurrentControlSet\Control\Class\{5c4c3332-344d-483c-8739-259e934c9cc8}";

#[test]
fn an_adapter_registers_its_driver_and_a_departed_one_does_not() {
    let machine = Machine::with(&[POCL]);
    let adapter = machine.key(&format!(r"{ADAPTERS}\0000"));
    adapter.set_string("MatchingDeviceId", r"pci\ven_10de&dev_2330").unwrap();
    adapter.set_string("DriverDesc", "NVIDIA H100").unwrap();
    assert_eq!(problems(&machine.doctor()), ["gpu-without-device"]);

    adapter.set_multi_string("OpenCLDriverName", &[&*machine.library("nvopencl64", H100)]).unwrap();
    machine
        .key(&format!(r"{COMPONENTS}\0003"))
        .set_string("OpenCLDriverName", machine.path("gone.dll"))
        .unwrap();
    let report = machine.doctor();
    let seen: Vec<_> = report["drivers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|driver| json!([driver["source_type"], driver["platforms"], driver["disabled"]]))
        .collect();
    assert_eq!(
        json!(seen),
        json!([
            ["display_adapter", [0], null],
            ["display_adapter", [], "adapter_absent"],
            ["registry", [1], null]
        ])
    );
    assert_eq!(problems(&report), [""; 0]);
}

#[test]
fn a_driver_that_its_adapter_does_not_name_is_found_beside_the_one_for_direct3d() {
    let machine = Machine::with(&[POCL]);
    let name = if cfg!(target_pointer_width = "64") { "amdocl64.dll" } else { "amdocl.dll" };
    let library = machine.library_at(&format!("DriverStore/{name}"), ROCM);
    let adapter = machine.key(&format!(r"{ADAPTERS}\0000"));
    adapter.set_string("MatchingDeviceId", r"pci\ven_1002&dev_73bf").unwrap();
    let for_direct3d = machine.path("DriverStore/aticfx64.dll");
    adapter.set_multi_string("UserModeDriverName", &[&*for_direct3d]).unwrap();
    let report = machine.doctor();
    assert_eq!(problems(&report), ["driver-not-registered"]);
    let command = finding(&report, "driver-not-registered")["command"].as_str().unwrap();
    assert!(command.starts_with("reg add") && command.contains(name), "{command}");

    adapter.set_string("OpenCLDriverName", &library).unwrap();
    assert_eq!(problems(&machine.doctor()), [""; 0]);
}

#[test]
fn only_a_dword_of_zero_enables_a_driver() {
    let machine = Machine::with(&[POCL]);
    let (library, vendors) = (machine.library("z", &with(H100, "log")), machine.key(VENDORS));
    for disable in [&(|| vendors.set_u32(&library, 1)) as &dyn Fn() -> _, &|| {
        vendors.set_string(&library, "0")
    }] {
        disable().unwrap();
        assert_eq!(problems(&machine.report(&[])), ["driver-disabled"]);
    }
    // Only doctor loads it, to try the fix.
    assert_eq!(machine.logged_steps("z"), []);
    assert_eq!(finding(&machine.doctor(), "driver-disabled")["verified"], true);
    vendors.set_u32(&library, 0).unwrap();
    assert_eq!(problems(&machine.doctor()), [""; 0]);
}

/// In a 32-bit process, Wine takes the two keys of the made-up registry for one.
#[cfg(target_pointer_width = "64")]
#[test]
fn the_other_bitness_matters_only_without_its_twin() {
    let machine = Machine::with(&[POCL]);
    machine.key(r"SOFTWARE\WOW6432Node\Khronos\OpenCL\Vendors").set_u32("vendor32.dll", 0).unwrap();
    assert_eq!(problems(&machine.doctor()), ["driver-disabled"]);
    machine.install("vendor64", H100);
    assert_eq!(problems(&machine.doctor()), [""; 0]);
}

#[test]
fn a_value_that_is_too_large_hides_the_later_drivers() {
    let machine = Machine::new();
    machine.key(VENDORS).set_u64(machine.library("a", POCL), 0).unwrap();
    machine.install("b", H100);
    let report = machine.doctor();
    assert_eq!(problems(&report), ["driver-disabled"]);
    assert_eq!(finding(&report, "driver-disabled")["drivers"], json!([0, 1]));
}

#[test]
fn only_an_adapters_first_driver_is_registered() {
    let machine = Machine::new();
    let adapter = machine.key(&format!(r"{ADAPTERS}\0000"));
    adapter.set_string("MatchingDeviceId", r"pci\ven_10de&dev_2330").unwrap();
    let libraries = [machine.library("first", H100), machine.library("second", POCL)];
    adapter.set_multi_string("OpenCLDriverName", &[&*libraries[0], &libraries[1]]).unwrap();
    let report = machine.doctor();
    assert_eq!((report["drivers"].as_array().unwrap().len(), problems(&report)), (1, vec![]));
}

#[test]
fn a_snapdragon_has_a_gpu() {
    let machine = Machine::with(&[POCL]);
    let adapter = machine.key(&format!(r"{ADAPTERS}\0000"));
    adapter.set_string("MatchingDeviceId", r"ACPI\VEN_QCOM&DEV_0C36").unwrap();
    let report = machine.doctor();
    assert_eq!(report["host"]["gpus"][0]["vendor_id"], 0x5143);
    assert_eq!(finding(&report, "gpu-without-device")["cause"], "driver-not-installed");
}

#[test]
fn a_missing_dll_is_named() {
    let machine = Machine::with(&[POCL]);
    let library = machine.install("z", H100);
    let mut bytes = std::fs::read(&library).unwrap();
    let offsets: Vec<_> = memchr::memmem::find_iter(&bytes, "ntdll.dll").collect();
    for offset in offsets {
        bytes[offset..offset + 5].copy_from_slice(b"tbb12");
    }
    std::fs::write(&library, bytes).unwrap();
    assert!(
        finding(&machine.doctor(), "driver-dependency-missing")["message"]
            .as_str()
            .unwrap()
            .contains("tbb12.dll")
    );
}

#[test]
fn a_crash_in_a_dlls_initialiser_fails_only_that_driver() {
    let report = Machine::with(&[&with(POCL, "fault load segfault"), H100]).report(&[]);
    assert_eq!(
        [&report["drivers"][0]["status"], &report["drivers"][1]["status"]],
        ["load_failed", "ok"]
    );
}

#[cfg(target_pointer_width = "64")]
#[test]
#[ignore = "changes HKLM, and needs Khronos's OpenCL.dll"]
fn khronoss_loader_lists_exactly_the_drivers_that_are_taken_for_enabled() {
    let _registry_lock = REAL_REGISTRY.lock();
    let (machine, loader) = (Machine::bare(), std::env::var("KHRONOS_LOADER").unwrap());
    let vendors = windows_registry::LOCAL_MACHINE.create(VENDORS).unwrap();
    let libraries = [("a", POCL), ("b", CLOVER), ("c", H100)]
        .map(|(name, script)| machine.library(name, script));
    for (text, platforms) in [("0", 2), ("enabled", 1)] {
        vendors.set_u32(&libraries[0], 0).unwrap();
        vendors.set_string(&libraries[1], text).unwrap();
        vendors.set_u32(&libraries[2], 0).unwrap();
        let outcome = on_the_real_system(&machine, &["--json", "--loader", &loader]);
        libraries.iter().for_each(|library| vendors.remove_value(library).unwrap());
        let report = outcome.report();
        let enabled = report["drivers"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|driver| driver["disabled"].is_null());
        let listed = report["platforms"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|platform| platform["via"] == "loader");
        assert_eq!([enabled.count(), listed.count()], [platforms; 2], "{:#}", report["drivers"]);
        assert_eq!(problems(&report), ["driver-disabled"]);
    }
}

#[test]
#[ignore = "changes HKLM"]
fn the_real_registry_is_read_as_a_program_of_this_bitness_sees_it() {
    let _registry_lock = REAL_REGISTRY.lock();
    let machine = Machine::bare();
    let library = machine.library("registered", H100);
    // For a 32-bit test on 64-bit Windows, the system redirects this to the key under WOW6432Node.
    let vendors = windows_registry::LOCAL_MACHINE.create(VENDORS).unwrap();
    vendors.set_u32(&library, 0).unwrap();
    let isolated = on_the_real_system(&machine, &["--isolate", "--json"]);
    vendors.remove_value(&library).unwrap();
    let report = isolated.prints("NVIDIA H100").report();
    let source = report["drivers"][0]["source"].as_str().unwrap();
    assert_eq!(source.contains("WOW6432Node"), cfg!(target_pointer_width = "32"), "{source}");
}

#[cfg(target_pointer_width = "64")]
#[test]
#[ignore = "needs an OpenCL.dll with a device, such as Wine's over PoCL"]
fn the_systems_loader_is_used() {
    let _registry_lock = REAL_REGISTRY.lock();
    let machine = Machine::bare();
    on_the_real_system(&machine, &["--fields", "platform.name,platform.via"])
        .prints("Portable Computing Language\tloader");
    on_the_real_system(&machine, &["test", "--where", "platform.name~portable"]).exits(0);
}

/// Runs clprobe on the real registry and system folders, and not on the machine's.
fn on_the_real_system(machine: &Machine, arguments: &[&str]) -> Outcome {
    Outcome::of(machine.command(arguments).env_remove("CLPROBE_ROOT"))
}
