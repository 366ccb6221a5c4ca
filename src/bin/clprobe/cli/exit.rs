//! The exit status.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// A check failed, or a selection matched nothing.
    No = 1,
    Trouble = 2,
    /// `require` failed, and a broken loader or driver may be why.
    Broken = 3,
    /// `run` leaves the low numbers to its command, as `env` and `timeout` do.
    Refused = 125,
    CommandNotRun = 126,
    CommandNotFound = 127,
}

impl Exit {
    pub fn success_if(passed: bool) -> Self {
        if passed { Self::Success } else { Self::No }
    }
}
