//! Everything that `explain` knows besides parameters, in one form.

use clprobe_lint as lint;
use clprobe_model::catalog::glossary;
use clprobe_model::known::{Topic, causes, ids};
use clprobe_model::report::{Kind, json_name};
use clprobe_model::select::host_key::{HOST_KEYS, HostKey};
use clprobe_model::select::key::{DERIVED_KEYS, Key};
use clprobe_model::text::fold;
use serde::Serialize;

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Term {
    pub kind: TermKind,
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<&'static str>,
    /// The number of an error, or of a status as an exit code has it.
    pub code: Option<i32>,
    pub help: String,
    /// For a finding: its heading in the manual, and what to do about it.
    pub topic: Option<&'static str>,
    pub fix: Option<&'static str>,
    /// Where the specification makes a lint rule's demand.
    pub reference: Option<&'static str>,
    /// Other names that `explain` knows, and that say more.
    pub see: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TermKind {
    Word,
    DerivedKey,
    HostKey,
    Extension,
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

    /// An error also goes by its number, with or without the sign, and by its name without `CL_`.
    pub fn is_named(&self, pattern: &str) -> bool {
        let folded = fold(pattern);
        let is_the_error = self.code.is_some_and(|code| {
            // A status is written in hexadecimal, or in decimal with or without a sign.
            let bits = code.cast_unsigned();
            let spellings = [format!("{bits:#x}"), format!("{bits:x}"), bits.to_string()];
            (self.kind == TermKind::WindowsStatus && spellings.contains(&folded))
                || pattern.parse().is_ok_and(|number: i32| number == code || number == -code)
                || fold(&self.name) == format!("cl_{folded}")
        });
        is_the_error || self.names().any(|name| fold(name) == folded)
    }

    pub fn mentions(&self, pattern: &str) -> bool {
        let folded = fold(pattern);
        self.names().any(|name| fold(name).contains(&folded))
    }
}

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
        let kind = if code.topic.is_some() { TermKind::Finding } else { TermKind::Cause };
        let term = Term::new(kind, code.name, code.help);
        terms.push(Term { topic: code.topic.map(Topic::heading), fix: Some(code.fix), ..term });
    }
    for rule in lint::rules() {
        let term = Term::new(TermKind::LintRule, rule.name, &rule.explanation);
        terms.push(Term { reference: Some(rule.reference), ..term });
    }
    terms
}

/// The terms with `pattern` in a name. Those that it names exactly stand first.
pub fn find(pattern: &str) -> Vec<Term> {
    let mut found = terms();
    // A variable's key is made up on demand.
    if let Some(Key::Host(key)) = Key::named(pattern)
        && !HOST_KEYS.contains(key)
    {
        found.push(Term::of_host(key));
    }
    // A number is an error's, and no part of a name such as `cl_khr_fp64` or `-9999`.
    let is_number = pattern.parse::<i64>().is_ok_and(|number| number <= 0);
    found.retain(|term| term.is_named(pattern) || (!is_number && term.mentions(pattern)));
    found.sort_by_key(|term| !term.is_named(pattern));
    found
}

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
