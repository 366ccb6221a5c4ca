//! Decides which of a program's calls explain something.
//!
//! Healthy programs make calls that fail, because that is how they find out what a device can do.
//! A healthy program may also end while another of its threads is still inside a call. So a call
//! is a culprit only if the program failed after it, or gave up on a device after it.

use clprobe_model::report::{Application, CallKind, Calls, FailedCall, KernelRun, UnfinishedCall};
use opencl_sys::*;

/// A call that has lasted this long when the program is stopped is taken to hang.
const HANG_SECONDS: u64 = 5;

/// Whether the process whose calls we have is the one that failed, as far as anyone can tell.
pub fn has_failed(program: &Application) -> bool {
    program.failure().is_some() && program.process_status != Some(0)
}

/// The call that explains why the program failed, or else one for each device that it gave up on.
pub fn failed_calls(program: &Application) -> Vec<&FailedCall> {
    let Some(calls) = &program.calls else { return Vec::new() };
    if has_failed(program)
        && let Some(last) = calls.failures.iter().rposition(|it| may_be_fatal(calls, it))
    {
        return vec![root_failure(&calls.failures, last)];
    }
    let of_device = |device| {
        let is_why_it_left = |it: &FailedCall| it.device == Some(device) && is_giving_up(calls, it);
        Some(root_failure(&calls.failures, calls.failures.iter().rposition(is_why_it_left)?))
    };
    (0..calls.devices.len()).filter_map(of_device).collect()
}

/// Follows a chain of errors back to its start.
///
/// Many programs ignore an error, and go on to use the object that they did not get. The next call
/// then fails too, with an error that names the kind of object, and so on.
fn root_failure(failures: &[FailedCall], mut index: usize) -> &FailedCall {
    let cause_of = |effect: usize| {
        let is_cause = |it: &FailedCall| !it.launched_afterwards && leads_to(it, &failures[effect]);
        failures[..effect].iter().rposition(is_cause)
    };
    while let Some(earlier) = cause_of(index) {
        index = earlier;
    }
    &failures[index]
}

/// Whether `effect` is the error that a program gets if it ignores `cause`.
fn leads_to(cause: &FailedCall, effect: &FailedCall) -> bool {
    // A second build or context that worked makes up for the first. A second buffer or kernel is
    // usually another one, and the program still lacks the first.
    let is_for_good = !cause.was_retried;
    match effect.code.unwrap_or(CL_SUCCESS) {
        CL_INVALID_DEVICE => is_for_good && cause.kind == CallKind::Search,
        CL_INVALID_CONTEXT | CL_INVALID_COMMAND_QUEUE => {
            is_for_good && matches!(cause.kind, CallKind::Search | CallKind::Connect)
        }
        CL_INVALID_PROGRAM => is_for_good && cause.call.contains("Program"),
        CL_INVALID_PROGRAM_EXECUTABLE => is_for_good && cause.kind == CallKind::Build,
        CL_INVALID_KERNEL => cause.call.starts_with("clCreateKernel"),
        CL_INVALID_KERNEL_ARGS => cause.call.starts_with("clSetKernelArg"),
        CL_INVALID_MEM_OBJECT => cause.kind == CallKind::Allocate,
        CL_INVALID_EVENT
        | CL_INVALID_EVENT_WAIT_LIST
        | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => cause.call.starts_with("clEnqueue"),
        _ => false,
    }
}

/// Whether a program that has failed never got past this call.
fn may_be_fatal(calls: &Calls, failure: &FailedCall) -> bool {
    match failure.kind {
        _ if failure.launched_afterwards || failure.moved_on => false,
        CallKind::Release => false,
        CallKind::Query => failure.was_last,
        // Programs ask every platform in turn, and most platforms have no device of a given type.
        CallKind::Search => failure.was_last || calls.devices.is_empty(),
        _ => !failure.was_retried,
    }
}

/// Whether the program, though it did not fail, left the device because of this call.
fn is_giving_up(calls: &Calls, failure: &FailedCall) -> bool {
    let Some(device) = calls.device(failure.device) else { return false };
    match failure.kind {
        _ if failure.launched_afterwards || failure.was_retried => false,
        CallKind::Build => true,
        // A program that tunes itself tries ever larger work-groups for a kernel until one fails.
        CallKind::Launch => !failure.kernel_had_run,
        // A program that measures the device's memory allocates until it fails, and builds nothing.
        CallKind::Allocate => {
            let requested = failure.excess.as_ref().map_or(0, |excess| excess.requested);
            device.builds > 0 || device.largest_buffer == 0 || device.largest_buffer < requested / 2
        }
        _ => false,
    }
}

/// The call in which the program most probably ended. A build comes before a call that only waits.
pub fn candidate_for_ending(program: &Application) -> Option<&UnfinishedCall> {
    let calls = program.calls.as_ref().filter(|_| program.process_status != Some(0))?;
    let could_be_it = |call: &&UnfinishedCall| {
        let may_have_failed_unseen = program.process_status.is_none() && !program.was_interrupted;
        has_hung(program, call)
            || program.crash().is_some()
            || (call.kind == CallKind::Build && (has_failed(program) || may_have_failed_unseen))
    };
    let candidates = calls.unfinished.iter().filter(could_be_it);
    candidates.max_by_key(|call| (call.kind == CallKind::Build, call.seconds))
}

/// Whether the program was stopped from outside after a long time in this call.
pub fn has_hung(program: &Application, call: &UnfinishedCall) -> bool {
    let was_stopped = program.was_interrupted || has_failed(program);
    was_stopped && program.crash().is_none() && call.seconds >= HANG_SECONDS
}

/// The call in which the program crashed or hung.
///
/// A compiler can also end a program by calling `exit`, and a wrapper can hide a crash. Neither can be
/// told from a program that ends while a build runs on another thread, unless the same build then
/// ends a worker too, or fails in one.
pub fn fatal_call(program: &Application) -> Option<&UnfinishedCall> {
    let call = candidate_for_ending(program)?;
    let mut rebuilds = call.build.iter().flat_map(|build| &build.rebuilds);
    let ends_worker =
        rebuilds.any(|it| it.kernel.iter().flat_map(|run| &run.failure).any(|it| it.is_fault()));
    let ends_worker = ends_worker || refusal_of(program, call).is_some();
    (program.crash().is_some() || has_hung(program, call) || ends_worker).then_some(call)
}

/// A worker's failure to build the source of an unfinished build, on the same device. A program can
/// exit from the callback that tells it of a failed build, and then the call never returns.
pub fn refusal_of<'a>(program: &Application, call: &'a UnfinishedCall) -> Option<&'a KernelRun> {
    let own = program.calls.as_ref()?.device(call.device)?.id?;
    let rebuild = call.build.as_ref()?.rebuilds.iter().find(|device| device.id == Some(own))?;
    let is_refused = |run: &&KernelRun| {
        run.failure.as_ref().is_some_and(|it| it.code == Some(CL_BUILD_PROGRAM_FAILURE))
    };
    rebuild.kernel.as_ref().filter(is_refused)
}
