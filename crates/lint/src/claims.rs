//! What a device says that it is and has. Each function gives `None` if the report does not say.

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{OfDevice, Param, Query, Version, shape};
use clprobe_model::report::Device;

pub const V1_0: Version = Version::FIRST;
pub const V1_1: Version = Version::new(1, 1, 0);
pub const V1_2: Version = Version::new(1, 2, 0);
pub const V2_0: Version = Version::new(2, 0, 0);
pub const V2_1: Version = Version::new(2, 1, 0);
pub const V2_2: Version = Version::new(2, 2, 0);
pub const V3_0: Version = Version::new(3, 0, 0);
pub const V3_1: Version = Version::new(3, 1, 0);

/// The way in which a device says whether it has some ability.
#[derive(Clone, Copy)]
pub enum Claim {
    True(Query<OfDevice, shape::Bool>),
    NonZero(Query<OfDevice, shape::Number>),
    NonEmpty(Query<OfDevice, shape::Set>),
    Holds(Query<OfDevice, shape::Set>, &'static str),
    /// Every device of the full profile has 64-bit integers. Others list an extension.
    Int64,
}

pub const IMAGES: Claim = Claim::True(IMAGE_SUPPORT);
pub const READ_WRITE_IMAGES: Claim = Claim::NonZero(MAX_READ_WRITE_IMAGE_ARGS);
pub const PIPES: Claim = Claim::True(PIPE_SUPPORT);
pub const DEVICE_ENQUEUE: Claim = Claim::Holds(DEVICE_ENQUEUE_CAPABILITIES, "supported");
pub const GENERIC_ADDRESS_SPACE: Claim = Claim::True(GENERIC_ADDRESS_SPACE_SUPPORT);
pub const GLOBAL_VARIABLES: Claim = Claim::NonZero(MAX_GLOBAL_VARIABLE_SIZE);
pub const SUB_GROUPS: Claim = Claim::NonZero(MAX_NUM_SUB_GROUPS);
pub const WORK_GROUP_COLLECTIVES: Claim = Claim::True(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT);
pub const DOUBLES: Claim = Claim::NonEmpty(DOUBLE_FP_CONFIG);

pub const fn extension(name: &'static str) -> Claim {
    Claim::Holds(EXTENSIONS, name)
}

impl Claim {
    pub fn is_made_by(self, device: &Device) -> Option<bool> {
        match self {
            Self::True(query) => device.get(query),
            Self::NonZero(query) => Some(device.get(query)? > 0),
            Self::NonEmpty(query) => Some(!device.get(query)?.0.is_empty()),
            Self::Holds(query, name) => Some(device.get(query)?.has(name)),
            Self::Int64 if is_embedded(device)? => extension("cles_khr_int64").is_made_by(device),
            Self::Int64 => Some(true),
        }
    }

    pub fn param(self) -> &'static Param {
        match self {
            Self::True(query) => query.param,
            Self::NonZero(query) => query.param,
            Self::NonEmpty(query) | Self::Holds(query, _) => query.param,
            Self::Int64 => PROFILE.param,
        }
    }

    /// What the device said, such as `pipe_support is false`.
    pub fn describe(self, device: &Device) -> String {
        let key = self.param().key;
        let is_made = self.is_made_by(device) == Some(true);
        let verb = if is_made { "has" } else { "lacks" };
        match self {
            Self::Holds(_, name) => format!("{key} {verb} {name}"),
            Self::NonEmpty(_) if !is_made => format!("{key} is empty"),
            Self::Int64 if is_embedded(device) == Some(true) => {
                format!("this embedded device {verb} cles_khr_int64")
            }
            _ => {
                let value = device.answers.value(self.param());
                format!("{key} is {}", value.map(ToString::to_string).unwrap_or_default())
            }
        }
    }
}

pub fn version(device: &Device) -> Option<Version> {
    device.answers.opencl_version()
}

pub fn is_embedded(device: &Device) -> Option<bool> {
    match device.get(PROFILE)?.trim() {
        "EMBEDDED_PROFILE" => Some(true),
        "FULL_PROFILE" => Some(false),
        _ => None,
    }
}

/// A custom device runs only built-in kernels. An emulator may claim that type beside all others.
pub fn is_custom(device: &Device) -> Option<bool> {
    let types = device.get(TYPE)?;
    Some(types.has("custom") && !types.has("cpu") && !types.has("gpu"))
}

/// The version in a string such as `OpenCL 3.0 CUDA` or `OpenCL C 1.2 PoCL`.
pub fn version_in(text: &str) -> Option<Version> {
    Version::in_banner(&text.replacen("OpenCL C ", "OpenCL ", 1))
}
