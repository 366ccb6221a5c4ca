//! The data for each well-known OpenCL driver. [`KnownDriver`] explains the fields.
//!
//! To teach clprobe about a driver's file, environment variable or error message, add it to that
//! driver's entry. The functions at the end find the entry for a registration, a platform or a GPU.

use super::causes::*;
use super::{Folder, KnownDriver, SelectorFormat, Workaround, hardware, message};
use crate::report::{Driver, Gpu, Maker, Platform};

/// Every known driver. If a maker has several, its usual driver must come first.
pub static DRIVERS: [&KnownDriver; 10] =
    [&NVIDIA, &ROCM, &INTEL, &BEIGNET, &INTEL_CPU, &MALI, &ADRENO, &RUSTICL, &CLOVER, &POCL];

/// The values of the fields that an entry leaves out.
const DEFAULTS: KnownDriver = KnownDriver {
    name: "",
    maker: None,
    serves_cpu: false,
    name_parts: &[],
    platforms: &[],
    libraries: &[],
    nodes: &[],
    chip_node: None,
    wsl_node: None,
    unusable_kernel_drivers: &[],
    is_often_idle: false,
    icd_name: None,
    needs: &[],
    optional: &[],
    variables: &[],
    prefixes: &[],
    selectors: &[],
    log: &[],
    no_cache: &[],
    cache: None,
    unknown_gpu: &[],
    messages: &[],
    workarounds: &[],
};

pub static NVIDIA: KnownDriver = KnownDriver {
    name: "NVIDIA's driver",
    maker: Some(Maker::Nvidia),
    name_parts: &["nvidia", "nvopencl"],
    platforms: &["NVIDIA CUDA"],
    libraries: &["libnvidia-opencl.so.1", "/usr/local/nvidia/lib64/libnvidia-opencl.so.1"],
    nodes: &["/dev/nvidia"],
    icd_name: Some("nvidia"),
    needs: &["libcuda.so", "libnvidia-compiler", "libnvidia-nvvm", "libnvidia-ptxjitcompiler"],
    optional: &["pkcs11", "cudadebugger", "spirvcompiler", "libnvrm_", "libnvsci"],
    variables: &["CUDA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES", "NVIDIA_VISIBLE_DEVICES"],
    prefixes: &["CUDA_", "__NV"],
    selectors: &[
        ("CUDA_VISIBLE_DEVICES", SelectorFormat::Uuid),
        ("CUDA_VISIBLE_DEVICES", SelectorFormat::Index),
    ],
    no_cache: &[("CUDA_CACHE_DISABLE", "1")],
    ..DEFAULTS
};

/// AMD's driver for its GPUs.
pub static ROCM: KnownDriver = KnownDriver {
    name: "ROCm",
    maker: Some(Maker::Amd),
    name_parts: &["amdocl", "rocm"],
    platforms: &["AMD Accelerated"],
    libraries: &[
        "libamdocl64.so",
        "/opt/rocm/lib/libamdocl64.so",
        "/opt/rocm/lib/opencl/libamdocl64.so",
        "/opt/rocm/opencl/lib/libamdocl64.so",
        "/opt/amdgpu-pro/lib/x86_64-linux-gnu/libamdocl64.so",
    ],
    nodes: &["/dev/kfd"],
    unusable_kernel_drivers: &["radeon"],
    needs: &["libamd_comgr", "libhsa-runtime64"],
    optional: &["aqlprofile", "libhsa-runtime-tools", "libamdocl-orca", "libamdhsail"],
    variables: &[
        "GPU_DEVICE_ORDINAL",
        "HIP_VISIBLE_DEVICES",
        "HSA_OVERRIDE_GFX_VERSION",
        "ROCR_VISIBLE_DEVICES",
        "ROC_ENABLE_PRE_VEGA",
    ],
    prefixes: &["AMD_", "GPU_", "HSA_", "ROC"],
    selectors: &[
        ("GPU_DEVICE_ORDINAL", SelectorFormat::Index),
        ("ROCR_VISIBLE_DEVICES", SelectorFormat::Index),
    ],
    log: &[("AMD_LOG_LEVEL", "1")],
    no_cache: &[("AMD_COMGR_CACHE", "0")],
    unknown_gpu: &["unrecognized id", "Unsupported HSA device"],
    // ROCm 6.0 removed this variable.
    workarounds: &[Workaround {
        settings: &[("ROC_ENABLE_PRE_VEGA", "1")],
        cause: GPU_TOO_OLD,
        meaning: "ROCm serves GPUs from before Vega only on request.",
    }],
    ..DEFAULTS
};

/// Intel's current driver for its GPUs.
pub static INTEL: KnownDriver = KnownDriver {
    name: "Intel's compute runtime",
    maker: Some(Maker::Intel),
    name_parts: &["igdrcl", "intelopencl"],
    platforms: &["Intel(R) OpenCL Graphics", "Intel(R) OpenCL HD", "Intel(R) OpenCL UHD"],
    libraries: &["intel-opencl/libigdrcl.so", "intel-opencl/libigdrcl_legacy1.so"],
    wsl_node: Some("/dev/dxg"),
    needs: &["libigc.so", "libigdfcl", "libigdgmm", "libopencl-clang"],
    optional: &["libigdml", "libigfxdbg", "libwsl_", "libdxcore"],
    variables: &["ZE_AFFINITY_MASK"],
    prefixes: &["IGC_", "NEO", "ZE_"],
    selectors: &[("ZE_AFFINITY_MASK", SelectorFormat::Index)],
    log: &[("NEOReadDebugKeys", "1"), ("PrintDebugMessages", "1")],
    no_cache: &[("NEO_CACHE_PERSISTENT", "0")],
    unknown_gpu: &["Unknown device: deviceId: {model}"],
    // When the driver aborts, it names its own source file, which shows the component at fault.
    messages: &[
        message(&["Abort was called", "/gmm_helper/"], LIBRARY_MISMATCH)
            .means("libigdgmm is not of the runtime's own release."),
        message(&["Abort was called", "/built_ins/"], LIBRARY_MISMATCH)
            .means("The compiler, libigc and libigdfcl, is not of the runtime's own release."),
        message(&["Abort was called", "/wddm/"], LIBRARY_MISMATCH)
            .means("Under WSL it works through Intel's driver in Windows, and the two do not fit.")
            .advises("Update both, and run `wsl --shutdown`."),
        message(&[" BAR "], BAR_TOO_SMALL),
    ],
    workarounds: &[
        Workaround {
            settings: &[("NEOReadDebugKeys", "1"), ("OverrideGpuAddressSpace", "48")],
            cause: OLDER_THAN_KERNEL,
            meaning: "This release does not understand the size of the GPU's address space that \
                Linux 6.8 and later report.",
        },
        Workaround {
            settings: &[("NEOReadDebugKeys", "1"), ("FilterBdfPath", "{address}")],
            cause: STOPS_AT_OTHER_GPU,
            meaning: STOPS_AT_OTHER_GPU.help,
        },
    ],
    ..DEFAULTS
};

/// An earlier driver for Intel's GPUs. Its last release is from 2017.
static BEIGNET: KnownDriver = KnownDriver {
    name: "Beignet",
    maker: Some(Maker::Intel),
    name_parts: &["beignet"],
    platforms: &["Intel Gen OCL"],
    ..DEFAULTS
};

pub(crate) static INTEL_CPU: KnownDriver = KnownDriver {
    name: "Intel's CPU runtime",
    serves_cpu: true,
    name_parts: &["intelocl"],
    libraries: &["/opt/intel/oneapi/compiler/latest/lib/libintelocl.so"],
    needs: &["libcommon_clang", "libtbb.so"],
    optional: &["libtcm", "libtbbbind", "libirml"],
    messages: &[message(&["CL_CONFIG_TBB_DLL_PATH"], FILE_MISSING)
        .means("It cannot find Intel's threading library, TBB, which is `tbb12.dll`.")
        .advises("Install the runtime again, or copy `tbb12.dll` into the runtime's own folder.")],
    ..DEFAULTS
};

pub static MALI: KnownDriver = KnownDriver {
    name: "Arm's libmali",
    maker: Some(Maker::Arm),
    name_parts: &["libmali", "mali.icd", "_mali"],
    platforms: &["ARM Platform"],
    libraries: &["libMaliOpenCL.so.1", "libmali.so.1", "libmali.so"],
    nodes: &["/dev/mali"],
    chip_node: Some("/dev/mali0"),
    unusable_kernel_drivers: &["panfrost", "panthor"],
    ..DEFAULTS
};

pub(crate) static ADRENO: KnownDriver = KnownDriver {
    name: "Qualcomm's driver",
    maker: Some(Maker::Qualcomm),
    name_parts: &["adreno"],
    platforms: &["QUALCOMM"],
    libraries: &["libOpenCL_adreno.so.1"],
    nodes: &["/dev/kgsl"],
    chip_node: Some("/dev/kgsl-3d0"),
    ..DEFAULTS
};

/// Mesa's driver for many makers' GPUs. Most builds list none until `RUSTICL_ENABLE` is set.
pub static RUSTICL: KnownDriver = KnownDriver {
    name: "Mesa's Rusticl",
    name_parts: &["rusticl"],
    platforms: &["rusticl"],
    is_often_idle: true,
    libraries: &["libRusticlOpenCL.so.1"],
    needs: &["spirv64-mesa3d", "opencl-c-base.h"],
    variables: &["LP_CL", "RUSTICL_ENABLE", "RUSTICL_FEATURES"],
    prefixes: &["LIBGL_", "MESA_", "RUSTICL_"],
    selectors: &[("RUSTICL_ENABLE", SelectorFormat::MesaDriver)],
    log: &[("LIBGL_DEBUG", "verbose")],
    no_cache: &[("MESA_SHADER_CACHE_DISABLE", "true")],
    messages: &[
        message(&["ibclc"], LIBCLC_MISSING),
        message(&["spirv64-mesa3d"], LIBCLC_MISSING),
        message(&["'opencl-c-base.h' file not found"], FILE_MISSING)
            .means("That is one of Clang's own headers.")
            .advises(
                "Install Clang's headers, in the version of the LLVM that Mesa was built with.",
            ),
    ],
    ..DEFAULTS
};

/// Mesa's older driver, which is often installed with Rusticl.
pub static CLOVER: KnownDriver = KnownDriver {
    name: "Mesa's Clover",
    name_parts: &["mesaopencl"],
    platforms: &["Clover"],
    is_often_idle: true,
    log: RUSTICL.log,
    no_cache: RUSTICL.no_cache,
    messages: &[
        message(&["amdgcn-mesa-mesa3d.bc"], LIBCLC_MISSING)
            .means("That file is part of libclc, which has none for many newer GPUs.")
            .advises(
                "Use Mesa's Rusticl or ROCm in Clover's place, or install libclc if it is missing.",
            ),
        message(&["clc.h"], LIBCLC_MISSING),
        message(&["/clc/", ".bc"], LIBCLC_MISSING),
    ],
    ..DEFAULTS
};

/// The Portable Computing Language, an open-source driver that mainly serves CPUs.
pub static POCL: KnownDriver = KnownDriver {
    name: "PoCL",
    serves_cpu: true,
    name_parts: &["pocl"],
    platforms: &["Portable Computing Language"],
    libraries: &["libpocl.so.2"],
    needs: &["libpocl-devices-pthread", "_kernel.h"],
    // `program.bc` is the file that PoCL looks for in its cache.
    optional: &["libpocl-devices-", "program.bc"],
    variables: &["POCL_CACHE_DIR", "POCL_DEVICES"],
    prefixes: &["POCL_"],
    selectors: &[("POCL_DEVICES", SelectorFormat::PoclPart)],
    log: &[("POCL_DEBUG", "err,warn")],
    no_cache: &[("POCL_KERNEL_CACHE", "0")],
    cache: Some(Folder {
        variable: "POCL_CACHE_DIR",
        otherwise: &[("XDG_CACHE_HOME", "pocl/kcache"), ("HOME", ".cache/pocl/kcache")],
        // A service has no home folder and so ends up here, where the folder may belong to another
        // user.
        default: "/tmp/pocl/kcache",
    }),
    messages: &[
        message(&["Final linking of kernel", "cannot find"], LINKER_INCOMPLETE),
        message(&["Executable \"ld\" doesn't exist"], LINKER_INCOMPLETE)
            .means("PoCL links each kernel with the system's linker, ld, which it cannot find.")
            .advises("Install binutils, or add the folder that has ld to PATH."),
    ],
    ..DEFAULTS
};

impl KnownDriver {
    /// Recognises a registration by the names of its `.icd` file and its library.
    pub fn of_file(driver: &Driver) -> Option<&'static Self> {
        let names = format!("{} {}", driver.name(), driver.library_name()).to_lowercase();
        DRIVERS.into_iter().find(|known| known.name_parts.iter().any(|part| names.contains(part)))
    }

    /// Recognises the driver by its platform's name.
    pub fn of_platform(platform: &Platform) -> Option<&'static Self> {
        let is_name_prefix = |prefix: &&str| platform.name().starts_with(prefix);
        DRIVERS.into_iter().find(|known| known.platforms.iter().any(is_name_prefix))
    }

    /// The current driver from the GPU's own maker.
    pub fn usual_for(gpu: &Gpu) -> Option<&'static Self> {
        let maker = gpu.maker()?;
        DRIVERS.into_iter().find(|driver| driver.maker == Some(maker))
    }

    /// Whether the driver is meant for this kind of GPU. A particular release may still be too old
    /// or too new for it.
    pub fn could_serve(&self, gpu: &Gpu) -> bool {
        match self.maker {
            Some(maker) => gpu.maker() == Some(maker),
            None => *self == RUSTICL && hardware::rusticl_name(gpu).is_some(),
        }
    }
}
