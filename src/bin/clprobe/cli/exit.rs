//! The program's exit codes. Scripts rely on these numbers.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// A check failed, or a selection matched nothing.
    No = 1,
    /// The command could not do its job, as after bad usage or an unreadable file.
    Trouble = 2,
    /// `require` failed, and a broken loader or driver may be why.
    Broken = 3,
    /// `run` failed before it tried to start the user's command. It leaves the low numbers to that
    /// command, as `env` and `timeout` do.
    Refused = 125,
    /// `run` could not start the user's command, for a reason other than a missing file.
    CommandNotRun = 126,
    /// `run` did not find the user's command.
    CommandNotFound = 127,
}

impl Exit {
    pub fn success_if(passed: bool) -> Self {
        if passed { Self::Success } else { Self::No }
    }
}
