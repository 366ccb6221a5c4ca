//! One of the lab's Debian systems, as a machine with a GPU.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::gpus::{self, Gpu};
use crate::support::Outcome;

const ENTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/enter");
const STAND_IN: &str = "/lab/kernel.so";

/// What a test changes on it, with apt for instance, lasts for that machine alone.
pub struct Lab {
    system: PathBuf,
    folder: tempfile::TempDir,
    pub(super) gpu: Gpu,
    user: &'static str,
    environment: BTreeMap<String, String>,
}

impl Lab {
    /// The systems are those of tests/lab/make-systems, and the GPUs those of gpus.rs.
    pub fn new(system: &str, gpu: &str) -> Self {
        let systems = std::env::var_os("CLPROBE_LAB").expect("run these tests with .ci/lab");
        let systems = Path::new(&systems);
        let lab = Self {
            system: systems.join(system),
            folder: tempfile::tempdir_in(systems).unwrap(),
            gpu: Gpu::None,
            user: "root",
            environment: BTreeMap::new(),
        };
        // The places of two mounts.
        lab.write("/usr/local/bin/clprobe", "");
        lab.write("/sys/devices/system/empty", "");
        std::fs::copy(systems.join("kernel.so"), lab.new_file(STAND_IN)).unwrap();
        // Or what is written there would hide that everyone may write to the system's /tmp.
        std::fs::set_permissions(
            lab.new_file("/tmp/file").parent().unwrap(),
            PermissionsExt::from_mode(0o1777),
        )
        .unwrap();
        lab.set("PATH", "/usr/local/bin:/usr/sbin:/usr/bin").set("HOME", "/tmp").with_gpu(gpu)
    }

    /// Adds a GPU to a machine that has none on its PCI bus, or changes to one of Mesa's emulators.
    pub fn with_gpu(mut self, gpu: &str) -> Self {
        self.gpu = gpus::named(gpu);
        self.plug_in(0);
        let (library, variable) = match self.gpu {
            Gpu::Mesa { kernel_driver, model } => {
                (format!("lib{kernel_driver}_noop_drm_shim.so"), model)
            }
            // Our emulator does not answer for the GPU's copy engines.
            Gpu::Amd(_) => (STAND_IN.into(), Some(("HSA_ENABLE_SDMA", "0"))),
            _ => (STAND_IN.into(), None),
        };
        // By this file and not by LD_PRELOAD, so that it is no part of the environment.
        self.write("/etc/ld.so.preload", library);
        match variable {
            Some((name, value)) => self.set(name, value),
            None => self,
        }
    }

    /// With this many of the GPU.
    pub fn count(self, count: u32) -> Self {
        (1..count).for_each(|index| self.plug_in(index));
        self
    }

    /// With a GPU that takes work and never finishes it.
    pub fn hung(self) -> Self {
        self.setting("is_hung", 1);
        self
    }

    /// With a kernel that keeps the last page of an Intel GPU's addresses, as Linux 6.8 does.
    pub fn with_reserved_page(self) -> Self {
        self.setting("reserved_addresses", 4096);
        self
    }

    /// With nodes whose permissions allow them, and that fail to open with this `errno`.
    pub fn refusing(self, error: i32) -> Self {
        self.setting("open_error", error);
        self
    }

    /// Programs run as an ordinary user, who is in no other group.
    pub fn without_root(self) -> Self {
        Self { user: "user", ..self.after("useradd user") }
    }

    /// Makes `/home` the user's home folder, and mounts it with these options.
    pub fn with_home(self, options: &str) -> Self {
        std::fs::write(self.folder.path().join("home-options"), options).unwrap();
        self.set("HOME", "/home")
    }

    /// Runs a script as root, to make the machine what a test needs.
    #[track_caller]
    pub fn after(self, script: &str) -> Self {
        Outcome::of(self.program_as("root", "sh").args(["-ec", script])).exits(0);
        self
    }

    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.environment.insert(name.into(), value.into());
        self
    }

    /// Where a file of the machine's own is kept on the host. Its folder is made.
    pub(super) fn new_file(&self, path: &str) -> PathBuf {
        let file = self.folder.path().join("files").join(path.trim_start_matches('/'));
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        file
    }

    /// Not for a path through a link of the system's, such as `/lib`, which it would replace.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> String {
        let file = self.new_file(path);
        std::fs::write(&file, contents).unwrap();
        std::fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
        path.into()
    }

    fn program_as(&self, user: &str, program: &str) -> Command {
        let mut command = Command::new("unshare");
        command.args(["--mount", ENTER]).args([&self.system, self.folder.path()]);
        command.args([env!("CARGO_BIN_EXE_clprobe"), user, "env", "--ignore-environment"]);
        command.args(self.environment.iter().map(|(name, value)| format!("{name}={value}")));
        command.arg(program);
        command
    }

    /// Any program of the machine's. Only one may run at a time.
    pub fn program(&self, program: &str) -> Command {
        self.program_as(self.user, program)
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.program("clprobe").args(arguments))
    }

    #[track_caller]
    pub fn report(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).exits(0).report()
    }

    #[track_caller]
    pub fn doctor(&self) -> Value {
        self.run(&["doctor", "--json"]).report()
    }

    /// Runs a finding's command as its user would, and keeps what it did to the environment.
    #[track_caller]
    pub fn apply(&mut self, finding: &Value) {
        let command =
            finding["command"].as_str().unwrap_or_else(|| panic!("no command: {finding}"));
        // The systems have no sudo, so root runs the command, and is told who the user is.
        let command = command.replace("sudo ", "").replace("$(id -un)", self.user);
        let script = format!("{{ {command}; }} >&2 && env --unset=PWD");
        let after = Outcome::of(self.program_as("root", "sh").args(["-c", &script])).exits(0);
        let variables = after.stdout.lines().filter_map(|line| line.split_once('='));
        self.environment = variables.map(|(name, value)| (name.into(), value.into())).collect();
    }
}
