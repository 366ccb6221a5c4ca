// Each step depends on the last, so the compiler cannot shorten the loop.
__kernel void check_long_loop(__global const uint *in, __global uint *out) {
    uint steps = in[0], state = in[1];
    for (uint i = 0; i < steps; i++)
        state = (state ^ (state >> 15)) * 1664525u + i;
    out[0] = state;
}
