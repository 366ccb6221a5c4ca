//! clinfo's words for bits and enum values. Its misspellings are part of the format.

use clprobe_model::catalog::{Names, names};

use super::Mode;

/// The members that clinfo knows, in its order, each with its word for people.
#[derive(Clone, Copy)]
pub struct Words {
    pub names: Names,
    /// The key of the list of names in JSON, for a bitfield.
    pub json_key: &'static str,
    pub members: &'static [(&'static str, &'static str)],
}

/// The C names that clinfo spells in its own way: the header's name, then clinfo's.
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
    /// Each member's value and its word in this mode.
    pub fn spelt(self, mode: Mode) -> impl Iterator<Item = (u64, &'static str)> {
        self.members.iter().filter_map(move |&(key, human)| {
            let c_name = self.names.c_name(key)?;
            let raw = RAW_SPELLINGS
                .iter()
                .find(|(right, _)| *right == c_name)
                .map_or(c_name, |(_, wrong)| wrong);
            Some((self.names.value(key)?, if mode == Mode::Human { human } else { raw }))
        })
    }

    pub fn word(self, value: u64, mode: Mode) -> Option<&'static str> {
        self.spelt(mode).find(|(listed, _)| *listed == value).map(|(_, word)| word)
    }

    /// Takes either mode's word, or the C name of a member that a later clinfo knows.
    pub fn value(self, word: &str) -> Option<u64> {
        let mut spelt = self
            .spelt(Mode::Human)
            .chain(self.spelt(Mode::Raw))
            .chain(self.names.0.iter().map(|member| (member.0, member.2)));
        spelt.find(|(_, listed)| listed.eq_ignore_ascii_case(word)).map(|(value, _)| value)
    }

    const fn first(self, count: usize) -> Self {
        Self { members: self.members.split_at(count).0, ..self }
    }
}

pub const fn words(
    names: Names,
    json_key: &'static str,
    members: &'static [(&'static str, &'static str)],
) -> Words {
    Words { names, json_key, members }
}

pub const FP_WITHOUT_DIVIDE: Words = FP.first(7);

#[rustfmt::skip]
pub const DEVICE_TYPE: Words = words(names::DEVICE_TYPE, "type", &[
    ("custom", "Custom"), ("accelerator", "Accelerator"), ("gpu", "GPU"), ("cpu", "CPU"),
    ("default", "Default"),
]);

#[rustfmt::skip]
pub const FP: Words = words(names::FP_CONFIG, "config", &[
    ("denorm", "Denormals"), ("inf_nan", "Infinity and NANs"), ("round_to_nearest", "Round to nearest"),
    ("round_to_zero", "Round to zero"), ("round_to_inf", "Round to infinity"),
    ("fma", "IEEE754-2008 fused multiply-add"), ("soft_float", "Support is emulated in software"),
    ("correctly_rounded_divide_sqrt", "Correctly-rounded divide and sqrt operations"),
]);

#[rustfmt::skip]
pub const QUEUE: Words = words(names::QUEUE_PROPERTIES, "queue_prop", &[
    ("out_of_order_exec_mode_enable", "Out-of-order execution"), ("profiling_enable", "Profiling"),
]);

#[rustfmt::skip]
pub const EXECUTION: Words = words(names::EXEC_CAPABILITIES, "type", &[
    ("kernel", "Run OpenCL kernels"), ("native_kernel", "Run native kernels"),
]);

#[rustfmt::skip]
pub const SVM: Words = words(names::SVM_CAPABILITIES, "capabilities", &[
    ("coarse_grain_buffer", "Coarse-grained buffer sharing"),
    ("fine_grain_buffer", "Fine-grained buffer sharing"), ("fine_grain_system", "Fine-grained system sharing"),
    ("atomics", "Atomics"),
]);

#[rustfmt::skip]
pub const USM: Words = words(names::USM_CAPABILITIES, "capabilities", &[
    ("access", "USM access"), ("atomic_access", "USM atomic access"),
    ("concurrent_access", "USM concurrent access"),
    ("concurrent_atomic_access", "USM concurrent atomic access"),
]);

#[rustfmt::skip]
pub const ATOMICS: Words = words(names::ATOMIC_CAPABILITIES, "capabilities", &[
    ("order_relaxed", "relaxed"), ("order_acq_rel", "acquire/release"),
    ("order_seq_cst", "sequentially-consistent"), ("scope_work_item", "work-item scope"),
    ("scope_work_group", "work-group scope"), ("scope_device", "device scope"),
    ("scope_all_devices", "all-devices scope"),
]);

#[rustfmt::skip]
pub const FP_ATOMICS: Words = words(names::FP_ATOMIC_CAPABILITIES, "config", &[
    ("global_fp_atomic_load_store", "Global Load/Store"), ("global_fp_atomic_add", "Global Add"),
    ("global_fp_atomic_min_max", "Global Min/Max"), ("local_fp_atomic_load_store", "Local Load/Store"),
    ("local_fp_atomic_add", "Local Add"), ("local_fp_atomic_min_max", "Local Min/Max"),
]);

#[rustfmt::skip]
pub const ENQUEUE: Words = words(names::ENQUEUE_CAPABILITIES, "capabilities", &[
    ("supported", "supported"), ("replaceable_default", "replaceable default queue"),
]);

#[rustfmt::skip]
pub const COMMAND_BUFFER: Words = words(names::COMMAND_BUFFER_CAPABILITIES, "capabilities", &[
    ("kernel_printf", "kernel printf"), ("device_side_enqueue", "device side enqueue"),
    ("simultaneous_use", "simultaneous use"), ("out_of_order", "out of order"),
]);

#[rustfmt::skip]
pub const MUTABLE_DISPATCH: Words = words(names::MUTABLE_DISPATCH_FIELDS, "capabilities", &[
    ("global_offset", "Global Offset"), ("global_size", "Local Offset"), ("local_size", "Local Size"),
    ("arguments", "Arguments"), ("exec_info", "Exec Info"),
]);

#[rustfmt::skip]
pub const AFFINITY: Words = words(names::AFFINITY_DOMAIN, "domain", &[
    ("numa", "NUMA"), ("l4_cache", "L4 cache"), ("l3_cache", "L3 cache"), ("l2_cache", "L2 cache"),
    ("l1_cache", "L1 cache"), ("next_partitionable", "next partitionable"),
]);

#[rustfmt::skip]
pub const TERMINATE: Words = words(names::TERMINATE_CAPABILITY, "terminate", &[
    ("context", "Context"),
]);

#[rustfmt::skip]
pub const ARM_TERMINATION: Words = words(names::CONTROLLED_TERMINATION_CAPABILITIES, "terminate", &[
    ("success", "Controlled Success"), ("failure", "Controlled Failurure"), ("query", "Query"),
]);

#[rustfmt::skip]
pub const ARM_SCHEDULING: Words = words(names::SCHEDULING_ARM, "scheduling controls", &[
    ("kernel_batching", "Kernel batching"), ("workgroup_batch_size", "Work-group batch size"),
    ("workgroup_batch_size_modifier", "Work-group batch size modifier"), ("deferred_flush", "Deferred flush"),
    ("register_allocation", "Register allocation"), ("warp_throttling", "Warp throttling"),
    ("compute_unit_batch_queue_size", "Compute unit batch queue size"), ("compute_unit_limit", "Compute unit limit"),
]);

#[rustfmt::skip]
pub const INTEL_FEATURES: Words = words(names::FEATURE_CAPABILITIES, "features_intel", &[
    ("dp4a", "DP4A"), ("dpas", "DPAS"),
]);

#[rustfmt::skip]
pub const INTEL_QUEUE: Words = words(names::QUEUE_CAPABILITIES, "capabilities", &[
    ("create_single_queue_events", "create single-queue events"),
    ("create_cross_queue_events", "create cross-queue events"),
    ("single_queue_event_wait_list", "single-queue wait list"),
    ("cross_queue_event_wait_list", "cross-queue wait list"), ("transfer_buffer", "transfer buffer"),
    ("transfer_buffer_rect", "transfer buffer rect"), ("map_buffer", "map buffer"),
    ("fill_buffer", "fill buffer"), ("transfer_image", "transfer image"), ("map_image", "map image"),
    ("fill_image", "fill image"), ("transfer_buffer_image", "transfer buffer to image"),
    ("transfer_image_buffer", "transfer image to buffer"), ("marker", "marker enqueue"),
    ("barrier", "barrier enqueue"), ("kernel", "kernel enqueue"),
]);

#[rustfmt::skip]
pub const CACHE_TYPE: Words = words(names::MEM_CACHE_TYPE, "", &[
    ("none", "None"), ("read_only_cache", "Read-Only"), ("read_write_cache", "Read/Write"),
]);

#[rustfmt::skip]
pub const LOCAL_TYPE: Words = words(names::LOCAL_MEM_TYPE, "", &[
    ("none", "None"), ("local", "Local"), ("global", "Global"),
]);

#[rustfmt::skip]
pub const PARTITION: Words = words(names::PARTITION_PROPERTY, "", &[
    ("equally", "equally"), ("by_counts", "by counts"), ("by_affinity_domain", "by affinity domain"),
    ("by_names", "by names (Intel)"),
]);

#[rustfmt::skip]
pub const FISSION: Words = words(names::FISSION_PROPERTY, "", &[
    ("equally", "equally"), ("by_counts", "by counts"), ("by_affinity_domain", "by affinity domain"),
    ("by_names", "by names (Intel)"),
]);

#[rustfmt::skip]
pub const FISSION_AFFINITY: Words = words(names::FISSION_PROPERTY, "", &[
    ("numa", "NUMA"), ("l4_cache", "L4 cache"), ("l3_cache", "L3 cache"), ("l2_cache", "L2 cache"),
    ("l1_cache", "L1 cache"), ("next_fissionable", "next fissionable"),
]);

#[rustfmt::skip]
pub const MEMORY_HANDLES: Words = words(names::EXTERNAL_MEMORY_HANDLE_TYPE, "", &[
    ("opaque_fd", "Opaque FD"), ("opaque_win32", "Opaqe Win32"), ("opaque_win32_kmt", "Opaque Win32 KMT"),
    ("d3d11_texture", "D3D11 Texture"), ("d3d11_texture_kmt", "D3D11 Texture KMT"),
    ("d3d12_heap", "D3D12 Heap"), ("d3d12_resource", "D3D12 Resource"), ("dma_buf", "DMA buffer"),
]);

#[rustfmt::skip]
pub const SEMAPHORES: Words = words(names::SEMAPHORE_TYPE, "", &[
    ("binary", "Binary"),
]);

#[rustfmt::skip]
pub const SEMAPHORE_HANDLES: Words = words(names::EXTERNAL_SEMAPHORE_HANDLE_TYPE, "", &[
    ("opaque_fd", "Opaque FD"), ("opaque_win32", "Opaque Win32"), ("opaque_win32_kmt", "Opaque Win32 KMT"),
    ("sync_fd", "Sync FD"), ("d3d12_fence", "D3D12 Fence"),
]);

#[rustfmt::skip]
pub const INTEROPS: Words = words(names::SIMULTANEOUS_INTEROPS, "", &[
    ("gl_context", "GL"), ("egl_display", "EGL"), ("glx_display", "GLX"), ("wgl_hdc", "WGL"),
    ("cgl_sharegroup", "CGL"), ("context_adapter_d3d9", "D3D9 (KHR)"),
    ("context_adapter_d3d9ex", "D3D9Ex (KHR)"), ("context_adapter_dxva", "DXVA (KHR)"),
    ("context_d3d10_device", "D3D10"), ("context_d3d11_device", "D3D11"),
    ("context_d3d9_device", "D3D9 (INTEL)"), ("context_d3d9ex_device", "D3D9Ex (INTEL)"),
    ("context_dxva_device", "DXVA (INTEL)"), ("context_va_api_display", "VA-API"),
]);
