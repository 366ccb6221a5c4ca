//! Drivers that are registered badly, twice, or not at all.

use clprobe_model::text::without_bitness;

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let registered = case.drivers().flat_map(|(index, driver)| {
        [malformed, disabled, duplicate, second_copy].map(|rule| rule(case, index, driver))
    });
    let unregistered =
        case.report.unregistered_drivers.iter().enumerate().map(|(index, driver)| {
            Some(unregistered(case, driver)?.yields_to([Gap::Unregistered(index)]))
        });
    registered.chain(unregistered).chain([behind_a_standalone_library(case)]).flatten().collect()
}

fn malformed(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    let (report, what) = (case.report, driver.defect?.describe());
    let (file, library) = (&driver.source, &driver.library);
    let draft = |severity, rest: String| {
        Draft::seen(ids::ICD_FILE_MALFORMED, severity, format!("{file} {what}{rest}."))
    };
    let set_aside = Remedy::switch_off(case, driver).tried_if(false);
    if library.is_empty() {
        let error = driver.error.as_ref().filter(|error| !error.contains(what));
        let mut draft = draft(Error, error.map(|error| format!(" ({error})")).unwrap_or_default());
        if report.loader.is_broken() && report.loader.works_without_layers != Some(true) {
            draft = draft.explains([Gap::Loader]).explains(case.unlisted_devices());
        }
        let advice = "Make it a readable file with one line, the driver's library.";
        return Some(
            match driver.defect {
                // The file may be sound, and only closed to this user.
                Some(Defect::Unreadable) if driver.source_target.is_none() => {
                    draft.remedy(Remedy::new(advice, case.shell.make_readable(file)))
                }
                _ => draft.fix(advice).workarounds([set_aside]),
            }
            .blames(case, index),
        );
    }
    let names_the_same = |other: &&Driver| {
        other.defect.is_none()
            && (other.library == *library || (other.path.is_some() && other.path == driver.path))
    };
    if let Some(good) = report.drivers.iter().find(names_the_same) {
        let rest = format!(". Nothing is lost, since {} names the same library", good.source);
        return Some(draft(Warning, rest).blames(case, index).remedy(set_aside));
    }
    let rewrite = Remedy::of(case, Step::Rewrite { file: file.clone(), library: library.clone() });
    if report.platforms_of(driver).any(|platform| platform.via == Via::Loader) {
        let draft = draft(Warning, format!(", so some loaders lose {library}"));
        return Some(draft.drivers([index]).remedy(rewrite.tried_if(false)));
    }
    let draft = draft(Error, format!(", so the loader loses {library}"));
    Some(match case.devices_of(driver).next() {
        Some(_) => draft.blames(case, index).remedy(rewrite),
        None => draft.drivers([index]).remedy(rewrite.tried_if(false)),
    })
}

fn disabled(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    let is_cut_off =
        |(_, other): &(usize, &Driver)| other.disabled == Some(Disabled::AfterLargeValue);
    let cut_off = Vec::from_iter(case.drivers().filter(is_cut_off));
    if driver.disabled == Some(Disabled::ValueTooLarge) && !cut_off.is_empty() {
        return Some(stops_the_loader(case, index, &cut_off));
    }
    let why = match driver
        .disabled
        .filter(|_| !has_working_sibling(case, driver) && !driver.library.is_empty())?
    {
        Disabled::AdapterAbsent | Disabled::AfterLargeValue => return None,
        Disabled::ValueNotZero | Disabled::ValueTooLarge => {
            "is switched off: its value is not REG_DWORD 0"
        }
        Disabled::OtherBitness => "is registered only for programs of the other bitness",
    };
    let message = format!("{} {why}.", driver.title());
    if case.is_for_absent_hardware(driver) {
        return Some(for_absent_hardware(ids::DRIVER_DISABLED, message, index));
    }
    let draft = Draft::seen(ids::DRIVER_DISABLED, case.severity_of_a_loss(), message);
    let draft = draft.blames(case, index).explains([Gap::Registrations]);
    let enable = Remedy::of(case, Step::Register(driver.library.clone()));
    Some(if driver.disabled == Some(Disabled::OtherBitness) { draft } else { draft.remedy(enable) })
}

fn stops_the_loader(case: &Case, index: usize, cut_off: &[(usize, &Driver)]) -> Draft {
    let driver = &case.report.drivers[index];
    let message = format!(
        "The value of {} is larger than a REG_DWORD. The loader stops reading there, and misses {}.",
        driver.title(),
        join(cut_off.iter().map(|(_, other)| other.name()), ", ")
    );
    let command = case.shell.enable_vendor(Some(&driver.source), &driver.library);
    let draft = Draft::seen(ids::DRIVER_DISABLED, case.severity_of_a_loss(), message)
        .remedy(Remedy::edit_registry("Make that value REG_DWORD 0, or delete it.", command))
        .explains([Gap::Registrations])
        .blames(case, index);
    cut_off.iter().fold(draft, |draft, (other, _)| draft.blames(case, *other))
}

pub fn for_absent_hardware(id: &'static Code, message: String, driver: usize) -> Draft {
    let cause = Hypothesis::observed(id)
        .because("")
        .fix("Nothing is lost: this machine has no GPU of that maker.");
    Draft::new(id, Note, message).suspect([cause]).drivers([driver]).quiet()
}

/// Whether the same driver is also registered in a build that loads, as for the other bitness.
pub fn has_working_sibling(case: &Case, driver: &Driver) -> bool {
    case.drivers().any(|(_, other)| {
        other.disabled.is_none()
            && !other.is_broken()
            && without_bitness(other.library_name()) == without_bitness(driver.library_name())
    })
}

fn duplicate(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    // Two GPUs of one maker each name the same driver.
    let path = driver.path.as_ref().filter(|_| driver.source_type != SourceType::DisplayAdapter)?;
    let mut earlier = case.drivers().take(index).filter(|_| driver.defect.is_none());
    let (first_index, first) =
        earlier.find(|(_, it)| it.path == driver.path && it.defect.is_none())?;
    let draft = |severity, effect| {
        let message = format!(
            "{path} is registered by both {} and {}, {effect}.",
            first.source, driver.source
        );
        Draft::seen(ids::DUPLICATE, severity, message).drivers([first_index, index])
    };
    if case.report.loader.kind != Some(LoaderKind::OclIcd) || driver.platforms.is_empty() {
        return Some(draft(Note, "and is loaded once").quiet());
    }
    // A link to the file that is set aside would lead nowhere, and the driver would be lost.
    let is_target = first.source_target.as_deref().map(file_name) == Some(driver.name());
    let remedy = Remedy::switch_off(case, if is_target { first } else { driver }).tried_if(false);
    Some(draft(Warning, "so programs see each of its devices twice").remedy(remedy))
}

/// A value under `Vendors` whose every device the adapter's own copy of that driver lists too.
fn second_copy(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    case.devices_of(driver).next().filter(|_| driver.source_type == SourceType::Registry)?;
    let (other_index, other) = case.drivers().find(|(_, other)| {
        let has_it_too = |device: &Device| {
            case.devices_of(other)
                .any(|twin| twin.is_usable() && twin.hardware() == device.hardware())
        };
        other.source_type == SourceType::DisplayAdapter
            && other.platforms != driver.platforms
            && other.library_name().eq_ignore_ascii_case(driver.library_name())
            && case.devices_of(driver).all(has_it_too)
    })?;
    let message = format!(
        "{} is a second copy of the display adapter's {}, so programs see each of its devices twice.",
        driver.title(),
        other.library
    );
    let draft = Draft::seen(ids::DUPLICATE, Warning, message).drivers([other_index, index]);
    Some(draft.remedy(Remedy::switch_off(case, driver)))
}

fn unregistered(case: &Case, driver: &Driver) -> Option<Draft> {
    let report = case.report;
    // `run` has left the other drivers out on purpose.
    if case.is_under_run() {
        return None;
    }
    if case.is_for_absent_hardware(driver) || driver.source_type == SourceType::Package {
        return None;
    }
    let why = match (driver.source_type, &report.loader.vendors_folder) {
        (SourceType::IcdFile, _) => format!("this loader does not read {}", driver.source),
        (_, Some(folder)) => format!("no .icd file in {folder} names it"),
        _ => "nothing that this loader reads names it".into(),
    };
    let alone = match (driver.devices_alone.as_deref(), &driver.error) {
        (None, _) => String::new(),
        (Some([]), Some(error)) => format!(" Loaded on its own, it fails too: {error}."),
        (Some([]), None) => format!(
            " Loaded on its own, it has no device.{}",
            first_error(driver.output.as_deref().unwrap_or_default())
        ),
        (Some(names), _) => format!(" Loaded on its own, it provides {}.", names.join(", ")),
    };
    let draft = |severity| {
        let message = format!("{} is installed, but {why}.{alone}", driver.library);
        Draft::seen(ids::NOT_REGISTERED, severity, message).unless([Gap::Vendors])
    };
    let waiting =
        case.gaps_of_gpus(|gpu| case.could_serve(driver, gpu) && case.makers_driver(gpu).is_none());
    let maker = case.known(driver).and_then(|known| known.maker);
    let is_idle = driver.devices_alone.as_ref().is_some_and(Vec::is_empty);
    let leaves_gpu_unserved =
        maker.is_some_and(|it| !case.has_gpu_device_of(it) && (!is_idle || !waiting.is_empty()));
    // Beside a broken driver or loader, registering one more would bring no device back.
    let no_other_driver_works = case.native_devices().next().is_none()
        && !is_idle
        && !report.loader.is_broken()
        && report.drivers.iter().all(|driver| driver.faults.is_empty());
    let register = Remedy::of(case, Step::Register(driver.library.clone()));
    if !no_other_driver_works && !leaves_gpu_unserved {
        let draft = draft(Note).remedy(register.tried_if(false));
        return Some(if is_idle { draft.quiet() } else { draft });
    }
    // Whoever sets one of these variables has chosen which drivers to see.
    let is_left_out_on_purpose = [ICD_VENDORS, VENDOR_PATH]
        .iter()
        .any(|name| case.host.variable(name).is_some_and(|it| !it.is_empty()));
    let severity = if is_left_out_on_purpose { case.severity_of_a_loss() } else { Error };
    Some(draft(severity).explains([Gap::Registrations]).explains(waiting).remedy(register))
}

/// Some vendors' `libOpenCL` is their driver itself, and hides every registered one.
fn behind_a_standalone_library(case: &Case) -> Option<Draft> {
    let report = case.report;
    let is_hidden = |driver: &Driver| {
        driver.source_type != SourceType::Library
            && report.platforms_of(driver).any(|platform| !report.reaches(platform))
    };
    let hidden = Vec::from_iter(case.drivers().filter(|(_, driver)| is_hidden(driver)));
    if report.loader.kind != Some(LoaderKind::Standalone) || hidden.is_empty() {
        return None;
    }
    let names = join(hidden.iter().map(|(_, driver)| driver.name()), ", ");
    let path = report.loader.path.as_ref()?;
    let message = format!(
        "{path} is a standalone OpenCL library, not a loader, so it does not load {names}."
    );
    let cause = super::faults::other_loaders(case).because("").fix(causes::LOADER_UNSUITABLE.fix);
    let cause = Hypothesis { support: Some(Support::Observed), ..cause };
    let draft =
        Draft::new(ids::NOT_REGISTERED, case.severity_of_a_loss(), message).suspect([cause]);
    Some(hidden.iter().fold(draft, |draft, (index, _)| draft.blames(case, *index)))
}
