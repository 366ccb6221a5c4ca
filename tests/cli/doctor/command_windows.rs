//! Tests of `doctor -- COMMAND` and `doctor --pid` on Windows, where a program's loader and drivers
//! depend on the DLLs beside it and on whether it has 32 or 64 bits.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::scripts::*;
use crate::support::{Machine, finding, problems, says};

const SEES_LESS: &str = "application-sees-less";

/// Copies Windows's `hostname.exe` to the machine as `app/app.exe`, and returns its path. The
/// `folder` `System32` gives the native program, and `SysWOW64` the 32-bit one.
fn program_from(machine: &Machine, folder: &str) -> String {
    let windows = std::env::var("SystemRoot").unwrap();
    machine
        .write("app/app.exe", std::fs::read(format!(r"{windows}\{folder}\hostname.exe")).unwrap())
}

#[test]
fn a_dll_beside_the_program_takes_the_place_of_the_systems() {
    let machine = Machine::with(&[H100]);
    let program = program_from(&machine, "System32");
    let report = machine.run(&["doctor", "--json", "--", &program]).exits(0).report();
    assert_eq!(
        (problems(&report), &report["application"]["loader"]),
        (vec!["application-loads-no-opencl"], &machine.loader().into())
    );

    // Moving the DLL away is a cure only if the program then loses no device.
    for (script, is_cure) in [(platform_only(POCL, "whole"), true), (with(POCL, "whole"), false)] {
        let own = machine.library_at("app/OpenCL.dll", &script);
        let report = machine.run(&["doctor", "--json", "--", &program]).exits(1).report();
        let found = finding(&report, SEES_LESS);
        assert!(says(found, &own), "{found:#}");
        assert_eq!(
            [says(found, "Move-Item"), found["verified"] == true],
            [is_cure; 2],
            "{found:#}"
        );
        std::fs::remove_file(own).unwrap();
    }
}

#[cfg(target_pointer_width = "64")]
#[test]
fn a_32_bit_program_gets_the_drivers_of_its_own_bitness() {
    let machine = Machine::new();
    machine.install("nvopencl64", H100);
    let program = program_from(&machine, "SysWOW64");
    let observe = || machine.run(&["doctor", "--json", "--", &program]).report();
    assert!(says(finding(&observe(), "application-loads-no-opencl"), "built for x86"));

    machine.write("SysWOW64/OpenCL.dll", "");
    assert!(says(finding(&observe(), SEES_LESS), "32-bit"));

    let vendors = machine.key(r"SOFTWARE\WOW6432Node\Khronos\OpenCL\Vendors");
    vendors.set_u32(machine.path("drivers/nvopencl32.dll"), 0).unwrap();
    assert_eq!(problems(&observe()), ["application-not-observed"]);
}

#[test]
fn a_running_process_is_judged_by_its_dlls() {
    let machine =
        Machine::with(&[&with(POCL, "fault devices print if=STAY\nfault 0x102B hang if=STAY")]);
    let mut command = machine.command(&["--driver-output"]);
    let mut child = command.env("STAY", "1").stderr(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(child.stderr.take().unwrap());
    printed.fill_buf().unwrap();
    let observe = || machine.run(&["doctor", "--json", "--pid", &child.id().to_string()]);
    let before = observe();
    machine.install("later", H100);
    let after = observe();
    child.kill().and_then(|()| child.wait()).unwrap();

    assert_eq!(before.exits(0).report()["application"]["loader"], machine.loader());
    assert!(says(finding(&after.report(), SEES_LESS), "NVIDIA"));
}

#[test]
fn a_variable_that_a_launcher_clears_is_found() {
    let machine = Machine::new();
    let driver = machine.library("only", H100);
    let machine = machine.set("OCL_ICD_FILENAMES", &driver);
    let client = crate::support::client();
    machine.write(
        "go.bat",
        format!("@set OCL_ICD_FILENAMES=\r\n@\"{client}\" devices=*:all check\r\n"),
    );
    let report = machine.doctor_and_reopen(&["--", "go.bat"]);
    assert_eq!(finding(&report, SEES_LESS)["variables"], serde_json::json!(["OCL_ICD_FILENAMES"]));
}

#[test]
fn there_is_no_tracer() {
    Machine::new().run(&["doctor", "--trace", "--", "cmd"]).exits(2).warns("only Linux");
}
