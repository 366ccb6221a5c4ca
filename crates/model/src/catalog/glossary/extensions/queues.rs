//! The glossary's entries for OpenCL extensions that submit, schedule and stop work.
//!
//! Each row is `(name, meaning)`. `clprobe explain` prints the meaning.

#[rustfmt::skip]
pub const MEANINGS: &[(&str, &str)] = &[
    ("cl_khr_command_buffer", "A sequence of commands can be recorded once and replayed many times, which costs less than submitting each again."),
    ("cl_khr_command_buffer_multi_device", "One recorded sequence can hold commands for several devices."),
    ("cl_khr_command_buffer_mutable_dispatch", "The arguments and sizes of a recorded kernel launch can be changed between replays."),
    ("cl_khr_create_command_queue", "A queue can be created with a list of properties on devices older than OpenCL 2.0."),
    ("cl_khr_device_enqueue_local_arg_types", "A kernel that launches another can pass it typed pointers to local memory, and not only void pointers."),
    ("cl_khr_priority_hints", "A queue can ask for a high, medium or low priority. The driver may ignore it."),
    ("cl_khr_throttle_hints", "A queue can ask the driver to favour speed or low power. The driver may ignore it."),
    ("cl_khr_suggested_local_work_size", "A program can ask which work-group size the driver would choose for a launch."),
    ("cl_khr_terminate_context", "A program can abandon a context, together with the kernels that are still running in it."),
    ("cl_ext_device_fission", "A device, usually a CPU, can be split into smaller ones, as OpenCL 1.2 also allows."),
    ("cl_amd_event_callback", "A program can be called back at each stage of a command, and not only when it completes."),
    ("cl_arm_controlled_kernel_termination", "A kernel can end its whole launch early, and tell the host whether it succeeded."),
    ("cl_arm_job_slot_selection", "A queue can be tied to one of the hardware slots through which a Mali GPU takes work."),
    ("cl_arm_scheduling_controls", "A program can steer how a Mali GPU batches work-groups and hands them to its cores."),
    ("cl_arm_thread_limit_hint", "A kernel can ask that fewer threads run at once on each core, which eases the load on the caches."),
    ("cl_img_cancel_command", "A program can tell the driver that commands which have not finished are no longer needed."),
    ("cl_img_safety_mechanisms", "A context can switch on checks that detect hardware faults, for uses where safety depends on the result."),
    ("cl_img_scheduling_controls", "A program can choose the order in which a PowerVR GPU hands out work-groups."),
    ("cl_intel_command_queue_families", "A queue can be tied to one of the GPU's engines, such as one that only copies."),
    ("cl_intel_device_partition_by_names", "A CPU device can be split by naming the compute units that each part gets."),
    ("cl_intel_exec_by_local_thread", "A queue on a CPU device can run each command at once, on the thread that submits it."),
    ("cl_intel_program_scope_host_pipe", "The host and a running FPGA kernel can stream data to each other through a pipe."),
    ("cl_intel_queue_no_sync_operations", "A queue can be created with Intel's flag for having no synchronisation operations. The registry reserves the flag and says no more."),
    ("cl_qcom_perf_hint", "A context can ask an Adreno GPU for more speed or for less power."),
];
