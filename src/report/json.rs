//! JSON out and in.

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::Value as Json;

use super::{Report, SCHEMA_VERSION};
use crate::text;

/// Indented JSON with a final newline, in which no control character stands raw.
pub fn pretty(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    Ok(text::escape_in_json(&json, &[]).into_owned() + "\n")
}

/// The result of `test`, `diff` or `explain`: `items` under `key`, beside the schema version.
pub fn versioned(key: &str, items: impl Serialize) -> Result<String> {
    pretty(&serde_json::json!({ "schema_version": SCHEMA_VERSION, key: items }))
}

pub fn read(json: Json) -> Result<Report> {
    let version = &json["schema_version"];
    match version.as_u64() {
        Some(known) if known == u64::from(SCHEMA_VERSION) => {}
        Some(later) if later > SCHEMA_VERSION.into() => bail!(
            "it has schema_version {later}, and this release reads {SCHEMA_VERSION}; \
             a later clprobe will open it"
        ),
        _ => bail!("its schema_version is {version}, which no release has written"),
    }
    let writer = json["tool"]["version"].as_str().map(String::from);
    serde_json::from_value(json).with_context(|| match writer {
        Some(other) if other != env!("CARGO_PKG_VERSION") => {
            format!("it is not whole, or needs clprobe {other}, which wrote it")
        }
        _ => "it is not a whole clprobe report".into(),
    })
}
