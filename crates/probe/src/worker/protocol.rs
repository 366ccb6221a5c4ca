//! The messages between the main process and a worker, which travel as lines of JSON.
//!
//! The main process sends a [`Message`] for each [`Request`]. The worker sends back lines called
//! [`Frame`]s. It answers requests in order, and reports its progress through a long request. So
//! when a worker dies or falls silent, the main process knows which call into the driver it was
//! making.

use std::ffi::OsString;
use std::io::Write;

use clprobe_model::plan::Target;
use clprobe_model::report::{DeviceId, Failure, Feature, Goal, ImageFormat, Stage, TypedContext};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The first command-line argument of a worker. The second is its parent's process id.
pub const ARGUMENT: &str = "__worker";

/// The prefix of each line from a worker. A driver that writes to a file descriptor which it does
/// not own can hit our channel. What the driver writes lacks this prefix, and is ignored.
pub(crate) const FRAME_MARK: &[u8] = b"\x1Eclprobe\x1E";

/// Something to ask of a worker. The associated types make both sides agree on what comes back.
pub trait Request: Into<Message> {
    type Reply: Serialize + DeserializeOwned;
    /// What may be sent, any number of times, before the reply.
    type Progress: Serialize + DeserializeOwned;
    /// What the worker is doing meanwhile, for the message about a crash or a hang.
    const CALL: &'static str;
}

/// One line from a worker.
#[derive(Debug, Serialize, Deserialize)]
pub enum Frame<Progress, Reply> {
    /// A slow call has returned, so the timeout starts again for the next call.
    StillWorking,
    Progress(Progress),
    Reply(Reply),
    /// The worker panicked or could not read a request. That is our mistake, and no driver's.
    Bug(String),
    /// A Windows exception was raised. The worker is about to die, unless the driver handles it.
    Exception(Exception),
}

/// A Windows exception. The last two fields are those of a report's `Fault`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Exception {
    pub code: u32,
    /// The file that holds the code that crashed.
    pub module: Option<String>,
    /// For a DLL that is loaded on first use and could not be found, its name.
    pub missing_library: Option<String>,
}

/// A worker's first frame, with its [`VERSION`]. The protocol may change with any release.
pub type Greeting = Frame<(), String>;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A frame that belongs to no particular request, and may arrive during any.
pub type Notice = Frame<(), ()>;

/// Declares each request as a struct, with its [`Request`] impl and its variant of [`Message`].
///
/// A row reads `Name { fields } -> Reply, after each Progress, in "call";`. The `after each` part
/// is optional, and the call becomes [`Request::CALL`].
macro_rules! requests {
    ($(
        $(#[$doc:meta])*
        $name:ident { $($field:ident: $ty:ty),* } -> $reply:ty $(, after each $progress:ty)?, in $call:literal;
    )*) => {
        /// Any request, in the form that is sent. `Leave` tells the worker to exit.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum Message {
            $($name($name),)*
            Leave,
        }
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, Serialize, Deserialize)]
            pub struct $name { $(pub $field: $ty),* }

            impl Request for $name {
                type Reply = $reply;
                #[allow(unused_parens)]
                type Progress = ($($progress)?);
                const CALL: &'static str = $call;
            }

            impl From<$name> for Message {
                fn from(request: $name) -> Self {
                    Self::$name(request)
                }
            }
        )*
    };
}

requests! {
    /// Loads a loader or a driver. It becomes the library that later requests use.
    Open { library: OsString, role: Role } -> Result<Opened, OpenError>, in "loading the library";
    /// Loads a library that an application has loaded, to imitate that application. A failure is
    /// ignored.
    Preload { library: OsString } -> (), in "loading the library";
    /// Appends the platforms of the library that was opened last to the worker's list, and counts
    /// them.
    ListPlatforms {} -> Result<usize, Failure>, in "clGetPlatformIDs";
    /// Appends a null handle to the list of platforms. A loader takes null as its default platform.
    AddNullPlatform {} -> (), in "clGetPlatformIDs";
    /// The file of each platform's driver. Only for a loader's platforms.
    DriverFiles {} -> Vec<Option<OsString>>, in "clGetPlatformIDs";
    /// The file of each of these libraries, or `None` for a library that is not loaded.
    LoadedFiles { libraries: Vec<OsString> } -> Vec<Option<OsString>>, in "loading the library";
    /// Makes no call. A worker that does not reply was ended by a thread that its driver started.
    Ping {} -> (), in "a thread of its own";
    /// Opens a GPU's file in `/dev` as a driver would. The reply is the system's error, if any.
    OpenNode { path: OsString } -> Option<String>, in "open";
    DescribeLoader {} -> LoaderFacts, in "clGetICDLoaderInfoOCLICD";
    /// Lists the devices of the platform at this index, and counts them.
    ListDevices { platform: usize } -> Result<usize, Failure>, in "clGetDeviceIDs";
    /// Like [`ListDevices`], for the devices that AMD's driver can compile for without having them.
    ListOfflineDevices { platform: usize } -> Result<usize, Failure>, in "clCreateContextFromType";
    /// Makes the queries with these codes, and sends each answer as soon as it is known.
    Queries { target: Target, codes: Vec<u32> } -> (), after each RawAnswer, in "a query";
    /// Does a [`Job`] on a device, and announces each stage as it begins.
    BuildKernel { device: DeviceId, job: Job } -> KernelOutcome, after each Stage, in "clCreateContext";
    /// Runs the checks in order, until one fails.
    CheckFeatures { device: DeviceId, claims: Claims, features: Vec<Feature> } -> Result<(), CheckFailure>, after each CheckProgress, in "a check";
    ImageFormats { device: DeviceId } -> Result<Vec<ImageFormat>, Failure>, in "clGetSupportedImageFormats";
    /// The name of the null platform, which is the platform that the loader chooses by default.
    NullName {} -> Result<String, Failure>, in "clGetPlatformInfo";
    /// The index of the platform that the null platform's first device belongs to.
    NullDevices {} -> Result<Option<usize>, Failure>, in "clGetDeviceIDs";
    /// Creates a context on this platform's first device, without naming the platform.
    NullContext { platform: usize } -> Result<(), Failure>, in "clCreateContext";
    /// Creates a context for a type of device, without naming a platform.
    NullContextOfType { device_type: u64 } -> Result<TypedContext, Failure>, in "clCreateContextFromType";
}

/// What a library is opened as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// As an application opens the loader: through its exported functions, with global symbols.
    Loader,
    /// As a loader opens a driver.
    Driver,
}

/// What to do with a kernel, which is a program for a device.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Job {
    /// Build and run our own kernel, and check its results.
    Run,
    /// Build our own kernel, and ask which work-group size it prefers.
    Inspect,
    /// Build the user's source.
    Build { source: String, options: String },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Opened {
    /// The file that was loaded, if the system can tell.
    pub file: Option<OsString>,
    /// Whether the library was entered through `clIcdGetPlatformIDsKHR`, which loaders need of a
    /// driver.
    pub is_icd: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum OpenError {
    /// The library would not load. This is the system's explanation.
    NotLoaded(String),
    /// The library has no function that lists platforms.
    NoEntryPoint,
}

/// What a loader says about itself.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LoaderFacts {
    pub name: Option<String>,
    pub vendor: Option<String>,
    pub version: Option<String>,
    pub opencl_version: Option<String>,
    /// The newest OpenCL version whose functions the loader exports, such as `3.0`.
    pub entry_points: Option<String>,
}

/// The undecoded answer to one query. `in_size_query` travels beside the failure, because `Failure`
/// does not serialise that field.
#[derive(Debug, Serialize, Deserialize)]
pub enum RawAnswer {
    Bytes(#[serde(with = "serde_with::As::<serde_with::base64::Base64>")] Vec<u8>),
    Failed { failure: Failure, in_size_query: bool },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct KernelOutcome {
    /// Why the last stage that was begun failed. `None` if the job succeeded.
    pub failure: Option<Failure>,
    pub build_log: Option<String>,
    pub work_group_multiple: Option<u64>,
}

/// The limits and properties that a device claims, as far as the checks depend on them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claims {
    /// The major number of the device's OpenCL version.
    pub major_version: u32,
    /// Whether the device has the embedded profile, which allows less precise arithmetic.
    pub is_embedded: bool,
    pub floats_round_to_nearest: bool,
    pub halves_round_to_nearest: bool,
    /// The size of the memory that the work-items of one work-group share.
    pub local_bytes: u64,
    /// The most work-items in a one-dimensional work-group.
    pub largest_work_group: u64,
    pub address_bits: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum CheckProgress {
    Begins(Stage),
    Passed,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CheckFailure {
    pub reason: String,
    pub build_log: Option<String>,
}

impl Message {
    /// Writes the message as one line. Errors are ignored: if the worker is dead, the next wait for
    /// its reply finds that out.
    pub(crate) fn write_to(&self, requests: &mut impl Write) {
        if let Ok(mut line) = serde_json::to_vec(self) {
            line.push(b'\n');
            let _ = requests.write_all(&line);
        }
    }
}

impl Job {
    pub fn goal(&self) -> Goal {
        match self {
            Self::Run => Goal::Run,
            Self::Inspect => Goal::Inspect,
            Self::Build { .. } => Goal::Build,
        }
    }
}

impl From<Result<Vec<u8>, Failure>> for RawAnswer {
    fn from(result: Result<Vec<u8>, Failure>) -> Self {
        match result {
            Ok(bytes) => Self::Bytes(bytes),
            Err(failure) => Self::Failed { in_size_query: failure.in_size_query, failure },
        }
    }
}

impl From<RawAnswer> for Result<Vec<u8>, Failure> {
    fn from(answer: RawAnswer) -> Self {
        match answer {
            RawAnswer::Bytes(bytes) => Ok(bytes),
            RawAnswer::Failed { failure, in_size_query } => {
                Err(Failure { in_size_query, ..failure })
            }
        }
    }
}
