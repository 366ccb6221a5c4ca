//! Tests of the rules, and the helpers that they share.
//!
//! The rules read only a report, so no test needs hardware. Each test describes a machine with
//! [`Machine`], which builds a report's JSON, and then checks the findings.
//!
//! GPUs are given by their PCI numbers. The vendor 0x1002 is AMD, 0x10DE is NVIDIA, 0x8086 is Intel
//! and 0x13B5 is Arm. A driver's name decides which known driver it is: `amdocl64` is AMD's ROCm,
//! `igdrcl` is Intel's GPU driver, `pocl` is a CPU driver, and `rusticl` and `MesaOpenCL` (Clover)
//! are Mesa's.

mod causes;
mod chain;
mod culprits;
mod drafts;
mod evidence;
mod hardware;
mod trials;

use clprobe_model::report::{Basis, Finding, Label, Report, Step};
use serde_json::{Value, json};

use super::advise;
use crate::NextExperiment;
use crate::assess::assess;

/// The PCI address of each GPU that [`Machine::gpu`] adds.
const ADDRESS: &str = "0000:03:00.0";

/// Builds a report's JSON.
#[derive(Clone)]
struct Machine(Value);

impl Machine {
    /// A Linux machine with a working loader, and no GPU or driver.
    fn new() -> Self {
        Self(json!({
            "schema_version": 1,
            "tool": { "name": "clprobe", "version": "0" },
            "host": { "os": "linux", "gpus": [], "device_nodes": [] },
            "loader": { "status": "ok", "kind": "ocl_icd", "vendors_folder": "/etc/OpenCL/vendors" },
            "drivers": [], "platforms": [], "trials": [], "findings": [],
        }))
    }

    /// Sets the value at a path such as `host.kernel` or `drivers.0.status`. If there is a list at
    /// that path, the value is appended to it.
    fn with(mut self, path: &str, value: Value) -> Self {
        let place = path.split('.').fold(&mut self.0, |place, key| match key.parse::<usize>() {
            Ok(index) => &mut place[index],
            Err(_) => &mut place[key],
        });
        match place.as_array_mut() {
            Some(list) => list.push(value),
            None => *place = value,
        }
        self
    }

    /// Adds a GPU as the operating system sees it. That gives it no OpenCL device.
    fn gpu(self, vendor: u16, model: u16, kernel_driver: Option<&str>) -> Self {
        let gpu = json!({ "pci_address": ADDRESS, "vendor_id": vendor, "device_id": model, "kernel_driver": kernel_driver });
        self.with("host.gpus", gpu)
    }

    /// Adds a file in `/dev` that everyone may open.
    fn node(self, path: &str) -> Self {
        self.with(
            "host.device_nodes",
            json!({ "path": path, "accessible": true, "mode": "0666", "gid": 0 }),
        )
    }

    /// Adds a working driver that has one platform and no device.
    fn driver(self, name: &str) -> Self {
        let index = self.0["platforms"].as_array().unwrap().len();
        let (source, library) =
            (format!("/etc/OpenCL/vendors/{name}.icd"), format!("lib{name}.so"));
        self.with(
            "drivers",
            json!({ "source": source, "library": library, "status": "ok", "platforms": [index] }),
        )
        .with(
            "platforms",
            json!({ "index": index, "via": "loader", "name": name, "errors": {}, "devices": [] }),
        )
    }

    /// Adds a device to the last driver. `keys` are merged into the device's JSON.
    fn device(self, kind: &str, keys: Value) -> Self {
        let platform = self.0["platforms"].as_array().unwrap().len() - 1;
        let index = self.0["platforms"][platform]["devices"].as_array().unwrap().len();
        let mut device = json!({ "id": format!("{platform}:{index}"), "kind": kind, "errors": {} });
        device.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        self.with(&format!("platforms.{platform}.devices"), device)
    }

    /// A machine with an AMD GPU, and AMD's driver, which lists no device.
    fn radeon_under_rocm(model: u16) -> Self {
        Self::new().gpu(0x1002, model, Some("amdgpu")).node("/dev/kfd").driver("amdocl64")
    }

    /// A machine with an Intel GPU, and Intel's driver, which lists no device.
    fn intel(model: u16) -> Self {
        Self::new().gpu(0x8086, model, Some("i915")).driver("igdrcl")
    }

    /// Adds a trial that traced the first driver. `keys` are the trial's results, such as its
    /// `log`.
    fn traced(self, mut keys: Value) -> Self {
        keys["purpose"] = json!("log");
        keys["driver"] = json!(0);
        self.with("trials", keys)
    }

    fn report(&self) -> Report {
        clprobe_model::report::json::read(&self.0.to_string()).unwrap()
    }

    fn problems(&self) -> Vec<Finding> {
        assess(self.report()).problems().cloned().collect()
    }

    /// The next experiment that the rules ask for.
    fn next_experiment(&self) -> Option<NextExperiment> {
        advise(&mut self.report()).1
    }

    /// Asserts that the machine has exactly one error or warning, and returns it.
    #[track_caller]
    fn problem(&self) -> Finding {
        let [problem] = self.problems().try_into().unwrap();
        problem
    }

    /// Asserts that the machine's only problem has this cause and basis, and returns the problem.
    #[track_caller]
    fn has_cause(&self, cause: &str, basis: Basis) -> Finding {
        let problem = self.problem();
        assert_eq!((&*problem.cause, problem.basis), (cause, Some(basis)), "{problem:#?}");
        problem
    }

    #[track_caller]
    fn has_unknown_cause(&self) -> Finding {
        let problem = self.problem();
        assert_eq!((&*problem.cause, problem.basis), ("unknown", None), "{problem:#?}");
        problem
    }
}

/// The JSON of a test kernel's run that failed at this stage, with this error.
fn failed(stage: &str, error: &str) -> Value {
    json!({ "goal": "run", "passed": false, "failed_stage": stage, "failure": { "error": error } })
}

/// The text of a finding's paragraph, or nothing if it has no such paragraph.
fn paragraph(finding: &Finding, label: Label) -> &str {
    finding
        .paragraphs
        .iter()
        .find(|paragraph| paragraph.label == label)
        .map_or("", |paragraph| &paragraph.text)
}
