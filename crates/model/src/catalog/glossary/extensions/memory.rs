//! The glossary's entries for OpenCL extensions that allocate, place and copy memory.
//!
//! Each row is `(name, meaning)`. `clprobe explain` prints the meaning.

#[rustfmt::skip]
pub const MEANINGS: &[(&str, &str)] = &[
    ("cl_khr_byte_addressable_store", "Kernels can write values smaller than 32 bits, such as one char. Every device since OpenCL 1.1 can."),
    ("cl_khr_async_work_group_copy_fence", "A kernel can make its later background copies wait for its earlier ones, without waiting itself."),
    ("cl_khr_extended_async_copies", "Background copies between global and local memory can move 2D and 3D regions."),
    ("cl_khr_initialize_memory", "A context can have local and private memory cleared before each kernel, so that nothing leaks from an earlier one."),
    ("cl_khr_unified_svm", "The host and devices share pointers through one interface, in which a driver lists its kinds of memory and what each allows."),
    ("cl_ext_buffer_device_address", "A program can learn a buffer's address on the device, and so keep pointers in buffers without shared virtual memory."),
    ("cl_ext_immutable_memory_objects", "A buffer or an image can be created with contents that nothing may change afterwards."),
    ("cl_ext_migrate_memobject", "A program can move a buffer to a device before it is needed there, as OpenCL 1.2 also allows."),
    ("cl_amd_bus_addressable_memory", "Another card, such as one that captures video, can exchange data with the GPU's memory directly over the bus."),
    ("cl_amd_copy_buffer_p2p", "A buffer can be copied from one AMD GPU to another without passing through the host's memory."),
    ("cl_amd_svm", "The host and an AMD device can share pointers on OpenCL 1.2, much as OpenCL 2.0 allows."),
    ("cl_arm_protected_memory_allocation", "Buffers and images can be placed in memory that TrustZone hides from ordinary programs, as protected video needs."),
    ("cl_arm_shared_virtual_memory", "The host and a Mali GPU can share pointers on OpenCL 1.2, much as OpenCL 2.0 allows."),
    ("cl_img_cached_allocations", "A program can choose whether the CPU caches the memory behind a buffer or an image."),
    ("cl_img_mem_properties", "A program can give hints on where a buffer is placed and how a PowerVR GPU caches it."),
    ("cl_img_memory_management", "Kernels on PowerVR can flush and invalidate caches, and say how each load and store is cached."),
    ("cl_intel_create_buffer_with_properties", "A buffer can be created with a list of properties on devices older than OpenCL 3.0."),
    ("cl_intel_create_mem_object_properties", "A buffer or an image can be created with Intel's own properties, such as one that bypasses a cache."),
    ("cl_intel_mem_alloc_buffer_location", "A program can say which of an FPGA board's memories an allocation goes in."),
    ("cl_intel_mem_channel_property", "A program can say which memory channel of an FPGA board a buffer goes in."),
    ("cl_intel_mem_force_host_memory", "A program can insist that a buffer stay in the host's memory, whatever the driver would choose."),
    ("cl_intel_unified_shared_memory", "Memory can be allocated as plain pointers, on the host, on the device or moving between them. SYCL builds on this."),
    ("cl_intel_unified_shared_memory_preview", "The name that cl_intel_unified_shared_memory had before it was final."),
    ("cl_nv_copy_opts", "An extension that NVIDIA's driver lists, and for which the registry has no specification."),
    ("cl_nv_create_buffer", "A buffer can be created with NVIDIA's own flags, which place it in the host's memory or pin it there."),
    ("cl_pocl_content_size", "A program can say how much of a buffer holds data, so that PoCL transfers only that part."),
    ("cl_qcom_ext_host_ptr", "An Adreno GPU can use memory that the program allocated, without a copy. Other extensions add the kinds of allocation."),
    ("cl_qcom_ext_host_ptr_iocoherent", "Such memory can be kept coherent with the CPU's caches by the hardware, so the program need not flush them."),
    ("cl_qcom_ion_host_ptr", "An Adreno GPU can use memory from Android's ION allocator without a copy."),
    ("cl_qcom_android_native_buffer_host_ptr", "An Adreno GPU can use an Android native buffer, such as a camera frame, without a copy."),
];
