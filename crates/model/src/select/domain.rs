//! Classifies each [`Key`] by the values that it can have.
//!
//! The parser of conditions uses the [`Domain`] to decide which operators make sense for a key, and
//! how to parse the value. For example, `<` is valid for a version but not for a name.

use super::key::Key;
use crate::catalog::{Element, Names, Param, Type};
use crate::report::{Kind, Maker, Via, json_name};

/// The set of values that a key can have. For a list, this is the domain of its items.
pub enum Domain {
    YesOrNo,
    /// An integer. The parameter, if the key is one, supplies the unit.
    Number(Option<&'static Param>),
    Version,
    /// Text that contains a version, such as `OpenCL 3.0 CUDA`, or a name that is paired with a
    /// version.
    TextWithVersion,
    /// The members of a bitfield or an enum.
    Members(Names),
    /// One of a fixed list of words.
    Choice(Vec<String>),
    SpirvCapability,
    PciAddress,
    DeviceId,
    /// A UUID or a LUID, with this many hexadecimal digits.
    Identifier(usize),
    Text,
}

impl Domain {
    pub fn of(key: Key) -> Self {
        if key.is_boolean() {
            return Self::YesOrNo;
        }
        match key {
            Key::Param(_, param) => Self::of_param(param),
            Key::Derived("id" | "same_as") => Self::DeviceId,
            Key::Derived("kind") => Self::Choice(Kind::ALL.map(json_name).into()),
            Key::Derived("maker") => Self::Choice(Maker::all().map(json_name).collect()),
            Key::Derived("opencl_version") => Self::Version,
            Key::Derived("pci_address") => Self::PciAddress,
            Key::Derived("platform.index") => Self::Number(None),
            Key::Derived("platform.via") => {
                Self::Choice([Via::Loader, Via::Direct].map(json_name).into())
            }
            Key::Host(host) if host.json_type == "integer" => Self::Number(None),
            Key::Host(host) if !host.choices.is_empty() => Self::Choice(host.choices.clone()),
            Key::Host(host) if host.name.ends_with("pci_address") => Self::PciAddress,
            Key::Host(host) => {
                let versioned = ["version", "kernel", "release", "os_name", "environment"];
                if host.name.split('.').any(|part| versioned.contains(&part)) {
                    Self::TextWithVersion
                } else {
                    Self::Text
                }
            }
            _ => Self::Text,
        }
    }

    fn of_param(param: &'static Param) -> Self {
        match param.ty.element() {
            Some(Element::Unsigned(_) | Element::Signed | Element::PlatformHandle) => {
                Self::Number(Some(param))
            }
            Some(Element::Version) => Self::Version,
            Some(Element::Flags(names) | Element::Enum(names, _)) => Self::Members(names),
            Some(Element::SpirvCapability) => Self::SpirvCapability,
            Some(Element::DeviceHandle) => Self::DeviceId,
            Some(element @ (Element::Uuid | Element::Luid)) => Self::Identifier(2 * element.size()),
            Some(Element::Struct(layout))
                if layout.fields.iter().any(|field| field.0 == "version") =>
            {
                Self::TextWithVersion
            }
            _ => {
                let has_version =
                    param.key.contains("version") && !matches!(param.ty, Type::Strings);
                if has_version { Self::TextWithVersion } else { Self::Text }
            }
        }
    }

    /// Whether `<` and `>` make sense for these values.
    pub(crate) fn is_ordered(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Version | Self::TextWithVersion)
    }

    /// The only words that are valid values. Returns an empty list if the values are not such a
    /// fixed set.
    pub fn choices(&self) -> Vec<&str> {
        match self {
            Self::YesOrNo => vec!["true", "false"],
            Self::Members(names) => names.0.iter().map(|member| member.1).collect(),
            Self::Choice(choices) => choices.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }
}
