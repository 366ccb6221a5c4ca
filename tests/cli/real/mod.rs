//! Tests against real loaders, drivers and programs. `.ci/run` installs what they need.

mod applications;
pub mod clinfo;
mod drivers;
mod layer;
mod manual;
mod others;

use crate::inventory::faults;
use crate::support::{Machine, Outcome};

const LIBRARIES: &str = "/usr/lib/x86_64-linux-gnu";

/// A made-up machine with the system's ocl-icd as its loader, for clinfo too.
fn with_ocl_icd() -> Machine {
    let machine = Machine::bare();
    std::os::unix::fs::symlink(format!("{LIBRARIES}/libOpenCL.so.1"), machine.loader()).unwrap();
    let vendors = machine.vendors();
    machine.set("OCL_ICD_VENDORS", &vendors)
}

/// A path that `.ci/run` provides.
fn provided(variable: &str) -> String {
    std::env::var(variable)
        .unwrap_or_else(|_| panic!("{variable} is not set; see .ci/real-drivers"))
}

/// With these real drivers registered.
fn with_real(names: &[&str]) -> Machine {
    let machine = with_ocl_icd()
        .set("RUSTICL_ENABLE", "llvmpipe")
        .set("LP_CL", "1")
        .set("POCL_MEMORY_LIMIT", "2");
    for name in names {
        let library = match *name {
            "oclgrind" => "/usr/lib/oclgrind/liboclgrind-rt-icd.so".into(),
            "intel-cpu" => provided("INTEL_CPU_DRIVER"),
            "pocl-7" => provided("POCL_7_DRIVER"),
            debian => std::fs::read_to_string(format!("/etc/OpenCL/vendors/{debian}.icd")).unwrap(),
        };
        machine.register(name, library.trim());
    }
    machine
}

#[test]
#[ignore = "needs ocl-icd"]
fn every_fault_is_survived_under_ocl_icd() {
    for check in [
        faults::every_crash,
        faults::every_hang,
        faults::every_harmless_act,
        faults::every_bad_answer,
        crate::inventory::blame::every_wedged_gpu,
    ] {
        check((with_ocl_icd, &[]));
    }
}

#[test]
#[ignore = "needs g++"]
fn an_exception_that_escapes_a_driver_is_quoted() {
    let machine = Machine::bare();
    let source = machine.write("throws.cpp", r#"#include <stdexcept>
        extern "C" int clIcdGetPlatformIDsKHR() { throw std::runtime_error("the firmware is too old"); }"#);
    let compile = ["-shared", "-fPIC", &source, "-o", "throws.so"];
    Outcome::of(machine.program("g++").args(compile)).exits(0);
    let fault = &machine.report(&["--driver", "throws.so"])["drivers"][0]["faults"][0];
    assert_eq!(fault["signal"], "SIGABRT");
    assert!(fault["output"].as_str().unwrap().ends_with("the firmware is too old"), "{fault}");
}
