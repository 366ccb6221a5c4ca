//! The parameters of a platform, which is one driver's implementation of OpenCL.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfPlatform;
    PLATFORM_NAME: Text = param(0x0902, "name", "CL_PLATFORM_NAME", Text).since(1, 0)
        .about("Platform name", "The name of this OpenCL implementation. Each installed driver usually adds one platform.");
    PLATFORM_VENDOR: Text = param(0x0903, "vendor", "CL_PLATFORM_VENDOR", Text).since(1, 0)
        .about("Platform vendor", "Who wrote the implementation, which need not be who made the hardware.");
    PLATFORM_VERSION: Text = param(0x0901, "version", "CL_PLATFORM_VERSION", Text).since(1, 0)
        .about("Platform version", "The OpenCL version that the platform implements, then the vendor's own text. A device may support less.");
    PLATFORM_NUMERIC_VERSION: Version = param(0x0906, "numeric_version", "CL_PLATFORM_NUMERIC_VERSION", One(Version))
        .since(3, 0).with(&["cl_khr_extended_versioning"]).alias("CL_PLATFORM_NUMERIC_VERSION_KHR")
        .about("Platform numeric version", "The platform's OpenCL version as a number that programs can compare.");
    PLATFORM_PROFILE: Text = param(0x0900, "profile", "CL_PLATFORM_PROFILE", Text).since(1, 0)
        .about("Platform profile", "FULL_PROFILE, or EMBEDDED_PROFILE for the reduced OpenCL of small devices.");
    PLATFORM_ICD_SUFFIX_KHR: Text = param(0x0920, "icd_suffix_khr", "CL_PLATFORM_ICD_SUFFIX_KHR", Text).with(&["cl_khr_icd"])
        .about("Platform function suffix", "The tag that tells the loader which platform an extension function belongs to.");
    PLATFORM_UNLOADABLE_KHR: Bool = param(0x0921, "unloadable_khr", "CL_PLATFORM_UNLOADABLE_KHR", One(Bool)).with(&["cl_khr_icd_unloadable"])
        .about("Platform unloadable", "Whether the loader may safely unload this driver when a program is done with it.");
    PLATFORM_HOST_TIMER_RESOLUTION: Number = param(0x0905, "host_timer_resolution", "CL_PLATFORM_HOST_TIMER_RESOLUTION", One(Unsigned(U64)))
        .since(2, 1).unit(Unit::Nanoseconds)
        .about("Host timer resolution", "The smallest step of the host clock that can be matched to a device's clock; 0 if they cannot be matched.");
    PLATFORM_MAX_KEYS_AMD: Number = param(0x403C, "max_keys_amd", "CL_PLATFORM_MAX_KEYS_AMD", One(Unsigned(Pointer)))
        .with(&["cl_amd_object_metadata"])
        .about("Max metadata keys (AMD)", "How many keys a program may create to attach its own data to OpenCL objects.");
    PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR: PlatformCommandBufferCapabilities = param(0x0908, "command_buffer_capabilities_khr", "CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR")
        .with(&["cl_khr_command_buffer_multi_device"])
        .about("Command buffer capabilities", "What recorded command buffers can do across this platform's devices.");
    PLATFORM_SVM_TYPE_CAPABILITIES_KHR: [SvmTypeCapabilities] = param(0x0909, "svm_type_capabilities_khr", "CL_PLATFORM_SVM_TYPE_CAPABILITIES_KHR")
        .with(&["cl_khr_unified_svm"])
        .about("SVM types", "One entry for each kind of shared virtual memory, with what every device that has it can do.");
    PLATFORM_SEMAPHORE_TYPES_KHR: [SemaphoreType] = param(0x2036, "semaphore_types_khr", "CL_PLATFORM_SEMAPHORE_TYPES_KHR")
        .with(&["cl_khr_semaphore"])
        .about("Semaphore types", "The kinds of semaphore that every device of the platform can wait on and signal.");
    PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: [SemaphoreHandleType] = param(0x2037, "semaphore_import_handle_types_khr", "CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR")
        .with(&["cl_khr_external_semaphore"])
        .about("Semaphore import handles", "The kinds of semaphore from other APIs, such as Vulkan, that every device can take in.");
    PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: [SemaphoreHandleType] = param(0x2038, "semaphore_export_handle_types_khr", "CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR")
        .with(&["cl_khr_external_semaphore"])
        .about("Semaphore export handles", "The forms in which every device can hand a semaphore to another API.");
    PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: [MemoryHandleType] = param(0x2044, "external_memory_import_handle_types_khr", "CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR")
        .with(&["cl_khr_external_memory"])
        .about("Memory import handles", "The kinds of memory from other APIs that every device can use without a copy.");
    PLATFORM_EXTENSIONS: Set = param(0x0904, "extensions", "CL_PLATFORM_EXTENSIONS", Words(' ')).since(1, 0)
        .about("Platform extensions", "Optional features that all of the platform's devices have. Each device has a longer list of its own.");
    PLATFORM_EXTENSIONS_WITH_VERSION: Set = param(0x0907, "extensions_with_version", "CL_PLATFORM_EXTENSIONS_WITH_VERSION", List(shape::NameVersion::ELEMENT))
        .since(3, 0).with(&["cl_khr_extended_versioning"]).alias("CL_PLATFORM_EXTENSIONS_WITH_VERSION_KHR")
        .about("Platform extension versions", "The platform's extensions, each with the revision that is implemented.");
}
