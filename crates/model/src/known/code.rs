//! The type of the stable names that a finding has: its id and its cause.
//!
//! A *finding* is one diagnosis in a report. Its id, such as `driver-crashed`, says what went
//! wrong. Its cause, such as `gpu-too-new`, says why. The tables are in [`ids`](super::ids) and
//! [`causes`](super::causes).

/// One id or one cause. An id that has only one possible cause also serves as that cause.
///
/// `clprobe explain` and the manual's tables are generated from these.
#[derive(PartialEq)]
pub struct Code {
    /// The name in the JSON. Scripts depend on it, so it must never change.
    pub name: &'static str,
    pub link: Link,
    /// The heading under which the manual lists an id. `None` for a cause.
    pub topic: Option<Topic>,
    /// For a cause, the id to report when the cause does nothing but hide a device.
    pub reported_as: Option<&'static Code>,
    /// What the id or the cause means.
    pub help: &'static str,
    /// The general fix. A finding may replace it with a fix for the particular machine.
    pub fix: &'static str,
}

impl Code {
    /// Whether a finding can have this code as its id. Any code can be a finding's cause.
    pub fn is_finding_id(&self) -> bool {
        self.topic.is_some()
    }
}

/// The chain of things that must all work for a GPU to compute, in order from the hardware up.
///
/// Findings are ranked in this order, because the first broken link is the one to fix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// The GPU is present and running on the PCI bus.
    Bus,
    /// The operating system has a suitable driver for the GPU.
    KernelDriver,
    /// The process can open the GPU's file in `/dev`.
    Node,
    /// The process's resource limits are high enough. This comes early, because a process that is
    /// short of memory can fail at any later link, and in misleading ways.
    Limits,
    /// The libraries and files that OpenCL needs are installed, and fit each other.
    Library,
    /// The OpenCL driver is registered where the loader looks.
    Registration,
    /// The OpenCL driver loads.
    Loading,
    /// The driver offers a platform, and nothing in the environment hides its devices.
    Platform,
    /// The platform lists a device for the GPU.
    Device,
    /// The device's compiler builds a kernel.
    Build,
    /// The kernel runs correctly.
    Run,
    /// Not a link of the chain. The finding does not cost the machine a device.
    Aside,
}

/// The headings under which the manual lists the ids, in the manual's order.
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
