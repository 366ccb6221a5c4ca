//! A summary of the OpenCL calls that an observed program made.
//!
//! `doctor` puts a *layer* into the program, which is a library that sees each call on its way to
//! the driver. The types here hold what that layer recorded.
//!
//! A typical program lists the platforms and their devices, and creates a *context* and a *queue*
//! for one device. It then *builds* (compiles) its kernels, allocates buffers, and *launches* the
//! kernels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{DeviceId, DeviceSummary, Kind, PciAddress, UnknownKeys, is_default};
use crate::catalog::types::DeviceType;

/// A summary of the program's OpenCL calls. It holds no kernel source, apart from what a build log
/// quotes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Calls {
    /// The platforms that the program's loader offered, in order.
    pub platforms: Vec<SeenPlatform>,
    /// The program's requests for those platforms' devices.
    pub searches: Vec<DeviceSearch>,
    /// The devices that the program was given, and what it did on each.
    pub devices: Vec<SeenDevice>,
    /// The calls that failed, ordered by the latest failure of each. Healthy programs have some
    /// too.
    pub failures: Vec<FailedCall>,
    /// The calls that had not returned when the observation ended.
    pub unfinished: Vec<UnfinishedCall>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A platform as the program saw it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SeenPlatform {
    /// The platform's name.
    pub platform_name: String,
    /// The platform's `index` in the report's own `platforms`. Absent if only the program has the
    /// platform.
    pub index: Option<usize>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A request by the program for one platform's devices of certain types.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DeviceSearch {
    /// The platform's index in `calls.platforms`.
    pub platform: usize,
    /// Some of `gpu`, `cpu`, `accelerator`, `custom` and `default`, or else `all`.
    pub types: Vec<String>,
    /// How many such devices the platform had. Absent if the call found some, but does not show how
    /// many.
    pub found: Option<u64>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A device as the program saw it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SeenDevice {
    /// The device's `P:D` in the report. Absent if only the program has the device.
    #[schemars(with = "Option<String>")]
    pub id: Option<DeviceId>,
    /// The device's `display_name`.
    pub name: String,
    pub kind: Option<Kind>,
    /// The index of the device's platform in `calls.platforms`.
    pub platform: Option<usize>,
    /// How many OpenCL programs were built for the device.
    pub builds: u64,
    /// How many kernels were launched on the device.
    pub launches: u64,
    /// The size in bytes of the largest buffer that was created for the device.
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

/// All the calls of one function that failed with the same error on the same device. The details
/// are those of the latest call.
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
    /// The device's index in `calls.devices`. If the call names no device, this is the device that
    /// was used last.
    pub device: Option<usize>,
    /// For a search, the platform's index in `calls.platforms`. Absent if the program named no
    /// platform.
    pub platform: Option<usize>,
    /// For a search, the types of device that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<String>,
    /// The name of the kernel that the call was about.
    pub kernel: Option<String>,
    /// True if that kernel had been launched before, as happens when a program tries out different
    /// sizes.
    #[serde(skip_serializing_if = "is_default")]
    pub kernel_had_run: bool,
    pub excess: Option<Excess>,
    pub build: Option<Build>,
    /// True if a call for the same purpose succeeded later.
    #[serde(skip_serializing_if = "is_default")]
    pub was_retried: bool,
    /// True if a kernel was launched on the same device later.
    #[serde(skip_serializing_if = "is_default")]
    pub launched_afterwards: bool,
    /// True if a kernel was launched later, but only on another device.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_on: bool,
    /// True if the program did no more with OpenCL afterwards, apart from releasing objects.
    #[serde(skip_serializing_if = "is_default")]
    pub was_last: bool,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// A request that was larger than the device allows.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Excess {
    pub limit: Limit,
    /// The size that the program asked for, in work-items, bytes or pixels.
    pub requested: u64,
    /// The largest size that is allowed, in the same unit.
    pub allowed: u64,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// What was too large. A work-group is a group of a kernel's threads that run together.
/// `kernel_work_group` is a work-group that the device allows, but not for this kernel.
/// `work_group_side` is one dimension of a work-group.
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

/// A compilation of kernel source that failed or never ended.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Build {
    /// The compiler's output, from its first error on.
    pub build_log: Option<String>,
    /// The devices on which a worker then built the same source. Each has that attempt as its
    /// `kernel`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rebuilds: Vec<DeviceSummary>,
    /// The index of the source in a list that is kept outside the report, during a live run only.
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
    /// The device's index in `calls.devices`. If the call names no device, this is the device that
    /// was used last.
    pub device: Option<usize>,
    /// How many whole seconds the call had lasted.
    pub seconds: u64,
    /// True if a forked child made the call.
    #[serde(skip_serializing_if = "is_default")]
    pub in_forked_child: bool,
    pub build: Option<Build>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Calls {
    /// Resolves the `device` field of a [`FailedCall`] or an [`UnfinishedCall`].
    pub fn device(&self, index: Option<usize>) -> Option<&SeenDevice> {
        self.devices.get(index?)
    }

    /// The devices on which the program built or launched something.
    pub fn used_devices(&self) -> impl Iterator<Item = &SeenDevice> {
        self.devices.iter().filter(|device| device.builds > 0 || device.launches > 0)
    }

    /// How many devices the program learnt of. This can exceed the length of `devices`, because a
    /// program may count devices without asking for their handles.
    pub fn listed_device_count(&self) -> u64 {
        let of_platform = |platform: usize| {
            let given = self.devices.iter().filter(|device| device.platform == Some(platform));
            let searches = self.searches.iter().filter(|search| search.platform == platform);
            searches.filter_map(|search| search.found).fold(given.count() as u64, u64::max)
        };
        (0..self.platforms.len()).map(of_platform).fold(0, u64::saturating_add)
    }

    /// The builds of all failed and unfinished calls.
    pub fn builds_mut(&mut self) -> impl Iterator<Item = &mut Build> {
        let failed = self.failures.iter_mut().flat_map(|failure| &mut failure.build);
        failed.chain(self.unfinished.iter_mut().flat_map(|call| &mut call.build))
    }

    /// The length of the longest list, for checking a saved report against the size limits.
    pub(super) fn longest_list(&self) -> usize {
        let Self { platforms, searches, devices, failures, unfinished, .. } = self;
        let lengths =
            [platforms.len(), searches.len(), devices.len(), failures.len(), unfinished.len()];
        lengths.into_iter().max().unwrap_or(0)
    }
}

impl SeenDevice {
    /// Names the device for a message, as in `1:0 (NVIDIA H200)`.
    pub fn title(&self) -> String {
        match self.id {
            Some(id) => format!("{id} ({})", self.name),
            None => self.name.clone(),
        }
    }
}

impl FailedCall {
    /// Describes the failure, as in "clCreateBuffer returned CL_INVALID_BUFFER_SIZE (-61)".
    pub fn summary(&self) -> String {
        match self.error.as_ref().zip(self.code) {
            Some((error, code)) => format!("{} returned {error} ({code})", self.call),
            None => format!("{} returned null", self.call),
        }
    }
}

/// Converts the device types that a program asked for to the names that a report records.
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
