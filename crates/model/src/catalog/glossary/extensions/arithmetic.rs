//! The glossary's entries for OpenCL extensions that add number types, and operations on them.
//!
//! Each row is `(name, meaning)`. `clprobe explain` prints the meaning.

#[rustfmt::skip]
pub const MEANINGS: &[(&str, &str)] = &[
    ("cl_khr_fp16", "Kernels can compute with half, the 16-bit floating-point type. Without it they can only load and store such values."),
    ("cl_khr_fp64", "Kernels can compute with double, the 64-bit floating-point type. Most consumer GPUs that have it run it many times slower than float."),
    ("cl_amd_fp64", "AMD's early form of double, with fewer built-in functions and rounding guarantees than cl_khr_fp64."),
    ("cl_APPLE_fp64_basic_ops", "Kernels can do basic arithmetic on double, without the rest of cl_khr_fp64."),
    ("cles_khr_int64", "A device of the embedded profile has the 64-bit integer types, which every full-profile device has."),
    ("cl_khr_select_fprounding_mode", "A pragma chooses how the floating-point operations after it are rounded. It has been deprecated since OpenCL 1.1."),
    ("cl_khr_extended_bit_ops", "Kernels have functions that insert a field of bits, extract one, and reverse an integer's bits."),
    ("cl_khr_integer_dot_product", "Kernels have dot products of four 8-bit integers, which quantised neural networks are built on."),
    ("cl_arm_integer_dot_product", "The family of Arm's dot products of small integers. A device lists the members that it has, such as cl_arm_integer_dot_product_int8."),
    ("cl_arm_integer_dot_product_int8", "Kernels on Mali have a dot product of four 8-bit integers."),
    ("cl_arm_integer_dot_product_accumulate_int8", "Kernels on Mali can add a dot product of four 8-bit integers to a running sum in one step."),
    ("cl_arm_integer_dot_product_accumulate_int16", "Kernels on Mali can add a dot product of two 16-bit integers to a running sum in one step."),
    ("cl_arm_integer_dot_product_accumulate_saturate_int8", "Kernels on Mali can add a dot product of 8-bit integers to a sum that stops at its limit instead of overflowing."),
    ("cl_amd_media_ops", "Kernels can use AMD's instructions for video work, such as packing bytes and summing absolute differences."),
    ("cl_amd_media_ops2", "Kernels can use more of AMD's video instructions, such as bit fields and the median of three values."),
    ("cl_amd_popcnt", "Kernels can count the set bits of an integer, as popcount has done since OpenCL 1.2."),
    ("cl_amd_vec3", "Kernels have vectors of three elements, as every device has had since OpenCL 1.1."),
    ("cl_intel_bfloat16_conversions", "Kernels can convert between float and bfloat16, a 16-bit format that keeps float's range and gives up precision."),
    ("cl_img_bitwise_ops", "Kernels on PowerVR can interleave the bits of two integers in one step."),
    ("cl_img_matrix_multiply", "Kernels on PowerVR can use the hardware's instructions for multiplying small matrices."),
];
