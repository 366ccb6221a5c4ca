//! The loader, which is the OpenCL library that applications link to.
//!
//! The loader (`libOpenCL.so.1` or `OpenCL.dll`) does no computing itself. It finds the installed
//! drivers, on Linux through the `.icd` files in a *vendors folder*, and passes each call to the
//! right driver. There are several implementations, chiefly Khronos's and ocl-icd, and they read
//! different environment variables. This file names those variables too.

use std::ffi::OsString;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Fault, FaultKind, UnknownKeys, is_default};

/// The environment variable that overrides the loader's folder of `.icd` files.
pub const ICD_VENDORS: &str = "OCL_ICD_VENDORS";
/// The environment variable that changes the default folder of `.icd` files, for ocl-icd only.
pub const VENDOR_PATH: &str = "OPENCL_VENDOR_PATH";
/// The environment variable that names drivers' libraries directly, without `.icd` files.
pub const ICD_FILENAMES: &str = "OCL_ICD_FILENAMES";
/// A value of [`ICD_FILENAMES`] that names no driver.
pub const NO_LIBRARY: &str = "/dev/null";
/// The environment variable that names layers, which are libraries that the loader puts between a
/// program and the drivers.
pub const LAYERS: &str = "OPENCL_LAYERS";
/// The environment variable in which `clprobe run` names the platform that it has chosen for a
/// program.
pub const RUN_PLATFORM: &str = "CLPROBE_RUN_PLATFORM";

/// The OpenCL library that applications link to, and that finds the drivers for them.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Loader {
    pub status: LoaderStatus,
    /// The loader's file.
    pub path: Option<String>,
    /// The name by which the loader was opened. Only a live run has it.
    #[serde(skip)]
    pub exact_library: OsString,
    /// Whether the loader was chosen with `--loader`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chosen: bool,
    pub kind: Option<LoaderKind>,
    /// The name that the loader gives for itself.
    pub name: Option<String>,
    /// The vendor that the loader gives for itself.
    pub vendor: Option<String>,
    /// The loader's own release number.
    pub version: Option<String>,
    /// The OpenCL version that the loader claims, such as `OpenCL 3.0`.
    pub opencl_version: Option<String>,
    /// The newest OpenCL version whose functions the loader exports, such as `3.0`.
    pub entry_points: Option<String>,
    /// The folder of `.icd` files that the loader reads. It is the folder that is built into the
    /// loader, unless an environment variable names another.
    pub vendors_folder: Option<String>,
    /// The environment variables about drivers and layers that the loader reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<String>,
    /// True if no library has the name `libOpenCL.so`, which some programs ask for. Only `doctor`
    /// checks this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacks_link: bool,
    /// Why the loader did not load, or could not list the platforms.
    pub error: Option<String>,
    pub fault: Option<Fault>,
    /// A crash or a hang that happened once. It did not happen again, either through the loader or
    /// with each driver loaded alone.
    pub transient_fault: Option<Fault>,
    /// After a crash or a hang, whether the loader works once layers are switched off.
    pub works_without_layers: Option<bool>,
    /// What the loader and its drivers printed.
    pub output: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// How far the loader got. It is `skipped` on request, with `--isolate` or `--driver`.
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

/// Which implementation the loader is, which decides how it finds drivers. NVIDIA ships
/// `old_khronos`. A `standalone` library implements OpenCL itself, and loads no drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LoaderKind {
    Khronos,
    OldKhronos,
    OclIcd,
    Standalone,
}

/// One registration of a layer, which is a library that the loader puts between programs and
/// drivers.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Layer {
    /// The file, environment variable or registry key that names the layer.
    pub source: String,
    /// The library's name, as the source gives it.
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
    /// Every environment variable that at least one kind of loader reads.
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

    /// Whether this loader reads the environment variable. See also
    /// [`Report::loader_uses_variable`](super::Report::loader_uses_variable).
    pub fn reads(&self, variable: &str) -> bool {
        self.variables.iter().any(|name| name == variable)
    }

    /// Records a crash or a hang as the loader's, and sets `status` to match.
    pub fn record_fault(&mut self, fault: Fault) {
        self.status = match fault.kind {
            FaultKind::Crashed => LoaderStatus::Crashed,
            FaultKind::TimedOut => LoaderStatus::TimedOut,
        };
        self.fault = Some(fault);
    }

    /// Whether the loader is missing, failed to load, crashed or hung.
    pub fn is_broken(&self) -> bool {
        !matches!(self.status, LoaderStatus::Ok | LoaderStatus::Skipped)
    }

    /// Whether the user named the drivers directly, so that clprobe did not even look for a loader.
    pub fn is_bypassed(&self) -> bool {
        self.status == LoaderStatus::Skipped
            && self.path.is_none()
            && self.error.is_none()
            && self.vendors_folder.is_none()
    }

    /// Whether the library is known to be a real loader, which finds drivers by their
    /// registrations.
    pub fn loads_drivers(&self) -> bool {
        self.kind.is_some_and(|kind| kind != LoaderKind::Standalone)
    }
}
