//! One possible cause of a symptom.
//!
//! A rule attaches several hypotheses to a [`Draft`](crate::draft::Draft). Each names a cause from
//! clprobe's table of causes, says how well the evidence supports that cause, and lists remedies.
//! When the draft is resolved, the best hypothesis becomes the finding's cause.

use clprobe_model::known::{Code, causes};
use clprobe_model::report::{Basis, Label, Paragraph, Severity};

use super::proof::Proof;
use super::remedy::Remedy;

/// How well a rule can show a cause without an experiment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    /// The cause was seen directly, or the driver's own output names it.
    Observed,
    /// The cause only fits what was seen. It is refuted if its remedies are tried and none works.
    Likely,
}

impl From<Support> for Basis {
    fn from(support: Support) -> Self {
        match support {
            Support::Observed => Self::Observed,
            Support::Likely => Self::Likely,
        }
    }
}

pub struct Hypothesis {
    /// The cause's stable name, with its general explanation and fix.
    pub cause: &'static Code,
    /// `None` for an unknown cause.
    pub support: Option<Support>,
    /// An experiment that has shown the cause, other than a trial of one of the remedies.
    pub proof: Option<Proof>,
    /// For an unknown cause, what the experiments have ruled out or left open.
    pub notes: Vec<Paragraph>,
    /// Sentences that describe the cause on this machine. Empty if the symptom already says
    /// everything.
    pub evidence: String,
    /// The remedies, in order of preference. If there are none, the cause's general fix is given.
    pub remedies: Vec<Remedy>,
    /// The names of the environment variables that are to blame.
    pub variables: Vec<String>,
    /// Overrides the draft's severity if this hypothesis is chosen.
    pub severity: Option<Severity>,
}

impl Hypothesis {
    /// The text starts as the cause's general explanation. [`Self::because`] replaces it.
    pub fn new(cause: &'static Code, support: Support) -> Self {
        Self {
            cause,
            support: Some(support),
            proof: None,
            notes: Vec::new(),
            evidence: cause.help.into(),
            remedies: Vec::new(),
            variables: Vec::new(),
            severity: None,
        }
    }

    pub fn observed(cause: &'static Code) -> Self {
        Self::new(cause, Support::Observed)
    }

    pub fn likely(cause: &'static Code) -> Self {
        Self::new(cause, Support::Likely)
    }

    /// The fallback for when no cause is found. It is never refuted, and any other hypothesis beats
    /// it. `advice` is shown as the next step.
    pub fn unknown(advice: impl Into<String>) -> Self {
        Self { support: None, ..Self::likely(causes::UNKNOWN).because("").fix(advice) }
    }

    /// Sets the text that describes the cause. With `""`, the finding has no paragraph about its
    /// cause.
    pub fn because(self, evidence: impl Into<String>) -> Self {
        Self { evidence: evidence.into(), ..self }
    }

    /// Adds a paragraph after the cause, unless `text` is empty.
    pub fn note(mut self, label: Label, text: String) -> Self {
        if !text.is_empty() {
            self.notes.push(Paragraph { label, text });
        }
        self
    }

    /// Adds a remedy that is only advice, with no command.
    pub fn fix(self, advice: impl Into<String>) -> Self {
        self.remedy(Remedy::new(advice, None))
    }

    pub fn remedy(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    pub fn blames_variable(mut self, name: &str) -> Self {
        self.variables.push(name.into());
        self
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }
}
