//! Tests with real loaders, drivers and programs. Those that need something installed are ignored
//! by default. `.ci/real-drivers` installs it all, and runs them.

mod applications;
pub mod clinfo;
mod drivers;
mod layer;
mod manual;
mod others;

use crate::inventory::faults;
use crate::support::{Machine, Outcome};

const LIBRARIES: &str = "/usr/lib/x86_64-linux-gnu";

/// A made-up machine whose loader is the system's ocl-icd, the loader that Debian ships.
/// `OCL_ICD_VENDORS` points that loader at the machine's drivers, so other programs such as clinfo
/// see the same ones.
fn with_ocl_icd() -> Machine {
    let machine = Machine::bare();
    std::os::unix::fs::symlink(format!("{LIBRARIES}/libOpenCL.so.1"), machine.loader()).unwrap();
    let vendors = machine.vendors();
    machine.set("OCL_ICD_VENDORS", &vendors)
}

/// The path of something that `.ci/real-drivers` has installed, from the environment variable that
/// it sets.
fn path_from_ci(variable: &str) -> String {
    std::env::var(variable)
        .unwrap_or_else(|_| panic!("{variable} is not set; see .ci/real-drivers"))
}

/// A machine with ocl-icd and these real drivers. A name is `oclgrind`, `intel-cpu`, `pocl-7`, or
/// that of a file in the real `/etc/OpenCL/vendors`: for example `mesa` is Clover, and `intel` is
/// Intel's GPU driver.
///
/// The variables make Rusticl and Clover offer Mesa's software device, and fix the size of PoCL's
/// memory.
fn with_real_drivers(names: &[&str]) -> Machine {
    let machine = with_ocl_icd()
        .set("RUSTICL_ENABLE", "llvmpipe")
        .set("LP_CL", "1")
        .set("POCL_MEMORY_LIMIT", "2");
    for name in names {
        let library = match *name {
            "oclgrind" => "/usr/lib/oclgrind/liboclgrind-rt-icd.so".into(),
            "intel-cpu" => path_from_ci("INTEL_CPU_DRIVER"),
            "pocl-7" => path_from_ci("POCL_7_DRIVER"),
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
