//! The default view: every parameter by subject, and the summary last.

use clprobe_model::catalog::Scope;
use clprobe_model::catalog::params::PLATFORM_NAME;
use clprobe_model::report::{Answers, Device, Report, Selection};

use super::compare::{self, Comparison};
use super::diff::id_ranges;
use super::page::Page;
use super::parameters::{Layout, subjects};
use super::{findings, images, overview, value};
use crate::compare::identical;
use crate::sameness::is_incidental;

pub fn summary(page: &mut Page, report: &Report) {
    overview::header(page, report);
    closing(page, report);
}

pub fn brief(page: &mut Page, report: &Report) {
    compare::tables(page, &Comparison::new(report.entries().collect(), Vec::new(), true));
    overview::draw_remarks(page, report);
    findings::list(page, report.problems());
}

pub fn everything(page: &mut Page, report: &Report, every_line: bool) {
    overview::header(page, report);
    let all = report
        .platforms
        .iter()
        .map(|platform| &platform.answers)
        .chain(report.devices().map(|device| &device.answers));
    let label_width =
        all.flat_map(Answers::iter).map(|answer| answer.param.label.len() + 2).max().unwrap_or(0);
    let has_props = report.selection.as_ref().is_some_and(Selection::chooses_params);
    let is_condensed = page.width().is_some() && !every_line;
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
        page.set_owner(platform.index);
        subjects(page, &platform.answers, layout);
        let groups = match is_condensed {
            true => identical(report, &platform.devices),
            false => platform.devices.iter().map(|device| vec![device]).collect(),
        };
        groups.iter().for_each(|devices| identical_devices(page, devices, layout));
    }
    if has_props {
        return findings::list(page, report.problems());
    }
    if !report.platforms.is_empty() {
        page.banner("Summary");
    }
    closing(page, report);
}

/// Shows what they share once, and then what tells them apart.
fn identical_devices(page: &mut Page, devices: &[&Device], layout: Layout) {
    let (first, ids) = (devices[0], Vec::from_iter(devices.iter().map(|device| device.id)));
    let noun = if ids.len() == 1 { "Device" } else { "Devices" };
    page.banner(&format!("{noun} {}: {}", id_ranges(&ids), first.name()));
    let varies = |param: &&_| {
        devices.iter().any(|it| it.answers.lookup(param) != first.answers.lookup(param))
    };
    let varying =
        Vec::from_iter(Scope::Device.params().filter(|it| is_incidental(it)).filter(varies));
    let mut shared = first.answers.clone();
    shared.retain(|answer| !varying.contains(&answer.param));
    page.set_owner(first.id);
    subjects(page, &shared, layout);
    images::formats(page, first);
    if varying.is_empty() {
        return;
    }
    page.title("What tells them apart");
    let heading = ["P:D"].into_iter().chain(varying.iter().map(|param| param.label));
    let rows = devices.iter().map(|device| {
        let cells = varying
            .iter()
            .map(|it| device.answers.value(it).map_or("-".into(), |value| value::line(it, value)));
        [device.id.to_string()].into_iter().chain(cells).collect()
    });
    page.table(2, &Vec::from_iter(heading.map(Into::into)), &Vec::from_iter(rows), &[]);
}

fn closing(page: &mut Page, report: &Report) {
    overview::summary(page, report);
    findings::list(page, report.problems());
    overview::where_next(page, report);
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
        everything(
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
