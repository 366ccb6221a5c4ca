//! The device parameters that list extensions, which are named, optional additions to OpenCL.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    EXTENSIONS: Set = param(0x1030, "extensions", "CL_DEVICE_EXTENSIONS", Words(' ')).since(1, 0)
        .about("Device extensions", "The optional features of this device: cl_khr are Khronos's, cl_ext are shared by vendors, and the rest are one vendor's.");
    EXTENSIONS_WITH_VERSION: Set = param(0x1060, "extensions_with_version", "CL_DEVICE_EXTENSIONS_WITH_VERSION", List(shape::NameVersion::ELEMENT))
        .since(3, 0).with(&["cl_khr_extended_versioning"]).alias("CL_DEVICE_EXTENSIONS_WITH_VERSION_KHR")
        .about("Device extension versions", "The device's extensions, each with the revision that is implemented. One below 1.0 may still change.");
}
