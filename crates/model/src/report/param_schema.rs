//! The JSON Schema of the parameters, from the catalogue.

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value as Json, json};

use super::Failure;
use crate::catalog::{Element, Names, Param, Scope, Type};

pub(super) fn platform_answers(generator: &mut SchemaGenerator) -> Schema {
    answers(Scope::Platform, generator)
}

pub(super) fn device_answers(generator: &mut SchemaGenerator) -> Schema {
    answers(Scope::Device, generator)
}

fn answers(scope: Scope, generator: &mut SchemaGenerator) -> Schema {
    let mut properties: Map<_, _> = scope.params().map(|p| (p.key.into(), param(p))).collect();
    let errors = json!({
        "description": "The queries that failed, by key.",
        "type": "object",
        "additionalProperties": generator.subschema_for::<Failure>(),
    });
    properties.insert("errors".into(), errors);
    json_schema!({ "type": "object", "properties": properties, "required": ["errors"] })
}

fn param(param: &Param) -> Json {
    let mut schema = match param.ty {
        Type::Text => json!({ "type": "string" }),
        Type::Words(_) | Type::Strings => array(json!({ "type": "string" })),
        Type::One(one) => element(one),
        Type::List(item) | Type::Properties(item) => array(element(item)),
    };
    let unit = param.unit.map(|unit| format!(", in {}", unit.symbol()));
    let description = format!("{} ({}{})", param.help, param.c_name, unit.unwrap_or_default());
    schema["description"] = description.into();
    schema
}

fn array(items: Json) -> Json {
    json!({ "type": "array", "items": items })
}

/// The known names are examples only: an unknown value is hexadecimal, and releases add names.
fn name(names: Names) -> Json {
    let keys: Vec<_> = names.0.iter().map(|member| member.1).collect();
    json!({ "type": "string", "examples": keys })
}

fn element(of: Element) -> Json {
    let matching = |pattern| json!({ "type": "string", "pattern": pattern });
    match of {
        Element::Bool => json!({ "type": "boolean" }),
        Element::Unsigned(_) | Element::Byte => json!({ "type": "integer", "minimum": 0 }),
        Element::Signed => json!({ "type": "integer" }),
        Element::Version => matching(r"^\d+\.\d+\.\d+$"),
        Element::Flags(names) => array(name(names)),
        Element::Enum(names, _) => name(names),
        Element::SpirvCapability | Element::Name => json!({ "type": "string" }),
        Element::Uuid => matching("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"),
        Element::Luid => matching("^[0-9a-f]{16}$"),
        Element::PlatformHandle => json!({ "type": ["null", "integer"] }),
        Element::DeviceHandle => json!({ "type": ["null", "string"], "pattern": r"^\d+:\d+$" }),
        Element::Struct(layout) => {
            let fields = layout.fields.iter().map(|&(key, _, field)| (key.into(), element(field)));
            json!({ "type": "object", "properties": fields.collect::<Map<_, _>>() })
        }
    }
}
