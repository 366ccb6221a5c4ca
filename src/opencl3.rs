//! From a probed device to the same device in this process.

use clprobe_model::catalog::Param;
use clprobe_model::catalog::params::*;
use clprobe_model::decode;
use clprobe_model::error::Error;
use clprobe_model::plan::PLATFORM_IDENTITY;
use clprobe_model::report::Answers;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device as HostDevice};
use opencl3::error_codes::ClError;

use crate::Device;

/// Two cards of one model differ only in the last three.
const DEVICE_IDENTITY: [&Param; 5] =
    [NAME.param, DRIVER_VERSION.param, UUID.param, PCI_BUS_INFO_KHR.param, TOPOLOGY_AMD.param];

impl Device<'_> {
    /// The same device in this process. This loads the system's loader and all its drivers here.
    /// `examples/run_kernel.rs` goes on to run a kernel.
    ///
    /// # Errors
    ///
    /// [`Error::Unusable`] comes before anything is loaded, so a driver that crashed the worker's
    /// loader never gets into this process. [`Error::OtherDevice`] means that this process's loader
    /// lists something else in the device's place.
    pub fn to_opencl3(self) -> Result<HostDevice, Error> {
        let id = self.id();
        if !self.is_usable() {
            return Err(Error::Unusable);
        }
        let find = || {
            let platform = *opencl3::platform::get_platforms().ok()?.get(id.platform)?;
            let device =
                HostDevice::new(*platform.get_devices(CL_DEVICE_TYPE_ALL).ok()?.get(id.device)?);
            let is_same =
                agrees(&self.entry().platform.answers, &PLATFORM_IDENTITY, |it| {
                    platform.get_data(it)
                }) && agrees(&self.device.answers, &DEVICE_IDENTITY, |it| device.get_data(it));
            is_same.then_some(device)
        };
        find().ok_or(Error::OtherDevice)
    }
}

/// Asks only what the worker got an answer to, since a query that failed there may crash here.
fn agrees(
    known: &Answers,
    params: &[&Param],
    ask: impl Fn(u32) -> Result<Vec<u8>, ClError>,
) -> bool {
    params.iter().all(|param| {
        let Some(there) = known.value(param) else { return true };
        // opencl3 asks for the size first, which some drivers give as 0.
        ask(param.code).is_ok_and(|here| {
            here.is_empty() || decode::decode(param.ty, &here, 0).as_ref() == Some(there)
        })
    })
}
