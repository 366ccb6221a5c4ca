//! The public types for the result of one query.
//!
//! A *query* asks a driver for one parameter of a platform or a device, such as its memory size.
//! These types wrap the model crate's `Lookup` and `Failure`, which are not part of the library's
//! interface.

use std::fmt;

use clprobe_model::report::{Answers, Failure, Lookup, Value};

/// A parameter's value, or the reason why there is none.
///
/// ```
/// use clprobe::params::GLOBAL_MEM_SIZE;
/// use clprobe::{Answer, Device};
///
/// fn memory(device: Device) -> String {
///     match device.query(GLOBAL_MEM_SIZE) {
///         Answer::Value(bytes) => format!("{} MiB", bytes >> 20),
///         Answer::Failed(why) => format!("the driver did not say: {why}"),
///         Answer::NotApplicable | Answer::NotRecorded => "unknown".into(),
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer<'a, T> {
    /// The driver gave this value.
    Value(T),
    /// The query was made, and the driver refused it, crashed, hung or gave a malformed answer.
    Failed(QueryFailure<'a>),
    /// The parameter belongs to an OpenCL version or an extension that the object does not have.
    NotApplicable,
    /// The query was not made. Either the inventory was opened from a filtered report, or the
    /// object's version or extensions, which say whether the parameter applies, are not known.
    NotRecorded,
}

/// The reason why a query failed. It displays as, for example, `CL_INVALID_VALUE (-30)` or
/// `crashed (SIGSEGV)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueryFailure<'a>(&'a Failure);

impl<'a, T> Answer<'a, T> {
    pub(crate) fn of(lookup: Lookup<'a, T>) -> Self {
        match lookup {
            Lookup::Value(value) => Self::Value(value),
            Lookup::Failed(failure) => Self::Failed(QueryFailure(failure)),
            Lookup::NotApplicable => Self::NotApplicable,
            Lookup::NotRecorded => Self::NotRecorded,
        }
    }
}

impl QueryFailure<'_> {
    /// The OpenCL error code, if the driver returned one.
    pub fn code(self) -> Option<i32> {
        self.0.code
    }
}

impl fmt::Display for QueryFailure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Returns the result of every query that was made, with the parameter's key in the JSON report.
pub(crate) fn all(answers: &Answers) -> impl Iterator<Item = (&'static str, Answer<'_, &Value>)> {
    answers.iter().map(|answer| (answer.param.key, Answer::of(answers.lookup(answer.param))))
}
