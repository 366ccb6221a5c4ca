//! The device parameters that describe the hardware, and its place on the PCI bus.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    MAX_COMPUTE_UNITS: Number = param(0x1002, "max_compute_units", "CL_DEVICE_MAX_COMPUTE_UNITS", One(Unsigned(U32))).since(1, 0)
        .about("Max compute units", "How many independent processors run work-groups: multiprocessors on NVIDIA, threads on a CPU. They are not CUDA cores, of which each unit holds many.");
    MAX_CLOCK_FREQUENCY: Number = param(0x100C, "max_clock_frequency", "CL_DEVICE_MAX_CLOCK_FREQUENCY", One(Unsigned(U32)))
        .since(1, 0).unit(Unit::Megahertz)
        .about("Max clock frequency", "The highest configured clock, not the current one. Some drivers answer 0.");
    ADDRESS_BITS: Number = param(0x100D, "address_bits", "CL_DEVICE_ADDRESS_BITS", One(Unsigned(U32))).since(1, 0).unit(Unit::Bits)
        .about("Address size", "The width of a pointer inside a kernel, which may differ from the host's.");
    ENDIAN_LITTLE: Bool = param(0x1026, "endian_little", "CL_DEVICE_ENDIAN_LITTLE", One(Bool)).since(1, 0)
        .about("Little-endian", "Whether the device stores a number's lowest byte first, as nearly all do.");
    PCI_BUS_INFO_KHR: PciBusInfo = param(0x410F, "pci_bus_info_khr", "CL_DEVICE_PCI_BUS_INFO_KHR")
        .with(&["cl_khr_pci_bus_info"])
        .about("PCI address", "Where the device sits on the PCI bus, as lspci shows it.");
    PCI_DOMAIN_ID_NV: Number = param(0x400A, "pci_domain_id_nv", "CL_DEVICE_PCI_DOMAIN_ID_NV", One(Unsigned(U32)))
        .with(&["cl_nv_device_attribute_query"])
        .about("PCI domain (NVIDIA)", "The first part of the PCI address; 0 on most machines.");
    PCI_BUS_ID_NV: Number = param(0x4008, "pci_bus_id_nv", "CL_DEVICE_PCI_BUS_ID_NV", One(Unsigned(U32)))
        .with(&["cl_nv_device_attribute_query"])
        .about("PCI bus (NVIDIA)", "The bus part of the PCI address.");
    PCI_SLOT_ID_NV: Number = param(0x4009, "pci_slot_id_nv", "CL_DEVICE_PCI_SLOT_ID_NV", One(Unsigned(U32)))
        .with(&["cl_nv_device_attribute_query"])
        .about("PCI slot (NVIDIA)", "The device part of the PCI address. Drivers differ on whether the function is packed into it.");
    COMPUTE_CAPABILITY_MAJOR_NV: Number = param(0x4000, "compute_capability_major_nv", "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", One(Unsigned(U32)))
        .with(&["cl_nv_device_attribute_query"])
        .about("Compute capability major (NVIDIA)", "The GPU's architecture generation: the 8 of CUDA's compute capability 8.6.");
    COMPUTE_CAPABILITY_MINOR_NV: Number = param(0x4001, "compute_capability_minor_nv", "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", One(Unsigned(U32)))
        .with(&["cl_nv_device_attribute_query"])
        .about("Compute capability minor (NVIDIA)", "The revision within the generation: the 6 of CUDA's compute capability 8.6.");
    REGISTERS_PER_BLOCK_NV: Number = param(0x4002, "registers_per_block_nv", "CL_DEVICE_REGISTERS_PER_BLOCK_NV", One(Unsigned(U32)))
        .with(&["cl_nv_device_attribute_query"])
        .about("Registers per group (NVIDIA)", "The 32-bit registers that one work-group shares. A kernel that needs many gets smaller groups.");
    TOPOLOGY_AMD: TopologyAmd = param(0x4037, "topology_amd", "CL_DEVICE_TOPOLOGY_AMD")
        .with(&["cl_amd_device_attribute_query"])
        .about("Topology (AMD)", "The device's PCI bus, device and function. It has no domain, so two cards can share it.");
    PCIE_ID_AMD: Number = param(0x4034, "pcie_id_amd", "CL_DEVICE_PCIE_ID_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"]).optional().hexadecimal()
        .about("PCI device ID (AMD)", "The chip's model number on the PCI bus.");
    GFXIP_MAJOR_AMD: Number = param(0x404A, "gfxip_major_amd", "CL_DEVICE_GFXIP_MAJOR_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("Graphics IP major (AMD)", "The GPU's architecture generation: the 10 of gfx1030.");
    GFXIP_MINOR_AMD: Number = param(0x404B, "gfxip_minor_amd", "CL_DEVICE_GFXIP_MINOR_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("Graphics IP minor (AMD)", "The revision within the generation: the 3 of gfx1030.");
    SIMD_PER_COMPUTE_UNIT_AMD: Number = param(0x4040, "simd_per_compute_unit_amd", "CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("SIMDs per compute unit (AMD)", "How many vector processors each compute unit holds.");
    SIMD_WIDTH_AMD: Number = param(0x4041, "simd_width_amd", "CL_DEVICE_SIMD_WIDTH_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("SIMD width (AMD)", "How many work-items one vector processor advances in a clock cycle.");
    SIMD_INSTRUCTION_WIDTH_AMD: Number = param(0x4042, "simd_instruction_width_amd", "CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("SIMD instruction width (AMD)", "How many operations one instruction bundles; more than 1 only on old VLIW chips.");
    ID_INTEL: Number = param(0x4251, "id_intel", "CL_DEVICE_ID_INTEL", One(Unsigned(U32)))
        .with(&["cl_intel_device_attribute_query"]).hexadecimal()
        .about("PCI device ID (Intel)", "The chip's model number on the PCI bus.");
    IP_VERSION_INTEL: Number = param(0x4250, "ip_version_intel", "CL_DEVICE_IP_VERSION_INTEL", One(Unsigned(U32)))
        .with(&["cl_intel_device_attribute_query"]).hexadecimal()
        .about("IP version (Intel)", "The GPU's architecture as one number. A higher one is a later design; its layout is Intel's own.");
    NUM_SLICES_INTEL: Number = param(0x4252, "num_slices_intel", "CL_DEVICE_NUM_SLICES_INTEL", One(Unsigned(U32)))
        .with(&["cl_intel_device_attribute_query"])
        .about("Slices (Intel)", "How many of the GPU's largest building blocks are present.");
    SLICE_COUNT_INTEL: Number = param(0x10020, "slice_count_intel", "CL_DEVICE_SLICE_COUNT_INTEL", One(Unsigned(Pointer)))
        .about("Slice count (Intel)", "The number of slices, from an older query that Intel does not document.");
    NUM_SUB_SLICES_PER_SLICE_INTEL: Number = param(0x4253, "num_sub_slices_per_slice_intel", "CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL", One(Unsigned(U32)))
        .with(&["cl_intel_device_attribute_query"])
        .about("Sub-slices per slice (Intel)", "The most sub-slices, or Xe-cores, in one slice. A work-group runs within one.");
    NUM_EUS_PER_SUB_SLICE_INTEL: Number = param(0x4254, "num_eus_per_sub_slice_intel", "CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL", One(Unsigned(U32)))
        .with(&["cl_intel_device_attribute_query"])
        .about("EUs per sub-slice (Intel)", "The most execution units in one sub-slice. Intel counts each as a compute unit.");
    NUM_THREADS_PER_EU_INTEL: Number = param(0x4255, "num_threads_per_eu_intel", "CL_DEVICE_NUM_THREADS_PER_EU_INTEL", One(Unsigned(U32)))
        .with(&["cl_intel_device_attribute_query"])
        .about("Threads per EU (Intel)", "How many hardware threads an execution unit keeps in flight.");
    EU_THREAD_COUNTS_INTEL: Numbers = param(0x1000A, "eu_thread_counts_intel", "CL_DEVICE_EU_THREAD_COUNTS_INTEL", List(Unsigned(U32)))
        .about("EU thread counts (Intel)", "The numbers of threads an execution unit can be set to. Fewer threads get more registers each.");
    FEATURE_CAPABILITIES_INTEL: FeatureCapabilitiesIntel = param(0x4256, "feature_capabilities_intel", "CL_DEVICE_FEATURE_CAPABILITIES_INTEL")
        .with(&["cl_intel_device_attribute_query"])
        .about("Features (Intel)", "Whether the GPU has 8-bit dot product (DP4A) and matrix (DPAS) instructions.");
    COMPUTE_UNITS_BITFIELD_ARM: Number = param(0x40BF, "compute_units_bitfield_arm", "CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM", One(Unsigned(U64)))
        .with(&["cl_arm_core_id"]).hexadecimal()
        .about("Core IDs (Arm)", "One bit for each shader core that is present. The numbering may have gaps.");
    CORE_TEMPERATURE_ALTERA: Int = param(0x40F3, "core_temperature_altera", "CL_DEVICE_CORE_TEMPERATURE_ALTERA")
        .with(&["cl_altera_device_temperature"]).unit(Unit::Celsius).reading()
        .about("Temperature (Altera)", "How warm the FPGA is at this moment.");
}
