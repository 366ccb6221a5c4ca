//! Draws the result of `doctor`: a checklist of what was examined, the findings, and a one-line
//! verdict.
//!
//! A *finding* describes one problem, or is a note. The checklist follows the path from a program
//! to the hardware: the loader, which programs link to, then the drivers that it loads, and then
//! their devices. Each section has a function that returns its lines.

use anstyle::Style;
use clprobe_model::known::ids::{CALL_FAILED, DEVICE_UNUSABLE, NODE_DENIED};
use clprobe_model::report::{
    Application, Calls, Driver, DriverStatus, Finding, Goal, Outcome, Purpose, Report, Severity,
};
use clprobe_model::text::{count, join};
use clprobe_model::verdict::why_unusable;

use super::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page};
use super::{Mark, application, findings, overview};

/// One line of the checklist.
type Check = (Mark, String);

/// Draws the whole result. `counted` has the findings that count towards the verdict, which are
/// those that `--ignore` does not name.
pub fn draw_examination(page: &mut Page, report: &Report, counted: &[&Finding]) {
    page.paragraph(0, BOLD, &overview::origin(report));
    let has_failed_line = draw_checklist(page, report);
    // The most severe findings come last, where they stay on the screen.
    for severity in [Severity::Note, Severity::Warning, Severity::Error] {
        findings::draw(page, report.findings.iter().filter(|finding| finding.severity == severity));
    }
    draw_advice(page, report);
    page.gap();
    let (style, words) = verdict(report, counted, has_failed_line);
    page.verbatim(0, style, &words);
}

/// Draws the checklist, and returns whether any of its lines says `FAIL`.
fn draw_checklist(page: &mut Page, report: &Report) -> bool {
    // A report that was imported from clinfo's output says nothing of variables or registrations.
    let live = report.imported.is_none();
    // Each section has a title, its lines, and the text to show if it has no lines. An empty
    // section without such a text is left out.
    let sections: [(&str, Vec<Check>, Option<&str>); 11] = [
        ("Loader", loader(report), None),
        (
            "Environment",
            environment(report),
            live.then_some("none of OpenCL's usual variables is set"),
        ),
        (
            "Layers",
            report
                .layers
                .iter()
                .map(|layer| (Mark::Neutral, format!("{} ({})", layer.library, layer.source)))
                .collect(),
            None,
        ),
        ("Registered drivers", drivers(report), live.then_some("none")),
        (
            "Installed, not registered",
            report.unregistered_drivers.iter().map(unregistered).collect(),
            None,
        ),
        ("GPUs", gpus(report), report.host.has_complete_gpu_list().then_some("none")),
        ("Device nodes", nodes(report), None),
        ("Devices", devices(report), Some("none")),
        ("The program", application::lines(report), None),
        ("The active environment's loaders", environment_loaders(report), None),
        ("Tried, without changing the machine", trials(report), None),
    ];
    let has_failed_line =
        sections.iter().flat_map(|(_, checks, _)| checks).any(|(mark, _)| *mark == Mark::Bad);
    for (title, mut checks, if_none) in sections {
        if checks.is_empty() {
            checks.extend(if_none.map(|text| (Mark::Neutral, text.into())));
        }
        if !checks.is_empty() {
            page.title(title);
        }
        for (mark, text) in checks {
            let mark = match mark {
                Mark::Good => (GOOD, "ok"),
                Mark::Bad => (BAD, "FAIL"),
                Mark::Neutral => (DIM, "-"),
            };
            page.labelled(2, mark, 6, (PLAIN, &text));
        }
    }
    has_failed_line
}

/// Suggests a next step if a problem has no known cause, or if a program was not seen to use a
/// device although nothing is wrong.
fn draw_advice(page: &mut Page, report: &Report) {
    if report.problems().any(|finding| finding.basis.is_none()) && !report.trials.is_empty() {
        page.gap();
        page.paragraph(0, DIM, "To ask for help, attach the output of `clprobe report`.");
    }
    let has_used_device = |calls: &Calls| calls.used_devices().next().is_some();
    let is_idle = |program: &Application| !program.calls.as_ref().is_some_and(has_used_device);
    if report.application.as_ref().is_some_and(is_idle) && report.problems().next().is_none() {
        page.gap();
        page.paragraph(0, DIM, "If the program still uses no device, look in its own settings.");
    }
}

fn loader(report: &Report) -> Vec<Check> {
    let others = report
        .host
        .other_loaders
        .iter()
        .map(|path| (Mark::Neutral, format!("also present: {path}")));
    let state = match (report.loader.is_broken(), report.problems().next()) {
        (false, _) => Mark::Good,
        // A broken loader is no problem if the observed program has brought its own.
        (true, None) => Mark::Neutral,
        (true, Some(_)) => Mark::Bad,
    };
    [(state, overview::loader(report))].into_iter().chain(others).collect()
}

fn environment(report: &Report) -> Vec<Check> {
    report
        .host
        .environment
        .iter()
        .map(|(name, value)| (Mark::Neutral, format!("{name}={value}")))
        .collect()
}

fn drivers(report: &Report) -> Vec<Check> {
    let checks = report.drivers.iter().enumerate().map(|(index, driver)| {
        let is_blamed = |finding: &&Finding| {
            // A driver that refuses a program's call is not at fault for that.
            let is_programs_own = finding.id == CALL_FAILED.name;
            finding.severity == Severity::Error
                && finding.drivers.contains(&index)
                && !is_programs_own
        };
        let text = format!("{}: {}", driver.name(), overview::driver_outcome(report, driver));
        match (report.findings.iter().find(is_blamed), driver.status) {
            // The driver loaded, so the line needs the finding's id to explain its `FAIL`.
            (Some(finding), DriverStatus::Ok) => {
                (Mark::Bad, format!("{text} (see {})", finding.id))
            }
            (Some(_), _) => (Mark::Bad, text),
            (None, DriverStatus::Ok) => (Mark::Good, text),
            (None, _) => (Mark::Neutral, text),
        }
    });
    checks.collect()
}

fn unregistered(driver: &Driver) -> Check {
    let alone = driver
        .devices_alone
        .as_ref()
        .map(|names| format!(": {} when loaded alone", count(names.len(), "device")));
    (Mark::Neutral, format!("{}{}", driver.library, alone.unwrap_or_default()))
}

fn gpus(report: &Report) -> Vec<Check> {
    let gpus = report.host.gpus.iter().map(|gpu| {
        let name = gpu.kernel_driver.clone().unwrap_or("none".into());
        format!(
            "{}, driver {}",
            gpu.title(),
            join([name].into_iter().chain(gpu.driver_release()), " ")
        )
    });
    let module = report
        .host
        .nvidia
        .iter()
        .map(|module| format!("NVIDIA's kernel module is version {}", module.version));
    gpus.chain(module).map(|text| (Mark::Neutral, text)).collect()
}

/// Lists the device nodes, the files under `/dev` through which drivers reach a GPU, by whether
/// this user can open them.
fn nodes(report: &Report) -> Vec<Check> {
    let costs_a_device = report.problems().any(|finding| finding.id == NODE_DENIED.name);
    let closed_mark = if costs_a_device { Mark::Bad } else { Mark::Neutral };
    let mut checks = Vec::new();
    for (is_open, mark, state) in [(true, Mark::Good, "open"), (false, closed_mark, "closed")] {
        let nodes = report.host.device_nodes.iter();
        let nodes = nodes.filter(|node| (node.accessible && node.error.is_none()) == is_open);
        let paths = join(nodes.map(|node| &node.path), ", ");
        if !paths.is_empty() {
            checks.push((mark, format!("{state} to this user: {paths}")));
        }
    }
    checks
}

fn devices(report: &Report) -> Vec<Check> {
    let checks = report.entries().map(|entry| {
        let failed_checks = entry.device.failed_checks();
        let (mark, state) = if !entry.device.is_usable() {
            let why = why_unusable(report, entry.platform, entry.device);
            // If the finding about this device is only a note, the line is not a failure.
            let mut notes = report.findings.iter().filter(|finding| !finding.is_problem());
            let is_expected = notes.any(|note| {
                note.id == DEVICE_UNUSABLE.name && note.devices.contains(&entry.device.id)
            });
            let mark = if is_expected { Mark::Neutral } else { Mark::Bad };
            (mark, why.unwrap_or("is not usable".into()))
        } else if !failed_checks.is_empty() {
            (Mark::Bad, failed_checks.join("; "))
        } else {
            match &entry.device.kernel {
                None => (Mark::Neutral, "no kernel was tried".into()),
                Some(run) if run.goal == Goal::Run => (Mark::Good, "ran a kernel correctly".into()),
                Some(_) => (Mark::Good, "built a kernel".into()),
            }
        };
        (mark, format!("{}: {state}", entry.device.title()))
    });
    checks.collect()
}

/// Says which devices each loader in the active Conda or Python virtual environment would give.
fn environment_loaders(report: &Report) -> Vec<Check> {
    let views = report.environment_loaders.iter();
    views
        .map(|view| (Mark::Neutral, format!("{} {}", view.loader, application::devices(view))))
        .collect()
}

/// Describes each *trial*, an experiment in which `doctor` tried a change in a worker process.
/// Repeated lines are shown once.
fn trials(report: &Report) -> Vec<Check> {
    let lines = report.trials.iter().filter_map(|trial| {
        if let Some(driver) = trial.driver.and_then(|index| report.drivers.get(index)) {
            let traced = if trial.missing_libraries.is_some() { "traced and " } else { "" };
            return Some(format!("run {} alone, {traced}with its debug log on", driver.name()));
        }
        let outcome = match trial.outcome? {
            Outcome::Worked if trial.purpose == Purpose::Conflict => "found",
            Outcome::NoEffect if trial.purpose == Purpose::Conflict => "there is none",
            Outcome::Worked if !trial.is_cure() => "that works, and costs a device",
            Outcome::Worked => "that works",
            Outcome::NoEffect => "no effect",
            Outcome::Intermittent => "the fault comes and goes without it",
            Outcome::NoAnswer => "no answer",
        };
        Some(format!("{}: {outcome}", trial.describe(&report.host)?))
    });
    let distinct: indexmap::IndexSet<_> = lines.collect();
    distinct.into_iter().map(|line| (Mark::Neutral, line)).collect()
}

/// The last line of the output, and its style. `has_failed_line` says whether the checklist has a
/// `FAIL`.
fn verdict(report: &Report, counted: &[&Finding], has_failed_line: bool) -> (Style, String) {
    let usable = report.entries().filter(|entry| entry.device.is_usable()).count();
    let devices = count(usable, "usable device");
    let [errors, warnings] = [Severity::Error, Severity::Warning]
        .map(|severity| counted.iter().filter(|finding| finding.severity == severity).count());
    if errors > 0 {
        return (
            BAD,
            format!(
                "Found {} and {}: {devices}.",
                count(errors, "error"),
                count(warnings, "warning")
            ),
        );
    }
    let of_program = report.application.as_ref().and_then(application::conclusion);
    let words = if !report.is_complete() {
        "Cannot tell: the output is not complete. Run `clprobe doctor` there.".into()
    } else if report.entries().next().is_none() && !report.has_every_device() {
        "No device matches the selection, so none was checked.".into()
    } else if warnings > 0 && usable > 0 {
        format!("OpenCL works, with {}: {devices}.", count(warnings, "warning"))
    } else if warnings > 0 {
        format!("Found {}: {devices}.", count(warnings, "warning"))
    } else if let (Some(conclusion), None) = (of_program, report.problems().next()) {
        return (GOOD.bold(), format!("No problem found: {conclusion}."));
    } else if usable == 0 || has_failed_line || report.problems().next().is_some() {
        format!("Every problem that was found is ignored: {devices}.")
    } else {
        return (GOOD.bold(), format!("No problem found: {devices}."));
    };
    (BOLD, words)
}
