//! Rows that are read but never written: those of other releases of clinfo, and those of AMD's
//! program.
//!
//! The tables have the same form as `table.rs`, but no conditions. AMD's program is unrelated to
//! clinfo, though it has the same name. Most of its labels end with a colon:
//!
//! ```text
//! Number of devices:      1
//!   Device Type:          CL_DEVICE_TYPE_GPU
//!   Max compute units:    8
//!   Name:                 Acme GPU
//! ```
//!
//! Misspelt labels are what those programs print, so do not correct them.

use clprobe_model::catalog::params as cl;
use clprobe_model::catalog::types::*;

use crate::row::Form::*;
use crate::row::{Row, Unknown, heading, plain, row, without_param};
use crate::words;
use crate::words::{Words, words};

/// Device rows that other releases of clinfo print: older labels that have been corrected, and rows
/// that have been added. A `heading` here is a line that is recognised and then ignored.
#[rustfmt::skip]
pub static OTHER_RELEASES: &[Row] = &[
    row("Available core IDs", cl::COMPUTE_UNITS_BITFIELD_ARM, Ranges),
    plain("Externa memory padding (QCOM)", cl::EXT_MEM_PADDING_IN_BYTES_QCOM),
    plain("Global Memory cache line", cl::GLOBAL_MEM_CACHELINE_SIZE),
    plain("Latest comfornace test passed", cl::LATEST_CONFORMANCE_VERSION_PASSED),
    row("Local memory syze per CU (AMD)", cl::LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD, Memory),
    plain("Number of simulataneous interops (Intel)", cl::NUM_SIMULTANEOUS_INTEROPS_INTEL),
    row("Simulataneous interops", cl::SIMULTANEOUS_INTEROPS_INTEL, Interops),
    row("Terminate capability", cl::TERMINATE_CAPABILITY_KHR, Flags(words::TERMINATE)),
    row("Terminate capability (2.x define)", cl::TERMINATE_CAPABILITY_KHR, Flags(words::TERMINATE)),
    without_param("Preferred work group size multiple", KernelMultiple),
    heading("Device enqueue support"),
    heading("Local thread execution (Intel)"),
    row("External memory assume linear img handle types", cl::EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR, Choices(words::MEMORY_HANDLES, Unknown::Hex)),
    row("Half-precision Floating-point atomic capabilities", cl::HALF_FP_ATOMIC_CAPABILITIES_EXT, Precision(words::FP_ATOMICS, &[])),
    row("Single-precision Floating-point atomic capabilities", cl::SINGLE_FP_ATOMIC_CAPABILITIES_EXT, Precision(words::FP_ATOMICS, &[])),
    row("Double-precision Floating-point atomic capabilities", cl::DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, Precision(words::FP_ATOMICS, &[])),
];

// The words that AMD's program uses for flags and for the values of enums.
const FP: Words = words!(flags FpConfig, "", [
    DENORM: "Denorms:", INF_NAN: "Quiet NaNs:", ROUND_TO_NEAREST: "Round to nearest even:",
    ROUND_TO_ZERO: "Round to zero:", ROUND_TO_INF: "Round to +ve and infinity:",
    FMA: "IEEE754-2008 fused multiply-add:",
]);
const SVM: Words = words!(flags SvmCapabilities, "", [
    COARSE_GRAIN_BUFFER: "Coarse grain buffer:", FINE_GRAIN_BUFFER: "Fine grain buffer:",
    FINE_GRAIN_SYSTEM: "Fine grain system:", ATOMICS: "Atomics:",
]);
const EXECUTION: Words = words!(flags ExecCapabilities, "", [KERNEL: "Execute OpenCL kernels:", NATIVE_KERNEL: "Execute native function:"]);
const QUEUE: Words = words!(flags QueueProperties, "", [OUT_OF_ORDER_EXEC_MODE_ENABLE: "Out-of-Order:", PROFILING_ENABLE: "Profiling :"]);
const CACHE: Words = words!(enum MemCacheType, "", [None: "None", ReadOnlyCache: "Read only", ReadWriteCache: "Read/Write"]);
const LOCAL: Words = words!(enum LocalMemType, "", [None: "None", Local: "Scratchpad", Local: "Local", Global: "Global"]);

/// The rows that AMD's program prints for a platform.
pub static AMD_PLATFORM: &[Row] = &[
    plain("Platform Profile:", cl::PLATFORM_PROFILE),
    plain("Platform Version:", cl::PLATFORM_VERSION),
    plain("Platform Name:", cl::PLATFORM_NAME),
    plain("Platform Vendor:", cl::PLATFORM_VENDOR),
    plain("Platform Extensions:", cl::PLATFORM_EXTENSIONS),
];

/// The rows that AMD's program prints for a device. The type comes first, and the name near the
/// end. `Numbers("")` marks a list that has a separate line for each item.
#[rustfmt::skip]
pub static AMD_DEVICE: &[Row] = &[
    row("Device Type:", cl::TYPE, Flags(words::DEVICE_TYPE)),
    plain("Vendor ID:", cl::VENDOR_ID),
    plain("Device ID:", cl::VENDOR_ID),
    plain("Board name:", cl::BOARD_NAME_AMD),
    row("Device Topology:", cl::TOPOLOGY_AMD, PciAddress),
    plain("Max compute units:", cl::MAX_COMPUTE_UNITS),
    plain("Max work items dimensions:", cl::MAX_WORK_ITEM_DIMENSIONS),
    row("Max work items[0]:", cl::MAX_WORK_ITEM_SIZES, Numbers("")),
    row("Max work items[1]:", cl::MAX_WORK_ITEM_SIZES, Numbers("")),
    row("Max work items[2]:", cl::MAX_WORK_ITEM_SIZES, Numbers("")),
    plain("Max work group size:", cl::MAX_WORK_GROUP_SIZE),
    plain("Preferred vector width char:", cl::PREFERRED_VECTOR_WIDTH_CHAR),
    plain("Preferred vector width short:", cl::PREFERRED_VECTOR_WIDTH_SHORT),
    plain("Preferred vector width int:", cl::PREFERRED_VECTOR_WIDTH_INT),
    plain("Preferred vector width long:", cl::PREFERRED_VECTOR_WIDTH_LONG),
    plain("Preferred vector width float:", cl::PREFERRED_VECTOR_WIDTH_FLOAT),
    plain("Preferred vector width double:", cl::PREFERRED_VECTOR_WIDTH_DOUBLE),
    plain("Native vector width char:", cl::NATIVE_VECTOR_WIDTH_CHAR),
    plain("Native vector width short:", cl::NATIVE_VECTOR_WIDTH_SHORT),
    plain("Native vector width int:", cl::NATIVE_VECTOR_WIDTH_INT),
    plain("Native vector width long:", cl::NATIVE_VECTOR_WIDTH_LONG),
    plain("Native vector width float:", cl::NATIVE_VECTOR_WIDTH_FLOAT),
    plain("Native vector width double:", cl::NATIVE_VECTOR_WIDTH_DOUBLE),
    plain("Max clock frequency:", cl::MAX_CLOCK_FREQUENCY),
    plain("Address bits:", cl::ADDRESS_BITS),
    plain("Max memory allocation:", cl::MAX_MEM_ALLOC_SIZE),
    plain("Image support:", cl::IMAGE_SUPPORT),
    plain("Max number of images read arguments:", cl::MAX_READ_IMAGE_ARGS),
    plain("Max number of images write arguments:", cl::MAX_WRITE_IMAGE_ARGS),
    plain("Max image 2D width:", cl::IMAGE2D_MAX_WIDTH),
    plain("Max image 2D height:", cl::IMAGE2D_MAX_HEIGHT),
    plain("Max image 3D width:", cl::IMAGE3D_MAX_WIDTH),
    plain("Max image 3D height:", cl::IMAGE3D_MAX_HEIGHT),
    plain("Max image 3D depth:", cl::IMAGE3D_MAX_DEPTH),
    plain("Max samplers within kernel:", cl::MAX_SAMPLERS),
    plain("Max size of kernel argument:", cl::MAX_PARAMETER_SIZE),
    plain("Alignment (bits) of base address:", cl::MEM_BASE_ADDR_ALIGN),
    plain("Minimum alignment (bytes) for any datatype:", cl::MIN_DATA_TYPE_ALIGN_SIZE),
    row("Single precision floating point capability", cl::SINGLE_FP_CONFIG, Checklist(FP)),
    row("Cache type:", cl::GLOBAL_MEM_CACHE_TYPE, Choice(CACHE)),
    plain("Cache line size:", cl::GLOBAL_MEM_CACHELINE_SIZE),
    plain("Cache size:", cl::GLOBAL_MEM_CACHE_SIZE),
    plain("Global memory size:", cl::GLOBAL_MEM_SIZE),
    plain("Constant buffer size:", cl::MAX_CONSTANT_BUFFER_SIZE),
    plain("Max number of constant args:", cl::MAX_CONSTANT_ARGS),
    row("Local memory type:", cl::LOCAL_MEM_TYPE, Choice(LOCAL)),
    plain("Local memory size:", cl::LOCAL_MEM_SIZE),
    plain("Max pipe arguments:", cl::MAX_PIPE_ARGS),
    plain("Max pipe active reservations:", cl::PIPE_MAX_ACTIVE_RESERVATIONS),
    plain("Max pipe packet size:", cl::PIPE_MAX_PACKET_SIZE),
    plain("Max global variable size:", cl::MAX_GLOBAL_VARIABLE_SIZE),
    plain("Max global variable preferred total size:", cl::GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE),
    plain("Max read/write image args:", cl::MAX_READ_WRITE_IMAGE_ARGS),
    plain("Max on device events:", cl::MAX_ON_DEVICE_EVENTS),
    plain("Queue on device max size:", cl::QUEUE_ON_DEVICE_MAX_SIZE),
    plain("Max on device queues:", cl::MAX_ON_DEVICE_QUEUES),
    plain("Queue on device preferred size:", cl::QUEUE_ON_DEVICE_PREFERRED_SIZE),
    row("SVM capabilities:", cl::SVM_CAPABILITIES, Checklist(SVM)),
    plain("Preferred platform atomic alignment:", cl::PREFERRED_PLATFORM_ATOMIC_ALIGNMENT),
    plain("Preferred global atomic alignment:", cl::PREFERRED_GLOBAL_ATOMIC_ALIGNMENT),
    plain("Preferred local atomic alignment:", cl::PREFERRED_LOCAL_ATOMIC_ALIGNMENT),
    without_param("Kernel Preferred work group size multiple:", KernelMultiple),
    plain("Error correction support:", cl::ERROR_CORRECTION_SUPPORT),
    plain("Unified memory for Host and Device:", cl::HOST_UNIFIED_MEMORY),
    plain("Profiling timer resolution:", cl::PROFILING_TIMER_RESOLUTION),
    plain("Device endianess:", cl::ENDIAN_LITTLE),
    plain("Available:", cl::AVAILABLE),
    plain("Compiler available:", cl::COMPILER_AVAILABLE),
    row("Execution capabilities:", cl::EXECUTION_CAPABILITIES, Checklist(EXECUTION)),
    row("Queue properties:", cl::QUEUE_PROPERTIES, Checklist(QUEUE)),
    row("Queue on Host properties:", cl::QUEUE_PROPERTIES, Checklist(QUEUE)),
    row("Queue on Device properties:", cl::QUEUE_ON_DEVICE_PROPERTIES, Checklist(QUEUE)),
    heading("Platform ID:"),
    plain("Name:", cl::NAME),
    plain("Vendor:", cl::VENDOR),
    plain("Device OpenCL C version:", cl::OPENCL_C_VERSION),
    plain("Driver version:", cl::DRIVER_VERSION),
    plain("Profile:", cl::PROFILE),
    plain("Version:", cl::VERSION),
    plain("Extensions:", cl::EXTENSIONS),
];
