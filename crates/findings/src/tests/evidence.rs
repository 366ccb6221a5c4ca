//! Tests of the causes that are inferred from a driver's output, and from the files that the driver
//! could not open.

use super::*;

/// A machine whose driver crashes after printing `words`.
fn crashing(driver: &str, words: &str) -> Machine {
    let fault = json!({ "kind": "crashed", "call": "clGetPlatformIDs", "output": words });
    Machine::new()
        .driver(driver)
        .with("drivers.0.status", json!("crashed"))
        .with("drivers.0.faults", json!([fault]))
}

/// A machine whose driver fails to build the test kernel, with this build log.
fn failing_to_build(driver: &str, log: &str) -> Machine {
    let machine = Machine::new()
        .driver(driver)
        .device("cpu", json!({ "kernel": failed("build", "CL_BUILD_PROGRAM_FAILURE") }));
    machine.with("platforms.0.devices.0.kernel.build_log", json!(log))
}

/// A machine with an AMD GPU that has no device, and whose driver's trace shows this failed file.
fn failing_to_open(path: &str, error: &str) -> Machine {
    Machine::radeon_under_rocm(0x73BF)
        .traced(json!({ "failed_files": [{ "path": path, "error": error }] }))
}

#[test]
fn crash_output_is_matched_against_that_drivers_own_messages() {
    let abort = "Abort was called at 9 line in file:\nsource/gmm_helper/a.cpp";
    crashing("igdrcl", abort).has_cause("library-mismatch", Basis::Likely);
    crashing("pocl", abort).has_unknown_cause();
    crashing("pocl", "Option 'x' registered more than once!")
        .has_cause("llvm-clash", Basis::Likely);
}

#[test]
fn a_limit_on_memory_is_the_cause_when_the_driver_has_run_out() {
    let limited = |machine: Machine| machine.with("host.limits.address_space", json!(1 << 28));
    let thrown = "terminate called after throwing an instance of 'std::bad_alloc'";
    limited(crashing("pocl", thrown)).has_cause("resource-limit", Basis::Observed);
    crashing("pocl", thrown).has_unknown_cause();

    let unloaded = Machine::new()
        .driver("pocl")
        .with("drivers.0.status", json!("load_failed"))
        .with("drivers.0.problem", json!("dependency_missing"))
        .with("drivers.0.error", json!("libLLVM.so: failed to map segment from shared object"));
    limited(unloaded.clone()).has_cause("resource-limit", Basis::Observed);
    let raised =
        json!({ "change": { "limits": { "address_space": null } }, "outcome": "no_effect" });
    limited(unloaded.clone())
        .with("trials", raised)
        .has_cause("driver-dependency-missing", Basis::Observed);

    // Raising another limit in vain says nothing about the limit on memory.
    let other = json!({ "change": { "limits": { "open_files": 1024 } }, "outcome": "no_effect" });
    limited(unloaded).with("trials", other).has_cause("resource-limit", Basis::Observed);
}

#[test]
fn output_is_matched_before_it_is_shortened() {
    let log =
        format!("{}error: unknown target CPU 'generic'", "error: one\nand more\n".repeat(100));
    let problem = failing_to_build("pocl", &log).has_cause("cpu-too-new", Basis::Likely);
    assert!(!problem.message.contains("generic"));
}

#[test]
fn a_file_that_a_build_log_calls_missing_is_named() {
    for (log, file) in [
        ("input.cl:1:10: fatal error: 'opencl-c.h' file not found", "opencl-c.h"),
        ("ld: cannot find -lgcc_s\nFinal linking of kernel probe failed.", "-lgcc_s"),
        ("cannot open file '/usr/lib/clc/gfx1031.bc': No such file or directory", "gfx1031.bc"),
    ] {
        let problem = failing_to_build("pocl", log).has_cause("file-missing", Basis::Observed);
        assert!(problem.message.contains(&format!("needs {file},")), "{problem:#?}");
    }
    failing_to_build("pocl", "ld: no space left\nFinal linking of kernel probe failed.")
        .has_unknown_cause();
}

#[test]
fn a_missing_library_is_only_a_suspect_until_the_driver_names_it() {
    let machine = failing_to_open("/lib/libamd_comgr.so.2", "missing");
    machine.has_cause("file-missing", Basis::Likely);
    let needed = machine
        .with("trials.0.log", json!(["cannot load libamd_comgr.so.2"]))
        .has_cause("file-missing", Basis::Observed);
    assert_eq!(needed.id, "driver-dependency-missing");
    failing_to_open("/lib/libnew.so.1", "missing").has_cause("file-missing", Basis::Likely);
    failing_to_open("/lib/libhsa-amd-aqlprofile64.so", "missing").has_unknown_cause();
}

#[test]
fn a_file_that_is_closed_to_the_driver_is_a_likely_cause() {
    for error in ["denied", "read_only", "not_executable", "no_space"] {
        failing_to_open("/var/lib/a/b", error).has_cause("file-inaccessible", Basis::Likely);
    }
    failing_to_open("/sys/kernel/debug/a", "denied").has_unknown_cause();
}

#[test]
fn a_library_in_another_folder_leads_to_a_trial_with_that_folder() {
    let machine = failing_to_open("/lib/libamd_comgr.so.2", "missing")
        .with("trials.0.failed_files.0.elsewhere", json!("/opt/rocm/lib/libamd_comgr.so.2"));
    let Some(NextExperiment::Try { change, .. }) = machine.next_experiment() else { panic!() };
    assert_eq!(change.steps(), [Step::AddFolder("/opt/rocm/lib".into())]);
}

#[test]
fn microsofts_pack_is_named_when_it_crashes() {
    let problem = crashing("OpenCLOn12", "")
        .with("drivers.0.source_type", json!("package"))
        .has_unknown_cause();
    assert!(problem.fix.contains("Compatibility Pack") && problem.command.is_none());
}

#[test]
fn the_fix_for_a_tool_in_another_bin_folder_is_to_add_that_to_path() {
    let file = json!({ "path": "/opt/bin/ld", "error": "missing", "elsewhere": "/usr/bin/ld" });
    let machine = failing_to_build("pocl", "").traced(json!({ "failed_files": [file] }));
    assert_eq!(machine.has_cause("file-missing", Basis::Likely).fix, "Add /usr/bin to PATH.");
}

#[test]
fn a_limit_on_memory_is_suspected_before_a_clash_of_two_drivers() {
    let conflict = json!({ "symptom": "kernel_fails", "with": 1 });
    let machine = failing_to_build("pocl", "").driver("other").with("drivers.0.conflict", conflict);
    machine.has_cause("driver-conflict", Basis::Observed);
    let limited = machine.with("host.limits.address_space", json!(1 << 28));
    limited.has_cause("resource-limit", Basis::Likely);
}

#[test]
fn a_link_is_advised_only_for_the_very_file_that_the_driver_names() {
    let with = |log: &str, elsewhere: &str| {
        let file = json!({ "path": "/opt/a/base.h", "error": "missing", "elsewhere": elsewhere });
        failing_to_build("pocl", log).traced(json!({ "failed_files": [file] }))
    };
    let log = "'base.h' file not found";
    let named = with(log, "/usr/b/base.h").has_cause("file-missing", Basis::Observed);
    assert!(named.fix.starts_with("Make /opt/a/base.h a link to /usr/b/base.h"), "{named:#?}");
    let suspected = with("", "/usr/b/base.h").has_cause("file-missing", Basis::Likely);
    let other_release = with(log, "/usr/b/base-2.h").has_cause("file-missing", Basis::Observed);
    assert!(!suspected.fix.contains("link") && !other_release.fix.contains("link"));
}

#[test]
fn a_file_is_observed_to_be_missing_if_the_output_names_it_in_any_way() {
    failing_to_build("pocl", "'base.h' file not found").has_cause("file-missing", Basis::Observed);
    let without_linker = |log| {
        let file = json!({ "path": "/opt/bin/ld", "error": "missing" });
        failing_to_build("pocl", log).traced(json!({ "failed_files": [file] }))
    };
    without_linker(r#"Executable "ld" doesn't exist!"#).has_cause("file-missing", Basis::Observed);
    without_linker("The build failed").has_cause("file-missing", Basis::Likely);
}

#[test]
fn a_full_temporary_folder_is_a_likely_cause() {
    let folder = json!({ "variable": "TMPDIR", "path": "/scratch", "error": "no_space" });
    let machine = failing_to_build("pocl", "").with("host.unusable_folders", json!([folder]));
    let problem = machine.has_cause("folder-unusable", Basis::Likely);
    assert!(problem.message.contains("/scratch") && problem.command.unwrap().contains("TMPDIR"));
}
