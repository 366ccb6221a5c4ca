//! Fills in what an earlier release did not save, so that no rule needs to know of those releases.

use super::{
    Change, Device, Difference, FailedFile, FileError, Host, NOT_SHOWN, Outcome, Purpose, Report,
    Step, Trial, UnusableFolder, View,
};

pub(crate) fn migrate(report: &mut Report) {
    host(&mut report.host);
    report.devices_mut().for_each(device);
    report.refresh_shortcuts();
    report.mark_untried_drivers();
    report.trials.iter_mut().for_each(trial);
    if let Some(view) = report.application.as_mut().and_then(|program| program.view.as_mut()) {
        fix_of_variables(view, &report.host);
    }
}

fn device(device: &mut Device) {
    device.correct_claims();
    device.abilities.fill_in(&device.answers);
}

fn host(host: &mut Host) {
    if host.release.is_none() && !host.distribution.is_empty() {
        // Without a name of its own, the system goes by its kernel's.
        let name = host.os_name.iter().filter(|name| !name.starts_with("Linux "));
        let mut words = name.flat_map(|name| name.split(' '));
        let number = words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        host.release = number.map(Into::into);
    }
    if let (Some(path), []) = (&host.unwritable_pocl_cache, &host.unusable_folders[..]) {
        let folder = UnusableFolder::new("POCL_CACHE_DIR", path.as_ref(), FileError::Denied);
        host.unusable_folders.push(folder);
    }
}

/// The steps of a search keep no outcome, since those that timed out looked like any other.
fn trial(trial: &mut Trial) {
    if trial.purpose == Purpose::Fix && trial.outcome.is_none() {
        let has_helped = !trial.appeared.is_empty() || !trial.began_to_work.is_empty();
        trial.outcome = Some(if has_helped { Outcome::Worked } else { Outcome::NoEffect });
    }
    if trial.failed_files.is_empty() {
        let missing = trial.missing_libraries.iter().flatten().cloned();
        trial
            .failed_files
            .extend(missing.map(|name| FailedFile::new(name, FileError::Missing, false)));
    }
}

/// Putting a program's variables back was tried, and was not saved as a fix.
fn fix_of_variables(view: &mut View, host: &Host) {
    let mut steps = Vec::new();
    for cause in &view.causes {
        let Difference::Variable { name } = cause else { return };
        steps.push(Step::restore(name, host.variable(name).map(|_| NOT_SHOWN)));
    }
    if !view.causes.is_empty() && view.outcome.is_none() {
        view.fix.get_or_insert(Change::from_iter(steps));
    }
}
