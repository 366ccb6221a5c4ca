//! Names, errors and lines, in clinfo's forms.

use clprobe_model::catalog::params::{PLATFORM_ICD_SUFFIX_KHR, PLATFORM_NAME};
use clprobe_model::report::{Failure, Platform};
use clprobe_model::text::escape;

/// The name by which raw lines refer to a platform.
pub fn short_name(platform: &Platform) -> String {
    match platform.get(PLATFORM_ICD_SUFFIX_KHR) {
        Some(suffix) => escape(suffix).into(),
        None => format!("P{}", platform.index),
    }
}

pub fn platform_name(platform: &Platform) -> String {
    escape(platform.get(PLATFORM_NAME).unwrap_or("(null)")).into()
}

/// clinfo's form for an error, without the function and line of its own source.
pub fn error_text(doing: &str, failure: &Failure) -> String {
    match failure.code {
        Some(code) => format!("<{doing} : error {code}>"),
        None => format!("<{doing} : {}>", escape(&failure.to_string())),
    }
}

/// A label and its value, in clinfo's columns.
pub fn labelled(indent: usize, label: &str, value: &str) -> String {
    format!("{:indent$}{label:width$}  {value}", "", width = 48 - indent)
}
