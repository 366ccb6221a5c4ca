//! One table for each well-known driver. [`KnownDriver`] explains the fields.

use super::causes::*;
use super::{Folder, KnownDriver, Naming, Workaround, hardware, message};
use crate::report::{Driver, Gpu, Maker, Platform};

/// The first of each maker's drivers is its usual one.
pub static DRIVERS: [&KnownDriver; 10] =
    [&NVIDIA, &ROCM, &INTEL, &BEIGNET, &INTEL_CPU, &MALI, &ADRENO, &RUSTICL, &CLOVER, &POCL];

/// The fields that a table leaves out.
const NOTHING: KnownDriver = KnownDriver {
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
    selectors: &[("CUDA_VISIBLE_DEVICES", Naming::Uuid), ("CUDA_VISIBLE_DEVICES", Naming::Index)],
    no_cache: &[("CUDA_CACHE_DISABLE", "1")],
    ..NOTHING
};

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
    selectors: &[("GPU_DEVICE_ORDINAL", Naming::Index), ("ROCR_VISIBLE_DEVICES", Naming::Index)],
    log: &[("AMD_LOG_LEVEL", "1")],
    no_cache: &[("AMD_COMGR_CACHE", "0")],
    unknown_gpu: &["unrecognized id", "Unsupported HSA device"],
    // ROCm 6.0 removed this variable.
    workarounds: &[Workaround {
        settings: &[("ROC_ENABLE_PRE_VEGA", "1")],
        cause: GPU_TOO_OLD,
        meaning: "ROCm serves GPUs from before Vega only on request.",
    }],
    ..NOTHING
};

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
    selectors: &[("ZE_AFFINITY_MASK", Naming::Index)],
    log: &[("NEOReadDebugKeys", "1"), ("PrintDebugMessages", "1")],
    no_cache: &[("NEO_CACHE_PERSISTENT", "0")],
    unknown_gpu: &["Unknown device: deviceId: {model}"],
    // It names the source file in which it gives up, which tells the part at fault.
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
    ..NOTHING
};

/// An earlier driver for Intel's GPUs. Its last release is from 2017.
static BEIGNET: KnownDriver = KnownDriver {
    name: "Beignet",
    maker: Some(Maker::Intel),
    name_parts: &["beignet"],
    platforms: &["Intel Gen OCL"],
    ..NOTHING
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
    ..NOTHING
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
    ..NOTHING
};

pub(crate) static ADRENO: KnownDriver = KnownDriver {
    name: "Qualcomm's driver",
    maker: Some(Maker::Qualcomm),
    name_parts: &["adreno"],
    platforms: &["QUALCOMM"],
    libraries: &["libOpenCL_adreno.so.1"],
    nodes: &["/dev/kgsl"],
    chip_node: Some("/dev/kgsl-3d0"),
    ..NOTHING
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
    selectors: &[("RUSTICL_ENABLE", Naming::MesaDriver)],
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
    ..NOTHING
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
    ..NOTHING
};

pub static POCL: KnownDriver = KnownDriver {
    name: "PoCL",
    serves_cpu: true,
    name_parts: &["pocl"],
    platforms: &["Portable Computing Language"],
    libraries: &["libpocl.so.2"],
    needs: &["libpocl-devices-pthread", "_kernel.h"],
    // The second is what it looks for in its cache.
    optional: &["libpocl-devices-", "program.bc"],
    variables: &["POCL_CACHE_DIR", "POCL_DEVICES"],
    prefixes: &["POCL_"],
    selectors: &[("POCL_DEVICES", Naming::PoclPart)],
    log: &[("POCL_DEBUG", "err,warn")],
    no_cache: &[("POCL_KERNEL_CACHE", "0")],
    cache: Some(Folder {
        variable: "POCL_CACHE_DIR",
        otherwise: &[("XDG_CACHE_HOME", "pocl/kcache"), ("HOME", ".cache/pocl/kcache")],
        // A service has no home, and this folder may be another user's.
        default: "/tmp/pocl/kcache",
    }),
    messages: &[
        message(&["Final linking of kernel", "cannot find"], LINKER_INCOMPLETE),
        message(&["Executable \"ld\" doesn't exist"], LINKER_INCOMPLETE)
            .means("PoCL links each kernel with the system's linker, ld, which it cannot find.")
            .advises("Install binutils, or add the folder that has ld to PATH."),
    ],
    ..NOTHING
};

impl KnownDriver {
    pub fn of_file(driver: &Driver) -> Option<&'static Self> {
        let names = format!("{} {}", driver.name(), driver.library_name()).to_lowercase();
        DRIVERS.into_iter().find(|known| known.name_parts.iter().any(|part| names.contains(part)))
    }

    pub fn of_platform(platform: &Platform) -> Option<&'static Self> {
        let is_its_name = |start: &&str| platform.name().starts_with(start);
        DRIVERS.into_iter().find(|known| known.platforms.iter().any(is_its_name))
    }

    /// The driver that the GPU's own maker offers today.
    pub fn usual_for(gpu: &Gpu) -> Option<&'static Self> {
        let maker = gpu.maker()?;
        DRIVERS.into_iter().find(|driver| driver.maker == Some(maker))
    }

    pub fn could_serve(&self, gpu: &Gpu) -> bool {
        match self.maker {
            Some(maker) => gpu.maker() == Some(maker),
            None => *self == RUSTICL && hardware::rusticl_name(gpu).is_some(),
        }
    }
}
