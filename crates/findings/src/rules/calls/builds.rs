//! Explains a *build* of an observed program that failed, crashed or hung. A build is the compiling
//! of the program's kernels by a driver.
//!
//! `doctor` builds the same source again in worker processes, on the same device and on others.
//! Those *rebuilds* show whether the source, the driver or the program's process is at fault.

use super::{CallRules, QUOTED_ERRORS, run_command};
use crate::culprits;
use crate::rules::prelude::*;

impl CallRules<'_> {
    /// Explains a build that returned an error, going first by the compiler's log and then by the
    /// rebuilds.
    pub(super) fn failed_build(&self, failure: &FailedCall, build: &Build) -> Hypothesis {
        let log = build.build_log.as_deref().unwrap_or_default();
        let rebuilds = Rebuilds::of(self, failure.device, build);
        if log.contains("file not found") || log.contains("cannot open source file") {
            return Hypothesis::observed(causes::KERNEL_DOES_NOT_BUILD)
                .because("The compiler did not find a header file that the source includes.")
                .fix("Start the program in the folder that it expects, or install it again.");
        }
        if let Some(message) = known::PROGRAM_MESSAGES.iter().find(|message| message.is_in(log)) {
            return Hypothesis::of_message(message, Support::Likely);
        }
        if rebuilds.builds_on_same_device {
            let why = "A worker builds the same source on the same device, so the cause is in the program's process.";
            return Hypothesis::observed(causes::KERNEL_DOES_NOT_BUILD).because(why).fix(
                "Look for a variable or a library that only the program has. \
                 `--save-kernels DIR` saves the source.",
            );
        }
        if failure.code == Some(opencl_sys::CL_INVALID_BUILD_OPTIONS) {
            return Hypothesis::observed(causes::KERNEL_DOES_NOT_BUILD)
                .because("The compiler refused one of the program's build options.")
                .fix("Remove that option in the program's settings. It may be for another vendor's driver.");
        }
        if let Some(other) = rebuilds.working.first().and_then(|device| device.id) {
            let why = format!(
                "This driver refuses a source that builds on {}.",
                titles(&rebuilds.working)
            );
            let fix = format!(
                "Start it as {}, or try another release of this driver. `--save-kernels DIR` saves the source.",
                run_command(other)
            );
            return Hypothesis::observed(causes::DRIVER_REJECTS_KERNEL).because(why).fix(fix);
        }
        // A worker may lack a header file that the program had, and its failure then shows nothing.
        // So the source is blamed only if some rebuild failed with the program's own first error.
        let mut logs = build
            .rebuilds
            .iter()
            .filter_map(|rebuild| rebuild.kernel.as_ref()?.build_log.as_deref());
        let is_reproduced =
            logs.any(|rebuild_log| known::first_message(rebuild_log) == known::first_message(log));
        if is_reproduced && !rebuilds.failing_elsewhere.is_empty() {
            let others = titles(&rebuilds.failing_elsewhere);
            let why = format!(
                "The source itself is at fault, since it does not build on {others} either."
            );
            return Hypothesis::likely(causes::KERNEL_SOURCE).because(why);
        }
        // The symptom already says all that is known, so the finding gets no sentence on the cause.
        Hypothesis::observed(causes::KERNEL_DOES_NOT_BUILD).because("")
    }

    /// Explains a build that never returned, going by what happened when workers built the same
    /// source.
    pub(super) fn fatal_build(&self, call: &UnfinishedCall, build: &Build) -> Hypothesis {
        if let Some(run) = culprits::failed_rebuild(self.program, call) {
            let errors = known::error_lines(run.build_log.as_deref().unwrap_or_default());
            let said = quote("The compiler said", &errors[..errors.len().min(QUOTED_ERRORS)]);
            return Hypothesis::observed(causes::KERNEL_DOES_NOT_BUILD)
                .because(format!("The same source does not build in a worker either.{said}"));
        }
        let rebuilds = Rebuilds::of(self, call.device, build);
        if rebuilds.builds_on_same_device {
            return Hypothesis::unknown(
                "A worker builds the same source on the same device. So look for a library of the \
                 program's that clashes with the driver's, or for a fault in another of its threads.",
            );
        }
        let mut cause = match rebuilds.fault_on_same_device {
            Some(fault) => Hypothesis::observed(causes::COMPILER_FAULT).because(format!(
                "The driver's compiler cannot cope with one of the program's kernels. A worker that built the same source {fault} too."
            )),
            None => Hypothesis::likely(causes::COMPILER_FAULT),
        };
        if let Some(other) = rebuilds.working.first().and_then(|device| device.id) {
            cause.evidence += &format!(" The same source builds on {}.", titles(&rebuilds.working));
            cause = cause.fix(format!(
                "{} Meanwhile, start it as {}.",
                causes::COMPILER_FAULT.fix,
                run_command(other)
            ));
        }
        cause
    }
}

/// The results of building a program's source again in workers, sorted by what they show.
#[derive(Default)]
struct Rebuilds<'a> {
    /// The source built on the device that the program used.
    builds_on_same_device: bool,
    /// The crash or hang on the program's device. It displays as, for example, "crashed (SIGSEGV)".
    fault_on_same_device: Option<&'a Failure>,
    /// The other devices on which the source built.
    working: Vec<&'a DeviceSummary>,
    /// The devices of other drivers whose compilers refused the source itself.
    failing_elsewhere: Vec<&'a DeviceSummary>,
}

impl<'a> Rebuilds<'a> {
    /// Sorts the rebuilds of a build. `device` is the device that the program built for.
    fn of(rule: &CallRules, device: Option<usize>, build: &'a Build) -> Self {
        let own =
            rule.calls.device(device).and_then(|device| Some((device.id?.platform, &device.name)));
        let mut rebuilds = Self::default();
        for device in &build.rebuilds {
            let Some((id, run)) = device.id.zip(device.kernel.as_ref()) else { continue };
            // Of several identical cards, only the first is tried. So the program's device is
            // recognised by its platform and name, and not by its id.
            if own == Some((id.platform, &device.name)) {
                rebuilds.builds_on_same_device = run.passed;
                rebuilds.fault_on_same_device =
                    run.failure.as_ref().filter(|failure| failure.is_fault());
            } else if run.passed {
                rebuilds.working.push(device);
            } else if own.is_none_or(|(platform, _)| platform != id.platform)
                && run
                    .failure
                    .iter()
                    .any(|failure| failure.code == Some(opencl_sys::CL_BUILD_PROGRAM_FAILURE))
            {
                rebuilds.failing_elsewhere.push(device);
            }
        }
        rebuilds
    }
}

fn titles(devices: &[&DeviceSummary]) -> String {
    join(devices.iter().map(|device| format!("{} ({})", join(device.id, ""), device.name)), " and ")
}
