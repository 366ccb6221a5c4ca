//! Finds the environment variables that make a chosen device a program's platform 0, device 0.
//!
//! Many programs simply take the first device, and OpenCL has no setting that says which device
//! that is. But the loader (the library that programs link to) has variables that choose a driver,
//! and many drivers have *selectors*: variables that choose among the driver's own devices.
//! Releases differ in which variables they read. So this module makes a list of candidates, tries
//! each in a worker process, and takes the first that proves to work. The `run` command then starts
//! the user's program with those variables.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

use clprobe_model::catalog::params::{UUID, VENDOR_ID, VERSION};
use clprobe_model::known::hardware::RUSTICL_NAMES;
use clprobe_model::known::{KnownDriver, SelectorFormat};
use clprobe_model::plan::IdentityOnly;
use clprobe_model::report::Os;
use clprobe_model::report::{Device, DeviceSummary, Entry, ICD_FILENAMES, RUN_PLATFORM, Report};

use crate::probe::shared_pass::SharedPass;
use crate::probe::{Needs, Prober};
use crate::worker::protocol::{Open, Role};

/// Environment variables to set, by name.
pub type Settings = BTreeMap<&'static str, OsString>;

/// The variable that tells the ocl-icd loader which platform to use when a program names none.
const DEFAULT_PLATFORM: &str = "OCL_ICD_DEFAULT_PLATFORM";

/// Finds variables under which a worker lists the device of `entry` first.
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
    /// The name of a device that came first in place of the chosen one.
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
    let (needs, timeout) = (Needs::inventory(&IdentityOnly), prober.launch.timeout);
    let mut pass = SharedPass::run(session, report.loader.kind, &[], needs, timeout);
    pass.walk.session.finish();
    prober.wait_for_killed_workers();
    if pass.walk.interrupted.is_some() {
        return Vec::new();
    }
    let devices = pass
        .platforms
        .iter()
        .flat_map(|platform| platform.devices.iter().map(move |device| (platform, device)));
    devices.map(|(platform, device)| DeviceSummary::of(platform, device, None)).collect()
}

/// Every combination of a way to choose the driver and a way to choose the device. They are in
/// order of preference, so those that hide the most other devices come first.
fn candidates(entry: Entry) -> Vec<Settings> {
    let mut device_candidates = Vec::new();
    let driver = KnownDriver::of_platform(entry.platform);
    let among_several = driver.filter(|_| entry.platform.devices.len() > 1);
    for &(variable, naming) in among_several.iter().flat_map(|driver| driver.selectors) {
        let values = selector_values(entry, variable, naming).into_iter();
        device_candidates.extend(values.map(|value| Settings::from([(variable, value.into())])));
    }
    device_candidates.push(Settings::new());
    let mut candidates = Vec::new();
    for mut settings in driver_candidates(entry) {
        settings.insert(RUN_PLATFORM, entry.platform.name().into());
        let combined = device_candidates
            .iter()
            .map(|device| settings.clone().into_iter().chain(device.clone()));
        candidates.extend(combined.map(Iterator::collect));
    }
    candidates
}

/// The ways to give a program this device's driver and no other, best first. The last sets nothing.
fn driver_candidates(entry: Entry) -> Vec<Settings> {
    let report = entry.report;
    let driver = report.driver_of(entry.platform.index).map(|index| &report.drivers[index]);
    let mut ways = match driver.filter(|_| report.loader.loads_drivers()) {
        Some(driver) => ways_to_show_only(report, &driver.exact_library),
        None => Vec::new(),
    };
    if report.host.variable(DEFAULT_PLATFORM).is_some() {
        for settings in &mut ways {
            settings.insert(DEFAULT_PLATFORM, "0".into());
        }
    }
    ways.push(Settings::new());
    ways
}

/// The ways to make a loader load only the driver in `library`, best first.
///
/// The program may bring a loader of its own, so the variables must suit every loader. The best way
/// points `OCL_ICD_VENDORS` at a folder that holds a single `.icd` file (a text file that names a
/// driver), because all loaders read such a folder alike.
///
/// The second way is for when no such folder can be written. It names the library in two variables.
/// ocl-icd accepts a library in `OCL_ICD_VENDORS`, and loads only that. Khronos's loader and
/// NVIDIA's treat that value as an empty folder, and load what `OCL_ICD_FILENAMES` names. The
/// drawback is that ocl-icd 2.3.5 reads both variables, and lists the driver twice.
#[cfg(unix)]
fn ways_to_show_only(report: &Report, library: &OsStr) -> Vec<Settings> {
    let line = [library.as_encoded_bytes(), b"\n"].concat();
    let by_folder = crate::store::save("vendors", "chosen.icd", &line).ok().map(|file| {
        // NVIDIA's loader needs the slash at the end.
        let mut settings =
            Settings::from([(clprobe_model::report::ICD_VENDORS, file.with_file_name("").into())]);
        // The user's list of extra drivers is overridden by a value that names no driver. Unsetting
        // the variable is not an option, since `--dry-run` cannot print that. An empty value makes
        // ocl-icd 2.3.5 write past a buffer.
        if report.host.variable(ICD_FILENAMES).is_some() {
            settings.insert(ICD_FILENAMES, clprobe_model::report::NO_LIBRARY.into());
        }
        settings
    });
    let by_name =
        [ICD_FILENAMES, clprobe_model::report::ICD_VENDORS].map(|name| (name, library.into()));
    by_folder.into_iter().chain([by_name.into()]).collect()
}

/// The one way to show only the driver in `library`. `OCL_ICD_FILENAMES` puts it before the drivers
/// in the registry, and our layer hides the rest.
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

/// The values of the selector `variable` that might choose this device, best first. `naming` is the
/// way in which that selector names devices.
fn selector_values(entry: Entry, variable: &str, naming: SelectorFormat) -> Vec<String> {
    let (device, index) = (entry.device, entry.device.id.device);
    // A job scheduler may have set the variable already. The devices that we see are then the
    // entries of that list, so those entries are candidates.
    let current = entry.report.host.variable(variable).filter(|list| !list.is_empty());
    let entries: Vec<_> = current.into_iter().flat_map(|list| list.split([',', ' '])).collect();
    match naming {
        SelectorFormat::Index if entries.is_empty() => vec![index.to_string()],
        SelectorFormat::Index => {
            // The entry at the device's own index is the likeliest, and then any other.
            let likeliest_first = entries.get(index).into_iter().chain(&entries);
            likeliest_first.map(|&entry| entry.into()).collect()
        }
        SelectorFormat::Uuid => {
            device.identifier(UUID).map(|uuid| format!("GPU-{uuid}")).into_iter().collect()
        }
        SelectorFormat::MesaDriver => {
            let mut names: Vec<&str> =
                entries.iter().filter_map(|entry| entry.split(':').next()).collect();
            if names.is_empty() {
                names.extend(RUSTICL_NAMES.map(|(_, name)| name));
            }
            let has_same_vendor = |other: &&Device| other.get(VENDOR_ID) == device.get(VENDOR_ID);
            let place = entry.platform.devices.iter().take(index).filter(has_same_vendor).count();
            let by_place = names.iter().map(|name| format!("{name}:{place}"));
            by_place.chain(entries.iter().map(|&entry| entry.into())).collect()
        }
        SelectorFormat::PoclPart => {
            // The PoCL driver's devices have a version that ends like "HSTR:
            // cpu-x86_64-pc-linux-gnu-haswell". The first word there names the back end.
            let target = device.get(VERSION).and_then(|version| version.split_once("HSTR: "));
            let part =
                target.and_then(|(_, target)| target.split('-').next()).map(str::to_lowercase);
            entries.get(index).map(|&entry| entry.into()).into_iter().chain(part).collect()
        }
    }
}

/// Whether `after`, the devices that the loader lists under the candidate variables, starts with
/// the device of `entry`.
fn comes_first(entry: Entry, after: &[DeviceSummary]) -> bool {
    let summary = |device| DeviceSummary::of(entry.platform, device, None);
    let wanted = summary(entry.device);
    let is_first = after.first().is_some_and(|first| {
        first.id.is_some_and(|id| id.platform == 0) && first.is_same_device(&wanted)
    });
    // Identical devices with neither a PCI address nor a UUID cannot be told apart. If the chosen
    // device normally follows such a twin, the only proof that a variable worked is that the twins
    // are gone from the list.
    let mut earlier_devices = entry.platform.devices.iter().take(entry.device.id.device);
    let follows_a_twin = earlier_devices.any(|other| summary(other).is_same_device(&wanted));
    is_first && !(follows_a_twin && after.iter().skip(1).any(|other| other.is_same_device(&wanted)))
}
