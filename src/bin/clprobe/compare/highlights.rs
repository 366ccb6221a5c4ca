//! The few differences between devices that can make a program work on one and fail on another.

use clprobe_model::ability::Ability;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{OfDevice, Query, Version, shape};
use clprobe_model::report::{Device, Value};
use clprobe_model::text::join;

use crate::render::value;

/// The limits that a program runs into, each with its name in a sentence.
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

/// For each device, what it lacks and where its limits are lower. The text reads on from the
/// device's name. It is `None` for a device that is behind no other.
pub fn shortfalls(devices: &[&Device]) -> Vec<Option<String>> {
    let is_had =
        |&ability: &Ability| devices.iter().any(|it| it.has_ability(ability) == Some(true));
    let abilities = Ability::ALL.iter().copied().filter(|ability| ability.row().programs_need_it);
    let abilities: Vec<_> = abilities.filter(is_had).collect();
    let newest_language = devices.iter().filter_map(|device| newest_opencl_c(device)).max();
    let highest = LIMITS.map(|(query, _)| devices.iter().filter_map(|it| it.get(query)).max());

    let describe = |device: &&Device| {
        let lacked = abilities.iter().filter(|&&it| device.has_ability(it) == Some(false));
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
            let [own, highest] =
                [own, highest].map(|it| value::line(query.param, &Value::Number(it.into())));
            if own != highest {
                lower.push(format!("{noun} ({own} against {highest})"));
            }
        }
        match (join(lacked, ", "), join(lower, ", ")) {
            (lacked, lower) if lacked.is_empty() && lower.is_empty() => None,
            (lacked, lower) if lower.is_empty() => Some(format!("lacks: {lacked}")),
            (lacked, lower) if lacked.is_empty() => Some(format!("lacks nothing. Lower: {lower}")),
            (lacked, lower) => Some(format!("lacks: {lacked}. Lower: {lower}")),
        }
    };
    devices.iter().map(describe).collect()
}

/// `opencl_c_version` is only the default. From OpenCL 3.0 on, a list has all that the device builds.
fn newest_opencl_c(device: &Device) -> Option<Version> {
    let listed = device.get(OPENCL_C_ALL_VERSIONS).unwrap_or_default().with_versions();
    let default = device.get(OPENCL_C_VERSION).and_then(Version::in_language_banner);
    listed.map(|entry| entry.version).chain(default).max()
}
