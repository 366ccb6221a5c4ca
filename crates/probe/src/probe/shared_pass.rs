//! Makes one pass over every platform through the loader, with all drivers in one worker process.
//!
//! This is how an application sees the machine, and on a healthy machine it is the only pass. The
//! pass also works out which registered driver each platform came from.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use clprobe_model::report::{Driver, DriverStatus, Failure, LoaderKind, Platform, Report, Via};

use super::walk::{OnFault, Walk};
use super::{Depth, Needs, Prober, alone};
use crate::discover::paths;
use crate::supervise::Session;
use crate::worker::protocol::{
    DescribeLoader, DriverFiles, ListPlatforms, LoadedFiles, LoaderFacts,
};

/// The result of one pass. A pass ends at the first crash or hang, which `walk.interrupted` then
/// holds.
pub struct SharedPass<'a> {
    pub walk: Walk<'a>,
    /// How many platforms the loader listed, or its error. `None` if it crashed or hung while
    /// listing.
    pub listed: Option<Result<usize, Failure>>,
    pub platforms: Vec<Platform>,
    pub duration: Duration,
    /// For each platform, the file that holds its functions.
    files_of_platforms: Vec<Option<OsString>>,
    /// For each registered driver, its file if the loader loaded it.
    files_of_drivers: Vec<Option<OsString>>,
    facts: LoaderFacts,
}

/// The loader's worker after a pass, kept for more calls.
pub struct LiveLoader<'a> {
    pub walk: Walk<'a>,
    pub platform_count: usize,
}

impl LiveLoader<'_> {
    /// Ends the worker, and records what it printed.
    pub fn shut_down(mut self, report: &mut Report) {
        report.loader.output = self.walk.session.finish();
    }
}

impl<'a> SharedPass<'a> {
    /// Makes the pass. `session` must already have a loader open, and `kind` is that loader's kind.
    /// `drivers` are the registrations to match platforms with.
    ///
    /// Listing the platforms starts every driver, so that call has a timeout of its own.
    pub fn run(
        session: Session,
        kind: Option<LoaderKind>,
        drivers: &[Driver],
        needs: Needs<'a>,
        listing_timeout: Duration,
    ) -> Self {
        let started = Instant::now();
        let mut walk = Walk::new(session, needs.plan, OnFault::Stop);
        let call_timeout = walk.session.launch.timeout;
        walk.session.launch.timeout = listing_timeout;
        let listed = walk.attempt(None, |session| session.set_up(ListPlatforms {})).ok();
        walk.session.launch.timeout = call_timeout;

        let (mut files_of_platforms, mut files_of_drivers) = (Vec::new(), Vec::new());
        if kind != Some(LoaderKind::Standalone) {
            let libraries = drivers.iter().map(|driver| driver.exact_library.clone());
            let request = LoadedFiles { libraries: libraries.collect() };
            files_of_platforms =
                walk.attempt(None, |session| session.call(DriverFiles {})).unwrap_or_default();
            files_of_drivers =
                walk.attempt(None, |session| session.call(request)).unwrap_or_default();
        }
        let facts =
            walk.attempt(None, |session| session.call(DescribeLoader {})).unwrap_or_default();

        let count = listed.clone().and_then(Result::ok).unwrap_or(0);
        let mut platforms: Vec<Platform> = (0..count)
            .filter(|&index| needs.wants_platform(index))
            .map(|index| walk.platform(index, Via::Loader))
            .collect();
        walk.add_devices(&mut platforms, |id| needs.wants_device(id));
        let duration = started.elapsed();
        Self { walk, listed, platforms, duration, files_of_platforms, files_of_drivers, facts }
    }

    /// The index of the first registered driver whose library holds this platform.
    pub fn driver_of(&self, platform: usize) -> Option<usize> {
        let file = self.files_of_platforms.get(platform)?;
        self.files_of_drivers.iter().position(|loaded| loaded.is_some() && loaded == file)
    }

    /// The indexes of the registrations whose libraries the loader has loaded.
    pub fn loaded_drivers(&self) -> Vec<usize> {
        let is_loaded = |&index: &usize| self.files_of_drivers[index].is_some();
        (0..self.files_of_drivers.len()).filter(is_loaded).collect()
    }

    /// The resolved path of the library that holds this platform. A relative path is taken from the
    /// worker's working folder.
    pub fn file_of(&self, platform: usize) -> Option<String> {
        let file = self.files_of_platforms.get(platform)?.as_ref()?;
        Some(paths::resolved(
            &self.walk.session.launch.folder.clone().unwrap_or_default().join(file),
        ))
    }

    pub fn platform_count(&self) -> usize {
        self.listed.clone().and_then(Result::ok).unwrap_or(0)
    }

    /// Records a pass that was not interrupted. For a full inventory, it then loads alone each
    /// driver that the pass did not list.
    pub(super) fn complete(
        mut self,
        prober: &Prober,
        needs: Needs<'a>,
        report: &mut Report,
    ) -> LiveLoader<'a> {
        self.record_in(report);
        if needs.depth == Depth::Inventory {
            alone::add_unlisted_drivers(prober, needs.plan, report);
        }
        let platform_count = self.platform_count();
        LiveLoader {
            walk: Walk::new(self.walk.session, needs.plan, OnFault::Resume),
            platform_count,
        }
    }

    /// Moves the platforms, and what the loader said about itself, into the report.
    pub(super) fn record_in(&mut self, report: &mut Report) {
        let loader = &mut report.loader;
        LoaderFacts {
            name: loader.name,
            vendor: loader.vendor,
            version: loader.version,
            opencl_version: loader.opencl_version,
            entry_points: loader.entry_points,
        } = std::mem::take(&mut self.facts);
        if let Some(Err(failure)) = &self.listed {
            loader.error = Some(format!("clGetPlatformIDs failed: {failure}"));
        }
        report.platforms = std::mem::take(&mut self.platforms);
        self.tie_platforms_to_drivers(report);
    }

    /// Sets each driver's list of platforms.
    ///
    /// OpenCL has no call that tells which driver a platform came from. But every platform points
    /// to its driver's table of functions, and the system can tell which file holds a function.
    /// Comparing that file with the file that each registration resolved to ties the two together.
    ///
    /// A layer that wraps the platforms defeats this. The drivers are then loaded alone, and their
    /// platforms are recognised by name.
    fn tie_platforms_to_drivers(&self, report: &mut Report) {
        let drivers = &mut report.drivers;
        let platforms = 0..self.platform_count();
        for (driver, file) in drivers.iter_mut().zip(&self.files_of_drivers) {
            // A loader loads nothing from an `.icd` file with a defect. If the library is loaded
            // anyway, another file has named it, and the platforms belong to that registration.
            if let Some(path) = file
                && driver.is_loadable()
                && driver.defect.is_none()
            {
                let is_in_file =
                    |&platform: &usize| self.files_of_platforms.get(platform) == Some(file);
                driver.platforms = platforms.clone().filter(is_in_file).collect();
                driver.path = Some(paths::resolved(path.as_ref()));
            }
        }
        // A standalone library is its own only driver, and is the first in the list.
        if !report.loader.loads_drivers()
            && let Some(itself) = drivers.first_mut()
        {
            itself.platforms = platforms.collect();
        }
        for driver in drivers.iter_mut().filter(|driver| !driver.platforms.is_empty()) {
            driver.status = DriverStatus::Ok;
        }
    }
}
