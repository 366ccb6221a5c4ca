#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// The driver chooses which work-items share a sub-group, so each one also says where it is.
__kernel void check_sub_groups(__global const uint *in, __global uint *out) {
    size_t i = get_global_id(0);
    uint number = in[i];
    out += 6 * i;
    out[0] = get_sub_group_id();
    out[1] = get_sub_group_local_id();
    out[2] = get_sub_group_size();
    out[3] = sub_group_broadcast(number, 0);
    out[4] = sub_group_reduce_add(number);
    out[5] = sub_group_scan_inclusive_add(number);
}
