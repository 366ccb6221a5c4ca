//! One possible cause of a symptom.

use clprobe_model::known::{Code, causes};
use clprobe_model::report::{Basis, Severity};

use super::remedy::Remedy;

pub struct Hypothesis {
    pub cause: &'static Code,
    /// Before any trial. It becomes `tried` if a remedy works, and a `likely` one is refuted if
    /// none does.
    pub basis: Option<Basis>,
    /// The cause on this machine, in sentences. It is empty if the symptom says it all.
    pub evidence: String,
    /// In order of preference. With none, the cause's usual fix is given.
    pub remedies: Vec<Remedy>,
    pub variables: Vec<String>,
    /// The finding's severity, where that depends on the cause.
    pub severity: Option<Severity>,
}

impl Hypothesis {
    pub fn new(cause: &'static Code, basis: Basis) -> Self {
        let (remedies, variables) = (Vec::new(), Vec::new());
        let evidence = cause.help.into();
        Self { cause, basis: Some(basis), evidence, remedies, variables, severity: None }
    }

    pub fn observed(cause: &'static Code) -> Self {
        Self::new(cause, Basis::Observed)
    }

    pub fn likely(cause: &'static Code) -> Self {
        Self::new(cause, Basis::Likely)
    }

    pub fn unknown(advice: impl Into<String>) -> Self {
        Self { basis: None, ..Self::likely(causes::UNKNOWN).because("").fix(advice) }
    }

    pub fn because(self, evidence: impl Into<String>) -> Self {
        Self { evidence: evidence.into(), ..self }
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
