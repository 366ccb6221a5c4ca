//! Writes reports, comparisons and differences as Markdown, for pasting into a bug tracker.
//!
//! The wording is shared with the text views. All text goes through [`Document`], which keeps a
//! driver's strings from being read as markup. A Markdown report ends with the whole report in a
//! collapsed section, so that `--from` can open it again.

mod device;
mod syntax;

use anyhow::Result;
use clprobe_clinfo::input::packed;
use clprobe_model::ability::Ability;
use clprobe_model::limits::UNPACKED_BYTES;
use clprobe_model::report::{DeviceId, Report, json, json_name};
use clprobe_model::text::join;
use device::{Detail, DeviceView};
use indexmap::IndexMap;
use syntax::Document;

use super::compare::Comparison;
use super::page::Cell;
use super::summary_columns;
use super::{application, diff, findings, overview};
use crate::diff::Change;

/// The most characters that a GitHub comment may have.
pub const GITHUB_CHARACTERS: usize = 65_536;

/// Writes a summary for people, and then the whole report in a collapsed section.
///
/// That section is plain JSON if the result fits in a GitHub comment. Otherwise the JSON is
/// compressed, and if need be the summary loses its lists of extensions. If even that does not fit,
/// the plain form is returned.
pub fn report(report: &Report) -> Result<String> {
    let json = json::escaped(serde_json::to_string(report)?, &['<', '`']);
    let with_folded = |detail, language, folded: &str| {
        let mut document = readable_part(report, detail);
        document.collapsed_code(
            "The whole report, for <code>clprobe --from</code>",
            language,
            folded,
        );
        document.finish()
    };
    let fits = |text: &String| text.chars().count() <= GITHUB_CHARACTERS;

    let plain = with_folded(Detail::Full, "json", &json);
    // A report above this size could not be unpacked again.
    if fits(&plain) || json.len() > UNPACKED_BYTES {
        return Ok(plain);
    }
    let packed = packed::pack(&json)?;
    let details = [Detail::Full, Detail::WithoutExtensions].into_iter();
    Ok(details.map(|detail| with_folded(detail, "text", &packed)).find(fits).unwrap_or(plain))
}

fn readable_part(report: &Report, detail: Detail) -> Document {
    let mut document = Document::default();
    document.heading(2, "OpenCL report");
    write_device_table(&mut document, report);
    for remark in &overview::remarks(report) {
        document.paragraph("Note:", remark);
    }
    document.table(&["Host", ""], host(report));
    document.table(
        &["Driver", "Library", "Result"],
        report.drivers.iter().map(|driver| {
            vec![
                driver.source.clone(),
                driver.library.clone(),
                overview::driver_outcome(report, driver),
            ]
        }),
    );
    if report.application.is_some() {
        let lines = application::lines(report).into_iter();
        document.table(&["The program"], lines.map(|(_, line)| vec![line]));
    }
    write_findings(&mut document, report);
    for (view, ids) in &distinct_devices(report) {
        view.write(&mut document, ids, detail);
    }
    document
}

/// Writes the summary's table, with an extra column for each device's main abilities, such as
/// `fp64`. A question mark means that the report does not say whether the device has the ability.
fn write_device_table(document: &mut Document, report: &Report) {
    let (mut heading, mut rows) = summary_columns::table(report, &summary_columns::of(report));
    heading.insert(heading.len() - 1, "Capabilities".into());
    for (row, device) in rows.iter_mut().zip(report.devices()) {
        let abilities =
            Ability::MAIN.into_iter().filter_map(|ability| match device.has_ability(ability) {
                Some(true) => Some(ability.key().to_owned()),
                Some(false) => None,
                None => Some(format!("{}?", ability.key())),
            });
        row.insert(row.len() - 1, join(abilities, ", "));
    }
    document.table(&heading, rows);
}

fn write_findings(document: &mut Document, report: &Report) {
    let shown: Vec<_> = report.findings.iter().filter(|finding| !finding.is_quiet).collect();
    if !shown.is_empty() {
        document.heading(3, "Findings");
    }
    for finding in shown {
        // The finding's heading takes the place of its first paragraph's label.
        let mut heading = Some(findings::heading(finding));
        for part in findings::parts(finding) {
            let label = part.label.trim_end_matches(':');
            document.paragraph(heading.take().as_deref().unwrap_or(label), &part.text);
            if let Some(command) = part.command {
                document.code("", command);
            }
        }
    }
}

/// Each device's view, with the ids of all the devices that have the same one.
fn distinct_devices(report: &Report) -> IndexMap<DeviceView, Vec<DeviceId>> {
    let mut devices: IndexMap<_, Vec<_>> = IndexMap::new();
    for entry in report.entries() {
        devices.entry(DeviceView::of(entry)).or_default().push(entry.device.id);
    }
    devices
}

fn host(report: &Report) -> Vec<Vec<String>> {
    let host = &report.host;
    let known = [
        ("Report", Some(overview::origin(report))),
        ("Kernel", host.kernel.clone()),
        ("CPU", host.cpu.clone()),
        ("Loader", Some(overview::loader(report))),
    ];
    let rows = known.into_iter().filter_map(|(label, text)| Some((label, text?)));
    let gpus = host.gpus.iter().map(|gpu| {
        (
            "GPU",
            gpu.title()
                + &gpu
                    .driver_release()
                    .map(|release| format!(", driver {release}"))
                    .unwrap_or_default(),
        )
    });
    let layers = report.layers.iter().map(|layer| ("Layer", layer.library.clone()));
    let variables =
        host.environment.iter().map(|(name, value)| ("Variable", format!("{name}={value}")));
    rows.chain(gpus)
        .chain(layers)
        .chain(variables)
        .map(|(label, text)| vec![label.into(), text])
        .collect()
}

pub fn comparison(comparison: &Comparison) -> String {
    let table_row = |label: String, cells: Vec<Cell>| -> Vec<String> {
        [label].into_iter().chain(cells.into_iter().map(|(_, text)| text)).collect()
    };
    let heading = comparison.heading(&comparison.columns).into_iter();
    let mut rows: Vec<_> = heading.map(|(title, cells)| table_row(title.into(), cells)).collect();
    for section in comparison.rows.chunk_by(|a, b| a.section == b.section) {
        if let Some(title) = section[0].section {
            rows.push(vec![title.into()]);
        }
        for row in section {
            let mark = if row.differs { "≠ " } else { "" };
            let cells = Comparison::cells(row, &comparison.columns);
            rows.push(table_row(format!("{mark}{}", row.label), cells));
        }
    }
    let mut document = Document::default();
    document.heading(2, "OpenCL devices side by side");
    for (name, shortfall) in comparison.highlights() {
        document.paragraph(&name, &shortfall);
    }
    document.table(&rows.remove(0), rows);
    document.paragraph("Note:", &comparison.conclusion("≠"));
    document.finish()
}

pub fn changes(changes: &[Change]) -> String {
    let mut document = Document::default();
    let sections = diff::sections(changes);
    document.heading(2, "OpenCL differences");
    document.paragraph(&diff::total(&sections), "");
    for section in &sections {
        write_section(&mut document, section);
    }
    document.finish()
}

pub fn groups(groups: &[diff::NamedGroup]) -> String {
    let mut document = Document::default();
    document.heading(2, "OpenCL differences");
    document.paragraph(&diff::total_of_groups(groups), "");
    for group in groups {
        let (lead, names) = group.heading();
        document.heading(3, &format!("{lead} {names}"));
        for section in &diff::sections(&group.changes) {
            write_section(&mut document, section);
        }
    }
    document.finish()
}

fn write_section(document: &mut Document, section: &diff::Section) {
    document.paragraph(&format!("{}:", json_name(section.kind)), &section.title);
    let signed =
        |sign, items: Vec<String>| join(items.iter().map(|item| format!("{sign} {item}")), ", ");
    let rows = section.changes.iter().filter_map(|change| {
        let [removed, added] = diff::items(change);
        let [old, new] = match change.added {
            Some(_) => [signed('-', removed), signed('+', added)],
            None => diff::sides(change),
        };
        Some(vec![change.key.clone()?, old, new])
    });
    document.table(&["Key", "Old", "New"], rows);
}
