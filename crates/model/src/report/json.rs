//! JSON out and in.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::migrate::migrate;
use super::{Report, SCHEMA_VERSION};
use crate::error::Error;
use crate::text;

/// Indented JSON with a final newline, in which no control character stands raw.
pub fn pretty(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(escaped(serde_json::to_string_pretty(value)?, &[]) + "\n")
}

/// As [`text::escape_in_json`], without a copy of JSON that needs no change.
pub fn escaped(json: String, also: &[char]) -> String {
    match text::escape_in_json(&json, also) {
        Cow::Owned(escaped) => escaped,
        Cow::Borrowed(_) => json,
    }
}

/// The result of `test`, `diff` or `explain`: `items` under `key`, beside the schema version.
pub fn versioned(key: &str, items: impl Serialize) -> serde_json::Result<String> {
    pretty(&serde_json::json!({ "schema_version": SCHEMA_VERSION, key: items }))
}

/// `json` is exactly one object. It is read straight into the report, since a tree of JSON values
/// would take many times the memory.
pub fn read(json: &str) -> Result<Report, Error> {
    #[derive(Deserialize)]
    struct Heading {
        #[serde(default)]
        schema_version: Json,
        #[serde(default)]
        tool: Json,
    }

    let Heading { schema_version: version, tool } =
        serde_json::from_str(json).map_err(|error| Error::InvalidReport(error.to_string()))?;
    let complaint = match version.as_u64() {
        Some(later) if later > SCHEMA_VERSION.into() => return Err(Error::LaterSchema(later)),
        Some(known) if known == u64::from(SCHEMA_VERSION) => match read_current(json) {
            Ok(report) => return Ok(report),
            Err(why) => match tool["version"].as_str() {
                Some(other) if other != env!("CARGO_PKG_VERSION") => {
                    format!("it is incomplete, or needs clprobe {other}, which wrote it: {why}")
                }
                _ => format!("it is not a clprobe report that can be opened: {why}"),
            },
        },
        _ => format!("its schema_version is {version}, which no release has written"),
    };
    Err(Error::InvalidReport(complaint))
}

/// For JSON that is known to be of this release's `schema_version`.
pub fn read_current(json: &str) -> Result<Report, String> {
    let mut report: Report = serde_json::from_str(json).map_err(|error| cause(&error))?;
    report.check_limits()?;
    migrate(&mut report);
    Ok(report)
}

/// The error without its position, which counts from the start of the JSON and not of the file.
pub fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into()
}
