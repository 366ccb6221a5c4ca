//! The results of tracing a process's system calls.
//!
//! The tracer is a separate process, and sends these types to clprobe as JSON. Only Linux has a
//! tracer, but [`FileTrace`] exists everywhere so that its users need no `cfg`.

use std::path::PathBuf;

use clprobe_model::report::FailedFile;
use serde::{Deserialize, Serialize};

/// Everything that a tracer saw.
#[cfg(target_os = "linux")]
#[derive(Default, Serialize, Deserialize)]
pub struct Trace {
    /// The process that used OpenCL, or looked for it.
    pub observed: Option<super::ObservedProcess>,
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
    /// The result of a tracer that could not do its work.
    pub fn refused(why: impl std::fmt::Display) -> Self {
        Self {
            blind_spot: Some(format!("the system refused to trace it: {why}")),
            ..Self::default()
        }
    }
}
