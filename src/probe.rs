//! The library's entry points: [`Probe`], and [`run_worker_if_requested`].
//!
//! A probe never loads a driver into the calling process. It starts a *worker*, a child process
//! that loads the drivers and answers queries, so that a crash or a hang ends only the worker. By
//! default the worker is the calling program itself, started again.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clprobe_findings::assess;
use clprobe_model::error::Error;
use clprobe_model::limits;
use clprobe_model::plan;
use clprobe_model::plan::Breadth;
use clprobe_probe as probe;
use clprobe_probe::secrets::Secrets;
use clprobe_probe::supervise::{Supervisor, WorkerOptions};
use clprobe_probe::worker;
use clprobe_probe::{Needs, Prober, Route};

use crate::Inventory;

/// Whether this program has called [`run_worker_if_requested`]. A program that lacks that call
/// would run its ordinary `main` when it is started as a worker, and so would start itself over and
/// over.
static CAN_BE_WORKER: AtomicBool = AtomicBool::new(false);

/// Serves as a worker and exits, if this process was started as one. Otherwise it returns at once.
///
/// Call it first in `main`, before the program reads its arguments or does anything else. Without
/// it, [`Probe::run`] fails with [`Error::NoWorker`] unless [`Probe::worker`] names a program.
pub fn run_worker_if_requested() {
    if let Some(parent) = worker::parent_id_if_worker() {
        worker::main(parent);
    }
    CAN_BE_WORKER.store(true, Ordering::Relaxed);
}

/// The settings with which to probe this machine. [`Probe::run`] does the probing.
///
/// ```standalone_crate
/// # fn main() -> Result<(), clprobe::Error> {
/// clprobe::run_worker_if_requested();
/// let inventory = clprobe::Probe::new().loader("/no/such/libOpenCL.so").run()?;
/// assert_eq!(inventory.devices().count(), 0);
/// assert_eq!(inventory.problems().next().map(|problem| problem.id), Some("loader-missing"));
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Probe {
    timeout: Duration,
    worker: Option<PathBuf>,
    loader: Option<PathBuf>,
}

impl Default for Probe {
    fn default() -> Self {
        Self::new()
    }
}

impl Probe {
    /// The default settings, which use the system's loader, and this program as the worker.
    pub fn new() -> Self {
        Self { timeout: Duration::from_secs(30), worker: None, loader: None }
    }

    /// Sets the longest wait for one call into a driver, which is 30 seconds by default. A driver
    /// that hangs delays the probe by about twice the timeout.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.min(limits::TIMEOUT), ..self }
    }

    /// Uses `program` as the worker. It must be a `clprobe` of the same version as the library. A
    /// bare name is looked for on the `PATH`.
    ///
    /// ```
    /// let result = clprobe::Probe::new().worker("/no/such/clprobe").run();
    /// assert!(matches!(result, Err(clprobe::Error::WorkerStart(_))));
    /// ```
    pub fn worker(self, program: impl Into<PathBuf>) -> Self {
        Self { worker: Some(program.into()), ..self }
    }

    /// Uses `library` in place of the system's OpenCL loader.
    pub fn loader(self, library: impl Into<PathBuf>) -> Self {
        Self { loader: Some(library.into()), ..self }
    }

    /// Asks every platform and device for every parameter that applies to it. It creates no
    /// context, and runs no kernel.
    ///
    /// # Errors
    ///
    /// It fails only if no worker can be used. A missing loader or a broken driver is part of the
    /// [`Inventory`].
    pub fn run(&self) -> Result<Inventory, Error> {
        let prober = self.prober()?;
        let report =
            probe::inventory(&prober, Needs::inventory(&plan::Inventory(Breadth::Advertised)));
        // The caller is likely to open a device next, and a killed worker may still be holding that
        // device.
        prober.wait_for_killed_workers();
        prober.check_workers()?;
        let mut report = assess::assess(report);
        Secrets::of(&report, None).hide_in(&mut report)?;
        Ok(Inventory { report, probe: Some(self.clone()) })
    }

    /// Creates the object that starts workers. This fails if no program can serve as a worker, or
    /// if this process was itself started as a worker.
    pub(crate) fn prober(&self) -> Result<Prober, Error> {
        let has_worker = self.worker.is_some() || CAN_BE_WORKER.load(Ordering::Relaxed);
        if !has_worker || worker::parent_id_if_worker().is_some() {
            return Err(Error::NoWorker);
        }
        let options = WorkerOptions { program: self.worker.clone(), ..WorkerOptions::default() };
        let route = Route::Loader(self.loader.clone());
        Ok(Prober::new(Arc::new(Supervisor::new(options)), route, self.timeout))
    }
}
