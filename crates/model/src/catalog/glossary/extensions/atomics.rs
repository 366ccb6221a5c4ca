//! The glossary's entries for OpenCL extensions that add atomic operations.
//!
//! Each row is `(name, meaning)`. `clprobe explain` prints the meaning.

#[rustfmt::skip]
pub const MEANINGS: &[(&str, &str)] = &[
    ("cl_khr_global_int32_base_atomics", "Work-items can safely add to, subtract from and exchange the same 32-bit integer in global memory."),
    ("cl_khr_global_int32_extended_atomics", "Work-items can safely apply min, max, and, or and xor to the same 32-bit integer in global memory."),
    ("cl_khr_local_int32_base_atomics", "Work-items can safely add to, subtract from and exchange the same 32-bit integer in local memory."),
    ("cl_khr_local_int32_extended_atomics", "Work-items can safely apply min, max, and, or and xor to the same 32-bit integer in local memory."),
    ("cl_khr_int64_base_atomics", "Work-items can safely add to, subtract from and exchange the same 64-bit integer."),
    ("cl_khr_int64_extended_atomics", "Work-items can safely apply min, max, and, or and xor to the same 64-bit integer."),
    ("cl_ext_float_atomics", "Some atomic operations work on floating-point values. The device says which ones separately for half, float and double."),
    ("cl_ext_atomic_counters_32", "Kernels can take 32-bit counters as arguments, which count up or down faster than an atomic in memory does."),
    ("cl_ext_atomic_counters_64", "Kernels can take 64-bit counters as arguments, which count up or down faster than an atomic in memory does."),
];
