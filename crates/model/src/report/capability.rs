//! The optional abilities that people ask about first, each as a plain yes or no.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Answers, Lookup};
use crate::catalog::params::*;
use crate::catalog::{OfDevice, Param, Query, Version, shape};

// Each is absent if the answer that would tell is missing, or its query failed.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Capabilities {
    /// Whether it computes in double precision.
    pub fp64: Option<bool>,
    /// Whether it computes in half precision.
    pub fp16: Option<bool>,
    /// Whether it has images.
    pub images: Option<bool>,
    /// Whether it has shared virtual memory.
    pub svm: Option<bool>,
    /// Whether it takes kernels as SPIR-V.
    pub spirv: Option<bool>,
}

#[derive(Debug)]
pub struct Capability {
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    /// The parameter that gives the details, where a device has the capability.
    pub details: &'static Param,
    pub is_in: fn(&Capabilities) -> Option<bool>,
}

pub static CAPABILITIES: [Capability; 5] = [
    Capability {
        key: "fp64",
        label: "Double precision",
        help: "Whether the device computes with 64-bit floating point. Many integrated and mobile GPUs do not.",
        details: DOUBLE_FP_CONFIG.param,
        is_in: |all| all.fp64,
    },
    Capability {
        key: "fp16",
        label: "Half precision",
        help: "Whether the device computes with 16-bit floating point. Any device can store it.",
        details: HALF_FP_CONFIG.param,
        is_in: |all| all.fp16,
    },
    Capability {
        key: "images",
        label: "Image support",
        help: "Whether the device has images, which other APIs call textures. Programs for photos and video often require them.",
        details: IMAGE_SUPPORT.param,
        is_in: |all| all.images,
    },
    Capability {
        key: "svm",
        label: "Shared virtual memory",
        help: "Whether the host and the device can use the same pointers. That is a separate matter from sharing the same physical memory.",
        details: SVM_CAPABILITIES.param,
        is_in: |all| all.svm,
    },
    Capability {
        key: "spirv",
        label: "SPIR-V",
        help: "Whether the driver takes kernels in this precompiled form. Programs that are written in SYCL depend on it.",
        details: IL_VERSION.param,
        is_in: |all| all.spirv,
    },
];

impl PartialEq for Capability {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Capabilities {
    pub fn of(answers: &Answers) -> Self {
        let arms_svm = lists(answers, SVM_CAPABILITIES_ARM, "").filter(|&has_it| has_it);
        Self {
            fp64: has_number_type(answers, DOUBLE_FP_CONFIG),
            fp16: has_number_type(answers, HALF_FP_CONFIG),
            images: answers.get(IMAGE_SUPPORT),
            svm: arms_svm.or_else(|| lists(answers, SVM_CAPABILITIES, "")),
            spirv: lists(answers, IL_VERSION, "SPIR-V"),
        }
    }
}

/// Programs go by the extension. Some drivers describe a type that their compiler then refuses.
fn has_number_type(answers: &Answers, config: Query<OfDevice, shape::Set>) -> Option<bool> {
    match answers.extensions() {
        Some(listed) => Some(config.param.extensions.iter().any(|name| listed.has(name))),
        None => lists(answers, config, ""),
    }
}

/// Whether some name in the list starts with `prefix`.
fn lists(answers: &Answers, query: Query<OfDevice, shape::Set>, prefix: &str) -> Option<bool> {
    match answers.typed(query) {
        Lookup::Value(list) => Some(list.names().any(|name| name.starts_with(prefix))),
        Lookup::NotApplicable => Some(false),
        Lookup::Failed(_) | Lookup::NotRecorded => None,
    }
}

pub const DOUBLES: &str = "double precision";

/// What programs commonly need, and the device is known to lack.
pub fn common_needs_lacked(answers: &Answers) -> Vec<&'static str> {
    let needs = [
        (DOUBLES, has_number_type(answers, DOUBLE_FP_CONFIG)),
        ("image support", answers.get(IMAGE_SUPPORT)),
        ("OpenCL 1.2", answers.opencl_version().map(|version| version >= Version::new(1, 2, 0))),
    ];
    needs.into_iter().filter(|(_, has_it)| *has_it == Some(false)).map(|(need, _)| need).collect()
}
