// Like the other kernels of floating point, it takes two operands and gives a row of results.
__kernel void check_float(__global const float *in, __global float *out) {
    size_t i = get_global_id(0);
    float a = in[2 * i], b = in[2 * i + 1];
    out += 4 * i;
    out[0] = a + b;
    out[1] = a - b;
    out[2] = a * b;
    out[3] = a / b;
}
