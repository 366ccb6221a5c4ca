//! Reads the output of `clinfo --json` into a report.
//!
//! ```text
//! { "platforms" : [ { "CL_PLATFORM_NAME" : "Acme CL" } ],
//!   "devices" : [ { "online" : [ { "CL_DEVICE_NAME" : "Acme GPU" } ] } ] }
//! ```
//!
//! `devices` has one entry for each platform, in the same order. The text is often not valid JSON,
//! so `repair.rs` mends it first. The keys are the labels of raw output. Each value is converted to
//! the text that raw output would have, so that the parsers in `values.rs` serve both formats.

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

/// The top level of clinfo's JSON. Each platform and device stays unparsed text until it is read,
/// so that only one of them is in memory as a tree at a time.
#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow, default)]
    platforms: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    devices: Vec<Devices<'a>>,
    icd_loader: Option<Node>,
}

/// One platform's devices. `online` has the real ones. AMD's offline devices are not read.
#[derive(Deserialize)]
struct Devices<'a> {
    #[serde(borrow, default)]
    online: Vec<&'a RawValue>,
}

/// Whether the object that `text` starts with is clinfo's JSON. `valid` is the text of the whole
/// object, if the object is valid JSON.
///
/// The first key must be one of clinfo's, but other programs have keys such as `devices` too. So
/// one of these must also be true:
///
/// - The key is followed by `" : "`, which is clinfo's own spacing.
/// - The object has keys that only clinfo uses. These survive reformatting by a tool such as jq.
/// - The object starts with an empty list of platforms.
pub fn is_clinfo_json(text: &str, valid: Option<&str>) -> bool {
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

/// Refuses JSON that has very many values for its size, before it is parsed.
///
/// Each value takes about 100 bytes of memory once it is parsed, so a large array of single digits
/// would take fifty times the file's size. The number of values is estimated from the commas and
/// opening brackets.
pub fn ensure_not_too_dense(json: &str) -> Result<()> {
    const VALUES_ALWAYS_ALLOWED: usize = 100_000;
    const MIN_BYTES_PER_VALUE: usize = 8;
    let values = memchr::memchr3_iter(b',', b'[', b'{', json.as_bytes()).count();
    ensure!(
        values <= VALUES_ALWAYS_ALLOWED.max(json.len() / MIN_BYTES_PER_VALUE),
        "its JSON holds {values} values, far more than a report of its size"
    );
    Ok(())
}

/// Reads clinfo's JSON. `text` starts at the opening brace. It may continue past the closing brace,
/// or stop before it. Returns how many bytes of `text` were used, and the result.
pub fn read(text: &str) -> (usize, Result<Imported>) {
    let repaired = repair::repair(text);
    (repaired.length, repaired.json.and_then(|json| read_repaired(&json, repaired.was_cut)))
}

fn read_repaired(json: &str, was_cut: bool) -> Result<Imported> {
    ensure_not_too_dense(json)?;
    let document: Document = serde_json::from_str(json).context(NOT_VALID)?;
    let parse = |object: &RawValue| serde_json::from_str::<Node>(object.get()).context(NOT_VALID);
    let mut sections = Sections::default();
    let mut is_filtered = false;
    for platform in &document.platforms {
        let platform = parse(platform)?;
        // With `-d`, the platforms are empty objects.
        is_filtered |= platform.entries().is_empty();
        sections.start_platform();
        read_object(&mut sections, Scope::Platform, &platform);
    }
    for devices in &document.devices {
        sections.set_device_count(ImportFormat::ClinfoRaw, devices.online.len());
        for device in &devices.online {
            sections.start_device();
            read_object(&mut sections, Scope::Device, &parse(device)?);
        }
    }
    for (key, node) in document.icd_loader.iter().flat_map(Node::entries) {
        if sections.record_loader_row(key, &to_raw_text(node, Form::Plain)).is_none() {
            sections.not_understood.add(|| format!("the key {key}"));
        }
    }
    // Setting the count lets the report be marked as complete.
    if !was_cut && !is_filtered {
        sections.platform_count = Some(document.platforms.len());
    }
    sections.finish(FORMAT)
}

/// Records the parameters of one platform or device, which the caller has just started.
fn read_object(sections: &mut Sections, scope: Scope, object: &Node) {
    // With `-l`, a platform or a device is not an object but a string that holds its name.
    let name = if scope == Scope::Platform { "CL_PLATFORM_NAME" } else { "CL_DEVICE_NAME" };
    let named = matches!(object, Node::Text(_)).then_some((name, object));
    for (key, node) in object.entries().iter().map(|(key, node)| (key.as_str(), node)).chain(named)
    {
        if matches!(node, Node::Null) {
            continue;
        }
        let label = find_label(FORMAT, key).filter(|(label, _)| label.scope == scope);
        let read = label.and_then(|(label, _)| {
            let text = to_raw_text(node, label.row.form);
            match scope {
                Scope::Platform => sections.record_platform_row(label.row, &text, Mode::Raw),
                Scope::Device => sections.record_device_row(label.row, &text, Mode::Raw),
            }
        });
        if read.is_none() {
            sections.not_understood.add(|| format!("the key {key}"));
        }
    }
}

/// Converts a JSON value to text that `values::record` can parse as raw output.
fn to_raw_text(node: &Node, form: Form) -> String {
    let field = |node: &Node, key| {
        node.get(key).map(|inner| to_raw_text(inner, Form::Plain)).unwrap_or_default()
    };
    match (node, form) {
        (Node::Null, _) => String::new(),
        (Node::Bool(value), _) => value.to_string(),
        // A script that rewrote the file may have turned `8` into `8.0`. Formatting the number as
        // an `f64` removes the point again.
        (Node::Number(number), _) => match number.as_f64() {
            Some(float) if number.is_f64() => float.to_string(),
            _ => number.to_string(),
        },
        (Node::Text(text), _) => text.clone(),
        (Node::List(items), _) => {
            join(items.iter().map(|item| to_raw_text(item, Form::Plain)), " | ")
        }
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
        // A bitfield or a version has its number under the key `raw`.
        (Node::Object(_), _) => field(node, "raw"),
    }
}
