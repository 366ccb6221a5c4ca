//! Reports and differences for a bug tracker.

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
use super::{application, diff, findings, overview};
use crate::diff::Change;

/// The longest comment that GitHub takes.
pub const GITHUB_CHARACTERS: usize = 65_536;

/// The report for people, and then the whole of it folded away. The folded part is plain JSON,
/// unless compressing it is what makes the report fit a comment.
pub fn report(report: &Report) -> Result<String> {
    let json = json::escaped(serde_json::to_string(report)?, &['<', '`']);
    let with_folded = |detail, language, folded: &str| {
        let mut document = for_people(report, detail);
        document.folded("The whole report, for <code>clprobe --from</code>", language, folded);
        document.finish()
    };
    let fits = |text: &String| text.chars().count() <= GITHUB_CHARACTERS;

    let plain = with_folded(Detail::Full, "json", &json);
    if fits(&plain) || json.len() > UNPACKED_BYTES {
        return Ok(plain);
    }
    let packed = packed::pack(&json)?;
    let details = [Detail::Full, Detail::WithoutExtensions].into_iter();
    Ok(details.map(|detail| with_folded(detail, "text", &packed)).find(fits).unwrap_or(plain))
}

fn for_people(report: &Report, detail: Detail) -> Document {
    let mut document = Document::default();
    document.heading(2, "OpenCL report");
    let (mut heading, mut rows) = overview::table(report);
    heading.insert(heading.len() - 1, "Capabilities".into());
    for (row, device) in rows.iter_mut().zip(report.devices()) {
        let has = Ability::MAIN.into_iter().filter_map(|it| match device.has_ability(it) {
            Some(has_it) => has_it.then(|| it.key().to_owned()),
            None => Some(format!("{}?", it.key())),
        });
        row.insert(row.len() - 1, join(has, ", "));
    }
    document.table(&heading, rows);
    overview::remarks(report).iter().for_each(|remark| document.paragraph("Note:", remark));
    document.table(&["Host", ""], host(report));
    document.table(
        &["Driver", "Library", "Result"],
        report.drivers.iter().map(|driver| {
            vec![driver.source.clone(), driver.library.clone(), overview::outcome(report, driver)]
        }),
    );
    if report.application.is_some() {
        let lines = application::lines(report).into_iter();
        document.table(&["The program"], lines.map(|(_, line)| vec![line]));
    }
    let shown = Vec::from_iter(report.findings.iter().filter(|it| !it.is_quiet));
    if !shown.is_empty() {
        document.heading(3, "Findings");
    }
    for finding in shown {
        let mut heading = Some(findings::heading(finding));
        for part in findings::parts(finding) {
            let label = part.label.trim_end_matches(':');
            document.paragraph(heading.take().as_deref().unwrap_or(label), &part.text);
            part.command.into_iter().for_each(|command| document.code("", command));
        }
    }
    for (view, ids) in &distinct_devices(report) {
        view.write(&mut document, ids, detail);
    }
    document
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
                + &gpu.driver_release().map(|it| format!(", driver {it}")).unwrap_or_default(),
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
    let row = |label: String, cells: Vec<Cell>| {
        Vec::from_iter([label].into_iter().chain(cells.into_iter().map(|it| it.1)))
    };
    let heading = comparison.heading(&comparison.columns).into_iter();
    let mut rows = Vec::from_iter(heading.map(|(title, cells)| row(title.into(), cells)));
    for section in comparison.rows.chunk_by(|a, b| a.section == b.section) {
        rows.extend(section[0].section.map(|title| vec![title.into()]));
        rows.extend(section.iter().map(|it| {
            let mark = if it.differs { "≠ " } else { "" };
            row(format!("{mark}{}", it.label), Comparison::cells(it, &comparison.columns))
        }));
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
    let (mut document, sections) = (Document::default(), diff::sections(changes));
    document.heading(2, "OpenCL differences");
    document.paragraph(&diff::total(&sections), "");
    sections.iter().for_each(|each| section(&mut document, each));
    document.finish()
}

pub fn groups(groups: &[diff::NamedGroup]) -> String {
    let mut document = Document::default();
    document.heading(2, "OpenCL differences");
    document.paragraph(&diff::total_of_groups(groups), "");
    for group in groups {
        let (lead, names) = group.heading();
        document.heading(3, &format!("{lead} {names}"));
        diff::sections(&group.changes).iter().for_each(|each| section(&mut document, each));
    }
    document.finish()
}

fn section(document: &mut Document, section: &diff::Section) {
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
