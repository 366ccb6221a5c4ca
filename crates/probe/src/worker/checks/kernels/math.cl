__kernel void check_math(__global const float *in, __global float *out) {
    size_t i = get_global_id(0);
    float a = in[2 * i], b = in[2 * i + 1];
    out += 6 * i;
    out[0] = sqrt(a);
    out[1] = exp(a);
    out[2] = log(a);
    out[3] = sin(a);
    out[4] = cos(a);
    out[5] = pow(a, b);
}
