//! Decides which queries to send to each platform and device.
//!
//! A *query* asks a driver for one parameter, such as a device's name. Which parameters exist
//! depends on the object's OpenCL version and extensions, and those are themselves answers to
//! queries. So the probe asks in rounds, and a [`Plan`] chooses each round's queries. Each kind of
//! output has its own plan, so that it makes only the queries that it needs.

use serde::{Deserialize, Serialize};

use crate::catalog::params::*;
use crate::catalog::{Param, Scope};
use crate::report::{Answer, Answers, DeviceId, PciAddress};

/// An object that can be queried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// The platform with this index.
    Platform(usize),
    Device(DeviceId),
    /// A GPU model that AMD's driver can compile for, though the machine does not have one.
    Offline(DeviceId),
}

impl Target {
    pub fn scope(self) -> Scope {
        match self {
            Self::Platform(_) => Scope::Platform,
            Self::Device(_) | Self::Offline(_) => Scope::Device,
        }
    }

    /// The index of the platform that the object is, or belongs to.
    pub fn platform(self) -> usize {
        match self {
            Self::Platform(platform) => platform,
            Self::Device(id) | Self::Offline(id) => id.platform,
        }
    }
}

/// Chooses queries in rounds, since which queries apply depends on earlier answers.
pub trait Plan: Sync {
    /// Returns the parameters to ask `target` for. `answers` holds the target's answers so far, and
    /// `platform` holds its platform's.
    ///
    /// The probe calls this again after each round, until it names nothing that is still
    /// unanswered.
    fn wanted(&self, target: Target, answers: &Answers, platform: &Answers) -> Vec<&'static Param>;

    /// Removes the errors of speculative queries, which the driver was not obliged to answer.
    fn drop_expected_errors(&self, _answers: &mut Answers) {}
}

/// Whether to ask for parameters that an object's version and extensions do not include.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Breadth {
    /// Ask only for the parameters that the version and the extensions include.
    #[default]
    Advertised,
    /// Ask for everything, and drop the errors of the extra queries. This is clinfo's `-a`.
    KeepAnswers,
    /// Ask for everything, and keep the errors too. This is clinfo's `-A`.
    KeepErrors,
}

/// The plan that asks for every parameter that applies.
pub struct Inventory(pub Breadth);

/// The plan that asks only for enough to list the devices, and to recognise a platform.
pub struct NamesOnly;

/// The plan that asks for enough to match each device with the same device in another process.
pub struct IdentityOnly;

/// The parameters by which a platform is recognised in another process, where it may have a
/// different index.
pub const PLATFORM_IDENTITY: [&Param; 3] =
    [PLATFORM_NAME.param, PLATFORM_VENDOR.param, PLATFORM_VERSION.param];

/// The parameters that [`Inventory`] asks a device for in its first round.
const DEVICE_IDENTITY: [&Param; 6] =
    [NAME.param, VENDOR.param, VERSION.param, EXTENSIONS.param, TYPE.param, DRIVER_VERSION.param];

impl Plan for NamesOnly {
    fn wanted(&self, target: Target, _: &Answers, _: &Answers) -> Vec<&'static Param> {
        match target.scope() {
            Scope::Platform => PLATFORM_IDENTITY.into(),
            Scope::Device => vec![NAME.param],
        }
    }
}

impl Plan for IdentityOnly {
    fn wanted(&self, target: Target, answers: &Answers, platform: &Answers) -> Vec<&'static Param> {
        let distinguishing =
            [VENDOR_ID.param, COMPILER_AVAILABLE.param, BOARD_NAME_AMD.param, UUID.param];
        if target.scope() == Scope::Platform {
            return PLATFORM_IDENTITY.into();
        }
        let mut wanted = Inventory(Breadth::Advertised).wanted(target, answers, platform);
        let needed = [&DEVICE_IDENTITY[..], &distinguishing, &PciAddress::QUERIES];
        wanted.retain(|param| needed.iter().any(|list| list.contains(param)));
        wanted
    }
}

impl Plan for Inventory {
    fn wanted(&self, target: Target, answers: &Answers, _: &Answers) -> Vec<&'static Param> {
        // Names and versions come first, so that they are recorded even if a later query crashes
        // the driver.
        let identity = match target.scope() {
            Scope::Platform => [&PLATFORM_IDENTITY[..], &[PLATFORM_EXTENSIONS.param]].concat(),
            Scope::Device => DEVICE_IDENTITY.into(),
        };
        if !identity.iter().all(|param| answers.contains(param)) {
            return identity;
        }
        // Without the version or the extensions, almost no parameter would seem to apply.
        let applicability_is_unknown =
            answers.opencl_version().is_none() || answers.extensions().is_none();
        let ask_everything = applicability_is_unknown || self.0 != Breadth::Advertised;
        let unasked = target.scope().params().filter(|param| !answers.contains(param));
        unasked
            .filter(|param| param.valid_if.is_none_or(|flag| answers.is_true(flag)))
            .filter(|param| ask_everything || answers.applies(param) == Some(true))
            .collect()
    }

    fn drop_expected_errors(&self, answers: &mut Answers) {
        if self.0 == Breadth::KeepErrors {
            return;
        }
        let is_expected = |param: &&Param| match answers.answer(param) {
            Some(Answer { result: Err(failure), .. }) if !failure.is_fault() => {
                answers.applies(param) != Some(true) || (param.optional && failure.is_error_code())
            }
            _ => false,
        };
        let expected: Vec<_> = answers.scope().params().filter(is_expected).collect();
        answers.retain(|answer| !expected.contains(&answer.param));
    }
}
