//! The public types that say what is wrong with a machine's OpenCL.
//!
//! [`FailedDriver`] describes one driver that does not work. [`Problem`] is an error or a warning
//! with advice, ready to show to a user. Both borrow from an [`Inventory`](crate::Inventory).

use std::fmt;

use clprobe_model::report::{Driver, DriverState, FaultKind};

/// A registered driver that does not work as it should.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FailedDriver<'a> {
    /// The driver's shared library, as the registration names it.
    pub library: &'a str,
    /// The driver's registration: the `.icd` file, registry key or environment variable that tells
    /// the loader about the driver.
    pub source: &'a str,
    /// How the driver failed.
    pub failure: DriverFailure<'a>,
}

/// How a driver failed. It displays as a phrase that can follow the driver's name, such as "hung in
/// clGetPlatformIDs".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DriverFailure<'a> {
    /// The driver's library could not be loaded. The string is the reason.
    NotLoaded(&'a str),
    /// The driver ended the worker process. The string names the call in progress.
    Crashed(&'a str),
    /// The driver did not return before the timeout. The string names the call in progress.
    TimedOut(&'a str),
    /// The driver works when it is loaded alone, but not when the loader loads it.
    Conflict,
}

/// An error or a warning, as `clprobe` prints it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// A stable name, such as `loader-missing`, which `clprobe explain` knows.
    pub id: &'a str,
    /// What was seen. It may quote a driver.
    pub message: &'a str,
    /// What the user can do about the problem.
    pub fix: &'a str,
}

impl<'a> FailedDriver<'a> {
    /// Returns `None` if the driver has not failed.
    pub(crate) fn of(driver: &'a Driver) -> Option<Self> {
        let failure = match driver.state() {
            DriverState::NotLoaded(reason) => DriverFailure::NotLoaded(reason),
            DriverState::Faulted(fault) => match fault.kind {
                FaultKind::Crashed => DriverFailure::Crashed(&fault.call),
                FaultKind::TimedOut => DriverFailure::TimedOut(&fault.call),
            },
            _ => driver.conflict.as_ref().map(|_| DriverFailure::Conflict)?,
        };
        Some(Self { library: &driver.library, source: &driver.source, failure })
    }
}

impl fmt::Display for DriverFailure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotLoaded(reason) => write!(f, "could not be loaded: {reason}"),
            Self::Crashed(call) => write!(f, "crashed in {call}"),
            Self::TimedOut(call) => write!(f, "hung in {call}"),
            Self::Conflict => f.write_str("works alone, and not under the loader"),
        }
    }
}
