//! The error type that the `clprobe` library returns.
//!
//! Several variants mention a *worker*. That is a child process which loads the drivers, so that a
//! driver's crash cannot take the calling program with it.

use std::io;

/// Something that kept clprobe itself from doing what was asked.
///
/// A driver's failure is not an `Error`. It is recorded in the inventory.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program has not arranged to act as its own worker process, and has not named another
    /// executable to use as the worker.
    #[error(
        "no worker can be started: call `clprobe::run_worker_if_requested()` first in `main`, or \
         name an installed clprobe with `Probe::worker`"
    )]
    NoWorker,
    /// The operating system could not start a worker, or the worker exited before it had loaded any
    /// driver.
    #[error("cannot start a process to load drivers in")]
    WorkerStart(#[source] io::Error),
    /// The worker is a different version of clprobe. The string is the worker's version.
    #[error("the worker is clprobe {0}, and this is clprobe {ours}", ours = env!("CARGO_PKG_VERSION"))]
    WorkerVersion(String),
    /// The JSON has a newer format than this version can read. The number is its `schema_version`.
    #[error("it has schema_version {0}, and only a later clprobe will open it")]
    LaterSchema(u64),
    /// The JSON is damaged, or is not a clprobe report. The message says why.
    #[error("{0}")]
    InvalidReport(String),
    /// The text is not a valid condition. The message says why, and may suggest a correction.
    #[error("{0}")]
    InvalidCondition(String),
    /// The inventory was opened from JSON, so its devices cannot be used.
    #[error("the inventory is a saved one, and its devices may not be on this machine")]
    SavedInventory,
    /// No setting of environment variables makes this the first device that a program finds. The
    /// message says why.
    #[error("cannot make the device the first: {0}")]
    CannotBeFirst(String),
    /// The device is not usable.
    #[error("the device is not usable")]
    Unusable,
    /// In this process, the loader lists a different device at the position where the worker found
    /// this device, or no device at all.
    #[error("this process does not get the same device as the worker did")]
    OtherDevice,
    /// clprobe itself has a bug.
    #[error("this is a bug in clprobe, and no driver's fault: {0}")]
    Bug(String),
}
