//! Generates the JSON Schema of a report, which `clprobe generate schema` prints.
//!
//! The descriptions come from the doc comments of the report's types, and for parameters from the
//! catalogue.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Map, Value as Json};

use super::Report;

pub fn schema() -> Schema {
    SchemaSettings::draft2020_12()
        .for_serialize()
        .with_transform(RecursiveTransform(forbid_null_properties))
        .into_generator()
        .into_root_schema_for::<Report>()
}

/// Removes null from the types of an object's properties.
///
/// `schemars` allows null for every `Option`, but clprobe leaves such a field out when it is
/// `None`. The few values that really can be null list `"null"` as their first type, which this
/// function leaves alone.
fn forbid_null_properties(schema: &mut Schema) {
    let Some(properties) = schema.get_mut("properties").and_then(Json::as_object_mut) else {
        return;
    };
    for property in properties.values_mut().filter_map(Json::as_object_mut) {
        forbid_null(property);
    }
}

/// Handles both of the ways in which `schemars` writes an `Option`: as two types, or as an `anyOf`.
fn forbid_null(schema: &mut Map<String, Json>) {
    if let Some(Json::Array(types)) = schema.get("type")
        && let [real, null] = &types[..]
        && null == "null"
    {
        schema.insert("type".into(), real.clone());
    }
    if let Some(Json::Array(choices)) = schema.get("anyOf")
        && let [Json::Object(real), null] = &choices[..]
        && null["type"] == "null"
    {
        schema.extend(real.clone());
        schema.shift_remove("anyOf");
    }
}
