//! A borrowed view of an answer that is a list of names, such as a device's extensions.
//!
//! OpenCL returns some of these lists as one string, and others as an array of structs that each
//! hold a name and a version. [`Set`] gives both forms the same interface.

use super::Value;
use crate::catalog::types::NameVersion;
use crate::catalog::{CType, Version};

/// An open-ended list of names, such as extensions. In some lists each name has a version.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Set<'a>(pub(super) &'a [Value]);

impl<'a> Set<'a> {
    /// The names, in the driver's order.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(Value::name)
    }

    /// Whether the list contains exactly this name.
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
