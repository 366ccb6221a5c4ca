//! Tests of the `clprobe` library's public interface.
//!
//! The library loads drivers in a *worker*, which by default is the calling program, started again.
//! A test harness cannot act as one, so these tests name the clprobe binary as the worker.

use std::env::consts::EXE_SUFFIX;
use std::time::Duration;

use clprobe::params::{EXTENSIONS, GLOBAL_MEM_SIZE, PLATFORM_VENDOR};
use clprobe::{DriverFailure, Error, Inventory, Kind, Probe};

use crate::support::scripts::*;
use crate::support::{Machine, Outcome, example_file};

/// A probe that sees one test driver with this script. The driver exports the whole OpenCL
/// interface, so it can take the loader's place.
fn probe_of(machine: &Machine, script: &str) -> Probe {
    Probe::new().worker(env!("CARGO_BIN_EXE_clprobe")).loader(machine.library("a", script))
}

#[test]
fn a_device_has_typed_parameters_and_its_verdicts() {
    let inventory = probe_of(&Machine::bare(), H100).run().unwrap();
    let device = inventory.best().unwrap();
    assert_eq!((device.name(), device.kind()), ("NVIDIA H100 80GB HBM3", Some(Kind::Gpu)));
    assert_eq!(device.get(GLOBAL_MEM_SIZE), Some(85_017_493_504));
    assert!(device.get(EXTENSIONS).unwrap().has("cl_khr_fp64"));
    assert_eq!(device.platform().get(PLATFORM_VENDOR), Some("NVIDIA Corporation"));
    assert_eq!((device.is_usable(), device.same_as()), (true, None));
}

#[test]
fn a_hang_is_a_failed_driver_and_no_error() {
    let machine = Machine::bare();
    let probe = probe_of(&machine, &with(POCL, "fault devices hang"));
    let inventory = probe.timeout(Duration::from_secs(2)).run().unwrap();
    let failures: Vec<_> = inventory.failed_drivers().map(|driver| driver.failure).collect();
    assert_eq!(failures, [DriverFailure::TimedOut("clGetDeviceIDs")]);
}

#[test]
fn the_example_lists_a_device_beside_a_driver_that_crashes() {
    let machine = Machine::with(&[&with(POCL, "fault 0x1002 segfault"), H100]);
    let example = example_file(&format!("devices{EXE_SUFFIX}"));
    let outcome = Outcome::of(&mut machine.program(example)).exits(0);
    let outcome = outcome.prints("1:0 NVIDIA H100 80GB HBM3, 81079 MiB\n");
    assert_eq!(
        outcome.prints("crashed in clGetDeviceInfo(CL_DEVICE_MAX_COMPUTE_UNITS)").stderr,
        ""
    );
}

#[test]
fn several_threads_may_probe_at_once() {
    let machine = Machine::bare();
    let probe = probe_of(&machine, H100);
    std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| probe.run().unwrap().devices().count()));
        assert_eq!(threads.map(|thread| thread.join().unwrap()), [1; 4]);
    });
}

#[test]
fn the_programs_json_opens_and_is_saved_unchanged() {
    let json = Machine::with(&[POCL, H100]).run(&["--json"]).stdout;
    assert_eq!(Inventory::from_json(&json).unwrap().to_json().unwrap(), json);
}

#[test]
fn json_that_cannot_be_opened_says_why() {
    let open = |json| Inventory::from_json(json).unwrap_err();
    assert!(matches!(open(r#"{"schema_version": 2}"#), Error::LaterSchema(2)));
    assert!(matches!(open(r#"{"schema_version": 1}"#), Error::InvalidReport(_)));
}

#[test]
fn a_main_that_forgot_the_first_line_is_an_error() {
    assert!(matches!(Probe::new().run(), Err(Error::NoWorker)));
}

#[cfg(unix)]
#[test]
fn a_worker_of_another_version_is_an_error() {
    let machine = Machine::bare();
    let script = "#!/bin/sh\nprintf '\\036clprobe\\036{\"Reply\":\"9.9.9\"}\\n' >&0; cat\n";
    let (text, worker) = (machine.write("script", script), machine.path("worker"));
    // Another process must write the executable. If this one did, another test's child could
    // inherit the open file, and running it would fail with "text file busy".
    Outcome::of(machine.program("install").args([&text, &worker])).exits(0);
    let error = Probe::new().worker(worker).run().unwrap_err();
    assert!(matches!(&error, Error::WorkerVersion(found) if found == "9.9.9"), "{error:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn every_worker_has_been_reaped_when_a_run_returns() {
    let machine = Machine::bare();
    probe_of(&machine, &with(POCL, "log\nfault 0x1002 segfault")).run().unwrap();
    let workers = machine.logged_steps("a");
    assert!(workers.iter().any(|(id, _)| *id != workers[0].0), "the crash costs a second worker");
    assert!(workers.iter().all(|(id, _)| !std::fs::exists(format!("/proc/{id}")).unwrap()));
}
