//! The device parameters for how a kernel's work is divided. A *work-item* is one thread of a
//! kernel. Work-items run in *work-groups*, which may be divided into *sub-groups*.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    MAX_WORK_ITEM_DIMENSIONS: Number = param(0x1003, "max_work_item_dimensions", "CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS", One(Unsigned(U32))).since(1, 0)
        .about("Work dimensions", "How many dimensions the index space of a kernel launch may have; at least 3.");
    MAX_WORK_ITEM_SIZES: Numbers = param(0x1005, "max_work_item_sizes", "CL_DEVICE_MAX_WORK_ITEM_SIZES", List(Unsigned(Pointer)))
        .since(1, 0).alias("CL_DEVICE_MAX_WORK_GROUP_SIZES")
        .about("Max work-items per dimension", "The largest work-group along each dimension. Their product is still bound by the largest work-group size.");
    MAX_WORK_GROUP_SIZE: Number = param(0x1004, "max_work_group_size", "CL_DEVICE_MAX_WORK_GROUP_SIZE", One(Unsigned(Pointer))).since(1, 0)
        .about("Max work group size", "The most work-items that can share local memory and barriers. A demanding kernel may be allowed fewer.");
    PREFERRED_WORK_GROUP_SIZE_MULTIPLE: Number = param(0x1067, "preferred_work_group_size_multiple", "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", One(Unsigned(Pointer)))
        .since(3, 0)
        .about("Preferred work-group multiple", "Work-group sizes that are a multiple of this leave no hardware lanes idle.");
    PREFERRED_WORK_GROUP_SIZE_AMD: Number = param(0x4030, "preferred_work_group_size_amd", "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD", One(Unsigned(Pointer)))
        .with(&["cl_amd_device_attribute_query"]).optional()
        .about("Preferred work-group size (AMD)", "The work-group size that the driver assumes unless a kernel asks for another.");
    MAX_WORK_GROUP_SIZE_AMD: Number = param(0x4031, "max_work_group_size_amd", "CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD", One(Unsigned(Pointer)))
        .with(&["cl_amd_device_attribute_query"]).optional()
        .about("Max work-group size (AMD)", "The hardware's true limit, which a kernel can reach by declaring its work-group size.");
    NON_UNIFORM_WORK_GROUP_SUPPORT: Bool = param(0x1065, "non_uniform_work_group_support", "CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", One(Bool)).since(3, 0)
        .about("Non-uniform work-groups", "Whether the global size may be other than a multiple of the work-group size.");
    WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: Bool = param(0x1068, "work_group_collective_functions_support", "CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", One(Bool))
        .since(3, 0)
        .about("Work-group collectives", "Whether kernels have built-in reduce, scan and broadcast over a work-group.");
    MAX_NUM_SUB_GROUPS: Number = param(0x105C, "max_num_sub_groups", "CL_DEVICE_MAX_NUM_SUB_GROUPS", One(Unsigned(U32))).since(2, 1)
        .about("Max sub-groups per work-group", "How many sub-groups, the bundles of work-items that run in step, fit in a work-group; 0 without sub-groups.");
    SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: Bool = param(0x105D, "sub_group_independent_forward_progress", "CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS", One(Bool))
        .since(2, 1)
        .about("Sub-groups progress alone", "Whether one sub-group can wait for another of its work-group without deadlock.");
    SUB_GROUP_SIZES_INTEL: Numbers = param(0x4108, "sub_group_sizes_intel", "CL_DEVICE_SUB_GROUP_SIZES_INTEL", List(Unsigned(Pointer)))
        .with(&["cl_intel_required_subgroup_size"])
        .about("Sub-group sizes (Intel)", "The sub-group widths that a kernel may require.");
    MAX_NAMED_BARRIER_COUNT_KHR: Number = param(0x2035, "max_named_barrier_count_khr", "CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR", One(Unsigned(U32)))
        .with(&["cl_khr_subgroup_named_barrier"])
        .about("Max named barriers", "How many separate barriers the sub-groups of a work-group can use.");
    WARP_SIZE_NV: Number = param(0x4003, "warp_size_nv", "CL_DEVICE_WARP_SIZE_NV", One(Unsigned(U32)))
        .with(&["cl_nv_device_attribute_query"])
        .about("Warp size (NVIDIA)", "How many work-items execute each instruction together.");
    WAVEFRONT_WIDTH_AMD: Number = param(0x4043, "wavefront_width_amd", "CL_DEVICE_WAVEFRONT_WIDTH_AMD", One(Unsigned(U32)))
        .with(&["cl_amd_device_attribute_query"])
        .about("Wavefront width (AMD)", "How many work-items execute each instruction together: 64, or 32 on RDNA.");
    MAX_WARP_COUNT_ARM: Number = param(0x41EA, "max_warp_count_arm", "CL_DEVICE_MAX_WARP_COUNT_ARM", One(Unsigned(U32)))
        .with(&["cl_arm_scheduling_controls"]).optional()
        .about("Max warps per unit (Arm)", "How many warps a compute unit can keep in flight.");
}
