//! One OpenCL implementation and its devices.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answers, Device, DeviceId, Failure, Value, param_schema};
use crate::catalog::Shape;
use crate::catalog::params::PLATFORM_NAME;
use crate::catalog::{OfPlatform, Query, Scope};
use crate::plan::PLATFORM_IDENTITY;

/// The key in `errors` for a failure to list the devices.
const DEVICES: &str = "devices";

/// One OpenCL implementation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Platform {
    /// The `P` of `P:D`.
    pub index: usize,
    pub via: Via,
    #[serde(flatten, deserialize_with = "Answers::read_platform")]
    #[schemars(schema_with = "param_schema::platform_answers")]
    pub answers: Answers,
    /// In the driver's order. If they could not be listed, `errors.devices` says why.
    pub devices: Vec<Device>,
    /// Targets that AMD's driver can compile for without the hardware, if they were asked for.
    #[serde(skip)]
    pub offline_devices: Option<Result<Vec<Device>, Failure>>,
    /// It is what the loader makes of a null handle, and no platform of its own.
    #[serde(skip)]
    pub is_null: bool,
}

/// `loader` if applications get the platform; `direct` if only loading its driver alone does.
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

    pub fn listing_failure(&self) -> Option<&Failure> {
        self.answers.other_errors.get(DEVICES)
    }

    pub fn set_listing_failure(&mut self, failure: Failure) {
        self.answers.other_errors.insert(DEVICES.into(), failure);
    }

    /// Whether both are what one driver shows when it is loaded twice.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        PLATFORM_IDENTITY
            .iter()
            .all(|param| self.answers.value(param) == other.answers.value(param))
    }

    /// Gives it another index, and with it its devices and the handles that they hold.
    pub fn moved_to(mut self, index: usize) -> Self {
        fn move_handles(value: &mut Value, from: usize, to: usize) {
            match value {
                Value::Platform(platform) | Value::Device(DeviceId { platform, .. }) => {
                    *platform = (*platform + to).saturating_sub(from);
                }
                Value::List(items) => {
                    items.iter_mut().for_each(|item| move_handles(item, from, to))
                }
                _ => {}
            }
        }

        for device in &mut self.devices {
            device.id.platform = index;
            let values = device.answers.iter_mut().flat_map(|answer| &mut answer.result);
            values.for_each(|value| move_handles(value, self.index, index));
        }
        Self { index, ..self }
    }
}
