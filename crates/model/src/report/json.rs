//! Writes clprobe's JSON, and reads saved reports back.
//!
//! Output is escaped so that it is safe to print and to paste. Input is checked for its format
//! version and its size, and a report from an earlier release is brought up to date.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::migrate::migrate;
use super::{Report, SCHEMA_VERSION};
use crate::error::Error;
use crate::text;

/// Serialises `value` as indented JSON with a final newline. Control characters in strings are
/// escaped.
pub fn pretty(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(escaped(serde_json::to_string_pretty(value)?, &[]) + "\n")
}

/// Like [`text::escape_in_json`], but takes ownership, so that JSON which needs no change is not
/// copied.
pub fn escaped(json: String, also: &[char]) -> String {
    match text::escape_in_json(&json, also) {
        Cow::Owned(escaped) => escaped,
        Cow::Borrowed(_) => json,
    }
}

/// Serialises an object that has `schema_version`, and `items` under `key`. This is the JSON output
/// of `test`, `diff` and `explain`.
pub fn versioned(key: &str, items: impl Serialize) -> serde_json::Result<String> {
    pretty(&serde_json::json!({ "schema_version": SCHEMA_VERSION, key: items }))
}

/// Parses a saved report. `json` must be exactly one object.
///
/// The text is parsed twice: first for the version alone, and then straight into the report.
/// Parsing it once into a tree of JSON values would take many times the memory.
pub fn read(json: &str) -> Result<Report, Error> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(default)]
        schema_version: Json,
        #[serde(default)]
        tool: Json,
    }

    let Header { schema_version: version, tool } =
        serde_json::from_str(json).map_err(|error| Error::InvalidReport(error.to_string()))?;
    let current = u64::from(SCHEMA_VERSION);
    if let Some(later) = version.as_u64()
        && later > current
    {
        return Err(Error::LaterSchema(later));
    }
    if version.as_u64() != Some(current) {
        let message = format!("its schema_version is {version}, which no release has written");
        return Err(Error::InvalidReport(message));
    }
    read_current(json).map_err(|why| {
        Error::InvalidReport(match tool["version"].as_str() {
            Some(other) if other != env!("CARGO_PKG_VERSION") => {
                format!("it is incomplete, or needs clprobe {other}, which wrote it: {why}")
            }
            _ => format!("it is not a clprobe report that can be opened: {why}"),
        })
    })
}

/// Parses a report that is known to have this release's `schema_version`.
pub fn read_current(json: &str) -> Result<Report, String> {
    let mut report: Report =
        serde_json::from_str(json).map_err(|error| message_without_position(&error))?;
    report.check_limits()?;
    migrate(&mut report);
    Ok(report)
}

/// The error's message without its line and column. Those count from the start of the JSON, which
/// may not be the start of the file.
pub fn message_without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into()
}
