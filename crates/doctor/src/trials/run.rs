//! One run of an experiment: starts a worker with a [`Setup`], lists the worker's devices, and runs
//! the test kernel on some of them.
//!
//! A *worker* is a child process that loads the OpenCL drivers. Usually it opens the *loader*, as a
//! program does, and the loader opens every registered driver. A setup can instead name drivers for
//! the worker to open directly. Each driver offers *platforms*, which hold its devices.

use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use clprobe_model::catalog::params::COMPILER_AVAILABLE;
use clprobe_model::plan::{IdentityOnly, Plan};
use clprobe_model::report::{
    DeviceId, DeviceSummary, Fault, FaultKind, KernelRun, Loader, Platform, Report, Via,
};
use clprobe_probe::compute::kernel;
use clprobe_probe::discover::os;
use clprobe_probe::shared_pass::SharedPass;
use clprobe_probe::supervise::{Interruption, Launch, Session};
use clprobe_probe::walk::{OnFault, Walk};
use clprobe_probe::worker::protocol::{Job, ListPlatforms, Open, OpenError, Preload, Role};
use clprobe_probe::{Needs, Prober};

use super::setup::Setup;
use crate::sys::Restrictions;
use crate::watch;
use crate::watch::FileTrace;

/// Given a worker's devices, chooses those on which to run the test kernel.
pub type Choice<'a> = &'a (dyn Fn(&[DeviceSummary]) -> Vec<DeviceId> + Sync);

pub const NO_KERNEL: Choice = &|_| Vec::new();

/// The result of one worker.
#[derive(Default)]
pub struct Run {
    /// The devices that were listed. This is empty after a fault, since an application would then
    /// get no devices either.
    pub devices: Vec<DeviceSummary>,
    /// For each platform, the index of its driver in the report's `drivers`, if that is known.
    pub platforms: Vec<Option<usize>>,
    /// The indexes in the report's `drivers` of the drivers that the loader loaded.
    pub loaded_drivers: Vec<usize>,
    /// A crash or a hang while the worker was listing its devices.
    pub fault: Option<Fault>,
    /// The worker could not be started with this setup, as with a limit that only root may raise.
    pub was_refused: bool,
    /// Why the loader or a driver did not load.
    pub load_error: Option<String>,
    /// What the worker printed.
    pub output: Option<String>,
}

impl Run {
    /// Whether the run counts as evidence. A timeout or a refusal shows neither that a setup works
    /// nor that it fails.
    pub fn is_conclusive(&self) -> bool {
        !self.was_refused && self.fault.iter().all(|fault| fault.kind != FaultKind::TimedOut)
    }

    /// Whether `device` may belong to the driver with this index.
    ///
    /// A driver's library may hand its work to another library, and its devices are then tied to no
    /// driver. Such a device can be this driver's only if the driver was loaded.
    pub fn may_be_from(&self, driver: usize, device: &DeviceSummary) -> bool {
        match device.driver {
            Some(owner) => owner == driver,
            None => self.loaded_drivers.contains(&driver),
        }
    }
}

/// A platform, with its driver's index in `drivers` and that driver's file.
type ListedPlatform = (Platform, Option<usize>, Option<String>);

/// Starts workers on the machine that `report` describes.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub prober: &'a Prober,
    pub report: &'a Report,
}

impl Runner<'_> {
    /// The setup that clprobe's ordinary workers start with.
    pub fn setup(&self) -> Setup {
        let mut loader = self.report.loader.clone();
        if loader.exact_library.is_empty() {
            let first = os::loader_candidates(&self.prober.system).into_iter().next();
            loader.exact_library = first.unwrap_or_default();
        }
        loader.variables.retain(|name| self.report.loader_uses_variable(name));
        let environment = std::env::vars_os().filter(|(name, _)| !self.withholds(name)).collect();
        Setup { loader, environment, ..Setup::default() }
    }

    /// Whether this variable is kept from all workers, because it could make a driver write to a
    /// file of the observed program.
    pub fn withholds(&self, name: &OsStr) -> bool {
        self.prober.launch.environment.get(name) == Some(&None)
    }

    /// The name by which a worker opens the driver with this index.
    pub fn library_of(&self, driver: usize) -> OsString {
        self.prober.system.dlopen_name(&self.report.drivers[driver].exact_library)
    }

    pub fn run(&self, setup: &Setup, choice: Choice) -> Run {
        self.run_with(Restrictions::default(), setup, &IdentityOnly, choice)
    }

    /// As [`Self::run`], and also traces which files the worker opens. There is no trace if the
    /// system refuses to trace.
    pub fn run_traced(&self, setup: &Setup, choice: Choice) -> (Run, Option<FileTrace>) {
        watch::trace_files(|restrictions| self.run_with(restrictions, setup, &IdentityOnly, choice))
    }

    /// Returns a copy of one of the report's devices, with the result that the test kernel had on
    /// it.
    pub fn with_kernel(&self, device: &DeviceSummary) -> DeviceSummary {
        let kernel = device.id.and_then(|id| self.report.find(id)?.1.kernel.clone());
        DeviceSummary { kernel, ..device.clone() }
    }

    /// Does `job` on this device, in place of the test kernel. Returns `None` if the worker lacks
    /// the device, or if the device has no compiler.
    pub fn build(&self, setup: &Setup, device: &DeviceSummary, job: &Job) -> Option<KernelRun> {
        let choice =
            |all: &[_]| device.counterpart(all).and_then(|found| found.id).into_iter().collect();
        let run = self.run_job(Restrictions::default(), setup, &IdentityOnly, &choice, job);
        run.devices.into_iter().find_map(|device| device.kernel)
    }

    /// As [`Self::run`], with restrictions to start from, and with a `plan` that says which queries
    /// to make.
    pub fn run_with(
        &self,
        restrictions: Restrictions,
        setup: &Setup,
        plan: &dyn Plan,
        choice: Choice,
    ) -> Run {
        self.run_job(restrictions, setup, plan, choice, &Job::Run)
    }

    fn run_job(
        &self,
        restrictions: Restrictions,
        setup: &Setup,
        plan: &dyn Plan,
        choice: Choice,
        job: &Job,
    ) -> Run {
        // A setup may keep a worker from starting, and that must not fail the whole command. So
        // this launch gets its own slot for an error, in place of the shared one.
        let mut launch = Launch {
            subject: "a trial".into(),
            error: Arc::default(),
            ..self.prober.launch.clone()
        };
        let Ok(_folders) = setup.prepare(&mut launch, restrictions) else {
            return Run { was_refused: true, ..Run::default() };
        };
        let mut run = Run::default();
        let mut walk = Walk::new(Session::new(launch), plan, OnFault::Stop);
        let listed = self.list_platforms(setup, &mut walk, plan, &mut run);
        run.fault = walk.interrupted.take().map(|call| call.fault);
        let mut without_compiler = Vec::new();
        // An application would get no devices after a fault, so neither does the run.
        let listed = if run.fault.is_none() { listed } else { Vec::new() };
        for (platform, driver, library) in &listed {
            run.platforms.push(*driver);
            for device in &platform.devices {
                let summary = DeviceSummary::of(platform, device, *driver);
                run.devices.push(DeviceSummary { library: library.clone(), ..summary });
                if device.get(COMPILER_AVAILABLE) == Some(false) {
                    without_compiler.push(Some(device.id));
                }
            }
        }
        let chosen = choice(&run.devices);
        for device in run.devices.iter_mut().filter(|device| !without_compiler.contains(&device.id))
        {
            let id = device.id.filter(|id| chosen.contains(id));
            device.kernel = id.map(|id| run_on_device(&mut walk.session, id, job));
        }
        run.output =
            walk.session.finish().or(run.fault.as_ref().and_then(|fault| fault.output.clone()));
        run.was_refused = walk.session.launch.error().is_some();
        self.prober.wait_for_killed_workers();
        run
    }

    /// Loads the setup's libraries in the worker, and lists the platforms with their devices. A
    /// load error and the loaded drivers are recorded in `run`.
    fn list_platforms<'a>(
        &self,
        setup: &Setup,
        walk: &mut Walk<'a>,
        plan: &'a dyn Plan,
        run: &mut Run,
    ) -> Vec<ListedPlatform> {
        for library in &setup.preloads {
            // A library that cannot load without its program ends the worker. The session's next
            // worker then starts without that library.
            let _ = walk.session.set_up(Preload { library: library.into() });
        }
        if setup.drivers.is_empty() {
            self.list_through_loader(&setup.loader, walk, plan, run)
        } else {
            self.list_directly(&setup.drivers, walk, run)
        }
    }

    fn list_through_loader<'a>(
        &self,
        loader: &Loader,
        walk: &mut Walk<'a>,
        plan: &'a dyn Plan,
        run: &mut Run,
    ) -> Vec<ListedPlatform> {
        let library = &loader.exact_library;
        if walk.attempt(None, |session| open(session, library, Role::Loader, run)) != Ok(true) {
            return Vec::new();
        }
        // The pass takes the session by value, so a placeholder stays in `walk` until the pass's
        // own walk replaces it.
        let placeholder = walk.session.duplicate();
        let session = std::mem::replace(&mut walk.session, placeholder);
        let needs = Needs::inventory(plan);
        let timeout = self.prober.launch.timeout;
        let mut pass = SharedPass::run(session, loader.kind, &self.report.drivers, needs, timeout);
        let listed = std::mem::take(&mut pass.platforms)
            .into_iter()
            .map(|platform| {
                let index = platform.index;
                (platform, pass.driver_of(index), pass.file_of(index))
            })
            .collect();
        run.loaded_drivers = pass.loaded_drivers();
        *walk = pass.walk;
        listed
    }

    /// Opens the driver `libraries` in order, in one worker and without the loader.
    fn list_directly(
        &self,
        libraries: &[OsString],
        walk: &mut Walk,
        run: &mut Run,
    ) -> Vec<ListedPlatform> {
        // For each platform, the index of its driver in the report.
        let mut owners = Vec::new();
        for library in libraries {
            let platform_count = walk.attempt(None, |session| {
                if !open(session, library, Role::Driver, run)? {
                    return Ok(0);
                }
                Ok(session.set_up(ListPlatforms {})?.unwrap_or(0))
            });
            let owner =
                (0..self.report.drivers.len()).find(|&index| self.library_of(index) == *library);
            owners.extend(std::iter::repeat_n(owner, platform_count.unwrap_or(0)));
        }
        let mut platforms: Vec<_> =
            (0..owners.len()).map(|index| walk.platform(index, Via::Direct)).collect();
        walk.add_devices(&mut platforms, |_| true);
        platforms.into_iter().zip(owners).map(|(platform, owner)| (platform, owner, None)).collect()
    }
}

/// Opens a loader or a driver in the worker, and returns whether that succeeded. If the library
/// did not load, the reason is recorded in `run`.
fn open(
    session: &mut Session,
    library: &OsStr,
    role: Role,
    run: &mut Run,
) -> Result<bool, Interruption> {
    let opened = session.set_up(Open { library: library.to_owned(), role })?;
    if let Err(OpenError::NotLoaded(reason)) = &opened {
        run.load_error = Some(reason.clone());
    }
    Ok(opened.is_ok())
}

/// Does `job` on one device. The timings of the stages are left out of the result.
fn run_on_device(session: &mut Session, device: DeviceId, job: &Job) -> KernelRun {
    let mut run = KernelRun::new(job.goal());
    if let Err(interruption) = kernel::build(session, device, job, &mut run) {
        run.output = interruption.into_fault().and_then(|fault| fault.output);
    }
    run.stages.clear();
    run
}

/// Picks the first device from each series of adjacent devices of the same model, since a kernel
/// can be slow to run.
pub fn first_of_each_model(devices: &[DeviceSummary]) -> Vec<DeviceId> {
    let models =
        devices.chunk_by(|a, b| (&a.platform_name, &a.name) == (&b.platform_name, &b.name));
    models.filter_map(|alike| alike[0].id).collect()
}
