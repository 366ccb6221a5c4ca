//! The settings for starting a worker, which is a child process that loads OpenCL drivers.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use clprobe_model::error::Error;

use super::Supervisor;

/// Changes to the environment that a worker inherits from us. `None` unsets a variable.
pub type Variables = BTreeMap<OsString, Option<OsString>>;

/// Makes last changes to the command that starts a worker.
type Hook = Arc<dyn Fn(&mut Command) -> io::Result<()> + Send + Sync>;

/// How to start the workers of one session.
#[derive(Clone, Default)]
pub struct Launch {
    pub supervisor: Arc<Supervisor>,
    /// What the worker loads, for the message that says what we are waiting for.
    pub subject: String,
    /// The longest wait for one call into a driver.
    pub timeout: Duration,
    pub environment: Variables,
    /// `doctor` uses this to limit, confine or trace a worker.
    pub before_start: Option<Hook>,
    /// Whether `before_start` makes the worker run as another user.
    pub changes_user: bool,
    /// The worker's working folder. `None` keeps ours.
    pub folder: Option<PathBuf>,
    /// The first error on clprobe's own side, which all clones share. After such an error no worker
    /// is started, and the run fails, because its report would blame drivers for answers that we
    /// lost.
    pub error: Arc<Mutex<Option<Error>>>,
}

impl Launch {
    pub fn error(&self) -> MutexGuard<'_, Option<Error>> {
        self.error.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
