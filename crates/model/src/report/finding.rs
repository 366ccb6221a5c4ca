//! A finding, which is something that is wrong with a machine's OpenCL or is worth knowing.
//!
//! The findings crate produces these, and [`known::ids`](crate::known::ids) lists their kinds. A
//! finding can also be read from a saved report, and then its text and its command may have been
//! written by anyone. So output must use the `shown_` methods, which take the finding's [`Origin`]
//! into account.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{DeviceId, UnknownKeys, is_default, json_name};
use crate::text;

/// Introduces a command that was worked out from someone's saved report.
const OTHER_MACHINE_NOTICE: &str = " This command is for the reporter's machine:";

/// A diagnosis, with its evidence and its fix.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// A stable name for the kind of finding, such as `driver-crashed`. Later releases add more.
    pub id: String,
    pub severity: Severity,
    /// A stable name for the particular cause, such as `gpu-too-new`, or `unknown`.
    #[serde(default = "unknown_cause")]
    pub cause: String,
    pub basis: Option<Basis>,
    /// What was seen.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// The finding as it is shown, in labelled paragraphs. It has all that `message` and `fix` say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paragraphs: Vec<Paragraph>,
    /// The fix as a command, if there is one. It is written for `sh`, or on Windows for PowerShell.
    pub command: Option<String>,
    /// Whether this exact fix was tried in a worker process, and the device then ran a kernel.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verified: bool,
    /// The indexes in the report's `drivers` of the drivers that the finding is about.
    #[serde(default)]
    pub drivers: Vec<usize>,
    /// The `P:D` of each device that the finding is about.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub devices: Vec<DeviceId>,
    /// The environment variables that cause the problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<String>,
    /// Whether the finding appears only in the JSON, because the reader need not act on it.
    #[serde(skip)]
    pub is_quiet: bool,
    #[serde(skip)]
    pub origin: Origin,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// One part of a finding.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Paragraph {
    pub label: Label,
    /// One or more sentences.
    pub text: String,
}

/// What a paragraph is about. `next_step` takes the place of the fix if the cause is unknown. A
/// `workaround` restores a device without removing the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Problem,
    Evidence,
    Cause,
    LikelyCause,
    RuledOut,
    NoAnswer,
    Fix,
    NextStep,
    Workaround,
    Tried,
    #[serde(other)]
    Note,
}

impl Label {
    /// Whether the paragraph tells the reader what to do.
    pub fn is_advice(self) -> bool {
        matches!(self, Self::Fix | Self::NextStep | Self::Workaround)
    }

    /// The label as it is printed, such as `Likely cause:`.
    pub fn title(self) -> String {
        text::sentence(&json_name(self).replace('_', " ")).replace('.', ":")
    }
}

fn unknown_cause() -> String {
    "unknown".into()
}

/// How the cause is known. It is `tried` if a change cured the problem and undoing the change
/// brought the problem back. It is `observed` if it was seen directly. It is `likely` if the
/// evidence only fits a known problem.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Tried,
    Observed,
    Likely,
}

/// How serious a finding is. A healthy machine has only notes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// Where a finding's text and command come from, which decides how far they can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The finding was read from a file, so anyone may have written it.
    #[default]
    File,
    /// clprobe's rules produced the finding from a saved report, so the command is for the machine
    /// that saved the report.
    SavedObservations,
    /// clprobe's rules produced the finding from a live run.
    ThisMachine,
}

impl Finding {
    /// Whether this is an error or a warning.
    pub fn is_problem(&self) -> bool {
        self.severity != Severity::Note
    }

    /// The fix to show. A fix that was read from a file is marked as a quotation.
    pub fn shown_fix(&self) -> String {
        match (self.origin, self.shown_command()) {
            (Origin::File, _) => format!("The file advises: \"{}\"", self.fix),
            (Origin::SavedObservations, Some(_)) => self.fix.clone() + OTHER_MACHINE_NOTICE,
            _ => self.fix.clone(),
        }
    }

    /// The paragraphs to show. [`Self::shown_command`] belongs after the last one that is advice.
    pub fn shown_paragraphs(&self) -> Vec<Paragraph> {
        if self.origin == Origin::File {
            let parts = [(Label::Problem, self.message.clone()), (Label::Fix, self.shown_fix())];
            return parts.map(|(label, text)| Paragraph { label, text }).into();
        }
        let mut paragraphs = self.paragraphs.clone();
        if let Some(advice) = paragraphs.iter_mut().rfind(|paragraph| paragraph.label.is_advice())
            && self.origin == Origin::SavedObservations
            && self.command.is_some()
        {
            advice.text += OTHER_MACHINE_NOTICE;
        }
        paragraphs
    }

    /// The command to show. Users paste what clprobe shows into a shell, so a command that was read
    /// from a file is never shown, and stays in the JSON only.
    pub fn shown_command(&self) -> Option<&str> {
        if self.origin == Origin::File { None } else { self.command.as_deref() }
    }
}
