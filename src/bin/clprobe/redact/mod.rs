//! Replaces what identifies a person or a machine with numbered placeholders, such as `user-1`, so
//! that a report can be posted in public.
//!
//! The redactor walks a report's JSON, so a new field is covered without being named here. The
//! difficulty is that a name may also be an ordinary word: a user called `gpu` must not change what
//! the report says about GPUs. So each string is treated in one of two ways:
//!
//! - A *value* is a driver's answer, the system's description of itself, or any single word, such
//!   as `gpu`, `driver-crashed` or `535.10.01`. In a value, the redactor replaces UUIDs, home
//!   folders, and any user or host name that is not a common word.
//! - *Text* is everything else, such as messages, logs and paths. In text, the redactor replaces
//!   the remaining names too, except within the system's own paths.
//!
//! `names` and `uuids` find what to replace, and record it in a [`Spans`]. `messages` redacts
//! strings that are not part of a report.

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

/// The JSON keys, besides those of parameters, whose strings are values even if they have several
/// words.
const MULTI_WORD_VALUE_KEYS: [&str; 6] =
    ["cpu", "display_name", "platform_name", "kernel_driver", "os_name", "call"];
/// The JSON keys whose strings are text even if they are a single word. For example, a user's own
/// group has the user's name, and people who build their own Linux kernel name it after themselves
/// or the host.
const SINGLE_WORD_TEXT_KEYS: [&str; 7] =
    ["build_log", "group", "kernel", "output", "process", "program", "user"];

/// Redacts one report. It remembers the placeholders that it has given out, so a name or a UUID
/// gets the same number wherever it occurs.
pub struct Redactor {
    names: Names,
    uuids: Uuids,
    /// The names of the platforms, and the names, vendors and versions of the devices. These
    /// strings are values under any key.
    hardware_names: HashSet<String>,
}

impl Redactor {
    /// Learns the names and the UUIDs to hide from an unredacted report.
    pub fn new(report: &Report) -> Result<Self> {
        let platforms = report.platforms.iter().map(|platform| platform.name());
        let of_devices = report.devices().flat_map(|device| {
            let answers = [NAME, VENDOR, VERSION, DRIVER_VERSION].map(|query| device.get(query));
            answers.into_iter().flatten().chain([device.name()])
        });
        let hardware_names: HashSet<String> = platforms.chain(of_devices).map(Into::into).collect();

        let host = &report.host;
        let drivers = report.drivers.iter().chain(&report.unregistered_drivers);
        let gpus = host.gpus.iter().flat_map(|gpu| gpu.name.iter().chain(&gpu.kernel_driver));
        let described = host.cpu.iter().chain(&host.os_name).chain(gpus).chain(&hardware_names);
        let mut names = Names::of(host, described.map(String::as_str));
        // Under sudo, or on a shared machine, paths may name users who are not in the report's
        // facts about the host.
        let paths = drivers.flat_map(|driver| [&driver.source, &driver.library]);
        for path in paths.chain(&report.loader.path).chain(host.environment.values()) {
            names.learn_from_homes(path);
        }
        if let Some(user) = report.application.as_ref().and_then(|program| program.user.as_ref()) {
            names.placeholder_for(user);
        }
        Ok(Self { names, uuids: Uuids::of(report)?, hardware_names })
    }

    /// Returns the redacted report. A report that is already redacted is returned unchanged.
    pub fn report(&mut self, mut report: Report) -> Result<Report> {
        if report.redacted {
            return Ok(report);
        }
        // `hide_in` replaces this field below. If the walk replaced it first, `hide_in` would take
        // the placeholder for the name of another user.
        let sudo_user = report.host.sudo_user.take();
        strings::rewrite(&mut report, |json| self.walk("", json))?;
        report.host.sudo_user = sudo_user;
        // Answers keep the driver's raw bytes, which clinfo's formats would print in place of the
        // redacted values.
        for platform in &mut report.platforms {
            platform.answers.forget_bytes();
        }
        for device in report.devices_mut() {
            device.answers.forget_bytes();
        }
        report.null_platform = None;
        self.names.hide_in(&mut report.host);
        report.redacted = true;
        Ok(report)
    }

    /// Redacts every string in `json`. `key` is the key of the nearest enclosing field.
    fn walk(&mut self, key: &str, json: &mut Json) {
        match json {
            Json::Object(fields) => {
                // A malformed answer's bytes could be anything.
                fields.shift_remove("bytes");
                for (key, value) in fields {
                    self.walk(key, value);
                }
            }
            Json::Array(items) => {
                for item in items {
                    self.walk(key, item);
                }
            }
            Json::String(text) => *text = self.field(key, text),
            _ => {}
        }
    }

    /// Redacts one string as it would be under this key of a report.
    pub fn field(&mut self, key: &str, text: &str) -> String {
        let is_value = Scope::ALL.into_iter().any(|scope| scope.by_key(key).is_some())
            || MULTI_WORD_VALUE_KEYS.contains(&key)
            || self.hardware_names.contains(text)
            || (is_one_word(text) && !SINGLE_WORD_TEXT_KEYS.contains(&key));
        if is_value { self.value(text) } else { self.text(text) }
    }

    /// Redacts a string as a *value*, which the module's comment defines.
    pub fn value(&mut self, value: &str) -> String {
        let mut spans = Spans::of(value);
        self.names.replace_homes(&mut spans);
        self.uuids.replace_in(&mut spans);
        self.names.replace_distinctive_names(&mut spans);
        spans.replaced()
    }

    /// Redacts a string as *text*, which the module's comment defines.
    pub fn text(&mut self, text: &str) -> String {
        let mut spans = Spans::of(text);
        self.names.replace_homes(&mut spans);
        self.uuids.replace_in(&mut spans);
        self.names.replace_names(&mut spans);
        spans.replaced()
    }
}

/// Whether the string has no spaces, slashes or other such separators. Lists such as
/// `iris,radeonsi` and addresses such as `0000:01:00.0` count as one word.
fn is_one_word(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "_-.:,+*".contains(c))
}
