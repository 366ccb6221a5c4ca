//! The device parameters for command queues and command buffers. A program submits work to a device
//! through a *queue*. A *command buffer* is a recorded sequence of commands that can be replayed.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    QUEUE_PROPERTIES: QueueProperties = param(0x102A, "queue_properties", "CL_DEVICE_QUEUE_PROPERTIES")
        .since(1, 0).alias("CL_DEVICE_QUEUE_ON_HOST_PROPERTIES")
        .about("Host queue properties", "Whether a command queue can time its commands and run them out of order.");
    PROFILING_TIMER_RESOLUTION: Number = param(0x1025, "profiling_timer_resolution", "CL_DEVICE_PROFILING_TIMER_RESOLUTION", One(Unsigned(Pointer)))
        .since(1, 0).unit(Unit::Nanoseconds)
        .about("Profiling timer resolution", "The smallest step in the times that a profiling queue reports.");
    PROFILING_TIMER_OFFSET_AMD: Number = param(0x4036, "profiling_timer_offset_amd", "CL_DEVICE_PROFILING_TIMER_OFFSET_AMD", One(Unsigned(U64)))
        .with(&["cl_amd_device_attribute_query"]).unit(Unit::Nanoseconds).reading()
        .about("Profiling timer offset (AMD)", "What to add to a profiling time to get the time since 1970.");
    DEVICE_ENQUEUE_CAPABILITIES: EnqueueCapabilities = param(0x1070, "device_enqueue_capabilities", "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES")
        .since(3, 0)
        .about("Device enqueue", "Whether kernels can launch other kernels without the host.");
    QUEUE_ON_DEVICE_PROPERTIES: QueueProperties = param(0x104E, "queue_on_device_properties", "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES")
        .since(2, 0)
        .about("Device queue properties", "What the queues that kernels launch into can do.");
    QUEUE_ON_DEVICE_PREFERRED_SIZE: Number = param(0x104F, "queue_on_device_preferred_size", "CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE", One(Unsigned(U32)))
        .since(2, 0).unit(Unit::Bytes)
        .about("Preferred device queue size", "The size at or under which a device queue performs well.");
    QUEUE_ON_DEVICE_MAX_SIZE: Number = param(0x1050, "queue_on_device_max_size", "CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE", One(Unsigned(U32)))
        .since(2, 0).unit(Unit::Bytes)
        .about("Max device queue size", "The largest that a device queue can be made.");
    MAX_ON_DEVICE_QUEUES: Number = param(0x1051, "max_on_device_queues", "CL_DEVICE_MAX_ON_DEVICE_QUEUES", One(Unsigned(U32))).since(2, 0)
        .about("Max device queues", "How many device queues a context can have.");
    MAX_ON_DEVICE_EVENTS: Number = param(0x1052, "max_on_device_events", "CL_DEVICE_MAX_ON_DEVICE_EVENTS", One(Unsigned(U32))).since(2, 0)
        .about("Max device events", "How many events a device queue can have in use at once.");
    WORKGROUP_PROTECTION_DEVICE_ENQUEUE_CAPABILITIES_IMG: EnqueueCapabilities = param(0x40DB, "workgroup_protection_device_enqueue_capabilities_img", "CL_DEVICE_WORKGROUP_PROTECTION_DEVICE_ENQUEUE_CAPABILITIES_IMG")
        .with(&["cl_img_safety_mechanisms"])
        .about("Protected enqueue (Imagination)", "Whether kernels can still launch kernels while work-group protection is on.");
    QUEUE_FAMILY_PROPERTIES_INTEL: [QueueFamilyIntel] = param(0x418B, "queue_family_properties_intel", "CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL")
        .with(&["cl_intel_command_queue_families"])
        .about("Queue families (Intel)", "The GPU's engines, such as compute and copy, with how many queues each has. No capabilities means the default ones.");
    GPU_OVERLAP_NV: Bool = param(0x4004, "gpu_overlap_nv", "CL_DEVICE_GPU_OVERLAP_NV", One(Bool)).with(&["cl_nv_device_attribute_query"])
        .about("Copy during kernels (NVIDIA)", "Whether data can move between host and GPU while a kernel runs.");
    ATTRIBUTE_ASYNC_ENGINE_COUNT_NV: Number = param(0x4007, "attribute_async_engine_count_nv", "CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV", One(Unsigned(U32)))
        .with(&["cl_nv_device_attribute_query"])
        .about("Copy engines (NVIDIA)", "How many transfers can run beside a kernel.");
    AVAILABLE_ASYNC_QUEUES_AMD: Number = param(0x404C, "available_async_queues_amd", "CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("Async queues (AMD)", "How many hardware queues can feed the GPU at once.");
    MAX_REAL_TIME_COMPUTE_QUEUES_AMD: Number = param(0x404D, "max_real_time_compute_queues_amd", "CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("Real-time queues (AMD)", "How many queues can have compute units set aside for low latency.");
    MAX_REAL_TIME_COMPUTE_UNITS_AMD: Number = param(0x404E, "max_real_time_compute_units_amd", "CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("Real-time units (AMD)", "How many compute units can be set aside for such queues.");
    MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD: Number = param(0x403A, "max_real_time_compute_units_granularity_amd", "CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD", One(Unsigned(U32)))
        .about("Real-time unit step (AMD)", "The step in which compute units are set aside.");
    MAX_SEMAPHORE_SIZE_AMD: Number = param(0xF051, "max_semaphore_size_amd", "CL_DEVICE_MAX_SEMAPHORE_SIZE_AMD", One(Unsigned(U32)))
        .about("Max semaphore size (AMD)", "The limit on hardware semaphores, from a query that AMD does not document.");
    JOB_SLOTS_ARM: Number = param(0x41E0, "job_slots_arm", "CL_DEVICE_JOB_SLOTS_ARM", One(Unsigned(U32)))
        .with(&["cl_arm_job_slot_selection"]).hexadecimal()
        .about("Job slots (Arm)", "One bit for each hardware slot that a queue can be tied to.");
    COMMAND_BUFFER_CAPABILITIES_KHR: CommandBufferCapabilities = param(0x12A9, "command_buffer_capabilities_khr", "CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR")
        .with(&["cl_khr_command_buffer"])
        .about("Command buffers", "What a recorded, replayable sequence of commands may contain and do.");
    COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR: QueueProperties = param(0x129A, "command_buffer_supported_queue_properties_khr", "CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR")
        .with(&["cl_khr_command_buffer"]).revision(0, 9, 6)
        .about("Command buffer queues may have", "The properties allowed on a queue that command buffers are recorded for.");
    COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: QueueProperties = param(0x12AA, "command_buffer_required_queue_properties_khr", "CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR")
        .with(&["cl_khr_command_buffer"])
        .about("Command buffer queues need", "The properties that such a queue must have.");
    COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR: Number = param(0x12AB, "command_buffer_num_sync_devices_khr", "CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR", One(Unsigned(U32)))
        .with(&["cl_khr_command_buffer_multi_device"])
        .about("Command buffer peer count", "How many devices this one can wait for inside a command buffer without the host.");
    COMMAND_BUFFER_SYNC_DEVICES_KHR: [DeviceHandle] = param(0x12AC, "command_buffer_sync_devices_khr", "CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR")
        .with(&["cl_khr_command_buffer_multi_device"])
        .about("Command buffer peers", "The devices that this one can wait for inside a command buffer.");
    MUTABLE_DISPATCH_CAPABILITIES_KHR: MutableDispatchFields = param(0x12B0, "mutable_dispatch_capabilities_khr", "CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR")
        .with(&["cl_khr_command_buffer_mutable_dispatch"])
        .about("Mutable dispatch", "The parts of a recorded kernel launch that can be changed between replays.");
}
