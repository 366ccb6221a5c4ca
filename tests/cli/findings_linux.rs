//! The findings that rest on `.icd` files, `/sys`, `/dev` and the environment.

use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use serde_json::Value;

use crate::support::scripts::*;
use crate::support::{Machine, Outcome, finding, ids, problems};

const NONE: [&str; 0] = [];

impl Machine {
    fn gpu(self, address: &str, vendor: u16, model: u16, driver: Option<&str>) -> Self {
        let folder = format!("sys/bus/pci/devices/{address}");
        for (name, value) in
            [("class", 0x030000), ("vendor", vendor.into()), ("device", u32::from(model))]
        {
            self.write(
                &format!("{folder}/{name}"),
                format!("{value:#0width$x}\n", width = if name == "class" { 8 } else { 6 }),
            );
        }
        driver.inspect(|driver| {
            symlink(format!("../drivers/{driver}"), self.path(&format!("{folder}/driver"))).unwrap()
        });
        self
    }

    fn files(self, paths: &[&str]) -> Self {
        paths.iter().for_each(|path| drop(self.write(path, "")));
        self
    }

    /// The H100 of the capture, with its kernel module and nodes, and no OpenCL driver yet.
    fn nvidia_gpu(self) -> Self {
        self.write("sys/module/nvidia/version", "580.178.04\n");
        self.gpu("0000:00:06.0", 0x10DE, 0x2330, Some("nvidia")).files(&[
            "dev/nvidia0",
            "dev/nvidiactl",
            "dev/nvidia-uvm",
            "sys/module/nvidia_uvm/refcnt",
        ])
    }

    /// Rewrites the test loader so that it is taken for ocl-icd and, like it, ignores a variable.
    fn under_ocl_icd(self) -> Self {
        let mut bytes = std::fs::read(self.loader()).unwrap();
        let places: Vec<_> = memchr::memmem::find_iter(&bytes, "OCL_ICD_FILENAMES").collect();
        places.into_iter().for_each(|at| bytes[at] = b'X');
        bytes.extend(b"OPENCL_VENDOR_PATH");
        std::fs::write(self.loader(), bytes).unwrap();
        self
    }

    /// The finding is the machine's gravest, and its command cures the machine.
    #[track_caller]
    fn is_cured_by(&mut self, id: &str) {
        let report = self.doctor();
        assert!(problems(&report).contains(&id), "{:#}", report["findings"]);
        self.apply(finding(&report, id));
        assert_eq!(problems(&self.doctor()), NONE);
    }
}

fn says(finding: &Value, part: &str) -> bool {
    ["message", "fix", "command"]
        .iter()
        .any(|key| finding[key].as_str().is_some_and(|text| text.contains(part)))
}

#[test]
fn a_healthy_gpu_machine_is_described_and_raises_nothing() {
    let machine = Machine::with(&[H100])
        .nvidia_gpu()
        .gpu("0000:02:00.0", 0x1A03, 0x2000, Some("ast"))
        .set("SECRET_TOKEN", "x")
        .set("CUDA_VISIBLE_DEVICES", "0");
    machine.write(
        "usr/share/misc/pci.ids",
        "#\n10dd  Other\n\t2330  Wrong\n10de  NVIDIA Corporation\n\t2330  GH100 [H100]\n",
    );
    let report = machine.doctor();
    assert_eq!(ids(&report), ["no-cpu-device"]);
    let gpu = serde_json::json!({ "pci_address": "0000:00:06.0", "vendor_id": 0x10DE, "device_id": 0x2330, "name": "GH100 [H100]", "kernel_driver": "nvidia" });
    assert_eq!(report["host"]["gpus"], serde_json::json!([gpu]));
    assert_eq!(report["host"]["environment"], serde_json::json!({ "CUDA_VISIBLE_DEVICES": "0" }));
}

#[test]
fn the_fix_names_this_distributions_packages() {
    let machine = Machine::bare().gpu("0000:03:00.0", 0x8086, 0x56A5, Some("i915"));
    for (release, command) in [
        ("ID=debian", "apt install ocl-icd-libopencl1 intel-opencl-icd"),
        ("ID=\"rocky\"\nID_LIKE=\"rhel fedora\"", "dnf install ocl-icd intel-compute-runtime"),
    ] {
        machine.write("etc/os-release", release);
        assert!(says(finding(&machine.doctor(), "loader-missing"), command));
    }
}

#[test]
fn a_badly_saved_icd_file_still_has_its_driver_probed() {
    for (before, after) in [("", "\r\n"), ("", " \n"), ("\u{FEFF}", "\n"), ("", "\n\n")] {
        let mut machine = Machine::new();
        machine.write(
            "etc/OpenCL/vendors/it's $(a).icd",
            format!("{before}{}{after}", machine.library("a", POCL)),
        );
        assert_eq!(machine.run(&["--fields", "kind,platform.via"]).stdout, "cpu\tdirect\n");
        machine.is_cured_by("icd-file-malformed");
    }
    Machine::with(&[POCL])
        .files(&["etc/OpenCL/vendors/empty.icd"])
        .is_cured_by("icd-file-malformed");
}

#[test]
fn a_missing_dependency_is_quoted() {
    let machine = Machine::with(&[POCL]);
    let library = machine.install("z", H100);
    let mut bytes = std::fs::read(&library).unwrap();
    let at = memchr::memmem::find(&bytes, b"libgcc_s.so.1").unwrap();
    bytes[at..at + 13].copy_from_slice(b"libtinfo.so.0");
    std::fs::write(&library, bytes).unwrap();
    assert!(says(finding(&machine.doctor(), "driver-dependency-missing"), "libtinfo.so.0"));
}

#[test]
fn a_crashing_driver_can_be_switched_off() {
    Machine::with(&[&with(POCL, "fault load segfault"), H100]).is_cured_by("driver-crashed");
}

#[test]
fn a_library_registered_twice_matters_only_to_ocl_icd() {
    let twice = || {
        let machine = Machine::new();
        machine.register("again", &machine.install("a", POCL));
        machine
    };
    assert_eq!(finding(&twice().doctor(), "driver-duplicate")["severity"], "note");
    twice().under_ocl_icd().is_cured_by("driver-duplicate");
}

#[test]
fn an_installed_driver_that_nothing_names_gets_registered() {
    let mut machine = Machine::with(&[POCL]).nvidia_gpu();
    machine.library_at("usr/lib/libnvidia-opencl.so.1", H100);
    assert_eq!(problems(&machine.report(&[])), ["driver-not-registered"]);
    assert!(says(
        finding(&machine.doctor(), "driver-not-registered"),
        "Alone, it provides NVIDIA H100"
    ));
    machine.is_cured_by("driver-not-registered");

    let machine = Machine::new();
    machine.write("conda/etc/OpenCL/vendors/pocl.icd", machine.library("a", POCL));
    let prefix = machine.path("conda");
    machine.set("CONDA_PREFIX", &prefix).is_cured_by("driver-not-registered");
}

#[test]
fn a_variable_that_this_loader_ignores_is_named() {
    let machine = Machine::with(&[POCL]).nvidia_gpu().under_ocl_icd();
    let library = machine.library_at("elsewhere/libnvidia-opencl.so.1", H100);
    let mut machine = machine.set("OCL_ICD_FILENAMES", &library);
    assert_eq!(problems(&machine.doctor()), ["driver-not-registered", "variable-ignored"]);
    machine.is_cured_by("driver-not-registered");
    Machine::with(&[POCL]).set("OCL_ICD_VENDORS", "a.icd").is_cured_by("variable-ignored");
}

#[test]
fn variables_that_hide_devices_are_unset() {
    for value in ["/nowhere", "/etc:/usr", ""] {
        Machine::with(&[POCL])
            .set("OCL_ICD_VENDORS", value)
            .is_cured_by("environment-hides-devices");
    }
    for (name, driver) in [
        ("CUDA_VISIBLE_DEVICES", "nvidia"),
        ("ROCR_VISIBLE_DEVICES", "amdocl64"),
        ("GPU_DEVICE_ORDINAL", "amdocl64"),
        ("POCL_DEVICES", "pocl"),
    ] {
        let mut machine =
            Machine::with(&[INTEL_CPU]).files(&["dev/kfd", "dev/nvidia0"]).set(name, "");
        machine.install(driver, &platform_only(CLOVER, ""));
        machine.is_cured_by("environment-hides-devices");
    }
}

#[test]
fn rusticl_is_told_the_name_for_the_gpu() {
    let rusticl = platform_only(CLOVER, &text(0x902, "rusticl"));
    assert_eq!(
        finding(&Machine::with(&[POCL, &rusticl]).doctor(), "rusticl-not-enabled")["severity"],
        "note"
    );
    Machine::with(&[POCL, &rusticl]).set("RUSTICL_ENABLE", "1").is_cured_by("rusticl-not-enabled");
    let report =
        Machine::with(&[&rusticl]).gpu("0000:03:00.0", 0x1002, 0x744C, Some("amdgpu")).doctor();
    assert_eq!(
        finding(&report, "rusticl-not-enabled")["command"],
        "export RUSTICL_ENABLE=radeonsi"
    );
}

#[test]
fn pocl_needs_a_cache_folder() {
    let machine = Machine::with(&[&platform_only(POCL, ""), H100]);
    let (cache, temporary) = (machine.write("file", "") + "/cache", machine.path(""));
    machine
        .set("POCL_CACHE_DIR", &cache)
        .set("TMPDIR", &temporary)
        .is_cured_by("pocl-cache-unwritable");
}

#[test]
fn a_gpu_without_a_device_gets_the_advice_for_its_case() {
    for (vendor, model, driver, file, advice) in [
        (0x8086, 0x56A5, Some("i915"), "dev/dri/renderD128", "apt install intel-opencl-icd"),
        (0x8086, 0x3E92, Some("i915"), "dev/dri/renderD128", "legacy"),
        (0x1002, 0x67DF, Some("amdgpu"), "dev/kfd", "export ROC_ENABLE_PRE_VEGA=1"),
        (0x10DE, 0x2330, None, "dev/null", "no kernel driver"),
        (0x10DE, 0x2330, Some("nouveau"), "dev/null", "nouveau"),
        (0x10DE, 0x2330, Some("nvidia"), ".dockerenv", "--gpus all"),
    ] {
        let machine =
            Machine::with(&[POCL]).gpu("0000:03:00.0", vendor, model, driver).files(&[file]);
        machine.install("amdocl64", "");
        let report = machine.doctor();
        assert_eq!(problems(&report), ["gpu-without-device"], "{advice}");
        assert!(says(finding(&report, "gpu-without-device"), advice), "{advice}");
    }
    let intel = with(H100, &format!("0x1001 86800000\n{}", text(0x1030, "cl_khr_fp64")));
    let without_address =
        Machine::with(&[&intel]).gpu("0000:00:02.0", 0x8086, 0x3E92, Some("i915"));
    assert_eq!(problems(&without_address.doctor()), NONE);
}

#[test]
fn nvidias_kernel_side_is_checked() {
    let machine = Machine::with(&[POCL]).nvidia_gpu();
    machine.register("nvidia", &machine.library_at("usr/lib/libnvidia-opencl.so.575.57.08", ""));
    assert_eq!(problems(&machine.doctor()), ["nvidia-version-mismatch"]);
    machine.write("sys/module/nvidia/version", "575.57.08\n");
    std::fs::remove_file(machine.path("dev/nvidia-uvm")).unwrap();
    assert_eq!(problems(&machine.doctor()), ["nvidia-uvm-missing"]);
    std::fs::remove_dir_all(machine.path("sys/module/nvidia_uvm")).unwrap();
    assert!(says(finding(&machine.doctor(), "nvidia-uvm-missing"), "is not loaded"));
}

#[test]
fn a_closed_node_is_reported_with_its_real_group() {
    const NOBODY: u32 = 65_534;
    let machine = Machine::with(&[POCL]).gpu("0000:03:00.0", 0x1002, 0x744C, Some("amdgpu"));
    let node = machine.write("dev/kfd", "");
    let is_root = std::fs::metadata(&node).unwrap().uid() == 0;
    if is_root {
        std::os::unix::fs::chown(&node, None, Some(993)).unwrap();
    }
    let gid = std::fs::metadata(&node).unwrap().gid();
    std::fs::set_permissions(&node, PermissionsExt::from_mode(0o060)).unwrap();
    std::fs::set_permissions(machine.path(""), PermissionsExt::from_mode(0o755)).unwrap();
    // Root may open anything, so it runs a copy that another user can reach.
    let copy = machine.path("clprobe");
    Outcome::of(machine.program("cp").args([env!("CARGO_BIN_EXE_clprobe"), &copy])).exits(0);
    for (groups, advice) in [
        (format!("render:x:{gid}:\n"), "usermod -aG render".into()),
        (String::new(), format!("--group-add {gid}")),
    ] {
        machine.write("etc/group", groups);
        let mut command = machine.program(&copy);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        let report = Outcome::of(command.arg("--json")).report();
        assert_eq!(problems(&report), ["device-node-denied"]);
        assert!(says(finding(&report, "device-node-denied"), &advice));
    }
}

#[test]
fn a_sandbox_is_named_where_there_is_no_gpu() {
    for (file, text, name) in [
        (".flatpak-info", "", "Flatpak"),
        (".dockerenv", "", "container"),
        ("proc/sys/kernel/osrelease", "5.15-microsoft-standard-WSL2", "WSL"),
    ] {
        let machine = Machine::with(&[POCL]);
        machine.write(file, text);
        assert!(says(finding(&machine.doctor(), "sandboxed"), name));
        machine.install("b", H100);
        assert!(!ids(&machine.doctor()).contains(&"sandboxed"));
    }
}

#[test]
fn a_spare_driver_is_not_blamed_for_anothers_crash() {
    let machine = Machine::with(&[&with(POCL, "fault load abort")]);
    machine.library_at("usr/lib/libpocl.so.2", POCL);
    assert_eq!(problems(&machine.doctor()), ["driver-crashed"]);
}
