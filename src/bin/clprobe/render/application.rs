//! Describes the program that `doctor` observed, for both the text view and Markdown.
//!
//! The user names a program with `doctor -- COMMAND` or `--pid`, and the report records it as an
//! `Application`. Its `calls` are the OpenCL calls that it was seen to make. If those could not be
//! recorded, its `view`, the devices that it would get, is described instead.

use clprobe_findings::culprits;
use clprobe_model::known::ids::SEES_LESS;
use clprobe_model::report::{Application, Calls, FailedCall, Report, View};
use clprobe_model::text::{count, join, thousands};

use super::Mark;

/// The lines of the section "The program", each with its status. There are none if no program was
/// observed.
pub fn lines(report: &Report) -> Vec<(Mark, String)> {
    let Some(program) = &report.application else { return Vec::new() };
    let mut lines: Vec<_> = facts(program).into_iter().map(|fact| (Mark::Neutral, fact)).collect();
    let sees_less = report.problems().any(|finding| finding.id == SEES_LESS.name);
    let mark = |has_devices: bool| Mark::good_if(has_devices && !sees_less);
    if let Some(calls) = &program.calls {
        let devices = calls.listed_device_count();
        let listed = format!(
            "listed {} and {}",
            count(calls.platforms.len(), "platform"),
            large_count(devices, "device")
        );
        lines.push((if devices == 0 && !sees_less { Mark::Neutral } else { mark(true) }, listed));
        lines.extend(device_usage(calls).into_iter().map(|line| (Mark::Neutral, line)));
        lines.extend(failure_lines(program, calls));
        return lines;
    }
    if let Some(why) = program.calls_not_seen.as_ref().filter(|_| program.loader.is_some()) {
        lines.push((Mark::Neutral, format!("its calls were not seen: {why}")));
    }
    lines.extend(program.view.iter().map(|view| (mark(!view.devices.is_empty()), devices(view))));
    lines
}

/// The lines about the process itself: how it ended, what it loaded, and its environment variables.
fn facts(program: &Application) -> Vec<String> {
    let ending = program.describe_exit().unwrap_or("is running".into());
    let mut facts = vec![format!("{} {ending}", program.program)];
    facts.extend(
        program.process.iter().map(|process| format!("started {process}, which is judged here")),
    );
    facts.extend(program.user.iter().map(|user| format!("runs as {user}")));
    facts.extend(program.unusable_folders.iter().map(|folder| format!("for it, {folder}")));
    facts.extend(program.arch.iter().map(|arch| format!("is built for {arch}")));
    let verb = if program.loader_is_inferred { "would get" } else { "loaded" };
    facts.extend(program.loader.iter().map(|loader| format!("{verb} {loader}")));
    // If the calls were recorded, they say more than a list of loaded drivers would. Only the
    // drivers that failed to load are listed then.
    let drivers = program.drivers.iter().filter(|driver| program.calls.is_none() || !driver.loaded);
    facts.extend(drivers.map(|driver| match &driver.error {
        Some(error) => format!("could not load {}: {error}", driver.library),
        None => format!("loaded {}", driver.library),
    }));
    for (name, value) in program.environment.iter().flatten() {
        let verb = if program.has_changed(name) { "set" } else { "has" };
        facts.push(format!("{verb} {name}={value}"));
    }
    if program.view.is_some() && program.calls.is_none() {
        let limit = match (&program.environment, &program.changed_variables) {
            (None, _) => "its variables could not be read, and are taken to be clprobe's",
            (Some(_), None) => "any variable that it set while running was not seen",
            (Some(_), Some(_)) => {
                "any variable that it set after it had loaded its drivers was not seen"
            }
        };
        facts.push(limit.into());
    }
    facts
}

/// Like [`count`], with thousands separators, as in "1,200 kernels".
fn large_count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// A line for each device that the program used, or one line to say that it used none.
fn device_usage(calls: &Calls) -> Vec<String> {
    let lines = calls.used_devices().map(|device| {
        format!(
            "used {}: built {}, launched {}",
            device.title(),
            large_count(device.builds, "program"),
            large_count(device.launches, "kernel")
        )
    });
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        vec!["got no program built, and launched no kernel".into()]
    } else {
        lines
    }
}

/// Lines for the calls that may explain a problem: calls that failed, and a call that never
/// returned. If there are none, and the program failed or used no device, its last failed call is
/// shown instead.
fn failure_lines(program: &Application, calls: &Calls) -> Vec<(Mark, String)> {
    let failures = culprits::failed_calls(program).into_iter();
    let mut lines: Vec<_> =
        failures.map(|failure| (Mark::Bad, failed_call(calls, failure))).collect();
    if let Some(call) = culprits::fatal_call(program) {
        lines.push((Mark::Bad, format!("{} never returned", call.call)));
    }
    let is_unexplained = calls.used_devices().next().is_none() || culprits::has_failed(program);
    if let Some(last) = calls.failures.last().filter(|_| lines.is_empty() && is_unexplained) {
        lines.push((Mark::Neutral, format!("its last failed call: {}", failed_call(calls, last))));
    }
    lines
}

fn failed_call(calls: &Calls, failure: &FailedCall) -> String {
    let platform = failure.platform.and_then(|index| calls.platforms.get(index));
    let platform = platform.map(|platform| format!(" on the platform {}", platform.platform_name));
    let times = (failure.count > 1).then(|| format!(", {} times", thousands(failure.count)));
    format!("{}{}{}", failure.summary(), platform.unwrap_or_default(), times.unwrap_or_default())
}

/// Says which devices a program would get. The text is written to follow the name of the program or
/// of a loader.
pub fn devices(view: &View) -> String {
    let names = join(view.devices.iter().map(|device| &device.name), ", ");
    match (view.is_estimate, view.devices.len()) {
        (_, 0) => "would get no device".into(),
        (true, number) => format!("has the drivers for {}: {names}", count(number, "device")),
        (false, number) => format!("would get {}: {names}", count(number, "device")),
    }
}

/// The words that follow "No problem found:" when a program was observed. `None` if its calls were
/// not recorded and it is not known to get a device.
pub fn conclusion(program: &Application) -> Option<String> {
    if let Some(calls) = &program.calls {
        return Some(match calls.used_devices().count() {
            0 => format!(
                "the program listed {} and used none",
                large_count(calls.listed_device_count(), "device")
            ),
            used => format!("the program used {}", count(used, "device")),
        });
    }
    let view =
        program.view.as_ref().filter(|view| !view.is_estimate && !view.devices.is_empty())?;
    Some(format!("the program would get {}", count(view.devices.len(), "device")))
}
