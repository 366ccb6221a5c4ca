//! Finds, in a new worker process, a device that the inventory found in an earlier one.
//!
//! OpenCL's handles mean nothing in another process, and indexes may shift. A driver can drop out
//! because another process holds its GPU, and the ocl-icd loader sorts platforms by their devices.
//! So the platform and the device are recognised by name, starting at the index where the platform
//! was last seen.

use std::ffi::OsString;

use clprobe_model::catalog::Param;
use clprobe_model::catalog::params::NAME;
use clprobe_model::plan::{PLATFORM_IDENTITY, Target};
use clprobe_model::report::{
    Answers, Device, DeviceId, Failure, LoaderStatus, Platform, Report, Via,
};

use crate::discover::System;
use crate::probe::{Prober, queries};
use crate::supervise::{Interruption, Session};
use crate::worker::protocol::{ListDevices, ListPlatforms, Open, OpenError, Role};

/// A device, and the library (the loader or a driver) through which a worker can reach it.
pub struct DeviceRoute<'a> {
    pub library: OsString,
    pub role: Role,
    /// The platform's index among the platforms that this library lists.
    pub position: usize,
    pub platform: &'a Platform,
    pub device: &'a Device,
}

pub(crate) const UNREACHABLE: &str =
    "the loader does not list its platform, so applications cannot use it";

impl<'a> DeviceRoute<'a> {
    /// The path through the loader, which is the one that applications take. If the user asked to
    /// skip the loader, this is the direct path. Returns `None` if the loader does not list the
    /// device.
    pub fn usual(system: &System, report: &'a Report, id: DeviceId) -> Option<Self> {
        if report.loader.status == LoaderStatus::Skipped {
            return Self::direct(system, report, id);
        }
        let (platform, device) =
            report.find(id).filter(|(platform, _)| platform.via == Via::Loader)?;
        let library = report.loader.exact_library.clone();
        Some(Self { library, role: Role::Loader, position: id.platform, platform, device })
    }

    /// The path through the device's driver alone. Returns `None` if that driver is not known.
    pub fn direct(system: &System, report: &'a Report, id: DeviceId) -> Option<Self> {
        let (platform, device) = report.find(id)?;
        let driver = &report.drivers[report.driver_of(id.platform)?];
        let position = driver.platforms.iter().position(|&index| index == id.platform)?;
        let library = system.dlopen_name(&driver.exact_library);
        Some(Self { library, role: Role::Driver, position, platform, device })
    }
}

/// Runs an experiment on all devices in parallel. Then repeats it, one device at a time, wherever
/// `may_be_contention` says that the other workers may have spoilt the result.
///
/// Each worker loads every driver, so a driver that serves one process at a time can spoil the
/// result of any device.
pub(crate) fn on_each_device<R: Send>(
    prober: &Prober,
    devices: &[DeviceId],
    experiment: impl Fn(DeviceId) -> R + Sync,
    may_be_contention: impl Fn(&R) -> bool,
) -> Vec<R> {
    prober.wait_for_killed_workers();
    let mut results = prober.parallel_map(devices, |&id| experiment(id));
    for (result, &id) in results.iter_mut().zip(devices) {
        if devices.len() > 1 && may_be_contention(result) {
            prober.wait_for_killed_workers();
            *result = experiment(id);
        }
    }
    results
}

/// Opens the library in the session's worker, and returns the id that the device has there. The
/// inner error says why the device is absent. The outer error is a crash or a hang.
pub(crate) fn find_in_worker(
    session: &mut Session,
    path: &DeviceRoute,
) -> Result<Result<DeviceId, Failure>, Interruption> {
    if let Err(error) = session.set_up(Open { library: path.library.clone(), role: path.role })? {
        return Ok(Err(Failure::skipped(match &error {
            OpenError::NotLoaded(reason) => reason,
            OpenError::NoEntryPoint => "the library has no OpenCL entry point",
        })));
    }
    let count = session.set_up(ListPlatforms {})?.unwrap_or(0);
    let mut positions: Vec<usize> = (0..count).collect();
    positions.sort_by_key(|&position| position != path.position);
    for platform in positions {
        if !gives_same_answers(
            session,
            Target::Platform(platform),
            &PLATFORM_IDENTITY,
            &path.platform.answers,
        )? {
            continue;
        }
        let id = DeviceId { platform, device: path.device.id.device };
        if session.set_up(ListDevices { platform })?.unwrap_or(0) > id.device
            && gives_same_answers(session, Target::Device(id), &[NAME.param], &path.device.answers)?
        {
            return Ok(Ok(id));
        }
    }
    Ok(Err(Failure::skipped("a new process does not get this device")))
}

/// Whether `target` gives the `known` answers for `params`. Only parameters with a known value are
/// compared, since a query that failed before may crash if it is repeated.
fn gives_same_answers(
    session: &mut Session,
    target: Target,
    params: &[&'static Param],
    known: &Answers,
) -> Result<bool, Interruption> {
    let params: Vec<_> =
        params.iter().copied().filter(|param| known.value(param).is_some()).collect();
    let mut answers = Answers::new(target.scope());
    queries::ask(session, target, &params, &mut answers, &mut 0).map_err(|lost| lost.why)?;
    Ok(params.iter().all(|param| answers.value(param) == known.value(param)))
}
