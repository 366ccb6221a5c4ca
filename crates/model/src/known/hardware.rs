//! Works out which OpenCL drivers can serve a GPU, from its PCI device ID and its kernel driver.
//!
//! The PCI device ID identifies the GPU's model, and so its generation. Makers drop old generations
//! from their drivers, so the generation decides what to install. The *kernel driver* is the Linux
//! module that controls the GPU, such as `amdgpu`. ROCm is AMD's OpenCL driver, and Rusticl is
//! Mesa's open-source driver for many makers' GPUs.

use std::ops::RangeInclusive;

use crate::report::{Gpu, Maker};

/// A range of GPU generations. They are distinguished only as far as that decides which driver
/// serves them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generation {
    /// Intel's GPUs up to Haswell, and Cherry View. No driver that is still maintained serves them.
    IntelUnsupported,
    /// Intel's Gen8 to Gen11, which Intel's regular packages do not support from release 24.35 on.
    IntelLegacy,
    /// Tiger Lake to Alder Lake.
    IntelGen12,
    /// Raptor Lake and the first Arc cards, from late in 2022.
    IntelFirstArc,
    /// AMD's GCN 1 to 4, which current releases of ROCm do not serve.
    AmdBeforeVega,
    /// AMD's cards from Vega to RDNA 3.
    AmdUpToRdna3,
    /// Anything later, or not listed here.
    Other,
}

/// Ranges of PCI device IDs.
type DeviceIds = &'static [RangeInclusive<u16>];

/// The IDs come from the Linux kernel's i915 and amdgpu drivers. The first matching row wins.
#[rustfmt::skip]
const GENERATIONS: [(Maker, Generation, DeviceIds); 6] = [
    (Maker::Intel, Generation::IntelLegacy, &[
        0x0A84..=0x0A84, 0x1602..=0x163E, 0x1902..=0x193D, 0x1A84..=0x1A85, 0x3184..=0x3185, 0x3E90..=0x3EA9,
        0x4541..=0x4571, 0x4E51..=0x4E71, 0x5902..=0x593B, 0x5A84..=0x5A85, 0x87C0..=0x87CA, 0x8A50..=0x8A71,
        0x9B21..=0x9BF6,
    ]),
    // The gaps are later models of these generations, which Debian 12's version of Intel's driver
    // does not know.
    (Maker::Intel, Generation::IntelGen12, &[
        0x4626..=0x468A, 0x4690..=0x46D2, 0x4905..=0x4908, 0x4C80..=0x4C9A, 0x9A40..=0x9AF8,
    ]),
    (Maker::Intel, Generation::IntelFirstArc, &[0x5690..=0x56B3, 0x56C0..=0x56C1, 0xA720..=0xA789, 0xA78B..=0xA7A9]),
    (Maker::Intel, Generation::IntelUnsupported, &[0x0042..=0x0A2E, 0x0C02..=0x0F33, 0x22B0..=0x22B3]),
    (Maker::Amd, Generation::AmdBeforeVega, &[
        0x1304..=0x131D, 0x6600..=0x666F, 0x6780..=0x683F, 0x6900..=0x699F, 0x6FDF..=0x6FDF, 0x7300..=0x730F,
        0x9830..=0x98E4,
    ]),
    (Maker::Amd, Generation::AmdUpToRdna3, &[0x66A0..=0x66AF, 0x6860..=0x687F, 0x69A0..=0x69AF, 0x7310..=0x749F]),
];

const INTEL_DISCRETE_GPUS: DeviceIds = &[
    0x0B69..=0x0BE5,
    0x4905..=0x4909,
    0x4F80..=0x4F88,
    0x5690..=0x56C2,
    0x674C..=0x6750,
    0xE202..=0xE2FF,
];
const AMD_INTEGRATED_GPUS: DeviceIds = &[0x1100..=0x19FF, 0x9600..=0x99FF];

/// Each row has some kernel drivers, and the name that `RUSTICL_ENABLE` takes for their GPUs.
pub const RUSTICL_NAMES: [(&[&str], &str); 7] = [
    (&["amdgpu", "radeon"], "radeonsi"),
    (&["i915", "xe"], "iris"),
    (&["nouveau"], "nouveau"),
    (&["panfrost", "panthor"], "panfrost"),
    (&["adreno", "msm", "msm_dpu", "msm_mdp"], "freedreno"),
    (&["v3d"], "v3d"),
    (&["asahi"], "asahi"),
];

/// The kernel modules that serve each maker's GPUs for OpenCL.
pub const KERNEL_MODULES: [(Maker, &str); 4] = [
    (Maker::Amd, "amdgpu"),
    (Maker::Intel, "i915"),
    (Maker::Intel, "xe"),
    (Maker::Nvidia, "nvidia"),
];

/// The releases of Linux whose i915 driver stalls compute work on the first Arc cards. The fourth
/// number is the distribution's own build number, and the last range is Ubuntu's.
const KERNELS_THAT_STALL_ARC: [RangeInclusive<[u32; 4]>; 3] = [
    [6, 6, 26, 0]..=[6, 6, 32, u32::MAX],
    [6, 8, 5, 0]..=[6, 9, 3, u32::MAX],
    [6, 8, 0, 38]..=[6, 8, 0, 40],
];

/// The kernel modules that serve this maker's GPUs for OpenCL.
pub fn modules_of(maker: Maker) -> impl Iterator<Item = &'static str> {
    KERNEL_MODULES
        .into_iter()
        .filter(move |(row_maker, _)| *row_maker == maker)
        .map(|(_, module)| module)
}

/// Whether a line of the kernel's log comes from one of this maker's modules.
pub fn is_log_line_from(maker: Maker, line: &str) -> bool {
    let first_word = line.split([' ', ':']).next().unwrap_or_default();
    modules_of(maker).any(|module| first_word == module)
        || [(Maker::Amd, "kfd"), (Maker::Nvidia, "NVRM")].contains(&(maker, first_word))
}

/// Whether the Linux release `kernel`, such as `6.8.0-38-generic`, is known to stall compute work
/// on this GPU.
pub fn is_stalled_by(kernel: &str, gpu: &Gpu) -> bool {
    let mut numbers = kernel.split(['.', '-']).map(|part| part.parse().unwrap_or(0));
    let numbers = [(); 4].map(|()| numbers.next().unwrap_or(0));
    let is_arc = generation(gpu) == Generation::IntelFirstArc && !is_integrated(gpu);
    is_arc
        && gpu.is_bound_to(&["i915"])
        && KERNELS_THAT_STALL_ARC.iter().any(|range| range.contains(&numbers))
}

fn has_device_id_in(gpu: &Gpu, device_ids: DeviceIds) -> bool {
    device_ids.iter().any(|range| range.contains(&gpu.device_id))
}

pub fn generation(gpu: &Gpu) -> Generation {
    let mut rows = GENERATIONS.iter().filter(|(maker, ..)| gpu.maker() == Some(*maker));
    rows.find(|(.., device_ids)| has_device_id_in(gpu, device_ids))
        .map_or(Generation::Other, |(_, generation, _)| *generation)
}

/// Whether the GPU is built into the processor, as opposed to being a separate card.
pub fn is_integrated(gpu: &Gpu) -> bool {
    match gpu.maker() {
        Some(Maker::Nvidia) => false,
        Some(Maker::Intel) => {
            // Intel's integrated GPUs are on PCI bus 0. That decides for models that are newer than
            // these tables.
            let is_on_other_bus = gpu.pci_address.is_some_and(|address| address.bus != 0);
            let is_new_card = is_on_other_bus && generation(gpu) == Generation::Other;
            !(has_device_id_in(gpu, INTEL_DISCRETE_GPUS) || is_new_card)
        }
        Some(Maker::Amd) => has_device_id_in(gpu, AMD_INTEGRATED_GPUS),
        _ => true,
    }
}

/// The value of `RUSTICL_ENABLE` that enables this GPU. Returns `None` if Rusticl cannot serve it.
pub fn rusticl_name(gpu: &Gpu) -> Option<&'static str> {
    if generation(gpu) == Generation::IntelUnsupported {
        return None;
    }
    RUSTICL_NAMES
        .iter()
        .find(|(kernel_drivers, _)| gpu.is_bound_to(kernel_drivers))
        .map(|(_, name)| *name)
}

/// Whether release 580 of NVIDIA's driver is the last that supports this GPU. That is so for the
/// generations just before Turing, whose device IDs start at 0x1E00.
pub fn needs_nvidia_580(gpu: &Gpu) -> bool {
    gpu.maker() == Some(Maker::Nvidia) && has_device_id_in(gpu, &[0x1340..=0x1DFF])
}

/// Whether this is an Intel GPU from before Ivy Bridge. Those never had OpenCL on any operating
/// system.
pub fn never_had_opencl(gpu: &Gpu) -> bool {
    gpu.maker() == Some(Maker::Intel) && has_device_id_in(gpu, &[0x0042..=0x0126])
}
