//! The words that clinfo prints for the bits of bitfields and the values of enums.
//!
//! The model's catalogue has each member's number and C name. The tables here add the word that
//! human output uses, and the order in which clinfo prints the members. Misspellings such as
//! "Failurure" are clinfo's own. They are part of the format, so do not correct them.

use clprobe_model::catalog::Names;
use clprobe_model::catalog::types::*;

use super::Mode;

/// clinfo's words for one bitfield or enum.
#[derive(Clone, Copy)]
pub struct Words {
    /// All the members that the catalogue knows, which may be more than clinfo knows.
    pub names: Names,
    /// For a bitfield, the JSON key of the list of set flags. With the key `type`, clinfo writes
    /// `{"raw": 4, "type": ["CL_DEVICE_TYPE_GPU"]}`.
    pub json_key: &'static str,
    /// The members that clinfo knows, in clinfo's order: each one's value, and its word in human
    /// output.
    pub members: &'static [(u64, &'static str)],
}

/// The C names that clinfo spells differently from OpenCL's headers. Each pair is the headers'
/// name, then clinfo's.
const RAW_SPELLINGS: [(&str, &str); 8] = [
    ("CL_EGL_DISPLAY_KHR", "CL_EGL_DISPALY_KHR"),
    ("CL_DEVICE_PARTITION_BY_NAMES_EXT", "CL_DEVICE_PARTITION_BY_NAMES_INTEL_EXT"),
    ("CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT", "CL_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT"),
    ("CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT", "CL_GLOBAL_FP_ATOMIC_ADD_EXT"),
    ("CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT", "CL_GLOBAL_FP_ATOMIC_MIN_MAX_EXT"),
    ("CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT", "CL_LOCAL_FP_ATOMIC_LOAD_STORE_EXT"),
    ("CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT", "CL_LOCAL_FP_ATOMIC_ADD_EXT"),
    ("CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT", "CL_LOCAL_FP_ATOMIC_MIN_MAX_EXT"),
];

impl Words {
    /// The value of each member that clinfo knows, with the member's word in this mode.
    pub fn spellings(self, mode: Mode) -> impl Iterator<Item = (u64, &'static str)> {
        self.members.iter().filter_map(move |&(value, human)| {
            let c_name = self.names.c_name(&self.names.key(value))?;
            let raw = RAW_SPELLINGS
                .iter()
                .find(|(in_header, _)| *in_header == c_name)
                .map_or(c_name, |(_, in_clinfo)| in_clinfo);
            Some((value, if mode == Mode::Human { human } else { raw }))
        })
    }

    /// The word for `value` in this mode, or `None` if clinfo does not know the value.
    pub fn word(self, value: u64, mode: Mode) -> Option<&'static str> {
        self.spellings(mode).find(|(listed, _)| *listed == value).map(|(_, word)| word)
    }

    /// The value that `word` stands for, ignoring case. The word may be from either mode. It may
    /// also be any C name in the catalogue, since a later release of clinfo may know more members.
    pub fn value(self, word: &str) -> Option<u64> {
        let mut known = self
            .spellings(Mode::Human)
            .chain(self.spellings(Mode::Raw))
            .chain(self.names.0.iter().map(|member| (member.0, member.2)));
        known.find(|(_, listed)| listed.eq_ignore_ascii_case(word)).map(|(value, _)| value)
    }

    /// The same words, cut down to the first `count` members.
    const fn first(self, count: usize) -> Self {
        Self { members: self.members.split_at(count).0, ..self }
    }
}

/// Builds the [`Words`] for one of the catalogue's types. The arguments are `flags` or `enum`, the
/// type, the JSON key, and a list of `MEMBER: "word in human output"`.
macro_rules! words {
    (flags $ty:ident, $json_key:literal, [$($bit:ident: $word:literal),* $(,)?]) => {
        Words { names: $ty::NAMES, json_key: $json_key, members: &[$(($ty::$bit.bits(), $word)),*] }
    };
    (enum $ty:ident, $json_key:literal, [$($value:ident: $word:literal),* $(,)?]) => {
        Words { names: $ty::NAMES, json_key: $json_key, members: &[$(($ty::$value.number(), $word)),*] }
    };
}
pub(crate) use words;

/// The flags for half and double precision. clinfo prints the last flag of [`FP`] only for single
/// precision.
pub const FP_WITHOUT_DIVIDE: Words = FP.first(7);

pub const DEVICE_TYPE: Words = words!(flags DeviceType, "type", [
    CUSTOM: "Custom", ACCELERATOR: "Accelerator", GPU: "GPU", CPU: "CPU",
    DEFAULT: "Default",
]);

pub const FP: Words = words!(flags FpConfig, "config", [
    DENORM: "Denormals", INF_NAN: "Infinity and NANs", ROUND_TO_NEAREST: "Round to nearest",
    ROUND_TO_ZERO: "Round to zero", ROUND_TO_INF: "Round to infinity",
    FMA: "IEEE754-2008 fused multiply-add", SOFT_FLOAT: "Support is emulated in software",
    CORRECTLY_ROUNDED_DIVIDE_SQRT: "Correctly-rounded divide and sqrt operations",
]);

pub const QUEUE: Words = words!(flags QueueProperties, "queue_prop", [
    OUT_OF_ORDER_EXEC_MODE_ENABLE: "Out-of-order execution", PROFILING_ENABLE: "Profiling",
]);

pub const EXECUTION: Words = words!(flags ExecCapabilities, "type", [
    KERNEL: "Run OpenCL kernels", NATIVE_KERNEL: "Run native kernels",
]);

pub const SVM: Words = words!(flags SvmCapabilities, "capabilities", [
    COARSE_GRAIN_BUFFER: "Coarse-grained buffer sharing",
    FINE_GRAIN_BUFFER: "Fine-grained buffer sharing", FINE_GRAIN_SYSTEM: "Fine-grained system sharing",
    ATOMICS: "Atomics",
]);

pub const USM: Words = words!(flags UsmCapabilities, "capabilities", [
    ACCESS: "USM access", ATOMIC_ACCESS: "USM atomic access",
    CONCURRENT_ACCESS: "USM concurrent access",
    CONCURRENT_ATOMIC_ACCESS: "USM concurrent atomic access",
]);

pub const ATOMICS: Words = words!(flags AtomicCapabilities, "capabilities", [
    ORDER_RELAXED: "relaxed", ORDER_ACQ_REL: "acquire/release",
    ORDER_SEQ_CST: "sequentially-consistent", SCOPE_WORK_ITEM: "work-item scope",
    SCOPE_WORK_GROUP: "work-group scope", SCOPE_DEVICE: "device scope",
    SCOPE_ALL_DEVICES: "all-devices scope",
]);

pub const FP_ATOMICS: Words = words!(flags FpAtomicCapabilities, "config", [
    GLOBAL_FP_ATOMIC_LOAD_STORE: "Global Load/Store", GLOBAL_FP_ATOMIC_ADD: "Global Add",
    GLOBAL_FP_ATOMIC_MIN_MAX: "Global Min/Max", LOCAL_FP_ATOMIC_LOAD_STORE: "Local Load/Store",
    LOCAL_FP_ATOMIC_ADD: "Local Add", LOCAL_FP_ATOMIC_MIN_MAX: "Local Min/Max",
]);

pub const ENQUEUE: Words = words!(flags EnqueueCapabilities, "capabilities", [
    SUPPORTED: "supported", REPLACEABLE_DEFAULT: "replaceable default queue",
]);

pub const COMMAND_BUFFER: Words = words!(flags CommandBufferCapabilities, "capabilities", [
    KERNEL_PRINTF: "kernel printf", DEVICE_SIDE_ENQUEUE: "device side enqueue",
    SIMULTANEOUS_USE: "simultaneous use", OUT_OF_ORDER: "out of order",
]);

pub const MUTABLE_DISPATCH: Words = words!(flags MutableDispatchFields, "capabilities", [
    GLOBAL_OFFSET: "Global Offset", GLOBAL_SIZE: "Local Offset", LOCAL_SIZE: "Local Size",
    ARGUMENTS: "Arguments", EXEC_INFO: "Exec Info",
]);

pub const AFFINITY: Words = words!(flags AffinityDomain, "domain", [
    NUMA: "NUMA", L4_CACHE: "L4 cache", L3_CACHE: "L3 cache", L2_CACHE: "L2 cache",
    L1_CACHE: "L1 cache", NEXT_PARTITIONABLE: "next partitionable",
]);

pub const TERMINATE: Words = words!(flags TerminateCapability, "terminate", [
    CONTEXT: "Context",
]);

pub const ARM_TERMINATION: Words = words!(flags ControlledTerminationArm, "terminate", [
    SUCCESS: "Controlled Success", FAILURE: "Controlled Failurure", QUERY: "Query",
]);

pub const ARM_SCHEDULING: Words = words!(flags SchedulingControlsArm, "scheduling controls", [
    KERNEL_BATCHING: "Kernel batching", WORKGROUP_BATCH_SIZE: "Work-group batch size",
    WORKGROUP_BATCH_SIZE_MODIFIER: "Work-group batch size modifier", DEFERRED_FLUSH: "Deferred flush",
    REGISTER_ALLOCATION: "Register allocation", WARP_THROTTLING: "Warp throttling",
    COMPUTE_UNIT_BATCH_QUEUE_SIZE: "Compute unit batch queue size", COMPUTE_UNIT_LIMIT: "Compute unit limit",
]);

pub const INTEL_FEATURES: Words = words!(flags FeatureCapabilitiesIntel, "features_intel", [
    DP4A: "DP4A", DPAS: "DPAS",
]);

pub const INTEL_QUEUE: Words = words!(flags QueueCapabilitiesIntel, "capabilities", [
    CREATE_SINGLE_QUEUE_EVENTS: "create single-queue events",
    CREATE_CROSS_QUEUE_EVENTS: "create cross-queue events",
    SINGLE_QUEUE_EVENT_WAIT_LIST: "single-queue wait list",
    CROSS_QUEUE_EVENT_WAIT_LIST: "cross-queue wait list", TRANSFER_BUFFER: "transfer buffer",
    TRANSFER_BUFFER_RECT: "transfer buffer rect", MAP_BUFFER: "map buffer",
    FILL_BUFFER: "fill buffer", TRANSFER_IMAGE: "transfer image", MAP_IMAGE: "map image",
    FILL_IMAGE: "fill image", TRANSFER_BUFFER_IMAGE: "transfer buffer to image",
    TRANSFER_IMAGE_BUFFER: "transfer image to buffer", MARKER: "marker enqueue",
    BARRIER: "barrier enqueue", KERNEL: "kernel enqueue",
]);

pub const CACHE_TYPE: Words = words!(enum MemCacheType, "", [
    None: "None", ReadOnlyCache: "Read-Only", ReadWriteCache: "Read/Write",
]);

pub const LOCAL_TYPE: Words = words!(enum LocalMemType, "", [
    None: "None", Local: "Local", Global: "Global",
]);

pub const PARTITION: Words = words!(enum PartitionProperty, "", [
    Equally: "equally", ByCounts: "by counts", ByAffinityDomain: "by affinity domain",
    ByNames: "by names (Intel)",
]);

pub const FISSION: Words = words!(enum FissionProperty, "", [
    Equally: "equally", ByCounts: "by counts", ByAffinityDomain: "by affinity domain",
    ByNames: "by names (Intel)",
]);

pub const FISSION_AFFINITY: Words = words!(enum FissionProperty, "", [
    Numa: "NUMA", L4Cache: "L4 cache", L3Cache: "L3 cache", L2Cache: "L2 cache",
    L1Cache: "L1 cache", NextFissionable: "next fissionable",
]);

pub const MEMORY_HANDLES: Words = words!(enum MemoryHandleType, "", [
    OpaqueFd: "Opaque FD", OpaqueWin32: "Opaqe Win32", OpaqueWin32Kmt: "Opaque Win32 KMT",
    D3d11Texture: "D3D11 Texture", D3d11TextureKmt: "D3D11 Texture KMT",
    D3d12Heap: "D3D12 Heap", D3d12Resource: "D3D12 Resource", DmaBuf: "DMA buffer",
]);

pub const SEMAPHORES: Words = words!(enum SemaphoreType, "", [
    Binary: "Binary",
]);

pub const SEMAPHORE_HANDLES: Words = words!(enum SemaphoreHandleType, "", [
    OpaqueFd: "Opaque FD", OpaqueWin32: "Opaque Win32", OpaqueWin32Kmt: "Opaque Win32 KMT",
    SyncFd: "Sync FD", D3d12Fence: "D3D12 Fence",
]);

pub const INTEROPS: Words = words!(enum Interop, "", [
    GlContext: "GL", EglDisplay: "EGL", GlxDisplay: "GLX", WglHdc: "WGL",
    CglSharegroup: "CGL", ContextAdapterD3d9: "D3D9 (KHR)",
    ContextAdapterD3d9ex: "D3D9Ex (KHR)", ContextAdapterDxva: "DXVA (KHR)",
    ContextD3d10Device: "D3D10", ContextD3d11Device: "D3D11",
    ContextD3d9Device: "D3D9 (INTEL)", ContextD3d9exDevice: "D3D9Ex (INTEL)",
    ContextDxvaDevice: "DXVA (INTEL)", ContextVaApiDisplay: "VA-API",
]);
