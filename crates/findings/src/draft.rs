//! A finding whose cause and fix have not been chosen yet, and the code that chooses them.
//!
//! A rule builds a [`Draft`] from a symptom and every [`Hypothesis`] that could explain the
//! symptom. The rule need not check which hypotheses have been tested. [`Draft::resolve`] does
//! that, by looking up each [`Remedy`] among the report's *trials*, which record the experiments
//! that `clprobe doctor` has made. Resolving gives the finding, and also the next experiment to
//! make.
//!
//! A cause's *basis* says how well the cause is shown. From best to worst, it is `Tried` (a change
//! cured the symptom), `Observed` (seen directly), `Likely` (fits the evidence), or `None` for an
//! unknown cause.
//!
//! A *gap* is something that the machine should have and lacks, such as a device for one of its
//! GPUs. Each draft names the gaps that it explains. A draft is dropped if a better one explains
//! the same gap, so that one cause gets one finding.

use clprobe_model::known::{Code, Link, causes};
use clprobe_model::report::{
    Aim, Basis, DeviceId, Finding, Label, Origin, Outcome, Purpose, Severity, Trial, UnknownKeys,
};

use super::case::{Case, Gap};
use super::hypothesis::{Hypothesis, Support};
use super::proof::Proof;
use super::remedy::Remedy;
use super::wording::Wording;
use crate::NextExperiment;

/// Follows a fix that was tried without effect, but is still needed because its cause was observed.
const NOT_ENOUGH: &str = "That alone gives no device, so run `clprobe doctor` again afterwards.";

/// A symptom with its possible causes. The builder methods describe the fields that have no
/// comment.
pub struct Draft {
    /// The finding's stable id, such as `driver-crashed`.
    id: &'static Code,
    severity: Severity,
    /// What is wrong, in full sentences.
    symptom: String,
    /// Sentences about what was seen beside the symptom, such as the driver's own output.
    evidence: Vec<String>,
    /// The possible causes. If the trials refute them all, the draft is dropped.
    hypotheses: Vec<Hypothesis>,
    /// Ways to get some device back, which show nothing about the cause.
    workarounds: Vec<Remedy>,
    /// What a remedy must achieve in a trial to count as having worked.
    aim: Aim,
    /// Whether `doctor` should search the environment for a cause.
    should_search_environment: bool,
    /// The index of a driver that `doctor` should trace before that search.
    driver_to_trace: Option<usize>,
    /// Set if nothing fails and a device is merely missing.
    use_cause_as_id: bool,
    /// The severity that the finding gets once its cause is tried or observed.
    severity_once_shown: Option<Severity>,
    /// The indexes in `Report::drivers` of the drivers that the finding is about.
    drivers: Vec<usize>,
    devices: Vec<DeviceId>,
    pub explains: Vec<Gap>,
    unless_explained: Vec<Gap>,
    yields_to: Vec<Gap>,
    is_quiet: bool,
}

/// A draft whose cause and fix have been chosen. It may still be dropped in favour of another.
pub struct Resolved {
    pub finding: Finding,
    pub rank: Rank,
    /// The draft's own gaps, those that its successful trial closed, and `NoDevice` for an error.
    pub explains: Vec<Gap>,
    /// See [`Draft::unless_explained`].
    pub unless_explained: Vec<Gap>,
    /// See [`Draft::yields_to`].
    pub yields_to: Vec<Gap>,
    /// The next experiment that could tell more about this finding.
    pub next_experiment: Option<NextExperiment>,
}

/// The order in which drafts get to explain gaps. The lowest comes first, and the fields are
/// compared from top to bottom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// A draft that an earlier one can displace comes after all those that always stay.
    can_be_dropped: bool,
    /// This puts an unknown cause last, although its `basis` of `None` would sort first.
    is_cause_unknown: bool,
    basis: Option<Basis>,
    /// The cause's place in the chain from the PCI bus to a running kernel.
    link: Link,
    severity: Severity,
}

/// A remedy that a finding could offer, with its trial if there has been one.
#[derive(Clone, Copy)]
struct Offer<'a> {
    remedy: &'a Remedy,
    trial: Option<&'a Trial>,
}

impl<'a> Offer<'a> {
    fn successful_trial(self) -> Option<&'a Trial> {
        self.trial.filter(|trial| trial.has(Outcome::Worked))
    }

    fn had_no_effect(self) -> bool {
        self.trial.is_some_and(|trial| trial.has(Outcome::NoEffect))
    }

    fn is_verified(self) -> bool {
        self.trial.is_some_and(Trial::verifies)
    }
}

/// A hypothesis that the trials have not refuted, with its basis and its best remedy.
struct Candidate<'a> {
    hypothesis: &'a Hypothesis,
    basis: Option<Basis>,
    offer: Offer<'a>,
}

impl Draft {
    /// Starts a draft from a symptom. Add hypotheses with [`Self::with_hypotheses`], since a draft
    /// without any gives no finding.
    pub fn new(id: &'static Code, severity: Severity, symptom: impl Into<String>) -> Self {
        Self {
            id,
            severity,
            symptom: symptom.into(),
            evidence: Vec::new(),
            hypotheses: Vec::new(),
            workarounds: Vec::new(),
            aim: Aim::default(),
            should_search_environment: false,
            driver_to_trace: None,
            use_cause_as_id: false,
            severity_once_shown: None,
            drivers: Vec::new(),
            devices: Vec::new(),
            explains: Vec::new(),
            unless_explained: Vec::new(),
            yields_to: Vec::new(),
            is_quiet: false,
        }
    }

    /// Starts a draft for a problem that was seen directly, and is its own cause. The draft has one
    /// hypothesis, whose cause is `id`.
    pub fn observed(id: &'static Code, severity: Severity, message: impl Into<String>) -> Self {
        Self::new(id, severity, message).with_hypotheses([Hypothesis::observed(id).because("")])
    }

    /// Adds a remedy to the hypothesis of a draft that was made by [`Self::observed`].
    pub fn remedy(mut self, remedy: Remedy) -> Self {
        self.hypotheses[0].remedies.push(remedy);
        self
    }

    /// Like [`Self::remedy`], for advice that has no command.
    pub fn fix(self, advice: impl Into<String>) -> Self {
        self.remedy(Remedy::new(advice, None))
    }

    /// Adds sentences of evidence. Empty ones are left out.
    pub fn with_evidence(mut self, evidence: impl IntoIterator<Item = String>) -> Self {
        let sentences = evidence.into_iter().map(|text| text.trim().to_owned());
        self.evidence.extend(sentences.filter(|text| !text.is_empty()));
        self
    }

    /// Adds possible causes. If two are equally good, the one that was added first wins.
    pub fn with_hypotheses(mut self, hypotheses: impl IntoIterator<Item = Hypothesis>) -> Self {
        self.hypotheses.extend(hypotheses);
        self
    }

    /// Adds ways to get some device back without repairing the cause, such as using another driver.
    pub fn workarounds(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        self.workarounds.extend(remedies);
        self
    }

    /// Sets what a remedy must achieve in a trial. By default, any new device will do.
    pub fn with_aim(self, aim: Aim) -> Self {
        Self { aim, ..self }
    }

    /// Asks `doctor` to trace the driver, if one is given, and to search the environment for a
    /// cause. `doctor` stops once a fix is verified.
    pub fn request_investigation(self, driver: Option<usize>) -> Self {
        Self { should_search_environment: true, driver_to_trace: driver, ..self }
    }

    /// Marks a symptom in which nothing fails, and a device is merely missing.
    ///
    /// The cause then says more than the symptom, so the finding takes its id from the cause, if
    /// the cause has an id. The severity becomes `severity_once_shown` if the cause is tried or
    /// observed.
    pub fn use_cause_as_id(self, severity_once_shown: Severity) -> Self {
        Self { use_cause_as_id: true, severity_once_shown: Some(severity_once_shown), ..self }
    }

    pub fn drivers(mut self, drivers: impl IntoIterator<Item = usize>) -> Self {
        self.drivers.extend(drivers);
        self
    }

    pub fn devices(mut self, devices: impl IntoIterator<Item = DeviceId>) -> Self {
        self.devices.extend(devices);
        self
    }

    /// Declares that this finding accounts for these gaps. Other drafts that name one of the gaps
    /// in [`Self::unless_explained`] or [`Self::yields_to`] can then be dropped.
    pub fn explains(mut self, gaps: impl IntoIterator<Item = Gap>) -> Self {
        self.explains.extend(gaps);
        self
    }

    /// Drops this draft if a draft with a better [`Rank`] explains any of these gaps.
    pub fn unless_explained(mut self, gaps: impl IntoIterator<Item = Gap>) -> Self {
        self.unless_explained.extend(gaps);
        self
    }

    /// Drops this draft if another draft explains any of these gaps, however well this draft's own
    /// cause is shown. The other draft must not itself yield to anything.
    pub fn yields_to(mut self, gaps: impl IntoIterator<Item = Gap>) -> Self {
        self.yields_to.extend(gaps);
        self
    }

    /// Says that the finding is about this driver, and explains whatever the driver fails to give.
    pub fn blames(self, case: &Case, driver: usize) -> Self {
        self.drivers([driver]).explains(case.gaps_of_driver(driver))
    }

    /// Shows the finding only in the JSON if it ends up as a note. This is for notes that ask
    /// nothing of the reader.
    pub fn quiet(self) -> Self {
        Self { is_quiet: true, ..self }
    }

    /// Chooses the best-supported cause and its best fix, and words the finding. Returns `None` if
    /// the trials have refuted every hypothesis.
    pub fn resolve(mut self, case: &Case) -> Option<Resolved> {
        for hypothesis in &mut self.hypotheses {
            if hypothesis.remedies.is_empty() {
                hypothesis.remedies.push(Remedy::new(hypothesis.cause.fix, None));
            }
        }
        let Candidate { hypothesis, basis, offer: fix } = self.best_candidate(case)?;
        let cause = hypothesis.cause;

        let mut text = Wording::new(&self.symptom, &self.evidence);
        text.add_cause(hypothesis, basis);
        text.add_advice(
            if basis.is_some() { Label::Fix } else { Label::NextStep },
            &fix.remedy.advice,
        );
        if fix.had_no_effect() {
            text.add_advice(Label::Tried, NOT_ENOUGH);
        }
        let workaround = self.workaround_to_offer(case, fix);
        if let Some(workaround) = workaround {
            text.add_advice(Label::Workaround, &workaround.remedy.advice);
        }

        // A finding has only one command, and `verified` must describe that command. If a
        // workaround is offered, both come from the workaround.
        let is_workaround = workaround.is_some();
        let offered = workaround.unwrap_or(fix);
        let trial = offered.successful_trial();
        let proof =
            trial.and_then(|trial| Proof::of_trial(case, trial)).or(offered.remedy.proof.clone());
        if let Some(proof) = &proof {
            text.add_proof(if is_workaround { "workaround" } else { "fix" }, proof);
        }
        let is_verified = proof.as_ref().is_some_and(Proof::is_verified);

        let severity = self.final_severity(hypothesis, basis);
        let mut explains = self.explains.clone();
        if let Some(trial) = trial {
            explains.extend(case.gaps_closed_by(trial));
        }
        // Beside any other error, the general finding that there is no device would add nothing.
        if severity == Severity::Error {
            explains.push(Gap::NoDevice);
        }

        // Experiments can show nothing about a failure that comes and goes by itself.
        let is_done = (is_verified && !is_workaround) || cause == causes::INTERMITTENT;
        Some(Resolved {
            rank: Rank {
                can_be_dropped: !self.unless_explained.is_empty(),
                is_cause_unknown: basis.is_none(),
                basis,
                link: cause.link,
                severity,
            },
            next_experiment: if is_done { None } else { self.next_experiment(case) },
            finding: Finding {
                id: self.final_id(cause).name.into(),
                severity,
                cause: cause.name.into(),
                basis,
                message: text.message,
                fix: text.fix,
                paragraphs: text.paragraphs,
                command: offered.remedy.command.clone(),
                verified: is_verified,
                variables: hypothesis.variables.clone(),
                drivers: self.drivers,
                devices: self.devices,
                is_quiet: self.is_quiet && severity == Severity::Note,
                origin: Origin::ThisMachine,
                unknown_keys: UnknownKeys::new(),
            },
            explains,
            unless_explained: self.unless_explained,
            yields_to: self.yields_to,
        })
    }

    /// Picks the hypothesis with the best basis. A tie goes to the hypothesis with a verified
    /// remedy, and then to the cause that is earliest in the chain from the PCI bus to a running
    /// kernel.
    fn best_candidate<'a>(&'a self, case: &Case<'a>) -> Option<Candidate<'a>> {
        let candidates =
            self.hypotheses.iter().filter_map(|hypothesis| self.evaluate(case, hypothesis));
        candidates.min_by_key(|Candidate { hypothesis, basis, offer }| {
            (basis.is_none(), *basis, !offer.is_verified(), hypothesis.cause.link)
        })
    }

    /// The workaround to offer beside the fix. There is none if the fix has worked. A fix that has
    /// a command gives way only to a workaround that is verified.
    fn workaround_to_offer<'a>(&'a self, case: &Case<'a>, fix: Offer) -> Option<Offer<'a>> {
        let workaround = self.best_offer(case, &self.workarounds, &Aim::default())?;
        let is_useful = fix.successful_trial().is_none()
            && (fix.remedy.command.is_none() || workaround.is_verified());
        is_useful.then_some(workaround)
    }

    fn final_severity(&self, hypothesis: &Hypothesis, basis: Option<Basis>) -> Severity {
        let is_cause_shown = matches!(basis, Some(Basis::Tried | Basis::Observed));
        let severity_once_shown = self.severity_once_shown.filter(|_| is_cause_shown);
        hypothesis.severity.or(severity_once_shown).unwrap_or(self.severity)
    }

    fn final_id(&self, cause: &'static Code) -> &'static Code {
        if !self.use_cause_as_id {
            self.id
        } else if cause.is_finding_id() {
            cause
        } else {
            cause.reported_as.unwrap_or(self.id)
        }
    }

    /// Checks a hypothesis against the trials, and returns `None` if it is refuted.
    ///
    /// A likely cause is refuted when it has no remedy left to offer. An observed cause stands even
    /// then, because the problem is real although fixing it was not enough.
    fn evaluate<'a>(&self, case: &Case<'a>, hypothesis: &'a Hypothesis) -> Option<Candidate<'a>> {
        let first = &hypothesis.remedies[0];
        let offer = match self.best_offer(case, &hypothesis.remedies, &self.aim) {
            Some(offer) => offer,
            None if hypothesis.support == Some(Support::Likely) => return None,
            None => Offer { remedy: first, trial: self.trial_of(case, first, &self.aim) },
        };
        let proof =
            offer.trial.and_then(|trial| Proof::of_trial(case, trial)).or(hypothesis.proof.clone());
        let basis = proof.and_then(|proof| proof.basis()).or(hypothesis.support.map(Basis::from));
        Some(Candidate { hypothesis, basis, offer })
    }

    /// Picks a remedy that worked, or else the first that may still work.
    ///
    /// A remedy that had no effect is never picked. A guess is picked only if it worked and lost no
    /// device. Among the remedies that worked, a verified one is best, and then the one that lost
    /// the fewest devices.
    fn best_offer<'a>(
        &self,
        case: &Case<'a>,
        remedies: &'a [Remedy],
        aim: &Aim,
    ) -> Option<Offer<'a>> {
        let can_be_offered = |offer: &Offer| {
            if offer.remedy.is_guess {
                offer.trial.is_some_and(Trial::is_cure)
            } else {
                !offer.had_no_effect()
            }
        };
        let offers =
            remedies.iter().map(|remedy| Offer { remedy, trial: self.trial_of(case, remedy, aim) });
        offers.filter(can_be_offered).min_by_key(|offer| match offer.successful_trial() {
            Some(trial) => (!trial.verifies(), trial.lost.len()),
            None => (true, usize::MAX),
        })
    }

    /// Finds the trial of a remedy's change. A trial with another aim was made for another finding,
    /// and counts only if it closed one of this draft's gaps too.
    fn trial_of<'a>(&self, case: &Case<'a>, remedy: &Remedy, aim: &Aim) -> Option<&'a Trial> {
        let mut trials = case.report.trials.iter().filter(|trial| trial.purpose == Purpose::Fix);
        trials.find(|trial| {
            remedy.change() == Some(&trial.change)
                && (trial.aim.as_ref().is_none_or(|trial_aim| trial_aim == aim)
                    || case.trial_closes_any(trial, &self.explains))
        })
    }

    /// The most promising experiment that has not been made yet. The order is:
    ///
    /// 1. The remedies that some evidence points to.
    /// 2. Tracing the driver, which may give more evidence.
    /// 3. The remaining remedies, which are guesses and last resorts.
    /// 4. Searching the environment.
    /// 5. The workarounds.
    fn next_experiment(&self, case: &Case) -> Option<NextExperiment> {
        // While one driver takes the loader down, a fix for anything else would seem to fail.
        if case.loader_is_down() && !self.explains.contains(&Gap::Loader) {
            return None;
        }
        let experiment_if_untried = |remedy: &Remedy, aim: &Aim| {
            let change = remedy.change()?;
            if self.trial_of(case, remedy, aim).is_some() {
                return None;
            }
            Some(NextExperiment::Try {
                change: change.clone(),
                aim: aim.clone(),
                is_guess: remedy.is_guess,
            })
        };
        let remedies = || self.hypotheses.iter().flat_map(|hypothesis| &hypothesis.remedies);

        let mut promising = remedies().filter(|remedy| !remedy.is_guess && !remedy.is_last_resort);
        if let Some(experiment) =
            promising.find_map(|remedy| experiment_if_untried(remedy, &self.aim))
        {
            return Some(experiment);
        }
        if let Some(driver) = self.driver_to_trace
            && case.report.trials.iter().all(|trial| trial.driver != Some(driver))
        {
            return Some(NextExperiment::Trace(driver));
        }
        if let Some(experiment) =
            remedies().find_map(|remedy| experiment_if_untried(remedy, &self.aim))
        {
            return Some(experiment);
        }
        if self.should_search_environment && !self.was_environment_searched(case) {
            return Some(NextExperiment::SearchEnvironment(self.aim.clone()));
        }
        self.workarounds.iter().find_map(|remedy| experiment_if_untried(remedy, &Aim::default()))
    }

    /// A search that finds nothing is recorded with the purpose `Search`. A search that succeeds is
    /// recorded as a fix that removes something from the environment.
    fn was_environment_searched(&self, case: &Case) -> bool {
        case.report.trials.iter().any(|trial| {
            let is_search = trial.purpose == Purpose::Search
                || (trial.change.is_removal() && trial.has(Outcome::Worked));
            is_search && trial.aim.as_ref() == Some(&self.aim)
        })
    }
}
