//! The glossary's entries for OpenCL extensions that deal with images (textures) and video.
//!
//! Each row is `(name, meaning)`. `clprobe explain` prints the meaning.

#[rustfmt::skip]
pub const MEANINGS: &[(&str, &str)] = &[
    ("cl_khr_3d_image_writes", "Kernels can write to 3D images, and not only read them."),
    ("cl_khr_depth_images", "Images can hold depth values, as a renderer's depth buffer does."),
    ("cl_khr_image2d_from_buffer", "A 2D image can be laid over an existing buffer, so that both refer to the same memory."),
    ("cl_khr_mipmap_image", "An image can have mipmaps, which are copies of it at smaller sizes, and kernels can read any of them."),
    ("cl_khr_mipmap_image_writes", "Kernels can also write to a chosen level of an image with mipmaps."),
    ("cl_khr_srgb_image_writes", "Kernels can write to sRGB images, and the device converts from linear colour."),
    ("cl_ext_image_from_buffer", "An image of any type, and not only 1D or 2D, can be laid over an existing buffer."),
    ("cl_ext_image_requirements_info", "A program can ask what size, alignment and row length an image needs before it creates one."),
    ("cl_ext_image_raw10_raw12", "Images can hold the packed 10-bit and 12-bit data that camera sensors produce."),
    ("cl_ext_image_unorm_int_2_101010", "Images can pack three 10-bit colours and a 2-bit alpha into 32 bits, with the alpha in the top bits."),
    ("cl_ext_image_unsigned_10x6_12x4_14x2", "Images can hold channels of 10, 12 or 14 bits, each padded to 16."),
    ("cl_amd_planar_yuv", "Direct3D 11 video frames in formats such as NV12 can be shared, and each plane used as an image."),
    ("cl_img_generate_mipmap", "The driver can fill in the smaller levels of an image with mipmaps."),
    ("cl_img_yuv_image", "Kernels on PowerVR can read video frames in the NV21 and YV12 formats as images."),
    ("cl_intel_packed_yuv", "Images can hold video frames in which brightness and colour alternate, such as YUYV."),
    ("cl_intel_planar_yuv", "Images can hold video frames with separate planes for brightness and colour, such as NV12."),
    ("cl_intel_media_block_io", "A sub-group can read or write a rectangle of a 2D image in one operation."),
    ("cl_intel_accelerator", "A program can create objects that stand for fixed-function hardware. Intel's motion estimation builds on this."),
    ("cl_intel_motion_estimation", "A built-in kernel uses the video hardware to find how blocks moved between two frames."),
    ("cl_intel_advanced_motion_estimation", "More built-in kernels search for motion, with the costs and checks that a video encoder needs."),
    ("cl_intel_device_side_avc_motion_estimation", "A program's own kernels can call the hardware's H.264 motion search."),
];
