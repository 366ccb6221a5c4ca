//! Finds drivers whose kernel fails only beside another driver.

use super::experiments::build_kernel;
use super::supervise::{Session, side_by_side};
use super::{Collection, alone};
use crate::report::{
    Conflict, DeviceId, Driver, Failure, Fault, Goal, KernelRun, LoaderKind, Stage, Symptom,
};
use crate::worker::protocol::{Job, OpenError, Opened, Request, Role};

impl Collection<'_> {
    /// Tries each failed kernel again with its driver alone, and then beside each other driver.
    pub fn find_kernel_conflicts(&mut self) {
        for index in 0..self.report.drivers.len() {
            if let Some(conflict) = self.kernel_conflict(index) {
                self.report.drivers[index].conflict.get_or_insert(conflict);
            }
        }
    }

    fn kernel_conflict(&self, index: usize) -> Option<Conflict> {
        let (drivers, driver) = (&self.report.drivers, &self.report.drivers[index]);
        let is_other = |&other: &usize| {
            drivers[other].path != driver.path && !drivers[other].platforms.is_empty()
        };
        let others: Vec<usize> = (0..drivers.len()).filter(is_other).collect();
        // Windows's loader cannot be told to load only one driver.
        if others.is_empty() || cfg!(windows) || !self.report.loader.loads_drivers() {
            return None;
        }
        let (id, run) =
            self.report.platforms_of(driver).enumerate().find_map(|(platform, own)| {
                own.devices.iter().find_map(|device| {
                    let run = device
                        .kernel
                        .as_ref()
                        .filter(|run| run.failed_stage > Some(Stage::Reach))?;
                    Some((DeviceId { platform, device: device.id.device }, run))
                })
            })?;

        let (loader, options) = (&self.report.loader, self.options);
        let path = loader.path.as_deref()?;
        let mut launch = options.launch(driver.name());
        launch.environment =
            vec![("OPENCL_DYLIB_PATH", path.into()), ("OCL_ICD_FILENAMES", driver.library.clone())];
        let vendors =
            if loader.kind == Some(LoaderKind::OclIcd) { &driver.library } else { "/dev/null/" };
        launch.environment.push(("OCL_ICD_VENDORS", vendors.into()));
        let passes =
            |beside| passes(&mut Session::new(launch.clone()), path, id, beside).unwrap_or(false);
        if !passes(None) {
            return None;
        }
        let outcomes = side_by_side(&others, |&other| passes(Some(&drivers[other])));
        let with =
            others.into_iter().zip(outcomes).find(|(_, passed)| !passed).map(|(other, _)| other);
        Some(Conflict { with, ..Conflict::new(Symptom::KernelFails, run.what_failed()) })
    }
}

/// Runs the kernel through a loader that has one driver, after `beside` has been started.
fn passes(
    session: &mut Session,
    loader: &str,
    id: DeviceId,
    beside: Option<&Driver>,
) -> Result<bool, Box<Fault>> {
    let mut earlier_platforms = 0;
    if let Some(other) = beside
        && alone::open(session, &other.library)?.is_ok()
    {
        earlier_platforms = count(session, Request::ListPlatforms)?;
        (0..earlier_platforms)
            .try_for_each(|platform| count(session, Request::ListDevices(platform)).map(drop))?;
    }
    let _ = session.set_up::<Result<Opened, OpenError>>(Request::Open {
        library: loader.into(),
        role: Role::Loader,
    })?;
    count(session, Request::ListPlatforms)?;
    let id = DeviceId { platform: id.platform + earlier_platforms, ..id };
    count(session, Request::ListDevices(id.platform))?;
    let mut run = KernelRun::new(Goal::Run);
    build_kernel(session, id, &Job::Run, &mut run)?;
    Ok(run.passed)
}

fn count(session: &mut Session, list: Request) -> Result<usize, Box<Fault>> {
    Ok(session.set_up::<Result<usize, Failure>>(list)?.unwrap_or(0))
}
