//! The keys that start with `host.`, through which conditions test facts about the machine.
//!
//! Each key is a path into the JSON's `host` object, such as `host.nvidia.version`. The keys are
//! generated from that object's schema, so a field that is added to [`Host`] needs no change here.

use std::sync::LazyLock;

use serde_json::Value as Json;

use crate::report::{Host, Value};

const ENVIRONMENT_KEY: &str = "host.environment";

/// One fact about the machine that a condition or `--fields` can name.
#[derive(Debug, PartialEq)]
pub struct HostKey {
    /// The whole path, such as `host.nvidia.version`.
    pub name: String,
    /// The description from the schema, which is the field's doc comment.
    pub help: String,
    /// The JSON type of the value, or of each item if the value is a list.
    pub json_type: String,
    /// The only values that the key can have, if it is an enum. Otherwise this is empty.
    pub choices: Vec<String>,
}

/// Every host key, apart from those for single environment variables.
pub static HOST_KEYS: LazyLock<Vec<HostKey>> = LazyLock::new(|| {
    let settings = schemars::generate::SchemaSettings::default();
    let generator = settings.with(|settings| settings.inline_subschemas = true).into_generator();
    keys_under("host", generator.into_root_schema_for::<Host>().as_value())
});

/// Makes a key for each property in the schema `object`, recursively. `parent` is the object's own
/// path.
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
    /// Finds a key by its name, which must be in lower case. `host.environment.` may be followed by
    /// the name of any environment variable.
    pub fn named(name: &str) -> Option<&'static Self> {
        let variable = name.strip_prefix(ENVIRONMENT_KEY).and_then(|rest| rest.strip_prefix('.'));
        if let Some(variable) = variable.filter(|variable| !variable.is_empty()) {
            // Leaking is harmless, since keys come from the command line and are in use until the
            // program ends.
            return Some(Box::leak(Box::new(Self {
                name: format!("{ENVIRONMENT_KEY}.{}", variable.to_ascii_uppercase()),
                help: "That variable's value, if it is set and is one that a report records."
                    .into(),
                json_type: "string".into(),
                choices: Vec::new(),
            })));
        }
        HOST_KEYS.iter().find(|key| key.name == name)
    }

    /// The key's value on this machine, or `None` if the report does not have it.
    /// `host.environment` itself gives a list of `NAME=value` strings.
    pub(crate) fn value_in(&self, host: &Host) -> Option<Value> {
        if self.name == ENVIRONMENT_KEY {
            let variables = host.environment.iter();
            let settings = variables.map(|(name, value)| Value::Text(format!("{name}={value}")));
            return Some(Value::List(settings.collect()));
        }
        let mut json = serde_json::to_value(host).ok()?;
        for key in self.name.split('.').skip(1) {
            json = field(&json, key)?;
        }
        Some(to_value(json))
    }
}

/// Returns an object's field, ignoring the case of `key`. For a list of objects, it returns the
/// list of that field of each, as `host.gpus.name` needs.
fn field(json: &Json, key: &str) -> Option<Json> {
    if let Json::Array(items) = json {
        return Some(items.iter().filter_map(|item| field(item, key)).collect());
    }
    let (_, value) = json.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?;
    Some(value.clone())
}

/// Converts JSON to the type that comparisons work on.
fn to_value(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(value) => Value::Bool(value),
        Json::Number(number) => number.as_i128().map_or(Value::Null, Value::Number),
        Json::String(text) => Value::Text(text),
        Json::Array(items) => Value::List(items.into_iter().map(to_value).collect()),
        Json::Object(fields) => {
            Value::Struct(fields.into_iter().map(|(key, json)| (key, to_value(json))).collect())
        }
    }
}
