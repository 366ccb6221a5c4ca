//! Edits every string in a report, which is how secrets and personal names are hidden.
//!
//! Code that visited each field by name would miss a field that was added later. So the report is
//! converted to JSON, edited in that form, and converted back.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::{Driver, Report};

/// Lets `edit` change the report's JSON, and reads the result back into `report`.
///
/// A tree of JSON values takes much memory, so `edit` is called on one part at a time: each
/// platform without its devices, each device, and then the rest of the report. A platform or device
/// that `edit` changes loses the raw bytes of its answers.
pub fn rewrite(report: &mut Report, mut edit: impl FnMut(&mut Json)) -> serde_json::Result<()> {
    let mut platforms = std::mem::take(&mut report.platforms);
    for platform in &mut platforms {
        let mut devices = std::mem::take(&mut platform.devices);
        edit_part(platform, &mut edit)?;
        for device in &mut devices {
            edit_part(device, &mut edit)?;
        }
        platform.devices = devices;
    }
    if let Some(old) = edit_part(report, &mut edit)? {
        restore_unsaved_fields(report, old);
    }
    report.platforms = platforms;
    Ok(())
}

/// Applies `edit` to the JSON of `part`. Returns the old value if `edit` changed anything, and
/// otherwise leaves `part` untouched.
fn edit_part<T: Serialize + DeserializeOwned>(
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

/// Copies back the fields that are not serialised, and that `run` and the renderers still need.
fn restore_unsaved_fields(report: &mut Report, old: Report) {
    report.null_platform = old.null_platform;
    report.loader.exact_library = old.loader.exact_library;
    for (driver, Driver { exact_library, .. }) in report.drivers.iter_mut().zip(old.drivers) {
        driver.exact_library = exact_library;
    }
    for (finding, old) in report.findings.iter_mut().zip(old.findings) {
        finding.origin = old.origin;
        finding.is_quiet = old.is_quiet;
    }
}

/// Calls `visit` on each string value in `json`. The first argument of `visit` is the path of
/// object keys that leads to the string, with the outermost key first.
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
            Json::Array(items) => {
                for item in items {
                    walk(item, keys, visit);
                }
            }
            Json::String(text) => visit(keys, text),
            _ => {}
        }
    }
    walk(json, &mut Vec::new(), visit);
}
