//! The public type for a test on a device, written in the language of `clprobe require`.
//!
//! The model crate parses and evaluates conditions. Pass one to [`crate::Device::meets`].

use std::str::FromStr;

use clprobe_model::error::Error;
use clprobe_model::select::condition;

/// One condition of `clprobe require`, such as `gpu`, `fp64` or `memory>=8GB`.
///
/// ```
/// use clprobe::Condition;
///
/// assert!("memory>=8GB".parse::<Condition>().is_ok());
/// let error = "double".parse::<Condition>().unwrap_err();
/// assert!(error.to_string().contains("did you mean `fp64`?"));
/// ```
#[derive(Clone, Debug)]
pub struct Condition(pub(crate) condition::Condition);

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self).map_err(Error::InvalidCondition)
    }
}
