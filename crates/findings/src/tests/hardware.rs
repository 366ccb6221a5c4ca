//! Tests of how devices map to hardware: which devices count as one GPU, which device is best, and
//! that a translation layer (such as OpenCLOn12) is no substitute for a GPU's own driver.

use clprobe_model::report::Kind;
use clprobe_model::verdict::{best, count_hardware};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A GPU model: its PCI vendor id, its driver's library, its platform's vendor, its PCI device id,
/// and its name.
type Model = (u16, &'static str, &'static str, u16, &'static str);

const RTX: Model = (0x10DE, "nvopencl64", "NVIDIA", 0x2684, "GeForce RTX 4090");
const RADEON: Model = (0x1002, "amdocl64", "AMD", 0x744C, "Radeon RX 7900 XTX");
const APU: Model = (0x1002, "amdocl64", "AMD", 0x164E, "Radeon Graphics");
const ARC: Model = (0x8086, "igdrcl64", "Intel", 0x56A0, "Arc A770");

impl Machine {
    fn windows() -> Self {
        Self::new()
            .with("host.os", json!("windows"))
            .with("loader", json!({ "status": "ok", "kind": "khronos" }))
    }

    /// Adds a driver whose platform has these devices, each given as its kind and its JSON keys.
    fn platform(
        self,
        name: &str,
        vendor: &str,
        devices: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Self {
        let index = self.0["platforms"].as_array().unwrap().len();
        let machine = self.driver(name).with(&format!("platforms.{index}.vendor"), json!(vendor));
        devices.into_iter().fold(machine, |machine, (kind, keys)| machine.device(kind, keys))
    }

    /// A Windows machine with a CPU device and these GPUs. If a GPU's flag is true, its maker's
    /// driver lists it.
    fn with_gpus(gpus: &[(Model, bool)]) -> Self {
        let mut machine = Self::windows();
        for (bus, ((vendor_id, _, _, device_id, _), _)) in gpus.iter().enumerate() {
            let gpu = json!({ "pci_address": address(bus), "vendor_id": vendor_id, "device_id": device_id });
            machine = machine.with("host.gpus", gpu);
        }
        for (maker, library, vendor, ..) in [RTX, RADEON, ARC] {
            let served = gpus
                .iter()
                .enumerate()
                .filter(|(_, (model, is_served))| model.0 == maker && *is_served);
            let devices: Vec<_> = served
                .map(|(bus, (model, _))| {
                    let mut keys = view_of(*model, 8);
                    keys["pci_address"] = json!(address(bus));
                    ("gpu", keys)
                })
                .collect();
            if !devices.is_empty() {
                machine = machine.platform(library, vendor, devices);
            }
        }
        machine.platform("intelocl64", "Intel", [("cpu", json!({ "display_name": "Core i7" }))])
    }

    /// Adds OpenCLOn12, with a device for each of these GPUs, whatever their flags.
    fn translating(self, gpus: &[(Model, bool)]) -> Self {
        self.platform(
            "OpenCLOn12",
            "Microsoft",
            gpus.iter().map(|(model, _)| ("gpu", view_of(*model, 64))),
        )
    }

    /// How many distinct GPUs the devices amount to, and the id of the best device.
    fn choice(&self) -> (usize, String) {
        let report = assess(self.report());
        let all: Vec<_> = report.entries().collect();
        let gpus: Vec<_> =
            all.iter().copied().filter(|entry| entry.device.kind == Some(Kind::Gpu)).collect();
        (count_hardware(&gpus), best(&all).unwrap().device.id.to_string())
    }

    fn problem_causes(&self) -> Vec<String> {
        self.problems().into_iter().map(|finding| finding.cause).collect()
    }
}

fn address(bus: usize) -> String {
    format!("0000:0{}:00.0", bus + 1)
}

/// The JSON keys of a device for this GPU model.
fn view_of((vendor_id, .., name): Model, memory: u64) -> Value {
    json!({ "display_name": name, "vendor_id": vendor_id, "global_mem_size": memory })
}

fn emulator() -> (&'static str, Value) {
    (
        "accelerator",
        json!({ "display_name": "Intel(R) FPGA Emulation Device", "global_mem_size": 999 }),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, cases: 100, ..ProptestConfig::default() })]

    #[test]
    fn a_translation_layer_or_an_emulator_changes_no_choice_and_silences_no_warning(
        gpus in prop::collection::vec((prop::sample::select(vec![RTX, RADEON, APU, ARC]), any::<bool>()), 0..5),
    ) {
        let machine = Machine::with_gpus(&gpus);
        let served: Vec<_> = gpus.iter().rev().copied().filter(|(_, is_served)| *is_served).collect();
        let with_views = machine.clone().translating(&served).platform("emulator", "Intel", [emulator()]);
        prop_assert_eq!(with_views.choice(), machine.choice());
        prop_assert_eq!(machine.choice().0, served.len());

        let with_all = machine.clone().translating(&gpus).platform("emulator", "Intel", [emulator()]);
        prop_assert_eq!(with_all.problem_causes(), machine.problem_causes());
        prop_assert_eq!(with_all.choice().0, gpus.len());
    }
}

#[test]
fn a_gpu_that_has_only_a_translation_layer_lacks_its_driver() {
    let gpus = [(RTX, false)];
    Machine::with_gpus(&gpus).translating(&gpus).has_cause("driver-not-installed", Basis::Observed);
}

#[test]
fn without_a_list_of_gpus_the_same_clock_shows_one_gpu_and_its_makers_driver_is_best() {
    let view = |name, memory| {
        let keys = json!({ "display_name": name, "vendor_id": 0x1002, "max_clock_frequency": 1400, "global_mem_size": memory });
        [("gpu", keys)]
    };
    let machine = Machine::new().platform("Clover", "Mesa", view("AMD RAVEN", 3)).platform(
        "amdocl64",
        "AMD",
        view("gfx902", 1),
    );
    assert_eq!(machine.choice(), (1, "1:0".into()));
}

#[test]
fn the_chips_name_replaces_a_placeholder_board_name() {
    for (board, shown) in
        [("Device 66af", "gfx906"), ("Unknown AMD GPU", "gfx906"), ("Radeon VII", "Radeon VII")]
    {
        let machine = Machine::new()
            .driver("amdocl64")
            .device("gpu", json!({ "display_name": board, "name": "gfx906" }));
        assert_eq!(machine.report().devices().next().unwrap().name(), shown);
    }
}

#[test]
fn a_gpu_is_not_called_absent_where_gpus_are_not_listed() {
    let gone = json!({ "source": "s", "source_type": "registry", "library": "OpenCL_adreno.dll", "status": "load_failed", "problem": "library_missing", "platforms": [] });
    for os in ["windows", "android", "freebsd"] {
        let machine = Machine::new().with("host", json!({ "os": os, "arch": "aarch64" }));
        assert_eq!(machine.with("drivers", gone.clone()).problem().id, "driver-library-missing");
    }
}

#[test]
fn an_arm_machine_is_offered_no_x86_software() {
    for (os, status) in
        [("windows", "ok"), ("windows", "not_found"), ("linux", "ok"), ("macos", "ok")]
    {
        let machine = Machine::new().with("host", json!({ "os": os, "arch": "aarch64" }));
        let fix = machine.with("loader.status", json!(status)).problem().fix;
        assert!(fix.starts_with("Install") && !fix.contains("Intel"), "{fix}");
    }
}

#[test]
fn a_virtual_mac_is_told_that_no_driver_can_help() {
    let refusal = json!({ "error": "CL_INVALID_VALUE", "code": -30 });
    let machine = Machine::new().with("host.os", json!("macos")).driver("Apple");
    machine.with("platforms.0.errors.devices", refusal).has_cause("virtual-mac", Basis::Likely);
}

#[test]
fn a_built_in_gpu_counts_once_though_its_drivers_disagree_on_its_clock() {
    let gpus = |is_built_in| {
        let view = |name, clock| {
            let keys = json!({
                "display_name": name, "vendor_id": 0x8086, "max_clock_frequency": clock,
                "max_compute_units": 24, "host_unified_memory": is_built_in,
            });
            [("gpu", keys)]
        };
        let machine = Machine::new().platform("cl", "Intel", view("HD 5500 GT2", 1000));
        machine.platform("igdrcl", "Intel", view("HD Graphics", 900)).choice().0
    };
    assert_eq!([gpus(true), gpus(false)], [1, 2]);
}
