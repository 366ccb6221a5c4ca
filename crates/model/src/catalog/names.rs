//! The names of every bit and enum value, as (value, key, C name).

use super::Names;

#[rustfmt::skip]
pub const DEVICE_TYPE: Names = Names(&[
    (0x1, "default", "CL_DEVICE_TYPE_DEFAULT"),
    (0x2, "cpu", "CL_DEVICE_TYPE_CPU"),
    (0x4, "gpu", "CL_DEVICE_TYPE_GPU"),
    (0x8, "accelerator", "CL_DEVICE_TYPE_ACCELERATOR"),
    (0x10, "custom", "CL_DEVICE_TYPE_CUSTOM"),
]);

#[rustfmt::skip]
pub const FP_CONFIG: Names = Names(&[
    (0x1, "denorm", "CL_FP_DENORM"),
    (0x2, "inf_nan", "CL_FP_INF_NAN"),
    (0x4, "round_to_nearest", "CL_FP_ROUND_TO_NEAREST"),
    (0x8, "round_to_zero", "CL_FP_ROUND_TO_ZERO"),
    (0x10, "round_to_inf", "CL_FP_ROUND_TO_INF"),
    (0x20, "fma", "CL_FP_FMA"),
    (0x40, "soft_float", "CL_FP_SOFT_FLOAT"),
    (0x80, "correctly_rounded_divide_sqrt", "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT"),
]);

#[rustfmt::skip]
pub const EXEC_CAPABILITIES: Names = Names(&[
    (0x1, "kernel", "CL_EXEC_KERNEL"),
    (0x2, "native_kernel", "CL_EXEC_NATIVE_KERNEL"),
]);

#[rustfmt::skip]
pub const SVM_CAPABILITIES: Names = Names(&[
    (0x1, "coarse_grain_buffer", "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER"),
    (0x2, "fine_grain_buffer", "CL_DEVICE_SVM_FINE_GRAIN_BUFFER"),
    (0x4, "fine_grain_system", "CL_DEVICE_SVM_FINE_GRAIN_SYSTEM"),
    (0x8, "atomics", "CL_DEVICE_SVM_ATOMICS"),
]);

#[rustfmt::skip]
pub const ATOMIC_CAPABILITIES: Names = Names(&[
    (0x1, "order_relaxed", "CL_DEVICE_ATOMIC_ORDER_RELAXED"),
    (0x2, "order_acq_rel", "CL_DEVICE_ATOMIC_ORDER_ACQ_REL"),
    (0x4, "order_seq_cst", "CL_DEVICE_ATOMIC_ORDER_SEQ_CST"),
    (0x8, "scope_work_item", "CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM"),
    (0x10, "scope_work_group", "CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP"),
    (0x20, "scope_device", "CL_DEVICE_ATOMIC_SCOPE_DEVICE"),
    (0x40, "scope_all_devices", "CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES"),
]);

#[rustfmt::skip]
pub const ENQUEUE_CAPABILITIES: Names = Names(&[
    (0x1, "supported", "CL_DEVICE_QUEUE_SUPPORTED"),
    (0x2, "replaceable_default", "CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT"),
]);

#[rustfmt::skip]
pub const QUEUE_PROPERTIES: Names = Names(&[
    (0x1, "out_of_order_exec_mode_enable", "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"),
    (0x2, "profiling_enable", "CL_QUEUE_PROFILING_ENABLE"),
    (0x4, "on_device", "CL_QUEUE_ON_DEVICE"),
    (0x8, "on_device_default", "CL_QUEUE_ON_DEVICE_DEFAULT"),
    (0x20000000, "no_sync_operations", "CL_QUEUE_NO_SYNC_OPERATIONS_INTEL"),
    (0x80000000, "thread_local_exec_enable", "CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL"),
]);

#[rustfmt::skip]
pub const TERMINATE_CAPABILITY: Names = Names(&[
    (0x1, "context", "CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR"),
]);

#[rustfmt::skip]
pub const AFFINITY_DOMAIN: Names = Names(&[
    (0x1, "numa", "CL_DEVICE_AFFINITY_DOMAIN_NUMA"),
    (0x2, "l4_cache", "CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE"),
    (0x4, "l3_cache", "CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE"),
    (0x8, "l2_cache", "CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE"),
    (0x10, "l1_cache", "CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE"),
    (0x20, "next_partitionable", "CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE"),
]);

#[rustfmt::skip]
pub const USM_CAPABILITIES: Names = Names(&[
    (0x1, "access", "CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL"),
    (0x2, "atomic_access", "CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL"),
    (0x4, "concurrent_access", "CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL"),
    (0x8, "concurrent_atomic_access", "CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL"),
]);

#[rustfmt::skip]
pub const SVM_TYPE_CAPABILITIES: Names = Names(&[
    (0x1, "single_address_space", "CL_SVM_CAPABILITY_SINGLE_ADDRESS_SPACE_KHR"),
    (0x2, "system_allocated", "CL_SVM_CAPABILITY_SYSTEM_ALLOCATED_KHR"),
    (0x4, "device_owned", "CL_SVM_CAPABILITY_DEVICE_OWNED_KHR"),
    (0x8, "device_unassociated", "CL_SVM_CAPABILITY_DEVICE_UNASSOCIATED_KHR"),
    (0x10, "context_access", "CL_SVM_CAPABILITY_CONTEXT_ACCESS_KHR"),
    (0x20, "host_owned", "CL_SVM_CAPABILITY_HOST_OWNED_KHR"),
    (0x40, "host_read", "CL_SVM_CAPABILITY_HOST_READ_KHR"),
    (0x80, "host_write", "CL_SVM_CAPABILITY_HOST_WRITE_KHR"),
    (0x100, "host_map", "CL_SVM_CAPABILITY_HOST_MAP_KHR"),
    (0x200, "device_read", "CL_SVM_CAPABILITY_DEVICE_READ_KHR"),
    (0x400, "device_write", "CL_SVM_CAPABILITY_DEVICE_WRITE_KHR"),
    (0x800, "device_atomic_access", "CL_SVM_CAPABILITY_DEVICE_ATOMIC_ACCESS_KHR"),
    (0x1000, "concurrent_access", "CL_SVM_CAPABILITY_CONCURRENT_ACCESS_KHR"),
    (0x2000, "concurrent_atomic_access", "CL_SVM_CAPABILITY_CONCURRENT_ATOMIC_ACCESS_KHR"),
    (0x4000, "indirect_access", "CL_SVM_CAPABILITY_INDIRECT_ACCESS_KHR"),
]);

#[rustfmt::skip]
pub const MEM_ALLOC_FLAGS: Names = Names(&[
    (0x1, "relax_requirements", "CL_MEM_ALLOC_RELAX_REQUIREMENTS_IMG"),
    (0x2, "gpu_write_combine", "CL_MEM_ALLOC_GPU_WRITE_COMBINE_IMG"),
    (0x4, "gpu_cached", "CL_MEM_ALLOC_GPU_CACHED_IMG"),
    (0x8, "cpu_local", "CL_MEM_ALLOC_CPU_LOCAL_IMG"),
    (0x10, "gpu_local", "CL_MEM_ALLOC_GPU_LOCAL_IMG"),
    (0x20, "gpu_private", "CL_MEM_ALLOC_GPU_PRIVATE_IMG"),
]);

#[rustfmt::skip]
pub const SCHEDULING_IMG: Names = Names(&[
    (0x1, "scheduling_algorithm_linear_order", "CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_LINEAR_ORDER_IMG"),
    (0x2, "scheduling_algorithm_morton_order", "CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_MORTON_ORDER_IMG"),
    (0x4, "scheduling_algorithm_twod_morton_order", "CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_TWOD_MORTON_ORDER_IMG"),
    (0x8, "scheduling_algorithm_threed_morton_order", "CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_THREED_MORTON_ORDER_IMG"),
    (0x100, "arbitration_algorithm_task_demand", "CL_DEVICE_WORK_GROUP_ARBITRATION_ALGORITHM_TASK_DEMAND_IMG"),
    (0x200, "arbitration_algorithm_round_robin", "CL_DEVICE_WORK_GROUP_ARBITRATION_ALGORITHM_ROUND_ROBIN_IMG"),
    (0x400, "execute_count", "CL_DEVICE_WORK_GROUP_EXECUTE_COUNT_IMG"),
]);

#[rustfmt::skip]
pub const SCHEDULING_ARM: Names = Names(&[
    (0x1, "kernel_batching", "CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM"),
    (0x2, "workgroup_batch_size", "CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_ARM"),
    (0x4, "workgroup_batch_size_modifier", "CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM"),
    (0x8, "deferred_flush", "CL_DEVICE_SCHEDULING_DEFERRED_FLUSH_ARM"),
    (0x10, "register_allocation", "CL_DEVICE_SCHEDULING_REGISTER_ALLOCATION_ARM"),
    (0x20, "warp_throttling", "CL_DEVICE_SCHEDULING_WARP_THROTTLING_ARM"),
    (0x40, "compute_unit_batch_queue_size", "CL_DEVICE_SCHEDULING_COMPUTE_UNIT_BATCH_QUEUE_SIZE_ARM"),
    (0x80, "compute_unit_limit", "CL_DEVICE_SCHEDULING_COMPUTE_UNIT_LIMIT_ARM"),
]);

#[rustfmt::skip]
pub const CONTROLLED_TERMINATION_CAPABILITIES: Names = Names(&[
    (0x1, "success", "CL_DEVICE_CONTROLLED_TERMINATION_SUCCESS_ARM"),
    (0x2, "failure", "CL_DEVICE_CONTROLLED_TERMINATION_FAILURE_ARM"),
    (0x4, "query", "CL_DEVICE_CONTROLLED_TERMINATION_QUERY_ARM"),
]);

#[rustfmt::skip]
pub const QUEUE_CAPABILITIES: Names = Names(&[
    (0x1, "create_single_queue_events", "CL_QUEUE_CAPABILITY_CREATE_SINGLE_QUEUE_EVENTS_INTEL"),
    (0x2, "create_cross_queue_events", "CL_QUEUE_CAPABILITY_CREATE_CROSS_QUEUE_EVENTS_INTEL"),
    (0x4, "single_queue_event_wait_list", "CL_QUEUE_CAPABILITY_SINGLE_QUEUE_EVENT_WAIT_LIST_INTEL"),
    (0x8, "cross_queue_event_wait_list", "CL_QUEUE_CAPABILITY_CROSS_QUEUE_EVENT_WAIT_LIST_INTEL"),
    (0x100, "transfer_buffer", "CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_INTEL"),
    (0x200, "transfer_buffer_rect", "CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_RECT_INTEL"),
    (0x400, "map_buffer", "CL_QUEUE_CAPABILITY_MAP_BUFFER_INTEL"),
    (0x800, "fill_buffer", "CL_QUEUE_CAPABILITY_FILL_BUFFER_INTEL"),
    (0x1000, "transfer_image", "CL_QUEUE_CAPABILITY_TRANSFER_IMAGE_INTEL"),
    (0x2000, "map_image", "CL_QUEUE_CAPABILITY_MAP_IMAGE_INTEL"),
    (0x4000, "fill_image", "CL_QUEUE_CAPABILITY_FILL_IMAGE_INTEL"),
    (0x8000, "transfer_buffer_image", "CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_IMAGE_INTEL"),
    (0x10000, "transfer_image_buffer", "CL_QUEUE_CAPABILITY_TRANSFER_IMAGE_BUFFER_INTEL"),
    (0x1000000, "marker", "CL_QUEUE_CAPABILITY_MARKER_INTEL"),
    (0x2000000, "barrier", "CL_QUEUE_CAPABILITY_BARRIER_INTEL"),
    (0x4000000, "kernel", "CL_QUEUE_CAPABILITY_KERNEL_INTEL"),
]);

#[rustfmt::skip]
pub const FEATURE_CAPABILITIES: Names = Names(&[
    (0x1, "dp4a", "CL_DEVICE_FEATURE_FLAG_DP4A_INTEL"),
    (0x2, "dpas", "CL_DEVICE_FEATURE_FLAG_DPAS_INTEL"),
]);

#[rustfmt::skip]
pub const INTEGER_DOT_PRODUCT_CAPABILITIES: Names = Names(&[
    (0x1, "input_4x8bit_packed", "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED"),
    (0x2, "input_4x8bit", "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT"),
]);

#[rustfmt::skip]
pub const PLATFORM_COMMAND_BUFFER: Names = Names(&[
    (0x1, "universal_sync", "CL_COMMAND_BUFFER_PLATFORM_UNIVERSAL_SYNC_KHR"),
    (0x2, "remap_queues", "CL_COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR"),
    (0x4, "automatic_remap", "CL_COMMAND_BUFFER_PLATFORM_AUTOMATIC_REMAP_KHR"),
]);

#[rustfmt::skip]
pub const COMMAND_BUFFER_CAPABILITIES: Names = Names(&[
    (0x1, "kernel_printf", "CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR"),
    (0x2, "device_side_enqueue", "CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR"),
    (0x4, "simultaneous_use", "CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR"),
    (0x8, "out_of_order", "CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR"),
    (0x10, "multiple_queue", "CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR"),
]);

#[rustfmt::skip]
pub const MUTABLE_DISPATCH_FIELDS: Names = Names(&[
    (0x1, "global_offset", "CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR"),
    (0x2, "global_size", "CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR"),
    (0x4, "local_size", "CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR"),
    (0x8, "arguments", "CL_MUTABLE_DISPATCH_ARGUMENTS_KHR"),
    (0x10, "exec_info", "CL_MUTABLE_DISPATCH_EXEC_INFO_KHR"),
]);

#[rustfmt::skip]
pub const FP_ATOMIC_CAPABILITIES: Names = Names(&[
    (0x1, "global_fp_atomic_load_store", "CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT"),
    (0x2, "global_fp_atomic_add", "CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT"),
    (0x4, "global_fp_atomic_min_max", "CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT"),
    (0x10000, "local_fp_atomic_load_store", "CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT"),
    (0x20000, "local_fp_atomic_add", "CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT"),
    (0x40000, "local_fp_atomic_min_max", "CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT"),
]);

#[rustfmt::skip]
pub const KERNEL_CLOCK_CAPABILITIES: Names = Names(&[
    (0x1, "device", "CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR"),
    (0x2, "work_group", "CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR"),
    (0x4, "sub_group", "CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR"),
]);

#[rustfmt::skip]
pub const MEM_CACHE_TYPE: Names = Names(&[
    (0x0, "none", "CL_NONE"),
    (0x1, "read_only_cache", "CL_READ_ONLY_CACHE"),
    (0x2, "read_write_cache", "CL_READ_WRITE_CACHE"),
]);

#[rustfmt::skip]
pub const LOCAL_MEM_TYPE: Names = Names(&[
    (0x0, "none", "CL_NONE"),
    (0x1, "local", "CL_LOCAL"),
    (0x2, "global", "CL_GLOBAL"),
]);

#[rustfmt::skip]
pub const PARTITION_PROPERTY: Names = Names(&[
    (0x1086, "equally", "CL_DEVICE_PARTITION_EQUALLY"),
    (0x1087, "by_counts", "CL_DEVICE_PARTITION_BY_COUNTS"),
    (0x1088, "by_affinity_domain", "CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN"),
    (0x4052, "by_names", "CL_DEVICE_PARTITION_BY_NAMES_INTEL"),
]);

#[rustfmt::skip]
pub const FISSION_PROPERTY: Names = Names(&[
    (0x1, "l1_cache", "CL_AFFINITY_DOMAIN_L1_CACHE_EXT"),
    (0x2, "l2_cache", "CL_AFFINITY_DOMAIN_L2_CACHE_EXT"),
    (0x3, "l3_cache", "CL_AFFINITY_DOMAIN_L3_CACHE_EXT"),
    (0x4, "l4_cache", "CL_AFFINITY_DOMAIN_L4_CACHE_EXT"),
    (0x10, "numa", "CL_AFFINITY_DOMAIN_NUMA_EXT"),
    (0x100, "next_fissionable", "CL_AFFINITY_DOMAIN_NEXT_FISSIONABLE_EXT"),
    (0x4050, "equally", "CL_DEVICE_PARTITION_EQUALLY_EXT"),
    (0x4051, "by_counts", "CL_DEVICE_PARTITION_BY_COUNTS_EXT"),
    (0x4052, "by_names", "CL_DEVICE_PARTITION_BY_NAMES_EXT"),
    (0x4053, "by_affinity_domain", "CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT"),
]);

#[rustfmt::skip]
pub const SEMAPHORE_TYPE: Names = Names(&[
    (0x1, "binary", "CL_SEMAPHORE_TYPE_BINARY_KHR"),
]);

#[rustfmt::skip]
pub const EXTERNAL_SEMAPHORE_HANDLE_TYPE: Names = Names(&[
    (0x2055, "opaque_fd", "CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR"),
    (0x2056, "opaque_win32", "CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR"),
    (0x2057, "opaque_win32_kmt", "CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KMT_KHR"),
    (0x2058, "sync_fd", "CL_SEMAPHORE_HANDLE_SYNC_FD_KHR"),
    (0x2059, "d3d12_fence", "CL_SEMAPHORE_HANDLE_D3D12_FENCE_KHR"),
    (0x2068, "opaque_win32_name", "CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_NAME_KHR"),
]);

#[rustfmt::skip]
pub const EXTERNAL_MEMORY_HANDLE_TYPE: Names = Names(&[
    (0x2060, "opaque_fd", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR"),
    (0x2061, "opaque_win32", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR"),
    (0x2062, "opaque_win32_kmt", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KMT_KHR"),
    (0x2063, "d3d11_texture", "CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KHR"),
    (0x2064, "d3d11_texture_kmt", "CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KMT_KHR"),
    (0x2065, "d3d12_heap", "CL_EXTERNAL_MEMORY_HANDLE_D3D12_HEAP_KHR"),
    (0x2066, "d3d12_resource", "CL_EXTERNAL_MEMORY_HANDLE_D3D12_RESOURCE_KHR"),
    (0x2067, "dma_buf", "CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR"),
    (0x2069, "opaque_win32_name", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_NAME_KHR"),
    (0x2070, "android_hardware_buffer", "CL_EXTERNAL_MEMORY_HANDLE_ANDROID_HARDWARE_BUFFER_KHR"),
]);

#[rustfmt::skip]
pub const ME_VERSION: Names = Names(&[
    (0x0, "legacy", "CL_ME_VERSION_LEGACY_INTEL"),
    (0x1, "advanced_ver_1", "CL_ME_VERSION_ADVANCED_VER_1_INTEL"),
    (0x2, "advanced_ver_2", "CL_ME_VERSION_ADVANCED_VER_2_INTEL"),
]);

#[rustfmt::skip]
pub const AVC_ME_VERSION: Names = Names(&[
    (0x0, "version_0", "CL_AVC_ME_VERSION_0_INTEL"),
    (0x1, "version_1", "CL_AVC_ME_VERSION_1_INTEL"),
]);

#[rustfmt::skip]
pub const SIMULTANEOUS_INTEROPS: Names = Names(&[
    (0x2008, "gl_context", "CL_GL_CONTEXT_KHR"),
    (0x2009, "egl_display", "CL_EGL_DISPLAY_KHR"),
    (0x200A, "glx_display", "CL_GLX_DISPLAY_KHR"),
    (0x200B, "wgl_hdc", "CL_WGL_HDC_KHR"),
    (0x200C, "cgl_sharegroup", "CL_CGL_SHAREGROUP_KHR"),
    (0x2025, "context_adapter_d3d9", "CL_CONTEXT_ADAPTER_D3D9_KHR"),
    (0x2026, "context_adapter_d3d9ex", "CL_CONTEXT_ADAPTER_D3D9EX_KHR"),
    (0x2027, "context_adapter_dxva", "CL_CONTEXT_ADAPTER_DXVA_KHR"),
    (0x4014, "context_d3d10_device", "CL_CONTEXT_D3D10_DEVICE_KHR"),
    (0x401D, "context_d3d11_device", "CL_CONTEXT_D3D11_DEVICE_KHR"),
    (0x4026, "context_d3d9_device", "CL_CONTEXT_D3D9_DEVICE_INTEL"),
    (0x4072, "context_d3d9ex_device", "CL_CONTEXT_D3D9EX_DEVICE_INTEL"),
    (0x4073, "context_dxva_device", "CL_CONTEXT_DXVA_DEVICE_INTEL"),
    (0x4097, "context_va_api_display", "CL_CONTEXT_VA_API_DISPLAY_INTEL"),
]);

#[rustfmt::skip]
pub const THREAD_ARBITRATION_POLICY: Names = Names(&[
    (0x10022, "oldest_first", "CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_OLDEST_FIRST_INTEL"),
    (0x10023, "round_robin", "CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_ROUND_ROBIN_INTEL"),
    (0x10024, "after_dependency_round_robin", "CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_AFTER_DEPENDENCY_ROUND_ROBIN_INTEL"),
    (0x10026, "stall_based_round_robin", "CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_STALL_BASED_ROUND_ROBIN_INTEL"),
]);

#[rustfmt::skip]
pub const TOPOLOGY_TYPE: Names = Names(&[
    (0x1, "pcie", "CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD"),
]);
