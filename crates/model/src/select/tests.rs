//! Tests of what conditions mean, on a small made-up report.

use serde_json::json;

use super::condition::Condition;
use crate::report::{Report, json};

/// Device 0:0 answers a query of each kind. Device 0:1 is a duplicate of it, and answers few.
fn report() -> Report {
    let gpu = json!({
        "id": "0:0", "kind": "gpu", "maker": "amd", "usable": true, "opencl_version": "3.0",
        "display_name": "Radeon, Pro", "pci_address": "0000:03:00.0",
        "name": " Radeon ", "vendor": "Advanced Micro Devices, Inc.", "platform": 0,
        "parent_device": null,
        "version": "OpenCL 3.0 AMD", "numeric_version": "3.0.0", "driver_version": "1.10.2",
        "opencl_c_version": "OpenCL C 1.2",
        "opencl_c_all_versions": [
            { "name": "OpenCL C", "version": "1.2.0" }, { "name": "OpenCL C", "version": "3.0.0" },
        ],
        "extensions": ["cl_khr_fp64", "cl_khr_icd"],
        "global_mem_size": 8_000_000_000_u64, "global_free_memory_amd": [2048],
        "max_compute_units": 40, "max_clock_frequency": 2000, "max_num_sub_groups": 8,
        "image_support": false, "local_mem_type": "local",
        "single_fp_config": ["denorm", "fma", "0x100000"], "double_fp_config": ["fma"],
        "spirv_capabilities": ["Float64"], "built_in_kernels": [],
        "uuid": "01234567-89ab-cdef-0123-456789abcdef",
        "errors": { "local_mem_size": { "error": "crashed" } },
    });
    let duplicate = json!({
        "id": "0:1", "kind": "gpu", "same_as": "0:0", "usable": false,
        "errors": { "double_fp_config": { "error": "crashed" } },
    });
    let report = json!({
        "schema_version": 1,
        "tool": { "name": "clprobe", "version": "0" },
        "host": {
            "os": "linux", "kernel": "6.8.0-41", "name": "tower",
            "environment": { "CUDA_VISIBLE_DEVICES": "0,1" },
            "gpus": [{ "pci_address": "0000:03:00.0", "vendor_id": 0x1002, "device_id": 1 }],
        },
        "loader": { "status": "ok" },
        "drivers": [],
        "findings": [],
        "platforms": [{
            "index": 0, "via": "loader", "name": "ROCm", "vendor": "Advanced Micro Devices, Inc.",
            "errors": {}, "devices": [gpu, duplicate],
        }],
    });
    json::read(&report.to_string()).unwrap()
}

fn parse(text: &str) -> Condition {
    text.parse().unwrap_or_else(|why| panic!("{text}: {why}"))
}

#[test]
fn each_kind_of_value_is_compared_in_its_own_way() {
    let report = report();
    let gpu = report.entries().next().unwrap();
    #[rustfmt::skip]
    let holds_and_fails = [
        ("gpu", "cpu"),
        ("kind=cpu,gpu", "kind!=cpu,gpu"),
        ("kind=cpu, gpu", "kind=cpu, custom"),
        ("name=geforce,radeon", "name=geforce, radeon"),
        ("maker=amd", "maker=nvidia"),
        ("parent_device=null", "opencl_c_features>=3"),
        ("fp64", "images"),
        ("images=no", "images=yes"),
        ("image_support=0", "image_support=1"),
        ("cl_khr_icd", "cl_khr_fp16"),
        ("not:same_as", "same_as"),
        ("id=0:0", "id=0:1"),
        ("units=0x28", "units=41"),
        ("units>=40", "units>40"),
        ("units<=40", "units<40"),
        ("sub_groups>=8", "sub_groups>=9"),
        ("max_clock_frequency=2000MHz", "max_clock_frequency>2000"),
        ("memory>=8GB", "memory>=8GiB"),
        ("memory=8000000000", "memory>8000000000"),
        // AMD counts this parameter in KiB.
        ("global_free_memory_amd=2MiB", "global_free_memory_amd=2KiB"),
        ("global_free_memory_amd=2048", "global_free_memory_amd=2"),
        ("opencl_version=3", "opencl_version<3"),
        ("numeric_version>=2.10", "numeric_version>3.0"),
        ("version=3.0", "version=1.2"),
        ("version=opencl 3.0 amd", "version=opencl 3.0"),
        ("driver_version>1.9", "driver_version>1.11"),
        ("opencl_c_all_versions>=3", "opencl_c_version>=3"),
        ("name=radeon", "name=rade"),
        ("name~ADE", "name~geforce"),
        ("display_name=radeon, pro", "display_name=radeon,pro"),
        ("vendor=Advanced Micro Devices, Inc.", "vendor=Inc."),
        ("vendor~amd", "vendor=amd"),
        ("platform.vendor~amd", "platform.vendor~nvidia"),
        ("not:name~amd", "name~amd"),
        ("platform=0", "platform=1"),
        ("platform=rocm", "platform=cuda"),
        ("platform.index<1", "platform.index>0"),
        ("platform.via=loader", "platform.via=direct"),
        ("local_mem_type=CL_LOCAL", "local_mem_type=global"),
        ("single_fp_config=denorm", "single_fp_config!=denorm"),
        ("single_fp_config~0x1", "single_fp_config~inf"),
        ("spirv_capabilities=float64", "spirv_capabilities=0x7777"),
        ("pci_address=03:00.0", "pci_address=04:00.0"),
        ("uuid=GPU-0123456789abcdef0123456789ABCDEF", "uuid~ffff"),
        ("host.os=linux", "host.os=windows"),
        ("host.kernel>=6.8", "host.kernel>=6.10"),
        ("host.gpus.vendor_id>0x1000", "host.gpus.vendor_id<0x1000"),
        ("host.gpus.pci_address=03:00.0", "host.gpus.pci_address=04:00.0"),
        ("host.environment.CUDA_VISIBLE_DEVICES=0,1", "host.environment.CUDA_VISIBLE_DEVICES=0,2"),
    ];
    for (holds, fails) in holds_and_fails {
        assert!(parse(holds).holds(gpu), "{holds}");
        assert!(!parse(fails).holds(gpu), "{fails}");
    }
}

#[test]
fn an_absent_key_meets_only_a_negation_and_a_failed_query_meets_nothing() {
    let report = report();
    let gpu = report.entries().next().unwrap();
    let holding =
        ["warp_size_nv!=32", "not:warp_size_nv=32", "local_mem_size>1", "not:local_mem_size>1"]
            .map(|text| parse(text).holds(gpu));
    assert_eq!(holding, [false, true, false, false]);
}

#[test]
fn a_comparison_that_could_never_hold_is_refused() {
    for (text, hint) in [
        ("name>5", "has no order"),
        ("host.name>5", "has no order"),
        ("pci_address>03:00.0", "has no order"),
        ("fp64>true", "is yes or no"),
        ("image_support=maybe", "true or false"),
        ("image_support~maybe", "one of true, false"),
        ("kind>gpu", "one of gpu"),
        ("kind~xpu", "one of gpu"),
        ("maker=nvidai", "`nvidia`"),
        ("host.os=plan9", "one of"),
        ("platform.via=air", "one of loader, direct"),
        ("single_fp_config=denrom", "`denorm`"),
        ("spirv_capabilities=float65", "SPIR-V"),
        ("units~4", "is a number"),
        ("units=-1", "a whole number"),
        ("units=1,", "between the commas"),
        ("units=", "no value"),
        ("units=4GB", "a whole number"),
        ("max_clock_frequency>1GHz", "a whole number of MHz"),
        ("memory>lots", "a size"),
        ("opencl_version=new", "a version"),
        ("version>new", "a version"),
        ("numeric_version=new", "a version"),
        ("pci_bus_info_khr>1", "has no order"),
        ("id=first", "P:D"),
        ("parent_device=first", "P:D"),
        ("uuid=0123", "32 hexadecimal digits"),
        ("pci_address=here", "PCI address"),
        ("memory", ">=1GB"),
        ("units", ">=1\""),
        ("name", "~text"),
        ("opencl_c_all_versions", "~text"),
        ("kind", "kind=gpu"),
        ("version", ">=1.2"),
    ] {
        let error = text.parse::<Condition>().unwrap_err();
        assert!(error.contains(hint), "{text}: {error}");
        // Only a bare key suggests that the shell has taken the rest of the condition.
        assert_eq!(error.contains("Without quotes"), !text.contains(['=', '>', '~']), "{error}");
    }
}

#[test]
fn an_unmet_condition_gives_the_devices_own_value() {
    let report = report();
    let [gpu, duplicate] = report.entries().collect::<Vec<_>>()[..] else { panic!() };
    for (entry, text, ending) in [
        (gpu, "cpu", "its kind is gpu"),
        (gpu, "images", "lacks images"),
        (gpu, "not:fp64", "has fp64"),
        (gpu, "units>40", "its max_compute_units is 40"),
        (gpu, "memory>=9GB", "8000000000 (7.45 GiB)"),
        (gpu, "memory<7GB", "8000000000 (7.45 GiB)"),
        (gpu, "memory>8GB", "8000000000 (7.45 GiB)"),
        (gpu, "memory>=8000000001", "(just under 7.45 GiB)"),
        (gpu, "memory<=7999999999", "(just over 7.45 GiB)"),
        (gpu, "global_free_memory_amd>1GB", "its global_free_memory_amd is 2048"),
        (gpu, "built_in_kernels=add", "is empty"),
        (gpu, "warp_size_nv=32", "it has no warp_size_nv"),
        (gpu, "opencl_c_version>=3", "it does meet \"opencl_c_all_versions>=3\""),
        (gpu, "opencl_c_version>=4", "OpenCL C 1.2"),
        (gpu, "not:opencl_c_version>=1", "OpenCL C 1.2"),
        (gpu, "driver_version>=3", "1.10.2"),
        (duplicate, "fp64", "the query for double_fp_config failed: crashed"),
        (duplicate, "usable", "is not usable"),
        (duplicate, "not:same_as", "is the same hardware as 0:0"),
    ] {
        let reason = parse(text).why_unmet(entry);
        assert!(reason.ends_with(ending), "{text}: {reason}");
    }
}

#[test]
fn only_whole_names_of_features_are_checked_for_misspellings() {
    for (text, features) in [
        ("cl_khr_fp46", &["cl_khr_fp46"][..]),
        ("extensions=cl_a,cl_b", &["cl_a", "cl_b"]),
        ("extensions~cl_a", &[]),
        ("name=cl_a", &[]),
    ] {
        assert_eq!(parse(text).features(), features, "{text}");
    }
}
