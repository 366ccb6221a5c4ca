//! The glossary's entries for OpenCL extensions that find, identify and manage platforms and
//! devices.
//!
//! Each row is `(name, meaning)`. `clprobe explain` prints the meaning.

#[rustfmt::skip]
pub const MEANINGS: &[(&str, &str)] = &[
    ("cl_khr_icd", "The driver can be loaded by the OpenCL loader, beside those of other vendors."),
    ("cl_khr_icd_unloadable", "The driver can tell the loader whether it is safe to unload."),
    ("cl_khr_device_uuid", "The device and its driver have identifiers by which a program can find the same hardware in Vulkan or CUDA."),
    ("cl_khr_extended_versioning", "Versions are also given as numbers, and each extension has one, as on every OpenCL 3.0 device."),
    ("cl_khr_pci_bus_info", "The device says where it sits on the PCI bus, which tells two cards of one model apart."),
    ("cl_loader_info", "The loader itself can be asked for its name, vendor and version."),
    ("cl_loader_layers", "The loader can pass every call through layers, which are libraries that trace, check or change it."),
    ("cl_APPLE_ContextLoggingFunctions", "Apple provides ready-made callbacks that send a context's errors to the terminal or to the system's log."),
    ("cl_APPLE_SetMemObjectDestructor", "A program can be called back when a buffer is destroyed, as OpenCL 1.1 also allows."),
    ("cl_altera_device_temperature", "An FPGA board reports the temperature of its chip."),
    ("cl_altera_live_object_tracking", "A program can list the OpenCL objects that it has not released, to find leaks."),
    ("cl_amd_device_attribute_query", "The device answers AMD's own queries, such as the board's name, its free memory and its wavefront width."),
    ("cl_amd_object_metadata", "A program can attach data of its own to OpenCL objects."),
    ("cl_arm_core_id", "A kernel can learn which core of a Mali GPU it runs on, and the host which cores there are."),
    ("cl_intel_device_attribute_query", "The device answers Intel's own queries, such as its generation and how its execution units are grouped."),
    ("cl_nv_device_attribute_query", "The device answers NVIDIA's own queries, such as its compute capability and its warp size."),
];
