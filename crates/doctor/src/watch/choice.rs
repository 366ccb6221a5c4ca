//! Merges what the layer, the polling and the tracer have seen, and picks the process to judge.
//!
//! A command may run many processes that load OpenCL, and each source of evidence describes them
//! separately. The report has room for only one process.

use std::collections::VecDeque;
use std::process::ExitStatus;

use clprobe_findings::culprits;
use clprobe_model::known;
use clprobe_probe::discover::paths;
use clprobe_probe::discover::variables::values_of;
use clprobe_probe::layer;
use clprobe_probe::sys::process;

use super::observed_process::ObservedProcess;
use super::process_tree::ProcessWithLoader;
use super::records;
use crate::sys::ExitWatch;

/// Picks the process to judge. `command` is the id of the command's own process, and `status` is
/// how that ended. Returns `None` if no process was seen to load an OpenCL loader, or to look for
/// one.
///
/// Of several processes the last one counts, since a launcher may run `clinfo` before the program.
/// But if the command has failed, a process that is known to have failed is preferred. Next comes
/// a process that gave up on a device, even if the command succeeded. That may be one of several
/// processes that share the work.
pub fn choose(
    polled: VecDeque<ProcessWithLoader>,
    traced: Option<ObservedProcess>,
    recorded: Vec<ProcessWithLoader>,
    command: u32,
    status: ExitStatus,
) -> Option<ObservedProcess> {
    let mut all_observed: Vec<ObservedProcess> = polled.into_iter().map(with_exit_status).collect();
    if let Some(traced) = traced {
        // The tracer has made the same choice from better evidence. Polled processes remain
        // candidates only if the tracer's evidence is incomplete.
        all_observed.retain(|polled| !traced.libraries_are_complete && polled.id != traced.id);
        all_observed.push(traced);
    }
    for from_record in recorded.into_iter().map(with_exit_status) {
        let is_same = |seen: &&mut ObservedProcess| {
            // One id can run several programs in turn, so the names must match too. Windows ignores
            // their case.
            let names = seen.record.process.as_ref().zip(from_record.record.process.as_ref());
            seen.id == from_record.id
                && names.is_some_and(|(one, other)| one.eq_ignore_ascii_case(other))
                && seen.record.calls.is_none()
        };
        match all_observed.iter_mut().rfind(is_same) {
            Some(seen) => merge(seen, from_record),
            None => all_observed.push(from_record),
        }
    }
    for observed in &mut all_observed {
        if observed.id == command {
            observed.record.process_status = Some(process::status_as_number(status));
        }
        remove_our_variables(observed);
    }

    let rank = |observed: &ObservedProcess| {
        let explains_status = !status.success() && observed.record.has_process_failed();
        let gave_up = !culprits::failed_calls(&observed.record).is_empty();
        let uses_opencl = !is_bystander(observed, &all_observed);
        (uses_opencl, explains_status && observed.has_drivers, gave_up, observed.last_loading_step)
    };
    let chosen = (0..all_observed.len()).max_by_key(|&index| rank(&all_observed[index]))?;
    let mut observed = all_observed.swap_remove(chosen);
    // The others' kernels come last, because the chosen process's builds refer to `sources` by index.
    observed.sources.extend(all_observed.into_iter().flat_map(|other| other.sources));
    Some(observed)
}

fn with_exit_status(
    ProcessWithLoader { mut observed, exit }: ProcessWithLoader,
) -> ObservedProcess {
    let status = exit.as_ref().and_then(ExitWatch::status);
    observed.record.process_status = status.map(process::status_as_number);
    observed
}

/// Adds what the layer recorded to what polling or the tracer saw of the same process.
fn merge(seen: &mut ObservedProcess, from_record: ObservedProcess) {
    seen.record.calls = from_record.record.calls;
    seen.record.forked_after_loading = from_record.record.forked_after_loading;
    seen.record.process_status = seen.record.process_status.or(from_record.record.process_status);
    seen.sources = from_record.sources;
    seen.last_loading_step = from_record.last_loading_step;
    seen.has_drivers |= from_record.has_drivers;
    // Only the tracer knows more than the layer about the moment at which the drivers were loaded.
    if !seen.libraries_are_complete {
        seen.loader = from_record.loader.or(seen.loader.take());
        seen.libraries = from_record.libraries;
        seen.early_library_count = 0;
        seen.libraries_are_complete = from_record.libraries_are_complete;
        seen.limits = from_record.limits;
        seen.folder = from_record.folder;
        if from_record.environment.is_some() {
            seen.environment = from_record.environment;
            seen.first_environment = from_record.first_environment;
        }
    }
}

/// Removes clprobe's layer from the process's libraries and variables. The report, and a worker
/// that imitates the program, must have them as they would be without clprobe.
fn remove_our_variables(observed: &mut ObservedProcess) {
    observed.loader = observed.loader.as_deref().map(paths::with_canonical_parent);
    observed.libraries.retain(|library| !layer::is_our_layer(library));
    if let Some(environment) = &mut observed.first_environment {
        records::remove_variables(environment);
    }
    if let Some(environment) = &mut observed.environment
        && !records::remove_variables(environment)
    {
        observed.record.calls_not_seen =
            Some("the variables that give it clprobe's layer were removed or replaced".into());
    }
}

/// Whether a process has a loader without using OpenCL, and descends from a process that has
/// drivers. Such a process must not be judged in place of that ancestor.
///
/// There are two kinds. A forked child has drivers only because it is a copy of its parent. A
/// helper such as ffmpeg links to the loader even when it makes no use of OpenCL, and has no
/// drivers. A helper is a bystander if it succeeded. If its exit status is unknown, it is one if it
/// has the ancestor's variables: it would then have got the same drivers, had it asked for any.
fn is_bystander(observed: &ObservedProcess, all: &[ObservedProcess]) -> bool {
    if observed.record.calls.is_some() {
        return false;
    }
    let listed: Vec<_> = known::reported_variables().collect();
    let loader_of = |process: &ObservedProcess| process.loader.as_deref().map(paths::resolved);
    let variables_of = |process: &ObservedProcess| {
        process.environment.as_ref().map(|all| values_of(&listed, all)).unwrap_or_default()
    };
    let mut ancestors =
        all.iter().filter(|other| other.has_drivers && observed.ancestors.contains(&other.id));
    ancestors.any(|ancestor| {
        if observed.has_drivers {
            ancestor.record.process == observed.record.process
                && loader_of(ancestor) == loader_of(observed)
        } else if let Some(status) = observed.record.process_status {
            status == 0
        } else {
            variables_of(ancestor) == variables_of(observed)
        }
    })
}
