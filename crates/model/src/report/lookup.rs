//! What a report says of one parameter.

use super::Failure;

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
