//! The benchmark's part `files`: the time and memory that clprobe needs to read and compare large
//! saved reports. The reports are generated with the test driver, so no hardware is needed.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::setup::{Environment, Setup};
use crate::timing::{Schedule, peak_memory};
use crate::{MIB, print_heading};

const ONE_TURN: Schedule = Schedule { turns: 1, pause: Duration::ZERO };
/// With ten platforms of this size, a report comes near the largest file that clprobe reads.
const GPUS_PER_PLATFORM: usize = 400;

/// The exit code of a `diff` that finds a difference.
const DIFFERENT: i32 = 1;
/// The exit code for a file that holds no report.
const REFUSED: i32 = 2;

pub fn measure(setup: &Setup) -> Result<()> {
    print_heading(&["Input and command", "Size", "Time", "Memory"]);
    for platforms in [1, 10] {
        let machine = setup.fake_drivers(platforms, GPUS_PER_PLATFORM, "")?;
        let gpus = platforms * GPUS_PER_PLATFORM;
        let text = setup.output(&["clinfo"], &machine)?;
        let title = format!("clinfo's text of {gpus} GPUs, `--summary`");
        measure_row(setup, &title, &["--summary", "--from"], &[text], 0)?;
        let compact = [serde_json::to_vec(&setup.report(&machine)?)?];
        for view in ["--summary", "--json", "--markdown"] {
            let title = format!("Compact JSON of {gpus} GPUs, `{view}`");
            measure_row(setup, &title, &[view, "--from"], &compact, 0)?;
        }
    }

    let mut report = setup.report(&setup.fake_drivers(1, 8, "")?)?;
    let fleet = (0..1000).map(|node| {
        report["host"]["name"] = json!(format!("node-{node}"));
        first_device(&mut report)["driver_version"] = json!(format!("580.{}", node % 3));
        serde_json::to_vec_pretty(&report)
    });
    let fleet = fleet.collect::<Result<Vec<_>, _>>()?;
    measure_row(setup, "1000 reports of eight GPUs, `diff`", &["diff"], &fleet, DIFFERENT)?;

    for count in [20_000, 200_000] {
        let mut with_extensions = |first: usize| {
            let names = (first..first + count).map(|number| format!("cl_acme_{number}"));
            first_device(&mut report)["extensions"] = names.collect();
            serde_json::to_vec(&report)
        };
        let pair = [with_extensions(0)?, with_extensions(count / 2)?];
        let title = format!("Two reports of {count} extensions, half of them shared, `diff`");
        measure_row(setup, &title, &["diff"], &pair, DIFFERENT)?;
        measure_row(setup, "The same two, `compare`", &["compare"], &pair, 0)?;
    }

    let entry = r#"{"level":"info","values":[1,2,3]},"#;
    let unrelated = format!("[{}0]", entry.repeat((60 << 20) / entry.len()));
    measure_row(
        setup,
        "Unrelated JSON, which is refused",
        &["--from"],
        &[unrelated.into()],
        REFUSED,
    )
}

fn first_device(report: &mut Value) -> &mut Value {
    &mut report["platforms"][0]["devices"][0]
}

/// Writes `files` to disk, measures clprobe with their paths appended to `arguments`, and prints a
/// row of the table.
fn measure_row(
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
