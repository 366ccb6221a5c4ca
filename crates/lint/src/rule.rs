//! The [`Rule`] type, and the kinds of check that a rule can have.
//!
//! Each subject's module lists its rules in a `rules` function. A rule's check is run on every
//! platform or device that it applies to, and reports violations to a [`Checker`].

use clprobe_model::report::{Answers, Device, Platform};
use serde::Serialize;

use super::checker::Checker;
use super::claims;

pub const PLATFORM_QUERIES: &str = "OpenCL API specification, section 4.1, Querying Platform Info";
pub const DEVICE_QUERIES: &str = "OpenCL API specification, section 4.2, Querying Devices";
pub const ALL_QUERIES: &str =
    "OpenCL API specification, sections 4.1 and 4.2, the tables of queries";

/// One requirement of the OpenCL specification or of Khronos's conformance suite.
#[derive(Serialize)]
pub struct Rule {
    /// The rule's name. It must stay stable, since people pass it to `--ignore`.
    pub name: &'static str,
    /// The requirement, in words for the user.
    pub explanation: String,
    /// The part of the specification or the suite that makes the requirement.
    pub reference: &'static str,
    #[serde(skip)]
    check: Check,
}

type DeviceCheck = dyn Fn(&Device, &mut Checker) -> Option<()>;

/// A rule's check, by the kind of object that it applies to.
///
/// A check returns `None` if it stopped early because an answer is missing. Callers ignore the
/// result.
pub enum Check {
    /// Runs on the answers of every platform and every device.
    Answers(fn(&Answers, &mut Checker) -> Option<()>),
    Platform(fn(&Platform, &mut Checker) -> Option<()>),
    Device(fn(&Device, &mut Checker) -> Option<()>),
    /// Runs on every device but custom devices. Those run only built-in kernels, and are exempt
    /// from the minimum capabilities.
    NonCustomDevice(fn(&Device, &mut Checker) -> Option<()>),
    /// Like `NonCustomDevice`, for a closure that checks one row of a table.
    Row(Box<DeviceCheck>),
}

impl Rule {
    pub fn new(
        name: &'static str,
        reference: &'static str,
        check: Check,
        explanation: &str,
    ) -> Self {
        Self { name, explanation: explanation.into(), reference, check }
    }

    /// Runs the check on a platform, if it is a check for platforms.
    pub fn check_platform(&self, platform: &Platform, checker: &mut Checker) -> Option<()> {
        match &self.check {
            Check::Answers(check) => check(&platform.answers, checker),
            Check::Platform(check) => check(platform, checker),
            _ => None,
        }
    }

    /// Runs the check on a device, if it applies to that device.
    pub fn check_device(&self, device: &Device, checker: &mut Checker) -> Option<()> {
        match &self.check {
            Check::Answers(check) => check(&device.answers, checker),
            Check::Device(check) => check(device, checker),
            Check::NonCustomDevice(check) if !claims::is_custom(device)? => check(device, checker),
            Check::Row(check) if !claims::is_custom(device)? => check(device, checker),
            _ => None,
        }
    }
}
