//! The dynamically typed value of an answer, and its form in JSON.
//!
//! [`decode`](crate::decode) makes a [`Value`] from a driver's bytes, and this file makes one from
//! a saved report. JSON alone does not say whether a string is a version, a name or plain text. So
//! reading a value back needs the parameter's [`Type`] from the catalogue.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::{DeviceId, Set};
use crate::catalog::{Element, Names, Type, Version};
use crate::text;

/// An answer of any type, for code that goes through all the answers of a platform or a device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A `cl_bool`.
    Bool(bool),
    /// An integer of any width.
    Number(i128),
    /// A `cl_version`.
    Version(Version),
    /// A string or an identifier.
    Text(String),
    /// The key of an enum value or of one bit. A bitfield is a list of these.
    Name(String),
    /// A platform's handle, by its index.
    Platform(usize),
    /// A device's handle.
    Device(DeviceId),
    /// A handle that refers to no platform or device.
    Null,
    /// An array.
    List(Vec<Value>),
    /// A struct, with each field under its key in the JSON.
    Struct(Vec<(String, Value)>),
    /// A struct's field that a later release added. It is kept so that it can be saved again.
    #[doc(hidden)]
    Unknown(Box<Json>),
}

impl Value {
    /// Builds a bitfield's value, which is the list of the names of the bits that are set.
    #[doc(hidden)]
    pub fn flags(names: Names, bits: u64) -> Self {
        let set = (0..u64::BITS).map(|bit| 1 << bit).filter(|mask| bits & mask != 0);
        Self::List(set.map(|mask| Self::Name(names.key(mask))).collect())
    }

    /// Builds a `Struct` from `(JSON key, value)` pairs.
    #[doc(hidden)]
    pub fn structure<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let fields = fields.into_iter().map(|(key, value)| (key.to_owned(), value));
        Self::Struct(fields.collect())
    }

    /// The value of a `Bool`.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => None,
        }
    }

    /// The value of a `Number` that is not negative.
    pub fn as_number(&self) -> Option<u64> {
        match self {
            Self::Number(number) => u64::try_from(*number).ok(),
            _ => None,
        }
    }

    /// The text of a `Text` or a `Name`.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Name(text) => Some(text),
            _ => None,
        }
    }

    /// The value of a `Version`.
    pub fn as_version(&self) -> Option<Version> {
        match self {
            Self::Version(version) => Some(*version),
            _ => None,
        }
    }

    /// A list's items, or any other value as the only item.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    /// Whether the value is false, zero, empty or `none`. Those are the answers that a driver gives
    /// about a feature that it lacks.
    #[doc(hidden)]
    pub fn is_nothing(&self) -> bool {
        match self {
            Self::Name(name) => name == "none",
            Self::Text(text) => text.is_empty(),
            _ => self.items().is_empty() || matches!(self, Self::Number(0) | Self::Bool(false)),
        }
    }

    /// The names in a list or a bitfield.
    #[doc(hidden)]
    pub fn names(&self) -> Set<'_> {
        Set(self.items())
    }

    /// The field of a `Struct` that has this key in the JSON.
    pub fn field(&self, key: &str) -> Option<&Value> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|field| field.0 == key).map(|field| &field.1)
    }

    /// The text of a string, or of a struct's `name` field.
    #[doc(hidden)]
    pub fn name(&self) -> Option<&str> {
        self.field("name").unwrap_or(self).as_str()
    }

    /// Converts a bitfield or an enum's value back to its number. Names that are not in `names` are
    /// ignored, unless they are hexadecimal numbers.
    #[doc(hidden)]
    pub fn bits(&self, names: Names) -> u64 {
        let keys = self.items().iter().filter_map(Self::as_str);
        keys.filter_map(|key| names.value(key)).fold(0, |all, bit| all | bit)
    }

    /// Reads `json` as a value of type `ty`. Returns `None` if it is not of that type.
    pub(crate) fn from_json(ty: Type, json: &Json) -> Option<Self> {
        match ty {
            Type::Text => text_from_json(json),
            Type::Words(_) | Type::Strings => list_from_json(json, text_from_json),
            Type::One(element) => element_from_json(element, json),
            Type::List(element) | Type::Properties(element) => {
                list_from_json(json, |item| element_from_json(element, item))
            }
        }
    }
}

fn text_from_json(json: &Json) -> Option<Value> {
    Some(Value::Text(json.as_str()?.into()))
}

fn name_from_json(json: &Json) -> Option<Value> {
    Some(Value::Name(json.as_str()?.into()))
}

fn list_from_json(json: &Json, item: impl Fn(&Json) -> Option<Value>) -> Option<Value> {
    json.as_array()?.iter().map(item).collect::<Option<_>>().map(Value::List)
}

fn element_from_json(element: Element, json: &Json) -> Option<Value> {
    match element {
        Element::Bool => json.as_bool().map(Value::Bool),
        Element::Unsigned(_) | Element::Byte => Some(Value::Number(json.as_u64()?.into())),
        Element::Signed => Some(Value::Number(json.as_i64()?.into())),
        Element::Version => Version::parse(json.as_str()?).map(Value::Version),
        Element::Flags(_) => list_from_json(json, name_from_json),
        Element::Enum(..) | Element::SpirvCapability => name_from_json(json),
        Element::Uuid | Element::Luid | Element::Name => text_from_json(json),
        Element::PlatformHandle | Element::DeviceHandle if json.is_null() => Some(Value::Null),
        Element::PlatformHandle => json.as_u64()?.try_into().ok().map(Value::Platform),
        Element::DeviceHandle => json.as_str()?.parse().ok().map(Value::Device),
        Element::Struct(layout) => {
            let fields = json.as_object()?.iter().map(|(key, json)| {
                let value = match layout.fields.iter().find(|field| field.0 == key) {
                    Some(&(_, _, element)) => element_from_json(element, json)?,
                    None => Value::Unknown(Box::new(json.clone())),
                };
                Some((key.clone(), value))
            });
            let mut fields: Vec<_> = fields.collect::<Option<_>>()?;
            // Restore the catalogue's order, since a tool such as `jq -S` may have sorted the
            // fields.
            fields.sort_by_key(|(key, _)| {
                layout.fields.iter().position(|field| field.0 == key).unwrap_or(usize::MAX)
            });
            Some(Value::Struct(fields))
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(value) => value.serialize(serializer),
            Self::Number(number) => number.serialize(serializer),
            Self::Version(version) => serializer.collect_str(version),
            Self::Text(text) | Self::Name(text) => text.serialize(serializer),
            Self::Platform(index) => index.serialize(serializer),
            Self::Device(id) => id.serialize(serializer),
            Self::Null => serializer.serialize_unit(),
            Self::List(items) => items.serialize(serializer),
            Self::Struct(fields) => serializer.collect_map(fields.iter().map(|(k, v)| (k, v))),
            Self::Unknown(json) => json.serialize(serializer),
        }
    }
}

/// Writes the exact value without a unit. A list's items are separated by commas, and a struct's
/// fields by colons.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Version(version) => version.fmt(f),
            Self::Text(text) | Self::Name(text) => text.fmt(f),
            Self::Platform(index) => index.fmt(f),
            Self::Device(id) => id.fmt(f),
            Self::Null => "null".fmt(f),
            Self::List(items) => text::join(items, ",").fmt(f),
            Self::Struct(fields) => text::join(fields.iter().map(|field| &field.1), ":").fmt(f),
            Self::Unknown(json) => json.fmt(f),
        }
    }
}
