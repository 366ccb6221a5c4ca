//! Holds what all the worker processes of one run share: their options, and the list of killed
//! workers that have yet to be reaped.

use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::worker::protocol::Role;

/// How long to wait for killed workers when the supervisor is dropped. A worker that is still there
/// after this runs no code, and remains only because the kernel is releasing a GPU.
const REAP_WAIT: Duration = Duration::from_millis(10);
/// How long to wait for a killed worker to release its device.
pub(crate) const RELEASE_WAIT: Duration = Duration::from_millis(500);

type OnWait = Box<dyn Fn(Option<&str>) + Send + Sync>;
type OnOutput = Box<dyn Fn(&str) + Send + Sync>;

#[derive(Default)]
pub struct WorkerOptions {
    /// The executable to start as a worker. `None` means our own.
    pub program: Option<PathBuf>,
    /// For `--in-process`: libraries in this role are loaded in a thread of this process, where a
    /// debugger can see them.
    pub in_process: Option<Role>,
    /// Called now and then with a description of a slow call, and with `None` when the call ends.
    pub on_wait: Option<OnWait>,
    /// Called with what drivers print, as it arrives.
    pub on_output: Option<OnOutput>,
}

#[derive(Default)]
pub struct Supervisor {
    pub options: WorkerOptions,
    /// Workers that have been killed but not reaped. A process that holds a GPU is slow to exit, so
    /// we wait for these only when we must.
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

    /// Waits briefly for killed workers to exit. Some devices serve one process at a time, and a
    /// killed worker may still be holding such a device.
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
    /// A program that uses clprobe as a library may run for long, and must not accumulate zombie
    /// processes. So a thread waits for each worker that is slow to exit.
    fn drop(&mut self) {
        self.reap(REAP_WAIT);
        for mut child in self.killed().drain(..) {
            let _ = std::thread::Builder::new().spawn(move || child.wait());
        }
    }
}

/// Polls until the child exits. Returns `None` if it is still running at the deadline.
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
