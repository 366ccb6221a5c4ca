//! The hypotheses that hold for any driver, whatever its symptom is.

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

pub const ASK_THE_MAKER: &str =
    "Install the driver again, or another release of it. If that does not help, tell its maker.";
const LEAVE_A_CHOICE: &str = "Leave it if you or a job's scheduler chose the GPUs on purpose.";

/// What is known of one failure of one driver.
pub struct Evidence<'a> {
    pub case: &'a Case<'a>,
    pub driver: Option<usize>,
    pub known: Option<&'static KnownDriver>,
    /// All that the driver said. It is matched whole, and shortened only to be shown.
    pub said: String,
    /// The part of that which came with the failure.
    words: Option<&'a str>,
    trace: Option<&'a Trial>,
}

impl<'a> Evidence<'a> {
    pub fn new(case: &'a Case<'a>, driver: Option<usize>, words: Option<&'a str>) -> Self {
        let report = case.report;
        let registration = driver.and_then(|index| report.drivers.get(index));
        // All drivers print to one place under the loader, so that is this one's only if it is alone.
        let shared = report.loader.output.as_deref().filter(|_| report.drivers.len() == 1);
        let words = words.or(registration.and_then(|it| it.output.as_deref().or(shared)));
        let trace = report.trials.iter().find(|trial| driver.is_some() && trial.driver == driver);
        let error = registration.and_then(|it| it.error.as_deref());
        let log = trace.iter().flat_map(|trial| &trial.log).map(String::as_str);
        let said = join(words.into_iter().chain(error).chain(log), "\n");
        Self { case, driver, known: registration.and_then(|it| case.known(it)), said, words, trace }
    }

    /// The driver's words, or else the start of its log, as a sentence to append.
    pub fn quote(&self) -> String {
        let log = self.trace.iter().flat_map(|trial| &trial.log);
        match self.words {
            Some(words) => first_error(words),
            None => quote("Its log says", &Vec::from_iter(log.map(String::as_str))),
        }
    }

    /// Adds the hypotheses, and has `doctor` look for more. `hint` is advice for an unknown cause.
    pub fn investigate(&self, draft: Draft, aim: Aim, hint: &str) -> Draft {
        let cures = self.cures(&draft);
        let is_intermittent = self.trials(&aim).any(|trial| trial.has(Outcome::Intermittent));
        let unknown = self.unknown(&aim, hint);
        let caches = self.known.filter(|known| aim.device.is_some() && !known.no_cache.is_empty());
        let cache = caches.map(|known| {
            let remedy = Remedy::of(self.case, Change::setting(known.no_cache.iter().copied()));
            Hypothesis::likely(causes::CACHE_CORRUPT)
                .remedy(remedy.permanently(causes::CACHE_CORRUPT.fix).guess())
        });
        draft
            .aiming(aim)
            .investigated(self.driver)
            .suspect(is_intermittent.then(|| Hypothesis::observed(causes::INTERMITTENT)))
            .suspect(cures)
            .suspect(self.hypotheses_from_output())
            .suspect(cache)
            .suspect(self.folders())
            .suspect(self.limits())
            .suspect(self.stray_libraries())
            .suspect([unknown])
    }

    fn trials<'s>(&'s self, aim: &'s Aim) -> impl Iterator<Item = &'a Trial> + 's {
        self.case.report.trials.iter().filter(|trial| trial.aim.as_ref() == Some(aim))
    }

    /// Only an experiment that gave an answer, and had no effect, rules anything out.
    fn unknown(&self, aim: &Aim, hint: &str) -> Hypothesis {
        if self.trials(aim).next().is_none() {
            return Hypothesis::unknown(format!("{hint} {}", causes::UNKNOWN.fix).trim_start());
        }
        let with = |outcome| {
            let trials = self.trials(aim).filter(|trial| trial.has(outcome));
            let changes = join(trials.filter_map(|trial| trial.describe(self.case.host)), "; ");
            if changes.is_empty() { changes } else { sentence(&changes) }
        };
        Hypothesis::unknown(if hint.is_empty() { ASK_THE_MAKER } else { hint })
            .note(Label::Cause, "clprobe cannot tell why.".into())
            .note(Label::RuledOut, with(Outcome::NoEffect))
            .note(Label::NoAnswer, with(Outcome::NoAnswer))
    }

    /// What a search of the environment has found.
    fn cures(&self, draft: &Draft) -> Vec<Hypothesis> {
        let case = self.case;
        let removals = case.report.trials.iter().filter(|trial| {
            trial.purpose == Purpose::Fix
                && trial.change.is_removal()
                && trial.is_cure()
                && case.closes(trial, &draft.explains)
        });
        let cures = removals.map(|Trial { change, began_to_work, .. }| {
            let unset = Vec::from_iter(change.unset_variables().cloned());
            let variables = unset.iter().map(|it| Case::state_of(it, case.host.variable(it)));
            let folders = change.removed_folders().map(|folder| {
                let path = case.host.library_path();
                format!(
                    "{folder} is on {path}, and its libraries are loaded in place of the system's"
                )
            });
            let cause = if unset.is_empty() { causes::LIBRARY_PATH } else { causes::VARIABLE };
            let hypothesis =
                Hypothesis::likely(cause).because(join(variables.chain(folders), ", and ") + ".");
            let mut remedy = Remedy::of(case, change.clone());
            if unset.is_empty() {
                remedy =
                    remedy.permanently("Take it out of the profile or the setting that adds it.");
            }
            let hypothesis = Hypothesis { variables: unset, ..hypothesis };
            // A variable such as `CUDA_VISIBLE_DEVICES` that leaves the driver some of its GPUs, and
            // breaks none, is doing what it was set for.
            let drivers = self.driver.iter().map(|&index| &case.report.drivers[index]);
            let is_choice = drivers.flat_map(|it| case.devices_of(it)).next().is_some()
                && began_to_work.is_empty()
                && change.removed_folders().next().is_none()
                && change.unset_variables().all(|name| known::is_made_for_hiding(name));
            match is_choice {
                true => hypothesis.severity(Severity::Note).remedy(remedy.then(LEAVE_A_CHOICE)),
                false => hypothesis.remedy(remedy),
            }
        });
        cures.collect()
    }

    fn known_messages(&self) -> impl Iterator<Item = &'static Message> {
        // Another program's output does not say which driver printed.
        let is_unnamed = self.case.report.imported.is_some();
        let drivers = DRIVERS.into_iter().filter(move |_| is_unnamed).chain(self.known);
        drivers.flat_map(|known| known.messages).chain(COMMON_MESSAGES)
    }

    fn messages(&self) -> Vec<Hypothesis> {
        let said = self.known_messages().filter(|message| message.is_in(&self.said));
        said.map(|message| Hypothesis::of_message(message, Support::Likely)).collect()
    }

    /// What the driver's words and its trace point to, where nothing can be tried.
    pub fn hypotheses_from_output(&self) -> Vec<Hypothesis> {
        self.messages().into_iter().chain(self.files()).collect()
    }

    /// A healthy driver fails to open files too. So a file is the cause only if the driver's own words
    /// name it. Any other is a suspect, until supplying it is shown to help.
    fn files(&self) -> Vec<Hypothesis> {
        let mut files =
            Vec::from_iter(self.trace.iter().flat_map(|trial| trial.failed_files.clone()));
        for path in self.said.lines().filter_map(file_called_missing) {
            if files.iter().all(|file| file.name() != file_name(path)) {
                files.push(FailedFile::new(path.into(), FileError::Missing, false));
            }
        }
        let faults = self.driver.iter().flat_map(|&index| &self.case.report.drivers[index].faults);
        let delay_loaded = Vec::from_iter(faults.filter_map(|it| it.missing_library.as_deref()));
        let missing = |&name: &&str| FailedFile::new(name.into(), FileError::Missing, false);
        files.extend(delay_loaded.first().map(missing));
        let own = self.driver.map(|index| self.case.report.drivers[index].library_name());
        let hypotheses =
            files.iter().rev().filter(|file| Some(file.name()) != own).filter_map(|file| {
                let name = file.name();
                let is_needed = self.known.is_some_and(|known| known.needs_file(name));
                let is_among =
                    |parts: &[&str]| !is_needed && parts.iter().any(|it| name.contains(it));
                let is_kernels =
                    ["/dev/", "/proc/", "/sys/"].iter().any(|it| file.path.starts_with(it));
                let is_named = self.said.contains(&file.path)
                    || (name.contains('.') && self.said.contains(name))
                    || self.said.contains(&format!("\"{name}\""))
                    || delay_loaded.contains(&name);
                let support = match file.error {
                    FileError::Unloadable if is_named => return None,
                    // A driver's debug log names the optional parts that it lacks, on any machine.
                    _ if self.known.is_some_and(|known| is_among(known.optional)) => return None,
                    _ if is_named => Support::Observed,
                    _ if is_kernels || is_among(OPTIONAL_LIBRARIES) => return None,
                    _ => Support::Likely,
                };
                Some(self.file(file, support))
            });
        hypotheses.collect()
    }

    fn file(&self, file: &FailedFile, support: Support) -> Hypothesis {
        let name = file.name();
        let needs = |cause, what: &str| {
            Hypothesis::new(cause, support).because(format!("The driver needs {what}."))
        };
        // The driver's table may know what this file belongs to, which says more than its name.
        let known = self.known_messages().find(|message| message.is_in(&file.path));
        if let (FileError::Missing, None, Some(message)) = (file.error, &file.elsewhere, known) {
            let meaning =
                format!("The driver needs {name}, which was not found. {}", message.meaning);
            return Hypothesis::of_message(message, support).because(meaning);
        }
        let is_elsewhere = |path: &&String| file_name(path) == name;
        match (file.error, &file.elsewhere) {
            (FileError::Missing, Some(path)) if is_elsewhere(&path) => {
                let hypothesis = needs(
                    causes::FILE_MISSING,
                    &format!("{name}, and does not look where it is, at {path}"),
                );
                let folder = path.trim_end_matches(name).trim_end_matches('/');
                let by_path = Remedy::of(self.case, Step::AddFolder(folder.into())).permanently(
                    "Name that folder in /etc/ld.so.conf.d, and run `ldconfig` as root.",
                );
                let hypothesis =
                    if file.is_missing_library() { hypothesis.remedy(by_path) } else { hypothesis };
                match path.rsplit_once('/') {
                    Some((folder, _)) if folder.ends_with("/bin") => {
                        hypothesis.fix(format!("Add {folder} to PATH."))
                    }
                    _ if support == Support::Observed => hypothesis.fix(format!(
                        "Make {} a link to {path}, or reinstall the driver.",
                        file.path
                    )),
                    _ => hypothesis,
                }
            }
            (FileError::Missing, Some(other)) => {
                needs(causes::FILE_MISSING, &format!("{name}, and this machine has only {other}"))
                    .fix(format!(
                        "Install {name}, or a build of the driver for this system's release."
                    ))
            }
            (FileError::Missing, None) => {
                let message =
                    self.known_messages().find(|it| it.is_in(&self.said) || it.is_in(&file.path));
                let hypothesis =
                    needs(causes::FILE_MISSING, &format!("{name}, which was not found"));
                match message {
                    Some(message) => Hypothesis {
                        evidence: format!("{} {}", hypothesis.evidence, message.meaning),
                        ..hypothesis.fix(message.fix)
                    },
                    None => hypothesis,
                }
            }
            (FileError::Unloadable, _) => {
                needs(causes::LIBRARY_MISMATCH, &format!("{}, which cannot be loaded", file.path))
            }
            (error, _) => needs(
                causes::FILE_INACCESSIBLE,
                &format!("{}, which {}", file.path, error.describe()),
            ),
        }
    }

    /// A new folder is tried for each, whether or not the old one looks unusable.
    fn folders(&self) -> Vec<Hypothesis> {
        let host = self.case.host;
        let cache = self.known.and_then(|known| known.cache.as_ref()).map(|cache| cache.variable);
        let variables = cache.into_iter().chain(["TMPDIR", "XDG_CACHE_HOME", "HOME"]);
        let hypotheses = variables.filter(|_| host.os != Some(Os::Windows)).map(|variable| {
            let remedy = Remedy::of(self.case, Step::new_folder(variable, host));
            let hypothesis = Hypothesis::likely(causes::FOLDER_UNUSABLE);
            match host.unusable_folders.iter().find(|folder| folder.variable == variable) {
                Some(folder) => hypothesis.because(format!("The driver needs a folder for its files, and {folder}.")).remedy(remedy),
                None => hypothesis
                    .because(format!("The driver cannot use its usual folder, which {variable} moves, or a file in it."))
                    .remedy(remedy.guess()),
            }
        });
        hypotheses.collect()
    }

    /// Limits on memory often hide a GPU, and only root can raise a hard one to show it. Without
    /// that trial, the driver's own complaint is the evidence.
    pub fn limits(&self) -> Vec<Hypothesis> {
        let mut trials = self.case.report.trials.iter();
        let is_refuted = trials.any(|trial| {
            trial.has(Outcome::NoEffect)
                && trial.change.steps().iter().any(|it| matches!(it, Step::Limit(..)))
        });
        let ran_out = !is_refuted && OUT_OF_MEMORY.iter().any(|words| self.said.contains(words));
        let hypotheses = self.case.host.limits.iter().map(|(&resource, &limit)| {
            let remedy = Remedy::of(self.case, Step::Limit(resource, resource.facts().usual))
                .then("If that is refused, the limit is set by your login, job or service, so change it there.");
            let is_on_memory = resource.is_memory();
            let support = if is_on_memory && ran_out { Support::Observed } else { Support::Likely };
            Hypothesis::new(causes::RESOURCE_LIMIT, support)
                .because(format!("The limit on {} is that of `{}`.", resource.facts().name, resource.ulimit(limit)))
                .remedy(if is_on_memory { remedy } else { remedy.guess() })
        });
        hypotheses.collect()
    }

    /// A copy under `/usr/local` comes before the distribution's, whatever the library path is.
    fn stray_libraries(&self) -> Vec<Hypothesis> {
        let libraries = self.trace.iter().flat_map(|trial| &trial.own_libraries);
        let on_path = self.case.host.variable("LD_LIBRARY_PATH").unwrap_or_default();
        let is_on_path =
            |file: &str| on_path.split(':').any(|it| !it.is_empty() && file.starts_with(it));
        let hypotheses = libraries.filter(|it| !is_on_path(&it.path)).filter_map(|library| {
            let (path, copy) = (&library.path, library.system_copy.as_deref()?);
            let remedy = Remedy::of(self.case, Step::set("LD_PRELOAD", copy))
                .permanently(&format!("Remove {path}, and run `ldconfig` as root."));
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
    pub fn of_message(message: &Message, support: Support) -> Self {
        Self::new(message.cause, support).because(message.meaning).fix(message.fix)
    }
}

/// The file that a line of a compiler, a linker or a loader calls missing. It is the last that the
/// line names, since any before it is the file that asked.
fn file_called_missing(line: &str) -> Option<&str> {
    static FILE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"[\w./+-]+\.(so(\.\d+)*|bc|spv|pch|h|o|a)\b|\B-l[\w+]+").ok());
    let signs = ["file not found", "No such file", "cannot find", "cannot open", "could not open"];
    let is_about_a_file = signs.iter().any(|sign| line.contains(sign)) && !line.contains("denied");
    Some(FILE.as_ref().filter(|_| is_about_a_file)?.find_iter(line).last()?.as_str())
}
