//! Declares the arguments of the `diff` command, and checks the values of `--ignore`.

use std::path::PathBuf;

use clap::Args;
use clprobe_model::report::DeviceId;
use clprobe_model::select::key::Key;

use crate::cli::doctor::parse_finding_id;
use crate::cli::options::FormatFlags;

#[derive(Args)]
pub struct Diff {
    /// The old and the new report, or clinfo's output. With one file, the new one is this machine.
    /// Three or more files, or a folder, are sorted into groups of identical machines
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub output: FormatFlags,
    /// Also compare the kernel, the OS release, variables and findings
    #[arg(long, conflicts_with = "old_device")]
    pub host: bool,
    /// Do not compare this key, or this finding. Repeatable
    #[arg(long, value_name = "KEY", value_delimiter = ',', value_parser = parse_ignored_key)]
    pub ignore: Vec<String>,
    /// Compare only this device of OLD with --new-device
    #[arg(long, value_name = "P:D", requires = "new_device")]
    pub old_device: Option<DeviceId>,
    /// Compare only this device of NEW with --old-device
    #[arg(long, value_name = "P:D", requires = "old_device")]
    pub new_device: Option<DeviceId>,
}

/// Checks an argument of `--ignore`. It must be a parameter, one of the other facts that `diff`
/// compares, or a finding's id. A parameter is returned under its standard key, and a platform's
/// parameter may be given without `platform.`.
fn parse_ignored_key(text: &str) -> Result<String, String> {
    let is_fact =
        ["status", "library", "via", "kernel", "checks", "findings", "host"].contains(&text);
    if is_fact || text.starts_with("checks.") || parse_finding_id(text).is_ok() {
        return Ok(text.into());
    }
    let key = Key::parse(text)
        .or_else(|unknown| Key::parse(&format!("platform.{text}")).map_err(|_| unknown))?;
    Ok(key.name())
}
