//! The C enums that some queries return.
//!
//! Each enum is declared with its width. Each line then gives a variant's name, its value, its key
//! in the JSON and its name in OpenCL's C headers. `declare.rs` has the macro.

use super::declare::enums;

enums! {
    /// The kind of cache in front of global memory.
    MemCacheType: U32 {
        None = 0x0, "none", "CL_NONE";
        ReadOnlyCache = 0x1, "read_only_cache", "CL_READ_ONLY_CACHE";
        ReadWriteCache = 0x2, "read_write_cache", "CL_READ_WRITE_CACHE";
    }

    /// Whether local memory is its own hardware, or a part of global memory.
    LocalMemType: U32 {
        None = 0x0, "none", "CL_NONE";
        Local = 0x1, "local", "CL_LOCAL";
        Global = 0x2, "global", "CL_GLOBAL";
    }

    /// A way to divide a device into sub-devices.
    PartitionProperty: Pointer {
        Equally = 0x1086, "equally", "CL_DEVICE_PARTITION_EQUALLY";
        ByCounts = 0x1087, "by_counts", "CL_DEVICE_PARTITION_BY_COUNTS";
        ByAffinityDomain = 0x1088, "by_affinity_domain", "CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN";
        ByNames = 0x4052, "by_names", "CL_DEVICE_PARTITION_BY_NAMES_INTEL";
    }

    /// A way to divide a device under `cl_ext_device_fission`, or a cache to divide it along.
    FissionProperty: U64 {
        L1Cache = 0x1, "l1_cache", "CL_AFFINITY_DOMAIN_L1_CACHE_EXT";
        L2Cache = 0x2, "l2_cache", "CL_AFFINITY_DOMAIN_L2_CACHE_EXT";
        L3Cache = 0x3, "l3_cache", "CL_AFFINITY_DOMAIN_L3_CACHE_EXT";
        L4Cache = 0x4, "l4_cache", "CL_AFFINITY_DOMAIN_L4_CACHE_EXT";
        Numa = 0x10, "numa", "CL_AFFINITY_DOMAIN_NUMA_EXT";
        NextFissionable = 0x100, "next_fissionable", "CL_AFFINITY_DOMAIN_NEXT_FISSIONABLE_EXT";
        Equally = 0x4050, "equally", "CL_DEVICE_PARTITION_EQUALLY_EXT";
        ByCounts = 0x4051, "by_counts", "CL_DEVICE_PARTITION_BY_COUNTS_EXT";
        ByNames = 0x4052, "by_names", "CL_DEVICE_PARTITION_BY_NAMES_EXT";
        ByAffinityDomain = 0x4053, "by_affinity_domain", "CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT";
    }

    /// A kind of semaphore.
    SemaphoreType: U32 {
        Binary = 0x1, "binary", "CL_SEMAPHORE_TYPE_BINARY_KHR";
    }

    /// A kind of handle by which a semaphore is shared with another API.
    SemaphoreHandleType: U32 {
        OpaqueFd = 0x2055, "opaque_fd", "CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR";
        OpaqueWin32 = 0x2056, "opaque_win32", "CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR";
        OpaqueWin32Kmt = 0x2057, "opaque_win32_kmt", "CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KMT_KHR";
        SyncFd = 0x2058, "sync_fd", "CL_SEMAPHORE_HANDLE_SYNC_FD_KHR";
        D3d12Fence = 0x2059, "d3d12_fence", "CL_SEMAPHORE_HANDLE_D3D12_FENCE_KHR";
        OpaqueWin32Name = 0x2068, "opaque_win32_name", "CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_NAME_KHR";
    }

    /// A kind of handle by which memory is shared with another API.
    MemoryHandleType: U32 {
        OpaqueFd = 0x2060, "opaque_fd", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR";
        OpaqueWin32 = 0x2061, "opaque_win32", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR";
        OpaqueWin32Kmt = 0x2062, "opaque_win32_kmt", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KMT_KHR";
        D3d11Texture = 0x2063, "d3d11_texture", "CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KHR";
        D3d11TextureKmt = 0x2064, "d3d11_texture_kmt", "CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KMT_KHR";
        D3d12Heap = 0x2065, "d3d12_heap", "CL_EXTERNAL_MEMORY_HANDLE_D3D12_HEAP_KHR";
        D3d12Resource = 0x2066, "d3d12_resource", "CL_EXTERNAL_MEMORY_HANDLE_D3D12_RESOURCE_KHR";
        DmaBuf = 0x2067, "dma_buf", "CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR";
        OpaqueWin32Name = 0x2069, "opaque_win32_name", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_NAME_KHR";
        AndroidHardwareBuffer = 0x2070, "android_hardware_buffer", "CL_EXTERNAL_MEMORY_HANDLE_ANDROID_HARDWARE_BUFFER_KHR";
    }

    /// The version of Intel's motion estimation.
    MotionEstimationVersion: U32 {
        Legacy = 0x0, "legacy", "CL_ME_VERSION_LEGACY_INTEL";
        AdvancedVer1 = 0x1, "advanced_ver_1", "CL_ME_VERSION_ADVANCED_VER_1_INTEL";
        AdvancedVer2 = 0x2, "advanced_ver_2", "CL_ME_VERSION_ADVANCED_VER_2_INTEL";
    }

    /// The version of Intel's motion estimation inside kernels.
    AvcMotionEstimationVersion: U32 {
        Version0 = 0x0, "version_0", "CL_AVC_ME_VERSION_0_INTEL";
        Version1 = 0x1, "version_1", "CL_AVC_ME_VERSION_1_INTEL";
    }

    /// A graphics or video API that a context can share objects with.
    Interop: U32 {
        GlContext = 0x2008, "gl_context", "CL_GL_CONTEXT_KHR";
        EglDisplay = 0x2009, "egl_display", "CL_EGL_DISPLAY_KHR";
        GlxDisplay = 0x200A, "glx_display", "CL_GLX_DISPLAY_KHR";
        WglHdc = 0x200B, "wgl_hdc", "CL_WGL_HDC_KHR";
        CglSharegroup = 0x200C, "cgl_sharegroup", "CL_CGL_SHAREGROUP_KHR";
        ContextAdapterD3d9 = 0x2025, "context_adapter_d3d9", "CL_CONTEXT_ADAPTER_D3D9_KHR";
        ContextAdapterD3d9ex = 0x2026, "context_adapter_d3d9ex", "CL_CONTEXT_ADAPTER_D3D9EX_KHR";
        ContextAdapterDxva = 0x2027, "context_adapter_dxva", "CL_CONTEXT_ADAPTER_DXVA_KHR";
        ContextD3d10Device = 0x4014, "context_d3d10_device", "CL_CONTEXT_D3D10_DEVICE_KHR";
        ContextD3d11Device = 0x401D, "context_d3d11_device", "CL_CONTEXT_D3D11_DEVICE_KHR";
        ContextD3d9Device = 0x4026, "context_d3d9_device", "CL_CONTEXT_D3D9_DEVICE_INTEL";
        ContextD3d9exDevice = 0x4072, "context_d3d9ex_device", "CL_CONTEXT_D3D9EX_DEVICE_INTEL";
        ContextDxvaDevice = 0x4073, "context_dxva_device", "CL_CONTEXT_DXVA_DEVICE_INTEL";
        ContextVaApiDisplay = 0x4097, "context_va_api_display", "CL_CONTEXT_VA_API_DISPLAY_INTEL";
    }

    /// The order in which one of Intel's GPUs runs its threads.
    ThreadArbitrationPolicy: U32 {
        OldestFirst = 0x10022, "oldest_first", "CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_OLDEST_FIRST_INTEL";
        RoundRobin = 0x10023, "round_robin", "CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_ROUND_ROBIN_INTEL";
        AfterDependencyRoundRobin = 0x10024, "after_dependency_round_robin", "CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_AFTER_DEPENDENCY_ROUND_ROBIN_INTEL";
        StallBasedRoundRobin = 0x10026, "stall_based_round_robin", "CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_STALL_BASED_ROUND_ROBIN_INTEL";
    }

    /// The kind of bus in AMD's description of a device's place.
    TopologyType: U32 {
        Pcie = 0x1, "pcie", "CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD";
    }
}
