//! Another user than ours.

/// A Unix user, as far as access to files goes.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Account {
    pub user: u32,
    pub group: u32,
    pub other_groups: Vec<u32>,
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
