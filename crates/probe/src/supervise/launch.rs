//! How to start a worker.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use clprobe_model::error::Error;

use super::Supervisor;

/// Changes to our own environment. `None` unsets a variable.
pub type Variables = BTreeMap<OsString, Option<OsString>>;

/// Makes last changes to the command that starts a worker.
type Hook = Arc<dyn Fn(&mut Command) -> io::Result<()> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Launch {
    pub supervisor: Arc<Supervisor>,
    /// What the worker loads, for the message that says what we are waiting for.
    pub subject: String,
    /// The longest wait for one call.
    pub timeout: Duration,
    pub environment: Variables,
    /// `doctor` uses this to limit, confine or trace a worker.
    pub before_start: Option<Hook>,
    /// Whether that hook makes the worker another user's.
    pub changes_user: bool,
    /// Another working folder than ours.
    pub folder: Option<PathBuf>,
    /// The first error on our side, which all clones share. After it no worker is started, and the
    /// run fails: its report would blame drivers for what we lost.
    pub error: Arc<Mutex<Option<Error>>>,
}

impl Launch {
    pub fn error(&self) -> MutexGuard<'_, Option<Error>> {
        self.error.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
