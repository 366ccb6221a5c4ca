//! A folder that stands in for a machine's root, with a loader and drivers of our own.

use std::collections::BTreeMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use serde_json::Value;

use super::Outcome;
use super::deadline::Deadline;

const PROGRAM: &str = env!("CARGO_BIN_EXE_clprobe");
const LIBRARIES: &str = if cfg!(windows) { "System32" } else { "usr/lib" };
const LOADER: &str = match std::env::consts::OS.as_bytes() {
    b"windows" => "OpenCL.dll",
    b"macos" => "libOpenCL.dylib",
    _ => "libOpenCL.so.1",
};

/// The variables that a made-up machine shares with the real one: what a process needs to start, here,
/// under Wine or under QEMU. Any more would make a result depend on who runs the tests.
fn is_inherited(name: &str) -> bool {
    let name = name.to_uppercase();
    let whole = [
        "COMPUTERNAME",
        "COMSPEC",
        "G_SLICE",
        "HOME",
        "PATH",
        "PATHEXT",
        "SYSTEMROOT",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ];
    whole.contains(&&*name)
        || ["PROCESSOR_ARCH", "QEMU_", "WINE"].iter().any(|start| name.starts_with(start))
}

pub struct Machine {
    root: tempfile::TempDir,
    pub environment: BTreeMap<String, String>,
    _deadline: Deadline,
}

/// One of the libraries that the tests load.
fn built(example: &str) -> PathBuf {
    example_file(&format!("{DLL_PREFIX}{example}{DLL_SUFFIX}"))
}

/// Plain `cargo test` builds the examples, and `cargo test --test cli` does not.
pub fn example_file(name: &str) -> PathBuf {
    static BUILD: Mutex<()> = Mutex::new(());
    let file = Path::new(PROGRAM).with_file_name("examples").join(name);
    let _one_at_a_time = BUILD.lock();
    if !file.exists() {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--examples"]).args((!cfg!(debug_assertions)).then_some("--release"));
        Outcome::of(cargo.current_dir(env!("CARGO_MANIFEST_DIR"))).exits(0);
    }
    file
}

/// By its real name, which is what clprobe reports. On Windows `%TEMP%` may be a short name, such as
/// `RUNNER~1`, and on macOS it is a link.
fn temporary_folder() -> PathBuf {
    let real = std::env::temp_dir().canonicalize().unwrap().display().to_string();
    real.trim_start_matches(r"\\?\").into()
}

impl Machine {
    /// With no loader. Its path has a space and a letter beyond ASCII, as users' paths do.
    pub fn bare() -> Self {
        let machine = Self {
            root: tempfile::TempDir::with_prefix_in("clprobe é", temporary_folder()).unwrap(),
            environment: BTreeMap::new(),
            _deadline: Deadline::start(),
        };
        machine.write("etc/os-release", "ID=debian\n");
        std::fs::create_dir_all(machine.vendors()).unwrap();
        std::fs::create_dir_all(machine.path(LIBRARIES)).unwrap();
        machine
    }

    /// With the test loader.
    pub fn new() -> Self {
        let machine = Self::bare();
        std::fs::copy(built("test_loader"), machine.loader()).unwrap();
        #[cfg(target_os = "linux")]
        std::os::unix::fs::symlink(LOADER, machine.path("usr/lib/libOpenCL.so")).unwrap();
        machine
    }

    /// With the test loader and these drivers, in this order.
    pub fn with(scripts: &[&str]) -> Self {
        Self::new().and(scripts)
    }

    /// Adds drivers named `a`, `b` and so on.
    pub fn and(self, scripts: &[&str]) -> Self {
        for (name, script) in ('a'..).zip(scripts) {
            self.install(&name.to_string(), script);
        }
        self
    }

    pub fn path(&self, relative: &str) -> String {
        relative
            .split('/')
            .fold(self.root.path().to_owned(), |path, part| path.join(part))
            .display()
            .to_string()
    }

    pub fn loader(&self) -> String {
        self.path(&format!("{LIBRARIES}/{LOADER}"))
    }

    pub fn vendors(&self) -> String {
        self.path("etc/OpenCL/vendors")
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Puts a copy of the test driver there, with its script.
    pub fn library_at(&self, relative: &str, script: &str) -> String {
        self.write(&format!("{relative}.capture"), script);
        std::fs::copy(built("test_driver"), self.path(relative)).unwrap();
        self.path(relative)
    }

    pub fn library(&self, name: &str, script: &str) -> String {
        self.library_at(&format!("drivers/{name}{DLL_SUFFIX}"), script)
    }

    pub fn install(&self, name: &str, script: &str) -> String {
        let library = self.library(name, script);
        self.register(name, &library);
        library
    }

    #[cfg(unix)]
    pub fn register(&self, name: &str, library: &str) {
        self.write(&format!("etc/OpenCL/vendors/{name}.icd"), format!("{library}\n"));
    }

    #[cfg(windows)]
    pub fn register(&self, _name: &str, library: &str) {
        self.key(r"SOFTWARE\Khronos\OpenCL\Vendors").set_u32(library, 0).unwrap();
    }

    /// A key of this machine's own `HKLM`.
    #[cfg(windows)]
    pub fn key(&self, path: &str) -> windows_registry::Key {
        windows_registry::CURRENT_USER.create(format!(r"{}\{path}", self.hive())).unwrap()
    }

    #[cfg(windows)]
    fn hive(&self) -> String {
        format!(r"Software\clprobe\{}", self.root.path().file_name().unwrap().display())
    }

    /// The steps that a driver with `log` in its script was taken through, each after a process id.
    pub fn log(&self, name: &str) -> Vec<(u32, String)> {
        let log = std::fs::read_to_string(self.path(&format!("drivers/{name}{DLL_SUFFIX}.log")))
            .unwrap_or_default();
        log.lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, step)| (id.parse().unwrap(), step.into()))
            .collect()
    }

    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.environment.insert(name.into(), value.into());
        self
    }

    /// Any program, in this machine's environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let inherited =
            std::env::vars_os().filter(|(name, _)| is_inherited(&name.to_string_lossy()));
        command.env_clear().envs(inherited);
        command
            .env("CLPROBE_ROOT", self.root.path())
            // clprobe and the drivers must not fill the cache of whoever runs the tests.
            .env(
                if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" },
                env!("CARGO_TARGET_TMPDIR"),
            )
            .envs(&self.environment)
            .current_dir(self.root.path())
            // A background job that reads the terminal of whoever runs the tests would be stopped.
            .stdin(Stdio::null());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(PROGRAM);
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn report(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).exits(0).report()
    }

    #[track_caller]
    pub fn doctor(&self) -> Value {
        self.run(&["doctor", "--json"]).report()
    }

    /// Saves what a run printed, and gives the file.
    pub fn save(&self, name: &str, arguments: &[&str]) -> String {
        self.write(name, self.run(arguments).stdout)
    }

    /// Runs a finding's command as a user would, and keeps what it did to the environment.
    #[cfg(unix)]
    #[track_caller]
    pub fn apply(&mut self, finding: &Value) {
        let script = format!(
            "{} >/dev/null && env",
            finding["command"].as_str().unwrap().replace("sudo ", "")
        );
        let after = Outcome::of(self.program("sh").args(["-c", &script])).exits(0).stdout;
        let variables = after.lines().filter_map(|line| line.split_once('='));
        let is_ours = |name: &str| {
            self.environment.contains_key(name)
                || !(is_inherited(name) || ["PWD", "CLPROBE_ROOT"].contains(&name))
        };
        self.environment = variables
            .filter(|(name, _)| is_ours(name))
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
    }
}

#[cfg(windows)]
impl Drop for Machine {
    fn drop(&mut self) {
        let _ = windows_registry::CURRENT_USER.remove_tree(self.hive());
    }
}
