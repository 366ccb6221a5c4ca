//! Writes clinfo's JSON, which holds the rows of raw output, keyed by their C names.
//!
//! ```text
//! {"platforms": [{"CL_PLATFORM_NAME": "Acme CL"}],
//!  "devices": [{"online": [{"CL_DEVICE_NAME": "Acme GPU"}]}],
//!  "icd_loader": {"CL_ICDL_NAME": "Acme Loader"}}
//! ```
//!
//! `devices` has one entry for each platform, in the same order. With `-l`, each platform and
//! device is just a string that holds its name. The odd keys `" raw "` and `"proprerties"` are
//! clinfo's own, so do not correct them.

use anyhow::Result;
use clprobe_model::catalog::Version;
use clprobe_model::catalog::params::PLATFORM_NAME;
use clprobe_model::report::{Device, Platform, Value};
use clprobe_model::text;

use super::cell::Cell;
use super::writer::Writer;
use super::{closing, spelling};
use crate::Mode;
use crate::node::Node;
use crate::row::Form;
use crate::words;
use crate::words::Words;

/// The whole output, as one line of JSON.
pub fn document(writer: &Writer) -> Result<String> {
    let platforms = writer.platforms().map(|platform| {
        if writer.view.list {
            Node::Text(platform.get(PLATFORM_NAME).unwrap_or_default().into())
        } else {
            object(writer.platform_cells(platform))
        }
    });
    let mut document = vec![("platforms", Node::List(platforms.collect()))];
    if !writer.report.platforms.is_empty() {
        document.push((
            "devices",
            Node::List(writer.platforms().map(|platform| devices_of(writer, platform)).collect()),
        ));
    }
    if let Some(facts) = closing::loader_facts(writer) {
        let detected = closing::detected_version(writer).map(Version::short);
        let detected = detected.as_deref().map(|version| ("_detected_version", version));
        let facts = facts.into_iter().map(|(_, c_name, value)| (c_name, value)).chain(detected);
        document.push((
            "icd_loader",
            Node::object(facts.map(|(key, value)| (key, Node::Text(value.into())))),
        ));
    }
    let json = serde_json::to_string(&Node::object(document))?;
    Ok(text::escape_in_json(&json, &[]).into_owned() + "\n")
}

/// A platform's entry in `devices`. Its real devices are under `online`. If AMD's offline devices
/// were listed too, they are under `offline`.
fn devices_of(writer: &Writer, platform: &Platform) -> Node {
    let list = |devices: &[Device], offline| {
        let nodes = writer.devices(devices).filter_map(|device| {
            let mut cells = writer.device_cells(platform, device, offline);
            if writer.view.list {
                cells.next().map(|name| value(&name))
            } else {
                Some(object(cells))
            }
        });
        Node::List(nodes.collect())
    };
    let mut entries = vec![("online", list(&platform.devices, false))];
    if let Some(Ok(devices)) = &platform.offline_devices {
        entries.push(("offline", list(devices, true)));
    }
    Node::object(entries)
}

fn object<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Node {
    Node::object(cells.map(|cell| (cell.c_name(), value(&cell))))
}

/// A bitfield: its number under `raw`, and the names of its set flags under `key`.
fn bitfield(bits: u64, key: &str, names: Vec<String>) -> Node {
    Node::object([("raw", Node::number(bits)), (key, Node::texts(names))])
}

/// A bitfield whose list of names ends with any unknown bits, as one hexadecimal number.
fn flags(words: Words, bits: u64, key: &str) -> Node {
    bitfield(bits, key, spelling::flags(words, bits, Mode::Raw))
}

/// A version: its packed number under `raw_key`, and its dotted form under `version`.
fn version(raw_key: &str, version: Version) -> Node {
    Node::object([
        (raw_key, Node::number(version.pack().into())),
        ("version", Node::Text(version.to_string())),
    ])
}

/// The value as a JSON number with its sign, or `None` if the value is no number.
fn integer(value: &Value) -> Option<Node> {
    let Value::Number(number) = value else { return None };
    serde_json::Number::from_i128(*number).map(Node::Number)
}

/// A cell's value in JSON. An error is written as a string.
fn value(cell: &Cell) -> Node {
    if let Some(error) = &cell.error {
        return Node::Text(error.clone());
    }
    let number = cell.number();
    let items = cell.value().items().iter();
    match cell.row.form {
        Form::Version => version(
            if cell.device.is_some() { " raw " } else { "raw" },
            Version::unpack(number as u32),
        ),
        Form::NameVersions => Node::object(
            items
                .map(spelling::name_and_version)
                .map(|(name, number)| (name, version("raw", number))),
        ),
        Form::Numbers(_) | Form::FreeMemory => Node::List(items.filter_map(integer).collect()),
        Form::Flags(words) | Form::Checklist(words) => flags(words, number, words.json_key),
        Form::Precision(words, _) => {
            bitfield(number, words.json_key, spelling::known_flags(words, number, Mode::Raw))
        }
        Form::Choices(words, unknown) => {
            Node::texts(spelling::choices(cell, words, unknown, Mode::Raw))
        }
        Form::Peers => Node::texts(items.map(Value::to_string)),
        Form::QueueFamilies => Node::object(items.map(spelling::queue_family).map(|family| {
            let fields = [
                ("count", Node::number(family.count)),
                ("proprerties", flags(words::QUEUE, family.properties, "properties")),
                ("capabilities", flags(words::INTEL_QUEUE, family.capabilities, "capabilities")),
            ];
            (family.name, Node::object(fields))
        })),
        Form::Luid | Form::Choice(_) | Form::Interops | Form::PciAddress => {
            Node::Text(spelling::value(cell, Mode::Raw))
        }
        _ => match (cell.value(), cell.string()) {
            (Value::Bool(yes), _) => Node::Bool(*yes),
            (_, Some(text)) => Node::Text(text.into()),
            (value, None) => {
                integer(value).filter(|_| cell.is_defined()).unwrap_or(Node::number(number))
            }
        },
    }
}
