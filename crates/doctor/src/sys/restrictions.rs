//! What a worker may be started with in place of our own rights.

use std::path::PathBuf;

use clprobe_model::report::Limits;
use clprobe_probe::supervise::Launch;
use clprobe_probe::sys::Account;

#[derive(Clone, Default)]
pub struct Restrictions {
    /// A worker that imitates another user's process loads that process's libraries, under its
    /// variables. So it must give up our rights, or that user would gain them.
    pub account: Option<Account>,
    pub limits: Limits,
    /// If there is one, it is the only folder that the worker may write to.
    pub scratch_folder: Option<PathBuf>,
    #[cfg(target_os = "linux")]
    pub tracer: Option<super::ptrace::Rendezvous>,
}

impl Restrictions {
    /// Has each worker of this launch start with these restrictions. Only Linux has any.
    pub fn add_to(self, launch: &mut Launch) {
        launch.changes_user = self.account.is_some();
        #[cfg(target_os = "linux")]
        {
            let apply = move |command: &mut _| super::confine::apply(&self, command);
            launch.before_start = Some(std::sync::Arc::new(apply));
        }
    }
}
