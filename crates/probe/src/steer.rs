//! The variables that make one device a program's platform 0, device 0.
//!
//! OpenCL has no such setting. A loader's variables choose the driver, and that driver's own
//! variables choose among its devices. Releases differ in what they read, so these are only
//! candidates: `run` tries each in a worker, and takes the first that proves to work.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

use crate::catalog::params::{UUID, VENDOR_ID, VERSION};
use crate::known::hardware::RUSTICL_NAMES;
use crate::known::{KnownDriver, Naming};
use crate::report::{Device, DeviceSummary, Entry, ICD_FILENAMES, RUN_PLATFORM, Report};

pub type Settings = BTreeMap<&'static str, OsString>;

const DEFAULT_PLATFORM: &str = "OCL_ICD_DEFAULT_PLATFORM";

/// In order of preference: those that hide the most come first.
pub fn candidates(entry: Entry) -> Vec<Settings> {
    let mut for_device = Vec::new();
    let driver = KnownDriver::of_platform(entry.platform);
    let among_several = driver.filter(|_| entry.platform.devices.len() > 1);
    for &(variable, naming) in among_several.iter().flat_map(|driver| driver.selectors) {
        let values = values(entry, variable, naming).into_iter();
        for_device.extend(values.map(|value| Settings::from([(variable, value.into())])));
    }
    for_device.push(Settings::new());
    let mut candidates = Vec::new();
    for mut settings in for_driver(entry) {
        settings.insert(RUN_PLATFORM, entry.platform.name().into());
        let combined =
            for_device.iter().map(|device| settings.clone().into_iter().chain(device.clone()));
        candidates.extend(combined.map(Iterator::collect));
    }
    candidates
}

/// The ways to give a program this device's driver and no other, best first. The last sets nothing.
fn for_driver(entry: Entry) -> Vec<Settings> {
    let report = entry.report;
    let driver = report.driver_of(entry.platform.index).map(|index| &report.drivers[index]);
    let mut ways = match driver.filter(|_| report.loader.loads_drivers()) {
        Some(driver) => ways_to_show_only(report, &driver.exact_library),
        None => Vec::new(),
    };
    if report.host.variable(DEFAULT_PLATFORM).is_some() {
        ways.iter_mut().for_each(|settings| _ = settings.insert(DEFAULT_PLATFORM, "0".into()));
    }
    ways.push(Settings::new());
    ways
}

/// The program may bring a loader of its own, so the variables must suit every loader. They all read
/// a folder that holds one `.icd` file in the same way.
///
/// Where no such folder can be written, the library is named in both variables. ocl-icd takes a
/// library for `OCL_ICD_VENDORS`, and loads that alone. Khronos's loader and NVIDIA's take it for an
/// empty folder, and load what `OCL_ICD_FILENAMES` names. ocl-icd 2.3.5 reads both, and then lists
/// the driver twice.
#[cfg(unix)]
fn ways_to_show_only(report: &Report, library: &OsStr) -> Vec<Settings> {
    let line = [library.as_encoded_bytes(), b"\n"].concat();
    let by_folder = crate::store::save("vendors", "chosen.icd", &line).ok().map(|file| {
        // NVIDIA's loader needs the slash at the end.
        let mut settings =
            Settings::from([(crate::report::ICD_VENDORS, file.with_file_name("").into())]);
        // `--dry-run` cannot print that a variable is unset, and an empty value makes ocl-icd 2.3.5
        // write past a buffer.
        if report.host.variable(ICD_FILENAMES).is_some() {
            settings.insert(ICD_FILENAMES, crate::report::NO_LIBRARY.into());
        }
        settings
    });
    let by_name = [ICD_FILENAMES, crate::report::ICD_VENDORS].map(|name| (name, library.into()));
    by_folder.into_iter().chain([by_name.into()]).collect()
}

/// The variable puts the driver before those in the registry, and our layer hides the rest.
#[cfg(windows)]
fn ways_to_show_only(_report: &Report, library: &OsStr) -> Vec<Settings> {
    let mut settings = Settings::from([(ICD_FILENAMES, library.into())]);
    settings.extend(crate::layer::install().ok().map(|layers| (crate::report::LAYERS, layers)));
    vec![settings]
}

fn values(entry: Entry, variable: &str, naming: Naming) -> Vec<String> {
    let (device, index) = (entry.device, entry.device.id.device);
    // A job's scheduler may have set the variable already. The list then starts from its entries.
    let current = entry.report.host.variable(variable).filter(|list| !list.is_empty());
    let entries = Vec::from_iter(current.into_iter().flat_map(|list| list.split([',', ' '])));
    match naming {
        Naming::Index if entries.is_empty() => vec![index.to_string()],
        Naming::Index => {
            let in_its_place_first = entries.get(index).into_iter().chain(&entries);
            in_its_place_first.map(|&entry| entry.into()).collect()
        }
        Naming::Uuid => Vec::from_iter(device.identifier(UUID).map(|uuid| format!("GPU-{uuid}"))),
        Naming::MesaDriver => {
            let mut names: Vec<&str> =
                entries.iter().filter_map(|entry| entry.split(':').next()).collect();
            if names.is_empty() {
                names.extend(RUSTICL_NAMES.map(|(_, name)| name));
            }
            let is_of_its_maker = |other: &&Device| other.get(VENDOR_ID) == device.get(VENDOR_ID);
            let place = entry.platform.devices.iter().take(index).filter(is_of_its_maker).count();
            let by_place = names.iter().map(|name| format!("{name}:{place}"));
            by_place.chain(entries.iter().map(|&entry| entry.into())).collect()
        }
        Naming::PoclPart => {
            // Its version ends as in "HSTR: cpu-x86_64-pc-linux-gnu-haswell".
            let target = device.get(VERSION).and_then(|version| version.split_once("HSTR: "));
            let part =
                target.and_then(|(_, target)| target.split('-').next()).map(str::to_lowercase);
            entries.get(index).map(|&entry| entry.into()).into_iter().chain(part).collect()
        }
    }
}

/// Whether `after`, a list of devices in the loader's order, starts with this one.
pub fn comes_first(entry: Entry, after: &[DeviceSummary]) -> bool {
    let summary = |device| DeviceSummary::of(entry.platform, device, None);
    let wanted = summary(entry.device);
    let is_first = after.first().is_some_and(|first| {
        first.id.is_some_and(|id| id.platform == 0) && first.is_same_device(&wanted)
    });
    // Of twins with neither address nor UUID, only the going of the others shows that a variable worked.
    let mut before_it = entry.platform.devices.iter().take(entry.device.id.device);
    let follows_a_twin = before_it.any(|other| summary(other).is_same_device(&wanted));
    is_first && !(follows_a_twin && after.iter().skip(1).any(|other| other.is_same_device(&wanted)))
}
