//! Tests of `clprobe require`, and of the conditions that it shares with `--where`.
//!
//! `require` prints the ids of the usable devices that meet its conditions. If there is none it
//! exits with 1, or with 3 if a fault or a missing driver may be the reason. A condition that makes
//! no sense gives the exit code 2.

use crate::support::Machine;
use crate::support::scripts::*;

#[test]
fn conditions_choose_the_right_devices() {
    let machine = Machine::with(&[POCL, H100, CLOVER]);
    let saved = machine.save("r.json", &["--json"]);
    for (condition, ids) in [
        ("kind=GPU", "1:0"),
        ("kind=gpu,software", "1:0 2:0"),
        ("not:kind=gpu", "0:0 2:0"),
        ("type!=cpu", "1:0"),
        ("CL_DEVICE_TYPE=CL_DEVICE_TYPE_GPU", "1:0"),
        ("global_mem_size>=85GB", "1:0"),
        ("global_mem_size >= 80GiB", ""),
        ("global_mem_size=85017493504", "1:0"),
        ("max_clock_frequency=1980MHz", "1:0"),
        ("vendor_id=0x10de", "1:0"),
        ("opencl_version>=1.2", "0:0 1:0"),
        ("opencl_version=3", "0:0 1:0"),
        ("driver_version>580.99", "1:0"),
        ("driver_version<10", "0:0"),
        ("numeric_version>=3.0", "0:0 1:0"),
        ("vendor~NVIDIA", "1:0"),
        ("vendor~mesa,nvidia", "1:0 2:0"),
        ("vendor~Other, Corporation", ""),
        ("pci_address=00:06.0", "1:0"),
        ("name=nvidia h100 80gb hbm3", "1:0"),
        ("platform.name=clover", "2:0"),
        ("CL_PLATFORM_NAME~cuda", "1:0"),
        ("CL_KHR_PCI_BUS_INFO", "1:0"),
        ("extensions=cl_khr_pci_bus_info", "1:0"),
        ("__opencl_c_int64", "0:0 1:0"),
        ("error_correction_support", "1:0"),
        ("warp_size_nv!=1", "1:0"),
        ("not:warp_size_nv>0", "0:0 2:0"),
    ] {
        let outcome =
            machine.run(&["require", condition, "--from", &saved]).exits(i32::from(ids.is_empty()));
        assert_eq!(outcome.stdout.trim().replace('\n', " "), ids, "{condition}");
    }
}

#[test]
fn a_wrong_condition_is_refused_with_its_cause() {
    for (condition, cause) in [
        ("global_mem_sise>1", "global_mem_size>1"),
        ("CL_DEVICE_IMAGE_SUPORT", "`image_support`"),
        ("global_mem_size", "the shell takes a < or a >"),
        ("global_mem_size>lots", "a size"),
        ("kind=graphics", "one of gpu"),
        ("local_mem_type=fast", "none, local, global"),
        ("name=", "no value"),
    ] {
        Machine::bare().run(&["require", condition]).exits(2).warns(cause);
    }
}

#[test]
fn best_and_count_and_the_reason_for_failing() {
    // A GPU that shares the host's memory, and has a terabyte of it.
    let integrated = with(&another_h100(), "0x1035 01000000\n0x101F 0000000000010000");
    let machine = Machine::with(&[CLOVER, POCL, &integrated, H100]);
    for (condition, best) in
        [("available", "3:0\n"), ("host_unified_memory", "2:0\n"), ("kind!=gpu", "1:0\n")]
    {
        assert_eq!(machine.run(&["require", "--best", condition]).exits(0).stdout, best);
    }
    assert_eq!(machine.report(&["require", "--best"])["platforms"][0]["index"], 3);
    machine.run(&["require", "kind=gpu", "--count", "2"]).exits(0);
    assert_eq!(machine.run(&["require", "kind=gpu", "--count", "3"]).exits(1).stdout, "");
    machine.run(&["require", "global_mem_size>2TB"]).exits(1).warns(
        "3:0 (NVIDIA H100 80GB HBM3) does not meet global_mem_size>2TB: its global_mem_size is 85017493504",
    );
}

#[test]
fn only_what_applications_reach_counts() {
    let machine = Machine::with(&[&with(POCL, "fault platforms abort"), H100]);
    machine.run(&["require", "kind=gpu"]).exits(3).warns("applications cannot reach it");
    machine.run(&["require", "kind=gpu", "--isolate"]).exits(0);
}

#[test]
fn extensions_that_are_not_known_are_neither_had_nor_lacked() {
    let machine = Machine::with(&[&with(H100, "0x1030 !-5")]);
    for condition in ["cl_khr_fp64", "not:cl_khr_fp64"] {
        machine.run(&["require", condition]).exits(1).warns("the report does not say");
    }
}

#[test]
fn conditions_test_real_values_and_redaction_hides_them() {
    let machine = Machine::with(&[H100]);
    let uuid = machine.run(&["--fields", "uuid"]).stdout.trim().to_owned();
    let outcome = machine
        .run(&["require", "--redact", &format!("uuid={uuid}"), "kind=cpu"])
        .exits(1)
        .warns("does not meet kind=cpu");
    assert!(!outcome.stderr.contains("does not meet uuid"), "{}", outcome.stderr);
    let outcome = machine
        .run(&["require", "--redact", &format!("uuid!={uuid}")])
        .exits(1)
        .warns("does not meet uuid!=");
    assert!(!outcome.stderr.contains(&uuid), "{}", outcome.stderr);
}

#[test]
fn the_best_device_is_not_saved_as_the_whole_machine() {
    let machine = Machine::with(&[POCL, H100]);
    assert_eq!(machine.report(&["require", "--best"])["selection"]["devices"][0], "1:0");
    let saved = machine.save("best.json", &["require", "--best", "--json"]);
    machine.run(&["diff", &saved]).exits(0).prints("No differences.");
}

#[test]
fn every_command_warns_of_a_device_that_is_not_there() {
    let machine = Machine::with(&[POCL]);
    let saved = machine.save("r.json", &["--json"]);
    for command in
        [&["-s"][..], &["doctor"], &["report"], &["test"], &["require"], &["diff", &saved]]
    {
        machine
            .run(&[command, &["-d", "0", "-d", "7"]].concat())
            .exits(0)
            .warns("matches --device 7");
    }
}

#[test]
fn a_query_that_failed_satisfies_no_condition_negated_or_not() {
    let machine = Machine::with(&[&with(H100, "0x102C !-5\n0x1000 !-5")]);
    for condition in ["vendor~amd", "not:vendor~amd", "vendor!=amd", "not:kind=cpu"] {
        machine.run(&["require", condition]).exits(1).warns("failed: CL_OUT_OF_RESOURCES");
    }
}

#[test]
fn a_maker_is_known_whatever_the_driver_calls_it() {
    let intels_driver_on_amd = with(INTEL_CPU, &text(0x102B, "AMD Ryzen 7"));
    let machine = Machine::with(&[ROCM, ARC, H100, MALI, &intels_driver_on_amd, CLOVER]);
    let makers = machine.run(&["--fields", "maker"]).exits(0).stdout;
    assert_eq!(makers, "amd\nintel\nnvidia\narm\namd\n\n");
    assert_eq!(machine.run(&["require", "vendor~amd"]).exits(0).stdout, "0:0\n");
}

#[test]
fn one_gpu_under_two_drivers_counts_once_and_its_makers_driver_is_preferred() {
    let more_memory = "0x101F 0000000000010000";
    let layered = platform_only(H100, &text(0x903, "Microsoft")) + &device_of(H100) + more_memory;
    let machine = Machine::with(&[&layered, H100]);
    assert_eq!(
        machine.run(&["--fields", "id,usable,same_as"]).stdout,
        "0:0\ttrue\t1:0\n1:0\ttrue\t\n"
    );
    assert_eq!(machine.run(&["require", "--best"]).stdout, "1:0\n");
    assert_eq!(machine.run(&["require", "not:same_as"]).stdout, "1:0\n");
    machine.run(&["require", "--count", "2"]).exits(1).warns("is the same hardware as 1:0");

    let unavailable = with(H100, "0x1027 00000000");
    let report = Machine::with(&[&layered, &unavailable]).report(&[]);
    let second = &report["platforms"][1]["devices"][0];
    assert_eq!((&second["usable"], &second["same_as"]), (&false.into(), &"0:0".into()));
}

#[test]
fn a_broken_runner_is_told_from_one_that_lacks_the_device() {
    Machine::with(&[POCL]).run(&["require", "kind=gpu"]).exits(1);
    Machine::new().run(&["require"]).exits(3).warns("[no-drivers]");
    let unavailable = Machine::with(&[&with(H100, "0x1027 00000000")]);
    unavailable.run(&["require"]).exits(3).warns("[device-unusable]");

    #[cfg(unix)]
    {
        let hidden = Machine::with(&[POCL]).set("OCL_ICD_VENDORS", "/nowhere");
        hidden.run(&["require"]).exits(3).warns("[environment-hides-devices]");
    }
    let scheduled = Machine::with(&[&with(H100, "fault devices error -1 if=CUDA_VISIBLE_DEVICES")]);
    scheduled
        .set("CUDA_VISIBLE_DEVICES", "-1")
        .run(&["require"])
        .exits(1)
        .warns("CUDA_VISIBLE_DEVICES");
}

#[test]
fn a_device_whose_compiler_is_broken_is_not_the_best() {
    let machine = Machine::with(&[&with(H100, "fault build error -11"), POCL]);
    assert_eq!(machine.run(&["require", "--best", "--working"]).exits(0).stdout, "1:0\n");
    machine.run(&["require", "--working", "kind=gpu"]).exits(3).warns("[kernel-build-failed]");
    let saved = machine.save("doctor.json", &["doctor", "--json"]);
    assert_eq!(machine.run(&["require", "--best", "--from", &saved]).stdout, "1:0\n");
}
