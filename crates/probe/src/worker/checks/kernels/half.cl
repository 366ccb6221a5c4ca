#pragma OPENCL EXTENSION cl_khr_fp16 : enable

__kernel void check_half(__global const half *in, __global half *out) {
    size_t i = get_global_id(0);
    half a = in[2 * i], b = in[2 * i + 1];
    out += 3 * i;
    out[0] = a + b;
    out[1] = a - b;
    out[2] = a * b;
}
