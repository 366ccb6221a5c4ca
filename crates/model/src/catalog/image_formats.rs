//! The names of the two halves of an OpenCL image format.
//!
//! An *image* is OpenCL's word for a texture. Its *channel order* says which channels a pixel has,
//! and its *data type* says how each channel is stored. Each row is `(value, JSON key, C name)`.

use super::Names;

pub const CHANNEL_ORDER: Names = Names(&[
    (0x10B0, "r", "CL_R"),
    (0x10B1, "a", "CL_A"),
    (0x10B2, "rg", "CL_RG"),
    (0x10B3, "ra", "CL_RA"),
    (0x10B4, "rgb", "CL_RGB"),
    (0x10B5, "rgba", "CL_RGBA"),
    (0x10B6, "bgra", "CL_BGRA"),
    (0x10B7, "argb", "CL_ARGB"),
    (0x10B8, "intensity", "CL_INTENSITY"),
    (0x10B9, "luminance", "CL_LUMINANCE"),
    (0x10BA, "rx", "CL_Rx"),
    (0x10BB, "rgx", "CL_RGx"),
    (0x10BC, "rgbx", "CL_RGBx"),
    (0x10BD, "depth", "CL_DEPTH"),
    (0x10BE, "depth_stencil", "CL_DEPTH_STENCIL"),
    (0x10BF, "srgb", "CL_sRGB"),
    (0x10C0, "srgbx", "CL_sRGBx"),
    (0x10C1, "srgba", "CL_sRGBA"),
    (0x10C2, "sbgra", "CL_sBGRA"),
    (0x10C3, "abgr", "CL_ABGR"),
    (0x4076, "yuyv", "CL_YUYV_INTEL"),
    (0x4077, "uyvy", "CL_UYVY_INTEL"),
    (0x4078, "yvyu", "CL_YVYU_INTEL"),
    (0x4079, "vyuy", "CL_VYUY_INTEL"),
    (0x40D0, "nv21", "CL_NV21_IMG"),
    (0x40D1, "yv12", "CL_YV12_IMG"),
    (0x410E, "nv12", "CL_NV12_INTEL"),
]);

pub const DATA_TYPE: Names = Names(&[
    (0x10D0, "snorm_int8", "CL_SNORM_INT8"),
    (0x10D1, "snorm_int16", "CL_SNORM_INT16"),
    (0x10D2, "unorm_int8", "CL_UNORM_INT8"),
    (0x10D3, "unorm_int16", "CL_UNORM_INT16"),
    (0x10D4, "unorm_short_565", "CL_UNORM_SHORT_565"),
    (0x10D5, "unorm_short_555", "CL_UNORM_SHORT_555"),
    (0x10D6, "unorm_int_101010", "CL_UNORM_INT_101010"),
    (0x10D7, "signed_int8", "CL_SIGNED_INT8"),
    (0x10D8, "signed_int16", "CL_SIGNED_INT16"),
    (0x10D9, "signed_int32", "CL_SIGNED_INT32"),
    (0x10DA, "unsigned_int8", "CL_UNSIGNED_INT8"),
    (0x10DB, "unsigned_int16", "CL_UNSIGNED_INT16"),
    (0x10DC, "unsigned_int32", "CL_UNSIGNED_INT32"),
    (0x10DD, "half_float", "CL_HALF_FLOAT"),
    (0x10DE, "float", "CL_FLOAT"),
    (0x10DF, "unorm_int24", "CL_UNORM_INT24"),
    (0x10E0, "unorm_int_101010_2", "CL_UNORM_INT_101010_2"),
    (0x10E3, "unsigned_int_raw10", "CL_UNSIGNED_INT_RAW10_EXT"),
    (0x10E4, "unsigned_int_raw12", "CL_UNSIGNED_INT_RAW12_EXT"),
    (0x10E5, "unorm_int_2_101010", "CL_UNORM_INT_2_101010_EXT"),
]);
