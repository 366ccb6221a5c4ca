//! A driver's registration, and what became of it.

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
    /// What names it: an `.icd` file, a variable, a registry key or an option.
    pub source: String,
    #[serde(default)]
    pub source_type: SourceType,
    /// The library as it is named there. Empty if the source names none.
    pub library: String,
    /// The same, byte for byte, since a path need not be UTF-8. Only a live run has it.
    #[serde(skip)]
    pub exact_library: OsString,
    /// The file that the name resolves to.
    pub path: Option<String>,
    /// The file that `source` is a symbolic link to.
    pub source_target: Option<String>,
    /// The package that installed the library, with its version. `doctor` looks after a problem.
    pub package: Option<String>,
    pub status: DriverStatus,
    /// The indexes of its platforms.
    pub platforms: Vec<usize>,
    pub defect: Option<Defect>,
    pub disabled: Option<Disabled>,
    pub problem: Option<LoadProblem>,
    /// Why it did not load or gave no platform, in the system's or the driver's words.
    pub error: Option<String>,
    /// Each crash or hang.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    /// After a crash or a hang it no longer started as before, as when a GPU has wedged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stopped_working: bool,
    /// What it printed when it was loaded alone.
    pub output: Option<String>,
    /// The names of its devices when it was loaded alone.
    pub devices_alone: Option<Vec<String>>,
    pub conflict: Option<Conflict>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// The kind of `source`. A `library` is one that nothing registers.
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

/// The worst that happened to the driver. One that crashed on a query still has its platforms. One
/// that is switched off or unregistered is `not_tried`, unless `doctor` has loaded it.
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

/// Why Windows's loader passes over the registration. Such a driver is not loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Disabled {
    ValueNotZero,
    ValueTooLarge,
    AfterLargeValue,
    OtherBitness,
    AdapterAbsent,
}

/// Why the library is of no use to a loader.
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

/// How the driver does worse beside the others than alone.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    pub symptom: Symptom,
    /// The error or the crash beside the others.
    pub error: Option<String>,
    /// The index of the one other driver that is enough to cause it. `doctor` looks for it.
    pub with: Option<usize>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// What the conflict costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    ProcessDies,
    PlatformMissing,
    DevicesMissing,
    KernelFails,
}

/// The worst that became of a driver. Its fields say more, since one driver can have a badly saved
/// file, crash on a query, and conflict with another, all at once.
#[derive(Clone, Copy)]
pub enum DriverState<'a> {
    Disabled(Disabled),
    /// With the system's reason.
    NotLoaded(&'a str),
    /// With its first crash or hang.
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
    /// Reads on from the file's name.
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

    /// The shortest name that tells it from the others.
    pub fn name(&self) -> &str {
        match self.source_type {
            SourceType::IcdFile => text::file_name(&self.source),
            _ => self.library_name(),
        }
    }

    pub fn library_name(&self) -> &str {
        text::file_name(&self.library)
    }

    /// `library (source)`, for messages.
    pub fn title(&self) -> String {
        if self.library.is_empty() || self.library == self.source {
            self.source.clone()
        } else {
            format!("{} ({})", self.library, self.source)
        }
    }

    pub fn state(&self) -> DriverState<'_> {
        match (self.disabled, self.faults.first(), self.status) {
            (Some(why), ..) => DriverState::Disabled(why),
            (_, Some(fault), _) => DriverState::Faulted(fault),
            (_, _, DriverStatus::Ok) => DriverState::Loaded,
            (_, _, DriverStatus::NotTried) => DriverState::NotTried,
            (_, _, DriverStatus::NoPlatforms) => DriverState::NoPlatforms,
            _ => DriverState::NotLoaded(self.error.as_deref().unwrap_or("no reason was given")),
        }
    }

    pub fn is_loadable(&self) -> bool {
        !self.library.is_empty() && self.disabled.is_none()
    }

    pub fn is_broken(&self) -> bool {
        !matches!(
            self.status,
            DriverStatus::Ok | DriverStatus::NoPlatforms | DriverStatus::NotTried
        )
    }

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
