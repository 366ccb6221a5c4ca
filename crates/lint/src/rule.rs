//! The form of a rule.

use clprobe_model::report::{Answers, Device, Platform};
use serde::Serialize;

use super::checker::Checker;
use super::claims;

pub const PLATFORM_QUERIES: &str = "OpenCL API specification, section 4.1, Querying Platform Info";
pub const DEVICE_QUERIES: &str = "OpenCL API specification, section 4.2, Querying Devices";
pub const ALL_QUERIES: &str =
    "OpenCL API specification, sections 4.1 and 4.2, the tables of queries";

/// One demand of the specification or of the conformance suite.
#[derive(Serialize)]
pub struct Rule {
    /// Stable, since people pass it to `--ignore`.
    pub name: &'static str,
    pub explanation: String,
    /// Where the demand is made.
    pub reference: &'static str,
    #[serde(skip)]
    check: Check,
}

type DeviceCheck = dyn Fn(&Device, &mut Checker) -> Option<()>;

pub enum Check {
    /// For platforms and devices alike.
    Answers(fn(&Answers, &mut Checker) -> Option<()>),
    Platform(fn(&Platform, &mut Checker) -> Option<()>),
    Device(fn(&Device, &mut Checker) -> Option<()>),
    /// Not for custom devices, which are exempt from the minimum capabilities.
    Capability(fn(&Device, &mut Checker) -> Option<()>),
    /// The same, for a row of a table.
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

    pub fn check_platform(&self, platform: &Platform, checker: &mut Checker) -> Option<()> {
        match &self.check {
            Check::Answers(check) => check(&platform.answers, checker),
            Check::Platform(check) => check(platform, checker),
            _ => None,
        }
    }

    pub fn check_device(&self, device: &Device, checker: &mut Checker) -> Option<()> {
        match &self.check {
            Check::Answers(check) => check(&device.answers, checker),
            Check::Device(check) => check(device, checker),
            Check::Capability(check) if !claims::is_custom(device)? => check(device, checker),
            Check::Row(check) if !claims::is_custom(device)? => check(device, checker),
            _ => None,
        }
    }
}
