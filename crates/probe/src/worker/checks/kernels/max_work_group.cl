// Each work-item passes a number to the one at the other end of its work-group.
__kernel void check_max_work_group(__global const uint *in, __global uint *out) {
    size_t i = get_global_id(0), size = get_local_size(0);
    size_t opposite = get_group_id(0) * size + size - 1 - get_local_id(0);
    out[2 * i] = in[i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[2 * i + 1] = out[2 * opposite];
}
