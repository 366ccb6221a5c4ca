// Each work-group fills its local memory. Each work-item then sums words that others wrote.
__kernel void check_local_memory(__global const uint *in, __global uint *out, __local uint *shared) {
    uint words = in[0], seed = in[1 + get_group_id(0)];
    uint first = get_local_id(0), stride = get_local_size(0);
    for (uint i = first; i < words; i += stride)
        shared[i] = seed ^ i;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (uint i = first; i < words; i += stride)
        sum = sum * 31 + shared[words - 1 - i];
    out[get_global_id(0)] = sum;
}
