//! The restrictions under which a worker can be started: another user, resource limits, a limit on
//! where it may write, and a tracer.
//!
//! A *worker* is a child process that loads the OpenCL drivers. Only Linux applies these
//! restrictions, in `unix/confine.rs`.

use std::path::PathBuf;

use clprobe_model::report::Limits;
use clprobe_probe::supervise::Launch;
use clprobe_probe::sys::Account;

#[derive(Clone, Default)]
pub struct Restrictions {
    /// The user to run as. A worker that imitates another user's process loads that process's
    /// libraries, under that process's variables. So the worker must give up our rights, or that
    /// user would gain them.
    pub account: Option<Account>,
    pub limits: Limits,
    /// If this is set, the worker may write only to this folder, to device nodes and to `/proc`.
    pub scratch_folder: Option<PathBuf>,
    /// The tracer that is to follow the worker's system calls.
    #[cfg(target_os = "linux")]
    pub tracer: Option<super::ptrace::Rendezvous>,
}

impl Restrictions {
    /// Makes each worker of this launch start with these restrictions.
    pub fn add_to(self, launch: &mut Launch) {
        launch.changes_user = self.account.is_some();
        #[cfg(target_os = "linux")]
        {
            let apply = move |command: &mut _| super::confine::apply(&self, command);
            launch.before_start = Some(std::sync::Arc::new(apply));
        }
    }
}
