//! A Windows computer as a user has it: the real registry, Khronos's loader, and display adapters.

use std::path::Path;
use std::sync::{MutexGuard, PoisonError};

use serde_json::Value;
use windows_registry::LOCAL_MACHINE;

use crate::support::{Machine, Outcome, REAL_REGISTRY, example_file};

const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
const ADAPTERS: &str =
    r"SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}";
/// The number is also the adapter's PCI slot, which is the one that the H100's script gives.
const OUR_ADAPTER: &str = "0006";

pub struct Computer {
    /// It holds the files.
    pub machine: Machine,
    _only_one: MutexGuard<'static, ()>,
}

impl Computer {
    pub fn new() -> Self {
        let only_one = REAL_REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
        let machine = Machine::bare();
        let copy = |from: &Path, to: &str| std::fs::copy(from, machine.write(to, "")).unwrap();
        copy(std::env::var("KHRONOS_LOADER").unwrap().as_ref(), "System32/OpenCL.dll");
        // A program finds the stand-in because it is in that program's own folder.
        copy(env!("CARGO_BIN_EXE_clprobe").as_ref(), "apps/clprobe.exe");
        copy(&example_file("test_client.exe"), "apps/app.exe");
        copy(&example_file("test_device_manager.dll"), "apps/cfgmgr32.dll");
        Self { machine, _only_one: only_one }
    }

    /// Gives the computer a GPU with this PCI id, whose display driver brings this OpenCL driver.
    pub fn add_adapter(&self, name: &str, id: &str, driver: Option<&str>) {
        let key = LOCAL_MACHINE.create(format!(r"{ADAPTERS}\{OUR_ADAPTER}")).unwrap();
        let values = [
            ("DriverDesc", name),
            ("Instance", &format!(r"PCI\{id}\1")),
            ("ProviderName", "NVIDIA"),
            ("DriverVersion", "27.21.14.6192"),
            ("DriverDate", "3-11-2021"),
        ];
        for (name, value) in values.into_iter().chain(driver.map(|it| ("OpenCLDriverName", it))) {
            key.set_string(name, value).unwrap();
        }
    }

    /// Registers a driver that belongs to no adapter.
    pub fn register(&self, library: &str) {
        LOCAL_MACHINE.create(VENDORS).unwrap().set_u32(library, 0).unwrap();
    }

    pub fn doctor(&self, arguments: &[&str]) -> Value {
        let mut command = self.machine.program(self.machine.path("apps/clprobe.exe"));
        // Wine's own OpenCL.dll is no loader, and other tests need it.
        command
            .env_remove("CLPROBE_ROOT")
            .args(["--loader", &self.machine.path("System32/OpenCL.dll")]);
        Outcome::of(command.args(["doctor", "--json", "--timeout", "60"]).args(arguments)).report()
    }

    /// The command line of a program that takes these steps. `tests/client` explains them.
    pub fn program(&self, steps: &str) -> Vec<String> {
        let loader = format!("loader={}", self.machine.path("System32/OpenCL.dll"));
        let start = [self.machine.path("apps/app.exe"), loader];
        start.into_iter().chain(steps.split(' ').map(Into::into)).collect()
    }

    pub fn observe(&self, command: &[String]) -> Value {
        self.doctor(&Vec::from_iter(["--"].into_iter().chain(command.iter().map(|it| &**it))))
    }
}

impl Drop for Computer {
    fn drop(&mut self) {
        for key in [VENDORS, &format!(r"{ADAPTERS}\{OUR_ADAPTER}")] {
            let _ = LOCAL_MACHINE.remove_tree(key);
        }
    }
}
