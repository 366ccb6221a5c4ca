// Most GPUs build these from 32-bit instructions, and must carry between the halves.
__kernel void check_int64(__global const ulong *in, __global ulong *out) {
    size_t i = get_global_id(0);
    ulong a = in[2 * i], b = in[2 * i + 1];
    out += 6 * i;
    out[0] = a + b;
    out[1] = a * b;
    out[2] = mul_hi(a, b);
    out[3] = a / b;
    out[4] = a % b;
    out[5] = a << (b & 63);
}
