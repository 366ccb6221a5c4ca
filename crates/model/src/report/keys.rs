//! Helpers for the keys and values of JSON.

use serde::Serialize;

/// Keys that a later release wrote, kept so that saving a report again loses nothing.
pub type UnknownKeys = serde_json::Map<String, serde_json::Value>;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The string that stands for a plain enum value in JSON.
pub fn json_name(value: impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}
