//! The labels of other releases of clinfo, and of AMD's program.

use crate::catalog::names;
use crate::clinfo::row::Form::*;
use crate::clinfo::row::{Row, Unknown, heading, plain, row};
use crate::clinfo::words::{self, Words, words};

/// Labels that clinfo has since corrected, and those that it has since added.
#[rustfmt::skip]
pub static OTHER_RELEASES: &[Row] = &[
    row("Available core IDs", "compute_units_bitfield_arm", Ranges),
    plain("Externa memory padding (QCOM)", "ext_mem_padding_in_bytes_qcom"),
    plain("Global Memory cache line", "global_mem_cacheline_size"),
    plain("Latest comfornace test passed", "latest_conformance_version_passed"),
    row("Local memory syze per CU (AMD)", "local_mem_size_per_compute_unit_amd", Memory),
    plain("Number of simulataneous interops (Intel)", "num_simultaneous_interops_intel"),
    row("Simulataneous interops", "simultaneous_interops_intel", Interops),
    row("Terminate capability", "terminate_capability_khr", Flags(words::TERMINATE)),
    row("Terminate capability (2.x define)", "terminate_capability_khr", Flags(words::TERMINATE)),
    row("Preferred work group size multiple", "", KernelMultiple),
    heading("Device enqueue support"),
    heading("Local thread execution (Intel)"),
    row("External memory assume linear img handle types", "external_memory_import_assume_linear_images_handle_types_khr", Choices(words::MEMORY_HANDLES, Unknown::Hex)),
    row("Half-precision Floating-point atomic capabilities", "half_fp_atomic_capabilities_ext", Precision(words::FP_ATOMICS, &[])),
    row("Single-precision Floating-point atomic capabilities", "single_fp_atomic_capabilities_ext", Precision(words::FP_ATOMICS, &[])),
    row("Double-precision Floating-point atomic capabilities", "double_fp_atomic_capabilities_ext", Precision(words::FP_ATOMICS, &[])),
];

#[rustfmt::skip]
const FP: Words = words(names::FP_CONFIG, "", &[
    ("denorm", "Denorms:"), ("inf_nan", "Quiet NaNs:"), ("round_to_nearest", "Round to nearest even:"),
    ("round_to_zero", "Round to zero:"), ("round_to_inf", "Round to +ve and infinity:"),
    ("fma", "IEEE754-2008 fused multiply-add:"),
]);
#[rustfmt::skip]
const SVM: Words = words(names::SVM_CAPABILITIES, "", &[
    ("coarse_grain_buffer", "Coarse grain buffer:"), ("fine_grain_buffer", "Fine grain buffer:"),
    ("fine_grain_system", "Fine grain system:"), ("atomics", "Atomics:"),
]);
#[rustfmt::skip]
const EXECUTION: Words = words(names::EXEC_CAPABILITIES, "", &[("kernel", "Execute OpenCL kernels:"), ("native_kernel", "Execute native function:")]);
#[rustfmt::skip]
const QUEUE: Words = words(names::QUEUE_PROPERTIES, "", &[("out_of_order_exec_mode_enable", "Out-of-Order:"), ("profiling_enable", "Profiling :")]);
#[rustfmt::skip]
const CACHE: Words = words(names::MEM_CACHE_TYPE, "", &[("none", "None"), ("read_only_cache", "Read only"), ("read_write_cache", "Read/Write")]);
#[rustfmt::skip]
const LOCAL: Words = words(names::LOCAL_MEM_TYPE, "", &[("none", "None"), ("local", "Scratchpad"), ("local", "Local"), ("global", "Global")]);

pub static AMD_PLATFORM: &[Row] = &[
    plain("Platform Profile:", "profile"),
    plain("Platform Version:", "version"),
    plain("Platform Name:", "name"),
    plain("Platform Vendor:", "vendor"),
    plain("Platform Extensions:", "extensions"),
];

#[rustfmt::skip]
pub static AMD_DEVICE: &[Row] = &[
    row("Device Type:", "type", Flags(words::DEVICE_TYPE)),
    plain("Vendor ID:", "vendor_id"),
    plain("Device ID:", "vendor_id"),
    plain("Board name:", "board_name_amd"),
    row("Device Topology:", "topology_amd", PciAddress),
    plain("Max compute units:", "max_compute_units"),
    plain("Max work items dimensions:", "max_work_item_dimensions"),
    row("Max work items[0]:", "max_work_item_sizes", Numbers("")),
    row("Max work items[1]:", "max_work_item_sizes", Numbers("")),
    row("Max work items[2]:", "max_work_item_sizes", Numbers("")),
    plain("Max work group size:", "max_work_group_size"),
    plain("Preferred vector width char:", "preferred_vector_width_char"),
    plain("Preferred vector width short:", "preferred_vector_width_short"),
    plain("Preferred vector width int:", "preferred_vector_width_int"),
    plain("Preferred vector width long:", "preferred_vector_width_long"),
    plain("Preferred vector width float:", "preferred_vector_width_float"),
    plain("Preferred vector width double:", "preferred_vector_width_double"),
    plain("Native vector width char:", "native_vector_width_char"),
    plain("Native vector width short:", "native_vector_width_short"),
    plain("Native vector width int:", "native_vector_width_int"),
    plain("Native vector width long:", "native_vector_width_long"),
    plain("Native vector width float:", "native_vector_width_float"),
    plain("Native vector width double:", "native_vector_width_double"),
    plain("Max clock frequency:", "max_clock_frequency"),
    plain("Address bits:", "address_bits"),
    plain("Max memory allocation:", "max_mem_alloc_size"),
    plain("Image support:", "image_support"),
    plain("Max number of images read arguments:", "max_read_image_args"),
    plain("Max number of images write arguments:", "max_write_image_args"),
    plain("Max image 2D width:", "image2d_max_width"),
    plain("Max image 2D height:", "image2d_max_height"),
    plain("Max image 3D width:", "image3d_max_width"),
    plain("Max image 3D height:", "image3d_max_height"),
    plain("Max image 3D depth:", "image3d_max_depth"),
    plain("Max samplers within kernel:", "max_samplers"),
    plain("Max size of kernel argument:", "max_parameter_size"),
    plain("Alignment (bits) of base address:", "mem_base_addr_align"),
    plain("Minimum alignment (bytes) for any datatype:", "min_data_type_align_size"),
    row("Single precision floating point capability", "single_fp_config", Checklist(FP)),
    row("Cache type:", "global_mem_cache_type", Choice(CACHE)),
    plain("Cache line size:", "global_mem_cacheline_size"),
    plain("Cache size:", "global_mem_cache_size"),
    plain("Global memory size:", "global_mem_size"),
    plain("Constant buffer size:", "max_constant_buffer_size"),
    plain("Max number of constant args:", "max_constant_args"),
    row("Local memory type:", "local_mem_type", Choice(LOCAL)),
    plain("Local memory size:", "local_mem_size"),
    plain("Max pipe arguments:", "max_pipe_args"),
    plain("Max pipe active reservations:", "pipe_max_active_reservations"),
    plain("Max pipe packet size:", "pipe_max_packet_size"),
    plain("Max global variable size:", "max_global_variable_size"),
    plain("Max global variable preferred total size:", "global_variable_preferred_total_size"),
    plain("Max read/write image args:", "max_read_write_image_args"),
    plain("Max on device events:", "max_on_device_events"),
    plain("Queue on device max size:", "queue_on_device_max_size"),
    plain("Max on device queues:", "max_on_device_queues"),
    plain("Queue on device preferred size:", "queue_on_device_preferred_size"),
    row("SVM capabilities:", "svm_capabilities", Checklist(SVM)),
    plain("Preferred platform atomic alignment:", "preferred_platform_atomic_alignment"),
    plain("Preferred global atomic alignment:", "preferred_global_atomic_alignment"),
    plain("Preferred local atomic alignment:", "preferred_local_atomic_alignment"),
    row("Kernel Preferred work group size multiple:", "", KernelMultiple),
    plain("Error correction support:", "error_correction_support"),
    plain("Unified memory for Host and Device:", "host_unified_memory"),
    plain("Profiling timer resolution:", "profiling_timer_resolution"),
    plain("Device endianess:", "endian_little"),
    plain("Available:", "available"),
    plain("Compiler available:", "compiler_available"),
    row("Execution capabilities:", "execution_capabilities", Checklist(EXECUTION)),
    row("Queue properties:", "queue_properties", Checklist(QUEUE)),
    row("Queue on Host properties:", "queue_properties", Checklist(QUEUE)),
    row("Queue on Device properties:", "queue_on_device_properties", Checklist(QUEUE)),
    heading("Platform ID:"),
    plain("Name:", "name"),
    plain("Vendor:", "vendor"),
    plain("Device OpenCL C version:", "opencl_c_version"),
    plain("Driver version:", "driver_version"),
    plain("Profile:", "profile"),
    plain("Version:", "version"),
    plain("Extensions:", "extensions"),
];
