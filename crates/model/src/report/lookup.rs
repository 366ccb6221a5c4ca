//! The result of looking a parameter up in a report.
//!
//! An `Option` is often not enough, because the reason for a missing value matters. A device that
//! is too old to have a parameter is known to lack that feature. A failed query, or a filtered
//! report, says nothing either way.

use super::Failure;

/// A value, or one of the three reasons for having none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup<'a, T> {
    Value(T),
    /// The query failed, for example because the driver refused it, crashed or hung.
    Failed(&'a Failure),
    /// The object's OpenCL version and extensions do not include the parameter.
    NotApplicable,
    /// The object may have the parameter, but the report does not hold it. The report may have been
    /// filtered, or imported from another program.
    NotRecorded,
}

impl<'a, T> Lookup<'a, T> {
    pub fn value(self) -> Option<T> {
        match self {
            Self::Value(value) => Some(value),
            _ => None,
        }
    }

    /// Converts the value. If `convert` returns `None`, the result is [`Lookup::NotRecorded`].
    pub fn and_then<U>(self, convert: impl FnOnce(T) -> Option<U>) -> Lookup<'a, U> {
        match self {
            Self::Value(value) => convert(value).map_or(Lookup::NotRecorded, Lookup::Value),
            Self::Failed(failure) => Lookup::Failed(failure),
            Self::NotApplicable => Lookup::NotApplicable,
            Self::NotRecorded => Lookup::NotRecorded,
        }
    }
}
