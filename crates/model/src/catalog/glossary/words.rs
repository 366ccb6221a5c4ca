//! General terms: the jargon of OpenCL and clprobe, and words that users know from elsewhere.
//!
//! `clprobe explain` prints these entries. They also supply the suggestion when a user types a word
//! such as `vram` in place of a key.

/// One entry of the glossary.
pub struct Word {
    /// The spellings of the word, with the usual one first.
    pub names: &'static [&'static str],
    pub meaning: &'static str,
    /// The related keys, extensions and other words, with the closest in meaning first.
    pub see: &'static [&'static str],
}

const fn word(
    names: &'static [&'static str],
    see: &'static [&'static str],
    meaning: &'static str,
) -> Word {
    Word { names, meaning, see }
}

impl Word {
    /// Finds a word by any of its spellings, ignoring case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = crate::text::normalise_name(name);
        WORDS
            .iter()
            .find(|word| word.names.iter().any(|known| crate::text::normalise_name(known) == name))
    }
}

/// Each row is `word(spellings, related names, meaning)`.
#[rustfmt::skip]
pub static WORDS: &[Word] = &[
    word(&["OpenCL"], &["platform", "device", "kernel", "loader"],
        "A standard by which one program can compute on the GPUs and CPUs of any maker. A program needs a loader, and a driver for the hardware."),
    word(&["P:D"], &["id", "platform", "device"],
        "A device's number: its platform's index, a colon, and its own index in that platform, both from 0. So 1:0 is the first device of the second platform. The numbers can change when a driver is added or removed."),
    word(&["platform"], &["platform.name", "P:D", "driver"],
        "One driver, as a program sees it, with the devices that it offers. A machine with two drivers has two platforms, and both may list the same hardware."),
    word(&["device"], &["kind", "usable", "same_as", "P:D"],
        "A GPU, a CPU or an accelerator, as one platform offers it. It is what a program chooses to run its kernels on."),
    word(&["driver", "runtime"], &["driver_version", "ICD"],
        "The library that implements OpenCL for some hardware. It is often a separate package from the graphics driver, so a GPU can draw the screen and still have no OpenCL."),
    word(&["ICD", "installable client driver", ".icd"], &["loader", "cl_khr_icd"],
        "An installable client driver: an OpenCL driver that the loader can load. On Linux each is registered by a small .icd file in /etc/OpenCL/vendors that names its library, and on Windows in the registry."),
    word(&["loader", "ICD loader", "libOpenCL", "libOpenCL.so", "OpenCL.dll", "ocl-icd"], &["ICD", "platform"],
        "The library that programs link to, libOpenCL.so.1 or OpenCL.dll. It finds the installed drivers and passes each call to the right one. It has no devices of its own, and it leaves out a broken driver without a word."),
    word(&["kernel"], &["work-item", "compiler_available"],
        "A function that runs on a device, once for each work-item. The driver usually compiles it from source when the program starts. It has nothing to do with the operating system's kernel."),
    word(&["host"], &["host.cpu", "host_unified_memory"],
        "The computer, and the ordinary program on it that hands work to devices."),
    word(&["context"], &["device", "queue"],
        "A program's session with some devices of one platform. It holds their buffers and compiled kernels."),
    word(&["queue", "command queue", "stream"], &["queue_properties"],
        "The list through which a program sends copies and kernel launches to one device. CUDA calls it a stream."),
    word(&["extension"], &["extensions", "opencl_c_features"],
        "An optional ability with a name such as cl_khr_fp64. `clprobe require NAME` says which devices have one."),
    word(&["VRAM", "RAM", "video memory", "GPU memory"], &["global_mem_size", "max_mem_alloc_size", "host_unified_memory"],
        "OpenCL calls a device's main memory its global memory. An integrated GPU has none of its own, and reports a share of the system's. One buffer is often limited to a part of it."),
    word(&["shared memory", "LDS"], &["local_mem_size", "svm"],
        "What CUDA calls shared memory, OpenCL calls local memory: a small, fast store that the work-items of one group share."),
    word(&["cores", "core", "CUDA cores", "shaders", "stream processors", "SM", "CU"], &["max_compute_units", "warp"],
        "OpenCL counts compute units, and not the cores that a GPU is sold by. One unit holds many of those, such as 64 or 128, so the count cannot be compared between makers. On a CPU, a unit is one hardware thread."),
    word(&["speed", "MHz", "GHz"], &["max_clock_frequency", "max_compute_units"],
        "OpenCL reports a device's highest clock and its compute units, and neither says how fast it is beside another maker's. Only timing your own program does."),
    word(&["work-item", "thread", "threads"], &["max_work_group_size", "work-group"],
        "One run of a kernel, for one index of the launch. CUDA calls it a thread."),
    word(&["work-group", "block", "thread block"], &["max_work_group_size", "local_mem_size"],
        "Work-items that run on one compute unit, and can share local memory and wait for each other. CUDA calls it a block."),
    word(&["warp", "wavefront", "sub-group", "subgroup"], &["preferred_work_group_size_multiple", "warp_size_nv", "wavefront_width_amd", "cl_khr_subgroups"],
        "The work-items that the hardware runs in step, often 32 or 64. NVIDIA calls them a warp, AMD a wavefront, and OpenCL a sub-group."),
    word(&["double", "doubles", "float64"], &["fp64", "cl_khr_fp64", "double_fp_config"],
        "64-bit floating point, or double precision. It is optional."),
    word(&["fp32", "float", "float32"], &["single_fp_config"],
        "32-bit floating point, or single precision. Every GPU and CPU device has it."),
    word(&["int64", "long"], &["profile"],
        "64-bit integers. Every device of the full profile has them. An embedded one has them if it lists cles_khr_int64."),
    word(&["half", "halves", "float16"], &["fp16", "cl_khr_fp16", "half_fp_config"],
        "16-bit floating point, or half precision. Computing with it is optional."),
    word(&["atomics"], &["atomic_memory_capabilities", "cl_khr_int64_base_atomics", "cl_ext_float_atomics"],
        "Operations that many work-items can safely apply to one value at once. Since OpenCL 1.1 every device has them for 32-bit integers. Other types need extensions."),
    word(&["texture", "textures"], &["images"],
        "OpenCL calls textures images. They are optional."),
    word(&["unified memory"], &["svm", "host_unified_memory", "cl_intel_unified_shared_memory"],
        "This can mean that the host and a device use the same pointers, or the same physical memory."),
    word(&["ECC"], &["error_correction_support"],
        "Memory that detects and repairs flipped bits, as on server GPUs."),
    word(&["iGPU", "integrated GPU"], &["host_unified_memory", "VRAM"],
        "A GPU that is part of the processor, and uses the system's memory."),
    word(&["PoCL", "Portable Computing Language"], &["driver"],
        "An open-source driver that runs kernels on the CPU. It gives any machine an OpenCL device."),
    word(&["Rusticl"], &["driver", "Clover"],
        "Mesa's OpenCL driver, for many makers' GPUs. It may list no device until RUSTICL_ENABLE names the GPU's Mesa driver."),
    word(&["Clover"], &["Rusticl"],
        "Mesa's old OpenCL 1.1 driver, which Rusticl has replaced."),
    word(&["ROCm"], &["driver"],
        "AMD's software for computing on its GPUs. It includes an OpenCL driver, whose platform is named AMD Accelerated Parallel Processing."),
    word(&["CUDA"], &["driver", "compute_capability_major_nv"],
        "NVIDIA's own interface for computing on its GPUs. NVIDIA's OpenCL platform is also named NVIDIA CUDA; it comes with the graphics driver, and needs no CUDA toolkit."),
    word(&["-9999"], &["CL_OUT_OF_RESOURCES"],
        "An error number that is in no header. NVIDIA's driver gives it after a kernel has read or written memory that is not its own."),
];
