//! The results of OpenCL calls that go beyond queries, and create objects on a device.
//!
//! A plain inventory makes no such calls. The main type is [`KernelRun`], which records a test of a
//! device. A *kernel* is a function that runs on the device. To run one, a program creates a
//! *context* (a session with the device) and a *queue* for commands, compiles the kernel's source,
//! launches the kernel, and reads the results back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Cause, Failure, UnknownKeys};

/// An attempt to build a kernel on the device, and perhaps to run it.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct KernelRun {
    pub goal: Goal,
    /// Whether every stage succeeded.
    pub passed: bool,
    /// The stages that succeeded, in order.
    #[serde(default)]
    pub stages: Vec<StageTime>,
    pub failed_stage: Option<Stage>,
    pub failure: Option<Failure>,
    /// The compiler's output.
    pub build_log: Option<String>,
    /// What the driver printed.
    pub output: Option<String>,
    /// The work-group size multiple that the kernel prefers, when the goal is `inspect`.
    pub work_group_multiple: Option<u64>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// How far the attempt was meant to go. `build` only compiles the source. `inspect` also asks about
/// the compiled kernel. `run` runs the kernel and checks its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    Build,
    Inspect,
    Run,
}

/// One step of building and running a kernel. The steps are listed in order, from finding the
/// device (`reach`) to checking the results.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Reach,
    Context,
    Queue,
    Program,
    Build,
    Kernel,
    Inspect,
    Run,
    Read,
    Check,
}

/// A stage that succeeded.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct StageTime {
    pub stage: Stage,
    /// How long the stage took.
    pub microseconds: u64,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl KernelRun {
    /// Starts a record that counts as passed until [`Self::fail`] is called.
    pub fn new(goal: Goal) -> Self {
        Self {
            goal,
            passed: true,
            stages: Vec::new(),
            failed_stage: None,
            failure: None,
            build_log: None,
            output: None,
            work_group_multiple: None,
            unknown_keys: UnknownKeys::new(),
        }
    }

    pub fn failed(goal: Goal, stage: Stage, failure: Failure) -> Self {
        let mut run = Self::new(goal);
        run.fail(stage, failure);
        run
    }

    pub fn fail(&mut self, stage: Stage, failure: Failure) {
        self.passed = false;
        self.failed_stage = Some(stage);
        self.failure = Some(failure);
    }

    pub fn has_hung(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.error == Cause::TimedOut)
    }

    /// Whether the kernel was built and handed to the device. That is so if it passed, gave wrong
    /// results, or hung while it ran or while its results were read. No setting can fix a failure
    /// that comes so late.
    pub fn reached_hardware(&self) -> bool {
        match self.failed_stage {
            None | Some(Stage::Check) => true,
            Some(stage) => stage >= Stage::Run && self.has_hung(),
        }
    }

    /// Whether the kernel reached the hardware and did not hang. Only such a run is worth
    /// repeating, because running a hung kernel again would take the whole timeout.
    pub fn ran_without_hanging(&self) -> bool {
        self.reached_hardware() && !self.has_hung()
    }

    /// Whether this attempt got past whatever stopped `other`. It did if only this attempt passed,
    /// or if only this attempt reached the hardware.
    pub fn is_better_than(&self, other: &Self) -> bool {
        (self.passed, self.reached_hardware()) > (other.passed, other.reached_hardware())
    }

    /// Describes the failure, as in "building the program: CL_BUILD_PROGRAM_FAILURE (-11)". Returns
    /// `None` if nothing failed.
    pub fn describe_failure(&self) -> Option<String> {
        Some(self.failed_stage?.describe(self.failure.as_ref()?))
    }
}

impl Stage {
    pub fn describe(self, failure: &Failure) -> String {
        format!("{}: {failure}", self.activity())
    }

    /// Names the stage in words that can follow "failed while".
    pub fn activity(self) -> &'static str {
        match self {
            Self::Reach => "reaching the device",
            Self::Context => "creating a context",
            Self::Queue => "creating a queue",
            Self::Program => "creating the program",
            Self::Build => "building the program",
            Self::Kernel => "creating the kernel",
            Self::Inspect => "asking about the kernel",
            Self::Run => "running the kernel",
            Self::Read => "reading the results",
            Self::Check => "checking the results",
        }
    }
}

/// An image format, and what kernels can do with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ImageFormat {
    /// The channels of a pixel, such as `rgba`.
    pub channel_order: String,
    /// How each channel is stored, such as `unorm_int8`.
    pub data_type: String,
    /// Whether a kernel can read images of this format.
    pub read: bool,
    /// Whether a kernel can write images of this format.
    pub write: bool,
    /// Whether one kernel can do both to the same image.
    pub read_write: bool,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// What the loader does when a program passes a null pointer in place of a platform.
///
/// OpenCL leaves that to the implementation. clinfo's output has a section on it, which is the only
/// reason to collect it. Each `usize` here is a platform's index.
#[derive(Clone, Debug)]
pub struct NullPlatform {
    /// The answer to a query for the null platform's name.
    pub name: Result<String, Failure>,
    /// The platform of the first device that `clGetDeviceIDs` gives.
    pub devices_from: Result<Option<usize>, Failure>,
    /// The platform that seems to be the default, and whether a context can be created on its first
    /// device.
    pub default_context: Option<(usize, Result<(), Failure>)>,
    /// The same for the first other platform that has a device.
    pub other_context: Option<(usize, Result<(), Failure>)>,
    /// For each device type, given as a `cl_device_type`, the result of `clCreateContextFromType`.
    pub typed_contexts: Vec<(u64, Result<TypedContext, Failure>)>,
}

/// The platform and the devices of a context that was created by device type.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypedContext {
    pub platform: Option<usize>,
    pub device_names: Vec<String>,
}
