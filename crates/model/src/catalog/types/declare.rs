//! The macros that declare OpenCL's bitfields, enums and structs.
//!
//! Each declaration produces both a Rust type and a description of the C type, which is an
//! [`Element`](crate::catalog::Element). Code that handles every parameter alike uses the
//! description: the decoder, the JSON, the schema and the tables. Code that names one parameter
//! gets the Rust type. Both come from the same lines, so they cannot disagree.

/// Declares bitfields. Each bit is written as `CONSTANT = value, JSON key, C name;`.
macro_rules! flags {
    ($($(#[$doc:meta])* $name:ident { $($bit:ident = $value:literal, $key:literal, $c_name:literal;)* })*) => {
        use std::fmt;

        use crate::catalog::{CType, Element, Member, Names};
        use crate::report::Value;
        $(
            bitflags::bitflags! {
                $(#[$doc])*
                #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
                pub struct $name: u64 {
                    $(#[doc = concat!("`", $c_name, "`.")] const $bit = $value;)*
                }
            }

            impl $name {
                #[doc(hidden)]
                pub const NAMES: Names = Names(&[$(($value, $key, $c_name)),*]);
            }

            impl CType for $name {
                const ELEMENT: Element = Element::Flags(Self::NAMES);

                fn from_value(value: &Value) -> Option<Self> {
                    Some(Self::from_bits_retain(value.bits(Self::NAMES)))
                }
            }

            impl Member<Self> for $name {
                fn is_in(self, bitfield: &Value) -> bool {
                    Self::from_value(bitfield).is_some_and(|all| all.contains(self))
                }
            }

            impl fmt::Display for $name {
                fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                    crate::text::join(Value::flags(Self::NAMES, self.bits()).items(), ", ").fmt(f)
                }
            }
        )*
    };
}

/// Declares enums, each with its width. Each value is written as
/// `Variant = value, JSON key, C name;`.
macro_rules! enums {
    ($($(#[$doc:meta])* $name:ident: $width:ident { $($variant:ident = $value:literal, $key:literal, $c_name:literal;)* })*) => {
        use std::fmt;

        use crate::catalog::{CType, Element, Names, Width};
        use crate::report::Value;
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #[non_exhaustive]
            pub enum $name {
                $(#[doc = concat!("`", $c_name, "`.")] $variant,)*
                /// A value that this release has no name for.
                Unknown(u64),
            }

            impl $name {
                #[doc(hidden)]
                pub const NAMES: Names = Names(&[$(($value, $key, $c_name)),*]);

                /// The number that the driver gave.
                pub const fn number(self) -> u64 {
                    match self {
                        $(Self::$variant => $value,)*
                        Self::Unknown(number) => number,
                    }
                }
            }

            impl CType for $name {
                const ELEMENT: Element = Element::Enum(Self::NAMES, Width::$width);

                fn from_value(value: &Value) -> Option<Self> {
                    Some(match Self::NAMES.value(value.as_str()?)? {
                        $($value => Self::$variant,)*
                        other => Self::Unknown(other),
                    })
                }
            }

            impl fmt::Display for $name {
                fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                    Self::NAMES.key(self.number()).fmt(f)
                }
            }
        )*
    };
}

/// Declares structs, each with its size in C. Each field is written as
/// `name: Type = JSON key at byte offset;`.
macro_rules! structs {
    ($(
        $(#[$attribute:meta])* $name:ident, size ($size:expr) {
            $($(#[$doc:meta])* $field:ident: $ty:ty = $key:literal at $offset:literal;)*
        }
    )*) => {
        use crate::catalog::{CType, Element, Layout};
        use crate::report::Value;
        $(
            $(#[$attribute])*
            #[derive(Clone, Debug, PartialEq, Eq)]
            pub struct $name {
                $($(#[$doc])* pub $field: $ty,)*
            }

            impl CType for $name {
                const ELEMENT: Element = Element::Struct(Layout {
                    size: $size,
                    fields: &[$(($key, $offset, <$ty>::ELEMENT)),*],
                });

                fn from_value(value: &Value) -> Option<Self> {
                    Some(Self { $($field: <$ty>::from_value(value.field($key)?)?,)* })
                }
            }
        )*
    };
}

pub(super) use {enums, flags, structs};
