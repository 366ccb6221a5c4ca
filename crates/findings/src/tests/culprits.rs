//! Tests of which of a program's OpenCL calls get the blame.

use clprobe_model::report::CallKind::{self, *};
use clprobe_model::report::{
    Application, Calls, Excess, FailedCall, Limit, SeenDevice, UnfinishedCall,
};
use opencl_sys::*;
use serde_json::json;

use crate::culprits::{failed_calls, fatal_call};

/// A failure on the program's only device.
fn failure(call: &str, kind: CallKind, code: i32) -> FailedCall {
    FailedCall { call: call.into(), kind, code: Some(code), device: Some(0), ..Default::default() }
}

/// A program with one device. `status` is as a shell gives it, so 139 is a segmentation fault.
fn program(status: i64, failures: Vec<FailedCall>) -> Application {
    let calls = Calls { devices: vec![SeenDevice::default()], failures, ..Default::default() };
    Application {
        exit_code: Some(status),
        process_status: Some(status),
        calls: Some(calls),
        ..Default::default()
    }
}

fn calls_of(program: &mut Application) -> &mut Calls {
    program.calls.as_mut().unwrap()
}

fn blamed(program: &Application) -> Vec<&str> {
    failed_calls(program).into_iter().map(|failure| &*failure.call).collect()
}

#[test]
fn an_ignored_error_is_blamed_for_the_errors_that_follow_from_it() {
    // The third value says whether a later success makes up for the first error.
    for (call, kind, can_be_retried, effect) in [
        ("clGetDeviceIDs", Search, true, CL_INVALID_DEVICE),
        ("clCreateContext", Connect, true, CL_INVALID_CONTEXT),
        ("clCreateProgramWithBinary", Other, true, CL_INVALID_PROGRAM),
        ("clBuildProgram", Build, true, CL_INVALID_PROGRAM_EXECUTABLE),
        ("clCreateKernel", Other, false, CL_INVALID_KERNEL),
        ("clSetKernelArg", Other, false, CL_INVALID_KERNEL_ARGS),
        ("clCreateBuffer", Allocate, false, CL_INVALID_MEM_OBJECT),
        ("clEnqueueWriteBuffer", Other, false, CL_INVALID_EVENT),
    ] {
        let cause = failure(call, kind, CL_INVALID_VALUE);
        let after = |cause: FailedCall, code| {
            blamed(&program(1, vec![cause, failure("last", Other, code)]))[0].to_owned()
        };
        assert_eq!(after(cause.clone(), effect), call);
        assert_eq!(after(cause.clone(), CL_OUT_OF_RESOURCES), "last");
        assert_eq!(after(failure("clGetDeviceInfo", Query, CL_INVALID_VALUE), effect), "last");
        assert_eq!(
            after(FailedCall { launched_afterwards: true, ..cause.clone() }, effect),
            "last"
        );
        let once_retried = after(FailedCall { was_retried: true, ..cause }, effect);
        assert_eq!(once_retried, if can_be_retried { "last" } else { call });
    }
}

#[test]
fn a_failed_program_is_blamed_only_on_a_call_that_it_did_not_get_past() {
    let plain = |kind| failure("call", kind, CL_INVALID_VALUE);
    for (call, is_blamed) in [
        (plain(Other), true),
        (FailedCall { was_retried: true, ..plain(Other) }, false),
        (FailedCall { launched_afterwards: true, ..plain(Other) }, false),
        (FailedCall { moved_on: true, ..plain(Other) }, false),
        (plain(Query), false),
        (FailedCall { was_last: true, ..plain(Query) }, true),
        (plain(Search), false),
        (FailedCall { was_last: true, ..plain(Search) }, true),
        (FailedCall { was_last: true, ..plain(Release) }, false),
    ] {
        let mut program = program(1, vec![call.clone()]);
        assert_eq!(!blamed(&program).is_empty(), is_blamed, "{call:?}");
        // A wrapper's failure says nothing about a process that succeeded.
        program.process_status = Some(0);
        assert!(blamed(&program).is_empty(), "{call:?}");
    }
}

#[test]
fn a_program_that_probes_a_devices_limits_has_not_given_up_on_it() {
    let plain = |kind| failure("call", kind, CL_OUT_OF_RESOURCES);
    let excess = Excess {
        limit: Limit::Buffer,
        requested: 100,
        allowed: 60,
        unknown_keys: Default::default(),
    };
    let allocation = || FailedCall { excess: Some(excess.clone()), ..plain(Allocate) };
    for (call, builds, largest_buffer, gave_up) in [
        (plain(Build), 1, 0, true),
        (FailedCall { was_retried: true, ..plain(Build) }, 1, 0, false),
        (FailedCall { launched_afterwards: true, ..plain(Build) }, 1, 0, false),
        (plain(Launch), 1, 0, true),
        (FailedCall { kernel_had_run: true, ..plain(Launch) }, 1, 0, false),
        (allocation(), 0, 50, false),
        (allocation(), 0, 49, true),
        (allocation(), 1, 50, true),
        (plain(Allocate), 0, 0, true),
    ] {
        let mut program = program(0, vec![call.clone()]);
        calls_of(&mut program).devices[0] =
            SeenDevice { builds, largest_buffer, ..Default::default() };
        assert_eq!(!blamed(&program).is_empty(), gave_up, "{call:?} {builds} {largest_buffer}");
    }
}

#[test]
fn an_unfinished_call_is_blamed_only_for_a_crash_or_a_hang() {
    let fatal = |status, was_interrupted, unfinished: &[(CallKind, u64)]| {
        let mut program = Application { was_interrupted, ..program(status, Vec::new()) };
        let call = |&(kind, seconds)| UnfinishedCall { kind, seconds, ..Default::default() };
        calls_of(&mut program).unfinished = unfinished.iter().map(call).collect();
        fatal_call(&program).map(|call| (call.kind, call.seconds))
    };
    assert_eq!(fatal(139, false, &[(Other, 0)]), Some((Other, 0)));
    assert_eq!(fatal(139, false, &[(Other, 9), (Build, 2), (Build, 1)]), Some((Build, 2)));
    assert_eq!(fatal(130, true, &[(Other, 5)]), Some((Other, 5)));
    assert_eq!(fatal(130, true, &[(Other, 4)]), None);
    assert_eq!(fatal(124, false, &[(Other, 5)]), Some((Other, 5)));
    // Another thread may be inside a call when a program ends for a reason of its own.
    assert_eq!(fatal(1, false, &[(Build, 1)]), None);
    assert_eq!(fatal(0, false, &[(Other, 60)]), None);
}

#[test]
fn a_program_that_ends_during_a_build_is_blamed_on_it_only_if_a_rebuild_fails_too() {
    let is_blamed = |status: Option<i64>, was_interrupted, kind, (device, code): (&str, i32)| {
        let kernel = json!({ "goal": "build", "passed": false, "failure": { "error": "CL_BUILD_PROGRAM_FAILURE", "code": code } });
        let build = json!({ "rebuilds": [{ "id": device, "name": "Radeon", "kernel": kernel }] });
        let build = Some(serde_json::from_value(build).unwrap());
        let mut program = program(status.unwrap_or(0), Vec::new());
        (program.process_status, program.was_interrupted) = (status, was_interrupted);
        let calls = calls_of(&mut program);
        calls.devices[0].id = "0:0".parse().ok();
        calls.unfinished =
            vec![UnfinishedCall { kind, device: Some(0), build, ..Default::default() }];
        fatal_call(&program).is_some()
    };
    let refused = ("0:0", CL_BUILD_PROGRAM_FAILURE);
    assert!(is_blamed(Some(1), false, Build, refused));
    assert!(!is_blamed(Some(1), false, Other, refused));
    assert!(!is_blamed(Some(1), false, Build, ("1:0", CL_BUILD_PROGRAM_FAILURE)));
    assert!(!is_blamed(Some(1), false, Build, ("0:0", CL_OUT_OF_HOST_MEMORY)));
    // A wrapper may have hidden the program's status, but an interruption explains its end.
    assert!(is_blamed(None, false, Build, refused));
    assert!(!is_blamed(None, true, Build, refused));
}
