//! One program that would get other devices than the system's loader gives, or that fails.

use clprobe_model::ability;

use super::super::culprits;
use super::prelude::*;
use crate::proof::Proof;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let of_environment = case
        .report
        .environment_loaders
        .iter()
        .map(|view| sees_less(case, None, view, ids::OTHER_LOADER_SEES_LESS, Warning));
    let of_program = case.report.application.iter().flat_map(|it| match &it.view {
        None => vec![Some(without_view(case, it))],
        Some(view) => match sees_less(case, Some(it), view, ids::SEES_LESS, Error) {
            None => vec![
                failed(case, it, view),
                partly_observed(case, it, view),
                sees_more(case, it, view),
            ],
            loss => vec![loss],
        },
    });
    of_environment.chain(of_program).chain([link_missing(case)]).flatten().collect()
}

fn sees_less(
    case: &Case,
    program: Option<&Application>,
    view: &View,
    id: &'static Code,
    severity: Severity,
) -> Option<Draft> {
    // A CPU driver of its own serves as well as the system's.
    let mut own_cpus = view.adds.iter().filter(|device| device.kind == Some(Kind::Cpu));
    let is_chosen = program.is_some_and(Application::has_chosen_device) && !view.devices.is_empty();
    let lacked = case.listed_devices().filter(|device| {
        device.is_usable()
            && !is_chosen
            && view.lacks.iter().any(|it| it.id == Some(device.id))
            && (device.kind != Some(Kind::Cpu) || own_cpus.next().is_none())
    });
    let lacked = Vec::from_iter(lacked);
    let subject = program.map_or("A program of the active environment", Application::name);
    let titles = join(lacked.iter().map(|device| device.title()), ", ");
    let verb = if program.is_some_and(|it| it.calls.is_some()) { "did" } else { "would" };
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
            kernel.what_failed()?
        ))
    });
    let unloaded =
        program.iter().flat_map(|it| &it.drivers).filter(|load| is_lacked(case, view, load));
    let unloaded = unloaded.filter_map(|it| {
        Some(format!("It could not load {}: {}.", it.library, it.error.as_ref()?))
    });
    let symptoms =
        Some(Vec::from_iter(lacks.into_iter().chain(fails))).filter(|it| !it.is_empty())?;
    let numbers =
        lacked.iter().map(|device| device.id).chain(view.fails.iter().flat_map(|it| it.id));
    let draft = Draft::new(id, severity, join(symptoms.into_iter().chain(unloaded), " "));
    let gaps = numbers.clone().map(Gap::ProgramsDevice).chain([Gap::ProgramsView]);
    let draft = draft.explains(gaps.filter(|_| program.is_some()));
    Some(draft.devices(numbers).suspect([cause_of_loss(case, program, view)]))
}

fn is_lacked(case: &Case, view: &View, load: &DriverLoad) -> bool {
    let mut drivers =
        view.lacks.iter().filter_map(|device| case.report.drivers.get(device.driver?));
    drivers.any(|driver| driver.library_name() == file_name(&load.library))
}

fn cause_of_loss(case: &Case, program: Option<&Application>, view: &View) -> Hypothesis {
    let mut parts = view.causes.iter().map(|difference| describe(case, program, view, difference));
    if let Some(mut cause) = parts.next() {
        for part in parts {
            cause.evidence += &format!(" {}", part.evidence);
            cause.variables.extend(part.variables);
        }
        if let Some(remedy) = Remedy::of_view(case, program, view) {
            cause.remedies = vec![remedy];
        }
        return cause;
    }
    let unknown = || {
        Hypothesis::unknown(match program {
            Some(Application { exit_code: None, signal: None, .. }) if view.outcome.is_none() => {
                "Start it as `clprobe doctor -- COMMAND`, which also sees its calls and the variables that it sets."
            }
            _ => {
                "None of its differences from clprobe was shown to be the cause, so look in its own settings and log."
            }
        })
    };
    match program {
        _ if view.outcome == Some(Outcome::Intermittent) => {
            Hypothesis::observed(causes::INTERMITTENT)
        }
        Some(Application { arch: Some(arch), .. }) => {
            let sort = if ["x86", "arm"].contains(&&**arch) { "32-bit" } else { arch };
            let cause = Hypothesis::observed(causes::OTHER_ARCHITECTURE);
            cause.because(format!(
                "It is a {sort} program, and no such build of that driver is registered."
            ))
        }
        Some(Application { missing_nodes, .. }) if !missing_nodes.is_empty() => {
            let cause = Hypothesis::observed(causes::NODE_MISSING);
            cause.because(format!(
                "It has a /dev of its own, which lacks {}.",
                missing_nodes.join(", ")
            ))
        }
        Some(Application { sandbox: Some(sandbox), .. }) => Hypothesis::observed(causes::SANDBOX)
            .because(format!(
                "It runs in a sandbox ({}), and has not loaded that driver there.",
                json_name(sandbox)
            )),
        _ => unknown(),
    }
}

/// Each but the user was found by taking it away, and confirmed by putting it back.
fn describe(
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
            let reads =
                view.vendors_folder.as_ref().map(|it| format!(", which looks for drivers in {it}"));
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
            let theirs =
                program.and_then(|it| it.environment.as_ref()?.get(name)).map(String::as_str);
            let [theirs, ours] =
                [theirs, case.host.variable(name)].map(|value| Case::state_of(name, value));
            let why = match theirs == ours {
                true => format!("For it, {name} has another value than here."),
                false => format!("For it, {theirs}; here, {ours}."),
            };
            let is_its_doing = program.is_some_and(|it| it.has_changed(name));
            let when = if is_its_doing { " It changes that itself, as it runs." } else { "" };
            tried(causes::VARIABLE, why + when).blames_variable(name)
        }
        Difference::Folder { variable } => {
            let mut folders = program.iter().flat_map(|it| &it.unusable_folders);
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
            let user = program.and_then(|it| it.user.as_deref()).unwrap_or_default();
            let closed = program.map_or(&[][..], |it| &it.closed_nodes);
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

/// Every device is sound and no call shows a cause, so this lists what programs commonly trip over.
fn failed(case: &Case, program: &Application, view: &View) -> Option<Draft> {
    if !culprits::failed_calls(program).is_empty() || culprits::fatal_call(program).is_some() {
        return None;
    }
    // What a device lacks cannot matter to a program that has turned to another.
    let used: Vec<_> = program.calls.iter().flat_map(Calls::used_devices).map(|it| it.id).collect();
    let is_relevant =
        |it: &&Device| it.is_usable() && (used.is_empty() || used.contains(&Some(it.id)));
    let lacking = case.listed_devices().filter(is_relevant).filter_map(|device| {
        let lacks =
            Some(ability::common_needs_lacked(&device.answers)).filter(|it| !it.is_empty())?;
        Some(format!("Device {} lacks {}.", device.title(), lacks.join(", and ")))
    });
    let platforms = case.report.platforms.iter().filter(|_| program.calls.is_none());
    let empty = platforms.filter(|it| case.report.reaches(it) && it.devices.is_empty());
    // Many programs fork for other work. A driver in such a child hangs or crashes, and then a
    // signal ends the program.
    let forked = (program.forked_after_loading && program.signal.is_some())
        .then(|| Hypothesis::likely(causes::FORKED));
    let unusual = lacking
        .chain(empty.map(|it| {
            format!(
                "The platform {} has no device, which some programs take for an error.",
                it.name()
            )
        }))
        .chain(case.unserved_gpus().map(|(_, gpu)| format!("{} has no device.", gpu.title())))
        .chain(program.unusable_folders.iter().map(|folder| format!("For it, {folder}.")))
        .chain(
            program
                .forked_after_loading
                .then(|| causes::FORKED.help.into())
                .filter(|_| forked.is_none()),
        )
        .chain(
            (case.gpu_devices().next().is_none() && used.is_empty())
                .then(|| "There is no GPU device, which some programs need.".into()),
        );
    // Ctrl-C is no failure, except after such a fork, where it is how the user ends the hang.
    let interrupted = || Some(format!("{} {}", program.program, program.ending()?));
    let failure = program.failure().or_else(|| interrupted().filter(|_| forked.is_some()))?;
    let message = match &program.calls {
        Some(_) => format!("{failure}, and none of its OpenCL calls shows why."),
        None if view.is_estimate => {
            format!("{failure}, though it has the drivers for every usable device.")
        }
        None => format!("{failure}, though a worker that imitates it gets every usable device."),
    };
    let draft = Draft::new(
        ids::APPLICATION_FAILED,
        Warning,
        join([message].into_iter().chain(unusual), " "),
    );
    // A driver that kills every process that loads it has killed this one too.
    let draft = draft.yields_to(program.crash().and(case.loader_is_down().then_some(Gap::Loader)));
    let is_unexplained = case.listed_devices().any(|it| it.is_usable());
    is_unexplained
        .then(|| draft.suspect(forked).suspect([Hypothesis::unknown(ids::APPLICATION_FAILED.fix)]))
}

fn partly_observed(case: &Case, program: &Application, view: &View) -> Option<Draft> {
    let doubt = match &program.partly_observed {
        _ if program.calls.is_some() => return None,
        _ if program.loader_is_inferred => "it was not seen to load an OpenCL library",
        Some(why) => why,
        None if view.is_estimate => "it has loaded the drivers, and no worker could imitate it",
        None if program.environment.is_none() && !case.shell.is_windows() => {
            "its variables could not be read"
        }
        None => return None,
    };
    let message =
        format!("It is not certain that {} would get every device: {doubt}.", program.name());
    let advice = "If it lacks one, have its launcher start `clprobe doctor` in its place.";
    // Without any sighting of the program, the verdict must not be that all is well.
    let severity = if program.loader_is_inferred { Warning } else { Note };
    Some(Draft::seen(ids::NOT_OBSERVED, severity, message).fix(advice))
}

fn sees_more(case: &Case, program: &Application, view: &View) -> Option<Draft> {
    let ours = case.listed_devices().map(|device| (Some(device.id), device.name()));
    let has_our_numbers = ours.eq(view.devices.iter().map(|device| (device.id, &*device.name)));
    if view.is_estimate || has_our_numbers || program.has_chosen_device() || view.devices.is_empty()
    {
        return None;
    }
    let titles =
        view.devices.iter().map(|device| format!("{} ({})", join(device.id, ""), device.name));
    // ocl-icd lists a driver once for each of its registrations, and that is no new device.
    let copies = |device| view.devices.iter().filter(|it| it.is_same_device(device)).count();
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
    Some(Draft::seen(ids::SEES_MORE, Note, message))
}

fn without_view(case: &Case, program: &Application) -> Draft {
    if let Some(why) = &program.not_observed {
        return Draft::seen(
            ids::NOT_OBSERVED,
            Warning,
            format!("It is not known what {} gets: {why}.", program.program),
        );
    }
    let draft = |what: String| {
        Draft::new(ids::LOADS_NO_OPENCL, Warning, format!("{} {what}.", program.name()))
    };
    let has_ended = program.ending().is_some();
    let closer_look = match case.shell.is_windows() || program.was_traced || !has_ended {
        true => "",
        false => {
            " A process that lasts only a few milliseconds can be missed, so also try `clprobe doctor --trace -- COMMAND`."
        }
    };
    let unknown = |advice: &str| match program.failure() {
        Some(failure) => {
            Hypothesis::unknown(format!("{failure}. Its own output should say why.{closer_look}"))
        }
        None => Hypothesis::unknown(format!("{advice}{closer_look}")),
    };
    if let Some(loader) = &program.loader {
        let advice = "Either it has not asked for OpenCL's platforms, or it hides every driver from \
            itself as it runs. Run it again, and make it do something that needs OpenCL.";
        let what = match program.loader_is_inferred {
            true => format!("would get {loader}, and was not seen to load it"),
            false => format!("loaded {loader}, and was not seen to load a driver"),
        };
        return draft(what).suspect([unknown(advice)]);
    }
    let is_guess = program.looked_for.is_empty();
    let sought = if is_guess { &program.may_have_looked_for } else { &program.looked_for };
    if sought.is_empty() {
        // It may still load one later, or start a program that does.
        let differences = program.environment.iter().flat_map(|theirs| {
            let values = |name| [theirs.get(name).map(String::as_str), case.host.variable(name)];
            let names = indexmap::IndexSet::<_>::from_iter(known::listed_variables()).into_iter();
            names.filter(move |name| values(name)[0] != values(name)[1]).map(move |name| {
                let [theirs, ours] = values(name).map(|value| Case::state_of(name, value));
                format!(". For it, {theirs}; here, {ours}")
            })
        });
        let what = "was not seen to load an OpenCL library";
        return draft(format!("{what}{}", join(differences, "")))
            .suspect([unknown(ids::LOADS_NO_OPENCL.fix)]);
    }
    let loader = &case.report.loader;
    let no_loader = Hypothesis::observed(ids::LOADER_MISSING).because("");
    let mut cause = match (&program.arch, &loader.path) {
        (Some(arch), _) => Hypothesis::observed(causes::OTHER_ARCHITECTURE).because(format!("It is built for {arch}.")),
        _ if program.sandbox.is_some() => Hypothesis::observed(causes::SANDBOX),
        _ if loader.lacks_link && sought.iter().any(|name| name == "libOpenCL.so") => {
            Hypothesis::observed(ids::LOADER_LINK_MISSING).remedy(add_link(case))
        }
        (None, Some(path)) if !loader.is_broken() => no_loader.fix(format!(
            "The system's loader is {path}. Tell the program of it, or make a link to it under a name that it looks for."
        )),
        (None, _) => no_loader,
    };
    let names = sought.join(", ");
    if is_guess {
        cause.support = Some(Support::Likely);
        let what = format!(
            "was not seen to load an OpenCL library. It seems to open {names} by name, which this system lacks"
        );
        return draft(what).suspect([cause]);
    }
    draft(format!("did not load an OpenCL library. It searched for {names} without success"))
        .suspect([cause])
}

/// A script may name the link where clprobe cannot see it, so this also suits a program of which
/// nothing is known.
fn link_missing(case: &Case) -> Option<Draft> {
    let draft = Draft::seen(ids::LOADER_LINK_MISSING, Note, ids::LOADER_LINK_MISSING.help)
        .remedy(add_link(case));
    // Without a device, the link is the least of the reader's troubles.
    let draft = if case.listed_devices().any(|it| it.is_usable()) { draft } else { draft.quiet() };
    let says_more = |program: &Application| {
        let has_looked = !program.looked_for.is_empty() || !program.may_have_looked_for.is_empty();
        program.loader.is_some() || program.was_traced || has_looked
    };
    (case.report.loader.lacks_link && !case.report.application.iter().any(says_more))
        .then_some(draft)
}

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
