//! Opens a probed device in this process, through the `opencl3` crate.
//!
//! The probe ran in a worker process, and OpenCL handles are valid only in the process that
//! obtained them. So this module finds the device again by its indexes, and then checks that the
//! device at those indexes is the one that was probed.

use clprobe_model::catalog::Param;
use clprobe_model::catalog::params::*;
use clprobe_model::decode;
use clprobe_model::error::Error;
use clprobe_model::plan::PLATFORM_IDENTITY;
use clprobe_model::report::Answers;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device as HostDevice};
use opencl3::error_codes::ClError;

use crate::Device;

/// The parameters that must match for a device to count as the probed one. Two cards of the same
/// model differ only in the last three.
const DEVICE_IDENTITY: [&Param; 5] =
    [NAME.param, DRIVER_VERSION.param, UUID.param, PCI_BUS_INFO_KHR.param, TOPOLOGY_AMD.param];

impl Device<'_> {
    /// Opens the same device in this process. This loads the system's loader and all its drivers
    /// into this process. `examples/run_kernel.rs` shows how to go on and run a kernel.
    ///
    /// # Errors
    ///
    /// [`Error::Unusable`] is returned before anything is loaded, so a driver that crashed the
    /// worker's loader never gets into this process. [`Error::OtherDevice`] means that this
    /// process's loader lists something else in the device's place.
    pub fn to_opencl3(self) -> Result<HostDevice, Error> {
        let id = self.id();
        if !self.is_usable() {
            return Err(Error::Unusable);
        }
        let find = || {
            let platform = *opencl3::platform::get_platforms().ok()?.get(id.platform)?;
            let device =
                HostDevice::new(*platform.get_devices(CL_DEVICE_TYPE_ALL).ok()?.get(id.device)?);
            let query_platform = |code| platform.get_data(code);
            let query_device = |code| device.get_data(code);
            let platform_answers = &self.entry().platform.answers;
            let is_same = answers_match(platform_answers, &PLATFORM_IDENTITY, query_platform)
                && answers_match(&self.device.answers, &DEVICE_IDENTITY, query_device);
            is_same.then_some(device)
        };
        find().ok_or(Error::OtherDevice)
    }
}

/// Whether this process gets the same values for `params` as the worker recorded. `query` takes a
/// parameter's code, and returns the driver's bytes.
///
/// A parameter that the worker got no value for is skipped, because a query that failed in the
/// worker may crash this process.
fn answers_match(
    recorded: &Answers,
    params: &[&Param],
    query: impl Fn(u32) -> Result<Vec<u8>, ClError>,
) -> bool {
    params.iter().all(|param| {
        let Some(expected) = recorded.value(param) else { return true };
        // opencl3 asks for the answer's size first, which some drivers give as 0. So an empty
        // answer does not count as a mismatch.
        query(param.code).is_ok_and(|bytes| {
            bytes.is_empty() || decode::decode(param.ty, &bytes, 0).as_ref() == Some(expected)
        })
    })
}
