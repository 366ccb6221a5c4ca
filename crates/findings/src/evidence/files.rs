//! Hypotheses about the files that a failing driver could not use.
//!
//! A driver loads further libraries, headers and programs as it needs them, and one of those may be
//! missing or unreadable. But a healthy driver fails to open many files too, as it searches folders
//! and looks for optional parts. So the work here is to decide how strongly to suspect each file.

use super::Evidence;
use crate::hypothesis::{Hypothesis, Support};
use crate::remedy::Remedy;
use clprobe_model::known;
use clprobe_model::known::{OPTIONAL_LIBRARIES, causes};
use clprobe_model::report::{FailedFile, FileError, Step};
use clprobe_model::text::file_name;
use regex_lite::Regex;
use std::sync::LazyLock;

impl Evidence<'_> {
    /// One hypothesis for each file that the driver could not use and may need, last file first.
    ///
    /// The files come from a trace of those that the driver tried to open, and from its error
    /// messages. On Windows a crash can also name a library that could not be loaded on demand (a
    /// delay-loaded library).
    pub(super) fn hypotheses_from_files(&self) -> Vec<Hypothesis> {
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
        let is_device_or_system_file =
            ["/dev/", "/proc/", "/sys/"].iter().any(|prefix| file.path.starts_with(prefix));
        if is_device_or_system_file || is_optional(OPTIONAL_LIBRARIES) {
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
