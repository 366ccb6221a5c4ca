//! One OpenCL platform and its devices.
//!
//! A *platform* is one implementation of OpenCL. Each installed driver usually provides one. The
//! *loader*, which is the library that programs link to, lists the platforms of all the drivers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answers, Device, DeviceId, Failure, Value, param_schema};
use crate::catalog::Shape;
use crate::catalog::params::PLATFORM_NAME;
use crate::catalog::{OfPlatform, Query, Scope};
use crate::plan::PLATFORM_IDENTITY;

/// The key in `errors` for a failure to list the devices.
const DEVICES_ERROR_KEY: &str = "devices";

/// One OpenCL implementation, with its devices.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Platform {
    /// The platform's index, which is the `P` of a device's `P:D`.
    pub index: usize,
    pub via: Via,
    #[serde(flatten, deserialize_with = "Answers::read_platform")]
    #[schemars(schema_with = "param_schema::platform_answers")]
    pub answers: Answers,
    /// The devices, in the driver's order. If they could not be listed, `errors.devices` says why.
    pub devices: Vec<Device>,
    /// The GPU models that AMD's driver can compile for without the hardware. `None` unless they
    /// were asked for.
    #[serde(skip)]
    pub offline_devices: Option<Result<Vec<Device>, Failure>>,
    /// Whether this entry is not a real platform, but holds the answers that the loader gives when
    /// a program passes a null handle.
    #[serde(skip)]
    pub is_null: bool,
}

/// How the platform was reached. It is `loader` if applications get the platform, and `direct` if
/// it was found only by loading its driver without the loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Loader,
    Direct,
}

impl Platform {
    pub fn new(index: usize, via: Via) -> Self {
        Self {
            index,
            via,
            answers: Answers::new(Scope::Platform),
            devices: Vec::new(),
            offline_devices: None,
            is_null: false,
        }
    }

    pub fn get<S: Shape>(&self, query: Query<OfPlatform, S>) -> Option<S::Value<'_>> {
        self.answers.get(query)
    }

    pub fn name(&self) -> &str {
        self.get(PLATFORM_NAME).map_or("(unnamed)", str::trim)
    }

    /// Why the platform's devices could not be listed, if they could not.
    pub fn listing_failure(&self) -> Option<&Failure> {
        self.answers.other_errors.get(DEVICES_ERROR_KEY)
    }

    pub fn set_listing_failure(&mut self, failure: Failure) {
        self.answers.other_errors.insert(DEVICES_ERROR_KEY.into(), failure);
    }

    /// Whether the two have the same name, vendor and version, as they do when one driver is loaded
    /// twice.
    pub fn has_same_identity(&self, other: &Self) -> bool {
        PLATFORM_IDENTITY
            .iter()
            .all(|param| self.answers.value(param) == other.answers.value(param))
    }

    /// Gives the platform a new index. The ids of its devices, and the handles in their answers,
    /// are renumbered to match.
    pub fn with_index(mut self, index: usize) -> Self {
        fn move_handles(value: &mut Value, from: usize, to: usize) {
            match value {
                Value::Platform(platform) | Value::Device(DeviceId { platform, .. }) => {
                    *platform = (*platform + to).saturating_sub(from);
                }
                Value::List(items) => {
                    for item in items {
                        move_handles(item, from, to);
                    }
                }
                _ => {}
            }
        }

        for device in &mut self.devices {
            device.id.platform = index;
            let values = device.answers.iter_mut().flat_map(|answer| &mut answer.result);
            for value in values {
                move_handles(value, self.index, index);
            }
        }
        Self { index, ..self }
    }
}
