//! Decides which of a program's calls explain something.
//!
//! Healthy programs make calls that fail, because that is how they find out what a device can do.
//! A healthy program may also end while another of its threads is still inside a call. So a call
//! is a culprit only if the program failed after it, or gave up on a device after it.

use clprobe_model::report::{Application, CallKind, Calls, FailedCall, UnfinishedCall};
use opencl_sys::*;

/// A call that has lasted this long when the program is stopped is taken to hang.
const HANG_SECONDS: u64 = 5;

/// The errors that follow when a program ignores an earlier one, and uses the object that it did not get.
const FOLLOW_ON_ERRORS: [i32; 11] = [
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
    CL_INVALID_COMMAND_QUEUE,
    CL_INVALID_CONTEXT,
    CL_INVALID_DEVICE,
    CL_INVALID_EVENT,
    CL_INVALID_EVENT_WAIT_LIST,
    CL_INVALID_KERNEL,
    CL_INVALID_KERNEL_ARGS,
    CL_INVALID_MEM_OBJECT,
    CL_INVALID_PROGRAM,
    CL_INVALID_PROGRAM_EXECUTABLE,
];

/// Whether the process whose calls we have is the one that failed, as far as anyone can tell.
pub fn has_failed(program: &Application) -> bool {
    program.failure().is_some() && program.process_status != Some(0)
}

/// The call that explains why the program failed, or else one for each device that it gave up on.
pub fn failed_calls(program: &Application) -> Vec<&FailedCall> {
    let Some(calls) = &program.calls else { return Vec::new() };
    if has_failed(program)
        && let Some(culprit) =
            root_failure(calls.failures.iter().filter(|it| may_be_fatal(calls, it)))
    {
        return vec![culprit];
    }
    let of_device = |device| {
        let on_it = calls.failures.iter().filter(|failure| failure.device == Some(device));
        root_failure(on_it.filter(|failure| is_giving_up(calls, failure)))
    };
    (0..calls.devices.len()).filter_map(of_device).collect()
}

/// The latest failure that is not merely the result of an earlier one.
fn root_failure<'a>(failures: impl Iterator<Item = &'a FailedCall>) -> Option<&'a FailedCall> {
    let (follow_ons, others): (Vec<_>, Vec<_>) = failures.partition(|it| is_follow_on(it));
    others.last().or(follow_ons.first()).copied()
}

fn is_follow_on(failure: &FailedCall) -> bool {
    failure.code.is_some_and(|code| FOLLOW_ON_ERRORS.contains(&code))
}

/// Whether a program that has failed never got past this call.
fn may_be_fatal(calls: &Calls, failure: &FailedCall) -> bool {
    match failure.kind {
        _ if failure.launched_afterwards => false,
        CallKind::Release => false,
        CallKind::Query => failure.was_last,
        // Programs ask every platform in turn, and most platforms have no device of a given type.
        CallKind::Search => failure.was_last || calls.devices.is_empty(),
        // A second attempt that worked has made up for the first. But one buffer does not stand in for
        // another, and if the program then used the one that it did not get, more errors followed.
        _ => {
            !failure.was_retried
                || calls.failures.last().is_some_and(|it| is_follow_on(it) && !it.was_retried)
        }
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
/// ends a worker too.
pub fn fatal_call(program: &Application) -> Option<&UnfinishedCall> {
    let call = candidate_for_ending(program)?;
    let mut rebuilds = call.build.iter().flat_map(|build| &build.rebuilds);
    let ends_worker =
        rebuilds.any(|it| it.kernel.iter().flat_map(|run| &run.failure).any(|it| it.is_fault()));
    (program.crash().is_some() || has_hung(program, call) || ends_worker).then_some(call)
}
