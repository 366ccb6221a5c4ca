//! Tests with real loaders, and with real drivers that need no GPU: PoCL, Mesa's Rusticl and
//! Clover, Oclgrind and Intel's CPU driver. They check what the fake driver cannot, such as that
//! kernels really compute and that fixes really work.

use serde_json::{Value, json};

use super::{path_from_ci, with_ocl_icd, with_real_drivers};
use crate::support::scripts::*;
use crate::support::{Outcome, finding, problems};
use crate::test::full::checks_with_status;

/// Calls each named getter of an `opencl3` device. Gives pairs of the name and the value, which is
/// `None` if the getter failed.
macro_rules! getters {
    ($device:expr, $($key:ident)*) => {
        [$((stringify!($key), $device.$key().ok().map(|value| json!(value)))),*]
    };
}

/// A loader reads its variables only once, so each driver needs a process of its own. This test
/// therefore runs itself again for each driver. `CLPROBE_ROOT` is set only in those inner runs.
#[test]
#[ignore = "needs PoCL, Rusticl and Intel's CPU runtime"]
fn values_agree_with_opencl3() {
    if std::env::var_os("CLPROBE_ROOT").is_none() {
        for driver in ["pocl", "rusticl", "intel-cpu"] {
            let arguments = ["--ignored", "--exact", "real::drivers::values_agree_with_opencl3"];
            Outcome::of(
                with_real_drivers(&[driver])
                    .program(std::env::current_exe().unwrap())
                    .args(arguments),
            )
            .exits(0)
            .prints("1 passed");
        }
        return;
    }
    let report =
        Outcome::of(std::process::Command::new(env!("CARGO_BIN_EXE_clprobe")).arg("--json"))
            .report();
    let ours = &report["platforms"][0]["devices"][0];
    let device = opencl3::device::Device::new(
        opencl3::device::get_all_devices(opencl3::device::CL_DEVICE_TYPE_ALL).unwrap()[0],
    );
    let theirs = getters!(device,
        name vendor vendor_id version driver_version profile opencl_c_version available compiler_available linker_available
        max_compute_units max_work_item_dimensions max_work_group_size max_work_item_sizes max_clock_frequency address_bits
        max_read_image_args max_write_image_args max_read_write_image_args max_mem_alloc_size image2d_max_width image2d_max_height
        image3d_max_width image3d_max_height image3d_max_depth image_support image_max_buffer_size image_max_array_size
        image_pitch_alignment image_base_address_alignment max_parameter_size mem_base_addr_align min_data_type_align_size
        global_mem_cacheline_size global_mem_cache_size global_mem_size max_constant_buffer_size max_constant_args local_mem_size
        error_correction_support profiling_timer_resolution endian_little host_unified_memory printf_buffer_size
        native_vector_width_char native_vector_width_short native_vector_width_int native_vector_width_long native_vector_width_float
        native_vector_width_double native_vector_width_half partition_max_sub_devices reference_count preferred_interop_user_sync
        max_global_variable_size global_variable_preferred_total_size max_on_device_queues max_on_device_events max_pipe_args
        pipe_max_active_reservations pipe_max_packet_size pipe_support preferred_platform_atomic_alignment
        preferred_global_atomic_alignment preferred_local_atomic_alignment max_num_sub_groups sub_group_independent_forward_progress
        non_uniform_work_group_support preferred_work_group_size_multiple work_group_collective_functions_support
        generic_address_space_support latest_conformance_version_passed);
    for (key, value) in theirs {
        assert_eq!(ours.get(key), value.as_ref(), "{key}");
    }
    assert_eq!(
        ours["extensions"],
        json!(device.extensions().unwrap().split_whitespace().collect::<Vec<_>>())
    );
    let count = |key: &str| ours[key].as_array().unwrap().len() as u32;
    assert_eq!(
        [count("type"), count("single_fp_config")],
        [device.dev_type(), device.single_fp_config()].map(|bits| bits.unwrap().count_ones())
    );
}

#[test]
#[ignore = "needs PoCL, Mesa, Oclgrind and Intel's GPU driver"]
fn debians_drivers_are_healthy_and_compute() {
    let machine = with_real_drivers(&["pocl", "rusticl", "mesa", "oclgrind", "intel"]);
    assert_eq!(problems(&machine.doctor()), [""; 0]);
    machine.run(&["test"]).exits(0).prints("4 of 4 devices passed");
    machine
        .run(&[
            "test",
            "--kernel",
            &machine.write("k.cl", "kernel void k() { TYPE x; }"),
            "--options",
            "-DTYPE=oops",
        ])
        .exits(1)
        .prints("oops");
    let formats = machine.report(&["--image-formats", "--where", "platform.name~portable"]);
    let is_basic = |format: &Value| {
        format["channel_order"] == "rgba"
            && format["data_type"] == "float"
            && format["write"] == true
    };
    assert!(
        formats["platforms"][0]["devices"][0]["image_formats"]
            .as_array()
            .unwrap()
            .iter()
            .any(is_basic)
    );
}

#[test]
#[ignore = "needs PoCL and Mesa"]
fn the_fixes_work_on_real_drivers() {
    for (driver, name, value, id, code) in [
        ("rusticl", "RUSTICL_ENABLE", "1", "rusticl-not-enabled", 3),
        ("pocl", "POCL_CACHE_DIR", "/dev/null/cache", "pocl-cache-unwritable", 3),
        ("pocl", "POCL_DEVICES", "none", "environment-hides-devices", 1),
    ] {
        let mut machine = with_real_drivers(&[driver]).set(name, value);
        machine.run(&["require"]).exits(code);
        let report = machine.doctor();
        machine.apply(finding(&report, id));
        machine.run(&["require"]).exits(0);
    }
}

#[test]
#[ignore = "needs PoCL"]
fn a_cached_kernel_does_not_hide_a_linker_that_has_gone() {
    let machine = with_real_drivers(&["pocl"]);
    let folder = machine.path("bin");
    std::fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink("/usr/bin/ld", machine.path("bin/ld")).unwrap();
    let machine = machine.set("PATH", &folder);
    machine.run(&["test"]).exits(0);
    std::fs::remove_file(machine.path("bin/ld")).unwrap();
    machine.run(&["test"]).exits(1);
}

#[test]
#[ignore = "needs PoCL 3.1 and 7.1, Mesa, Oclgrind and Intel's CPU runtime"]
fn real_conflicts_are_found() {
    for (drivers, symptom) in
        [(&["pocl", "pocl-7"][..], "devices_missing"), (&["mesa", "intel-cpu"], "platform_missing")]
    {
        // Which driver loses depends on the order of loading, which only this variable fixes.
        let machine = with_real_drivers(drivers);
        let libraries = drivers.iter().map(|name| {
            std::fs::read_to_string(format!("{}/{name}.icd", machine.vendors()))
                .unwrap()
                .trim()
                .to_owned()
        });
        let libraries = libraries.collect::<Vec<_>>().join(":");
        let machine =
            machine.set("OCL_ICD_FILENAMES", &libraries).set("OCL_ICD_VENDORS", "/dev/null/");
        let report = machine
            .run(&["doctor", "--json", "--loader", &path_from_ci("NVIDIA_LOADER")])
            .exits(1)
            .report();
        assert_eq!(
            json!([
                report["drivers"][1]["conflict"]["symptom"],
                report["drivers"][1]["conflict"]["with"]
            ]),
            json!([symptom, 0])
        );
    }
    let all = with_real_drivers(&["pocl-7", "oclgrind", "mesa", "rusticl"])
        .run(&["clinfo", "--json"])
        .exits(0)
        .json();
    assert_eq!(all["devices"].as_array().unwrap().len(), 4);
}

#[test]
#[ignore = "needs ocl-icd and NVIDIA's loader"]
fn discovery_follows_each_real_loaders_rules() {
    let nvidia = path_from_ci("NVIDIA_LOADER");
    for (loader, kind) in [(None, "ocl_icd"), (Some(&*nvidia), "old_khronos")] {
        let machine = with_ocl_icd().add_drivers(&[POCL]);
        let (vendors, other) = (machine.vendors(), machine.library("other", H100));
        machine.write("etc/OpenCL/vendors/b.icd", machine.library("b", CLOVER) + "\n\n");
        let options: Vec<_> = loader.iter().flat_map(|path| ["--loader", path]).collect();
        let mut machine = machine.set("OCL_ICD_FILENAMES", &other);
        for value in
            [format!("{vendors}/"), vendors.clone(), format!("{vendors}/a.icd"), other.clone()]
        {
            machine = machine.set("OCL_ICD_VENDORS", &value);
            let report = machine.report(&options);
            // The drivers that clprobe takes to be correctly registered must be exactly those that
            // the loader lists.
            let sound = report["drivers"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|driver| driver["defect"].is_null());
            let mut expected: Vec<_> =
                sound.map(|driver| driver["platforms"][0].as_u64()).collect();
            expected.sort();
            let listed = report["platforms"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|platform| platform["via"] == "loader");
            assert_eq!(
                (&report["loader"]["kind"], expected),
                (&json!(kind), listed.map(|platform| platform["index"].as_u64()).collect()),
                "{value}"
            );
        }
    }
}

#[test]
#[ignore = "needs ocl-icd"]
fn a_pipe_that_stalls_the_loader_is_not_waited_for() {
    let machine = with_ocl_icd().add_drivers(&[POCL]);
    Outcome::of(machine.program("mkfifo").arg("etc/OpenCL/vendors/pipe.icd")).exits(0);
    let report = machine.report(&[]);
    assert_eq!(
        (&report["loader"]["fault"]["timeout"], problems(&report)),
        (&json!(0.5), vec!["icd-file-malformed"])
    );
    assert_eq!(report["platforms"][0]["devices"][0]["kind"], "cpu");
}

#[test]
#[ignore = "needs real drivers"]
fn sound_drivers_pass_the_check_of_each_feature_that_they_claim() {
    for (driver, skipped) in [
        ("intel-cpu", &[][..]),
        ("pocl-7", &["half"]),
        ("oclgrind", &["half", "sub_groups", "svm"]),
    ] {
        // Without the loader, each call goes through its slot of the dispatch table.
        let outcome =
            with_real_drivers(&[driver]).run(&["test", "--full", "--json", "--isolate"]).exits(0);
        assert_eq!(
            checks_with_status("skipped", &outcome.json()["devices"][0]),
            skipped,
            "{driver}"
        );
    }
}

#[test]
#[ignore = "needs real drivers"]
fn llvmpipe_ends_a_long_loop_early() {
    let outcome = with_real_drivers(&["rusticl"]).run(&["test", "--full", "--json"]).exits(1);
    assert_eq!(checks_with_status("failed", &outcome.json()["devices"][0]), ["long_loop"]);
    outcome.warns("a loop of 100000 steps ended after 65535");
}

#[test]
#[ignore = "needs PoCL"]
fn a_folder_that_hides_a_good_library_is_named() {
    let pocl = std::fs::read_to_string("/etc/OpenCL/vendors/pocl.icd").unwrap();
    for (library, id) in
        [("libhwloc.so.15", "driver-dependency-missing"), (pocl.trim(), "driver-not-an-icd")]
    {
        let mut machine = with_real_drivers(&["pocl"]);
        machine.environment.retain(|name, _| name == "OCL_ICD_VENDORS");
        machine.write(&format!("old/{library}"), "no library");
        let (good, bad) = (machine.path("etc"), machine.path("old"));
        let machine = machine.set("LD_LIBRARY_PATH", &format!("{good}:{bad}"));
        let report = crate::doctor::trials::assert_verified_fix_cures(machine, id);
        let finding = finding(&report, id);
        assert_eq!(finding["cause"], "library-path");
        assert_eq!(finding["command"], format!("export LD_LIBRARY_PATH='{good}'"));
    }
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn every_check_fails_when_its_feature_is_broken() {
    // An edit that breaks each check's kernel. `tests/layer/lib.rs` gives the format.
    let sabotage = "\
float|a / b|a / b * 1.000001f
math|sin(a)|sin(a) * 1.00001f
double|a * b|(float)a * (float)b
half|a * b|nextafter(a * b, (half)0)
int64|a * b|(uint)a * (uint)b
local_memory|barrier(CLK_LOCAL_MEM_FENCE)|
max_work_group|barrier(CLK_GLOBAL_MEM_FENCE)|
atomics|atomic_inc(&out[0])|++out[0]
images|CLK_ADDRESS_CLAMP_TO_EDGE|CLK_ADDRESS_CLAMP
sub_groups|scan_inclusive|scan_exclusive
svm|= *pointer|= memory[i]
long_loop|i < steps|i < min(steps, 65535u)";
    let layer = crate::support::example_file("libtest_layer.so").display().to_string();
    let machine =
        with_real_drivers(&["intel-cpu"]).set("OPENCL_LAYERS", &layer).set("SABOTAGE", sabotage);
    let device = &machine.run(&["test", "--full", "--json"]).exits(1).json()["devices"][0];
    let broken = sabotage.lines().map(|line| line.split('|').next().unwrap());
    assert_eq!(checks_with_status("failed", device), broken.collect::<Vec<_>>());
    let mut checks = device["checks"].as_array().unwrap().iter();
    assert!(checks.all(|check| check["build_log"].is_null()), "{device:#}");
}
