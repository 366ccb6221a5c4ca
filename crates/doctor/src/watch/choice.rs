//! Merges what the layer, the polling and the tracer have seen, and picks the process to judge.

use std::collections::VecDeque;
use std::process::ExitStatus;

use clprobe_findings::culprits;
use clprobe_model::known;
use clprobe_probe::discover::paths;
use clprobe_probe::discover::variables::values_of;
use clprobe_probe::layer;
use clprobe_probe::sys::process;

use super::family::Sighting;
use super::records;
use super::subject::Subject;
use crate::sys::ExitWatch;

/// `None` if no process was seen to load a loader, or to look for one.
///
/// Of several processes the last one counts, since a launcher may run `clinfo` before the program.
/// But if the command has failed, a process that is known to have failed counts for more. So
/// does one that gave up on a device, such as one worker of a pool.
pub fn choose(
    polled: VecDeque<Sighting>,
    traced: Option<Subject>,
    recorded: Vec<Sighting>,
    command: u32,
    status: ExitStatus,
) -> Option<Subject> {
    let mut subjects: Vec<Subject> = polled.into_iter().map(with_exit_status).collect();
    if let Some(traced) = traced {
        // The tracer has made the same choice from better evidence, for as long as it was attached.
        subjects.retain(|polled| !traced.libraries_are_complete && polled.id != traced.id);
        subjects.push(traced);
    }
    for from_record in recorded.into_iter().map(with_exit_status) {
        let is_same = |seen: &&mut Subject| {
            // One id can stand for several programs in turn. Windows spells a name in any case.
            let names = seen.record.process.as_ref().zip(from_record.record.process.as_ref());
            seen.id == from_record.id
                && names.is_some_and(|(one, other)| one.eq_ignore_ascii_case(other))
                && seen.record.calls.is_none()
        };
        match subjects.iter_mut().rfind(is_same) {
            Some(seen) => merge(seen, from_record),
            None => subjects.push(from_record),
        }
    }
    for subject in &mut subjects {
        if subject.id == command {
            subject.record.process_status = Some(process::status_as_number(status));
        }
        remove_our_variables(subject);
    }

    let rank = |subject: &Subject| {
        let explains_status = !status.success() && subject.record.has_process_failed();
        let gave_up = !culprits::failed_calls(&subject.record).is_empty();
        let is_user = !is_bystander(subject, &subjects);
        (is_user, explains_status && subject.has_drivers, gave_up, subject.began)
    };
    let chosen = (0..subjects.len()).max_by_key(|&index| rank(&subjects[index]))?;
    let mut subject = subjects.swap_remove(chosen);
    // The others' kernels come last, so that the chosen one's indexes into this list stay right.
    subject.sources.extend(subjects.into_iter().flat_map(|other| other.sources));
    Some(subject)
}

fn with_exit_status(Sighting { mut subject, exit }: Sighting) -> Subject {
    let status = exit.as_ref().and_then(ExitWatch::status);
    subject.record.process_status = status.map(process::status_as_number);
    subject
}

/// Adds a record to what was seen of the same process from outside.
fn merge(seen: &mut Subject, from_record: Subject) {
    seen.record.calls = from_record.record.calls;
    seen.record.forked_after_loading = from_record.record.forked_after_loading;
    seen.record.process_status = seen.record.process_status.or(from_record.record.process_status);
    (seen.sources, seen.began) = (from_record.sources, from_record.began);
    seen.has_drivers |= from_record.has_drivers;
    // Only the tracer knows more than the layer about the moment at which the drivers were loaded.
    if !seen.libraries_are_complete {
        seen.loader = from_record.loader.or(seen.loader.take());
        (seen.libraries, seen.early_libraries) = (from_record.libraries, 0);
        seen.libraries_are_complete = from_record.libraries_are_complete;
        (seen.limits, seen.folder) = (from_record.limits, from_record.folder);
        if from_record.environment.is_some() {
            seen.environment = from_record.environment;
            seen.first_environment = from_record.first_environment;
        }
    }
}

/// The report, and a worker that imitates the program, must have the program's variables as they
/// would be without clprobe.
fn remove_our_variables(subject: &mut Subject) {
    subject.loader = subject.loader.as_deref().map(paths::without_detours);
    subject.libraries.retain(|library| !layer::is_our_layer(library));
    subject.first_environment.iter_mut().for_each(|all| _ = records::remove_variables(all));
    if subject.environment.as_mut().is_some_and(|all| !records::remove_variables(all)) {
        subject.record.calls_not_seen =
            Some("the variables that give it clprobe's layer were removed or replaced".into());
    }
}

/// Whether a process has a loader only because of the process that started it, which has drivers.
///
/// A forked child is a copy of its parent. And a helper such as ffmpeg links to the loader even when
/// it makes no use of OpenCL. With its ancestor's loader and variables it would have got the same
/// drivers, so if it has none, it has not asked.
fn is_bystander(subject: &Subject, all: &[Subject]) -> bool {
    if subject.record.calls.is_some() {
        return false;
    }
    let listed: Vec<_> = known::listed_variables().collect();
    let setting = |it: &Subject| {
        let variables = it.environment.as_ref().map(|all| values_of(&listed, all));
        (it.loader.as_deref().map(paths::resolved), variables.unwrap_or_default())
    };
    let has_own_loader = |ancestor: &Subject| setting(ancestor).0 != setting(subject).0;
    let mut ancestors =
        all.iter().filter(|it| it.has_drivers && subject.ancestors.contains(&it.id));
    ancestors.any(|ancestor| match subject.has_drivers {
        true => ancestor.record.process == subject.record.process && !has_own_loader(ancestor),
        false => match subject.record.process_status {
            Some(status) => status == 0,
            None => setting(ancestor).1 == setting(subject).1,
        },
    })
}
