//! Collects the terms that `clprobe explain` knows, and searches them.
//!
//! Terms come from several tables in other crates: the glossary, keys, extensions, error codes,
//! findings and lint rules. This module converts them all to [`Term`]. Parameters have more fields,
//! so `render/explain.rs` looks them up separately.

use clprobe_lint as lint;
use clprobe_model::catalog::glossary;
use clprobe_model::known::{Topic, causes, ids};
use clprobe_model::report::{Kind, json_name};
use clprobe_model::select::host_key::{HOST_KEYS, HostKey};
use clprobe_model::select::key::{DERIVED_KEYS, Key};
use clprobe_model::text::normalise_name;
use serde::Serialize;

/// One name and its explanation, as `explain --json` prints it.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Term {
    pub kind: TermKind,
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<&'static str>,
    /// The number of an OpenCL error, or of a Windows status in the signed form that an exit code
    /// has.
    pub code: Option<i32>,
    pub help: String,
    /// For a finding, the heading that it stands under in the manual.
    pub topic: Option<&'static str>,
    /// For a finding or a cause, what to do about it.
    pub fix: Option<&'static str>,
    /// For a lint rule, the place in the OpenCL specification that states the requirement.
    pub reference: Option<&'static str>,
    /// Related names that `explain` also knows.
    pub see: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TermKind {
    /// A word of the glossary.
    Word,
    /// A key whose value clprobe works out, such as `kind`, instead of asking the driver for it.
    DerivedKey,
    /// A key for a fact about the machine, such as `host.os`.
    HostKey,
    /// An optional addition to OpenCL, such as `cl_khr_fp64`.
    Extension,
    /// An optional part of OpenCL C, the language that kernels are written in.
    Feature,
    Error,
    WindowsStatus,
    Finding,
    Cause,
    LintRule,
}

impl Term {
    fn new(kind: TermKind, name: &str, help: &str) -> Self {
        Self {
            kind,
            name: name.into(),
            aliases: Vec::new(),
            code: None,
            help: help.into(),
            topic: None,
            fix: None,
            reference: None,
            see: Vec::new(),
        }
    }

    fn of_host(key: &HostKey) -> Self {
        Self::new(TermKind::HostKey, &key.name, &key.help)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.name.as_str()].into_iter().chain(self.aliases.iter().copied())
    }

    /// Whether `pattern` is one of the term's whole names, ignoring case and the choice of
    /// separators. An error also goes by its number, with or without the sign, and by its name
    /// without `CL_`.
    pub fn is_named(&self, pattern: &str) -> bool {
        let folded = normalise_name(pattern);
        let matches_error = self.code.is_some_and(|code| {
            // A status is written in hexadecimal, or in decimal with or without a sign.
            let bits = code.cast_unsigned();
            let spellings = [format!("{bits:#x}"), format!("{bits:x}"), bits.to_string()];
            (self.kind == TermKind::WindowsStatus && spellings.contains(&folded))
                || pattern.parse().is_ok_and(|number: i32| number == code || number == -code)
                || normalise_name(&self.name) == format!("cl_{folded}")
        });
        matches_error || self.names().any(|name| normalise_name(name) == folded)
    }

    /// Whether `pattern` is part of one of the term's names.
    pub fn mentions(&self, pattern: &str) -> bool {
        let folded = normalise_name(pattern);
        self.names().any(|name| normalise_name(name).contains(&folded))
    }
}

/// Returns every term, in the order in which `explain` lists them.
pub fn terms() -> Vec<Term> {
    let mut terms = Vec::new();
    for word in glossary::WORDS {
        terms.push(Term {
            aliases: word.names[1..].into(),
            see: word.see.iter().map(|&name| name.into()).collect(),
            ..Term::new(TermKind::Word, word.names[0], word.meaning)
        });
    }
    terms.extend(DERIVED_KEYS.map(|(key, help)| Term::new(TermKind::DerivedKey, key, help)));
    for key in Key::derived() {
        let Key::Ability(ability) = key else { continue };
        let term = Term::new(TermKind::DerivedKey, ability.key(), ability.help());
        terms.push(Term {
            aliases: vec![ability.row().label],
            see: vec![ability.row().claim.param.key.into()],
            ..term
        });
    }
    for kind in Kind::ALL.map(json_name) {
        let help = format!("Short for the condition kind={kind}.");
        terms.push(Term {
            see: vec!["kind".into()],
            ..Term::new(TermKind::DerivedKey, &kind, &help)
        });
    }
    terms.extend(HOST_KEYS.iter().map(Term::of_host));
    for (name, help) in glossary::extensions() {
        terms.push(Term { see: keys_added_by(name), ..Term::new(TermKind::Extension, name, help) });
    }
    for (name, help) in glossary::FEATURES {
        terms.push(Term::new(TermKind::Feature, name, help));
    }
    for &(code, name, help) in glossary::ERRORS {
        terms.push(Term { code: Some(code), ..Term::new(TermKind::Error, name, help) });
    }
    for &(code, name, help) in glossary::STATUSES {
        let term = Term::new(TermKind::WindowsStatus, name, help);
        terms.push(Term { code: Some(code.cast_signed()), ..term });
    }
    for code in ids::ALL.iter().chain(causes::ALL) {
        let kind = if code.is_finding_id() { TermKind::Finding } else { TermKind::Cause };
        let term = Term::new(kind, code.name, code.help);
        terms.push(Term { topic: code.topic.map(Topic::heading), fix: Some(code.fix), ..term });
    }
    for rule in lint::rules() {
        let term = Term::new(TermKind::LintRule, rule.name, &rule.explanation);
        terms.push(Term { reference: Some(rule.reference), ..term });
    }
    terms
}

/// Returns the terms that have `pattern` in a name, with exact matches first.
pub fn find(pattern: &str) -> Vec<Term> {
    let mut found = terms();
    // The key for an environment variable is in no table. It is created when it is asked for.
    if let Some(Key::Host(key)) = Key::named(pattern)
        && !HOST_KEYS.contains(key)
    {
        found.push(Term::of_host(key));
    }
    // Zero or a negative number is an error code. It must not match part of a name such as
    // `cl_khr_fp64` or `-9999`.
    let is_error_code = pattern.parse::<i64>().is_ok_and(|number| number <= 0);
    found.retain(|term| term.is_named(pattern) || (!is_error_code && term.mentions(pattern)));
    found.sort_by_key(|term| !term.is_named(pattern));
    found
}

/// The keys of the parameters that `extension` adds to OpenCL.
fn keys_added_by(extension: &str) -> Vec<String> {
    let is_added =
        |key: &Key| key.param().is_some_and(|param| param.extensions.contains(&extension));
    Key::params().filter(is_added).map(Key::name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_term_is_explained_in_sentences_and_points_to_names_that_exist() {
        let terms = terms();
        for term in &terms {
            assert!(term.help.ends_with('.'), "{}: {}", term.name, term.help);
            for name in &term.see {
                let is_term = terms.iter().any(|other| other.name == *name);
                assert!(is_term || Key::parse(name).is_ok(), "{}: {name}", term.name);
            }
        }
    }
}
