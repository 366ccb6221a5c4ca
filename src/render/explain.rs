//! What parameters mean, for people and as JSON.

use serde::Serialize;

use super::page::{ACCENT, DIM, PLAIN, Page};
use crate::analyze::key::Key;
use crate::catalog::{Element, Param, Scope, Type};
use crate::text::join;

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Explanation {
    scope: &'static str,
    key: &'static str,
    name: &'static str,
    alias: Option<&'static str>,
    code: u32,
    label: &'static str,
    subject: &'static str,
    #[serde(rename = "type")]
    ty: String,
    unit: Option<&'static str>,
    since: Option<String>,
    extensions: &'static [&'static str],
    values: Option<Vec<&'static str>>,
    help: &'static str,
    #[serde(skip)]
    full_key: String,
}

/// The parameters with `pattern` in a name or in the label. An exact key stands first.
pub fn find(pattern: &str) -> Vec<Explanation> {
    let exact = Key::parse(pattern).ok();
    let mut found = Vec::new();
    for scope in Scope::ALL {
        for subject in scope.subjects() {
            for param in subject.params {
                let key = Key::Param(scope, param);
                if exact == Some(key) {
                    found.insert(0, explain(scope, subject.title, param));
                } else if param.matches(pattern)
                    || [param.label, &key.name()]
                        .iter()
                        .any(|text| text.to_lowercase().contains(&pattern.to_lowercase()))
                {
                    found.push(explain(scope, subject.title, param));
                }
            }
        }
    }
    found
}

fn explain(scope: Scope, subject: &'static str, param: &'static Param) -> Explanation {
    Explanation {
        scope: scope.name(),
        key: param.key,
        name: param.c_name,
        alias: param.alias,
        code: param.code,
        label: param.label,
        subject,
        ty: type_name(param.ty),
        unit: param.unit.map(|unit| unit.symbol()),
        since: param.since.map(|version| version.short()),
        extensions: param.extensions,
        values: param.ty.names().map(|names| names.0.iter().map(|member| member.1).collect()),
        help: param.help,
        full_key: Key::Param(scope, param).name(),
    }
}

fn type_name(ty: Type) -> String {
    let element = |element| match element {
        Element::Bool => "boolean".into(),
        Element::Unsigned(_) | Element::Signed | Element::Byte => "integer".into(),
        Element::Version => "version".into(),
        Element::Flags(_) => "flags".into(),
        Element::Enum(..) | Element::SpirvCapability => "name".into(),
        Element::Uuid => "UUID".into(),
        Element::Luid => "LUID".into(),
        Element::Name => "string".into(),
        Element::PlatformHandle => "platform index".into(),
        Element::DeviceHandle => "P:D".into(),
        Element::Struct(layout) => {
            format!("{{{}}}", join(layout.fields.iter().map(|field| field.0), ", "))
        }
    };
    match ty {
        Type::Text => "string".into(),
        Type::Words(_) | Type::Strings => "list of string".into(),
        Type::One(one) => element(one),
        Type::List(item) | Type::Properties(item) => format!("list of {}", element(item)),
    }
}

pub fn list(page: &mut Page, explanations: &[Explanation]) {
    for found in explanations {
        page.gap();
        page.paragraph(0, ACCENT, &format!("{}: {}", found.full_key, found.label));
        page.paragraph(2, PLAIN, found.help);
        let conditions: Vec<_> = found
            .since
            .iter()
            .map(|since| format!("OpenCL {since}"))
            .chain(found.extensions.iter().map(|&name| name.into()))
            .collect();
        let facts = [
            (
                "C name",
                Some(format!(
                    "{} ({:#06X})",
                    join([found.name].into_iter().chain(found.alias), ", "),
                    found.code
                )),
            ),
            ("Type", Some(found.ty.clone())),
            ("Unit", found.unit.map(Into::into)),
            ("Values", found.values.as_ref().map(|values| values.join(", "))),
            (
                "Needs",
                Some(if conditions.is_empty() {
                    "nothing advertises it; asked under --all-props".into()
                } else {
                    conditions.join(" or ")
                }),
            ),
        ];
        for (label, text) in facts {
            text.inspect(|text| page.labelled(2, (DIM, label), 8, (PLAIN, text)));
        }
    }
}
