//! The direct route: a driver in a process of its own, with no loader.

use std::time::{Duration, Instant};

use clprobe_model::catalog::Param;
use clprobe_model::catalog::params::PLATFORM_NAME;
use clprobe_model::plan::Plan;
use clprobe_model::report::{Driver, DriverStatus, LoadProblem, Platform, Report, SourceType, Via};

use super::Prober;
use super::walk::{OnFault, Walk};
use crate::discover::{System, library_file, loader_file, paths};
use crate::supervise::{Interruption, Session};
use crate::worker::protocol::{ListPlatforms, Open, OpenError, Opened, Ping, Role};

/// What one driver does alone.
pub struct Alone {
    /// The registration, with what was learnt about it.
    pub driver: Driver,
    pub platforms: Vec<Platform>,
    /// The time until it had listed its platforms.
    pub start_up: Duration,
    session: Session,
}

/// What the pass through the loader has already shown.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    /// If the driver turns out to be behind these platforms, its devices are not asked again.
    pub listed: &'a [Platform],
    /// The loader hung, perhaps for this driver, so half of its time is already spent.
    pub loader_hung: bool,
    /// The query that this driver was being asked when the loader's process crashed or hung.
    pub suspect_query: Option<&'static Param>,
}

/// Loads alone each driver that has no platform yet.
pub(crate) fn add_unlisted_drivers(prober: &Prober, plan: &dyn Plan, report: &mut Report) {
    let mut unlisted = report.loadable_drivers();
    unlisted.retain(|&index| report.drivers[index].platforms.is_empty());
    let hints = Hints { listed: &report.platforms, ..Hints::default() };
    let results =
        prober.each(&unlisted, |&it| Alone::run(prober, &report.drivers[it], plan, hints));
    for (index, mut alone) in unlisted.into_iter().zip(results) {
        alone.driver.platforms = alone.twins_among(report);
        if alone.driver.platforms.is_empty() {
            alone.add_as_direct(report, index);
        } else {
            report.drivers[index] = alone.driver;
        }
    }
}

pub fn open(
    system: &System,
    session: &mut Session,
    driver: &Driver,
) -> Result<Result<Opened, OpenError>, Interruption> {
    session.set_up(Open { library: system.to_load(&driver.exact_library), role: Role::Driver })
}

impl Alone {
    pub fn run(prober: &Prober, registered: &Driver, plan: &dyn Plan, hints: Hints) -> Self {
        let mut alone = Self::load(prober, registered, plan, hints);
        alone.finish();
        alone
    }

    /// As [`Self::run`], but the worker lives on until [`Self::finish`].
    pub fn load(prober: &Prober, registered: &Driver, plan: &dyn Plan, hints: Hints) -> Self {
        let fresh =
            Driver::new(registered.source_type, &registered.source, &registered.exact_library);
        let driver = Driver {
            library: registered.library.clone(),
            source_target: registered.source_target.clone(),
            defect: registered.defect,
            error: registered.error.clone(),
            ..fresh
        };
        let session = prober.session(registered.name());
        let mut alone = Self { driver, platforms: Vec::new(), start_up: Duration::ZERO, session };
        let started = Instant::now();
        let count = alone.list(&prober.system).unwrap_or_else(|interruption| {
            alone.driver.add_faults(interruption.into_fault());
            0
        });
        alone.start_up = started.elapsed();
        if count == 0 {
            return alone;
        }

        let mut walk = Walk::new(alone.session, plan, OnFault::Resume);
        walk.allowance.hangs = hints.loader_hung.into();
        if let Some(query) = hints.suspect_query {
            walk.postpone(query);
        }
        alone.platforms = (0..count).map(|index| walk.platform(index, Via::Direct)).collect();
        let is_listed =
            |platform: &Platform| hints.listed.iter().any(|listed| listed.is_twin_of(platform));
        if !alone.platforms.iter().any(is_listed) {
            walk.add_devices(&mut alone.platforms, |_| true);
        }
        alone.driver.status = DriverStatus::Ok;
        alone.driver.stopped_working = walk.allowance.stopped_working.is_some();
        alone.driver.add_faults(walk.allowance.faults);
        Self { session: walk.session, ..alone }
    }

    /// Finds out whether one of the driver's own threads has ended the worker meanwhile.
    pub(crate) fn check_that_it_lives(&mut self) {
        if let Err(interruption) = self.session.call(Ping {}) {
            self.driver.add_faults(interruption.into_fault());
        }
    }

    pub fn finish(&mut self) {
        self.driver.output = self.session.finish();
    }

    /// Lists its platforms after all others, since the loader did not give them.
    pub(super) fn add_as_direct(mut self, report: &mut Report, driver: usize) {
        for platform in self.platforms {
            let index = report.platforms.last().map_or(0, |last| last.index + 1);
            self.driver.platforms.push(index);
            report.platforms.push(platform.moved_to(index));
        }
        report.drivers[driver] = self.driver;
    }

    /// The loader's platforms that are these by name, preferring those that no driver has claimed.
    pub(crate) fn twins_among(&self, report: &Report) -> Vec<usize> {
        let mut found = Vec::new();
        for platform in &self.platforms {
            let listed = report.platforms.iter().filter(|listed| listed.via == Via::Loader);
            let alike =
                listed.filter(|listed| listed.is_twin_of(platform)).map(|listed| listed.index);
            let best = alike
                .min_by_key(|&index| found.contains(&index) || report.driver_of(index).is_some());
            found.extend(best);
        }
        found.dedup();
        found
    }

    /// The platform here that the loader lists as `listed`. A library that is registered twice has
    /// its platforms listed twice.
    pub fn counterpart(&self, listed: &Platform, tied: &Driver) -> Option<&Platform> {
        let position = tied.platforms.iter().position(|&index| index == listed.index)?;
        let by_position = self.platforms.get(position.checked_rem(self.platforms.len())?)?;
        if listed.get(PLATFORM_NAME).is_none() || by_position.name() == listed.name() {
            return Some(by_position);
        }
        self.platforms.iter().find(|platform| platform.name() == listed.name())
    }

    pub fn device_names(&self) -> Vec<String> {
        let devices = self.platforms.iter().flat_map(|platform| &platform.devices);
        devices.map(|device| device.name().into()).collect()
    }

    /// Loads the driver and counts its platforms. If it has none, the driver's entry says why.
    fn list(&mut self, system: &System) -> Result<usize, Interruption> {
        let file = system.locate(&self.driver.exact_library);
        self.driver.path = file.as_deref().map(paths::resolved);
        let must_be_icd =
            !matches!(self.driver.source_type, SourceType::Option | SourceType::Library);
        match &file {
            Some(file) if !file.is_file() => {
                return self.fail(LoadProblem::NotALibrary, "it is not a regular file".into());
            }
            Some(file) if must_be_icd && loader_file::describe(file).loads_drivers() => {
                return self
                    .fail(LoadProblem::IsLoader, "it is an OpenCL loader, not a driver".into());
            }
            _ => {}
        }

        match open(system, &mut self.session, &self.driver)? {
            Ok(opened) => {
                self.driver.path = opened
                    .file
                    .map(|file| paths::resolved(file.as_ref()))
                    .or(self.driver.path.take());
                self.driver.problem =
                    (must_be_icd && !opened.is_icd).then_some(LoadProblem::NotAnIcd);
            }
            Err(OpenError::NoEntryPoint) => {
                return self.fail(
                    LoadProblem::NotAnIcd,
                    "it has neither clIcdGetPlatformIDsKHR nor clGetPlatformIDs".into(),
                );
            }
            Err(OpenError::NotLoaded(reason)) => {
                let (problem, reason) =
                    library_file::diagnose(system, &self.driver.library, file.as_deref(), reason);
                return self.fail(problem, reason);
            }
        }
        let listed = self.session.set_up(ListPlatforms {})?;
        Ok(listed.unwrap_or_else(|failure| {
            self.driver.error = Some(format!("listing its platforms failed: {failure}"));
            0
        }))
    }

    fn fail(&mut self, problem: LoadProblem, error: String) -> Result<usize, Interruption> {
        self.driver.status = DriverStatus::LoadFailed;
        self.driver.problem = Some(problem);
        self.driver.error = Some(error);
        Ok(0)
    }
}
