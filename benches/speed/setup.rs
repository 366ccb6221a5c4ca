//! Finds the programs that the benchmark measures, and chooses the drivers that they see.
//!
//! Each of these environment variables may name a file that is already built:
//!
//! | Variable | The file | Without the variable |
//! |---|---|---|
//! | `BENCH_CLPROBE` | clprobe | The one that `cargo bench` built |
//! | `BENCH_BASELINE` | A second clprobe to compare with | Those rows are left out |
//! | `BENCH_CLINFO` | clinfo | The one on `PATH` |
//! | `BENCH_FLOOR` | The program of `benches/floor.rs` | Cargo builds it |
//! | `BENCH_TEST_DRIVER` | The fake driver of `tests/driver` | Cargo builds it |
//! | `BENCH_CLIENT` | The OpenCL program of `tests/client` | Cargo builds it |

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// A script that makes the test driver answer as an NVIDIA H100 GPU does.
const H100: &str = include_str!("../../tests/fixtures/nvidia-h100.capture");

/// Variables to set on top of the benchmark's own. With none, a program sees the machine's real
/// drivers.
pub type Environment = Vec<(&'static str, String)>;

pub struct Setup {
    pub clprobe: PathBuf,
    pub clinfo: PathBuf,
    /// Another build of clprobe to compare with.
    pub baseline: Option<PathBuf>,
    /// The folder for all temporary files.
    pub scratch: tempfile::TempDir,
}

impl Setup {
    pub fn new() -> Result<Self> {
        Ok(Self {
            clprobe: path_from_variable("BENCH_CLPROBE")
                .unwrap_or(env!("CARGO_BIN_EXE_clprobe").into()),
            clinfo: path_from_variable("BENCH_CLINFO").unwrap_or("clinfo".into()),
            baseline: path_from_variable("BENCH_BASELINE"),
            scratch: tempfile::tempdir()?,
        })
    }

    pub fn floor(&self) -> Result<PathBuf> {
        path_from_variable("BENCH_FLOOR")
            .map_or_else(|| build_example("floor", &format!("floor{EXE_SUFFIX}")), Ok)
    }

    pub fn clprobe(&self, arguments: &[&str], environment: &Environment) -> Command {
        command(&self.clprobe, arguments, environment)
    }

    /// Runs clprobe, which must succeed, and returns its standard output.
    pub fn output(&self, arguments: &[&str], environment: &Environment) -> Result<Vec<u8>> {
        let mut command = self.clprobe(arguments, environment);
        let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
        ensure!(output.status.success(), "{command:?}: {}", output.status);
        Ok(output.stdout)
    }

    pub fn report(&self, environment: &Environment) -> Result<Value> {
        Ok(serde_json::from_slice(&self.output(&["--json"], environment)?)?)
    }

    /// Makes `drivers` copies of the test driver with `devices` H100s each, and returns the
    /// environment in which a loader sees only those. `fault` is a further line for their script,
    /// or is empty.
    pub fn fake_drivers(&self, drivers: usize, devices: usize, fault: &str) -> Result<Environment> {
        let file = format!("{DLL_PREFIX}test_driver{DLL_SUFFIX}");
        let built = path_from_variable("BENCH_TEST_DRIVER")
            .map_or_else(|| build_example("test_driver", &file), Ok)?;
        let device = &H100[H100.find("\ndevice\n").context("the capture has no device")?..];
        let script = format!("{H100}{}\n{fault}", device.repeat(devices - 1));
        let folder = tempfile::tempdir_in(&self.scratch)?.keep();
        let mut libraries = Vec::new();
        for index in 0..drivers {
            let library = folder.join(format!("{index}{DLL_SUFFIX}")).display().to_string();
            std::fs::copy(&built, &library)?;
            std::fs::write(format!("{library}.capture"), &script)?;
            libraries.push(library);
        }
        self.register_only(&libraries)
    }

    /// Writes an `.icd` file for each library, and returns the environment in which a loader on
    /// Unix loads only those drivers.
    pub fn register_only(&self, libraries: &[String]) -> Result<Environment> {
        let folder = tempfile::tempdir_in(&self.scratch)?.keep();
        for (index, library) in libraries.iter().enumerate() {
            std::fs::write(folder.join(format!("{index}.icd")), library)?;
        }
        let vendors = format!("{}/", folder.display());
        Ok(vec![("OCL_ICD_VENDORS", vendors), ("OCL_ICD_FILENAMES", String::new())])
    }
}

/// A command to measure, in an environment that is as close as possible to a run outside Cargo.
pub fn command(program: &Path, arguments: &[&str], environment: &Environment) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).envs(environment.clone());
    // Cargo adds its own folders to `LD_LIBRARY_PATH`. Every library would be looked for there
    // first, so take them out.
    if std::env::var_os("CARGO_MANIFEST_DIR").is_some()
        && let Some(folders) = std::env::var_os("LD_LIBRARY_PATH")
    {
        let is_cargos = |folder: &PathBuf| {
            ["release", "release/deps"].iter().any(|end| folder.ends_with(end))
                || folder.join("rustlib").exists()
                || folder.iter().any(|part| part == "rustlib")
        };
        let others = std::env::split_paths(&folders).filter(|folder| !is_cargos(folder));
        command.env("LD_LIBRARY_PATH", std::env::join_paths(others).unwrap_or_default());
    }
    command
}

pub fn path_from_variable(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from)
}

/// Builds an example, which `cargo bench` does not do, and returns the path of its output `file`.
pub fn build_example(name: &str, file: &str) -> Result<PathBuf> {
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--release", "--example", name]);
    let status = build.status().with_context(|| format!("cannot run Cargo to build {name}"))?;
    ensure!(status.success(), "cannot build {name}");
    Ok(Path::new(env!("CARGO_BIN_EXE_clprobe")).with_file_name("examples").join(file))
}
