//! Redacts the messages and file names that a command prints, if the command redacts. `pipeline.rs`
//! redacts the reports themselves.
//!
//! The redactor is global, as standard error is, so that no message can bypass it, wherever in the
//! program the message comes from.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use clprobe_model::report::Report;
use clprobe_probe::discover;

use crate::redact::{MessageRedactor, Redactor};

/// `None` until [`start`] is called, which means that messages are not redacted.
static REDACTOR: Mutex<Option<MessageRedactor>> = Mutex::new(None);

fn lock() -> MutexGuard<'static, Option<MessageRedactor>> {
    REDACTOR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns on the redaction of messages, beginning with the names of this machine and its user.
pub fn start() -> Result<()> {
    let host = discover::host_scan::host(&discover::system());
    *lock() = Some(MessageRedactor::new(&Report { host, ..Report::default() })?);
    Ok(())
}

/// Adds the report's user and host names to those that are redacted. Does nothing if redaction is
/// off.
pub fn learn(report: &Report) -> Result<()> {
    // The names in a redacted report are placeholders.
    if lock().is_some() && !report.redacted {
        let redactor = Redactor::new(report)?;
        if let Some(messages) = &mut *lock() {
            messages.learn(redactor);
        }
    }
    Ok(())
}

/// Returns `text` redacted, or unchanged if redaction is off.
pub fn message(text: &str) -> String {
    lock().as_mut().map_or_else(|| text.into(), |redactor| redactor.redact(text))
}

/// Returns the names of files as they may be shown. If redaction makes different names equal, the
/// later ones get a number so that the reader can tell the files apart.
pub fn file_names(names: &[String]) -> Vec<String> {
    let mut shown_as = HashMap::new();
    let mut uses = HashMap::<String, usize>::new();
    let mut show = |name: &String| {
        let shown = message(name);
        let count = uses.entry(shown.clone()).or_default();
        *count += 1;
        if *count == 1 { shown } else { format!("{shown} ({count})") }
    };
    names.iter().map(|name| shown_as.entry(name).or_insert_with(|| show(name)).clone()).collect()
}
