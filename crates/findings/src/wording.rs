//! Assembles a finding's text, in both of its forms at once.
//!
//! People read labelled paragraphs, such as "Cause:" and "Fix:". Programs read two strings in the
//! JSON: `message`, which says what was seen and why, and `fix`, which says what to do. Each method
//! here adds to both forms.

use clprobe_model::report::{Basis, Label, Paragraph};

use crate::hypothesis::Hypothesis;
use crate::proof::Proof;

/// The text so far. The fields become the finding's fields of the same names.
#[derive(Default)]
pub struct Wording {
    pub message: String,
    pub fix: String,
    pub paragraphs: Vec<Paragraph>,
}

impl Wording {
    pub fn new(symptom: &str, evidence: &[String]) -> Self {
        let mut wording = Self::default();
        wording.add_fact(Label::Problem, symptom);
        if !evidence.is_empty() {
            wording.add_fact(Label::Evidence, &evidence.join(" "));
        }
        wording
    }

    /// Describes the chosen cause. The hypothesis's notes go only into the paragraphs.
    pub fn add_cause(&mut self, hypothesis: &Hypothesis, basis: Option<Basis>) {
        let label = if basis == Some(Basis::Likely) { Label::LikelyCause } else { Label::Cause };
        if !hypothesis.evidence.is_empty() {
            append(&mut self.message, &label.title());
            self.add_fact(label, &hypothesis.evidence);
        }
        self.paragraphs.extend_from_slice(&hypothesis.notes);
    }

    pub fn add_advice(&mut self, label: Label, text: &str) {
        if label == Label::Workaround {
            append(&mut self.fix, "Meanwhile:");
        }
        append(&mut self.fix, text);
        self.paragraphs.push(Paragraph { label, text: text.into() });
    }

    /// Says what an experiment achieved. `noun` names what was tried: "fix" or "workaround".
    pub fn add_proof(&mut self, noun: &str, proof: &Proof) {
        append(&mut self.message, &format!("The {noun} was tried, and it {}.", proof.result()));
        let text = format!("The {noun} {}.", proof.result());
        self.paragraphs.push(Paragraph { label: Label::Tried, text });
    }

    fn add_fact(&mut self, label: Label, text: &str) {
        append(&mut self.message, text);
        self.paragraphs.push(Paragraph { label, text: text.into() });
    }
}

fn append(text: &mut String, more: &str) {
    if !text.is_empty() {
        text.push(' ');
    }
    text.push_str(more);
}
