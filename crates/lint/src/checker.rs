//! Gathers what one rule finds wrong with one platform or device.

use std::fmt::Display;

use clprobe_model::catalog::{Member, OfDevice, Param, Query};
use clprobe_model::report::{Device, DeviceId, Report, Set, Severity, Value};
use clprobe_model::text::join;
use serde::Serialize;
use serde_with::skip_serializing_none;

/// A rule that one platform or one device breaks.
#[skip_serializing_none]
#[derive(Serialize)]
pub struct Violation {
    pub rule: &'static str,
    pub severity: Severity,
    pub platform: Option<usize>,
    pub device: Option<DeviceId>,
    /// The parameters whose answers break the rule.
    pub keys: Vec<&'static str>,
    pub message: String,
    pub reference: &'static str,
}

pub struct Checker {
    /// The report was read from another program's output, which loses spaces and some errors.
    pub is_imported: bool,
    pub has_every_device: bool,
    /// A rule that spans several sections sets this to the one at hand.
    pub reference: &'static str,
    pub violations: Vec<Violation>,
    rule: &'static str,
    platform: Option<usize>,
    device: Option<DeviceId>,
}

impl Checker {
    pub fn new(
        report: &Report,
        rule: &'static str,
        reference: &'static str,
        platform: Option<usize>,
        device: Option<DeviceId>,
    ) -> Self {
        Self {
            is_imported: report.imported.is_some(),
            has_every_device: report.has_every_device(),
            reference,
            violations: Vec::new(),
            rule,
            platform,
            device,
        }
    }

    pub fn report(&mut self, severity: Severity, params: &[&Param], message: String) {
        self.violations.push(Violation {
            rule: self.rule,
            severity,
            platform: self.platform,
            device: self.device,
            keys: params.iter().map(|param| param.key).collect(),
            message,
            reference: self.reference,
        });
    }

    pub fn error(&mut self, params: &[&Param], message: String) {
        self.report(Severity::Error, params, message);
    }

    pub fn warning(&mut self, params: &[&Param], message: String) {
        self.report(Severity::Warning, params, message);
    }

    /// An error unless a list or a bitfield holds all these members. `who` demands them.
    pub fn require<S>(
        &mut self,
        device: &Device,
        query: Query<OfDevice, S>,
        members: &[impl Member<S>],
        who: &str,
    ) -> Option<()> {
        let value = device.answers.value(query.param)?;
        let missing: Vec<_> = members.iter().filter(|member| !member.is_in(value)).collect();
        self.lacks(query.param, value, &missing, who);
        Some(())
    }

    /// An error if any member is `missing` from a parameter's value. `who` demands those members.
    pub fn lacks(&mut self, param: &Param, value: &Value, missing: &[impl Display], who: &str) {
        if missing.is_empty() {
            return;
        }
        let (key, missing) = (param.key, join(missing, ", "));
        // A bitfield is short enough to show, and a list of extensions is not.
        let state = match param.ty.names() {
            Some(_) => format!("{key} is [{}] and", join(value.items(), ", ")),
            None => key.into(),
        };
        self.error(&[param], format!("{state} lacks {missing}, which {who} must have."));
    }
}

pub fn absent_from<'a>(set: Set, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let present: std::collections::HashSet<&str> = set.names().collect();
    names.into_iter().filter(|name| !present.contains(name)).collect()
}

pub fn error_if(is_error: bool) -> Severity {
    if is_error { Severity::Error } else { Severity::Warning }
}
