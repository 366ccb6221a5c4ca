//! Reads clinfo's JSON, by spelling each value as its raw output would.

use anyhow::{Context, Result, ensure};
use clprobe_model::catalog::Scope;
use clprobe_model::report::ImportFormat;
use clprobe_model::text::join;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::line::find_label;
use super::sections::Sections;
use super::{Imported, repair};
use crate::Mode;
use crate::node::Node;
use crate::row::Form;

const FORMAT: ImportFormat = ImportFormat::ClinfoJson;
const NOT_VALID: &str = "it starts as clinfo's JSON, but is not valid JSON";

/// Platforms and devices stay text until their turn comes, which saves most of the memory.
#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow, default)]
    platforms: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    devices: Vec<Devices<'a>>,
    icd_loader: Option<Node>,
}

#[derive(Deserialize)]
struct Devices<'a> {
    #[serde(borrow, default)]
    online: Vec<&'a RawValue>,
}

/// Whether `text`, which starts at a brace, is clinfo's. `valid` is the object, if it is valid JSON.
///
/// Other programs have keys such as `devices` too. clinfo's own spacing shows that it is clinfo's,
/// and after a tool such as jq its parameters do.
pub fn starts(text: &str, valid: Option<&str>) -> bool {
    let first_key = text[1..].trim_start();
    let keys = ["\"platforms\"", "\"devices\"", "\"icd_loader\""];
    let Some(rest) = keys.iter().find_map(|key| first_key.strip_prefix(key)) else { return false };
    let seen = valid.unwrap_or(&text[..text.floor_char_boundary(200)]);
    let value = rest.trim_start().trim_start_matches(':').trim_start();
    let is_empty_list =
        value.strip_prefix('[').is_some_and(|list| list.trim_start().starts_with(']'));
    rest.starts_with(" : ")
        || ["\"CL_PLATFORM_", "\"CL_DEVICE_", "\"CL_ICDL_", "\"online\""]
            .iter()
            .any(|key| seen.contains(key))
        || (first_key.starts_with(keys[0]) && is_empty_list)
}

/// Refuses JSON that is little but punctuation. Each value takes about 100 bytes once it is read,
/// so a large array of digits would take fifty times the file's size.
pub fn ensure_sparse(json: &str) -> Result<()> {
    const HARMLESS_VALUES: usize = 100_000;
    const FEWEST_BYTES_A_VALUE: usize = 8;
    let values = memchr::memchr3_iter(b',', b'[', b'{', json.as_bytes()).count();
    ensure!(
        values <= HARMLESS_VALUES.max(json.len() / FEWEST_BYTES_A_VALUE),
        "its JSON holds {values} values, far more than a report of its size"
    );
    Ok(())
}

/// `text` starts at the opening brace, and may run on past the closing one or stop short of it.
/// Also returns how much of it was clinfo's.
pub fn read(text: &str) -> (usize, Result<Imported>) {
    let repaired = repair::repair(text);
    (repaired.length, repaired.json.and_then(|json| read_repaired(&json, repaired.was_cut)))
}

fn read_repaired(json: &str, was_cut: bool) -> Result<Imported> {
    ensure_sparse(json)?;
    let document: Document = serde_json::from_str(json).context(NOT_VALID)?;
    let parse = |object: &RawValue| serde_json::from_str::<Node>(object.get()).context(NOT_VALID);
    let mut sections = Sections::default();
    let mut is_filtered = false;
    for platform in &document.platforms {
        let platform = parse(platform)?;
        // Under -d the platforms are empty objects.
        is_filtered |= platform.entries().is_empty();
        sections.start_platform();
        read_object(&mut sections, Scope::Platform, &platform);
    }
    for devices in &document.devices {
        sections.count_devices(ImportFormat::ClinfoRaw, devices.online.len());
        for device in &devices.online {
            sections.start_device();
            read_object(&mut sections, Scope::Device, &parse(device)?);
        }
    }
    for (key, node) in document.icd_loader.iter().flat_map(Node::entries) {
        if sections.loader_row(key, &raw(node, Form::Plain)).is_none() {
            sections.not_understood.add(|| format!("the key {key}"));
        }
    }
    if !was_cut && !is_filtered {
        sections.platform_count = Some(document.platforms.len());
    }
    sections.finish(FORMAT)
}

fn read_object(sections: &mut Sections, scope: Scope, object: &Node) {
    // Under -l there is only the name.
    let name = if scope == Scope::Platform { "CL_PLATFORM_NAME" } else { "CL_DEVICE_NAME" };
    let named = matches!(object, Node::Text(_)).then_some((name, object));
    for (key, node) in object.entries().iter().map(|(key, node)| (key.as_str(), node)).chain(named)
    {
        if matches!(node, Node::Null) {
            continue;
        }
        let label = find_label(FORMAT, key).filter(|(label, _)| label.scope == scope);
        let read = label.and_then(|(label, _)| {
            let text = raw(node, label.row.form);
            match scope {
                Scope::Platform => sections.current_platform_row(label.row, &text, Mode::Raw),
                Scope::Device => sections.device_row(label.row, &text, Mode::Raw),
            }
        });
        if read.is_none() {
            sections.not_understood.add(|| format!("the key {key}"));
        }
    }
}

fn raw(node: &Node, form: Form) -> String {
    let field =
        |node: &Node, key| node.get(key).map(|inner| raw(inner, Form::Plain)).unwrap_or_default();
    match (node, form) {
        (Node::Null, _) => String::new(),
        (Node::Bool(value), _) => value.to_string(),
        // A script that rewrote the file may have given whole numbers a point.
        (Node::Number(number), _) => match number.as_f64() {
            Some(float) if number.is_f64() => float.to_string(),
            _ => number.to_string(),
        },
        (Node::Text(text), _) => text.clone(),
        (Node::List(items), _) => join(items.iter().map(|item| raw(item, Form::Plain)), " | "),
        (Node::Object(entries), Form::NameVersions) => {
            let packed = |entry| field(entry, "raw").parse::<u32>().unwrap_or(0);
            join(entries.iter().map(|(name, entry)| format!("{name}:{:#x}", packed(entry))), " ")
        }
        (Node::Object(entries), Form::QueueFamilies) => join(
            entries.iter().map(|(name, entry)| {
                format!("{name}:{}:{}:", field(entry, "count"), field(entry, "proprerties"))
            }),
            " ",
        ),
        (Node::Object(_), _) => field(node, "raw"),
    }
}
