//! The capabilities of SPIR-V, which is a binary format for precompiled kernels.
//!
//! A device can list the capabilities that it accepts. The `spirv` crate has their names, so they
//! are not declared with the macros that the other types use.

use std::fmt;

pub use spirv::Capability as KnownCapability;

use crate::catalog::{CType, Element, Member};
use crate::report::Value;

/// A part of SPIR-V that a precompiled kernel may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpirvCapability {
    /// A capability that this release knows by name.
    Known(KnownCapability),
    /// Any other capability, by its number.
    Unknown(u32),
}

impl From<u32> for SpirvCapability {
    fn from(number: u32) -> Self {
        KnownCapability::from_u32(number).map_or(Self::Unknown(number), Self::Known)
    }
}

impl fmt::Display for SpirvCapability {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Known(capability) => write!(f, "{capability:?}"),
            Self::Unknown(number) => write!(f, "{number:#x}"),
        }
    }
}

impl CType for SpirvCapability {
    const ELEMENT: Element = Element::SpirvCapability;

    fn from_value(value: &Value) -> Option<Self> {
        let name = value.as_str()?;
        match name.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok().map(Self::from),
            None => name.parse().ok().map(Self::Known),
        }
    }
}

impl Member<Vec<Self>> for SpirvCapability {
    fn is_in(self, list: &Value) -> bool {
        list.items().iter().any(|item| Self::from_value(item) == Some(self))
    }
}
