//! The device parameters for images, samplers and video. An *image* is OpenCL's word for a texture,
//! and a *sampler* says how a kernel reads one.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    IMAGE_SUPPORT: Bool = param(0x1016, "image_support", "CL_DEVICE_IMAGE_SUPPORT", One(Bool)).since(1, 0)
        .about("Image support", "Whether kernels can use images, which add filtering and format conversion to what buffers offer.");
    IMAGE2D_MAX_WIDTH: Number = param(0x1011, "image2d_max_width", "CL_DEVICE_IMAGE2D_MAX_WIDTH", One(Unsigned(Pointer)))
        .since(1, 0).unit(Unit::Pixels)
        .about("Max 2D image width", "The widest 2D image, and the longest 1D image that is not made from a buffer.");
    IMAGE2D_MAX_HEIGHT: Number = param(0x1012, "image2d_max_height", "CL_DEVICE_IMAGE2D_MAX_HEIGHT", One(Unsigned(Pointer)))
        .since(1, 0).unit(Unit::Pixels)
        .about("Max 2D image height", "The tallest 2D image.");
    IMAGE3D_MAX_WIDTH: Number = param(0x1013, "image3d_max_width", "CL_DEVICE_IMAGE3D_MAX_WIDTH", One(Unsigned(Pointer)))
        .since(1, 0).unit(Unit::Pixels)
        .about("Max 3D image width", "The widest 3D image.");
    IMAGE3D_MAX_HEIGHT: Number = param(0x1014, "image3d_max_height", "CL_DEVICE_IMAGE3D_MAX_HEIGHT", One(Unsigned(Pointer)))
        .since(1, 0).unit(Unit::Pixels)
        .about("Max 3D image height", "The tallest 3D image.");
    IMAGE3D_MAX_DEPTH: Number = param(0x1015, "image3d_max_depth", "CL_DEVICE_IMAGE3D_MAX_DEPTH", One(Unsigned(Pointer)))
        .since(1, 0).unit(Unit::Pixels)
        .about("Max 3D image depth", "The most slices in a 3D image.");
    IMAGE_MAX_BUFFER_SIZE: Number = param(0x1040, "image_max_buffer_size", "CL_DEVICE_IMAGE_MAX_BUFFER_SIZE", One(Unsigned(Pointer)))
        .since(1, 2).unit(Unit::Pixels)
        .about("Max 1D image from a buffer", "The longest 1D image that can be laid over a buffer.");
    IMAGE_MAX_ARRAY_SIZE: Number = param(0x1041, "image_max_array_size", "CL_DEVICE_IMAGE_MAX_ARRAY_SIZE", One(Unsigned(Pointer))).since(1, 2)
        .about("Max images in an array", "How many layers a 1D or 2D image array can have.");
    IMAGE_PITCH_ALIGNMENT: Number = param(0x104A, "image_pitch_alignment", "CL_DEVICE_IMAGE_PITCH_ALIGNMENT", One(Unsigned(U32)))
        .since(2, 0).with(&["cl_khr_image2d_from_buffer"]).unit(Unit::Pixels).alias("CL_DEVICE_IMAGE_PITCH_ALIGNMENT_KHR")
        .about("Image pitch alignment", "What the row length of a 2D image over a buffer must be a multiple of.");
    IMAGE_BASE_ADDRESS_ALIGNMENT: Number = param(0x104B, "image_base_address_alignment", "CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT", One(Unsigned(U32)))
        .since(2, 0).with(&["cl_khr_image2d_from_buffer"]).unit(Unit::Pixels).alias("CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT_KHR")
        .about("Image address alignment", "How host memory must be aligned when a 2D image is laid over a buffer that uses it.");
    MAX_SAMPLERS: Number = param(0x1018, "max_samplers", "CL_DEVICE_MAX_SAMPLERS", One(Unsigned(U32))).since(1, 0)
        .about("Max samplers", "How many samplers, which say how an image is filtered and addressed, one kernel can use.");
    MAX_READ_IMAGE_ARGS: Number = param(0x100E, "max_read_image_args", "CL_DEVICE_MAX_READ_IMAGE_ARGS", One(Unsigned(U32))).since(1, 0)
        .about("Max read-only images", "How many images one kernel can read.");
    MAX_WRITE_IMAGE_ARGS: Number = param(0x100F, "max_write_image_args", "CL_DEVICE_MAX_WRITE_IMAGE_ARGS", One(Unsigned(U32))).since(1, 0)
        .about("Max write-only images", "How many images one kernel can write.");
    MAX_READ_WRITE_IMAGE_ARGS: Number = param(0x104C, "max_read_write_image_args", "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS", One(Unsigned(U32))).since(2, 0)
        .about("Max read-write images", "How many images one kernel can both read and write; 0 where it cannot.");
    PLANAR_YUV_MAX_WIDTH_INTEL: Number = param(0x417E, "planar_yuv_max_width_intel", "CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL", One(Unsigned(Pointer)))
        .with(&["cl_intel_planar_yuv"]).unit(Unit::Pixels)
        .about("Max planar YUV width (Intel)", "The widest video frame in a planar format such as NV12.");
    PLANAR_YUV_MAX_HEIGHT_INTEL: Number = param(0x417F, "planar_yuv_max_height_intel", "CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL", One(Unsigned(Pointer)))
        .with(&["cl_intel_planar_yuv"]).unit(Unit::Pixels)
        .about("Max planar YUV height (Intel)", "The tallest video frame in a planar format such as NV12.");
    ME_VERSION_INTEL: MotionEstimationVersion = param(0x407E, "me_version_intel", "CL_DEVICE_ME_VERSION_INTEL")
        .with(&["cl_intel_advanced_motion_estimation"])
        .about("Motion estimation (Intel)", "The generation of the built-in kernels that find motion between video frames.");
    AVC_ME_VERSION_INTEL: AvcMotionEstimationVersion = param(0x410B, "avc_me_version_intel", "CL_DEVICE_AVC_ME_VERSION_INTEL")
        .with(&["cl_intel_device_side_avc_motion_estimation"])
        .about("AVC motion estimation (Intel)", "The generation of the H.264 motion search that kernels can call themselves.");
    AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL: Bool = param(0x410C, "avc_me_supports_texture_sampler_use_intel", "CL_DEVICE_AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL", One(Bool))
        .with(&["cl_intel_device_side_avc_motion_estimation"])
        .about("AVC with samplers (Intel)", "Whether a kernel can use the motion search and image samplers together.");
    AVC_ME_SUPPORTS_PREEMPTION_INTEL: Bool = param(0x410D, "avc_me_supports_preemption_intel", "CL_DEVICE_AVC_ME_SUPPORTS_PREEMPTION_INTEL", One(Bool))
        .with(&["cl_intel_device_side_avc_motion_estimation"])
        .about("AVC preemption (Intel)", "Whether a kernel that uses the motion search can be interrupted for other work.");
}
