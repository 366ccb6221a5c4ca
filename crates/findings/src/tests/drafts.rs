//! Tests of how a draft chooses its cause and its fix, with made-up hypotheses and trials.

use clprobe_model::known::{causes, ids};
use clprobe_model::report::Severity;

use super::*;
use crate::case::{Case, Gap};
use crate::draft::{Draft, Resolved};
use crate::hypothesis::Hypothesis;
use crate::remedy::Remedy;

/// Each remedy unsets one variable. The variable's name says how that remedy's trial went.
const NO_EFFECT: &str = "NO_EFFECT";
const UNVERIFIED: &str = "UNVERIFIED";
const VERIFIED: &str = "VERIFIED";
const UNTRIED: &str = "UNTRIED";

fn report() -> Report {
    let trial = |name: &str, outcome: &str, kernel: Value| {
        let appeared = json!([{ "name": "Radeon", "kernel": kernel }]);
        json!({ "change": { "unset": [name] }, "outcome": outcome, "appeared": appeared })
    };
    Machine::new()
        .with("trials", trial(NO_EFFECT, "no_effect", Value::Null))
        .with("trials", trial(UNVERIFIED, "worked", failed("build", "crashed")))
        .with("trials", trial(VERIFIED, "worked", json!({ "goal": "run", "passed": true })))
        .report()
}

fn unset(case: &Case, name: &str) -> Remedy {
    Remedy::from_change(case, Step::Unset(name.into()))
}

fn draft(hypotheses: impl IntoIterator<Item = Hypothesis>) -> Draft {
    Draft::new(ids::DRIVER_WITHOUT_DEVICE, Severity::Note, "No device.").with_hypotheses(hypotheses)
}

/// The variable that the finding's command unsets.
fn offered(resolved: Option<Resolved>) -> String {
    resolved.unwrap().finding.command.unwrap().replace("unset ", "")
}

#[test]
fn a_verified_fix_wins_over_one_that_only_gave_a_device() {
    let report = report();
    let case = &Case::new(&report);
    let with = |name| Hypothesis::likely(causes::VARIABLE).remedy(unset(case, name));
    assert_eq!(offered(draft([with(UNVERIFIED), with(VERIFIED)]).resolve(case)), VERIFIED);
    let with_all = with(UNTRIED).remedy(unset(case, UNVERIFIED)).remedy(unset(case, VERIFIED));
    assert_eq!(offered(draft([with_all]).resolve(case)), VERIFIED);
}

#[test]
fn a_fix_without_effect_refutes_a_likely_cause_and_not_an_observed_one() {
    let report = report();
    let case = &Case::new(&report);
    let resolve =
        |hypothesis: Hypothesis| draft([hypothesis.remedy(unset(case, NO_EFFECT))]).resolve(case);
    assert!(resolve(Hypothesis::likely(causes::VARIABLE)).is_none());
    let finding = resolve(Hypothesis::observed(causes::VARIABLE)).unwrap().finding;
    assert_eq!((finding.basis, finding.verified), (Some(Basis::Observed), false));
}

#[test]
fn a_workaround_replaces_a_fix_only_if_it_is_verified_and_the_fix_has_not_worked() {
    let report = report();
    let case = &Case::new(&report);
    for (fix, workaround, expected) in [
        (UNTRIED, VERIFIED, VERIFIED),
        (UNTRIED, UNVERIFIED, UNTRIED),
        (UNVERIFIED, VERIFIED, UNVERIFIED),
    ] {
        let hypothesis = Hypothesis::likely(causes::VARIABLE).remedy(unset(case, fix));
        let draft = draft([hypothesis]).workarounds([unset(case, workaround)]);
        assert_eq!(offered(draft.resolve(case)), expected, "{fix} {workaround}");
    }
}

#[test]
fn a_missing_device_becomes_a_problem_only_once_its_cause_is_shown() {
    let report = report();
    let case = &Case::new(&report);
    let severity = |name| {
        let hypothesis = Hypothesis::likely(causes::VARIABLE).remedy(unset(case, name));
        draft([hypothesis]).use_cause_as_id(Severity::Error).resolve(case).unwrap().finding.severity
    };
    assert_eq!([severity(UNTRIED), severity(VERIFIED)], [Severity::Note, Severity::Error]);
}

#[test]
fn a_draft_that_may_be_dropped_ranks_last_even_with_a_better_cause() {
    let report = report();
    let case = &Case::new(&report);
    let rank = |draft: Draft| draft.resolve(case).unwrap().rank;
    let may_be_dropped =
        draft([Hypothesis::observed(causes::VARIABLE)]).unless_explained([Gap::NoDevice]);
    assert!(rank(draft([Hypothesis::unknown("")])) < rank(may_be_dropped));
}

#[test]
fn a_promising_remedy_is_tried_first_and_a_search_is_made_once() {
    let next = |machine: &Machine, with_untried: fn(Remedy) -> Option<Remedy>| {
        let report = machine.report();
        let case = &Case::new(&report);
        let remedy = with_untried(unset(case, UNTRIED));
        let likely = remedy.map(|remedy| Hypothesis::likely(causes::VARIABLE).remedy(remedy));
        let draft = draft(likely).with_hypotheses([Hypothesis::unknown("")]);
        draft.request_investigation(Some(0)).resolve(case).unwrap().next_experiment
    };
    let untraced = Machine::new().driver("pocl");
    assert!(matches!(next(&untraced, Some), Some(NextExperiment::Try { .. })));
    assert!(matches!(
        next(&untraced, |remedy| Some(remedy.guess())),
        Some(NextExperiment::Trace(0))
    ));

    let traced = untraced.traced(json!({}));
    let after = |trial: Value| next(&traced.clone().with("trials", trial), |_| None);
    let search = |aim: Value| json!({ "purpose": "search", "change": { "left_out": 9 }, "aim": aim, "outcome": "no_effect" });
    let removal =
        |outcome| json!({ "change": { "unset": ["OTHER"] }, "aim": {}, "outcome": outcome });
    assert!(after(search(json!({}))).is_none());
    assert!(after(removal("worked")).is_none());
    for trial in [search(json!({ "driver": 0 })), removal("no_effect")] {
        assert!(matches!(after(trial), Some(NextExperiment::SearchEnvironment(_))));
    }
}
