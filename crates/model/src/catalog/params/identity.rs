//! The device parameters that identify a device, such as its name, vendor and version.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    NAME: Text = param(0x102B, "name", "CL_DEVICE_NAME", Text).since(1, 0)
        .about("Device name", "What the driver calls the device. AMD gives the chip's code name here, such as gfx1100.");
    BOARD_NAME_AMD: Text = param(0x4038, "board_name_amd", "CL_DEVICE_BOARD_NAME_AMD", Text).with(&["cl_amd_device_attribute_query"])
        .about("Board name (AMD)", "The name that the card is sold under, where the device name is only the chip's.");
    VENDOR: Text = param(0x102C, "vendor", "CL_DEVICE_VENDOR", Text).since(1, 0)
        .about("Device vendor", "Who made the device, in the driver's words.");
    VENDOR_ID: Number = param(0x1001, "vendor_id", "CL_DEVICE_VENDOR_ID", One(Unsigned(U32))).since(1, 0).hexadecimal()
        .about("Device vendor ID", "The maker's PCI vendor number, or one that Khronos assigned from 0x10000 up. Some drivers invent one.");
    TYPE: DeviceType = param(0x1000, "type", "CL_DEVICE_TYPE").since(1, 0)
        .about("Device type", "Whether the device counts as a GPU, a CPU or an accelerator when a program asks for one. Emulators may claim several.");
    VERSION: Text = param(0x102F, "version", "CL_DEVICE_VERSION", Text).since(1, 0)
        .about("Device version", "The OpenCL version that the device supports, then the vendor's own text. In 3.0 most features of 2.x are optional.");
    NUMERIC_VERSION: Version = param(0x105E, "numeric_version", "CL_DEVICE_NUMERIC_VERSION", One(Version))
        .since(3, 0).with(&["cl_khr_extended_versioning"]).alias("CL_DEVICE_NUMERIC_VERSION_KHR")
        .about("Device numeric version", "The device's OpenCL version as a number that programs can compare.");
    DRIVER_VERSION: Text = param(0x102D, "driver_version", "CL_DRIVER_VERSION", Text).since(1, 0)
        .about("Driver version", "The version of the vendor's software, in the vendor's own numbering. Quote it in bug reports.");
    DRIVER_VERSION_INTEL: Number = param(0x10010, "driver_version_intel", "CL_DEVICE_DRIVER_VERSION_INTEL", One(Unsigned(U32)))
        .about("Driver interface (Intel)", "An internal number by which Intel's own tools recognise the driver's generation.");
    PROFILE: Text = param(0x102E, "profile", "CL_DEVICE_PROFILE", Text).since(1, 0)
        .about("Device profile", "FULL_PROFILE, or EMBEDDED_PROFILE where 64-bit integers and some precision are optional.");
    LATEST_CONFORMANCE_VERSION_PASSED: Text = param(0x1072, "latest_conformance_version_passed", "CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED", Text)
        .since(3, 0)
        .about("Conformance passed", "The dated release of Khronos's test suite that this driver last passed.");
    AVAILABLE: Bool = param(0x1027, "available", "CL_DEVICE_AVAILABLE", One(Bool)).since(1, 0)
        .about("Device available", "Whether the device can take work now.");
    PLATFORM: PlatformHandle = param(0x1031, "platform", "CL_DEVICE_PLATFORM").since(1, 0)
        .about("Platform", "The index of the platform that the device belongs to.");
    UUID: Text = param(0x106A, "uuid", "CL_DEVICE_UUID", One(Uuid))
        .since(3, 1).with(&["cl_khr_device_uuid"]).alias("CL_DEVICE_UUID_KHR")
        .about("Device UUID", "Identifies this piece of hardware across processes and APIs, so it matches what Vulkan or nvidia-smi shows.");
    DRIVER_UUID: Text = param(0x106B, "driver_uuid", "CL_DRIVER_UUID", One(Uuid))
        .since(3, 1).with(&["cl_khr_device_uuid"]).alias("CL_DRIVER_UUID_KHR")
        .about("Driver UUID", "Identifies the driver build. Two APIs can share memory when theirs match.");
    LUID_VALID: Bool = param(0x106C, "luid_valid", "CL_DEVICE_LUID_VALID", One(Bool))
        .since(3, 1).with(&["cl_khr_device_uuid"]).alias("CL_DEVICE_LUID_VALID_KHR")
        .about("Has a LUID", "Whether Windows has given the device a locally unique identifier. False on other systems.");
    LUID: Text = param(0x106D, "luid", "CL_DEVICE_LUID", One(Luid))
        .since(3, 1).with(&["cl_khr_device_uuid"]).alias("CL_DEVICE_LUID_KHR").valid_if(LUID_VALID)
        .about("Device LUID", "The Windows identifier that matches this device to a Direct3D adapter, until the next restart.");
    NODE_MASK: Number = param(0x106E, "node_mask", "CL_DEVICE_NODE_MASK", One(Unsigned(U32)))
        .since(3, 1).with(&["cl_khr_device_uuid"]).alias("CL_DEVICE_NODE_MASK_KHR").valid_if(LUID_VALID).hexadecimal()
        .about("Node mask", "The bit that stands for this device in a linked Direct3D 12 adapter.");
}
