//! A finding whose cause and fix have not been chosen yet.

use clprobe_model::known::{Code, Link, causes};
use clprobe_model::report::{
    Aim, Basis, DeviceId, Finding, Label, Origin, Outcome, Purpose, Severity, Trial, UnknownKeys,
};

use super::case::{Case, Gap};
use super::hypothesis::{Hypothesis, Support};
use super::proof::Proof;
use super::remedy::Remedy;
use super::wording::Wording;
use crate::Lead;

const NOT_ENOUGH: &str = "That alone gives no device, so run `clprobe doctor` again afterwards.";

pub struct Draft {
    id: &'static Code,
    severity: Severity,
    symptom: String,
    /// What was seen beside the symptom, such as the driver's own words.
    evidence: Vec<String>,
    /// If the trials refute them all, the draft is withdrawn.
    hypotheses: Vec<Hypothesis>,
    /// Ways to get some device back, which show nothing about the cause.
    workarounds: Vec<Remedy>,
    /// What its hypotheses' remedies are meant to bring about.
    aim: Aim,
    /// `Some` if `doctor` should search the environment for a cause. The inner value is the driver that
    /// it should trace first.
    investigation: Option<Option<usize>>,
    /// `Some` if nothing fails and a device is merely missing. The value is the severity that the finding
    /// gets once its cause is shown.
    use_cause_as_id: Option<Severity>,
    drivers: Vec<usize>,
    devices: Vec<DeviceId>,
    pub explains: Vec<Gap>,
    unless: Vec<Gap>,
    yields_to: Vec<Gap>,
    is_quiet: bool,
}

pub struct Settled {
    pub finding: Finding,
    /// The lowest comes first. The fields are: whether it can be dropped, whether its cause is unknown,
    /// how well the cause is shown, the cause's place between the bus and a kernel, and the severity.
    pub rank: (bool, bool, Option<Basis>, Link, Severity),
    pub explains: Vec<Gap>,
    pub unless: Vec<Gap>,
    pub yields_to: Vec<Gap>,
    pub lead: Option<Lead>,
}

/// A remedy, with its trial if there has been one.
type Offer<'a> = (&'a Remedy, Option<&'a Trial>);

impl Draft {
    /// A symptom, which needs hypotheses.
    pub fn new(id: &'static Code, severity: Severity, symptom: impl Into<String>) -> Self {
        Self {
            id,
            severity,
            symptom: symptom.into(),
            evidence: Vec::new(),
            hypotheses: Vec::new(),
            workarounds: Vec::new(),
            aim: Aim::default(),
            investigation: None,
            use_cause_as_id: None,
            drivers: Vec::new(),
            devices: Vec::new(),
            explains: Vec::new(),
            unless: Vec::new(),
            yields_to: Vec::new(),
            is_quiet: false,
        }
    }

    /// A fault that was seen directly, and is its own cause.
    pub fn seen(id: &'static Code, severity: Severity, message: impl Into<String>) -> Self {
        Self::new(id, severity, message).suspect([Hypothesis::observed(id).because("")])
    }

    /// For a fault that was [`Self::seen`].
    pub fn remedy(mut self, remedy: Remedy) -> Self {
        self.hypotheses[0].remedies.push(remedy);
        self
    }

    pub fn fix(self, advice: impl Into<String>) -> Self {
        self.remedy(Remedy::new(advice, None))
    }

    /// Adds sentences of evidence. Empty ones are left out.
    pub fn showing(mut self, evidence: impl IntoIterator<Item = String>) -> Self {
        let sentences = evidence.into_iter().map(|text| text.trim().to_owned());
        self.evidence.extend(sentences.filter(|text| !text.is_empty()));
        self
    }

    pub fn suspect(mut self, hypotheses: impl IntoIterator<Item = Hypothesis>) -> Self {
        self.hypotheses.extend(hypotheses);
        self
    }

    pub fn workarounds(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        self.workarounds.extend(remedies);
        self
    }

    pub fn aiming(self, aim: Aim) -> Self {
        Self { aim, ..self }
    }

    /// Has `doctor` trace the driver, and search the environment, until a fix is verified.
    pub fn investigated(self, driver: Option<usize>) -> Self {
        Self { investigation: Some(driver), ..self }
    }

    /// Nothing fails, and a device is merely missing. The finding then takes its id from its cause.
    pub fn use_cause_as_id(self, severity_once_shown: Severity) -> Self {
        Self { use_cause_as_id: Some(severity_once_shown), ..self }
    }

    pub fn drivers(mut self, drivers: impl IntoIterator<Item = usize>) -> Self {
        self.drivers.extend(drivers);
        self
    }

    pub fn devices(mut self, devices: impl IntoIterator<Item = DeviceId>) -> Self {
        self.devices.extend(devices);
        self
    }

    /// No other finding needs to speak of these.
    pub fn explains(mut self, gaps: impl IntoIterator<Item = Gap>) -> Self {
        self.explains.extend(gaps);
        self
    }

    /// It is dropped if a better finding explains any of these.
    pub fn unless(mut self, gaps: impl IntoIterator<Item = Gap>) -> Self {
        self.unless.extend(gaps);
        self
    }

    /// It is dropped if any other finding explains any of these, however well its own cause is shown.
    pub fn yields_to(mut self, gaps: impl IntoIterator<Item = Gap>) -> Self {
        self.yields_to.extend(gaps);
        self
    }

    /// It is about this driver, and accounts for whatever that driver fails to give.
    pub fn blames(self, case: &Case, driver: usize) -> Self {
        self.drivers([driver]).explains(case.gaps_of_driver(driver))
    }

    /// As a note it asks nothing of the reader, so only the JSON has it.
    pub fn quiet(self) -> Self {
        Self { is_quiet: true, ..self }
    }

    /// Chooses the cause that is shown best, and its best fix.
    pub fn settle(mut self, case: &Case) -> Option<Settled> {
        for hypothesis in self.hypotheses.iter_mut().filter(|it| it.remedies.is_empty()) {
            hypothesis.remedies.push(Remedy::new(hypothesis.cause.fix, None));
        }
        let standing = self.hypotheses.iter().filter_map(|it| Some((it, self.weigh(case, it)?)));
        let (hypothesis, (basis, (remedy, trial))) =
            standing.min_by_key(|(it, (basis, (_, trial)))| {
                (basis.is_none(), *basis, !trial.is_some_and(Trial::verifies), it.cause.link)
            })?;

        let mut text = Wording::new(&self.symptom, &self.evidence);
        text.add_cause(hypothesis, basis);
        text.add_advice(if basis.is_some() { Label::Fix } else { Label::NextStep }, &remedy.advice);
        if trial.is_some_and(|trial| trial.has(Outcome::NoEffect)) {
            text.add_advice(Label::Tried, NOT_ENOUGH);
        }
        let (mut given, mut trial, mut is_workaround) = (remedy, trial.filter(has_worked), false);
        if let Some((workaround, tried)) = self.best_offer(case, &self.workarounds, &Aim::default())
            && trial.is_none()
            && (remedy.command.is_none() || tried.is_some_and(Trial::verifies))
        {
            text.add_advice(Label::Workaround, &workaround.advice);
            (given, trial, is_workaround) = (workaround, tried.filter(has_worked), true);
        }
        let proof = trial.and_then(|trial| Proof::of_trial(case, trial)).or(given.proof.clone());
        if let Some(proof) = &proof {
            text.add_proof(if is_workaround { "workaround" } else { "fix" }, proof);
        }
        let is_verified = proof.as_ref().is_some_and(Proof::is_verified);
        let mut explains = self.explains.clone();
        explains.extend(trial.iter().flat_map(|trial| case.gaps_closed_by(trial)));

        let shown_loss =
            self.use_cause_as_id.filter(|_| basis.is_some_and(|it| it < Basis::Likely));
        let severity = hypothesis.severity.or(shown_loss).unwrap_or(self.severity);
        explains.extend((severity == Severity::Error).then_some(Gap::NoDevice));
        let cause = hypothesis.cause;
        let id_of_cause = cause.topic.map(|_| cause).or(cause.reported_as);
        let is_done = (is_verified && !is_workaround) || cause == causes::INTERMITTENT;
        Some(Settled {
            rank: (!self.unless.is_empty(), basis.is_none(), basis, cause.link, severity),
            lead: self.lead(case).filter(|_| !is_done),
            finding: Finding {
                id: self.use_cause_as_id.and(id_of_cause).unwrap_or(self.id).name.into(),
                severity,
                cause: cause.name.into(),
                basis,
                message: text.message,
                fix: text.fix,
                paragraphs: text.paragraphs,
                command: given.command.clone(),
                verified: is_verified,
                variables: hypothesis.variables.clone(),
                drivers: self.drivers,
                devices: self.devices,
                is_quiet: self.is_quiet && severity == Severity::Note,
                origin: Origin::ThisMachine,
                unknown_keys: UnknownKeys::new(),
            },
            explains,
            unless: self.unless,
            yields_to: self.yields_to,
        })
    }

    /// What the trials leave of a hypothesis. A fault that was seen stands even if fixing it is
    /// not enough.
    fn weigh<'a>(&self, case: &Case<'a>, it: &'a Hypothesis) -> Option<(Option<Basis>, Offer<'a>)> {
        let first = &it.remedies[0];
        let offer = match self.best_offer(case, &it.remedies, &self.aim) {
            Some(offer) => offer,
            None if it.support == Some(Support::Likely) => return None,
            None => (first, self.trial_of(case, first, &self.aim)),
        };
        let proof = offer.1.and_then(|trial| Proof::of_trial(case, trial)).or(it.proof.clone());
        Some((proof.and_then(|proof| proof.basis()).or(it.support.map(Basis::from)), offer))
    }

    /// A remedy that worked, or else one that may. A guess must have worked, and have cost nothing.
    fn best_offer<'a>(
        &self,
        case: &Case<'a>,
        remedies: &'a [Remedy],
        aim: &Aim,
    ) -> Option<Offer<'a>> {
        let offers = remedies.iter().map(|remedy| (remedy, self.trial_of(case, remedy, aim)));
        let offers = offers.filter(|(remedy, trial)| match trial {
            Some(trial) if has_worked(trial) => !remedy.is_guess || trial.is_cure(),
            _ => !remedy.is_guess && !trial.is_some_and(|trial| trial.has(Outcome::NoEffect)),
        });
        offers.min_by_key(|(_, trial)| match trial.filter(has_worked) {
            Some(trial) => (!trial.verifies(), trial.lost.len()),
            None => (true, usize::MAX),
        })
    }

    /// A change that was tried for another finding counts if it cured this one too.
    fn trial_of<'a>(&self, case: &Case<'a>, remedy: &Remedy, aim: &Aim) -> Option<&'a Trial> {
        let mut trials = case.report.trials.iter().filter(|trial| trial.purpose == Purpose::Fix);
        trials.find(|trial| {
            remedy.change() == Some(&trial.change)
                && (trial.aim.as_ref().is_none_or(|it| it == aim)
                    || case.closes(trial, &self.explains))
        })
    }

    /// The first experiment that has not been made, from the most promising to the least.
    fn lead(&self, case: &Case) -> Option<Lead> {
        // While one driver takes the loader down, any other fix would seem to fail.
        if case.loader_is_down() && !self.explains.contains(&Gap::Loader) {
            return None;
        }
        let untried = |remedy: &Remedy, aim: &Aim| {
            let change = remedy.change().filter(|_| self.trial_of(case, remedy, aim).is_none())?;
            Some(Lead::Try { change: change.clone(), aim: aim.clone(), is_guess: remedy.is_guess })
        };
        let remedies = || self.hypotheses.iter().flat_map(|hypothesis| &hypothesis.remedies);
        let trials = || case.report.trials.iter();
        let trace = self
            .investigation
            .flatten()
            .filter(|&it| trials().all(|trial| trial.driver != Some(it)));
        let was_searched = trials().any(|trial| {
            let is_search = trial.purpose == Purpose::Search
                || (trial.change.is_removal() && has_worked(&trial));
            is_search && trial.aim.as_ref() == Some(&self.aim)
        });
        let search = self.investigation.filter(|_| !was_searched);
        (remedies()
            .filter(|it| !it.is_guess && !it.is_last_resort)
            .find_map(|it| untried(it, &self.aim)))
        .or(trace.map(Lead::Trace))
        .or_else(|| remedies().find_map(|it| untried(it, &self.aim)))
        .or(search.map(|_| Lead::SearchEnvironment(self.aim.clone())))
        .or_else(|| self.workarounds.iter().find_map(|it| untried(it, &Aim::default())))
    }
}

fn has_worked(trial: &&Trial) -> bool {
    trial.has(Outcome::Worked)
}
