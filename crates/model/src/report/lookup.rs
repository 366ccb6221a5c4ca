//! What a report says of one parameter, as the Rust type that the catalogue declares for it.

use super::{Failure, Value};
use crate::catalog::{Version, shape};

/// A value, or one of the three reasons for having none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup<'a, T> {
    Value(T),
    /// The query was made, and the driver refused it, crashed or hung.
    Failed(&'a Failure),
    /// The object's OpenCL version and extensions do not include the parameter.
    NotApplicable,
    /// The object may have it, but the report was filtered, or came from another program.
    NotRecorded,
}

impl<'a, T> Lookup<'a, T> {
    pub fn value(self) -> Option<T> {
        match self {
            Self::Value(value) => Some(value),
            _ => None,
        }
    }

    /// Converts the value. One that `convert` has no use for counts as not recorded.
    pub fn and_then<U>(self, convert: impl FnOnce(T) -> Option<U>) -> Lookup<'a, U> {
        match self {
            Self::Value(value) => convert(value).map_or(Lookup::NotRecorded, Lookup::Value),
            Self::Failed(failure) => Lookup::Failed(failure),
            Self::NotApplicable => Lookup::NotApplicable,
            Self::NotRecorded => Lookup::NotRecorded,
        }
    }
}

/// The names in a list or a bitfield. In some lists each name also has a version.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Set<'a>(#[doc(hidden)] pub &'a [Value]);

impl<'a> Set<'a> {
    /// In the driver's order. A bit is named as in the JSON, such as `round_to_nearest`.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(Value::name)
    }

    /// Whether this is one of the names.
    pub fn has(self, name: &str) -> bool {
        self.names().any(|listed| listed == name)
    }

    /// The version that the list gives for this name.
    pub fn version_of(self, name: &str) -> Option<Version> {
        let entry = self.0.iter().find(|entry| entry.name() == Some(name))?;
        entry.field("version")?.as_version()
    }
}

/// Gives a parameter's value its Rust type.
///
/// | Shape | Type |
/// |---|---|
/// | `Bool` | `bool` |
/// | `Number`, `Numbers` | `u64`, `Vec<u64>` |
/// | `Text` | `&str` |
/// | `Version`, `Set` | [`Version`], [`Set`] |
/// | `Other` | [`&Value`](Value) |
pub trait Shape {
    /// The type.
    type Value<'a>;
    #[doc(hidden)]
    fn read(value: &Value) -> Option<Self::Value<'_>>;
}

macro_rules! read_as {
    ($($shape:ident => $ty:ty, |$value:ident| $read:expr;)*) => {$(
        impl Shape for shape::$shape {
            type Value<'a> = $ty;
            fn read($value: &Value) -> Option<Self::Value<'_>> {
                $read
            }
        }
    )*};
}

read_as! {
    Bool => bool, |value| Some(*value == Value::Bool(true));
    Number => u64, |value| value.as_number();
    Numbers => Vec<u64>, |value| value.items().iter().map(Value::as_number).collect();
    Version => Version, |value| value.as_version();
    Text => &'a str, |value| value.as_str();
    Set => Set<'a>, |value| Some(Set(value.items()));
    Other => &'a Value, |value| Some(value);
}
