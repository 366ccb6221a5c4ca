//! Collects the violations that one rule finds in one platform or device.
//!
//! A rule's check is given a [`Checker`] that already knows the rule and the platform or device. So
//! the check supplies only a severity, the parameters at fault, and a message.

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
    /// The platform's index, if a platform breaks the rule. Exactly one of this and `device` is
    /// set.
    pub platform: Option<usize>,
    pub device: Option<DeviceId>,
    /// The JSON keys of the parameters whose answers break the rule.
    pub keys: Vec<&'static str>,
    pub message: String,
    pub reference: &'static str,
}

/// Receives the violations of one rule by one platform or device.
pub struct Checker {
    /// The report was imported from clinfo's output, which loses spaces and some errors.
    pub is_imported: bool,
    /// False if devices may have been filtered out, so that nothing can be concluded about all of a
    /// platform's devices.
    pub has_every_device: bool,
    /// The reference that the next violation gets. It starts as the rule's own. A rule that spans
    /// several sections of the specification changes it as it goes.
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

    /// Records a violation. `params` are the parameters whose answers are at fault.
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

    /// Reports an error unless the device's answer, which is a list or a bitfield, holds all of
    /// `members`. Returns `None` if there is no answer.
    ///
    /// `who` completes the message "…, which WHO must have", as "every device" does.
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

    /// Reports an error that `value` lacks the members in `missing`, unless that is empty. See
    /// [`Self::require`] for `who`.
    pub fn lacks(&mut self, param: &Param, value: &Value, missing: &[impl Display], who: &str) {
        if missing.is_empty() {
            return;
        }
        let key = param.key;
        let missing = join(missing, ", ");
        // A bitfield is short enough to show, and a list of extensions is not.
        let state = match param.ty.names() {
            Some(_) => format!("{key} is [{}] and", join(value.items(), ", ")),
            None => key.into(),
        };
        self.error(&[param], format!("{state} lacks {missing}, which {who} must have."));
    }
}

/// Those of `names` that are not in `set`, in their original order.
pub fn absent_from<'a>(set: Set, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let present: std::collections::HashSet<&str> = set.names().collect();
    names.into_iter().filter(|name| !present.contains(name)).collect()
}

/// An error if the condition holds, and otherwise a warning.
pub fn error_if(is_error: bool) -> Severity {
    if is_error { Severity::Error } else { Severity::Warning }
}
