//! The bitfields that some queries return.
//!
//! Each line gives a bit's constant, its value, its key in the JSON and its name in OpenCL's C
//! headers. `declare.rs` has the macro.

use super::declare::flags;

flags! {
    /// What a device says that it is.
    DeviceType {
        DEFAULT = 0x1, "default", "CL_DEVICE_TYPE_DEFAULT";
        CPU = 0x2, "cpu", "CL_DEVICE_TYPE_CPU";
        GPU = 0x4, "gpu", "CL_DEVICE_TYPE_GPU";
        ACCELERATOR = 0x8, "accelerator", "CL_DEVICE_TYPE_ACCELERATOR";
        CUSTOM = 0x10, "custom", "CL_DEVICE_TYPE_CUSTOM";
    }

    /// What a floating-point type supports.
    FpConfig {
        DENORM = 0x1, "denorm", "CL_FP_DENORM";
        INF_NAN = 0x2, "inf_nan", "CL_FP_INF_NAN";
        ROUND_TO_NEAREST = 0x4, "round_to_nearest", "CL_FP_ROUND_TO_NEAREST";
        ROUND_TO_ZERO = 0x8, "round_to_zero", "CL_FP_ROUND_TO_ZERO";
        ROUND_TO_INF = 0x10, "round_to_inf", "CL_FP_ROUND_TO_INF";
        FMA = 0x20, "fma", "CL_FP_FMA";
        SOFT_FLOAT = 0x40, "soft_float", "CL_FP_SOFT_FLOAT";
        CORRECTLY_ROUNDED_DIVIDE_SQRT = 0x80, "correctly_rounded_divide_sqrt", "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT";
    }

    /// The kinds of kernel that a device can run.
    ExecCapabilities {
        KERNEL = 0x1, "kernel", "CL_EXEC_KERNEL";
        NATIVE_KERNEL = 0x2, "native_kernel", "CL_EXEC_NATIVE_KERNEL";
    }

    /// The kinds of shared virtual memory that a device has.
    SvmCapabilities {
        COARSE_GRAIN_BUFFER = 0x1, "coarse_grain_buffer", "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER";
        FINE_GRAIN_BUFFER = 0x2, "fine_grain_buffer", "CL_DEVICE_SVM_FINE_GRAIN_BUFFER";
        FINE_GRAIN_SYSTEM = 0x4, "fine_grain_system", "CL_DEVICE_SVM_FINE_GRAIN_SYSTEM";
        ATOMICS = 0x8, "atomics", "CL_DEVICE_SVM_ATOMICS";
    }

    /// The memory orders and scopes of atomics or fences.
    AtomicCapabilities {
        ORDER_RELAXED = 0x1, "order_relaxed", "CL_DEVICE_ATOMIC_ORDER_RELAXED";
        ORDER_ACQ_REL = 0x2, "order_acq_rel", "CL_DEVICE_ATOMIC_ORDER_ACQ_REL";
        ORDER_SEQ_CST = 0x4, "order_seq_cst", "CL_DEVICE_ATOMIC_ORDER_SEQ_CST";
        SCOPE_WORK_ITEM = 0x8, "scope_work_item", "CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM";
        SCOPE_WORK_GROUP = 0x10, "scope_work_group", "CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP";
        SCOPE_DEVICE = 0x20, "scope_device", "CL_DEVICE_ATOMIC_SCOPE_DEVICE";
        SCOPE_ALL_DEVICES = 0x40, "scope_all_devices", "CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES";
    }

    /// Whether and how a kernel can launch other kernels.
    EnqueueCapabilities {
        SUPPORTED = 0x1, "supported", "CL_DEVICE_QUEUE_SUPPORTED";
        REPLACEABLE_DEFAULT = 0x2, "replaceable_default", "CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT";
    }

    /// The properties that a command queue can have.
    QueueProperties {
        OUT_OF_ORDER_EXEC_MODE_ENABLE = 0x1, "out_of_order_exec_mode_enable", "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE";
        PROFILING_ENABLE = 0x2, "profiling_enable", "CL_QUEUE_PROFILING_ENABLE";
        ON_DEVICE = 0x4, "on_device", "CL_QUEUE_ON_DEVICE";
        ON_DEVICE_DEFAULT = 0x8, "on_device_default", "CL_QUEUE_ON_DEVICE_DEFAULT";
        NO_SYNC_OPERATIONS = 0x20000000, "no_sync_operations", "CL_QUEUE_NO_SYNC_OPERATIONS_INTEL";
        THREAD_LOCAL_EXEC_ENABLE = 0x80000000, "thread_local_exec_enable", "CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL";
    }

    /// What a program can stop while it runs.
    TerminateCapability {
        CONTEXT = 0x1, "context", "CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR";
    }

    /// The caches and memory nodes along which a device can be partitioned.
    AffinityDomain {
        NUMA = 0x1, "numa", "CL_DEVICE_AFFINITY_DOMAIN_NUMA";
        L4_CACHE = 0x2, "l4_cache", "CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE";
        L3_CACHE = 0x4, "l3_cache", "CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE";
        L2_CACHE = 0x8, "l2_cache", "CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE";
        L1_CACHE = 0x10, "l1_cache", "CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE";
        NEXT_PARTITIONABLE = 0x20, "next_partitionable", "CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE";
    }

    /// How a device can access one kind of Intel's unified shared memory.
    UsmCapabilities {
        ACCESS = 0x1, "access", "CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL";
        ATOMIC_ACCESS = 0x2, "atomic_access", "CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL";
        CONCURRENT_ACCESS = 0x4, "concurrent_access", "CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL";
        CONCURRENT_ATOMIC_ACCESS = 0x8, "concurrent_atomic_access", "CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL";
    }

    /// What one kind of unified shared virtual memory supports.
    SvmTypeCapabilities {
        SINGLE_ADDRESS_SPACE = 0x1, "single_address_space", "CL_SVM_CAPABILITY_SINGLE_ADDRESS_SPACE_KHR";
        SYSTEM_ALLOCATED = 0x2, "system_allocated", "CL_SVM_CAPABILITY_SYSTEM_ALLOCATED_KHR";
        DEVICE_OWNED = 0x4, "device_owned", "CL_SVM_CAPABILITY_DEVICE_OWNED_KHR";
        DEVICE_UNASSOCIATED = 0x8, "device_unassociated", "CL_SVM_CAPABILITY_DEVICE_UNASSOCIATED_KHR";
        CONTEXT_ACCESS = 0x10, "context_access", "CL_SVM_CAPABILITY_CONTEXT_ACCESS_KHR";
        HOST_OWNED = 0x20, "host_owned", "CL_SVM_CAPABILITY_HOST_OWNED_KHR";
        HOST_READ = 0x40, "host_read", "CL_SVM_CAPABILITY_HOST_READ_KHR";
        HOST_WRITE = 0x80, "host_write", "CL_SVM_CAPABILITY_HOST_WRITE_KHR";
        HOST_MAP = 0x100, "host_map", "CL_SVM_CAPABILITY_HOST_MAP_KHR";
        DEVICE_READ = 0x200, "device_read", "CL_SVM_CAPABILITY_DEVICE_READ_KHR";
        DEVICE_WRITE = 0x400, "device_write", "CL_SVM_CAPABILITY_DEVICE_WRITE_KHR";
        DEVICE_ATOMIC_ACCESS = 0x800, "device_atomic_access", "CL_SVM_CAPABILITY_DEVICE_ATOMIC_ACCESS_KHR";
        CONCURRENT_ACCESS = 0x1000, "concurrent_access", "CL_SVM_CAPABILITY_CONCURRENT_ACCESS_KHR";
        CONCURRENT_ATOMIC_ACCESS = 0x2000, "concurrent_atomic_access", "CL_SVM_CAPABILITY_CONCURRENT_ATOMIC_ACCESS_KHR";
        INDIRECT_ACCESS = 0x4000, "indirect_access", "CL_SVM_CAPABILITY_INDIRECT_ACCESS_KHR";
    }

    /// The ways in which Imagination's driver can allocate memory.
    MemAllocFlagsImg {
        RELAX_REQUIREMENTS = 0x1, "relax_requirements", "CL_MEM_ALLOC_RELAX_REQUIREMENTS_IMG";
        GPU_WRITE_COMBINE = 0x2, "gpu_write_combine", "CL_MEM_ALLOC_GPU_WRITE_COMBINE_IMG";
        GPU_CACHED = 0x4, "gpu_cached", "CL_MEM_ALLOC_GPU_CACHED_IMG";
        CPU_LOCAL = 0x8, "cpu_local", "CL_MEM_ALLOC_CPU_LOCAL_IMG";
        GPU_LOCAL = 0x10, "gpu_local", "CL_MEM_ALLOC_GPU_LOCAL_IMG";
        GPU_PRIVATE = 0x20, "gpu_private", "CL_MEM_ALLOC_GPU_PRIVATE_IMG";
    }

    /// The controls over scheduling in Imagination's driver.
    SchedulingControlsImg {
        SCHEDULING_ALGORITHM_LINEAR_ORDER = 0x1, "scheduling_algorithm_linear_order", "CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_LINEAR_ORDER_IMG";
        SCHEDULING_ALGORITHM_MORTON_ORDER = 0x2, "scheduling_algorithm_morton_order", "CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_MORTON_ORDER_IMG";
        SCHEDULING_ALGORITHM_TWOD_MORTON_ORDER = 0x4, "scheduling_algorithm_twod_morton_order", "CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_TWOD_MORTON_ORDER_IMG";
        SCHEDULING_ALGORITHM_THREED_MORTON_ORDER = 0x8, "scheduling_algorithm_threed_morton_order", "CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_THREED_MORTON_ORDER_IMG";
        ARBITRATION_ALGORITHM_TASK_DEMAND = 0x100, "arbitration_algorithm_task_demand", "CL_DEVICE_WORK_GROUP_ARBITRATION_ALGORITHM_TASK_DEMAND_IMG";
        ARBITRATION_ALGORITHM_ROUND_ROBIN = 0x200, "arbitration_algorithm_round_robin", "CL_DEVICE_WORK_GROUP_ARBITRATION_ALGORITHM_ROUND_ROBIN_IMG";
        EXECUTE_COUNT = 0x400, "execute_count", "CL_DEVICE_WORK_GROUP_EXECUTE_COUNT_IMG";
    }

    /// The controls over scheduling in Arm's driver.
    SchedulingControlsArm {
        KERNEL_BATCHING = 0x1, "kernel_batching", "CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM";
        WORKGROUP_BATCH_SIZE = 0x2, "workgroup_batch_size", "CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_ARM";
        WORKGROUP_BATCH_SIZE_MODIFIER = 0x4, "workgroup_batch_size_modifier", "CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM";
        DEFERRED_FLUSH = 0x8, "deferred_flush", "CL_DEVICE_SCHEDULING_DEFERRED_FLUSH_ARM";
        REGISTER_ALLOCATION = 0x10, "register_allocation", "CL_DEVICE_SCHEDULING_REGISTER_ALLOCATION_ARM";
        WARP_THROTTLING = 0x20, "warp_throttling", "CL_DEVICE_SCHEDULING_WARP_THROTTLING_ARM";
        COMPUTE_UNIT_BATCH_QUEUE_SIZE = 0x40, "compute_unit_batch_queue_size", "CL_DEVICE_SCHEDULING_COMPUTE_UNIT_BATCH_QUEUE_SIZE_ARM";
        COMPUTE_UNIT_LIMIT = 0x80, "compute_unit_limit", "CL_DEVICE_SCHEDULING_COMPUTE_UNIT_LIMIT_ARM";
    }

    /// The ways in which a kernel can end itself early under Arm's driver.
    ControlledTerminationArm {
        SUCCESS = 0x1, "success", "CL_DEVICE_CONTROLLED_TERMINATION_SUCCESS_ARM";
        FAILURE = 0x2, "failure", "CL_DEVICE_CONTROLLED_TERMINATION_FAILURE_ARM";
        QUERY = 0x4, "query", "CL_DEVICE_CONTROLLED_TERMINATION_QUERY_ARM";
    }

    /// The commands that one of Intel's queue families accepts.
    QueueCapabilitiesIntel {
        CREATE_SINGLE_QUEUE_EVENTS = 0x1, "create_single_queue_events", "CL_QUEUE_CAPABILITY_CREATE_SINGLE_QUEUE_EVENTS_INTEL";
        CREATE_CROSS_QUEUE_EVENTS = 0x2, "create_cross_queue_events", "CL_QUEUE_CAPABILITY_CREATE_CROSS_QUEUE_EVENTS_INTEL";
        SINGLE_QUEUE_EVENT_WAIT_LIST = 0x4, "single_queue_event_wait_list", "CL_QUEUE_CAPABILITY_SINGLE_QUEUE_EVENT_WAIT_LIST_INTEL";
        CROSS_QUEUE_EVENT_WAIT_LIST = 0x8, "cross_queue_event_wait_list", "CL_QUEUE_CAPABILITY_CROSS_QUEUE_EVENT_WAIT_LIST_INTEL";
        TRANSFER_BUFFER = 0x100, "transfer_buffer", "CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_INTEL";
        TRANSFER_BUFFER_RECT = 0x200, "transfer_buffer_rect", "CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_RECT_INTEL";
        MAP_BUFFER = 0x400, "map_buffer", "CL_QUEUE_CAPABILITY_MAP_BUFFER_INTEL";
        FILL_BUFFER = 0x800, "fill_buffer", "CL_QUEUE_CAPABILITY_FILL_BUFFER_INTEL";
        TRANSFER_IMAGE = 0x1000, "transfer_image", "CL_QUEUE_CAPABILITY_TRANSFER_IMAGE_INTEL";
        MAP_IMAGE = 0x2000, "map_image", "CL_QUEUE_CAPABILITY_MAP_IMAGE_INTEL";
        FILL_IMAGE = 0x4000, "fill_image", "CL_QUEUE_CAPABILITY_FILL_IMAGE_INTEL";
        TRANSFER_BUFFER_IMAGE = 0x8000, "transfer_buffer_image", "CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_IMAGE_INTEL";
        TRANSFER_IMAGE_BUFFER = 0x10000, "transfer_image_buffer", "CL_QUEUE_CAPABILITY_TRANSFER_IMAGE_BUFFER_INTEL";
        MARKER = 0x1000000, "marker", "CL_QUEUE_CAPABILITY_MARKER_INTEL";
        BARRIER = 0x2000000, "barrier", "CL_QUEUE_CAPABILITY_BARRIER_INTEL";
        KERNEL = 0x4000000, "kernel", "CL_QUEUE_CAPABILITY_KERNEL_INTEL";
    }

    /// The optional instructions of Intel's GPUs.
    FeatureCapabilitiesIntel {
        DP4A = 0x1, "dp4a", "CL_DEVICE_FEATURE_FLAG_DP4A_INTEL";
        DPAS = 0x2, "dpas", "CL_DEVICE_FEATURE_FLAG_DPAS_INTEL";
    }

    /// The inputs that integer dot products take.
    DotProductCapabilities {
        INPUT_4X8BIT_PACKED = 0x1, "input_4x8bit_packed", "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED";
        INPUT_4X8BIT = 0x2, "input_4x8bit", "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT";
    }

    /// What command buffers can do across a platform's devices.
    PlatformCommandBufferCapabilities {
        UNIVERSAL_SYNC = 0x1, "universal_sync", "CL_COMMAND_BUFFER_PLATFORM_UNIVERSAL_SYNC_KHR";
        REMAP_QUEUES = 0x2, "remap_queues", "CL_COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR";
        AUTOMATIC_REMAP = 0x4, "automatic_remap", "CL_COMMAND_BUFFER_PLATFORM_AUTOMATIC_REMAP_KHR";
    }

    /// What a command buffer can hold, and how it can be used.
    CommandBufferCapabilities {
        KERNEL_PRINTF = 0x1, "kernel_printf", "CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR";
        DEVICE_SIDE_ENQUEUE = 0x2, "device_side_enqueue", "CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR";
        SIMULTANEOUS_USE = 0x4, "simultaneous_use", "CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR";
        OUT_OF_ORDER = 0x8, "out_of_order", "CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR";
        MULTIPLE_QUEUE = 0x10, "multiple_queue", "CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR";
    }

    /// The parts of a recorded launch that can be changed later.
    MutableDispatchFields {
        GLOBAL_OFFSET = 0x1, "global_offset", "CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR";
        GLOBAL_SIZE = 0x2, "global_size", "CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR";
        LOCAL_SIZE = 0x4, "local_size", "CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR";
        ARGUMENTS = 0x8, "arguments", "CL_MUTABLE_DISPATCH_ARGUMENTS_KHR";
        EXEC_INFO = 0x10, "exec_info", "CL_MUTABLE_DISPATCH_EXEC_INFO_KHR";
    }

    /// The atomic operations on a floating-point type.
    FpAtomicCapabilities {
        GLOBAL_FP_ATOMIC_LOAD_STORE = 0x1, "global_fp_atomic_load_store", "CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT";
        GLOBAL_FP_ATOMIC_ADD = 0x2, "global_fp_atomic_add", "CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT";
        GLOBAL_FP_ATOMIC_MIN_MAX = 0x4, "global_fp_atomic_min_max", "CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT";
        LOCAL_FP_ATOMIC_LOAD_STORE = 0x10000, "local_fp_atomic_load_store", "CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT";
        LOCAL_FP_ATOMIC_ADD = 0x20000, "local_fp_atomic_add", "CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT";
        LOCAL_FP_ATOMIC_MIN_MAX = 0x40000, "local_fp_atomic_min_max", "CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT";
    }

    /// The clocks that a kernel can read.
    KernelClockCapabilities {
        DEVICE = 0x1, "device", "CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR";
        WORK_GROUP = 0x2, "work_group", "CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR";
        SUB_GROUP = 0x4, "sub_group", "CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR";
    }
}
