//! Where a report comes from, and what was left out of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::UnknownKeys;

/// The program that wrote the report.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    /// Always `clprobe`.
    pub name: String,
    /// Its release.
    pub version: String,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Default for Tool {
    fn default() -> Self {
        let (name, version) = ("clprobe".into(), env!("CARGO_PKG_VERSION").into());
        Self { name, version, unknown_keys: UnknownKeys::new() }
    }
}

/// The filters that were applied. The findings were drawn before them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Selection {
    /// Each `--device`.
    pub devices: Vec<String>,
    /// Each `--type`.
    pub types: Vec<String>,
    /// Each `--where`.
    pub conditions: Vec<String>,
    /// Each `--prop`.
    pub props: Vec<String>,
    /// `brief` or `summary`, if the report holds only what that view shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Selection {
    pub fn chooses_params(&self) -> bool {
        !self.props.is_empty() || self.view.is_some()
    }

    pub fn chooses_devices(&self) -> bool {
        !(self.devices.is_empty() && self.types.is_empty() && self.conditions.is_empty())
    }
}

/// Present when the report was read from another program's output.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    pub format: ImportFormat,
    /// False if the output was cut short or filtered, so that devices may be missing.
    pub complete: bool,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// Whose output it was: clinfo's, or that of AMD's program of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportFormat {
    ClinfoHuman,
    ClinfoRaw,
    ClinfoJson,
    Amd,
}
