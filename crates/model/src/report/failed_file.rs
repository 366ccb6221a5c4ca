//! Files and folders that a driver needs and cannot use.
//!
//! Drivers open further libraries and write to caches as they run, and often fail without saying
//! which file was at fault. These records are the evidence from which findings name the file.

use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{UnknownKeys, is_default};
use crate::text::{file_name, is_shared_object};

/// A file that a driver tried to use and could not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedFile {
    /// The file's path. If the driver looked in several folders, this is the path in the first of
    /// them.
    pub path: String,
    pub error: FileError,
    /// Whether the driver wanted to write or create the file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub writes: bool,
    /// Another place where this machine has the missing file, or else another version of the
    /// missing library.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elsewhere: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// Why a file or a folder could not be used. An `unloadable` library lacks a symbol or a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileError {
    Missing,
    Denied,
    ReadOnly,
    NotExecutable,
    NoSpace,
    Unloadable,
}

/// A folder that drivers need to write to, and cannot use.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct UnusableFolder {
    /// The environment variable that sets the folder's location.
    pub variable: String,
    /// The folder's path.
    pub path: String,
    pub error: FileError,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl UnusableFolder {
    pub fn new(variable: &str, path: &Path, error: FileError) -> Self {
        let path = path.display().to_string();
        Self { variable: variable.into(), path, error, unknown_keys: UnknownKeys::new() }
    }

    /// Whether files cannot be written there. A folder on a `noexec` mount is unusable, but still
    /// writable.
    pub fn is_unwritable(&self) -> bool {
        self.error != FileError::NotExecutable
    }
}

impl fmt::Display for UnusableFolder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.path, self.error.describe())
    }
}

impl FailedFile {
    pub fn new(path: String, error: FileError, writes: bool) -> Self {
        Self { path, error, writes, elsewhere: None, unknown_keys: UnknownKeys::new() }
    }

    pub fn name(&self) -> &str {
        file_name(&self.path)
    }

    pub fn is_missing_library(&self) -> bool {
        matches!(self.error, FileError::Missing | FileError::Unloadable)
            && is_shared_object(self.name())
    }
}

impl FileError {
    /// Describes the error in words that follow the file's name.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Missing => "does not exist",
            Self::Denied => "is not accessible (permission denied)",
            Self::ReadOnly => "is on a read-only file system",
            Self::NotExecutable => "is on a noexec mount, or is not executable",
            Self::NoSpace => "is on a full file system",
            Self::Unloadable => "cannot be loaded",
        }
    }
}
