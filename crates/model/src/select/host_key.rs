//! The keys that start with `host.`, which are those of the JSON's `host` object.
//!
//! They are read from that object's schema, so a fact that is added to [`Host`] needs no row here.

use std::sync::LazyLock;

use serde_json::Value as Json;

use crate::report::{Host, Value};

const VARIABLES: &str = "host.environment";

#[derive(Debug, PartialEq)]
pub struct HostKey {
    /// The whole path, such as `host.nvidia.version`.
    pub name: String,
    pub help: String,
    /// The type in JSON of the value, or of each item of a list.
    pub json_type: String,
    /// The values that it can have, if they are a fixed few.
    pub choices: Vec<String>,
}

pub static HOST_KEYS: LazyLock<Vec<HostKey>> = LazyLock::new(|| {
    let settings = schemars::generate::SchemaSettings::default();
    let generator = settings.with(|settings| settings.inline_subschemas = true).into_generator();
    keys_under("host", generator.into_root_schema_for::<Host>().as_value())
});

fn keys_under(parent: &str, object: &Json) -> Vec<HostKey> {
    let mut keys = Vec::new();
    for (key, schema) in object["properties"].as_object().into_iter().flatten() {
        let item = schema.get("items").unwrap_or(schema);
        let texts = |list: &Json| -> Vec<String> {
            list.as_array().into_iter().flatten().filter_map(Json::as_str).map(Into::into).collect()
        };
        // An optional value has two types, of which the second is null.
        let json_type = item["type"].get(0).unwrap_or(&item["type"]);
        let name = format!("{parent}.{key}");
        let nested = keys_under(&name, item);
        keys.push(HostKey {
            name,
            help: schema["description"].as_str().unwrap_or_default().replace('\n', " "),
            json_type: json_type.as_str().unwrap_or("string").into(),
            choices: texts(&item["enum"]),
        });
        keys.extend(nested);
    }
    keys
}

impl HostKey {
    /// `name` is in lower case. After `host.environment.` it may have any variable's name.
    pub fn named(name: &str) -> Option<&'static Self> {
        let variable = name.strip_prefix(VARIABLES).and_then(|rest| rest.strip_prefix('.'));
        if let Some(variable) = variable.filter(|variable| !variable.is_empty()) {
            // Keys come from the command line, and are in use until the program ends.
            return Some(Box::leak(Box::new(Self {
                name: format!("{VARIABLES}.{}", variable.to_ascii_uppercase()),
                help: "That variable's value, if it is set and is one that a report records."
                    .into(),
                json_type: "string".into(),
                choices: Vec::new(),
            })));
        }
        HOST_KEYS.iter().find(|key| key.name == name)
    }

    pub(crate) fn value_in(&self, host: &Host) -> Option<Value> {
        if self.name == VARIABLES {
            let variables = host.environment.iter();
            let settings = variables.map(|(name, value)| Value::Text(format!("{name}={value}")));
            return Some(Value::List(settings.collect()));
        }
        let mut json = serde_json::to_value(host).ok()?;
        for key in self.name.split('.').skip(1) {
            json = field(&json, key)?;
        }
        Some(typed(json))
    }
}

/// A field of a list of objects is the list of each one's field, as in `host.gpus.name`.
fn field(json: &Json, key: &str) -> Option<Json> {
    if let Json::Array(items) = json {
        return Some(items.iter().filter_map(|item| field(item, key)).collect());
    }
    let (_, value) = json.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?;
    Some(value.clone())
}

fn typed(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(value) => Value::Bool(value),
        Json::Number(number) => number.as_i128().map_or(Value::Null, Value::Number),
        Json::String(text) => Value::Text(text),
        Json::Array(items) => Value::List(items.into_iter().map(typed).collect()),
        Json::Object(fields) => {
            Value::Struct(fields.into_iter().map(|(key, json)| (key, typed(json))).collect())
        }
    }
}
