//! clinfo's rows, in its order. The writer, the plan and the reader are all driven by these.

use super::row::Form::*;
use super::row::{Row, Unknown, heading, plain, raw, row};
use super::when::When::{self, *};
use super::words::*;

const V11: When = Since(1, 1);
const V12: When = Since(1, 2);
const V20: When = Since(2, 0);
const V21: When = Since(2, 1);
const V30: When = Since(3, 0);
const VERSIONED: When = Any(&[V30, Extension("cl_khr_extended_versioning")]);
const UUID: When = Extension("cl_khr_device_uuid");
const GPU: When = Flag("type", "gpu");
const NV: When = Extension("cl_nv_device_attribute_query");
const AMD: When = Extension("cl_amd_device_attribute_query");
const AMD_GPU: When = All(&[GPU, AMD]);
const AMD_V4: When = All(&[AMD_GPU, PlatformSince(2, 0)]);
const INTEL_GPU: When = All(&[GPU, Extension("cl_intel_device_attribute_query")]);
const INTEL_USM: When = Extension("cl_intel_unified_shared_memory");
const INTEL_AVC: When = Extension("cl_intel_device_side_avc_motion_estimation");
const INTEL_YUV: When = Extension("cl_intel_planar_yuv");
const INTEL_SHARING: When = Extension("cl_intel_simultaneous_sharing");
const ARM_CORES: When = All(&[Extension("cl_arm_core_id"), PlatformSince(1, 2)]);
const ARM_SLOTS: When = Extension("cl_arm_job_slot_selection");
const ARM_CONTROLS: When = Extension("cl_arm_scheduling_controls");
const QCOM: When = Extension("cl_qcom_ext_host_ptr");
const FISSION_EXT: When = Extension("cl_ext_device_fission");
const IMAGES: When = Set("image_support");
const IMAGE_BUFFERS: When = Any(&[All(&[IMAGES, V20]), Extension("cl_khr_image2d_from_buffer")]);
const CACHE: When = Set("global_mem_cache_type");
const P2P: When = Extension("cl_amd_copy_buffer_p2p");

const HALF: &[&str] = &["cl_khr_fp16"];
const DOUBLE: &[&str] = &["cl_khr_fp64", "cl_amd_fp64", "cl_APPLE_fp64_basic_ops"];
const HAS_DOUBLE: When = Any(&[Extension(DOUBLE[0]), Extension(DOUBLE[1]), Extension(DOUBLE[2])]);

#[rustfmt::skip]
pub static PLATFORM: &[Row] = &[
    plain("Platform Name", "name"),
    plain("Platform Vendor", "vendor"),
    plain("Platform Version", "version"),
    plain("Platform Profile", "profile"),
    plain("Platform Extensions", "extensions"),
    row("Platform Extensions with Version", "extensions_with_version", NameVersions).when(V30),
    row("Platform Numeric Version", "numeric_version", Version).when(V30),
    plain("Platform Extensions function suffix", "icd_suffix_khr").when(HAS_SUFFIX),
    plain("Platform Max metadata object keys (AMD)", "max_keys_amd").when(Mentions("cl_amd_object_metadata")),
    plain("Platform Host timer resolution", "host_timer_resolution").suffix("ns").when(V21),
    row("Platform External memory handle types", "external_memory_import_handle_types_khr", Choices(MEMORY_HANDLES, Unknown::Hex)).when(Mentions("cl_khr_external_memory")),
    row("Platform Semaphore types", "semaphore_types_khr", Choices(SEMAPHORES, Unknown::Hex)).when(Mentions("cl_khr_semaphore")),
    row("Platform External semaphore import types", "semaphore_import_handle_types_khr", Choices(SEMAPHORE_HANDLES, Unknown::Hex)).when(Mentions("cl_khr_external_semaphore")),
    row("Platform External semaphore export types", "semaphore_export_handle_types_khr", Choices(SEMAPHORE_HANDLES, Unknown::Hex)).when(Mentions("cl_khr_external_semaphore")),
];

pub const HAS_SUFFIX: When = Mentions("cl_khr_icd");

/// The labels and C names of the loader's name, vendor, version and OpenCL version.
pub const LOADER: [(&str, &str); 4] = [
    ("ICD loader Name", "CL_ICDL_NAME"),
    ("ICD loader Vendor", "CL_ICDL_VENDOR"),
    ("ICD loader Version", "CL_ICDL_VERSION"),
    ("ICD loader Profile", "CL_ICDL_OCL_VERSION"),
];

/// Asking an offline device for more can crash AMD's driver.
#[rustfmt::skip]
pub static OFFLINE_DEVICE: &[Row] = &[
    plain("Device Name", "name"),
    row("Device Type", "type", Flags(DEVICE_TYPE)),
    row("Graphics IP (AMD)", "gfxip_major_amd", Joined(&["gfxip_major_amd", "gfxip_minor_amd"], ".")).human().when(AMD_GPU),
    raw("gfxip_minor_amd").when(AMD_GPU),
    plain("Max work group size", "max_work_group_size"),
    plain("Device Extensions", "extensions"),
];

#[rustfmt::skip]
pub static DEVICE: &[Row] = &[
    plain("Device Name", "name"),
    plain("Device Vendor", "vendor"),
    row("Device Vendor ID", "vendor_id", Hex),
    plain("Device Version", "version"),
    plain("Device UUID", "uuid").aliased().when(UUID),
    plain("Driver UUID", "driver_uuid").aliased().when(UUID),
    plain("Valid Device LUID", "luid_valid").aliased().when(UUID),
    row("Device LUID", "luid", Luid).aliased().when(UUID),
    row("Device Node Mask", "node_mask", Hex).aliased().when(UUID),
    row("Device Numeric Version", "numeric_version", Version).when(VERSIONED),
    plain("Driver Version", "driver_version"),
    plain("Device OpenCL C Version", "opencl_c_version").when(V11),
    row("Device OpenCL C Numeric Version", "opencl_c_numeric_version_khr", Version).when(Extension("cl_khr_extended_versioning")),
    row("Device OpenCL C all versions", "opencl_c_all_versions", NameVersions).when(V30),
    row("Device OpenCL C features", "opencl_c_features", NameVersions).when(V30),
    row("Device C++ for OpenCL Numeric Version", "cxx_for_opencl_numeric_version_ext", Version).when(Extension("cl_ext_cxx_for_opencl")),
    plain("Latest conformance test passed", "latest_conformance_version_passed").when(V30),
    row("Device Type", "type", Flags(DEVICE_TYPE)),
    plain("Device Board Name (AMD)", "board_name_amd").when(AMD),
    row("Device PCI-e ID (AMD)", "pcie_id_amd", Hex).when(AMD_GPU),
    row("Device Topology (AMD)", "topology_amd", PciAddress).when(AMD),
    row("Device Topology (NV)", "pci_bus_id_nv", NvidiaPciAddress).human().when(NV),
    raw("pci_bus_id_nv").when(NV),
    raw("pci_slot_id_nv").when(NV),
    raw("pci_domain_id_nv").when(NV),
    row("Device PCI bus info (KHR)", "pci_bus_info_khr", PciAddress).when(Extension("cl_khr_pci_bus_info")),
    plain("Device Profile", "profile"),
    plain("Device Available", "available"),
    plain("Compiler Available", "compiler_available"),
    plain("Linker Available", "linker_available").when(V12),
    plain("Max compute units", "max_compute_units"),
    row("Available core IDs (ARM)", "compute_units_bitfield_arm", Ranges).when(ARM_CORES),
    row("Available job slots (ARM)", "job_slots_arm", Ranges).when(ARM_SLOTS),
    plain("SIMD per compute unit (AMD)", "simd_per_compute_unit_amd").when(AMD_GPU),
    plain("SIMD width (AMD)", "simd_width_amd").when(AMD_GPU),
    plain("SIMD instruction width (AMD)", "simd_instruction_width_amd").when(AMD_GPU),
    plain("Max clock frequency", "max_clock_frequency").suffix("MHz"),
    row("Compute Capability (NV)", "compute_capability_major_nv", Joined(&["compute_capability_major_nv", "compute_capability_minor_nv"], ".")).human().when(NV),
    raw("compute_capability_major_nv").when(NV),
    raw("compute_capability_minor_nv").when(NV),
    row("Graphics IP (AMD)", "gfxip_major_amd", Joined(&["gfxip_major_amd", "gfxip_minor_amd"], ".")).human().when(AMD_GPU),
    raw("gfxip_major_amd").when(AMD_GPU),
    raw("gfxip_minor_amd").when(AMD_GPU),
    row("Device IP (Intel)", "ip_version_intel", Version).when(INTEL_GPU),
    plain("Device ID (Intel)", "id_intel").when(INTEL_GPU),
    plain("Slices (Intel)", "num_slices_intel").when(INTEL_GPU),
    plain("Sub-slices per slice (Intel)", "num_sub_slices_per_slice_intel").when(INTEL_GPU),
    plain("EUs per sub-slice (Intel)", "num_eus_per_sub_slice_intel").when(INTEL_GPU),
    plain("Threads per EU (Intel)", "num_threads_per_eu_intel").when(INTEL_GPU),
    row("Feature capabilities (Intel)", "feature_capabilities_intel", Flags(INTEL_FEATURES)).when(INTEL_GPU),
    plain("Core Temperature (Altera)", "core_temperature_altera").suffix(" C").when(Extension("cl_altera_device_temperature")),
    row("Device Partition", "", PartitionHeading).human().when(Any(&[V12, FISSION_EXT])),
    plain("  Max number of sub-devices", "partition_max_sub_devices").when(V12),
    row("  Supported partition types", "partition_properties", Choices(PARTITION, Unknown::Scheme)).when(V12),
    row("  Supported affinity domains", "partition_affinity_domain", Flags(AFFINITY)).when(V12),
    row("  Supported partition types (ext)", "partition_types_ext", Choices(FISSION, Unknown::Scheme)).when(FISSION_EXT),
    row("  Supported affinity domains (ext)", "affinity_domains_ext", Choices(FISSION_AFFINITY, Unknown::Domain)).when(FISSION_EXT),
    plain("Max work item dimensions", "max_work_item_dimensions"),
    row("Max work item sizes", "max_work_item_sizes", Numbers("x")),
    plain("Max work group size", "max_work_group_size"),
    plain("Preferred work group size (AMD)", "preferred_work_group_size_amd").when(AMD_V4),
    plain("Max work group size (AMD)", "max_work_group_size_amd").when(AMD_V4),
    plain("Preferred work group size multiple (device)", "preferred_work_group_size_multiple").when(V30),
    row("Preferred work group size multiple (kernel)", "", KernelMultiple).when(All(&[V11, Set("compiler_available")])),
    plain("Warp size (NV)", "warp_size_nv").when(NV),
    plain("Wavefront width (AMD)", "wavefront_width_amd").when(AMD_GPU),
    plain("Max sub-groups per work group", "max_num_sub_groups").when(V21),
    plain("Max named sub-group barriers", "max_named_barrier_count_khr").when(Extension("cl_khr_subgroup_named_barrier")),
    row("Sub-group sizes (Intel)", "sub_group_sizes_intel", Numbers(", ")).when(Extension("cl_intel_required_subgroup_size")),
    heading("Preferred / native vector sizes"),
    row("  char", "preferred_vector_width_char", VectorWidths("native_vector_width_char", &[])).human(),
    raw("preferred_vector_width_char"),
    raw("native_vector_width_char").when(V11),
    row("  short", "preferred_vector_width_short", VectorWidths("native_vector_width_short", &[])).human(),
    raw("preferred_vector_width_short"),
    raw("native_vector_width_short").when(V11),
    row("  int", "preferred_vector_width_int", VectorWidths("native_vector_width_int", &[])).human(),
    raw("preferred_vector_width_int"),
    raw("native_vector_width_int").when(V11),
    row("  long", "preferred_vector_width_long", VectorWidths("native_vector_width_long", &[])).human(),
    raw("preferred_vector_width_long"),
    raw("native_vector_width_long").when(V11),
    row("  half", "preferred_vector_width_half", VectorWidths("native_vector_width_half", HALF)).human(),
    raw("preferred_vector_width_half"),
    raw("native_vector_width_half").when(V11),
    row("  float", "preferred_vector_width_float", VectorWidths("native_vector_width_float", &[])).human(),
    raw("preferred_vector_width_float"),
    raw("native_vector_width_float").when(V11),
    row("  double", "preferred_vector_width_double", VectorWidths("native_vector_width_double", DOUBLE)).human(),
    raw("preferred_vector_width_double"),
    raw("native_vector_width_double").when(V11),
    row("Half-precision Floating-point support", "half_fp_config", Precision(FP_WITHOUT_DIVIDE, HALF)).human(),
    Row { form: Precision(FP_WITHOUT_DIVIDE, HALF), ..raw("half_fp_config") }.when(Extension(HALF[0])),
    row("Single-precision Floating-point support", "single_fp_config", Precision(FP, &[])),
    row("Double-precision Floating-point support", "double_fp_config", Precision(FP_WITHOUT_DIVIDE, DOUBLE)).human(),
    Row { form: Precision(FP_WITHOUT_DIVIDE, DOUBLE), ..raw("double_fp_config") }.when(HAS_DOUBLE),
    row("Address bits", "address_bits", AddressBits).human(),
    raw("address_bits"),
    raw("endian_little"),
    row("External memory handle types", "external_memory_import_handle_types_khr", Choices(MEMORY_HANDLES, Unknown::Hex)).when(Extension("cl_khr_external_memory")),
    row("Semaphore types", "semaphore_types_khr", Choices(SEMAPHORES, Unknown::Hex)).when(Extension("cl_khr_semaphore")),
    row("External semaphore import types", "semaphore_import_handle_types_khr", Choices(SEMAPHORE_HANDLES, Unknown::Hex)).when(Extension("cl_khr_external_semaphore")),
    row("External semaphore export types", "semaphore_export_handle_types_khr", Choices(SEMAPHORE_HANDLES, Unknown::Hex)).when(Extension("cl_khr_external_semaphore")),
    row("Global memory size", "global_mem_size", Memory),
    row("Global free memory (AMD)", "global_free_memory_amd", FreeMemory).when(AMD_GPU),
    plain("Global memory channels (AMD)", "global_mem_channels_amd").when(AMD_GPU),
    plain("Global memory banks per channel (AMD)", "global_mem_channel_banks_amd").when(AMD_GPU),
    plain("Global memory bank width (AMD)", "global_mem_channel_bank_width_amd").suffix(" bytes").when(AMD_GPU),
    plain("Error Correction support", "error_correction_support"),
    row("Max memory allocation", "max_mem_alloc_size", Memory),
    plain("Unified memory for Host and Device", "host_unified_memory").when(V11),
    plain("Integrated memory (NV)", "integrated_memory_nv").when(NV),
    row("Shared Virtual Memory (SVM) capabilities", "svm_capabilities", Checklist(SVM)).when(Any(&[V20, Extension("cl_amd_svm")])),
    row("Shared Virtual Memory (SVM) capabilities (ARM)", "svm_capabilities_arm", Checklist(SVM)).when(Extension("cl_arm_shared_virtual_memory")),
    heading("Unified Shared Memory (USM)").suffix("(cl_intel_unified_shared_memory)").when(INTEL_USM),
    row("Host USM capabilities (Intel)", "host_mem_capabilities_intel", Flags(USM)).when(INTEL_USM),
    row("Device USM capabilities (Intel)", "device_mem_capabilities_intel", Flags(USM)).when(INTEL_USM),
    row("Single-Device USM caps (Intel)", "single_device_shared_mem_capabilities_intel", Flags(USM)).when(INTEL_USM),
    row("Cross-Device USM caps (Intel)", "cross_device_shared_mem_capabilities_intel", Flags(USM)).when(INTEL_USM),
    row("Shared System USM caps (Intel)", "shared_system_mem_capabilities_intel", Flags(USM)).when(INTEL_USM),
    plain("Minimum alignment for any data type", "min_data_type_align_size").suffix(" bytes"),
    row("Alignment of base address", "mem_base_addr_align", BitsAndBytes),
    plain("Page size (QCOM)", "page_size_qcom").suffix(" bytes").when(QCOM),
    plain("External memory padding (QCOM)", "ext_mem_padding_in_bytes_qcom").suffix(" bytes").when(QCOM),
    heading("Preferred alignment for atomics").when(V20),
    plain("  SVM", "preferred_platform_atomic_alignment").suffix(" bytes").when(V20),
    plain("  Global", "preferred_global_atomic_alignment").suffix(" bytes").when(V20),
    plain("  Local", "preferred_local_atomic_alignment").suffix(" bytes").when(V20),
    row("Atomic memory capabilities", "atomic_memory_capabilities", Flags(ATOMICS)).when(V30),
    row("Atomic fence capabilities", "atomic_fence_capabilities", Flags(ATOMICS)).when(V30),
    row("Max size for global variable", "max_global_variable_size", Memory).when(V20),
    row("Preferred total size of global vars", "global_variable_preferred_total_size", Memory).when(V20),
    row("Global Memory cache type", "global_mem_cache_type", Choice(CACHE_TYPE)),
    row("Global Memory cache size", "global_mem_cache_size", Memory).when(CACHE),
    plain("Global Memory cache line size", "global_mem_cacheline_size").suffix(" bytes").when(CACHE),
    plain("Image support", "image_support"),
    plain("  Max number of samplers per kernel", "max_samplers").when(IMAGES),
    plain("  Max size for 1D images from buffer", "image_max_buffer_size").suffix(" pixels").when(All(&[IMAGES, V12])),
    plain("  Max 1D or 2D image array size", "image_max_array_size").suffix(" images").when(All(&[IMAGES, V12])),
    plain("  Base address alignment for 2D image buffers", "image_base_address_alignment").suffix(" bytes").when(IMAGE_BUFFERS),
    plain("  Pitch alignment for 2D image buffers", "image_pitch_alignment").suffix(" pixels").when(IMAGE_BUFFERS),
    row("  Max 2D image size", "image2d_max_height", Joined(&["image2d_max_width", "image2d_max_height"], "x")).suffix(" pixels").human().when(IMAGES),
    raw("image2d_max_height").when(IMAGES),
    raw("image2d_max_width").when(IMAGES),
    row("  Max planar YUV image size", "planar_yuv_max_height_intel", Joined(&["planar_yuv_max_width_intel", "planar_yuv_max_height_intel"], "x")).suffix(" pixels").human().when(INTEL_YUV),
    raw("planar_yuv_max_height_intel").when(INTEL_YUV),
    raw("planar_yuv_max_width_intel").when(INTEL_YUV),
    row("  Max 3D image size", "image3d_max_height", Joined(&["image3d_max_width", "image3d_max_height", "image3d_max_depth"], "x")).suffix(" pixels").human().when(IMAGES),
    raw("image3d_max_height").when(IMAGES),
    raw("image3d_max_width").when(IMAGES),
    raw("image3d_max_depth").when(IMAGES),
    plain("  Max number of read image args", "max_read_image_args").when(IMAGES),
    plain("  Max number of write image args", "max_write_image_args").when(IMAGES),
    plain("  Max number of read/write image args", "max_read_write_image_args").when(All(&[IMAGES, V20])),
    plain("Pipe support", "pipe_support").when(V30),
    plain("Max number of pipe args", "max_pipe_args").when(V20),
    plain("Max active pipe reservations", "pipe_max_active_reservations").when(V20),
    row("Max pipe packet size", "pipe_max_packet_size", Memory).when(V20),
    row("Local memory type", "local_mem_type", Choice(LOCAL_TYPE)),
    row("Local memory size", "local_mem_size", Memory).when(Set("local_mem_type")),
    row("Local memory size per CU (AMD)", "local_mem_size_per_compute_unit_amd", Memory).when(AMD_GPU),
    plain("Local memory banks (AMD)", "local_mem_banks_amd").when(AMD_GPU),
    plain("Registers per block (NV)", "registers_per_block_nv").when(NV),
    plain("Max number of constant args", "max_constant_args"),
    row("Max constant buffer size", "max_constant_buffer_size", Memory),
    row("Preferred constant buffer size (AMD)", "preferred_constant_buffer_size_amd", Memory).when(AMD_V4),
    plain("Generic address space support", "generic_address_space_support").when(V30),
    row("Max size of kernel argument", "max_parameter_size", Memory),
    plain("Max number of atomic counters", "max_atomic_counters_ext").when(Extension("cl_ext_atomic_counters_64")),
    row("Queue properties", "queue_properties", Checklist(QUEUE)).when(Before(2, 0)),
    row("Queue properties (on host)", "queue_properties", Checklist(QUEUE)).aliased().when(V20),
    row("Device enqueue capabilities", "device_enqueue_capabilities", Flags(ENQUEUE)).when(V30),
    row("Queue properties (on device)", "queue_on_device_properties", Checklist(QUEUE)).when(V20),
    row("  Preferred size", "queue_on_device_preferred_size", Memory).when(V20),
    row("  Max size", "queue_on_device_max_size", Memory).when(V20),
    plain("Max queues on device", "max_on_device_queues").when(V20),
    plain("Max events on device", "max_on_device_events").when(V20),
    row("Device queue families", "queue_family_properties_intel", QueueFamilies).when(Extension("cl_intel_command_queue_families")),
    row("Command buffer capabilities", "command_buffer_capabilities_khr", Flags(COMMAND_BUFFER)).when(Extension("cl_khr_command_buffer")),
    row("  Required queue properties for command buffer", "command_buffer_required_queue_properties_khr", Checklist(QUEUE)).when(Extension("cl_khr_command_buffer")),
    row("Mutable dispatch capabilities", "mutable_dispatch_capabilities_khr", Flags(MUTABLE_DISPATCH)).when(Extension("cl_khr_mutable_dispatch")),
    row("Terminate capability (1.2 define)", "terminate_capability_khr_1x", Flags(TERMINATE)).when(Extension("cl_khr_terminate_context")),
    row("Terminate capability (2.x and later)", "terminate_capability_khr", Flags(TERMINATE)).when(Extension("cl_khr_terminate_context")),
    row("Controlled termination caps. (ARM)", "controlled_termination_capabilities_arm", Flags(ARM_TERMINATION)).when(Extension("cl_arm_controlled_kernel_termination")),
    plain("Prefer user sync for interop", "preferred_interop_user_sync").when(V12),
    plain("Number of simultaneous interops (Intel)", "num_simultaneous_interops_intel").when(INTEL_SHARING),
    row("Simultaneous interops", "simultaneous_interops_intel", Interops).when(INTEL_SHARING),
    plain("Number of P2P devices (AMD)", "num_p2p_devices_amd").when(P2P),
    row("P2P devices (AMD)", "p2p_devices_amd", Peers).when(All(&[P2P, Set("num_p2p_devices_amd")])),
    plain("Profiling timer resolution", "profiling_timer_resolution").suffix("ns"),
    row("Profiling timer offset since Epoch (AMD)", "profiling_timer_offset_amd", TimeOffset).when(AMD),
    row("Execution capabilities", "execution_capabilities", Checklist(EXECUTION)),
    plain("  Non-uniform work-groups", "non_uniform_work_group_support").when(V30),
    plain("  Work-group collective functions", "work_group_collective_functions_support").when(V30),
    plain("  Sub-group independent forward progress", "sub_group_independent_forward_progress").when(V21),
    plain("  Thread trace supported (AMD)", "thread_trace_supported_amd").when(AMD_GPU),
    plain("  Kernel execution timeout (NV)", "kernel_exec_timeout_nv").when(NV),
    plain("  Concurrent copy and kernel execution (NV)", "gpu_overlap_nv").when(NV),
    plain("    Number of async copy engines", "attribute_async_engine_count_nv").when(NV),
    plain("  Number of async queues (AMD)", "available_async_queues_amd").when(AMD_V4),
    plain("  Max real-time compute queues (AMD)", "max_real_time_compute_queues_amd").when(AMD_V4),
    plain("  Max real-time compute units (AMD)", "max_real_time_compute_units_amd").when(AMD_V4),
    row("  Scheduling controls (ARM)", "scheduling_controls_capabilities_arm", Flags(ARM_SCHEDULING)).when(ARM_CONTROLS),
    row("  Supported reg allocs (ARM)", "supported_register_allocations_arm", Numbers(", ")).when(All(&[ARM_CONTROLS, Flag("scheduling_controls_capabilities_arm", "register_allocation")])),
    plain("  Max warps/CU (ARM)", "max_warp_count_arm").when(All(&[ARM_CONTROLS, Set("scheduling_controls_capabilities_arm")])),
    plain("  IL version", "il_version").when(Any(&[V21, Extension("cl_khr_il_program")])),
    row("  ILs with version", "ils_with_version", NameVersions).when(VERSIONED),
    plain("  SPIR versions", "spir_versions").when(Extension("cl_khr_spir")),
    row("printf() buffer size", "printf_buffer_size", Memory).when(V12),
    plain("Built-in kernels", "built_in_kernels").when(V12),
    row("Built-in kernels with version", "built_in_kernels_with_version", NameVersions).when(VERSIONED),
    plain("Motion Estimation accelerator version (Intel)", "me_version_intel").when(Extension("cl_intel_advanced_motion_estimation")),
    plain("  Device-side AVC Motion Estimation version", "avc_me_version_intel").when(INTEL_AVC),
    plain("    Supports texture sampler use", "avc_me_supports_texture_sampler_use_intel").when(INTEL_AVC),
    plain("    Supports preemption", "avc_me_supports_preemption_intel").when(INTEL_AVC),
    plain("Device Extensions", "extensions"),
    row("Device Extensions with Version", "extensions_with_version", NameVersions).when(VERSIONED),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Scope;

    #[test]
    fn rows_name_only_what_the_catalogue_has() {
        for (scope, rows) in
            [(Scope::Platform, PLATFORM), (Scope::Device, DEVICE), (Scope::Device, OFFLINE_DEVICE)]
        {
            for key in rows.iter().flat_map(|row| [row.keys(), row.when.needs()].concat()) {
                assert!(scope.by_key(key).is_some(), "{key}");
            }
        }
    }
}
