//! The device parameters for what a kernel can do and use. A *kernel* is a function that runs on
//! the device.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    EXECUTION_CAPABILITIES: ExecCapabilities = param(0x1029, "execution_capabilities", "CL_DEVICE_EXECUTION_CAPABILITIES")
        .since(1, 0)
        .about("Execution capabilities", "Whether the device runs OpenCL kernels only, or native host functions too.");
    MAX_PARAMETER_SIZE: Number = param(0x1017, "max_parameter_size", "CL_DEVICE_MAX_PARAMETER_SIZE", One(Unsigned(Pointer)))
        .since(1, 0).unit(Unit::Bytes)
        .about("Max size of arguments", "The most that a kernel's arguments can take together. A buffer counts only as a pointer.");
    MAX_CONSTANT_ARGS: Number = param(0x1021, "max_constant_args", "CL_DEVICE_MAX_CONSTANT_ARGS", One(Unsigned(U32))).since(1, 0)
        .about("Max constant arguments", "How many __constant arguments one kernel can have.");
    PRINTF_BUFFER_SIZE: Number = param(0x1049, "printf_buffer_size", "CL_DEVICE_PRINTF_BUFFER_SIZE", One(Unsigned(Pointer)))
        .since(1, 2).unit(Unit::Bytes)
        .about("printf buffer", "How much one kernel launch can print before the rest is lost.");
    GENERIC_ADDRESS_SPACE_SUPPORT: Bool = param(0x1069, "generic_address_space_support", "CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT", One(Bool)).since(3, 0)
        .about("Generic address space", "Whether one pointer type can refer to global, local and private memory alike.");
    PIPE_SUPPORT: Bool = param(0x1071, "pipe_support", "CL_DEVICE_PIPE_SUPPORT", One(Bool)).since(3, 0)
        .about("Pipes", "Whether kernels can pass data to each other through first-in, first-out pipes.");
    MAX_PIPE_ARGS: Number = param(0x1055, "max_pipe_args", "CL_DEVICE_MAX_PIPE_ARGS", One(Unsigned(U32))).since(2, 0)
        .about("Max pipe arguments", "How many pipes one kernel can use.");
    PIPE_MAX_ACTIVE_RESERVATIONS: Number = param(0x1056, "pipe_max_active_reservations", "CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS", One(Unsigned(U32)))
        .since(2, 0)
        .about("Max pipe reservations", "How many reservations a work-item can hold open on one pipe.");
    PIPE_MAX_PACKET_SIZE: Number = param(0x1057, "pipe_max_packet_size", "CL_DEVICE_PIPE_MAX_PACKET_SIZE", One(Unsigned(U32)))
        .since(2, 0).unit(Unit::Bytes)
        .about("Max pipe packet", "The largest item that a pipe can carry.");
    MAX_HOST_READ_PIPES_INTEL: Number = param(0x4211, "max_host_read_pipes_intel", "CL_DEVICE_MAX_HOST_READ_PIPES_INTEL", One(Unsigned(Pointer)))
        .about("Max host read pipes (Intel)", "How many pipes the host can read straight from an FPGA kernel.");
    MAX_HOST_WRITE_PIPES_INTEL: Number = param(0x4212, "max_host_write_pipes_intel", "CL_DEVICE_MAX_HOST_WRITE_PIPES_INTEL", One(Unsigned(Pointer)))
        .about("Max host write pipes (Intel)", "How many pipes the host can write straight to an FPGA kernel.");
    KERNEL_EXEC_TIMEOUT_NV: Bool = param(0x4005, "kernel_exec_timeout_nv", "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", One(Bool))
        .with(&["cl_nv_device_attribute_query"])
        .about("Kernel time limit (NVIDIA)", "Whether a watchdog stops long kernels, as it does on a GPU that drives a display.");
    KERNEL_CLOCK_CAPABILITIES_KHR: KernelClockCapabilities = param(0x1076, "kernel_clock_capabilities_khr", "CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR")
        .with(&["cl_khr_kernel_clock"])
        .about("Kernel clocks", "The scopes within which a clock read inside a kernel can be compared.");
    TERMINATE_CAPABILITY_KHR: TerminateCapability = param(0x2031, "terminate_capability_khr", "CL_DEVICE_TERMINATE_CAPABILITY_KHR")
        .with(&["cl_khr_terminate_context"])
        .about("Terminate capability", "Whether a program can abandon a context together with its running kernels.");
    TERMINATE_CAPABILITY_KHR_1X: TerminateCapability = param(0x200F, "terminate_capability_khr_1x", "CL_DEVICE_TERMINATE_CAPABILITY_KHR_1x")
        .with(&["cl_khr_terminate_context"]).optional()
        .about("Terminate capability (1.x code)", "The same ability, under the query code that headers had before OpenCL 2.0.");
    CONTROLLED_TERMINATION_CAPABILITIES_ARM: ControlledTerminationArm = param(0x41EE, "controlled_termination_capabilities_arm", "CL_DEVICE_CONTROLLED_TERMINATION_CAPABILITIES_ARM")
        .with(&["cl_arm_controlled_kernel_termination"])
        .about("Controlled termination (Arm)", "The ways in which a kernel can end itself early and have the host learn why.");
    SCHEDULING_CONTROLS_CAPABILITIES_ARM: SchedulingControlsArm = param(0x41E4, "scheduling_controls_capabilities_arm", "CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM")
        .with(&["cl_arm_scheduling_controls"])
        .about("Scheduling controls (Arm)", "The settings by which a program can steer how work is batched onto cores.");
    SUPPORTED_REGISTER_ALLOCATIONS_ARM: [Int] = param(0x41EB, "supported_register_allocations_arm", "CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM")
        .with(&["cl_arm_scheduling_controls"]).optional()
        .about("Register allocations (Arm)", "The numbers of registers per thread that a kernel can be compiled for.");
    SCHEDULING_CONTROLS_CAPABILITIES_IMG: SchedulingControlsImg = param(0x4222, "scheduling_controls_capabilities_img", "CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_IMG")
        .with(&["cl_img_scheduling_controls"])
        .about("Scheduling controls (Imagination)", "The orders and policies by which work-groups can be handed out.");
    SUPPORTED_THREAD_ARBITRATION_POLICY_INTEL: [ThreadArbitrationPolicy] = param(0x4208, "supported_thread_arbitration_policy_intel", "CL_DEVICE_SUPPORTED_THREAD_ARBITRATION_POLICY_INTEL")
        .about("Thread arbitration (Intel)", "The policies by which an execution unit can choose its next thread.");
    THREAD_TRACE_SUPPORTED_AMD: Bool = param(0x4049, "thread_trace_supported_amd", "CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD", One(Bool))
        .with(&["cl_amd_device_attribute_query"])
        .about("Thread tracing (AMD)", "Whether a profiler can record the instructions that each wavefront runs.");
}
