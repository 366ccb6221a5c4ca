//! The ways in which a call into a driver can go wrong.
//!
//! A [`Failure`] is any reason why a call gave no usable result, including an ordinary OpenCL error
//! code. A [`Fault`] is the detailed record of the two worst cases: the call crashed the worker
//! process that made it, or never returned.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{UnknownKeys, json_name};
use crate::catalog::glossary::ERRORS;
use crate::limits;

/// Why a call gave no usable result.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// The OpenCL error's name, or `crashed`, `timed_out`, `skipped`, `malformed` or
    /// `wrong_result`.
    #[schemars(with = "String")]
    pub error: Cause,
    /// The OpenCL error's number.
    pub code: Option<i32>,
    /// What happened, in words.
    pub detail: Option<String>,
    /// The start of a malformed answer, in hexadecimal.
    pub bytes: Option<String>,
    /// Whether the failed call was the one that asks for the answer's size. A query takes two
    /// calls: one for the size, and one for the value.
    #[serde(skip)]
    pub in_size_query: bool,
    #[serde(flatten)]
    pub unknown_keys: Box<UnknownKeys>,
}

/// The kind of a [`Failure`]. It is unrelated to the cause of a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Crashed,
    TimedOut,
    /// clprobe did not make the call, for example because the driver had crashed too often.
    Skipped,
    /// The driver's answer had an impossible size or content.
    Malformed,
    /// A kernel ran, and computed the wrong values.
    WrongResult,
    /// The driver returned the OpenCL error with this name.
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

    /// The failure for an OpenCL error code.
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

    /// The failure for an answer of `size` bytes, which exceeds [`limits::ANSWER_BYTES`].
    pub fn too_large(size: usize) -> Self {
        Self::malformed(format!("{size} bytes are past the limit of {}", limits::ANSWER_BYTES))
    }

    /// Attaches the start of a malformed answer as evidence.
    pub fn with_bytes(self, bytes: &[u8]) -> Self {
        let kept = &bytes[..bytes.len().min(limits::MALFORMED_BYTES)];
        Self { bytes: Some(hex::encode(kept)), ..self }
    }

    /// Whether the driver returned an error code, as opposed to misbehaving.
    pub fn is_error_code(&self) -> bool {
        matches!(self.error, Cause::Error(_))
    }

    pub fn is_skipped(&self) -> bool {
        self.error == Cause::Skipped
    }

    pub fn is_malformed(&self) -> bool {
        self.error == Cause::Malformed
    }

    /// Whether the driver crashed or hung.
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

/// A crash or a hang: a call that ended its process, or never returned.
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
    /// On Windows, a DLL that the driver loads on first use, and that was not found.
    pub missing_library: Option<String>,
    /// The code that the process exited with.
    pub exit_code: Option<i64>,
    /// How long clprobe waited for the call, in seconds.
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
    /// Describes how the call ended, using the most specific detail that was recorded.
    fn ending(&self) -> String {
        if let Some(signal) = &self.signal {
            match (&self.missing_library, &self.module) {
                (Some(library), _) => format!("{signal}: {library}"),
                (None, Some(module)) => format!("{signal} in {}", crate::text::file_name(module)),
                (None, None) => signal.clone(),
            }
        } else if let Some(code) = self.exit_code {
            format!("exit code {code}")
        } else if let Some(seconds) = self.timeout {
            format!("no answer in {seconds} s")
        } else {
            "contact with the process was lost".into()
        }
    }
}

/// The text is worded to follow the name of the driver or loader at fault, as in "crashed in
/// clGetDeviceIDs (SIGSEGV)".
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verb = match self.kind {
            FaultKind::Crashed => "crashed",
            FaultKind::TimedOut => "hung",
        };
        write!(f, "{verb} in {} ({})", self.call, self.ending())
    }
}
