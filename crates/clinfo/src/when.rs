//! clinfo's conditions for printing a row, which are not always the specification's.

use clprobe_model::ability::Claim;
use clprobe_model::catalog::{Param, Scope, Version};
use clprobe_model::report::Answers;

#[derive(Clone, Copy)]
pub enum When {
    Always,
    Since(u32, u32),
    Before(u32, u32),
    PlatformSince(u32, u32),
    Extension(&'static str),
    /// Some extension's name contains this.
    Mentions(&'static str),
    /// The parameter is true, or anything but zero, empty or `none`.
    Set(&'static Param),
    Claims(Claim),
    All(&'static [When]),
    Any(&'static [When]),
}

/// A platform or a device, with the platform that it is or belongs to.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub answers: &'a Answers,
    pub platform: &'a Answers,
}

impl When {
    /// A fact that was never recorded, as in a filtered report, rules nothing out.
    pub fn holds(self, object: Object) -> bool {
        let answers = object.answers;
        let (version, extensions) = (answers.scope().version(), answers.scope().extensions());
        let unknown = |param| !answers.contains(param);
        let reaches = |answers: &Answers, major, minor| {
            answers.opencl_version().unwrap_or(Version::FIRST) >= Version::new(major, minor, 0)
        };
        match self {
            Self::Always => true,
            Self::Since(major, minor) => unknown(version) || reaches(answers, major, minor),
            Self::Before(major, minor) => !unknown(version) && !reaches(answers, major, minor),
            Self::PlatformSince(major, minor) => {
                !object.platform.contains(Scope::Platform.version())
                    || reaches(object.platform, major, minor)
            }
            Self::Extension(name) => unknown(extensions) || answers.has_extension(name),
            Self::Mentions(part) => {
                unknown(extensions)
                    || answers
                        .extensions()
                        .unwrap_or_default()
                        .names()
                        .any(|name| name.contains(part))
            }
            Self::Set(param) => {
                unknown(param) || answers.value(param).is_some_and(|it| !it.is_nothing())
            }
            Self::Claims(claim) => unknown(claim.param) || claim.is_made_by(answers) == Some(true),
            Self::All(all) => all.iter().all(|when| when.holds(object)),
            Self::Any(any) => any.iter().any(|when| when.holds(object)),
        }
    }

    /// The parameters, beyond the version and the extensions, that it depends on.
    pub fn needs(self) -> Vec<&'static Param> {
        match self {
            Self::Set(param) | Self::Claims(Claim { param, .. }) => vec![param],
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(|when| when.needs()).collect()
            }
            _ => Vec::new(),
        }
    }
}
