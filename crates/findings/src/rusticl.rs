//! Builds values for `RUSTICL_ENABLE`, the environment variable that makes Rusticl list a GPU.
//!
//! Rusticl is the OpenCL driver of Mesa, the open-source graphics stack, and serves many makers'
//! GPUs. Mesa has an internal driver for each family of GPUs, such as `radeonsi` or `iris`. Rusticl
//! lists only the GPUs whose Mesa drivers are named in the variable, separated by commas.
//!
//! Without the variable, Rusticl uses a default list that its packager chose. The variable replaces
//! that list. So a new value must also name whatever Rusticl serves already, or the fix for one GPU
//! would hide another.

use clprobe_model::known::{RUSTICL, hardware};
use clprobe_model::report::{DriverStatus, Gpu, Kind, Step};
use clprobe_model::text::join;

use crate::case::Case;
use crate::remedy::Remedy;

pub const VARIABLE: &str = "RUSTICL_ENABLE";
/// Mesa's driver that emulates a GPU on the processor.
pub const EMULATOR: &str = "llvmpipe";
/// Valid entries of the variable that `hardware::RUSTICL_NAMES` does not have.
const OTHER_NAMES: [&str; 6] = [EMULATOR, "lp", "swrast", "msm", "r600", "zink"];

/// A remedy that makes Rusticl serve these GPUs. See [`enable`] for when there is none.
pub fn enable_for(case: &Case, gpus: &[&Gpu]) -> Option<Remedy> {
    enable(case, &gpus.iter().filter_map(|gpu| hardware::rusticl_name(gpu)).collect::<Vec<_>>())
}

/// A remedy that enables these Mesa drivers. `None` if Rusticl is not registered and working, or if
/// the drivers are all enabled already.
pub fn enable(case: &Case, names: &[&str]) -> Option<Remedy> {
    let (_, rusticl) = case.registration_of(&RUSTICL)?;
    if rusticl.status != DriverStatus::Ok {
        return None;
    }
    let value = value_with(case, names);
    if value == value_with(case, &[]) {
        return None;
    }
    let advice = "Mesa's Rusticl then lists it. Programs need it too, so set it in your profile.";
    Some(Remedy::from_change(case, Step::set(VARIABLE, &value)).add_advice(advice))
}

/// A value for the variable that enables these Mesa drivers, and keeps those that are already
/// enabled. An entry that names no Mesa driver is dropped, since it is usually a mistake such as
/// `1` or `amdgpu`.
pub fn value_with(case: &Case, names: &[&str]) -> String {
    let mut entries = enabled(case);
    for name in enabled_by_default(case).iter().chain(names) {
        if !entries.iter().any(|entry| driver_in(entry) == *name) {
            entries.push(name);
        }
    }
    join(entries, ",")
}

/// The entries of the variable that name one of Mesa's drivers.
pub fn enabled<'a>(case: &Case<'a>) -> Vec<&'a str> {
    let names = || hardware::RUSTICL_NAMES.iter().map(|(_, name)| *name).chain(OTHER_NAMES);
    let entries = case.host.variable(VARIABLE).unwrap_or_default().split(',');
    entries.filter(|entry| names().any(|name| driver_in(entry) == name)).collect()
}

/// The driver's name in an entry. An entry may also give a GPU's number, as `radeonsi:1` does.
fn driver_in(entry: &str) -> &str {
    entry.split_once(':').map_or(entry, |(driver, _)| driver)
}

/// The Mesa drivers that the packager's default list enables, going by the devices that Rusticl
/// lists. Empty if the variable is set, since the default list then does not apply.
fn enabled_by_default(case: &Case) -> Vec<&'static str> {
    let rusticl = case.registration_of(&RUSTICL).filter(|_| case.host.variable(VARIABLE).is_none());
    let devices = rusticl.into_iter().flat_map(|(_, driver)| case.devices_of(driver));
    let names = devices.filter_map(|device| match device.kind {
        Some(Kind::Gpu) => hardware::rusticl_name(case.gpu_behind(device)?),
        _ => Some(EMULATOR),
    });
    names.collect()
}
