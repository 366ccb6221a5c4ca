//! Reports a program that gets fewer devices than clprobe does, and finds the reason.
//!
//! The program's [`View`] lists the devices that it lacks. `doctor` has undone each [`Difference`]
//! between the program and clprobe in a worker process, and the view keeps those that mattered.

use crate::proof::Proof;
use crate::rules::prelude::*;

/// Detects devices that work for clprobe, but that a program does not get or cannot use. `program`
/// is `None` if the view is of an environment's loader, and not of an observed program.
pub(super) fn sees_less(
    case: &Case,
    program: Option<&Application>,
    view: &View,
    id: &'static Code,
    severity: Severity,
) -> Option<Draft> {
    // A program's own CPU driver serves as well as the system's. Each CPU device of its own makes
    // up for one that it lacks, which is why the filter below consumes this iterator.
    let mut own_cpus = view.adds.iter().filter(|device| device.kind == Some(Kind::Cpu));
    // Under `clprobe run`, the other devices are hidden on purpose.
    let is_chosen = program.is_some_and(Application::has_chosen_device) && !view.devices.is_empty();
    let lacked = case.listed_devices().filter(|device| {
        device.is_usable()
            && !is_chosen
            && view.lacks.iter().any(|lacking| lacking.id == Some(device.id))
            && (device.kind != Some(Kind::Cpu) || own_cpus.next().is_none())
    });
    let lacked: Vec<&Device> = lacked.collect();
    let subject = program.map_or("A program of the active environment", Application::name);
    let titles = join(lacked.iter().map(|device| device.title()), ", ");
    let verb = if program.is_some_and(|program| program.calls.is_some()) { "did" } else { "would" };
    let lacks = (!lacked.is_empty())
        .then(|| format!("{subject} {verb} not get {titles}, which the system's loader gives."));
    let fails = view.fails.iter().filter_map(|device| {
        let kernel = device.kernel.as_ref()?;
        let words = first_error(
            kernel.build_log.as_deref().or(kernel.output.as_deref()).unwrap_or_default(),
        );
        Some(format!(
            "{subject} could not use {} ({}): a worker that imitates it failed while {}.{words}",
            device.id?,
            device.name,
            kernel.describe_failure()?
        ))
    });
    let unloaded = program
        .iter()
        .flat_map(|program| &program.drivers)
        .filter(|load| is_driver_of_lacked_device(case, view, load));
    let unloaded = unloaded.filter_map(|load| {
        Some(format!("It could not load {}: {}.", load.library, load.error.as_ref()?))
    });
    let symptoms: Vec<String> = lacks.into_iter().chain(fails).collect();
    if symptoms.is_empty() {
        return None;
    }
    let numbers =
        lacked.iter().map(|device| device.id).chain(view.fails.iter().flat_map(|device| device.id));
    let mut draft = Draft::new(id, severity, join(symptoms.into_iter().chain(unloaded), " "));
    if program.is_some() {
        draft = draft.explains(numbers.clone().map(Gap::ProgramsDevice).chain([Gap::ProgramsView]));
    }
    Some(draft.devices(numbers).with_hypotheses([cause_of_loss(case, program, view)]))
}

/// Whether a driver that the program tried to load is the driver of a device that the program
/// lacks.
fn is_driver_of_lacked_device(case: &Case, view: &View, load: &DriverLoad) -> bool {
    let mut drivers =
        view.lacks.iter().filter_map(|device| case.report.drivers.get(device.driver?));
    drivers.any(|driver| driver.library_name() == file_name(&load.library))
}

/// Says why a program lacks a device.
///
/// If experiments found the differences that matter, the first gives the cause, and all are
/// described. Otherwise the cause is inferred from what was observed of the program.
fn cause_of_loss(case: &Case, program: Option<&Application>, view: &View) -> Hypothesis {
    let mut parts = view
        .causes
        .iter()
        .map(|difference| hypothesis_for_difference(case, program, view, difference));
    if let Some(mut cause) = parts.next() {
        for part in parts {
            cause.evidence += &format!(" {}", part.evidence);
            cause.variables.extend(part.variables);
        }
        if let Some(remedy) = Remedy::from_view(case, program, view) {
            cause.remedies = vec![remedy];
        }
        return cause;
    }
    if view.outcome == Some(Outcome::Intermittent) {
        return Hypothesis::observed(causes::INTERMITTENT);
    }
    if let Some(cause) = program.and_then(observed_cause_of_loss) {
        return cause;
    }
    let is_still_running =
        program.is_some_and(|program| program.exit_code.is_none() && program.signal.is_none());
    Hypothesis::unknown(if is_still_running && view.outcome.is_none() {
        "Start it as `clprobe doctor -- COMMAND`, which also sees its calls and the variables that it sets."
    } else {
        "None of its differences from clprobe was shown to be the cause, so look in its own settings and log."
    })
}

/// A cause that needs no experiment: the program is built for another architecture, lacks the GPU's
/// files in `/dev`, or runs in a sandbox.
fn observed_cause_of_loss(program: &Application) -> Option<Hypothesis> {
    if let Some(arch) = &program.arch {
        let sort = if ["x86", "arm"].contains(&arch.as_str()) { "32-bit" } else { arch };
        let why =
            format!("It is a {sort} program, and no such build of that driver is registered.");
        return Some(Hypothesis::observed(causes::OTHER_ARCHITECTURE).because(why));
    }
    if !program.missing_nodes.is_empty() {
        let why =
            format!("It has a /dev of its own, which lacks {}.", program.missing_nodes.join(", "));
        return Some(Hypothesis::observed(causes::NODE_MISSING).because(why));
    }
    let sandbox = json_name(program.sandbox.as_ref()?);
    let why = format!("It runs in a sandbox ({sandbox}), and has not loaded that driver there.");
    Some(Hypothesis::observed(causes::SANDBOX).because(why))
}

/// Turns one of a program's differences from clprobe into a cause.
///
/// Each difference was found by taking it away, and confirmed by putting it back, so it carries a
/// [`Proof`]. The exception is a different user, which cannot be tried. The user is blamed only
/// when undoing every other difference had no effect.
fn hypothesis_for_difference(
    case: &Case,
    program: Option<&Application>,
    view: &View,
    difference: &Difference,
) -> Hypothesis {
    let tried = |cause, why: String| Hypothesis {
        proof: Proof::of_causes(view),
        ..Hypothesis::likely(cause).because(why)
    };
    match difference {
        Difference::Loader => {
            let reads = view
                .vendors_folder
                .as_ref()
                .map(|folder| format!(", which looks for drivers in {folder}"));
            tried(
                causes::OWN_LOADER,
                format!(
                    "It has its own OpenCL library, {}{}.",
                    view.loader,
                    reads.unwrap_or_default()
                ),
            )
        }
        Difference::Library(OwnLibrary { path, system_copy }) => tried(
            causes::OWN_LIBRARY,
            match system_copy {
                Some(_) => format!(
                    "It has its own {path}, which the driver is given in place of the system's, and cannot use."
                ),
                None => {
                    format!("It has its own {path}, which the driver cannot share a process with.")
                }
            },
        ),
        Difference::Variable { name } => {
            let theirs = program
                .and_then(|program| program.environment.as_ref()?.get(name))
                .map(String::as_str);
            let [theirs, ours] = [theirs, case.host.variable(name)]
                .map(|value| Case::describe_variable(name, value));
            // The two descriptions are equal if both values are hidden as possible secrets.
            let why = if theirs == ours {
                format!("For it, {name} has another value than here.")
            } else {
                format!("For it, {theirs}; here, {ours}.")
            };
            let is_set_by_program = program.is_some_and(|program| program.has_changed(name));
            let when = if is_set_by_program { " It changes that itself, as it runs." } else { "" };
            tried(causes::VARIABLE, why + when).blames_variable(name)
        }
        Difference::Folder { variable } => {
            let mut folders = program.iter().flat_map(|program| &program.unusable_folders);
            // A folder displays as a clause that says why it cannot be used.
            let why_unusable = join(folders.find(|folder| folder.variable == *variable), "");
            tried(
                causes::FOLDER_UNUSABLE,
                format!(
                    "The driver needs a folder for its files, and for this program {why_unusable}."
                ),
            )
        }
        Difference::Limit { resource, limit } => tried(
            causes::RESOURCE_LIMIT,
            format!(
                "Its limit on {} is that of `{}`.",
                resource.facts().name,
                resource.ulimit(*limit)
            ),
        ),
        Difference::User => {
            let user = program.and_then(|program| program.user.as_deref()).unwrap_or_default();
            let closed = program.map_or(&[][..], |program| &program.closed_nodes);
            match case.host.device_nodes.iter().find(|node| closed.contains(&node.path)) {
                Some(node) => Hypothesis::observed(causes::OTHER_USER)
                    .because(format!("It runs as {user}, who may not open {}.", closed.join(", ")))
                    .fix(format!(
                        "Add {user} to the group {}, and start the program again.",
                        node.group_name()
                    )),
                None => Hypothesis::likely(causes::OTHER_USER)
                    .because(format!(
                        "It runs as {user}, who does not get the device from the system's loader either."
                    ))
                    .fix(format!("Run `clprobe doctor` as {user}, which will say why.")),
            }
        }
    }
}
