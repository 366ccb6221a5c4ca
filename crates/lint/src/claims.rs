//! Small helpers that read what a device claims to be: its OpenCL version, its type and its
//! abilities.
//!
//! An *ability* is an optional feature, such as images or double precision. A [`Claim`] is one
//! answer by which a device says that it has an ability. A function here that returns an `Option`
//! gives `None` if the report lacks the answer.

use clprobe_model::ability::{Ability, Claim};
use clprobe_model::catalog::Version;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::types::DeviceType;
use clprobe_model::report::Device;

pub const V1_0: Version = Version::FIRST;
pub const V1_1: Version = Version::new(1, 1, 0);
pub const V1_2: Version = Version::new(1, 2, 0);
pub const V2_0: Version = Version::new(2, 0, 0);
pub const V2_1: Version = Version::new(2, 1, 0);
pub const V2_2: Version = Version::new(2, 2, 0);
pub const V3_0: Version = Version::new(3, 0, 0);
pub const V3_1: Version = Version::new(3, 1, 0);

/// The claim by which a device states an ability.
///
/// The rules look for answers that contradict each other. So they need this single answer, and not
/// the conclusion that clprobe draws from all the answers.
pub const fn stated(ability: Ability) -> Claim {
    ability.row().claim
}

pub fn version(device: &Device) -> Option<Version> {
    device.answers.opencl_version()
}

/// Whether this is a custom device, which runs only built-in kernels. An emulator may claim that
/// type beside all the others, so a device that is also a CPU or a GPU does not count.
pub fn is_custom(device: &Device) -> Option<bool> {
    let types = device.get(TYPE)?;
    Some(types.contains(DeviceType::CUSTOM) && !types.intersects(DeviceType::CPU | DeviceType::GPU))
}
