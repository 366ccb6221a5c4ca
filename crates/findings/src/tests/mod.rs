//! The rules, on observations that are written out as a report's JSON.

mod causes;
mod chain;
mod evidence;
mod hardware;
mod trials;

use clprobe_model::report::{Basis, Finding, Label, Report, Step};
use serde_json::{Value, json};

use super::advise;
use crate::Lead;
use crate::assess::assess;

const ADDRESS: &str = "0000:03:00.0";

#[derive(Clone)]
struct Machine(Value);

impl Machine {
    fn new() -> Self {
        Self(json!({
            "schema_version": 1,
            "tool": { "name": "clprobe", "version": "0" },
            "host": { "os": "linux", "gpus": [], "device_nodes": [] },
            "loader": { "status": "ok", "kind": "ocl_icd", "vendors_folder": "/etc/OpenCL/vendors" },
            "drivers": [], "platforms": [], "trials": [], "findings": [],
        }))
    }

    /// Sets the value at a path such as `host.kernel`, or adds to the list there.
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

    fn gpu(self, vendor: u16, model: u16, kernel_driver: Option<&str>) -> Self {
        let gpu = json!({ "pci_address": ADDRESS, "vendor_id": vendor, "device_id": model, "kernel_driver": kernel_driver });
        self.with("host.gpus", gpu)
    }

    fn node(self, path: &str) -> Self {
        self.with(
            "host.device_nodes",
            json!({ "path": path, "accessible": true, "mode": "0666", "gid": 0 }),
        )
    }

    /// A driver with a platform and no device.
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

    /// Gives the last driver a device, with these keys.
    fn device(self, kind: &str, keys: Value) -> Self {
        let platform = self.0["platforms"].as_array().unwrap().len() - 1;
        let index = self.0["platforms"][platform]["devices"].as_array().unwrap().len();
        let mut device = json!({ "id": format!("{platform}:{index}"), "kind": kind, "errors": {} });
        device.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        self.with(&format!("platforms.{platform}.devices"), device)
    }

    fn radeon_under_rocm(model: u16) -> Self {
        Self::new().gpu(0x1002, model, Some("amdgpu")).node("/dev/kfd").driver("amdocl64")
    }

    fn intel(model: u16) -> Self {
        Self::new().gpu(0x8086, model, Some("i915")).driver("igdrcl")
    }

    /// The first driver's trace, with these keys.
    fn traced(self, mut keys: Value) -> Self {
        (keys["purpose"], keys["driver"]) = (json!("log"), json!(0));
        self.with("trials", keys)
    }

    fn report(&self) -> Report {
        clprobe_model::report::json::read(&self.0.to_string()).unwrap()
    }

    fn problems(&self) -> Vec<Finding> {
        assess(self.report()).problems().cloned().collect()
    }

    fn lead(&self) -> Option<Lead> {
        advise(&mut self.report()).1
    }

    /// Its only problem.
    #[track_caller]
    fn problem(&self) -> Finding {
        let [problem] = self.problems().try_into().unwrap();
        problem
    }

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

/// A kernel's run that failed at this stage, with this error.
fn failed(stage: &str, error: &str) -> Value {
    json!({ "goal": "run", "passed": false, "failed_stage": stage, "failure": { "error": error } })
}

/// The text of a finding's paragraph, or nothing if it has no such paragraph.
fn paragraph(finding: &Finding, label: Label) -> &str {
    finding.paragraphs.iter().find(|it| it.label == label).map_or("", |it| &it.text)
}
