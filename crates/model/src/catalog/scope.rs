//! Lists the parameters of a platform or a device, and finds parameters by name.
//!
//! Platforms and devices have separate sets of parameters, and some keys, such as `name`, are in
//! both. So every lookup starts from a [`Scope`]. This file also decides which parameters a
//! `--prop` pattern selects.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::{Param, Subject, params};
use crate::text::normalise_name;

/// The kind of object that a query is sent to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Platform,
    Device,
}

impl Scope {
    pub const ALL: [Self; 2] = [Self::Platform, Self::Device];

    pub fn name(self) -> &'static str {
        match self {
            Self::Platform => "platform",
            Self::Device => "device",
        }
    }

    /// The parameter that holds an object's OpenCL version, in a string such as `OpenCL 3.0 CUDA`.
    pub fn version(self) -> &'static Param {
        match self {
            Self::Platform => params::PLATFORM_VERSION.param,
            Self::Device => params::VERSION.param,
        }
    }

    /// The parameter that lists an object's extensions.
    pub fn extensions(self) -> &'static Param {
        match self {
            Self::Platform => params::PLATFORM_EXTENSIONS.param,
            Self::Device => params::EXTENSIONS.param,
        }
    }

    /// The parameters, grouped under their headings.
    pub fn subjects(self) -> &'static [Subject] {
        match self {
            Self::Platform => params::PLATFORM_SUBJECTS,
            Self::Device => params::DEVICE_SUBJECTS,
        }
    }

    /// Every parameter, in the order in which they are shown.
    pub fn params(self) -> impl Iterator<Item = &'static Param> {
        self.subjects().iter().flat_map(|subject| subject.params).copied()
    }

    /// Finds a parameter by its exact JSON key.
    pub fn by_key(self, key: &str) -> Option<&'static Param> {
        static BY_KEY: LazyLock<[BTreeMap<&str, &Param>; 2]> = LazyLock::new(|| {
            Scope::ALL.map(|scope| scope.params().map(|param| (param.key, param)).collect())
        });
        BY_KEY[self as usize].get(key).copied()
    }

    pub fn by_code(self, code: u32) -> Option<&'static Param> {
        self.params().find(|param| param.code == code)
    }

    /// Finds a parameter by its key or any of its C names, ignoring case.
    pub(crate) fn by_any_name(self, name: &str) -> Option<&'static Param> {
        self.params().find(|param| param.names().any(|known| known.eq_ignore_ascii_case(name)))
    }
}

/// The words that the short views use for a parameter and that are not in its label, so that
/// `--prop` accepts them too. Each row is `(word, parameter's key)`.
const SHORT_LABELS: [(&str, &str); 6] = [
    ("kind", "type"),
    ("spir_v", "il_version"),
    ("spirv", "il_version"),
    ("fp64", "double_fp_config"),
    ("fp16", "half_fp_config"),
    ("images", "image_support"),
];

impl Param {
    /// Whether `--prop` with this pattern selects the parameter.
    pub fn matches(&self, pattern: &str) -> bool {
        self.any_name_contains(pattern) || self.is_labelled(pattern)
    }

    /// Whether the key or one of the C names contains `pattern`. Case is ignored, and `-` matches
    /// `_`.
    pub fn any_name_contains(&self, pattern: &str) -> bool {
        let pattern = pattern.to_ascii_lowercase().replace('-', "_");
        self.names().any(|name| name.to_ascii_lowercase().contains(&pattern))
    }

    /// Whether `pattern` is the parameter's label on the screen, or consists of words from the
    /// label.
    ///
    /// Single words of the label count only if the pattern is in no parameter's name. Otherwise a
    /// script that passes `mem` would get more parameters whenever a label was reworded.
    pub fn is_labelled(&self, pattern: &str) -> bool {
        let (label, folded) = (normalise_name(self.label), normalise_name(pattern));
        if label == folded || SHORT_LABELS.contains(&(&folded, self.key)) {
            return true;
        }
        let mut all_params = Scope::ALL.into_iter().flat_map(Scope::params);
        folded.split('_').all(|word| label.contains(word))
            && !all_params.any(|param| param.any_name_contains(pattern))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_and_names_are_unique() {
        for scope in Scope::ALL {
            for param in scope.params() {
                assert_eq!(scope.by_code(param.code), Some(param));
                for name in param.names() {
                    assert_eq!(scope.by_any_name(name), Some(param));
                }
            }
        }
    }

    #[test]
    fn every_parameter_has_help_and_a_unique_label() {
        for scope in Scope::ALL {
            let mut labels = std::collections::HashSet::new();
            for param in scope.params() {
                assert!(labels.insert(param.label), "{}", param.label);
                assert!(param.help.ends_with('.'), "{}", param.key);
            }
        }
    }
}
