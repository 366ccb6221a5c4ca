//! The device parameters for memory and caches. *Global* memory is the device's main memory.
//! *Local* memory is a small area that one group of a kernel's threads shares.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    GLOBAL_MEM_SIZE: Number = param(0x101F, "global_mem_size", "CL_DEVICE_GLOBAL_MEM_SIZE", One(Unsigned(U64))).since(1, 0).unit(Unit::Bytes)
        .about("Global memory size", "The device's main memory. An integrated GPU or a CPU reports a share of the system's.");
    GLOBAL_FREE_MEMORY_AMD: Numbers = param(0x4039, "global_free_memory_amd", "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", List(Unsigned(Pointer)))
        .with(&["cl_amd_device_attribute_query"]).unit(Unit::Kibibytes).sized(Sizing::RoomFor(2)).reading()
        .about("Global memory free (AMD)", "How much memory is unused now, then the largest unbroken block of it.");
    MAX_MEM_ALLOC_SIZE: Number = param(0x1010, "max_mem_alloc_size", "CL_DEVICE_MAX_MEM_ALLOC_SIZE", One(Unsigned(U64)))
        .since(1, 0).unit(Unit::Bytes)
        .about("Max memory allocation", "The largest single buffer. It is often a quarter of the memory, the least that OpenCL asks for; use several buffers for more.");
    HOST_UNIFIED_MEMORY: Bool = param(0x1035, "host_unified_memory", "CL_DEVICE_HOST_UNIFIED_MEMORY", One(Bool)).since(1, 1)
        .about("Unified with host memory", "Whether the device uses the computer's own memory, so that mapping a buffer needs no copy.");
    INTEGRATED_MEMORY_NV: Bool = param(0x4006, "integrated_memory_nv", "CL_DEVICE_INTEGRATED_MEMORY_NV", One(Bool))
        .with(&["cl_nv_device_attribute_query"])
        .about("Integrated memory (NVIDIA)", "Whether the GPU shares the system's memory and has none of its own.");
    ERROR_CORRECTION_SUPPORT: Bool = param(0x1024, "error_correction_support", "CL_DEVICE_ERROR_CORRECTION_SUPPORT", One(Bool)).since(1, 0)
        .about("Error correction", "Whether the device's memory detects and repairs flipped bits (ECC).");
    GLOBAL_MEM_CACHE_TYPE: MemCacheType = param(0x101C, "global_mem_cache_type", "CL_DEVICE_GLOBAL_MEM_CACHE_TYPE")
        .since(1, 0)
        .about("Global cache type", "Whether a cache stands before global memory, and whether writes go through it too.");
    GLOBAL_MEM_CACHE_SIZE: Number = param(0x101E, "global_mem_cache_size", "CL_DEVICE_GLOBAL_MEM_CACHE_SIZE", One(Unsigned(U64)))
        .since(1, 0).unit(Unit::Bytes)
        .about("Global cache size", "The size of that cache. Vendors differ on which level they report.");
    GLOBAL_MEM_CACHELINE_SIZE: Number = param(0x101D, "global_mem_cacheline_size", "CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE", One(Unsigned(U32)))
        .since(1, 0).unit(Unit::Bytes)
        .about("Global cache line", "How much is fetched from memory at once. Neighbouring work-items should read within one line.");
    GLOBAL_MEM_CHANNELS_AMD: Number = param(0x4044, "global_mem_channels_amd", "CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("Memory channels (AMD)", "How many paths to memory work in parallel.");
    GLOBAL_MEM_CHANNEL_BANKS_AMD: Number = param(0x4045, "global_mem_channel_banks_amd", "CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("Banks per channel (AMD)", "How many banks each memory channel has. Accesses to one bank queue up.");
    GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD: Number = param(0x4046, "global_mem_channel_bank_width_amd", "CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"]).unit(Unit::Bytes)
        .about("Bank width (AMD)", "How many consecutive bytes lie in one bank of global memory.");
    LOCAL_MEM_TYPE: LocalMemType = param(0x1022, "local_mem_type", "CL_DEVICE_LOCAL_MEM_TYPE").since(1, 0)
        .about("Local memory type", "Whether local memory is fast storage on the chip (local) or only a part of main memory (global).");
    LOCAL_MEM_SIZE: Number = param(0x1023, "local_mem_size", "CL_DEVICE_LOCAL_MEM_SIZE", One(Unsigned(U64))).since(1, 0).unit(Unit::Bytes)
        .about("Local memory size", "The scratch memory that one work-group can share. CUDA calls it shared memory.");
    LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD: Number = param(0x4047, "local_mem_size_per_compute_unit_amd", "CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"]).unit(Unit::Bytes)
        .about("Local memory per unit (AMD)", "The local memory of a compute unit, divided among the work-groups that run on it.");
    LOCAL_MEM_BANKS_AMD: Number = param(0x4048, "local_mem_banks_amd", "CL_DEVICE_LOCAL_MEM_BANKS_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("Local memory banks (AMD)", "How many accesses local memory serves at once when they fall in different banks.");
    MAX_CONSTANT_BUFFER_SIZE: Number = param(0x1020, "max_constant_buffer_size", "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", One(Unsigned(U64)))
        .since(1, 0).unit(Unit::Bytes)
        .about("Max constant buffer", "The largest buffer that a kernel can take as a __constant argument.");
    PREFERRED_CONSTANT_BUFFER_SIZE_AMD: Number = param(0x4033, "preferred_constant_buffer_size_amd", "CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD", One(Unsigned(U64)))
        .with(&["cl_amd_device_attribute_query"]).unit(Unit::Bytes).optional()
        .about("Preferred constant buffer (AMD)", "The size up to which a constant buffer stays in the fast constant cache.");
    MAX_GLOBAL_VARIABLE_SIZE: Number = param(0x104D, "max_global_variable_size", "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", One(Unsigned(Pointer)))
        .since(2, 0).unit(Unit::Bytes)
        .about("Max program variable", "The largest variable declared outside any kernel; 0 where there can be none.");
    GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: Number = param(0x1054, "global_variable_preferred_total_size", "CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE", One(Unsigned(Pointer)))
        .since(2, 0).unit(Unit::Bytes)
        .about("Preferred total of variables", "How much a program's global variables may take together before access slows.");
    MEM_BASE_ADDR_ALIGN: Number = param(0x1019, "mem_base_addr_align", "CL_DEVICE_MEM_BASE_ADDR_ALIGN", One(Unsigned(U32)))
        .since(1, 0).unit(Unit::Bits)
        .about("Buffer alignment", "What a sub-buffer's offset must be a multiple of. Note that it is in bits, not bytes.");
    MIN_DATA_TYPE_ALIGN_SIZE: Number = param(0x101A, "min_data_type_align_size", "CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE", One(Unsigned(U32)))
        .since(1, 0).unit(Unit::Bytes)
        .about("Data type alignment", "The alignment that suits every built-in type. Deprecated since OpenCL 1.2.");
    PAGE_SIZE_QCOM: Number = param(0x40A1, "page_size_qcom", "CL_DEVICE_PAGE_SIZE_QCOM", One(Unsigned(Pointer)))
        .with(&["cl_qcom_ext_host_ptr"]).unit(Unit::Bytes)
        .about("Page size (Qualcomm)", "The alignment that host memory needs for the GPU to use it in place.");
    EXT_MEM_PADDING_IN_BYTES_QCOM: Number = param(0x40A0, "ext_mem_padding_in_bytes_qcom", "CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM", One(Unsigned(Pointer)))
        .with(&["cl_qcom_ext_host_ptr"]).unit(Unit::Bytes)
        .about("External padding (Qualcomm)", "The spare bytes to leave after host memory that the GPU uses in place.");
    MEMORY_CAPABILITIES_IMG: MemAllocFlagsImg = param(0x40D8, "memory_capabilities_img", "CL_DEVICE_MEMORY_CAPABILITIES_IMG")
        .with(&["cl_img_mem_properties"])
        .about("Allocation flags (Imagination)", "The placement and caching choices that a buffer can be created with.");
    SAFETY_MEM_SIZE_IMG: Number = param(0x40DC, "safety_mem_size_img", "CL_DEVICE_SAFETY_MEM_SIZE_IMG", One(Unsigned(U64)))
        .with(&["cl_img_safety_mechanisms"]).unit(Unit::Bytes)
        .about("Safety memory (Imagination)", "The memory that is available to safety-critical work.");
}
