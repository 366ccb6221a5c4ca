//! Rules about drivers that are registered badly, twice, or not at all.
//!
//! The loader loads only the drivers that are *registered*. On Linux a registration is an `.icd`
//! file, whose one line names the driver's library. On Windows it is a registry value. That value
//! is either in a display adapter's own key, or under the `Vendors` key, where its name is the
//! library and its data must be the `REG_DWORD` 0.

use clprobe_model::text::without_bitness;

use super::prelude::*;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let registered = case.drivers().flat_map(|(index, driver)| {
        [malformed_icd_file, disabled_in_registry, registered_twice, second_copy]
            .map(|rule| rule(case, index, driver))
    });
    let unregistered =
        case.report.unregistered_drivers.iter().enumerate().map(|(index, driver)| {
            Some(not_registered(case, driver)?.yields_to([Gap::Unregistered(index)]))
        });
    registered.chain(unregistered).chain([behind_a_standalone_library(case)]).flatten().collect()
}

/// Detects an `.icd` file that is unreadable, empty or badly saved, as with a Windows line ending.
///
/// Loaders differ in what they tolerate. So this is an error if the driver is lost, and a warning
/// if this loader copes or another file names the same library.
fn malformed_icd_file(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    let report = case.report;
    let what = driver.defect?.describe();
    let file = &driver.source;
    let library = &driver.library;
    let draft = |severity, rest: String| {
        Draft::observed(ids::ICD_FILE_MALFORMED, severity, format!("{file} {what}{rest}."))
    };
    let set_aside = Remedy::switch_off(case, driver).try_only_if(false);
    // No library's name could be read from the file at all.
    if library.is_empty() {
        let error = driver.error.as_ref().filter(|error| !error.contains(what));
        let mut draft = draft(Error, error.map(|error| format!(" ({error})")).unwrap_or_default());
        // If the loader failed, and no layer is to blame, this file is taken to be the reason.
        if report.loader.is_broken() && report.loader.works_without_layers != Some(true) {
            draft = draft.explains([Gap::Loader]).explains(case.gaps_of_unlisted_devices());
        }
        let advice = "Make it a readable file with one line, the driver's library.";
        let draft = if driver.defect == Some(Defect::Unreadable) && driver.source_target.is_none() {
            // The file may be sound, and only closed to this user.
            draft.remedy(Remedy::new(advice, case.shell.make_readable(file)))
        } else {
            draft.fix(advice).workarounds([set_aside])
        };
        return Some(draft.blames(case, index));
    }
    let names_the_same = |other: &&Driver| {
        other.defect.is_none()
            && (other.library == *library || (other.path.is_some() && other.path == driver.path))
    };
    if let Some(good) = report.drivers.iter().find(names_the_same) {
        let rest = format!(". Nothing is lost, since {} names the same library", good.source);
        return Some(draft(Warning, rest).blames(case, index).remedy(set_aside));
    }
    let rewrite =
        Remedy::from_change(case, Step::Rewrite { file: file.clone(), library: library.clone() });
    if report.platforms_of(driver).any(|platform| platform.via == Via::Loader) {
        let draft = draft(Warning, format!(", so some loaders lose {library}"));
        return Some(draft.drivers([index]).remedy(rewrite.try_only_if(false)));
    }
    let draft = draft(Error, format!(", so the loader loses {library}"));
    Some(match case.devices_of(driver).next() {
        Some(_) => draft.blames(case, index).remedy(rewrite),
        None => draft.drivers([index]).remedy(rewrite.try_only_if(false)),
    })
}

/// Detects a driver in the Windows registry that the loader skips: its value is not 0, or it is
/// registered only for programs of the other bitness (32-bit or 64-bit).
fn disabled_in_registry(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    let reason = driver.disabled?;
    let cut_off: Vec<_> = case
        .drivers()
        .filter(|(_, other)| other.disabled == Some(Disabled::AfterLargeValue))
        .collect();
    if reason == Disabled::ValueTooLarge && !cut_off.is_empty() {
        return Some(oversized_registry_value(case, index, &cut_off));
    }
    if has_working_sibling(case, driver) || driver.library.is_empty() {
        return None;
    }
    let why = match reason {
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
    let draft = Draft::observed(ids::DRIVER_DISABLED, case.severity_of_missing_device(), message);
    let draft = draft.blames(case, index).explains([Gap::Registrations]);
    let enable = Remedy::from_change(case, Step::Register(driver.library.clone()));
    Some(if reason == Disabled::OtherBitness { draft } else { draft.remedy(enable) })
}

/// Reports a registry value that is too large for a `REG_DWORD`. The loader stops reading the key
/// at that value, and so misses the drivers after it, which are `cut_off`.
fn oversized_registry_value(case: &Case, index: usize, cut_off: &[(usize, &Driver)]) -> Draft {
    let driver = &case.report.drivers[index];
    let message = format!(
        "The value of {} is larger than a REG_DWORD. The loader stops reading there, and misses {}.",
        driver.title(),
        join(cut_off.iter().map(|(_, other)| other.name()), ", ")
    );
    let command = case.shell.enable_vendor(Some(&driver.source), &driver.library);
    let draft = Draft::observed(ids::DRIVER_DISABLED, case.severity_of_missing_device(), message)
        .remedy(Remedy::edit_registry("Make that value REG_DWORD 0, or delete it.", command))
        .explains([Gap::Registrations])
        .blames(case, index);
    cut_off.iter().fold(draft, |draft, (other, _)| draft.blames(case, *other))
}

/// A quiet note in place of a problem, for a driver whose hardware the machine does not have.
pub fn for_absent_hardware(id: &'static Code, message: String, driver: usize) -> Draft {
    let cause = Hypothesis::observed(id)
        .because("")
        .fix("Nothing is lost: this machine has no GPU of that maker.");
    Draft::new(id, Note, message).with_hypotheses([cause]).drivers([driver]).quiet()
}

/// Whether the same driver has another registration that loads, such as its build for the other
/// bitness.
pub fn has_working_sibling(case: &Case, driver: &Driver) -> bool {
    case.drivers().any(|(_, other)| {
        other.disabled.is_none()
            && !other.is_broken()
            && without_bitness(other.library_name()) == without_bitness(driver.library_name())
    })
}

/// Detects a library that two registrations name. The ocl-icd loader then lists each of the
/// driver's devices twice. Other loaders load the library once, so there it is only a note.
fn registered_twice(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    // On Windows, two display adapters of one maker each name the same driver, which is normal.
    if driver.source_type == SourceType::DisplayAdapter || driver.defect.is_some() {
        return None;
    }
    let path = driver.path.as_ref()?;
    let mut earlier = case.drivers().take(index);
    let (first_index, first) =
        earlier.find(|(_, other)| other.path == driver.path && other.defect.is_none())?;
    let draft = |severity, effect| {
        let message = format!(
            "{path} is registered by both {} and {}, {effect}.",
            first.source, driver.source
        );
        Draft::observed(ids::DUPLICATE, severity, message).drivers([first_index, index])
    };
    if case.report.loader.kind != Some(LoaderKind::OclIcd) || driver.platforms.is_empty() {
        return Some(draft(Note, "and is loaded once").quiet());
    }
    // One file may be a symbolic link to the other. Setting the link's target aside would break the
    // link too, and lose the driver. So in that case the link is set aside.
    let is_target = first.source_target.as_deref().map(file_name) == Some(driver.name());
    let remedy =
        Remedy::switch_off(case, if is_target { first } else { driver }).try_only_if(false);
    Some(draft(Warning, "so programs see each of its devices twice").remedy(remedy))
}

/// Detects a second copy of a GPU's driver on Windows. One copy is registered by the display
/// adapter, and the other under the `Vendors` key. The copy under `Vendors` is redundant if the
/// adapter's copy lists all of its devices too.
fn second_copy(case: &Case, index: usize, driver: &Driver) -> Option<Draft> {
    if driver.source_type != SourceType::Registry || case.devices_of(driver).next().is_none() {
        return None;
    }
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
    let draft = Draft::observed(ids::DUPLICATE, Warning, message).drivers([other_index, index]);
    Some(draft.remedy(Remedy::switch_off(case, driver)))
}

/// Detects a driver whose library is installed, but that nothing registers with the loader.
///
/// This is a problem only if registering the driver could help: either it is the driver for a GPU
/// that has no device, or no other driver works. Otherwise it is a note.
fn not_registered(case: &Case, driver: &Driver) -> Option<Draft> {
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
        Draft::observed(ids::NOT_REGISTERED, severity, message).unless_explained([Gap::Vendors])
    };
    // The GPUs that lack a device, and whose maker has no registered driver.
    let waiting =
        case.gaps_of_gpus(|gpu| case.could_serve(driver, gpu) && case.makers_driver(gpu).is_none());
    let maker = case.known_driver(driver).and_then(|known| known.maker);
    let is_idle = driver.devices_alone.as_ref().is_some_and(Vec::is_empty);
    let leaves_gpu_unserved = maker
        .is_some_and(|maker| !case.has_gpu_device_of(maker) && (!is_idle || !waiting.is_empty()));
    // Beside a broken driver or loader, registering one more would bring no device back.
    let no_other_driver_works = case.native_devices().next().is_none()
        && !is_idle
        && !report.loader.is_broken()
        && report.drivers.iter().all(|driver| driver.faults.is_empty());
    let register = Remedy::from_change(case, Step::Register(driver.library.clone()));
    if !no_other_driver_works && !leaves_gpu_unserved {
        let draft = draft(Note).remedy(register.try_only_if(false));
        return Some(if is_idle { draft.quiet() } else { draft });
    }
    // Whoever sets one of these variables has chosen which drivers to see.
    let is_left_out_on_purpose = [ICD_VENDORS, VENDOR_PATH]
        .iter()
        .any(|name| case.host.variable(name).is_some_and(|value| !value.is_empty()));
    let severity = if is_left_out_on_purpose { case.severity_of_missing_device() } else { Error };
    Some(draft(severity).explains([Gap::Registrations]).explains(waiting).remedy(register))
}

/// Detects a `libOpenCL` that is not a loader. Some vendors ship their driver itself under that
/// name. It loads no other driver, and so hides every registered one.
fn behind_a_standalone_library(case: &Case) -> Option<Draft> {
    let report = case.report;
    let is_hidden = |driver: &Driver| {
        driver.source_type != SourceType::Library
            && report
                .platforms_of(driver)
                .any(|platform| !report.is_visible_to_applications(platform))
    };
    let hidden: Vec<_> = case.drivers().filter(|(_, driver)| is_hidden(driver)).collect();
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
    let draft = Draft::new(ids::NOT_REGISTERED, case.severity_of_missing_device(), message)
        .with_hypotheses([cause]);
    Some(hidden.iter().fold(draft, |draft, (index, _)| draft.blames(case, *index)))
}
