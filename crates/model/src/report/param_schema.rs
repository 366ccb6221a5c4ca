//! Generates the part of the JSON Schema that describes the parameters of platforms and devices.
//!
//! Parameters are not struct fields, so `schemars` cannot derive their schema. It is built from the
//! [catalogue](crate::catalog) instead.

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

/// The schema of an object that has a property for each parameter in `scope`, and `errors`.
fn answers(scope: Scope, generator: &mut SchemaGenerator) -> Schema {
    let mut properties: Map<_, _> =
        scope.params().map(|param| (param.key.into(), param_schema(param))).collect();
    let errors = json!({
        "description": "The queries that failed, by key.",
        "type": "object",
        "additionalProperties": generator.subschema_for::<Failure>(),
    });
    properties.insert("errors".into(), errors);
    json_schema!({ "type": "object", "properties": properties, "required": ["errors"] })
}

fn param_schema(param: &Param) -> Json {
    let mut schema = match param.ty {
        Type::Text => json!({ "type": "string" }),
        Type::Words(_) | Type::Strings => array(json!({ "type": "string" })),
        Type::One(element) => element_schema(element),
        Type::List(item) | Type::Properties(item) => array(element_schema(item)),
    };
    let unit = param.unit.map(|unit| format!(", in {}", unit.symbol()));
    let description = format!("{} ({}{})", param.help, param.c_name, unit.unwrap_or_default());
    schema["description"] = description.into();
    schema
}

fn array(items: Json) -> Json {
    json!({ "type": "array", "items": items })
}

/// The schema of an enum's value or of one bit. The known names are listed only as examples,
/// because an unknown value is written in hexadecimal, and later releases add names.
fn member_schema(names: Names) -> Json {
    let keys: Vec<_> = names.0.iter().map(|member| member.1).collect();
    json!({ "type": "string", "examples": keys })
}

fn element_schema(element: Element) -> Json {
    let matching = |pattern| json!({ "type": "string", "pattern": pattern });
    match element {
        Element::Bool => json!({ "type": "boolean" }),
        Element::Unsigned(_) | Element::Byte => json!({ "type": "integer", "minimum": 0 }),
        Element::Signed => json!({ "type": "integer" }),
        Element::Version => matching(r"^\d+\.\d+\.\d+$"),
        Element::Flags(names) => array(member_schema(names)),
        Element::Enum(names, _) => member_schema(names),
        Element::SpirvCapability | Element::Name => json!({ "type": "string" }),
        Element::Uuid => matching("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"),
        Element::Luid => matching("^[0-9a-f]{16}$"),
        Element::PlatformHandle => json!({ "type": ["null", "integer"] }),
        Element::DeviceHandle => json!({ "type": ["null", "string"], "pattern": r"^\d+:\d+$" }),
        Element::Struct(layout) => {
            let fields =
                layout.fields.iter().map(|&(key, _, field)| (key.into(), element_schema(field)));
            json!({ "type": "object", "properties": fields.collect::<Map<_, _>>() })
        }
    }
}
