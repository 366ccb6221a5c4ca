//! The glossary's entries for OpenCL extensions that let a kernel's threads (*work-items*)
//! cooperate within a work-group, or within a smaller sub-group.
//!
//! Each row is `(name, meaning)`. `clprobe explain` prints the meaning.

#[rustfmt::skip]
pub const MEANINGS: &[(&str, &str)] = &[
    ("cl_khr_subgroups", "A work-group is divided into sub-groups, like CUDA's warps, whose work-items can share values without local memory."),
    ("cl_khr_subgroup_ballot", "The work-items of a sub-group can each give one bit, and all get the resulting mask."),
    ("cl_khr_subgroup_clustered_reduce", "Sums and other reductions can run over equal slices of a sub-group."),
    ("cl_khr_subgroup_extended_types", "Sub-group functions also take 8-bit and 16-bit integers, and a broadcast also takes vectors."),
    ("cl_khr_subgroup_named_barrier", "Some of a work-group's sub-groups can wait for each other while the rest carry on."),
    ("cl_khr_subgroup_non_uniform_arithmetic", "Reductions and scans work even when only some of a sub-group's work-items reach them."),
    ("cl_khr_subgroup_non_uniform_vote", "The work-items of a sub-group that reach a point can elect one of them, or test a condition across all of them."),
    ("cl_khr_subgroup_rotate", "Each work-item can pass a value a fixed number of places around its sub-group, as around a ring."),
    ("cl_khr_subgroup_shuffle", "A work-item can read a value from any other in its sub-group, chosen by index."),
    ("cl_khr_subgroup_shuffle_relative", "A work-item can read a value from the one that is some places above or below it in its sub-group."),
    ("cl_khr_work_group_uniform_arithmetic", "Reductions and scans over a work-group can also multiply, and apply bitwise and logical operators."),
    ("cl_arm_non_uniform_work_group_size", "On OpenCL 1.2, the size of a launch need not be a multiple of its work-group size."),
    ("cl_img_swap_ops", "Kernels on PowerVR can swap values between neighbouring work-items."),
    ("cl_intel_required_subgroup_size", "A kernel can demand one of the sub-group sizes that the device lists, instead of leaving the choice to the compiler."),
    ("cl_intel_split_work_group_barrier", "A barrier can be split into arriving and waiting, so that a work-item does other work in between."),
    ("cl_intel_subgroups", "Intel's sub-groups, which add shuffles and reading or writing a block of memory together."),
    ("cl_intel_subgroups_char", "Intel's sub-group functions also take 8-bit integers."),
    ("cl_intel_subgroups_short", "Intel's sub-group functions also take 16-bit integers."),
    ("cl_intel_subgroups_long", "Intel's sub-group block reads and writes also take 64-bit integers."),
    ("cl_intel_subgroup_2d_block_io", "A sub-group can read, write or prefetch a rectangular tile of a matrix in one operation."),
    ("cl_intel_subgroup_buffer_prefetch", "A sub-group can have a block of a buffer brought into the cache before it is needed."),
    ("cl_intel_subgroup_local_block_io", "Intel's sub-group block reads and writes also work on local memory."),
    ("cl_intel_subgroup_matrix_multiply_accumulate", "A sub-group can use the matrix engines (XMX) to multiply two small matrices and add a third."),
    ("cl_intel_subgroup_matrix_multiply_accumulate_tf32", "The matrix engines also take tf32, a format with the range of float and the precision of half."),
    ("cl_intel_subgroup_split_matrix_multiply_accumulate", "Two sub-groups can each supply half of one matrix for a product on the matrix engines."),
];
