//! Brings a report that an earlier release saved up to date.
//!
//! Keys are added to the JSON without a change of `schema_version`, so an older report may lack
//! some. This module derives the missing values from what the report does have, so that no other
//! code needs to know about earlier releases. It runs on every report that is read, so each step
//! must leave an up-to-date report unchanged.

use super::{
    Change, Device, Difference, FailedFile, FileError, Host, NOT_SHOWN, Outcome, Purpose, Report,
    Step, Trial, UnusableFolder, View,
};

pub(crate) fn migrate(report: &mut Report) {
    migrate_host(&mut report.host);
    for device in report.devices_mut() {
        migrate_device(device);
    }
    report.refresh_shortcuts();
    report.mark_untried_drivers();
    for trial in &mut report.trials {
        migrate_trial(trial);
    }
    if let Some(view) = report.application.as_mut().and_then(|program| program.view.as_mut()) {
        fill_in_fix(view, &report.host);
    }
}

fn migrate_device(device: &mut Device) {
    device.correct_claims();
    device.abilities.fill_in(&device.answers);
}

/// Fills in `release` from `os_name`, and `unusable_folders` from `unwritable_pocl_cache`.
fn migrate_host(host: &mut Host) {
    if host.release.is_none() && !host.distribution.is_empty() {
        // If the distribution has no name of its own, `os_name` is "Linux" and the kernel's
        // version. That number is not the distribution's release.
        let name = host.os_name.iter().filter(|name| !name.starts_with("Linux "));
        let mut words = name.flat_map(|name| name.split(' '));
        let number = words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        host.release = number.map(Into::into);
    }
    if let Some(path) = &host.unwritable_pocl_cache
        && host.unusable_folders.is_empty()
    {
        let folder = UnusableFolder::new("POCL_CACHE_DIR", path.as_ref(), FileError::Denied);
        host.unusable_folders.push(folder);
    }
}

/// Fills in the `outcome` of a trial of a fix, and `failed_files` from `missing_libraries`.
///
/// The steps of a search get no outcome, because an older report does not show which of them timed
/// out.
fn migrate_trial(trial: &mut Trial) {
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

/// Fills in the view's `fix` if all of its causes are environment variables. Earlier releases tried
/// restoring those variables, but did not save that change as a fix.
fn fill_in_fix(view: &mut View, host: &Host) {
    let mut steps = Vec::new();
    for cause in &view.causes {
        let Difference::Variable { name } = cause else { return };
        steps.push(Step::restore(name, host.variable(name).map(|_| NOT_SHOWN)));
    }
    if !view.causes.is_empty() && view.outcome.is_none() {
        view.fix.get_or_insert(Change::from_iter(steps));
    }
}
