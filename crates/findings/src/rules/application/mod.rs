//! Rules about one program that gets other devices than clprobe does, or that fails.
//!
//! OpenCL can work for clprobe and not for a particular program. The program may bring its own
//! loader or libraries, run with other variables or limits, run as another user, or run in a
//! sandbox. `clprobe doctor -- COMMAND` and `--pid` observe such a program, and record an
//! [`Application`].
//!
//! The application's [`View`] lists the devices that the program gets, compared with those of the
//! system's loader. The view comes from the program's own calls, or from a worker process that
//! *imitates* the program by copying its environment. `doctor` then undoes each [`Difference`] from
//! clprobe, to find the ones that matter. The loader of an active conda or Python environment gets
//! a view too.
//!
//! The rules about the program's individual calls are in the module `calls`.

mod lost_devices;
mod no_opencl;

use self::lost_devices::sees_less;
use self::no_opencl::{link_missing, without_view};
use clprobe_model::ability;

use super::prelude::*;
use crate::culprits;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for view in &case.report.environment_loaders {
        drafts.extend(sees_less(case, None, view, ids::OTHER_LOADER_SEES_LESS, Warning));
    }
    if let Some(program) = &case.report.application {
        drafts.extend(program_drafts(case, program));
    }
    drafts.extend(link_missing(case));
    drafts
}

fn program_drafts(case: &Case, program: &Application) -> Vec<Draft> {
    let Some(view) = &program.view else {
        return vec![without_view(case, program)];
    };
    // The remaining rules all assume that the program lacks no device.
    if let Some(loss) = sees_less(case, Some(program), view, ids::SEES_LESS, Error) {
        return vec![loss];
    }
    let drafts = [
        unexplained_failure(case, program, view),
        partly_observed(case, program, view),
        sees_more(case, program, view),
    ];
    drafts.into_iter().flatten().collect()
}

/// Detects a program that failed although it gets every usable device, and none of its calls shows
/// why. With no cause to give, the finding lists whatever is unusual about the machine.
fn unexplained_failure(case: &Case, program: &Application, view: &View) -> Option<Draft> {
    if !culprits::failed_calls(program).is_empty() || culprits::fatal_call(program).is_some() {
        return None;
    }
    // Without a usable device, the findings about the machine explain the failure.
    if !case.listed_devices().any(|device| device.is_usable()) {
        return None;
    }
    // Many programs fork for other work, so a fork alone is no cause. A driver that is used in the
    // child hangs or crashes, and then a signal ends the program.
    let is_fork_suspected = program.forked_after_loading && program.signal.is_some();
    let failure = match program.failure() {
        Some(failure) => failure,
        // Ctrl-C is no failure, except after such a fork, where it is how the user ends the hang.
        None if is_fork_suspected => format!("{} {}", program.program, program.describe_exit()?),
        None => return None,
    };
    let mut sentences = vec![match &program.calls {
        Some(_) => format!("{failure}, and none of its OpenCL calls shows why."),
        None if view.is_estimate => {
            format!("{failure}, though it has the drivers for every usable device.")
        }
        None => format!("{failure}, though a worker that imitates it gets every usable device."),
    }];
    sentences.extend(common_pitfalls(case, program, is_fork_suspected));

    let mut draft = Draft::new(ids::APPLICATION_FAILED, Warning, join(sentences, " "));
    // A driver that kills every process that loads it has killed this program too.
    if program.crash().is_some() && case.loader_is_down() {
        draft = draft.yields_to([Gap::Loader]);
    }
    if is_fork_suspected {
        draft = draft.with_hypotheses([Hypothesis::likely(causes::FORKED)]);
    }
    Some(draft.with_hypotheses([Hypothesis::unknown(ids::APPLICATION_FAILED.fix)]))
}

/// Sentences about the things here that programs commonly trip over. A fork is left out if it is
/// already given as the cause.
fn common_pitfalls(case: &Case, program: &Application, is_fork_suspected: bool) -> Vec<String> {
    let mut sentences = Vec::new();
    // What a device lacks cannot matter to a program that has turned to another device.
    let used: Vec<_> =
        program.calls.iter().flat_map(Calls::used_devices).map(|device| device.id).collect();
    let is_relevant = |device: &&Device| {
        device.is_usable() && (used.is_empty() || used.contains(&Some(device.id)))
    };
    for device in case.listed_devices().filter(is_relevant) {
        let lacks = ability::missing_common_features(&device.answers);
        if !lacks.is_empty() {
            sentences.push(format!("Device {} lacks {}.", device.title(), lacks.join(", and ")));
        }
    }
    // Recorded calls would have shown whether the program stopped at an empty platform.
    if program.calls.is_none() {
        for platform in &case.report.platforms {
            if case.report.is_visible_to_applications(platform) && platform.devices.is_empty() {
                sentences.push(format!(
                    "The platform {} has no device, which some programs take for an error.",
                    platform.name()
                ));
            }
        }
    }
    sentences
        .extend(case.unserved_gpus().map(|(_, gpu)| format!("{} has no device.", gpu.title())));
    sentences.extend(program.unusable_folders.iter().map(|folder| format!("For it, {folder}.")));
    if program.forked_after_loading && !is_fork_suspected {
        sentences.push(causes::FORKED.help.into());
    }
    if case.gpu_devices().next().is_none() && used.is_empty() {
        sentences.push("There is no GPU device, which some programs need.".into());
    }
    sentences
}

/// Reports that the program seems to get every device, but that clprobe could not see enough of the
/// program to be sure. Recorded calls leave no such doubt.
fn partly_observed(case: &Case, program: &Application, view: &View) -> Option<Draft> {
    if program.calls.is_some() {
        return None;
    }
    let doubt = if program.loader_is_inferred {
        "it was not seen to load an OpenCL library"
    } else if let Some(why) = &program.partly_observed {
        why
    } else if view.is_estimate {
        "it has loaded the drivers, and no worker could imitate it"
    } else if program.environment.is_none() && !case.shell.is_windows() {
        "its variables could not be read"
    } else {
        return None;
    };
    let message =
        format!("It is not certain that {} would get every device: {doubt}.", program.name());
    let advice = "If it lacks one, have its launcher start `clprobe doctor` in its place.";
    // If the program was never seen to load OpenCL, the verdict must not be that all is well.
    let severity = if program.loader_is_inferred { Warning } else { Note };
    Some(Draft::observed(ids::NOT_OBSERVED, severity, message).fix(advice))
}

/// Notes that the program gets extra devices, or the same devices in another order. A device number
/// from clprobe's output would then mean a different device to the program.
fn sees_more(case: &Case, program: &Application, view: &View) -> Option<Draft> {
    let ours = case.listed_devices().map(|device| (Some(device.id), device.name()));
    let has_our_numbers = ours.eq(view.devices.iter().map(|device| (device.id, &*device.name)));
    if view.is_estimate || has_our_numbers || program.has_chosen_device() || view.devices.is_empty()
    {
        return None;
    }
    let titles =
        view.devices.iter().map(|device| format!("{} ({})", join(device.id, ""), device.name));
    // The ocl-icd loader lists a driver once for each of its registrations, and such a repeat is no
    // new device.
    let copies = |device| view.devices.iter().filter(|other| other.is_same_device(device)).count();
    let new = view.adds.iter().filter(|&device| copies(device) == 1).count();
    let more = (new > 0).then(|| {
        format!(" get {} that the system's loader does not give, and", count(new, "device"))
    });
    let message = format!(
        "{} would{} number its devices differently from clprobe: {}.",
        program.name(),
        more.unwrap_or_default(),
        join(titles, ", ")
    );
    Some(Draft::observed(ids::SEES_MORE, Note, message))
}

/// Describes each variable of the fixed list that differs between the program and clprobe. Each
/// sentence starts with the full stop of the sentence before it.
fn describe_differing_variables(case: &Case, program: &Application) -> String {
    let mut text = String::new();
    let Some(environment) = &program.environment else { return text };
    let names: indexmap::IndexSet<&str> = known::reported_variables().collect();
    for name in names {
        let theirs = environment.get(name).map(String::as_str);
        let ours = case.host.variable(name);
        if theirs != ours {
            let [theirs, ours] = [theirs, ours].map(|value| Case::describe_variable(name, value));
            text += &format!(". For it, {theirs}; here, {ours}");
        }
    }
    text
}
