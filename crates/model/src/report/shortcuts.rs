//! Extra keys in a device's JSON that repeat other keys under shorter names.
//!
//! Conditions accept words such as `gpu` and `memory`, as in `clprobe require gpu`. These keys make
//! the same words work in a `jq` filter on the JSON.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Device, Kind};
use crate::catalog::params::{GLOBAL_MEM_SIZE, MAX_COMPUTE_UNITS};

#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Shortcuts {
    /// Whether `kind` is `gpu`.
    gpu: Option<bool>,
    /// Whether `kind` is `cpu`.
    cpu: Option<bool>,
    /// Whether `kind` is `accelerator`.
    accelerator: Option<bool>,
    /// Whether `kind` is `custom`.
    custom: Option<bool>,
    /// Whether `kind` is `software`.
    software: Option<bool>,
    /// The same as `global_mem_size`, in bytes.
    memory: Option<u64>,
    /// The same as `max_compute_units`.
    units: Option<u64>,
}

impl Shortcuts {
    pub fn of(device: &Device) -> Self {
        let is = |kind| device.kind.map(|its_kind| its_kind == kind);
        Self {
            gpu: is(Kind::Gpu),
            cpu: is(Kind::Cpu),
            accelerator: is(Kind::Accelerator),
            custom: is(Kind::Custom),
            software: is(Kind::Software),
            memory: device.get(GLOBAL_MEM_SIZE),
            units: device.get(MAX_COMPUTE_UNITS),
        }
    }
}
