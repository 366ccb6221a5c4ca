//! clinfo's conditions for printing a row, which are not always the specification's.

use crate::catalog::Version;
use crate::report::{Answers, Value};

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
    Set(&'static str),
    Flag(&'static str, &'static str),
    All(&'static [When]),
    Any(&'static [When]),
}

/// A platform or a device, with the platform that it is or belongs to.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub own: &'a Answers,
    pub platform: &'a Answers,
}

impl When {
    /// A fact that was never recorded, as in a filtered report, rules nothing out.
    pub fn holds(self, object: Object) -> bool {
        let own = object.own;
        let unknown = |key| own.get(key).is_none();
        let reaches = |answers: &Answers, major, minor| {
            answers.opencl_version().unwrap_or(Version::FIRST) >= Version::new(major, minor, 0)
        };
        match self {
            Self::Always => true,
            Self::Since(major, minor) => unknown("version") || reaches(own, major, minor),
            Self::Before(major, minor) => !unknown("version") && !reaches(own, major, minor),
            Self::PlatformSince(major, minor) => {
                object.platform.get("version").is_none() || reaches(object.platform, major, minor)
            }
            Self::Extension(name) => unknown("extensions") || own.has("extensions", name),
            Self::Mentions(part) => {
                unknown("extensions")
                    || own
                        .items("extensions")
                        .iter()
                        .filter_map(Value::as_str)
                        .any(|name| name.contains(part))
            }
            Self::Set(key) => unknown(key) || own.value(key).is_some_and(is_set),
            Self::Flag(key, flag) => unknown(key) || own.has(key, flag),
            Self::All(all) => all.iter().all(|when| when.holds(object)),
            Self::Any(any) => any.iter().any(|when| when.holds(object)),
        }
    }

    /// The keys, beyond the version and the extensions, that it depends on.
    pub fn needs(self) -> Vec<&'static str> {
        match self {
            Self::Set(key) | Self::Flag(key, _) => vec![key],
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(|when| when.needs()).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn is_set(value: &Value) -> bool {
    !matches!(value, Value::Bool(false) | Value::Number(0))
        && value.as_str() != Some("none")
        && !value.items().is_empty()
}
