//! The `require` command, with which a script asserts that the machine has a suitable device.
//!
//! It prints the ids of the usable devices that meet the conditions. If there are too few, the exit
//! code tells a machine that lacks such a device from one whose OpenCL may be broken.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;
use clprobe_model::report::{DeviceId, Report, json};
use clprobe_model::select::condition::Condition;
use clprobe_model::select::filter::{Filter, Selector};
use clprobe_model::select::{mismatch, require};
use clprobe_model::text::count;
use clprobe_model::verdict;
use clprobe_probe::compute;
use clprobe_probe::worker::protocol::Job;

use super::console;
use super::context::Context;
use super::exit::Exit;
use super::pipeline::{self, Prepared};

#[derive(Args)]
#[command(after_help = "Example:\n  clprobe require gpu fp64 \"memory>=8GB\" not:vendor~intel")]
pub struct Require {
    /// A word such as gpu or fp64, an extension, or a key with = != < <= > >= or ~ and a value. `not:` negates one
    #[arg(value_name = "COND")]
    needs: Vec<Condition>,
    /// Require at least this many devices. One GPU under two drivers counts once
    #[arg(long, value_name = "N", default_value = "1")]
    count: NonZeroUsize,
    /// Print only the best match. `clprobe explain best` gives the order
    #[arg(long)]
    best: bool,
    /// First build and run a kernel on each candidate, and leave out those that fail
    #[arg(long, conflicts_with = "from")]
    working: bool,
    /// Print the report of the matching devices as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Require, context: &Context) -> Result<Exit> {
    let options = &context.options;
    let mut filter = options.filter();
    filter.conditions.extend(args.needs.iter().cloned());
    let unfiltered = context.report(|prober| {
        let mut report = context.probe(prober);
        if args.working {
            let chosen = filter.chosen(&report);
            compute::test_kernel(prober, &mut report, &chosen, &Job::Run);
        }
        report
    })?;

    console::say_each(&mismatch::misspelt_features(&filter, &unfiltered));

    let matching_devices = require::matching_devices(&unfiltered, &filter);
    let found = verdict::count_hardware(&matching_devices);
    let wanted = args.count.get();
    let chosen = if args.best {
        verdict::best(&matching_devices).into_iter().collect()
    } else {
        matching_devices
    };
    let chosen: Vec<DeviceId> = chosen.iter().map(|entry| entry.device.id).collect();
    let exit = if found >= wanted {
        Exit::Success
    } else if require::may_be_broken(&unfiltered) {
        Exit::Broken
    } else {
        Exit::No
    };
    let explanation = failure_explanation(&unfiltered, &filter, found, wanted);

    let narrowed = narrowed_to(&filter, &unfiltered, &chosen);
    let unmatched_selectors: Vec<_> =
        filter.unmatched_selectors(&unfiltered).map(ToString::to_string).collect();
    let prepared = pipeline::prepare(unfiltered, &narrowed, options.redaction.redact)?;
    pipeline::warn_of_unmatched_selectors(&unmatched_selectors);
    pipeline::warn_of_faults(&prepared.report);
    if exit != Exit::Success {
        print_failure(&prepared, &explanation, exit);
    }
    if args.json {
        console::print(&json::pretty(&prepared.report)?)?;
    } else if exit == Exit::Success {
        console::print(&chosen.iter().map(|id| format!("{id}\n")).collect::<String>())?;
    }
    Ok(exit)
}

/// Returns a filter that keeps exactly the `chosen` devices. Narrowing by a filter means that the
/// JSON report records how it was narrowed.
fn narrowed_to(filter: &Filter, unfiltered: &Report, chosen: &[DeviceId]) -> Filter {
    let mut narrowed = filter.clone();
    if filter.chosen(unfiltered) != chosen {
        narrowed.devices = chosen.iter().copied().map(Selector::Device).collect();
        // An empty list of selectors would keep every device, including the unusable ones that were
        // not chosen.
        if chosen.is_empty() {
            narrowed.conditions.extend("usable".parse());
        }
    }
    narrowed
}

/// The lines to print on failure: a heading, and then each reason why a device does not count.
fn failure_explanation(
    unfiltered: &Report,
    filter: &Filter,
    found: usize,
    wanted: usize,
) -> Vec<String> {
    let mut lines = vec![match found {
        0 => "clprobe: no usable device meets the requirements".into(),
        _ => format!("clprobe: found only {} of the {wanted} required", count(found, "device")),
    }];
    for entry in unfiltered.entries() {
        let misses = require::rejection_reasons(filter, entry);
        lines.extend(misses.iter().map(|miss| format!("  {} {miss}", entry.device.title())));
    }
    lines
}

fn print_failure(prepared: &Prepared, explanation: &[String], exit: Exit) {
    for line in explanation {
        console::say_bare(line);
    }
    // The selection does not remove findings. They are printed for exit code 1 too, which a
    // variable that hides devices can explain.
    let report = &prepared.report;
    for finding in report.problems().filter(|finding| require::may_explain_missing_device(finding))
    {
        pipeline::print_finding_with_fix(report, finding);
    }
    if exit == Exit::Broken {
        console::say("something is broken, which may be the reason; `clprobe doctor` says more");
    }
}
