//! Generates the hypotheses that apply to any driver, whatever its symptom is.
//!
//! A driver may crash, list no device, or fail to build a kernel, and the same few causes lie
//! behind all three: an environment variable, a missing file, an unusable folder, a resource limit,
//! or the wrong copy of a library. A rule that sees such a symptom calls [`Evidence::investigate`]
//! to add those hypotheses to its draft.
//!
//! The evidence is what the driver printed, and its *trace*. A trace is a trial in which
//! `clprobe doctor` loads the driver alone, with its debug log on, and records the files that it
//! failed to open.

mod files;
mod host;

use clprobe_model::known;
use clprobe_model::known::{COMMON_MESSAGES, DRIVERS, KnownDriver, Message, causes};
use clprobe_model::report::{Aim, Change, Label, Outcome, Purpose, Severity, Trial};
use clprobe_model::text::{join, sentence};

use super::case::Case;
use super::draft::Draft;
use super::hypothesis::{Hypothesis, Support};
use super::quote::{first_error, quote};
use super::remedy::Remedy;

/// The advice for a driver that fails for no reason that clprobe can find.
pub const ASK_THE_MAKER: &str =
    "Install the driver again, or another release of it. If that does not help, tell its maker.";
/// Follows the advice to unset a variable that may be hiding GPUs on purpose.
const LEAVE_A_CHOICE: &str = "Leave it if you or a job's scheduler chose the GPUs on purpose.";

/// What is known of one failure of one driver.
pub struct Evidence<'a> {
    pub case: &'a Case<'a>,
    /// The driver's index in `Report::drivers`. `None` if the failure cannot be tied to one driver.
    pub driver: Option<usize>,
    /// The driver's entry in clprobe's table, if it has one.
    pub known: Option<&'static KnownDriver>,
    /// The driver's output, its load error and its debug log, together. Known messages are matched
    /// against this whole text, which is shortened only to be shown.
    pub all_output: String,
    /// The part of `all_output` that was printed with the failure.
    failure_output: Option<&'a str>,
    trace: Option<&'a Trial>,
}

impl<'a> Evidence<'a> {
    /// Gathers the evidence about a driver. `failure_output` is what was printed with the failure.
    /// If that is `None`, what the driver printed when it was loaded is used instead.
    pub fn new(case: &'a Case<'a>, driver: Option<usize>, failure_output: Option<&'a str>) -> Self {
        let report = case.report;
        let registration = driver.and_then(|index| report.drivers.get(index));
        // Under the loader all drivers print to one stream. That output can be attributed to this
        // driver only if there is no other.
        let loader_output = report.loader.output.as_deref().filter(|_| report.drivers.len() == 1);
        let load_output =
            registration.and_then(|driver| driver.output.as_deref().or(loader_output));
        let failure_output = failure_output.or(load_output);
        let trace = report.trials.iter().find(|trial| driver.is_some() && trial.driver == driver);
        let error = registration.and_then(|driver| driver.error.as_deref());
        let log = trace.iter().flat_map(|trial| &trial.log).map(String::as_str);
        let all_output = join(failure_output.into_iter().chain(error).chain(log), "\n");
        let known = registration.and_then(|driver| case.known_driver(driver));
        Self { case, driver, known, all_output, failure_output, trace }
    }

    /// Quotes the driver's output, or else the start of its debug log, as a sentence to append.
    pub fn quote(&self) -> String {
        let log = self.trace.iter().flat_map(|trial| &trial.log);
        match self.failure_output {
            Some(output) => first_error(output),
            None => quote("Its log says", &log.map(String::as_str).collect::<Vec<_>>()),
        }
    }

    /// Adds every general hypothesis to a draft, and asks `doctor` to look for more evidence.
    ///
    /// `aim` is what a remedy must achieve. `hint` is the advice to give if the cause stays
    /// unknown, and may be empty. Call this after [`Draft::explains`], since the draft's gaps
    /// decide which trials are relevant.
    pub fn investigate(&self, draft: Draft, aim: Aim, hint: &str) -> Draft {
        let from_removals = self.hypotheses_from_removals(&draft);
        let is_intermittent = self.trials(&aim).any(|trial| trial.has(Outcome::Intermittent));
        let unknown = self.unknown_cause(&aim, hint);
        let corrupt_cache = self.corrupt_cache(&aim);
        draft
            .with_aim(aim)
            .request_investigation(self.driver)
            .with_hypotheses(is_intermittent.then(|| Hypothesis::observed(causes::INTERMITTENT)))
            .with_hypotheses(from_removals)
            .with_hypotheses(self.hypotheses_from_output())
            .with_hypotheses(corrupt_cache)
            .with_hypotheses(self.unusable_folders())
            .with_hypotheses(self.resource_limits())
            .with_hypotheses(self.shadowing_libraries())
            .with_hypotheses([unknown])
    }

    /// Guesses that the driver's cache of compiled kernels is corrupt. This applies only if a
    /// kernel fails, and the driver has a setting that turns its cache off.
    fn corrupt_cache(&self, aim: &Aim) -> Option<Hypothesis> {
        let known = self.known?;
        if !aim.needs_kernel() || known.no_cache.is_empty() {
            return None;
        }
        let remedy =
            Remedy::from_change(self.case, Change::setting(known.no_cache.iter().copied()));
        let remedy = remedy.with_permanent_fix(causes::CACHE_CORRUPT.fix).guess();
        Some(Hypothesis::likely(causes::CACHE_CORRUPT).remedy(remedy))
    }

    fn trials<'s>(&'s self, aim: &'s Aim) -> impl Iterator<Item = &'a Trial> + 's {
        self.case.report.trials.iter().filter(|trial| trial.aim.as_ref() == Some(aim))
    }

    /// The fallback hypothesis, which lists what has been tried. Only an experiment that had no
    /// effect rules anything out. An experiment that gave no answer, as after a timeout, is listed
    /// separately.
    fn unknown_cause(&self, aim: &Aim, hint: &str) -> Hypothesis {
        if self.trials(aim).next().is_none() {
            return Hypothesis::unknown(format!("{hint} {}", causes::UNKNOWN.fix).trim_start());
        }
        let list_trials_with = |outcome| {
            let trials = self.trials(aim).filter(|trial| trial.has(outcome));
            let changes = join(trials.filter_map(|trial| trial.describe(self.case.host)), "; ");
            if changes.is_empty() { changes } else { sentence(&changes) }
        };
        Hypothesis::unknown(if hint.is_empty() { ASK_THE_MAKER } else { hint })
            .note(Label::Cause, "clprobe cannot tell why.".into())
            .note(Label::RuledOut, list_trials_with(Outcome::NoEffect))
            .note(Label::NoAnswer, list_trials_with(Outcome::NoAnswer))
    }

    /// One hypothesis for each trial that cured the draft's symptom by unsetting variables, or by
    /// taking folders off the library path. This is how the result of a search of the environment
    /// becomes a cause.
    fn hypotheses_from_removals(&self, draft: &Draft) -> Vec<Hypothesis> {
        let removals = self.case.report.trials.iter().filter(|trial| {
            trial.purpose == Purpose::Fix
                && trial.change.is_removal()
                && trial.is_cure()
                && self.case.trial_closes_any(trial, &draft.explains)
        });
        removals.map(|trial| self.hypothesis_from_removal(trial)).collect()
    }

    /// The hypothesis starts as only likely. Its remedy is the trial's own change, so resolving the
    /// draft finds the trial, and raises the basis to `tried`.
    fn hypothesis_from_removal(&self, trial: &Trial) -> Hypothesis {
        let case = self.case;
        let change = &trial.change;
        let unset: Vec<String> = change.unset_variables().cloned().collect();
        let variables =
            unset.iter().map(|name| Case::describe_variable(name, case.host.variable(name)));
        let folders = change.removed_folders().map(|folder| {
            let path = case.host.library_path_variable();
            format!("{folder} is on {path}, and its libraries are loaded in place of the system's")
        });
        let cause = if unset.is_empty() { causes::LIBRARY_PATH } else { causes::VARIABLE };
        let mut hypothesis =
            Hypothesis::likely(cause).because(join(variables.chain(folders), ", and ") + ".");
        let mut remedy = Remedy::from_change(case, change.clone());
        if unset.is_empty() {
            remedy = remedy
                .with_permanent_fix("Take it out of the profile or the setting that adds it.");
        }
        hypothesis.variables = unset;

        // A variable such as `CUDA_VISIBLE_DEVICES` that leaves the driver some of its GPUs, and
        // breaks none, is doing what it was set for.
        let has_some_device = self
            .driver
            .is_some_and(|index| case.devices_of(&case.report.drivers[index]).next().is_some());
        let is_deliberate = has_some_device
            && trial.began_to_work.is_empty()
            && change.removed_folders().next().is_none()
            && change.unset_variables().all(|name| known::is_device_filter(name));
        if is_deliberate {
            hypothesis.severity(Severity::Note).remedy(remedy.add_advice(LEAVE_A_CHOICE))
        } else {
            hypothesis.remedy(remedy)
        }
    }

    /// The error messages whose meaning clprobe knows, and that this driver could have printed.
    fn known_messages(&self) -> impl Iterator<Item = &'static Message> {
        // A report that was imported from clinfo's output does not say which driver printed a
        // message, so every driver's messages are tried.
        let is_imported = self.case.report.imported.is_some();
        let drivers = DRIVERS.into_iter().filter(move |_| is_imported).chain(self.known);
        drivers.flat_map(|known| known.messages).chain(COMMON_MESSAGES)
    }

    /// One hypothesis for each known message in the driver's output.
    fn hypotheses_from_messages(&self) -> Vec<Hypothesis> {
        let printed = self.known_messages().filter(|message| message.is_in(&self.all_output));
        printed.map(|message| Hypothesis::of_message(message, Support::Likely)).collect()
    }

    /// The causes that the driver's output and its trace point to. A rule calls this in place of
    /// [`Self::investigate`] where experiments are impossible or would take too long.
    pub fn hypotheses_from_output(&self) -> Vec<Hypothesis> {
        self.hypotheses_from_messages().into_iter().chain(self.hypotheses_from_files()).collect()
    }
}

impl Hypothesis {
    /// Makes the hypothesis that a known error message points to.
    pub fn of_message(message: &Message, support: Support) -> Self {
        Self::new(message.cause, support).because(message.meaning).fix(message.fix)
    }
}
