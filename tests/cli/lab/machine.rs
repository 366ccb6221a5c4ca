//! [`Lab`], a machine that consists of one of the lab's Debian systems and an emulated GPU.
//!
//! `tests/lab/make-systems` installs these systems, each in a folder of its own and with clinfo:
//!
//! | System | Release | OpenCL driver |
//! |---|---|---|
//! | `bare12` | Debian 12 | None |
//! | `neo` | Debian 12 | Intel's GPU driver, which is called NEO |
//! | `bare13` | Debian 13 | None |
//! | `rocm` | Debian 13 | AMD's driver, ROCm |
//! | `mesa` | Debian 13 | Mesa's drivers from backports, and Mesa's own GPU emulators |
//!
//! Each command runs through `tests/lab/enter`. That script mounts the machine's own files as an
//! overlay on the system, and changes root to the result. All writes go to the machine's own files.
//! So a test may install or delete anything, and other tests will not see it.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::gpus::{self, Gpu};
use crate::support::Outcome;

const ENTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/enter");
/// The path, within a machine, of the library that emulates the kernel's side of a GPU.
const EMULATOR: &str = "/lab/kernel.so";

/// One machine of the lab. It is used much like `support::Machine`, but the paths that its methods
/// take and return are absolute paths within the machine.
pub struct Lab {
    /// The folder of the Debian system, which tests share and never change.
    system: PathBuf,
    /// Holds the machine's own files, in the subfolder `files`, and the overlay's mount point.
    folder: tempfile::TempDir,
    pub(super) gpu: Gpu,
    /// The user that programs run as.
    user: &'static str,
    /// The whole environment of the machine's programs. They inherit nothing.
    environment: BTreeMap<String, String>,
}

impl Lab {
    /// A machine with a system from the table above, and a GPU that `gpus.rs` names.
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
        // `tests/lab/enter` needs mount points for the clprobe binary and for
        // `/sys/devices/system`.
        lab.write("/usr/local/bin/clprobe", "");
        lab.write("/sys/devices/system/empty", "");
        std::fs::copy(systems.join("kernel.so"), lab.host_path(EMULATOR)).unwrap();
        // The machine's own `/tmp` hides the permissions of the system's, so it too must be
        // writable by everyone.
        std::fs::set_permissions(
            lab.host_path("/tmp/file").parent().unwrap(),
            PermissionsExt::from_mode(0o1777),
        )
        .unwrap();
        lab.set("PATH", "/usr/local/bin:/usr/sbin:/usr/bin").set("HOME", "/tmp").with_gpu(gpu)
    }

    /// Adds a GPU to a machine that has none on its PCI bus, or switches the machine to one of
    /// Mesa's emulators.
    pub fn with_gpu(mut self, gpu: &str) -> Self {
        self.gpu = gpus::named(gpu);
        self.plug_in(0);
        let (library, variable) = match self.gpu {
            Gpu::Mesa { kernel_driver, model } => {
                (format!("lib{kernel_driver}_noop_drm_shim.so"), model)
            }
            // Our emulator does not imitate the GPU's copy engines (SDMA), so ROCm must not use
            // them.
            Gpu::Amd(_) => (EMULATOR.into(), Some(("HSA_ENABLE_SDMA", "0"))),
            _ => (EMULATOR.into(), None),
        };
        // This file preloads the emulator. `LD_PRELOAD` would make it part of the environment,
        // which `doctor` changes in its experiments.
        self.write("/etc/ld.so.preload", library);
        match variable {
            Some((name, value)) => self.set(name, value),
            None => self,
        }
    }

    /// Adds copies of the GPU, until the machine has `count` of them.
    pub fn with_gpu_count(self, count: u32) -> Self {
        for index in 1..count {
            self.plug_in(index);
        }
        self
    }

    /// Makes the GPU accept work and never finish it.
    pub fn with_hung_gpu(self) -> Self {
        self.set_emulator("is_hung", 1);
        self
    }

    /// Makes the kernel reserve the last page of an Intel GPU's address space, as Linux 6.8 does.
    pub fn with_reserved_page(self) -> Self {
        self.set_emulator("reserved_addresses", 4096);
        self
    }

    /// Makes opening the GPU's device nodes fail with this `errno`, although their permissions
    /// allow it.
    pub fn with_open_error(self, error: i32) -> Self {
        self.set_emulator("open_error", error);
        self
    }

    /// Makes programs run as an ordinary user, who belongs to no additional group.
    pub fn without_root(self) -> Self {
        Self { user: "user", ..self.after_running("useradd user") }
    }

    /// Makes `/home` the user's home folder, and mounts a tmpfs there with these mount options.
    pub fn with_home(self, options: &str) -> Self {
        std::fs::write(self.folder.path().join("home-options"), options).unwrap();
        self.set("HOME", "/home")
    }

    /// Runs a shell script on the machine as root, to set it up. The script must succeed.
    #[track_caller]
    pub fn after_running(self, script: &str) -> Self {
        Outcome::of(self.program_as("root", "sh").args(["-ec", script])).exits(0);
        self
    }

    /// Sets an environment variable for the machine's programs.
    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.environment.insert(name.into(), value.into());
        self
    }

    /// The path on the host at which the machine's own file `path` is stored. This creates the
    /// file's folder, but not the file.
    pub(super) fn host_path(&self, path: &str) -> PathBuf {
        let file = self.folder.path().join("files").join(path.trim_start_matches('/'));
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        file
    }

    /// Writes an executable file, and returns `path`.
    ///
    /// The path must not go through one of the system's symbolic links, such as `/lib`. The overlay
    /// would replace that link with a folder.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> String {
        let file = self.host_path(path);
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

    /// A command for any of the machine's programs. Only one command may run at a time, because
    /// each mounts the overlay anew.
    pub fn program(&self, program: &str) -> Command {
        self.program_as(self.user, program)
    }

    /// Runs clprobe on the machine.
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.program("clprobe").args(arguments))
    }

    /// Runs clprobe with `--json` added, asserts that it exits with 0, and returns its report.
    #[track_caller]
    pub fn report(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).exits(0).report()
    }

    /// Runs `clprobe doctor --json`, and returns its report, whatever the exit code.
    #[track_caller]
    pub fn doctor(&self) -> Value {
        self.run(&["doctor", "--json"]).report()
    }

    /// Runs the command that a finding suggests as its fix. The machine keeps any change that the
    /// command makes to the environment, as a user's shell would.
    #[track_caller]
    pub fn apply(&mut self, finding: &Value) {
        let command =
            finding["command"].as_str().unwrap_or_else(|| panic!("no command: {finding}"));
        // The systems have no sudo. So root runs the command, with the user's name filled in.
        let command = command.replace("sudo ", "").replace("$(id -un)", self.user);
        let script = format!("{{ {command}; }} >&2 && env --unset=PWD");
        let after = Outcome::of(self.program_as("root", "sh").args(["-c", &script])).exits(0);
        let variables = after.stdout.lines().filter_map(|line| line.split_once('='));
        self.environment = variables.map(|(name, value)| (name.into(), value.into())).collect();
    }
}
