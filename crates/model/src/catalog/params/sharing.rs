//! The device parameters for sharing memory and synchronising with the host, with other devices and
//! with other APIs.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    SVM_CAPABILITIES: SvmCapabilities = param(0x1053, "svm_capabilities", "CL_DEVICE_SVM_CAPABILITIES")
        .since(2, 0).with(&["cl_amd_svm"])
        .about("Shared virtual memory", "How far host and kernels can use the same pointers, from whole mapped buffers to any memory from malloc.");
    SVM_CAPABILITIES_ARM: SvmCapabilities = param(0x40B6, "svm_capabilities_arm", "CL_DEVICE_SVM_CAPABILITIES_ARM")
        .with(&["cl_arm_shared_virtual_memory"])
        .about("Shared virtual memory (Arm)", "The same levels of pointer sharing, offered on Arm devices older than OpenCL 2.0.");
    SVM_TYPE_CAPABILITIES_KHR: [SvmTypeCapabilities] = param(0x1077, "svm_type_capabilities_khr", "CL_DEVICE_SVM_TYPE_CAPABILITIES_KHR")
        .with(&["cl_khr_unified_svm"])
        .about("SVM types", "One entry for each of the platform's kinds of shared virtual memory, with what this device can do with it.");
    HOST_MEM_CAPABILITIES_INTEL: UsmCapabilities = param(0x4190, "host_mem_capabilities_intel", "CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL")
        .with(&["cl_intel_unified_shared_memory"])
        .about("Host USM (Intel)", "What the device can do with unified shared memory that stays on the host.");
    DEVICE_MEM_CAPABILITIES_INTEL: UsmCapabilities = param(0x4191, "device_mem_capabilities_intel", "CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL")
        .with(&["cl_intel_unified_shared_memory"])
        .about("Device USM (Intel)", "What the device can do with unified shared memory that it owns.");
    SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: UsmCapabilities = param(0x4192, "single_device_shared_mem_capabilities_intel", "CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL")
        .with(&["cl_intel_unified_shared_memory"])
        .about("Single-device USM (Intel)", "What it can do with memory that moves between the host and this device.");
    CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: UsmCapabilities = param(0x4193, "cross_device_shared_mem_capabilities_intel", "CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL")
        .with(&["cl_intel_unified_shared_memory"])
        .about("Cross-device USM (Intel)", "What it can do with memory that moves among the host and several devices.");
    SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: UsmCapabilities = param(0x4194, "shared_system_mem_capabilities_intel", "CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL")
        .with(&["cl_intel_unified_shared_memory"])
        .about("System USM (Intel)", "What it can do with ordinary memory from malloc or new.");
    WORKGROUP_PROTECTION_SVM_CAPABILITIES_IMG: SvmCapabilities = param(0x40DA, "workgroup_protection_svm_capabilities_img", "CL_DEVICE_WORKGROUP_PROTECTION_SVM_CAPABILITIES_IMG")
        .with(&["cl_img_safety_mechanisms"])
        .about("Protected SVM (Imagination)", "The pointer sharing that remains while work-group protection is on.");
    NUM_P2P_DEVICES_AMD: Number = param(0x4088, "num_p2p_devices_amd", "CL_DEVICE_NUM_P2P_DEVICES_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_copy_buffer_p2p"])
        .about("Peer count (AMD)", "How many other GPUs this one can copy to without passing through the host.");
    P2P_DEVICES_AMD: [DeviceHandle] = param(0x4089, "p2p_devices_amd", "CL_DEVICE_P2P_DEVICES_AMD")
        .with(&["cl_amd_copy_buffer_p2p"]).sized(Sizing::CountedBy(NUM_P2P_DEVICES_AMD.param))
        .about("Peers (AMD)", "The GPUs that this one can copy to directly.");
    EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: [MemoryHandleType] = param(0x204F, "external_memory_import_handle_types_khr", "CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR")
        .with(&["cl_khr_external_memory"])
        .about("Memory import handles", "The kinds of memory from other APIs, such as Vulkan, that the device can use without a copy.");
    EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR: [MemoryHandleType] = param(0x2052, "external_memory_import_assume_linear_images_handle_types_khr", "CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR")
        .with(&["cl_khr_external_memory"]).revision(0, 9, 3)
        .about("Linear image import handles", "The kinds of imported memory whose images are taken to be stored row by row.");
    SEMAPHORE_TYPES_KHR: [SemaphoreType] = param(0x204C, "semaphore_types_khr", "CL_DEVICE_SEMAPHORE_TYPES_KHR")
        .with(&["cl_khr_semaphore"])
        .about("Semaphore types", "The kinds of semaphore that the device can wait on and signal.");
    SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: [SemaphoreHandleType] = param(0x204D, "semaphore_import_handle_types_khr", "CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR")
        .with(&["cl_khr_external_semaphore"])
        .about("Semaphore import handles", "The kinds of semaphore from other APIs that the device can take in.");
    SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: [SemaphoreHandleType] = param(0x204E, "semaphore_export_handle_types_khr", "CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR")
        .with(&["cl_khr_external_semaphore"])
        .about("Semaphore export handles", "The forms in which the device can hand a semaphore to another API.");
    PREFERRED_INTEROP_USER_SYNC: Bool = param(0x1048, "preferred_interop_user_sync", "CL_DEVICE_PREFERRED_INTEROP_USER_SYNC", One(Bool)).since(1, 2)
        .about("Prefers manual interop sync", "Whether sharing with OpenGL or Direct3D is faster when the program does the synchronising.");
    NUM_SIMULTANEOUS_INTEROPS_INTEL: Number = param(0x4105, "num_simultaneous_interops_intel", "CL_DEVICE_NUM_SIMULTANEOUS_INTEROPS_INTEL", One(Unsigned(U32)))
        .with(&["cl_intel_simultaneous_sharing"])
        .about("Interop combinations (Intel)", "How many combinations of graphics and video APIs one context can share with.");
    SIMULTANEOUS_INTEROPS_INTEL: [Interop] = param(0x4104, "simultaneous_interops_intel", "CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL").zero_terminated()
        .with(&["cl_intel_simultaneous_sharing"])
        .about("Simultaneous interops (Intel)", "The graphics and video APIs that appear in those combinations.");
}
