// All work-items update the same few words, so an update that is not atomic loses others.
__kernel void check_atomics(__global const uint *in, volatile __global uint *out) {
    volatile __local uint group_sum;
    uint rounds = in[0], number = in[1 + get_global_id(0)], tickets = 0;
    if (get_local_id(0) == 0)
        group_sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < rounds; i++) {
        tickets += atomic_inc(&out[0]);
        atomic_add(&out[1], number);
        atomic_xor(&out[2], number);
        atomic_min(&out[3], number);
        atomic_add(&group_sum, number);
    }
    atomic_add(&out[4], tickets);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&out[5], group_sum);
}
