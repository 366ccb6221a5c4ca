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

use std::sync::LazyLock;

use clprobe_model::known;
use clprobe_model::known::{
    COMMON_MESSAGES, DRIVERS, KnownDriver, Message, OPTIONAL_LIBRARIES, OUT_OF_MEMORY, causes,
};
use clprobe_model::report::{
    Aim, Change, FailedFile, FileError, Label, Os, Outcome, Purpose, Severity, Step, Trial,
};
use clprobe_model::text::{file_name, join, sentence};
use regex_lite::Regex;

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
        if aim.device.is_none() || known.no_cache.is_empty() {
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

    /// One hypothesis for each file that the driver could not use and may need, last file first.
    ///
    /// The files come from the trace, from error messages, and from a crash that names a library
    /// that Windows could not load on demand (a delay-loaded library).
    fn hypotheses_from_files(&self) -> Vec<Hypothesis> {
        let missing = |path: &str| FailedFile::new(path.into(), FileError::Missing, false);
        let mut files = self.trace.map(|trial| trial.failed_files.clone()).unwrap_or_default();
        for path in self.all_output.lines().filter_map(file_called_missing) {
            if files.iter().all(|file| file.name() != file_name(path)) {
                files.push(missing(path));
            }
        }
        let driver = self.driver.map(|index| &self.case.report.drivers[index]);
        let faults = driver.iter().flat_map(|driver| &driver.faults);
        let delay_loaded: Vec<&str> =
            faults.filter_map(|fault| fault.missing_library.as_deref()).collect();
        if let Some(library) = delay_loaded.first() {
            files.push(missing(library));
        }

        let own_library = driver.map(|driver| driver.library_name());
        files
            .iter()
            .rev()
            .filter(|file| Some(file.name()) != own_library)
            .filter_map(|file| {
                let support = self.support_for_file(file, &delay_loaded)?;
                Some(self.hypothesis_for_file(file, support))
            })
            .collect()
    }

    /// How strongly to suspect a file that the driver could not use. `None` means not at all.
    ///
    /// A healthy driver fails to open files too. So a file is an observed cause only if the
    /// driver's own output names it. Any other file is only a likely cause, until supplying the
    /// file is shown to help.
    fn support_for_file(&self, file: &FailedFile, delay_loaded: &[&str]) -> Option<Support> {
        let name = file.name();
        let is_needed = self.known.is_some_and(|known| known.needs_file(name));
        let is_optional =
            |parts: &[&str]| !is_needed && parts.iter().any(|part| name.contains(part));
        // A name without a dot, such as `ld`, could be part of any word, so it must be in quotes.
        let is_named = self.all_output.contains(&file.path)
            || (name.contains('.') && self.all_output.contains(name))
            || self.all_output.contains(&format!("\"{name}\""))
            || delay_loaded.contains(&name);

        // Output that names a library that cannot be loaded is the dynamic linker's error, which
        // says why. `hypotheses_from_messages` and the rule for load errors report that instead.
        if file.error == FileError::Unloadable && is_named {
            return None;
        }
        // A driver's debug log names the optional parts that it lacks, on any machine.
        if self.known.is_some_and(|known| is_optional(known.optional)) {
            return None;
        }
        if is_named {
            return Some(Support::Observed);
        }
        let is_kernel_file =
            ["/dev/", "/proc/", "/sys/"].iter().any(|prefix| file.path.starts_with(prefix));
        if is_kernel_file || is_optional(OPTIONAL_LIBRARIES) {
            return None;
        }
        Some(Support::Likely)
    }

    /// Words the hypothesis that this file is the cause, with a fix that suits the way it failed.
    fn hypothesis_for_file(&self, file: &FailedFile, support: Support) -> Hypothesis {
        let name = file.name();
        match (file.error, &file.elsewhere) {
            (FileError::Missing, None) => self.file_not_found(file, support),
            (FileError::Missing, Some(path)) if file_name(path) == name => {
                self.file_in_wrong_folder(file, path, support)
            }
            (FileError::Missing, Some(other)) => {
                let what = format!("{name}, and this machine has only {other}");
                let fix =
                    format!("Install {name}, or a build of the driver for this system's release.");
                driver_needs(causes::FILE_MISSING, support, &what).fix(fix)
            }
            (FileError::Unloadable, _) => {
                let what = format!("{}, which cannot be loaded", file.path);
                driver_needs(causes::LIBRARY_MISMATCH, support, &what)
            }
            (error, _) => {
                let what = format!("{}, which {}", file.path, error.describe());
                driver_needs(causes::FILE_INACCESSIBLE, support, &what)
            }
        }
    }

    /// The hypothesis for a file that was not found anywhere on the machine.
    fn file_not_found(&self, file: &FailedFile, support: Support) -> Hypothesis {
        let name = file.name();
        // The driver's table may know what this file belongs to, which says more than its name.
        if let Some(message) = self.known_messages().find(|message| message.is_in(&file.path)) {
            let meaning =
                format!("The driver needs {name}, which was not found. {}", message.meaning);
            return Hypothesis::of_message(message, support).because(meaning);
        }
        let what = format!("{name}, which was not found");
        let hypothesis = driver_needs(causes::FILE_MISSING, support, &what);
        match self.known_messages().find(|message| message.is_in(&self.all_output)) {
            Some(message) => {
                let evidence = format!("{} {}", hypothesis.evidence, message.meaning);
                hypothesis.because(evidence).fix(message.fix)
            }
            None => hypothesis,
        }
    }

    /// The hypothesis for a file that exists at `path`, where the driver does not look.
    fn file_in_wrong_folder(&self, file: &FailedFile, path: &str, support: Support) -> Hypothesis {
        let name = file.name();
        let what = format!("{name}, and does not look where it is, at {path}");
        let mut hypothesis = driver_needs(causes::FILE_MISSING, support, &what);
        if file.is_missing_library() {
            let folder = path.trim_end_matches(name).trim_end_matches('/');
            let add_folder = Remedy::from_change(self.case, Step::AddFolder(folder.into()))
                .with_permanent_fix(
                    "Name that folder in /etc/ld.so.conf.d, and run `ldconfig` as root.",
                );
            hypothesis = hypothesis.remedy(add_folder);
        }
        if let Some((folder, _)) = path.rsplit_once('/')
            && folder.ends_with("/bin")
        {
            hypothesis.fix(format!("Add {folder} to PATH."))
        } else if support == Support::Observed {
            hypothesis.fix(format!("Make {} a link to {path}, or reinstall the driver.", file.path))
        } else {
            hypothesis
        }
    }

    /// One hypothesis for each folder that drivers write to, such as a cache or the temporary
    /// folder.
    ///
    /// The remedy points the folder's variable at a new folder. It is tried whether or not the old
    /// folder looks unusable, but is only a guess if the old folder looks fine.
    fn unusable_folders(&self) -> Vec<Hypothesis> {
        let host = self.case.host;
        if host.os == Some(Os::Windows) {
            return Vec::new();
        }
        let cache = self.known.and_then(|known| known.cache.as_ref()).map(|cache| cache.variable);
        let variables = cache.into_iter().chain(["TMPDIR", "XDG_CACHE_HOME", "HOME"]);
        let hypotheses = variables.map(|variable| {
        let remedy = Remedy::from_change(self.case, Step::new_folder(variable, host));
        let hypothesis = Hypothesis::likely(causes::FOLDER_UNUSABLE);
        match host.unusable_folders.iter().find(|folder| folder.variable == variable) {
            Some(folder) => {
                let why = format!("The driver needs a folder for its files, and {folder}.");
                hypothesis.because(why).remedy(remedy)
            }
            None => {
                let why = format!(
                    "The driver cannot use its usual folder, which {variable} moves, or a file in it."
                );
                hypothesis.because(why).remedy(remedy.guess())
            }
        }
    });
        hypotheses.collect()
    }

    /// One hypothesis for each resource limit (`ulimit`) that differs from an ordinary login's.
    ///
    /// A limit on memory often hides a GPU, so it is a likely cause, while any other limit is a
    /// guess. Only root can raise a hard limit, so a trial is often impossible. The cause then
    /// counts as observed if the driver itself says that it ran out of memory.
    pub fn resource_limits(&self) -> Vec<Hypothesis> {
        let ran_out = OUT_OF_MEMORY.iter().any(|words| self.all_output.contains(words));
        let hypotheses = self.case.host.limits.iter().map(|(&resource, &limit)| {
            let lift = Step::Limit(resource, resource.facts().usual);
            let mut trials = self.case.report.trials.iter();
            let is_refuted = trials
                .any(|trial| trial.has(Outcome::NoEffect) && trial.change.steps().contains(&lift));
            let remedy = Remedy::from_change(self.case, lift)
                .add_advice("If that is refused, the limit is set by your login, job or service, so change it there.");
            let is_on_memory = resource.is_memory();
            let is_shown = is_on_memory && ran_out && !is_refuted;
            let support = if is_shown { Support::Observed } else { Support::Likely };
            Hypothesis::new(causes::RESOURCE_LIMIT, support)
                .because(format!("The limit on {} is that of `{}`.", resource.facts().name, resource.ulimit(limit)))
                .remedy(if is_on_memory { remedy } else { remedy.guess() })
        });
        hypotheses.collect()
    }

    /// Guesses that a stray copy of a library is loaded in place of the distribution's copy.
    ///
    /// A copy under `/usr/local` comes before the distribution's, whatever the library path is. A
    /// copy that is on `LD_LIBRARY_PATH` is left to the search of the environment.
    fn shadowing_libraries(&self) -> Vec<Hypothesis> {
        let libraries = self.trace.iter().flat_map(|trial| &trial.own_libraries);
        let on_path = self.case.host.variable("LD_LIBRARY_PATH").unwrap_or_default();
        let is_on_path = |file: &str| {
            on_path.split(':').any(|folder| !folder.is_empty() && file.starts_with(folder))
        };
        let hypotheses =
            libraries.filter(|library| !is_on_path(&library.path)).filter_map(|library| {
                let path = &library.path;
                let copy = library.system_copy.as_deref()?;
                let remedy = Remedy::from_change(self.case, Step::set("LD_PRELOAD", copy))
                    .with_permanent_fix(&format!("Remove {path}, and run `ldconfig` as root."));
                let hypothesis = Hypothesis::likely(causes::LIBRARY_SHADOWED);
                Some(
                    hypothesis
                        .because(format!("{path} is loaded in place of {copy}."))
                        .remedy(remedy.guess()),
                )
            });
        hypotheses.collect()
    }
}

impl Hypothesis {
    /// Makes the hypothesis that a known error message points to.
    pub fn of_message(message: &Message, support: Support) -> Self {
        Self::new(message.cause, support).because(message.meaning).fix(message.fix)
    }
}

/// A hypothesis whose text is "The driver needs …", completed by `what`.
fn driver_needs(cause: &'static known::Code, support: Support, what: &str) -> Hypothesis {
    Hypothesis::new(cause, support).because(format!("The driver needs {what}."))
}

/// Extracts the missing file from an error message of a compiler, a linker or the dynamic linker.
/// If the line names several files, the last is the missing one, and any before it is the file that
/// asked for it.
fn file_called_missing(line: &str) -> Option<&str> {
    static FILE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"[\w./+-]+\.(so(\.\d+)*|bc|spv|pch|h|o|a)\b|\B-l[\w+]+").ok());
    let signs = ["file not found", "No such file", "cannot find", "cannot open", "could not open"];
    let is_about_a_file = signs.iter().any(|sign| line.contains(sign)) && !line.contains("denied");
    if !is_about_a_file {
        return None;
    }
    Some(FILE.as_ref()?.find_iter(line).last()?.as_str())
}
