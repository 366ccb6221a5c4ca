//! What a worker may be started with in place of our own rights.

/// A Unix user, as far as access to files goes.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Account {
    pub user: u32,
    pub group: u32,
    pub other_groups: Vec<u32>,
}

/// What a worker has in place of our own rights and limits.
#[derive(Clone, Default)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Restrictions {
    /// A worker that imitates another user's process loads that process's libraries, under its
    /// variables. So it must give up our rights, or that user would gain them.
    pub account: Option<Account>,
    pub limits: crate::report::Limits,
    /// If there is one, it is the only folder that the worker may write to.
    pub scratch_folder: Option<std::path::PathBuf>,
    #[cfg(target_os = "linux")]
    pub tracer: Option<super::ptrace::Rendezvous>,
}

#[cfg(unix)]
impl Account {
    /// By a file's owner, group and mode alone.
    pub fn may_write(&self, owner: u32, group: u32, mode: u32) -> bool {
        let bit = if self.user == owner {
            0o200
        } else if self.group == group || self.other_groups.contains(&group) {
            0o020
        } else {
            0o002
        };
        self.user == 0 || mode & bit != 0
    }
}
