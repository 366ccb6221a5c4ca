//! Draws the results of `clprobe test`, which builds and runs a *kernel*, a small program, on each
//! device.
//!
//! Each device gets a verdict and the time of each stage, then the details of any failure, and then
//! any checks that `--full` made.

use clprobe_model::catalog::params::AVAILABLE;
use clprobe_model::report::{Check, CheckStatus, Device, Goal, KernelRun, json_name};
use clprobe_model::text::{NO_BREAK_SPACE, count, join};

use super::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page};

pub fn draw_results(page: &mut Page, runs: &[(&Device, &KernelRun)]) {
    for (device, run) in runs {
        page.gap();
        let verdict = match (device.passed_test(), run.goal) {
            (false, _) => (BAD, "FAIL"),
            (true, Goal::Run) => (GOOD, "PASS"),
            (true, Goal::Build | Goal::Inspect) => (GOOD, "BUILT"),
        };
        page.labelled(0, verdict, 6, (BOLD, &format!("{}  {}", device.id, device.name())));
        // A no-break space keeps each stage with its time when the line wraps.
        let space = if page.width().is_some() { NO_BREAK_SPACE } else { ' ' };
        let times = run.stages.iter().map(|done| {
            format!(
                "{}{space}{:.1}{space}ms",
                json_name(done.stage),
                done.microseconds as f64 / 1000.0
            )
        });
        if !run.stages.is_empty() {
            page.paragraph(6, DIM, &join(times, ", "));
        }
        if let Some(what) = run.describe_failure() {
            page.paragraph(6, BAD, &format!("Failed while {what}"));
        }
        if device.get(AVAILABLE) == Some(false) {
            page.paragraph(6, BAD, "It says that it is not available, so programs pass it over.");
        }
        if !run.passed || run.goal == Goal::Build {
            draw_logs(page, 6, &run.build_log, &run.output);
        }
        for check in device.checks.iter().flatten() {
            draw_check(page, check);
        }
    }
    page.gap();
    let passed = runs.iter().filter(|(device, _)| device.passed_test()).count();
    match runs.len() {
        0 => page.paragraph(0, BAD, "There is no device to test."),
        all => {
            let only_built = runs.iter().all(|(_, run)| run.goal == Goal::Build);
            let verb = if only_built { "built it" } else { "passed" };
            page.paragraph(0, BOLD, &format!("{passed} of {} {verb}.", count(all, "device")));
        }
    }
}

fn draw_check(page: &mut Page, check: &Check) {
    let mark = match check.status {
        CheckStatus::Passed => (GOOD, "ok"),
        CheckStatus::Failed => (BAD, "FAIL"),
        CheckStatus::Skipped => (DIM, "skip"),
    };
    let text = join([&check.name].into_iter().chain(&check.reason), ": ");
    page.labelled(6, mark, 6, (PLAIN, &text));
    draw_logs(page, 12, &check.build_log, &check.output);
}

fn draw_logs(page: &mut Page, indent: usize, build_log: &Option<String>, output: &Option<String>) {
    for (title, text) in [("Build log:", build_log), ("The driver printed:", output)] {
        if let Some(text) = text {
            page.paragraph(indent, PLAIN, title);
            page.quote(indent, text);
        }
    }
}
