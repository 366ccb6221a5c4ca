#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void check_double(__global const double *in, __global double *out) {
    size_t i = get_global_id(0);
    double a = in[2 * i], b = in[2 * i + 1];
    out += 6 * i;
    out[0] = a + b;
    out[1] = a - b;
    out[2] = a * b;
    out[3] = a / b;
    out[4] = sqrt(a);
    out[5] = exp(a);
}
