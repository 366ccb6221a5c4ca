//! What a tracer saw.

use std::path::PathBuf;

use clprobe_model::report::FailedFile;
use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
#[derive(Default, Serialize, Deserialize)]
pub struct Trace {
    /// The process that used OpenCL, or looked for it.
    pub subject: Option<super::Subject>,
    pub files: FileTrace,
    /// Why part of the work was not seen.
    pub blind_spot: Option<String>,
}

/// What the traced processes loaded, and what they asked for and did not get.
#[derive(Default, Serialize, Deserialize)]
pub struct FileTrace {
    pub libraries: Vec<PathBuf>,
    pub failed_files: Vec<FailedFile>,
}

#[cfg(target_os = "linux")]
impl Trace {
    pub fn refused(why: impl std::fmt::Display) -> Self {
        Self {
            blind_spot: Some(format!("the system refused to trace it: {why}")),
            ..Self::default()
        }
    }
}
