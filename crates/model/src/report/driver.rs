//! A driver's registration, and what happened when the driver was loaded.
//!
//! A *driver*, or ICD (installable client driver), is a shared library that implements OpenCL for
//! some hardware. The *loader*, which programs link to, finds drivers through *registrations*. On
//! Linux a registration is usually an `.icd` file that holds the library's name, and on Windows it
//! is a registry value. To load a driver *alone* is to load it in a worker process without the
//! loader and the other drivers.

use std::ffi::OsString;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Fault, FaultKind, UnknownKeys, is_default};
use crate::text;

/// One registration of a driver.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Driver {
    /// Where the driver is registered: an `.icd` file, an environment variable, a registry key or a
    /// command-line option.
    pub source: String,
    #[serde(default)]
    pub source_type: SourceType,
    /// The library's name, as the source gives it. Empty if the source names none.
    pub library: String,
    /// The same name as `library`, byte for byte, since a path need not be UTF-8. Only a live run
    /// has it.
    #[serde(skip)]
    pub exact_library: OsString,
    /// The file that the library's name resolves to.
    pub path: Option<String>,
    /// The file that `source` is a symbolic link to.
    pub source_target: Option<String>,
    /// The package that installed the library, with its version. `doctor` looks this up if it finds
    /// a problem.
    pub package: Option<String>,
    pub status: DriverStatus,
    /// The indexes of the driver's platforms.
    pub platforms: Vec<usize>,
    pub defect: Option<Defect>,
    pub disabled: Option<Disabled>,
    pub problem: Option<LoadProblem>,
    /// Why the driver did not load or gave no platform, in the system's or the driver's words.
    pub error: Option<String>,
    /// Each crash or hang of the driver.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    /// True if the driver did not start in the same way again after a crash or a hang, as happens
    /// when a GPU is stuck.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stopped_working: bool,
    /// What the driver printed when it was loaded alone.
    pub output: Option<String>,
    /// The names of the driver's devices when it was loaded alone.
    pub devices_alone: Option<Vec<String>>,
    pub conflict: Option<Conflict>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// The kind of `source`. On Windows, `display_adapter` is a GPU's own registry key, and `package`
/// is the package that holds Microsoft's OpenCLOn12. An `option` is on the command line. A
/// `library` is a driver that nothing registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceType {
    #[default]
    IcdFile,
    Variable,
    Registry,
    DisplayAdapter,
    Package,
    Option,
    Library,
}

/// The worst thing that happened to the driver. A driver that crashed on a query still has its
/// platforms. A driver that is switched off or unregistered is `not_tried`, unless `doctor` has
/// loaded it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DriverStatus {
    Ok,
    #[default]
    NoPlatforms,
    NotTried,
    LoadFailed,
    Crashed,
    TimedOut,
}

/// What is wrong with the `.icd` file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Defect {
    Unreadable,
    NotAFile,
    TooLarge,
    Empty,
    ByteOrderMark,
    CarriageReturn,
    StraySpace,
    SecondLine,
}

/// Why Windows's loader ignores the registration, so that the driver is not loaded. The registry
/// value must be a `REG_DWORD` of 0. A value that is too large also hides those after it, which are
/// `after_large_value`. `other_bitness` is a 32-bit registration for a 64-bit program, or the
/// reverse. `adapter_absent` belongs to a GPU that is not present.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Disabled {
    ValueNotZero,
    ValueTooLarge,
    AfterLargeValue,
    OtherBitness,
    AdapterAbsent,
}

/// Why a loader cannot use the library. `not_an_icd` is a library without a driver's entry point,
/// and `is_loader` is a loader that is registered as a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LoadProblem {
    LibraryMissing,
    DependencyMissing,
    WrongArchitecture,
    NotALibrary,
    NotAnIcd,
    IsLoader,
}

/// How the driver does worse when it is loaded with the other drivers than when it is loaded alone.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    pub symptom: Symptom,
    /// The error or the crash that occurs with the other drivers.
    pub error: Option<String>,
    /// The index in `drivers` of the one other driver that is enough to cause the conflict.
    /// `doctor` looks for that driver.
    pub with: Option<usize>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// What goes wrong in a conflict between drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    ProcessDies,
    PlatformMissing,
    DevicesMissing,
    KernelFails,
}

/// A one-line summary of a driver, which names only its worst problem.
///
/// The fields of [`Driver`] say more, since one driver can have a malformed `.icd` file, crash on a
/// query and conflict with another driver, all at once.
#[derive(Clone, Copy)]
pub enum DriverState<'a> {
    Disabled(Disabled),
    /// The library could not be loaded, for this reason.
    NotLoaded(&'a str),
    /// The driver crashed or hung. This is its first fault.
    Faulted(&'a Fault),
    NotTried,
    NoPlatforms,
    Loaded,
}

impl Conflict {
    pub fn new(symptom: Symptom, error: Option<String>) -> Self {
        Self { symptom, error, with: None, unknown_keys: UnknownKeys::new() }
    }
}

impl Defect {
    /// Describes the defect in words that follow the file's name.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Unreadable => "cannot be read",
            Self::NotAFile => "is not a regular file",
            Self::TooLarge => "is too large to be a library's name",
            Self::Empty => "is empty",
            Self::ByteOrderMark => "starts with a byte-order mark",
            Self::CarriageReturn => "has a Windows line ending (CRLF)",
            Self::StraySpace => "has blank space around the library's name",
            Self::SecondLine => "has a second line",
        }
    }
}

impl Driver {
    pub fn new(
        source_type: SourceType,
        source: impl Into<String>,
        library: impl Into<OsString>,
    ) -> Self {
        let exact_library = library.into();
        let library = exact_library.to_string_lossy().into();
        Self { source_type, source: source.into(), library, exact_library, ..Self::default() }
    }

    /// The shortest name that distinguishes this driver from the others: the name of its `.icd`
    /// file if it has one, and otherwise that of its library.
    pub fn name(&self) -> &str {
        match self.source_type {
            SourceType::IcdFile => text::file_name(&self.source),
            _ => self.library_name(),
        }
    }

    pub fn library_name(&self) -> &str {
        text::file_name(&self.library)
    }

    /// Names the driver for a message, in the form `library (source)`.
    pub fn title(&self) -> String {
        if self.library.is_empty() || self.library == self.source {
            self.source.clone()
        } else {
            format!("{} ({})", self.library, self.source)
        }
    }

    pub fn state(&self) -> DriverState<'_> {
        if let Some(why) = self.disabled {
            return DriverState::Disabled(why);
        }
        if let Some(fault) = self.faults.first() {
            return DriverState::Faulted(fault);
        }
        match self.status {
            DriverStatus::Ok => DriverState::Loaded,
            DriverStatus::NotTried => DriverState::NotTried,
            DriverStatus::NoPlatforms => DriverState::NoPlatforms,
            DriverStatus::LoadFailed | DriverStatus::Crashed | DriverStatus::TimedOut => {
                DriverState::NotLoaded(self.error.as_deref().unwrap_or("no reason was given"))
            }
        }
    }

    /// Whether a loader would try to load the driver. It says nothing of whether loading succeeds.
    pub fn is_loadable(&self) -> bool {
        !self.library.is_empty() && self.disabled.is_none()
    }

    /// Whether the driver failed to load, crashed or hung.
    pub fn is_broken(&self) -> bool {
        !matches!(
            self.status,
            DriverStatus::Ok | DriverStatus::NoPlatforms | DriverStatus::NotTried
        )
    }

    /// Records crashes or hangs, and sets `status` according to the first fault.
    pub fn add_faults(&mut self, faults: impl IntoIterator<Item = Fault>) {
        self.faults.extend(faults);
        if let Some(first) = self.faults.first() {
            self.status = match first.kind {
                FaultKind::Crashed => DriverStatus::Crashed,
                FaultKind::TimedOut => DriverStatus::TimedOut,
            };
        }
    }
}
