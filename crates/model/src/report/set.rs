//! A list of names, such as a device's extensions.

use super::Value;
use crate::catalog::types::NameVersion;
use crate::catalog::{CType, Version};

/// A list of names that anyone may add to, such as extensions. In some lists each name has a version.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Set<'a>(pub(super) &'a [Value]);

impl<'a> Set<'a> {
    /// The names, in the driver's order.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(Value::name)
    }

    /// Whether this is one of the names.
    pub fn has(self, name: &str) -> bool {
        self.names().any(|listed| listed == name)
    }

    /// The names with their versions. A list without versions gives nothing.
    pub fn with_versions(self) -> impl Iterator<Item = NameVersion> {
        self.0.iter().filter_map(NameVersion::from_value)
    }

    /// The version that the list gives for this name.
    pub fn version_of(self, name: &str) -> Option<Version> {
        let entry = self.0.iter().find(|entry| entry.name() == Some(name))?;
        entry.field("version")?.as_version()
    }
}
