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
//! The rules about the program's individual calls are in `calls.rs`.

use clprobe_model::ability;

use super::super::culprits;
use super::prelude::*;
use crate::proof::Proof;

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

/// Detects devices that work for clprobe, but that a program does not get or cannot use. `program`
/// is `None` if the view is of an environment's loader, and not of an observed program.
fn sees_less(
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
            let folder = join(folders.find(|folder| folder.variable == *variable), "");
            tried(
                causes::FOLDER_UNUSABLE,
                format!("The driver needs a folder for its files, and for this program {folder}."),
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
                        "It runs as {user}, who does not get that from the system's loader either."
                    ))
                    .fix(format!("Run `clprobe doctor` as {user}, which will say why.")),
            }
        }
    }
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

/// Reports a program that has no view, because it could not be observed or was not seen to load any
/// driver.
fn without_view(case: &Case, program: &Application) -> Draft {
    if let Some(why) = &program.not_observed {
        return Draft::observed(
            ids::NOT_OBSERVED,
            Warning,
            format!("It is not known what {} gets: {why}.", program.program),
        );
    }
    let draft = |what: String| {
        Draft::new(ids::LOADS_NO_OPENCL, Warning, format!("{} {what}.", program.name()))
    };
    // Without `--trace`, clprobe polls the program's processes, and can miss a short one.
    let has_ended = program.describe_exit().is_some();
    let trace_hint = if case.shell.is_windows() || program.was_traced || !has_ended {
        ""
    } else {
        " A process that lasts only a few milliseconds can be missed, so also try `clprobe doctor --trace -- COMMAND`."
    };
    let unknown = |advice: &str| match program.failure() {
        Some(failure) => {
            Hypothesis::unknown(format!("{failure}. Its own output should say why.{trace_hint}"))
        }
        None => Hypothesis::unknown(format!("{advice}{trace_hint}")),
    };

    // The program has a loader, but that loaded no driver.
    if let Some(loader) = &program.loader {
        let advice = "Either it has not asked for OpenCL's platforms, or it hides every driver from \
            itself as it runs. Run it again, and make it do something that needs OpenCL.";
        let what = if program.loader_is_inferred {
            format!("would get {loader}, and was not seen to load it")
        } else {
            format!("loaded {loader}, and was not seen to load a driver")
        };
        return draft(what).with_hypotheses([unknown(advice)]);
    }

    // `looked_for` has the libraries that the program was seen to search for. If that is empty,
    // `may_have_looked_for` gives a guess, from the names that were found in the program's files.
    let is_guess = program.looked_for.is_empty();
    let sought = if is_guess { &program.may_have_looked_for } else { &program.looked_for };
    if sought.is_empty() {
        // The program may still load OpenCL later, or start a program that does. Its variables
        // would then matter.
        let what = "was not seen to load an OpenCL library";
        return draft(format!("{what}{}", describe_differing_variables(case, program)))
            .with_hypotheses([unknown(ids::LOADS_NO_OPENCL.fix)]);
    }
    let mut cause = why_no_loader_was_found(case, program, sought);
    let names = sought.join(", ");
    if is_guess {
        cause.support = Some(Support::Likely);
        let what = format!(
            "was not seen to load an OpenCL library. It seems to open {names} by name, which this system lacks"
        );
        return draft(what).with_hypotheses([cause]);
    }
    draft(format!("did not load an OpenCL library. It searched for {names} without success"))
        .with_hypotheses([cause])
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

/// Says why the program found no OpenCL library under any of the names in `sought`.
fn why_no_loader_was_found(case: &Case, program: &Application, sought: &[String]) -> Hypothesis {
    let loader = &case.report.loader;
    if let Some(arch) = &program.arch {
        return Hypothesis::observed(causes::OTHER_ARCHITECTURE)
            .because(format!("It is built for {arch}."));
    }
    if program.sandbox.is_some() {
        return Hypothesis::observed(causes::SANDBOX);
    }
    if loader.lacks_link && sought.iter().any(|name| name == "libOpenCL.so") {
        return Hypothesis::observed(ids::LOADER_LINK_MISSING).remedy(add_link(case));
    }
    let no_loader = Hypothesis::observed(ids::LOADER_MISSING).because("");
    match &loader.path {
        Some(path) if !loader.is_broken() => no_loader.fix(format!(
            "The system's loader is {path}. Tell the program of it, or make a link to it under a name that it looks for."
        )),
        _ => no_loader,
    }
}

/// Notes that no library is called `libOpenCL.so`. Some programs open the loader by that name,
/// which is a link that usually comes only with a development package.
///
/// The note is left out if the observation of a program says more. It stays for a program of which
/// nothing is known, since a script may name the link where clprobe cannot see it.
fn link_missing(case: &Case) -> Option<Draft> {
    let draft = Draft::observed(ids::LOADER_LINK_MISSING, Note, ids::LOADER_LINK_MISSING.help)
        .remedy(add_link(case));
    // Without a device, the link is the least of the reader's troubles.
    let draft =
        if case.listed_devices().any(|device| device.is_usable()) { draft } else { draft.quiet() };
    let says_more = |program: &Application| {
        let has_looked = !program.looked_for.is_empty() || !program.may_have_looked_for.is_empty();
        program.loader.is_some() || program.was_traced || has_looked
    };
    (case.report.loader.lacks_link && !case.report.application.iter().any(says_more))
        .then_some(draft)
}

/// The remedy that provides `libOpenCL.so`. It has a command only for Debian's family with the
/// ocl-icd loader.
fn add_link(case: &Case) -> Remedy {
    let has_debians_loader = case.host.distribution.iter().any(|id| id == "debian")
        && case.report.loader.kind == Some(LoaderKind::OclIcd);
    Remedy::new(
        if has_debians_loader {
            "To provide libOpenCL.so, install ocl-icd-opencl-dev."
        } else {
            ids::LOADER_LINK_MISSING.fix
        },
        has_debians_loader.then(|| case.shell.as_root("apt install ocl-icd-opencl-dev")),
    )
}
