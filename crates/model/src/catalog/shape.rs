//! Converts a stored [`Value`] to the Rust type that its parameter's row names.
//!
//! A report stores every answer as a dynamically typed [`Value`]. A parameter's *shape* is a type
//! that implements [`Shape`], and says which Rust type to read that value as. There are two kinds.
//!
//! - Most rows name one of the marker types here, such as [`Number`]. A marker fits several C types
//!   (a number may have any width), so the row gives its C type separately.
//! - The other rows name one of the [`types`](super::types), or a list of one. Those implement
//!   [`CType`], which determines the C type.

pub(super) use super::types::*;
use super::{Element, Type, Width};
use crate::report::{DeviceId, Value};
use crate::{catalog, report};

/// Gives a parameter's value its Rust type.
///
/// | Shape | Type |
/// |---|---|
/// | `Bool` | `bool` |
/// | `Number`, `Numbers` | `u64`, `Vec<u64>` |
/// | `Text` | `&str` |
/// | `Version`, `Set` | [`Version`](catalog::Version), [`Set`](report::Set) |
/// | Any other, such as `FpConfig` or `Vec<SemaphoreType>` | That type itself |
///
/// A handle is given as its platform's index or its device's [`DeviceId`], or as `None` if it is
/// null.
pub trait Shape {
    /// The type.
    type Value<'a>;
    #[doc(hidden)]
    fn read(value: &Value) -> Option<Self::Value<'_>>;
}

/// A Rust type that stands for exactly one C type.
pub trait CType: Sized {
    /// The description of the C type.
    const ELEMENT: Element;
    /// Returns `None` if `value` is not of this type.
    fn from_value(value: &Value) -> Option<Self>;
}

/// Something that an answer of shape `S` can contain: a name in a list, or bits in a bitfield.
pub trait Member<S>: Copy + std::fmt::Display {
    fn is_in(self, value: &Value) -> bool;
}

impl Member<Set> for &str {
    fn is_in(self, list: &Value) -> bool {
        list.names().has(self)
    }
}

impl<T: CType> Shape for T {
    type Value<'a> = T;

    fn read(value: &Value) -> Option<T> {
        T::from_value(value)
    }
}

impl<T: CType> Shape for Vec<T> {
    type Value<'a> = Vec<T>;

    /// Leaves out any item that cannot be converted. A report from a later release may hold a name
    /// that this release has no number for.
    fn read(value: &Value) -> Option<Vec<T>> {
        Some(value.items().iter().filter_map(T::from_value).collect())
    }
}

/// Declares the marker shapes. Each line has the form
/// `Marker fits C types => Rust type, conversion function;`.
macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident fits $types:pat => $ty:ty, $read:expr;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl $name {
            pub(super) const fn fits(ty: Type) -> bool {
                matches!(ty, $types)
            }
        }

        impl Shape for $name {
            type Value<'a> = $ty;

            fn read(value: &Value) -> Option<Self::Value<'_>> {
                $read(value)
            }
        }
    )*};
}

markers! {
    Bool fits Type::One(Element::Bool) => bool, Value::as_bool;
    Number fits Type::One(Element::Unsigned(_)) => u64, Value::as_number;
    Numbers fits Type::List(Element::Unsigned(_)) => Vec<u64>, numbers;
    Version fits Type::One(Element::Version) => catalog::Version, Value::as_version;
    /// A string or an identifier.
    Text fits Type::Text | Type::One(Element::Uuid | Element::Luid) => &'a str, Value::as_str;
    /// Names that anyone may add to, such as those of extensions.
    Set fits Type::Words(_) | Type::Strings | Type::List(Element::Struct(_)) => report::Set<'a>, names;
}

fn numbers(value: &Value) -> Option<Vec<u64>> {
    value.items().iter().map(Value::as_number).collect()
}

fn names(value: &Value) -> Option<report::Set<'_>> {
    Some(value.names())
}

pub(super) type Int = i32;
pub(super) type PlatformHandle = Option<usize>;
pub(super) type DeviceHandle = Option<DeviceId>;

/// Implements [`CType`] for simple types. Each line gives the Rust type, its [`Element`], and the
/// match arms that convert a [`Value`].
macro_rules! c_types {
    ($($ty:ty = $element:expr, $($pattern:pat => $read:expr),+;)*) => {$(
        impl CType for $ty {
            const ELEMENT: Element = $element;

            fn from_value(value: &Value) -> Option<Self> {
                match value {
                    $($pattern => $read,)+
                    _ => None,
                }
            }
        }
    )*};
}

c_types! {
    bool = Element::Bool, Value::Bool(value) => Some(*value);
    u8 = Element::Byte, Value::Number(number) => (*number).try_into().ok();
    u32 = Element::Unsigned(Width::U32), Value::Number(number) => (*number).try_into().ok();
    Int = Element::Signed, Value::Number(number) => (*number).try_into().ok();
    String = Element::Name, Value::Text(text) => Some(text.clone());
    catalog::Version = Element::Version, Value::Version(version) => Some(*version);
    PlatformHandle = Element::PlatformHandle, Value::Platform(index) => Some(Some(*index)), Value::Null => Some(None);
    DeviceHandle = Element::DeviceHandle, Value::Device(id) => Some(Some(*id)), Value::Null => Some(None);
}
