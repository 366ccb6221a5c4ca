//! Ready-made scripts for the test driver, and functions that edit them.
//!
//! A script lists a driver's answers and its faults. `tests/driver/script.rs` gives the format, and
//! `tests/driver/faults.rs` lists the faults. Each constant here has one platform with one device.
//!
//! Tests change an answer by appending a line such as `0x1027 00000000`, which starts with the code
//! of an OpenCL query. These are the codes that the tests use most. The rest are in
//! `crates/model/src/catalog/params/`.
//!
//! | Code | Parameter | Code | Parameter |
//! |---|---|---|---|
//! | 0x0901 | Platform's version | 0x1028 | Compiler available |
//! | 0x0902 | Platform's name | 0x102B | Device's name |
//! | 0x0903 | Platform's vendor | 0x102C | Device's vendor |
//! | 0x0904 | Platform's extensions | 0x102D | Driver's version |
//! | 0x1000 | Device's type | 0x102F | Device's version |
//! | 0x1001 | Vendor id | 0x1030 | Device's extensions |
//! | 0x1002 | Number of compute units | 0x106A | UUID |
//! | 0x1016 | Image support | 0x4003 | NVIDIA's warp size |
//! | 0x101F | Global memory size | 0x410F | PCI address |
//! | 0x1027 | Device available | | |
//!
//! Scripts give OpenCL's errors as numbers too. `clprobe explain -5` explains any of them.
//!
//! | Number | Error |
//! |---|---|
//! | -1 | `CL_DEVICE_NOT_FOUND` |
//! | -2 | `CL_DEVICE_NOT_AVAILABLE` |
//! | -5 | `CL_OUT_OF_RESOURCES` |
//! | -6 | `CL_OUT_OF_HOST_MEMORY` |
//! | -11 | `CL_BUILD_PROGRAM_FAILURE` |
//! | -30 | `CL_INVALID_VALUE` |
//! | -1001 | `CL_PLATFORM_NOT_FOUND_KHR` |

/// An NVIDIA H100 GPU at the PCI address 0000:00:06.0, on the platform "NVIDIA CUDA".
pub const H100: &str = include_str!("../../fixtures/nvidia-h100.capture");
/// Intel's driver for CPUs, on an AMD EPYC.
pub const INTEL_CPU: &str = include_str!("../../fixtures/intel-cpu.capture");
/// A CPU whose name starts with "pthread", under PoCL 3.1. The platform is "Portable Computing
/// Language".
pub const POCL: &str = include_str!("../../fixtures/pocl-3.1.capture");
/// A software device with OpenCL 1.1, under Clover, which is Mesa's older driver.
pub const CLOVER: &str = include_str!("../../fixtures/clover.capture");
/// A CPU under PoCL 6.0.
pub const POCL_6: &str = include_str!("../../fixtures/pocl-6.0.capture");
/// An AMD GPU with OpenCL 2.0, under AMD's driver ROCm.
pub const ROCM: &str = include_str!("../../fixtures/amd-rocm-gfx1030.capture");
/// An Intel Arc A770 GPU, under Intel's driver.
pub const ARC: &str = include_str!("../../fixtures/intel-arc-a770.capture");
/// An AMD Navi 31 GPU under Rusticl, which is Mesa's newer driver.
pub const NAVI: &str = include_str!("../../fixtures/rusticl-navi31.capture");
/// An Arm Mali-G610 GPU under Rusticl.
pub const MALI: &str = include_str!("../../fixtures/rusticl-mali-g610.capture");
/// A made-up platform and device that answer the queries of every vendor.
pub const EVERYTHING: &str = include_str!("../../fixtures/everything.capture");

/// The scripts that hold real drivers' answers, each with a short name for failure messages.
pub const CAPTURES: [(&str, &str); 9] = [
    ("h100", H100),
    ("intel-cpu", INTEL_CPU),
    ("pocl", POCL),
    ("clover", CLOVER),
    ("pocl-6", POCL_6),
    ("rocm", ROCM),
    ("arc", ARC),
    ("navi", NAVI),
    ("mali", MALI),
];

/// A script line that answers the query `code` with a string. It ends in a newline.
pub fn text(code: u32, value: &str) -> String {
    format!("{code:#x} {}00\n", hex::encode(value))
}

/// The script with `lines` appended. Answers among them belong to the script's last device, and
/// replace any that it had. Faults apply to the whole driver.
pub fn with(script: &str, lines: &str) -> String {
    format!("{script}\n{lines}\n")
}

/// The script's platform without its device, and with `lines` appended to the platform.
pub fn platform_only(script: &str, lines: &str) -> String {
    with(script.split_once("\ndevice\n").unwrap().0, lines)
}

/// The script's device without its platform. Append it to another script to add a device there.
pub fn device_of(script: &str) -> String {
    format!("device\n{}\n", script.split_once("\ndevice\n").unwrap().1)
}

/// The script [`H100`] with another UUID and PCI address, which makes it a second card of that
/// model.
pub fn another_h100() -> String {
    with(H100, &format!("0x106A {}\n0x410F 00000000070000000000000000000000", "ab".repeat(16)))
}
