//! Tests that clprobe survives each kind of fault at each step of an inventory.
//!
//! The usual machine here has a faulty driver and then a healthy one. The healthy driver's device
//! must be reported in full, and the fault must be attributed to the right call.
//! `tests/driver/faults.rs` lists the steps and kinds of fault.
//!
//! The `every_...` functions take a [`Route`]. This file runs them with the test loader and with no
//! loader, and `real` runs them with a real loader.

use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, device, finding, ids, problems};

/// A way for clprobe to reach the drivers: a function that makes a machine with or without a
/// loader, and clprobe's options.
pub type Route = (fn() -> Machine, &'static [&'static str]);

/// The platform name of the healthy driver, whose script is `H100`.
pub const HEALTHY: &str = "NVIDIA CUDA";
/// The platform name of the faulty driver, when its script is based on `POCL`.
pub const FAULTY: &str = "Portable Computing Language";
/// The value of `--timeout`, in seconds, for a test in which a driver hangs.
pub const TIMEOUT: &str =
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) { "1" } else { "4" };

/// Each step of the test driver, with the name that clprobe gives to a fault in that step when it
/// loads the driver alone.
const STEPS: [(&str, &str); 5] = [
    ("load", "loading the library"),
    ("platforms", "clGetPlatformIDs"),
    ("0x0903", "clGetPlatformInfo(CL_PLATFORM_VENDOR)"),
    ("devices", "clGetDeviceIDs"),
    ("0x1002", "clGetDeviceInfo(CL_DEVICE_MAX_COMPUTE_UNITS)"),
];
const SEGFAULT: &str = if cfg!(windows) { "STATUS_ACCESS_VIOLATION" } else { "SIGSEGV" };
const ABORT: &str = if cfg!(windows) { "STATUS_STACK_BUFFER_OVERRUN" } else { "SIGABRT" };

/// The script's first device as clprobe reports it when nothing goes wrong, after
/// [`without_placement`].
pub fn device_without_faults(script: &str) -> Value {
    let machine = Machine::bare();
    without_placement(
        &machine.report(&["--driver", &machine.library("whole", script)])["platforms"][0]["devices"]
            [0],
        &[],
    )
}

/// A copy of the device without the keys that depend on the rest of the machine, such as its id.
/// The keys in `also` are removed too.
pub fn without_placement(device: &Value, also: &[&str]) -> Value {
    let mut device = device.clone();
    device.as_object_mut().unwrap().retain(|key, _| {
        !["id", "platform", "usable", "best"].contains(&&**key) && !also.contains(&&**key)
    });
    device
}

/// Runs the inventory with the script `faulty` as the first driver and a healthy second driver.
/// Asserts that the healthy one's device is complete. Returns the report and standard error.
pub fn run_beside_healthy_driver((machine, options): Route, faulty: &str) -> (Value, String) {
    static HEALTHY_DEVICE: std::sync::LazyLock<Value> =
        std::sync::LazyLock::new(|| device_without_faults(H100));
    let timeout =
        if faulty.contains(" hang") || faulty.contains(" flood") { TIMEOUT } else { "30" };
    let outcome = machine()
        .add_drivers(&[faulty, H100])
        .run(&[options, &["--json", "--timeout", timeout]].concat())
        .exits(0);
    let report = outcome.report();
    assert_eq!(without_placement(device(&report, HEALTHY), &[]), *HEALTHY_DEVICE);
    assert_eq!(report["drivers"][1]["status"], "ok");
    (report, outcome.stderr)
}

/// Checks all that clprobe says about a fault of this kind at this step.
fn check_fault(route: Route, (step, call): (&str, &str), kind: &str) {
    let (report, stderr) =
        run_beside_healthy_driver(route, &with(POCL, &format!("fault {step} {kind}")));
    let (driver, case) = (&report["drivers"][0], format!("{kind} at {step}"));
    let fault = &driver["faults"][0];
    let (status, id) = if ["hang", "flood"].contains(&kind) {
        ("timed_out", "driver-timed-out")
    } else {
        ("crashed", "driver-crashed")
    };
    assert_eq!((&driver["status"], &fault["call"]), (&json!(status), &json!(call)), "{case}");
    match kind {
        "segfault" | "orphan" => assert_eq!(fault["signal"], SEGFAULT, "{case}"),
        "abort" => assert_eq!(fault["signal"], ABORT, "{case}"),
        "exit" => assert_eq!(fault["exit_code"], 0, "{case}"),
        _ => assert!(fault["timeout"].is_number(), "{case}"),
    }
    let output = fault["output"].as_str().unwrap();
    assert!(
        output.contains(if kind == "flood" { "[output left out]" } else { "last words" })
            && output.len() < 9000,
        "{case}"
    );
    assert_eq!(finding(&report, id)["drivers"], json!([0]), "{case}");
    assert_eq!(stderr.lines().filter(|line| line.contains(call)).count(), 1, "{case}: {stderr}");
    if step == "0x1002" {
        let faulty = device(&report, FAULTY);
        assert_eq!(faulty["errors"]["max_compute_units"]["error"], status, "{case}");
        let unaffected =
            |device| without_placement(device, &["max_compute_units", "units", "errors"]);
        assert_eq!(unaffected(faulty), unaffected(&device_without_faults(POCL)), "{case}");
    }
}

pub fn every_crash(route: Route) {
    // Windows catches an exception in a DLL's initialiser, and fails the load.
    let is_caught =
        |step, kind| cfg!(windows) && step == "load" && ["segfault", "orphan"].contains(&kind);
    for step in STEPS {
        for kind in ["segfault", "abort", "exit", "orphan"]
            .into_iter()
            .filter(|kind| !is_caught(step.0, kind))
        {
            check_fault(route, step, kind);
        }
    }
}

pub fn every_hang(route: Route) {
    std::thread::scope(|scope| {
        STEPS
            .map(|step| scope.spawn(move || check_fault(route, step, "hang")))
            .map(|thread| thread.join().unwrap())
    });
    for step in STEPS {
        check_fault(route, step, "flood");
    }
}

/// Checks odd behaviour that must not count as a fault, such as printing or a crash at exit.
pub fn every_harmless_act(route: Route) {
    let printing = STEPS.map(|(step, _)| format!("fault {step} print\n")).concat();
    for lines in [
        "fault unload segfault",
        "fault unload hang",
        "fault unload exit",
        "fault platforms sleep 300",
        "fault load nonblocking",
        "fault platforms fork",
        &printing,
    ] {
        let (report, stderr) = run_beside_healthy_driver(route, &with(POCL, lines));
        assert_eq!((&report["drivers"][0]["status"], &*stderr), (&json!("ok"), ""), "{lines}");
        assert_eq!(
            without_placement(device(&report, FAULTY), &[]),
            device_without_faults(POCL),
            "{lines}"
        );
        assert_eq!(report.to_string().contains("last words"), lines.contains("print"), "{lines}");
    }
}

/// Checks answers that break OpenCL's rules. Each bad answer to a query may cost only that one
/// parameter. In the table, `Ok` is the value to expect, and `Err` is the error.
pub fn every_bad_answer(route: Route) {
    let malformed = Err("malformed");
    for (lines, key, expected) in [
        ("fault 0x102C terabyte", "vendor", malformed.clone()),
        ("fault 0x1002 terabyte", "max_compute_units", malformed.clone()),
        ("fault 0x102C overrun 1", "vendor", malformed.clone()),
        ("fault 0x1002 overrun 4096", "max_compute_units", malformed.clone()),
        ("fault 0x1002 overrun 20000", "max_compute_units", Err("crashed")),
        ("fault 0x1002 unwritten", "max_compute_units", Ok(json!(0))),
        ("fault 0x102C unwritten", "vendor", Ok(json!(""))),
        ("fault 0x102C unterminated", "vendor", Ok(json!("device vendor"))),
        ("0x102C 61ff6200", "vendor", Ok(json!("a\u{FFFD}b"))),
        ("fault 0x410F torn", "pci_bus_info_khr", malformed.clone()),
        ("fault 0x106F torn", "opencl_c_features", malformed.clone()),
        ("fault 0x12BA bad-pointer", "spirv_extensions", Err("crashed")),
    ] {
        let script = platform_only(EVERYTHING, "") + &device_of(EVERYTHING) + lines;
        let (report, _) = run_beside_healthy_driver(route, &script);
        let faulty = device(&report, "platform name");
        let errors = faulty["errors"].as_object().unwrap();
        let seen = faulty.get(key).cloned().ok_or_else(|| errors[key]["error"].as_str().unwrap());
        assert_eq!((errors.len(), seen), (usize::from(expected.is_err()), expected), "{lines}");
    }
    // A loader calls a null entry of the dispatch table and crashes. clprobe checks the entry
    // first.
    let null_entry = [SEGFAULT, "has no function for this call"];
    for (lines, signs) in [
        ("fault devices absurd", &["malformed"][..]),
        ("fault platforms absurd", &["malformed"]),
        ("null-slot 1", &null_entry),
        ("null-slot 2", &null_entry),
        ("null-slot 3", &null_entry),
        ("fault devices error -6", &["CL_OUT_OF_HOST_MEMORY"]),
    ] {
        let report = run_beside_healthy_driver(route, &with(POCL, lines)).0.to_string();
        assert!(signs.iter().any(|sign| report.contains(sign)), "{lines}: {report}");
    }
}

macro_rules! on_each_route {
    ($($name:ident: $route:expr;)*) => {$(
        mod $name {
            use super::*;
            #[test] fn crashes() { every_crash($route) }
            #[test] fn hangs() { every_hang($route) }
            #[test] fn harmless_acts() { every_harmless_act($route) }
            #[test] fn bad_answers() { every_bad_answer($route) }
        }
    )*};
}
on_each_route! {
    through_a_loader: (Machine::new, &[]);
    isolated: (Machine::bare, &["--isolate"]);
}

#[test]
fn patience_with_one_driver_runs_out() {
    for (kind, faults) in [("hang", 2), ("segfault", 8)] {
        let (report, _) = run_beside_healthy_driver(
            (Machine::new, &[]),
            &with(POCL, &format!("fault queries {kind}")),
        );
        assert_eq!(report["drivers"][0]["faults"].as_array().unwrap().len(), faults);
        assert_eq!(device(&report, FAULTY)["errors"]["global_mem_size"]["error"], "skipped");
    }
}

#[test]
fn drivers_that_are_slow_only_together_are_waited_for() {
    let slow = |script| with(script, "fault load sleep 1200");
    let report =
        Machine::with(&[&slow(POCL), &slow(H100), &slow(CLOVER)]).report(&["--timeout", "3"]);
    assert_eq!((&report["loader"]["status"], problems(&report)), (&json!("ok"), vec![]));
    assert_eq!(report["platforms"][2]["via"], "loader");
}

#[test]
fn a_worker_that_cannot_start_is_no_drivers_fault() {
    let no_room_for_threads = (usize::MAX / 8 * 7).to_string();
    let machine = Machine::with(&[POCL, H100]).set("RUST_MIN_STACK", &no_room_for_threads);
    for command in ["--json", "--isolate", "doctor", "require"] {
        let outcome = machine.run(&[command]).exits(2).warns("cannot start a process");
        assert_eq!((&*outcome.stdout, outcome.stderr.lines().count()), ("", 1), "{command}");
    }
}

#[test]
fn too_many_large_answers_are_refused() {
    let large = [0x102C, 0x102D, 0x102E, 0x103D, 0x1072]
        .map(|code| text(code, &"x".repeat(1_000_000)))
        .concat();
    let machine = Machine::with(&[&(with(POCL, &large) + &device_of(CLOVER)), H100]);
    let report = machine.run(&["--json"]).exits(0).json();
    assert_eq!(
        report["platforms"][0]["devices"][1]["errors"]["global_mem_size"]["error"],
        "skipped"
    );
    assert_eq!(device(&report, HEALTHY)["max_compute_units"], 132);
}

#[test]
fn drivers_that_die_together_are_a_conflict_and_doctor_finds_the_pair() {
    for step in ["load", "0x1002"] {
        let machine = Machine::with(&[
            &with(POCL, "mark"),
            CLOVER,
            &with(H100, &format!("fault {step} abort beside")),
        ]);
        let report = machine.report(&[]);
        assert!(ids(&report).contains(&"driver-conflict"), "{step}");
        assert_eq!(report["platforms"].as_array().unwrap().len(), 3);
        let report = machine.doctor();
        let mut pair = finding(&report, "driver-conflict")["drivers"].as_array().unwrap().clone();
        pair.sort_by_key(Value::as_u64);
        assert_eq!(pair, [0, 2], "{step}");
    }
}

#[test]
fn a_driver_that_loses_its_platform_or_devices_is_a_conflict() {
    for (fault, symptom) in
        [("platforms error -1001", "platform_missing"), ("devices error -1", "devices_missing")]
    {
        let report =
            Machine::with(&[&with(POCL, "mark"), &with(H100, &format!("fault {fault} beside"))])
                .doctor();
        assert_eq!(report["drivers"][1]["conflict"], json!({ "symptom": symptom, "with": 0 }));
        assert_eq!(problems(&report), ["driver-conflict"]);
    }
}

#[cfg(unix)]
#[test]
fn a_kernel_that_fails_only_beside_another_driver_is_a_conflict() {
    let mut machine =
        Machine::with(&[CLOVER, &with(POCL, "mark"), &with(H100, "fault build segfault beside")]);
    let report = machine.doctor();
    assert_eq!(finding(&report, "driver-conflict")["drivers"], json!([2, 1]));
    machine.apply(finding(&report, "driver-conflict"));
    assert_eq!(problems(&machine.doctor()), [""; 0]);
}

#[test]
fn a_layer_is_not_mistaken_for_a_conflict() {
    let machine = Machine::with(&[POCL, H100]);
    let layer = machine.library("layer", "fault load abort");
    let report = machine.set("OPENCL_LAYERS", &layer).report(&[]);
    assert_eq!(
        (problems(&report), &report["layers"][0]["library"]),
        (vec!["driver-crashed"], &json!(layer))
    );
    assert!(
        finding(&report, "driver-crashed")["message"]
            .as_str()
            .unwrap()
            .contains("without layers it works")
    );
}
