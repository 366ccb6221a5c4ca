//! Replaces what identifies a person or a machine with numbered placeholders.
//!
//! The redactor walks a report's JSON, so a new field is covered without being named here. Each
//! string is one of two things:
//!
//! - A *value*: a driver's answer, the system's description of itself, or any single word, such as
//!   `gpu`, `driver-crashed` or `535.10.01`. Values lose UUIDs and home folders, and nothing else.
//!   A user called `gpu` must not change what the report says.
//! - *Text*: everything else, such as messages, logs and paths. It loses users' and hosts' names
//!   too, except within the system's own paths.

mod names;
mod paths;
mod spans;
#[cfg(test)]
mod tests;
mod uuids;

use std::collections::HashSet;

use anyhow::Result;
use clprobe_model::catalog::params::{DRIVER_VERSION, NAME, VENDOR, VERSION};
use clprobe_model::catalog::{Scope, Type};
use clprobe_model::report::Report;
use names::Names;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use spans::Spans;
use uuids::Uuids;

/// Values that may have several words, and that are no parameter's.
const DESCRIPTIONS: [&str; 5] = ["cpu", "display_name", "kernel_driver", "os_name", "call"];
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
        // A tree of JSON is large, so devices go through it one at a time.
        let mut platforms = std::mem::take(&mut report.platforms);
        for platform in &mut platforms {
            let devices = std::mem::take(&mut platform.devices);
            *platform = self.redacted(platform)?;
            platform.devices =
                devices.into_iter().map(|device| self.redacted(&device)).collect::<Result<_>>()?;
        }
        let mut redacted = self.redacted(&report)?;
        redacted.platforms = platforms;
        for (new, old) in redacted.findings.iter_mut().zip(&report.findings) {
            (new.origin, new.is_quiet) = (old.origin, old.is_quiet);
        }
        self.names.hide_in(&mut redacted.host);
        redacted.redacted = true;
        Ok(redacted)
    }

    fn redacted<T: Serialize + DeserializeOwned>(&mut self, part: &T) -> Result<T> {
        let mut json = serde_json::to_value(part)?;
        self.walk("", &mut json);
        Ok(serde_json::from_value(json)?)
    }

    fn walk(&mut self, key: &str, json: &mut Json) {
        let param = Scope::ALL.into_iter().find_map(|scope| scope.by_key(key));
        let holds_only_names = param.is_some_and(|param| {
            param.ty.names().is_some() || matches!(param.ty, Type::Words(' '))
        });
        match json {
            Json::Object(fields) => {
                // A malformed answer's bytes could be anything.
                fields.shift_remove("bytes");
                fields.iter_mut().for_each(|(key, value)| self.walk(key, value));
            }
            _ if holds_only_names => {}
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

    fn value(&mut self, value: &str) -> String {
        let mut spans = Spans::of(value);
        self.names.find_homes(&mut spans);
        self.uuids.find(&mut spans);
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
