//! Small `serde` helpers that the report's types share.

use serde::Serialize;

/// The keys of a JSON object that this release does not know. They are kept so that opening a later
/// release's report and saving it again loses nothing.
pub type UnknownKeys = serde_json::Map<String, serde_json::Value>;

/// For `skip_serializing_if`, to leave a field out of the JSON when it is false or zero.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Returns the string that a simple enum's value serialises to, such as `gpu`. Returns an empty
/// string if the value does not serialise to a string.
pub fn json_name(value: impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}
