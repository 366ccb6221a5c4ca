//! The GPUs that a machine of the lab can have, by the names that `Lab::new` takes.
//!
//! `kernel_files.rs` turns a GPU's description into files in `/sys` and settings for the emulator.
//! AMD's GPUs are named after their instruction sets, and Intel's by Intel's abbreviations.

/// An AMD GPU, as the kernel describes it to AMD's driver, ROCm.
pub struct Amd {
    /// The PCI device id.
    pub model: u16,
    pub name: &'static str,
    /// The instruction set in the kernel's notation, with two decimal digits each for the minor
    /// version and the stepping. So gfx90a, which is 9.0.10, is 90010.
    pub instruction_set: u32,
    /// The kernel's number for the GPU's generation.
    pub family: u32,
    pub compute_units: u32,
    /// How many work-items (a kernel's threads) run in lockstep.
    pub wave_size: u32,
    pub memory_gib: u64,
}

/// An Intel GPU, as the kernel driver i915 describes it.
pub struct Intel {
    /// The PCI device id.
    pub model: u16,
    pub revision: u32,
    /// The number of subslices, which are groups of execution units.
    pub subslices: u32,
    pub units_per_subslice: u32,
    /// The number of engines that are only for computing. Older GPUs have none.
    pub compute_engines: u32,
    /// The GPU's own memory. Zero means an integrated GPU.
    pub memory_gib: u64,
}

pub enum Gpu {
    Amd(Amd),
    Intel(Intel),
    /// A GPU that only Mesa can list. Mesa's own emulator (drm-shim) imitates it in place of ours.
    Mesa {
        /// The name in the emulator's file name, `libNAME_noop_drm_shim.so`.
        kernel_driver: &'static str,
        /// The name and the value of the environment variable that tells that emulator which GPU to
        /// be.
        model: Option<(&'static str, &'static str)>,
    },
    /// An NVIDIA GPU. It is on the PCI bus, but has no emulator, so no driver can list it.
    Nvidia,
    None,
}

#[rustfmt::skip]
const GPUS: [(&str, Gpu); 20] = [
    // The emulator does not say enough for ROCm to start on this GPU, which is older than Vega.
    ("gfx803", Gpu::Amd(Amd { model: 0x67DF, name: "AMD Radeon RX 580", instruction_set: 80003, family: 130, compute_units: 36, wave_size: 64, memory_gib: 8 })),
    ("gfx906", Gpu::Amd(Amd { model: 0x66AF, name: "AMD Radeon VII", instruction_set: 90006, family: 141, compute_units: 60, wave_size: 64, memory_gib: 16 })),
    ("gfx90a", Gpu::Amd(Amd { model: 0x740F, name: "AMD Instinct MI210", instruction_set: 90010, family: 141, compute_units: 104, wave_size: 64, memory_gib: 64 })),
    ("gfx1030", Gpu::Amd(Amd { model: 0x73BF, name: "AMD Radeon RX 6900 XT", instruction_set: 100300, family: 143, compute_units: 80, wave_size: 32, memory_gib: 16 })),
    ("gfx1100", Gpu::Amd(Amd { model: 0x744C, name: "Radeon RX 7900 XTX", instruction_set: 110000, family: 145, compute_units: 96, wave_size: 32, memory_gib: 24 })),
    ("gfx1201", Gpu::Amd(Amd { model: 0x7550, name: "AMD Radeon RX 9070 XT", instruction_set: 120001, family: 152, compute_units: 64, wave_size: 32, memory_gib: 16 })),
    // Broadwell, Kaby Lake, Ice Lake, Tiger Lake, Iris Xe MAX, Arc A770 and Meteor Lake.
    ("bdw", Gpu::Intel(Intel { model: 0x1616, revision: 9, subslices: 3, units_per_subslice: 8, compute_engines: 0, memory_gib: 0 })),
    ("kbl", Gpu::Intel(Intel { model: 0x5917, revision: 7, subslices: 3, units_per_subslice: 8, compute_engines: 0, memory_gib: 0 })),
    ("icl", Gpu::Intel(Intel { model: 0x8A52, revision: 7, subslices: 8, units_per_subslice: 8, compute_engines: 0, memory_gib: 0 })),
    ("tgl", Gpu::Intel(Intel { model: 0x9A49, revision: 1, subslices: 6, units_per_subslice: 16, compute_engines: 0, memory_gib: 0 })),
    ("dg1", Gpu::Intel(Intel { model: 0x4905, revision: 1, subslices: 6, units_per_subslice: 16, compute_engines: 0, memory_gib: 4 })),
    ("dg2", Gpu::Intel(Intel { model: 0x56A0, revision: 8, subslices: 32, units_per_subslice: 16, compute_engines: 4, memory_gib: 16 })),
    ("mtl", Gpu::Intel(Intel { model: 0x7D55, revision: 8, subslices: 8, units_per_subslice: 16, compute_engines: 1, memory_gib: 0 })),
    ("radeonsi:navi10", Gpu::Mesa { kernel_driver: "amdgpu", model: Some(("AMDGPU_GPU_ID", "navi10")) }),
    ("radeonsi:navi31", Gpu::Mesa { kernel_driver: "amdgpu", model: Some(("AMDGPU_GPU_ID", "navi31")) }),
    ("radeonsi:gfx1201", Gpu::Mesa { kernel_driver: "amdgpu", model: Some(("AMDGPU_GPU_ID", "gfx1201")) }),
    ("adreno:740", Gpu::Mesa { kernel_driver: "freedreno", model: Some(("FD_GPU_ID", "740")) }),
    ("asahi", Gpu::Mesa { kernel_driver: "asahi", model: None }),
    ("nvidia", Gpu::Nvidia),
    ("none", Gpu::None),
];

pub fn named(name: &str) -> Gpu {
    let row = GPUS.into_iter().find(|(row_name, _)| *row_name == name);
    row.unwrap_or_else(|| panic!("the lab has no GPU {name}")).1
}
