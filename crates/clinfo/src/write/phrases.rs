//! Small pieces of clinfo's output that several parts of the writer share: platforms' names, error
//! messages, and the columns of a line.

use clprobe_model::catalog::params::{PLATFORM_ICD_SUFFIX_KHR, PLATFORM_NAME};
use clprobe_model::report::{Failure, Platform};
use clprobe_model::text::escape;

/// The short name by which raw lines and the "NULL platform behavior" block refer to a platform. It
/// is the platform's ICD suffix, such as `NV`. A platform without a suffix is named by its index,
/// as in `P0`.
pub fn short_name(platform: &Platform) -> String {
    match platform.get(PLATFORM_ICD_SUFFIX_KHR) {
        Some(suffix) => escape(suffix).into(),
        None => format!("P{}", platform.index),
    }
}

/// The platform's full name. A missing name is `(null)`, as C's `printf` writes a null string.
pub fn platform_name(platform: &Platform) -> String {
    escape(platform.get(PLATFORM_NAME).unwrap_or("(null)")).into()
}

/// An error in clinfo's form, such as `<get CL_DEVICE_NAME : error -30>`. `doing` says what was
/// being attempted. clinfo also names the function and the line in its own source, which we omit.
pub fn error_text(doing: &str, failure: &Failure) -> String {
    match failure.code {
        Some(code) => format!("<{doing} : error {code}>"),
        None => format!("<{doing} : {}>", escape(&failure.to_string())),
    }
}

/// A line in clinfo's columns. The value starts after 50 characters, unless the label is too long
/// for that.
pub fn labelled(indent: usize, label: &str, value: &str) -> String {
    format!("{:indent$}{label:width$}  {value}", "", width = 48 - indent)
}
