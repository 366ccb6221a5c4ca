//! Extracts the *facts* that `diff` compares besides the parameters.
//!
//! A fact is something that clprobe recorded other than a driver's answer to a query. Examples are
//! the host's operating system, whether a driver loaded, and whether a device ran the test kernel.

use std::collections::{BTreeMap, BTreeSet};

use clprobe_model::report::{
    Device, Driver, Goal, Gpu, KernelRun, LoaderStatus, Platform, Report, Stage, json_name,
};
use clprobe_model::text::join;
use indexmap::IndexMap;

use super::Rules;
use crate::redact::Redactor;

/// Facts by key. A fact that the report does not know is left out.
pub type Facts = IndexMap<String, Fact>;

pub struct Fact {
    /// The text that the user sees.
    pub shown: String,
    /// The text that is compared. It leaves out the details of `shown` that may vary without any
    /// real change.
    pub compared: String,
    /// Whether every report records this fact when it applies. If so, it is a difference for only
    /// one report to have it. Otherwise the other report may simply not have looked.
    is_always_recorded: bool,
}

impl Fact {
    fn new(value: String) -> Self {
        Self { shown: value.clone(), compared: value, is_always_recorded: false }
    }

    pub fn differ(old: Option<&Self>, new: Option<&Self>) -> bool {
        match (old, new) {
            (Some(old), Some(new)) => old.compared != new.compared,
            _ => old.or(new).is_some_and(|fact| fact.is_always_recorded),
        }
    }
}

fn known_facts<const N: usize>(facts: [(&str, Option<String>); N]) -> Facts {
    facts.into_iter().filter_map(|(key, value)| Some((key.into(), Fact::new(value?)))).collect()
}

/// The facts about the machine, under the keys that `--fields` takes.
pub fn of_host(report: &Report) -> Facts {
    let host = &report.host;
    let mut facts = known_facts([
        ("host.os", host.os.map(json_name)),
        ("host.os_name", host.os_name.clone()),
        ("host.arch", host.arch.clone()),
        ("host.kernel", host.kernel.clone()),
        ("host.cpu", host.cpu.clone()),
        ("host.sandbox", host.sandbox.map(json_name)),
        ("host.nvidia.version", host.nvidia.as_ref().map(|module| module.version.clone())),
    ]);
    if !host.gpus.is_empty() {
        // GPUs are compared by their PCI ids, since a GPU's name depends on how new the system's
        // list of names is.
        let by_ids = |gpu: &Gpu| format!("{:04x}:{:04x}", gpu.vendor_id, gpu.device_id);
        let shown = count_gpus(&host.gpus, |gpu| gpu.name.clone().unwrap_or_else(|| by_ids(gpu)));
        facts.insert(
            "host.gpus".into(),
            Fact { shown, ..Fact::new(count_gpus(&host.gpus, by_ids)) },
        );
    }
    // A variable may hold the machine's own name or UUIDs. The redacted values are compared, so
    // that two machines that are set up alike count as equal. The redactor is created only if there
    // is a variable.
    let mut redactor = None;
    for (name, value) in &host.environment {
        let redactor = redactor.get_or_insert_with(|| Redactor::new(report));
        let compared =
            redactor.as_mut().map_or(value.clone(), |redactor| redactor.field(name, value));
        facts.insert(
            format!("host.environment.{name}"),
            Fact { compared, ..Fact::new(value.clone()) },
        );
    }
    for fact in facts.values_mut() {
        fact.is_always_recorded = true;
    }
    facts
}

/// Counts the GPUs that have the same name and kernel driver, as in "8 x H100 (nvidia)".
fn count_gpus(gpus: &[Gpu], name: impl Fn(&Gpu) -> String) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for gpu in gpus {
        let driver = gpu.kernel_driver.as_deref().unwrap_or("no kernel driver");
        *counts.entry(format!("{} ({driver})", name(gpu))).or_default() += 1;
    }
    join(counts.iter().map(|(gpu, count)| format!("{count} x {gpu}")), ", ")
}

pub fn of_loader(report: &Report) -> Facts {
    let loader = &report.loader;
    let has_status = report.imported.is_none() && loader.status != LoaderStatus::Skipped;
    known_facts([
        ("status", has_status.then(|| json_name(loader.status))),
        ("name", loader.name.clone()),
        ("version", loader.version.clone()),
    ])
}

pub fn of_driver(driver: &Driver) -> Facts {
    known_facts([
        ("status", Some(json_name(driver.status))),
        ("library", Some(driver.library_name().into())),
    ])
}

pub fn of_platform(report: &Report, platform: &Platform) -> Facts {
    let went_through_loader = report.loader.status != LoaderStatus::Skipped;
    known_facts([("via", went_through_loader.then(|| json_name(platform.via)))])
}

/// How `device` did in the test kernel and in each check of a feature. `other` is the device that
/// it will be compared with, and the test kernel is included only if both devices tried it.
pub fn of_tests(device: &Device, other: &Device) -> Facts {
    let mut facts = Facts::new();
    if let (Some(run), Some(other)) = (&device.kernel, &other.kernel) {
        facts.insert("kernel".into(), kernel_outcome(run, other.goal));
    }
    for check in device.checks.iter().flatten() {
        let status = json_name(check.status);
        let shown = join([&status].into_iter().chain(&check.reason), ": ");
        facts.insert(format!("checks.{}", check.name), Fact { shown, ..Fact::new(status) });
    }
    facts
}

/// Whether the test kernel passed, counting only the stages that both runs tried.
///
/// clinfo only builds its kernel, and creates no queue. It has neither passed nor failed a stage
/// that it never tried. So if the two runs had different goals, a failure in such a stage counts as
/// a pass.
fn kernel_outcome(run: &KernelRun, other_goal: Goal) -> Fact {
    let both_tried = |stage: &Stage| {
        run.goal == other_goal || (*stage <= Stage::Kernel && *stage != Stage::Queue)
    };
    let (Some(stage), Some(failure)) = (run.failed_stage.filter(both_tried), &run.failure) else {
        return Fact::new("passed".into());
    };
    let compared = format!("{} {}", json_name(stage), json_name(&failure.error));
    Fact { shown: format!("failed while {}", stage.describe(failure)), ..Fact::new(compared) }
}

/// The ids of the report's findings, apart from those that the user ignores.
pub fn finding_ids(report: &Report, rules: Rules) -> BTreeSet<String> {
    let ids = report.findings.iter().map(|finding| json_name(&finding.id));
    ids.filter(|id| !rules.ignores("findings") && !rules.ignores(id)).collect()
}
