//! The variable that makes Mesa's Rusticl list a GPU.
//!
//! Rusticl is one OpenCL driver for many makers' GPUs. It lists only those whose Mesa drivers are
//! named in `RUSTICL_ENABLE`. Without the variable it goes by a list that its packager chose, and the
//! variable replaces that list. So a new value must also name whatever Rusticl serves already.

use clprobe_model::known::{RUSTICL, hardware};
use clprobe_model::report::{DriverStatus, Gpu, Kind, Step};
use clprobe_model::text::join;

use crate::case::Case;
use crate::remedy::Remedy;

pub const VARIABLE: &str = "RUSTICL_ENABLE";
/// Mesa's driver that emulates a GPU on the processor.
pub const EMULATOR: &str = "llvmpipe";
const OTHER_NAMES: [&str; 6] = [EMULATOR, "lp", "swrast", "msm", "r600", "zink"];

/// Has Rusticl serve these GPUs, if it is installed and is not asked to yet.
pub fn enable_for(case: &Case, gpus: &[&Gpu]) -> Option<Remedy> {
    enable(case, &Vec::from_iter(gpus.iter().filter_map(|gpu| hardware::rusticl_name(gpu))))
}

pub fn enable(case: &Case, names: &[&str]) -> Option<Remedy> {
    case.registered(&RUSTICL).filter(|(_, driver)| driver.status == DriverStatus::Ok)?;
    let value = Some(value_with(case, names)).filter(|value| *value != value_with(case, &[]))?;
    let remedy = Remedy::of(case, Step::set(VARIABLE, &value));
    Some(
        remedy
            .then("Mesa's Rusticl then lists it. Programs need it too, so set it in your profile."),
    )
}

/// A value that enables these of Mesa's drivers, and keeps those that are enabled now. An entry that
/// is no name of Mesa's is dropped, since it is mostly a failed attempt such as `1` or `amdgpu`.
pub fn value_with(case: &Case, names: &[&str]) -> String {
    let mut entries = enabled(case);
    for name in in_use(case).iter().chain(names) {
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

/// An entry may also number a GPU, as `radeonsi:1` does.
fn driver_in(entry: &str) -> &str {
    entry.split_once(':').map_or(entry, |(driver, _)| driver)
}

/// The drivers that the packager's list has enabled, going by the devices that Rusticl lists.
fn in_use(case: &Case) -> Vec<&'static str> {
    let rusticl = case.registered(&RUSTICL).filter(|_| case.host.variable(VARIABLE).is_none());
    let devices = rusticl.into_iter().flat_map(|(_, driver)| case.devices_of(driver));
    let names = devices.filter_map(|device| match device.kind {
        Some(Kind::Gpu) => hardware::rusticl_name(case.gpu_behind(device)?),
        _ => Some(EMULATOR),
    });
    names.collect()
}
