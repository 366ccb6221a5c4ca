//! Draws the three text views of plain `clprobe`: the full listing, `--summary` and `--brief`.
//!
//! The full listing has the parameters of every platform and device, grouped by subject, and ends
//! with the summary.

use clprobe_model::catalog::Scope;
use clprobe_model::catalog::params::PLATFORM_NAME;
use clprobe_model::report::{Answers, Device, Report, Selection};

use super::compare::{self, Comparison};
use super::diff::id_ranges;
use super::page::Page;
use super::parameters::{Layout, draw_subjects};
use super::{findings, images, overview, value};
use crate::compare::group_identical_devices;
use crate::sameness::is_incidental;

/// Draws `--summary`: one row for each device, and any problems.
pub fn draw_summary(page: &mut Page, report: &Report) {
    overview::draw_header(page, report);
    draw_ending(page, report);
}

/// Draws `--brief`: the devices side by side, and any problems.
pub fn draw_brief(page: &mut Page, report: &Report) {
    compare::tables(page, &Comparison::new(report.entries().collect(), Vec::new(), true));
    overview::draw_remarks(page, report);
    findings::draw(page, report.problems());
}

/// Draws every parameter. On a terminal the listing is condensed, so that identical devices are
/// shown once, unless `-a` or `-A` has set `shows_every_line`.
pub fn draw_full(page: &mut Page, report: &Report, shows_every_line: bool) {
    overview::draw_header(page, report);
    let all = report
        .platforms
        .iter()
        .map(|platform| &platform.answers)
        .chain(report.devices().map(|device| &device.answers));
    let label_width =
        all.flat_map(Answers::iter).map(|answer| answer.param.label.len() + 2).max().unwrap_or(0);
    let has_props = report.selection.as_ref().is_some_and(Selection::chooses_params);
    let is_condensed = page.width().is_some() && !shows_every_line;
    let layout = Layout {
        label_width,
        is_condensed: is_condensed && !has_props,
        shows_what_is_lacking: !has_props,
    };
    // --prop may leave nothing to say of a platform.
    for platform in report
        .platforms
        .iter()
        .filter(|platform| !platform.devices.is_empty() || platform.answers.iter().next().is_some())
    {
        page.banner(&match platform.get(PLATFORM_NAME) {
            Some(_) => format!("Platform {}: {}", platform.index, platform.name()),
            None => format!("Platform {}", platform.index),
        });
        page.set_line_prefix(platform.index);
        draw_subjects(page, &platform.answers, layout);
        let groups = if is_condensed {
            group_identical_devices(report, &platform.devices)
        } else {
            platform.devices.iter().map(|device| vec![device]).collect()
        };
        for devices in &groups {
            draw_identical_devices(page, devices, layout);
        }
    }
    if has_props {
        return findings::draw(page, report.problems());
    }
    if !report.platforms.is_empty() {
        page.banner("Summary");
    }
    draw_ending(page, report);
}

/// Draws one or more identical devices. Their shared parameters are shown once, followed by a table
/// of what tells the devices apart, such as their UUIDs.
fn draw_identical_devices(page: &mut Page, devices: &[&Device], layout: Layout) {
    let first = devices[0];
    let ids: Vec<_> = devices.iter().map(|device| device.id).collect();
    let noun = if ids.len() == 1 { "Device" } else { "Devices" };
    page.banner(&format!("{noun} {}: {}", id_ranges(&ids), first.name()));
    let varies = |param: &&_| {
        devices.iter().any(|device| device.answers.lookup(param) != first.answers.lookup(param))
    };
    let varying: Vec<_> =
        Scope::Device.params().filter(|param| is_incidental(param)).filter(varies).collect();
    let mut shared = first.answers.clone();
    shared.retain(|answer| !varying.contains(&answer.param));
    page.set_line_prefix(first.id);
    draw_subjects(page, &shared, layout);
    images::draw(page, first);
    if varying.is_empty() {
        return;
    }
    page.title("What tells them apart");
    let heading = ["P:D"].into_iter().chain(varying.iter().map(|param| param.label));
    let rows = devices.iter().map(|device| {
        let cells = varying.iter().map(|param| {
            device.answers.value(param).map_or("-".into(), |value| value::line(param, value))
        });
        [device.id.to_string()].into_iter().chain(cells).collect()
    });
    let heading: Vec<_> = heading.map(Into::into).collect();
    page.table(2, &heading, &rows.collect::<Vec<_>>(), &[]);
}

fn draw_ending(page: &mut Page, report: &Report) {
    overview::draw_summary(page, report);
    findings::draw(page, report.problems());
    overview::draw_next_step(page, report);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(width: usize) -> String {
        let mut saved: serde_json::Value =
            serde_json::from_str(include_str!("../../../../tests/fixtures/report-v1.json"))
                .unwrap();
        saved["platforms"][0]["devices"][0]["display_name"] =
            "AMD Radeon 890M Graphics (radeonsi, gfx1150, LLVM 21.1.6, DRM 3.64)".into();
        let mut page = Page::new(Some(width), false);
        draw_full(
            &mut page,
            &clprobe_model::report::json::read(&saved.to_string()).unwrap(),
            false,
        );
        page.finish()
    }

    #[test]
    fn only_a_command_may_be_wider_than_the_terminal() {
        for width in [80, 100, 160] {
            let text = drawn(width);
            let wide = text
                .lines()
                .filter(|line| line.chars().count() > width && !line.starts_with("    mv "));
            assert_eq!(wide.collect::<Vec<_>>(), [""; 0], "{width}");
        }
    }

    #[test]
    fn a_wide_terminal_gets_two_columns() {
        let text = drawn(160);
        assert!(text.lines().any(|line| line.starts_with("Identity") && line.len() > 80));
        assert!(text.lines().count() * 3 < drawn(80).lines().count() * 2);
    }
}
