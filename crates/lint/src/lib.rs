//! Checks the answers of platforms and devices against the OpenCL specification.
//!
//! This is the engine of `clprobe lint`. An OpenCL driver offers *platforms*, and each platform
//! lists *devices*. Both describe themselves through *queries*: a program asks for a *parameter*,
//! such as the largest image size, and the driver gives an *answer*. The specification says which
//! queries must be answered, and what the answers may be. Khronos, which publishes the
//! specification, also has a *conformance suite* that drivers must pass to be certified.
//!
//! A rule judges only what the report records. Its check returns `Option<()>` so that it can use
//! `?` to stop as soon as it needs an answer that is missing. So a filtered report or a partial
//! dump never breaks a rule. The returned value says nothing about whether the rule passed. Nothing
//! here does I/O.
//!
//! # The main types
//!
//! - A [`Rule`] has a name, an explanation, a reference to the specification and a check.
//! - A [`Violation`] is one place where one platform or device breaks a rule.
//!
//! # Where to start reading
//!
//! [`violations`] runs every rule on a report. Each subject has a file with a `rules` function, and
//! `bits.rs` is a short one. A check reports what it finds to the `Checker` that it is given.
//!
//! This crate is a part of clprobe, and its interface changes with every release. Other programs
//! should depend on the `clprobe` crate.

#![forbid(unsafe_code)]

mod bits;
mod checker;
mod claims;
mod evidence;
mod extensions;
mod features;
mod forms;
mod minimums;
mod platforms;
mod queries;
mod rule;
mod spirv;
mod versions;

use checker::Checker;
pub use checker::Violation;
use clprobe_model::report::Report;
pub use evidence::unrecorded_answers;
pub use rule::Rule;

pub fn rule_named(name: &str) -> Option<Rule> {
    rules().into_iter().find(|rule| rule.name == name)
}

/// Every rule, in the order in which the rules are listed and run.
pub fn rules() -> Vec<Rule> {
    let by_subject = [
        queries::rules(),
        forms::rules(),
        minimums::rules(),
        bits::rules(),
        versions::rules(),
        features::rules(),
        extensions::rules(),
        spirv::rules(),
        platforms::rules(),
    ];
    by_subject.into_iter().flatten().collect()
}

/// Runs every rule on a report. Each platform's violations are followed by those of its devices.
pub fn violations(report: &Report) -> Vec<Violation> {
    let rules = rules();
    let mut violations = Vec::new();
    for platform in &report.platforms {
        let platform = evidence::with_applicable_answers(report, platform);
        for rule in &rules {
            let mut checker =
                Checker::new(report, rule.name, rule.reference, Some(platform.index), None);
            rule.check_platform(&platform, &mut checker);
            violations.extend(checker.violations);
        }
        for device in &platform.devices {
            for rule in &rules {
                let mut checker =
                    Checker::new(report, rule.name, rule.reference, None, Some(device.id));
                rule.check_device(device, &mut checker);
                violations.extend(checker.violations);
            }
        }
    }
    violations
}
