//! The results of `test --full`.
//!
//! That command checks the features that a device claims to have, such as double precision. For
//! each one it runs a kernel (a small program on the device) and verifies the results.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{UnknownKeys, json_name};

/// Whether the device computes correctly with one feature.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// The feature, such as `double`. Later releases may add more.
    pub name: String,
    pub status: CheckStatus,
    /// Why the check failed or was skipped.
    pub reason: Option<String>,
    /// The compiler's output, if the kernel did not build.
    pub build_log: Option<String>,
    /// What the driver printed, if the check failed.
    pub output: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// The result of a check. A check is `skipped` if the device does not claim the feature, or cannot
/// run any kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Failed,
    Skipped,
}

/// A feature that `test --full` has a check for. The probe crate has the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    Float,
    Math,
    Double,
    Half,
    Int64,
    LocalMemory,
    MaxWorkGroup,
    Atomics,
    Images,
    SubGroups,
    Svm,
    LongLoop,
}

impl Feature {
    pub const ALL: [Self; 12] = [
        Self::Float,
        Self::Math,
        Self::Double,
        Self::Half,
        Self::Int64,
        Self::LocalMemory,
        Self::MaxWorkGroup,
        Self::Atomics,
        Self::Images,
        Self::SubGroups,
        Self::Svm,
        Self::LongLoop,
    ];

    /// The name under which a [`Check`] records the feature.
    pub fn name(self) -> String {
        json_name(self)
    }
}

impl Check {
    pub fn new(feature: Feature, status: CheckStatus, reason: Option<String>) -> Self {
        Self {
            name: feature.name(),
            status,
            reason,
            build_log: None,
            output: None,
            unknown_keys: UnknownKeys::new(),
        }
    }
}
