//! The rows of clinfo's output, in the order in which clinfo prints them.
//!
//! These tables drive the writer, the reader, and the choice of queries in `plan.rs`. Take this
//! entry:
//!
//! ```text
//! plain("Linker Available", cl::LINKER_AVAILABLE).when(V12)
//! ```
//!
//! It says that a device of OpenCL 1.2 or later gets a line with that label and that parameter's
//! value. `row.rs` explains the constructors and the forms of value, and `when.rs` explains the
//! conditions. The labels are clinfo's, so they must not be reworded.
//!
//! Where human output combines several parameters in one line, the table has one `.human()` row,
//! followed by `raw` rows for the separate parameters.

use clprobe_model::catalog::params as cl;
use clprobe_model::catalog::types::{DeviceType, SchedulingControlsArm};
use clprobe_model::flag;

use super::row::Form::*;
use super::row::{Row, Unknown, heading, plain, raw, row, without_param};
use super::when::When::{self, *};
use super::words::*;

// Short names for the conditions that the rows use. `V12` means OpenCL 1.2 or later.
const V11: When = Since(1, 1);
const V12: When = Since(1, 2);
const V20: When = Since(2, 0);
const V21: When = Since(2, 1);
const V30: When = Since(3, 0);
/// The device can give versions as numbers, and lists of names with their versions.
const VERSIONED: When = Any(&[V30, Extension("cl_khr_extended_versioning")]);
const UUID: When = Extension("cl_khr_device_uuid");
const GPU: When = Claims(flag!(cl::TYPE, DeviceType::GPU));
const NV: When = Extension("cl_nv_device_attribute_query");
const AMD: When = Extension("cl_amd_device_attribute_query");
const AMD_GPU: When = All(&[GPU, AMD]);
/// clinfo's condition for the newer parameters of AMD's attribute extension.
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
const IMAGES: When = Set(cl::IMAGE_SUPPORT.param);
const IMAGE_BUFFERS: When = Any(&[All(&[IMAGES, V20]), Extension("cl_khr_image2d_from_buffer")]);
const CACHE: When = Set(cl::GLOBAL_MEM_CACHE_TYPE.param);
const FLOAT_ATOMICS: When = Extension("cl_ext_float_atomics");
const P2P: When = Extension("cl_amd_copy_buffer_p2p");

// The extensions that provide half-precision and double-precision floating point.
const HALF: &[&str] = &["cl_khr_fp16"];
const DOUBLE: &[&str] = &["cl_khr_fp64", "cl_amd_fp64", "cl_APPLE_fp64_basic_ops"];
const HAS_DOUBLE: When = Any(&[Extension(DOUBLE[0]), Extension(DOUBLE[1]), Extension(DOUBLE[2])]);
const HALF_ATOMICS: When = All(&[FLOAT_ATOMICS, Extension(HALF[0])]);

/// The rows for a platform. The reader of `clinfo -l` relies on the name being the first row.
#[rustfmt::skip]
pub static PLATFORM: &[Row] = &[
    plain("Platform Name", cl::PLATFORM_NAME),
    plain("Platform Vendor", cl::PLATFORM_VENDOR),
    plain("Platform Version", cl::PLATFORM_VERSION),
    plain("Platform Profile", cl::PLATFORM_PROFILE),
    plain("Platform Extensions", cl::PLATFORM_EXTENSIONS),
    row("Platform Extensions with Version", cl::PLATFORM_EXTENSIONS_WITH_VERSION, NameVersions).when(V30),
    row("Platform Numeric Version", cl::PLATFORM_NUMERIC_VERSION, Version).when(V30),
    plain("Platform Extensions function suffix", cl::PLATFORM_ICD_SUFFIX_KHR).when(HAS_SUFFIX),
    plain("Platform Max metadata object keys (AMD)", cl::PLATFORM_MAX_KEYS_AMD).when(Mentions("cl_amd_object_metadata")),
    plain("Platform Host timer resolution", cl::PLATFORM_HOST_TIMER_RESOLUTION).suffix("ns").when(V21),
    row("Platform External memory handle types", cl::PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, Choices(MEMORY_HANDLES, Unknown::Hex)).when(Mentions("cl_khr_external_memory")),
    row("Platform Semaphore types", cl::PLATFORM_SEMAPHORE_TYPES_KHR, Choices(SEMAPHORES, Unknown::Hex)).when(Mentions("cl_khr_semaphore")),
    row("Platform External semaphore import types", cl::PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR, Choices(SEMAPHORE_HANDLES, Unknown::Hex)).when(Mentions("cl_khr_external_semaphore")),
    row("Platform External semaphore export types", cl::PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, Choices(SEMAPHORE_HANDLES, Unknown::Hex)).when(Mentions("cl_khr_external_semaphore")),
];

/// The platform has an ICD suffix, which is a short name such as `NV` or `AMD`.
pub const HAS_SUFFIX: When = Mentions("cl_khr_icd");

/// The human label and the C name of each line about the loader, which is the library that passes a
/// program's calls to the drivers. The lines give the loader's name, vendor, version and OpenCL
/// version. The writer and the reader both rely on that order.
pub const LOADER: [(&str, &str); 4] = [
    ("ICD loader Name", "CL_ICDL_NAME"),
    ("ICD loader Vendor", "CL_ICDL_VENDOR"),
    ("ICD loader Version", "CL_ICDL_VERSION"),
    ("ICD loader Profile", "CL_ICDL_OCL_VERSION"),
];

/// The rows for an offline device, which is a GPU model that AMD's driver can compile for though
/// the machine does not have one. Asking an offline device for more can crash the driver.
#[rustfmt::skip]
pub static OFFLINE_DEVICE: &[Row] = &[
    plain("Device Name", cl::NAME),
    row("Device Type", cl::TYPE, Flags(DEVICE_TYPE)),
    row("Graphics IP (AMD)", cl::GFXIP_MAJOR_AMD, Joined(&[cl::GFXIP_MAJOR_AMD.param, cl::GFXIP_MINOR_AMD.param], ".")).human().when(AMD_GPU),
    raw(cl::GFXIP_MINOR_AMD).when(AMD_GPU),
    plain("Max work group size", cl::MAX_WORK_GROUP_SIZE),
    plain("Device Extensions", cl::EXTENSIONS),
];

/// The rows for a device. The code that writes and reads `clinfo -l` relies on the name being the
/// first row.
#[rustfmt::skip]
pub static DEVICE: &[Row] = &[
    plain("Device Name", cl::NAME),
    plain("Device Vendor", cl::VENDOR),
    row("Device Vendor ID", cl::VENDOR_ID, Hex),
    plain("Device Version", cl::VERSION),
    plain("Device UUID", cl::UUID).aliased().when(UUID),
    plain("Driver UUID", cl::DRIVER_UUID).aliased().when(UUID),
    plain("Valid Device LUID", cl::LUID_VALID).aliased().when(UUID),
    row("Device LUID", cl::LUID, Luid).aliased().when(UUID),
    row("Device Node Mask", cl::NODE_MASK, Hex).aliased().when(UUID),
    row("Device Numeric Version", cl::NUMERIC_VERSION, Version).when(VERSIONED),
    plain("Driver Version", cl::DRIVER_VERSION),
    plain("Device OpenCL C Version", cl::OPENCL_C_VERSION).when(V11),
    row("Device OpenCL C Numeric Version", cl::OPENCL_C_NUMERIC_VERSION_KHR, Version).when(Extension("cl_khr_extended_versioning")),
    row("Device OpenCL C all versions", cl::OPENCL_C_ALL_VERSIONS, NameVersions).when(V30),
    row("Device OpenCL C features", cl::OPENCL_C_FEATURES, NameVersions).when(V30),
    row("Device C++ for OpenCL Numeric Version", cl::CXX_FOR_OPENCL_NUMERIC_VERSION_EXT, Version).when(Extension("cl_ext_cxx_for_opencl")),
    plain("Latest conformance test passed", cl::LATEST_CONFORMANCE_VERSION_PASSED).when(V30),
    row("Device Type", cl::TYPE, Flags(DEVICE_TYPE)),
    plain("Device Board Name (AMD)", cl::BOARD_NAME_AMD).when(AMD),
    row("Device PCI-e ID (AMD)", cl::PCIE_ID_AMD, Hex).when(AMD_GPU),
    row("Device Topology (AMD)", cl::TOPOLOGY_AMD, PciAddress).when(AMD),
    row("Device Topology (NV)", cl::PCI_BUS_ID_NV, NvidiaPciAddress).human().when(NV),
    raw(cl::PCI_BUS_ID_NV).when(NV),
    raw(cl::PCI_SLOT_ID_NV).when(NV),
    raw(cl::PCI_DOMAIN_ID_NV).when(NV),
    row("Device PCI bus info (KHR)", cl::PCI_BUS_INFO_KHR, PciAddress).when(Extension("cl_khr_pci_bus_info")),
    plain("Device Profile", cl::PROFILE),
    plain("Device Available", cl::AVAILABLE),
    plain("Compiler Available", cl::COMPILER_AVAILABLE),
    plain("Linker Available", cl::LINKER_AVAILABLE).when(V12),
    plain("Max compute units", cl::MAX_COMPUTE_UNITS),
    row("Available core IDs (ARM)", cl::COMPUTE_UNITS_BITFIELD_ARM, Ranges).when(ARM_CORES),
    row("Available job slots (ARM)", cl::JOB_SLOTS_ARM, Ranges).when(ARM_SLOTS),
    plain("SIMD per compute unit (AMD)", cl::SIMD_PER_COMPUTE_UNIT_AMD).when(AMD_GPU),
    plain("SIMD width (AMD)", cl::SIMD_WIDTH_AMD).when(AMD_GPU),
    plain("SIMD instruction width (AMD)", cl::SIMD_INSTRUCTION_WIDTH_AMD).when(AMD_GPU),
    plain("Max clock frequency", cl::MAX_CLOCK_FREQUENCY).suffix("MHz"),
    row("Compute Capability (NV)", cl::COMPUTE_CAPABILITY_MAJOR_NV, Joined(&[cl::COMPUTE_CAPABILITY_MAJOR_NV.param, cl::COMPUTE_CAPABILITY_MINOR_NV.param], ".")).human().when(NV),
    raw(cl::COMPUTE_CAPABILITY_MAJOR_NV).when(NV),
    raw(cl::COMPUTE_CAPABILITY_MINOR_NV).when(NV),
    row("Graphics IP (AMD)", cl::GFXIP_MAJOR_AMD, Joined(&[cl::GFXIP_MAJOR_AMD.param, cl::GFXIP_MINOR_AMD.param], ".")).human().when(AMD_GPU),
    raw(cl::GFXIP_MAJOR_AMD).when(AMD_GPU),
    raw(cl::GFXIP_MINOR_AMD).when(AMD_GPU),
    row("Device IP (Intel)", cl::IP_VERSION_INTEL, Version).when(INTEL_GPU),
    plain("Device ID (Intel)", cl::ID_INTEL).when(INTEL_GPU),
    plain("Slices (Intel)", cl::NUM_SLICES_INTEL).when(INTEL_GPU),
    plain("Sub-slices per slice (Intel)", cl::NUM_SUB_SLICES_PER_SLICE_INTEL).when(INTEL_GPU),
    plain("EUs per sub-slice (Intel)", cl::NUM_EUS_PER_SUB_SLICE_INTEL).when(INTEL_GPU),
    plain("Threads per EU (Intel)", cl::NUM_THREADS_PER_EU_INTEL).when(INTEL_GPU),
    row("Feature capabilities (Intel)", cl::FEATURE_CAPABILITIES_INTEL, Flags(INTEL_FEATURES)).when(INTEL_GPU),
    plain("Core Temperature (Altera)", cl::CORE_TEMPERATURE_ALTERA).suffix(" C").when(Extension("cl_altera_device_temperature")),
    without_param("Device Partition", PartitionHeading).human().when(Any(&[V12, FISSION_EXT])),
    plain("  Max number of sub-devices", cl::PARTITION_MAX_SUB_DEVICES).when(V12),
    row("  Supported partition types", cl::PARTITION_PROPERTIES, Choices(PARTITION, Unknown::Scheme)).when(V12),
    row("  Supported affinity domains", cl::PARTITION_AFFINITY_DOMAIN, Flags(AFFINITY)).when(V12),
    row("  Supported partition types (ext)", cl::PARTITION_TYPES_EXT, Choices(FISSION, Unknown::Scheme)).when(FISSION_EXT),
    row("  Supported affinity domains (ext)", cl::AFFINITY_DOMAINS_EXT, Choices(FISSION_AFFINITY, Unknown::Domain)).when(FISSION_EXT),
    plain("Max work item dimensions", cl::MAX_WORK_ITEM_DIMENSIONS),
    row("Max work item sizes", cl::MAX_WORK_ITEM_SIZES, Numbers("x")),
    plain("Max work group size", cl::MAX_WORK_GROUP_SIZE),
    plain("Preferred work group size (AMD)", cl::PREFERRED_WORK_GROUP_SIZE_AMD).when(AMD_V4),
    plain("Max work group size (AMD)", cl::MAX_WORK_GROUP_SIZE_AMD).when(AMD_V4),
    plain("Preferred work group size multiple (device)", cl::PREFERRED_WORK_GROUP_SIZE_MULTIPLE).when(V30),
    without_param("Preferred work group size multiple (kernel)", KernelMultiple).when(All(&[V11, Set(cl::COMPILER_AVAILABLE.param)])),
    plain("Warp size (NV)", cl::WARP_SIZE_NV).when(NV),
    plain("Wavefront width (AMD)", cl::WAVEFRONT_WIDTH_AMD).when(AMD_GPU),
    plain("Max sub-groups per work group", cl::MAX_NUM_SUB_GROUPS).when(V21),
    plain("Max named sub-group barriers", cl::MAX_NAMED_BARRIER_COUNT_KHR).when(Extension("cl_khr_subgroup_named_barrier")),
    row("Sub-group sizes (Intel)", cl::SUB_GROUP_SIZES_INTEL, Numbers(", ")).when(Extension("cl_intel_required_subgroup_size")),
    heading("Preferred / native vector sizes"),
    row("  char", cl::PREFERRED_VECTOR_WIDTH_CHAR, VectorWidths(cl::NATIVE_VECTOR_WIDTH_CHAR.param, &[])).human(),
    raw(cl::PREFERRED_VECTOR_WIDTH_CHAR),
    raw(cl::NATIVE_VECTOR_WIDTH_CHAR).when(V11),
    row("  short", cl::PREFERRED_VECTOR_WIDTH_SHORT, VectorWidths(cl::NATIVE_VECTOR_WIDTH_SHORT.param, &[])).human(),
    raw(cl::PREFERRED_VECTOR_WIDTH_SHORT),
    raw(cl::NATIVE_VECTOR_WIDTH_SHORT).when(V11),
    row("  int", cl::PREFERRED_VECTOR_WIDTH_INT, VectorWidths(cl::NATIVE_VECTOR_WIDTH_INT.param, &[])).human(),
    raw(cl::PREFERRED_VECTOR_WIDTH_INT),
    raw(cl::NATIVE_VECTOR_WIDTH_INT).when(V11),
    row("  long", cl::PREFERRED_VECTOR_WIDTH_LONG, VectorWidths(cl::NATIVE_VECTOR_WIDTH_LONG.param, &[])).human(),
    raw(cl::PREFERRED_VECTOR_WIDTH_LONG),
    raw(cl::NATIVE_VECTOR_WIDTH_LONG).when(V11),
    row("  half", cl::PREFERRED_VECTOR_WIDTH_HALF, VectorWidths(cl::NATIVE_VECTOR_WIDTH_HALF.param, HALF)).human(),
    raw(cl::PREFERRED_VECTOR_WIDTH_HALF),
    raw(cl::NATIVE_VECTOR_WIDTH_HALF).when(V11),
    row("  float", cl::PREFERRED_VECTOR_WIDTH_FLOAT, VectorWidths(cl::NATIVE_VECTOR_WIDTH_FLOAT.param, &[])).human(),
    raw(cl::PREFERRED_VECTOR_WIDTH_FLOAT),
    raw(cl::NATIVE_VECTOR_WIDTH_FLOAT).when(V11),
    row("  double", cl::PREFERRED_VECTOR_WIDTH_DOUBLE, VectorWidths(cl::NATIVE_VECTOR_WIDTH_DOUBLE.param, DOUBLE)).human(),
    raw(cl::PREFERRED_VECTOR_WIDTH_DOUBLE),
    raw(cl::NATIVE_VECTOR_WIDTH_DOUBLE).when(V11),
    row("Half-precision Floating-point support", cl::HALF_FP_CONFIG, Precision(FP_WITHOUT_DIVIDE, HALF)).human(),
    Row { form: Precision(FP_WITHOUT_DIVIDE, HALF), ..raw(cl::HALF_FP_CONFIG) }.when(Extension(HALF[0])),
    row("Single-precision Floating-point support", cl::SINGLE_FP_CONFIG, Precision(FP, &[])),
    row("Double-precision Floating-point support", cl::DOUBLE_FP_CONFIG, Precision(FP_WITHOUT_DIVIDE, DOUBLE)).human(),
    Row { form: Precision(FP_WITHOUT_DIVIDE, DOUBLE), ..raw(cl::DOUBLE_FP_CONFIG) }.when(HAS_DOUBLE),
    row("Address bits", cl::ADDRESS_BITS, AddressBits).human(),
    raw(cl::ADDRESS_BITS),
    raw(cl::ENDIAN_LITTLE),
    row("External memory handle types", cl::EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, Choices(MEMORY_HANDLES, Unknown::Hex)).when(Extension("cl_khr_external_memory")),
    row("External memory assume linear img handle types", cl::EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR, Choices(MEMORY_HANDLES, Unknown::Hex)).when(Extension("cl_khr_external_memory")),
    row("Semaphore types", cl::SEMAPHORE_TYPES_KHR, Choices(SEMAPHORES, Unknown::Hex)).when(Extension("cl_khr_semaphore")),
    row("External semaphore import types", cl::SEMAPHORE_IMPORT_HANDLE_TYPES_KHR, Choices(SEMAPHORE_HANDLES, Unknown::Hex)).when(Extension("cl_khr_external_semaphore")),
    row("External semaphore export types", cl::SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, Choices(SEMAPHORE_HANDLES, Unknown::Hex)).when(Extension("cl_khr_external_semaphore")),
    row("Global memory size", cl::GLOBAL_MEM_SIZE, Memory),
    row("Global free memory (AMD)", cl::GLOBAL_FREE_MEMORY_AMD, FreeMemory).when(AMD_GPU),
    plain("Global memory channels (AMD)", cl::GLOBAL_MEM_CHANNELS_AMD).when(AMD_GPU),
    plain("Global memory banks per channel (AMD)", cl::GLOBAL_MEM_CHANNEL_BANKS_AMD).when(AMD_GPU),
    plain("Global memory bank width (AMD)", cl::GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD).suffix(" bytes").when(AMD_GPU),
    plain("Error Correction support", cl::ERROR_CORRECTION_SUPPORT),
    row("Max memory allocation", cl::MAX_MEM_ALLOC_SIZE, Memory),
    plain("Unified memory for Host and Device", cl::HOST_UNIFIED_MEMORY).when(V11),
    plain("Integrated memory (NV)", cl::INTEGRATED_MEMORY_NV).when(NV),
    row("Shared Virtual Memory (SVM) capabilities", cl::SVM_CAPABILITIES, Checklist(SVM)).when(Any(&[V20, Extension("cl_amd_svm")])),
    row("Shared Virtual Memory (SVM) capabilities (ARM)", cl::SVM_CAPABILITIES_ARM, Checklist(SVM)).when(Extension("cl_arm_shared_virtual_memory")),
    heading("Unified Shared Memory (USM)").suffix("(cl_intel_unified_shared_memory)").when(INTEL_USM),
    row("Host USM capabilities (Intel)", cl::HOST_MEM_CAPABILITIES_INTEL, Flags(USM)).when(INTEL_USM),
    row("Device USM capabilities (Intel)", cl::DEVICE_MEM_CAPABILITIES_INTEL, Flags(USM)).when(INTEL_USM),
    row("Single-Device USM caps (Intel)", cl::SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, Flags(USM)).when(INTEL_USM),
    row("Cross-Device USM caps (Intel)", cl::CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, Flags(USM)).when(INTEL_USM),
    row("Shared System USM caps (Intel)", cl::SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, Flags(USM)).when(INTEL_USM),
    plain("Minimum alignment for any data type", cl::MIN_DATA_TYPE_ALIGN_SIZE).suffix(" bytes"),
    row("Alignment of base address", cl::MEM_BASE_ADDR_ALIGN, BitsAndBytes),
    plain("Page size (QCOM)", cl::PAGE_SIZE_QCOM).suffix(" bytes").when(QCOM),
    plain("External memory padding (QCOM)", cl::EXT_MEM_PADDING_IN_BYTES_QCOM).suffix(" bytes").when(QCOM),
    heading("Preferred alignment for atomics").when(V20),
    plain("  SVM", cl::PREFERRED_PLATFORM_ATOMIC_ALIGNMENT).suffix(" bytes").when(V20),
    plain("  Global", cl::PREFERRED_GLOBAL_ATOMIC_ALIGNMENT).suffix(" bytes").when(V20),
    plain("  Local", cl::PREFERRED_LOCAL_ATOMIC_ALIGNMENT).suffix(" bytes").when(V20),
    row("Atomic memory capabilities", cl::ATOMIC_MEMORY_CAPABILITIES, Flags(ATOMICS)).when(V30),
    row("Atomic fence capabilities", cl::ATOMIC_FENCE_CAPABILITIES, Flags(ATOMICS)).when(V30),
    row("Half-precision Floating-point atomic capabilities", cl::HALF_FP_ATOMIC_CAPABILITIES_EXT, Checklist(FP_ATOMICS)).when(HALF_ATOMICS),
    row("Single-precision Floating-point atomic capabilities", cl::SINGLE_FP_ATOMIC_CAPABILITIES_EXT, Checklist(FP_ATOMICS)).when(FLOAT_ATOMICS),
    row("Double-precision Floating-point atomic capabilities", cl::DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, Checklist(FP_ATOMICS)).when(All(&[FLOAT_ATOMICS, HAS_DOUBLE])),
    row("Max size for global variable", cl::MAX_GLOBAL_VARIABLE_SIZE, Memory).when(V20),
    row("Preferred total size of global vars", cl::GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, Memory).when(V20),
    row("Global Memory cache type", cl::GLOBAL_MEM_CACHE_TYPE, Choice(CACHE_TYPE)),
    row("Global Memory cache size", cl::GLOBAL_MEM_CACHE_SIZE, Memory).when(CACHE),
    plain("Global Memory cache line size", cl::GLOBAL_MEM_CACHELINE_SIZE).suffix(" bytes").when(CACHE),
    plain("Image support", cl::IMAGE_SUPPORT),
    plain("  Max number of samplers per kernel", cl::MAX_SAMPLERS).when(IMAGES),
    plain("  Max size for 1D images from buffer", cl::IMAGE_MAX_BUFFER_SIZE).suffix(" pixels").when(All(&[IMAGES, V12])),
    plain("  Max 1D or 2D image array size", cl::IMAGE_MAX_ARRAY_SIZE).suffix(" images").when(All(&[IMAGES, V12])),
    plain("  Base address alignment for 2D image buffers", cl::IMAGE_BASE_ADDRESS_ALIGNMENT).suffix(" bytes").when(IMAGE_BUFFERS),
    plain("  Pitch alignment for 2D image buffers", cl::IMAGE_PITCH_ALIGNMENT).suffix(" pixels").when(IMAGE_BUFFERS),
    row("  Max 2D image size", cl::IMAGE2D_MAX_HEIGHT, Joined(&[cl::IMAGE2D_MAX_WIDTH.param, cl::IMAGE2D_MAX_HEIGHT.param], "x")).suffix(" pixels").human().when(IMAGES),
    raw(cl::IMAGE2D_MAX_HEIGHT).when(IMAGES),
    raw(cl::IMAGE2D_MAX_WIDTH).when(IMAGES),
    row("  Max planar YUV image size", cl::PLANAR_YUV_MAX_HEIGHT_INTEL, Joined(&[cl::PLANAR_YUV_MAX_WIDTH_INTEL.param, cl::PLANAR_YUV_MAX_HEIGHT_INTEL.param], "x")).suffix(" pixels").human().when(INTEL_YUV),
    raw(cl::PLANAR_YUV_MAX_HEIGHT_INTEL).when(INTEL_YUV),
    raw(cl::PLANAR_YUV_MAX_WIDTH_INTEL).when(INTEL_YUV),
    row("  Max 3D image size", cl::IMAGE3D_MAX_HEIGHT, Joined(&[cl::IMAGE3D_MAX_WIDTH.param, cl::IMAGE3D_MAX_HEIGHT.param, cl::IMAGE3D_MAX_DEPTH.param], "x")).suffix(" pixels").human().when(IMAGES),
    raw(cl::IMAGE3D_MAX_HEIGHT).when(IMAGES),
    raw(cl::IMAGE3D_MAX_WIDTH).when(IMAGES),
    raw(cl::IMAGE3D_MAX_DEPTH).when(IMAGES),
    plain("  Max number of read image args", cl::MAX_READ_IMAGE_ARGS).when(IMAGES),
    plain("  Max number of write image args", cl::MAX_WRITE_IMAGE_ARGS).when(IMAGES),
    plain("  Max number of read/write image args", cl::MAX_READ_WRITE_IMAGE_ARGS).when(All(&[IMAGES, V20])),
    plain("Pipe support", cl::PIPE_SUPPORT).when(V30),
    plain("Max number of pipe args", cl::MAX_PIPE_ARGS).when(V20),
    plain("Max active pipe reservations", cl::PIPE_MAX_ACTIVE_RESERVATIONS).when(V20),
    row("Max pipe packet size", cl::PIPE_MAX_PACKET_SIZE, Memory).when(V20),
    row("Local memory type", cl::LOCAL_MEM_TYPE, Choice(LOCAL_TYPE)),
    row("Local memory size", cl::LOCAL_MEM_SIZE, Memory).when(Set(cl::LOCAL_MEM_TYPE.param)),
    row("Local memory size per CU (AMD)", cl::LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD, Memory).when(AMD_GPU),
    plain("Local memory banks (AMD)", cl::LOCAL_MEM_BANKS_AMD).when(AMD_GPU),
    plain("Registers per block (NV)", cl::REGISTERS_PER_BLOCK_NV).when(NV),
    plain("Max number of constant args", cl::MAX_CONSTANT_ARGS),
    row("Max constant buffer size", cl::MAX_CONSTANT_BUFFER_SIZE, Memory),
    row("Preferred constant buffer size (AMD)", cl::PREFERRED_CONSTANT_BUFFER_SIZE_AMD, Memory).when(AMD_V4),
    plain("Generic address space support", cl::GENERIC_ADDRESS_SPACE_SUPPORT).when(V30),
    row("Max size of kernel argument", cl::MAX_PARAMETER_SIZE, Memory),
    plain("Max number of atomic counters", cl::MAX_ATOMIC_COUNTERS_EXT).when(Extension("cl_ext_atomic_counters_64")),
    row("Queue properties", cl::QUEUE_PROPERTIES, Checklist(QUEUE)).when(Before(2, 0)),
    row("Queue properties (on host)", cl::QUEUE_PROPERTIES, Checklist(QUEUE)).aliased().when(V20),
    row("Device enqueue capabilities", cl::DEVICE_ENQUEUE_CAPABILITIES, Flags(ENQUEUE)).when(V30),
    row("Queue properties (on device)", cl::QUEUE_ON_DEVICE_PROPERTIES, Checklist(QUEUE)).when(V20),
    row("  Preferred size", cl::QUEUE_ON_DEVICE_PREFERRED_SIZE, Memory).when(V20),
    row("  Max size", cl::QUEUE_ON_DEVICE_MAX_SIZE, Memory).when(V20),
    plain("Max queues on device", cl::MAX_ON_DEVICE_QUEUES).when(V20),
    plain("Max events on device", cl::MAX_ON_DEVICE_EVENTS).when(V20),
    row("Device queue families", cl::QUEUE_FAMILY_PROPERTIES_INTEL, QueueFamilies).when(Extension("cl_intel_command_queue_families")),
    row("Command buffer capabilities", cl::COMMAND_BUFFER_CAPABILITIES_KHR, Flags(COMMAND_BUFFER)).when(Extension("cl_khr_command_buffer")),
    row("  Required queue properties for command buffer", cl::COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, Checklist(QUEUE)).when(Extension("cl_khr_command_buffer")),
    row("Mutable dispatch capabilities", cl::MUTABLE_DISPATCH_CAPABILITIES_KHR, Flags(MUTABLE_DISPATCH)).when(Extension("cl_khr_mutable_dispatch")),
    row("Terminate capability (1.2 define)", cl::TERMINATE_CAPABILITY_KHR_1X, Flags(TERMINATE)).when(Extension("cl_khr_terminate_context")),
    row("Terminate capability (2.x and later)", cl::TERMINATE_CAPABILITY_KHR, Flags(TERMINATE)).when(Extension("cl_khr_terminate_context")),
    row("Controlled termination caps. (ARM)", cl::CONTROLLED_TERMINATION_CAPABILITIES_ARM, Flags(ARM_TERMINATION)).when(Extension("cl_arm_controlled_kernel_termination")),
    plain("Prefer user sync for interop", cl::PREFERRED_INTEROP_USER_SYNC).when(V12),
    plain("Number of simultaneous interops (Intel)", cl::NUM_SIMULTANEOUS_INTEROPS_INTEL).when(INTEL_SHARING),
    row("Simultaneous interops", cl::SIMULTANEOUS_INTEROPS_INTEL, Interops).when(INTEL_SHARING),
    plain("Number of P2P devices (AMD)", cl::NUM_P2P_DEVICES_AMD).when(P2P),
    row("P2P devices (AMD)", cl::P2P_DEVICES_AMD, Peers).when(All(&[P2P, Set(cl::NUM_P2P_DEVICES_AMD.param)])),
    plain("Profiling timer resolution", cl::PROFILING_TIMER_RESOLUTION).suffix("ns"),
    row("Profiling timer offset since Epoch (AMD)", cl::PROFILING_TIMER_OFFSET_AMD, TimeOffset).when(AMD),
    row("Execution capabilities", cl::EXECUTION_CAPABILITIES, Checklist(EXECUTION)),
    plain("  Non-uniform work-groups", cl::NON_UNIFORM_WORK_GROUP_SUPPORT).when(V30),
    plain("  Work-group collective functions", cl::WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT).when(V30),
    plain("  Sub-group independent forward progress", cl::SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS).when(V21),
    plain("  Thread trace supported (AMD)", cl::THREAD_TRACE_SUPPORTED_AMD).when(AMD_GPU),
    plain("  Kernel execution timeout (NV)", cl::KERNEL_EXEC_TIMEOUT_NV).when(NV),
    plain("  Concurrent copy and kernel execution (NV)", cl::GPU_OVERLAP_NV).when(NV),
    plain("    Number of async copy engines", cl::ATTRIBUTE_ASYNC_ENGINE_COUNT_NV).when(NV),
    plain("  Number of async queues (AMD)", cl::AVAILABLE_ASYNC_QUEUES_AMD).when(AMD_V4),
    plain("  Max real-time compute queues (AMD)", cl::MAX_REAL_TIME_COMPUTE_QUEUES_AMD).when(AMD_V4),
    plain("  Max real-time compute units (AMD)", cl::MAX_REAL_TIME_COMPUTE_UNITS_AMD).when(AMD_V4),
    row("  Scheduling controls (ARM)", cl::SCHEDULING_CONTROLS_CAPABILITIES_ARM, Flags(ARM_SCHEDULING)).when(ARM_CONTROLS),
    row("  Supported reg allocs (ARM)", cl::SUPPORTED_REGISTER_ALLOCATIONS_ARM, Numbers(", ")).when(All(&[ARM_CONTROLS, Claims(flag!(cl::SCHEDULING_CONTROLS_CAPABILITIES_ARM, SchedulingControlsArm::REGISTER_ALLOCATION))])),
    plain("  Max warps/CU (ARM)", cl::MAX_WARP_COUNT_ARM).when(All(&[ARM_CONTROLS, Set(cl::SCHEDULING_CONTROLS_CAPABILITIES_ARM.param)])),
    plain("  IL version", cl::IL_VERSION).when(Any(&[V21, Extension("cl_khr_il_program")])),
    row("  ILs with version", cl::ILS_WITH_VERSION, NameVersions).when(VERSIONED),
    plain("  SPIR versions", cl::SPIR_VERSIONS).when(Extension("cl_khr_spir")),
    row("printf() buffer size", cl::PRINTF_BUFFER_SIZE, Memory).when(V12),
    plain("Built-in kernels", cl::BUILT_IN_KERNELS).when(V12),
    row("Built-in kernels with version", cl::BUILT_IN_KERNELS_WITH_VERSION, NameVersions).when(VERSIONED),
    plain("Motion Estimation accelerator version (Intel)", cl::ME_VERSION_INTEL).when(Extension("cl_intel_advanced_motion_estimation")),
    plain("  Device-side AVC Motion Estimation version", cl::AVC_ME_VERSION_INTEL).when(INTEL_AVC),
    plain("    Supports texture sampler use", cl::AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL).when(INTEL_AVC),
    plain("    Supports preemption", cl::AVC_ME_SUPPORTS_PREEMPTION_INTEL).when(INTEL_AVC),
    plain("Device Extensions", cl::EXTENSIONS),
    row("Device Extensions with Version", cl::EXTENSIONS_WITH_VERSION, NameVersions).when(VERSIONED),
];

/// The label of the number of AMD's offline devices, in the usual and in the raw format. These are
/// GPU models that the driver can compile for without the hardware. The misspelling is clinfo's.
pub const OFFLINE_DEVICES_LABELS: [&str; 2] = ["Number of offine devices (AMD)", "#OFFDEVICES"];
