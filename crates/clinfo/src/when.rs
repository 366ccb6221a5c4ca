//! The conditions under which clinfo prints a row.
//!
//! Most parameters exist only from some version of OpenCL on, or only with an *extension*, which is
//! an optional feature that a platform or a device lists by name. The conditions here copy
//! clinfo's, which are not always the specification's.

use clprobe_model::ability::Claim;
use clprobe_model::catalog::{Param, Scope, Version};
use clprobe_model::report::Answers;

/// A condition on the answers of a platform or a device.
#[derive(Clone, Copy)]
pub enum When {
    Always,
    /// The object's OpenCL version is at least this major and minor version.
    Since(u32, u32),
    /// The object's OpenCL version is lower than this major and minor version.
    Before(u32, u32),
    /// The OpenCL version of the object's platform is at least this major and minor version.
    PlatformSince(u32, u32),
    /// The object has the extension with exactly this name.
    Extension(&'static str),
    /// The object has an extension whose name contains this text.
    Mentions(&'static str),
    /// The parameter's value is anything but false, zero, empty or `none`.
    Set(&'static Param),
    /// The object makes this claim, such as that its type is GPU.
    Claims(Claim),
    All(&'static [When]),
    Any(&'static [When]),
}

/// The platform or the device that a row is about.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    /// The object's own answers.
    pub answers: &'a Answers,
    /// The answers of the device's platform. For a platform, these are the same as `answers`.
    pub platform: &'a Answers,
}

impl When {
    /// Whether the condition is true of `object`.
    ///
    /// A report may lack the answer that a condition tests, for example because the report was
    /// filtered. The condition then holds, so that the rows which the report does have are still
    /// printed. `Before` is the exception, because it must stay the opposite of `Since`.
    pub fn holds(self, object: Object) -> bool {
        let answers = object.answers;
        let (version, extensions) = (answers.scope().version(), answers.scope().extensions());
        let is_missing = |param| !answers.contains(param);
        let is_at_least = |answers: &Answers, major, minor| {
            answers.opencl_version().unwrap_or(Version::FIRST) >= Version::new(major, minor, 0)
        };
        match self {
            Self::Always => true,
            Self::Since(major, minor) => is_missing(version) || is_at_least(answers, major, minor),
            Self::Before(major, minor) => {
                !is_missing(version) && !is_at_least(answers, major, minor)
            }
            Self::PlatformSince(major, minor) => {
                !object.platform.contains(Scope::Platform.version())
                    || is_at_least(object.platform, major, minor)
            }
            Self::Extension(name) => is_missing(extensions) || answers.has_extension(name),
            Self::Mentions(part) => {
                is_missing(extensions)
                    || answers
                        .extensions()
                        .unwrap_or_default()
                        .names()
                        .any(|name| name.contains(part))
            }
            Self::Set(param) => {
                is_missing(param) || answers.value(param).is_some_and(|value| !value.is_nothing())
            }
            Self::Claims(claim) => {
                is_missing(claim.param) || claim.is_made_by(answers) == Some(true)
            }
            Self::All(all) => all.iter().all(|when| when.holds(object)),
            Self::Any(any) => any.iter().any(|when| when.holds(object)),
        }
    }

    /// The parameters that the condition depends on, other than the versions and the extensions.
    pub fn required_params(self) -> Vec<&'static Param> {
        match self {
            Self::Set(param) | Self::Claims(Claim { param, .. }) => vec![param],
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(|when| when.required_params()).collect()
            }
            _ => Vec::new(),
        }
    }
}
