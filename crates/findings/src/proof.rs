//! What an experiment has shown, as a finding may claim it.
//!
//! A finding's basis is `tried`, and its fix is `verified`, only by way of a [`Proof`]. A proof can be
//! made only from the record of an experiment that worked, so no rule can claim either by itself.

use clprobe_model::report::{Basis, DeviceSummary, Outcome, Trial, View};
use clprobe_model::text::join;

use crate::case::Case;

#[derive(Clone)]
pub struct Proof {
    is_cure: bool,
    is_verified: bool,
    /// What the change gave. It reads on from "it".
    result: String,
}

impl Proof {
    pub fn of_trial(case: &Case, trial: &Trial) -> Option<Self> {
        trial.has(Outcome::Worked).then(|| Self {
            is_cure: trial.is_cure(),
            is_verified: trial.verifies(),
            result: result(case, trial),
        })
    }

    /// That a program's differences from clprobe are the cause. The first release saved no outcome.
    pub fn of_causes(view: &View) -> Option<Self> {
        let has_worked = view.outcome.is_none_or(|outcome| outcome == Outcome::Worked);
        (has_worked && !view.causes.is_empty()).then(|| Self::in_view(false))
    }

    /// A view has a fix only if that was tried in the program's surroundings, and was a cure.
    pub fn of_fix(view: &View) -> Option<Self> {
        view.fix.is_some().then(|| Self::in_view(true))
    }

    fn in_view(is_verified: bool) -> Self {
        Self { is_cure: true, is_verified, result: "gave every device".into() }
    }

    /// A trial that cost a device may have helped only by that, so it does not show the cause.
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

fn result(case: &Case, trial: &Trial) -> String {
    let names = |devices: &[DeviceSummary]| {
        let models = devices.chunk_by(|a, b| a.name == b.name).map(|alike| match alike.len() {
            1 => alike[0].name.clone(),
            number => format!("{number} × {}", alike[0].name),
        });
        Some(join(models, ", ")).filter(|names| !names.is_empty())
    };
    let failure = trial.failed_kernel().and_then(|kernel| kernel.what_failed());
    let working = trial.began_to_work.iter().filter_map(|&id| case.report.find(id));
    let gains = (names(&trial.appeared).map(|names| format!("gave {names}")).into_iter())
        .chain(working.map(|(_, device)| format!("cured device {}", device.title())))
        .chain(names(&trial.lost).map(|names| format!("cost {names}")));
    let caveat =
        failure.map(|failure| format!(", though the test kernel then failed while {failure}"));
    join(gains, ", and ") + &caveat.unwrap_or_default()
}
