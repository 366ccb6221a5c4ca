//! Replaces what identifies a person or a machine with numbered placeholders.
//!
//! The redactor walks a report's JSON, so a new field is covered without being named here. Each
//! string is one of two things:
//!
//! - A *value*: a driver's answer, the system's description of itself, or any single word, such as
//!   `gpu`, `driver-crashed` or `535.10.01`. Values lose UUIDs, home folders, and any name of a user
//!   or a host that is no common word. A user called `gpu` must not change what the report says.
//! - *Text*: everything else, such as messages, logs and paths. It loses the other names too,
//!   except within the system's own paths.

mod messages;
mod names;
mod paths;
mod spans;
#[cfg(test)]
mod tests;
mod uuids;

use std::collections::HashSet;

use anyhow::Result;
use clprobe_model::catalog::Scope;
use clprobe_model::catalog::params::{DRIVER_VERSION, NAME, VENDOR, VERSION};
use clprobe_model::report::{Report, strings};
pub use messages::MessageRedactor;
use names::Names;
use serde_json::Value as Json;
use spans::Spans;
use uuids::Uuids;

/// Values that may have several words, and that are no parameter's.
const DESCRIPTIONS: [&str; 6] =
    ["cpu", "display_name", "platform_name", "kernel_driver", "os_name", "call"];
/// Text that may be a single word. A user's own group has the user's name, and people who build their
/// own kernel name it after themselves or the host.
const SINGLE_WORD_TEXTS: [&str; 7] =
    ["build_log", "group", "kernel", "output", "process", "program", "user"];

pub struct Redactor {
    names: Names,
    uuids: Uuids,
    /// The names of devices and platforms, which are values under any key.
    hardware: HashSet<String>,
}

impl Redactor {
    pub fn new(report: &Report) -> Result<Self> {
        let platforms = report.platforms.iter().map(|platform| platform.name());
        let of_devices = report.devices().flat_map(|device| {
            let answers = [NAME, VENDOR, VERSION, DRIVER_VERSION].map(|query| device.get(query));
            answers.into_iter().flatten().chain([device.name()])
        });
        let hardware: HashSet<String> = platforms.chain(of_devices).map(Into::into).collect();

        let host = &report.host;
        let drivers = report.drivers.iter().chain(&report.unregistered_drivers);
        let gpus = host.gpus.iter().flat_map(|gpu| gpu.name.iter().chain(&gpu.kernel_driver));
        let described = host.cpu.iter().chain(&host.os_name).chain(gpus).chain(&hardware);
        let mut names = Names::of(host, described.map(String::as_str));
        // Under sudo, or on a shared machine, paths name users whom the host's facts do not.
        let paths = drivers.flat_map(|driver| [&driver.source, &driver.library]);
        for path in paths.chain(&report.loader.path).chain(host.environment.values()) {
            names.learn_from_homes(path);
        }
        if let Some(user) = report.application.as_ref().and_then(|program| program.user.as_ref()) {
            names.placeholder_for(user);
        }
        Ok(Self { names, uuids: Uuids::of(report)?, hardware })
    }

    pub fn report(&mut self, mut report: Report) -> Result<Report> {
        if report.redacted {
            return Ok(report);
        }
        // The walk would replace this name too, and its placeholder would then pass for a new user.
        let sudo_user = report.host.sudo_user.take();
        strings::rewrite(&mut report, |json| self.walk("", json))?;
        report.host.sudo_user = sudo_user;
        // A view in clinfo's format would print these bytes in place of the redacted values.
        report.platforms.iter_mut().for_each(|platform| platform.answers.forget_bytes());
        report.devices_mut().for_each(|device| device.answers.forget_bytes());
        report.null_platform = None;
        self.names.hide_in(&mut report.host);
        report.redacted = true;
        Ok(report)
    }

    fn walk(&mut self, key: &str, json: &mut Json) {
        match json {
            Json::Object(fields) => {
                // A malformed answer's bytes could be anything.
                fields.shift_remove("bytes");
                fields.iter_mut().for_each(|(key, value)| self.walk(key, value));
            }
            Json::Array(items) => items.iter_mut().for_each(|item| self.walk(key, item)),
            Json::String(text) => *text = self.field(key, text),
            _ => {}
        }
    }

    /// Redacts one string as it would be under this key of a report.
    pub fn field(&mut self, key: &str, text: &str) -> String {
        let is_value = Scope::ALL.into_iter().any(|scope| scope.by_key(key).is_some())
            || DESCRIPTIONS.contains(&key)
            || self.hardware.contains(text)
            || (is_one_word(text) && !SINGLE_WORD_TEXTS.contains(&key));
        if is_value { self.value(text) } else { self.text(text) }
    }

    pub fn value(&mut self, value: &str) -> String {
        let mut spans = Spans::of(value);
        self.names.find_homes(&mut spans);
        self.uuids.find(&mut spans);
        self.names.find_distinctive_names(&mut spans);
        spans.replaced()
    }

    pub fn text(&mut self, text: &str) -> String {
        let mut spans = Spans::of(text);
        self.names.find_homes(&mut spans);
        self.uuids.find(&mut spans);
        self.names.find_names(&mut spans);
        spans.replaced()
    }
}

/// Lists such as `iris,radeonsi` and addresses such as `0000:01:00.0` count too.
fn is_one_word(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "_-.:,+*".contains(c))
}
