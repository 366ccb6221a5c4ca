//! Lists the formats of 2D images that a device supports. This is the worker's side of
//! `compute/images.rs`.
//!
//! A format is a channel order, such as RGBA, and a data type. OpenCL keeps a separate list for
//! each kind of access (reading, writing, or both in one kernel), and this file merges the lists.

use std::collections::BTreeSet;

use clprobe_model::catalog::image_formats::{CHANNEL_ORDER, DATA_TYPE};
use clprobe_model::report::{DeviceId, Failure, ImageFormat};
use opencl_sys::{
    CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY,
};

use super::objects::Objects;
use crate::sys::opencl::compute::Context;

pub fn formats(objects: &Objects, device: DeviceId) -> Result<Vec<ImageFormat>, Failure> {
    let (platform, device) = objects.device(device)?;
    let context = Context::on_device(platform, device)?;
    let supporting = |flags| {
        let formats = context.image_formats(flags, CL_MEM_OBJECT_IMAGE2D);
        formats.map(BTreeSet::from_iter)
    };
    let (read, write) = (supporting(CL_MEM_READ_ONLY)?, supporting(CL_MEM_WRITE_ONLY)?);
    // Drivers before OpenCL 2.0 refuse this flag.
    let both = supporting(CL_MEM_KERNEL_READ_AND_WRITE).unwrap_or_default();
    let formats = read.union(&write).map(|format| ImageFormat {
        channel_order: CHANNEL_ORDER.key(format.0.into()),
        data_type: DATA_TYPE.key(format.1.into()),
        read: read.contains(format),
        write: write.contains(format),
        read_write: both.contains(format),
        ..ImageFormat::default()
    });
    Ok(formats.collect())
}
