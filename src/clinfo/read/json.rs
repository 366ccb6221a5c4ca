//! Reads clinfo's JSON, by spelling each value as its raw output would.

use anyhow::{Context, Result};

use super::sections::Sections;
use super::{Imported, mend, text};
use crate::catalog::Scope;
use crate::clinfo::Mode;
use crate::clinfo::node::Node;
use crate::clinfo::row::Form;
use crate::report::ImportFormat;
use crate::text::join;

/// `json` starts at the opening brace, and may run on past the closing one or stop short of it.
pub fn read(json: &str) -> Result<Imported> {
    let mended = mend::mend(json)?;
    let document: Node = serde_json::from_str(&mended.json)
        .context("it starts as clinfo's JSON, but is not valid JSON")?;
    let list = |key| document.get(key).map_or(&[][..], Node::items);
    let labels = text::labels(ImportFormat::ClinfoJson);
    let mut sections = Sections::new();
    let read_object = |sections: &mut Sections, scope, object: &Node| {
        // Under -l there is only the name.
        let name = if scope == Scope::Platform { "CL_PLATFORM_NAME" } else { "CL_DEVICE_NAME" };
        let named = matches!(object, Node::Text(_)).then_some((name, object));
        for (key, node) in
            object.entries().iter().map(|(key, node)| (key.as_str(), node)).chain(named)
        {
            let row = labels
                .iter()
                .find(|(label, own, _)| (*label, *own) == (key, scope))
                .map(|(.., row)| *row);
            let read = row.and_then(|row| match scope {
                Scope::Platform => sections.platform_row(row, &raw(node, row.form), Mode::Raw),
                Scope::Device => sections.device_row(row, &raw(node, row.form), Mode::Raw),
            });
            sections.not_understood += usize::from(read.is_none());
        }
    };

    for platform in list("platforms") {
        sections.start_platform().context("it has too many platforms")?;
        read_object(&mut sections, Scope::Platform, platform);
    }
    for (index, devices) in list("devices").iter().enumerate() {
        let online = devices.get("online").map_or(&[][..], Node::items);
        sections.enter(index, Some(online.len())).context("it has too many platforms")?;
        for device in online {
            sections.start_device().context("it has too many devices")?;
            read_object(&mut sections, Scope::Device, device);
        }
    }
    for (key, node) in document.get("icd_loader").map_or(&[][..], Node::entries) {
        sections.not_understood +=
            usize::from(sections.loader_row(key, &raw(node, Form::Plain)).is_none());
    }
    // Under -d the platforms are empty objects.
    let is_filtered = list("platforms").iter().any(|platform| platform.entries().is_empty());
    sections.platform_count = (!mended.was_cut && !is_filtered).then_some(list("platforms").len());
    Ok(sections.finish(ImportFormat::ClinfoJson))
}

fn raw(node: &Node, form: Form) -> String {
    let field =
        |node: &Node, key| node.get(key).map(|inner| raw(inner, Form::Plain)).unwrap_or_default();
    match (node, form) {
        (Node::Null, _) => String::new(),
        (Node::Bool(value), _) => value.to_string(),
        (Node::Number(number), _) => number.to_string(),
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
