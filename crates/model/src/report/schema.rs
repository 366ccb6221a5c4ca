//! The JSON Schema of a report: its structs' own comments, and the catalogue for parameters.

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

/// A field that is an `Option` is absent when it is `None`, never null.
fn forbid_null_properties(schema: &mut Schema) {
    let properties = schema.get_mut("properties").and_then(Json::as_object_mut);
    properties
        .into_iter()
        .flat_map(Map::values_mut)
        .filter_map(Json::as_object_mut)
        .for_each(forbid_null);
}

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
