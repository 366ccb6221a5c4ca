//! Tests of `clprobe explain`, which describes a parameter, an error code or another term that
//! clprobe prints.

use serde_json::json;

use crate::support::Machine;

#[test]
fn explain_finds_a_parameter_by_any_name() {
    for name in ["max_compute_units", "CL_DEVICE_MAX_COMPUTE_UNITS", "compute units"] {
        Machine::bare()
            .run(&["explain", name])
            .exits(0)
            .prints("not CUDA cores")
            .prints("OpenCL 1.0");
    }
    Machine::bare().run(&["explain", "globl_mem_size"]).exits(1).warns("`global_mem_size`");
}

#[test]
fn explain_knows_more_than_parameters() {
    for (name, part) in [
        ("same_as", "a duplicate"),
        ("host.kernel", "kernel's release"),
        ("CL_KHR_FP64", "double_fp_config"),
        ("__opencl_c_pipes", "first-in"),
        ("-1001", "CL_PLATFORM_NOT_FOUND_KHR"),
        ("54", "CL_INVALID_WORK_GROUP_SIZE"),
        ("out-of-resources", "error code -5"),
        ("minimum-local-memory", "a rule of `clprobe lint`"),
        ("vram", "global_mem_size"),
        ("cores", "max_compute_units"),
        ("fp64", "cl_khr_fp64"),
        ("icd", "/etc/OpenCL/vendors"),
        ("loader", "libOpenCL.so.1"),
        ("p:d", "both from 0"),
    ] {
        Machine::bare().run(&["explain", name]).exits(0).prints(part);
    }
    let found = Machine::bare().run(&["explain", "--json", "-5"]).json();
    assert_eq!((&found["parameters"], &found["terms"][0]["code"]), (&json!([]), &json!(-5)));
}

#[test]
fn a_windows_status_is_explained_in_each_of_its_spellings() {
    for spelling in ["0xC0000135", "c0000135", "3221225781", "-1073741515", "STATUS_DLL_NOT_FOUND"]
    {
        Machine::bare()
            .run(&["explain", spelling])
            .exits(0)
            .prints("0xC0000135")
            .prints("OpenCL.dll");
    }
}
