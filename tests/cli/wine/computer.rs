//! [`Computer`], a Windows computer under Wine that is as close to a user's as the tests can get.
//!
//! A `Machine` has a made-up registry and the test loader. A `Computer` uses Wine's real `HKLM` and
//! Khronos's real loader, whose path `.ci/cross` puts in `KHRONOS_LOADER`. Its programs load
//! `tests/device_manager` in place of `cfgmgr32.dll`. That DLL supplies the display adapters, and
//! makes the programs look as if they were not elevated.

use std::path::Path;
use std::sync::{MutexGuard, PoisonError};

use serde_json::Value;
use windows_registry::LOCAL_MACHINE;

use crate::support::{Machine, Outcome, REAL_REGISTRY, example_file};

/// The key whose values register the drivers that belong to no display adapter.
const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
/// The key that has a numbered subkey for each display adapter.
const ADAPTERS: &str =
    r"SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}";
/// The subkey of the one adapter that a test can add. Its number is also the adapter's PCI slot,
/// and so matches the address in the script `H100`.
const OUR_ADAPTER: &str = "0006";

/// Only one computer can exist at a time, because all share the registry. Dropping it removes its
/// keys.
pub struct Computer {
    /// Holds the computer's files and environment variables. Its made-up registry is not used.
    pub machine: Machine,
    _registry_lock: MutexGuard<'static, ()>,
}

impl Computer {
    /// A computer with no GPU and no driver. This waits until any other computer has been dropped.
    pub fn new() -> Self {
        let registry_lock = REAL_REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
        let machine = Machine::bare();
        let copy = |from: &Path, to: &str| std::fs::copy(from, machine.write(to, "")).unwrap();
        copy(std::env::var("KHRONOS_LOADER").unwrap().as_ref(), "System32/OpenCL.dll");
        // Windows looks for a DLL in the program's own folder first. So the programs are copied
        // next to the stand-in for `cfgmgr32.dll`.
        copy(env!("CARGO_BIN_EXE_clprobe").as_ref(), "apps/clprobe.exe");
        copy(&example_file("test_client.exe"), "apps/app.exe");
        copy(&example_file("test_device_manager.dll"), "apps/cfgmgr32.dll");
        Self { machine, _registry_lock: registry_lock }
    }

    /// Adds the GPU. `id` is its PCI id, such as `VEN_10DE&DEV_2330`. `driver` is the OpenCL
    /// library that its display driver registers, if any.
    pub fn add_adapter(&self, name: &str, id: &str, driver: Option<&str>) {
        let key = LOCAL_MACHINE.create(format!(r"{ADAPTERS}\{OUR_ADAPTER}")).unwrap();
        let values = [
            ("DriverDesc", name),
            ("Instance", &format!(r"PCI\{id}\1")),
            ("ProviderName", "NVIDIA"),
            ("DriverVersion", "27.21.14.6192"),
            ("DriverDate", "3-11-2021"),
        ];
        for (name, value) in values.into_iter().chain(driver.map(|path| ("OpenCLDriverName", path)))
        {
            key.set_string(name, value).unwrap();
        }
    }

    /// Registers a driver that belongs to no adapter.
    pub fn register(&self, library: &str) {
        LOCAL_MACHINE.create(VENDORS).unwrap().set_u32(library, 0).unwrap();
    }

    /// Runs `doctor --json` with these further arguments, and returns its report.
    pub fn doctor(&self, arguments: &[&str]) -> Value {
        let mut command = self.machine.program(self.machine.path("apps/clprobe.exe"));
        // Wine's own `OpenCL.dll` is no loader, and cannot be replaced because other tests need it.
        // So `--loader` names Khronos's.
        command
            .env_remove("CLPROBE_ROOT")
            .args(["--loader", &self.machine.path("System32/OpenCL.dll")]);
        Outcome::of(command.args(["doctor", "--json", "--timeout", "60"]).args(arguments)).report()
    }

    /// The command line of the test client with these steps, which spaces separate.
    /// `tests/client/main.rs` lists the steps.
    pub fn program(&self, steps: &str) -> Vec<String> {
        let loader = format!("loader={}", self.machine.path("System32/OpenCL.dll"));
        let start = [self.machine.path("apps/app.exe"), loader];
        start.into_iter().chain(steps.split(' ').map(Into::into)).collect()
    }

    /// Runs `doctor` on this command line, and returns its report.
    pub fn observe(&self, command: &[String]) -> Value {
        let mut arguments = vec!["--"];
        arguments.extend(command.iter().map(String::as_str));
        self.doctor(&arguments)
    }
}

impl Drop for Computer {
    fn drop(&mut self) {
        for key in [VENDORS, &format!(r"{ADAPTERS}\{OUR_ADAPTER}")] {
            let _ = LOCAL_MACHINE.remove_tree(key);
        }
    }
}
