//! Looks up a name for `clprobe explain`, and draws the explanations.
//!
//! A name may be a *parameter*, which is a property that a driver can be asked for, or any other
//! *term*, such as an extension or an error code. Parameters are searched here, and terms in
//! `crate::explain`. [`Found`] is also the output of `explain --json`.

use clprobe_model::catalog::{Element, Param, Scope, Type};
use clprobe_model::report::SCHEMA_VERSION;
use clprobe_model::select::key::Key;
use clprobe_model::text::{closest, join};
use serde::Serialize;

use super::page::{ACCENT, DIM, PLAIN, Page};
use crate::explain;
use crate::explain::{Term, TermKind};

/// The width of the labels under an entry.
const LABEL_WIDTH: usize = 8;
/// After an exact match, the other matches are named only if there are at most this many.
const MAX_OTHER_MATCHES: usize = 12;

/// All that one pattern matches.
#[derive(Serialize)]
pub struct Found {
    schema_version: u32,
    parameters: Vec<Explanation>,
    terms: Vec<Term>,
}

impl Found {
    pub fn is_empty(&self) -> bool {
        self.parameters.is_empty() && self.terms.is_empty()
    }
}

/// The description of one parameter.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Explanation {
    /// The kind of object that has the parameter, such as a platform or a device.
    scope: &'static str,
    key: &'static str,
    /// The name of the constant in OpenCL's C headers.
    name: &'static str,
    alias: Option<&'static str>,
    code: u32,
    label: &'static str,
    /// The title of the section that shows the parameter.
    subject: &'static str,
    #[serde(rename = "type")]
    ty: String,
    unit: Option<&'static str>,
    /// The version of OpenCL that introduced the parameter. `None` if it is in no version of the
    /// core specification.
    since: Option<String>,
    extensions: &'static [&'static str],
    /// The names that an enumeration or a set of flags can hold.
    values: Option<Vec<&'static str>>,
    help: &'static str,
    /// The key as `--fields` takes it, with any prefix such as `platform.`.
    #[serde(skip)]
    full_key: String,
}

pub fn find(pattern: &str) -> Found {
    Found {
        schema_version: SCHEMA_VERSION,
        parameters: find_parameters(pattern),
        terms: explain::find(pattern),
    }
}

/// Returns a known name that is close to `pattern`, for when `pattern` matched nothing.
pub fn suggest(pattern: &str) -> Option<String> {
    let mut names: Vec<String> = Key::params().map(Key::name).collect();
    names.extend(Key::params().filter_map(Key::param).map(|param| param.c_name.into()));
    for term in explain::terms() {
        names.extend(term.names().map(String::from));
    }
    // A number that is one digit off is a different error, and not a misspelling.
    if pattern.parse::<i64>().is_ok() { None } else { closest(pattern, names) }
}

/// The parameters with `pattern` in a name or in the label. An exact key stands first.
fn find_parameters(pattern: &str) -> Vec<Explanation> {
    // As a part of a name, an error's number would match by accident.
    if pattern.starts_with('-') && pattern.parse::<i64>().is_ok() {
        return Vec::new();
    }
    let exact = Key::named(pattern);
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

/// Explains what the user most likely meant, and only names the other matches.
///
/// If `pattern` is exactly the name of a term, that term is explained, with any parameter that has
/// exactly that key. Otherwise all the matching parameters are explained. If there are none, every
/// matching term is explained.
pub fn draw(page: &mut Page, found: &Found, pattern: &str) {
    let names_a_term = found.terms.iter().any(|term| term.is_named(pattern));
    let shows_every_term = pattern.is_empty() || (!names_a_term && found.parameters.is_empty());
    let exact_key = Key::named(pattern).map(Key::name);
    let (terms, other_terms): (Vec<_>, Vec<_>) =
        found.terms.iter().partition(|term| shows_every_term || term.is_named(pattern));
    let (parameters, other_parameters): (Vec<_>, Vec<_>) = found
        .parameters
        .iter()
        .partition(|parameter| !names_a_term || exact_key.as_ref() == Some(&parameter.full_key));
    for term in &terms {
        draw_term(page, term);
    }
    for parameter in parameters {
        draw_parameter(page, parameter);
    }
    let others: Vec<&String> = (other_parameters.iter().map(|parameter| &parameter.full_key))
        .chain(other_terms.iter().map(|term| &term.name))
        .filter(|name| !terms.iter().any(|term| term.see.contains(name)))
        .collect();
    // Most names have `id` or `device` in them somewhere, and such a list would bury the answer.
    if !others.is_empty() && (!names_a_term || others.len() <= MAX_OTHER_MATCHES) {
        page.gap();
        page.paragraph(0, DIM, &format!("Also matching: {}", join(others, ", ")));
    }
}

fn draw_term(page: &mut Page, term: &Term) {
    let kind = match term.kind {
        TermKind::Word => join(&term.aliases, ", "),
        TermKind::DerivedKey => "a key that clprobe derives".into(),
        TermKind::HostKey => "a fact about the machine".into(),
        TermKind::Extension => "an extension".into(),
        TermKind::Feature => "an optional feature of OpenCL C".into(),
        TermKind::Error => format!("error code {}", term.code.unwrap_or_default()),
        TermKind::WindowsStatus => format!("Windows's status {:#X}", term.code.unwrap_or_default()),
        TermKind::Finding => "a finding of `clprobe doctor`".into(),
        TermKind::Cause => "a cause that `clprobe doctor` can find".into(),
        TermKind::LintRule => "a rule of `clprobe lint`".into(),
    };
    let title = match term.kind {
        TermKind::Word if kind.is_empty() => term.name.clone(),
        TermKind::Word => format!("{} (also {kind})", term.name),
        _ => format!("{}: {kind}", term.name),
    };
    let facts = [
        ("Fix", term.fix.unwrap_or_default().into()),
        ("Source", term.reference.unwrap_or_default().into()),
        ("See", term.see.join(", ")),
    ];
    draw_entry(page, &title, &term.help, &facts);
}

fn draw_parameter(page: &mut Page, parameter: &Explanation) {
    let mut needs: Vec<_> = parameter.since.iter().map(|since| format!("OpenCL {since}")).collect();
    needs.extend(parameter.extensions.iter().map(|&name| name.into()));
    if needs.is_empty() {
        needs.push("nothing advertises it; asked under --all-props".into());
    }
    let c_names = join([parameter.name].into_iter().chain(parameter.alias), ", ");
    let facts = [
        ("C name", format!("{c_names} ({:#06X})", parameter.code)),
        ("Type", parameter.ty.clone()),
        ("Unit", parameter.unit.unwrap_or_default().into()),
        ("Values", join(parameter.values.iter().flatten(), ", ")),
        ("Needs", needs.join(" or ")),
    ];
    draw_entry(
        page,
        &format!("{}: {}", parameter.full_key, parameter.label),
        parameter.help,
        &facts,
    );
}

/// Draws a title, an explanation and labelled facts. A fact whose text is empty is left out.
fn draw_entry(page: &mut Page, title: &str, help: &str, facts: &[(&str, String)]) {
    page.gap();
    page.paragraph(0, ACCENT, title);
    page.paragraph(2, PLAIN, help);
    for (label, text) in facts.iter().filter(|(_, text)| !text.is_empty()) {
        page.labelled(2, (DIM, label), LABEL_WIDTH, (PLAIN, text));
    }
}
