//! Records where a report comes from, and what was left out of it.
//!
//! A reader needs this to tell a device or a parameter that the machine lacks from one that was
//! only filtered out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::UnknownKeys;

/// The program that wrote the report.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    /// Always `clprobe`.
    pub name: String,
    /// The version of clprobe.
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

/// The command-line filters that were applied to the report. The findings were worked out before
/// the filters were applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Selection {
    /// The value of each `--device`.
    pub devices: Vec<String>,
    /// The value of each `--type`.
    pub types: Vec<String>,
    /// The value of each `--where`.
    pub conditions: Vec<String>,
    /// The value of each `--prop`.
    pub props: Vec<String>,
    /// `brief` or `summary`, if the report holds only what that view shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Selection {
    /// Whether parameters may have been filtered out.
    pub fn chooses_params(&self) -> bool {
        !self.props.is_empty() || self.view.is_some()
    }

    /// Whether devices may have been filtered out.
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

/// The format of the imported output: one of clinfo's three, or that of AMD's program, which is
/// also called clinfo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportFormat {
    ClinfoHuman,
    ClinfoRaw,
    ClinfoJson,
    Amd,
}
