//! Writes one device's section of a Markdown report: a short table of its main properties, and its
//! list of extensions.

use clprobe_model::ability::Ability;
use clprobe_model::catalog::Param;
use clprobe_model::catalog::params::*;
use clprobe_model::report::{CheckStatus, DeviceId, Entry, Goal, Set};
use clprobe_model::text;
use clprobe_model::text::count;

use super::syntax::Document;
use crate::render::{diff, value};

/// The parameters in the table. The others are only in the folded report at the end.
const MAIN_PARAMS: [&Param; 10] = [
    VENDOR.param,
    VERSION.param,
    DRIVER_VERSION.param,
    OPENCL_C_VERSION.param,
    MAX_COMPUTE_UNITS.param,
    MAX_CLOCK_FREQUENCY.param,
    GLOBAL_MEM_SIZE.param,
    MAX_MEM_ALLOC_SIZE.param,
    LOCAL_MEM_SIZE.param,
    MAX_WORK_GROUP_SIZE.param,
];

/// How much of the report is spelt out.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Full,
    /// The lists of extensions are only in the folded report.
    WithoutExtensions,
}

/// The text of a device's section. It does not hold the device's id, so that identical devices have
/// equal views and can be shown once.
#[derive(PartialEq, Eq, Hash)]
pub struct DeviceView {
    name: String,
    /// The rows of the table, each with a label and a value.
    facts: Vec<Vec<String>>,
    extensions: Vec<String>,
}

impl DeviceView {
    pub fn of(Entry { platform, device, .. }: Entry) -> Self {
        let mut facts = vec![vec!["Platform".into(), platform.name().into()]];
        for param in MAIN_PARAMS {
            if let Some(answer) = device.answers.value(param) {
                facts.push(vec![param.label.into(), value::line(param, answer)]);
            }
        }
        for ability in Ability::MAIN {
            let answer = device.has_ability(ability).map(text::yes_or_no);
            facts.push(vec![ability.row().label.into(), answer.unwrap_or("not recorded").into()]);
        }
        if let Some(run) = &device.kernel {
            let outcome = match run.describe_failure() {
                Some(what) => format!("failed while {what}"),
                None if run.goal == Goal::Run => "passed".into(),
                None => "built, and not run".into(),
            };
            facts.push(vec!["Kernel".into(), outcome]);
        }
        if let Some(checks) = &device.checks {
            let passed = checks.iter().filter(|check| check.status == CheckStatus::Passed);
            facts.push(vec!["Checks passed".into(), passed.count().to_string()]);
        }
        for failure in device.failed_checks() {
            facts.push(vec!["Check".into(), failure]);
        }
        let failed_queries = device.answers.errors().count();
        if failed_queries > 0 {
            facts.push(vec!["Failed queries".into(), failed_queries.to_string()]);
        }
        let extensions = device.get(EXTENSIONS).into_iter().flat_map(Set::names).map(Into::into);
        Self { name: device.name().into(), facts, extensions: extensions.collect() }
    }

    /// Writes the section once for all the devices in `ids`.
    pub(super) fn write(&self, document: &mut Document, ids: &[DeviceId], detail: Detail) {
        let noun = if ids.len() == 1 { "Device" } else { "Devices" };
        document.heading(3, &format!("{noun} {}: {}", diff::id_ranges(ids), self.name));
        document.table(&["Parameter", "Value"], self.facts.iter().cloned());
        if detail == Detail::Full && !self.extensions.is_empty() {
            let names = textwrap::fill(&text::escape(&self.extensions.join(" ")), 100);
            document.collapsed_code(&count(self.extensions.len(), "extension"), "text", &names);
        }
    }
}
