//! The variables that make one device a program's platform 0, device 0.
//!
//! OpenCL has no such setting. A loader's variables choose the driver, and that driver's own
//! variables choose among its devices. Releases differ in what they read, so these are only
//! candidates: `run` tries each in a worker, and takes the first that proves to work.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

use clprobe_model::catalog::params::{UUID, VENDOR_ID, VERSION};
use clprobe_model::known::hardware::RUSTICL_NAMES;
use clprobe_model::known::{KnownDriver, Naming};
use clprobe_model::plan::Recognition;
use clprobe_model::report::Os;
use clprobe_model::report::{Device, DeviceSummary, Entry, ICD_FILENAMES, RUN_PLATFORM, Report};

use crate::probe::shared_pass::SharedPass;
use crate::probe::{Needs, Prober};
use crate::worker::protocol::{Open, Role};

pub type Settings = BTreeMap<&'static str, OsString>;

const DEFAULT_PLATFORM: &str = "OCL_ICD_DEFAULT_PLATFORM";

/// Finds variables under which a worker gets this device first.
pub fn proven_settings(prober: &Prober, entry: Entry) -> Result<Settings, Refusal> {
    prober.wait_for_killed_workers();
    let mut first_instead = None;
    for settings in candidates(entry) {
        let devices = devices_under(prober, entry.report, &settings);
        if comes_first(entry, &devices) {
            return Ok(settings);
        }
        first_instead = first_instead.or(devices.into_iter().next());
    }
    let host = &entry.report.host;
    let why = if entry.device.id.device > 0 {
        "clprobe knows no variable by which this driver chooses among its devices"
    } else if host.os == Some(Os::Windows) && host.privileged == Some(true) {
        "the loader ignores its variables in an elevated process"
    } else {
        "the loader's variables do not put its platform first"
    };
    Err(Refusal { why, first_instead: first_instead.map(|device| device.name) })
}

/// Why no variables make a device the first.
pub struct Refusal {
    why: &'static str,
    first_instead: Option<String>,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let instead = self.first_instead.as_deref().unwrap_or("no device");
        write!(f, "{}. A program would get {instead}", self.why)
    }
}

/// The devices that a program with these variables would get, in order.
fn devices_under(prober: &Prober, report: &Report, settings: &Settings) -> Vec<DeviceSummary> {
    let mut session = prober.session("the chosen device");
    let variables = settings.iter().map(|(name, value)| (name.into(), Some(value.clone())));
    session.launch.environment.extend(variables);
    let open = Open { library: report.loader.exact_library.clone(), role: Role::Loader };
    if !matches!(session.set_up(open), Ok(Ok(_))) {
        return Vec::new();
    }
    let (needs, timeout) = (Needs::inventory(&Recognition), prober.launch.timeout);
    let mut pass = SharedPass::run(session, report.loader.kind, &[], needs, timeout);
    pass.walk.session.finish();
    prober.wait_for_killed_workers();
    let platforms = pass.platforms.iter().filter(|_| pass.walk.interrupted.is_none());
    let devices = platforms.flat_map(|it| it.devices.iter().map(move |device| (it, device)));
    devices.map(|(platform, device)| DeviceSummary::of(platform, device, None)).collect()
}

/// In order of preference: those that hide the most come first.
fn candidates(entry: Entry) -> Vec<Settings> {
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
            Settings::from([(clprobe_model::report::ICD_VENDORS, file.with_file_name("").into())]);
        // `--dry-run` cannot print that a variable is unset, and an empty value makes ocl-icd 2.3.5
        // write past a buffer.
        if report.host.variable(ICD_FILENAMES).is_some() {
            settings.insert(ICD_FILENAMES, clprobe_model::report::NO_LIBRARY.into());
        }
        settings
    });
    let by_name =
        [ICD_FILENAMES, clprobe_model::report::ICD_VENDORS].map(|name| (name, library.into()));
    by_folder.into_iter().chain([by_name.into()]).collect()
}

/// The variable puts the driver before those in the registry, and our layer hides the rest.
#[cfg(windows)]
fn ways_to_show_only(_report: &Report, library: &OsStr) -> Vec<Settings> {
    let mut settings = Settings::from([(ICD_FILENAMES, library.into())]);
    settings.extend(
        crate::layer::install(clprobe_layer::LIBRARY)
            .ok()
            .map(|layers| (clprobe_model::report::LAYERS, layers)),
    );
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
fn comes_first(entry: Entry, after: &[DeviceSummary]) -> bool {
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
