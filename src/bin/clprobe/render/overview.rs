//! Builds the summary of a report: a line about the host, a line about the loader, and a row for
//! each device.
//!
//! The *loader* is the library that OpenCL programs link to, and that loads the drivers. The
//! functions that return strings are shared with `doctor` and with Markdown.

use anstyle::Style;
use clprobe_model::catalog::params::DRIVER_VERSION;
use clprobe_model::report::{
    Driver, DriverState, Entry, ImportFormat, Kind, LoaderStatus, Report, Selection, json_name,
};
use clprobe_model::text::{count, join};

use super::diff::id_ranges;
use super::page::{BAD, BOLD, DIM, GAP, GOOD, PLAIN, Page};
use super::summary_columns;

/// Says where the report came from: clprobe's version and the machine, or the program whose output
/// was imported.
pub fn origin(report: &Report) -> String {
    let (tool, host) = (&report.tool, &report.host);
    if let Some(import) = &report.imported {
        let program = if import.format == ImportFormat::Amd { "AMD's clinfo" } else { "clinfo" };
        return format!(
            "Read from the output of {program}{}",
            if import.complete { "" } else { ", which is not complete" }
        );
    }
    let system = host
        .os_name
        .clone()
        .or(host.os.map(json_name))
        .into_iter()
        .chain(host.arch.clone())
        .chain(host.sandbox.map(json_name))
        .chain(host.root.iter().map(|_| "under CLPROBE_ROOT".into()));
    format!(
        "{} {} on {} ({})",
        tool.name,
        tool.version,
        host.name.as_deref().unwrap_or("an unnamed host"),
        join(system, ", ")
    )
}

/// Names the loader, and says whether it failed.
pub fn loader(report: &Report) -> String {
    let loader = &report.loader;
    let name = join(loader.name.iter().chain(&loader.version), " ");
    let which = match (&loader.path, name.is_empty()) {
        (Some(path), false) => format!("{name} ({path})"),
        (Some(path), true) => path.clone(),
        (None, false) => name,
        (None, true) => "unknown".into(),
    };
    let has_faulty_driver = report.drivers.iter().any(|driver| !driver.faults.is_empty());
    let culprit = if has_faulty_driver { " because of a driver" } else { "" };
    match loader.status {
        LoaderStatus::Ok => which,
        LoaderStatus::NotFound => "not found".into(),
        LoaderStatus::Skipped => "skipped; drivers were loaded directly".into(),
        LoaderStatus::LoadFailed => format!("{which} could not be loaded"),
        LoaderStatus::Crashed => format!("{which} crashed{culprit}"),
        LoaderStatus::TimedOut => format!("{which} timed out{culprit}"),
    }
}

/// Says in a few words whether a driver loaded, and which platforms it gave.
pub fn driver_outcome(report: &Report, driver: &Driver) -> String {
    let platforms = report.platforms_of(driver).map(|platform| {
        format!("{} with {}", platform.name(), count(platform.devices.len(), "device"))
    });
    match driver.state() {
        DriverState::Disabled(why) => format!("skipped ({})", json_name(why).replace('_', " ")),
        DriverState::NotLoaded(why) => format!("not loaded: {why}"),
        DriverState::Faulted(fault) => fault.to_string(),
        DriverState::NotTried => "not tried".into(),
        DriverState::NoPlatforms => "loaded, and has no platform".into(),
        DriverState::Loaded if report.platforms_of(driver).next().is_none() => "loaded".into(),
        DriverState::Loaded => join(platforms, ", "),
    }
}

/// Returns the notes on one device or on several identical ones, such as "best", "unusable" or
/// "same as 0:0". The string is empty for an ordinary device. "best" is included only if
/// `with_best` is set.
pub fn marks(entries: &[Entry], with_best: bool) -> String {
    let mut marks: Vec<String> = Vec::new();
    // Output that was cut short may have lost a better device.
    let best =
        entries.iter().find(|entry| entry.device.best == Some(true) && entry.report.is_complete());
    if with_best && let Some(best) = best {
        let is_alone = entries.len() == 1;
        marks.push(if is_alone { "best".into() } else { format!("{} is best", best.device.id) });
    }
    if entries.iter().any(|entry| !entry.device.is_usable()) {
        marks.push("unusable".into());
    }
    let preferred: Vec<_> = entries.iter().filter_map(|entry| entry.device.same_as).collect();
    if !preferred.is_empty() {
        marks.push(format!("same as {}", id_ranges(&preferred)));
    }
    marks.join(", ")
}

/// Returns the sentences under the table, for what its rows cannot show, such as a platform without
/// devices.
pub fn remarks(report: &Report) -> Vec<String> {
    let is_selection = report.selection.as_ref().is_some_and(Selection::chooses_devices);
    if !report.has_every_device() && !is_selection {
        return vec![
            "The output is not complete, so there may be devices that it does not show.".into(),
        ];
    }
    let mut remarks = Vec::new();
    if report.entries().next().is_some() {
        remarks.extend(missing_gpu_remark(report));
    } else if is_selection {
        remarks.push("No device was selected.".into());
    } else {
        remarks.push("No OpenCL device was found.".into());
    }
    if report.entries().any(|entry| !report.is_visible_to_applications(entry.platform)) {
        remarks
            .push("* Found only by loading its driver alone. Applications do not get it.".into());
    }
    for platform in report.platforms.iter().filter(|platform| platform.devices.is_empty()) {
        let title = format!("Platform {} ({})", platform.index, platform.name());
        remarks.push(match platform.listing_failure() {
            Some(failure) => format!("{title} could not list its devices: {failure}."),
            None => format!("{title} has no device."),
        });
    }
    remarks
}

/// Returns a remark if the machine is known to have no usable GPU device.
fn missing_gpu_remark(report: &Report) -> Option<String> {
    let is_known =
        report.has_every_device() && report.devices().all(|device| device.kind.is_some());
    let gpus: Vec<_> = report.devices().filter(|device| device.kind == Some(Kind::Gpu)).collect();
    if !is_known || gpus.iter().any(|gpu| gpu.is_usable()) {
        return None;
    }
    let remark =
        if gpus.is_empty() { "There is no GPU device." } else { "No GPU device is usable." };
    Some(remark.into())
}

pub fn draw_header(page: &mut Page, report: &Report) {
    page.paragraph(0, BOLD, &origin(report));
    page.labelled(0, (PLAIN, "Loader:"), 8, (PLAIN, &loader(report)));
}

/// Draws the table of devices and the remarks. A table that would wrap is drawn in a narrower form.
pub fn draw_summary(page: &mut Page, report: &Report) {
    let columns = summary_columns::of(report);
    let (heading, rows) = summary_columns::table(report, &columns);
    let right_aligned = summary_columns::right_aligned(&columns);
    if !rows.is_empty() {
        page.gap();
        let grid = page.fit(0, &heading, &rows);
        if grid.is_wrapped() {
            draw_narrow_table(page, report);
        } else {
            page.table_row(0, &grid, 0, &right_aligned);
            for (row, entry) in (1..).zip(report.entries()) {
                page.marked_table_row(&grid, row, &right_aligned, style_of_marks(entry));
            }
        }
    }
    draw_remarks(page, report);
}

fn style_of_marks(entry: Entry) -> Style {
    if !entry.device.is_usable() {
        BAD
    } else if entry.device.same_as.is_some() {
        PLAIN
    } else {
        GOOD
    }
}

fn draw_narrow_table(page: &mut Page, report: &Report) {
    let mut columns = summary_columns::of(report);
    columns.retain(|column| !column.moves_under_row);
    let (heading, rows) = summary_columns::table(report, &columns);
    let right_aligned = summary_columns::right_aligned(&columns);
    let grid = page.fit(0, &heading, &rows);
    page.table_row(0, &grid, 0, &right_aligned);
    let indent = grid.widths[0] + GAP;
    let has_addresses = summary_columns::needs_addresses(report);
    for (row, entry @ Entry { platform, device, .. }) in (1..).zip(report.entries()) {
        page.table_row(0, &grid, row, &right_aligned);
        let origin = [
            Some(platform.name().into()),
            device.get(DRIVER_VERSION).map(|version| format!("driver {}", version.trim())),
            device.pci_address.filter(|_| has_addresses).map(|address| format!("at {address}")),
        ];
        let marks = marks(&[entry], true);
        let label = if marks.is_empty() { marks } else { format!("[{marks}] ") };
        let origin = join(origin.into_iter().flatten(), ", ");
        page.labelled(indent, (style_of_marks(entry), &label), label.len(), (DIM, &origin));
    }
}

pub fn draw_remarks(page: &mut Page, report: &Report) {
    let remarks = remarks(report);
    if !remarks.is_empty() {
        page.gap();
        for remark in &remarks {
            page.paragraph(0, PLAIN, remark);
        }
    }
}

/// Suggests the next command to a person at a terminal. A pipe gets only facts.
pub fn draw_next_step(page: &mut Page, report: &Report) {
    if page.width().is_none() {
        return;
    }
    let all_is_well = report.problems().next().is_none()
        && report.entries().next().is_some()
        && report.entries().all(|entry| entry.device.is_usable());
    let advice = if all_is_well {
        "Next: `clprobe --brief` says what each device can do."
    } else {
        "Next: `clprobe doctor` looks for the cause, and says how to fix it."
    };
    page.gap();
    page.paragraph(0, DIM, advice);
}
