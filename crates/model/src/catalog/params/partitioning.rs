//! The device parameters for splitting a device into smaller *sub-devices*.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    PARTITION_MAX_SUB_DEVICES: Number = param(0x1043, "partition_max_sub_devices", "CL_DEVICE_PARTITION_MAX_SUB_DEVICES", One(Unsigned(U32))).since(1, 2)
        .about("Max sub-devices", "How many smaller devices this one can be split into. Most GPUs cannot be split.");
    PARTITION_PROPERTIES: [PartitionProperty] = param(0x1044, "partition_properties", "CL_DEVICE_PARTITION_PROPERTIES").zero_terminated()
        .since(1, 2)
        .about("Partition schemes", "The ways in which the device can be split into sub-devices.");
    PARTITION_AFFINITY_DOMAIN: AffinityDomain = param(0x1045, "partition_affinity_domain", "CL_DEVICE_PARTITION_AFFINITY_DOMAIN")
        .since(1, 2)
        .about("Affinity domains", "The caches or NUMA nodes along which the device can be split.");
    PARTITION_TYPE: [PartitionProperty] = param(0x1046, "partition_type", "CL_DEVICE_PARTITION_TYPE").zero_terminated()
        .since(1, 2)
        .about("Partitioned by", "How this sub-device was split off. Empty for a whole device.");
    PARENT_DEVICE: DeviceHandle = param(0x1042, "parent_device", "CL_DEVICE_PARENT_DEVICE").since(1, 2)
        .about("Parent device", "The device that this one was split from. A whole device has none.");
    REFERENCE_COUNT: Number = param(0x1047, "reference_count", "CL_DEVICE_REFERENCE_COUNT", One(Unsigned(U32))).since(1, 2).reading()
        .about("Reference count", "How many holders a sub-device has. Always 1 for a whole device.");
    PARTITION_TYPES_EXT: [FissionProperty] = param(0x4055, "partition_types_ext", "CL_DEVICE_PARTITION_TYPES_EXT").zero_terminated()
        .with(&["cl_ext_device_fission"])
        .about("Partition schemes (EXT)", "The ways to split the device under the extension that came before OpenCL 1.2.");
    AFFINITY_DOMAINS_EXT: [FissionProperty] = param(0x4056, "affinity_domains_ext", "CL_DEVICE_AFFINITY_DOMAINS_EXT").zero_terminated()
        .with(&["cl_ext_device_fission"])
        .about("Affinity domains (EXT)", "The caches or NUMA nodes along which that extension can split the device.");
    PARTITION_STYLE_EXT: [FissionProperty] = param(0x4058, "partition_style_ext", "CL_DEVICE_PARTITION_STYLE_EXT").zero_terminated()
        .with(&["cl_ext_device_fission"])
        .about("Partitioned by (EXT)", "How that extension split this sub-device off. Empty for a whole device.");
    PARENT_DEVICE_EXT: DeviceHandle = param(0x4054, "parent_device_ext", "CL_DEVICE_PARENT_DEVICE_EXT")
        .with(&["cl_ext_device_fission"])
        .about("Parent device (EXT)", "The device that this one was split from under that extension.");
    REFERENCE_COUNT_EXT: Number = param(0x4057, "reference_count_ext", "CL_DEVICE_REFERENCE_COUNT_EXT", One(Unsigned(U32)))
        .with(&["cl_ext_device_fission"]).reading()
        .about("Reference count (EXT)", "How many holders a sub-device of that extension has.");
}
