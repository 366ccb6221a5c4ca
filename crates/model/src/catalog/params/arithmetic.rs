//! The device parameters for floating-point types and integer dot products.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    HALF_FP_CONFIG: FpConfig = param(0x1033, "half_fp_config", "CL_DEVICE_HALF_FP_CONFIG").with(&["cl_khr_fp16"])
        .about("Half precision", "The rounding modes and special values of 16-bit floating point.");
    SINGLE_FP_CONFIG: FpConfig = param(0x101B, "single_fp_config", "CL_DEVICE_SINGLE_FP_CONFIG").since(1, 0)
        .about("Single precision", "The rounding modes and special values of float. Without denorm, tiny values become zero.");
    DOUBLE_FP_CONFIG: FpConfig = param(0x1032, "double_fp_config", "CL_DEVICE_DOUBLE_FP_CONFIG")
        .since(1, 2).with(&["cl_khr_fp64", "cl_amd_fp64", "cl_APPLE_fp64_basic_ops"])
        .about("Double precision", "The rounding modes and special values of double. An empty list means that the device has no double.");
    INTEGER_DOT_PRODUCT_CAPABILITIES: DotProductCapabilities = param(0x1073, "integer_dot_product_capabilities", "CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES")
        .since(3, 1).with(&["cl_khr_integer_dot_product"]).alias("CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR")
        .about("Integer dot products", "Which forms of 8-bit vector the built-in dot product takes, as used in neural networks.");
    INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT: DotProductAcceleration = param(0x1074, "integer_dot_product_acceleration_properties_8bit", "CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT")
        .since(3, 1).with(&["cl_khr_integer_dot_product"]).alias("CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR").revision(2, 0, 0)
        .about("Fast dot products, 8-bit", "Which dot products of 8-bit vectors are faster than writing them out.");
    INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4X8BIT_PACKED: DotProductAcceleration = param(0x1075, "integer_dot_product_acceleration_properties_4x8bit_packed", "CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED")
        .since(3, 1).with(&["cl_khr_integer_dot_product"]).alias("CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR").revision(2, 0, 0)
        .about("Fast dot products, packed", "Which dot products of four bytes packed in an integer are faster than writing them out.");
}
