//! Something that is wrong or worth knowing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{DeviceId, UnknownKeys, is_default, json_name};
use crate::text;

const FOR_THE_REPORTER: &str = " This command is for the reporter's machine:";

/// A diagnosis, with its evidence and its fix.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// A stable name, such as `driver-crashed`. Later releases add more.
    pub id: String,
    pub severity: Severity,
    /// A stable name for the particular cause, such as `gpu-too-new`, or `unknown`.
    #[serde(default = "unknown")]
    pub cause: String,
    pub basis: Option<Basis>,
    /// What was seen.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// The finding as it is shown, in labelled paragraphs. It has all that `message` and `fix` say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paragraphs: Vec<Paragraph>,
    /// The fix as a command, where it is one: for `sh`, or on Windows for PowerShell.
    pub command: Option<String>,
    /// Whether this very fix was tried in a worker, and the device then ran a kernel.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verified: bool,
    /// The indexes in `drivers` that it is about.
    #[serde(default)]
    pub drivers: Vec<usize>,
    /// The `P:D` of each device that it is about.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub devices: Vec<DeviceId>,
    /// The variables of the environment that are its cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<String>,
    /// It asks nothing of the reader, so only the JSON has it.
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

/// What a paragraph is about. `next_step` stands for the fix where the cause is unknown, and a
/// `workaround` gives a device back without mending the cause.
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

    pub fn title(self) -> String {
        text::sentence(&json_name(self).replace('_', " ")).replace('.', ":")
    }
}

fn unknown() -> String {
    "unknown".into()
}

/// How the cause is known. It was `tried` if a change cured the fault and undoing the change brought
/// it back, `observed` if it was seen directly, and is `likely` if it only fits a known fault.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Tried,
    Observed,
    Likely,
}

/// A healthy machine has only notes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// Where a finding's words and its command come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// They were read from a file, so anyone may have written them.
    #[default]
    File,
    /// Our rules drew them from a saved report, so the command is for the machine that saved it.
    SavedObservations,
    ThisMachine,
}

impl Finding {
    pub fn is_problem(&self) -> bool {
        self.severity != Severity::Note
    }

    /// What to do, marked as a quotation if it is not ours.
    pub fn shown_fix(&self) -> String {
        match (self.origin, self.shown_command()) {
            (Origin::File, _) => format!("The file advises: \"{}\"", self.fix),
            (Origin::SavedObservations, Some(_)) => self.fix.clone() + FOR_THE_REPORTER,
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
        if let Some(advice) = paragraphs.iter_mut().rfind(|it| it.label.is_advice())
            && self.origin == Origin::SavedObservations
            && self.command.is_some()
        {
            advice.text += FOR_THE_REPORTER;
        }
        paragraphs
    }

    /// People paste what we show, so a command that came from a file is kept in the JSON only.
    pub fn shown_command(&self) -> Option<&str> {
        if self.origin == Origin::File { None } else { self.command.as_deref() }
    }
}
