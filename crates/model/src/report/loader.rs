//! The OpenCL library that applications link to.

use std::ffi::OsString;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Fault, FaultKind, UnknownKeys, is_default};

/// The variable that names another folder of `.icd` files than the loader's own.
pub const ICD_VENDORS: &str = "OCL_ICD_VENDORS";
/// The variable that gives the ocl-icd loader another default folder of `.icd` files.
pub const VENDOR_PATH: &str = "OPENCL_VENDOR_PATH";
/// The variable that names drivers' libraries outright.
pub const ICD_FILENAMES: &str = "OCL_ICD_FILENAMES";
/// A value of [`ICD_FILENAMES`] that names no driver.
pub const NO_LIBRARY: &str = "/dev/null";
/// The variable that names layers, which are libraries between a program and the drivers.
pub const LAYERS: &str = "OPENCL_LAYERS";
/// The variable in which `run` names the platform that it has chosen for a program.
pub const RUN_PLATFORM: &str = "CLPROBE_RUN_PLATFORM";

/// The library that finds drivers for applications.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Loader {
    pub status: LoaderStatus,
    /// Its file.
    pub path: Option<String>,
    /// The name by which it was opened. Only a live run has it.
    #[serde(skip)]
    pub exact_library: OsString,
    /// Whether `--loader` chose it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chosen: bool,
    pub kind: Option<LoaderKind>,
    /// What it calls itself.
    pub name: Option<String>,
    /// Who it says wrote it.
    pub vendor: Option<String>,
    /// Its own release.
    pub version: Option<String>,
    /// The OpenCL version that it claims, such as `OpenCL 3.0`.
    pub opencl_version: Option<String>,
    /// The newest OpenCL version whose entry points it exports, such as `3.0`.
    pub entry_points: Option<String>,
    /// The folder of `.icd` files that it reads: the one built into it, unless a variable names another.
    pub vendors_folder: Option<String>,
    /// The variables about drivers and layers that it reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<String>,
    /// No library has the name `libOpenCL.so`, which some programs ask for. Only `doctor` looks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacks_link: bool,
    /// Why it did not load, or could not list the platforms.
    pub error: Option<String>,
    pub fault: Option<Fault>,
    /// A crash or a hang that happened once, and then neither alone nor through the loader.
    pub transient_fault: Option<Fault>,
    /// After a fault: whether it works once layers are switched off.
    pub works_without_layers: Option<bool>,
    /// What it and its drivers printed.
    pub output: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// How far the loader got. `skipped` is on request, by `--isolate` or `--driver`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LoaderStatus {
    #[default]
    Ok,
    NotFound,
    LoadFailed,
    Crashed,
    TimedOut,
    Skipped,
}

/// Whose rules it follows. NVIDIA ships `old_khronos`. A `standalone` library loads no drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LoaderKind {
    Khronos,
    OldKhronos,
    OclIcd,
    Standalone,
}

/// One registration of a layer.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Layer {
    /// The file, variable or registry key that names it.
    pub source: String,
    /// The library as it is named there.
    pub library: String,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Layer {
    pub fn new(source: String, library: String) -> Self {
        Self { source, library, unknown_keys: UnknownKeys::new() }
    }
}

impl Loader {
    /// The variables that one loader or another reads.
    pub const VARIABLES: [&str; 10] = [
        "OCL_ICD_ASSUME_ICD_EXTENSION",
        "OCL_ICD_DEBUG",
        "OCL_ICD_DEFAULT_PLATFORM",
        "OCL_ICD_ENABLE_TRACE",
        ICD_FILENAMES,
        "OCL_ICD_PLATFORM_SORT",
        ICD_VENDORS,
        LAYERS,
        "OPENCL_LAYER_PATH",
        VENDOR_PATH,
    ];

    pub fn reads(&self, variable: &str) -> bool {
        self.variables.iter().any(|name| name == variable)
    }

    pub fn blame(&mut self, fault: Fault) {
        self.status = match fault.kind {
            FaultKind::Crashed => LoaderStatus::Crashed,
            FaultKind::TimedOut => LoaderStatus::TimedOut,
        };
        self.fault = Some(fault);
    }

    pub fn is_broken(&self) -> bool {
        !matches!(self.status, LoaderStatus::Ok | LoaderStatus::Skipped)
    }

    /// Whether drivers were named outright, so that no loader was even looked for.
    pub fn is_bypassed(&self) -> bool {
        self.status == LoaderStatus::Skipped
            && self.path.is_none()
            && self.error.is_none()
            && self.vendors_folder.is_none()
    }

    /// Whether it is known to be an ICD loader, which finds drivers by their registrations.
    pub fn loads_drivers(&self) -> bool {
        self.kind.is_some_and(|kind| kind != LoaderKind::Standalone)
    }
}
