//! `clprobe clinfo`, and the binary under a name that contains `clinfo`.

use std::ffi::OsString;
use std::io::IsTerminal;

use anyhow::Result;

use super::source::{self, Needs, Source};
use super::{Exit, argv, console};
use crate::clinfo::flags::{self, Action};
use crate::clinfo::{View, write};
use crate::collect::{Collection, Depth};
use crate::report::{Report, Via};

pub fn run(program: &str, words: &[OsString]) -> Result<Exit> {
    let (ours, theirs) = argv::split_drop_in(words)?;
    let warn = |unknown: &str| {
        console::say_bare(&format!("ignoring unknown command-line parameter {unknown}"))
    };
    let view = match flags::parse(program, &theirs, warn) {
        Ok(Action::Show(view)) => view,
        Ok(Action::Version) => return console::print(flags::VERSION).map(|()| Exit::Success),
        Ok(Action::Help) => {
            return console::print(&[flags::VERSION, flags::USAGE].concat())
                .map(|()| Exit::Success);
        }
        Err(complaint) => {
            console::say_bare(&complaint);
            return Ok(Exit::No);
        }
    };
    let needs = Needs { plan: &view, depth: Depth::Listing, only: &view.devices };
    let report = Source::any(&ours.saved, &ours.direct)?
        .report(needs, |machine| experiments(machine, &view))?;
    warn_of_trouble(&report);
    // Scripts count on silence, and a person needs the hint.
    if std::io::stderr().is_terminal() && view.devices.is_empty() {
        source::explain_emptiness(&report, Depth::Listing);
    }
    console::print(&write::write(&report, &view)?)?;
    Ok(Exit::Success)
}

fn experiments(machine: &mut Collection, view: &View) {
    if view.null_platform {
        machine.add_null_platform();
    }
    if view.offline {
        machine.list_offline_devices();
    }
    view.kernel_devices(&machine.report).into_iter().for_each(|id| machine.inspect_kernel(id));
    if view.shows_null_behaviour() {
        machine.try_null_platform();
    }
}

fn warn_of_trouble(report: &Report) {
    source::warn_of_faults(report);
    if report.loader.is_broken()
        && report.platforms.iter().any(|platform| platform.via == Via::Direct)
    {
        console::say("the loader failed, so these platforms are from loading each driver alone");
    }
    for platform in &report.platforms {
        if let Some(failure) = platform.listing_failure().filter(|failure| !failure.is_fault()) {
            console::say(&format!(
                "platform {} could not list its devices: {failure}",
                platform.index
            ));
        }
    }
    for (device, run) in report
        .devices()
        .filter_map(|device| Some((device, device.kernel.as_ref().filter(|run| !run.passed)?)))
    {
        if let Some(what) = run
            .what_failed()
            .filter(|_| run.failure.as_ref().is_some_and(|failure| failure.is_fault()))
        {
            console::say(&format!("device {} failed in {what}", device.title()));
        }
        if let Some(log) = &run.build_log {
            ["=== CL_PROGRAM_BUILD_LOG ==="]
                .into_iter()
                .chain(log.lines())
                .for_each(console::say_bare);
        }
    }
}
