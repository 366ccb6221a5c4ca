//! One run of an experiment: start a worker with a [`Setup`], list its devices, and run kernels on some.

use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use clprobe_model::catalog::params::COMPILER_AVAILABLE;
use clprobe_model::plan::{Plan, Recognition};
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

/// Chooses from a worker's devices those that get the test kernel.
pub type Choice<'a> = &'a (dyn Fn(&[DeviceSummary]) -> Vec<DeviceId> + Sync);

pub const NO_KERNEL: Choice = &|_| Vec::new();

/// What one worker got.
#[derive(Default)]
pub struct Run {
    /// There are none after a fault, as for an application.
    pub devices: Vec<DeviceSummary>,
    /// The index in `drivers` of each platform's driver.
    pub platforms: Vec<Option<usize>>,
    /// The indexes in `drivers` of those that the loader loaded.
    pub loaded_drivers: Vec<usize>,
    /// A crash or a hang while it listed them.
    pub fault: Option<Fault>,
    /// The system would not start such a worker, as with a limit that only root may raise.
    pub was_refused: bool,
    /// Why a library did not load.
    pub load_error: Option<String>,
    pub output: Option<String>,
}

impl Run {
    /// A timeout or a refusal shows neither that a setup works nor that it fails.
    pub fn is_answer(&self) -> bool {
        !self.was_refused && self.fault.iter().all(|fault| fault.kind != FaultKind::TimedOut)
    }

    /// A driver's file may leave its work to another library, and its devices are then tied to no
    /// driver. Such a device can be this driver's only if the driver was loaded.
    pub fn may_be_from(&self, driver: usize, device: &DeviceSummary) -> bool {
        device.driver.map_or_else(|| self.loaded_drivers.contains(&driver), |it| it == driver)
    }
}

/// A platform, with its driver's index in `drivers` and that driver's file.
type Listed = (Platform, Option<usize>, Option<String>);

/// Starts workers on the machine that `report` describes.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub prober: &'a Prober,
    pub report: &'a Report,
}

impl Runner<'_> {
    /// What our own workers start with.
    pub fn setup(&self) -> Setup {
        let mut loader = self.report.loader.clone();
        if loader.exact_library.is_empty() {
            let first = os::loader_candidates(&self.prober.system).into_iter().next();
            loader.exact_library = first.unwrap_or_default();
        }
        loader.variables.retain(|name| self.report.loader_heeds(name));
        let environment = std::env::vars_os().filter(|(name, _)| !self.withholds(name)).collect();
        Setup { loader, environment, ..Setup::default() }
    }

    /// Whether no worker gets this variable, because it would write to a program's file.
    pub fn withholds(&self, name: &OsStr) -> bool {
        self.prober.launch.environment.get(name) == Some(&None)
    }

    /// The name by which a worker opens the driver with this index.
    pub fn library_of(&self, driver: usize) -> OsString {
        self.prober.system.to_load(&self.report.drivers[driver].exact_library)
    }

    pub fn run(&self, setup: &Setup, choice: Choice) -> Run {
        self.run_with(Restrictions::default(), setup, &Recognition, choice)
    }

    /// There is no trace where the system refuses to trace.
    pub fn run_traced(&self, setup: &Setup, choice: Choice) -> (Run, Option<FileTrace>) {
        watch::trace_files(|restrictions| self.run_with(restrictions, setup, &Recognition, choice))
    }

    /// One of the report's devices, with what became of the test kernel on it.
    pub fn with_kernel(&self, device: &DeviceSummary) -> DeviceSummary {
        let kernel = device.id.and_then(|id| self.report.find(id)?.1.kernel.clone());
        DeviceSummary { kernel, ..device.clone() }
    }

    /// Does a job on this device, in place of the test kernel. `None` if the worker lacks the device.
    pub fn build(&self, setup: &Setup, device: &DeviceSummary, job: &Job) -> Option<KernelRun> {
        let choice = |all: &[_]| device.counterpart(all).and_then(|it| it.id).into_iter().collect();
        let run = self.run_job(Restrictions::default(), setup, &Recognition, &choice, job);
        run.devices.into_iter().find_map(|device| device.kernel)
    }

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
        // A setup may keep a worker from starting, and that must not fail the whole command.
        let (subject, error) = ("a trial".into(), Arc::default());
        let mut launch = Launch { subject, error, ..self.prober.launch.clone() };
        let Ok(_folders) = setup.prepare(&mut launch, restrictions) else {
            return Run { was_refused: true, ..Run::default() };
        };
        let mut run = Run::default();
        let mut walk = Walk::new(Session::new(launch), plan, OnFault::Stop);
        let listed = self.list(setup, &mut walk, plan, &mut run);
        run.fault = walk.interrupted.take().map(|call| call.fault);
        let mut without_compiler = Vec::new();
        for (platform, driver, library) in listed.iter().filter(|_| run.fault.is_none()) {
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
        for device in run.devices.iter_mut().filter(|it| !without_compiler.contains(&it.id)) {
            let id = device.id.filter(|id| chosen.contains(id));
            device.kernel = id.map(|id| compute(&mut walk.session, id, job));
        }
        run.output = walk.session.finish().or(run.fault.as_ref().and_then(|it| it.output.clone()));
        run.was_refused = walk.session.launch.error().is_some();
        self.prober.wait_for_killed_workers();
        run
    }

    fn list<'a>(
        &self,
        setup: &Setup,
        walk: &mut Walk<'a>,
        plan: &'a dyn Plan,
        run: &mut Run,
    ) -> Vec<Listed> {
        for library in &setup.preloads {
            // One that cannot do without its program ends the worker, and the next does without it.
            let _ = walk.session.set_up(Preload { library: library.into() });
        }
        let mut open = |session: &mut Session, library: &OsString, role| {
            let opened = session.set_up(Open { library: library.clone(), role })?;
            if let Err(OpenError::NotLoaded(reason)) = &opened {
                run.load_error = Some(reason.clone());
            }
            Ok::<_, Interruption>(opened.is_ok())
        };
        let Loader { exact_library: library, kind, .. } = &setup.loader;
        if setup.drivers.is_empty() {
            if walk.attempt(None, |session| open(session, library, Role::Loader)) != Ok(true) {
                return Vec::new();
            }
            let unused = walk.session.duplicate();
            let session = std::mem::replace(&mut walk.session, unused);
            let (needs, timeout) = (Needs::inventory(plan), self.prober.launch.timeout);
            let mut pass = SharedPass::run(session, *kind, &self.report.drivers, needs, timeout);
            let platforms = std::mem::take(&mut pass.platforms).into_iter();
            let listed = Vec::from_iter(platforms.map(|platform| {
                let index = platform.index;
                (platform, pass.driver_of(index), pass.file_of(index))
            }));
            run.loaded_drivers = pass.loaded_drivers();
            *walk = pass.walk;
            return listed;
        }

        let mut owners = Vec::new();
        for library in &setup.drivers {
            let count = walk.attempt(None, |session| match open(session, library, Role::Driver)? {
                true => Ok(session.set_up(ListPlatforms {})?.unwrap_or(0)),
                false => Ok(0),
            });
            let index = (0..self.report.drivers.len()).find(|&it| self.library_of(it) == *library);
            owners.extend(std::iter::repeat_n(index, count.unwrap_or(0)));
        }
        let mut platforms =
            Vec::from_iter((0..owners.len()).map(|it| walk.platform(it, Via::Direct)));
        walk.add_devices(&mut platforms, |_| true);
        platforms.into_iter().zip(owners).map(|(platform, owner)| (platform, owner, None)).collect()
    }
}

fn compute(session: &mut Session, device: DeviceId, job: &Job) -> KernelRun {
    let mut run = KernelRun::new(job.goal());
    if let Err(interruption) = kernel::build(session, device, job, &mut run) {
        run.output = interruption.into_fault().and_then(|fault| fault.output);
    }
    run.stages.clear();
    run
}

/// One device of each model, since a kernel can be slow.
pub fn one_of_each(devices: &[DeviceSummary]) -> Vec<DeviceId> {
    let models =
        devices.chunk_by(|a, b| (&a.platform_name, &a.name) == (&b.platform_name, &b.name));
    models.filter_map(|alike| alike[0].id).collect()
}
