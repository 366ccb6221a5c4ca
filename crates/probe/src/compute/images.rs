//! Lists the image formats (the layouts of pixels) that each device supports.
//!
//! OpenCL gives this list only through a context, which is a driver's working state for a device.
//! So each device gets a worker of its own, apart from the inventory.

use clprobe_model::catalog::params::IMAGE_SUPPORT;
use clprobe_model::report::{DeviceId, Failure, ImageFormat, Report};

use super::reach::{DeviceRoute, UNREACHABLE, find_in_worker, on_each_device};
use crate::probe::Prober;
use crate::supervise::Interruption;
use crate::worker::protocol::ImageFormats;

type Formats = Result<Vec<ImageFormat>, Failure>;

/// Records the image formats of each of these devices in the report.
pub fn list_image_formats(prober: &Prober, report: &mut Report, devices: &[DeviceId]) {
    let list = |id| ask(prober, DeviceRoute::usual(&prober.system, report, id));
    let results = on_each_device(prober, devices, list, |result| matches!(result, Ok(Err(_))));
    for (&id, result) in devices.iter().zip(results) {
        let formats = result.unwrap_or_else(|fault| retry_alone(prober, report, id, fault));
        if let Some(device) = report.device_mut(id) {
            device.set_image_formats(formats);
        }
    }
}

/// Asks again with the device's driver alone, after the first attempt was interrupted. The driver
/// is blamed only if it crashes or hangs alone too.
fn retry_alone(prober: &Prober, report: &mut Report, id: DeviceId, first: Interruption) -> Formats {
    let failure = Failure::from(&first);
    let Some(driver) = report.driver_of(id.platform) else {
        report.loader.fault = first.into_fault();
        return Err(failure);
    };
    // If another device of this driver has already shown the same fault, do not repeat it. A hang
    // is slow to repeat.
    let faults = &report.drivers[driver].faults;
    if matches!(&first, Interruption::Fault(fault) if faults.iter().any(|old| old.call == fault.call))
    {
        return Err(failure);
    }
    match ask(prober, DeviceRoute::direct(&prober.system, report, id)) {
        Ok(result) => {
            if report.drivers.iter().all(|driver| driver.faults.is_empty()) {
                report.loader.transient_fault = first.into_fault();
            }
            result
        }
        Err(again) => {
            let failure = Failure::from(&again);
            report.drivers[driver].add_faults(again.into_fault());
            Err(failure)
        }
    }
}

/// Asks a new worker for the formats. `path` is `None` if the device cannot be reached.
fn ask(prober: &Prober, path: Option<DeviceRoute>) -> Result<Formats, Interruption> {
    let Some(path) = path else { return Ok(Err(Failure::skipped(UNREACHABLE))) };
    if path.device.get(IMAGE_SUPPORT) != Some(true) {
        return Ok(Ok(Vec::new()));
    }
    let mut session = prober.session(&format!("device {}", path.device.id));
    match find_in_worker(&mut session, &path)? {
        Ok(device) => session.call(ImageFormats { device }),
        Err(absent) => Ok(Err(absent)),
    }
}
