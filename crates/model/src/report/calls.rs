//! What a program did with OpenCL, as the layer inside it recorded that.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{DeviceId, DeviceSummary, Kind, PciAddress, UnknownKeys, is_default};
use crate::catalog::types::DeviceType;

/// A summary of the program's calls. It holds no kernel's source, apart from what a log quotes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Calls {
    /// The platforms that its loader offered, in order.
    pub platforms: Vec<SeenPlatform>,
    /// What it asked those platforms for.
    pub searches: Vec<DeviceSearch>,
    /// The devices that it was given, and what it did on each.
    pub devices: Vec<SeenDevice>,
    /// The calls that failed, in the order in which each last did. Healthy programs have some too.
    pub failures: Vec<FailedCall>,
    /// The calls that had not returned when the observation ended.
    pub unfinished: Vec<UnfinishedCall>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A platform as the program got it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SeenPlatform {
    /// Its name.
    pub platform_name: String,
    /// Its `index` in the report's own `platforms`. Absent if only the program has it.
    pub index: Option<usize>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// The program asked one platform for its devices of some types.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DeviceSearch {
    /// The index in `calls.platforms`.
    pub platform: usize,
    /// Some of `gpu`, `cpu`, `accelerator`, `custom` and `default`, or else `all`.
    pub types: Vec<String>,
    /// How many devices the platform had. Absent if the call that found some does not tell.
    pub found: Option<u64>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A device as the program got it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SeenDevice {
    /// Its `P:D` in the report. Absent if only the program has it.
    #[schemars(with = "Option<String>")]
    pub id: Option<DeviceId>,
    /// Its `display_name`.
    pub name: String,
    pub kind: Option<Kind>,
    /// The index in `calls.platforms`.
    pub platform: Option<usize>,
    /// How many programs were built for it.
    pub builds: u64,
    /// How many kernels were launched on it.
    pub launches: u64,
    /// The size in bytes of the largest buffer that was created for it.
    pub largest_buffer: u64,
    #[serde(skip)]
    pub pci_address: Option<PciAddress>,
    #[serde(skip)]
    pub uuid: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// What a call is for. A `search` asks for platforms or devices, and `connect` creates a context or
/// a queue. A `query` only asks about an object, and `release` counts references to one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallKind {
    Search,
    Connect,
    Build,
    Allocate,
    Launch,
    Query,
    Release,
    #[default]
    Other,
}

/// The calls of one function that failed with one error on one device. The details are the latest's.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FailedCall {
    /// The function, such as `clBuildProgram`.
    pub call: String,
    pub kind: CallKind,
    /// The OpenCL error's name. Absent if the function returned null and has no error code.
    pub error: Option<String>,
    /// The OpenCL error's number.
    pub code: Option<i32>,
    /// How many such calls there were.
    pub count: u64,
    /// The index in `calls.devices`. For a call that names no device, it is the one last used.
    pub device: Option<usize>,
    /// For a search, the index in `calls.platforms`. Absent if the program named no platform.
    pub platform: Option<usize>,
    /// For a search, the types of device that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<String>,
    /// The name of the kernel that the call was about.
    pub kernel: Option<String>,
    /// That kernel had been launched before, as when a program tries out sizes.
    #[serde(skip_serializing_if = "is_default")]
    pub kernel_had_run: bool,
    pub excess: Option<Excess>,
    pub build: Option<Build>,
    /// A call for the same purpose succeeded later.
    #[serde(skip_serializing_if = "is_default")]
    pub was_retried: bool,
    /// A kernel was launched on the device later.
    #[serde(skip_serializing_if = "is_default")]
    pub launched_afterwards: bool,
    /// A kernel was launched on another device later.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_on: bool,
    /// The program did no more with OpenCL afterwards, apart from releasing objects.
    #[serde(skip_serializing_if = "is_default")]
    pub was_last: bool,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A request that was larger than the device allows.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Excess {
    pub limit: Limit,
    /// In work-items, bytes or pixels.
    pub requested: u64,
    /// In the same unit.
    pub allowed: u64,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// What was too large. `kernel_work_group` is a work-group that the device allows, but not for this
/// kernel. `work_group_side` is one dimension of a work-group.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    WorkGroup,
    KernelWorkGroup,
    WorkGroupSide,
    Buffer,
    ImageWidth,
    ImageHeight,
    ImageDepth,
}

/// A build that failed or never ended.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Build {
    /// What the compiler said, from its first error on.
    pub build_log: Option<String>,
    /// The devices on which a worker then built the same source, each with that attempt as `kernel`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rebuilds: Vec<DeviceSummary>,
    /// The place of its source in a list that only a live run has.
    #[serde(skip)]
    pub source: Option<usize>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A call that had not returned.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UnfinishedCall {
    /// The function, such as `clFinish`.
    pub call: String,
    pub kind: CallKind,
    /// The index in `calls.devices`. For a call that names no device, it is the one last used.
    pub device: Option<usize>,
    /// How many whole seconds it had lasted.
    pub seconds: u64,
    /// It was made by a forked child.
    #[serde(skip_serializing_if = "is_default")]
    pub in_forked_child: bool,
    pub build: Option<Build>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Calls {
    pub fn device(&self, index: Option<usize>) -> Option<&SeenDevice> {
        self.devices.get(index?)
    }

    /// The devices on which it built or launched something.
    pub fn used_devices(&self) -> impl Iterator<Item = &SeenDevice> {
        self.devices.iter().filter(|device| device.builds > 0 || device.launches > 0)
    }

    /// How many devices it learnt of. A program may count devices without asking for them.
    pub fn listed_device_count(&self) -> u64 {
        let of_platform = |platform: usize| {
            let given = self.devices.iter().filter(|device| device.platform == Some(platform));
            let searches = self.searches.iter().filter(|search| search.platform == platform);
            searches.filter_map(|search| search.found).fold(given.count() as u64, u64::max)
        };
        (0..self.platforms.len()).map(of_platform).fold(0, u64::saturating_add)
    }

    pub fn builds_mut(&mut self) -> impl Iterator<Item = &mut Build> {
        let failed = self.failures.iter_mut().flat_map(|failure| &mut failure.build);
        failed.chain(self.unfinished.iter_mut().flat_map(|call| &mut call.build))
    }

    /// The length of its longest list.
    pub(super) fn longest_list(&self) -> usize {
        let Self { platforms, searches, devices, failures, unfinished, .. } = self;
        let lengths =
            [platforms.len(), searches.len(), devices.len(), failures.len(), unfinished.len()];
        lengths.into_iter().max().unwrap_or(0)
    }
}

impl SeenDevice {
    /// Such as `1:0 (NVIDIA H200)`.
    pub fn title(&self) -> String {
        match self.id {
            Some(id) => format!("{id} ({})", self.name),
            None => self.name.clone(),
        }
    }
}

impl FailedCall {
    /// Such as "clCreateBuffer returned CL_INVALID_BUFFER_SIZE (-61)".
    pub fn summary(&self) -> String {
        match self.error.as_ref().zip(self.code) {
            Some((error, code)) => format!("{} returned {error} ({code})", self.call),
            None => format!("{} returned null", self.call),
        }
    }
}

/// The types of device that a program asked for, as a report records them.
pub fn type_names(types: DeviceType) -> Vec<String> {
    if types.is_all() {
        return vec!["all".into()];
    }
    types.intersection(DeviceType::all()).iter().map(|bit| bit.to_string()).collect()
}

/// The inverse of [`type_names`].
pub fn device_types(names: &[String]) -> DeviceType {
    let bits = |name: &String| match name.as_str() {
        "all" => Some(DeviceType::all()),
        name => DeviceType::NAMES.value(name).map(DeviceType::from_bits_retain),
    };
    names.iter().filter_map(bits).collect()
}
