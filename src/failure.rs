//! What is wrong with a machine's OpenCL.

use std::fmt;

use clprobe_model::report::{Driver, DriverState, FaultKind};

/// A registered driver that does not work as it should.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FailedDriver<'a> {
    /// The library, as its registration names it.
    pub library: &'a str,
    /// The `.icd` file, registry key or variable that registers it.
    pub source: &'a str,
    /// How it failed.
    pub failure: DriverFailure<'a>,
}

/// How a driver failed. As text it reads on from the driver's name: "hung in clGetPlatformIDs".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DriverFailure<'a> {
    /// It could not be loaded, for this reason.
    NotLoaded(&'a str),
    /// It ended its process in this call.
    Crashed(&'a str),
    /// It did not return from this call in time.
    TimedOut(&'a str),
    /// It works alone, and not under the loader.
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
    /// What to do about it.
    pub fix: &'a str,
}

impl<'a> FailedDriver<'a> {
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
