//! Putting a device to use: testing it, and giving it to a child process.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;

use clprobe_model::report::KernelRun;
use clprobe_probe::compute::kernel::test_by_any_path;
use clprobe_probe::worker::protocol::Job;
use clprobe_probe::{Prober, steer};

use crate::{Device, Error};

/// How the test kernel went. As text it is `passed`, or says which step failed and how.
#[derive(Clone, Debug)]
pub struct KernelTest(KernelRun);

impl Device<'_> {
    /// Builds and runs the kernel of `clprobe test` in a worker, and checks its results. A device
    /// that the loader does not list is reached through its driver alone.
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
    /// fails is no error.
    pub fn test_kernel(self) -> Result<KernelTest, Error> {
        let report = self.entry().report;
        self.with_workers(|prober| {
            KernelTest(test_by_any_path(prober, report, self.id(), &Job::Run))
        })
    }

    /// The variables with which `clprobe run` would start a child, so that this device is the
    /// child's platform 0, device 0. A worker has tried them.
    ///
    /// The variables keep the other drivers out of the child, except on Windows, where they only
    /// hide them. So outside Windows they work even beside a driver that crashes the loader, when
    /// the device is not [usable](Self::is_usable) otherwise. `examples/choose_device.rs` shows that.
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
    /// # assert!(matches!(simulation_on(saved.best().unwrap()), Err(clprobe::Error::SavedInventory)));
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

    /// A saved report names libraries, and may come from anyone. So only a live inventory has the
    /// settings with which to start a worker.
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
        match self.0.what_failed() {
            Some(what) => write!(f, "failed while {what}"),
            None => f.write_str("passed"),
        }
    }
}
