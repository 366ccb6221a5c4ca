//! The benchmark's part `layer`: what it costs a program to be observed by `clprobe doctor`.
//!
//! `doctor` records a program's OpenCL calls with a *layer*, a library that the loader puts between
//! the program and the driver. The first table shows what that adds to each of many small kernel
//! launches. The second shows how long a whole run of `doctor` takes.
//!
//! The program is the test client, whose steps `tests/client/main.rs` lists.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::print_heading;
use crate::setup::{Environment, Setup, build_example, command, path_from_variable};
use crate::timing::{Schedule, median};

const TURNS: usize = 15;

pub fn measure(setup: &Setup) -> Result<()> {
    let client = path_from_variable("BENCH_CLIENT")
        .map_or_else(|| build_example("test_client", &format!("test_client{EXE_SUFFIX}")), Ok)?;
    print_heading(&["One launch on", "Alone", "Observed", "Added"]);
    for (device, environment, launches) in [
        ("The test driver, which does nothing", setup.fake_drivers(1, 1, "")?, 2_000_000),
        ("The machine's first device", Environment::new(), 100_000),
    ] {
        let [alone, observed] = launch_times(setup, &client, &environment, launches)?;
        let added = 100.0 * (observed - alone) / alone;
        println!("| {device} | {alone:.0} ns | {observed:.0} ns | {added:.1}% |");
    }

    let steps = ["devices=*:all", "open=0", "build", "buffer=4096", "launch=64x100", "finish"];
    let mut observed = setup.clprobe(&["doctor", "--"], &Environment::new());
    observed.arg(&client).args(steps);
    let plain = setup.clprobe(&["doctor"], &Environment::new());
    let mut commands = [command(&client, &steps, &Environment::new()), plain, observed];
    let times = Schedule { turns: 3, pause: Duration::ZERO }.time_all(&mut commands, 0)?;
    print_heading(&["Command", "Time"]);
    for (name, time) in
        ["A small program", "`doctor`", "`doctor` on that program"].iter().zip(times)
    {
        println!("| {name} | {:.0} ms |", time.exit);
    }
    Ok(())
}

/// The median nanoseconds for one kernel launch: first with the client on its own, and then under
/// `doctor`. The two commands take turns.
fn launch_times(
    setup: &Setup,
    client: &Path,
    environment: &Environment,
    launches: u32,
) -> Result<[f64; 2]> {
    let launch = format!("launch=64x{launches}");
    // The first launch is not timed, because a driver may compile the kernel again for it.
    let prepare = ["devices=*:all", "open=0", "build", "buffer=4096", "launch=64", "finish"];
    let steps = [&prepare[..], &["time", &launch, "finish", "time"]].concat();
    let mut observed = setup.clprobe(&["doctor", "--json", "--"], environment);
    observed.arg(client).args(&steps);
    let mut commands = [command(client, &steps, environment), observed];
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..TURNS {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            times.push(run_and_read_time(command)? / f64::from(launches));
        }
    }
    Ok(times.map(median))
}

/// Runs the command, and returns the last time that the client printed, in nanoseconds.
///
/// Under `doctor --json`, standard output holds the report and the client's output goes to standard
/// error. The report must show launches, or else the layer was not loaded and the time would
/// mislead.
fn run_and_read_time(command: &mut Command) -> Result<f64> {
    let output = command.output()?;
    let is_observed = output.stdout.starts_with(b"{");
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    anyhow::ensure!(
        !is_observed || text(&output.stdout).contains("\"launches\""),
        "the layer was not loaded"
    );
    let printed = text(if is_observed { &output.stderr } else { &output.stdout });
    let time = printed.lines().rev().find_map(|line| line.strip_prefix("time: ")?.parse().ok());
    time.with_context(|| format!("the client printed no time: {printed}"))
}
