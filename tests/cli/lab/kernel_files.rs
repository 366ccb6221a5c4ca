//! Fakes the files that the kernel would show for a lab machine's GPU in `/sys` and `/dev`, and
//! writes the settings of the GPU's emulator.
//!
//! Every GPU appears under DRM, the kernel's interface for graphics, in `/dev/dri`. AMD's also
//! appear under KFD, the kernel's compute interface for AMD, which has the device node `/dev/kfd`
//! and a *topology* in `/sys`. The topology has a numbered folder for the processor and for each
//! GPU. KFD calls those "nodes" too.

use std::process::Command;

use super::Lab;
use super::gpus::{Amd, Gpu, Intel};
use crate::support::Outcome;

const GIB: u64 = 1 << 30;
const DRM_MAJOR: u32 = 226;
const KFD_MAJOR: u32 = 235;
const FIRST_RENDER_MINOR: u32 = 128;
/// The PCI bus of the first discrete GPU. Each further GPU is on the next bus.
const FIRST_CARD_BUS: u32 = 3;
/// KFD's id of the first GPU. It must match the constant in `tests/lab/amd.c`.
const FIRST_GPU_ID: u32 = 1001;
/// The folder from which ROCm learns of the processor, which is node 0, and of each GPU.
const TOPOLOGY: &str = "/sys/devices/virtual/kfd/kfd/topology";

impl Lab {
    /// Creates the files for GPU number `index`, counting from 0. Call it for each index in order.
    pub(super) fn plug_in(&self, index: u32) {
        self.set_emulator("count", index + 1);
        match &self.gpu {
            Gpu::Amd(gpu) => {
                self.pci_card(index, FIRST_CARD_BUS + index, "amdgpu", 0x1002, gpu.model);
                self.amd_processor_node(index + 1);
                self.amd_gpu_node(index, gpu);
            }
            Gpu::Intel(gpu) => {
                let bus = if gpu.memory_gib == 0 { index } else { FIRST_CARD_BUS + index };
                self.pci_card(index, bus, "i915", 0x8086, gpu.model);
                self.intel_settings(gpu);
            }
            Gpu::Nvidia => self.pci_card(index, FIRST_CARD_BUS + index, "nvidia", 0x10DE, 0x2204),
            Gpu::Mesa { .. } | Gpu::None => {}
        }
    }

    /// Writes one of the emulator's settings. `tests/lab/kernel.h` says how they are read.
    pub(super) fn set_emulator(&self, name: &str, value: impl ToString) {
        self.write(&format!("/lab/settings/{name}"), value.to_string());
    }

    fn device_node(&self, path: &str, major: u32, minor: u32) {
        let mut mknod = Command::new("mknod");
        mknod.arg("--mode=666").arg(self.host_path(path)).arg("c");
        Outcome::of(mknod.args([major, minor].map(|number| number.to_string()))).exits(0);
    }

    fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.host_path(path)).unwrap();
    }

    /// Creates GPU number `index` on this PCI bus, with its DRM device nodes and the links between
    /// them.
    fn pci_card(&self, index: u32, bus: u32, kernel_driver: &str, vendor: u16, model: u16) {
        self.set_emulator("kernel_driver", kernel_driver);
        // Intel's integrated GPU is always device 2 of the first bus.
        let address = format!("0000:{bus:02x}:{:02x}.0", if bus == 0 { 2 } else { 0 });
        let in_sys = format!("devices/pci0000:00/{address}");
        let folder = format!("/sys/{in_sys}");
        for (name, value) in [
            ("class", "0x030000".into()),
            ("vendor", format!("{vendor:#06x}")),
            ("device", format!("{model:#06x}")),
            ("revision", "0x01".into()),
            ("subsystem_vendor", format!("{vendor:#06x}")),
            ("subsystem_device", "0x0000".into()),
            ("uevent", format!("DRIVER={kernel_driver}\nPCI_SLOT_NAME={address}")),
            (&format!("drm/card{index}/gt_max_freq_mhz"), "1300".into()),
        ] {
            self.write(&format!("{folder}/{name}"), value + "\n");
        }
        self.write(&format!("/sys/module/{kernel_driver}/initstate"), "live\n");
        self.write(&format!("/sys/bus/pci/drivers/{kernel_driver}/uevent"), "");
        self.link(&format!("/sys/bus/pci/devices/{address}"), &format!("../../../{in_sys}"));
        self.link(&format!("{folder}/subsystem"), "/sys/bus/pci");
        self.link(&format!("{folder}/driver"), &format!("/sys/bus/pci/drivers/{kernel_driver}"));

        // A GPU has a node for its displays, and a "render" node for everything else.
        let render_minor = FIRST_RENDER_MINOR + index;
        let render = format!("renderD{render_minor}");
        self.link(&format!("/dev/dri/by-path/pci-{address}-render"), &format!("../{render}"));
        for (name, minor) in [(format!("card{index}"), index), (render, render_minor)] {
            self.device_node(&format!("/dev/dri/{name}"), DRM_MAJOR, minor);
            let entry = format!("../../{in_sys}/drm/{name}");
            self.link(&format!("/sys/dev/char/{DRM_MAJOR}:{minor}"), &entry);
            self.link(&format!("/sys/class/drm/{name}"), &entry);
            self.link(&format!("{folder}/drm/{name}/device"), &format!("../../../{address}"));
            self.write(
                &format!("{folder}/drm/{name}/uevent"),
                format!("MAJOR={DRM_MAJOR}\nMINOR={minor}\nDEVNAME=dri/{name}\n"),
            );
        }
    }

    fn intel_settings(&self, gpu: &Intel) {
        self.set_emulator("model", gpu.model);
        self.set_emulator("revision", gpu.revision);
        self.set_emulator("subslices", gpu.subslices);
        self.set_emulator("units_per_subslice", gpu.units_per_subslice);
        self.set_emulator("compute_engines", gpu.compute_engines);
        self.set_emulator("memory", gpu.memory_gib * GIB);
    }

    /// Writes the file `properties` in a folder of the topology. Each line has a name and a number.
    fn properties(&self, folder: &str, rows: &[(&str, u32)]) {
        let lines: String = rows.iter().map(|(name, value)| format!("{name} {value}\n")).collect();
        self.write(&format!("{TOPOLOGY}/nodes/{folder}/properties"), lines);
    }

    fn amd_memory(&self, node: u32, gib: u64) {
        // Heap type 0 is the system's memory, and 1 is a card's.
        let (heap, size) = (node.min(1), gib * GIB);
        self.write(
            &format!("{TOPOLOGY}/nodes/{node}/mem_banks/0/properties"),
            format!(
                "heap_type {heap}\nsize_in_bytes {size}\nflags 0\nwidth 256\nmem_clk_max 1000\n"
            ),
        );
    }

    /// Writes the topology's node for the processor, which counts one link for each GPU so far.
    fn amd_processor_node(&self, gpu_count: u32) {
        if gpu_count == 1 {
            self.device_node("/dev/kfd", KFD_MAJOR, 0);
            self.link("/sys/class/kfd/kfd", "../../devices/virtual/kfd/kfd");
        }
        self.write(&format!("{TOPOLOGY}/generation_id"), "1\n");
        self.write(
            &format!("{TOPOLOGY}/system_properties"),
            "platform_oem 0\nplatform_id 0\nplatform_rev 1\n",
        );
        self.write(&format!("{TOPOLOGY}/nodes/0/gpu_id"), "0\n");
        self.amd_memory(0, 16);
        self.properties(
            "0",
            &[
                ("cpu_cores_count", 1),
                ("simd_count", 0),
                ("mem_banks_count", 1),
                ("caches_count", 0),
                ("io_links_count", gpu_count),
                ("cpu_core_id_base", 0),
                ("drm_render_minor", 0),
                ("max_engine_clk_ccompute", 3000),
            ],
        );
    }

    fn amd_gpu_node(&self, index: u32, gpu: &Amd) {
        self.set_emulator("name", gpu.name);
        self.set_emulator("family", gpu.family);
        self.set_emulator("memory", gpu.memory_gib * GIB);

        let node = index + 1;
        self.write(
            &format!("{TOPOLOGY}/nodes/{node}/gpu_id"),
            format!("{}\n", FIRST_GPU_ID + index),
        );
        self.amd_memory(node, gpu.memory_gib);
        // A compute unit is made of several vector units, or SIMDs.
        let (simds_per_unit, waves_per_simd) = if gpu.wave_size == 32 { (2, 16) } else { (4, 8) };
        let first_simd = 0x8000_0000 + node * 0x1000;
        self.properties(
            &node.to_string(),
            &[
                ("cpu_cores_count", 0),
                ("simd_count", gpu.compute_units * simds_per_unit),
                ("mem_banks_count", 1),
                ("caches_count", 2),
                ("io_links_count", 1),
                ("simd_id_base", first_simd),
                ("max_waves_per_simd", waves_per_simd),
                ("lds_size_in_kb", 64),
                ("wave_front_size", gpu.wave_size),
                ("array_count", 4),
                ("simd_arrays_per_engine", 1),
                ("cu_per_simd_array", gpu.compute_units / 4),
                ("simd_per_cu", simds_per_unit),
                ("max_slots_scratch_cu", 32),
                ("gfx_target_version", gpu.instruction_set),
                ("vendor_id", 0x1002),
                ("device_id", gpu.model.into()),
                ("location_id", (FIRST_CARD_BUS + index) << 8),
                ("domain", 0),
                ("drm_render_minor", FIRST_RENDER_MINOR + index),
                ("num_sdma_engines", 0),
                ("num_cp_queues", 8),
                ("max_engine_clk_fcompute", 2400),
                ("fw_version", 700),
                // Among other things, the kind of doorbell by which a queue is told of new work.
                ("capability", 0x2280),
                ("unique_id", 0x1234_5678 + index),
                ("num_xcc", 1),
            ],
        );
        for (level, kib) in [(1, 16), (2, 4096)] {
            self.properties(
                &format!("{node}/caches/{}", level - 1),
                &[
                    ("processor_id_low", first_simd),
                    ("level", level),
                    ("size", kib),
                    ("cache_line_size", 64),
                    // A GPU's cache for data.
                    ("type", 9),
                    ("sibling_map", 1),
                ],
            );
        }
        // The PCI Express link, which is type 2, in each direction.
        for (from, number, to) in [(node, 0, 0), (0, index, node)] {
            self.properties(
                &format!("{from}/io_links/{number}"),
                &[("type", 2), ("node_from", from), ("node_to", to), ("weight", 20), ("flags", 1)],
            );
        }
    }
}
