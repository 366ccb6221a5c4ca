//! [`Machine`], a made-up computer on which a test runs clprobe.
//!
//! A machine is a temporary folder and a set of environment variables. `CLPROBE_ROOT` makes
//! clprobe, the test loader and the test client take that folder for `/`. On Windows it also
//! selects a registry key under `HKCU\Software\clprobe` that stands for `HKLM`. So tests can run in
//! parallel, and do not see the real machine's drivers.
//!
//! `linux.rs` adds methods that fake GPUs, and `observe.rs` adds methods that run `doctor` on a
//! program.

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
/// The machine's folder of system libraries, which holds the loader.
const LIBRARIES: &str = if cfg!(windows) { "System32" } else { "usr/lib" };
const LOADER: &str = match std::env::consts::OS.as_bytes() {
    b"windows" => "OpenCL.dll",
    b"macos" => "libOpenCL.dylib",
    _ => "libOpenCL.so.1",
};

/// Whether a made-up machine takes this environment variable from the real one. It takes only what
/// a process needs to start, natively, under Wine or under QEMU. Any more would make a result
/// depend on who runs the tests.
fn is_inherited(name: &str) -> bool {
    let name = name.to_uppercase();
    let exact_names = [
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
    exact_names.contains(&&*name)
        || ["PROCESSOR_ARCH", "QEMU_", "WINE"].iter().any(|prefix| name.starts_with(prefix))
}

/// A made-up computer, whose files are deleted when it is dropped.
///
/// Methods that take `self` can be chained to set the machine up. A parameter called `relative` is
/// a path from the machine's root, with `/` as its separator on every system. The paths that
/// methods return are absolute.
pub struct Machine {
    root: tempfile::TempDir,
    /// The variables that the machine's programs get, in addition to the inherited ones.
    pub environment: BTreeMap<String, String>,
    _deadline: Deadline,
}

/// The path of a shared library that Cargo builds as an example, such as `test_driver`.
fn example_library(example: &str) -> PathBuf {
    example_file(&format!("{DLL_PREFIX}{example}{DLL_SUFFIX}"))
}

/// The path of a built example, given its file name. The test driver, loader, layer and client are
/// all examples.
///
/// Plain `cargo test` builds the examples, but `cargo test --test cli` does not. So this builds
/// them if the file is missing. It does not rebuild a stale file: after editing one of them, run
/// `cargo build --examples`.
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

/// The canonical path of the temporary folder, because that is the form that clprobe reports. On
/// Windows `%TEMP%` may contain a short name such as `RUNNER~1`, and on macOS it is a link.
fn temporary_folder() -> PathBuf {
    let real = std::env::temp_dir().canonicalize().unwrap().display().to_string();
    real.trim_start_matches(r"\\?\").into()
}

impl Machine {
    /// A Debian machine with no loader and no driver. Its path contains a space and a non-ASCII
    /// letter, as users' paths do.
    pub fn bare() -> Self {
        let machine = Self {
            root: tempfile::TempDir::with_prefix_in("clprobe é", temporary_folder()).unwrap(),
            environment: BTreeMap::new(),
            _deadline: Deadline::start(),
        };
        // clprobe distrusts a folder that others can write to, so the user's umask must not count.
        #[cfg(unix)]
        std::fs::set_permissions(
            machine.root.path(),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        machine.write("etc/os-release", "ID=debian\n");
        std::fs::create_dir_all(machine.vendors()).unwrap();
        std::fs::create_dir_all(machine.path(LIBRARIES)).unwrap();
        machine
    }

    /// A machine with the test loader and no driver.
    pub fn new() -> Self {
        let machine = Self::bare();
        std::fs::copy(example_library("test_loader"), machine.loader()).unwrap();
        #[cfg(target_os = "linux")]
        std::os::unix::fs::symlink(LOADER, machine.path("usr/lib/libOpenCL.so")).unwrap();
        machine
    }

    /// A machine with the test loader, and one driver for each script. See [`Self::add_drivers`].
    pub fn with(scripts: &[&str]) -> Self {
        Self::new().add_drivers(scripts)
    }

    /// Installs one driver for each script. The drivers are named `a`, `b` and so on, and a loader
    /// loads them in that order. A second call would start at `a` again.
    pub fn add_drivers(self, scripts: &[&str]) -> Self {
        for (name, script) in ('a'..).zip(scripts) {
            self.install(&name.to_string(), script);
        }
        self
    }

    /// The absolute path of a file of this machine, which need not exist.
    pub fn path(&self, relative: &str) -> String {
        relative
            .split('/')
            .fold(self.root.path().to_owned(), |path, part| path.join(part))
            .display()
            .to_string()
    }

    /// The path at which clprobe looks for this machine's loader.
    pub fn loader(&self) -> String {
        self.path(&format!("{LIBRARIES}/{LOADER}"))
    }

    /// The folder of `.icd` files. On Unix each of those registers a driver, by naming its library.
    pub fn vendors(&self) -> String {
        self.path("etc/OpenCL/vendors")
    }

    /// Writes a file, creating its folders, and returns its path.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Copies the test driver to `relative`, writes its script beside it, and returns its path. The
    /// driver is not registered.
    pub fn library_at(&self, relative: &str, script: &str) -> String {
        self.write(&format!("{relative}.capture"), script);
        std::fs::copy(example_library("test_driver"), self.path(relative)).unwrap();
        self.path(relative)
    }

    /// Like [`Self::library_at`], for the file `drivers/NAME.so` or its equivalent on this system.
    pub fn library(&self, name: &str, script: &str) -> String {
        self.library_at(&format!("drivers/{name}{DLL_SUFFIX}"), script)
    }

    /// Creates and registers a driver, and returns its library's path. clprobe recognises vendors'
    /// drivers by their file names, so a name such as `amdocl64` changes its advice.
    pub fn install(&self, name: &str, script: &str) -> String {
        let library = self.library(name, script);
        self.register(name, &library);
        library
    }

    /// Tells loaders about a library, by writing `NAME.icd`. The library need not exist.
    #[cfg(unix)]
    pub fn register(&self, name: &str, library: &str) {
        self.write(&format!("etc/OpenCL/vendors/{name}.icd"), format!("{library}\n"));
    }

    /// Tells loaders about a library, by adding a registry value. The library need not exist.
    #[cfg(windows)]
    pub fn register(&self, _name: &str, library: &str) {
        self.key(r"SOFTWARE\Khronos\OpenCL\Vendors").set_u32(library, 0).unwrap();
    }

    /// Opens or creates a key of this machine's own `HKLM`.
    #[cfg(windows)]
    pub fn key(&self, path: &str) -> windows_registry::Key {
        windows_registry::CURRENT_USER.create(format!(r"{}\{path}", self.hive())).unwrap()
    }

    /// The key under `HKCU` that stands for this machine's `HKLM`.
    #[cfg(windows)]
    fn hive(&self) -> String {
        format!(r"Software\clprobe\{}", self.root.path().file_name().unwrap().display())
    }

    /// The steps that the driver `name` has reached so far, each with the id of the process that
    /// reached it. The list is empty unless the driver's script has the line `log`.
    /// `tests/driver/faults.rs` lists the steps. A query appears as its code in lower case, such as
    /// `0x102b`.
    pub fn logged_steps(&self, name: &str) -> Vec<(u32, String)> {
        let log = std::fs::read_to_string(self.path(&format!("drivers/{name}{DLL_SUFFIX}.log")))
            .unwrap_or_default();
        log.lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, step)| (id.parse().unwrap(), step.into()))
            .collect()
    }

    /// Sets an environment variable for the programs that run on this machine.
    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.environment.insert(name.into(), value.into());
        self
    }

    /// A command for any program, which will run in this machine's root folder and environment.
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

    /// A command for clprobe, for a test that must adjust or spawn it. Others use [`Self::run`].
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(PROGRAM);
        command.args(arguments);
        command
    }

    /// Runs clprobe, and waits for it to end.
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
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

    /// Runs clprobe, writes its standard output to the file `name`, and returns that file's path.
    pub fn save(&self, name: &str, arguments: &[&str]) -> String {
        self.write(name, self.run(arguments).stdout)
    }

    /// Runs the command that a finding suggests as its fix, in a shell and without `sudo`. The
    /// machine keeps any change that the command makes to the environment, as a user's shell would.
    #[cfg(unix)]
    #[track_caller]
    pub fn apply(&mut self, finding: &Value) {
        let script = format!(
            "{} >/dev/null && env",
            finding["command"].as_str().unwrap().replace("sudo ", "")
        );
        let after = Outcome::of(self.program("sh").args(["-c", &script])).exits(0).stdout;
        let variables = after.lines().filter_map(|line| line.split_once('='));
        let belongs_to_machine = |name: &str| {
            self.environment.contains_key(name)
                || !(is_inherited(name) || ["PWD", "CLPROBE_ROOT"].contains(&name))
        };
        self.environment = variables
            .filter(|(name, _)| belongs_to_machine(name))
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
