//! Tests that a finding claims only what its trials (the recorded experiments) have shown, and
//! tests of the findings about an observed program.

use super::*;

/// A variable that hides GPUs from AMD's driver.
const HIDING: &str = "ROCR_VISIBLE_DEVICES";

/// A Radeon that a variable may be hiding, after a trial without that variable.
fn after_unsetting(outcome: &str, appeared: Value) -> Machine {
    let trial = json!({ "change": { "unset": [HIDING] }, "aim": { "driver": 0 }, "outcome": outcome, "appeared": appeared });
    Machine::radeon_under_rocm(0x73BF)
        .with(&format!("host.environment.{HIDING}"), json!("7"))
        .with("trials", trial)
}

/// A trial's `appeared` list: one Radeon, with this run of the test kernel.
fn radeon(kernel: Value) -> Value {
    json!([{ "name": "Radeon", "kind": "gpu", "maker": "amd", "driver": 0, "kernel": kernel }])
}

#[test]
fn a_fix_is_verified_only_if_the_test_kernel_then_reaches_the_hardware() {
    for (kernel, is_verified) in [
        (json!({ "goal": "run", "passed": true }), true),
        (failed("check", "wrong_result"), true),
        (failed("build", "CL_BUILD_PROGRAM_FAILURE"), false),
        (failed("run", "crashed"), false),
    ] {
        let problem = after_unsetting("worked", radeon(kernel))
            .has_cause("environment-variable", Basis::Tried);
        assert_eq!(
            (problem.verified, problem.command),
            (is_verified, Some(format!("unset {HIDING}")))
        );
    }
}

#[test]
fn a_change_without_effect_is_ruled_out_and_not_offered() {
    let problem = after_unsetting("no_effect", json!([])).has_unknown_cause();
    assert_eq!(paragraph(&problem, Label::RuledOut), format!("Unset {HIDING}."));
    assert!(!problem.fix.contains(HIDING) && problem.command.is_none());
}

#[test]
fn a_search_that_had_nothing_to_remove_rules_nothing_out() {
    let ruled_out = |left_out: usize| {
        let search = json!({ "purpose": "search", "change": { "left_out": left_out }, "aim": { "driver": 0 }, "outcome": "no_effect" });
        let machine = after_unsetting("no_effect", json!([])).with("trials", search);
        paragraph(&machine.has_unknown_cause(), Label::RuledOut).to_owned()
    };
    assert!(ruled_out(9).ends_with("variables and library folders (9 were tried)."));
    assert_eq!(ruled_out(0), format!("Unset {HIDING}."));
}

#[test]
fn a_trial_without_an_answer_proves_nothing() {
    let problem =
        after_unsetting("no_answer", json!([])).has_cause("environment-variable", Basis::Likely);
    assert!(!problem.verified && problem.command.is_some());

    let search = json!({ "purpose": "search", "change": { "left_out": 9 }, "aim": { "driver": 0 }, "outcome": "no_answer" });
    let problem = Machine::radeon_under_rocm(0x73BF).with("trials", search).has_unknown_cause();
    assert_eq!(paragraph(&problem, Label::RuledOut), "");
}

#[test]
fn a_fault_that_comes_and_goes_blames_nothing_and_ends_the_search() {
    let machine = after_unsetting("intermittent", json!([]));
    assert_eq!(machine.has_cause("intermittent", Basis::Observed).variables, [""; 0]);
    assert!(machine.next_experiment().is_none());
}

#[test]
fn another_driver_that_serves_the_gpu_is_a_workaround_and_no_cause() {
    let appeared = json!([{ "name": "Radeon", "kind": "gpu", "maker": "amd", "driver": 1 }]);
    let trial = json!({ "change": { "set": { "RUSTICL_ENABLE": "radeonsi" } }, "aim": {}, "outcome": "worked", "appeared": appeared });
    let machine = Machine::radeon_under_rocm(0x7550)
        .driver("rusticl")
        .traced(json!({ "log": ["unrecognized id"] }));
    let problem = machine.with("trials", trial).has_cause("gpu-too-new", Basis::Observed);
    assert_eq!(
        (problem.command.as_deref(), problem.verified),
        (Some("export RUSTICL_ENABLE=radeonsi"), true)
    );
}

#[test]
fn a_program_that_failed_is_a_problem_though_every_device_is_sound() {
    let machine = Machine::new()
        .driver("pocl")
        .device("cpu", json!({ "extensions": [] }))
        .driver("MesaOpenCL");
    let ending = |key: &str, value| {
        machine.clone().with(
            "application",
            json!({ "program": "a", "view": {}, "environment": {}, key: value }),
        )
    };
    assert_eq!(ending("exit_code", json!(0)).problems().len(), 0);
    for failed in [ending("exit_code", json!(3)), ending("signal", json!("SIGSEGV"))] {
        let problem = failed.has_unknown_cause();
        assert_eq!(problem.id, "application-failed");
        assert!(
            problem.message.contains("double precision")
                && problem.message.contains("MesaOpenCL has no device")
        );
    }
}

/// A healthy machine with a CPU device, and an observed program whose JSON is `keys`.
fn beside_a_program(keys: Value) -> Machine {
    Machine::new().driver("pocl").device("cpu", json!({})).with("application", keys)
}

#[test]
fn a_failure_before_any_driver_was_loaded_points_to_the_programs_output() {
    for loader in [json!(null), json!("/opt/libOpenCL.so.1")] {
        let machine = beside_a_program(json!({ "program": "a", "loader": loader, "exit_code": 1 }));
        assert!(machine.has_unknown_cause().fix.starts_with("a ended with exit code 1."));
    }
}

#[test]
fn a_service_that_has_not_loaded_opencl_is_told_of_a_variable_that_it_lacks() {
    let machine = beside_a_program(json!({ "program": "a", "environment": {} }))
        .with("host.environment.RUSTICL_ENABLE", json!("iris"));
    assert!(machine.has_unknown_cause().message.contains("For it, RUSTICL_ENABLE is not set;"));
}

#[test]
fn a_program_with_its_own_opencl_needs_none_installed_unless_there_is_a_gpu() {
    let view = json!({ "devices": [{ "name": "CPU" }], "adds": [{ "name": "CPU" }] });
    let machine = Machine::new().with("loader.status", json!("not_found")).with(
        "application",
        json!({ "program": "a", "exit_code": 0, "environment": {}, "view": view }),
    );
    assert_eq!(machine.problems().len(), 0);
    assert_eq!(machine.gpu(0x1002, 0x73BF, Some("amdgpu")).problem().id, "loader-missing");
}

#[test]
fn a_device_that_a_program_would_get_twice_is_not_called_new() {
    let is_called_new = |second: &str| {
        let devices = json!([{ "name": "CPU" }, { "name": second }]);
        let view = json!({ "devices": devices, "adds": [{ "name": second }] });
        let machine = beside_a_program(json!({ "program": "a", "environment": {}, "view": view }));
        let findings = assess(machine.report()).findings.clone();
        let note = findings.iter().find(|finding| finding.id == "application-sees-more").unwrap();
        note.message.contains("that the system's loader does not give")
    };
    assert_eq!([is_called_new("CPU"), is_called_new("GPU")], [false, true]);
}

#[test]
fn a_missing_gpu_is_no_problem_if_the_program_gets_it_and_succeeds() {
    let problems = |exit_code: i32| {
        let gpu = json!([{ "name": "Iris", "kind": "gpu", "driver": 0 }]);
        let view = json!({ "devices": gpu, "adds": gpu });
        let program =
            json!({ "program": "a", "exit_code": exit_code, "environment": {}, "view": view });
        Machine::intel(0x9A49).with("application", program).problems().len()
    };
    assert_eq!([problems(0), problems(1)], [0, 1]);
}

#[test]
fn a_crash_behind_a_wrapper_is_named_even_after_ctrl_c() {
    let machine = beside_a_program(json!({
        "program": "sh", "process": "a", "exit_code": 0, "process_exit_code": 139,
        "was_interrupted": true, "environment": {}, "view": {},
    }));
    assert!(machine.problem().message.starts_with("a was ended by SIGSEGV"));
}

#[test]
fn a_programs_difference_is_a_tried_cause_only_if_undoing_it_worked() {
    let basis = |causes: Value, outcome: &str| {
        let view = json!({ "loader": "/app/libOpenCL.so.1", "lacks": [{ "id": "0:0" }], "causes": causes, "outcome": outcome });
        let machine = Machine::new().driver("pocl").device("cpu", json!({}));
        machine.with("application", json!({ "program": "app", "view": view })).problem().basis
    };
    let loader = || json!([{ "kind": "loader" }]);
    assert_eq!(basis(loader(), "worked"), Some(Basis::Tried));
    assert_eq!(basis(loader(), "no_answer"), Some(Basis::Likely));
    assert_eq!(basis(json!([]), "worked"), None);
}

#[test]
fn only_a_variable_that_is_made_for_choosing_gpus_is_a_mere_note() {
    let is_problem = |variable: &str| {
        let appeared = radeon(json!({ "goal": "run", "passed": true }));
        let trial = json!({ "change": { "unset": [variable] }, "aim": { "driver": 0 }, "outcome": "worked", "appeared": appeared });
        let one_of_two = Machine::radeon_under_rocm(0x73BF)
            .gpu(0x1002, 0x73BF, Some("amdgpu"))
            .with("host.gpus.1.pci_address", json!("0000:04:00.0"))
            .device("gpu", json!({ "pci_address": ADDRESS, "vendor_id": 0x1002 }));
        !one_of_two.with("trials", trial).problems().is_empty()
    };
    assert_eq!([is_problem(HIDING), is_problem("ACME_MODE")], [false, true]);
}
