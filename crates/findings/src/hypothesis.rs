//! One possible cause of a symptom.

use clprobe_model::known::{Code, causes};
use clprobe_model::report::{Basis, Label, Paragraph, Severity};

use super::proof::Proof;
use super::remedy::Remedy;

/// How well a rule can show a cause without an experiment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    /// It was seen directly, or the driver's own words name it.
    Observed,
    /// It only fits what was seen. It is refuted if its remedies are tried and none works.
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
    pub cause: &'static Code,
    /// `None` for an unknown cause.
    pub support: Option<Support>,
    /// An experiment that has shown the cause, apart from any of the remedies.
    pub proof: Option<Proof>,
    /// For an unknown cause, what the experiments have ruled out or left open.
    pub notes: Vec<Paragraph>,
    /// The cause on this machine, in sentences. It is empty if the symptom says it all.
    pub evidence: String,
    /// In order of preference. With none, the cause's usual fix is given.
    pub remedies: Vec<Remedy>,
    pub variables: Vec<String>,
    /// The finding's severity, where that depends on the cause.
    pub severity: Option<Severity>,
}

impl Hypothesis {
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

    pub fn unknown(advice: impl Into<String>) -> Self {
        Self { support: None, ..Self::likely(causes::UNKNOWN).because("").fix(advice) }
    }

    pub fn because(self, evidence: impl Into<String>) -> Self {
        Self { evidence: evidence.into(), ..self }
    }

    /// An empty text adds nothing.
    pub fn note(mut self, label: Label, text: String) -> Self {
        self.notes.extend((!text.is_empty()).then_some(Paragraph { label, text }));
        self
    }

    /// Advice with no command.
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
