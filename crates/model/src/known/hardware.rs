//! What a GPU's PCI number and kernel driver say about the OpenCL drivers that can serve it.

use std::ops::RangeInclusive;

use crate::report::{Gpu, Maker};

/// Where a GPU's age decides which driver serves it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generation {
    /// Intel's up to Haswell, and Cherry View. No driver that is still maintained serves them.
    IntelUnsupported,
    /// Gen8 to Gen11, which Intel's regular packages lack from release 24.35 on.
    IntelLegacy,
    /// Tiger Lake to Alder Lake.
    IntelGen12,
    /// Raptor Lake and the first Arc cards, from late in 2022.
    IntelFirstArc,
    /// AMD's GCN 1 to 4, which ROCm no longer serves.
    AmdBeforeVega,
    /// AMD's cards from Vega to RDNA 3.
    AmdUpToRdna3,
    /// Anything later, or not listed here.
    Other,
}

type Models = &'static [RangeInclusive<u16>];

/// The numbers are those of the Linux kernel's i915 and amdgpu drivers. The first match counts.
#[rustfmt::skip]
const GENERATIONS: [(Maker, Generation, Models); 6] = [
    (Maker::Intel, Generation::IntelLegacy, &[
        0x0A84..=0x0A84, 0x1602..=0x163E, 0x1902..=0x193D, 0x1A84..=0x1A85, 0x3184..=0x3185, 0x3E90..=0x3EA9,
        0x4541..=0x4571, 0x4E51..=0x4E71, 0x5902..=0x593B, 0x5A84..=0x5A85, 0x87C0..=0x87CA, 0x8A50..=0x8A71,
        0x9B21..=0x9BF6,
    ]),
    // The gaps are later models of these generations, which Debian 12's runtime does not know.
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

const INTEL_CARDS: Models = &[
    0x0B69..=0x0BE5,
    0x4905..=0x4909,
    0x4F80..=0x4F88,
    0x5690..=0x56C2,
    0x674C..=0x6750,
    0xE202..=0xE2FF,
];
const AMD_PROCESSORS: Models = &[0x1100..=0x19FF, 0x9600..=0x99FF];

/// Kernel drivers, each with the name that `RUSTICL_ENABLE` takes for its GPUs.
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

/// The releases of Linux whose i915 stalls compute work on the first Arc cards. The fourth number
/// is the distribution's own, and the last range is Ubuntu's.
const STALL_ARC: [RangeInclusive<[u32; 4]>; 3] = [
    [6, 6, 26, 0]..=[6, 6, 32, u32::MAX],
    [6, 8, 5, 0]..=[6, 9, 3, u32::MAX],
    [6, 8, 0, 38]..=[6, 8, 0, 40],
];

pub fn modules_of(maker: Maker) -> impl Iterator<Item = &'static str> {
    KERNEL_MODULES.into_iter().filter(move |(its, _)| *its == maker).map(|(_, module)| module)
}

/// Whether a line of the kernel's log comes from one of this maker's modules.
pub fn is_about(maker: Maker, line: &str) -> bool {
    let first_word = line.split([' ', ':']).next().unwrap_or_default();
    modules_of(maker).any(|module| first_word == module)
        || [(Maker::Amd, "kfd"), (Maker::Nvidia, "NVRM")].contains(&(maker, first_word))
}

pub fn is_stalled_by(kernel: &str, gpu: &Gpu) -> bool {
    let mut numbers = kernel.split(['.', '-']).map(|part| part.parse().unwrap_or(0));
    let numbers = [(); 4].map(|()| numbers.next().unwrap_or(0));
    let is_arc = generation(gpu) == Generation::IntelFirstArc && !is_integrated(gpu);
    is_arc && gpu.is_held_by(&["i915"]) && STALL_ARC.iter().any(|range| range.contains(&numbers))
}

fn is_among(gpu: &Gpu, models: Models) -> bool {
    models.iter().any(|range| range.contains(&gpu.device_id))
}

pub fn generation(gpu: &Gpu) -> Generation {
    let mut rows = GENERATIONS.iter().filter(|(maker, ..)| gpu.maker() == Some(*maker));
    rows.find(|(.., models)| is_among(gpu, models))
        .map_or(Generation::Other, |(_, generation, _)| *generation)
}

pub fn is_integrated(gpu: &Gpu) -> bool {
    match gpu.maker() {
        Some(Maker::Nvidia) => false,
        Some(Maker::Intel) => {
            // A processor's own GPU is on bus 0. That tells for models that are newer than our tables.
            let is_on_other_bus = gpu.pci_address.is_some_and(|address| address.bus != 0);
            let is_new_card = is_on_other_bus && generation(gpu) == Generation::Other;
            !(is_among(gpu, INTEL_CARDS) || is_new_card)
        }
        Some(Maker::Amd) => is_among(gpu, AMD_PROCESSORS),
        _ => true,
    }
}

pub fn rusticl_name(gpu: &Gpu) -> Option<&'static str> {
    if generation(gpu) == Generation::IntelUnsupported {
        return None;
    }
    RUSTICL_NAMES
        .iter()
        .find(|(kernel_drivers, _)| gpu.is_held_by(kernel_drivers))
        .map(|(_, name)| *name)
}

/// Release 580 is NVIDIA's last for the GPUs before Turing, whose numbers start at 0x1E00.
pub fn needs_nvidia_580(gpu: &Gpu) -> bool {
    gpu.maker() == Some(Maker::Nvidia) && is_among(gpu, &[0x1340..=0x1DFF])
}

/// Intel's GPUs from before Ivy Bridge never had OpenCL, on any system.
pub fn never_had_opencl(gpu: &Gpu) -> bool {
    gpu.maker() == Some(Maker::Intel) && is_among(gpu, &[0x0042..=0x0126])
}
