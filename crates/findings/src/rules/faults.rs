//! Rules about drivers and loaders that crash or hang, and about drivers that conflict.
//!
//! A *fault* is a crash or a hang. The loader puts every driver into one process, so one bad driver
//! takes all the others down. To find the culprit, probing also loads each driver *alone*, in a
//! worker process without the loader. These rules report the result:
//!
//! - The driver faults alone, so it is to blame.
//! - The driver works alone, but does worse beside the others. That is a *conflict*.
//! - The loader faults, and no driver or pair of drivers is to blame.
//! - The fault happened once, and could not be repeated.

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let of_drivers = case
        .drivers()
        .flat_map(|(index, driver)| [driver_fault, conflict].map(|rule| rule(case, index, driver)));
    of_drivers.chain([loader_fault(case), transient_fault(case)]).flatten().collect()
}

/// Detects a crash or an early end in clinfo's output, for a report that was imported from such
/// output. The output does not show which driver was to blame.
pub fn of_import(case: &Case) -> Vec<Draft> {
    if case.report.imported.is_none() {
        return Vec::new();
    }
    let loader = &case.report.loader;
    let (what, words) = match (&loader.fault, &loader.error) {
        (Some(fault), _) => (format!("clinfo {}", Failure::from(fault)), fault.output.as_deref()),
        (_, Some(error)) if !case.report.is_complete() => (error.clone(), loader.output.as_deref()),
        _ => return Vec::new(),
    };
    let evidence = Evidence::new(case, None, words);
    let draft =
        Draft::new(ids::CRASHED, Error, format!("{what}.")).with_evidence([evidence.quote()]);
    vec![
        draft
            .with_hypotheses(evidence.hypotheses_from_output())
            .with_hypotheses([Hypothesis::unknown(causes::UNKNOWN.fix)]),
    ]
}

fn id_of(fault: &Fault) -> &'static Code {
    match fault.kind {
        FaultKind::Crashed => ids::CRASHED,
        FaultKind::TimedOut => ids::TIMED_OUT,
    }
}

/// Quotes what the process printed before the fault.
fn quote_output(fault: &Fault) -> String {
    first_error(fault.output.as_deref().unwrap_or_default())
}

/// Reports a fault under the loader that happened once, and then neither alone nor under the loader
/// again.
fn transient_fault(case: &Case) -> Option<Draft> {
    let fault = case.report.loader.transient_fault.as_ref()?;
    let message = format!(
        "A process with every driver in it {fault}. That did not happen again.{}",
        quote_output(fault)
    );
    let cause = Hypothesis::observed(causes::INTERMITTENT)
        .because("")
        .fix("No driver is to blame on this evidence.");
    Some(Draft::new(id_of(fault), Warning, message).with_hypotheses([cause]))
}

/// Reports a driver that crashed or hung. One finding covers all of the driver's faults, and takes
/// its id from the first.
fn driver_fault(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    let report = case.report;
    let (first, rest) = driver.faults.split_first()?;
    let more = if driver.stopped_working {
        ", and has not worked since".into()
    } else if rest.is_empty() {
        String::new()
    } else {
        format!(", and failed in {}", count(rest.len(), "more call"))
    };
    let evidence = Evidence::new(case, Some(index), first.output.as_deref());
    let affected = case
        .devices_of(driver)
        .filter(|device| device.answers.errors().any(|(_, why)| why.is_fault()));
    let mut draft = Draft::new(id_of(first), Error, format!("{} {first}{more}.", driver.title()))
        .with_evidence([evidence.quote()])
        .blames(case, index)
        .devices(affected.map(|device| device.id))
        .explains([Gap::Loader])
        .explains(case.gaps_of_unreached_devices(case.devices_of(driver)));
    if case.loader_is_down() {
        draft = draft.explains(case.gaps_of_unreached_devices(report.devices()));
    }

    // The driver may have faulted because of its GPU, for example one that is too old for it.
    let gpus =
        || case.unserved_gpus().map(|(_, gpu)| gpu).filter(|gpu| case.could_serve(driver, gpu));
    let missing_makers_driver = gpus().find_map(|gpu| {
        Some(format!(
            "{} has no other device. {}",
            gpu.title(),
            case.describe_missing_makers_driver(gpu)?
        ))
    });
    draft = draft
        .with_hypotheses(gpus().flat_map(|gpu| super::gpus::why_driver_omits_gpu(&evidence, gpu)))
        .with_evidence(missing_makers_driver);

    let alternative = other_platform_for_same_gpu(case, driver);
    if driver.stopped_working && alternative.is_none() {
        return Some(draft.with_hypotheses([
            Hypothesis::likely(causes::GPU_STOPPED).because("The GPU has stopped responding."),
        ]));
    }
    let hint = alternative.map(|platform| {
        format!("Use the platform {}, which serves the same GPU.", platform.name())
    });
    let draft = offer_to_switch_off(case, driver, draft);

    // Experiments are made only for a crash before any device was listed. Each trial of a hang
    // would wait as long again, and a trial does not repeat the queries that come after a device is
    // listed.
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
            .with_hypotheses(evidence.hypotheses_from_output())
            .with_hypotheses([Hypothesis::unknown(hint.unwrap_or(advice.into()))]),
    )
}

/// Adds the advice to switch off a driver that faults. That is the fix if the driver's hardware is
/// absent, and otherwise only a workaround.
fn offer_to_switch_off(case: &Case, driver: &Driver, draft: Draft) -> Draft {
    let report = case.report;
    let switch_off = Remedy::switch_off(case, driver);
    if case.is_for_absent_hardware(driver) && case.devices_of(driver).next().is_none() {
        let why =
            "It is the driver for a GPU that has been removed, or is switched off in the firmware.";
        let cause = Hypothesis::likely(causes::HARDWARE_ABSENT).because(why);
        return draft.with_hypotheses([cause.remedy(switch_off.try_only_if(false))]);
    }
    // If two drivers fault, switching off either one brings nothing back, although each must go. A
    // trial would then wrongly rule the advice out.
    let is_the_only_one = case.drivers().filter(|(_, other)| !other.faults.is_empty()).count() == 1;
    let others_are_lost = report.loader.is_broken()
        && report.devices().any(|device| !driver.platforms.contains(&device.id.platform));
    draft.workarounds([switch_off.try_only_if(is_the_only_one && others_are_lost)])
}

/// Finds another driver's platform that serves the same GPU as this driver, and on which the test
/// kernel has not failed.
fn other_platform_for_same_gpu<'a>(case: &Case<'a>, driver: &'a Driver) -> Option<&'a Platform> {
    let could_serve = |gpu: &Gpu| case.could_serve(driver, gpu);
    let serves_the_same = |other: &Device| match case.devices_of(driver).next() {
        Some(_) => case.devices_of(driver).any(|device| device.hardware() == other.hardware()),
        // This driver never listed its GPU. Another device is known to be that GPU only if every
        // GPU that this driver could serve has a device.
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

/// Starts a draft for a fault that takes down the process with every driver in it. Such a fault
/// explains every device that the test kernel could not reach.
fn shared_fault(case: &Case, id: &'static Code, message: String) -> Draft {
    Draft::new(id, Error, message)
        .explains([Gap::Loader])
        .explains(case.gaps_of_unreached_devices(case.report.devices()))
}

/// The hypothesis that this loader is unsuitable. Its remedies guess at each other loader on the
/// machine.
pub fn other_loaders(case: &Case) -> Hypothesis {
    let preload = |loader: &String| Remedy::from_change(case, Step::set("LD_PRELOAD", loader));
    let path = case.report.loader.path.as_deref().unwrap_or_default();
    let for_good = format!("Remove {path}, or take its folder off the library path.");
    let remedies = case
        .host
        .other_loaders
        .iter()
        .map(|loader| preload(loader).with_permanent_fix(&for_good).guess());
    Hypothesis { remedies: remedies.collect(), ..Hypothesis::likely(causes::LOADER_UNSUITABLE) }
}

/// Reports a fault under the loader for which no driver, and no pair of drivers, is to blame. That
/// leaves a layer, the loader itself, or the drivers all together.
fn loader_fault(case: &Case) -> Option<Draft> {
    let report = case.report;
    let fault = report.loader.fault.as_ref()?;
    let draft = |id, what: String| {
        shared_fault(case, id, what)
            .with_evidence([quote_output(fault)])
            .unless_explained([Gap::Loader])
            .yields_to([Gap::Loader])
    };
    if report.loader.works_without_layers == Some(true) {
        let names = join(
            report.layers.iter().map(|layer| format!("{} ({})", layer.library, layer.source)),
            ", ",
        );
        let remedy = match &report.layers[..] {
            [layer, ..] if layer.source == "OPENCL_LAYERS" => {
                Remedy::from_change(case, Step::Unset(layer.source.clone()))
                    .try_only_if(report.loader.is_broken())
            }
            [layer] => {
                Remedy::new(causes::LAYER.fix, case.shell.disable_by_renaming(&layer.source))
            }
            _ => Remedy::new(causes::LAYER.fix, None),
        };
        let cause = Hypothesis::observed(causes::LAYER).because("").remedy(remedy);
        let what =
            format!("With the layer {names}, the loader {fault}, and without layers it works.");
        return Some(draft(id_of(fault), what).with_hypotheses([cause]));
    }
    let working_alone: Vec<&str> = case
        .drivers()
        .filter(|(_, driver)| driver.is_loadable() && !driver.is_broken())
        .map(|(_, driver)| driver.name())
        .collect();
    let (draft, hint) = match working_alone.as_slice() {
        [] => (draft(id_of(fault), format!("The loader {fault}.")), "Update the loader."),
        [one] => (
            draft(id_of(fault), format!("The loader {fault}, with {one}, which works alone.")),
            "Update the loader.",
        ),
        all => {
            let what =
                format!("{} each work alone, but together the loader {fault}.", all.join(", "));
            (draft(ids::CONFLICT, what), "Switch off the drivers that you do not need.")
        }
    };
    Some(match report.loader.status {
        LoaderStatus::Crashed => investigate_with_other_loaders(
            case,
            draft,
            &Evidence::new(case, None, fault.output.as_deref()),
            hint,
        ),
        _ => draft.with_hypotheses([Hypothesis::unknown(hint)]),
    })
}

/// Like [`Evidence::investigate`], but also tries the machine's other loaders. A driver that works
/// alone may be failing because of the loader itself.
fn investigate_with_other_loaders(
    case: &Case,
    mut draft: Draft,
    evidence: &Evidence,
    hint: &str,
) -> Draft {
    let unsuitable_loader = other_loaders(case);
    if !unsuitable_loader.remedies.is_empty() {
        draft = draft.with_hypotheses([unsuitable_loader]);
    }
    evidence.investigate(draft, Aim::device_of(evidence.driver), hint)
}

/// Reports a driver that works alone, but does worse under the loader with the other drivers.
/// `doctor` may have found the one other driver that is enough to cause this.
fn conflict(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    let conflict = driver.conflict.as_ref()?;
    let other = conflict.with.and_then(|other| case.report.drivers.get(other));
    // Two drivers that die together name each other. Only the first of the pair gets a finding.
    let reverse = other.and_then(|other| other.conflict.as_ref());
    let is_already_reported = conflict.with < Some(index)
        && reverse.is_some_and(|reverse| {
            reverse.with == Some(index) && reverse.symptom == conflict.symptom
        });
    if is_already_reported {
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
    let failed: Vec<DeviceId> = if conflict.symptom == Symptom::KernelFails {
        case.devices_of(driver)
            .filter(|device| !device.is_usable())
            .map(|device| device.id)
            .collect()
    } else {
        Vec::new()
    };
    let mut draft = match (conflict.symptom, &case.report.loader.fault) {
        (Symptom::ProcessDies, Some(fault)) => {
            shared_fault(case, ids::CONFLICT, message).with_evidence([quote_output(fault)])
        }
        _ => Draft::new(ids::CONFLICT, Error, message)
            .explains(failed.iter().copied().map(Gap::Device)),
    };
    draft = draft.blames(case, index).drivers(conflict.with);
    draft = draft.with_aim(failed.first().map_or(Aim::default(), |&device| Aim::kernel_on(device)));
    let Some(other) = other else {
        // No single other driver is known to be responsible, so the loader is a suspect too.
        let hint = "Switch off the drivers that you do not need.";
        draft = draft
            .yields_to((driver.source_type == SourceType::Package).then_some(Gap::MappingLayer));
        if driver.source_type == SourceType::DisplayAdapter
            && conflict.symptom == Symptom::PlatformMissing
        {
            // Older Windows loaders do not read an adapter's key, or only some types of value in
            // it.
            let register = Remedy::from_change(case, Step::Register(driver.library.clone()));
            let cause = Hypothesis::likely(causes::LOADER_UNSUITABLE)
                .because("This OpenCL.dll ignores the adapter's registration. Old ones read no adapter's OpenCLDriverName, or none of the type REG_MULTI_SZ.")
                .remedy(register.add_advice("Remove that value when you update the driver."));
            if driver.devices_alone.is_some() {
                draft = draft.with_hypotheses([cause]);
            }
        }
        return Some(match failed[..] {
            [] => investigate_with_other_loaders(
                case,
                draft,
                &Evidence::new(case, Some(index), None),
                hint,
            ),
            _ => draft.with_hypotheses([Hypothesis::unknown(hint)]),
        });
    };
    let should_gain = conflict.symptom != Symptom::ProcessDies || case.report.loader.is_broken();
    let remedy = Remedy::switch_off(case, other).try_only_if(should_gain);
    let remedy =
        remedy.add_advice("As installed, the two clash, so keep the one that you need more.");
    // Under a tight limit on memory, loading any second driver can make the first one fail.
    let limits = Evidence::new(case, Some(index), None).resource_limits();
    let is_limited = case.host.limits.keys().any(|resource| resource.is_memory());
    let support = if is_limited { Support::Likely } else { Support::Observed };
    let clash = Hypothesis::new(ids::CONFLICT, support).because("").remedy(remedy);
    Some(
        draft
            .with_hypotheses(limits)
            .with_hypotheses([clash, Hypothesis::unknown(ids::CONFLICT.fix)]),
    )
}
