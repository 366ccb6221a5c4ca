//! The hypotheses that hold for any driver, whatever its symptom is.

use std::sync::LazyLock;

use clprobe_model::known;
use clprobe_model::known::{
    COMMON_MESSAGES, DRIVERS, KnownDriver, Message, OPTIONAL_LIBRARIES, OUT_OF_MEMORY, causes,
};
use clprobe_model::report::{
    Aim, Basis, Change, FailedFile, FileError, Os, Outcome, Purpose, Severity, Trial,
};
use clprobe_model::text::{file_name, join};
use regex_lite::Regex;

use super::case::Case;
use super::draft::Draft;
use super::hypothesis::Hypothesis;
use super::remedy::Remedy;

const QUOTED_LINES: usize = 3;
const QUOTED_BYTES: usize = 300;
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
        let log = self.trace.iter().flat_map(|trial| &trial.log).take(QUOTED_LINES);
        match self.words {
            Some(words) => last_words(words),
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
            .suspect(self.in_words())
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
        let (host, mut advice) = (self.case.host, vec![hint.to_owned()]);
        if self.trials(aim).next().is_none() {
            advice.push(causes::UNKNOWN.fix.into());
        } else {
            let with = |outcome| {
                let trials = self.trials(aim).filter(|trial| trial.has(outcome));
                Some(join(trials.filter_map(|it| it.describe(host)), "; "))
                    .filter(|it| !it.is_empty())
            };
            advice.push("clprobe cannot tell why.".into());
            advice.extend(
                with(Outcome::NoEffect).map(|all| format!("These changes are ruled out: {all}.")),
            );
            advice
                .extend(with(Outcome::NoAnswer).map(|all| format!("These gave no answer: {all}.")));
        }
        Hypothesis::unknown(advice.join(" ").trim_start())
    }

    /// What a search of the environment has found.
    fn cures(&self, draft: &Draft) -> Vec<Hypothesis> {
        let case = self.case;
        let removals = case.report.trials.iter().filter(|trial| {
            trial.purpose == Purpose::Fix
                && trial.change.is_removal()
                && case.closes(trial, &draft.explains)
        });
        let cures = removals.map(|Trial { change, began_to_work, .. }| {
            let variables =
                change.unset.iter().map(|it| Case::state_of(it, case.host.variable(it)));
            let folders = change.without_folders.iter().map(|folder| {
                let path = case.host.library_path();
                format!(
                    "{folder} is on {path}, and its libraries are loaded in place of the system's"
                )
            });
            let cause =
                if change.unset.is_empty() { causes::LIBRARY_PATH } else { causes::VARIABLE };
            let hypothesis =
                Hypothesis::likely(cause).because(join(variables.chain(folders), ", and ") + ".");
            let remedy = Remedy::of(case, change.clone());
            let hypothesis = Hypothesis { variables: change.unset.clone(), ..hypothesis };
            // A variable such as `CUDA_VISIBLE_DEVICES` that leaves the driver some of its GPUs, and
            // breaks none, is doing what it was set for.
            let drivers = self.driver.iter().map(|&index| &case.report.drivers[index]);
            let is_choice = drivers.flat_map(|it| case.devices_of(it)).next().is_some()
                && began_to_work.is_empty()
                && change.without_folders.is_empty()
                && change.unset.iter().all(|name| known::is_made_for_hiding(name));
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
        said.map(|message| Hypothesis::of_message(message, Basis::Likely)).collect()
    }

    /// What the driver's words and its trace point to, where nothing can be tried.
    pub fn in_words(&self) -> Vec<Hypothesis> {
        self.messages().into_iter().chain(self.files()).collect()
    }

    /// A healthy driver fails to open files too. So one is the cause for certain only if the driver
    /// names it, or is known to need it.
    fn files(&self) -> Vec<Hypothesis> {
        let mut files =
            Vec::from_iter(self.trace.iter().flat_map(|trial| trial.failed_files.clone()));
        for path in self.said.lines().filter_map(file_called_missing) {
            if files.iter().all(|file| file.name() != file_name(path)) {
                files.push(FailedFile::new(path.into(), FileError::Missing, false));
            }
        }
        let own = self.driver.map(|index| self.case.report.drivers[index].library_name());
        let hypotheses =
            files.iter().rev().filter(|file| Some(file.name()) != own).filter_map(|file| {
                let name = file.name();
                let is_needed = self.known.is_some_and(|known| known.needs_file(name));
                let mut optional =
                    self.known.iter().flat_map(|it| it.optional).chain(OPTIONAL_LIBRARIES);
                let is_kernels =
                    ["/dev/", "/proc/", "/sys/"].iter().any(|it| file.path.starts_with(it));
                let is_named = self.said.contains(&file.path)
                    || (name.contains('.') && self.said.contains(name));
                let basis = match file.error {
                    FileError::Unloadable if is_named => return None,
                    _ if is_named => Basis::Observed,
                    FileError::Missing | FileError::Denied if is_needed => Basis::Observed,
                    _ if is_kernels || (!is_needed && optional.any(|it| name.contains(it))) => {
                        return None;
                    }
                    _ => Basis::Likely,
                };
                Some(self.file(file, basis))
            });
        hypotheses.collect()
    }

    fn file(&self, file: &FailedFile, basis: Basis) -> Hypothesis {
        let name = file.name();
        let needs = |cause, what: &str| {
            Hypothesis::new(cause, basis).because(format!("The driver needs {what}."))
        };
        // The driver's table may know what this file belongs to, which says more than its name.
        let known = self.known_messages().find(|message| message.is_in(&file.path));
        if let (FileError::Missing, None, Some(message)) = (file.error, &file.elsewhere, known) {
            let meaning =
                format!("The driver needs {name}, which was not found. {}", message.meaning);
            return Hypothesis::of_message(message, basis).because(meaning);
        }
        let is_elsewhere = |path: &&String| file_name(path) == name;
        match (file.error, &file.elsewhere) {
            (FileError::Missing, Some(path)) if is_elsewhere(&path) => {
                let hypothesis = needs(
                    causes::FILE_MISSING,
                    &format!("{name}, and does not look where it is, at {path}"),
                );
                let folder =
                    path.strip_suffix(name).map(|folder| folder.trim_end_matches('/').into());
                let by_path =
                    Remedy::of(self.case, Change { with_folder: folder, ..Change::default() })
                        .permanently(
                            "Name that folder in /etc/ld.so.conf.d, and run `ldconfig` as root.",
                        );
                let hypothesis =
                    if file.is_missing_library() { hypothesis.remedy(by_path) } else { hypothesis };
                match path.rsplit_once('/') {
                    Some((folder, _)) if folder.ends_with("/bin") => {
                        hypothesis.fix(format!("Add {folder} to PATH."))
                    }
                    _ if basis == Basis::Observed => hypothesis.fix(format!(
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
            let remedy = Remedy::of(self.case, Change::new_folder(variable, host));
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
        let is_refuted = trials.any(|it| !it.change.limits.is_empty() && it.has(Outcome::NoEffect));
        let ran_out = !is_refuted && OUT_OF_MEMORY.iter().any(|words| self.said.contains(words));
        let hypotheses = self.case.host.limits.iter().map(|(&resource, &limit)| {
            let limits = [(resource, resource.facts().usual)].into();
            let remedy = Remedy::of(self.case, Change { limits, ..Change::default() })
                .then("If that is refused, the limit is set by your login, job or service, so change it there.");
            let is_on_memory = resource.is_memory();
            let basis = if is_on_memory && ran_out { Basis::Observed } else { Basis::Likely };
            Hypothesis::new(causes::RESOURCE_LIMIT, basis)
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
            let remedy = Remedy::of(self.case, Change::setting([("LD_PRELOAD", copy)]))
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
    pub fn of_message(message: &Message, basis: Basis) -> Self {
        Self::new(message.cause, basis).because(message.meaning).fix(message.fix)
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

/// The end of what was printed, as a sentence to append.
pub fn last_words(output: &str) -> String {
    // Rusticl is written in Rust, which follows the two lines of a panic with a long backtrace.
    let panic = output.lines().skip_while(|line| !line.contains(" panicked at ")).take(2);
    match Vec::from_iter(panic) {
        lines if lines.is_empty() => quote("It printed", &Vec::from_iter(output.lines())),
        lines => quote("It printed", &lines),
    }
}

pub fn quote(introduction: &str, lines: &[&str]) -> String {
    let mut lines =
        Vec::from_iter(lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty()));
    lines.dedup();
    let words = lines[lines.len().saturating_sub(QUOTED_LINES)..].join(" / ");
    let end = &words[words.floor_char_boundary(words.len().saturating_sub(QUOTED_BYTES))..];
    // A word that is cut in two could be a secret, whose second half would then not be recognised.
    let is_cut = end.len() < words.len();
    let end = if is_cut { end.split_once(' ').map_or("", |(_, rest)| rest) } else { end };
    if end.is_empty() { String::new() } else { format!(" {introduction}: \"{end}\"") }
}
