//! Goes through every string of a report, so that hiding something cannot miss a field.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::{Driver, Report};

/// Lets `edit` change the report's JSON, and reads the result back.
///
/// A tree of JSON is large, so `edit` gets it in parts: each device, each platform without its
/// devices, and then the rest. A part that `edit` changes loses the drivers' raw bytes.
pub fn rewrite(report: &mut Report, mut edit: impl FnMut(&mut Json)) -> serde_json::Result<()> {
    let mut platforms = std::mem::take(&mut report.platforms);
    for platform in &mut platforms {
        let mut devices = std::mem::take(&mut platform.devices);
        replace(platform, &mut edit)?;
        for device in &mut devices {
            replace(device, &mut edit)?;
        }
        platform.devices = devices;
    }
    if let Some(old) = replace(report, &mut edit)? {
        restore_unsaved_fields(report, old);
    }
    report.platforms = platforms;
    Ok(())
}

/// Returns the old value, if it was replaced.
fn replace<T: Serialize + DeserializeOwned>(
    part: &mut T,
    edit: &mut impl FnMut(&mut Json),
) -> serde_json::Result<Option<T>> {
    let before = serde_json::to_value(&*part)?;
    let mut after = before.clone();
    edit(&mut after);
    if after == before {
        return Ok(None);
    }
    Ok(Some(std::mem::replace(part, serde_json::from_value(after)?)))
}

/// These are in no JSON, and `run` and the views still need them.
fn restore_unsaved_fields(report: &mut Report, old: Report) {
    report.null_platform = old.null_platform;
    report.loader.exact_library = old.loader.exact_library;
    for (driver, Driver { exact_library, .. }) in report.drivers.iter_mut().zip(old.drivers) {
        driver.exact_library = exact_library;
    }
    for (finding, old) in report.findings.iter_mut().zip(old.findings) {
        (finding.origin, finding.is_quiet) = (old.origin, old.is_quiet);
    }
}

/// Calls `visit` with each string, and with the keys that lead to it, the outermost first.
pub fn each_string(json: &mut Json, visit: &mut impl FnMut(&[&str], &mut String)) {
    fn walk<'a>(
        json: &'a mut Json,
        keys: &mut Vec<&'a str>,
        visit: &mut impl FnMut(&[&str], &mut String),
    ) {
        match json {
            Json::Object(fields) => {
                for (key, value) in fields {
                    keys.push(key);
                    walk(value, keys, visit);
                    keys.pop();
                }
            }
            Json::Array(items) => items.iter_mut().for_each(|item| walk(item, keys, visit)),
            Json::String(text) => visit(keys, text),
            _ => {}
        }
    }
    walk(json, &mut Vec::new(), visit);
}
