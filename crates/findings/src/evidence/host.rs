//! Hypotheses about the parts of a machine that can break any driver: the folders that it writes
//! to, the process's resource limits, and stray copies of the libraries that it loads.
//!
//! Most of these are *guesses*. `doctor` tries a guess's remedy, and mentions it only if it works.

use super::Evidence;
use crate::hypothesis::{Hypothesis, Support};
use crate::remedy::Remedy;
use clprobe_model::known::{OUT_OF_MEMORY, causes};
use clprobe_model::report::{Os, Outcome, Step};

impl Evidence<'_> {
    /// One hypothesis for each folder that drivers write to, such as a cache or the temporary
    /// folder.
    ///
    /// The remedy points the folder's variable at a new folder. It is tried whether or not the old
    /// folder looks unusable, but is only a guess if the old folder looks fine.
    pub(super) fn unusable_folders(&self) -> Vec<Hypothesis> {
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
    pub(super) fn shadowing_libraries(&self) -> Vec<Hypothesis> {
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
