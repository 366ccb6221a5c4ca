//! The time and memory that large files take. Each file is made here, from the test driver.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::setup::{Environment, Setup};
use crate::timing::{Schedule, peak_memory};
use crate::{MIB, heading};

const ONE_TURN: Schedule = Schedule { turns: 1, pause: Duration::ZERO };
/// Ten such platforms come near the largest file that clprobe reads.
const GPUS_PER_PLATFORM: usize = 400;

/// The exit codes of a `diff` that finds a difference, and of a file that holds no report.
const DIFFERENT: i32 = 1;
const REFUSED: i32 = 2;

pub fn measure(setup: &Setup) -> Result<()> {
    heading(&["Input and command", "Size", "Time", "Memory"]);
    for platforms in [1, 10] {
        let machine = setup.imitate(platforms, GPUS_PER_PLATFORM, "")?;
        let gpus = platforms * GPUS_PER_PLATFORM;
        let text = setup.output(&["clinfo"], &machine)?;
        let title = format!("clinfo's text of {gpus} GPUs, `--summary`");
        row(setup, &title, &["--summary", "--from"], &[text], 0)?;
        let compact = [serde_json::to_vec(&setup.report(&machine)?)?];
        for view in ["--summary", "--json", "--markdown"] {
            let title = format!("Compact JSON of {gpus} GPUs, `{view}`");
            row(setup, &title, &[view, "--from"], &compact, 0)?;
        }
    }

    let mut report = setup.report(&setup.imitate(1, 8, "")?)?;
    let fleet = (0..1000).map(|node| {
        report["host"]["name"] = json!(format!("node-{node}"));
        first_device(&mut report)["driver_version"] = json!(format!("580.{}", node % 3));
        serde_json::to_vec_pretty(&report)
    });
    let fleet = fleet.collect::<Result<Vec<_>, _>>()?;
    row(setup, "1000 reports of eight GPUs, `diff`", &["diff"], &fleet, DIFFERENT)?;

    for count in [20_000, 200_000] {
        let mut with_extensions = |first: usize| {
            let names = (first..first + count).map(|number| format!("cl_acme_{number}"));
            first_device(&mut report)["extensions"] = names.collect();
            serde_json::to_vec(&report)
        };
        let pair = [with_extensions(0)?, with_extensions(count / 2)?];
        let title = format!("Two reports of {count} extensions, half of them shared, `diff`");
        row(setup, &title, &["diff"], &pair, DIFFERENT)?;
        row(setup, "The same two, `compare`", &["compare"], &pair, 0)?;
    }

    let entry = r#"{"level":"info","values":[1,2,3]},"#;
    let unrelated = format!("[{}0]", entry.repeat((60 << 20) / entry.len()));
    row(setup, "Unrelated JSON, which is refused", &["--from"], &[unrelated.into()], REFUSED)
}

fn first_device(report: &mut Value) -> &mut Value {
    &mut report["platforms"][0]["devices"][0]
}

/// The files' paths follow `arguments`.
fn row(
    setup: &Setup,
    title: &str,
    arguments: &[&str],
    files: &[Vec<u8>],
    exit_code: i32,
) -> Result<()> {
    let folder = tempfile::tempdir_in(&setup.scratch)?;
    let mut command = setup.clprobe(arguments, &Environment::new());
    for (index, content) in files.iter().enumerate() {
        let path = folder.path().join(index.to_string());
        std::fs::write(&path, content)?;
        command.arg(path);
    }
    let size = files.iter().map(Vec::len).sum::<usize>() as f64 / MIB;
    let memory = peak_memory(&command)?;
    let seconds = ONE_TURN.time(command, exit_code)?.exit / 1000.0;
    println!("| {title} | {size:.1} MiB | {seconds:.2} s | {memory:.0} MiB |");
    Ok(())
}
