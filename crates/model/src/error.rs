//! The library's errors.

use std::io;

/// A failure on our side. A driver's failure is no error, but part of the inventory.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program cannot be its own worker, and named no other.
    #[error(
        "no worker can be started: call `clprobe::run_worker_if_requested()` first in `main`, or \
         name an installed clprobe with `Probe::worker`"
    )]
    NoWorker,
    /// The system would not start a worker, or it ended before it had loaded any driver.
    #[error("cannot start a process to load drivers in")]
    WorkerStart(#[source] io::Error),
    /// The worker is of another version of clprobe.
    #[error("the worker is clprobe {0}, and this is clprobe {ours}", ours = env!("CARGO_PKG_VERSION"))]
    WorkerVersion(String),
    /// The JSON is of a later format than this version reads.
    #[error("it has schema_version {0}, and only a later clprobe will open it")]
    LaterSchema(u64),
    /// The JSON is damaged, or is no report.
    #[error("{0}")]
    InvalidReport(String),
    /// The text is no condition. The message says why, and may suggest one.
    #[error("{0}")]
    InvalidCondition(String),
    /// The inventory was opened from JSON, so its devices cannot be used.
    #[error("the inventory is a saved one, and its devices may not be on this machine")]
    SavedInventory,
    /// No variables make the device a program's first. The message says why.
    #[error("cannot make the device the first: {0}")]
    CannotBeFirst(String),
    /// The device is not usable.
    #[error("the device is not usable")]
    Unusable,
    /// This process's loader lists another device in its place, or none.
    #[error("this process does not get the same device as the worker did")]
    OtherDevice,
    /// clprobe itself has a bug.
    #[error("this is a bug in clprobe, and no driver's fault: {0}")]
    Bug(String),
}
