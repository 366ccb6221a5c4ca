//! Which queries to make. Each view brings its own plan, and pays only for what it shows.

use serde::{Deserialize, Serialize};

use crate::catalog::params::*;
use crate::catalog::{Param, Scope};
use crate::report::{Answer, Answers, DeviceId, PciAddress};

/// An object that answers queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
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

    pub fn platform(self) -> usize {
        match self {
            Self::Platform(platform) => platform,
            Self::Device(id) | Self::Offline(id) => id.platform,
        }
    }
}

/// Chooses queries in rounds, since which ones apply depends on earlier answers.
pub trait Plan: Sync {
    /// What to ask, given the object's answers so far and its platform's. It is called again
    /// until it names nothing that is still unanswered.
    fn wanted(&self, target: Target, answers: &Answers, platform: &Answers) -> Vec<&'static Param>;

    /// Drops the errors of queries that were made only on the chance of an answer.
    fn drop_expected_errors(&self, _answers: &mut Answers) {}
}

/// Whether to ask for more than an object advertises, as `-a` and `-A` do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Breadth {
    #[default]
    Advertised,
    KeepAnswers,
    KeepErrors,
}

/// Every parameter that applies.
pub struct Inventory(pub Breadth);

/// Only enough to list the devices, and to recognise a platform.
pub struct NamesOnly;

/// Enough to tell which device is which, when another process lists them.
pub struct Recognition;

/// What recognises a platform in another process, where it may have another index.
pub const PLATFORM_IDENTITY: [&Param; 3] =
    [PLATFORM_NAME.param, PLATFORM_VENDOR.param, PLATFORM_VERSION.param];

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

impl Plan for Recognition {
    fn wanted(&self, target: Target, answers: &Answers, platform: &Answers) -> Vec<&'static Param> {
        let telling = [VENDOR_ID.param, COMPILER_AVAILABLE.param, BOARD_NAME_AMD.param, UUID.param];
        if target.scope() == Scope::Platform {
            return PLATFORM_IDENTITY.into();
        }
        let mut wanted = Inventory(Breadth::Advertised).wanted(target, answers, platform);
        let needed = [&DEVICE_IDENTITY[..], &telling, &PciAddress::QUERIES];
        wanted.retain(|param| needed.iter().any(|list| list.contains(param)));
        wanted
    }
}

impl Plan for Inventory {
    fn wanted(&self, target: Target, answers: &Answers, _: &Answers) -> Vec<&'static Param> {
        // Names and versions come first, so that they survive whatever a later query does.
        let identity = match target.scope() {
            Scope::Platform => [&PLATFORM_IDENTITY[..], &[PLATFORM_EXTENSIONS.param]].concat(),
            Scope::Device => DEVICE_IDENTITY.into(),
        };
        if !identity.iter().all(|param| answers.contains(param)) {
            return identity;
        }
        // If the version or the extensions are unknown, nothing would seem to apply.
        let cannot_tell = answers.opencl_version().is_none() || answers.extensions().is_none();
        let ask_everything = cannot_tell || self.0 != Breadth::Advertised;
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
                answers.applies(param) != Some(true) || (param.optional && failure.is_refusal())
            }
            _ => false,
        };
        let expected: Vec<_> = answers.scope().params().filter(is_expected).collect();
        answers.retain(|answer| !expected.contains(&answer.param));
    }
}
