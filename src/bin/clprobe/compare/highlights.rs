//! Picks out the few differences between devices that can make a program work on one and fail on
//! another.
//!
//! Those are a missing *ability* (an optional part of OpenCL, such as double precision), an older
//! version of the OpenCL C language, and a lower limit. They are printed above the table of
//! `compare`.

use clprobe_model::ability::Ability;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{OfDevice, Query, Version, shape};
use clprobe_model::report::{Device, Value};
use clprobe_model::text::join;

use crate::render::value;

/// The limits that a program can run into, each with the words for it in a sentence.
const LIMITS: [(Query<OfDevice, shape::Number>, &str); 8] = [
    (GLOBAL_MEM_SIZE, "memory"),
    (MAX_MEM_ALLOC_SIZE, "largest buffer"),
    (LOCAL_MEM_SIZE, "local memory"),
    (MAX_CONSTANT_BUFFER_SIZE, "constant buffer"),
    (MAX_WORK_GROUP_SIZE, "work-group size"),
    (MAX_PARAMETER_SIZE, "size of arguments"),
    (IMAGE2D_MAX_WIDTH, "2D image width"),
    (IMAGE3D_MAX_DEPTH, "3D image depth"),
];

/// Describes, for each device, what it lacks and where its limits are lower than another device's.
/// The text is written to follow the device's name. It is `None` for a device that is behind no
/// other in any way.
pub fn shortfalls(devices: &[&Device]) -> Vec<Option<String>> {
    let some_device_has =
        |&ability: &Ability| devices.iter().any(|device| device.has_ability(ability) == Some(true));
    let abilities = Ability::ALL.iter().copied().filter(|ability| ability.row().programs_need_it);
    let abilities: Vec<_> = abilities.filter(some_device_has).collect();
    let newest_language = devices.iter().filter_map(|device| newest_opencl_c(device)).max();
    let highest =
        LIMITS.map(|(query, _)| devices.iter().filter_map(|device| device.get(query)).max());

    let describe = |device: &&Device| {
        let lacked =
            abilities.iter().filter(|&&ability| device.has_ability(ability) == Some(false));
        let lacked: Vec<_> = lacked.map(|ability| ability.row().noun).collect();
        let mut lower = Vec::new();
        if let Some((own, newest)) = newest_opencl_c(device).zip(newest_language)
            && own < newest
        {
            lower.push(format!("OpenCL C ({} against {})", own.short(), newest.short()));
        }
        for ((query, noun), highest) in LIMITS.into_iter().zip(highest) {
            // A limit of zero belongs to an ability that the device lacks altogether.
            let Some((own @ 1.., highest)) = device.get(query).zip(highest) else { continue };
            // The rounded texts are compared, so a difference too small to show is left out.
            let [own, highest] =
                [own, highest].map(|limit| value::line(query.param, &Value::Number(limit.into())));
            if own != highest {
                lower.push(format!("{noun} ({own} against {highest})"));
            }
        }
        let lacked = join(lacked, ", ");
        let lower = join(lower, ", ");
        match (lacked.is_empty(), lower.is_empty()) {
            (true, true) => None,
            (false, true) => Some(format!("lacks: {lacked}")),
            (true, false) => Some(format!("lacks nothing. Lower: {lower}")),
            (false, false) => Some(format!("lacks: {lacked}. Lower: {lower}")),
        }
    };
    devices.iter().map(describe).collect()
}

/// The newest version of OpenCL C that the device can build. `opencl_c_version` is only the default
/// version. From OpenCL 3.0 on, a separate list has every version that the device builds.
fn newest_opencl_c(device: &Device) -> Option<Version> {
    let listed = device.get(OPENCL_C_ALL_VERSIONS).unwrap_or_default().with_versions();
    let default = device.get(OPENCL_C_VERSION).and_then(Version::in_language_banner);
    listed.map(|entry| entry.version).chain(default).max()
}
