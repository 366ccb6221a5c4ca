//! Redacts all that a command prints besides its reports, if the command redacts.
//!
//! The state is global, as standard error is. In this way no message can bypass it, wherever in the
//! program that message comes from.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use clprobe_model::report::Report;
use clprobe_probe::discover;

use crate::redact::{MessageRedactor, Redactor};

static REDACTOR: Mutex<Option<MessageRedactor>> = Mutex::new(None);

fn lock() -> MutexGuard<'static, Option<MessageRedactor>> {
    REDACTOR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Redacts every message from now on.
pub fn start() -> Result<()> {
    let host = discover::surroundings::host(&discover::system());
    *lock() = Some(MessageRedactor::new(&Report { host, ..Report::default() })?);
    Ok(())
}

/// Also hides the user and the host of this report from now on.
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

pub fn message(text: &str) -> String {
    lock().as_mut().map_or_else(|| text.into(), |redactor| redactor.redact(text))
}

/// The names of files as they may be shown. Those that redaction makes alike are numbered, so that
/// the files stay apart.
pub fn file_names(names: &[String]) -> Vec<String> {
    let (mut shown_as, mut uses) = (HashMap::new(), HashMap::<String, usize>::new());
    let mut show = |name: &String| {
        let shown = message(name);
        let count = uses.entry(shown.clone()).or_default();
        *count += 1;
        if *count == 1 { shown } else { format!("{shown} ({count})") }
    };
    names.iter().map(|name| shown_as.entry(name).or_insert_with(|| show(name)).clone()).collect()
}
