//! Describes a Unix user other than ours, such as the user of an observed program, so that we can
//! tell which files that user may write.

/// The numeric ids that decide a Unix user's access to files.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Account {
    pub user: u32,
    pub group: u32,
    pub other_groups: Vec<u32>,
}

#[cfg(unix)]
impl Account {
    /// Whether this user may write a file with this owner, group and mode. Access control lists are
    /// not considered.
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
