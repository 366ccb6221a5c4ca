//! Decides which of an observed program's OpenCL calls are to blame for its trouble.
//!
//! `clprobe doctor -- COMMAND` records the calls that failed, and the calls that had not returned
//! when the observation ended. Most of those calls are harmless. Healthy programs make calls that
//! fail, because that is how they find out what a device can do. A healthy program may also end
//! while another of its threads is still inside a call. So a call is a *culprit* only if the
//! program failed after the call, or gave up on a device after it.
//!
//! A *build* compiles a program's kernels for a device. To check a build that went wrong, `doctor`
//! *rebuilds* the same source in a worker, which is one of clprobe's own child processes.

use clprobe_model::report::{Application, CallKind, Calls, FailedCall, KernelRun, UnfinishedCall};
use opencl_sys::*;

/// A call that has lasted this long when the program is stopped is taken to hang.
const HANG_SECONDS: u64 = 5;

/// Whether the process whose calls were recorded has failed, as far as can be told. A command can
/// start several processes, so the command may fail although that process exited with 0.
pub fn has_failed(program: &Application) -> bool {
    program.failure().is_some() && program.process_status != Some(0)
}

/// Returns the one call that explains why the program failed. If there is no such call, returns one
/// call for each device that the program gave up on.
pub fn failed_calls(program: &Application) -> Vec<&FailedCall> {
    let Some(calls) = &program.calls else { return Vec::new() };
    if has_failed(program)
        && let Some(last) = calls.failures.iter().rposition(|failure| may_be_fatal(calls, failure))
    {
        return vec![root_failure(&calls.failures, last)];
    }
    let culprit_for_device = |device| {
        let last = calls.failures.iter().rposition(|failure| {
            failure.device == Some(device) && made_program_abandon_device(calls, failure)
        })?;
        Some(root_failure(&calls.failures, last))
    };
    (0..calls.devices.len()).filter_map(culprit_for_device).collect()
}

/// Follows a chain of errors back to its start.
///
/// Many programs ignore an error, and go on to use the object that they did not get. The next call
/// then fails too, with an error that names the kind of object, and so on.
fn root_failure(failures: &[FailedCall], mut index: usize) -> &FailedCall {
    let cause_of = |effect: usize| {
        let is_cause = |failure: &FailedCall| {
            !failure.launched_afterwards && leads_to(failure, &failures[effect])
        };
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
    // usually a different one, and the program still lacks the first.
    let was_not_retried = !cause.was_retried;
    match effect.code.unwrap_or(CL_SUCCESS) {
        CL_INVALID_DEVICE => was_not_retried && cause.kind == CallKind::Search,
        CL_INVALID_CONTEXT | CL_INVALID_COMMAND_QUEUE => {
            was_not_retried && matches!(cause.kind, CallKind::Search | CallKind::Connect)
        }
        CL_INVALID_PROGRAM => was_not_retried && cause.call.contains("Program"),
        CL_INVALID_PROGRAM_EXECUTABLE => was_not_retried && cause.kind == CallKind::Build,
        CL_INVALID_KERNEL => cause.call.starts_with("clCreateKernel"),
        CL_INVALID_KERNEL_ARGS => cause.call.starts_with("clSetKernelArg"),
        CL_INVALID_MEM_OBJECT => cause.kind == CallKind::Allocate,
        CL_INVALID_EVENT
        | CL_INVALID_EVENT_WAIT_LIST
        | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => cause.call.starts_with("clEnqueue"),
        _ => false,
    }
}

/// Whether a program that has failed seems never to have got past this call.
fn may_be_fatal(calls: &Calls, failure: &FailedCall) -> bool {
    // A program that went on to launch a kernel, on any device, survived the error.
    if failure.launched_afterwards || failure.moved_on {
        return false;
    }
    match failure.kind {
        CallKind::Release => false,
        CallKind::Query => failure.was_last,
        // Programs ask every platform in turn, and most platforms have no device of a given type.
        CallKind::Search => failure.was_last || calls.devices.is_empty(),
        _ => !failure.was_retried,
    }
}

/// Whether the program stopped using the device because of this call, without necessarily failing.
fn made_program_abandon_device(calls: &Calls, failure: &FailedCall) -> bool {
    let Some(device) = calls.device(failure.device) else { return false };
    if failure.launched_afterwards || failure.was_retried {
        return false;
    }
    match failure.kind {
        CallKind::Build => true,
        // A program that tunes itself tries ever larger work-groups for a kernel until one fails.
        CallKind::Launch => !failure.kernel_had_run,
        // A program that measures the device's memory allocates until it fails, and builds nothing.
        // Such a program has already got a buffer of at least half the size that was refused.
        CallKind::Allocate => {
            let requested = failure.excess.as_ref().map_or(0, |excess| excess.requested);
            device.builds > 0 || device.largest_buffer == 0 || device.largest_buffer < requested / 2
        }
        _ => false,
    }
}

/// The unfinished call in which the program most probably ended. This is only a suspect, which
/// [`fatal_call`] confirms.
///
/// Several threads may each be inside a call. A build is preferred to a call that only waits, and
/// then the call that has lasted longest.
pub fn suspected_fatal_call(program: &Application) -> Option<&UnfinishedCall> {
    let calls = program.calls.as_ref().filter(|_| program.process_status != Some(0))?;
    let is_suspect = |call: &&UnfinishedCall| {
        let may_have_failed_unseen = program.process_status.is_none() && !program.was_interrupted;
        has_hung(program, call)
            || program.crash().is_some()
            || (call.kind == CallKind::Build && (has_failed(program) || may_have_failed_unseen))
    };
    let candidates = calls.unfinished.iter().filter(is_suspect);
    candidates.max_by_key(|call| (call.kind == CallKind::Build, call.seconds))
}

/// Whether the program was stopped from outside after a long time in this call.
pub fn has_hung(program: &Application, call: &UnfinishedCall) -> bool {
    let was_stopped = program.was_interrupted || has_failed(program);
    was_stopped && program.crash().is_none() && call.seconds >= HANG_SECONDS
}

/// The call in which the program crashed or hung.
///
/// A driver's compiler can also end a program by calling `exit`, and a wrapper script can hide a
/// crash. Both look like a program that ends normally while a build runs on another thread. So such
/// a build is blamed only if rebuilding its source crashes or hangs a worker too, or fails in a
/// worker.
pub fn fatal_call(program: &Application) -> Option<&UnfinishedCall> {
    let call = suspected_fatal_call(program)?;
    let rebuild_faulted = call
        .build
        .iter()
        .flat_map(|build| &build.rebuilds)
        .filter_map(|device| device.kernel.as_ref()?.failure.as_ref())
        .any(|failure| failure.is_fault());
    let is_reproduced = rebuild_faulted || failed_rebuild(program, call).is_some();
    (program.crash().is_some() || has_hung(program, call) || is_reproduced).then_some(call)
}

/// For an unfinished build, returns a worker's attempt to build the same source on the same device,
/// if the compiler rejected the source.
///
/// A program can exit from the callback that tells it of a failed build. The call then never
/// returns, so the failure itself is not recorded.
pub fn failed_rebuild<'a>(
    program: &Application,
    call: &'a UnfinishedCall,
) -> Option<&'a KernelRun> {
    let own = program.calls.as_ref()?.device(call.device)?.id?;
    let rebuild = call.build.as_ref()?.rebuilds.iter().find(|device| device.id == Some(own))?;
    let is_refused = |run: &&KernelRun| {
        run.failure.as_ref().is_some_and(|failure| failure.code == Some(CL_BUILD_PROGRAM_FAILURE))
    };
    rebuild.kernel.as_ref().filter(is_refused)
}
