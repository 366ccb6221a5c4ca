//! What all the workers of one run share, and the reaping of those that have been killed.

use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::worker::protocol::Role;

/// A killed worker that is still there after this is the kernel releasing a GPU, and runs no code.
const REAP_WAIT: Duration = Duration::from_millis(10);
pub(crate) const RELEASE_WAIT: Duration = Duration::from_millis(500);

type OnWait = Box<dyn Fn(Option<&str>) + Send + Sync>;
type OnOutput = Box<dyn Fn(&str) + Send + Sync>;

#[derive(Default)]
pub struct WorkerOptions {
    /// The program to start, if it is not this one.
    pub program: Option<PathBuf>,
    /// The kind of library that is loaded in a thread of this process, for a debugger.
    pub in_process: Option<Role>,
    /// Is told now and then what a slow call is, and `None` when it has returned.
    pub on_wait: Option<OnWait>,
    /// Is given what drivers print, as it comes.
    pub on_output: Option<OnOutput>,
}

#[derive(Default)]
pub struct Supervisor {
    pub options: WorkerOptions,
    /// A GPU's driver is slow to let go, so nobody waits for these until they must.
    killed: Mutex<Vec<Child>>,
}

impl Supervisor {
    pub fn new(options: WorkerOptions) -> Self {
        Self { options, killed: Mutex::default() }
    }

    pub(super) fn reap_later(&self, child: Child) {
        self.killed().push(child);
        self.reap(Duration::ZERO);
    }

    /// Some devices serve one process at a time, so a killed worker may still be holding one.
    pub fn wait_for_killed_workers(&self) {
        self.reap(RELEASE_WAIT);
    }

    fn reap(&self, timeout: Duration) {
        let deadline = Instant::now() + timeout;
        self.killed().retain_mut(|child| matches!(wait_until(child, deadline), Ok(None)));
    }

    fn killed(&self) -> MutexGuard<'_, Vec<Child>> {
        self.killed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Supervisor {
    /// A program that lives on must not collect zombies, so a thread waits for the slow ones.
    fn drop(&mut self) {
        self.reap(REAP_WAIT);
        for mut child in self.killed().drain(..) {
            let _ = std::thread::Builder::new().spawn(move || child.wait());
        }
    }
}

/// `None` if it is still running then.
pub(crate) fn wait_until(
    child: &mut Child,
    deadline: Instant,
) -> std::io::Result<Option<ExitStatus>> {
    loop {
        match child.try_wait() {
            Ok(None) if Instant::now() < deadline => std::thread::sleep(Duration::from_micros(100)),
            status => return status,
        }
    }
}
