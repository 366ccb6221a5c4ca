//! The `test` command, which builds and runs a kernel on each selected device.
//!
//! A *kernel* is a small program that the driver compiles and runs on the device. With `--kernel`,
//! the user's own source is built instead, and is not run. This file is not a module of unit tests.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use clap::Args;
use clprobe_model::limits::KERNEL_FILE_BYTES;
use clprobe_model::report::{Check, DeviceId, KernelRun, json};
use clprobe_probe::Depth;
use clprobe_probe::compute;
use clprobe_probe::worker::protocol::Job;
use serde::Serialize;

use super::context::Context;
use super::exit::Exit;
use super::{console, pipeline};
use crate::files;
use crate::render::kernel;

#[derive(Args)]
pub struct Test {
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Also run a small kernel for each feature that the device claims
    #[arg(long, conflicts_with = "kernel")]
    full: bool,
    /// Build this OpenCL C source instead, and show each build log
    #[arg(long, value_name = "FILE")]
    kernel: Option<PathBuf>,
    /// Build options for --kernel, such as "-DTYPE=double"
    #[arg(long, requires = "kernel", allow_hyphen_values = true)]
    options: Option<String>,
}

/// One item of `devices` in the output of `test --json`.
#[derive(Serialize)]
struct DeviceResult<'a> {
    id: DeviceId,
    display_name: &'a str,
    #[serde(flatten)]
    run: KernelRun,
    #[serde(skip_serializing_if = "Option::is_none")]
    checks: Option<&'a [Check]>,
}

/// Reads the file that `--kernel` names. An empty file or a NUL byte is an error: a compiler
/// accepts an empty source and stops at a NUL, so either would seem to build.
fn read_kernel_source(file: &Path) -> Result<String> {
    let source = files::text(file, KERNEL_FILE_BYTES)?;
    ensure!(!source.trim().is_empty(), "it is empty");
    if let Some(index) = source.lines().position(|line| line.contains('\0')) {
        bail!("line {} has a NUL byte, so this is not OpenCL C source", index + 1);
    }
    Ok(source)
}

pub fn run(args: &Test, context: &Context) -> Result<Exit> {
    let options = &context.options;
    let job = match &args.kernel {
        Some(file) => Job::Build {
            source: read_kernel_source(file)
                .with_context(|| format!("cannot read {}", files::name(file)))?,
            options: args.options.clone().unwrap_or_default(),
        },
        None => Job::Run,
    };
    let filter = options.filter();
    let unfiltered = context.report(|prober| {
        let mut report = context.probe(prober);
        let chosen = filter.chosen(&report);
        compute::test_kernel(prober, &mut report, &chosen, &job);
        if args.full {
            compute::check_features(prober, &mut report);
        }
        report
    })?;
    let prepared = pipeline::prepare(unfiltered, &filter, options.redaction.redact)?;
    prepared.warn();
    let report = prepared.report;
    pipeline::explain_no_devices(&report, Depth::Inventory);

    let runs: Vec<_> =
        report.devices().filter_map(|device| Some((device, device.kernel.as_ref()?))).collect();
    if args.json {
        let entries: Vec<_> = runs
            .iter()
            .map(|(device, run)| DeviceResult {
                id: device.id,
                display_name: device.name(),
                run: KernelRun { passed: device.passed_test(), ..(*run).clone() },
                checks: device.checks.as_deref(),
            })
            .collect();
        console::print(&json::versioned("devices", entries)?)?;
        // The JSON often goes to a file, and a CI log should still say why the job failed.
        for (device, _) in &runs {
            for failed in device.failed_checks() {
                console::say(&format!("device {} {failed}", device.title()));
            }
        }
    } else {
        console::show(|page| kernel::draw_results(page, &runs))?;
    }
    Ok(Exit::success_if(!runs.is_empty() && runs.iter().all(|(device, _)| device.passed_test())))
}
