//! Loads a driver *alone*: in a worker process of its own, with no loader.
//!
//! The loader, through which applications reach drivers, silently skips a driver that fails.
//! Loading the driver alone shows the real error, and shows whether a crash or a hang is that
//! driver's own. It also finds the platforms of drivers that the loader does not list.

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

/// What happened when one driver was loaded alone.
pub struct IsolatedLoad {
    /// A copy of the driver's entry in the report, with what this attempt showed.
    pub driver: Driver,
    pub platforms: Vec<Platform>,
    /// How long the driver took to load and to list its platforms.
    pub start_up: Duration,
    session: Session,
}

/// What the pass through the loader has already shown.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    /// The platforms that the loader listed. If the driver turns out to have one of these, its
    /// devices are not queried again.
    pub listed: &'a [Platform],
    /// Whether the pass through the loader hung. This driver may be why, so that hang counts as one
    /// of the two that the driver is allowed.
    pub loader_hung: bool,
    /// The query that this driver was being asked when the loader's process crashed or hung. It is
    /// asked last, so that it cannot cost the other answers.
    pub suspect_query: Option<&'static Param>,
}

/// Loads alone each driver that has no platform in the report yet, and records the result.
///
/// If the loader has already listed the driver's platforms, they are only assigned to the driver.
/// Otherwise they are added to the report.
pub(crate) fn add_unlisted_drivers(prober: &Prober, plan: &dyn Plan, report: &mut Report) {
    let mut unlisted = report.loadable_drivers();
    unlisted.retain(|&index| report.drivers[index].platforms.is_empty());
    let hints = Hints { listed: &report.platforms, ..Hints::default() };
    let results = prober.parallel_map(&unlisted, |&index| {
        IsolatedLoad::run(prober, &report.drivers[index], plan, hints)
    });
    for (index, mut alone) in unlisted.into_iter().zip(results) {
        alone.driver.platforms = alone.matching_loader_platforms(report);
        if alone.driver.platforms.is_empty() {
            alone.add_as_direct(report, index);
        } else {
            report.drivers[index] = alone.driver;
        }
    }
}

/// Loads the driver's library in the session's worker. The outer error is a crash or a hang, and
/// the inner error is a library that would not load.
pub fn open(
    system: &System,
    session: &mut Session,
    driver: &Driver,
) -> Result<Result<Opened, OpenError>, Interruption> {
    session.set_up(Open { library: system.dlopen_name(&driver.exact_library), role: Role::Driver })
}

impl IsolatedLoad {
    /// Loads the driver in a new worker, makes the queries of `plan`, and ends the worker.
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
        walk.budget.hangs = hints.loader_hung.into();
        if let Some(query) = hints.suspect_query {
            walk.postpone(query);
        }
        alone.platforms = (0..count).map(|index| walk.platform(index, Via::Direct)).collect();
        let is_listed = |platform: &Platform| {
            hints.listed.iter().any(|listed| listed.has_same_identity(platform))
        };
        if !alone.platforms.iter().any(is_listed) {
            walk.add_devices(&mut alone.platforms, |_| true);
        }
        alone.driver.status = DriverStatus::Ok;
        alone.driver.stopped_working = walk.budget.stopped_working.is_some();
        alone.driver.add_faults(walk.budget.faults);
        Self { session: walk.session, ..alone }
    }

    /// Records a fault if one of the driver's own threads has ended the worker since the last call.
    pub(crate) fn check_worker_is_alive(&mut self) {
        if let Err(interruption) = self.session.call(Ping {}) {
            self.driver.add_faults(interruption.into_fault());
        }
    }

    /// Ends the worker, and records what the driver printed.
    pub fn finish(&mut self) {
        self.driver.output = self.session.finish();
    }

    /// Stores the result as `report.drivers[driver]`. The platforms go after all others in the
    /// report, since the loader did not list them.
    pub(super) fn add_as_direct(mut self, report: &mut Report, driver: usize) {
        for platform in self.platforms {
            let index = report.platforms.last().map_or(0, |last| last.index + 1);
            self.driver.platforms.push(index);
            report.platforms.push(platform.with_index(index));
        }
        report.drivers[driver] = self.driver;
    }

    /// Returns the indexes of the loader's platforms that have the same identity as this driver's
    /// platforms. Among several matches, a platform that no driver has claimed is preferred.
    pub(crate) fn matching_loader_platforms(&self, report: &Report) -> Vec<usize> {
        let mut found = Vec::new();
        for platform in &self.platforms {
            let listed = report.platforms.iter().filter(|listed| listed.via == Via::Loader);
            let alike = listed
                .filter(|listed| listed.has_same_identity(platform))
                .map(|listed| listed.index);
            let best = alike
                .min_by_key(|&index| found.contains(&index) || report.driver_of(index).is_some());
            found.extend(best);
        }
        found.dedup();
        found
    }

    /// Returns the platform here that corresponds to `listed`, a platform from the loader. `entry`
    /// is the report's entry for this driver, which has the indexes of the loader's platforms.
    ///
    /// Platforms are matched by position, or by name if the names disagree. The position wraps
    /// around, because a library that is registered twice has its platforms listed twice.
    pub fn counterpart(&self, listed: &Platform, entry: &Driver) -> Option<&Platform> {
        let position = entry.platforms.iter().position(|&index| index == listed.index)?;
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

    /// Loads the driver and counts its platforms. If that fails without a crash or a hang, the
    /// count is 0 and `self.driver` says why.
    fn list(&mut self, system: &System) -> Result<usize, Interruption> {
        let file = system.locate(&self.driver.exact_library);
        self.driver.path = file.as_deref().map(paths::resolved);
        // An ICD is a driver with the entry point that loaders need. Only a registered library must
        // be one. A library that was named by `--driver`, or found as a file, need not.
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

    /// Records that the driver could not be loaded, and returns a count of no platforms.
    fn fail(&mut self, problem: LoadProblem, error: String) -> Result<usize, Interruption> {
        self.driver.status = DriverStatus::LoadFailed;
        self.driver.problem = Some(problem);
        self.driver.error = Some(error);
        Ok(0)
    }
}
