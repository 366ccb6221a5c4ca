//! The device parameters for atomic operations and memory fences.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    ATOMIC_MEMORY_CAPABILITIES: AtomicCapabilities = param(0x1063, "atomic_memory_capabilities", "CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES")
        .since(3, 0)
        .about("Atomic operations", "The memory orders that atomic operations can have, and among which work-items they hold.");
    ATOMIC_FENCE_CAPABILITIES: AtomicCapabilities = param(0x1064, "atomic_fence_capabilities", "CL_DEVICE_ATOMIC_FENCE_CAPABILITIES")
        .since(3, 0)
        .about("Atomic fences", "The memory orders that fences can have, and among which work-items they hold.");
    HALF_FP_ATOMIC_CAPABILITIES_EXT: FpAtomicCapabilities = param(0x4233, "half_fp_atomic_capabilities_ext", "CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT")
        .with(&["cl_ext_float_atomics"])
        .about("Half atomics", "The atomic operations on 16-bit floating point, in global and in local memory.");
    SINGLE_FP_ATOMIC_CAPABILITIES_EXT: FpAtomicCapabilities = param(0x4231, "single_fp_atomic_capabilities_ext", "CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT")
        .with(&["cl_ext_float_atomics"])
        .about("Float atomics", "The atomic operations on float, in global and in local memory.");
    DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: FpAtomicCapabilities = param(0x4232, "double_fp_atomic_capabilities_ext", "CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT")
        .with(&["cl_ext_float_atomics"])
        .about("Double atomics", "The atomic operations on double, in global and in local memory.");
    PREFERRED_PLATFORM_ATOMIC_ALIGNMENT: Number = param(0x1058, "preferred_platform_atomic_alignment", "CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT", One(Unsigned(U32)))
        .since(2, 0).unit(Unit::Bytes)
        .about("Preferred SVM alignment", "The best alignment for atomics shared with the host; 0 means the type's own size.");
    PREFERRED_GLOBAL_ATOMIC_ALIGNMENT: Number = param(0x1059, "preferred_global_atomic_alignment", "CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT", One(Unsigned(U32)))
        .since(2, 0).unit(Unit::Bytes)
        .about("Preferred global alignment", "The best alignment for atomics in global memory; 0 means the type's own size.");
    PREFERRED_LOCAL_ATOMIC_ALIGNMENT: Number = param(0x105A, "preferred_local_atomic_alignment", "CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT", One(Unsigned(U32)))
        .since(2, 0).unit(Unit::Bytes)
        .about("Preferred local alignment", "The best alignment for atomics in local memory; 0 means the type's own size.");
    MAX_ATOMIC_COUNTERS_EXT: Number = param(0x4032, "max_atomic_counters_ext", "CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT", One(Unsigned(U32)))
        .with(&["cl_ext_atomic_counters_32", "cl_ext_atomic_counters_64"])
        .about("Max atomic counters", "How many fast hardware counters a kernel can use.");
}
