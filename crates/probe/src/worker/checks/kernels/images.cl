__constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// Moves the picture one pixel to the left, so the last column reads past the edge, and reverses
// the channels.
__kernel void check_images(__read_only image2d_t in, __write_only image2d_t out) {
    int i = get_global_id(0), width = get_image_width(in);
    int2 place = (int2)(i % width, i / width);
    write_imageui(out, place, read_imageui(in, nearest, place + (int2)(1, 0)).wzyx);
}
