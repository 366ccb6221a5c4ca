//! Tests of `doctor` on Windows, with Khronos's real loader and as a user who is not elevated. One
//! test also uses Intel's real CPU driver.
//!
//! These tests change `HKLM` and replace a system DLL, so they run only under Wine, through
//! `.ci/cross windows`. `computer.rs` describes the setup.

mod computer;

use computer::Computer;
use serde_json::json;

use crate::support::scripts::*;
use crate::support::{finding, problems, says};

/// A computer with an NVIDIA GPU whose driver works.
fn with_gpu() -> Computer {
    let computer = Computer::new();
    let driver = computer.machine.library("nvopencl64", H100);
    computer.add_adapter("NVIDIA H100", "VEN_10DE&DEV_2330", Some(&driver));
    computer
}

/// The path of Intel's CPU driver, which is in the same folder as the loader that came with it.
fn intels_driver() -> String {
    std::env::var("KHRONOS_LOADER")
        .unwrap()
        .replace("OpenCL.dll", "intelocl64.dll")
        .replace('/', r"\")
}

#[test]
#[ignore = "needs Wine"]
fn the_loader_finds_an_adapters_driver_and_shows_a_programs_calls() {
    let computer = with_gpu();
    let report = computer.observe(&computer.program("devices=*:all open=0 build"));
    assert_eq!(problems(&report), [""; 0], "{:#}", report["findings"]);
    assert_eq!(report["host"]["privileged"], false);
    assert_eq!(report["platforms"][0]["via"], "loader");
    assert!(report["application"]["calls"].is_object(), "{:#}", report["application"]);
}

#[test]
#[ignore = "needs Wine"]
fn a_gpu_without_a_device_is_shown_with_its_display_drivers_release() {
    let computer = Computer::new();
    computer.add_adapter("NVIDIA H100", "VEN_10DE&DEV_2330", None);
    computer.register(&computer.machine.library("cpu", POCL));
    let report = computer.doctor(&[]);
    let problem = finding(&report, "gpu-without-device");
    assert!(says(problem, "0000:00:06.0") && says(problem, "27.21.14.6192 of 2021-03-11"));
}

#[test]
#[ignore = "needs Wine"]
fn a_missing_delay_loaded_dll_is_named() {
    let computer = with_gpu();
    let script = with(POCL, "fault platforms delay-load");
    computer.register(&computer.machine.library("intelocl64", &script));
    let report = computer.doctor(&[]);
    let crash = finding(&report, "driver-crashed");
    assert_eq!(json!([crash["cause"], crash["basis"]]), json!(["file-missing", "observed"]));
    assert!(says(crash, "needs task_executor64.dll"), "{crash:#}");
}

#[test]
#[ignore = "needs Wine"]
fn a_crashing_driver_of_a_gpu_that_is_gone_is_recognised() {
    let computer = with_gpu();
    computer.register(&computer.machine.library("amdocl64", &with(ROCM, "fault devices segfault")));
    let report = computer.observe(&computer.program("devices=*:all"));
    let crash = finding(&report, "driver-crashed");
    assert_eq!(crash["cause"], "hardware-absent");
    assert!(says(crash, "STATUS_ACCESS_VIOLATION in amdocl64.dll"), "{crash:#}");
    assert!(crash["command"].as_str().unwrap().starts_with("reg "), "{crash:#}");
}

#[test]
#[ignore = "needs Wine"]
fn a_driver_that_crashes_on_a_programs_kernel_is_named() {
    let computer = with_gpu();
    let script =
        with(POCL, &format!("{}\nfault build segfault source=blur", text(0x902, "OpenCLOn12")));
    computer.register(&computer.machine.library("OpenCLOn12", &script));
    let report = computer.observe(&computer.program("devices=*:cpu open=0 build"));
    let findings = report["findings"].to_string();
    assert!(findings.contains("clBuildProgram") && findings.contains("OpenCLOn12"), "{findings}");
}

#[test]
#[ignore = "needs Wine"]
fn a_launcher_that_clears_the_drivers_variable_is_found_out() {
    let mut computer = Computer::new();
    let driver = computer.machine.library("cpu", POCL);
    computer.machine.environment.insert("OCL_ICD_FILENAMES".into(), driver);
    let script = "@set OCL_ICD_FILENAMES=\r\n@apps\\app.exe \"loader=%~dp0System32\\OpenCL.dll\" devices=*:all sleep=2000\r\n";
    let report = computer.observe(&[computer.machine.write("start.bat", script)]);
    let variables = &report["findings"][0]["variables"];
    assert_eq!(*variables, json!(["OCL_ICD_FILENAMES"]), "{:#}", report["findings"]);
}

#[test]
#[ignore = "needs Wine"]
fn intels_driver_needs_its_threading_library() {
    let (computer, driver) = (Computer::new(), intels_driver());
    let library = driver.replace("intelocl64.dll", "tbb12.dll");
    let _ = std::fs::remove_file(&library);
    computer.register(&driver);
    let report = computer.doctor(&[]);
    let problem = &report["findings"][0];
    assert!(problem["cause"] == "file-missing" && says(problem, "Cannot load TBB"), "{problem:#}");

    std::fs::copy(std::env::var("INTEL_TBB").unwrap(), &library).unwrap();
    let report = computer.doctor(&[]);
    assert_eq!(problems(&report), [""; 0], "{:#}", report["findings"]);
    assert_eq!(report["platforms"][0]["devices"][0]["kernel"]["passed"], true);
}
