//! The ways in which one call into a driver goes wrong.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{UnknownKeys, json_name};
use crate::catalog::glossary::ERRORS;
use crate::limits;

/// Why there is no answer.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// The OpenCL error's name, or `crashed`, `timed_out`, `skipped`, `malformed` or `wrong_result`.
    #[schemars(with = "String")]
    pub error: Cause,
    /// The OpenCL error's number.
    pub code: Option<i32>,
    /// What happened, in words.
    pub detail: Option<String>,
    /// The start of a malformed answer, in hexadecimal.
    pub bytes: Option<String>,
    /// It was the call for the answer's size that failed.
    #[serde(skip)]
    pub in_size_query: bool,
    #[serde(flatten)]
    pub unknown_keys: Box<UnknownKeys>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Crashed,
    TimedOut,
    Skipped,
    Malformed,
    WrongResult,
    #[serde(untagged)]
    Error(String),
}

impl Failure {
    fn new(error: Cause, detail: Option<String>) -> Self {
        Self {
            error,
            code: None,
            detail,
            bytes: None,
            in_size_query: false,
            unknown_keys: Box::default(),
        }
    }

    pub fn code(code: i32) -> Self {
        let known = ERRORS.iter().find(|(number, ..)| *number == code);
        let name = known.map_or("UNKNOWN_ERROR", |(_, name, _)| name);
        Self { code: Some(code), ..Self::new(Cause::Error(name.into()), None) }
    }

    pub fn skipped(why: &str) -> Self {
        Self::new(Cause::Skipped, Some(why.into()))
    }

    pub fn malformed(what: impl Into<String>) -> Self {
        Self::new(Cause::Malformed, Some(what.into()))
    }

    pub fn wrong_result(what: String) -> Self {
        Self::new(Cause::WrongResult, Some(what))
    }

    pub fn too_large(size: usize) -> Self {
        Self::malformed(format!("{size} bytes are past the limit of {}", limits::ANSWER_BYTES))
    }

    pub fn with_bytes(self, bytes: &[u8]) -> Self {
        let kept = &bytes[..bytes.len().min(limits::MALFORMED_BYTES)];
        Self { bytes: Some(hex::encode(kept)), ..self }
    }

    /// The driver said no, as opposed to misbehaving.
    pub fn is_refusal(&self) -> bool {
        matches!(self.error, Cause::Error(_))
    }

    pub fn is_skipped(&self) -> bool {
        self.error == Cause::Skipped
    }

    pub fn is_malformed(&self) -> bool {
        self.error == Cause::Malformed
    }

    pub fn is_fault(&self) -> bool {
        matches!(self.error, Cause::Crashed | Cause::TimedOut)
    }
}

impl From<&Fault> for Failure {
    fn from(fault: &Fault) -> Self {
        let cause = match fault.kind {
            FaultKind::Crashed => Cause::Crashed,
            FaultKind::TimedOut => Cause::TimedOut,
        };
        Self::new(cause, Some(fault.ending()))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.error {
            Cause::TimedOut => f.write_str("timed out")?,
            Cause::WrongResult => f.write_str("wrong result")?,
            other => f.write_str(&json_name(other))?,
        }
        match (&self.detail, self.code) {
            (Some(detail), _) => write!(f, " ({detail})"),
            (None, Some(code)) => write!(f, " ({code})"),
            (None, None) => Ok(()),
        }
    }
}

/// A call that ended its process, or never returned.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fault {
    pub kind: FaultKind,
    /// The call that was being made.
    pub call: String,
    /// The signal or Windows exception that ended the process.
    pub signal: Option<String>,
    /// On Windows, the file whose code raised that exception.
    pub module: Option<String>,
    /// On Windows, the DLL that the driver loads on first use, and that was not found.
    pub missing_library: Option<String>,
    /// The code that the process exited with.
    pub exit_code: Option<i64>,
    /// How long the call was waited for, in seconds.
    pub timeout: Option<f64>,
    /// What the process had printed.
    pub output: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// Whether the process died or hung.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    #[default]
    Crashed,
    TimedOut,
}

impl Fault {
    fn ending(&self) -> String {
        match (&self.signal, self.exit_code, self.timeout) {
            (Some(signal), ..) => match (&self.missing_library, &self.module) {
                (Some(library), _) => format!("{signal}: {library}"),
                (None, Some(module)) => format!("{signal} in {}", crate::text::file_name(module)),
                (None, None) => signal.clone(),
            },
            (_, Some(code), _) => format!("exit code {code}"),
            (_, _, Some(seconds)) => format!("no answer in {seconds} s"),
            _ => "contact with the process was lost".into(),
        }
    }
}

/// Reads on from the culprit's name: "crashed in clGetDeviceIDs (SIGSEGV)".
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verb = match self.kind {
            FaultKind::Crashed => "crashed",
            FaultKind::TimedOut => "hung",
        };
        write!(f, "{verb} in {} ({})", self.call, self.ending())
    }
}
