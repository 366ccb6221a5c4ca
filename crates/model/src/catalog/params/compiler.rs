//! The device parameters for the compiler, and for the languages in which it accepts kernels.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    COMPILER_AVAILABLE: Bool = param(0x1028, "compiler_available", "CL_DEVICE_COMPILER_AVAILABLE", One(Bool)).since(1, 0)
        .about("Compiler available", "Whether the driver can build kernels from source. Without it only binaries load.");
    LINKER_AVAILABLE: Bool = param(0x103E, "linker_available", "CL_DEVICE_LINKER_AVAILABLE", One(Bool)).since(1, 2)
        .about("Linker available", "Whether separately compiled programs can be linked together.");
    OPENCL_C_VERSION: Text = param(0x103D, "opencl_c_version", "CL_DEVICE_OPENCL_C_VERSION", Text).since(1, 1)
        .about("OpenCL C version", "The newest kernel language that is fully backward compatible here, so a 3.0 device often says 1.2.");
    OPENCL_C_NUMERIC_VERSION_KHR: Version = param(0x105F, "opencl_c_numeric_version_khr", "CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR", One(Version))
        .with(&["cl_khr_extended_versioning"])
        .about("OpenCL C numeric version", "The same language version as a number that programs can compare.");
    OPENCL_C_ALL_VERSIONS: Set = param(0x1066, "opencl_c_all_versions", "CL_DEVICE_OPENCL_C_ALL_VERSIONS", List(shape::NameVersion::ELEMENT))
        .since(3, 0)
        .about("OpenCL C versions", "Every language version that the -cl-std build option accepts.");
    CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: Version = param(0x4230, "cxx_for_opencl_numeric_version_ext", "CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT", One(Version))
        .with(&["cl_ext_cxx_for_opencl"])
        .about("C++ for OpenCL version", "The version of the C++ kernel language that the compiler accepts.");
    OPENCL_C_FEATURES: Set = param(0x106F, "opencl_c_features", "CL_DEVICE_OPENCL_C_FEATURES", List(shape::NameVersion::ELEMENT)).since(3, 0)
        .about("OpenCL C features", "The optional parts of OpenCL C 3.0 that are present. Each is also a macro that a kernel can test.");
    IL_VERSION: Set = param(0x105B, "il_version", "CL_DEVICE_IL_VERSION", Words(' '))
        .since(2, 1).with(&["cl_khr_il_program"]).alias("CL_DEVICE_IL_VERSION_KHR")
        .about("Intermediate languages", "The precompiled forms, such as SPIR-V, that the device loads in place of source.");
    ILS_WITH_VERSION: Set = param(0x1061, "ils_with_version", "CL_DEVICE_ILS_WITH_VERSION", List(shape::NameVersion::ELEMENT))
        .since(3, 0).with(&["cl_khr_extended_versioning"]).alias("CL_DEVICE_ILS_WITH_VERSION_KHR")
        .about("Intermediate language versions", "The same forms, with versions that programs can compare.");
    SPIR_VERSIONS: Set = param(0x40E0, "spir_versions", "CL_DEVICE_SPIR_VERSIONS", Words(' ')).with(&["cl_khr_spir"])
        .about("SPIR versions", "The versions accepted of SPIR, the older LLVM-based form. It is not SPIR-V.");
    SPIRV_EXTENDED_INSTRUCTION_SETS: Set = param(0x12B9, "spirv_extended_instruction_sets", "CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS", Strings)
        .since(3, 1).with(&["cl_khr_spirv_queries"]).alias("CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR")
        .about("SPIR-V instruction sets", "The libraries of extra instructions that a SPIR-V module may import.");
    SPIRV_EXTENSIONS: Set = param(0x12BA, "spirv_extensions", "CL_DEVICE_SPIRV_EXTENSIONS", Strings)
        .since(3, 1).with(&["cl_khr_spirv_queries"]).alias("CL_DEVICE_SPIRV_EXTENSIONS_KHR")
        .about("SPIR-V extensions", "The extensions that a SPIR-V module may use.");
    SPIRV_CAPABILITIES: [SpirvCapability] = param(0x12BB, "spirv_capabilities", "CL_DEVICE_SPIRV_CAPABILITIES")
        .since(3, 1).with(&["cl_khr_spirv_queries"]).alias("CL_DEVICE_SPIRV_CAPABILITIES_KHR")
        .about("SPIR-V capabilities", "The capabilities that a SPIR-V module may declare.");
    BUILT_IN_KERNELS: Set = param(0x103F, "built_in_kernels", "CL_DEVICE_BUILT_IN_KERNELS", Words(';')).since(1, 2)
        .about("Built-in kernels", "Ready-made kernels, often fixed-function hardware, that need no compiling.");
    BUILT_IN_KERNELS_WITH_VERSION: Set = param(0x1062, "built_in_kernels_with_version", "CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION", List(shape::NameVersion::ELEMENT))
        .since(3, 0).with(&["cl_khr_extended_versioning"]).alias("CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION_KHR")
        .about("Built-in kernel versions", "The built-in kernels, each with its revision.");
}
