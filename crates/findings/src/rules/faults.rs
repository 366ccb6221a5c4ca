//! Crashes, hangs and conflicts.

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let of_drivers = case
        .drivers()
        .flat_map(|(index, driver)| [of_driver, conflict].map(|rule| rule(case, index, driver)));
    of_drivers.chain([of_loader(case), transient(case)]).flatten().collect()
}

/// Another program's output does not show which driver was to blame.
pub fn of_import(case: &Case) -> Vec<Draft> {
    let loader = &case.report.loader;
    let (what, words) = match (&loader.fault, &loader.error) {
        _ if case.report.imported.is_none() => return Vec::new(),
        (Some(fault), _) => (format!("clinfo {}", Failure::from(fault)), fault.output.as_deref()),
        (_, Some(error)) if !case.report.is_complete() => (error.clone(), loader.output.as_deref()),
        _ => return Vec::new(),
    };
    let evidence = Evidence::new(case, None, words);
    let draft = Draft::new(ids::CRASHED, Error, format!("{what}.")).showing([evidence.quote()]);
    vec![
        draft
            .suspect(evidence.hypotheses_from_output())
            .suspect([Hypothesis::unknown(causes::UNKNOWN.fix)]),
    ]
}

fn id_of(fault: &Fault) -> &'static Code {
    match fault.kind {
        FaultKind::Crashed => ids::CRASHED,
        FaultKind::TimedOut => ids::TIMED_OUT,
    }
}

fn printed(fault: &Fault) -> String {
    first_error(fault.output.as_deref().unwrap_or_default())
}

fn transient(case: &Case) -> Option<Draft> {
    let fault = case.report.loader.transient_fault.as_ref()?;
    let message = format!(
        "A process with every driver in it {fault}. That did not happen again.{}",
        printed(fault)
    );
    let cause = Hypothesis::observed(causes::INTERMITTENT)
        .because("")
        .fix("No driver is to blame on this evidence.");
    Some(Draft::new(id_of(fault), Warning, message).suspect([cause]))
}

/// One finding for all of a driver's faults, by the kind of the first.
fn of_driver(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    let (report, (first, rest)) = (case.report, driver.faults.split_first()?);
    let more = match rest {
        _ if driver.stopped_working => ", and has not worked since".into(),
        [] => String::new(),
        _ => format!(", and failed in {}", count(rest.len(), "more call")),
    };
    let evidence = Evidence::new(case, Some(index), first.output.as_deref());
    let affected =
        case.devices_of(driver).filter(|it| it.answers.errors().any(|(_, why)| why.is_fault()));
    let mut draft = Draft::new(id_of(first), Error, format!("{} {first}{more}.", driver.title()))
        .showing([evidence.quote()])
        .blames(case, index)
        .devices(affected.map(|device| device.id))
        .explains([Gap::Loader])
        .explains(case.unreached(case.devices_of(driver)));
    if case.loader_is_down() {
        draft = draft.explains(case.unreached(report.devices()));
    }
    let gpus = || case.unserved_gpus().map(|it| it.1).filter(|gpu| case.could_serve(driver, gpu));
    draft = draft.suspect(gpus().flat_map(|gpu| super::gpus::unlisted(&evidence, gpu))).showing(
        gpus().find_map(|gpu| {
            Some(format!(
                "{} has no other device. {}",
                gpu.title(),
                case.lack_of_makers_driver(gpu)?
            ))
        }),
    );

    let other = other_driver_for_its_gpu(case, driver);
    let hint =
        other.map(|it| format!("Use the platform {}, which serves the same GPU.", it.name()));
    if driver.stopped_working && other.is_none() {
        return Some(draft.suspect([
            Hypothesis::likely(causes::GPU_STOPPED).because("The GPU has stopped responding."),
        ]));
    }
    // With two such drivers, switching off either brings nothing back, and each must still go.
    let is_the_only_one = case.drivers().filter(|(_, other)| !other.faults.is_empty()).count() == 1;
    let others_are_lost = report.loader.is_broken()
        && report.devices().any(|device| !driver.platforms.contains(&device.id.platform));
    let switch_off = Remedy::switch_off(case, driver).tried_if(is_the_only_one && others_are_lost);
    if case.is_for_absent_hardware(driver) && case.devices_of(driver).next().is_none() {
        let why =
            "It is the driver for a GPU that has been removed, or is switched off in the firmware.";
        let cause = Hypothesis::likely(causes::HARDWARE_ABSENT).because(why);
        draft = draft.suspect([cause.remedy(Remedy::switch_off(case, driver).tried_if(false))]);
    } else {
        draft = draft.workarounds([switch_off]);
    }
    // Each trial of a hang would wait as long again, and no trial makes a device's later queries.
    let advice = match (first.kind, case.devices_of(driver).next()) {
        (FaultKind::Crashed, None) => {
            let aim = Aim::device_of(Some(index));
            return Some(evidence.investigate(draft, aim, &hint.unwrap_or_default()));
        }
        (FaultKind::Crashed, Some(_)) => crate::evidence::ASK_THE_MAKER,
        (FaultKind::TimedOut, _) => ids::TIMED_OUT.fix,
    };
    Some(
        draft
            .suspect(evidence.hypotheses_from_output())
            .suspect([Hypothesis::unknown(hint.unwrap_or(advice.into()))]),
    )
}

fn other_driver_for_its_gpu<'a>(case: &Case<'a>, driver: &'a Driver) -> Option<&'a Platform> {
    let could_serve = |gpu: &Gpu| case.could_serve(driver, gpu);
    let serves_the_same = |other: &Device| match case.devices_of(driver).next() {
        Some(_) => case.devices_of(driver).any(|device| device.hardware() == other.hardware()),
        // It never listed its GPU, so that is known only if none is left without a device.
        None => {
            case.host.gpus.iter().any(|gpu| could_serve(gpu) && gpu.maker() == other.maker)
                && case.gaps_of_gpus(could_serve).is_empty()
        }
    };
    let other = case.report.devices().find(|device| {
        device.kind == Some(Kind::Gpu)
            && !driver.platforms.contains(&device.id.platform)
            && device.kernel.as_ref().is_none_or(|run| run.failed_stage <= Some(Stage::Reach))
            && serves_the_same(device)
    });
    Some(case.report.find(other?.id)?.0)
}

fn shared_fault(case: &Case, id: &'static Code, message: String) -> Draft {
    Draft::new(id, Error, message)
        .explains([Gap::Loader])
        .explains(case.unreached(case.report.devices()))
}

/// Each other loader on the machine, as a guess.
pub fn other_loaders(case: &Case) -> Hypothesis {
    let preload = |loader: &String| Remedy::of(case, Step::set("LD_PRELOAD", loader));
    let path = case.report.loader.path.as_deref().unwrap_or_default();
    let for_good = format!("Remove {path}, or take its folder off the library path.");
    let remedies =
        case.host.other_loaders.iter().map(|loader| preload(loader).permanently(&for_good).guess());
    Hypothesis { remedies: remedies.collect(), ..Hypothesis::likely(causes::LOADER_UNSUITABLE) }
}

/// A fault under the loader for which no driver, and no pair of drivers, is to blame.
fn of_loader(case: &Case) -> Option<Draft> {
    let (report, fault) = (case.report, case.report.loader.fault.as_ref()?);
    let draft = |id, what: String| {
        shared_fault(case, id, what)
            .showing([printed(fault)])
            .unless([Gap::Loader])
            .yields_to([Gap::Loader])
    };
    if report.loader.works_without_layers == Some(true) {
        let names =
            join(report.layers.iter().map(|it| format!("{} ({})", it.library, it.source)), ", ");
        let cause =
            Hypothesis::observed(causes::LAYER).because("").remedy(match &report.layers[..] {
                [layer, ..] if layer.source == "OPENCL_LAYERS" => {
                    Remedy::of(case, Step::Unset(layer.source.clone()))
                        .tried_if(report.loader.is_broken())
                }
                [layer] => Remedy::new(causes::LAYER.fix, case.shell.set_aside(&layer.source)),
                _ => Remedy::new(causes::LAYER.fix, None),
            });
        let what =
            format!("With the layer {names}, the loader {fault}, and without layers it works.");
        return Some(draft(id_of(fault), what).suspect([cause]));
    }
    let loaded = case.drivers().filter(|(_, driver)| driver.is_loadable() && !driver.is_broken());
    let (draft, hint) = match Vec::from_iter(loaded.map(|(_, driver)| driver.name()))[..] {
        [] => (draft(id_of(fault), format!("The loader {fault}.")), "Update the loader."),
        [one] => (
            draft(id_of(fault), format!("The loader {fault}, with {one}, which works alone.")),
            "Update the loader.",
        ),
        ref all => {
            let what =
                format!("{} each work alone, but together the loader {fault}.", all.join(", "));
            (draft(ids::CONFLICT, what), "Switch off the drivers that you do not need.")
        }
    };
    Some(match report.loader.status {
        LoaderStatus::Crashed => {
            with_loaders(case, draft, &Evidence::new(case, None, fault.output.as_deref()), hint)
        }
        _ => draft.suspect([Hypothesis::unknown(hint)]),
    })
}

/// A driver that works alone may be failing because of the loader itself.
fn with_loaders(case: &Case, draft: Draft, evidence: &Evidence, hint: &str) -> Draft {
    let draft = draft.suspect(Some(other_loaders(case)).filter(|it| !it.remedies.is_empty()));
    evidence.investigate(draft, Aim::device_of(evidence.driver), hint)
}

fn conflict(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    let conflict = driver.conflict.as_ref()?;
    let other = conflict.with.and_then(|other| case.report.drivers.get(other));
    // Two drivers that die together name each other, and are one finding.
    let echo = other.and_then(|other| other.conflict.as_ref());
    let is_echo = conflict.with < Some(index)
        && echo.is_some_and(|echo| echo.with == Some(index) && echo.symptom == conflict.symptom);
    if is_echo {
        return None;
    }
    let company =
        other.map_or("under the loader".into(), |other| format!("beside {}", other.title()));
    let effect = match conflict.symptom {
        Symptom::ProcessDies => "the process dies",
        Symptom::PlatformMissing => "its platform is missing",
        Symptom::DevicesMissing => "it loses devices",
        Symptom::KernelFails => "a kernel fails",
    };
    let error = conflict.error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
    let message = format!("{} works alone, but {company} {effect}{error}.", driver.title());
    let failed = case.devices_of(driver).filter(|device| !device.is_usable()).map(|it| it.id);
    let failed = Vec::from_iter(failed.filter(|_| conflict.symptom == Symptom::KernelFails));
    let mut draft = match (conflict.symptom, &case.report.loader.fault) {
        (Symptom::ProcessDies, Some(fault)) => {
            shared_fault(case, ids::CONFLICT, message).showing([printed(fault)])
        }
        _ => Draft::new(ids::CONFLICT, Error, message)
            .explains(failed.iter().copied().map(Gap::Device)),
    };
    draft = draft.blames(case, index).drivers(conflict.with);
    draft = draft.aiming(failed.first().map_or(Aim::default(), |&device| Aim::kernel_on(device)));
    let Some(other) = other else {
        let hint = "Switch off the drivers that you do not need.";
        draft = draft
            .yields_to((driver.source_type == SourceType::Package).then_some(Gap::MappingLayer));
        if (driver.source_type, conflict.symptom)
            == (SourceType::DisplayAdapter, Symptom::PlatformMissing)
        {
            // Older Windows loaders do not read an adapter's key, or only some types of value in it.
            let register = Remedy::of(case, Step::Register(driver.library.clone()));
            let cause = Hypothesis::likely(causes::LOADER_UNSUITABLE)
                .because("This OpenCL.dll ignores the adapter's registration. Old ones read no adapter's OpenCLDriverName, or none of the type REG_MULTI_SZ.")
                .remedy(register.then("Remove that value when you update the driver."));
            draft = draft.suspect(driver.devices_alone.as_ref().map(|_| cause));
        }
        return Some(match failed[..] {
            [] => with_loaders(case, draft, &Evidence::new(case, Some(index), None), hint),
            _ => draft.suspect([Hypothesis::unknown(hint)]),
        });
    };
    let should_gain = conflict.symptom != Symptom::ProcessDies || case.report.loader.is_broken();
    let remedy = Remedy::switch_off(case, other).tried_if(should_gain);
    let remedy = remedy.then("As installed, the two clash, so keep the one that you need more.");
    // Under a tight limit on memory, loading any second driver can make the first one fail.
    let limits = Evidence::new(case, Some(index), None).limits();
    let is_limited = case.host.limits.keys().any(|resource| resource.is_memory());
    let support = if is_limited { Support::Likely } else { Support::Observed };
    let clash = Hypothesis::new(ids::CONFLICT, support).because("").remedy(remedy);
    Some(draft.suspect(limits).suspect([clash, Hypothesis::unknown(ids::CONFLICT.fix)]))
}
