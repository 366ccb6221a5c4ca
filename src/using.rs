//! The methods of [`Device`] that start workers: testing a device, and steering a child process to
//! it.
//!
//! A *worker* is a child process that loads the drivers, so that a crash or a hang cannot harm the
//! caller. A *kernel* is a small program that a driver compiles and runs on a device.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;

use clprobe_model::report::KernelRun;
use clprobe_probe::compute::kernel::test_by_any_path;
use clprobe_probe::worker::protocol::Job;
use clprobe_probe::{Prober, steer};

use crate::{Device, Error};

/// The outcome of [`Device::test_kernel`]. It displays as `passed`, or says which step failed and
/// how.
#[derive(Clone, Debug)]
pub struct KernelTest(KernelRun);

impl Device<'_> {
    /// Builds and runs the kernel of `clprobe test` in a worker, and checks its results. If the
    /// loader does not list the device, the worker loads the device's driver directly.
    ///
    /// ```standalone_crate
    /// # fn main() -> Result<(), clprobe::Error> {
    /// clprobe::run_worker_if_requested();
    /// for device in clprobe::Probe::new().run()?.devices() {
    ///     println!("{} {}", device.name(), device.test_kernel()?);
    /// }
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::SavedInventory`], or any error of [`Probe::run`](crate::Probe::run). A kernel that
    /// fails is not an error: see [`KernelTest::passed`].
    pub fn test_kernel(self) -> Result<KernelTest, Error> {
        let report = self.entry().report;
        self.with_workers(|prober| {
            KernelTest(test_by_any_path(prober, report, self.id(), &Job::Run))
        })
    }

    /// Returns the environment variables that make this device a child process's platform 0, device
    /// 0. `clprobe run` sets the same variables. They are tried in a worker before they are
    /// returned.
    ///
    /// The variables keep the other drivers from loading in the child, except on Windows, where
    /// they only hide the other drivers. So outside Windows they work even when another driver
    /// crashes the loader, and the device is not [usable](Self::is_usable) otherwise.
    /// `examples/choose_device.rs` shows that case.
    ///
    /// ```
    /// use std::process::Command;
    ///
    /// fn simulation_on(device: clprobe::Device) -> Result<Command, clprobe::Error> {
    ///     let mut command = Command::new("./simulate");
    ///     command.envs(device.variables()?);
    ///     Ok(command)
    /// }
    /// # let saved = clprobe::Inventory::from_json(include_str!("example.json")).unwrap();
    /// # let result = simulation_on(saved.best().unwrap());
    /// # assert!(matches!(result, Err(clprobe::Error::SavedInventory)));
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::CannotBeFirst`], [`Error::SavedInventory`], or any error of
    /// [`Probe::run`](crate::Probe::run).
    pub fn variables(self) -> Result<BTreeMap<&'static str, OsString>, Error> {
        self.with_workers(|prober| steer::proven_settings(prober, self.entry()))?
            .map_err(|refusal| Error::CannotBeFirst(refusal.to_string()))
    }

    /// Calls `work` with a prober that has the settings of the original probe.
    ///
    /// This fails for an inventory that was opened from JSON. A saved report may come from anyone,
    /// so the libraries that it names must never be loaded.
    fn with_workers<T>(self, work: impl FnOnce(&Prober) -> T) -> Result<T, Error> {
        let probe = self.platform.inventory.probe.as_ref().ok_or(Error::SavedInventory)?;
        let prober = probe.prober()?;
        let result = work(&prober);
        prober.wait_for_killed_workers();
        prober.check_workers()?;
        Ok(result)
    }
}

impl KernelTest {
    /// Whether the kernel ran and gave the right results.
    pub fn passed(&self) -> bool {
        self.0.passed
    }
}

impl fmt::Display for KernelTest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.describe_failure() {
            Some(what) => write!(f, "failed while {what}"),
            None => f.write_str("passed"),
        }
    }
}
