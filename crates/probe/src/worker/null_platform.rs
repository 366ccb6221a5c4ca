//! The experiments on what the loader does for a program that names no platform.

use clprobe_model::report::{DeviceId, Failure, TypedContext};
use opencl_sys::{CL_DEVICE_NAME, CL_DEVICE_NOT_FOUND, CL_DEVICE_PLATFORM, CL_PLATFORM_NAME};

use super::objects::Objects;
use crate::sys::opencl;
use crate::sys::opencl::Device;
use crate::sys::opencl::compute::Context;

pub fn name(objects: &Objects) -> Result<String, Failure> {
    objects.null_platform()?.info().text(CL_PLATFORM_NAME)
}

pub(crate) fn platform_of_devices(objects: &Objects) -> Result<Option<usize>, Failure> {
    platform_of(objects, &objects.null_platform()?.devices()?)
}

pub fn context(objects: &Objects, platform: usize) -> Result<(), Failure> {
    let (_, device) = objects.device(DeviceId { platform, device: 0 })?;
    Context::on_device(objects.null_platform()?, device).map(drop)
}

pub(crate) fn context_of_type(
    objects: &Objects,
    device_type: u64,
) -> Result<TypedContext, Failure> {
    let devices = Context::of_type(objects.null_platform()?, &[], device_type)?.devices()?;
    let names = devices.iter().map(|device| device.info().text(CL_DEVICE_NAME));
    Ok(TypedContext {
        platform: platform_of(objects, &devices)?,
        device_names: names.collect::<Result<_, _>>()?,
    })
}

fn platform_of(objects: &Objects, devices: &[Device]) -> Result<Option<usize>, Failure> {
    let first = devices.first().ok_or_else(|| Failure::code(CL_DEVICE_NOT_FOUND))?;
    let bytes = first.info().of_known_size(CL_DEVICE_PLATFORM, size_of::<usize>())?;
    Ok(opencl::addresses(&bytes).next().and_then(|address| objects.platform_index(address, 0)))
}
