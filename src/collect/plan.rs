//! Which queries to make. Each view brings its own plan, and pays only for what it shows.

use crate::catalog::{Param, Scope, Version};
use crate::report::{Answers, Value};
use crate::worker::protocol::Target;

pub trait Plan: Sync {
    /// What to ask, given the answers so far. It is called until it names nothing new.
    fn wanted(&self, target: Target, own: &Answers, platform: &Answers) -> Vec<&'static Param>;

    /// Drops what was asked only on the chance of an answer.
    fn tidy(&self, _answers: &mut Answers) {}
}

/// How far to go beyond what an object advertises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Breadth {
    #[default]
    Advertised,
    KeepAnswers,
    KeepErrors,
}

/// Every parameter that applies.
pub struct Inventory(pub Breadth);

/// Only enough to list the devices, and to recognise a platform.
pub struct Names;

/// Asked first, so that they survive whatever a later query does.
const IDENTITY: [&str; 6] = ["name", "vendor", "version", "extensions", "type", "driver_version"];

fn params(scope: Scope, keys: &[&str]) -> Vec<&'static Param> {
    keys.iter().filter_map(|key| scope.by_key(key)).collect()
}

impl Plan for Names {
    fn wanted(&self, target: Target, _: &Answers, _: &Answers) -> Vec<&'static Param> {
        match target.scope() {
            Scope::Platform => params(Scope::Platform, &IDENTITY[..3]),
            Scope::Device => params(Scope::Device, &IDENTITY[..1]),
        }
    }
}

impl Plan for Inventory {
    fn wanted(&self, target: Target, own: &Answers, _: &Answers) -> Vec<&'static Param> {
        if own.get("name").is_none() {
            return params(target.scope(), &IDENTITY);
        }
        // Without these two nothing seems to apply, so everything is tried.
        let version = own.opencl_version();
        let blind = version.is_none() || own.value("extensions").is_none();
        let everything = blind || self.0 != Breadth::Advertised;
        let unasked = target.scope().params().filter(|param| own.get(param.key).is_none());
        unasked
            .filter(|param| param.valid_if.is_none_or(|key| own.is_true(key)))
            .filter(|param| everything || applies(param, version, own))
            .collect()
    }

    fn tidy(&self, answers: &mut Answers) {
        if self.0 == Breadth::KeepErrors {
            return;
        }
        let expected = answers.iter().filter(|answer| match &answer.result {
            Ok(_) => false,
            Err(failure) if failure.is_fault() => false,
            Err(failure) => {
                !applies(answer.param, answers.opencl_version(), answers)
                    || (answer.param.optional && failure.is_refusal())
            }
        });
        let expected: Vec<_> = expected.map(|answer| answer.param).collect();
        answers.retain(|answer| !expected.contains(&answer.param));
    }
}

fn applies(param: &Param, version: Option<Version>, answers: &Answers) -> bool {
    let version = version.unwrap_or(Version::FIRST);
    let has_revision = |extension: &str| {
        param.revision.is_none_or(|needed| {
            let versioned = answers.items("extensions_with_version");
            let entry = versioned.iter().find(|entry| entry.name() == Some(extension));
            entry.and_then(|entry| entry.field("version")).and_then(Value::as_version)
                >= Some(needed)
        })
    };
    param.since.is_some_and(|since| version >= since)
        || param.extensions.iter().any(|name| answers.has("extensions", name) && has_revision(name))
}
