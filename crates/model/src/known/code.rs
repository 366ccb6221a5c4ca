//! The stable names that a finding has: its id, and its cause.

/// `clprobe explain` and the manual's tables are made from these. An id that has only one cause is
/// its own cause.
#[derive(PartialEq)]
pub struct Code {
    /// Scripts depend on it, so it never changes.
    pub name: &'static str,
    pub link: Link,
    /// For an id, its heading in the manual.
    pub topic: Option<Topic>,
    /// The id of a finding in which this cause does nothing but hide a device.
    pub reported_as: Option<&'static Code>,
    pub help: &'static str,
    /// In general. A finding may have a fix for its own machine.
    pub fix: &'static str,
}

/// What must be sound for a GPU to compute, in order. The first broken link is the one to fix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Bus,
    KernelDriver,
    Node,
    /// A process that is short of memory fails at any later link, and in misleading ways.
    Limits,
    Library,
    Registration,
    Loading,
    Platform,
    Device,
    Build,
    Run,
    /// It costs the machine no device.
    Aside,
}

/// In the order of the manual.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    NothingInstalled,
    DriverNotLoaded,
    DriverMisbehaves,
    Environment,
    GpuOutOfReach,
    Application,
    NothingWrong,
}

impl Topic {
    pub fn heading(self) -> &'static str {
        match self {
            Self::NothingInstalled => "Nothing is installed",
            Self::DriverNotLoaded => "A driver is not loaded",
            Self::DriverMisbehaves => "A driver misbehaves",
            Self::Environment => "The environment hides a device",
            Self::GpuOutOfReach => "The GPU is out of reach",
            Self::Application => "One program fails or sees less",
            Self::NothingWrong => "Nothing is wrong",
        }
    }
}
