//! The parts of the benchmark that use this machine's real OpenCL drivers. Most compare clprobe
//! with clinfo, or with the floor (`benches/floor.rs`), which is the smallest program that lists
//! devices.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::print_heading;
use crate::setup::{Environment, Setup, command};
use crate::timing::Schedule;

/// Pauses before each run, because the operating system may still be releasing a GPU from the run
/// before.
const SETTLED: Schedule = Schedule { turns: 7, pause: Duration::from_millis(100) };
const SLOW: Schedule = Schedule { turns: 1, ..SETTLED };

/// The drivers that are also measured on their own. Each has a name, a part of its library's path,
/// and the variable and value that turn off its cache of compiled kernels.
const DRIVERS: [(&str, &str, (&str, &str)); 2] = [
    ("PoCL", "pocl", ("POCL_KERNEL_CACHE", "0")),
    ("NVIDIA", "nvidia", ("CUDA_CACHE_DISABLE", "1")),
];

const TITLES: [&str; 4] = ["clprobe", "The other", "Difference", "Ratio"];

/// The part `drivers`.
pub fn together(setup: &Setup) -> Result<()> {
    let registered = items(&setup.report(&Environment::new())?["drivers"]).count();
    compare(setup, &format!("All registered drivers ({registered})"), &Environment::new())
}

/// The part `alone`.
pub fn each_alone(setup: &Setup) -> Result<()> {
    let report = setup.report(&Environment::new())?;
    for (name, part, _) in DRIVERS {
        if let Some(environment) = only_driver(setup, &report, part)? {
            compare(setup, &format!("{name} alone"), &environment)?;
        }
    }
    Ok(())
}

/// Prints a table that times several commands of clprobe, each against a comparable command, with
/// the drivers that `environment` selects.
fn compare(setup: &Setup, title: &str, environment: &Environment) -> Result<()> {
    let report = setup.report(environment)?;
    let last = usable_devices(&report).last().and_then(|device| device["id"].as_str());
    let run = ["run", "-d", last.context("there is no usable device")?, "--", "true"];
    let (clprobe, clinfo, floor) = (&*setup.clprobe, &*setup.clinfo, setup.floor()?);

    let json: (&Path, &[&str]) = (clprobe, &["--json"]);
    let mut rows = vec![
        ("`--json` against the floor, each to its last byte", json, (&*floor, &[][..])),
        ("`--json` against `clinfo --json`", json, (clinfo, &["--json"])),
        ("`-l` against `clinfo -l`", (clprobe, &["-l"]), (clinfo, &["-l"])),
        ("`clprobe clinfo` against `clinfo`", (clprobe, &["clinfo"]), (clinfo, &[])),
        ("`run -- true` against `--json`", (clprobe, &run), json),
    ];
    // `doctor` would investigate why the other drivers are hidden, so it is timed only with all of
    // them.
    if environment.is_empty() {
        rows.push(("`doctor` against `clinfo`", (clprobe, &["doctor"]), (clinfo, &[])));
    }
    if let Some(baseline) = &setup.baseline {
        rows.push(("`--json` against the baseline's", json, (baseline, &["--json"])));
    }

    // A command that appears in several rows is timed only once.
    let sides: indexmap::IndexSet<_> = rows.iter().flat_map(|row| [row.1, row.2]).collect();
    let mut commands: Vec<_> =
        sides.iter().map(|(program, words)| command(program, words, environment)).collect();
    let times = SETTLED.time_all(&mut commands, 0)?;
    let times: std::collections::HashMap<_, _> = sides.into_iter().zip(times).collect();
    print_heading(&[&[title], &TITLES[..]].concat());
    for (measure, ours, other) in rows {
        let is_against_floor = other.0 == floor;
        let (ours, other) = (times[&ours], times[&other]);
        if is_against_floor {
            print_row(measure, ours.last_byte, other.last_byte);
        } else {
            print_row(measure, ours.exit, other.exit);
        }
    }
    Ok(())
}

/// The part `uncached`.
pub fn without_kernel_caches(setup: &Setup) -> Result<()> {
    let report = setup.report(&Environment::new())?;
    print_heading(&[&["`--json` against `clinfo --json`"], &TITLES[..]].concat());
    for (name, part, (variable, value)) in DRIVERS {
        let Some(mut environment) = only_driver(setup, &report, part)? else { continue };
        environment.push((variable, value.into()));
        let mut commands =
            [&setup.clprobe, &setup.clinfo].map(|each| command(each, &["--json"], &environment));
        let times = SLOW.time_all(&mut commands, 0)?;
        print_row(
            &format!("{name} alone, with `{variable}={value}`"),
            times[0].exit,
            times[1].exit,
        );
    }
    Ok(())
}

/// The part `checks`.
pub fn checks(setup: &Setup) -> Result<()> {
    let report = setup.report(&Environment::new())?;
    print_heading(&["`test --full`, with a warm kernel cache", "Time"]);
    for device in usable_devices(&report) {
        let [id, name] = ["id", "display_name"].map(|key| device[key].as_str().unwrap_or_default());
        let test = setup.clprobe(&["test", "--full", "-d", id], &Environment::new());
        match SLOW.time(test, 0) {
            Ok(time) => println!("| {name} | {:.1} s |", time.exit / 1000.0),
            Err(error) => println!("| {name} | {} |", error.root_cause()),
        }
    }
    Ok(())
}

fn print_row(measure: &str, ours: f64, other: f64) {
    let (difference, ratio) = (ours - other, ours / other);
    println!("| {measure} | {ours:.1} ms | {other:.1} ms | {difference:+.1} ms | {ratio:.2} |");
}

/// The environment that selects only the driver whose path contains `part`, or `None` if the report
/// has no such driver.
fn only_driver(setup: &Setup, report: &Value, part: &str) -> Result<Option<Environment>> {
    let mut paths = items(&report["drivers"]).filter_map(|driver| driver["path"].as_str());
    paths
        .find(|path| path.contains(part))
        .map(|path| setup.register_only(&[path.into()]))
        .transpose()
}

fn usable_devices(report: &Value) -> impl Iterator<Item = &Value> {
    let devices = items(&report["platforms"]).flat_map(|platform| items(&platform["devices"]));
    devices.filter(|device| device["usable"] == true)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
