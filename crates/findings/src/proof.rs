//! Turns the record of a successful experiment into something that a finding may claim.
//!
//! A finding's *basis* says how its cause is known. The basis is `tried`, and the fix is
//! `verified`, only by way of a [`Proof`]. A proof has private fields, and can be made only from
//! the record of an experiment that worked. So no rule can make either claim by itself.
//!
//! There are two kinds of record. A [`Trial`] is an experiment on the machine. A [`View`] is what
//! one program or one other loader gets, and holds the results of experiments in that program's
//! environment.

use clprobe_model::report::{Basis, DeviceSummary, Outcome, Trial, View};
use clprobe_model::text::join;

use crate::case::Case;

/// Evidence that a change was tried and worked.
#[derive(Clone)]
pub struct Proof {
    /// The change worked without losing any other device.
    is_cure: bool,
    /// The change is a cure, and the devices that it gave then work, as far as software decides
    /// that.
    is_verified: bool,
    /// What the change did, as a phrase that completes "The fix …", such as "gave Radeon".
    result: String,
}

impl Proof {
    /// `None` unless the trial worked.
    pub fn of_trial(case: &Case, trial: &Trial) -> Option<Self> {
        trial.has(Outcome::Worked).then(|| Self {
            is_cure: trial.is_cure(),
            is_verified: trial.verifies(),
            result: describe_result(case, trial),
        })
    }

    /// Proves that the view's `causes`, which are a program's differences from clprobe, are why the
    /// program lacks a device. The first release saved no outcome, so a missing outcome counts as
    /// success.
    pub fn of_causes(view: &View) -> Option<Self> {
        let has_worked = view.outcome.is_none_or(|outcome| outcome == Outcome::Worked);
        (has_worked && !view.causes.is_empty()).then(|| Self::in_view(false))
    }

    /// Proves that the view's fix works. A view has a fix only if the fix was tried in the
    /// program's environment, and was a cure.
    pub fn of_fix(view: &View) -> Option<Self> {
        view.fix.is_some().then(|| Self::in_view(true))
    }

    fn in_view(is_verified: bool) -> Self {
        Self { is_cure: true, is_verified, result: "gave every device".into() }
    }

    /// `Tried` for a cure. A trial that lost one device may have helped only by losing that device,
    /// so such a trial does not show the cause.
    pub fn basis(&self) -> Option<Basis> {
        self.is_cure.then_some(Basis::Tried)
    }

    pub fn is_verified(&self) -> bool {
        self.is_verified
    }

    pub fn result(&self) -> &str {
        &self.result
    }
}

/// Says which devices a trial gained, cured and lost, and whether the test kernel still failed.
fn describe_result(case: &Case, trial: &Trial) -> String {
    let mut effects = Vec::new();
    if let Some(names) = list_names(&trial.appeared) {
        effects.push(format!("gave {names}"));
    }
    for (_, device) in trial.began_to_work.iter().filter_map(|&id| case.report.find(id)) {
        effects.push(format!("cured device {}", device.title()));
    }
    if let Some(names) = list_names(&trial.lost) {
        effects.push(format!("cost {names}"));
    }
    let mut result = join(effects, ", and ");
    if let Some(failure) = trial.failed_kernel().and_then(|kernel| kernel.describe_failure()) {
        result += &format!(", though the test kernel then failed while {failure}");
    }
    result
}

/// Lists devices by name, with a run of identical ones as "2 × NAME". `None` if the list is empty.
fn list_names(devices: &[DeviceSummary]) -> Option<String> {
    let models = devices.chunk_by(|a, b| a.name == b.name).map(|alike| match alike.len() {
        1 => alike[0].name.clone(),
        number => format!("{number} × {}", alike[0].name),
    });
    Some(join(models, ", ")).filter(|names| !names.is_empty())
}
