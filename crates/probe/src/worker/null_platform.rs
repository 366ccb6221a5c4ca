//! Finds out what the loader does for a program that names no platform.
//!
//! Several OpenCL calls accept a null pointer in place of a platform, and the loader then chooses
//! one. clinfo reports the results as "NULL platform behavior", and these calls let clprobe do the
//! same.

use clprobe_model::report::{DeviceId, Failure, TypedContext};
use opencl_sys::{CL_DEVICE_NAME, CL_DEVICE_NOT_FOUND, CL_DEVICE_PLATFORM, CL_PLATFORM_NAME};

use super::objects::Objects;
use crate::sys::opencl;
use crate::sys::opencl::Device;
use crate::sys::opencl::compute::Context;

pub fn name(objects: &Objects) -> Result<String, Failure> {
    objects.null_platform()?.info().text(CL_PLATFORM_NAME)
}

/// Lists the null platform's devices, and returns the index of the first device's platform.
pub(crate) fn platform_of_devices(objects: &Objects) -> Result<Option<usize>, Failure> {
    platform_of(objects, &objects.null_platform()?.devices()?)
}

/// Creates a context on the first device of `platform`, without telling the loader the platform.
pub fn context(objects: &Objects, platform: usize) -> Result<(), Failure> {
    let (_, device) = objects.device(DeviceId { platform, device: 0 })?;
    Context::on_device(objects.null_platform()?, device).map(drop)
}

/// Creates a context for a type of device, such as GPUs, and says which devices it got.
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

/// The index of the first device's platform. `None` if that is not a platform that we have listed.
fn platform_of(objects: &Objects, devices: &[Device]) -> Result<Option<usize>, Failure> {
    let first = devices.first().ok_or_else(|| Failure::code(CL_DEVICE_NOT_FOUND))?;
    let bytes = first.info().of_known_size(CL_DEVICE_PLATFORM, size_of::<usize>())?;
    Ok(opencl::addresses(&bytes).next().and_then(|address| objects.platform_index(address, 0)))
}
